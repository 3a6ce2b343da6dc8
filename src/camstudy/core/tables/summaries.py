"""Finds the rows at the foot of a table that sum up the others, such as a mean and an SD."""

import math
import re
import statistics
from collections.abc import Callable

from camstudy.core.errors import UserError
from camstudy.core.tables.cells import GAPS, Cell, as_text, is_number, number
from camstudy.core.tables.grid import Grid, Line

Statistic = Callable[[list[float]], float]

_LIMIT_ROWS = 30
_NAMES: dict[str, tuple[Statistic, ...]] = {
    "totals?|totale|sums?|summe|somme|suma|gesamt|合計|合计|итого": (math.fsum, statistics.fmean),
    "m|means?|averages?|avg|mw|mittel(wert)?|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde"
    "|平均値?|平均值|среднее": (statistics.fmean,),
    "sd|std|st(an)?d?(ard)?dev(iation)?[sp]?|stabw|standardabweichung|[eé]carttype"
    "|標準偏差|标准差|σ": (
        statistics.stdev,
        statistics.pstdev,
    ),
    "sem?|st(an)?d(ard)?err(or)?": (lambda x: statistics.stdev(x) / math.sqrt(len(x)),),
    "var(iance|ianz)?": (statistics.variance, statistics.pvariance),
    "mdn?|m[eé]dian[ae]?|中央値": (statistics.median,),
    "min(imum)?": (min,),
    "max(imum)?": (max,),
    "range": (lambda x: max(x) - min(x),),
    "n|count|anzahl": (len,),
    "mode": (statistics.mode,),
    "iqr|cv|(95%)?ci(95%?)?|(25|50|75)%|p(value)?|ttest": (),
}


def statistics_named(label: str) -> tuple[Statistic, ...] | None:
    """Return what a label such as ``Std. Dev.`` may stand for, or ``None`` if it is no summary."""
    word = re.sub(r"^(grand|overall|group) |\(.*\)|[\s.:=_-]", "", label[:60].casefold())
    return next((found for names, found in _NAMES.items() if re.fullmatch(names, word)), None)


def without_summaries(grid: Grid, lines: list[Line], keep: bool) -> list[Line]:
    """Leave out the last rows if they are summaries, and warn of any that only might be.

    The name is not enough: `mean` may be a condition, and `Max` or `SD` a person. The summaries
    begin at the first such row that has the right numbers, or has gaps where no other row does.
    """
    start = len(lines)
    while start > max(0, len(lines) - _LIMIT_ROWS) and _is_labelled(lines[start - 1][1]):
        start -= 1
    first = next((i for i in range(max(start, 2), len(lines)) if _sums_up(lines, i)), len(lines))
    for index in range(start, len(lines)) if start else ():
        line, label = lines[index][0], _label(lines[index][1])[1]
        if index >= first and keep:
            grid.notes.append(
                f"{grid.place}:{line}: kept the `{label}` row, which may be a summary"
            )
        elif index < first and not keep and len(label) > 1 and not _recurs(lines, index):
            error = UserError(
                f"the `{label}` row could be data or a summary: it does not sum up the others",
                place=f"{grid.place}:{line}",
                remedy="Delete it if it is a summary, or give `--keep-summaries`.",
            )
            if _other_text(lines[index][1]):  # Beside an ID, `max` is more likely a condition.
                grid.notes.append(f"{error.place}: kept the `{label}` row; delete it if a summary")
            else:
                grid.doubt(error)
    if keep or not start:
        return lines
    for line, cells in lines[first:]:
        grid.summaries.append(label := _label(cells)[1])
        grid.notes.append(
            f"{grid.place}:{line}: left out the `{label}` row (`--keep-summaries` keeps it)"
        )
    return lines[:first]


def _label(cells: list[Cell]) -> tuple[int, str]:
    """Return the column and text of the first cell that names a summary, or else ``(0, "")``."""
    texts = ((i, cell) for i, cell in enumerate(cells) if isinstance(cell, str))
    return next((found for found in texts if statistics_named(found[1]) is not None), (0, ""))


def _other_text(cells: list[Cell]) -> bool:
    return sum(isinstance(x, str) and x not in GAPS and not is_number(x) for x in cells) > 1


def _is_labelled(cells: list[Cell]) -> bool:
    return len(cells) > 1 and bool(_label(cells)[1])


def _recurs(lines: list[Line], index: int) -> bool:
    column, label = _label(lines[index][1])
    return any(cells[column : column + 1] == [label] for _, cells in lines[:index])


def _sums_up(lines: list[Line], index: int) -> bool:
    cells, above = lines[index][1], [row for _, row in lines[:index]]
    start, label = _label(cells)
    # Beside an ID, `M` is more likely a person's sex than a mean.
    if _recurs(lines, index) or (len(label) < 3 and _other_text(cells)):
        return False
    filled = {i for i, cell in enumerate(cells) if cell is not None}
    always = set.intersection(*({i for i, c in enumerate(row) if c is not None} for row in above))
    # A person with short initials may have skipped a question, so there only the ID's gap counts.
    leads = start == min(filled) and not _other_text(cells)
    if leads and any(len(label) > 3 or column < start for column in always - filled):
        return True
    matches = [
        _matches(label, cells[i], [row[i] for row in above if i < len(row)])
        for i in filled - {start}
        if is_number(cells[i])
    ]
    return any(matches) and ((leads and len(label) > 3) or all(matches))


def _value(cell: Cell) -> float | None:
    plain = number(as_text(cell), ".")
    return number(as_text(cell), ",") if plain is None else plain


def _matches(label: str, cell: Cell, column: list[Cell]) -> bool:
    """Whether a cell is the named statistic of a column, rounded to the digits that it shows."""
    values = [value for value in map(_value, column) if value is not None]
    shown = _value(cell) or 0
    digits = re.search(r"[.,]([0-9]+)$", as_text(cell))
    rounding = 0.5001 * 10.0 ** -(len(digits[1]) if digits else 0)
    try:
        results = [statistic(values) for statistic in statistics_named(label) or ()]
    except (ValueError, OverflowError):
        return False
    return any(math.isclose(shown, result, rel_tol=1e-3, abs_tol=rounding) for result in results)
