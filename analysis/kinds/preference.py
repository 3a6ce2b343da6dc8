"""Preference shares from paired choices."""

import numpy as np
from pydantic import Field

from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.choices import (
    ChoiceAnalysis,
    ChoiceParams,
    lopsided_pairs,
)
from camstudy.analysis.kinds._common.families import at_each, only_test, planned
from camstudy.analysis.kinds._common.one_sample import against_chance
from camstudy.analysis.kinds._common.pairs import Pairs, distinct_pairs
from camstudy.analysis.kinds._common.parameters import FamilyParams
from camstudy.analysis.kinds._common.summaries import gathered, means_table
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Scores
from camstudy.analysis.tables import Row, Table

_UNEQUAL = 1.5


class PreferenceParams(ChoiceParams, FamilyParams):
    exact: bool = Field(
        False,
        description="Use the exact signed-rank test. With as few as two trials for a pair, the "
        "t-test rejects slightly too often.",
    )


class Preference(ChoiceAnalysis):
    """For each pair, tests each participant's share of choices for A over B against one half.

    Both orders count together. A second table gives each condition's share of all its pairs.
    """

    kind = "preference"
    Params = PreferenceParams
    params: PreferenceParams

    def describe(self) -> str:
        params = self.params
        firsts, seconds = map(self._expected_levels, (params.first, params.second))
        single = bool(firsts and seconds) and len({*firsts, *seconds}) == 2
        test = "exact signed-rank test" if params.exact else "one-sample t-test"
        test = (
            f"{'an' if params.exact else 'a'} {test}" if only_test(params, single) else f"{test}s"
        )
        test += " (Wilcoxon, 1945)" * params.exact
        return (
            f"For each pair{at_each(params.by)}, we took each participant's share of "
            "choices for one of the two, pooling both orders, and compared it with 0.5 in "
            f"{test}. {planned(params, single)} {self.tie_rule()}"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        data, pairs, left_out = distinct_pairs(
            data.complete(params.by), params.first, params.second
        )
        if not len(data):
            return Result(statements=["No row compares two different conditions."])
        pairs = self.named(pairs)
        firsts, trials = self.choices(data)
        data, column, members = pairs.as_factor(data)
        chose_a = np.where(pairs.first < pairs.second, firsts, trials - firsts)
        scores = {"share": data.scores(chose_a, (*params.by, column), trials)}
        what = "share for the first named", lambda row: f"share for {pairs.labels[row['a']]}"

        def always(row: Row) -> str:
            return f"chose {pairs.labels[row['a' if row['mean'] else 'b']]} every time"

        pair = column, members
        result = against_chance(
            data,
            params,
            scores,
            0.5,
            proportion=True,
            pair=pair,
            what=what,
            always=always,
            exact=params.exact,
        )
        result.title = "Preferences"
        result.tables[0].title = "Share of choices for A over B"
        result.tables[0].labels |= {"a": pairs.labels, "b": pairs.labels}
        if not data.quick:
            result.tables.append(self._overall(data, pairs, firsts, trials))
            result.warnings += lopsided_pairs(data, pairs, (*params.by, column), trials)
            result.warnings += _unequal_opponents(data, pairs, params.by, trials)
        self.note_ties(data, result)
        for table in result.tables:
            table.left_out += left_out
        return result

    def _overall(self, data: Data, pairs: Pairs, firsts: Floats, trials: Floats) -> Table:
        by, index = data.cells(self.params.by)
        name = "chosen" if "condition" in self.params.by else "condition"
        found: dict[tuple[int, int], tuple[str, Floats]] = {}
        for i, level in enumerate(pairs.labels):
            shown = (pairs.first == i) | (pairs.second == i)
            won = np.where(pairs.first == i, firsts, trials - firsts)
            values = data.scores(won, self.params.by, trials * shown).values
            found |= {(int(cell), i): (level, values[:, cell]) for cell in np.unique(index[shown])}
        cells = [by[cell] | {name: found[cell, i][0]} for cell, i in sorted(found)]
        values = np.column_stack([found[key][1] for key in sorted(found)])
        table = means_table("overall", data, {"share": Scores(data.participants, cells, values)})
        table.title = "Each condition's share of the trials that showed it"
        table.labels[name] = pairs.labels
        table.notes.append("Shares that do not vary between participants have no interval.")
        return table


def _unequal_opponents(data: Data, pairs: Pairs, by: tuple[str, ...], trials: Floats) -> list[str]:
    """Warn where some pairs were shown much more often than others, or never."""
    cells, index = data.cells(by)
    places = []
    for i, cell in enumerate(cells):
        met = pairs.counted(trials * (index == i))
        met += met.T
        shown = np.flatnonzero(met.any(axis=0))
        counts = met[np.ix_(shown, shown)][np.triu_indices(len(shown), 1)]
        if len(counts) and counts.max() > _UNEQUAL * counts.min():
            places.append(data.name(cell))
    reason = (
        "the conditions' overall shares come from different opponents, since not every pair was "
        "compared equally often. Do not rank the conditions by them; `scaling` allows for this"
    )
    return gathered({reason: places} if places else {})
