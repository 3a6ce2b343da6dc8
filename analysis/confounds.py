"""Finds what differs between conditions besides the condition itself: blanks, and scenes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from camstudy.analysis.censoring import ENDING_COLUMN
from camstudy.analysis.data import Data
from camstudy.analysis.display import joined
from camstudy.analysis.methods.survival import Flags
from camstudy.analysis.scores import Indices, numbered

STIMULUS_COLUMN = re.compile(
    r"(scene|clip|video|image|content|stimulus|story|item)s?([ _]?(id|name))?", re.IGNORECASE
)
_COUNTER = re.compile(r"trial|repe|rep$|exposure|attempt|order|^t$|^n$|index", re.IGNORECASE)
_MOST_LEVELS = 12
"""A column with more is taken for a measurement, unless it is known to name stimuli."""
_BLANKS_APART = 0.1


def unequal_blanks(data: Data, values: Sequence[str], factors: Sequence[str], summed: bool) -> str:
    """Count each condition's blanks, if some have more than others, as timeouts leave them.

    Several value columns count as conditions.
    """
    blank = np.stack([data.codes(value) < 0 for value in values])
    if not blank.any():
        return ""
    cells, index = data.cells(factors)
    known = index >= 0
    rows = np.tile(np.bincount(index[known], minlength=len(cells)), len(values))
    blanks = np.concatenate([np.bincount(index[known], x[known], len(cells)) for x in blank])
    # A condition with no value at all was not asked this, and has no score to bias.
    asked = np.flatnonzero(blanks < rows)
    shares = blanks[asked] / rows[asked]
    if len(asked) < 2 or not np.ptp(shares):
        return ""
    wide_apart = np.ptp(shares) > _BLANKS_APART and np.ptp(blanks[asked]) >= 3
    if not (summed or wide_apart or _beyond_chance(blanks[asked], rows[asked])):
        return ""
    names = [
        ", ".join(filter(None, [data.name(cell), value * (len(values) > 1)]))
        for value in values
        for cell in cells
    ]
    counts = [
        f"{int(blanks[i])} of {rows[i]} rows for {names[i]}"
        for i in asked[np.argsort(-shares, kind="stable")]
    ]
    what = "a value" if values[1:] else values[0]
    return f"The conditions differ in how often {what} is blank: {joined(counts, 6, '; ')}."


def _beyond_chance(blanks: np.ndarray, rows: np.ndarray) -> bool:
    """Whether Pearson's χ² tells the conditions' shares of blanks apart, at p < .01."""
    from scipy.special import chdtrc

    share = blanks.sum() / rows.sum()
    chi2 = ((blanks - share * rows) ** 2 / (rows * share * (1 - share))).sum()
    return bool(blanks.sum() >= 5 and chdtrc(len(rows) - 1, chi2) < 0.01)


class Uncrossed(NamedTuple):
    """A column whose levels the levels of a compared factor did not all meet."""

    factor: str
    column: str
    shared: Flags
    """The rows at those of its levels that all of them met."""


def uncrossed(
    data: Data, factors: Sequence[str], by: Sequence[str], used: set[str]
) -> Iterator[Uncrossed]:
    """Find where the levels of a factor met different levels of a column that is averaged over."""
    groups, people = data.cells(by)[1], data.codes(data.subject)
    for column, codes in data.other_columns(used):
        stimulus = _is_stimulus(data, column)
        if not stimulus and (codes.max() >= _MOST_LEVELS or not _may_be_a_factor(data, column)):
            continue
        for factor in factors:
            levels = data.codes(factor)
            known = (levels >= 0) & (codes >= 0)
            parts = [x for i in range(groups.max() + 1) if (x := known & (groups == i)).any()]
            if not any(_apart(levels[x], codes[x], people[x], stimulus) for x in parts):
                continue
            if not _follows_from_design(data.take(known), factor, column, codes[known]):
                shared = np.zeros(len(data), dtype=bool)
                for x in parts:
                    shared[x] = _met_by_all(levels[x], codes[x])
                yield Uncrossed(factor, column, shared)


def _is_stimulus(data: Data, column: str) -> bool:
    return column in data.random or bool(STIMULUS_COLUMN.fullmatch(column))


def _may_be_a_factor(data: Data, column: str) -> bool:
    """In camstudy's own trials, whatever is not declared is a measure, which conditions cause."""
    if data.has("duration_s") and (data.has("ended_by") or data.has("late_frames")):
        return column in data.declared_levels
    return not (_COUNTER.search(column) or ENDING_COLUMN.fullmatch(column))


def _distinct(*columns: Indices) -> int:
    """How many combinations of values occur."""
    return len(np.unique(np.stack(columns, axis=1), axis=0))


def _met_by_all(levels: Indices, others: Indices) -> Flags:
    met = np.unique(np.stack([others, levels], axis=1), axis=0)[:, 0]
    names, counts = np.unique(met, return_counts=True)
    return np.isin(others, names[counts == _distinct(levels)])


def _follows_from_design(data: Data, factor: str, column: str, codes: Indices) -> bool:
    """Whether a column only restates the factor and something that all its levels met.

    The file ``beach_ours.mp4`` does, for a method and a scene, and so does a duration that follows
    from a speed and a distance.
    """
    levels, stimulus = data.codes(factor), _is_stimulus(data, column)
    if stimulus and _distinct(codes, levels) > _distinct(codes):
        return False
    if stimulus and data.has(column) and _same_but_for_the_level(data, factor, column):
        return True
    for name, other in data.other_columns({factor, column, data.subject}):
        size, cells = _distinct(other), _distinct(levels, other)
        if size < 2 or cells < size * _distinct(levels) or _COUNTER.search(name):
            continue
        if _distinct(levels, other, codes) == cells:
            return True
        if stimulus and _is_stimulus(data, name) and _distinct(codes, other) == _distinct(codes):
            return True
    return False


def _same_but_for_the_level(data: Data, factor: str, column: str) -> bool:
    """Whether every level has the same stimuli, once its own name is taken out of theirs."""
    rests = []
    for keys, rows in data.split([factor]):
        own = re.compile(rf"(?<![^\W_]){re.escape(keys[factor])}(?![^\W_])", re.IGNORECASE)
        rests.append({own.sub("", name, count=1) for name in rows.levels(column)})
    return all(rest == rests[0] for rest in rests)


def _apart(levels: Indices, others: Indices, people: Indices, stimulus: bool) -> bool:
    """Whether some combinations are missing by design, and not by the luck of a sample."""
    rows, columns, who = map(numbered, (levels, others, people))
    shape = rows.max() + 1, columns.max() + 1
    if min(shape) < 2 or shape[0] * shape[1] > 1e7:
        return False
    cell = rows * shape[1] + columns
    counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)
    if counts.all():
        return False
    shared = bool(((counts > 0).sum(axis=0) > 1).any())
    if stimulus:
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return not shared or bool(expected[counts == 0].max() > np.log(20 * counts.size))
    # Any other column may be an answer, or another name for the factor. A column of the design
    # crosses it in part, and gives nearly everybody each combination equally often.
    if not (shared and ((counts > 0).sum(axis=1) > 1).any() and who.max() > 3):
        return False
    each = np.bincount(who * counts.size + cell, minlength=(who.max() + 1) * counts.size)
    alike = np.unique(each.reshape(-1, counts.size), axis=0, return_counts=True)[1].max()
    return bool(alike >= 0.8 * (who.max() + 1))
