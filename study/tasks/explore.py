"""Move freely for a time, then answer questions."""

from collections.abc import Sequence

from pydantic import Field

from camstudy.core.params import Params
from camstudy.protocols.factors import Levels
from camstudy.protocols.items import Items, item_columns
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage
from camstudy.study.task import Task, TrialResult
from camstudy.study.tasks._answers import ITEMS_COLUMNS, ask_items

READING_S = 4.0


class ExploreParams(Params):
    prompt: str = Field("", description="Shown before each run, which starts on Enter.")
    items: Items = Field([], description="The questions after each run.")
    hint: str = Field("", description="A line shown under the motion.")


class Explore(Task):
    """The participant moves freely while the scene scores what is seen, then answers questions.

    The scores are the scene's and the camera's measures, which become columns of the trial.
    """

    kind = "explore"
    Params = ExploreParams
    params: ExploreParams

    def __init__(self, params: ExploreParams, levels: Levels) -> None:
        super().__init__(params, levels)
        self.columns = ITEMS_COLUMNS | item_columns(params.items) if params.items else {}
        self.answer_s = READING_S * bool(params.prompt) + sum(i.answer_s for i in params.items)

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        if self.params.prompt:
            stage.tell(self.params.prompt)
        stage.present(recipes, hint=self.params.hint, then=next(iter(self.params.items), None))
        return ask_items(stage, self.params.items)
