"""The reports, exports and lists made from a data folder, so that a withdrawal can name them."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.participants.journals.events import Event, ExportIdEvent, new_event
from camstudy.participants.journals.journal import add_events, now, read_journal
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import Session

OUTPUTS = "private/outputs.jsonl"
EXPORT_IDS = "private/export-ids.jsonl"

_LETTERS = "bcdfghjkmnpqrstvwxz"
"""Consonants only, so that no ID spells a word or looks like a date or number in a spreadsheet."""


def note_output(
    folder: DataFolder, what: str, path: Path | str, sessions: Iterable[Session]
) -> None:
    """Note that an output holds these people's data, if the folder allows it.

    ``what`` is the name of its event. Where its path is not known, give words in place of one.
    """
    uids = sorted(s.uid for s in sessions if s.progress != "withdrawn")
    where = os.path.abspath(path) if isinstance(path, Path) else path
    event = new_event(what, time=now(), path=where, sessions=uids)
    with suppress(OSError, UserError), folder.locked():
        add_events(folder.path / OUTPUTS, [event])


def outputs_with(folder: DataFolder, uid: str) -> list[Event]:
    """List the outputs that included a session when they were last written."""
    events = sorted(read_journal(folder.path / OUTPUTS).events, key=lambda event: event["time"])
    last = {(event["event"], event.get("path")): event for event in events}
    return [event for event in last.values() if uid in event.get("sessions", ())]


def exported_as(folder: DataFolder, uid: str) -> list[str]:
    """The IDs under which a session has been exported."""
    events = read_journal(folder.path / EXPORT_IDS).events
    return [event["exported_as"] for event in events if event.get("uid") == uid]


def export_ids(folder: DataFolder, sessions: list[Session], warn: Warn) -> dict[str, str]:
    """Each participant's ID in exports, which is the same in every export.

    A new one is made from the session's random ``uid``, which no export holds. So it stays the
    same where the folder is read-only and cannot keep it.
    """
    events = read_journal(folder.path / EXPORT_IDS).whole()
    known = {event["uid"]: event["exported_as"] for event in reversed(events)}
    taken, new = set(known.values()), []
    for session in sessions:
        if session.uid not in known:
            aliases = (_alias(session.uid, attempt) for attempt in count())
            alias = known[session.uid] = next(one for one in aliases if one not in taken)
            taken.add(alias)
            pair = {"participant": session.participant, "exported_as": alias}
            new.append(new_event(ExportIdEvent.name, time=now(), uid=session.uid, **pair))
    try:
        with folder.locked():
            add_events(folder.path / EXPORT_IDS, new)
    except OSError as error:
        warn(
            f"{folder.path} cannot be written ({error.strerror}), so it will not remember this "
            "export, and `withdraw` will not name it. An export from a copy that can be written "
            "gives everyone the same IDs, and keeps the map to them."
        )
    return {session.participant: known[session.uid] for session in sessions}


def _alias(uid: str, attempt: int) -> str:
    digest = hashlib.sha256(f"export {uid} {attempt}".encode()).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:6])
