"""Psychometric functions: P = guess + (1 − guess − lapse) · F(intercept + slope · level)."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from camstudy.analysis.methods import binary
from camstudy.analysis.methods.binary import Fit, Link, NoFit
from camstudy.analysis.scores import Floats

_EDGE = 1e-15
SEPARATED = "a sudden step fits as well as any curve (separation), so the slope is unknown"


@dataclass(frozen=True)
class CurveShape:
    """What is fixed about a psychometric function."""

    link: Link = "probit"
    guess: float = 0.0
    lapse: float = 0.0
    slope: float | None = None

    @property
    def span(self) -> float:
        """The distance from the curve's floor to its ceiling."""
        return 1 - self.guess - self.lapse

    def probability(self, predictor: Floats) -> Floats:
        """P at values of the linear predictor."""
        return self.guess + self.span * binary.cdf(self.link, predictor)

    def level_at(self, fit: Fit, share: float, fixed_p: bool = False) -> tuple[float, float]:
        """The level at which F is ``share``, and its standard error by the delta method.

        ``fixed_p`` says that the share stands for a fixed P, and so moves with a fitted lapse rate.
        """
        intercept, slope = fit.estimates[:2]
        quantile = binary.quantile(self.link, share)
        level = (quantile - intercept) / slope
        by_lapse = -fixed_p * share / self.span / binary.density(self.link, np.array(quantile))
        gradient = np.array([1, level, by_lapse])[: len(fit.estimates)] / slope
        return float(level), math.sqrt(max(0.0, gradient @ fit.covariance @ gradient))


