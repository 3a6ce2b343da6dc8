"""Simulated sessions with no frames and no disk, for power and for checks of a plan.

The session loop, the tasks and the observers are the real ones. With no motion there are no
measures of it, so analyses of cameras' and scenes' measures have no data here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from camstudy.participants.journals.events import (
    AnswerEvent,
    DesignEvent,
    SicknessEvent,
    StoppedEvent,
    TrialEvent,
)
from camstudy.participants.observers import Assumed, Observer
from camstudy.protocols.items import AnyItem
from camstudy.protocols.sickness import keeps_stoppers
from camstudy.stimuli.controls import KnobState
from camstudy.stimuli.presentation import SIMULATED_KEY_S, Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.abilities import WINDOW
from camstudy.study.session.loop import run_session
from camstudy.study.session.stage import SessionStage, WriteFrames
from camstudy.study.simulation.aiming import intended
from camstudy.study.simulation.hardware import KEY_GAP_S, REFRESH_HZ
from camstudy.study.stage import Aim, Answer, Outcome, Presses, outcome_of
from camstudy.study.study import Study

REPLACEMENTS = 20
"""How often a slot is given to somebody new, when those who feel sick are not analysed."""
_KEPT = {kind.name for kind in (DesignEvent, TrialEvent, AnswerEvent, SicknessEvent, StoppedEvent)}

Timings = dict[object, tuple[list[float], Outcome]]
_TIMINGS: WeakKeyDictionary[Study, Timings] = WeakKeyDictionary()


def simulate_events(
    study: Study, slot: int, seed: int, null: bool = False, assumed: Assumed | None = None
) -> list[dict[str, Any]]:
    """The events of one simulated session that tables are made of.

    As in a real study, somebody who stops for sickness is replaced unless they are analysed.
    """
    for earlier in range(REPLACEMENTS + 1):
        journal = _MemoryRecord(slot)
        observer = Observer(seed, slot + earlier * 10**6, null, assumed)
        ending = run_session(study, journal, _FramelessStage(study, observer))
        if ending != "sickness" or keeps_stoppers(study.protocol):
            return journal.events
    return DesignEvent.among(journal.events)


class _MemoryRecord:
    def __init__(self, slot: int) -> None:
        self.slot = slot
        self.events: list[dict[str, Any]] = []

    def take_slot(self) -> int:
        return self.slot

    def append(self, event: str, **fields: Any) -> None:
        if event in _KEPT:
            self.events.append({"event": event, **fields})

    def write_frames(self, name: str, columns: Mapping[str, Sequence[Any]]) -> None:
        """Write nothing, since these sessions have no frames."""


class _FramelessStage(SessionStage):
    abilities = WINDOW

    def __init__(self, study: Study, observer: Observer) -> None:
        self.strings = study.protocol.definition.text
        self.observer = observer
        self.timings = _TIMINGS.setdefault(study, {})

    def present(self, recipes: Sequence[Recipe], **options: Any) -> None:
        """Skip the motion, which a simulated observer does not look at."""
        if self.pauses:
            for _ in range(self.pauses.during.askings(self._timing(recipes[0])[1].time_s)):
                self.pauses.ask()

    def perform(self, recipe: Recipe, *, aim: Aim | None = None, label: str = "") -> Outcome:
        self.present([recipe])
        if aim is None:
            return self._timing(recipe)[1]
        target = intended(self.observer, self.situation, recipe, aim)
        start = KnobState(recipe.knob, recipe.seed).value if recipe.knob else None
        reached: dict[str, Any] = {aim.quantity: target}
        return Outcome(SIMULATED_KEY_S, start=start)._replace(**reached)

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        value, rt_s = self.observer.answer(self.situation, item)
        return Answer(value, rt_s, rt_s + KEY_GAP_S)

    def listen(
        self, recipe: Recipe, *, key: str, after_s: float, signal: bool, hint: str = ""
    ) -> Presses:
        events_s, (end_s, *_) = self._timing(recipe)
        event_s = events_s[0] if events_s else None
        pressed, rt_s = self.observer.detect(self.situation, signal)
        press_s, closed_s = (end_s if event_s is None else event_s) + rt_s, end_s + after_s
        presses_s = [press_s] if pressed and press_s <= closed_s else []
        return Presses(presses_s, event_s, closed_s, events_s[1:])

    def _timing(self, recipe: Recipe) -> tuple[list[float], Outcome]:
        """Return the times of a condition's events and how it ends, found by playing it once."""
        key = recipe.condition
        if key not in self.timings:
            shown = Presentation(replace(recipe, seed=0))
            events_s, marks = [], shown.marks
            for frame in shown.play(REFRESH_HZ):
                if frame.marks > marks:
                    events_s.append(frame.t_s)
                    marks = frame.marks
            self.timings[key] = events_s, outcome_of(shown)
        return self.timings[key]

    def spare_keys(self) -> list[tuple[str, bool]]:
        return []

    def consent(self, text: str, title: str) -> bool:
        return True

    def tell(self, *texts: Any, **options: Any) -> None:
        """Show nothing, since a simulated observer does not read."""

    rest = recover = farewell = tell

    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        return {"input": "keyboard", "keys": [], "presentations": []}
