"""Recognising a text file whose line ends were changed, as git does with ``core.autocrlf``."""

import hashlib
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from camstudy.protocols.snapshot import Snapshot, snapshot_with

_BINARY_TEST_BYTES = 8000
"""Git takes a file for binary, and leaves it alone, if there is a zero byte among the first."""


def line_end_variants(path: Path) -> dict[str, bytes]:
    """A text file's content with LF and with CRLF, by its SHA-256. A binary file has none."""
    with path.open("rb") as file:
        if b"\0" in file.read(_BINARY_TEST_BYTES):
            return {}
    unix = path.read_bytes().replace(b"\r\n", b"\n")
    return {hashlib.sha256(one).hexdigest(): one for one in (unix, unix.replace(b"\n", b"\r\n"))}


def matched_to_known(snapshot: Snapshot, known: Iterable[tuple[str, Collection[str]]]) -> Snapshot:
    """Give a snapshot the identity of the first known version that differs only in line ends.

    Each known version is its hash, and the hashes of its files.
    """
    variants = cache(lambda path: list(line_end_variants(path)))
    for hash, digests in known:
        if hash == snapshot.hash:
            break
        wanted = set(digests)
        files = {
            path: own if own in wanted else next((d for d in variants(path) if d in wanted), own)
            for path, own in snapshot.files.items()
        }
        if (same := snapshot_with(snapshot.protocol, files, snapshot.resolved)).hash == hash:
            return same
    return snapshot
