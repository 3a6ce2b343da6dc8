"""Checks made before a session begins or resumes: its ID, its protocol and the freeze."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from camstudy.core.documents import require_unicode
from camstudy.core.errors import UserError
from camstudy.participants.journals.ids import look_alike
from camstudy.participants.journals.journal import add_events, read_journal
from camstudy.participants.journals.strays import listed
from camstudy.participants.storage.folder import DESCRIPTION, DataFolder
from camstudy.participants.storage.line_ends import matched_to_known
from camstudy.participants.storage.registration import (
    REGISTRATION,
    beside,
    contradicts,
    read_entries,
    rival_record,
)
from camstudy.participants.storage.sessions import Kind, Session
from camstudy.protocols.snapshot import Snapshot


def earlier_session(folder: DataFolder, participant: str, resume: bool) -> Session | None:
    """Find the session that an ID already has, if any. Refuse an ID that looks like another."""
    known = look_alike(participant, (path.name for _, path in folder.places()))
    if known is None and not resume:
        return None
    if known not in (None, participant):
        raise UserError(
            f"`{participant}` looks too much like `{known}`, who is already here",
            place=str(folder.path),
            remedy=f"For the same person, write `{known}` and add --resume. For another, choose "
            "an ID that differs by more than case, zeros or dashes.",
        )
    return folder.session(participant)


def as_recorded(folder: DataFolder, snapshot: Snapshot, begun_with: str = "") -> Snapshot:
    """Take a protocol for the frozen or stored version, if only its files' line ends differ.

    ``begun_with`` is the hash of the version that a session to be resumed was run with.
    """

    def known() -> Iterator[tuple[str, Collection[str]]]:
        if begun_with and folder.has_version(begun_with):
            yield begun_with, folder.version(begun_with).files.values()
        entries = read_entries(beside(snapshot.protocol)) + folder.registration()
        for entry in sorted(entries, key=lambda entry: -entry.number):
            yield entry.hash, entry.pieces.values()
        if not folder.has_version(snapshot.hash):
            yield from ((version.hash, version.files.values()) for version in folder.versions())

    return matched_to_known(snapshot, known()) if snapshot.files else snapshot


def check_resumable(
    folder: DataFolder, session: Session, kind: Kind, hash: str, resume: bool
) -> None:
    """Raise an error unless this existing session may be resumed."""
    name = f"`{session.participant}`"
    new_id = "Give a new person a new ID."
    if session.state == "withdrawn":
        message, remedy = f"{name} has withdrawn, and the ID cannot be used again", new_id
    elif session.progress == "finished" and session.stop != "stop_key":
        message, remedy = f"{name} has already finished", new_id
    elif session.progress == "refused":
        message, remedy = f"{name} refused consent", "To ask again, use a new ID."
    elif session.state == "excluded":
        message = f"{name} is excluded: {session.reason}"
        remedy = f"To go on, first undo that with `camstudy exclude --undo`. {new_id}"
    elif session.progress == "ended" and session.stop != "stop_key":
        message, remedy = f"the session of {name} was ended for {session.stop}", new_id
    elif session.damage:
        raise UserError(
            f"{name} has already begun, and {session.damage.message}",
            place=session.damage.place,
            remedy=f"{session.damage.remedy} {new_id}",
        )
    elif not resume:
        message, remedy = f"{name} has already begun", f"Add --resume to go on. {new_id}"
    elif session.kind != kind:
        message = f"{name} is a {session.kind} session, not a {kind} one"
        remedy = "Use --pilot for a pilot, and only for a pilot."
    elif session.protocol != hash:
        message = f"the protocol has changed since {name} began"
        stored = folder.version(session.protocol).path
        remedy = f"Undo the change, or resume with the stored version: {stored}"
    else:
        return
    raise UserError(message, place=str(session.path), remedy=remedy)


def check_frozen(folder: DataFolder, snapshot: Snapshot, kind: Kind) -> list[str]:
    """Refuse a new real session on a frozen protocol that has changed; give any warnings.

    The data folder keeps its own copy of the record, so losing the other does not thaw the study.
    """
    source = beside(snapshot.protocol)
    own, kept = read_entries(source), folder.registration()
    if contradicts(own, kept):
        rival = rival_record(source, snapshot.protocol.path, folder.path)
        if kind != "real":
            return [f"{source}: {rival.message}; a real session would be refused"]
        raise rival
    entries = own if len(own) >= len(kept) else kept
    if entries and entries[-1].hash != snapshot.hash:
        outdated = any(entry.hash == snapshot.hash for entry in entries)
        message = (
            f"this is not the latest version: it was amended on {entries[-1].time[:10]}"
            if outdated
            else f"the protocol or a file has changed since the freeze of {entries[0].time[:10]}"
        )
        if kind != "real":
            return [f"{message}; a real session would be refused"]
        raise UserError(
            message,
            place=str(snapshot.protocol.path),
            remedy="Go back to the registered version, or record the change: "
            f'camstudy freeze {snapshot.protocol.path} --amend "why" --data {folder.path}',
        )
    if not entries and not folder.has_version(snapshot.hash):
        require_unicode([snapshot.protocol.path, *snapshot.files])
    if own:
        add_events(folder.path / REGISTRATION, read_journal(source).events)
    return []


def other_folders(folder: DataFolder, snapshot: Snapshot, station: str | None) -> list[str]:
    """Warn if the first session here seems to belong in a nearby data folder."""
    homes = (snapshot.protocol.path.parent, folder.path.parent, Path())
    near = {file.parent.resolve() for home in homes for file in home.glob(f"*/{DESCRIPTION}")}
    for path in sorted(near - {folder.path.resolve()}):
        with suppress(OSError, UserError):
            other = DataFolder.open(path)
            sessions = other.scan("real") if other.study == folder.study else []
            if any(session.holds_slot and session.station == station for session in sessions):
                return [
                    f"nobody has taken part in {folder.path} yet, so its slots begin again, but "
                    f"{path} holds sessions of this study.\n"
                    "  If you meant that folder, press Escape and give it to --data."
                ]
    return []


def mixed_versions(folder: DataFolder, sessions: list[Session], hash: str) -> list[str]:
    """Warn if real sessions used another protocol version and no amendment explains it."""
    if folder.registration():
        return []
    others = [s.participant for s in sessions if s.holds_slot and s.protocol != hash]
    if not others:
        return []
    return [
        f"the protocol has changed since {listed(others)} took part; both versions are kept, "
        "and the results will pool them"
    ]
