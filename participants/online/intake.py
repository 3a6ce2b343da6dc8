"""Opening sessions and dealing slots for a server, without reading every journal each time."""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from camstudy.core.errors import UserError
from camstudy.core.files import MEGABYTE
from camstudy.participants.counting import slots
from camstudy.participants.journals import events
from camstudy.participants.journals.frames import encode_frames
from camstudy.participants.journals.strays import DECISIONS, JOURNAL, MARKER
from camstudy.participants.online.presence import Presence
from camstudy.participants.online.recorder import OnlineRecorder as OnlineRecorder
from camstudy.participants.online.recorder import record_for
from camstudy.participants.recording import admission
from camstudy.participants.recording.recorder import Recorder
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.recruits import Recruits, is_pilot
from camstudy.participants.storage.sessions import Kind, Session, read_session
from camstudy.participants.storage.versions import store_version
from camstudy.protocols.snapshot import Snapshot

LIMIT_VOIDS = 500
LIMIT_JOURNAL_MB = 20
"""A session ends when it has so many voided trials, or when its journal is this large."""

NOTED_TO_S = 1.0
"""How closely the data folder follows what a server knows of a person's last action."""

_KINDS: tuple[Kind, ...] = ("real", "pilot")


class StudyFull(Exception):
    """No slot is free."""


@contextmanager
def only_server(path: Path, study: str) -> Iterator[None]:
    """Keep other servers from a data folder: each would deal the slots by what it alone knows."""
    folder = DataFolder.create(path, study)
    folder.check_original()
    with ExitStack() as held:
        try:
            held.enter_context(folder.holding(".server"))  # No ID begins with a dot.
        except UserError:
            raise UserError(
                "another `camstudy serve` is running on this data folder",
                place=str(path),
                remedy="Stop that one first. For a trial run beside it, use the dashboard's "
                "preview. A second server needs a station and a data folder of its own.",
            ) from None
        yield


