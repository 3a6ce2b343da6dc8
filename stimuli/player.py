"""The player under every stage: it maps input, steps a presentation, and keeps its record."""

from collections.abc import Sequence
from typing import Any

from camstudy.core.input_settings import Input
from camstudy.stimuli.controls import IDLE, INPUT_COLUMNS, Controls
from camstudy.stimuli.input_mapping import InputMapping, RawInput
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe

LATE = 1.5
"""A frame is late if it comes more than this many refresh periods after the one before."""
FRAME_COLUMNS = {
    "dt_s": "The step that led to this frame.",
    "flip_s": "When the frame was shown, from the presentation's onset.",
    **INPUT_COLUMNS,
    "marks": "How many events the camera and the scene have shown.",
}


class Player:
    """Plays one recipe. A new one is at its first frame; ``log`` each frame that is shown.

    It reads no clock. Times are on whichever clock the stage gives to ``log``.
    """

    def __init__(
        self,
        recipe: Recipe,
        lens: Lens | None = None,
        settings: Input | None = None,
        received: Sequence[float] = (),
    ) -> None:
        self.presentation = shown = Presentation(recipe, lens, received)
        self.input = InputMapping(shown.uses, settings or Input(), recipe.until_key)
        self.steered = bool(shown.uses & {"steer", "throttle", "walk", "look"})
        """Whether the participant's hands may be on the arrow keys as it ends."""
        self.rows: list[tuple[Any, ...]] = []
        self.onset_s = self.paused_s = 0.0
        """The first frame's flip, and how long the motion has stood still for questions."""
        self.end_s: float | None = None
        """The flip that took the last frame off the screen. The stage sets it."""
        self.events_s: list[float] = []
        """The flips that first showed an event."""
        self.late_frames = 0
        self._step: tuple[float, Controls] = 0.0, IDLE
        self._marks = shown.marks

    def step(
        self, dt_s: float, given: RawInput | Controls = IDLE, received: Sequence[float] = ()
    ) -> None:
        """Advance to the next frame. A log or a simulated person gives ``Controls`` ready made."""
        self._step = dt_s, given if isinstance(given, Controls) else self.input.map(dt_s, given)
        if received:
            self.presentation.scene.receive(received)
        self.presentation.step(*self._step)

    def step_as_logged(self, row: Any, received: Sequence[float] = ()) -> None:
        """Repeat the step of a frame log's row. A channel that the log lacks is idle."""
        inputs = {name: getattr(row, f"input_{name}", idle) for name, idle in vars(IDLE).items()}
        self.step(row.dt_s, Controls(**inputs), received)

    @property
    def shows_event(self) -> bool:
        """Whether the frame that is about to be logged is the first to show an event."""
        return self.presentation.marks > self._marks

    def log(self, flip_s: float, late: bool = False, axes: Sequence[float] = ()) -> None:
        """Note that the current frame appeared. ``axes`` are a joystick's raw values."""
        shown, (dt_s, controls) = self.presentation, self._step
        if self.rows:
            self.late_frames += late or shown.scene.picture_overdue
        else:
            self.onset_s = self.input.since_s = flip_s
        if self.shows_event:
            self.events_s.append(flip_s)
        self._marks, inputs = shown.marks, vars(controls).values()
        self.rows.append((*shown.row(), dt_s, flip_s - self.onset_s, *inputs, shown.marks, *axes))

    def resume(self, flip_s: float, paused_s: float) -> None:
        """Go on after a pause. Keys that were pressed meanwhile do not reach the motion."""
        self.input.since_s = flip_s
        self.paused_s += paused_s

    def table(self, axes: Sequence[str] = ()) -> dict[str, Sequence[Any]]:
        """The frame log's columns: the presentation's own, ours, and then the joystick's."""
        columns: dict[str, Sequence[Any]] = {}
        names = [*self.presentation.columns, *FRAME_COLUMNS, *axes]
        for name, values in zip(names, zip(*self.rows, strict=True), strict=True):
            columns.setdefault(name, values)  # A plug-in's column wins over a newer one of ours.
        return columns

    def record(self) -> dict[str, Any]:
        """What the journal says of the presentation. It has times once ``end_s`` is set."""
        shown, timing = self.presentation, {}
        if self.end_s is not None:
            duration_s = self.end_s - self.onset_s - self.paused_s
            timing = {"onset_s": self.onset_s, "duration_s": duration_s}
            timing["late_frames"] = self.late_frames
        return timing | {
            "n_frames": len(self.rows),
            **shown.recipe.as_data(),
            "lens": list(shown.display_lens),
            "summary": shown.summary(),
            "details": shown.details(),
        }
