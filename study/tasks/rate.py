"""Rate one presentation."""

from collections.abc import Sequence

from pydantic import Field

from camstudy.core.params import Params
from camstudy.protocols.factors import Levels
from camstudy.protocols.items import Items, item_columns
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage
from camstudy.study.task import Task, TrialResult
from camstudy.study.tasks._answers import ITEMS_COLUMNS, ask_items


class RateParams(Params):
    items: Items = Field(min_length=1, description="The scales, or any other questions.")
    hint: str = Field("", description="A line shown under the motion.")


class Rate(Task):
    """The participant rates one presentation on one or more scales. Each item is a column."""

    kind = "rate"
    Params = RateParams
    params: RateParams

    def __init__(self, params: RateParams, levels: Levels) -> None:
        super().__init__(params, levels)
        self.columns = ITEMS_COLUMNS | item_columns(params.items)
        self.answer_s = sum(item.answer_s for item in params.items)

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        stage.present(recipes, hint=self.params.hint, then=self.params.items[0])
        return ask_items(stage, self.params.items)
