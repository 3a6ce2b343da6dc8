"""Writing one session: its slot, its journal and its frames."""

import errno
import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.files import sync_folder, write_atomic
from camstudy.participants.counting import slots
from camstudy.participants.counting.exclusion import apply_rules
from camstudy.participants.journals import events
from camstudy.participants.journals.documents import FORMAT
from camstudy.participants.journals.frames import encode_frames
from camstudy.participants.journals.ids import check_id
from camstudy.participants.journals.journal import append_line, encode, now, read_journal, set_aside
from camstudy.participants.recording import admission
from camstudy.participants.recording.reserve import SIZES_MB, Reserve
from camstudy.participants.storage.folder import WORKING, DataFolder
from camstudy.participants.storage.sessions import JOURNAL, Kind, Session, read_session
from camstudy.participants.storage.versions import store_version
from camstudy.protocols.snapshot import Snapshot

_REMEDIES: dict[int | None, str] = {
    errno.ENOENT: "Its folder is gone. Put it back, or reconnect the disk",
    errno.EMFILE: "Raise the limit on open files, with `ulimit -n`",
}


class Recorder:
    """Writes one open session. An event is on the disk by the time ``append`` returns.

    Only the header makes the journal. If that is moved away, nothing is written in its place.
    """

    _GOING_ON = ", then go on with --resume."

    def __init__(
        self, folder: DataFolder, snapshot: Snapshot, participant: str, kind: Kind
    ) -> None:
        self.participant = participant
        self.kind = kind
        self.path = folder.path / "sessions" / kind / participant
        self.events: list[events.Event] = []
        self.notes: list[str] = []
        """Warnings for the experimenter."""
        self.slot: int | None = None
        self.station: str | None = None
        self._folder = folder
        self._snapshot = snapshot
        self._given_slot: int | None = None
        self._reserve = Reserve(folder.path / WORKING, participant)
        self._durable = kind != "simulated"

    def take_slot(self) -> int:
        """Return the session's slot, first taking the lowest free one if it has none."""
        if self.slot is None:
            with self._folder.locked():
                slot = self._given_slot or self._next_slot(self._folder.scan(self.kind))
                self.append(events.SlotEvent.name, slot=slot)
                self.slot = slot
        return self.slot

    def append(self, event: str, **fields: Any) -> None:
        """Add a declared event to the journal, by its name. If this raises, nothing was written."""
        self._write(event, fields)

    def _write(self, event: str, fields: Mapping[str, Any]) -> int:
        """Add an event, and return its size in bytes."""
        line = encode(events.new_event(event, **{"time": now(), **fields}))
        try:
            if event == events.TrialStartedEvent.name and self._reserve.spent and self._durable:
                self._reserve.fill()
            if event == events.FinishedEvent.name or fields.get("analysed"):
                # Before the line, so that no crash leaves a finished session unjudged.
                self._reserve.attempt(self._apply_rules, "frames")
            how = {"sync": self._durable, "create": event == events.SessionEvent.name}
            self._reserve.attempt(lambda: append_line(self.path / JOURNAL, line, **how), *SIZES_MB)
        except OSError as error:
            remedy = _REMEDIES.get(error.errno, "Make room on the disk, or reconnect it")
            raise UserError(
                f"the session cannot be written: {error.strerror}",
                place=str(self.path),
                remedy=remedy + self._GOING_ON,
            ) from None
        self.events.append(json.loads(line))
        return len(line)

    def write_frames(self, name: str, columns: Mapping[str, Sequence[Any]]) -> str | None:
        """Store a presentation's frames and give their path; ``None`` if they could not be kept.

        Failing here would lose the trial's answer, which matters more.
        """
        content = encode_frames(columns)
        names = (f"frames/{name}{f'-{n}' if n > 1 else ''}.parquet" for n in count(1))
        relative = next(one for one in names if not (self.path / one).exists())
        path = self.path / relative
        if not self._durable:
            path.write_bytes(content)
            return relative
        try:
            self._need_journal()
            self._reserve.attempt(lambda: write_atomic(path, content), "frames")
        except OSError as error:
            self.notes.append(f"the frames `{name}` could not be kept: {error.strerror}")
            return None
        return relative

    def _need_journal(self) -> None:
        """Raise ``FileNotFoundError`` if it is gone, before a write makes its folder anew."""
        (self.path / JOURNAL).stat()

    def _apply_rules(self) -> None:
        self._need_journal()
        protocol = self._snapshot.protocol
        if protocol.definition.exclusion and (
            reason := apply_rules(read_session(self.path, self.kind), protocol, self.events)
        ):
            self._note_exclusion(reason)

    def _note_exclusion(self, reason: str) -> None:
        self.notes.append(f"{self.participant} is excluded by the protocol's rules: {reason}")

    def _next_slot(self, sessions: list[Session]) -> int:
        others = [session for session in sessions if session.participant != self.participant]
        if self.kind == "real":
            return slots.next_slot(self._snapshot.protocol, others, self.station)
        held = {session.slot for session in others if session.holds_slot}
        return next(slot for slot in count(1) if slot not in held)

    def _open(
        self, station: str | None, resume: bool, slot: int | None, extra: Mapping[str, Any]
    ) -> None:
        folder = self._folder
        self._given_slot = slot
        earlier = admission.earlier_session(folder, self.participant, resume)
        begun_with = earlier.protocol if earlier and resume else ""
        self._snapshot = admission.as_recorded(folder, self._snapshot, begun_with)
        hash = self._snapshot.hash
        if earlier and earlier.blank and not earlier.decisions:
            if resume and (earlier.kind, earlier.protocol) == (self.kind, hash):
                return self._resume(earlier)
            folder.retire(earlier)
        elif earlier:
            admission.check_resumable(folder, earlier, self.kind, hash, resume)
            return self._resume(earlier)
        return self._begin(station, extra)

    def _begin(self, station: str | None, extra: Mapping[str, Any]) -> None:
        folder, snapshot = self._folder, self._snapshot
        self.notes += admission.check_frozen(folder, snapshot, self.kind)
        self.station = self._station(station)
        if self.kind == "real":
            sessions = folder.scan("real")
            self._next_slot(sessions)
            self.notes += [str(s.damage) for s in sessions if s.damage and not s.excluded_by]
            self.notes += admission.mixed_versions(folder, sessions, snapshot.hash)
            self.notes += slots.changed_order_warnings(snapshot.protocol, sessions)
            if not sessions:
                self.notes += admission.other_folders(folder, snapshot, self.station)
        self._hold_space()
        store_version(folder.protocols, snapshot)
        self._write_header(extra)

    def _write_header(self, extra: Mapping[str, Any]) -> None:
        (self.path / "frames").mkdir(parents=True, exist_ok=True)
        set_aside(read_journal(self.path / JOURNAL))
        who = {"uid": secrets.token_hex(8), "participant": self.participant, "kind": self.kind}
        setup = {"protocol": self._snapshot.hash, "station": self.station}
        self.append(events.SessionEvent.name, format=FORMAT, **who, **setup, **extra)
        for parent in self.path.parents[:3] if self._durable else ():
            sync_folder(parent)

    def _station(self, given: str | None) -> str | None:
        protocol = self._snapshot.protocol
        if self.kind == "real":
            return slots.settle_station(self._folder, protocol, given)
        if self.kind == "simulated" and self._given_slot and not given:
            return slots.owners(protocol, self._given_slot)[self._given_slot]
        return slots.check_station(protocol, given) or slots.remembered_station(self._folder)

    def _read_back(self, session: Session) -> None:
        journal = read_journal(self.path / JOURNAL)
        set_aside(journal)
        (self.path / "frames").mkdir(exist_ok=True)
        self.events, self.slot, self.station = journal.whole(), session.slot, session.station
        self.notes += journal.notes()

    def _resume(self, session: Session) -> None:
        self._hold_space()
        self._read_back(session)
        if session.slot is None:
            self._next_slot(self._folder.scan(self.kind))
        if session.progress != "ended":
            return
        # The stop key freed the slot. It may have been pressed by accident.
        for other in self._folder.scan(self.kind):
            if other.holds_slot and other.slot == session.slot:
                raise UserError(
                    f"`{self.participant}` pressed the stop key, and slot {session.slot} has "
                    f"since gone to `{other.participant}`",
                    place=str(self.path),
                    remedy="The session cannot go on. Its answers so far are kept.",
                )
        self.notes.append("this session was ended with the stop key: go on only if they want to")
        if session.slot is not None:
            self.append(events.SlotEvent.name, slot=session.slot)

    def _hold_space(self) -> None:
        if not self._durable:
            return
        # The first table takes a moment to load its libraries: not while an answer waits.
        encode_frames({"t_s": [0.0]})
        try:
            self._reserve.fill()
        except OSError as error:
            raise UserError(
                f"the session cannot be written: {error.strerror}",
                place=str(self._folder.path),
                remedy=f"A session needs at least {sum(SIZES_MB.values())} MB free to start.",
            ) from None


@contextmanager
def open_session(
    folder: Path,
    snapshot: Snapshot,
    participant: str,
    kind: Kind,
    *,
    station: str | None = None,
    resume: bool = False,
    slot: int | None = None,
    extra: Mapping[str, Any] | None = None,
) -> Iterator[Recorder]:
    """Begin a session or go on with one, or refuse before the participant has spent any time.

    ``slot`` gives a pilot or simulated session its slot. ``extra`` joins the ``session`` event.
    """
    check_id(participant)
    if slot is not None and kind == "real":
        raise ValueError("a real session takes the next free slot")
    if resume:
        DataFolder.open(folder)
    data = DataFolder.create(folder, snapshot.protocol.name)
    recorder = Recorder(data, snapshot, participant, kind)
    with data.holding(participant):
        try:
            with data.locked():
                recorder._open(station, resume, slot, extra or {})
            yield recorder
        finally:
            recorder._reserve.release()
