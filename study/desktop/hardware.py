"""The ``Hardware`` interface: a clock, a screen and the participant's input devices.

A real window and a simulated participant both implement it, so one task runs with either.
Every time is in seconds on the one monotonic clock that ``now`` reads.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from camstudy.stimuli.controls import Controls
from camstudy.stimuli.input_mapping import Device, InputEvent, RawInput
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.study.desktop.ui.page import Overlay, Page


class Hardware(ABC):
    """The clock, screen and input devices that a session runs on."""

    period_s: float
    """The time from one flip to the next."""
    device: Device = "keyboard"
    """The device that last moved the controls or, until one has, the one expected to."""
    raw_columns: Mapping[str, str] = {}
    """The name and meaning of each value of ``raw()``."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The display and the input devices, as JSON data for the record."""

    @abstractmethod
    def now(self) -> float:
        """Return the current time in seconds."""

    @abstractmethod
    def poll(self) -> list[InputEvent]:
        """Every event since the last ``poll`` or ``wait``, in order."""

    @abstractmethod
    def wait(self, until_s: float | None = None) -> list[InputEvent]:
        """Like ``poll``, but wait until there is an event or until ``until_s``."""

    @abstractmethod
    def show(self, page: Page) -> float:
        """Show a page, and return the time of its flip."""

    def sheets(self, page: Page) -> list[Page]:
        """Split a page's text over as many pages as it needs to fit the screen."""
        return [page]

    @abstractmethod
    def lens(self, pictures: int = 1, raised: bool = False) -> Lens:
        """Return the lens of one of this many pictures. ``raised`` leaves room for a question."""

    def load(self, shown: Sequence[Presentation], notice: Page, since_s: float) -> None:
        """Build the scenes and start their videos. If that takes long, show ``notice``.

        ``since_s`` is when the participant began to wait.
        """
        return

    def prepare(
        self, shown: Sequence[Presentation], overlays: Iterable[Overlay], pages: Iterable[Page]
    ) -> None:
        """Load and typeset all that the coming motion needs, and the pages that may end it."""
        return

    def begin_motion(self, shown: Sequence[Presentation]) -> None:
        """Forget the input so far. It is called just before a presentation's first ``draw``."""
        return

    def resume_motion(self, shown: Sequence[Presentation]) -> None:
        """Take the controls up again after a question has interrupted a presentation."""
        self.begin_motion(shown)

    @abstractmethod
    def next_flip_s(self) -> float:
        """Predict the time at which a frame that is drawn now will appear."""

    @abstractmethod
    def draw(self, shown: Sequence[Presentation], overlay: Overlay) -> float:
        """Show the presentations' current frames side by side; return the time of the flip."""

    @abstractmethod
    def read(self, dt_s: float, presses: Sequence[InputEvent]) -> RawInput | Controls:
        """Return the input for the next step, as of the last ``poll``, with these key presses."""

    def raw(self) -> Sequence[float]:
        """The joystick's values before calibration and dead zone."""
        return ()

    def sound_record(self, shown: Presentation) -> dict[str, Any] | None:
        """Where a presentation's sounds were put in the device's stream, if any were played."""
        return None

    def ready(self) -> bool:
        """Whether the window has the focus and any device that the protocol needs is there."""
        return True

    def expect(self, cue: Any) -> None:
        """Tell a simulated observer what is being asked. Real hardware ignores it."""
        return
