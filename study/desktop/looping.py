"""Pictures that keep playing above a question, after their first showing has been logged."""

from collections.abc import Sequence
from dataclasses import replace

from camstudy.stimuli.controls import IDLE
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.scenes.video import Video
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.ui.page import Overlay, Page

LONGEST_STEP_S = 0.25
"""After a pause the pictures go on from where they were, and do not jump ahead."""


class Looping:
    """Plays finished presentations again and again. They restart together when the longest ends."""

    def __init__(self, hardware: Hardware, shown: Sequence[Presentation], overlay: Overlay) -> None:
        self.hardware = hardware
        self.shown = shown
        self.overlay = overlay
        self.loops = 0
        """How many whole showings there have been since the first."""
        self._due_s = hardware.now()

    def show(self, question: Page) -> float:
        """Put a question under the current frame, and return the time of its flip."""
        self.overlay = replace(self.overlay, question=question)
        if self._finished():
            return self.hardware.draw(self.shown, self.overlay)
        return self._advance()

    def wait(self) -> list[InputEvent]:
        """Return the pending events. If there are none, show the next frame."""
        if not (events := self.hardware.poll()):
            self._advance()
        return events

    def _finished(self) -> bool:
        return all(one.finished for one in self.shown)

    def _advance(self) -> float:
        if self._finished():
            self.shown = [_again(one) for one in self.shown]
            self.hardware.prepare(self.shown, [self.overlay], [])
            self._due_s = self.hardware.draw(self.shown, self.overlay)
            return self._due_s
        before_s, self._due_s = self._due_s, self.hardware.next_flip_s()
        for one in self.shown:
            if not one.finished:
                one.step(min(max(self._due_s - before_s, 0.0), LONGEST_STEP_S), IDLE)
        self.loops += self._finished()
        return self.hardware.draw(self.shown, self.overlay)


def _again(ended: Presentation) -> Presentation:
    fresh = Presentation(ended.recipe, ended.display_lens)
    if isinstance(fresh.scene, Video) and isinstance(ended.scene, Video):
        fresh.scene.take_stream_of(ended.scene)
    return fresh
