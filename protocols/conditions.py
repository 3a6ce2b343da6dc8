"""Conditions files: one row for each kind of trial, as PsychoPy has them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.tables import loose, read_table
from camstudy.protocols.factors import Levels
from camstudy.protocols.names import RESERVED


def column_for(name: str) -> str:
    """A column's name in the results, where camstudy may have its own of that name."""
    return f"{name}_given" if name in RESERVED else name


def read_conditions(path: Path, spellings: Iterable[str]) -> tuple[list[Levels], list[str]]:
    """The rows, and any warnings. A header takes the spelling that the protocol has for it."""
    table = read_table(path)
    if not len(table):
        raise UserError("there are no conditions", place=str(path), remedy="Add a row for each.")
    spelt = {loose(name): name for name in sorted(spellings) if name not in table.columns}
    exact = set(spellings)
    names = {c: c if c in exact else spelt.get(loose(c), c) for c in table.columns}
    rows: list[Levels] = [{column_for(names[c]): v for c, v in row.items()} for row in table.rows]
    return rows, list(table.notes)


def cell_value(cell: Any) -> Any:
    """What a cell gives to a parameter: ``[1, 2]`` is a list, and other text stays as it is."""
    if isinstance(cell, str) and cell.startswith("["):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            pass
    return cell
