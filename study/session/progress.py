"""A session's progress. It is computed from the journal alone, which makes resuming possible."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import Any

from camstudy.participants.journals import events
from camstudy.protocols.factors import Levels
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import Interlude, Step, Trial
from camstudy.protocols.steps import Break, Consent, Instructions
from camstudy.study.session.staircases import Quest, UpDown, start_staircase

_ATTEMPT_ENDS = (events.TrialEvent, events.VoidEvent)


class Progress:
    """Tracks the remaining steps, the attempts, the answers and the staircases of a session."""

    def __init__(self, protocol: Protocol, steps: list[Step]) -> None:
        self.protocol = protocol
        self.steps = steps
        self.queue = deque(range(len(steps)))
        """Indices of the steps to come, in order."""
        self.attempts: Counter[int] = Counter()
        self.exposures: Counter[object] = Counter()
        self.shown: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        """By part: the number, order and levels of each trial that counted, checks aside."""
        self.counted: Counter[str] = Counter()
        """By part: how many trials counted, with the attention checks."""
        self.latest: dict[str, dict[str, Any]] = {}
        """By part: the last trial that counted or was dropped. A dropped trial has no order."""
        self.answered: set[tuple[int, int | None, str]] = set()
        self.wrong: set[tuple[int, int | None, str]] = set()
        """Those of ``answered`` that have a right answer, and got another."""
        self.unfinished: Mapping[str, Any] | None = None
        """The ``trial_started`` event of an attempt that has not ended."""
        self.so_far: list[Mapping[str, Any]] = []
        """The events since that one."""
        self.unrated: Trial | None = None
        """The latest trial, if no sickness rating has followed it."""
        self.unwell = False
        """Whether a sickness rating has reached the limit."""
        self.consents_left = sum(isinstance(getattr(s, "step", None), Consent) for s in steps)
        self.placed = False
        """Whether the slot's groups and orders are on record."""
        self._staircases: dict[object, UpDown | Quest] = {}

    def apply(self, event: Mapping[str, Any]) -> None:
        """Update the progress with one event of the journal."""
        kind, index = events.TYPES.get(event["event"]), event.get("step", -1)
        if scale := self.protocol.definition.safety.sickness:
            self.unwell |= scale.reached(_rating(event, scale.item))
        if self.unfinished:
            self.so_far.append(event)
        if kind is events.TrialStartedEvent:
            self.attempts[index] += 1
            self.unfinished, self.so_far = event, []
        elif kind is events.TrialResumedEvent and isinstance(trial := self.steps[index], Trial):
            self.exposures[_condition(trial)] += 1
        elif kind in _ATTEMPT_ENDS and isinstance(trial := self.steps[index], Trial):
            self.unfinished, self.so_far = None, []
            self.exposures[_condition(trial)] += event.get("seen", True)
            if kind is events.TrialEvent:
                self._count(trial, event)
                self.queue.remove(index)
            elif event["action"] == "drop":
                place = {"trial": trial.trial, "block": trial.block, "order": None}
                if not trial.check:
                    self.latest[trial.part] = place | {"levels": self.levels(trial)}
                self.queue.remove(index)
            elif event["action"] == "requeue":
                self._requeue(trial)
        elif kind is events.AnswerEvent:
            self.answered.add(asked := (index, event.get("order"), event["item"]))
            if event.get("correct") == 0:
                self.wrong.add(asked)
        elif kind is events.SicknessEvent:
            self.unrated = None
        elif kind is events.StepEvent or (kind is events.ConsentEvent and event["given"]):
            self.queue.remove(index)
            self.consents_left -= kind is events.ConsentEvent
        elif kind is events.DesignEvent:
            self.placed = True

    def resumable(self) -> Mapping[str, Any] | None:
        """The ``trial_shown`` event of the unfinished attempt, if that can go on after a stop."""
        shown = events.TrialShownEvent.among(self.so_far)
        answered = events.ItemEvent.among(self.so_far)
        return shown[0] if shown and answered and not self.unwell else None

    def is_shown_again(self) -> bool:
        """Whether the unfinished attempt has been resumed since its latest answer."""
        names = (events.ItemEvent.name, events.TrialResumedEvent.name)
        latest = [event for event in self.so_far if event["event"] in names][-1:]
        return bool(events.TrialResumedEvent.among(latest))

    def exposure(self, trial: Trial) -> int:
        """Count the showings of a trial's condition, including its next attempt."""
        return self.exposures[_condition(trial)] + 1

    def levels(self, trial: Trial) -> Levels:
        """Return a trial's levels, including the current level of its staircase."""
        if found := self._staircase(trial):
            return trial.levels | {found[0]: found[1].level()}
        return trial.levels

    def rating_due(self, every: int | None) -> bool:
        """Whether to rate sickness now: after a block or ``every`` trials, or before a break."""
        done, coming = self.unrated, next(self.coming(), None)
        if not (done and coming):
            return False
        if every and self.counted[done.part] % every == 0:
            return True
        resting = isinstance(getattr(self.steps[self.queue[0]], "step", None), Break)
        return resting or (done.part, done.block) != (coming.part, coming.block)

    def reminders(self) -> list[Interlude]:
        """List the instructions already shown for the next trial, to repeat on resuming."""
        if (coming := next(self.coming(), None)) is None:
            return []
        found: dict[int, Interlude] = {}
        introduced = False
        for i in reversed(range(self.steps.index(coming))):
            if isinstance(step := self.steps[i], Interlude):
                announced = step.ahead_of and (step.part, step.ahead_of[0])
                leads_up = step.part is None or announced == (coming.part, coming.block)
                if leads_up and isinstance(step.step, Instructions):
                    found[i], introduced = step, introduced or step.part is None
            elif step.part != coming.part and not step.practice and introduced:
                break
        return [found[i] for i in sorted(found) if i not in self.queue]

    def coming(self) -> Iterator[Trial]:
        """Yield the trials that are still to do, the running one first."""
        return (step for i in self.queue if isinstance(step := self.steps[i], Trial))

    def _count(self, trial: Trial, event: Mapping[str, Any]) -> None:
        self.unrated = trial
        self.counted[trial.part] += 1
        if trial.check:
            return
        self.latest[trial.part] = {k: event[k] for k in ("trial", "block", "order", "levels")}
        self.shown[trial.part].append(self.latest[trial.part])
        # A trial that was cut short by sickness has no answer.
        if (found := self._staircase(trial)) and "correct" in event["result"]:
            found[1].update(event["levels"][found[0]], bool(event["result"]["correct"]))

    def _requeue(self, trial: Trial) -> None:
        """Send the next trial to the end of its block. Steps between trials keep their places."""
        places = [
            place
            for place, i in enumerate(self.queue)
            if isinstance(other := self.steps[i], Trial)
            and (other.part, other.block, other.last) == (trial.part, trial.block, trial.last)
        ]
        indices = [self.queue[place] for place in places]
        for place, i in zip(places, indices[1:] + indices[:1], strict=True):
            self.queue[place] = i

    def _staircase(self, trial: Trial) -> tuple[str, UpDown | Quest] | None:
        crossing = self.protocol.crossings[trial.part]
        name = crossing.part.adaptive
        if trial.check or name is None:
            return None
        if (staircase := crossing.part.factors[name].staircase) is None:
            return None
        key = (trial.part, *(trial.levels.get(column) for column in crossing.staircases_per))
        if key not in self._staircases:
            self._staircases[key] = start_staircase(staircase)
        return name, self._staircases[key]


def _rating(event: Mapping[str, Any], watched: str | None) -> object:
    """The sickness rating that an event holds, if any."""
    if event["event"] == events.TrialEvent.name:
        return event["result"].get(watched)
    rates = event.get("item") == watched if watched else event["event"] == events.SicknessEvent.name
    return event.get("value") if rates else None


def _condition(trial: Trial) -> object:
    return trial.part, *map(trial.levels.get, sorted(trial.levels))
