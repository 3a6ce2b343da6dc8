"""Finds the table among a file's rows: its header, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Sequence

from camstudy.core.errors import UserError
from camstudy.core.tables.cells import GAPS, Cell, as_text, is_number, loose
from camstudy.core.tables.grid import HEADER_WITHIN, Grid, Line

_SAMPLE_ROWS = 200
_UNIT = re.compile(
    r"[(\[].*[)\]]|(?:[mµun]?s|sec|seconds?|min|h|[kcm]?m|met(?:re|er)s?|deg|degrees?|°|rad|"
    r"radians?|hz|%|px|kg|g|years?|units?|count|n|-)(?:/\w+)?",
    re.IGNORECASE,
)
_IMPORT_ID = re.compile(r"\{\s*[\"']ImportId[\"']")


def split_header(grid: Grid, names: Sequence[str]) -> tuple[list[str], list[Line]]:
    """Return the column names and the data rows. An unnamed column gets an empty name."""
    _drop_qualtrics_headers(grid)
    start = _header_index(grid.lines)
    line, cells = grid.lines[start]
    if start:
        grid.notes.append(f"{grid.place}:{line}: the table starts here; what is above is left out")
    if all(is_number(cell) for cell in cells if cell is not None):
        if len(names) == len(cells):
            return list(names), grid.lines[start:]
        expected = f", or give each row these {len(names)}: {' '.join(names)}" if names else ""
        raise UserError(
            "the table has no header: its first row holds only numbers",
            place=f"{grid.place}:{line}",
            remedy=f"Add a row that names the columns{expected}.",
        )
    grid.form["header_line"] = line
    header = [" ".join(as_text(cell).split()) for cell in cells]
    return header, _data_rows(grid, cells, grid.lines[start + 1 :])


def _filled(cells: list[Cell]) -> set[int]:
    return {index for index, cell in enumerate(cells) if cell is not None}


def _at(cells: list[Cell], index: int) -> Cell:
    return cells[index] if index < len(cells) else None


def _header_index(lines: list[Line]) -> int:
    """Find the header: the first row that names the columns, skipping titles and group headings."""
    rows = [cells for _, cells in lines[:_SAMPLE_ROWS]]
    widest = max(len(_filled(row)) for row in rows)
    wide = [i for i, row in enumerate(rows) if len(_filled(row)) >= min(2, widest)]
    uses = Counter(column for i in wide for column in _filled(rows[i]))
    common = {column for column, count in uses.items() if 2 * count > len(wide)}
    first = next(i for i in wide if 2 * len(_filled(rows[i])) >= len(common))
    for index in (i for i in wide if first <= i < HEADER_WITHIN):
        filled = _filled(rows[index])
        # R and pandas leave the column of row names unnamed.
        names_all = common - filled <= ({min(common)} if common and index == first else set())
        if names_all and (index == first or _only_names(rows[index], rows[index + 1 :])):
            return index + _is_group_heading(rows[index:])
    return first


def _only_names(row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether a row holds only distinct words, none of which recurs in the column below it."""
    named = {index: row[index] for index in _filled(row)}
    return len(set(named.values())) == len(named) and all(
        isinstance(name, str)
        and name not in GAPS
        and not is_number(name)
        and all(_at(other, index) != name for other in below)
        for index, name in named.items()
    )


def _is_group_heading(rows: list[list[Cell]]) -> bool:
    """Whether the first row has a gap or a repeat, and the second is the real header."""
    if len(rows) < 3 or not _only_names(rows[1], rows[2:]) or _is_units(rows[1], rows[2:]):
        return False
    heads = [_at(rows[0], index) for index in _filled(rows[1])]
    return len(set(heads) - {None}) < len(heads) and any(map(is_number, rows[2]))


def _is_units(row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether a row holds only units, with at least one of them above numbers."""
    units = {index: as_text(row[index]) for index in _filled(row)}
    if all(set(unit) <= set("-:") for unit in units.values()):
        return True  # Dashes stand for no unit, or underline the header.
    above_numbers = [
        unit not in GAPS and not is_number(unit) and all(is_number(_at(r, i)) for r in below[:5])
        for i, unit in units.items()
    ]
    if not below or not any(above_numbers):
        return False
    has_gaps = bool(set.intersection(*map(_filled, below[:5])) - set(units))
    return all(map(_UNIT.fullmatch, units.values())) or (has_gaps and all(above_numbers))


def _data_rows(grid: Grid, header: list[Cell], lines: list[Line]) -> list[Line]:
    def leave_out(line: int, what: str) -> None:
        grid.notes.append(f"{grid.place}:{line}: left out {what}")

    if len(header) > 1 and (again := [line for line, cells in lines if cells == header]):
        leave_out(again[0], f"a repeat of the header ({len(again)} in all)")
        lines = [(line, cells) for line, cells in lines if cells != header]
    if lines and _is_units(lines[0][1], [cells for _, cells in lines[1:6]]):
        units = ", ".join(as_text(cell) for cell in lines[0][1] if cell is not None)
        leave_out(lines.pop(0)[0], f"a row of units ({units})")
    while len(header) > 1 and len(lines) > 2 and _is_note(lines):
        leave_out(lines.pop()[0], "a note below the table")
    return lines


def _is_note(lines: list[Line]) -> bool:
    """Whether the last row is a lone sentence, set off from the table by an empty row."""
    line, cells = lines[-1]
    first, *others = sorted(_filled(cells))
    if others or line <= lines[-2][0] + 1 or " " not in as_text(cells[first]):
        return False
    return all(len(_filled(row)) > 1 for _, row in lines[:-1])


def _drop_qualtrics_headers(grid: Grid) -> None:
    """Leave out the question texts and import IDs that Qualtrics puts under its header."""
    top = [[as_text(cell) for cell in cells] for _, cells in grid.lines[:HEADER_WITHIN]]
    names = [set(map(loose, row)) for row in top]
    extra = set()
    for index in range(1, len(top)):
        if any(map(_IMPORT_ID.match, top[index])):
            is_second = index == 1 or len(_filled(grid.lines[index - 2][1])) < 2
            extra |= {index} if is_second else {index - 1, index}
        elif "responseid" in names[index] and names[index - 1] & {"responseid", "v1"}:
            extra.add(index)
    if extra:
        line = grid.lines[min(extra)][0]
        grid.notes.append(
            f"{grid.place}:{line}: left out Qualtrics' extra header rows ({len(extra)})"
        )
        grid.lines = [row for index, row in enumerate(grid.lines) if index not in extra]
