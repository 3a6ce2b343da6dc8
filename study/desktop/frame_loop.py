"""The frame loop. While it runs, no file is touched and garbage collection is paused."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from camstudy.stimuli.player import LATE, Player
from camstudy.study.desktop.page_loop import PageLoop
from camstudy.study.desktop.ui.page import Overlay
from camstudy.study.session.stage import Voided

PILOT_KEYS = ("p", "r", "v")


class FrameLoop:
    """Drives players side by side, stepping each to the predicted time of the next flip."""

    on_frame: Callable[[Player, float], None] | None = None
    """Called with each player that has shown a frame, and the time of the flip."""

    def __init__(
        self, pages: PageLoop, players: Sequence[Player], overlay: Overlay, pilot: bool
    ) -> None:
        self.pages = pages
        self.hardware = pages.hardware
        self.players = players
        self.shown = [player.presentation for player in players]
        self.overlay = overlay
        self.lit = replace(overlay, patch=True)
        self.pilot = pilot
        self.vectors = False
        self.zero_s = self.flip_s = 0.0

    def play(self, pause: Callable[[float], bool] | None = None) -> None:
        """Draw every frame up to the last.

        ``pause`` is given each frame's time, and returns whether it has shown something else.
        """
        hardware, running, t_s = self.hardware, self.players, 0.0
        end_keys = {one.recipe.until_key for one in self.shown}
        hardware.begin_motion(self.shown)
        self.zero_s = self.flip_s = hardware.draw(self.shown, self.lit)
        self._log(running, late=False)
        while running := [one for one in running if not one.presentation.finished]:
            presses = [event for event in self.pages.drain() if event.kind == "key"]
            for event in presses if self.pilot else ():
                if event.name not in end_keys:
                    self._pilot_key(event.name)
            dt_s = max(hardware.next_flip_s() - self.zero_s - t_s, 0.0)
            t_s += dt_s
            given = hardware.read(dt_s, presses)
            for player in running:
                player.step(dt_s, given)
                hardware.device = player.input.device or hardware.device
            overlay = self.lit if any(player.shows_event for player in running) else self.overlay
            previous_s, self.flip_s = self.flip_s, self._draw(overlay)
            self._log(running, late=self.flip_s - previous_s > LATE * hardware.period_s)
            if pause and pause(t_s) and not all(one.finished for one in self.shown):
                self._resume()

    def _resume(self) -> None:
        """Show the last frame again, and go on as if no time had passed."""
        self.hardware.resume_motion(self.shown)
        before_s, self.flip_s = self.flip_s, self._draw(self.overlay)
        self.zero_s += self.flip_s - before_s
        for player in self.players:
            player.resume(self.flip_s, self.flip_s - before_s)

    def _draw(self, overlay: Overlay) -> float:
        if self.vectors:
            overlay = replace(overlay, vectors=self.shown[0].camera.vectors())
        return self.hardware.draw(self.shown, overlay)

    def _log(self, players: Sequence[Player], late: bool) -> None:
        for player in players:
            player.log(self.flip_s, late, self.hardware.raw())
            if self.on_frame:
                self.on_frame(player, self.flip_s)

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
