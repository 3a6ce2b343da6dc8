"""One person's session, summed up from its journal."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from camstudy.core.errors import UserError
from camstudy.core.files import MEGABYTE
from camstudy.participants.journals import events, strays
from camstudy.participants.journals.documents import check_format, read_document
from camstudy.participants.journals.events import Event
from camstudy.participants.journals.journal import LIMIT_MB, Journal, read_journal
from camstudy.participants.journals.strays import DECISIONS as DECISIONS
from camstudy.participants.journals.strays import JOURNAL as JOURNAL
from camstudy.participants.journals.strays import MARKER as MARKER
from camstudy.participants.storage.versions import within

WORKING = ".working"
"""The folder for lock files, time stamps and reserved disk space. It holds no data."""

Kind = Literal["real", "pilot", "simulated"]
KINDS: tuple[Kind, ...] = ("real", "pilot", "simulated")

Progress = Literal["finished", "unfinished", "ended", "refused", "withdrawn"]
State = Progress | Literal["excluded"]

_ENDINGS: dict[str, Progress] = {
    "stop_key": "ended",
    "sickness": "ended",
    "screened_out": "ended",
    "too_few_trials": "ended",
    "over_limit": "ended",
    "refused": "refused",
}
_HEAD_BYTES = 100_000
"""How much of an oversized journal is read, to learn whose it is."""


@dataclass
class TimingQuality:
    """Counts of trials, voids, frames and late frames. Practice trials are left out."""

    trials: int = 0
    voids: int = 0
    frames: int = 0
    late_frames: int = 0
    late_trials: int = 0
    """Trials with a late frame."""

    def add(self, trial: Event) -> None:
        """Count a trial."""
        shown = trial.get("presentations", ())
        late = sum(one.get("late_frames", 0) for one in shown)
        self.trials += 1
        self.frames += sum(one.get("n_frames", 0) for one in shown)
        self.late_frames += late
        self.late_trials += late > 0


@dataclass
class Session:
    """A session's summary. Its events are read when asked for, and not kept."""

    path: Path
    participant: str
    kind: Kind
    uid: str = ""
    """Random, so that two people who were given the same ID are told apart."""
    protocol: str = ""
    """The hash of the version that was run."""
    station: str | None = None
    slot: int | None = None
    started: str = ""
    """When the session began. Empty in an export."""
    progress: Progress = "unfinished"
    """How far it got, whether or not it is excluded."""
    reason: str = ""
    """Why it is excluded, in anybody's words. It says nothing of how the session ended."""
    stop: str = ""
    """The code for why its latest sitting ended early, whether or not it is excluded."""
    consented: bool = False
    latest: str = ""
    """When the person last did something. Empty in an export."""
    place: str = ""
    """The part or questionnaire that they reached."""
    excluded_by: str | None = None
    """``hand`` or ``rule`` while it is excluded; ``size`` if its journal is too large to read."""
    header: Event = field(default_factory=dict)
    sittings: list[Event] = field(default_factory=list)
    decisions: list[Event] = field(default_factory=list)
    """Each exclusion and its undoing, in order."""
    groups: dict[str, Any] = field(default_factory=dict)
    orders: dict[str, Any] = field(default_factory=dict)
    quality: TimingQuality = field(default_factory=TimingQuality)
    void_reasons: Counter[str] = field(default_factory=Counter)
    browser_errors: int = 0
    blank: bool = True
    """Whether the person has yet to do anything."""
    lapsed: bool = False
    """Whether its slot was offered again online, after the person left or fell silent."""
    exposed: bool = False
    """Whether a trial has begun."""
    freed: bool = False
    """Whether it is analysed although it gave up its slot, as a stop before the end may."""
    has_strays: bool = False
    """Whether its folder holds files that camstudy did not write."""
    damage: UserError | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def state(self) -> State:
        """Where the session stands. Only ``finished`` ones are analysed."""
        return "excluded" if self.excluded_by else self.progress

    @property
    def holds_slot(self) -> bool:
        """Whether the session occupies its slot, so that nobody else can be given it."""
        holding = ("finished",) if self.lapsed else ("finished", "unfinished")
        return self.slot is not None and self.state in holding and not self.freed

    @property
    def due_file(self) -> Path:
        """An empty file. A server sets its time when it knows more than the journal does."""
        return self.path.parents[2] / WORKING / f"due-{self.participant}"

    def due_s(self) -> float:
        """When an online participant last did something, or their clip or forced rest ends."""
        times_s = [0.0]
        with suppress(ValueError):
            times_s.append(datetime.fromisoformat(self.latest).timestamp())
        with suppress(OSError):
            times_s.append(self.due_file.stat().st_mtime)
        return max(times_s)

    def is_silent(self, hold_min: float) -> bool:
        """Whether an online participant has done nothing for so long that their slot is offered."""
        if not self.online or self.progress != "unfinished":
            return False
        return self.due_s() + 60 * hold_min < time.time()

    @property
    def minutes(self) -> float | None:
        """The time from its start to the person's last action, if that is known."""
        try:
            taken = datetime.fromisoformat(self.latest) - datetime.fromisoformat(self.started)
        except (ValueError, TypeError):
            return None
        return taken.total_seconds() / 60

    @property
    def changed_browser(self) -> bool:
        """Whether another browser went on with the session, after the first had fallen silent."""
        return any("silent_s" in sitting for sitting in self.sittings)

    @property
    def oversized(self) -> bool:
        """Whether its journal is too large to read. Then only the start of it is summed up."""
        return self.excluded_by == "size"

    @property
    def stage(self) -> str:
        """Where the session was shown: ``web``, or else ``lab``."""
        return "web" if self.online else "lab"

    @property
    def online(self) -> bool:
        """Whether the participant took part in a browser."""
        return self.header.get("stage") == "web"

    def events(self) -> list[Event]:
        """Read the session's events. If it is excluded, skip damaged lines instead of raising."""
        if self.progress == "withdrawn":
            return []
        journal = _read(self.path / JOURNAL, self.oversized)
        return journal.events if self.excluded_by else journal.whole()

    def frames(self, name: str | None, columns: Sequence[str] | None = None) -> Any:
        """Read the frames file that a presentation's ``frames`` names, as a pandas table."""
        from camstudy.participants.journals.frames import read_table

        if name is None:
            raise UserError(
                "a trial's frames were not kept, because the disk was full",
                place=str(self.path),
                remedy="Its answer is in the journal; its camera path cannot be had again.",
            )
        path = within(self.path, name, self.path / JOURNAL)
        return read_table(path, columns).to_pandas(use_threads=False)


