"""Reads the cells of CSV, TSV and similar files, detecting the separator."""

import codecs
import csv
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from camstudy.core.documents import plain_value
from camstudy.core.errors import UserError
from camstudy.core.files import decode, encoding_doubts
from camstudy.core.tables.cells import Cell, is_number, tidy, unguarded
from camstudy.core.tables.grid import Grid, Line, check_size
from camstudy.core.tables.records import is_json, read_records

_SEPARATORS = "\t;,|"
_SAMPLE_LINES = 200
_SHARED_CELLS = 100_000
"""So many recent texts are kept, so that equal cells share their memory."""
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_COMMENT = re.compile(r"#(?![\t;,|])")
_MAX_GARBLE = 0.5
"""Western text rarely scores higher. Other code pages may score lower, so a warning remains."""
_NAME_ENCODING = (
    "Save it as UTF-8, or name its encoding (cp1251, cp1252, gbk, shift_jis…) with `--encoding` "
    "or `conditions: {file: …, encoding: …}`."
)
_EXACT_FIELD = re.compile(r'(?:"((?:[^"]|"")*+)"|([^,"\r\n]*))(,|\r?\n|\Z)')


def read_delimited(path: Path, data: bytes, encoding: str | None, lenient: bool) -> Grid:
    """Read the cells of a delimited text file that any program may have written, or of JSON."""
    text, encoding, notes = _text(path, data, encoding, lenient)
    if is_json(text):
        return Grid(
            str(path), read_records(path, text), {"format": "json", "encoding": encoding}, notes
        )
    if len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:4096])) > len(text[:4096]) // 50:
        raise UserError(
            "this is not a table: it is neither text nor an Excel workbook",
            place=str(path),
            remedy="Export it as CSV or .xlsx.",
        )
    lines = ["" if line.startswith("```") else line for line in re.split(r"\r\n|\r|\n", text)]
    declared = re.fullmatch(r'"?sep=(.)"?[\t;, ]*', lines[0], re.IGNORECASE)
    if declared:
        lines[0] = ""
    comment = _take_comments(lines)
    separator = declared[1] if declared else _separator(path, lines[:_SAMPLE_LINES])
    if separator == " ":
        lines = [line.strip() for line in lines]
    rows = _rows(path, lines, separator)
    doubts = [] if lenient or '"' not in text else _swallowed_rows(path, lines, rows, separator)
    if comment and rows and any(map(is_number, rows[0][1])):
        # NumPy and many recorders write the header as a comment.
        names = _split(comment[1], separator)
        if len(names) == len(rows[0][1]) and all(names):
            rows.insert(0, (comment[0], [tidy(name) for name in names]))
    form = {"format": "text", "encoding": encoding, "bom": data.startswith(_MARKS)}
    grid = Grid(str(path), rows, form | {"delimiter": separator}, notes)
    for error in doubts[:1]:
        grid.doubt(error)
    return grid


def _text(
    path: Path, data: bytes, encoding: str | None, lenient: bool
) -> tuple[str, str, list[str]]:
    """Return a file's text, its encoding, and a warning if that had to be assumed."""
    if encoding:
        try:
            return data.decode(encoding).lstrip("\ufeff"), encoding, []
        except (LookupError, ValueError) as error:
            wrong = "this is not text in" if isinstance(error, UnicodeError) else "unknown encoding"
            raise UserError(
                f"{wrong} `{encoding}`", place=str(path), remedy=_NAME_ENCODING
            ) from None
    try:
        text, found = decode(data, path, "a table", math.inf if lenient else _MAX_GARBLE)
    except UserError as error:
        error.remedy = _NAME_ENCODING
        raise
    return text, found, encoding_doubts(path, text, found, _NAME_ENCODING)


