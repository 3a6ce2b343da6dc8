"""Freezing a protocol, and amending it."""

import hashlib
import json

import camstudy
from camstudy.core.documents import require_unicode
from camstudy.core.errors import UserError
from camstudy.participants.journals.events import AmendedEvent, Event, FrozenEvent, new_event
from camstudy.participants.journals.journal import add_events, now, read_journal
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.line_ends import matched_to_known
from camstudy.participants.storage.registration import (
    REGISTRATION,
    FreezeEntry,
    beside,
    contradicts,
    read_entries,
    rival_record,
)
from camstudy.participants.storage.versions import layout, store_version
from camstudy.protocols.snapshot import Snapshot

DOCUMENT = "preregistration.md"


def freeze(
    snapshot: Snapshot, amendment: str | None = None, folder: DataFolder | None = None
) -> tuple[list[FreezeEntry], bool]:
    """Register a protocol as it is now. Gives the whole record, and whether it has grown.

    A data folder that is given gets the record and this version, which is then the one in force.
    """
    record = beside(snapshot.protocol)
    if folder:
        folder.check_original()
        folder.check_study(snapshot.protocol.name)
        if contradicts(read_entries(record), folder.registration()):
            raise rival_record(record, snapshot.protocol.path, folder.path)
        add_events(record, read_journal(folder.path / REGISTRATION).whole())
    entries = read_entries(record)
    snapshot = matched_to_known(snapshot, [(e.hash, e.pieces.values()) for e in reversed(entries)])
    if not entries:
        _keep_document(snapshot)
    is_new = not entries or entries[-1].hash != snapshot.hash
    if is_new:
        require_unicode([snapshot.protocol.path, *snapshot.files])
        add_events(record, [_entry(snapshot, entries, amendment)])
    if folder:
        with folder.locked():
            store_version(folder.protocols, snapshot)
            add_events(folder.path / REGISTRATION, read_journal(record).whole())
    return read_entries(record), is_new


def _keep_document(snapshot: Snapshot) -> None:
    """Refuse a first freeze that would write over the preregistration of another version."""
    document = beside(snapshot.protocol, DOCUMENT)
    if document.is_file() and snapshot.hash.encode() not in document.read_bytes():
        raise UserError(
            f"this preregisters another version, and {beside(snapshot.protocol).name} is missing",
            place=str(document),
            remedy='Put that file back, or name a data folder with --data; then add --amend "why".'
            " To preregister afresh, before anybody has taken part, delete this document.",
        )


def _entry(snapshot: Snapshot, entries: list[FreezeEntry], amendment: str | None) -> Event:
    pieces, place = pieces_of(snapshot), str(snapshot.protocol.path)
    before = entries[-1].pieces if entries else pieces
    changed = [name for name in pieces | before if pieces.get(name) != before.get(name)]
    if not entries and amendment is not None:
        remedy = "Freeze it first, without --amend."
        raise UserError("this protocol has not been frozen", place=place, remedy=remedy)
    if entries and not (amendment or "").strip():
        raise UserError(
            f"this was frozen on {entries[0].time[:10]}, and has changed: "
            + (", ".join(changed) or "the order of its sections"),
            place=place,
            remedy='Undo the change, or record it with --amend "why".',
        )
    kind, number = (AmendedEvent, entries[-1].number + 1) if entries else (FrozenEvent, 0)
    event = {"time": now(), "number": number, "hash": snapshot.hash}
    event |= {"reason": (amendment or "").strip(), "changed": changed, "pieces": pieces}
    return new_event(kind.name, **event, camstudy=camstudy.__version__)


def pieces_of(snapshot: Snapshot) -> dict[str, str]:
    """The SHA-256 of each section of a protocol, the analysis plan among them, and of each file."""
    protocol = snapshot.protocol
    names = layout(protocol.path.absolute(), snapshot.files)
    sections = {
        key: hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()
        for key, value in protocol.document.data.items()
    }
    return sections | {f"file {names[path]}": sha for path, sha in snapshot.files.items()}
