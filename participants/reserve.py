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
    """Two files to delete when room is needed. Frames may not use up the journal's."""

    def __init__(self, folder: Path, participant: str) -> None:
        self._paths = {use: folder / f"id-{participant}.{use}-reserve" for use in SIZES_MB}
        self.spent = False

    def fill(self) -> None:
        """Take the space, or raise ``OSError``."""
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
        """Write. While the disk is full, give up one more of the files named and try again."""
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
        """Give the space back."""
        for path in self._paths.values():
            with suppress(OSError):
                path.unlink()
