"""Scale values from paired choices."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import OptionalColumn
from camstudy.analysis.data import Data
from camstudy.analysis.display import interval, joined, number, p_phrase, sentence, term, term_list
from camstudy.analysis.figures.estimates import Estimate, estimates_figure
from camstudy.analysis.kinds._common.choices import ChoiceAnalysis, ChoiceParams, unequal_orders
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.pairs import Pairs, distinct_pairs
from camstudy.analysis.kinds._common.parameters import ByParams
from camstudy.analysis.kinds._common.summaries import MOST_SENTENCES
from camstudy.analysis.methods import scaling
from camstudy.analysis.methods.binary import Fit, Link, Misfit, NoFit
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Indices
from camstudy.analysis.tables import Row, Table, keyed
from camstudy.core.errors import UserError

LIMIT_CONDITIONS = 100
_MODELS: dict[str, Link] = {"bradley_terry": "logit", "thurstone": "probit"}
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
_EXTRAS = ("se", "from_first", "from_first_se")
_FEW_PARTICIPANTS = 10


class ScalingParams(ChoiceParams, ByParams):
    unit: Literal["probit", "sqrt2", "jod"] = Field(
        "probit",
        description="The unit of the Thurstone scale: probit, probit × √2, or JOD. Where it is "
        "given, the sentence and figure use that scale, and otherwise Bradley-Terry's.",
    )
    random: OptionalColumn = Field(
        None,
        description="A column whose levels are a sample, such as scenes, to resample as well as "
        "the participants. The default is the factor marked `random`.",
    )
    order_term: bool = Field(
        False, description="Also fit a lean towards the first, or left, presentation."
    )
    resamples: int = Field(1000, ge=200, le=100_000, description="Resamples for the intervals.")
    seed: int = Field(0, description="The seed of the resampling.")


@dataclass(frozen=True)
class _Scale:
    """Both models' fits to one group of trials."""

    levels: list[str]
    choices: Floats
    fits: dict[str, Fit]
    tests: dict[str, Misfit]
    samples: list[scaling.Resamples]


