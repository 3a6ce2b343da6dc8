"""Reads paired choices and their ties, and warns where one order was shown too often."""

from collections.abc import Sequence

import numpy as np

from camstudy.analysis.contract import Analysis, AnalysisParams
from camstudy.analysis.data import Data
from camstudy.analysis.display import counted, joined
from camstudy.analysis.kinds._common.pairs import Pairs
from camstudy.analysis.kinds._common.parameters import Chosen, First, Second, Ties, Trials
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.analysis.table_choices import FLAG, FLAG_VALUES, TIE, chose_first, flag_columns
from camstudy.core.errors import UserError

_MOST_IN_ONE_ORDER = 0.6


class ChoiceParams(AnalysisParams):
    value: Chosen = FLAG
    first: First = "first"
    second: Second = "second"
    trials: Trials = None
    ties: Ties = "split"


class ChoiceAnalysis(Analysis):
    """The base of analyses of choices between two presentations."""

    params: ChoiceParams

    def optional_columns(self) -> tuple[str, ...]:
        return flag_columns(self.params.value)

    @property
    def knows_order(self) -> bool:
        """False for a table of winners and losers, which does not say who was shown first."""
        return self.params.value not in (self.params.first, self.params.second)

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
        if not self.knows_order and getattr(params, "order_term", self.kind == "order_bias"):
            raise UserError(
                "columns of winners and losers do not say which was shown first",
                remedy="Name the columns of the first and the second shown, or test no order.",
            )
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
        column = next(filter(data.has, flag_columns(params.value)), params.value)
        hint = "If it holds counts, name the column of their totals as `trials`."
        is_flag = column.endswith(FLAG) or set(data.levels(column)) <= FLAG_VALUES
        if not is_flag and data.has(params.first) and data.has(params.second):
            firsts = chose_first(*(_texts(data, x) for x in (column, params.first, params.second)))
            wanted = f"0, 1, that row's `{params.first}`, its `{params.second}` or `{TIE}`"
            data.refuse(firsts < 0, column, wanted, hint)
            return firsts
        firsts = data.numbers(column)
        wrong = ~np.isin(firsts, (0, 0.5, 1)) & ~np.isnan(firsts)
        data.refuse(wrong, column, "0 or 1, or 0.5 for a tie", hint)
        return firsts


def _texts(data: Data, column: str) -> np.ndarray:
    return np.array([*data.order(column), ""])[data.codes(column)]


def uneven(as_first: Floats, as_second: Floats) -> np.ndarray:
    """An odd number of trials cannot be shared equally, so a difference of one is even."""
    larger = np.maximum(as_first, as_second)
    return (larger > _MOST_IN_ONE_ORDER * (as_first + as_second)) & (abs(as_first - as_second) > 1)


def unequal_orders(names: Sequence[str], shown: Floats) -> str:
    """Name the conditions that mostly came first or mostly second, or return an empty string.

    ``shown[i, j]`` counts the trials with condition i first and j second.
    """
    as_first, as_second = shown.sum(axis=1), shown.sum(axis=0)
    found = [
        f"{names[i]} came first in {as_first[i] / (as_first[i] + as_second[i]):.0%} of its trials"
        for i in np.flatnonzero(uneven(as_first, as_second)).tolist()
    ]
    return f"the orders are unequal ({joined(found, 4)})" if found else ""
