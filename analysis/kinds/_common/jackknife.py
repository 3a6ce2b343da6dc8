"""Lets scores that are not means of trials, such as d′ or a slope, allow for random factors."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from camstudy.analysis.data import Data
from camstudy.analysis.scores import Floats, Indices, Keys, Scores, Trials
from camstudy.analysis.tables import Row, keyed

Compute = Callable[[Data, NDArray[np.bool_]], Mapping[str, Floats]]
"""From the rows that a mask keeps: by name, a table of participants by cells."""
PSEUDO_VALUES = (
    "The rows for each level of {} are jackknife pseudo-values, whose mean is the participant's "
    "score."
)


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


def rows_by_level(data: Data, measures: Mapping[str, Scores]) -> list[Row]:
    """Jackknifed scores as a row for each participant, cell and level of the random factors.

    Computing a score from one level's few trials would shrink it, or give none.
    """
    rows = []
    for i, cell in enumerate(next(iter(measures.values())).cells):
        terms = {name: scores.terms[i][0][1] for name, scores in measures.items()}
        for code in np.unique(data.codes(data.subject)):
            own = {name: trials.take(trials.people == code) for name, trials in terms.items()}
            who = {data.subject: data.order(data.subject)[code]}
            rows += [who | keyed(cell | levels, x) for levels, x in _side_by_side(data, own)]
    return rows


def _side_by_side(data: Data, own: Mapping[str, Trials]) -> Iterator[tuple[Row, Row]]:
    """One person's pseudo-values of several scores, at each level that any of them depends on."""
    scores = {name: trials.weights @ trials.values for name, trials in own.items()}
    if np.isnan(list(scores.values())).all():
        return
    pulls = {
        name: dict(zip(map(tuple, x.levels), x.weights * (x.values - scores[name]), strict=True))
        for name, x in own.items()
    }
    every = sorted({codes for one in pulls.values() for codes in one})
    every = [codes for codes in every if max(codes) >= 0] or every
    for codes in every:
        levels = zip(data.random, codes, strict=True)
        yield (
            {name: data.order(name)[code] if code >= 0 else None for name, code in levels},
            {name: x + len(every) * pulls[name].get(codes, 0.0) for name, x in scores.items()},
        )


def _pseudo_values(people: Indices, levels: Indices, scores: Floats, changes: Floats) -> Trials:
    """A row for each level that a person's score depends on, or else one row with no level."""
    needed = np.isnan(changes) & ~np.isnan(scores)[:, None]
    matters = (np.abs(changes) > 0) | needed
    changes = np.pad(np.nan_to_num(changes), ((0, 0), (0, 1)))
    matters = np.column_stack([matters, ~matters.any(axis=1)])
    count = matters.sum(axis=1)
    who, level = np.nonzero(matters)
    own = changes[who, level] - (changes.sum(axis=1) / count)[who]
    levels = np.pad(levels, ((0, 1), (0, 0)), constant_values=-1)
    return Trials(people[who], levels[level], 1 / count[who], scores[who] + (count[who] - 1) * own)
