"""Append-only JSON Lines files, which a crash can tear only at the end."""

import codecs
import json
import math
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from camstudy.core.errors import UserError
from camstudy.core.files import read_bytes, sync_folder, write_atomic
from camstudy.participants.journals.event_values import check_values
from camstudy.participants.journals.events import AnswerEvent, Event, TrialEvent, undeclared

LIMIT_MB = 500
_APPENDING = os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0)
_UNIQUE = (TrialEvent.name, AnswerEvent.name)
"""Events whose line would count twice in the results if it were repeated."""


def now() -> str:
    """Return the current time in UTC as ISO 8601 text, which sorts in time order."""
    return datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def plain(value: Any) -> Any:
    """Convert a value to strict JSON data. A number that is not finite becomes null."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    # An answer must not be lost to an odd value beside it, so the last resort is its text.
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def encode(event: Event) -> bytes:
    """Encode an event as one line of UTF-8 JSON."""
    text = json.dumps(plain(event), ensure_ascii=False, separators=(",", ":"))
    return f"{text}\n".encode("utf-8", "backslashreplace")


@dataclass
class Journal:
    """The events read from a journal file, and any lines that could not be read."""

    path: Path
    events: list[Event] = field(default_factory=list)
    damage: list[UserError] = field(default_factory=list)
    """An error for each line that cannot be read, other than a torn last one."""
    torn: bytes = b""
    """The last line, if its writing was cut short."""
    torn_line: int = 0

    def whole(self) -> list[Event]:
        """Return the events, or raise the error of the first damaged line."""
        if self.damage:
            raise self.damage[0]
        return self.events

    def notes(self) -> list[str]:
        """List warnings about a torn last line and about undeclared events and keys."""
        notes = []
        if self.torn:
            why = "the last line was cut short while it was being written, and is set aside"
            notes.append(f"{self.path}:{self.torn_line}: {why}")
        if unknown := dict.fromkeys(name for event in self.events for name in undeclared(event)):
            notes.append(
                f"{self.path}: this camstudy does not know {', '.join(unknown)}. The file keeps "
                "everything, but results and exports leave that out. Install a newer camstudy."
            )
        return notes


def read_journal(path: Path, data: bytes | None = None) -> Journal:
    """Read a journal, or the bytes already taken from it. A missing file has no events."""
    journal = Journal(path)
    if data is None:
        data = read_bytes(path, LIMIT_MB) if path.exists() else b""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        journal.damage.append(_damaged(path, 1, "it was saved as UTF-16, and must be UTF-8"))
        return journal
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    seen: dict[bytes, int] = {}
    for number, line in enumerate(lines, 1):
        if not (content := line.strip()):
            continue
        try:
            event = _event(content)
        except ValueError as error:
            # A crash leaves the start of a line; a power cut can also leave zeros in it.
            if number == len(lines) and _is_torn(line):
                journal.torn, journal.torn_line = line, number
            else:
                journal.damage.append(_damaged(path, number, str(error)))
            continue
        if event["event"] in _UNIQUE and seen.setdefault(content, number) != number:
            journal.damage.append(_damaged(path, number, f"it repeats line {seen[content]}"))
        else:
            journal.events.append(event)
    return journal


def _is_torn(line: bytes) -> bool:
    if b"\0" in line:
        return True
    if line.endswith((b"\n", b"\r")):
        return False
    with suppress(ValueError, RecursionError):
        json.JSONDecoder().raw_decode(line.decode("utf-8", "replace").lstrip())
        return False  # It holds a whole value, so something else is wrong with it.
    return True


def _parse(line: bytes) -> Any:
    with suppress(ValueError):
        return from_json(line)  # Nearly three times as fast, but it refuses a lone surrogate.
    try:
        return json.loads(line.decode("utf-8"))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise ValueError("it is not one complete JSON object") from None


def _event(line: bytes) -> Event:
    event = _parse(line)
    if not isinstance(event, dict) or not isinstance(event.get("event"), str):
        raise ValueError("it names no `event`")
    check_values(event, line)
    return event


def _damaged(path: Path, line: int, why: str) -> UserError:
    return UserError(
        f"this line is damaged: {why}",
        place=f"{path}:{line}",
        remedy="Merge a backup into this data folder, or mend the line in a text editor.",
    )


def set_aside(journal: Journal) -> None:
    """Move a torn last line to a file of its own, so that the journal can grow again."""
    if not journal.torn:
        return
    path = journal.path
    stem = f"{path.stem}.torn-{journal.torn_line}"
    names = (path.with_name(f"{stem}{f'-{n}' if n > 1 else ''}.txt") for n in count(1))
    kept = next(one for one in names if not one.exists() or one.read_bytes() == journal.torn)
    write_atomic(kept, journal.torn)
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size - len(journal.torn))
        os.fsync(file.fileno())


def append_line(path: Path, line: bytes, *, sync: bool = True, create: bool = True) -> None:
    """Add a line and wait until it is on the disk. If that fails, the file is as it was.

    Without ``create``, a missing file raises ``FileNotFoundError``.
    """
    # No file object: in a busy server, each of its system calls waits for the interpreter again.
    handle = os.open(path, _APPENDING | os.O_CREAT if create else _APPENDING, 0o666)
    try:
        if size := os.lseek(handle, 0, os.SEEK_END):
            os.lseek(handle, size - 1, os.SEEK_SET)
            if os.read(handle, 1) != b"\n":
                line = b"\n" + line
        try:
            while line:
                line = line[os.write(handle, line) :]
            if sync:
                _sync(handle)
        except BaseException:
            with suppress(OSError):
                os.ftruncate(handle, size)
            raise
    finally:
        os.close(handle)
    if sync and not size:
        sync_folder(path.parent)


def _sync(handle: int) -> None:
    os.fsync(handle)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # There, fsync leaves the data in the drive's own cache.
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def add_events(path: Path, events: Iterable[Event]) -> int:
    """Append the events that a small log does not have yet, and return how many there were."""
    journal = read_journal(path)
    new = [event for event in map(plain, events) if event not in journal.events]
    if new:
        path.parent.mkdir(parents=True, exist_ok=True)
        set_aside(journal)
        append_line(path, b"".join(map(encode, new)))
    return len(new)
