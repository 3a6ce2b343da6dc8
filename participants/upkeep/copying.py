"""Bringing one copy of a session up to date from others, without losing a byte of any."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.files import copy_file, sha256_of, write_atomic
from camstudy.participants.journals.journal import add_events, read_journal, set_aside
from camstudy.participants.journals.strays import (
    DECISIONS,
    JOURNAL,
    REPLACED,
    files_in,
    is_frames,
    named_frames,
    other_journals,
)
from camstudy.participants.storage.sessions import Session
from camstudy.participants.storage.versions import keep_replaced, marked


@dataclass
class CopyOutcome:
    """What bringing a session up to date did."""

    changed: bool = False
    repaired: bool = False
    notes: list[str] = field(default_factory=list)


def furthest(copies: Sequence[Session]) -> Session:
    """The copy of a session with the most events. Among equals, the first that is sound."""
    return max(copies, key=lambda c: (len(read_journal(c.path / JOURNAL).events), not c.damage))


def can_repair(damaged: Session, sound: Session) -> bool:
    """Whether a sound copy holds all that can still be read of a damaged one."""
    if sound.damage or read_journal(damaged.path / DECISIONS).damage:
        return False
    names, whole = files_in(damaged.path), read_journal(sound.path / JOURNAL).events
    if not damaged.uid:
        # Only its frames can tell whose session this is.
        frames = list(filter(is_frames, names))
        if not frames or not all(_same(damaged.path / n, sound.path / n) for n in frames):
            return False
    for path in (damaged.path / JOURNAL, *other_journals(damaged.path, names)):
        journal, remaining = read_journal(path), iter(whole)
        enough = len(whole) >= len(journal.events) + len(journal.damage)
        if not (enough or sound.progress == "finished"):
            return False
        if not all(event in remaining for event in journal.events):
            return False
    return True


def bring_up_to_date(place: Path, here: Session | None, others: Sequence[Session]) -> CopyOutcome:
    """Add what a session's folder lacks, the journal last, so that it names no missing frames."""
    outcome = CopyOutcome()
    source = furthest([here, *others] if here else others)
    # The source may be in a session. Frames newer than the journal read here must stay behind.
    names = {copy.path: set(files_in(copy.path)) for copy in others}
    journal = source.path / JOURNAL
    content = journal.read_bytes() if source is not here and journal.exists() else None
    if source is not here:
        named = named_frames(read_journal(journal, content).events)
        names[source.path] |= named.intersection(files_in(source.path))
    for copy in sorted(others, key=lambda copy: copy is not source):
        outcome.changed |= add_events(place / DECISIONS, copy.decisions) > 0
        for name in sorted(names[copy.path] - {JOURNAL, DECISIONS}):
            _bring_file(copy.path, place, name, outcome)
    if content is not None:
        _bring_journal(content, place / JOURNAL, outcome)
        outcome.repaired |= bool(here and here.damage and outcome.changed and not source.damage)
    return outcome


def _bring_file(source: Path, place: Path, name: str, outcome: CopyOutcome) -> None:
    theirs, ours = source / name, place / name
    if _same(theirs, ours):
        return
    if is_frames(name) and not _is_readable(theirs):
        spared = ours.exists() and _is_readable(ours)
        remedy = "The copy here is sound: merge this folder back to repair it."
        remedy = remedy if spared else "Merge a backup that has it whole."
        outcome.notes.append(f"{theirs}: this frames file is damaged\n  {remedy}")
        if spared:
            return
    elif is_frames(name) and ours.exists() and not _is_readable(ours):
        keep_replaced(ours, place / REPLACED)
        copy_file(theirs, ours)
        outcome.changed = outcome.repaired = True
        return
    # Where nothing tells which of two files is right, both are kept.
    target = marked(theirs, ours.parent) if ours.exists() else ours
    if not target.exists():
        copy_file(theirs, target)
        outcome.changed = True
    if target != ours:
        outcome.notes.append(
            f"{theirs} differs from {ours}, so it is kept beside it as {target.name}\n"
            "  Decide which is right, and give both data folders that one."
        )


def _bring_journal(content: bytes, path: Path, outcome: CopyOutcome) -> None:
    def is_redundant() -> bool:
        return content.replace(b"\r\n", b"\n").startswith(path.read_bytes().replace(b"\r\n", b"\n"))

    if path.exists():
        if path.read_bytes() == content:
            return
        if not is_redundant():
            set_aside(read_journal(path))
        if not is_redundant():
            keep_replaced(path, path.parent / REPLACED)
    write_atomic(path, content)
    outcome.changed = True


def _same(one: Path, other: Path) -> bool:
    return other.is_file() and sha256_of(one) == sha256_of(other)


def _is_readable(path: Path) -> bool:
    from camstudy.participants.journals.frames import read_table

    try:
        read_table(path)
    except UserError:
        return False
    return True
