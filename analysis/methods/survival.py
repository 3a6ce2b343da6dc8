"""Values of which some are only known to be at least so large: right-censored data."""

import numpy as np
from numpy.typing import NDArray

from camstudy.analysis.scores import Floats

Flags = NDArray[np.bool_]


def _hazards(values: Floats, censored: Flags) -> tuple[Floats, Floats]:
    """Each distinct complete value, and the share of those still at risk there that it ends."""
    steps, ended = np.unique(values[~censored], return_counts=True)
    return steps, ended / (len(values) - np.searchsorted(np.sort(values), steps))


def log_rank_scores(values: Floats, censored: Flags) -> Floats:
    """A score that grows with the value, and is higher for a censored one. NaN stays NaN.

    The scores sum to zero, and a group's sum is the log-rank test's expected less observed count.
    """
    known = ~np.isnan(values)
    steps, hazards = _hazards(values[known], censored[known])
    cumulative = np.concatenate([[0.0], np.cumsum(hazards)])
    return np.where(known, cumulative[np.searchsorted(steps, values, "right")] - ~censored, np.nan)


def kaplan_meier(values: Floats, censored: Flags) -> tuple[Floats, Floats]:
    """Each distinct complete value, and the estimated share of values that are no larger."""
    steps, hazards = _hazards(values, censored)
    return steps, 1 - np.cumprod(1 - hazards)


def quantile(steps: Floats, shares: Floats, share: float) -> float | None:
    """Where a Kaplan-Meier curve reaches a share; None if it never does.

    Where it rests at just that share, this is the middle of the stretch, as for a plain median.
    """
    ends = steps[np.searchsorted(shares, share - 1e-9) : np.searchsorted(shares, share + 1e-9) + 1]
    return float(ends.mean()) if len(ends) else None


def log_rank(values: Floats, censored: Flags, first: Flags) -> tuple[float | None, float | None]:
    """The log-rank test of two groups: z, positive if the first ends sooner, and two-sided p."""
    from scipy.stats import CensoredData, logrank

    a, b = (CensoredData.right_censored(values[x], censored[x]) for x in (first, ~first))
    with np.errstate(divide="ignore", invalid="ignore"):
        test = logrank(a, b)
    return (test.statistic, test.pvalue) if np.isfinite(test.statistic) else (None, None)
