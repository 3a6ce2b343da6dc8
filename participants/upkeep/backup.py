"""A data folder as a ZIP archive, made piece by piece while sessions are being written."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from camstudy.participants.counting.slots import STATION
from camstudy.participants.journals.journal import read_journal
from camstudy.participants.journals.strays import JOURNAL, files_in, named_frames
from camstudy.participants.storage.folder import DESCRIPTION, SERVED, UNUSED, DataFolder
from camstudy.participants.storage.recruits import RECRUITS
from camstudy.participants.storage.registration import REGISTRATION
from camstudy.participants.storage.sessions import is_oversized
from camstudy.participants.upkeep.outputs import EXPORT_IDS, OUTPUTS

_FILES = (
    DESCRIPTION,
    ".gitattributes",
    ".gitignore",
    STATION,
    REGISTRATION,
    OUTPUTS,
    EXPORT_IDS,
    SERVED.format("real"),
    SERVED.format("pilot"),
)
_FOLDERS = ("protocols", UNUSED, RECRUITS)
_PIECE_BYTES = 1 << 20


class _Outlet(io.RawIOBase):
    """Holds what the archive has written, until it is taken."""

    def __init__(self) -> None:
        self.pending = bytearray()

    def write(self, data: Any) -> int:
        self.pending += data
        return len(data)

    def take(self) -> bytes:
        taken, self.pending = bytes(self.pending), bytearray()
        return taken


def backup(folder: DataFolder) -> Iterator[bytes]:
    """Yield an archive of the records, without the secret and the prepared clips.

    It needs no room on the disk, so it works when that is full.
    """
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in _contents(folder):
            name = f"{folder.study}/{path.relative_to(folder.path).as_posix()}"
            if content is not None:
                archive.writestr(name, content)
                continue
            # A file may be absent, or have been erased by a withdrawal since it was listed.
            with (
                suppress(FileNotFoundError),
                path.open("rb") as source,
                archive.open(name, "w", force_zip64=True) as entry,
            ):
                while piece := source.read(_PIECE_BYTES):
                    entry.write(piece)
                    if len(outlet.pending) > _PIECE_BYTES:
                        yield outlet.take()
    yield outlet.take()


def _contents(folder: DataFolder) -> Iterator[tuple[Path, bytes | None]]:
    """Yield each file, with its content where that has been read already."""
    for _, place in folder.places():
        # Frames that are newer than the journal as it is read here must stay behind.
        names = set(files_in(place)) - {JOURNAL}
        with suppress(FileNotFoundError):
            if is_oversized(place / JOURNAL):
                yield from ((place / name, None) for name in files_in(place))
                continue
            yield place / JOURNAL, (content := (place / JOURNAL).read_bytes())
            named = named_frames(read_journal(place / JOURNAL, content).events)
            names |= named.intersection(files_in(place))
        yield from ((place / name, None) for name in sorted(names))
    yield from ((folder.path / name, None) for name in _FILES)
    for inner in (folder.path / name for name in _FOLDERS):
        yield from ((inner / name, None) for name in files_in(inner))
