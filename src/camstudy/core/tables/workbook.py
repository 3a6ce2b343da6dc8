"""Reads the cells of Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError, suggest
from camstudy.core.files import MEGABYTE
from camstudy.core.tables.cells import Cell, as_text, loose, tidy, whole
from camstudy.core.tables.grid import HEADER_WITHIN, LIMIT_MB, Grid, Line, check_size

_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)([0-9]+):\1([0-9]+)"')
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(path: Path, data: bytes, sheet: str | None, exact: bool) -> Grid:
    """Read the named sheet, or else the first visible one that holds a table."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of styles that it does not keep.
            return _read(path, archive, data, sheet, exact)
    except (UserError, MemoryError):
        raise
    except Exception:  # A damaged archive fails in zipfile, the XML parser or openpyxl alike.
        raise not_a_workbook(path) from None


def not_a_workbook(path: Path) -> UserError:
    """Make the error for .xls, .ods, protected and damaged files."""
    return UserError(
        "this is a spreadsheet in another format than .xlsx, or is damaged or has a password",
        place=str(path),
        remedy="Open it in your spreadsheet program and save it as .xlsx or CSV.",
    )


def _read(
    path: Path, archive: zipfile.ZipFile, data: bytes, wanted: str | None, exact: bool
) -> Grid:
    from openpyxl import load_workbook

    if sum(entry.file_size for entry in archive.infolist()) > LIMIT_MB * MEGABYTE:
        raise UserError(
            f"unpacked, the workbook is larger than the limit of {LIMIT_MB} MB",
            place=str(path),
            remedy="Save the sheet that you need as CSV.",
        )
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    names = [sheet.title for sheet in book.worksheets]
    if wanted is None:
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    else:
        sheets = [s for s in book.worksheets if s.title.casefold() == wanted.casefold()]
        if not sheets:
            message = f"there is no sheet `{wanted}`"
            raise UserError(message, place=str(path), remedy=suggest(wanted, names))
    filled = [(sheet, lines) for sheet in sheets if (lines := _lines(path, sheet, exact))]
    tables = [(sheet, lines) for sheet, lines in filled if _is_table(lines)]
    longest = sorted(filled, key=lambda pair: -len(pair[1]))
    sheet, lines = (tables or longest or [(sheets[0], [])])[0]
    place = str(path) if len(filled) < 2 and wanted is None else f"{path} [{sheet.title}]"
    # The streaming reader reports neither merged cells nor formulas without a result.
    xml = archive.read(sheet._worksheet_path)
    if formula := _UNCOMPUTED.search(xml):
        raise UserError(
            f"the formula in {formula[1].decode()} has no stored result",
            place=place,
            remedy="Open the workbook in your spreadsheet program and save it again.",
        )
    _fill_merged(lines, xml)
    notes = []
    if others := [f"`{other.title}`" for other, _ in filled if other is not sheet]:
        notes.append(f"{path}: read the sheet `{sheet.title}`, not {', '.join(others)}")
    grid = Grid(place, lines, {"format": "xlsx", "sheet": sheet.title, "sheets": names}, notes)
    grid.other_sheets = {
        other.title: {loose(as_text(cell)) for _, row in rows[:HEADER_WITHIN] for cell in row}
        for other, rows in tables
        if other is not sheet and other.sheet_state == "visible"
    }
    return grid


def _lines(path: Path, sheet: Any, exact: bool) -> list[Line]:
    sheet.reset_dimensions()  # Some programs store a wrong size.
    lines, count = [], 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_value(cell, exact) for cell in row]
        if any(cell is not None for cell in cells):
            lines.append((line, cells))
        check_size(path, count := count + len(cells))
    return lines


def _value(cell: Any, exact: bool) -> Cell:
    value = cell.value
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return text if exact else tidy(text.replace("\r\n", "\n"))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
            return str(value).zfill(len(cell.number_format))  # It shows as 007.
        return value if exact else whole(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _is_table(lines: list[Line]) -> bool:
    return sum(sum(cell is not None for cell in cells) > 1 for _, cells in lines) > 1


def _fill_merged(lines: list[Line], xml: bytes) -> None:
    """Copy the value of a vertically merged cell into every row that it spans."""
    from openpyxl.utils import column_index_from_string

    rows = dict(lines)
    for letters, top, bottom in _MERGED.findall(xml):
        column = column_index_from_string(letters.decode()) - 1
        value = rows.get(int(top), [])[column : column + 1]
        for line in range(int(top) + 1, int(bottom) + 1):
            if value and line in rows:
                rows[line] += [None] * (column + 1 - len(rows[line]))
                rows[line][column] = value[0]
