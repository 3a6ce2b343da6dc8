"""What lies in a session's folder, and which of it the journal does not explain."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.participants.journals import events
from camstudy.participants.journals.journal import Journal, read_journal

JOURNAL = "journal.jsonl"
DECISIONS = "decisions.jsonl"
MARKER = "withdrawn.json"
FRAMES = "frames"
REPLACED = "replaced"
"""The folder that keeps each damaged file which a merge replaced with a sound one."""
RENAMED = "renamed-to-{}.txt"
"""An empty file, which says that a merge gave the session this ID."""

_OWN = re.compile(
    r"(journal|decisions)\.(jsonl|torn-[\d-]+\.txt)|withdrawn\.json|renamed-to-.+\.txt|replaced/.+"
)
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\.gitkeep|\._.*|\..+\.partial")
_FRAMES_NAME = re.compile(r"frames/(\d{5})-(\d+)-[\d-]+\.parquet")
_UID = re.compile(rb'"uid": ?"([^"]+)"')
_HEAD_BYTES = 2000
_NAMES_LISTED = 3


def is_litter(name: str) -> bool:
    """Whether a file was left by a file manager, or by a write that never took effect."""
    return bool(_LITTER.fullmatch(name))


def is_own(name: str) -> bool:
    """Whether camstudy gives this name to one of a session's files."""
    return bool(_OWN.fullmatch(name)) or is_frames(name)


def is_frames(name: str) -> bool:
    """Whether a file of a session is named as a frames file."""
    return name.startswith(f"{FRAMES}/") and name.endswith(".parquet")


def files_in(folder: Path) -> list[str]:
    """List the files at any depth in a folder, by their names within it, without litter."""
    found = []
    for parent, _, names in os.walk(folder):
        inner = Path(parent).relative_to(folder).as_posix()
        found += [n if inner == "." else f"{inner}/{n}" for n in names if not is_litter(n)]
    return sorted(found)


def uid_in(file: Path) -> str:
    """Return the session ID stored in this file."""
    if file.suffix == ".parquet" or not file.is_file():
        return ""
    try:
        with file.open("rb") as opened:
            head = opened.read(_HEAD_BYTES)
    except FileNotFoundError:  # A running session has just given it its final name.
        return ""
    is_journal = re.search(rb'"event": ?"session"', head)
    found = _UID.search(head) if is_journal or file.name == MARKER else None
    return found[1].decode(errors="replace") if found else ""


def other_journals(folder: Path, names: Sequence[str]) -> list[Path]:
    """The journals beside a session's own, such as the conflicted copies of a sync service."""
    return [folder / n for n in names if "/" not in n and not is_own(n) and uid_in(folder / n)]


def named_frames(recorded: Sequence[events.Event]) -> set[str]:
    """The frames files that a session's events name."""
    lists = (event.get("presentations") for event in recorded)
    shown = (one for own in lists if isinstance(own, list) for one in own if isinstance(one, dict))
    return {one["frames"] for one in shown if isinstance(one.get("frames"), str)}


def listed(names: Sequence[str]) -> str:
    """Write the first few of some names, and how many more there are."""
    more = f" and {len(names) - _NAMES_LISTED} more" if names[_NAMES_LISTED:] else ""
    return ", ".join(f"`{name}`" for name in names[:_NAMES_LISTED]) + more


def findings(
    names: Sequence[str], journal: Journal, decisions: Journal
) -> Iterator[tuple[UserError, bool]]:
    """Describe all that a session's journal does not explain, and whether it may change results.

    List the ``names`` before reading the journal, or a running session will seem to lack lines.
    """
    folder = journal.path.parent
    unknown = [name for name in names if not is_own(name)]
    copies = other_journals(folder, unknown)
    for copy in copies:
        yield _journal_copy(read_journal(copy), journal)
    for name in unknown:
        if name.startswith("decisions") and "/" not in name:
            copies.append(folder / name)
            yield _decisions_copy(read_journal(folder / name), decisions)
    if rest := [name for name in unknown if folder / name not in copies]:
        message = f"not read, as no part of a session here: {listed(rest)}"
        remedy = "Move that out of the data folder. A session counts only as sessions/KIND/ID."
        yield UserError(message, place=str(folder), remedy=remedy), False
    if journal.events and not journal.damage:
        yield from _frames(folder, set(filter(is_frames, names)), journal.events)


def _journal_copy(copy: Journal, journal: Journal) -> tuple[UserError, bool]:
    ours, theirs, place = journal.events, copy.events, str(copy.path)
    if theirs == ours[: len(theirs)] and not copy.damage:
        message = f"this copy holds nothing that {JOURNAL} lacks"
        return UserError(message, place=place, remedy="Take it out of the data folder."), False
    if ours == theirs[: len(ours)]:
        message = f"this copy goes further than {JOURNAL}: {len(theirs)} events against {len(ours)}"
        remedy = f"Take {JOURNAL} out of the data folder, and give this copy its name."
    elif uid_in(copy.path) != uid_in(journal.path):
        message = "this is the journal of another session"
        remedy = "Move it, with its frames, to a folder of its own under a new ID."
    else:
        message = f"this copy and {JOURNAL} tell the session differently"
        remedy = f"Keep the one that should count as {JOURNAL}, and take the other out."
    return UserError(message, place=place, remedy=remedy), True


def _decisions_copy(copy: Journal, decisions: Journal) -> tuple[UserError, bool]:
    if any(event not in decisions.events for event in copy.events):
        message = f"this copy holds an exclusion, or its undoing, that {DECISIONS} lacks"
        remedy = f"Add its lines to {DECISIONS}, and take it out of the data folder."
        return UserError(message, place=str(copy.path), remedy=remedy), True
    message = f"this holds no decision that {DECISIONS} lacks"
    return UserError(message, place=str(copy.path), remedy="Take it out of the data folder."), False


def _frames(
    folder: Path, present: set[str], recorded: list[events.Event]
) -> Iterator[tuple[UserError, bool]]:
    named = named_frames(recorded)
    if missing := sorted(name for name in named - present if not (folder / name).exists()):
        message = f"the journal names frames that are not here: {listed(missing)}"
        remedy = "The answers still count. Merge a backup into this data folder to restore them."
        yield UserError(message, place=str(folder), remedy=remedy), False
    # A kill between an attempt's frames and its line leaves frames that no line names.
    begun = [(e.get("step"), e.get("attempt")) for e in events.TrialStartedEvent.among(recorded)]
    attempts = {name: _FRAMES_NAME.fullmatch(name) for name in sorted(present - named)}
    extra = [n for n, m in attempts.items() if not m or (int(m[1]), int(m[2])) not in begun]
    if extra:
        cut = not events.FinishedEvent.among(recorded) and any(attempts[n] for n in extra)
        message = f"there are frames that the journal does not explain: {listed(extra)}"
        remedy = (
            "The journal has lost its end. Let any sync finish, or merge a whole copy into this "
            "data folder. If there is none, take those frames out."
            if cut
            else "They are not read. Give each the name of the file it replaces, or take it out."
        )
        yield UserError(message, place=str(folder), remedy=remedy), cut
