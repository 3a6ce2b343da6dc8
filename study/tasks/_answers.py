"""Result columns and scoring that several tasks share."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.protocols.factors import ColumnName, text_of
from camstudy.protocols.items import (
    AnyItem,
    Choice,
    Rank,
    ranking_values,
    ticked_values,
    ticks_several,
)
from camstudy.study.stage import Answer, Stage
from camstudy.study.task import TrialResult

CHOICE_COLUMNS = {
    "expected": "The right answer, if there is one.",
    "correct": "1 where the answer was right, 0 where it was wrong.",
    "rt_s": "From the flip that ended the last presentation to the first selection.",
    "confirm_s": "From the same flip to the confirmation.",
    "changes": "How often the selection was changed.",
    "early_presses": "Presses of answer keys before answers were accepted.",
}
LOOPS_COLUMN = {"loops": "How many more whole showings there were, after the first."}


class ComparisonParams(Params):
    """The questions of a task that compares presentations."""

    prompt: str = Field("", description="The question.")
    criteria: dict[ColumnName, Annotated[str, Field(min_length=1)]] = Field(
        {},
        max_length=20,
        description="In place of `prompt`: several questions about one showing, each under the "
        "name of its column.",
    )
    hint: str = Field("", description="A line shown under the motion.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.prompt) == bool(self.criteria):
            raise mistake("it is not clear what to ask", "Give either `prompt` or `criteria`.")
        if taken := self.criteria.keys() & {"chose_first", "tied", *LOOPS_COLUMN}:
            raise mistake(f"the task has its own column `{min(taken)}`", "Rename that criterion.")
        return self


def score(item: AnyItem, value: Any) -> int | None:
    """Return 1 for a right answer, 0 for a wrong one, and None if the item has no right answer."""
    if isinstance(item, Choice) and item.correct is not None:
        return int(item.is_right(value))
    return None


def choice_result(stage: Stage, item: Choice, answer: Answer) -> TrialResult:
    """Return the response and the values of ``CHOICE_COLUMNS``."""
    return {
        "response": answer.value,
        "expected": None if item.correct is None else text_of(item.correct),
        "correct": score(item, answer.value),
        "rt_s": answer.rt_s,
        "confirm_s": answer.confirm_s,
        "changes": answer.changes,
        "early_presses": stage.early_presses(),
    }


ITEMS_COLUMNS = {
    "response": "The answer to the first item.",
    "rt_s": CHOICE_COLUMNS["rt_s"],
    "confirm_s": "From the same flip to the confirmation of the first item.",
    "changes": "How often the first item's selection was changed.",
    "early_presses": CHOICE_COLUMNS["early_presses"],
}


def ask_items(stage: Stage, items: Sequence[AnyItem]) -> TrialResult:
    """Ask each item in turn. An interruption only pauses, since the stimulus has been seen."""
    return items_result(stage, ((item, stage.ask(item, timed=False)) for item in items))


def items_result(stage: Stage, answers: Iterable[tuple[AnyItem, Answer]]) -> TrialResult:
    """Return the values of ``ITEMS_COLUMNS``, and those of each item's own columns."""
    result: TrialResult = {}
    for item, answer in answers:
        values = {item.id: answer.value}
        if isinstance(item, Rank):
            values = ranking_values(item.id, answer.value)
        elif ticks_several(item):
            values = ticked_values(item.id, answer.value, item.options)
        if not result:
            first = (values[item.id], *answer[1:], stage.early_presses())
            result = dict(zip(ITEMS_COLUMNS, first, strict=True))
        result |= values | {f"{item.id}_rt_s": answer.rt_s}
        if (right := score(item, answer.value)) is not None:
            result[f"{item.id}_correct"] = right
    return result
