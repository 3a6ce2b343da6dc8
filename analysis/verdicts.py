"""Sets other readings of the data beside a result, and withholds the verdicts that they change."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.display import counted, joined
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import Row, Table

_SIGNED = ("t", "r", "z", "difference", "estimate")
_OF_A_TEST = re.compile(r"(p|t|f|z|v|r|g|dz|chi2|df\d?|bf10|ci|partial_eta_squared)(_.*)?")

Tests = dict[tuple[str, ...], Row]


class Reading(NamedTuple):
    """Another way to read the data. Its label completes "With ..."."""

    name: str
    label: str
    data: Data


class Doubt(NamedTuple):
    """A reason to read the data in other ways."""

    cause: str
    label: str
    """What the plain reading is, to complete "With ..."."""
    readings: list[Reading]
    remedy: str
    survivors: bool = False
    """Whether the plain reading is known to be biased, so that its tests are not shown alone."""


def weigh(
    result: Result,
    data: Data,
    doubts: Sequence[Doubt],
    run: Callable[[Data], Result],
    values: Sequence[str],
    factors: Sequence[str],
) -> None:
    """Add each reading's main tables to a result, and say whether its conclusions hold."""
    tests, first = _tests(result), result.tables[0]
    verdicts = {key: _verdict(row) for key, row in tests.items() if row["p_corrected"] is not None}
    told = dict(zip(verdicts, result.sentences[::-1][: len(verdicts)][::-1], strict=False))
    unsettled: set[tuple[str, ...]] = set()
    said: list[str] = []
    for doubt in doubts:
        others = [(x, run(x.data) if len(x.data) else Result()) for x in doubt.readings]
        if others and not tests and all(x.tables[:1] == [first] for _, x in others):
            continue  # This analysis does not use the rows in question.
        if doubt.survivors:  # A value for those who stopped cannot stand in for all that d′ needs.
            others = [(x, other) for x, other in others if not _same_rows(other, first)]
        changed = set()
        for reading, other in others:
            reversed_ = _reverses(data, reading.data, values, factors)
            found = _tests(other)
            changed |= {x for x in verdicts if not _agree(verdicts[x], found.get(x), reversed_)}
        labels = joined([reading.label for reading, other in others if other.tables])
        if changed:
            share = f"{len(changed)} of {counted(len(verdicts), 'test')}"
            why = f"the verdict changes with {labels}" if labels else "they have none in common"
            outcome = f"There is no conclusion{f' from {share}' * (len(verdicts) > 1)}, as {why}."
        else:
            outcome = f"Every verdict is the same with {labels}." if verdicts and labels else ""
        text = " ".join(filter(None, [doubt.cause, outcome]))
        is_open = bool(changed) or not (verdicts and labels)
        result.statements.append(f"{text} {doubt.remedy}" if is_open else text)
        also = f" We also ran the analysis with {labels}." if labels else ""
        result.methods.append(
            f"{doubt.cause}{also}" + " Verdicts that differed were withheld." * bool(changed)
        )
        if is_open:
            result.warnings.append(text)
        unsettled |= changed
        if is_open and labels and not doubt.survivors:
            said += [f"With {doubt.label}: {x}" for x in result.sentences]
            said += [f"With {r.label}: {x}" for r, other in others for x in other.sentences]
        for key in changed:
            for row in filter(None, [tests[key], *(_tests(x).get(key) for _, x in others)]):
                _withhold(row, doubt.survivors and row is tests[key])
        if labels and not data.quick:
            first.title = first.title or f"With {doubt.label}"
            result.tables += [table for pair in others for table in _labelled(*pair)]
    if said or unsettled:
        one_each = len(result.sentences) == len(verdicts)
        settled = [text for key, text in told.items() if key not in unsettled and one_each]
        result.sentences = list(dict.fromkeys(said)) or settled


def _same_rows(result: Result, table: Table) -> bool:
    return bool(result.tables) and result.tables[0].rows == table.rows


def _tests(result: Result) -> Tests:
    found = {}
    for table in result.tables:
        keys = table.keys
        for row in (row for row in table.rows if "p_corrected" in row):
            found[table.name, *(row[key] for key in keys)] = row
    return found


def _verdict(row: Row) -> float | None:
    """0 if a test is not significant, or else the sign of its effect; None if it has no sign."""
    if not row.get("significant"):
        return 0
    return next((float(np.sign(row[x])) for x in _SIGNED if row.get(x) is not None), None)


def _agree(verdict: float | None, other: Row | None, reversed_: bool) -> bool:
    return other is not None and _verdict(other) == verdict and not (verdict is None and reversed_)


def _reverses(data: Data, other: Data, values: Sequence[str], factors: Sequence[str]) -> bool:
    """Whether the conditions' means run the other way, which a test with no sign would not show."""
    if not values or data.cells(factors)[0] != other.cells(factors)[0]:
        return False
    return bool(
        np.nansum(_pattern(data, values[0], factors) * _pattern(other, values[0], factors)) < 0
    )


def _pattern(data: Data, value: str, factors: Sequence[str]) -> Floats:
    scores = data.scores(value, factors)
    means = np.array(
        [x.mean() if len(x) else np.nan for x in map(scores.of, range(len(scores.cells)))]
    )
    return means - np.nanmean(means) if not np.isnan(means).all() else means


def _withhold(row: Row, whole_test: bool) -> None:
    if whole_test:
        row |= {x: None for x in filter(_OF_A_TEST.fullmatch, row) if not isinstance(row[x], str)}
    row |= {"p_corrected": None, "significant": None, "note": "the readings disagree"}


def _labelled(reading: Reading, result: Result) -> list[Table]:
    """A reading's tables of tests, or else its first table, under names of their own."""
    tests = [table for table in result.tables if "p_corrected" in table.columns]
    name = re.sub(r"\W", "_", reading.name)
    return [
        replace(
            table,
            name=f"{table.name}_{name}",
            title=f"{table.title}, with {reading.label}"
            if table.title
            else f"With {reading.label}",
            rows=[
                row | {"family": f"{row['family']}, with {reading.label}"}
                if row.get("family")
                else row
                for row in table.rows
            ],
        )
        for table in tests or result.tables[:1]
    ]
