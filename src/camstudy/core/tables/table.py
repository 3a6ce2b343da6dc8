"""Reads a user's table, with the same result whichever program and locale saved it."""

import copy
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError, suggest
from camstudy.core.files import read_bytes
from camstudy.core.tables.cells import (
    GAPS,
    PADDED,
    SHEET_ERROR,
    TRUTHS,
    Cell,
    Decimal,
    as_text,
    is_number,
    likeness,
    loose,
    number,
)
from camstudy.core.tables.delimited import read_delimited, read_written
from camstudy.core.tables.grid import LIMIT_MB, Grid, Line, check_size
from camstudy.core.tables.layout import split_header
from camstudy.core.tables.records import fields_of
from camstudy.core.tables.summaries import without_summaries
from camstudy.core.tables.workbook import not_a_workbook, read_workbook

_MARKS: tuple[Decimal, Decimal] = (".", ",")
_SHORT_DECIMAL = re.compile(r"[0-9]+[.,][0-9]{1,3}")
_Numbers = dict[str, int | float | None]


def read_table(
    path: Path,
    *,
    text: Collection[str] = (),
    sheet: str | None = None,
    decimal: Decimal | None = None,
    names: Sequence[str] = (),
    exact: bool = False,
    encoding: str | None = None,
    keep_summaries: bool = False,
    lenient: bool = False,
) -> "FileTable":
    """Read a CSV, TSV, JSON or .xlsx file. The content decides which it is, not the file's name.

    Parameters
    ----------
    text
        Columns to keep as written, such as identifiers: ``7.0`` and ``NA`` stay as they are.
    sheet
        The workbook's sheet. By default, the first that holds a table.
    decimal
        The decimal mark, for a file in which ``1,234`` could mean either number.
    names
        The column names, should the file have no header.
    exact
        For a file from ``write_csv`` or ``write_xlsx``: guess nothing, and give back each cell.
    encoding
        A text file's encoding, such as ``cp1251``.
    keep_summaries
        Keep last rows such as ``Mean`` and ``SD``, even if their numbers sum up the others.
    lenient
        Accept garbled text and stray quotes, in a file with which sessions have been run.
    """
    data = read_bytes(path, LIMIT_MB)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise not_a_workbook(path)
    if data.startswith(b"PK\x03\x04"):
        grid = read_workbook(path, data, sheet, exact)
    else:
        grid = read_written(path, data) if exact else read_delimited(path, data, encoding, lenient)
    if not grid.lines:
        raise UserError("the file is empty", place=grid.place, remedy="Save or export it again.")
    if exact or grid.form["format"] == "json":
        header, lines = [as_text(cell) for cell in grid.lines[0][1]], grid.lines[1:]
    else:
        header, lines = split_header(grid, names)
        lines = without_summaries(grid, lines, keep_summaries)
    check_size(path, len(header) * len(lines))
    cells = _by_column(grid, header, lines)
    return FileTable(path, grid, cells, [line for line, _ in lines], text, decimal, exact)


def _by_column(grid: Grid, header: list[str], lines: list[Line]) -> dict[str, list[Cell]]:
    width = len(header)
    for line, row in lines:
        if any(cell is not None for cell in row[len(header) :]):
            if grid.form["format"] == "text":
                raise UserError(
                    f"this row has {len(row)} cells, but the header names {len(header)}",
                    place=f"{grid.place}:{line}",
                    remedy='Put "quotes" around text or numbers that hold the separator '
                    f"({grid.form['delimiter']!r}), or name the missing column.",
                )
            width = max(width, len(row))
    columns: dict[str, list[Cell]] = {}
    for index in range(width):
        name = header[index] if index < len(header) else ""
        cells = [row[index] if index < len(row) else None for _, row in lines]
        if not name:
            if all(cell is None for cell in cells):
                continue
            name = f"column_{index + 1}"
            grid.notes.append(f"{grid.place}: a column has no name, and is called `{name}`")
        if columns.setdefault(name, cells) != cells:
            raise UserError(
                f"two different columns are named `{name}`",
                place=f"{grid.place}:{grid.form.get('header_line', 1)}",
                remedy="Rename one of them.",
            )
    grid.form["n_unnamed_columns"] = width - sum(map(bool, header))
    return columns


