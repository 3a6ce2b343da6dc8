"""Reads JSON as a table: a file of records, as jsPsych saves, and cells that hold an object."""

import json
import math
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.tables.cells import Cell, tidy, whole
from camstudy.core.tables.grid import Line, check_size

_START = re.compile(r'\s*(?:\[\s*[\[{]|\[\s*\]\s*$|\{\s*")')
_CLUTTER = re.compile(r"^(?:```|//).*", re.MULTILINE)
"""Code fences and comment lines."""
_SPACE = re.compile(r"\s*")
_REMEDY = 'Give a list of records, such as [{"participant": "p1", "rt": 400}], or a CSV file.'


def is_json(text: str) -> bool:
    """Whether a file's text begins as a JSON list or object does."""
    return bool(_START.match(_CLUTTER.sub("", text[:100_000])))


def read_records(path: Path, text: str) -> list[Line]:
    """Return a header and a row for each record. Rows are numbered as records, from 1.

    The file holds a list of records, `{"trials": [...]}`, or several of either, one after another.
    """
    records: list[Any] = []
    decoder, text, position = json.JSONDecoder(), _CLUTTER.sub("", text).rstrip(), 0
    while position < len(text):
        space = _SPACE.match(text, position)
        try:
            found, position = decoder.raw_decode(text, space.end() if space else position)
        except (ValueError, RecursionError) as error:
            place = f"{path}:{getattr(error, 'lineno', 1)}"
            raise UserError("this is not valid JSON", place=place, remedy=_REMEDY) from None
        if isinstance(found, dict) and list(found) == ["trials"]:
            found = found["trials"]
        records += found if isinstance(found, list) else [found]
    nested = len(records) == 1 and not text.lstrip().startswith("[")
    if not all(isinstance(record, dict) for record in records) or (
        nested and any(isinstance(value, list | dict) for value in records[0].values())
    ):
        raise UserError("this JSON is not a list of records", place=str(path), remedy=_REMEDY)
    columns = _columns(path, records)
    rows = enumerate(map(list, zip(*columns.values(), strict=True)), 1)
    return [(0, list(columns)), *rows] if columns else []


def fields_of(path: Path, cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Return a column for each field of the cells that hold a JSON object."""
    if not any(isinstance(cell, str) and cell.startswith('{"') for cell in set(cells)):
        return {}
    return _columns(path, [_object(cell) for cell in cells])


def _object(cell: Cell) -> dict[str, Any]:
    try:
        return json.loads(cell) if isinstance(cell, str) and cell.startswith('{"') else {}
    except (ValueError, RecursionError):
        return {}


def _columns(path: Path, records: Sequence[Mapping[str, Any]]) -> dict[str, list[Cell]]:
    names = dict.fromkeys(name for record in records for name in record)
    check_size(path, len(names) * len(records))
    return {name: [_cell(record.get(name)) for record in records] for name in names}


def _cell(value: Any) -> Cell:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        return whole(value) if math.isfinite(value) else None
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        return str(value)
    return tidy(value)