class Scaling(ChoiceAnalysis):
    """Bradley-Terry and Thurstone case V scale values, their differences and a test of their fit.

    Intervals come from resampling participants, and also scenes or clips that are `random`.
    """

    kind = "scaling"
    Params = ScalingParams
    params: ScalingParams

    def describe(self) -> str:
        params = self.params
        text = (
            "We fitted Bradley-Terry (Bradley & Terry, 1952) and Thurstone Case V "
            "(Thurstone, 1927) scales to the choices"
            f"{f' in {term(params.value)}' * (params.value != 'chose_first')}"
            f"{for_each(params.by)} by maximum likelihood"
            f"{', with a term for the order of presentation' * params.order_term}. Thurstone "
            f"values are in {_UNITS[params.unit][2]}. The 95% confidence intervals came from "
            f"{params.resamples:,} resamples of the participants"
        )
        marked = [x for x in self.marked_random if x not in params.by]
        if sampled := term_list([params.random] if params.random else marked):
            text += f" and of {sampled} (Cameron et al., 2011)"
        return f"{text}. {self.tie_rule()}"

    @property
    def _lead(self) -> tuple[str, str, str]:
        """The model that the sentence and figure report: its column, its name and its unit."""
        if "unit" in self.params.model_fields_set:
            return "thurstone", "Thurstone", _UNITS[self.params.unit][1]
        return "bradley_terry", "Bradley-Terry", "log odds"

    def run(self, data: Data) -> Result:
        params, (lead, model, unit) = self.params, self._lead
        random = self._random(data)
        data = data.complete([random] if random else [])
        answered, pairs, left_out = distinct_pairs(data, params.first, params.second)
        pairs = self.named(pairs)
        data = answered.take(self.choices(answered)[1] > 0)
        result = Result(title="Scale values")
        rows: dict[str, list[Row]] = {x: [] for x in ("scales", "fits", "wins", "gaps", "order")}
        estimates: dict[str, list[Estimate]] = {}
        for keys, part in data.split(params.by):
            place = data.name(keys)
            try:
                levels, choices = self._rows(part)
                wins = scaling.wins_of(choices.total())
                rows["wins"] += [keyed(keys, row) for row in _win_rows(levels, wins)]
                names = [pairs.labels[level] for level in levels]
                _check(names, choices.total(), params.order_term)
                scale, remarks = self._fit(part, levels, choices, random)
            except NoFit as reason:
                result.statements.append(sentence(place, f"no scale values, since {reason}"))
                continue
            result.statements += [sentence(place, text) for text in remarks]
            result.warnings += [sentence(place, text) for text in self._doubts(names, scale)]
            found = self._described(scale, len(part.participants))
            for name, own in found.items():
                rows[name] += [keyed(keys, row) for row in own]
            estimates[place] = [
                Estimate(name, row[lead], row[f"{lead}_ci_low"], row[f"{lead}_ci_high"])
                for name, row in zip(names, found["scales"], strict=True)
            ]
        result.tables = self._tables(rows, pairs, random)
        for table in result.tables:
            table.left_out = left_out
        self.note_ties(answered, result)
        if len(estimates) <= MOST_SENTENCES:
            values = f"the {model} values" + f" ({unit})" * (lead == "thurstone")
            result.sentences = [sentence(x, _ranking(values, y)) for x, y in estimates.items()]
        drawn = joined(["the participants", *[f"the levels of {random}"] * bool(random)])
        caption = f"{model} scale values, with 95% intervals from resampling {drawn}."
        if len(estimates) == 1:
            next(iter(estimates.values())).sort(key=lambda one: -round(one.value, 9))
        result.figures = estimates_figure("scales", caption, estimates, f"Scale value ({unit})")
        return result

    def _random(self, data: Data) -> str | None:
        params = self.params
        marked = [x for x in data.random if x not in params.by and len(data.levels(x)) > 1]
        if params.random in (data.subject, params.first, params.second, *params.by):
            remedy = "Name the scenes or clips, and keep them out of `by`."
            raise UserError(f"`{params.random}` has two roles in this analysis", remedy=remedy)
        if len(marked) > 1 and not params.random:
            remedy = "Name the one to resample as `random`."
            raise UserError(f"{joined(marked)} are all marked `random`", remedy=remedy)
        return params.random or next(iter(marked), None)

    def _rows(self, data: Data) -> tuple[list[str], scaling.ChoiceRows]:
        pairs = Pairs.of(data, self.params.first, self.params.second)
        shown, codes = np.unique([pairs.first, pairs.second], return_inverse=True)
        if len(shown) > LIMIT_CONDITIONS:
            raise NoFit(f"there are more than the limit of {LIMIT_CONDITIONS} conditions")
        firsts, trials = self.choices(data)
        first, second = codes.reshape(2, -1)
        rows = scaling.ChoiceRows(len(shown), first, second, np.array([firsts, trials - firsts]))
        return [list(pairs.labels)[i] for i in shown], rows

    def _fit(
        self, data: Data, levels: list[str], rows: scaling.ChoiceRows, random: str | None
    ) -> tuple[_Scale, list[str]]:
        """Fit both models, and say what limits their intervals."""
        choices, fits, tests = rows.total(), {}, {}
        for model, link in _MODELS.items():
            fits[model], tests[model] = scaling.fit_choices(choices, link, self.params.order_term)
        samples, remarks = ([], []) if data.quick else self._resample(data, rows, random)
        return _Scale(levels, choices, fits, tests, samples), remarks

    def _resample(
        self, data: Data, rows: scaling.ChoiceRows, random: str | None
    ) -> tuple[list[scaling.Resamples], list[str]]:
        params, people = self.params, _numbered(data.codes(data.subject))
        draws, remarks = [(people, scaling.draw_participants(params.seed))], []
        if not people.any():
            return [], ["no intervals, since there is only one participant"]
        if random and (items := _numbered(data.codes(random))).any():
            cells = _numbered(people * (items.max() + 1) + items)
            draws.append((items, scaling.draw_many(params.seed, "items")))
            draws.append((cells, scaling.draw_many(params.seed, "cells")))
        elif random:
            remarks.append(f"{random} has one level, so the intervals hold for that one alone")
        samples = [
            scaling.resampled(rows, cluster, draw, params.resamples, params.order_term)
            for cluster, draw in draws
        ]
        if all(np.ptp(one.estimates["logit"], axis=0).max() < 1e-9 for one in samples[:2]):
            return [], ["no intervals, since everybody chose alike"]
        if len(samples) == 1 and (count := samples[0].clusters) < _FEW_PARTICIPANTS:
            remarks.append(f"resampling only {count} participants makes the intervals too narrow")
        if padded := max(one.padded for one in samples):
            text = (
                f"{padded} of {params.resamples} resamples had no finite estimate, and were given "
                "half a win each way in every pair"
            )
            if padded > 0.025 * params.resamples:
                text += ", so the outermost conditions may lie beyond their intervals"
            remarks.append(text)
        return samples, remarks

    def _doubts(self, names: list[str], scale: _Scale) -> list[str]:
        found = []
        if not self.params.order_term and (orders := unequal_orders(names, scale.choices.sum(0))):
            found.append(
                f"{orders}, so a lean towards the first or the second shown would look like a "
                "difference. `order_term` separates the two"
            )
        if (test := scale.tests[self._lead[0]]).is_clear():
            found.append(
                f"one scale does not fit these choices: deviance {number(test.deviance, 2)} on "
                f"{test.df} df, {p_phrase(test.p or 0.0)}. Preferences may run in a circle, or "
                "differ between people or scenes; `preference` shows each pair"
            )
        return found

    def _described(self, scale: _Scale, participants: int) -> dict[str, list[Row]]:
        """The rows of each table but that of the wins."""
        size, wins = len(scale.levels), scaling.wins_of(scale.choices)
        unit = np.eye(size + self.params.order_term)
        scales = [
            {"condition": level, "wins": _count(won), "trials": round(won + lost)} | row
            for level, won, lost, row in zip(
                scale.levels,
                wins.sum(1),
                wins.sum(0),
                self._values(scale, unit[:size]),
                strict=True,
            )
        ]
        fits: Row = {"participants": participants, "trials": round(wins.sum())}
        for model, test in scale.tests.items():
            fits[f"{model}_log_likelihood"] = scale.fits[model].log_likelihood
            fits |= {f"{model}_deviance": test.deviance, f"{model}_fit_p": test.p}
        for row, gap in zip(scales, self._values(scale, unit[:size] - unit[0]), strict=True):
            for model in _MODELS:
                row[f"{model}_from_first"] = gap[model]
                row[f"{model}_from_first_se"] = gap[f"{model}_se"]
        both = list(itertools.combinations(range(size), 2))
        gaps = self._values(scale, np.array([unit[a] - unit[b] for a, b in both]))
        return {
            "scales": scales,
            "fits": [fits | {"df": scale.tests["thurstone"].df}],
            "gaps": [
                {"a": scale.levels[a], "b": scale.levels[b]} | row
                for (a, b), row in zip(both, gaps, strict=True)
            ],
            "order": self._values(scale, unit[size:]),
        }

    def _values(self, scale: _Scale, contrasts: Floats) -> list[Row]:
        """Each contrast of the centred estimates in both models, with its interval and SE."""
        rows: list[Row] = [{} for _ in contrasts]
        for model, link in _MODELS.items() if rows else ():
            fit = scaling.centred(scale.fits[model], len(scale.levels))
            values, ends = contrasts @ fit.estimates, np.full((2, len(rows)), np.nan)
            if scale.samples:
                ends = scaling.interval_ends(scale.samples, link, fit, contrasts)
            columns = {
                "": np.where(np.abs(values) < 1e-12, 0.0, values),
                "_ci_low": ends[0],
                "_ci_high": ends[1],
                "_se": np.sqrt(((contrasts @ fit.covariance) * contrasts).sum(axis=1)),
            }
            unit = _UNITS[self.params.unit][0] if model == "thurstone" else 1.0
            for i, row in enumerate(rows):
                found = {model + name: unit * column[i] for name, column in columns.items()}
                row |= {name: None if np.isnan(x) else float(x) for name, x in found.items()}
        return rows

    def _tables(self, rows: dict[str, list[Row]], pairs: Pairs, random: str | None) -> list[Table]:
        params = self.params
        how = f"Intervals are percentiles of {params.resamples:,} resamples of participants."
        if random:
            how = (
                f"Intervals allow for the sampling of both participants and {random}: they are t "
                f"intervals on a two-way variance from {params.resamples:,} resamples of each."
            )
        units = f"Thurstone values are {_UNITS[params.unit][2]}."
        notes = ["Bradley-Terry values are log odds.", units, how]
        labels = dict.fromkeys(("condition", "a", "b"), pairs.labels)
        headings = {
            "bradley_terry": "Bradley-Terry",
            "thurstone": f"Thurstone ({_UNITS[params.unit][1]})",
            "bradley_terry_deviance": "Bradley-Terry deviance",
            "wins_a": "A chosen",
            "wins_b": "B chosen",
        } | {f"{model}_fit_p": "p" for model in _MODELS}
        hidden = tuple(f"{x}_{extra}" for x in _MODELS for extra in (*_EXTRAS, "log_likelihood"))

        def table(name: str, key: str, title: str, notes: list[str]) -> Table:
            made = Table(name, rows[key], title, notes=notes, hidden=hidden, headings=headings)
            made.labels = {column: x for column, x in labels.items() if column not in params.by}
            return made

        fit = (
            "A small p means that the scale does not explain each pair's choices. The test takes "
            "trials as independent, and needs five for the average pair."
        )
        tables = [
            table("scales", "scales", "", notes),
            table("fits", "fits", "The data and the fit", [fit]),
            table("wins", "wins", "Choices in each pair", []),
            table("differences", "gaps", "Differences, A − B", [*notes, "They are uncorrected."]),
            table("order", "order", "The lean towards the first presentation", notes),
        ]
        term = " with an order term" * params.order_term
        tables[0].test = f"Maximum-likelihood scaling{term}, centred on zero"
        return tables


