"""Repeated-measures and mixed ANOVA."""

import math
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from camstudy.analysis.contract import Analysis, Column, Columns, StandIn
from camstudy.analysis.data import Data
from camstudy.analysis.display import (
    alpha_text,
    degrees,
    joined,
    measure,
    number,
    p_phrase,
    score_of,
    term_list,
)
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.families import Tests, effect_text, for_each
from camstudy.analysis.kinds._common.parameters import Alpha, ByParams, Summary, Trials, Within
from camstudy.analysis.kinds._common.summaries import check_groups, gathered, means_table, scores_of
from camstudy.analysis.methods.anova import aligned_rank_anova, anova
from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.methods.effects import EPSILON
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Sample, Scores, present
from camstudy.analysis.tables import LeftOut, Row
from camstudy.core.params import mistake

_CORRECTIONS = {"greenhouse_geisser": "gg", "huynh_feldt": "hf", "none": ""}
_COARSE = 11
"""Scores with no more distinct values than this are too coarse to align."""
_HEADINGS = {
    "f": "F",
    "partial_eta_squared": "Partial η²",
    "mauchly_w": "Mauchly's W",
    "mauchly_p": "Mauchly's p",
    "epsilon_gg": "ε",
    "epsilon_hf": "ε",
}

_SPHERICITY_WORDS = {
    "greenhouse_geisser": " and the Greenhouse-Geisser correction (Greenhouse & Geisser, 1959)",
    "huynh_feldt": " and the Huynh-Feldt correction (Huynh & Feldt, 1976)",
    "none": " and no correction for sphericity",
}


class AnovaParams(ByParams):
    value: Column = Field(description="The column to analyse.")
    within: Within = ()
    between: Columns = Field((), description="Factors that divide participants into groups.")
    trials: Trials = None
    summary: Summary = "mean"
    sphericity: Literal["greenhouse_geisser", "huynh_feldt", "none"] = Field(
        "greenhouse_geisser", description="The correction behind `p`, whatever Mauchly's test says."
    )
    aligned_ranks: bool = Field(
        False, description="Test each effect on its aligned ranks (ART), for skewed scores."
    )
    alpha: Alpha = 0.05

    @model_validator(mode="after")
    def _has_factors(self) -> Self:
        if not self.within and not self.between:
            raise mistake("an ANOVA needs a factor", "Give `within` or `between`.")
        return self


