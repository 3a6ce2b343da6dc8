"""The small JSON files of a data folder, each of which states its format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.files import read_text, write_atomic
from camstudy.participants.journals.journal import plain

FORMAT = 1
"""The data format that this release writes. It also reads all earlier formats."""


def check_format(number: int, place: str) -> None:
    """Raise an error if the data format is newer than this release can read."""
    if number > FORMAT:
        raise UserError(
            f"this is in data format {number}, and this camstudy reads up to format {FORMAT}",
            place=place,
            remedy="Install a newer camstudy. Nothing was changed.",
        )


def read_document(path: Path, **needs: type) -> dict[str, Any]:
    """Read a JSON object, and check that it has the named keys with the given types."""
    remedy = "Put the file back from a backup."
    try:
        data = json.loads(read_text(path, 100))
    except json.JSONDecodeError as error:
        place = f"{path}:{error.lineno}"
        raise UserError(f"this file is damaged: {error.msg}", place=place, remedy=remedy) from None
    for key, kind in {"format": int, **needs}.items():
        if not isinstance(data, dict) or not isinstance(data.get(key), kind):
            message = f"this file is damaged: `{key}` is missing or of the wrong type"
            raise UserError(message, place=str(path), remedy=remedy)
        check_format(data["format"], str(path))
    return dict(data)


def write_document(path: Path, data: Mapping[str, Any]) -> None:
    """Write a JSON object atomically, with the format number added."""
    text = json.dumps({"format": FORMAT, **plain(data)}, ensure_ascii=False, indent=1)
    write_atomic(path, f"{text}\n".encode("utf-8", "backslashreplace"))
