"""The record that a protocol was frozen, and of each amendment since."""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.params import Files
from camstudy.participants.journals.events import AmendedEvent, FrozenEvent
from camstudy.participants.journals.journal import read_journal
from camstudy.protocols.defaults import FROZEN_BY
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.shipped import find_protocol, is_shipped, shipped

REGISTRATION = "freeze.jsonl"
"""The record's file name in a data folder. Beside a protocol it is ``NAME.freeze.jsonl``."""


@dataclass(frozen=True)
class FreezeEntry:
    """A freeze, or an amendment."""

    number: int
    """0 for the freeze."""
    time: str
    hash: str
    reason: str
    """Why the protocol was amended; empty for the freeze."""
    changed: list[str]
    """The sections and files that changed since the previous entry."""
    pieces: dict[str, str]
    """The SHA-256 of each section of the protocol and of each of its files."""
    camstudy: str = ""
    """The release that wrote it."""


def read_entries(path: Path) -> list[FreezeEntry]:
    """Read the entries of a freeze record, oldest first."""
    record = read_journal(path).whole()
    events = FrozenEvent.among(record) + AmendedEvent.among(record)
    # Stations that each froze the same protocol have made one entry, dated by the first.
    first: dict[tuple[int, str], FreezeEntry] = {}
    for e in sorted(events, key=lambda e: (e["number"], e["time"])):
        entry = FreezeEntry(
            **{key: e[key] for key in FrozenEvent.needs}, camstudy=e.get("camstudy", "")
        )
        first.setdefault((entry.number, entry.hash), entry)
    return list(first.values())


def contradicts(own: list[FreezeEntry], kept: list[FreezeEntry]) -> bool:
    """Whether two freeze records give different protocol versions for the same entry."""
    numbers, known = {entry.number for entry in kept}, {(e.number, e.hash) for e in kept}
    return any(e.number in numbers and (e.number, e.hash) not in known for e in own)


def rival_record(record: Path, protocol: Path, data: Path) -> UserError:
    """Build the error for a freeze record that contradicts the one in a data folder."""
    return UserError(
        f"this record contradicts the one in {data}: the study was frozen or amended twice, "
        "with different protocols",
        place=str(record),
        remedy="Delete this file, and record the change: "
        f'camstudy freeze {protocol} --amend "why" --data {data}\n'
        "  If nobody has taken part yet, you can begin a new data folder instead.",
    )


def as_frozen(reference: str | Path) -> Files:
    """The ``Files`` with which a protocol loads with the defaults that it was frozen with."""
    path = find_protocol(reference)
    entries = read_entries(_beside(path, REGISTRATION))
    kept = FROZEN_BY.get(entries[0].camstudy, {}) if entries else {}
    return Files(path.parent, defaults=deepcopy(kept))


def beside(protocol: Protocol, ending: str = REGISTRATION) -> Path:
    """Where a protocol's record goes: next to it, or for a shipped study in the current folder."""
    path = protocol.path
    if type(protocol.files) is not Files:  # A shipped study goes on from its stored copy.
        path = shipped().get(path.stem, path)
    return _beside(path, ending)


def _beside(path: Path, ending: str) -> Path:
    return (Path() if is_shipped(path) else path.parent) / f"{path.stem}.{ending}"