def read_session(path: Path, kind: Kind) -> Session:
    """Read a session's folder into a summary. Damage is noted in the summary, not raised."""
    session = Session(path, path.name, kind)
    try:
        return _sum_up(session)
    except OSError as error:
        place, remedy = str(error.filename or path), "Let this account read it."
        session.damage = UserError(f"cannot read it: {error.strerror}", place=place, remedy=remedy)
        session.blank = False
        return session


def _sum_up(session: Session) -> Session:
    path, kind = session.path, session.kind
    if (path / MARKER).exists():
        session.progress, session.blank = "withdrawn", False
        try:
            session.uid = read_document(path / MARKER, uid=str)["uid"]
        except UserError as error:
            session.notes.append(str(error))
        if any(entry.name != MARKER for entry in path.glob("[!.]*")):
            session.notes.append(f"{path} should be empty: run `camstudy withdraw` again")
        return session
    names = strays.files_in(path)
    if is_oversized(path / JOURNAL):
        return _read_oversized(session)
    journal, decisions = _read(path / JOURNAL), _read(path / DECISIONS)
    session.notes = [*journal.notes(), *decisions.notes(), *_gaps(journal)]
    damage = journal.damage + decisions.damage
    for event in journal.events:
        try:
            take_in(session, event)
        except UserError as error:
            damage.append(error)
    for finding, is_grave in strays.findings(names, journal, decisions):
        if is_grave:
            damage.append(finding)
        else:
            session.notes.append(str(finding))
    session.has_strays = not all(map(strays.is_own, names))
    session.blank &= not any(map(strays.is_frames, names))
    if not session.uid:
        journals = (journal.path, *strays.other_journals(path, names))
        session.uid = next(filter(None, map(strays.uid_in, journals)), "")
    session.notes += _misnamed(session, names)
    if journal.events and not session.header:
        damage.append(_unsound(path, "the first line, which names the session, is missing"))
    elif not journal.events and any(name.startswith("frames/") for name in names):
        damage.append(_unsound(path, "there are frames here, but the journal is empty or missing"))
    elif len(events.SessionEvent.among(journal.events)) > 1:
        damage.append(_unsound(path, "this holds more than one session"))
    elif session.header.get("kind", kind) != kind:
        damage.append(_unsound(path, f"this {session.header['kind']} session is among the {kind}"))
    if damage:
        session.damage, session.blank = damage[0], False
    session.decisions = sorted(
        decisions.events, key=lambda event: (event.get("number", 0), event.get("time", ""))
    )
    if session.decisions and (last := session.decisions[-1])["event"] == events.ExcludedEvent.name:
        session.excluded_by, session.reason = last.get("by", "hand"), last.get("reason", "")
    return session