class Intake:
    """A data folder that is being served. Its methods may be called from any thread.

    It reads every journal once, and keeps the summaries up to date as it writes. After another
    command has changed the folder, it reads those journals that differ.
    """

    def __init__(self, path: Path, snapshot: Snapshot, station: str | None, pilot: bool) -> None:
        protocol, self.snapshot = snapshot.protocol, snapshot
        self.folder = folder = DataFolder.create(path, protocol.name)
        self.hold_s = 60 * protocol.definition.online.hold_min
        self._reading = threading.RLock()
        """Held while the folder is read. Take it before the folder's lock, and that before ours."""
        self._lock = threading.RLock()
        self._pilots = self._changes = 0
        self._summaries: dict[str, Session] = {}
        self._stamps: dict[str, object] = {}
        self._holders: dict[str, Session] = {}
        """The sessions that hold a slot, and may yet give it up."""
        self._filled: set[int | None] = set()
        self._presences: dict[str, Presence] = {}
        self._open: dict[str, OnlineRecorder | None] = {}
        self._overgrown: set[str] = set()
        self._gone: set[Path] = set()
        """The journals that were there, and then were not."""
        self._homes: set[Kind] = set()
        """The kinds whose folder in ``sessions`` is known to have existed."""
        self.recruits = Recruits(folder.path)
        kind: Kind = "pilot" if pilot else "real"
        with folder.locked():
            self.notes = admission.check_frozen(folder, snapshot, kind)
            """Warnings for the experimenter."""
            self.station = (
                slots.check_station(protocol, station)
                if pilot
                else slots.settle_station(folder, protocol, station)
            )
            store_version(folder.protocols, snapshot)
            folder.note_served(snapshot.hash, kind)
            self.slots = slots.free_slots(protocol, [], self.station)
            """The slots that this server deals."""
            self._read(folder.changes())
        sessions = [session for session in self.sessions() if session.kind == "real"]
        self.notes += admission.mixed_versions(folder, sessions, snapshot.hash)
        self.notes += slots.changed_order_warnings(protocol, sessions)
        if self.recruits.ids and not (path / "sessions").is_dir():
            self.notes.append(
                f"{path / 'sessions'} is gone, though people have opened the link. Unless you put "
                "it back, they begin again, and so do the slots."
            )
        encode_frames({"t_s": [0.0]})  # Loads its libraries, so that no answer waits for them.
        self.serving_since_s = time.time()
        """Nobody is overdue for the time before this, when they could not be heard."""

    def summary(self, code: str) -> Session | None:
        """What is known of a session without waiting for the disk. None if it has not begun."""
        return self._summaries.get(code)

    def announce(self, session: Session) -> None:
        """Give a session that is about to begin its summary."""
        self._summaries.setdefault(session.participant, session)

    def supersede(self, session: Session) -> None:
        """Note that somebody who got nowhere begins again, so that they are not counted as lost."""
        with suppress(UserError, OSError), self.folder.holding(session.participant):
            record_for(session, events.StoppedEvent, reason="began_again")

    def session(self, code: str) -> Session:
        """Read one session. It is blank if it has not begun. Raises an error if it was moved."""
        kind: Kind = "pilot" if is_pilot(code) else "real"
        home, known = self._home(kind), self._summaries.get(code)
        session = read_session(home / code, kind)
        if session.progress != "withdrawn" and not session.header and not session.damage:
            if known and known.header:
                self._gone.add(session.path / JOURNAL)
                raise gone(session.path)
            if kind in self._homes and not home.is_dir():
                raise gone(home)
        return session

    def sessions(self) -> list[Session]:
        """Summarise the real and pilot sessions as they stand."""
        self.catch_up()
        return [s for s in list(self._summaries.values()) if s.header or not s.blank]

    def missing(self) -> bool:
        """Whether sessions have been moved out of the data folder while it was being served."""
        self._gone -= {p for p in list(self._gone) if p.exists() or p.with_name(MARKER).exists()}
        return bool(self._gone) or not all(self._home(k).is_dir() for k in list(self._homes))

    def presence(self, session: Session) -> Presence:
        """What has been heard of a session's page. At first, that is what the disk says."""
        if (code := session.participant) not in self._presences:
            presence = Presence(heard_s=self.serving_since_s, due_s=session.due_s())
            if session.stop:
                presence.closed_s = presence.due_s
            self._presences.setdefault(code, presence)
        return self._presences[code]

    def note_presences(self) -> None:
        """Put on the disk who is still there, well before their journal alone would deny it.

        Then every count, and a restarted server, holds their slot for as long as this one does.
        """
        for code, session in self._holders.copy().items():
            if not (page := self._presences.get(code)) or not self._is_news(page):
                continue
            page.noted_s = session.due_s()
            if self._is_news(page):
                with suppress(OSError):  # Only the count is the worse for it.
                    session.due_file.touch()
                    os.utime(session.due_file, (due_s := page.due_s, due_s))
                    page.noted_s = due_s

    def _is_news(self, page: Presence) -> bool:
        is_stale = page.noted_s + self.hold_s / 2 < max(time.time(), page.due_s)
        return is_stale and page.noted_s + NOTED_TO_S < page.due_s

    def is_past_limit(self, session: Session) -> bool:
        """Whether a session has written more than any person would."""
        recorder = self._open.get(code := session.participant)
        if recorder and recorder.size_bytes >= LIMIT_JOURNAL_MB * MEGABYTE:
            self._overgrown.add(code)
        return code in self._overgrown or session.quality.voids >= LIMIT_VOIDS

    @contextmanager
    def open(
        self, session: Session, snapshot: Snapshot, arrival: Mapping[str, Any]
    ) -> Iterator[OnlineRecorder]:
        """Begin a session or go on with it, and keep other commands from it meanwhile.

        ``snapshot`` is the version that it runs, and ``arrival`` joins its ``sitting`` event.
        """
        with self.folder.holding(code := session.participant):
            if (session.path / MARKER).exists():
                raise UserError(f"`{code}` has just withdrawn")
            with self._lock:
                # Its slot may have gone to a newcomer since it was read.
                session.lapsed |= self._summaries.get(code, session).lapsed
                self._open[code] = None
                self._keep(session)
            deal = partial(self._take_slot, snapshot.protocol.slots)
            try:
                self._open[code] = recorder = OnlineRecorder(
                    self.folder, snapshot, session, self.station, deal, arrival
                )
                self._homes.add(session.kind)
                yield recorder
            finally:
                self._settle(session)

    def _settle(self, session: Session) -> None:
        """Note how a sitting ended, with any exclusion by the protocol's rules."""
        self.is_past_limit(session)
        try:
            if session.progress != "unfinished":
                session = self.session(session.participant)
        finally:
            with self._lock:
                del self._open[session.participant]
                self._keep(session)

    def vacancy(self) -> Literal["free", "wait", "full"]:
        """Whether a newcomer would get a slot now, might get one later, or never will."""
        self.catch_up()
        with self._lock:
            if any(True for _ in self._offers()):
                return "free"
            kept = {s.slot for s in self._holders.values() if not s.online} | self._filled
            return "full" if kept.issuperset(self.slots) else "wait"

    def _take_slot(self, planned: int, recorder: Recorder) -> int:
        """Record the first slot that is on offer, or raise ``StudyFull``.

        An earlier version has clips only for the slots that it ``planned``.
        """
        if recorder.kind != "real":
            with self._lock:
                self._pilots += 1
                slot = min(self.slots[(self._pilots - 1) % len(self.slots)], planned)
            recorder.append(events.SlotEvent.name, slot=slot)
            return slot
        with self._reading:
            self.catch_up()
            with self.folder.locked():
                if (changes := self.folder.changes()) != self._changes + 1:
                    self._read(changes)
                self._changes = changes
                with self._lock:
                    for slot, holders in self._offers():
                        if slot <= planned and all(map(self._lapse, holders)):
                            break
                    else:
                        raise StudyFull
                recorder.append(events.SlotEvent.name, slot=slot)
                with self._lock:
                    self._keep(self._summaries[recorder.participant])
                return slot

    def _offers(self) -> Iterator[tuple[int, list[Session]]]:
        """Yield each slot that a newcomer may have, with the sessions that still hold it.

        First come those that are free or have been silent for ``hold_min``, lowest first. Then
        come those whose holder has closed the page or is overdue, the longest gone first.
        """
        now_s, held = time.time(), dict[int | None, list[Session]]()
        for session in self._holders.values():
            held.setdefault(session.slot, []).append(session)
        left: list[tuple[float, int]] = []
        for slot in self.slots:
            if slot in self._filled or not all(s.online for s in held.get(slot, ())):
                continue
            pages = list(map(self.presence, held.get(slot, ())))
            if all(page.due_s + self.hold_s < now_s for page in pages):
                yield slot, held.get(slot, [])
            else:
                left.append((max(page.yields_s(self.serving_since_s) for page in pages), slot))
        yield from ((slot, held[slot]) for since_s, slot in sorted(left) if since_s < now_s)

    def _lapse(self, session: Session) -> bool:
        """Take a session's slot from it, unless it is just coming back or has just ended."""
        with suppress(UserError, FileNotFoundError):
            if recorder := self._open.get(session.participant):
                recorder.lapse()
            else:
                with self.folder.holding(session.participant):
                    record_for(session, events.LapsedEvent)
            self._keep(session)
        return session.lapsed

    def catch_up(self) -> None:
        """Take in what other commands have changed. People who have a slot do not wait for it."""
        if not self._is_behind():
            return
        with self._reading:
            if self._is_behind():
                with self.folder.locked():  # Once we have it, the changes so far are whole.
                    changes = self.folder.changes()
                self._read(changes)

    def _is_behind(self) -> bool:
        is_back = (self._home(kind).is_dir() for kind in _KINDS if kind not in self._homes)
        return self.folder.changes() != self._changes or any(is_back)

    def _home(self, kind: Kind) -> Path:
        return self.folder.path / "sessions" / kind

    def _read(self, changes: int) -> None:
        """Read the sessions that differ from their summaries, as of this count of changes."""
        self.recruits.refresh()
        before = self._summaries.copy()
        unseen = set(before)
        for kind in _KINDS:
            if not (home := self._home(kind)).is_dir():
                continue
            self._homes.add(kind)
            for entry in os.scandir(home):
                if entry.is_dir() and not (code := entry.name).startswith("."):
                    unseen.discard(code)
                    if code not in self._open:
                        self._read_one(entry, kind, before.get(code))
        with self._lock:
            for code in unseen - self._open.keys():
                if before[code].header and code in self.recruits.ids:
                    self._gone.add(before[code].path / JOURNAL)
                elif before[code].header or not before[code].blank:
                    del self._summaries[code]
                    self._stamps.pop(code, None)
            self._holders, self._filled = {}, set()
            for session in list(self._summaries.values()):
                self._keep(session)
        self._changes = changes

    def _read_one(self, entry: os.DirEntry[str], kind: Kind, known: Session | None) -> None:
        if (stamp := _stamp(entry.path)) == self._stamps.get(code := entry.name):
            return
        # Another command may be at work on it. That counts as a change, so it is read again.
        with suppress(FileNotFoundError):
            session = read_session(Path(entry.path), kind)
            with self._lock:
                if code not in self._open and self._summaries.get(code) is known:
                    self._summaries[code], self._stamps[code] = session, stamp

    def _keep(self, session: Session) -> None:
        """Store a summary, and note its claim on a slot."""
        self._summaries[code := session.participant] = session
        self._holders.pop(code, None)
        if session.kind != "real" or not session.holds_slot:
            return
        # While a finished session is open, the rules may yet exclude it.
        if session.state == "finished" and code not in self._open:
            self._filled.add(session.slot)
        else:
            self._holders[code] = session


def gone(path: Path) -> UserError:
    """Make the error for a session, or a folder of them, that was moved away."""
    return UserError(
        "this folder is gone",
        place=str(path),
        remedy="Put it back; people's pages wait meanwhile. If you meant it, restart the server.",
    )


def _stamp(folder: str) -> object:
    """Something that changes whenever a session's records do."""
    stamp = []
    for name in (".", JOURNAL, DECISIONS):
        with suppress(FileNotFoundError):
            stat = os.stat(f"{folder}/{name}")
            stamp.append((stat.st_mtime_ns, stat.st_size))
    return stamp
