"""Reads paired choices and their ties, and warns where one order was shown too often."""

from collections.abc import Sequence

import numpy as np

from camstudy.analysis.contract import Analysis, AnalysisParams
from camstudy.analysis.data import Data
from camstudy.analysis.display import counted, joined, level_text
from camstudy.analysis.kinds._common.pairs import Pairs
from camstudy.analysis.kinds._common.parameters import Chosen, First, Second, Ties, Trials
from camstudy.analysis.kinds._common.summaries import gathered
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.analysis.table_answers import TIE, chose_first

_MOST_IN_ONE_ORDER = 0.6
_FLAG = "chose_first"


class ChoiceParams(AnalysisParams):
    value: Chosen = _FLAG
    first: First = "first"
    second: Second = "second"
    trials: Trials = None
    ties: Ties = "split"


class ChoiceAnalysis(Analysis):
    """The base of analyses of choices between two presentations."""

    params: ChoiceParams

    def optional_columns(self) -> tuple[str, ...]:
        return (f"{self.params.value}_{_FLAG}",)

    def named(self, pairs: Pairs) -> Pairs:
        """Give conditions that are bare numbers their factor's name, as in ``shake 0.5``."""
        params, factor = self.params, self._declared.compared
        if not factor or {params.first, params.second} != {"first", "second"}:
            return pairs
        return pairs.of_factor(factor)

    def tie_rule(self) -> str:
        """How ties are treated, for ``describe``."""
        if self.params.ties == "split":
            return "Any tie counted as half a choice each way."
        return "Any ties were left out."

    def choices(self, data: Data) -> tuple[Floats, Floats]:
        """Each row's choices for the first presentation, and its number of trials."""
        params = self.params
        if params.trials:
            return data.counts(params.value, params.trials)
        firsts = self._firsts(data)
        used = ~np.isnan(firsts) & ((firsts != 0.5) | (params.ties == "split"))
        return np.where(used, firsts, 0.0), 1.0 * used

    def note_ties(self, data: Data, result: Result) -> None:
        """Say under each table how many choices were ties, and what became of them."""
        firsts = np.zeros(0) if self.params.trials else self._firsts(data)
        if ties := int((firsts == 0.5).sum()):
            split = self.params.ties == "split"
            how = "each counted as half a choice each way" if split else "left out"
            text = f"Ties: {ties} of {counted(int((firsts >= 0).sum()), 'answer')}, {how}."
            for table in result.tables:
                table.notes = [*table.notes, text]

    def _firsts(self, data: Data) -> Floats:
        """1 where the first was chosen, 0 where the second, 0.5 for a tie and NaN for a blank."""
        params = self.params
        if self._names_conditions(data):
            chosen, first, second = (
                _texts(data, column) for column in (params.value, params.first, params.second)
            )
            firsts = chose_first(chosen, first, second)
            wanted = f"that row's `{params.first}`, its `{params.second}` or `{TIE}`"
            data.refuse(firsts < 0, params.value, wanted)
            return firsts
        firsts = data.numbers(params.value)
        hint = "If it holds counts, name the column of their totals as `trials`."
        wrong = ~np.isin(firsts, (0, 0.5, 1)) & ~np.isnan(firsts)
        data.refuse(wrong, params.value, "0 or 1, or 0.5 for a tie", hint)
        return firsts

    def _names_conditions(self, data: Data) -> bool:
        """Whether ``value`` holds the chosen condition, and not a flag for the first."""
        params = self.params
        if params.value.endswith(_FLAG) or not (data.has(params.first) and data.has(params.second)):
            return False
        if data.has(f"{params.value}_{_FLAG}"):
            return True
        answers = set(data.levels(params.value))
        conditions = {*data.order(params.first), *data.order(params.second)}
        if {x.casefold() for x in answers} <= {"0", "0.5", "1", "true", "false"}:
            # Conditions may be called 0 and 1. Only `response` is then known to name them.
            return params.value == "response" and answers <= conditions and data.has(_FLAG)
        return not answers.isdisjoint({TIE, *map(_plain, conditions), *conditions})


def _plain(level: str) -> str:
    """A table's reader may keep ``0.50`` as text in one column and make it a number in another."""
    try:
        return level_text(float(level))
    except ValueError:
        return level


def _texts(data: Data, column: str) -> np.ndarray:
    order = data.order(column)
    plain = list(map(_plain, order))
    return np.array([*(plain if len(set(plain)) == len(order) else order), ""])[data.codes(column)]


def _uneven(as_first: Floats, as_second: Floats) -> np.ndarray:
    """An odd number of trials cannot be shared equally, so a difference of one is even."""
    larger = np.maximum(as_first, as_second)
    return (larger > _MOST_IN_ONE_ORDER * (as_first + as_second)) & (abs(as_first - as_second) > 1)


def lopsided_pairs(data: Data, pairs: Pairs, factors: Sequence[str], trials: Floats) -> list[str]:
    """Warn where a pair mostly came in one order. One of ``factors`` must be the pair."""
    cells, index = data.cells(factors)
    known = index >= 0
    one, other = (
        np.bincount(index[known], (trials * led)[known], len(cells)).astype(float)
        for led in (pairs.first < pairs.second, pairs.first > pairs.second)
    )
    places = [data.name(cells[i]) for i in np.flatnonzero(_uneven(one, other))]
    reason = (
        f"over {_MOST_IN_ONE_ORDER:.0%} of the trials had the same order, so a lean towards the "
        "first or the second shown would look like a preference"
    )
    return gathered({reason: places} if places else {})


def unequal_orders(names: Sequence[str], shown: Floats) -> str:
    """Name the conditions that mostly came first or mostly second, or return an empty string.

    ``shown[i, j]`` counts the trials with condition i first and j second.
    """
    as_first, as_second = shown.sum(axis=1), shown.sum(axis=0)
    found = [
        f"{names[i]} came first in {as_first[i] / (as_first[i] + as_second[i]):.0%} of its trials"
        for i in np.flatnonzero(_uneven(as_first, as_second)).tolist()
    ]
    return f"the orders are unequal ({joined(found, 4)})" if found else ""
