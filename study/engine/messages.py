"""The messages that only a game engine sends. docs/engine-messages.md describes them."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from camstudy.study.remote.messages import (
    SEVERAL,
    AnswerMessage,
    Count,
    InputDevice,
    KeyPress,
    Message,
    NextMessage,
    PingMessage,
    Seconds,
    StopMessage,
    Strict,
)

VERSION = 1
"""The version of the messages. Keys may be added to what camstudy sends without changing it."""
DECLARED_KINDS = {SEVERAL}
"""The kinds of question that only an engine whose `hello` names them is sent."""


def _turns(quaternion: tuple[float, ...]) -> tuple[float, ...]:
    if not 0.5 < sum(part * part for part in quaternion) < 2:
        raise ValueError("this is not a unit quaternion")
    return quaternion


_Length = Annotated[float, Field(ge=-1e9, le=1e9)]
_Point = tuple[_Length, _Length, _Length]
_Axis = Annotated[float, Field(ge=-1, le=1)]
_Name = Annotated[str, Field(pattern=r"^[^;]{1,200}$")]


class EngineHello(Strict):
    """The first message of a connection."""

    type: Literal["hello"]
    version: int
    engine: str = Field(max_length=200)
    axes: Literal["godot", "unity", "unreal", "camstudy"]
    secret: str = Field("", max_length=200)
    shows: list[Annotated[str, Field(max_length=40)]] = Field([], max_length=100)
    """Those of ``DECLARED_KINDS`` that the engine can draw."""
    width_px: Count | None = None
    height_px: Count | None = None
    refresh_hz: float | None = Field(None, gt=0, le=2000)


class EngineControls(Strict):
    """The participant's input in one frame, with the names of ``Controls``."""

    forward: _Axis = 0.0
    turn: _Axis = 0.0
    action: bool = False
    strafe: _Axis = 0.0
    look_left_deg: float = Field(0.0, ge=-3600, le=3600)
    look_up_deg: float = Field(0.0, ge=-3600, le=3600)


class StepMessage(Message):
    """Asks where our camera is after ``dt_s`` more seconds."""

    type: Literal["step"]
    dt_s: float = Field(ge=0, le=10)
    controls: EngineControls = EngineControls()
    ground: _Length = 0.0
    ground_normal: _Point | None = None
    target: _Point | None = None


class FrameMessage(Message):
    """One frame that the engine showed, at ``t_s`` from the first."""

    type: Literal["frame"]
    t_s: float = Field(ge=0, le=7200)
    position: _Point
    rotation: Annotated[tuple[float, float, float, float], AfterValidator(_turns)]
    events: list[_Name] = Field([], max_length=100)


class EnginePlayed(Message):
    """The presentation is over."""

    type: Literal["played"]
    duration_s: Seconds
    measures: dict[str, Any] = Field({}, max_length=1000)
    ended_by: Literal["time", "distance", "key", "goal", "stimulus"] | None = None
    keys: list[KeyPress] = Field([], max_length=10_000)
    input: InputDevice = "keyboard"


class EngineVoid(Message):
    """The trial was disturbed, and cannot count."""

    type: Literal["void"]
    reason: str = Field(pattern=r"^[a-z_]{1,40}$")


_Any = EngineHello | PingMessage | StepMessage | FrameMessage | EnginePlayed | EngineVoid
INCOMING: TypeAdapter[Strict] = TypeAdapter(
    Annotated[_Any | NextMessage | AnswerMessage | StopMessage, Field(discriminator="type")]
)
