"""Tests and bounds for gaps that are infinite, because one side never won.

Such a gap has no standard error. But the likelihood, maximised over everything else, still falls
as the gap shrinks, and the square root of twice that fall is read as a t statistic.
"""

import numpy as np

from camstudy.analysis.methods import binary
from camstudy.analysis.methods.binary import Link
from camstudy.analysis.methods.scaling import gaps_of, slope_and_curvature
from camstudy.analysis.scores import Floats

_CELLS_AT_ONCE = 500_000
_STEPS = 200


def profile(
    choices: Floats, link: Link, contrasts: Floats, critical: float | None
) -> tuple[Floats, Floats]:
    """For contrasts that are plus infinity: the t against zero, and the value at which t is
    ``critical``, which is their lower bound.
    """
    start = np.zeros((1, contrasts.shape[1]))
    best = _log_likelihood(choices, link, _climb(choices, link, start, None)[0])[0]
    batches = 1 + len(contrasts) * choices.size // _CELLS_AT_ONCE
    statistics, bounds = [], []
    for some in np.array_split(contrasts, min(batches, len(contrasts))):
        bound = np.zeros(len(some))
        estimates, rise = _climb(choices, link, some * 0, (some, bound))
        fall = best - _log_likelihood(choices, link, estimates)
        statistics.append(np.sqrt(2 * np.maximum(fall, 0)))
        for _ in range(_STEPS if critical else 0):
            step = np.clip((fall - (critical or 0) ** 2 / 2) / np.maximum(rise, 1e-12), -1, 1)
            bound = bound + step
            if np.abs(step).max() < 1e-4:
                break
            estimates, rise = _climb(choices, link, estimates, (some, bound))
            fall = best - _log_likelihood(choices, link, estimates)
        else:
            bound = bound * np.nan
        bounds.append(bound)
    return np.concatenate(statistics), np.concatenate(bounds)


def _log_likelihood(choices: Floats, link: Link, estimates: Floats) -> Floats:
    from scipy.special import xlogy

    gaps = gaps_of(estimates, choices.shape[-1])
    both = xlogy(choices[0], binary.cdf(link, gaps)) + xlogy(choices[1], binary.cdf(link, -gaps))
    return np.asarray(both.sum(axis=(1, 2)))


def _climb(
    choices: Floats, link: Link, start: Floats, held: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    """Maximise with each contrast ``held`` at a value. Also gives the slope by that value."""
    estimates, rise = start.copy(), np.zeros(len(start))
    for _ in range(_STEPS):
        score, information = slope_and_curvature(choices[None], link, estimates)
        step = np.linalg.solve(information, score[:, :, None])[:, :, 0]
        if held:
            contrasts, values = held
            along = np.linalg.solve(information, contrasts[:, :, None])[:, :, 0]
            rise = ((contrasts * (estimates + step)).sum(1) - values) / (contrasts * along).sum(1)
            step -= rise[:, None] * along
        estimates += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        if np.einsum("ni,nij,nj->n", step, information, step).max() < 1e-7:
            break
    return estimates, rise
