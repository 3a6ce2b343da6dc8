"""Write a results folder, replacing the last run's files and leaving all others alone."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.files import remove, replace_together, write_atomic
from camstudy.participants.storage.folder import check_outside_records

MANIFEST = ".camstudy-{}.json"
"""Lists the files of a command's last run: the only ones that it ever replaces or removes."""

_OWN_NAME = re.compile(r"(?:(?:tables|figures)/)?\w[\w.-]*")


def check_folder(out: Path, command: str, names: list[str]) -> set[str]:
    """Return the last run's files. Refuse if writing ``names`` would overwrite any other."""
    check_outside_records(out, "Give --out a folder outside it.")
    if out.exists() and not out.is_dir():
        raise UserError("this is a file", place=str(out), remedy="Give --out a folder.")
    own: set[str] = set()
    with suppress(OSError, ValueError, TypeError, KeyError):
        listed = json.loads((out / MANIFEST.format(command)).read_bytes())["files"]
        own = {name for name in listed if _OWN_NAME.fullmatch(name)}
    for name in names:
        if name not in own and (out / name).exists():
            raise UserError(
                "this file was not written by an earlier run, and would be overwritten",
                place=str(out / name),
                remedy="Move it away, or give --out another folder.",
            )
    return own


def write_folder(out: Path, command: str, files: Mapping[str, str | bytes]) -> None:
    """Replace the last run's files with these: all of them or, if one is in use, none."""
    own = check_folder(out, command, list(files))
    # Listed before they exist, so that a run that is cut short leaves nothing unaccounted for.
    _list(out, command, own | files.keys())
    stage = out / f".partial-{command}"
    remove(stage)
    try:
        for name, content in files.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_bytes(content.encode() if isinstance(content, str) else content)
        replace_together(stage, out, list(files), sorted(own - files.keys()))
    finally:
        remove(stage)
    _list(out, command, set(files))


def _list(out: Path, command: str, names: set[str]) -> None:
    write_atomic(
        out / MANIFEST.format(command), json.dumps({"files": sorted(names)}, indent=1) + "\n"
    )
