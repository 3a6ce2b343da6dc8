"""Preference shares from paired choices."""

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import StandIn
from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.choices import ChoiceAnalysis, ChoiceParams
from camstudy.analysis.kinds._common.families import at_each, only_test, planned
from camstudy.analysis.kinds._common.one_sample import against_chance
from camstudy.analysis.kinds._common.orders import Balanced, balanced
from camstudy.analysis.kinds._common.pairs import Pairs, distinct_pairs
from camstudy.analysis.kinds._common.parameters import FamilyParams
from camstudy.analysis.kinds._common.summaries import gathered, means_table
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Sample
from camstudy.analysis.tables import Row

_UNEQUAL = 1.5
_NO_OVERALL = (
    "no overall shares, since not every pair was compared equally often and they would come from "
    "different opponents; `scaling` ranks the conditions"
)


class PreferenceParams(ChoiceParams, FamilyParams):
    exact: bool | None = Field(
        None,
        description="Use the exact signed-rank test in place of t. By default it is used where "
        "nobody judged a pair more than once, since t then rejects too often.",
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
        if params.exact:
            test += " (Wilcoxon, 1945)"
        return (
            f"For each pair{at_each(params.by)}, we took each participant's share of "
            "choices for one of the two, pooling both orders, and compared it with 0.5 in "
            f"{test}. {planned(params, single)} {self.tie_rule()}"
        )

    def stand_in(self) -> StandIn | None:
        test = StandIn("a signed-rank test", "preference", {"exact": False})
        return test if self.params.exact else None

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
        factors = (*params.by, column)
        if self.knows_order:
            shares = balanced(data, pairs, factors, chose_a, trials)
        else:
            shares = Balanced(data.scores(chose_a, factors, trials), [], [])
        what = "share for the first named", lambda row: f"share for {pairs.labels[row['a']]}"

        def always(row: Row) -> str:
            return f"chose {pairs.labels[row['a' if row['mean'] else 'b']]} every time"

        pair, exact = (column, members), bool(params.exact)
        if params.exact is None and not (data.random or shares.weighted):
            exact = bool(np.nanmax(data.scores(trials, factors, summary="sum").values) == 1)
        result = against_chance(
            data,
            params,
            {"share": shares.scores},
            0.5,
            proportion=True,
            pair=pair,
            what=what,
            always=always,
            exact=exact,
        )
        result.title = "Preferences"
        if exact and not params.exact:
            result.methods.append(
                "Since nobody judged a pair more than once, exact sign tests took the place of t."
            )
        result.tables[0].title = "Share of choices for A over B"
        result.tables[0].labels |= {"a": pairs.labels, "b": pairs.labels}
        if not data.quick:
            self._add_overall(result, data, pairs, firsts, trials)
        shares.tell(result)
        self.note_ties(data, result)
        for table in result.tables:
            table.left_out += left_out
        return result

    def _add_overall(
        self, result: Result, data: Data, pairs: Pairs, firsts: Floats, trials: Floats
    ) -> None:
        by, index = data.cells(self.params.by)
        if unequal := _unequal_opponents(data, pairs, self.params.by, trials):
            result.statements += gathered({_NO_OVERALL: [data.name(by[i]) for i in unequal]})
        name = "chosen" if "condition" in self.params.by else "condition"
        found: dict[tuple[int, int], tuple[str, Sample]] = {}
        for i, level in enumerate(pairs.labels):
            shown = (pairs.first == i) | (pairs.second == i)
            won = np.where(pairs.first == i, firsts, trials - firsts)
            scores = data.scores(won, self.params.by, trials * shown)
            for cell in set(index[shown].tolist()) - set(unequal):
                found[cell, i] = level, scores.sample(cell)
        if not found:
            return
        cells = [by[cell] | {name: found[cell, i][0]} for cell, i in sorted(found)]
        shares = scores.with_samples(cells, [found[key][1] for key in sorted(found)])
        table = means_table("overall", data, {"share": shares})
        table.title = "Each condition's share of the trials that showed it"
        table.labels[name] = pairs.labels
        table.notes.append("Shares that do not vary between participants have no interval.")
        result.tables.append(table)


def _unequal_opponents(data: Data, pairs: Pairs, by: tuple[str, ...], trials: Floats) -> list[int]:
    """The cells of ``by`` in which some pairs were shown much more often than others, or never."""
    cells, index = data.cells(by)
    found = []
    for i in range(len(cells)):
        met = pairs.counted(trials * (index == i))
        met += met.T
        shown = np.flatnonzero(met.any(axis=0))
        counts = met[np.ix_(shown, shown)][np.triu_indices(len(shown), 1)]
        if len(counts) and counts.max() > _UNEQUAL * counts.min():
            found.append(i)
    return found