def tally(levels: Floats, successes: Floats, trials: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct levels, ascending, with their successes and trials."""
    distinct, index = np.unique(levels[trials > 0], return_inverse=True)
    sums = (np.bincount(index, x[trials > 0]).astype(float) for x in (successes, trials))
    return distinct, next(sums), next(sums)


def fit_function(levels: Floats, successes: Floats, trials: Floats, shape: CurveShape) -> Fit:
    """Fit tallied data by maximum likelihood, or raise ``NoFit``."""
    if len(levels) < 2:
        raise NoFit("a curve needs at least two levels")
    if successes.sum() in (0, trials.sum()):
        raise NoFit("every response is the same (floor or ceiling)")
    if shape.slope is not None:
        return _fit_position(levels, successes, trials, shape, shape.slope)
    centre, spread = levels.mean(), levels.std()
    design = np.column_stack([np.ones(len(levels)), (levels - centre) / spread])
    separated = NoFit(SEPARATED)
    if shape.span < 1:
        estimates = _maximise(design, successes, trials, shape)
        likelihood = -_cost(estimates, design, successes, trials, shape)[0]
        if likelihood <= _best_step(successes, trials, shape) + 1e-6:
            raise separated
        information = _information(estimates, design, trials, shape)
        if np.linalg.cond(information) > 1e12:
            raise NoFit("too few levels lie between floor and ceiling to give a slope")
        fit = Fit(estimates, np.linalg.inv(information).astype(float), likelihood)
    else:
        hits, misses = levels[successes > 0], levels[successes < trials]
        if hits.min() >= misses.max() or misses.min() >= hits.max():
            raise separated
        fit = binary.fit_counts(design, successes, trials, shape.link)
    if abs(fit.estimates[1]) < 1e-6:
        raise NoFit("the responses do not change with the level")
    unscale = np.array([[1, -centre / spread], [0, 1 / spread]])
    return Fit(unscale @ fit.estimates, unscale @ fit.covariance @ unscale.T, fit.log_likelihood)


def fit_with_lapse(
    levels: Floats, successes: Floats, trials: Floats, shape: CurveShape, most: float
) -> tuple[Fit, CurveShape]:
    """As ``fit_function``, with a lapse rate from 0 to ``most`` as a third estimate.

    A rate at either end is held there, and has no variance.
    """
    if len(levels) < 3 + (shape.slope is None):
        raise NoFit("there are too few levels to fit a lapse rate as well")
    shape = replace(shape, lapse=_best_lapse(levels, successes, trials, shape, most))
    fit = fit_function(levels, successes, trials, shape)
    steps = (
        _best_step(successes, trials, replace(shape, lapse=x)) for x in np.linspace(0, most, 21)
    )
    if shape.slope is None and fit.log_likelihood <= max(steps) + 1e-6:
        raise NoFit(SEPARATED)
    predictor = fit.estimates[0] + fit.estimates[1] * levels
    p = np.clip(shape.probability(predictor), _EDGE, 1 - _EDGE)
    rise = shape.span * binary.density(shape.link, predictor)
    gradients = np.array([rise, rise * levels, -binary.cdf(shape.link, predictor)])
    free = np.array([True, shape.slope is None, 0 < shape.lapse < most])
    information = (gradients[free] * trials / (p * (1 - p))) @ gradients[free].T
    sizes = np.sqrt(np.diag(information))
    if not sizes.all() or np.linalg.cond(information / np.outer(sizes, sizes)) > 1e12:
        raise NoFit("too few levels lie between floor and ceiling to give a lapse rate")
    covariance = np.zeros((3, 3))
    covariance[np.ix_(free, free)] = np.linalg.inv(information)
    return Fit(np.append(fit.estimates, shape.lapse), covariance, fit.log_likelihood), shape


def _best_lapse(
    levels: Floats, successes: Floats, trials: Floats, shape: CurveShape, most: float
) -> float:
    """Climb in all three parameters, from the best curves of a grid at a low and a high rate."""
    from scipy.optimize import minimize

    design = np.column_stack([np.ones(len(levels)), (levels - levels.mean()) / levels.std()])
    slope = None if shape.slope is None else shape.slope * float(levels.std())

    def cost(x: Floats) -> tuple[float, Floats]:
        own = replace(shape, lapse=x[2] * most)
        value, gradient = _cost(x[:2], design, successes, trials, own)
        p = np.clip(own.probability(design @ x[:2]), _EDGE, 1 - _EDGE)
        by_lapse = (successes - trials * p) / (p * (1 - p)) @ binary.cdf(own.link, design @ x[:2])
        return value, np.append(gradient, by_lapse * most)

    bounds, options = [(None, None), (slope, slope), (0, 1)], {"ftol": 1e-14, "gtol": 1e-8}
    climbs = [
        minimize(cost, [*start, share], method="L-BFGS-B", jac=True, bounds=bounds, options=options)
        for share in (0.1, 0.7)
        for start in _starts(design, successes, trials, replace(shape, lapse=share * most), slope)[
            :2
        ]
    ]
    return float(min(climbs, key=lambda climb: float(climb.fun)).x[2]) * most


def _fit_position(
    levels: Floats, successes: Floats, trials: Floats, shape: CurveShape, slope: float
) -> Fit:
    """Fit the intercept alone, by a search in one dimension."""
    from scipy.optimize import minimize_scalar

    design = np.column_stack([np.ones(len(levels)), levels])

    def cost(intercept: float) -> float:
        return _cost(np.array([intercept, slope]), design, successes, trials, shape)[0]

    grid = np.linspace((-slope * levels).min() - 20, (-slope * levels).max() + 20, 201)
    costs = [cost(intercept) for intercept in grid]
    best = int(np.argmin(costs))
    if min(costs[0], costs[-1]) <= costs[best] + 1e-6:
        raise NoFit("the responses stay at the floor or at the ceiling")
    found = minimize_scalar(cost, bounds=grid[[best - 1, best + 1]], options={"xatol": 1e-10})
    estimates = np.array([found.x, slope])
    information = _information(estimates, design, trials, shape)[0, 0]
    if information < 1e-9:
        raise NoFit("no level lies between floor and ceiling at this slope")
    return Fit(estimates, np.diag([1 / information, 0.0]), -float(found.fun))


def _best_step(successes: Floats, trials: Floats, shape: CurveShape) -> float:
    """The likelihood that ever steeper curves approach: floor, one free level, then ceiling."""
    low, high = max(shape.guess, _EDGE), 1 - max(shape.lapse, _EDGE)
    floor, free, ceiling = (
        binary.log_likelihood(successes[:, None], trials[:, None], p[:, None])
        for p in np.broadcast_arrays(low, np.clip(successes / trials, low, high), high)
    )
    return max(
        float((np.cumsum(left) - left + free + right.sum() - np.cumsum(right)).max())
        for left, right in ((floor, ceiling), (ceiling, floor))
    )


def _cost(
    estimates: Floats, design: Floats, successes: Floats, trials: Floats, shape: CurveShape
) -> tuple[float, Floats]:
    predictor = design @ estimates
    p = np.clip(shape.probability(predictor), _EDGE, 1 - _EDGE)
    slope = shape.span * binary.density(shape.link, predictor)
    score = design.T @ ((successes - trials * p) * slope / (p * (1 - p)))
    return -float(binary.log_likelihood(successes, trials, p)), -score


def _starts(
    design: Floats, successes: Floats, trials: Floats, shape: CurveShape, slope: float | None = None
) -> Floats:
    """The best curve of a grid at each slope, or at the given one, with the likeliest first."""
    middles = np.quantile(design[:, 1], np.linspace(0, 1, 15))
    slopes = [sign * size for sign in (1, -1) for size in (0.25, 0.5, 1, 2, 4, 8, 16)]
    slopes = slopes if slope is None else [slope]
    starts = np.array([(-slope * x, slope) for slope, x in itertools.product(slopes, middles)])
    p = np.clip(shape.probability(starts @ design.T), _EDGE, 1 - _EDGE)
    likelihoods = binary.log_likelihood(successes, trials, p).reshape(len(slopes), -1)
    best_of_slope = likelihoods.argmax(axis=1) + len(middles) * np.arange(len(slopes))
    return np.asarray(starts[best_of_slope[np.argsort(-likelihoods.max(axis=1))]])


def _maximise(design: Floats, successes: Floats, trials: Floats, shape: CurveShape) -> Floats:
    """With a floor the likelihood can have several peaks, so climb from the best of a grid."""
    from scipy.optimize import minimize

    given = (design, successes, trials, shape)
    climbs = [
        minimize(_cost, start, given, method="BFGS", jac=True, options={"gtol": 1e-8})
        for start in _starts(*given)[:4]
    ]
    return np.asarray(min(climbs, key=lambda climb: float(climb.fun)).x)


def _information(estimates: Floats, design: Floats, trials: Floats, shape: CurveShape) -> Floats:
    predictor = design @ estimates
    p = np.clip(shape.probability(predictor), _EDGE, 1 - _EDGE)
    weights = trials * (shape.span * binary.density(shape.link, predictor)) ** 2 / (p * (1 - p))
    return np.asarray(design.T @ (design * weights[:, None]))
