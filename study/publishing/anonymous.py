"""The records of an export: a data folder with new IDs, and no clock times, free text or exits."""

import shutil
from functools import partial
from pathlib import Path

from camstudy.analysis.meanings import meanings_of
from camstudy.core.progress import Warn
from camstudy.participants.journals.documents import write_document
from camstudy.participants.journals.events import (
    TYPES,
    Event,
    ExcludedEvent,
    SessionEvent,
    exported,
)
from camstudy.participants.journals.journal import encode, read_journal
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.registration import REGISTRATION
from camstudy.participants.storage.sessions import DECISIONS, JOURNAL, MARKER, Session
from camstudy.participants.storage.versions import Version, copy_version, within
from camstudy.protocols.items import Text
from camstudy.study.publishing.exits import withhold_exits


def begin_records(
    source: DataFolder, path: Path, versions: list[Version], warn: Warn
) -> DataFolder:
    """Create an export's data folder with these protocol versions. The first is in force."""
    records = DataFolder(path, source.study, exported=versions[0].hash)
    records.describe()
    for version in versions:
        copy_version(version, records.protocols)
        withhold_exits(Version(records.protocols / version.folder.name))
    freezes = read_journal(source.path / REGISTRATION)
    for note in freezes.notes():
        warn(note)
    if entries := [exported(e) for e in freezes.whole() if e["event"] in TYPES]:
        _write(path / REGISTRATION, entries)
    return records


def add_session(
    source: DataFolder,
    records: DataFolder,
    session: Session,
    name: str,
    sequence: int,
    text: bool,
    warn: Warn,
) -> None:
    """Copy a session under a new ID. An unfinished session is listed without its answers."""
    place = records.path / "sessions" / session.kind / name
    if session.progress == "withdrawn":
        write_document(place / MARKER, {"uid": name})
        return
    typed = None if text else partial(_typed_columns, source, session)
    shared = [n for n, kind in TYPES.items() if kind.of_everyone or session.progress == "finished"]
    events = [exported(event, typed) for event in session.events() if event["event"] in shared]
    for event in events:
        if event["event"] == SessionEvent.name:
            event |= {"uid": name, "participant": name, "sequence": sequence}
    named = (shown.get("frames") for event in events for shown in event.get("presentations", ()))
    for frames in dict.fromkeys(filter(None, named)):
        _copy_frames(session, frames, place, warn)
    _write(place / JOURNAL, events)
    if session.excluded_by:
        why = {"number": 1, "by": session.excluded_by, "reason": session.reason}
        _write(place / DECISIONS, [exported({"event": ExcludedEvent.name, **why}, typed)])


def _copy_frames(session: Session, name: str, place: Path, warn: Warn) -> None:
    original = within(session.path, name, session.path / JOURNAL)
    if original.exists():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, place / name)
    else:
        warn(f"{original} is missing, so the export lacks these frames too")


def _typed_columns(source: DataFolder, session: Session, part: str) -> list[str]:
    """List the result columns of a part that hold typed text. ``response`` is the first item."""
    items = meanings_of(source.version(session.protocol).load(), part).items
    typed = [key for key, item in items.items() if isinstance(item, Text)]
    return [*typed, "response"] if typed and typed[0] == next(iter(items)) else typed


def _write(path: Path, events: list[Event]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(map(encode, events)))
