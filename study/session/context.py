"""A session in progress: its study, its journal, its stage, and where it stands."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from camstudy.participants.journals.events import EventType, new_event
from camstudy.participants.observers import Situation
from camstudy.protocols.parts import Part
from camstudy.protocols.schedule import groups_of, schedule
from camstudy.study.session.progress import Progress
from camstudy.study.session.stage import SessionStage
from camstudy.study.study import Study


class SessionRecord(Protocol):
    """What the session loop needs of a journal, whether on disk or in memory."""

    @property
    def events(self) -> Sequence[Mapping[str, Any]]: ...
    @property
    def slot(self) -> int | None: ...
    def take_slot(self) -> int: ...
    def append(self, event: str, **fields: Any) -> object: ...
    def write_frames(self, name: str, columns: Mapping[str, Sequence[Any]]) -> str | None: ...


class SessionContext:
    """The study, journal and stage that each step of a session uses."""

    def __init__(self, study: Study, journal: SessionRecord, stage: SessionStage) -> None:
        self.study = study
        self.protocol = study.protocol
        self.strings = self.protocol.definition.text
        self.journal = journal
        self.stage = stage
        self.plan(journal.slot or 1)  # Up to the consent, every slot has the same steps.

    def plan(self, slot: int) -> None:
        """Build a slot's schedule, and apply the events that are already in the journal."""
        self.slot = slot
        self.groups = groups_of(self.protocol, slot)
        self.progress = Progress(self.protocol, schedule(self.protocol, slot))
        self.stage.position = self.progress
        for event in self.journal.events:
            self.progress.apply(event)

    def record(self, kind: type[EventType], /, **fields: Any) -> None:
        """Write an event to the journal, and update the session's progress with it."""
        event = new_event(kind.name, **fields)
        with self.stage.undisturbed():
            self.journal.append(kind.name, **fields)
            self.progress.apply(event)
            if self.stage.markers:
                self.stage.markers.recorded(event)

    def enter(self, situation: Situation, part: Part | None = None) -> None:
        """Start a step on the stage."""
        if self.stage.markers:
            self.stage.markers.levels = situation.levels
        self.stage.enter(situation, 1 - len(self.progress.queue) / len(self.progress.steps), part)