def _read(path: Path, only_head: bool = False) -> Journal:
    """Read a journal. One that cannot be opened counts as damaged."""
    try:
        if not only_head:
            return read_journal(path)
        with path.open("rb") as file:
            return read_journal(path, file.read(_HEAD_BYTES))
    except UserError as error:
        return Journal(path, damage=[error])


def is_oversized(path: Path) -> bool:
    """Whether a journal is too large to be read."""
    return path.exists() and path.stat().st_size > LIMIT_MB * MEGABYTE


def _read_oversized(session: Session) -> Session:
    """Leave out a session that no person could have filled, so that it holds up no other."""
    for event in _read(session.path / JOURNAL, only_head=True).events:
        with suppress(UserError):
            take_in(session, event)
    session.excluded_by, session.blank = "size", False
    session.reason = f"the journal is larger than the limit of {LIMIT_MB} MB"
    session.notes.append(f"{session.path}: {session.reason}, so this session is left out")
    return session


def _misnamed(session: Session, names: list[str]) -> Iterator[str]:
    recorded, name = session.header.get("participant", session.participant), session.participant
    if recorded != name and strays.RENAMED.format(name) not in names:
        data = session.path.parents[2]
        yield (
            f"{session.path}: the journal here is of `{recorded}`, but counts as `{name}`\n"
            f"  Name the folder {recorded} again. If the new ID is meant, say so once: "
            f"camstudy merge {data} --into {data} --rename {recorded}={name}"
        )


def _gaps(journal: Journal) -> Iterator[str]:
    """Warn of each attempt with a start and no end, which suggests that a line was removed."""
    begun = None
    for event in journal.events if not journal.damage else ():
        kind = events.TYPES.get(event["event"])
        if begun and kind in (events.TrialStartedEvent, events.FinishedEvent):
            yield (
                f"{journal.path}: trial {begun.get('trial')} of `{begun.get('part')}` has a start "
                "and no end, so a line seems to have been taken out"
            )
        if kind is events.TrialStartedEvent:
            begun = event
        elif kind in (events.TrialEvent, events.VoidEvent, events.FinishedEvent):
            begun = None


def take_in(session: Session, event: Event) -> None:
    """Update a summary with the next event of its journal."""
    kind = events.TYPES.get(event["event"])
    session.blank &= kind in events.BOOKKEEPING
    if kind is not events.LapsedEvent:
        session.latest = event.get("time", "")
    session.place = event.get("part") or event.get("questionnaire") or session.place
    if kind is events.SessionEvent:
        check_format(event["format"], str(session.path / JOURNAL))
        session.header, session.started = event, event.get("time", "")
        session.uid, session.protocol = event["uid"], event["protocol"]
        session.station = event.get("station")
    elif kind is events.TrialEvent and not event.get("practice"):
        session.quality.add(event)
    elif kind is events.TrialStartedEvent:
        session.exposed = True
    elif kind is events.VoidEvent:
        session.quality.voids += 1
        session.void_reasons[event.get("reason", "")] += 1
    elif kind is events.BrowserErrorEvent:
        session.browser_errors += 1
    elif kind is events.ConsentEvent:
        session.consented = bool(event.get("given"))
    elif kind is events.DesignEvent:
        session.groups, session.orders = event.get("groups", {}), event.get("orders", {})
    elif kind is events.SittingEvent:
        session.sittings.append(event)
        if (session.progress, session.stop) == ("finished", "stop_key"):  # It may have been a slip.
            session.progress = "unfinished"
    elif kind is events.FinishedEvent:
        session.progress, session.stop = "finished", ""
    elif kind is events.StoppedEvent and event.get("analysed"):
        session.progress, session.stop = "finished", event.get("reason", "sickness")
    elif kind is events.LapsedEvent:
        session.lapsed = True
    elif kind is events.SlotEvent:
        session.slot = event["slot"]
    if session.progress == "finished":
        return
    unfinished = session.progress == "unfinished"
    if kind is events.SlotEvent or (kind is events.SittingEvent and unfinished):
        session.progress, session.stop = "unfinished", ""
    elif kind is events.ConsentEvent and event.get("given") is False:
        session.progress = "refused"
    elif kind is events.StoppedEvent and unfinished:
        session.progress = _ENDINGS.get(event.get("reason", ""), "unfinished")
        session.stop = "" if session.progress == "refused" else event.get("reason", "")
        session.blank &= session.progress == "unfinished"


def _unsound(path: Path, message: str) -> UserError:
    remedy = "Put the session's folder back as it was, or merge a backup into this data folder."
    return UserError(message, place=str(path / JOURNAL), remedy=remedy)