def _numbered(codes: Indices) -> Indices:
    return np.unique(codes, return_inverse=True)[1]


def _count(wins: float) -> float:
    """A whole number of wins as an integer. Split ties leave halves."""
    return float(wins) if wins % 1 else int(wins)


def _win_rows(levels: list[str], wins: Floats) -> list[Row]:
    return [
        {"a": levels[a], "b": levels[b], "wins_a": _count(wins[a, b]), "wins_b": _count(wins[b, a])}
        for a, b in zip(*np.nonzero(np.triu(wins + wins.T)), strict=True)
    ]


def _check(names: list[str], choices: Floats, order_term: bool) -> None:
    wins = scaling.wins_of(choices)
    linked = scaling.reaches(wins + wins.T)[0]
    if not linked.all():
        apart = joined([name for name, link in zip(names, linked, strict=True) if not link])
        raise NoFit(f"no chain of comparisons links {apart} with {names[0]}")
    reach = scaling.reaches(wins)
    if not reach.all():
        losers = reach[reach.sum(axis=1).argmin()]
        lost = joined([name for name, loser in zip(names, losers, strict=True) if loser])
        won = joined([name for name, loser in zip(names, losers, strict=True) if not loser])
        raise NoFit(f"{lost} never won against {won}, which puts them infinitely far apart")
    if order_term and not scaling.separates_order(choices):
        raise NoFit("these choices cannot tell the order from the conditions; drop `order_term`")


def _ranking(values: str, estimates: list[Estimate]) -> str:
    parts = [
        f"{one.name} ({number(one.value, 2)}"
        + (
            ")"
            if one.low is None or one.high is None
            else f", 95% CI {interval(one.low, one.high, 2)})"
        )
        for one in sorted(estimates, key=lambda one: -round(one.value, 9))
    ]
    return f"{values}, from the highest, were {joined(parts, 8)}"
