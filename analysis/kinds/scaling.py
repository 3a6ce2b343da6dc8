"""Scale values from paired choices."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from camstudy.analysis.data import Data
from camstudy.analysis.display import (
    alpha_text,
    degrees,
    interval,
    joined,
    number,
    sentence,
    term,
    term_list,
)
from camstudy.analysis.figures.estimates import Estimate, estimates_figure
from camstudy.analysis.kinds._common.choices import ChoiceAnalysis, ChoiceParams
from camstudy.analysis.kinds._common.families import Tests, corrected_by, for_each, relation
from camstudy.analysis.kinds._common.pairs import Pairs, distinct_pairs
from camstudy.analysis.kinds._common.parameters import Alpha, ByParams, Correction
from camstudy.analysis.kinds._common.scale import MODELS, Scale
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES
from camstudy.analysis.methods import scaling
from camstudy.analysis.methods.binary import NoFit
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Keys
from camstudy.analysis.tables import Row, Table, keyed

LIMIT_CONDITIONS = 100
_UNITS = {
    "probit": (1.0, "probit", "probit units: a gap of 1 is an 84% preference"),
    "sqrt2": (
        math.sqrt(2),
        "probit × √2",
        "SDs of one condition (probit × √2): a gap of 1 is a 76% preference",
    ),
    "jod": (
        1 / 0.6744897501960817,
        "JOD",
        "JODs (probit / 0.6745): a gap of 1 is a 75% preference",
    ),
}
_EXTRAS = ("se", "from_first", "from_first_se", "log_likelihood")
_SIMULTANEOUS = "They are simultaneous: all of one scale's hold together, with 95% confidence."


class ScalingParams(ChoiceParams, ByParams):
    unit: Literal["probit", "sqrt2", "jod"] = Field(
        "probit",
        description="The unit of the Thurstone scale: probit, probit × √2, or JOD. Where it is "
        "given, the tests, sentence and figure use that scale, and otherwise Bradley-Terry's.",
    )
    order_term: bool | None = Field(
        None,
        description="Also fit a lean towards the first, or left, presentation. By default it is "
        "fitted where both orders were shown, but not equally often.",
    )
    correction: Correction = Field(
        "bonferroni",
        description="Among one scale's differences. Unless it is `none`, their intervals are "
        "simultaneous.",
    )
    alpha: Alpha = 0.05
    resamples: int | None = Field(
        None,
        ge=200,
        le=100_000,
        description="Give the scale values percentile intervals from this many resamples of the "
        "participants, in place of t intervals. It does not apply with a `random` factor.",
    )
    seed: int = Field(0, description="The seed of the resampling.")


class Scaling(ChoiceAnalysis):
    """Bradley-Terry and Thurstone case V scale values, with corrected tests of their differences.

    Tests and intervals allow for differences between participants, and between scenes or clips
    that are `random`.
    """

    kind = "scaling"
    _explains_random = True
    Params = ScalingParams
    params: ScalingParams

    def describe(self) -> str:
        params, random = self.params, self.random_columns(self.marked_random)
        chosen = "" if params.value == "chose_first" else f" in {term(params.value)}"
        order = {
            True: ", with a term for the order of presentation",
            None: ", with a term for the order of presentation if both orders were shown unequally",
            False: "",
        }[self._order_term]
        text = (
            "We fitted Bradley-Terry (Bradley & Terry, 1952) and Thurstone Case V "
            f"(Thurstone, 1927) scales to the choices{chosen}{for_each(params.by)} by maximum "
            f"likelihood{order}. Thurstone values are in {_UNITS[params.unit][2]}. Standard errors "
            f"were clustered by {term_list(['participant', *random])}"
            f"{' (Cameron et al., 2011)' if random else ''}. Each difference on the "
            f"{self._lead[1]} scale had a two-sided t-test at {alpha_text(params.alpha)}, "
            f"{corrected_by(params.correction)} in one family{for_each(params.by)}"
        )
        if params.correction != "none":
            text += ", and a simultaneous 95% confidence interval"
        if params.resamples and not random:
            text += (
                f". The scale values' intervals were percentiles of {params.resamples:,} resamples "
                "of the participants"
            )
        return (
            f"{text}. A difference with no finite estimate was bounded and tested by profile "
            f"likelihood. {self.tie_rule()}"
        )

    @property
    def _order_term(self) -> bool | None:
        return self.params.order_term if self.knows_order else False

    @property
    def _lead(self) -> tuple[str, str, str]:
        """The model that is tested and reported: its column, its name and its unit."""
        if "unit" in self.params.model_fields_set:
            return "thurstone", "Thurstone", _UNITS[self.params.unit][1]
        return "bradley_terry", "Bradley-Terry", "log odds"

    def run(self, data: Data) -> Result:
        params, (lead, model, unit) = self.params, self._lead
        answered, pairs, left_out = distinct_pairs(
            data.complete(data.random), params.first, params.second
        )
        pairs = self.named(pairs)
        data = answered.take(self.choices(answered)[1] > 0)
        result, tests = Result(title="Scale values"), Tests(data, params.correction, params.alpha)
        rows: dict[str, list[Row]] = {x: [] for x in ("scales", "fits", "wins", "order")}
        estimates: dict[str, list[Estimate]] = {}
        for keys, part in data.split(params.by):
            place = data.name(keys)
            try:
                levels, choices = self._rows(part)
                wins = scaling.wins_of(choices.total())
                rows["wins"] += [keyed(keys, row) for row in _win_rows(levels, wins)]
                labels = {level: pairs.labels[level] for level in levels}
                units = {"bradley_terry": 1.0, "thurstone": _UNITS[params.unit][0]}
                scale = Scale(part, labels, choices, self._order_term, units)
            except NoFit as reason:
                result.statements.append(sentence(place, f"no scale values, since {reason}"))
                continue
            self._add_tests(tests, keys, scale)
            if data.quick:
                continue
            found = self._described(scale, wins)
            for name, own in found.items():
                rows[name] += [keyed(keys, row) for row in own]
            result.statements += [sentence(place, text) for text in scale.remarks]
            result.warnings += [
                sentence(place, text) for text in scale.doubts(lead, self.knows_order)
            ]
            if found["scales"]:
                estimates[place] = [_estimate(labels, row, lead) for row in found["scales"]]
        gaps = tests.result("differences", lambda row, p: self._wording(pairs, row, p))
        result.tables = self._tables(rows, gaps, pairs, data.random)
        for table in result.tables:
            table.left_out = left_out
        self.note_ties(answered, result)
        if len(estimates) <= MOST_SENTENCES:
            values = f"the {model} values{f' ({unit})' if lead == 'thurstone' else ''}"
            result.sentences = [sentence(x, _ranking(values, y)) for x, y in estimates.items()]
        result.sentences += gaps.sentences
        result.statements += gaps.statements
        caption = f"{model} scale values, each with its own 95% interval."
        if any(math.isinf(one.value) for own in estimates.values() for one in own):
            caption += " An arrowhead marks a bound."
        if len(estimates) == 1:
            next(iter(estimates.values())).sort(key=lambda one: -round(one.value, 9))
        result.figures = estimates_figure("scales", caption, estimates, f"Scale value ({unit})")
        return result

    def _rows(self, data: Data) -> tuple[list[str], scaling.ChoiceRows]:
        pairs = Pairs.of(data, self.params.first, self.params.second)
        shown, codes = np.unique([pairs.first, pairs.second], return_inverse=True)
        if len(shown) > LIMIT_CONDITIONS:
            raise NoFit(f"there are more than the limit of {LIMIT_CONDITIONS} conditions")
        firsts, trials = self.choices(data)
        first, second = codes.reshape(2, -1)
        rows = scaling.ChoiceRows(len(shown), first, second, np.array([firsts, trials - firsts]))
        return [list(pairs.labels)[i] for i in shown], rows

    def _add_tests(self, tests: Tests, keys: Keys, scale: Scale) -> None:
        place = tests.data.name(keys)
        for row in scale.differences(self._lead[0], self.params.correction != "none"):
            subject = f"{scale.labels[row['a']]} vs {scale.labels[row['b']]}"
            tests.add(keys, row, ", ".join(filter(None, [place, "differences"])), place, subject)

    def _described(self, scale: Scale, wins: Floats) -> dict[str, list[Row]]:
        """The rows of the tables of scale values, fits and the order term."""
        values, order = scale.values(self.params.resamples, self.params.seed)
        scales = [
            {"condition": level, "wins": _count(won), "trials": round(won + lost)} | row
            for level, won, lost, row in zip(
                scale.labels, wins.sum(1), wins.sum(0), values, strict=False
            )
        ]
        fits: Row = {"participants": len(scale.data.participants), "trials": round(wins.sum())}
        for model, (fit, test) in scale.fits.items():
            fits[f"{model}_log_likelihood"] = fit.log_likelihood
            fits |= {f"{model}_deviance": test.deviance, f"{model}_fit_p": test.p}
        return {
            "scales": scales,
            "fits": [fits | {"df": scale.fits["thurstone"][1].df}] if scales else [],
            "order": order,
        }

    def _wording(self, pairs: Pairs, row: Row, p: str) -> str:
        lead, _, unit = self._lead
        verdict = relation(row, row["t"], "two-sided", ("higher than", "lower than"))
        kind = "95% CI" if self.params.correction == "none" else "simultaneous 95% CI"
        size = _size(row[lead], row[f"{lead}_ci_low"], row[f"{lead}_ci_high"], kind)
        return (
            f"the value of {pairs.labels[row['a']]} was {verdict} that of {pairs.labels[row['b']]} "
            f"(difference in {unit}: {size}), "
            f"t({degrees(round(row['df'], 2))}) = {number(row['t'], 2)}, {p}"
        )

    def _tables(
        self, rows: dict[str, list[Row]], gaps: Result, pairs: Pairs, random: tuple[str, ...]
    ) -> list[Table]:
        params = self.params
        sampled = joined(["participants", *random])
        how = f"Intervals are t intervals, and allow for the sampling of {sampled}."
        units = [
            "Bradley-Terry values are log odds.",
            f"Thurstone values are {_UNITS[params.unit][2]}.",
        ]
        notes = [*units, how]
        if params.resamples and not random:
            drawn = f"{params.resamples:,} resamples of participants"
            notes = [*units, f"Intervals are percentiles of {drawn}."]
        fit = (
            "A small p means that the scale does not explain each pair's choices. The test takes "
            "trials as independent, and needs five for the average pair."
        )
        together = "Each holds on its own." if params.correction == "none" else _SIMULTANEOUS
        for table in gaps.tables:
            table.title, table.notes = "Differences, A − B", [*units, how, together]
            table.test, table.tail = f"t-tests on the {self._lead[1]} scale", "two-sided"
        ordered = " with an order term" if rows["order"] else ""
        test = f"Maximum-likelihood scaling{ordered}, centred on zero"
        tables = [
            Table("scales", rows["scales"], test=test, notes=notes),
            Table("fits", rows["fits"], "The data and the fit", notes=[fit]),
            Table("wins", rows["wins"], "Choices in each pair"),
            *gaps.tables,
            Table("order", rows["order"], "The lean towards the first presentation", notes=notes),
        ]
        for table in tables:
            table.labels = {x: pairs.labels for x in ("condition", "a", "b") if x not in params.by}
            table.hidden = tuple(f"{model}_{extra}" for model in MODELS for extra in _EXTRAS)
            table.headings = {
                "bradley_terry": "Bradley-Terry",
                "thurstone": f"Thurstone ({_UNITS[params.unit][1]})",
                "bradley_terry_deviance": "Bradley-Terry deviance",
                "wins_a": "A chosen",
                "wins_b": "B chosen",
            } | {f"{model}_fit_p": "p" for model in MODELS}
        return [table for table in tables if table.rows]


def _count(wins: float) -> float:
    """A whole number of wins as an integer. Split ties leave halves."""
    return float(wins) if wins % 1 else int(wins)


def _win_rows(levels: list[str], wins: Floats) -> list[Row]:
    return [
        {"a": levels[a], "b": levels[b], "wins_a": _count(wins[a, b]), "wins_b": _count(wins[b, a])}
        for a, b in zip(*np.nonzero(np.triu(wins + wins.T)), strict=True)
    ]


def _estimate(labels: dict[str, str], row: Row, model: str) -> Estimate:
    return Estimate(
        labels[row["condition"]], row[model], row[f"{model}_ci_low"], row[f"{model}_ci_high"]
    )


def _size(value: float | None, low: float | None, high: float | None, kind: str = "95% CI") -> str:
    """A value with its interval, or else its bound."""
    if value is not None and math.isfinite(value):
        ends = "" if low is None or high is None else f", {kind} {interval(low, high, 2)}"
        return number(value, 2) + ends
    if low is not None:
        return f"at least {number(low, 2)}"
    return "no finite value" if high is None else f"at most {number(high, 2)}"


def _ranking(values: str, estimates: list[Estimate]) -> str:
    placed = [one for one in estimates if not math.isnan(one.value)]
    parts = [
        f"{one.name} ({_size(one.value, one.low, one.high)})"
        for one in sorted(placed, key=lambda one: -round(one.value, 9))
    ]
    return f"{values}, from the highest, were {joined(parts, 8)}"
