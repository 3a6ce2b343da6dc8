"""One version of a protocol, as it is stored with the records."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from camstudy.core.files import sha256_of
from camstudy.protocols.protocol import Protocol


@dataclass(frozen=True)
class Snapshot:
    """A protocol, every file that it names, and its kinds' parameters with their defaults."""

    protocol: Protocol
    files: dict[Path, str]
    resolved: dict[str, Any]
    hash: str
    """Of the protocol's data and its files' content. Comments, layout and folder do not count."""


def take_snapshot(protocol: Protocol, resolved: dict[str, Any]) -> Snapshot:
    """The snapshot, once every kind has been checked and so has named its files."""
    files = {path: sha256_of(path) for path in sorted(protocol.files.named)}
    # The order of keys stays: that of factors and options is part of the design.
    content = json.dumps([protocol.document.data, sorted(files.values())], separators=(",", ":"))
    return Snapshot(protocol, files, resolved, hashlib.sha256(content.encode()).hexdigest())
