"""Lets scores that are not means of trials, such as d′ or a slope, allow for random factors."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from camstudy.analysis.data import Data
from camstudy.analysis.scores import Floats, Indices, Keys, Scores, Trials

Compute = Callable[[Data, NDArray[np.bool_]], Mapping[str, Floats]]
"""From the rows that a mask keeps: by name, a table of participants by cells."""


def jackknifed(data: Data, cells: Sequence[Keys], compute: Compute) -> dict[str, Scores]:
    """Compute scores, and learn each random level's part in them by leaving it out."""
    plain, cells = data.with_random(()), list(cells)
    whole = compute(plain, np.ones(len(data), dtype=bool))
    codes = data.random_levels(next(iter(cells), ()))
    if not codes.size:
        return {name: Scores(data.participants, cells, values) for name, values in whole.items()}
    levels, index = np.unique(codes, axis=0, return_inverse=True)
    without = [compute(plain, index.ravel() != i) for i in range(len(levels))]
    people = np.unique(data.codes(data.subject))
    found = {}
    for name, values in whole.items():
        changes = np.stack([values - one[name] for one in without], axis=2)
        terms = [
            ((1.0, _pseudo_values(people, levels, values[:, i], changes[:, i])),)
            for i in range(len(cells))
        ]
        found[name] = Scores(data.participants, cells, values, "mean", people, terms)
    return found


def _pseudo_values(people: Indices, levels: Indices, scores: Floats, changes: Floats) -> Trials:
    """A row for each level that a person's score depends on, or else one row with no level."""
    matters = np.abs(changes) > 0
    changes = np.pad(np.where(matters, changes, 0.0), ((0, 0), (0, 1)))
    matters = np.column_stack([matters, ~matters.any(axis=1)])
    count = matters.sum(axis=1)
    who, level = np.nonzero(matters)
    own = changes[who, level] - (changes.sum(axis=1) / count)[who]
    levels = np.pad(levels, ((0, 1), (0, 0)), constant_values=-1)
    return Trials(people[who], levels[level], 1 / count[who], scores[who] + (count[who] - 1) * own)
