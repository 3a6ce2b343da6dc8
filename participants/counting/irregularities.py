"""The warnings that `status`, `analyze`, `merge` and `export` all give about a data folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.participants.counting.slots import changed_order_warnings, shared_slot_warnings
from camstudy.participants.journals.strays import is_litter, listed
from camstudy.participants.storage.folder import DataFolder, unreadable
from camstudy.participants.storage.sessions import KINDS, Session, read_session


def irregularities(folder: DataFolder, sessions: list[Session]) -> list[str]:
    """Name everything in the folder that is not understood, each with the way out.

    ``sessions`` are those already read. The caller reports the errors that ``unsound`` finds in
    them; those of the other sessions are among the warnings.
    """
    read = {session.path for session in sessions}
    others = [read_session(path, kind) for kind, path in folder.places() if path not in read]
    everyone = [*sessions, *others]
    return [
        *(note for session in everyone for note in session.notes),
        *(str(session.damage) for session in everyone if session.damage and session.excluded_by),
        *map(str, unreadable([session for session in others if session.header or session.damage])),
        *map(str, _loose(folder.path)),
        *_missing_versions(folder, everyone),
        *shared_slot_warnings(everyone),
        *_misplaced(folder, everyone),
    ]


def _missing_versions(folder: DataFolder, sessions: list[Session]) -> Iterator[str]:
    for hash in dict.fromkeys(session.protocol for session in sessions if session.protocol):
        try:
            folder.version(hash)
        except UserError as error:
            yield str(error)


def _loose(root: Path) -> Iterator[UserError]:
    """Name what lies beside the sessions' folders, and copies of the folder's own parts."""
    sessions = root / "sessions"
    found = [*root.glob("sessions?*"), *root.glob("freeze?*.jsonl")]
    found += [path for path in sessions.glob("*") if path.name not in KINDS or not path.is_dir()]
    for kind in KINDS:
        found += [p for p in (sessions / kind).glob("*") if p.name[0] == "." or not p.is_dir()]
    for path in sorted(found):
        if not is_litter(path.name):
            yield UserError(
                "this is no part of the records, and is not read",
                place=str(path),
                remedy="A session counts only as sessions/real/ID, or under pilot or simulated. "
                "Move it there, or out of the data folder.",
            )


def _misplaced(folder: DataFolder, sessions: list[Session]) -> list[str]:
    """Warn of sessions in slots that the protocol does not plan, or no longer plans."""
    found = []
    for kind in ("real", "simulated"):
        held = [session for session in sessions if session.kind == kind and session.holds_slot]
        with suppress(UserError):  # A command that needs a damaged version reports it itself.
            if not held:
                continue
            protocol = folder.current(kind, held).load()
            beyond = [
                session
                for session in held
                if not 0 < (session.slot or 0) <= protocol.slots
                and not 0 < (session.slot or 0) <= folder.version(session.protocol).load().slots
            ]
            if beyond:
                slots = listed([f"{s.participant} in slot {s.slot}" for s in beyond])
                found.append(
                    f"the protocol plans {protocol.slots} slots, but has {slots.replace('`', '')}, "
                    "which may tip the balance; raise `slots`, or use `camstudy exclude`"
                )
            found += changed_order_warnings(
                protocol, [session for session in held if session not in beyond]
            )
    return found
