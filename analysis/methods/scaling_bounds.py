"""Tests and bounds for gaps that are infinite, because one side never won.

Such a gap has no standard error. But the likelihood, maximised over everything else, still falls
as the gap shrinks, and the square root of twice that fall is read as a t statistic.
"""

import numpy as np

from camstudy.analysis.methods import binary
from camstudy.analysis.methods.binary import Link
from camstudy.analysis.methods.scaling import gaps_of, slope_and_curvature
from camstudy.analysis.scores import Floats

LIMIT_WORK = 1_000_000
"""Infinite gaps times the square of the conditions: one condition that never wins among 100."""
_STEPS = 100
_FARTHEST = 15
"""The search for a bound stops this far from zero, where a preference is all but certain."""


def profile(
    choices: Floats, link: Link, contrasts: Floats, critical: float | None
) -> tuple[Floats, Floats]:
    """For contrasts that are plus infinity: the t against zero, and the value at which t is
    ``critical``, which is their lower bound. What cannot be found is NaN.
    """
    bounds, values = np.full(len(contrasts), np.nan), np.zeros(len(contrasts))
    if len(contrasts) * choices[0].size > LIMIT_WORK:
        return bounds, bounds
    best = _log_likelihood(choices, link, _climb(choices, link, contrasts[:1] * 0, None)[0])[0]
    estimates, rise = _climb(choices, link, contrasts * 0, (contrasts, values))
    fall = best - _log_likelihood(choices, link, estimates)
    statistics = np.sqrt(2 * np.maximum(fall, 0))
    if critical is None:
        return statistics, bounds
    left = np.arange(len(contrasts))
    for _ in range(_FARTHEST + 10):
        step = np.clip((fall - critical**2 / 2) / np.maximum(rise, 1e-12), -1, 1)
        values, found = values + step, np.abs(step) < 1e-4
        found |= values >= _FARTHEST  # The steps come from below, so this is a bound already.
        bounds[left[found]] = values[found]
        going = ~found & (values > -_FARTHEST) & np.isfinite(fall)
        if not len(left := left[going]):
            break
        values = values[going]
        estimates, rise = _climb(choices, link, estimates[going], (contrasts[left], values))
        fall = best - _log_likelihood(choices, link, estimates)
    return statistics, bounds


def _log_likelihood(choices: Floats, link: Link, estimates: Floats) -> Floats:
    from scipy.special import xlogy

    gaps = gaps_of(estimates, choices.shape[-1])
    both = xlogy(choices[0], binary.cdf(link, gaps)) + xlogy(choices[1], binary.cdf(link, -gaps))
    return np.asarray(both.sum(axis=(1, 2)))


def _climb(
    choices: Floats, link: Link, start: Floats, held: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    """Maximise with each contrast ``held`` at a value. Also gives the slope by that value."""
    estimates, rise, left = start.copy(), np.zeros(len(start)), np.arange(len(start))
    for _ in range(_STEPS):
        score, information = slope_and_curvature(choices[None], link, estimates[left])
        step = np.linalg.solve(information, score[:, :, None])[:, :, 0]
        if held:
            contrasts, values = (x[left] for x in held)
            along = np.linalg.solve(information, contrasts[:, :, None])[:, :, 0]
            excess = (contrasts * (estimates[left] + step)).sum(axis=1) - values
            rise[left] = excess / (contrasts * along).sum(axis=1)
            step -= rise[left, None] * along
        # A chain of infinite gaps needs long strides, and they add up along it.
        longest = np.abs(step).max(axis=1, keepdims=True) / choices.shape[-1]
        estimates[left] += step / np.maximum(1, 2 * longest)
        if not len(left := left[np.einsum("ni,nij,nj->n", step, information, step) > 1e-7]):
            break
    estimates[left] = np.nan
    return estimates, rise
