"""Hardware with no window: a virtual clock, and a simulated observer who presses keys."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from camstudy.participants.observers import Observer
from camstudy.protocols.factors import text_of
from camstudy.protocols.items import (
    TIE,
    Choice,
    ChoiceOrTie,
    Likert,
    Number,
    Rank,
    Slider,
    Text,
    ticks_several,
)
from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.input_mapping import EventKind, InputEvent
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.stimulus import SimulatedInput
from camstudy.study.desktop.dialogs.numbers import unambiguous
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.stage import Asked, Performing, Watching
from camstudy.study.desktop.ui.page import Overlay, Page
from camstudy.study.simulation.aiming import aiming_pilot, intended

REFRESH_HZ = 60.0
READING_S = 3.0
KEY_GAP_S = 0.25


class SimulatedHardware(Hardware):
    """Replaces the participant, the clock and the screen. The rest of the session is real code."""

    def __init__(self, observer: Observer, lens: Lens, refresh_hz: float = REFRESH_HZ) -> None:
        self.observer = observer
        self.period_s = 1 / refresh_hz
        self.page = Page()
        self.coming: deque[InputEvent] = deque()
        self._lens = lens
        self._now_s = 0.0
        self._pilot: SimulatedInput = lambda dt_s: IDLE
        self._press: tuple[str, float] | None = None
        self._marks = 0
        self._aiming: Performing | None = None

    def describe(self) -> dict[str, Any]:
        return {
            "simulated": True,
            "refresh_hz": 1 / self.period_s,
            "fov_deg": self._lens.fov_deg,
            "keyboard": "simulated",
        }

    def now(self) -> float:
        return self._now_s

    def poll(self) -> list[InputEvent]:
        events = []
        while self.coming and self.coming[0].t_s <= self._now_s:
            events.append(self.coming.popleft())
        return events

    def wait(self, until_s: float | None = None) -> list[InputEvent]:
        times = [self.coming[0].t_s] if self.coming else []
        if until_s is not None:
            times.append(until_s)
        if not times:
            raise RuntimeError(f"the simulated observer has no answer for {self.page}")
        self._now_s = max(self._now_s, min(times))
        return self.poll()

    def show(self, page: Page) -> float:
        self.page = page
        self._now_s = self.next_flip_s()
        return self._now_s

    def lens(self, pictures: int = 1, raised: bool = False) -> Lens:
        return self._lens._replace(aspect=self._lens.aspect / pictures)

    def begin_motion(self, shown: Sequence[Presentation]) -> None:
        self._pilot = shown[0].pilot(self.observer.hands(shown[0].recipe.seed))
        if not any(one.uses for one in shown):
            self._pilot = lambda dt_s: IDLE
        self._marks = shown[0].marks
        if cue := self._aiming:
            target = intended(self.observer, cue.situation, shown[0].recipe, cue.aim)
            self._pilot, self._aiming = aiming_pilot(shown[0], self._pilot, cue.aim, target), None

    def resume_motion(self, shown: Sequence[Presentation]) -> None:
        """Keep the pilot, which knows how far it has got."""

    def next_flip_s(self) -> float:
        return (math.floor(self._now_s / self.period_s + 1e-6) + 1) * self.period_s

    def draw(self, shown: Sequence[Presentation], overlay: Overlay) -> float:
        self._now_s = self.next_flip_s()
        if self._press and (shown[0].marks > self._marks or shown[0].finished):
            self.send(self._press[1], "key", self._press[0])
            self._press = None
        return self._now_s

    def read(self, dt_s: float, presses: Sequence[InputEvent]) -> Controls:
        return self._pilot(dt_s)

    def send(self, delay_s: float, kind: EventKind, name: str = "") -> None:
        """Schedule an input event ``delay_s`` seconds from now."""
        event = InputEvent(self._now_s + delay_s, kind, name, "simulated")
        self.coming = deque(sorted([*self.coming, event], key=lambda one: one.t_s))

    def expect(self, cue: Any) -> None:
        self._press = None
        self.coming.clear()  # A press that would come too late is not made.
        if isinstance(cue, Watching):
            pressed, rt_s = self.observer.detect(cue.situation, cue.signal)
            self._press = (cue.key, rt_s) if pressed else None
        elif isinstance(cue, Performing):
            self._aiming = cue
        elif isinstance(cue, Asked):
            self._answer(cue)
        else:
            if self.page.options:
                self.send(READING_S - KEY_GAP_S, "key", "1")
            self.send(READING_S, "key", "enter")

    def _answer(self, cue: Asked) -> None:
        value, delay_s = self.observer.answer(cue.situation, item := cue.item)
        if isinstance(item, ChoiceOrTie) and value == TIE:
            value = 0
        elif ticks_several(item):
            for option in value:
                self.send(delay_s, "click", str(list(item.options).index(option)))
                delay_s += KEY_GAP_S
            value = ""
        elif isinstance(item, Choice):
            value = list(item.options).index(value) + 1
        elif isinstance(item, Rank):
            value = "".join(str(list(item.options).index(option) + 1) for option in value)
        elif isinstance(item, Slider):
            place = min(range(len(values := item.values())), key=lambda i: abs(values[i] - value))
            self.send(delay_s, "click", str(place))
            value, delay_s = "", delay_s + KEY_GAP_S
        typed = f"{value:f}".rstrip("0") if isinstance(value, float) else text_of(value)
        if isinstance(item, Number):
            typed = unambiguous(typed)
        for letter in typed:
            digit = letter.isdigit() and isinstance(item, Choice | Likert | Number | Rank)
            if digit:
                self.send(delay_s, "key", letter)
            self.send(delay_s, "text", letter)
            delay_s += KEY_GAP_S
        if isinstance(item, Text):
            self.send(delay_s, "key", "tab")
        self.send(delay_s, "key", "enter")
