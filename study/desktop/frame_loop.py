"""The frame loop. While it runs, no file is touched and garbage collection is paused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.presentation import Presentation
from camstudy.study.desktop.page_loop import PageLoop
from camstudy.study.desktop.ui.page import Overlay
from camstudy.study.session.stage import Voided
from camstudy.study.stage import LATE

PILOT_KEYS = ("p", "r", "v")


@dataclass(eq=False)
class FrameLog:
    """The time, input and pose of every frame of one presentation. Times are ``Hardware.now``'s."""

    presentation: Presentation
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    onset_s: float = 0.0
    end_s: float | None = None
    """The flip that took its last frame off the screen."""
    event_s: float | None = None
    later_s: list[float] = field(default_factory=list)
    """The flips that showed the events after the first."""
    late_frames: int = 0
    on_frame: Callable[[float], None] | None = None
    """Called with the time of each flip."""
    paused_s: float = 0.0
    """How long it stood still for questions."""


class FrameLoop:
    """Plays presentations side by side, stepping each to the predicted time of the next flip."""

    def __init__(
        self, pages: PageLoop, logs: Sequence[FrameLog], overlay: Overlay, pilot: bool
    ) -> None:
        self.pages = pages
        self.hardware = pages.hardware
        self.logs = logs
        self.shown = [log.presentation for log in logs]
        self.overlay = overlay
        self.lit = replace(overlay, patch=True)
        self.pilot = pilot
        self.vectors = False
        self.zero_s = self.flip_s = 0.0

    def play(self, pause: Callable[[float], bool] | None = None) -> None:
        """Draw every frame up to the last.

        ``pause`` is given each frame's time, and returns whether it has shown something else.
        """
        hardware, running, t_s = self.hardware, list(self.logs), 0.0
        uses = frozenset().union(*(one.uses for one in self.shown))
        end_keys = {one.recipe.until_key for one in self.shown}
        hardware.begin_motion(self.shown)
        self.zero_s = self.flip_s = hardware.draw(self.shown, self.lit)
        for log in running:
            log.onset_s = self.flip_s
            self._log(log, 0.0, IDLE)
        while running := [one for one in running if not one.presentation.finished]:
            for event in self.pages.drain():
                if self.pilot and event.kind == "key" and event.name not in end_keys:
                    self._pilot_key(event.name)
            dt_s = max(hardware.next_flip_s() - self.zero_s - t_s, 0.0)
            t_s += dt_s
            controls = hardware.controls(uses, dt_s)
            marked = []
            for log in running:
                before = log.presentation.marks
                log.presentation.step(dt_s, controls)
                if log.presentation.marks > before:
                    marked.append(log)
            previous_s, self.flip_s = self.flip_s, self._draw(self.lit if marked else self.overlay)
            for log in running:
                late = self.flip_s - previous_s > LATE * hardware.period_s
                log.late_frames += late or log.presentation.scene.picture_overdue
                if marked and log.event_s is None and log in marked:
                    log.event_s = self.flip_s
                elif marked and log in marked:
                    log.later_s.append(self.flip_s)
                self._log(log, dt_s, controls)
            if pause and pause(t_s) and not all(one.finished for one in self.shown):
                self._resume()

    def _resume(self) -> None:
        """Show the last frame again, and go on as if no time had passed."""
        self.hardware.resume_motion(self.shown)
        before_s, self.flip_s = self.flip_s, self._draw(self.overlay)
        self.zero_s += self.flip_s - before_s
        for log in self.logs:
            log.paused_s += self.flip_s - before_s

    def _draw(self, overlay: Overlay) -> float:
        if self.vectors:
            overlay = replace(overlay, vectors=self.shown[0].camera.vectors())
        return self.hardware.draw(self.shown, overlay)

    def _log(self, log: FrameLog, dt_s: float, controls: Controls) -> None:
        one, flip_s, inputs = log.presentation, self.flip_s - log.onset_s, vars(controls).values()
        log.rows.append((*one.row(), dt_s, flip_s, *inputs, one.marks, *self.hardware.raw()))
        if log.on_frame:
            log.on_frame(self.flip_s)

    def _pilot_key(self, name: str) -> None:
        if name == "r":
            raise Voided("restarted")
        self.vectors ^= name == "v"
        if name == "p":
            paused_s, names = self.flip_s, list[str]()
            while "p" not in names:
                self.flip_s = self._draw(self.overlay)
                names = [event.name for event in self.pages.drain() if event.kind == "key"]
                for other in set(names) - {"p"}:
                    self._pilot_key(other)
            self.zero_s += self.flip_s - paused_s
