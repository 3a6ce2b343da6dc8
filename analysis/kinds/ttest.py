"""One-sample t-tests."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from camstudy.analysis.contract import Analysis, OptionalColumn
from camstudy.analysis.data import Data
from camstudy.analysis.display import score_of
from camstudy.analysis.kinds._common.bayes import BayesParams
from camstudy.analysis.kinds._common.families import for_each, planned
from camstudy.analysis.kinds._common.one_sample import against_chance
from camstudy.analysis.kinds._common.orders import balanced
from camstudy.analysis.kinds._common.pairs import Pairs
from camstudy.analysis.kinds._common.parameters import (
    CellParams,
    Fraction,
    Sd,
    Summary,
    Trials,
    Values,
)
from camstudy.analysis.kinds._common.summaries import scores_of
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.core.params import mistake


class TTestParams(CellParams, BayesParams):
    value: Values
    chance: Annotated[float, Fraction] = Field(
        description="The value to test against; with `trials`, a proportion such as 0.5 or `1/3`."
    )
    trials: Trials = None
    summary: Summary = "mean"
    first: OptionalColumn = Field(
        None, description="With `second`: test each pair of conditions, both orders together."
    )
    second: OptionalColumn = Field(None, description="The other member of the pair.")
    sd: Sd = "sample"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.first is None) != (self.second is None):
            raise mistake("`first` and `second` go together", "Give both, or neither.")
        if self.trials and not 0 <= self.chance <= 1:
            raise mistake("with `trials`, `chance` is a proportion", "For 3 out of 6, give 0.5.")
        return self


class TTest(Analysis):
    """One-sample t-tests of participants' scores against a chance level, one in each cell.

    To compare conditions with each other, use `pairwise` or `welch`.
    """

    kind = "ttest"
    Params = TTestParams
    params: TTestParams

    def describe(self) -> str:
        params = self.params
        cells = (*params.factors, *(["pair"] if params.first else []))
        return (
            f"We compared each participant's {score_of(params.value, params.summary)} with "
            f"{params.chance:.4g} in a one-sample t-test{for_each(cells)}"
            f"{', pooling both orders' * bool(params.first)}. {planned(params)}"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        factors, pair, labels, pairs = params.factors, None, {}, None
        if params.first and params.second:
            pairs = Pairs.of(data, params.first, params.second)
            data, column, members = pairs.as_factor(data)
            factors, pair, labels = (*factors, column), (column, members), pairs.labels
        measures = {
            value: scores_of(data, value, factors, params.trials, params.summary)
            for value in params.value
        }
        orders = {}
        if pairs and params.summary == "mean":
            orders = {x: balanced(data, pairs, factors, *self._totals(data, x)) for x in measures}
            measures = {value: one.scores for value, one in orders.items()}
        proportion = bool(params.trials) or (params.value, params.summary) == (("correct",), "mean")
        result = against_chance(
            data, params, measures, params.chance, proportion=proportion, sd=params.sd, pair=pair
        )
        result.title = "One-sample t-tests"
        for one in orders.values():
            one.tell(result)
        for table in result.tables if pair else ():
            table.labels |= {"a": labels, "b": labels}
            table.notes.append("Both orders of a pair are counted together.")
        return result

    def _totals(self, data: Data, value: str) -> tuple[Floats, Floats]:
        """Each row's total and its number of trials."""
        if self.params.trials:
            return data.counts(value, self.params.trials)
        values = data.numbers(value)
        return values, 1.0 * ~np.isnan(values)
