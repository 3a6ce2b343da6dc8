"""Results that are slow to work out, kept between runs.

The cache only saves time. It may be deleted, and where it cannot be written the work is repeated.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from camstudy.core.files import sha256_of

SMALL_BYTES = 64 * 1024
"""A file up to this size is hashed as quickly as its hash is looked up."""
SETTLED_S = 3.0
"""Some drives stamp files only every two seconds, so a newer file could still change unseen."""


def cache_folder() -> Path:
    """The user's cache folder, or the one under ``CAMSTUDY_HOME``. It may not exist yet."""
    home = os.environ.get("CAMSTUDY_HOME")
    return Path(home, "cache") if home else user_cache_path("camstudy", appauthor=False)


def remembered(key: list[Any], work_out: Callable[[], Any]) -> Any:
    """Return the JSON data kept under ``key``, or else what ``work_out`` gives, and keep that."""
    name = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    entry = Path(cache_folder(), name[:2], f"{name[2:34]}.json")
    with suppress(OSError, ValueError):
        return json.loads(entry.read_bytes())[0]
    value = work_out()
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        # A list that a crash has cut off does not parse, so it is never mistaken for a result.
        entry.write_text(json.dumps([value]))
    return value


def file_stamp(path: Path) -> tuple[int, ...]:
    """What the file system knows of a file that changes when its content does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def content_hash(path: Path) -> str:
    """Return a file's SHA-256. A large file is read again only if it has changed."""
    size, modified_ns, *_ = stamp = file_stamp(path)
    if size <= SMALL_BYTES or abs(time.time() - modified_ns / 1e9) < SETTLED_S:
        return sha256_of(path)
    return str(remembered(["sha256", os.path.abspath(path), stamp], lambda: sha256_of(path)))


def code_hash(sources: Iterable[Path]) -> str:
    """A digest of source files, whatever their order and line ends."""
    texts = (path.read_bytes().replace(b"\r\n", b"\n") for path in sources)
    return hashlib.sha256(b"".join(sorted(hashlib.sha256(x).digest() for x in texts))).hexdigest()
