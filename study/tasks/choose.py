"""Pick one of two presentations."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from camstudy.core.errors import UserError
from camstudy.core.params import mistake
from camstudy.protocols.factors import GivenLevel, Level, Levels, text_of
from camstudy.protocols.items import TIE, Choice, ChoiceOrTie
from camstudy.protocols.strings import Strings
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage
from camstudy.study.task import Task, TrialResult, tell_answer
from camstudy.study.tasks._answers import (
    CHOICE_COLUMNS,
    LOOPS_COLUMN,
    ComparisonParams,
    choice_result,
)


class ChooseParams(ComparisonParams):
    layout: Literal["sequence", "side_by_side"] = Field(
        "sequence", description="One after the other, or in step with the first on the left."
    )
    loop: bool = Field(
        False, description="Side by side: keep playing above the questions, after a whole showing."
    )
    tie: str | None = Field(
        None, min_length=1, description="The label of a third answer, which is recorded as `tie`."
    )
    reference: GivenLevel | None = Field(
        None,
        description="A level of the paired factor to show with each pair, labelled: before it, "
        "or between its members.",
    )
    ranking: list[GivenLevel] | None = Field(
        None, description="The paired levels, best first. The better of a pair is the right answer."
    )
    labels: tuple[str, str] | None = Field(
        None, description="What the two are called; by default First and Second, or Left and Right."
    )

    @model_validator(mode="after")
    def _loops_together(self) -> Self:
        if self.loop and self.layout != "side_by_side":
            raise mistake(
                "`loop` keeps the whole pair on the screen", "Add `layout: side_by_side`."
            )
        return self


class Choose(Task):
    """The participant picks one of two presentations, shown in sequence or side by side.

    The part needs a factor with `paired: true`. Both members get the same seed, so they see the
    same motion in the scene. With `criteria`, `response` and the columns that go with it are
    those of the first.
    """

    kind = "choose"
    paired = True
    Params = ChooseParams
    params: ChooseParams

    def __init__(self, params: ChooseParams, levels: Levels) -> None:
        super().__init__(params, levels)
        tie, half = (", or `tie`", " A tie is 0.5.") if params.tie else ("", "")
        columns = {
            "response": f"The level that was chosen{tie}.",
            "chose_first": f"1 where the first, or left, presentation was chosen, else 0.{half}",
            **CHOICE_COLUMNS,
            **({"tied": "1 where the response was a tie, else 0."} if params.tie else {}),
            **(LOOPS_COLUMN if params.loop else {}),
        }
        for name, prompt in params.criteria.items():
            columns[name] = f"The level that was chosen{tie}, for: {prompt}"
            columns[f"{name}_chose_first"] = f"For `{name}`: {columns['chose_first']}"
            columns[f"{name}_rt_s"] = f"Time to the first selection for `{name}`."
        self.columns = columns
        self.answer_s = Task.answer_s + 3.0 * len(params.criteria)
        self.members = [text_of(levels[side]) for side in ("first", "second")]
        if self.members[0] == self.members[1]:
            raise UserError("the two members of a pair are the same", remedy="Change one.")
        if params.tie and TIE in self.members:
            raise UserError(f"a level called `{TIE}` looks like a tie", remedy="Rename the level.")
        if params.ranking is not None:
            ranking = [text_of(level) for level in params.ranking]
            if missing := [member for member in self.members if member not in ranking]:
                raise UserError(
                    f"`ranking` lacks the level `{missing[0]}`", remedy="List every paired level."
                )
            self.expected = min(self.members, key=ranking.index)

    def levels_shown(self) -> dict[str, Level] | None:
        if (reference := self.params.reference) is None:
            return None
        known = {**self.levels, "reference": reference}
        return {role: level for role in self._roles() if (level := known[role]) is not None}

    def answer_options(self) -> dict[str, Sequence[str] | None]:
        options = [*self.members, TIE] if self.params.tie else self.members
        return dict.fromkeys(self.params.criteria or ["response"], options)

    def labels(self, strings: Strings) -> dict[str, str]:
        """Return the on-screen label of each member of the pair, by its level."""
        in_turn = self.params.layout == "sequence"
        usual = (strings.first, strings.second) if in_turn else (strings.left, strings.right)
        return dict(zip(self.members, self.params.labels or usual, strict=True))

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        params, labels = self.params, self.labels(stage.strings)
        kind, options = (
            (ChoiceOrTie, labels | {TIE: params.tie}) if params.tie else (Choice, labels)
        )
        items = [
            kind(id=name, type="choice", prompt=prompt, options=options, correct=self.expected)
            for name, prompt in (params.criteria or {"answer": params.prompt}).items()
        ]
        by_role = dict(zip(("first", "second"), labels.values(), strict=True))
        stage.present(
            recipes,
            labels=[by_role.get(role, stage.strings.reference) for role in self._roles()],
            side_by_side=params.layout == "side_by_side",
            hint=params.hint,
            then=items[0],
            **({"loop": True} if params.loop else {}),
        )
        # Once the first answer is given the pair has been seen, so an interruption only pauses.
        answers = [stage.ask(item, timed=item is items[0]) for item in items]
        result = choice_result(stage, items[0], answers[0])
        result["chose_first"] = self._chose_first(answers[0].value)
        if params.tie:
            result["tied"] = int(answers[0].value == TIE)
        if params.loop:
            result["loops"] = stage.loops()
        for name, answer in zip(params.criteria, answers, strict=False):
            result[name], result[f"{name}_rt_s"] = answer.value, answer.rt_s
            result[f"{name}_chose_first"] = self._chose_first(answer.value)
        return result

    def feedback(self, strings: Strings) -> str:
        return tell_answer(strings, self.labels(strings)[self.expected])

    def _chose_first(self, answer: str) -> float:
        return int(answer == self.members[0]) if answer in self.members else 0.5

    def _roles(self) -> list[str]:
        roles = ["first", "second"]
        if self.params.reference is not None:
            roles.insert(self.params.layout == "side_by_side", "reference")
        return roles
