"""What a sample of scenes adds to the variance of a contrast of participants' mean scores.

People who saw the same scenes share those scenes' luck, which the spread of their scores cannot
show. So the covariance of two means is estimated from every pair of trials that shares a
participant or a level of a random factor. If everybody saw every scene, this gives the variance of
the quasi-F ratio (Clark, 1973). It holds as well for sampled and nested scenes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from camstudy.analysis.methods.clustered import Clusters, combined
from camstudy.analysis.scores import Floats, Indices, Sample
from camstudy.core.errors import UserError

LIMIT_SUMS = 50_000_000
TOO_FEW_LEVELS = "it rests on one level of a random factor (`random: []` speaks of that one alone)"


class Widened(NamedTuple):
    """The variance of some contrasts, summed, once the random factors are allowed for."""

    design_effect: float
    """The variance, as a multiple of that from the participants alone. It is at least 1."""
    df: float
    covariance: Floats
    """Of the contrasts, between the levels of the factor that adds most."""
    levels_df: float
    """The degrees of freedom of that covariance's trace."""


class _Rows(NamedTuple):
    """The trials behind every mean. Each mean's weights sum to one."""

    mean: Indices
    clusters: Clusters
    weights: Floats
    values: Floats

    def sums(self, codes: Indices, amounts: Floats) -> Floats:
        """Add up a number for each row, in a table of clusters by means."""
        shape = codes.max() + 1, self.mean.max() + 1
        if shape[0] * shape[1] > LIMIT_SUMS:
            raise UserError(
                f"cells × participants × random levels pass the limit of {LIMIT_SUMS:,}",
                remedy="Split the analysis with `by`.",
            )
        found = np.bincount(codes * shape[1] + self.mean, amounts, shape[0] * shape[1])
        return found.reshape(shape).astype(float)

    def averaged(self, codes: Indices, values: Floats) -> Floats:
        """For each row, the weighted mean of the values of all the rows with its code."""
        totals = np.bincount(codes, self.weights * values)[codes]
        return np.asarray(totals / np.bincount(codes, self.weights)[codes])


def widened(
    samples: Sequence[Sample], contrasts: Floats, variance: float, df: float
) -> Widened | None:
    """Allow for random factors in ``contrasts``, which has a column for each sample's mean.

    ``variance`` and ``df`` are those of the usual test, summed over the contrasts. There is no
    answer if a mean rests on one level of a factor.
    """
    rows = _rows(samples)
    contrasts = np.column_stack(
        [c * k for c, one in zip(contrasts.T, samples, strict=True) for k, _ in one.terms]
    )
    pulls = rows.weights * _errors(rows, contrasts)
    products, shared = np.zeros((2, contrasts.shape[1], contrasts.shape[1]))
    alone: list[tuple[Floats, Floats]] = []
    for codes, sign in zip(rows.clusters.groupings, rows.clusters.signs, strict=True):
        errors, weights = rows.sums(codes, pulls), rows.sums(codes, rows.weights)
        products += sign * errors.T @ errors
        shared += sign * weights.T @ weights
        if len(alone) < len(rows.clusters.columns):
            alone.append((errors, weights))
    if shared.max() > 1 - 1e-9:
        return None
    # Deviations from a sample's own mean are too small by the share of pairs that are related.
    total = np.trace(contrasts @ (products / (1 - shared)) @ contrasts.T)
    people, *factors = (contrasts @ (e.T @ e / (1 - w.T @ w)) @ contrasts.T for e, w in alone)
    parts = np.array([variance, *(max(np.trace(one), 0.0) for one in factors)])
    dfs = np.array([df, *(_levels_df(weights, contrasts) for _, weights in alone[1:])])
    total = max(variance + total - np.trace(people), parts.max())
    most = int(parts[1:].argmax())
    return Widened(total / variance, _total_df(total, parts, dfs), factors[most], dfs[1 + most])


def _rows(samples: Sequence[Sample]) -> _Rows:
    """Gather the trials of the participants who have a score."""
    kept = []
    for sample in samples:
        people = sample.people[~np.isnan(sample.values)]
        for _, trials in sample.terms:
            own = trials.take(np.isin(trials.people, people))
            kept.append(own._replace(weights=own.weights / len(people)))
    people, levels, weights, values = map(np.concatenate, zip(*kept, strict=True))
    mean = np.repeat(np.arange(len(kept)), [len(one.people) for one in kept])
    # A row with no level shares none with anybody else.
    clusters = [people, *(np.where(codes < 0, -1 - people, codes) for codes in levels.T)]
    return _Rows(mean, Clusters(clusters), weights, values)


def _errors(rows: _Rows, contrasts: Floats) -> Floats:
    """Each row's deviation from its mean.

    In a contrast within participants, a person's lean towards high or low answers cancels. It is
    taken out here too, or it would blur the scenes that only some people saw.
    """
    (people, *factors), values = rows.clusters.columns, rows.values
    if np.abs(rows.sums(people, rows.weights) @ contrasts.T).max() < 1e-9:
        alike = combined([rows.mean, *factors])
        values = values - rows.averaged(people, values - rows.averaged(alike, values))
    return values - rows.averaged(rows.mean, values)


def _levels_df(weights: Floats, contrasts: Floats) -> float:
    """The levels less one, for each contrast. Levels that weigh little count for less."""
    squares, overlap = weights**2, contrasts.T @ contrasts
    own = squares.sum(axis=0)
    expected = np.diag(overlap) * own
    count = expected.sum() ** 2 / (squares.T @ squares * overlap**2).sum()
    return max(1.0, float(count * (expected @ (1 - own)) / expected.sum()))


def _total_df(total: float, parts: Floats, dfs: Floats) -> float:
    """Satterthwaite's, with each variance at its upper 90% limit.

    Two or three scenes often look alike by chance. At face value they would then earn the
    participants' degrees of freedom, and a test would err up to twice as often as it should.
    """
    from scipy.special import chdtri

    upper = parts * dfs / chdtri(dfs, 0.9)
    df = (total + (upper - parts).sum()) ** 2 / (upper**2 / dfs).sum()
    return float(np.clip(df, dfs.min(), dfs[0] * (total / parts[0]) ** 2))
