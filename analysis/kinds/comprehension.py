"""The score on a set of questions, compared between groups."""

import numpy as np
from pydantic import Field

from camstudy.analysis.data import Data
from camstudy.analysis.display import term_list
from camstudy.analysis.kinds._common.families import planned
from camstudy.analysis.kinds._common.summaries import every_label, means_table
from camstudy.analysis.kinds.welch import Welch, WelchParams
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Scores
from camstudy.analysis.tables import LeftOut

SCORE = "correct"


class ComprehensionParams(WelchParams):
    first_exposure: bool = Field(
        True,
        description="Where the questions follow a trial, leave out those who had seen it before, "
        "as after a voided attempt.",
    )


class Comprehension(Welch):
    """Each participant's share of right answers, compared between groups by Welch's t-test.

    `value` lists the questions' `<id>_correct` columns. A question that was skipped counts as
    wrong, and somebody who answered none has no score. Each question's results are tabulated.
    """

    kind = "comprehension"
    Params = ComprehensionParams
    params: ComprehensionParams

    def describe(self) -> str:
        params = self.params
        groups = [len(self._expected_levels(column)) for column in params.between]
        # The questions make one score, so their number does not multiply the tests.
        how = planned(params.model_copy(update={"value": params.value[:1]}), groups == [2])
        return (
            f"We compared participants' shares of right answers to {len(params.value)} questions "
            f"between the levels of {term_list(params.between)}, using Welch's t-test "
            f"(Welch, 1947). {how}"
        ) + " Only first exposures counted." * params.first_exposure

    def run(self, data: Data) -> Result:
        params = self.params
        repeats: list[str] = []
        if params.first_exposure and data.has("exposure"):
            again = data.numbers("exposure") > 1
            repeats, data = data.take(again).participants, data.take(~again)
        if not len(data):
            return Result(statements=["Nobody answered after a first exposure."])
        factors = (*params.by, *params.between)
        right, asked = np.array([data.counts(name) for name in params.value]).swapaxes(0, 1)
        share = np.where(asked.any(axis=0), right.mean(axis=0), np.nan)
        total = _Total(params.model_copy(update={"value": (SCORE,)}), data.scores(share, factors))
        result = total.run(data)
        result.title = "Comprehension"
        each = {name: data.scores(name, factors) for name in params.value}
        table = means_table("questions", data, each, params.sd)
        table.title, table.across = "The share who answered each question rightly", factors[-1]
        table.headings, table.hidden = {"value": "Question"}, ()
        items = {name: data.items.get(name.removesuffix("_correct")) for name in each}
        prompts = {name: item.prompt if item else name for name, item in items.items()}
        table.labels = every_label(data, factors) | {"value": prompts}
        result.tables.append(table)
        for one in result.tables:
            one.left_out += [LeftOut(who, "not their first exposure") for who in repeats]
        return result


class _Total(Welch):
    def __init__(self, params: WelchParams, scores: Scores) -> None:
        super().__init__(params)
        self._scores = scores

    def measures(self, data: Data) -> dict[str, Scores]:
        return {SCORE: self._scores}
