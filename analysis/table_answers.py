"""Turns the ratings in another program's table into numbers, where they are words."""

import re
from collections.abc import Sequence

from camstudy.analysis.display import joined
from camstudy.analysis.table_columns import Naming
from camstudy.core.errors import UserError
from camstudy.core.tables import FileTable
from camstudy.core.tables.cells import GAPS, folded, is_number, number

Numbers = list[float | None]

_ANCHORED = re.compile(
    r"(-?[0-9]{1,3})\s*(?:\(\D+\)|[-–=:.)]\s*[^\W\d]\D*)|[^\W\d]\D*\((-?[0-9]{1,3})\)"
)
"""A point with its anchor: ``7 (Very)``, ``7 - Very`` or ``Very (7)``."""


def point_of(text: str) -> float | None:
    """The number that a text is, or that it gives with an anchor, as ``7 (Very)`` does."""
    if (value := number(text, ".")) is not None:
        return value
    anchored = _ANCHORED.fullmatch(text)
    return int(anchored[1] or anchored[2]) if anchored else number(text, ",")


def labelled_ratings(
    table: FileTable, column: str, labels: Sequence[str], lowest: int, flag: Naming
) -> Numbers:
    """Read a column's words as points. ``labels`` names every point, from ``lowest`` up."""
    points = {folded(label): lowest + i for i, label in enumerate(labels)}
    if len(points) < max(2, len(labels)):
        remedy = "Name each point once, from the lowest to the highest."
        raise UserError("these are not a scale's labels", place=flag("labels"), remedy=remedy)
    ratings: Numbers = []
    for row, text in enumerate(table.texts(column)):
        point = points.get(folded(text or ""))
        if point is None and text and text not in GAPS:
            raise UserError(
                f"`{text[:60]}` is none of the labels",
                place=table.place(row, column),
                remedy=f"Add it to {flag('labels')} in its place, or to {flag('missing')}. "
                "Give a point that has no word as its number.",
            )
        ratings.append(point)
    return ratings


def anchored_ratings(table: FileTable, column: str, error: UserError, flag: Naming) -> Numbers:
    """Read ``7 (Very)`` as 7. For other text, raise ``error`` with the remedy that fits it."""
    texts = table.texts(column)
    words = [text for text in dict.fromkeys(texts) if text and text not in GAPS]
    points = {word: point_of(word) for word in words}
    example = next(filter(_ANCHORED.fullmatch, words), None)
    if example and None not in points.values():
        place = table.place(texts.index(example), column)
        table.note(f"{place}: read `{example[:60]}` as {points[example]}, and others like it")
        return [points.get(text or "") for text in texts]
    fields = [f"`{c}`" for c in table.columns if c.startswith(f"{table.column(column)}.")]
    unread = [word for word in words if not is_number(word)]
    if fields and any(word.startswith("{") for word in unread):
        raise UserError(
            f"the cells of `{column}` hold several answers",
            place=error.place,
            remedy=f"Name them as columns: {joined(fields, 6)}. jsPsych counts a scale's points "
            f"from 0, so give `likert` `{flag('lowest')} 0`.",
        )
    if unread and not any(character.isdigit() for word in unread for character in word):
        error.remedy = (
            f"The column holds {joined([f'`{word[:60]}`' for word in unread], 12)}. If these are "
            f"ratings, list every point from the lowest to the highest with {flag('labels')}. "
            f"Give a word that stands for no answer to {flag('missing')}, or mend the cell."
        )
    raise error
