"""Disk space held back during a session, so that a full disk cannot cost the last answer."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from camstudy.core.files import MEGABYTE

SIZES_MB = {"frames": 8, "journal": 1}

_FULL = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC))


class Reserve:
    """Two filler files, deleted when the disk is full. One is held back for the journal alone."""

    def __init__(self, folder: Path, participant: str) -> None:
        self._paths = {use: folder / f"id-{participant}.{use}-reserve" for use in SIZES_MB}
        self.spent = False

    def fill(self) -> None:
        """Create the filler files, or raise ``OSError`` if there is no room."""
        for use, path in self._paths.items():
            size = SIZES_MB[use] * MEGABYTE
            if path.exists() and path.stat().st_size == size:
                continue
            try:
                with path.open("wb") as file:
                    file.write(os.urandom(size))  # Zeros take no room on a compressing disk.
                    file.flush()
                    os.fsync(file.fileno())
            except OSError:
                path.unlink(missing_ok=True)
                raise
        self.spent = False

    def attempt(self, write: Callable[[], None], *uses: str) -> None:
        """Call the writer. If the disk is full, delete the next named filler file and try again."""
        for use in uses:
            try:
                return write()
            except OSError as error:
                if error.errno not in _FULL:
                    raise
                self.spent = True
                self._paths[use].unlink(missing_ok=True)
        return write()

    def release(self) -> None:
        """Delete the filler files."""
        for path in self._paths.values():
            with suppress(OSError):
                path.unlink()
