"""Writing the session of a participant in a browser."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from camstudy.participants.journals import events
from camstudy.participants.journals.journal import append_line, encode, now, read_journal, set_aside
from camstudy.participants.recording.recorder import Recorder
from camstudy.participants.recording.reserve import Reserve
from camstudy.participants.storage.folder import WORKING, DataFolder
from camstudy.participants.storage.sessions import JOURNAL, Session, take_in
from camstudy.protocols.snapshot import Snapshot


class _NoReserve(Reserve):
    """Online, a full disk loses nothing: the page keeps an answer until it is acknowledged."""

    def fill(self) -> None:
        return


class OnlineRecorder(Recorder):
    """Begins a session or goes on with it, and keeps its summary up to date.

    ``deal`` records a slot and returns it. ``arrival`` joins the ``sitting`` event.
    """

    _GOING_ON = ". The person's page waits meanwhile."

    def __init__(
        self,
        folder: DataFolder,
        snapshot: Snapshot,
        summary: Session,
        station: str | None,
        deal: Callable[[Recorder], int],
        arrival: Mapping[str, Any],
    ) -> None:
        super().__init__(folder, snapshot, summary.participant, summary.kind)
        self._summary, self._deal, self._arrival = summary, deal, arrival
        self._reserve = _NoReserve(folder.path / WORKING, self.participant)
        self._writing = threading.Lock()
        self.size_bytes = 0
        """How large the journal is."""
        if summary.header:
            self._read_back(summary)
            self.size_bytes = (self.path / JOURNAL).stat().st_size
        else:
            self.station = station
            self._write_header({"stage": "web"})

    def append(self, event: str, **fields: Any) -> None:
        if event == events.SittingEvent.name:
            fields |= self._arrival
        elif event == events.FinishedEvent.name and self._has_too_few_trials():
            event, fields = events.StoppedEvent.name, {"reason": "too_few_trials"}
        with self._writing:
            self.size_bytes += self._write(event, fields)
            take_in(self._summary, self.events[-1])

    def take_slot(self) -> int:
        if self.slot is None:
            self.slot = self._deal(self)
        return self.slot

    def lapse(self) -> None:
        """Give up the slot, from any thread, unless the session has just ended."""
        with self._writing:
            if self._summary.progress == "unfinished":
                record_for(self._summary, events.LapsedEvent)

    def _note_exclusion(self, reason: str) -> None:
        """The dashboard lists such people. As warnings they would crowd out the faults."""

    def _has_too_few_trials(self) -> bool:
        protocol, counted = self._snapshot.protocol, self._summary.quality.trials
        dropped = sum(
            void["action"] == "drop" and not protocol.parts[void["part"]].practice
            for void in events.VoidEvent.among(self.events)
        )
        return counted < protocol.definition.online.min_trials_share * (counted + dropped)


def record_for(session: Session, kind: type[events.EventType], **fields: Any) -> None:
    """Record what befalls a session without its person. Nothing else may be writing it."""
    event = events.new_event(kind.name, time=now(), **fields)
    set_aside(read_journal(session.path / JOURNAL))
    append_line(session.path / JOURNAL, encode(event), create=False)
    take_in(session, event)