class Anova(Analysis):
    """Repeated-measures, mixed or between-participant ANOVA on each participant's cell scores.

    Type III sums of squares, with Mauchly's test, sphericity corrections and partial eta squared.
    """

    kind = "anova"
    Params = AnovaParams
    params: AnovaParams

    def describe(self) -> str:
        params = self.params
        sides = (("between", params.between), ("within", params.within))
        design = joined(
            [f"{term_list(names)} {side} participants" for side, names in sides if names]
        )
        model = "a between-participant ANOVA"
        if params.within:
            model = "a mixed-design ANOVA" if params.between else "a repeated-measures ANOVA"
        model += " on aligned ranks (Wobbrock et al., 2011)" * params.aligned_ranks
        return (
            f"We analysed each participant's {score_of([params.value], params.summary)} in {model}"
            f"{for_each(params.by)}, with {design}. Each effect was tested at "
            f"{alpha_text(params.alpha)}, with type III sums of squares"
            f"{_SPHERICITY_WORDS[params.sphericity] if params.within else ''}."
        )

    def stand_in(self) -> StandIn | None:
        ranked = StandIn("an ANOVA on aligned ranks", "anova", {"aligned_ranks": False})
        return ranked if self.params.aligned_ranks else None

    def run(self, data: Data) -> Result:
        params = self.params
        factors = (*params.by, *params.between, *params.within)
        scores = scores_of(data, params.value, factors, params.trials, params.summary)
        tests = Tests(data, alpha=params.alpha)
        refused: dict[str, list[str]] = {}
        used = scores.values.copy()
        for keys, part in scores.split(params.by):
            try:
                effects, incomplete = self._fit(part)
            except NoFit as reason:
                refused.setdefault(f"no ANOVA, since {reason}", []).append(data.name(keys))
                continue
            rows = [scores.participants.index(name) for name in incomplete]
            used[
                np.ix_(rows, [i for i, c in enumerate(scores.cells) if keys.items() <= c.items()])
            ] = np.nan
            for name, effect in effects.items():
                row = {"effect": name, "n": len(part.participants) - len(incomplete)} | effect
                short = _CORRECTIONS[params.sphericity]
                row |= {EPSILON: effect.get(f"epsilon_{short}") or 1.0}
                row["p"] = effect.get(f"p_{short}")
                row["p"] = effect["p_sphericity"] if row["p"] is None else row["p"]
                tests.add(keys, row, "", data.name(keys), name)
        gaps = scores.gaps(data.name)
        result = tests.result("effects", self._wording, test=self._name(), left_out=gaps)
        result.title = "Analysis of variance"
        result.statements += gathered(refused)
        self._present(result, gaps)
        distinct = len(np.unique(present(used).round(9)))
        if params.aligned_ranks and result.tables and distinct <= _COARSE:
            result.warnings.append(
                f"The scores take only {distinct} values. On such coarse ratings, aligned ranks "
                "find effects that are not there, more often the larger the other effects are. "
                "Prefer `mixed` with `model: ordinal`."
            )
        if not data.quick:
            kept = replace(scores, values=used)
            means = means_table("means", data, {params.value: kept})
            means.title, means.left_out = "Cell means", gaps
            result.tables.append(means)
            result.figures = points_figure(
                "scores", data, {measure(params.value, params.summary): kept}, params.by
            )
        return result

    def _name(self) -> str:
        params = self.params
        name = "ANOVA on aligned ranks" if params.aligned_ranks else "ANOVA"
        if not params.within:
            return f"Between-participant {name} (type III)"
        design = "Mixed" if params.between else "Repeated-measures"
        correction = params.sphericity.replace("_", "-").title().replace("None", "no sphericity")
        return f"{design} {name} (type III, {correction} correction)"

    def _fit(self, part: Scores) -> tuple[dict[str, Row], list[str]]:
        """Fit the ANOVA. Return its effects, and the participants left out for lacking a cell."""
        within = {factor: part.levels(factor) for factor in self.params.within}
        between = {factor: part.levels(factor) for factor in self.params.between}
        for factor, levels in (between | within).items():
            if len(levels) < 2:
                raise NoFit(f"{factor} has only one level")
            if factor in between:
                check_groups(part, factor)
        shape = [len(levels) for levels in within.values()]
        if math.prod(shape) > len(part.cells):
            raise NoFit("the within-participant factors are not fully crossed")
        table = np.full((len(part.participants), *shape), np.nan)
        groups = {factor: np.zeros(len(table), dtype=np.intp) for factor in between}
        for cell, column in zip(part.cells, part.values.T, strict=True):
            has = ~np.isnan(column)
            table[(has, *(levels.index(cell[f]) for f, levels in within.items()))] = column[has]
            for factor, levels in between.items():
                groups[factor][has] = levels.index(cell[factor])
        table = table.reshape(len(table), math.prod(shape))
        complete = ~np.isnan(table).any(axis=1)
        groups = {factor: codes[complete] for factor, codes in groups.items()}
        wanted = math.prod(map(len, between.values()))
        if not complete.any():
            raise NoFit("no participant has every cell (a factor that divides them is `between`)")
        if between and len(set(zip(*groups.values(), strict=True))) < wanted:
            raise NoFit("a group has no participant with every cell")
        if complete.sum() <= wanted:
            raise NoFit(f"only one participant{' in each group' * bool(between)} has every cell")
        sizes = dict(zip(within, shape, strict=True))
        if self.params.aligned_ranks:
            effects = aligned_rank_anova(table[complete], sizes, groups)
        else:
            samples = _samples(part, between | within, complete)
            effects = anova(table[complete], sizes, groups, samples)
        return effects, [part.participants[row] for row in np.flatnonzero(~complete)]

    def _present(self, result: Result, gaps: list[LeftOut]) -> None:
        short = _CORRECTIONS[self.params.sphericity]
        for table in result.tables:
            table.headings = _HEADINGS
            table.labels["effect"] = {
                r["effect"]: r["effect"].replace(":", " × ") for r in table.rows
            }
            hidden = {"ss", "ss_error", "generalized_eta_squared", "p_sphericity", "p_gg", "p_hf"}
            hidden |= {EPSILON, "epsilon_gg", "epsilon_hf"} - {f"epsilon_{short}"}
            table.notes = ["F is tested in its upper tail."]
            if self.params.aligned_ranks:
                hidden |= {"f_pooled", "df2_pooled", "p_pooled"}
                table.notes.append(
                    "Each effect has its own ranks, and η² is for those. The transform is "
                    "unreliable for coarse ratings, and for skewed scores with large effects."
                )
            wide = [row for row in table.rows if row["epsilon_gg"] is not None]
            if not wide:
                hidden |= {"mauchly_w", "mauchly_p", "epsilon_gg", "epsilon_hf"}
            elif short:
                table.notes.append("Where ε is given, p uses both degrees of freedom times ε.")
            if gaps:
                table.notes.append("Whoever lacks a cell is left out of that ANOVA.")
            table.hidden = tuple(sorted(hidden))
            if untested := [row["effect"] for row in wide if row["mauchly_w"] is None]:
                result.statements.append(
                    f"No Mauchly test for {joined(list(dict.fromkeys(untested)))}: there are too "
                    "few participants, or too little variation, to estimate every covariance."
                )

    def _wording(self, row: Row, p: str) -> str:
        epsilon = row[EPSILON]
        names = row["effect"].replace(":", " × ")
        effect = f"the {names} interaction" if ":" in row["effect"] else f"the effect of {names}"
        text = (
            f"{effect} was {'' if row['significant'] else 'not '}significant, "
            f"F({degrees(row['df1'] * epsilon)}, {degrees(row['df2'] * epsilon)}) = "
            f"{number(row['f'], 2)}, {p}, partial η² = {effect_text(row, 'partial_eta_squared')}"
        )
        if row["mauchly_p"] is not None and row["mauchly_p"] < self.params.alpha:
            text += f"; Mauchly's test rejected sphericity, {p_phrase(row['mauchly_p'])}"
        return text


def _samples(part: Scores, levels: dict[str, list[str]], kept: NDArray[np.bool_]) -> list[Sample]:
    """With random factors: each cell's scores, with the last factor varying fastest."""
    if not any(part.terms):
        return []
    places = [[own.index(cell[factor]) for factor, own in levels.items()] for cell in part.cells]
    return [part.sample(i).among(kept) for i in sorted(range(len(places)), key=places.__getitem__)]
