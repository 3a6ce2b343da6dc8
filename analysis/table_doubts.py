"""Stops at what another program's table leaves open, where either reading changes the result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from camstudy.analysis.display import joined, level_text
from camstudy.analysis.table_columns import Naming
from camstudy.core.errors import UserError
from camstudy.core.tables import FileTable, loose
from camstudy.core.tables.cells import PADDED, is_number, likeness, number
from camstudy.core.tables.summaries import statistics_named


def rival_sheets(table: FileTable, needed: Collection[str], flag: Naming) -> Iterator[UserError]:
    """An error if another sheet of the workbook has every column that is ``needed``."""
    own = set(map(loose, table.header))
    names = {loose(part) for name in needed for part in (name, *name.split("+"))} & own
    rivals = [sheet for sheet, words in table.other_sheets.items() if (names or own) <= words]
    if rivals:
        sheets = joined([f"`{sheet}`" for sheet in (table.form["sheet"], *rivals)])
        yield UserError(
            f"the sheets {sheets} each have these columns",
            place=str(table.path),
            remedy=f"Name one with {flag('sheet')}, or copy their rows into one sheet.",
        )


def summaries_as_people(table: FileTable, subject: str, flag: Naming) -> Iterator[UserError]:
    """An error for an ID such as ``Mean``. One of up to three letters is more likely initials."""
    ids = table.texts(subject)
    known = {doubt.place for doubt in table.doubts}
    for name in dict.fromkeys(ids):
        is_summary = name and len(name) > 3 and statistics_named(name) is not None
        if is_summary and (place := table.place(ids.index(name))) not in known:
            yield UserError(
                f"`{name}` could be a participant or a summary",
                place=place,
                remedy=f"Delete the row if it is a summary, or give {flag('keep_summaries')}.",
            )


def look_alikes(
    table: FileTable,
    columns: Mapping[str, Sequence[Any]],
    listed: Mapping[str, Sequence[str]],
    flag: Naming,
) -> Iterator[UserError]:
    """An error if ``columns`` spell a level in two ways, as ``Walk`` and ``walk`` or 7 and 7.0.

    The columns share their levels. Spellings that are both ``listed`` are meant to differ.
    """
    meant = {level for name in columns for level in listed.get(name, ())}
    spellings: dict[object, str] = {}
    for name, cells in columns.items():
        for cell in dict.fromkeys(cells):
            text = "" if cell is None else level_text(cell)
            other = spellings.setdefault(_meaning(text), text)
            if other != text and not {text, other} <= meant:
                yield UserError(
                    f"`{text[:60]}` and `{other[:60]}` could be the same or different",
                    place=table.place(cells.index(cell), name),
                    remedy="Write them alike if they are the same. If not, list both: "
                    f'`{flag("levels")} "{name}={other[:60]},{text[:60]}"`.',
                )
                return


def _meaning(text: str) -> object:
    is_id = "e" in text.casefold() or PADDED.fullmatch(text)  # Such as `1e3` and `007`.
    if not is_id and (value := number(text, ".")) is not None:
        return value
    return likeness(text)


def unknown_lowest_point(table: FileTable, params: Any, flag: Naming) -> Iterator[UserError]:
    """An error for jsPsych's ratings, unless the number of the scale's lowest point is given."""
    from_jspsych = getattr(params, "lowest", 1) is None and table.find("trial_type")
    if from_jspsych and any(is_number(x) for name in params.value for x in table.texts(name)):
        yield UserError(
            "jsPsych counts a scale's points from 0, unless they were recoded",
            place=str(table.path),
            remedy=f"Give `{flag('lowest')} 0` or `{flag('lowest')} 1`.",
        )
