"""Set a number while watching what it does."""

from collections.abc import Sequence

from pydantic import Field

from camstudy.core.params import Params
from camstudy.protocols.factors import Levels
from camstudy.protocols.items import Items, item_columns
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Aim, Stage
from camstudy.study.task import Task, TrialResult
from camstudy.study.tasks._answers import ask_items

COLUMNS = {
    "response": "The value that was confirmed.",
    "start": "The value that the trial began with.",
    "changes": "How often the adjustment changed direction.",
    "confirm_s": "From the first frame to the confirmation.",
}


class AdjustParams(Params):
    prompt: str = Field(min_length=1, description="What to aim for. It stays above the motion.")
    items: Items = Field([], description="Questions after each setting, such as confidence.")


class Adjust(Task):
    """The participant changes the factor marked `adjust` while watching, then confirms it.

    Each trial starts from a seeded value. The motion starts over whenever `until` is met.
    """

    kind = "adjust"
    Params = AdjustParams
    params: AdjustParams
    adjusts_a_factor = True

    def __init__(self, params: AdjustParams, levels: Levels) -> None:
        super().__init__(params, levels)
        self.columns = COLUMNS | item_columns(params.items)
        self.answer_s = sum(item.answer_s for item in params.items)

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        done = stage.perform(recipes[0], aim=Aim("setting"), label=self.params.prompt)
        values = done.setting, done.start, done.reversals, done.time_s
        result = dict(zip(COLUMNS, values, strict=True))
        answers = ask_items(stage, self.params.items)
        return {name: value for name, value in answers.items() if name in self.columns} | result
