"""The exit that an online participant is given, and the list to pay them by."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.files import write_atomic
from camstudy.core.tables import csv_text
from camstudy.participants.counting.exclusion import failed_checks
from camstudy.participants.counting.visits import (
    OTHER_BROWSER,
    STANDINGS,
    ending,
    only_visited,
    way_out,
)
from camstudy.participants.journals.events import PayListEvent
from camstudy.participants.storage.folder import DataFolder, check_outside_records
from camstudy.participants.storage.recruits import Recruits
from camstudy.participants.storage.sessions import Session
from camstudy.participants.upkeep.outputs import note_output
from camstudy.protocols.online import Exit
from camstudy.protocols.protocol import Protocol

HEADER = ("id", "participant", "outcome", "completion_code", "started", "minutes", "trials", "note")


def exit_of(session: Session, protocol: Protocol) -> tuple[str, Exit]:
    """The way out of a session and its exit, under the version of the protocol that it ran.

    No later exclusion, undoing or amendment changes it, so it is always the one that was given.
    """
    exits: dict[Any, Exit] = protocol.definition.online.exits
    outcome = way_out(session)
    if outcome == "finished" and "failed_checks" in exits and failed_checks(session, protocol):
        outcome = "failed_checks"
    return outcome, exits.get(outcome) or Exit()


def code_of(way: Exit, id: str) -> str | None:
    """The completion code that an exit shows to the person with this recruiter's ID."""
    return way.code and way.code.replace("${id}", id)


def write_pay_list(folder: DataFolder, sessions: Iterable[Session], path: Path) -> None:
    """Write the list to pay by, for its owner's eyes only. It replaces no other kind of file."""
    check_outside_records(path, "Name a file outside it.")
    folder.check_account()
    if path.exists() and not _is_pay_list(path):
        message = "this is there already, and is not a list to pay by"
        raise UserError(message, place=str(path), remedy="Name a new file.")
    write_atomic(path, pay_list(folder, sessions, path))
    with suppress(OSError):  # Some drives know no permissions.
        path.chmod(0o600)


def _is_pay_list(path: Path) -> bool:
    """Whether a file is empty, or is a list to pay by with no column of the user's."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(1000).strip() in ("", ",".join(HEADER))


def pay_list(folder: DataFolder, sessions: Iterable[Session], goes_to: Path | str) -> str:
    """Return a CSV table with a row for everybody who took part online.

    The folder notes where it ``goes_to``, so that a withdrawal can name it.
    """
    recruits = Recruits(folder.path)
    ids = {code: id for code, id in recruits.ids.items() if code not in recruits.superseded}
    owed = [s for s in sessions if s.participant in ids and _took_part(s)]
    owed.sort(key=lambda session: session.started)
    note_output(folder, PayListEvent.name, goes_to, owed)
    return csv_text(HEADER, [_row(folder, s, ids[s.participant]) for s in owed])


def _took_part(session: Session) -> bool:
    if session.kind != "real" or not (session.online or session.damage):
        return False
    return session.consented or not only_visited(session)


def _row(folder: DataFolder, session: Session, id: str) -> list[object]:
    code, note = None, "the record is damaged; see `camstudy status`"
    with suppress(UserError):
        code = code_of(exit_of(session, folder.version(session.protocol).load())[1], id)
        note = note if session.damage else STANDINGS[ending(session)]
    if session.changed_browser:
        note += f"; {OTHER_BROWSER}"
    minutes = session.minutes
    return [
        *(id, session.participant, way_out(session), code),
        session.started and session.started[:19] + "Z",
        None if minutes is None else round(minutes, 1),
        *(session.quality.trials, note),
    ]