class FileTable:
    """A table read from a file. Columns are parsed on first use, so unused ones raise no error.

    Every method matches column names loosely. An empty cell is ``None``.
    """

    def __init__(
        self,
        path: Path,
        grid: Grid,
        cells: dict[str, list[Cell]],
        lines: list[int],
        text: Collection[str],
        decimal: Decimal | None,
        exact: bool,
    ) -> None:
        self.path = path
        self.columns = list(cells)
        self.lines = lines
        """Each row's line number in the file, or its row number in the sheet."""
        self.form = grid.form
        """How the file was read: its encoding and separator, or its sheet."""
        self.notes = grid.notes
        """Warnings for the user. Using a column may add one, so print them last."""
        self.summaries = grid.summaries
        """The labels of the summary rows that were left out."""
        self.doubts = grid.doubts
        """The warnings at which an analysis must stop, each as an error."""
        self.other_sheets = grid.other_sheets
        self.header = list(cells)
        """The file's own columns, whatever has been added or stacked since."""
        self._doubt = grid.doubt
        self._place = grid.place
        self._cells = cells
        self._decimal = decimal
        self._values = dict(cells) if exact else {}
        self._values |= {
            name: list(self.texts(name)) for name in filter(None, map(self.find, text))
        }

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *names: str) -> str | None:
        """Return the first of these columns that exists, as the file spells it, or ``None``."""
        for name in names:
            if name in self._cells:
                return name
            alike = [column for column in self.columns if loose(column) == loose(name)]
            if len(alike) > 1:
                raise UserError(
                    f"`{name}` could be the column `{alike[0]}` or `{alike[1]}`",
                    place=self._place,
                    remedy="Spell it exactly as the file does.",
                )
            if alike:
                return alike[0]
        return None

    def column(self, name: str) -> str:
        """Return a column's name as the file spells it. Raises ``UserError`` if it is absent."""
        if found := self.find(name):
            return found
        remedy = suggest(name, self.columns)
        raise UserError(f"there is no column `{name}`", place=self._place, remedy=remedy)

    def place(self, row: int, column: str = "") -> str:
        """Format the place of a cell for an error message, as ``file:line: column``."""
        return f"{self._place}:{self.lines[row]}" + (f": {column}" if column else "")

    def texts(self, name: str) -> list[str | None]:
        """Return a column's cells as text, without parsing them."""
        cells = self._cells[self.column(name)]
        return [cell if cell is None or isinstance(cell, str) else as_text(cell) for cell in cells]

    def values(self, name: str) -> list[Cell]:
        """Return a column as numbers or booleans if every cell is one, and otherwise as text.

        ``NA`` and the like are missing values only in a column of numbers. ``007`` is text.
        """
        name = self.column(name)
        if name not in self._values:
            self._values[name] = self._typed(name)
        return self._values[name]

    def levels(self, name: str, none_is_level: bool = False) -> list[Cell]:
        """Return a factor's column: as ``values``, but text if numbers would merge or lose levels.

        ``1.10`` and ``1.1`` are two levels, such as two versions; ``2`` and ``2.0`` are one.
        """
        values, texts = self.values(name), self.texts(name)
        spellings: dict[str, str] = {}
        for row, (value, text) in enumerate(zip(values, texts, strict=True)):
            if text == "None" and value is None and none_is_level:
                self.note(f"{self.place(row, name)}: `None` counts as a level, not as a gap")
                kept = zip(values, texts, strict=True)
                return [t if t == "None" else None if v is None else as_text(v) for v, t in kept]
            if not (isinstance(value, float) and text and _SHORT_DECIMAL.fullmatch(text)):
                continue
            if (other := spellings.setdefault(text.rstrip("0"), text)) != text:
                self.note(
                    f"{self.place(row, name)}: `{text}` and `{other}` count as two levels; "
                    "write them alike if they are one"
                )
                kept = zip(values, texts, strict=True)
                return [None if v is None else str(t).replace(",", ".") for v, t in kept]
        return values

    def failed_formulas(self, name: str) -> list[UserError]:
        """Return an error for the first cell of a column, if any, that is like ``#DIV/0!``."""
        for row, cell in enumerate(self._cells[self.column(name)]):
            if isinstance(cell, str) and SHEET_ERROR.fullmatch(cell):
                message, place = f"`{cell}` is a formula that failed", self.place(row, name)
                return [UserError(message, place=place, remedy="Mend it, or empty the cell.")]
        return []

    def note(self, text: str) -> None:
        """Add a warning, unless it has been given."""
        if text not in self.notes:
            self.notes.append(text)

    def add(self, name: str, cells: Sequence[Cell], as_given: bool = True) -> None:
        """Add or replace a column. Unless ``as_given``, its text is parsed as the file's is."""
        self._cells[name] = list(cells)
        self.columns = list(self._cells)
        self._values.pop(name, None)
        if as_given:
            self._values[name] = self._cells[name]

    def empty(self, name: str, rows: Sequence[bool]) -> None:
        """Empty a column's cells in the marked rows. What remains is typed anew."""
        if any(rows):
            pairs = zip(self._cells[self.column(name)], rows, strict=True)
            self.add(self.column(name), [None if gone else x for x, gone in pairs], as_given=False)

    def keep(self, rows: Sequence[bool]) -> None:
        """Remove every row that is not marked."""
        self.lines = list(compress(self.lines, rows))
        self._cells = {name: list(compress(x, rows)) for name, x in self._cells.items()}
        self._values = {name: list(compress(x, rows)) for name, x in self._values.items()}

    def unpack(self) -> None:
        """Give each field of cells such as jsPsych's ``{"Q0": 1}`` a column: ``response.Q0``."""
        for name, cells in list(self._cells.items()):
            for field, column in fields_of(self.path, cells).items():
                if f"{name}.{field}" not in self._cells:
                    self.add(f"{name}.{field}", column, as_given=False)

    def stacked(self, names: Sequence[str], factor: str, value: str) -> "FileTable":
        """Return a long table, with these columns' names as ``factor`` and cells as ``value``."""
        check_size(self.path, len(self) * len(names) * (len(self.columns) - len(names) + 2))
        cells = [cell for name in names for cell in self._cells[name]]
        other = copy.copy(self)
        other.lines = self.lines * len(names)
        other._cells = {c: x * len(names) for c, x in self._cells.items() if c not in names}
        other._values = {c: x * len(names) for c, x in self._values.items() if c not in names}
        other.add(factor, [name for name in names for _ in self.lines])
        other.add(value, cells, as_given=False)
        return other

    def numbers(self, name: str) -> list[float | None]:
        """Return a column as numbers, refusing any other text. True is 1 and false is 0."""
        name = self.column(name)
        known = self._numbers(name)
        numbers: list[float | None] = []
        for row, cell in enumerate(self._cells[name]):
            value = cell
            if isinstance(cell, str):
                value = TRUTHS.get(cell.casefold(), known.get(cell))
                if value is None and cell not in GAPS:
                    raise UserError(
                        f"`{cell[:60]}` is not a number",
                        place=self.place(row, name),
                        remedy="Give a finite number with no unit and the same decimal mark as "
                        "the others, or leave the cell empty.",
                    )
            numbers.append(None if value is None else float(value))
        return numbers

    @cached_property
    def rows(self) -> list[dict[str, Cell]]:
        """Every row, typed as by ``values``."""
        columns = [self.values(name) for name in self.columns]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def has_level(self, text: str) -> bool:
        """Whether some column has this text as a level, and not as the number that it spells."""
        return any(text in x and text in self.levels(name) for name, x in self._cells.items())

    def _words(self, name: str) -> list[str]:
        """List a column's distinct texts, leaving out those that mark a missing value."""
        return [c for c in dict.fromkeys(self._cells[name]) if isinstance(c, str) and c not in GAPS]

    def _typed(self, name: str) -> list[Cell]:
        cells, words = self._cells[name], self._words(name)
        meaning: dict[str, Any]
        if all(word.casefold() in TRUTHS for word in words) or any(map(PADDED.fullmatch, words)):
            meaning = {word: TRUTHS.get(word.casefold()) for word in words}
        else:
            meaning = self._numbers(name)
        if None not in meaning.values():
            return [meaning.get(cell) if isinstance(cell, str) else cell for cell in cells]
        self._note_odd_text(name, meaning)
        return list(self.texts(name))

    def _note_odd_text(self, name: str, meaning: dict[str, Any]) -> None:
        cells = self._cells[name]
        odd = [word for word, value in meaning.items() if value is None]
        is_odd = [isinstance(cell, str) and meaning.get(cell, 0) is None for cell in cells]
        filled = sum(cell is not None for cell in cells)
        nearly = sum(is_odd) < filled and all(is_number(word.strip("()%- ")) for word in odd)
        if 4 * sum(is_odd) <= filled or (nearly and not any(map(PADDED.fullmatch, odd))):
            place = self.place(cells.index(odd[0]), name)
            self.notes.append(f"{place}: `{odd[0][:60]}` is not a number, so the column is text")
        spellings: dict[str, str] = {}
        for word in odd:
            if (other := spellings.setdefault(likeness(word), word)) != word:
                place = self.place(cells.index(word), name)
                self.notes.append(f"{place}: `{word}` and `{other}` count as different values")
                break

    def _readings(self, name: str) -> dict[Decimal, _Numbers]:
        words = self._words(name)
        return {mark: {word: number(word, mark) for word in words} for mark in _MARKS}

    @cached_property
    def _marks_seen(self) -> set[Decimal]:
        """The decimal marks of the columns that can be read in only one way."""
        seen: set[Decimal] = set()
        for readings in map(self._readings, self.columns):
            fits = [mark for mark in _MARKS if None not in readings[mark].values()]
            seen.update(fits if len(fits) == 1 else ())
        return seen

    def _numbers(self, name: str) -> _Numbers:
        """Map each text of a column to the number that it stands for, if any."""
        readings = self._readings(name)
        if self._decimal:
            return readings[self._decimal]
        failures = {mark: list(readings[mark].values()).count(None) for mark in _MARKS}
        if any(failures.values()) or readings["."] == readings[","]:
            return readings[min(_MARKS, key=failures.__getitem__)]
        word = next(word for word in readings["."] if readings["."][word] != readings[","][word])
        place = self.place(self._cells[name].index(word), name)
        ambiguity = UserError(
            f"`{word}` is ambiguous: it could be {readings['.'][word]} or {readings[','][word]}",
            place=place,
            remedy="Name the decimal mark with `--decimal` (for conditions, `decimal`), or save "
            "the table as .xlsx.",
        )
        if "." in word and self._marks_seen != {","}:
            if self.form.get("delimiter") == ";" and not self._marks_seen:
                self._doubt(ambiguity)
            return readings["."]
        if "," in word and len(self._marks_seen) == 1:
            return readings[next(iter(self._marks_seen))]
        if "," in word and not self._marks_seen and self.form.get("delimiter") == ";":
            return readings[","]
        raise ambiguity
