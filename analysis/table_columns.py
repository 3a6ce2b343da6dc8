"""Gives another program's table the columns that an analysis needs, and only people's rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any

from camstudy.analysis.contract import ANALYSES, Analysis
from camstudy.analysis.display import counted
from camstudy.analysis.tables import LeftOut
from camstudy.core.errors import UserError
from camstudy.core.tables import FileTable, loose
from camstudy.core.tables.cells import folded

Naming = Callable[[object], str]
"""Gives a parameter's name as the user wrote it: ``value`` or ``--value``."""

_TRIAL_RUNS = (
    # Qualtrics, exported as text and as numbers.
    ("Status", (), r"(offline )?survey (preview|test)( spam)?"),
    ("Status", ("ResponseId",), r"(imported |ex )?spam|1|2|8|9|12|17|40"),
    ("DistributionChannel", (), r"preview|test"),
    # SoSci Survey.
    ("MODE", ("CASE", "QUESTNNR"), r"admin|debug|pretest"),
)
"""A column, those that show whose export this is, and the values that mark no participant."""


def stacks_columns(cls: type[Analysis]) -> bool:
    """Whether a kind has one ``value`` column, so that several are the levels of a factor."""
    fields = cls.Params.model_fields
    one_value = "value" in fields and fields["value"].annotation in (str, str | None)
    return one_value and "within" in fields and cls.kind in ANALYSES.built_in()


def long_form(
    cls: type[Analysis], given: Mapping[str, Any], table: FileTable
) -> tuple[dict[str, Any], FileTable]:
    """Turn a column for each condition into the factor ``condition`` and the value ``score``.

    Returns the parameters and the table to use. They are unchanged unless ``value`` is a list and
    there is no ``within``, beside which several columns would be different measures.
    """
    value = None if given.get("within") else given.get("value")
    if not stacks_columns(cls) or not isinstance(value, list | tuple) or not value:
        return dict(given), table
    names = [table.column(str(name)) for name in value]
    if len(set(names)) < len(names):
        raise UserError("a column is named twice in `value`", remedy="Name each once.")
    if len(names) == 1:
        return {**given, "value": names[0]}, table
    factor, score = (_unused(name, table) for name in ("condition", "score"))
    changed = {
        "value": score,
        "within": factor,
        "levels": {factor: names, **given.get("levels", {})},
    }
    return {**given, **changed}, table.stacked(names, factor, score)


def _unused(name: str, table: FileTable) -> str:
    return _unused(f"{name}2", table) if table.find(name) else name


def add_joined(table: FileTable, names: Iterable[str]) -> None:
    """Add a column for each name such as ``type+level``, which joins the cells of those columns."""
    for name in names:
        parts = [part.strip() for part in name.split("+")]
        if len(parts) > 1 and not table.find(name) and all(map(table.find, parts)):
            rows = zip(*map(table.texts, parts), strict=True)
            table.add(name, [" ".join(map(str, row)) if all(row) else None for row in rows])


def add_subject(table: FileTable, subject: str, flag: Naming) -> None:
    """Make IDs for a table that has none: ``row`` for a person in each row, ``file`` for one."""
    if not table.find(subject):
        if subject == "row":
            table.add(subject, [f"row {line}" for line in table.lines])
        elif subject == "file":
            table.add(subject, [table.path.stem] * len(table))
        return
    ids = table.texts(subject)
    if ids and not any(ids):
        table.add(table.column(subject), [table.path.stem] * len(table))
        table.note(
            f"{table.path}: `{subject}` is empty, so all rows count as one participant. "
            f"If each row is a person, give `{flag('subject')} row`."
        )


def leave_out_trial_runs(
    table: FileTable, subject: str, filtered: Iterable[str], flag: Naming
) -> tuple[list[LeftOut], list[str]]:
    """Remove a survey tool's previews, tests and spam, unless ``where`` chooses among them.

    Returns whom that leaves out, and statements. A file that holds nothing else is kept whole,
    since somebody is then trying out an analysis.
    """
    columns = {loose(name): name for name in reversed(table.columns)}
    known = [
        (columns[loose(name)], pattern)
        for name, others, pattern in _TRIAL_RUNS
        if all(loose(one) in columns for one in (name, *others))
    ]
    if {column for column, _ in known} & set(map(table.find, filtered)):
        return [], []
    marks: dict[int, str] = {}
    for column, pattern in known:
        texts = table.texts(column)
        found = {text for text in set(texts) if re.fullmatch(pattern, folded(text or ""))}
        for row in (row for row, text in enumerate(texts) if text in found):
            marks.setdefault(row, f"{column} is {texts[row]}")
    if marks and len(marks) == len(table):
        text = f"Every row is marked as a preview, a test or spam: {marks[0]}."
        table.note(f"{table.path}: {text}")
        return [], [text]
    if not marks:
        return [], []
    ids, lines = table.texts(subject), table.lines
    gone = {(ids[row] or f"row {lines[row]}", why, lines[row]) for row, why in marks.items()}
    counts = Counter((name, why) for name, why, _ in sorted(gone, key=itemgetter(2)))
    table.keep([row not in marks for row in range(len(table))])
    table.note(
        f"{table.path}: left out {counted(len(gone), 'row')} marked as a preview, a test or spam. "
        f"To choose the rows yourself, give `{flag('where')}` on `{known[0][0]}`."
    )
    staying = set(table.texts(subject))
    left_out = [LeftOut(x, why, n if x in staying else None) for (x, why), n in counts.items()]
    return left_out, []


def unfinished_responses(table: FileTable, kept: Sequence[bool], flag: Naming) -> list[str]:
    """State how many of the rows that are ``kept`` a survey tool marks as unfinished."""
    columns = {loose(name): name for name in reversed(table.columns)}
    if not (column := columns.get("finished")) or not columns.keys() & {"responseid", "questnnr"}:
        return []
    rows = compress(zip(table.lines, table.texts(column), strict=True), kept)
    lines = {line for line, text in rows if text and text.casefold() in ("false", "0")}
    text = (
        f"`{column}` marks {counted(len(lines), 'row')} as unfinished. The answers that were given "
        f"are analysed; `{flag('where')}` on `{column}` leaves them out."
    )
    return [text] if lines else []
