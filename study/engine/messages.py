"""The messages that only a game engine sends. docs/engine-messages.md describes them."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from camstudy.study.remote.messages import (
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


def _turns(quaternion: tuple[float, ...]) -> tuple[float, ...]:
    if not 0.5 < sum(part * part for part in quaternion) < 2:
        raise ValueError("this is not a unit quaternion")
    return quaternion


_Length = Annotated[float, Field(ge=-1e9, le=1e9)]
_Point = tuple[_Length, _Length, _Length]
_Axis = Annotated[float, Field(ge=-1, le=1)]
_Stick = tuple[_Axis, _Axis]
_Time = Annotated[float, Field(ge=0, le=1e10)]
_Word = Annotated[str, Field(max_length=40)]
_Name = Annotated[str, Field(pattern=r"^[^;]{1,200}$")]


class EngineHello(Strict):
    """The first message of a connection."""

    type: Literal["hello"]
    version: int
    engine: str = Field(max_length=200)
    axes: Literal["godot", "unity", "unreal", "camstudy"]
    secret: str = Field("", max_length=200)
    shows: list[_Word] = Field([], max_length=100)
    """What the client can show, beyond what every client must."""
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
    controls: EngineControls | None = None
    """From a client that maps its own input. Others send the next four."""
    held: list[_Word] = Field([], max_length=200)
    counts: tuple[_Length, _Length] = 0.0, 0.0
    stick: _Stick | None = None
    look_stick: _Stick | None = None
    ground: _Length = 0.0
    ground_normal: _Point | None = None
    target: _Point | None = None


class FrameMessage(Message):
    """One frame that the engine showed."""

    type: Literal["frame"]
    t_s: _Time
    position: _Point
    rotation: Annotated[tuple[float, float, float, float], AfterValidator(_turns)]
    events: list[_Name] = Field([], max_length=100)


class EnginePlayed(Message):
    """The presentation is over."""

    type: Literal["played"]
    duration_s: Seconds | None = None
    measures: dict[str, Any] = Field({}, max_length=1000)
    ended_by: Literal["time", "distance", "key", "goal", "stimulus"] | None = None
    keys: list[KeyPress] = Field([], max_length=10_000)
    input: InputDevice = "keyboard"


class EngineVoid(Message):
    """The trial was disturbed, and cannot count."""

    type: Literal["void"]
    reason: str = Field(pattern=r"^[a-z_]{1,40}$")


class ShownMessage(Message):
    """A picture has been drawn, in a view of this size."""

    type: Literal["shown"]
    t_s: _Time
    width_px: Count
    height_px: Count


class KeyMessage(Strict):
    """A key or a pad's button went down."""

    type: Literal["key"]
    t_s: _Time
    name: _Word
    text: str = Field("", max_length=1000)
    repeat: bool = False
    joystick: bool = False


class PointerMessage(Strict):
    """The left button went down, or is dragged, at this share of the picture's width and height."""

    type: Literal["pointer"]
    t_s: _Time
    x: _Length
    y: _Length
    drag: bool = False


class FocusMessage(Strict):
    """The engine's window gained or lost the keyboard."""

    type: Literal["focus"]
    t_s: _Time
    has: bool


_Playing = StepMessage | FrameMessage | EnginePlayed | EngineVoid
_Pictures = ShownMessage | KeyMessage | PointerMessage | FocusMessage
_OwnScreens = NextMessage | AnswerMessage | StopMessage
_Any = EngineHello | PingMessage | _Playing | _Pictures | _OwnScreens
INCOMING: TypeAdapter[Strict] = TypeAdapter(Annotated[_Any, Field(discriminator="type")])
