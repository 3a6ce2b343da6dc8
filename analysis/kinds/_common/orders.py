"""Keeps a lean towards the first or second of a pair apart from a preference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.choices import uneven
from camstudy.analysis.kinds._common.pairs import Pairs
from camstudy.analysis.kinds._common.summaries import gathered
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Scores, numbered

_WEIGHTED = "one order came more often than the other, so the two were given equal weight"
_ONE_ORDER = (
    "every trial had the same order, so a lean towards the first or the second shown cannot be "
    "told from a preference"
)


class Balanced(NamedTuple):
    """Scores in which both orders of a pair count alike, and the cells that this bears on."""

    scores: Scores
    weighted: list[str]
    one_order: list[str]

    def tell(self, result: Result) -> None:
        """Say in a result where the orders were weighted, and warn where they could not be."""
        for said in gathered({_WEIGHTED: self.weighted} if self.weighted else {}):
            if said not in result.methods:
                result.statements.append(said)
                result.methods.append(said)
        for said in gathered({_ONE_ORDER: self.one_order} if self.one_order else {}):
            if said not in result.warnings:
                result.warnings.append(said)


def balanced(
    data: Data, pairs: Pairs, factors: Sequence[str], totals: Floats, trials: Floats
) -> Balanced:
    """Each participant's mean in each cell. Each row has a total out of some trials.

    Where a pair mostly came in one order, deviations in that order are scaled down and those in
    the other up. The mean is then that of the two orders, even if each person saw only one.
    """
    cells, cell = data.cells(factors)
    rows = np.flatnonzero((cell >= 0) & (trials > 0) & (np.minimum(pairs.first, pairs.second) >= 0))
    first, second, cell, count = pairs.first[rows], pairs.second[rows], cell[rows], trials[rows]
    size = len(pairs.labels)
    key = (cell * size + np.minimum(first, second)) * size + np.maximum(first, second)
    keys, group = np.unique(key, return_inverse=True)
    side = 2 * group + (first > second)

    def by_side(amounts: Floats) -> Floats:
        return np.bincount(side, amounts, 2 * len(keys)).reshape(-1, 2).astype(float)

    shown = by_side(count)
    lopsided = uneven(*shown.T) & (keys // size % size != keys % size)
    mended = lopsided & shown.all(axis=1)
    if mended.any():
        person = numbered(data.codes(data.subject)[rows] * len(cells) + cell)
        weights, values = count / np.bincount(person, count)[person], totals[rows] / count
        mass = np.maximum(by_side(weights), 1e-300)
        mean = (by_side(weights * values) / mass).mean(axis=1)[group]
        scaled = mean + (values - mean) * mass.mean(axis=1)[group] / mass.ravel()[side]
        totals = totals.copy()
        totals[rows] = np.where(mended[group], scaled * count, totals[rows])
    weighted, one_order = (
        [data.name(cells[i]) for i in np.unique(keys[flags] // size**2)]
        for flags in (mended, lopsided & ~mended)
    )
    return Balanced(data.scores(totals, factors, trials), weighted, one_order)
