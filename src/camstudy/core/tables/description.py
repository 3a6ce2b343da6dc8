"""Describes how a table file was read, for ``camstudy inspect``."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.tables.cells import Cell, as_text
from camstudy.core.tables.table import read_table

_EXAMPLES = 4


def describe(path: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Describe a table's format, columns and rows. ``overrides`` are options of the reader.

    The rows are an iterator, since they are large and only JSON shows them.
    """
    if overrides.get("decimal", ".") not in (".", ","):
        raise UserError(f"`{overrides['decimal']}` is no decimal mark", remedy="Give . or ,")
    table = read_table(path, **overrides)
    table.unpack()
    contents = [_contents(name, table.values(name)) for name in table.columns]
    cells = zip(*map(table.values, table.columns), strict=True)
    return table.form | {
        "n_rows": len(table),
        "n_columns": len(table.columns),
        "columns": table.columns,
        "empty_columns": [column["column"] for column in contents if not column["filled"]],
        "contents": contents,
        "notes": table.notes,
        "rows": (dict(zip(table.columns, row, strict=True)) for row in cells),
    }


def _contents(name: str, cells: list[Cell]) -> dict[str, Any]:
    filled = [cell for cell in cells if cell is not None]
    distinct = list(dict.fromkeys(filled))
    numbers = [cell for cell in distinct if not isinstance(cell, str | bool)]
    if numbers:
        kind = "number"
        values = " to ".join(dict.fromkeys(f"{end(numbers):.10g}" for end in (min, max)))
    else:
        kind = "empty" if not filled else "text" if isinstance(filled[0], str) else "true/false"
        values = ", ".join(as_text(cell)[:30] for cell in distinct[:_EXAMPLES])
        values += ", …" if len(distinct) > _EXAMPLES else ""
    counts = {"filled": len(filled), "distinct": len(distinct)}
    return {"column": name, "type": kind, **counts, "values": values}
