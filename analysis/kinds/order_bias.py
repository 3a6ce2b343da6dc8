"""Whether people favour the first or the second presentation."""

from pydantic import Field

from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.bayes import BayesParams
from camstudy.analysis.kinds._common.choices import ChoiceAnalysis, ChoiceParams
from camstudy.analysis.kinds._common.families import for_each, planned
from camstudy.analysis.kinds._common.one_sample import against_chance
from camstudy.analysis.kinds._common.orders import balanced
from camstudy.analysis.kinds._common.pairs import Pairs
from camstudy.analysis.kinds._common.parameters import CellParams
from camstudy.analysis.results import Result


class OrderBiasParams(ChoiceParams, CellParams, BayesParams):
    first: str = Field("first", description="The column of each pair's first, if there is one.")
    second: str = Field("second", description="The column of each pair's second, if there is one.")


class OrderBias(ChoiceAnalysis):
    """Tests each participant's share of choices for the first, or left, presentation against 0.5.

    Where a pair mostly came in one order, its two orders are given equal weight.
    """

    kind = "order_bias"
    Params = OrderBiasParams
    params: OrderBiasParams

    def optional_columns(self) -> tuple[str, ...]:
        return *super().optional_columns(), self.params.first, self.params.second

    def describe(self) -> str:
        params = self.params
        return (
            "We compared each participant's share of choices for the first presentation with 0.5 "
            f"in a one-sample t-test{for_each(params.factors)}. "
            f"{planned(params, single=not params.factors)} {self.tie_rule()}"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        firsts, trials = self.choices(data)
        paired = data.has(params.first) and data.has(params.second)
        pairs = Pairs.of(data, params.first, params.second) if paired else None
        shares = balanced(data, pairs, params.factors, firsts, trials) if pairs else None
        scores = shares.scores if shares else data.scores(firsts, params.factors, trials)
        result = against_chance(data, params, {"chose_first": scores}, 0.5, proportion=True)
        result.title = "Order bias"
        for table in result.tables:
            table.title = "Share of choices for the first presentation"
        self.note_ties(data, result)
        if shares:
            shares.tell(result)
        return result
