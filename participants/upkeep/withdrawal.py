"""Erasing one person's data, and leaving a marker that keeps backups from bringing it back."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.files import remove, sync_folder
from camstudy.participants.journals.documents import write_document
from camstudy.participants.journals.events import ExportEvent
from camstudy.participants.journals.journal import now
from camstudy.participants.journals.strays import (
    JOURNAL,
    MARKER,
    REPLACED,
    files_in,
    is_own,
    uid_in,
)
from camstudy.participants.storage.folder import DESCRIPTION, WORKING, DataFolder
from camstudy.participants.storage.recruits import erase_link
from camstudy.participants.storage.sessions import KINDS, Session
from camstudy.participants.upkeep.outputs import exported_as, outputs_with

INCOMING = f"{WORKING}/incoming"
"""Where a merge puts a session together."""

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")


@dataclass
class Erasure:
    """What was found of a person in a data folder, outside their session's own folder."""

    copies: list[Path] = field(default_factory=list)
    """The copies that were erased."""
    doubts: list[str] = field(default_factory=list)
    """Each place that may still hold their data, with the reason."""


def withdraw(folder: DataFolder, participant: str) -> Erasure:
    """Erase a person's session, and any copy of it in the folder. It may be repeated."""
    with folder.reworking(), folder.holding(folder.session(participant).participant):
        session = folder.session(participant)
        check_alone(session)
        remove(folder.path / INCOMING)
        return erase_everywhere(folder, session.path, session.uid)


def check_alone(session: Session) -> None:
    """Refuse to erase a session's folder that has somebody else's journal in it."""
    for file in _strangers(session.path, session.uid):
        raise UserError(
            f"this is another person's session, inside the folder of `{session.participant}`",
            place=str(file),
            remedy="Nothing was erased. Move it out of that folder, with its frames; then repeat.",
        )


def _strangers(path: Path, uid: str) -> list[Path]:
    names = (name for name in files_in(path) if Path(name).name != MARKER)
    # A replaced journal is the session's own, even if the damage was to its `uid`.
    files = (path / name for name in names if not name.startswith(f"{REPLACED}/"))
    return [file for file in files if uid_in(file) not in ("", uid)]


def erase_everywhere(folder: DataFolder, place: Path, uid: str) -> Erasure:
    """Erase a session, and every copy of it that its journal gives away, at any depth.

    The search takes long in a large folder, so that must not be locked.
    """
    _erase(place, uid)
    erase_link(folder.path, place.name)
    found = Erasure()
    for path in list(_entries(folder)):
        if uid and path.parent != place and uid_in(path) == uid:
            _erase_copy(path, place, uid, found)
    folder.announce()
    found.doubts += _doubts(folder, place)
    return found


def _erase(path: Path, uid: str) -> None:
    """Erase a session's files. The withdrawal marker is written first, in case of a crash."""
    if not (path / MARKER).exists():
        write_document(path / MARKER, {"uid": uid, "time": now()})
    for entry in list(path.iterdir()):
        if entry.name != MARKER:
            remove(entry)
    sync_folder(path)


def _erase_copy(file: Path, place: Path, uid: str, found: Erasure) -> None:
    """Erase a copied journal, with as much around it as is surely the same person's."""
    home = file.parent
    names = files_in(home)
    if names == [MARKER]:
        return
    is_session, is_named = file.name in (JOURNAL, MARKER), _is_named_for(home, place.name)
    is_shared = place.is_relative_to(home) or DESCRIPTION in names or _strangers(home, uid)
    if is_shared or not (is_session or is_named):
        if any(map(is_own, set(names) - {file.name})):
            found.doubts.append(f"{home} (their journal lay here, beside other records)")
        remove(file)
        found.copies.append(file)
        return
    found.copies.append(home)
    has_id = is_session and home.parent.name in KINDS and (home.parents[2] / DESCRIPTION).is_file()
    if has_id and (home.name == place.name or not is_named):
        _erase(home, uid)  # The ID stays taken, and a backup needs a marker of its own.
        erase_link(home.parents[2], home.name)
    elif is_named or all(map(is_own, names)):
        # The journal goes last, so that a withdrawal which is cut short finds the rest again.
        for entry in sorted(home.iterdir(), key=lambda entry: entry == file):
            remove(entry)
        remove(home)
    else:
        for name in sorted(filter(is_own, names), key=lambda name: name == file.name):
            remove(home / name)
        found.doubts.append(f"{home} (their session lay here, among files that are kept)")


def _is_named_for(path: Path, participant: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(participant)}(?![^\W_])", path.name))


def _is_clip_log(path: Path) -> bool:
    """Whether a file is the frame log of a clip that was rendered ahead, and so is nobody's."""
    return bool(re.search(r"(^|/)media/frames/[0-9a-f]{32}\.gz$", path.as_posix()))


def _entries(folder: DataFolder) -> Iterator[Path]:
    """Every file and folder in a data folder, apart from its protocols and the history of git."""
    for parent, folders, files in os.walk(folder.path):
        here = Path(parent)
        ours = ("protocols", WORKING) if DESCRIPTION in files else ()
        folders[:] = sorted(name for name in folders if name not in (".git", *ours))
        yield from (here / name for name in (*folders, *sorted(files)))


def _doubts(folder: DataFolder, place: Path) -> Iterator[str]:
    for path in _entries(folder):
        if path.suffix.casefold() in _ARCHIVES and not _is_clip_log(path):
            yield f"{path} (an archive)"
        elif path.is_symlink() and path != place:
            yield f"{path} (a link, which was not followed)"
        elif _is_named_for(path, place.name) and not is_own(f"{path.parent.name}/{path.name}"):
            is_known = uid_in(path / JOURNAL) or (path / MARKER).exists() or is_own(path.name)
            if not is_known and (path.is_file() or files_in(path)):
                yield f"{path} (named like them, but nothing in it says whose it is)"
    for above in (folder.path.resolve(), *folder.path.resolve().parents):
        if (above / ".git").exists():
            yield f"{above / '.git'} (git keeps whatever was committed)"
            break


def stale_outputs(folder: DataFolder, session: Session) -> list[str]:
    """Describe each report, export, pay list and backup with a person's data, in one line each."""
    lines, alias = [], " or ".join(exported_as(folder, session.uid))
    for output in outputs_with(folder, session.uid):
        what = output["event"].replace("_", " ")
        known = alias and output["event"] == ExportEvent.name
        where = f", where {session.participant} is {alias}" if known else ""
        lines.append(f"{what} {output['path']} (made {output['time'][:10]}{where})")
    return lines
