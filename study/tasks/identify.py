"""Watch or drive one presentation, and name what it was."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from camstudy.core.params import Params
from camstudy.protocols.factors import GivenLevel, Levels, text_of
from camstudy.protocols.items import Choice, Options, check_correct
from camstudy.protocols.strings import Strings
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage
from camstudy.study.task import Task, TrialResult, tell_answer
from camstudy.study.tasks._answers import CHOICE_COLUMNS, choice_result


class IdentifyParams(Params):
    prompt: str = Field(min_length=1, description="The question.")
    options: Options = Field(description="`{recorded: Shown, ...}`, or a list.")
    correct: GivenLevel | None = Field(None, description="The right option, such as `$mode`.")
    hint: str = Field("", description="A line shown under the motion.")

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        check_correct(self.correct, self.options)
        return self


class Identify(Task):
    """The participant watches or drives one presentation, picks one option, and confirms."""

    kind = "identify"
    Params = IdentifyParams
    params: IdentifyParams

    def __init__(self, params: IdentifyParams, levels: Levels) -> None:
        super().__init__(params, levels)
        self.columns = {"response": "The option that was confirmed.", **CHOICE_COLUMNS}
        self.expected = params.correct
        self.item = Choice.asking(params.prompt, params.options, params.correct)

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        stage.present(recipes, hint=self.params.hint, then=self.item)
        return choice_result(stage, self.item, stage.ask(self.item))

    def feedback(self, strings: Strings) -> str:
        return tell_answer(strings, self.params.options[text_of(self.expected)])
