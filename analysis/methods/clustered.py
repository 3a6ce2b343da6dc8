"""The variance of estimates whose trials share participants, and perhaps scenes.

Each trial pulls an estimate a little. The pulls are added up within each cluster, such as a
participant, and their squares give a variance that assumes nothing about the trials of one cluster.
With crossed clusters the variances are added, less those of their combinations (Cameron, Gelbach
and Miller, 2011). For a plain mean, one sort of cluster gives the t-test and two give quasi-F.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from camstudy.analysis.scores import Floats, Indices, numbered

_BATCH = 64
_FEWEST_DF = 0.5
_LEAST_NOISE = 0.4
"""The true variance is at least that of the trials' own noise, so an estimate far below that is
chance. A floor at the whole of it would cut the error rate to under 1% where scenes are alike; this
share keeps it near alpha in simulations of 4 to 12 scenes."""


class Pulls(NamedTuple):
    """Row r moves the estimates by ``errors[r] * loadings[places[r]]``."""

    errors: Floats
    weights: Floats
    """The variance that the model expects of each error."""
    places: Indices
    loadings: Floats
    """A column for each estimate."""


class Clusters:
    """The rows' participants, and their levels of each random factor."""

    def __init__(self, columns: Sequence[Indices]) -> None:
        self.columns = [numbered(codes) for codes in columns]
        self.groupings: list[Indices] = []
        """Each column's clusters, followed by those of each combination of columns."""
        self.signs: list[int] = []
        for size in range(1, len(columns) + 1):
            for some in itertools.combinations(self.columns, size):
                self.groupings.append(combined(some))
                self.signs.append(1 if size % 2 else -1)

    @property
    def fewest(self) -> int:
        """The number of participants, or of a random factor's levels if they are fewer."""
        return min(int(codes.max()) + 1 for codes in self.columns)

    def errors(self, pulls: Pulls) -> tuple[Floats, Floats]:
        """Each estimate's standard error and degrees of freedom; NaN if the clusters show none.

        The estimates should be of one sort, such as the gaps of one scale.
        """
        squares, shares = np.array([_sums(x, pulls) for x in self.groupings]).swapaxes(0, 1)
        expected = np.bincount(pulls.places, pulls.weights, len(pulls.loadings)) @ pulls.loadings**2
        single = slice(len(self.columns))
        with np.errstate(all="ignore"):
            dfs = np.round(1 / shares[single] - 1, 9)
            parts = squares[single] / (1 - shares[single])
            variance = self.signs @ squares / (1 - self.signs @ shares)
            noise = parts.sum(axis=0) - variance
            variance = np.max([variance, parts.min(axis=0), _LEAST_NOISE * noise], axis=0)
        known = (variance > 1e-12 * expected) & (dfs.min(axis=0) > _FEWEST_DF)
        se, df = np.full((2, len(known)), np.nan)
        if known.any():
            parts, noise = parts[:, known] / expected[known], noise[known] / expected[known]
            se[known], df[known] = np.sqrt(variance[known]), _freedom(parts, noise, dfs[:, known])
        return se, df


def _freedom(parts: Floats, noise: Floats, dfs: Floats) -> Floats:
    """Degrees of freedom for the sum of each sort of cluster's variance, less the ``noise``.

    In one estimate of many, a few scenes will look alike by chance, and would earn it the
    participants' degrees of freedom just when its error is too small. So the variances are averaged
    over the estimates, and an estimate's own can only lower the result. That is the geometric mean
    of Satterthwaite's value, which errs low here, and that of quasi-F's denominator, which errs
    high.
    """

    def satterthwaite(variances: Floats, less: float) -> Floats:
        total = np.maximum(variances.sum(axis=0) - less, 0)
        found = total**2 / np.maximum((variances**2 / dfs).sum(axis=0), 1e-300)
        return np.asarray(np.clip(found, dfs.min(axis=0), dfs.sum(axis=0)))

    usual = parts.mean(axis=1, keepdims=True)
    df = np.sqrt(satterthwaite(usual, float(noise.mean())) * satterthwaite(usual, 0))
    return np.asarray(np.minimum(df, satterthwaite(parts, 0)).round(9))


def combined(columns: Sequence[Indices]) -> Indices:
    """A code for each combination of these columns' codes."""
    codes, *others = columns
    for other in others:
        codes = numbered(codes * (other.max() + 1) + other)
    return codes


def _sums(codes: Indices, pulls: Pulls) -> tuple[Floats, Floats]:
    """The clusters' squared pulls, and their squared shares of the information, each added up.

    The second is 1/n for n equal clusters, and more where some say little about an estimate.
    """
    from scipy.sparse import coo_array

    shape, at = (codes.max() + 1, len(pulls.loadings)), (codes, pulls.places)
    errors, weights = (coo_array((x, at), shape).tocsr() for x in (pulls.errors, pulls.weights))
    squares, shares = np.zeros((2, pulls.loadings.shape[1]))
    for start in range(0, len(squares), _BATCH):
        some = slice(start, start + _BATCH)
        own = weights @ pulls.loadings[:, some] ** 2
        squares[some] = ((errors @ pulls.loadings[:, some]) ** 2).sum(axis=0)
        shares[some] = ((own / np.maximum(own.sum(axis=0), 1e-300)) ** 2).sum(axis=0)
    return squares, shares