def read_written(path: Path, data: bytes) -> Grid:
    """Read the cells of a file from ``write_csv``, where every quoted field is text."""
    text, encoding = decode(data, path, "a table")
    rows: list[Line] = []
    cells: list[Cell] = []
    position, line, start = 0, 1, 1
    while position < len(text) or cells:
        field = _EXACT_FIELD.match(text, position)
        if field is None:
            raise _stray_quote(path, line)
        quoted, bare, end = field.groups()
        value = plain_value(bare) if quoted is None else quoted.replace('""', '"')
        cells.append(unguarded(value) if isinstance(value, str) else value)
        position, line = field.end(), line + field[0].count("\n")
        if end != ",":
            rows.append((start, cells))
            check_size(path, len(rows) * len(cells))
            cells, start = [], line
    return Grid(str(path), rows, {"format": "text", "encoding": encoding, "delimiter": ","})


def _take_comments(lines: list[str]) -> tuple[int, str] | None:
    """Blank the comments at the top, and give the last one with its line number."""
    last = None
    for index, line in enumerate(lines):
        if _COMMENT.match(line):
            last, lines[index] = (index + 1, line.lstrip("# ")), ""
        elif line.strip():
            break
    return last


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _separator(path: Path, sample: list[str]) -> str:
    """Choose the separator that splits the longest run of rows, and splits them most evenly.

    Decimal commas split the data but not the header, so the true separator has the longer run.
    """
    sample = [line[:100_000] + "\n" for line in sample if line.strip()]

    def score(separator: str) -> tuple[int, int]:
        widths: list[int] = []
        try:
            widths += map(len, csv.reader(sample, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return 0, 0
        runs = [list(run) for split, run in groupby(widths, lambda width: width > 1) if split]
        run = max(runs, key=len, default=[])
        if len(run) < min(2, len(widths)) and widths[0] == 1:
            return 0, 0
        return len(run), max(Counter(run).values(), default=0)

    best = max(_SEPARATORS, key=score)
    if score(best)[0]:
        return best
    spaced = path.suffix.lower() != ".csv" or all(map(is_number, "".join(sample[1:]).split()))
    return " " if spaced and sample and score(" ")[0] == len(sample) else ","


def _rows(path: Path, lines: list[str], separator: str) -> list[Line]:
    check_size(path, sum(line.count(separator) + 1 for line in lines))
    try:
        return list(_parse(path, lines, separator, strict=True))
    except csv.Error:
        return list(_parse(path, lines, separator, strict=False))


def _parse(path: Path, lines: list[str], separator: str, strict: bool) -> Iterator[Line]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 1
    tidied = lru_cache(maxsize=_SHARED_CELLS)(tidy)
    try:
        for row in reader:
            cells = list(map(tidied, row))
            if any(cells) and not (len(row) == 1 and row[0].startswith("# ")):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        # A space after a closing quote is harmless. A quote that swallows lines is not.
        if reader.line_num > start or reader.line_num == len(lines) or not strict:
            raise _stray_quote(path, start) from None
        raise


def _swallowed_rows(
    path: Path, lines: list[str], rows: list[Line], separator: str
) -> list[UserError]:
    """Find cells of several lines in which each line is a whole row: two stray quotes make one.

    It is an error if the lines also have a column of numbers in common, and otherwise a doubt.
    """
    doubts = []
    for start, cells in rows:
        breaks = sum(cell.count("\n") for cell in cells if isinstance(cell, str))
        if not breaks or len(cells) < 2:
            continue
        split = [line.split(separator) for line in lines[start - 1 : start + breaks] if line]
        if all(len(row) == len(cells) for row in split):
            if any(
                all(is_number(x.strip()) for x in column) for column in zip(*split, strict=True)
            ):
                raise _stray_quote(path, start)
            doubts.append(
                UserError(
                    f"quotation marks make one row of {breaks + 1} lines that each look like a row",
                    place=f"{path}:{start}",
                    remedy="Remove the marks, or, if it is one cell, its line breaks.",
                )
            )
    return doubts


def _stray_quote(path: Path, line: int) -> UserError:
    return UserError(
        "a quotation mark opens a cell here and is not closed properly",
        place=f"{path}:{line}",
        remedy='Close it, or double a mark that belongs to the text ("").',
    )
