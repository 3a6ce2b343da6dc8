"""Choose the pairs of conditions to compare, for paired tests and Welch's test."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis
from camstudy.analysis.data import Data
from camstudy.analysis.display import heading, joined, measure, score_of, sentence, term_list
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.bayes import bayes_notes, with_bayes_factor
from camstudy.analysis.kinds._common.families import Tests, family_name, for_each, only_test
from camstudy.analysis.kinds._common.parameters import (
    Contrasts,
    FamilyParams,
    Summary,
    Trials,
    Values,
    Within,
)
from camstudy.analysis.kinds._common.summaries import axis_labels, gaps_in, place, scores_of
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Sample, Scores, total_of
from camstudy.analysis.tables import Row
from camstudy.core.documents import Where
from camstudy.core.errors import UserError, suggest

LIMIT_COMPARISONS = 20_000
Compare = Literal["both", "factors", "cells"]
Conditions = dict[str, tuple[str, Sample]]
"""By name: what to call a condition, and each participant's score in it."""


class ComparisonParams(FamilyParams):
    value: Values
    trials: Trials = None
    summary: Summary = "mean"
    contrasts: Contrasts = ()


class PairedParams(ComparisonParams):
    within: Within = ()
    compare: Compare = Field(
        "both",
        description="With several `within` factors: each factor's levels, averaged over the "
        "others; the cells, named like `2:walk`; or both. Each makes its own families.",
    )


@dataclass(frozen=True)
class _Set:
    effect: str
    value: str
    conditions: Conditions


class Comparisons(Analysis):
    """The base of analyses that compare conditions two at a time."""

    params: ComparisonParams

    @property
    def factors(self) -> tuple[str, ...]:
        """The columns whose levels are compared. With none, the value columns are."""
        found: tuple[str, ...] = getattr(self.params, "within", ())
        return found

    def named_levels(self) -> dict[Where, tuple[str, str]]:
        found = super().named_levels()
        for i, pair in enumerate(self.params.contrasts if len(self.factors) == 1 else ()):
            found |= {("contrasts", i, j): (self.factors[0], x) for j, x in enumerate(pair)}
        return found

    @property
    def one_pair(self) -> bool:
        """Whether the design is known to have just one pair of conditions to compare."""
        params = self.params
        if not self.factors:
            return len(params.contrasts) == 1 or len(params.value) == 2
        if len(self.factors) > 1:
            return False
        return len(params.contrasts) == 1 or len(self._expected_levels(self.factors[0])) == 2

    def tests(self, name: str) -> str:
        """A test's name with an article or in the plural, for ``describe``."""
        return f"a {name}" if only_test(self.params, self.one_pair) else f"{name}s"

    def compared(self) -> str:
        """What is compared, for ``describe``."""
        params = self.params
        chosen = joined([f"{a} against {b}" for a, b in params.contrasts])
        which = f" between {'the two' if self.one_pair else 'all'} levels of "
        which += term_list(self.factors)
        if not self.factors:
            which = " in all pairs" * (not self.one_pair)
        if chosen:
            which = f" by {term_list(self.factors)}" * bool(self.factors) + f" ({chosen})"
        score = score_of(params.value, params.summary)
        return f"each participant's {score}{which}{for_each(params.by)}"

    def measures(self, data: Data) -> dict[str, Scores]:
        """The scores of each value column."""
        params, factors = self.params, (*self.params.by, *self.factors)
        return {v: scores_of(data, v, factors, params.trials, params.summary) for v in params.value}

    def shared_participants(self, measures: Mapping[str, Scores]) -> str:
        """Say why groups that share a participant get no test, or return an empty string."""
        for _, group in (group for s in measures.values() for group in s.split(self.params.by)):
            for factor in self.factors:
                if twice := group.varying(factor):
                    return (
                        f"No test: {joined(twice, 6)} had more than one level of {factor}, so the "
                        "groups are not independent. Use `pairwise` or `within`, narrow with "
                        "`where`, or make the IDs unique across groups."
                    )
        return ""

    def compare(
        self,
        data: Data,
        measures: Mapping[str, Scores],
        test: Callable[[Sample, Sample], Row],
        finding: Callable[[Row, str, str, str], str],
        name: str,
        notes: list[str],
    ) -> Result:
        """Run ``test`` on each pair. ``finding(row, p, a, b)`` writes the sentence for a row."""
        params = self.params
        tests = Tests(data, params.correction, params.alpha)
        several = len(params.value) > 1 and bool(self.factors)
        labels: dict[str, str] = {}
        spoken: dict[str, str] = {}
        made: set[tuple[str, str]] = set()
        for keys, found in self._sets(data, measures):
            for a, b in self._pairs(found.conditions):
                (spoken[a], x), (spoken[b], y) = found.conditions[a], found.conditions[b]
                made.add((a, b))
                if len(self.factors) == 1:
                    labels |= {level: data.label(found.effect, level) for level in (a, b)}
                effect = found.effect * (len(self.factors) > 1)
                names = {"value": found.value, "effect": found.effect, "a": a, "b": b}
                family = family_name(params, keys, found.value, effect)
                context = place(data, keys, found.value * several, params.summary)
                numbers = with_bayes_factor(params, test(x, y))
                tests.add(keys, names | numbers, family, context, f"{spoken[a]} vs {spoken[b]}")

        def wording(row: Row, p: str) -> str:
            score = measure(row["value"], params.summary) if self.factors else "score"
            lead = "" if several else f"the {score} for "
            return lead + finding(row, p, spoken[row["a"]], spoken[row["b"]])

        result = tests.result(
            "tests",
            wording,
            test=name,
            tail=params.tail,
            notes=[*notes, *bayes_notes(params, bool(data.random))],
            left_out=gaps_in(data, measures.values()),
            hidden=("value",) * (not several) + ("effect",) * (len(self.factors) < 2),
            labels={"a": labels, "b": labels, "value": {v: heading(v) for v in params.value}},
        )
        for a, b in (pair for pair in params.contrasts if pair not in made):
            hint = suggest(b if a in spoken else a, spoken) if len(self.factors) > 1 else ""
            lacking = sentence(f"{a} vs {b}", "no test, since the data lack one")
            result.statements.append(f"{lacking} {hint}".strip())
        if not result.tables and not params.contrasts:
            result.statements.append(
                "There is nothing to compare: fewer than two conditions have data."
            )
        proportion = params.trials is not None or (
            params.value == ("correct",) and params.summary != "sum"
        )
        shown = axis_labels(measures) if self.factors else {"score": _side_by_side(measures)}
        result.figures = points_figure("scores", data, shown, params.by, proportion=proportion)
        return result

    def _pairs(self, conditions: Conditions) -> list[tuple[str, str]]:
        if self.params.contrasts:
            return [(a, b) for a, b in self.params.contrasts if a in conditions and b in conditions]
        if len(conditions) * (len(conditions) - 1) // 2 > LIMIT_COMPARISONS:
            raise UserError(
                f"{len(conditions)} conditions make more than the limit of "
                f"{LIMIT_COMPARISONS:,} comparisons",
                remedy="Choose some with `contrasts`, and check that the column is a factor.",
            )
        return list(itertools.combinations(conditions, 2))

    def _sets(
        self, data: Data, measures: Mapping[str, Scores]
    ) -> Iterator[tuple[dict[str, str], _Set]]:
        if not self.factors:
            for keys, scores in _side_by_side(measures).split(self.params.by):
                yield keys, _Set("", "", {x: (x, scores.sample(i)) for i, x in enumerate(measures)})
            return
        compare: Compare = getattr(self.params, "compare", "cells")
        for groups in zip(*(s.split(self.params.by) for s in measures.values()), strict=True):
            for value, (keys, scores) in zip(measures, groups, strict=True):
                for effect, conditions in _conditions(data, scores, self.factors, compare):
                    yield keys, _Set(effect, value, conditions)


