"""The JSON messages that a browser or a game engine sends, and the questions that it is sent.

The other side is not trusted. It sees labels, never an option's key or the right answer, and each
of its messages is checked against the prompt that is open.
"""

import math
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    StrictStr,
    ValidationError,
)

from camstudy.protocols.items import AnyItem, Choice, Likert, Rank, Text, ticks_several

Prompt = dict[str, Any]
Seconds = Annotated[float, Field(ge=0, le=1e7)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
InputDevice = Literal["keyboard", "mouse", "touch", "joystick"]

SEVERAL = "several"
"""The `kind` of a choice with ``several``. It differs, so that nobody draws a plain choice."""

_SHOWN_FIELDS = {"prompt", "required", "points", "lowest", "labels"}
_SHOWN_FIELDS |= {"min", "max", "step", "whole", "max_length"}


class Strict(BaseModel):
    """Data from the other side. Unknown keys and numbers that are not finite are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Message(Strict):
    """A reply to the prompt with this ``id``."""

    type: str
    id: str = Field(max_length=64)


class NextMessage(Message):
    """The participant has read a page."""

    type: Literal["next"]


class AnswerMessage(Message):
    """A confirmed answer. Options are given by their index, from 0."""

    type: Literal["answer"]
    value: StrictInt | StrictFloat | StrictStr | list[StrictInt] | None
    rt_s: Seconds | None = None
    confirm_s: Seconds
    changes: Count = 0
    loops: Count = 0
    input: InputDevice = "keyboard"


class StopMessage(Message):
    """The participant wants to stop."""

    type: Literal["stop"]
    reason: Literal["escape", "stop_key"]


class Refused(Exception):
    """A message is not accepted. ``code`` is for programs, and the text is for people."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code


def malformed(error: ValidationError) -> Refused:
    """Name the first thing that is wrong with a message."""
    first = error.errors(include_input=False)[0]
    place = ".".join(map(str, first["loc"]))[:200]
    return Refused("malformed", f"{place}: {first['msg'][:200]}".lstrip(": "))


def question(item: AnyItem, title: str = "", timed: bool = False) -> Prompt:
    """Describe a question, without anything that would give its answer away."""
    shown = item.model_dump(mode="json", include=_SHOWN_FIELDS)
    if isinstance(item, Likert):
        shown["labels"] = item.point_labels()
    if isinstance(item, Choice | Rank):
        shown["options"] = list(item.options.values())
    kind = SEVERAL if ticks_several(item) else item.type
    return {"type": "question", "kind": kind, "title": title, "timed": timed, **shown}


def value_of(item: AnyItem, given: Any) -> Any:
    """Return the value to record for an answer, or raise ``Refused`` if nobody could give it."""
    if isinstance(item, Text) and isinstance(given, str):
        given = given.strip() or None
    if ticks_several(item) and given == []:
        given = None
    if given is None and not item.required:
        return None
    if isinstance(item, Rank):
        if isinstance(given, list) and sorted(given) == list(range(len(item.options))):
            return [list(item.options)[index] for index in given]
    elif ticks_several(item):
        if isinstance(given, list):
            ticked = [option for index, option in enumerate(item.options) if index in given]
            if len(ticked) == len(given):
                return ticked
    elif isinstance(item, Choice):
        if isinstance(given, int) and 0 <= given < len(item.options):
            return list(item.options)[given]
    elif isinstance(item, Text):
        if isinstance(given, str) and len(given) <= item.max_length:
            return given
    elif isinstance(given, int | float) and abs(given) < 1e15 and _on_scale(item, given):
        return int(given) if given == int(given) else given
    kind = question(item)["kind"]
    raise Refused("invalid", f"this is not an answer to a question of the kind `{kind}`")


def _on_scale(item: AnyItem, number: float) -> bool:
    shown = question(item)
    if isinstance(item, Likert):
        return number - shown.get("lowest", 1) in range(item.points)
    low, high = shown["min"], shown["max"]
    if (low is not None and number < low) or (high is not None and number > high):
        return False
    steps = (number - low) / shown["step"] if shown.get("step") else number
    on_step = math.isclose(steps, round(steps), abs_tol=1e-6)
    return on_step or not (shown.get("whole") or shown.get("step"))


class KeyPress(Strict):
    """A key that went down, timed from the first frame that the prompt showed."""

    t_s: float = Field(ge=-1e7, le=1e7)
    name: str = Field(pattern=r"^[0-9a-z]{1,12}$")


class PingMessage(Strict):
    """The other side is still there."""

    type: Literal["ping"]
