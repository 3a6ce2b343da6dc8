"""Balanced accuracy, which a bias towards one answer cannot raise."""

from typing import Annotated

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column
from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.families import for_each, planned
from camstudy.analysis.kinds._common.one_sample import against_chance
from camstudy.analysis.kinds._common.parameters import (
    CellParams,
    FamilyParams,
    Fraction,
    Tails,
    Trials,
)
from camstudy.analysis.kinds._common.summaries import proportions_of
from camstudy.analysis.results import Result
from camstudy.analysis.scores import total_of


class BalancedAccuracyParams(CellParams, FamilyParams):
    value: Column = Field("correct", description="1 for a correct answer and 0 for a wrong one.")
    expected: Column = Field("expected", description="The right answer: the classes to balance.")
    trials: Trials = None
    chance: Annotated[Annotated[float, Field(gt=0, lt=1)] | None, Fraction] = Field(
        None, description="Such as `1/3`. The default is one over the number of classes."
    )
    tail: Tails = "greater"


class BalancedAccuracy(Analysis):
    """Tests each participant's mean of the proportions correct in each class against chance."""

    kind = "balanced_accuracy"
    Params = BalancedAccuracyParams
    params: BalancedAccuracyParams

    def describe(self) -> str:
        params = self.params
        chance = f"{params.chance:.4g}" if params.chance else "one over the number of classes"
        return (
            "We averaged each participant's proportions correct over the classes of stimuli, and "
            f"compared this balanced accuracy with chance ({chance}) in a one-sample t-test"
            f"{for_each(params.factors)}. {planned(params)}"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        data = data.complete([params.value, params.expected, *params.factors])
        classes = data.levels(params.expected)
        if len(classes) < 2:
            return Result(statements=["Balanced accuracy needs data from at least two classes."])
        each = proportions_of(data, params.value, (*params.factors, params.expected), params.trials)
        cells = data.cells(params.factors)[0]
        means = []
        for cell in cells:
            own = [each.sample(i) for i, x in enumerate(each.cells) if cell.items() <= x.items()]
            means.append(total_of(own, len(own) if len(own) == len(classes) else np.nan))
        scores = {"balanced_accuracy": each.with_samples(cells, means)}
        chance = params.chance or 1 / len(classes)
        result = against_chance(data, params, scores, chance, proportion=True)
        result.title = "Balanced accuracy"
        result.tables[0].left_out = each.gaps(data.name)
        result.tables[0].notes.append(
            f"The score is the mean of {len(classes)} proportions correct, one for each class."
        )
        return result