def _side_by_side(measures: Mapping[str, Scores]) -> Scores:
    """Treat the value columns of a wide table as the levels of one more factor."""
    first = next(iter(measures.values()))
    cells = [cell | {" ": value} for cell in first.cells for value in measures]
    samples = [one.sample(i) for i in range(len(first.cells)) for one in measures.values()]
    return first.with_samples(cells, samples)


def _conditions(
    data: Data, scores: Scores, factors: Sequence[str], compare: Compare
) -> Iterator[tuple[str, Conditions]]:
    if len(factors) > 1 and compare != "cells":
        for factor in factors:
            yield factor, _margins(data, scores, factor)
    if len(factors) == 1 or compare != "factors":
        columns = ((cell, scores.sample(i)) for i, cell in enumerate(scores.cells))
        yield ":".join(factors), {":".join(c.values()): (data.name(c), x) for c, x in columns}


def _margins(data: Data, scores: Scores, factor: str) -> Conditions:
    """Unweighted means of cell means. A level that lacks a cell would be confounded: NaN."""
    others = {tuple(x for name, x in cell.items() if name != factor) for cell in scores.cells}
    found: Conditions = {}
    for level in (x for x in data.order(factor) if x in scores.levels(factor)):
        own = [scores.sample(i) for i, cell in enumerate(scores.cells) if cell[factor] == level]
        means = total_of(own, len(own) if len(own) == len(others) else np.nan)
        found[level] = (data.name({factor: level}), means)
    return found


def both(a: Sample, b: Sample) -> tuple[Sample, Sample]:
    """Keep the scores of the participants who have a score in both conditions."""
    has = ~np.isnan(a.values + b.values)
    return a.among(has), b.among(has)
