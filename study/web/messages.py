"""The messages that only a browser sends, and the requests that carry them."""

from typing import Annotated, Literal

from pydantic import Field

from camstudy.protocols.online import ScreenNeeds
from camstudy.study.remote.messages import (
    AnswerMessage,
    Count,
    InputDevice,
    KeyPress,
    Message,
    NextMessage,
    PingMessage,
    Seconds,
    Strict,
)

LIMIT_KEYS = 500
LIMIT_EARLIER = 200


class ClipTiming(Strict):
    """How one clip was shown, on the browser's clock."""

    onset_s: Seconds
    duration_s: Seconds
    late_frames: Count = 0
    window_width_px: Count | None = None
    window_height_px: Count | None = None


class BrowserAnswer(AnswerMessage):
    """An answer, with the keys that went down while its question was shown in a trial."""

    keys: list[KeyPress] = Field([], max_length=LIMIT_KEYS)


class WatchedMessage(Message):
    """A message that says which clips began, and which keys went down meanwhile."""

    shown: list[ClipTiming] = Field([], max_length=20)
    keys: list[KeyPress] = Field([], max_length=LIMIT_KEYS)
    input: InputDevice = "keyboard"


class PlayedMessage(WatchedMessage):
    """Every clip of the prompt was shown to its end."""

    type: Literal["played"]


class VoidMessage(WatchedMessage):
    """The trial was disturbed, and cannot count."""

    type: Literal["void"]
    reason: Literal[
        "hidden", "left_fullscreen", "small_window", "stalled", "media_error", "focus_lost",
        "escape", "unplugged",
    ]  # fmt: skip


_Work = NextMessage | BrowserAnswer | PlayedMessage | VoidMessage


class BrowserStop(WatchedMessage):
    """The session is to stop, perhaps in the middle of a clip. It replies to any prompt.

    A page that is being closed cannot wait its turn, and gives the earlier messages in ``unsent``.
    """

    type: Literal["stop"]
    reason: Literal["escape", "stop_key", "unsuitable_device"]
    unsent: list[Annotated[_Work, Field(discriminator="type")]] = Field([], max_length=10)


class PresenceMessage(Strict):
    """The person has used the page since the last ping, or has closed it."""

    type: Literal["active", "closed"]


class ErrorMessage(Strict):
    """Something went wrong in the page."""

    type: Literal["error"]
    text: str = Field(max_length=2000)


_Reply = _Work | BrowserStop
Replies = Annotated[
    list[Annotated[_Reply, Field(discriminator="type")]], Field(max_length=LIMIT_EARLIER)
]


class BrowserDevice(Strict):
    """The screen and the browser, as the page found them. Nothing in it identifies a person."""

    width_px: Count
    height_px: Count
    window_width_px: Count | None = None
    window_height_px: Count | None = None
    """A page gives its window's size only once the person has had the chance to enlarge it."""
    pixel_ratio: float = Field(1, gt=0, le=100)
    refresh_hz: float | None = Field(None, gt=0, le=2000)
    browser: str = Field("", pattern=r"^[\w .]{0,40}$")
    touch: bool = False
    plays_video: bool = True
    has_fullscreen: bool = True

    def suits(self, needs: ScreenNeeds) -> bool:
        """Whether a study can be shown. A touch screen may be turned."""

        def holds(width_px: int, height_px: int) -> bool:
            return width_px >= needs.min_width_px and height_px >= needs.min_height_px

        fits = holds(self.width_px, self.height_px)
        fits |= self.touch and holds(self.height_px, self.width_px)
        if self.window_width_px is not None and self.window_height_px is not None:
            fits &= holds(self.window_width_px, self.window_height_px)
        return fits and self.plays_video and (self.has_fullscreen or not needs.fullscreen)


class HelloRequest(Strict):
    """A page has loaded. ``pending`` holds what an earlier one could not deliver."""

    participant: str = Field(max_length=200)
    key: str = Field("", max_length=100)
    device: BrowserDevice
    pending: Replies = Field([])
    preview: str = Field("", max_length=200)


class MessageRequest(Strict):
    """One message, with the acknowledged ones of its trial in case the server has restarted."""

    token: str = Field(max_length=2000)
    message: Annotated[
        _Reply | ErrorMessage | PingMessage | PresenceMessage, Field(discriminator="type")
    ]
    earlier: Replies = Field([])
