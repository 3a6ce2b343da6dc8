"""Scale values from paired comparisons: Bradley-Terry (logit) and Thurstone's case V (probit).

``wins[..., i, j]`` counts the times that condition i was chosen over condition j. ``choices`` keep
the order of presentation: with i shown first and j second, ``choices[..., 0, i, j]`` counts the
choices for the first and ``choices[..., 1, i, j]`` those for the second.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from camstudy.analysis.methods import binary
from camstudy.analysis.methods.binary import Fit, Link, Misfit
from camstudy.analysis.methods.clustered import Pulls
from camstudy.analysis.scores import Floats, Indices
from camstudy.core.stream import Stream

_BATCH = 100


def reaches(wins: Floats) -> Any:
    """Whether a chain of wins leads from i to j. Finite estimates need one for every pair."""
    size = wins.shape[-1]
    reach = (wins > 0) | np.eye(size, dtype=bool)
    for _ in range(size.bit_length()):
        reach = reach.astype(float) @ reach > 0
    return reach


def wins_of(choices: Floats) -> Floats:
    """Add up the two orders of each pair."""
    return choices[..., 0, :, :] + choices[..., 1, :, :].swapaxes(-1, -2)


def separates_order(choices: Floats) -> Any:
    """Whether an order term has a finite estimate beside the scale values.

    It needs a cycle of wins that were mostly made from first place, and another from second place.
    Otherwise some scale and an infinite lean explain every choice. The search is Floyd-Warshall.
    """
    from_first, from_second = choices[..., 0, :, :] > 0, choices[..., 1, :, :].swapaxes(-1, -2) > 0
    finite: Any = True
    for cheap, dear in ((from_first, from_second), (from_second, from_first)):
        cost = np.where(cheap, -1.0, np.where(dear, 1.0, np.inf))
        for via in range(cost.shape[-1]):
            cost = np.minimum(cost, cost[..., :, via, None] + cost[..., None, via, :])
        finite &= (np.diagonal(cost, axis1=-2, axis2=-1) < 0).any(axis=-1)
    return finite


def fit_choices(choices: Floats, link: Link, order_term: bool) -> tuple[Fit, Misfit]:
    """Fit scale values by maximum likelihood, and test the fit. An order term follows them.

    The first condition is fixed at zero. So is the first of each set of conditions that no
    comparison links with the rest.
    """
    if not order_term:
        wins = wins_of(choices)
        choices = np.triu([wins, wins.T], 1)
    a, b = np.nonzero(choices.sum(axis=0))
    size = choices.shape[-1]
    unit = np.eye(size + order_term)
    shown = choices.sum(axis=0)
    follows = reaches(shown + shown.T).argmax(axis=1) < np.arange(size)
    free = unit[:, np.r_[follows, np.ones(int(order_term), dtype=bool)]]
    design = (unit[a] - unit[b] + unit[-1] * order_term) @ free
    counts = choices[0, a, b], choices[:, a, b].sum(axis=0)
    fit = binary.fit_counts(design, *counts, link)
    test = binary.misfit(*counts, binary.cdf(link, design @ fit.estimates), design.shape[1])
    return Fit(free @ fit.estimates, free @ fit.covariance @ free.T, fit.log_likelihood), test


@dataclass(frozen=True)
class ChoiceRows:
    """For each row of a table: its two conditions, and the choices for each."""

    conditions: int
    first: Indices
    second: Indices
    counts: Floats
    """The choices for the first in row 0, and for the second in row 1."""

    def by_cluster(self, cluster: Indices) -> Any:
        """A sparse matrix with each cluster's flattened ``choices`` as a row."""
        from scipy.sparse import coo_array

        pair, square = self.first * self.conditions + self.second, self.conditions**2
        places = np.tile(cluster, 2), np.append(pair, pair + square)
        return coo_array((self.counts.ravel(), places), (cluster.max() + 1, 2 * square)).tocsr()

    def total(self) -> Floats:
        """The ``choices`` of all rows together."""
        flat = self.by_cluster(np.zeros_like(self.first)).toarray()
        return np.asarray(flat).reshape(2, self.conditions, self.conditions)

    def within(self, together: Any) -> "ChoiceRows":
        """The same rows, with no choices in the pairs that are not ``together``."""
        return replace(self, counts=self.counts * together[self.first, self.second])

    def pulls(self, fit: Fit, link: Link, contrasts: Floats) -> Pulls:
        """How each row's choices move these contrasts of a fit's estimates."""
        pairs, places = np.unique(self.first * self.conditions + self.second, return_inverse=True)
        unit = np.eye(len(fit.estimates))
        design = unit[pairs // self.conditions] - unit[pairs % self.conditions]
        design[:, self.conditions :] = 1
        gap = (design @ fit.estimates)[places]
        errors, weights = _errors(self.counts[0], self.counts.sum(axis=0), gap, link)
        return Pulls(errors, weights, places, design @ fit.covariance @ contrasts.T)


def resampled(
    rows: ChoiceRows, people: Indices, link: Link, order_term: bool, resamples: int, seed: int
) -> tuple[Floats, int]:
    """The centred estimates for resamples of the participants, and how many had no finite one.

    Those get half a win each way in every pair that the study compared, since dropping them would
    lose just the extreme ones.
    """
    matrix, whole, stream = rows.by_cluster(people), rows.total(), Stream(seed, "resample")
    count, shown = matrix.shape[0], whole.sum(axis=0)
    padding = 0.25 * (shown + shown.T > 0)
    scales, padded = [], 0
    for done in range(0, resamples, _BATCH):
        times = [
            np.bincount([stream.below(count) for _ in range(count)], minlength=count)
            for _ in range(min(_BATCH, resamples - done))
        ]
        batch = (np.array(times, dtype=float) @ matrix).reshape(-1, *whole.shape)
        unbounded = (reaches(wins_of(batch)) != reaches(wins_of(whole))).any(axis=(1, 2))
        if order_term:
            unbounded |= ~separates_order(batch)
        batch[unbounded] += padding
        padded += int(unbounded.sum())
        scales.append(fit_many(batch, link, order_term))
    return np.vstack(scales), padded


def fit_many(choices: Floats, link: Link, order_term: bool) -> Floats:
    """Fisher scoring on a stack of tables at once; a GLM for each would take many seconds."""
    found = np.zeros((len(choices), choices.shape[-1] + order_term))
    for _ in range(200):
        score, information = slope_and_curvature(choices, link, found)
        step = np.linalg.solve(information, score[:, :, None])[:, :, 0]
        found += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        if (score * step).sum(axis=1).max() < 1e-14:
            break
    return found


def gaps_of(estimates: Floats, size: int) -> Floats:
    """For a stack of estimates, the linear predictor with i shown first and j second."""
    lean = estimates[:, size:].sum(axis=1)[:, None, None]
    return np.asarray(estimates[:, :size, None] - estimates[:, None, :size] + lean)


def slope_and_curvature(choices: Floats, link: Link, estimates: Floats) -> tuple[Floats, Floats]:
    """The score and the information of a stack of estimates, made fit for a Newton step."""
    size, (count, width) = choices.shape[-1], estimates.shape
    errors, weights = _errors(choices[:, 0], choices.sum(axis=1), gaps_of(estimates, size), link)
    both = weights + weights.transpose(0, 2, 1)
    information = np.empty((count, size + 1, size + 1))
    # Adding a constant to the singular information matrix keeps each step's mean at zero. The
    # ridge stops a step along a gap that the choices leave infinite or open.
    information[:, :size, :size] = np.eye(size) * (both.sum(2, keepdims=True) + 1e-9) - both + 1
    information[:, size] = information[:, :, size] = _by_parameter(weights)
    return _by_parameter(errors)[:, :width], information[:, :width, :width]


def _errors(firsts: Floats, trials: Floats, gap: Floats, link: Link) -> tuple[Floats, Floats]:
    """The slope of the log-likelihood by the gap, and that slope's expected square."""
    p, q, slope = binary.cdf(link, gap), binary.cdf(link, -gap), binary.density(link, gap)
    gain = slope / np.maximum(p * q, 1e-300)
    return (firsts * q - (trials - firsts) * p) * gain, trials * slope * gain


def _by_parameter(cells: Floats) -> Floats:
    """Multiply by the design: plus for the first, minus for the second, then the order term."""
    return np.column_stack([cells.sum(axis=2) - cells.sum(axis=1), cells.sum(axis=(1, 2))])
