"""Reading users' text files, and writing files that are never left half written."""

import codecs
import hashlib
import io
import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from camstudy.core.errors import UserError, suggest

MEGABYTE = 1_000_000
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_RETRY_WAITS_S = (0.05, 0.1, 0.2, 0.4, 0.8)
_NAMES = {"ascii": "utf-8", "cp1252": "windows-1252"}


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """Read a file's bytes. Raises ``UserError`` if it is missing, unreadable or too large."""
    try:
        if path.stat().st_size > limit_mb * MEGABYTE:
            raise UserError(
                f"the file is larger than the limit of {limit_mb} MB",
                place=str(path),
                remedy="Check that it is the right file, or split it.",
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise missing_file(path) from None
    except OSError as error:
        reason = "it is a folder" if path.is_dir() else error.strerror
        raise UserError(
            f"cannot read it: {reason}", place=str(path), remedy="Name a file that you may read."
        ) from None


def missing_file(path: Path) -> UserError:
    """Make the error for a missing file, suggesting a similar name from the same folder."""
    near = sorted(p.name for p in path.parent.iterdir()) if path.parent.is_dir() else []
    guess = suggest(path.name, near)
    remedy = guess if guess.endswith("?") else "Check the name and the folder."
    return UserError("there is no such file", place=str(path), remedy=remedy)


def decode(
    data: bytes, path: Path, expected: str = "text", max_garble: float = 2.0
) -> tuple[str, str]:
    """Decode a user's file. Returns its text and the name of its encoding.

    ``expected`` names what the file should have been, in the error for one that is refused.
    ``max_garble`` limits charset-normalizer's score of how garbled a Windows-1252 reading looks.
    """
    from charset_normalizer import from_bytes

    # The default threshold refuses short files that are rich in accents or symbols, and `best()`
    # reads some valid UTF-8, such as a cell with an arrow, as Windows-1252.
    matches = from_bytes(data.removeprefix(codecs.BOM_UTF8), cp_isolation=ENCODINGS, threshold=2.0)
    match = min(
        matches,
        key=lambda m: (m.encoding not in ENCODINGS[:2], m.encoding != "cp1252"),
        default=None,
    )
    if match is None or (match.encoding == "cp1252" and match.chaos > max_garble):
        raise UserError(
            f"this is not {expected} in UTF-8, UTF-16 or Windows-1252",
            place=str(path),
            remedy="Check that it is the right file, and save or export it as UTF-8.",
        )
    return str(match).lstrip("\ufeff"), _NAMES.get(match.encoding, match.encoding.replace("_", "-"))


def encoding_doubts(path: Path, text: str, encoding: str, remedy: str) -> list[str]:
    """Warn of text that was read as Windows-1252, which turns other code pages into gibberish."""
    word = encoding == "windows-1252" and re.search(r"\w{0,20}[^\0-\x7f]+\w{0,20}", text)
    doubt = f"{path}: this is not UTF-8, and was read as Windows-1252."
    return [f"{doubt} Is `{word[0][:40]}` right? {remedy}"] if word else []


def read_text(path: Path, limit_mb: int, notes: list[str] | None = None) -> str:
    """Read a user's text file, with ``\\n`` as its line ending. Any warning goes into ``notes``."""
    text, encoding = decode(read_bytes(path, limit_mb), path)
    if notes is not None:
        notes += encoding_doubts(path, text, encoding, "Save it as UTF-8, as a new study must.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: Path, content: bytes | str) -> None:
    """Write and sync a file, so that a crash leaves either the old content or the new."""
    data = content.encode() if isinstance(content, str) else content
    _replace(path, io.BytesIO(data), f".{path.name}.{os.getpid()}.partial")


def copy_file(source: Path, target: Path) -> None:
    """Copy and sync a file of any size, so that a crash leaves all of it or none."""
    with source.open("rb") as original:
        # The name is the same in every process, so a second try overwrites what a killed one left.
        _replace(target, original, f".{target.name}.partial")


def _replace(path: Path, content: BinaryIO, partial_name: str) -> None:
    """Write a file beside ``path``, which takes its place once it is whole and synced."""
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(partial_name)
    try:
        with partial.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        move(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def move(source: Path, target: Path) -> None:
    """Rename a file or folder, waiting out the brief hold of a virus scanner or a sync service."""
    for wait_s in _RETRY_WAITS_S:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(wait_s)
    return os.replace(source, target)


def replace_together(stage: Path, out: Path, new: Sequence[str], old: Sequence[str] = ()) -> None:
    """Move the ``new`` entries of ``stage`` into ``out``, and the ``old`` ones out; or do nothing.

    Windows cannot move a file that a program has open, so all that is in the way is moved aside
    first, into ``stage``. The first new entry is the last to leave and the first to arrive.
    """
    leaving = [name for name in dict.fromkeys([*old, *reversed(new)]) if (out / name).exists()]
    steps = [(name, out / name, stage / f".old-{n}") for n, name in enumerate(leaving)]
    steps += [(name, stage / name, out / name) for name in new]
    for done, (name, source, target) in enumerate(steps):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            move(source, target)
        except BaseException as error:
            for _, was, now in reversed(steps[:done]):
                move(now, was)
            if not isinstance(error, OSError):
                raise
            raise UserError(
                f"this cannot be replaced ({error.strerror}), so the earlier files all stay",
                place=str(out / name),
                remedy="Close it in any program that has it open, such as Excel, and try again.",
            ) from None


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make a folder's list of names durable. Windows has no such call, and needs none."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        except OSError:
            pass  # Some network and FAT drives cannot sync a folder.
        finally:
            os.close(handle)


def sha256_of(path: Path) -> str:
    """Return a file's SHA-256 hash in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
