"""Signal detection indices, with the log-linear correction."""

import functools

import numpy as np

from camstudy.analysis.scores import Floats


def indices(hits: Floats, signals: Floats, alarms: Floats, noise: Floats) -> dict[str, Floats]:
    """Rates, d′, the d′ of ``guessing`` and c, from counts; NaN where a count is missing."""
    z_hit, z_alarm = _z(hits, signals), _z(alarms, noise)
    lacking = 0 * (z_hit + z_alarm)
    known = ~np.isnan(lacking)
    guessed = lacking.copy()
    counts = np.column_stack([(hits + alarms)[known], signals[known], noise[known]])
    guessed[known] = [guessing(*row) for row in counts.astype(int).tolist()]
    return {
        "hit_rate": hits / signals + lacking,
        "false_alarm_rate": alarms / noise + lacking,
        "d_prime": z_hit - z_alarm,
        "d_prime_guessing": guessed,
        "criterion": -(z_hit + z_alarm) / 2,
    }


@functools.lru_cache(maxsize=10_000)
def guessing(reports: int, signals: int, noise: int) -> float:
    """The mean d′ of somebody who spreads this many reports over the trials at random.

    The correction pulls the rate with fewer trials further towards one half, so this is zero only
    if there are as many signal as noise trials.
    """
    from scipy.stats import hypergeom

    if signals == noise:
        return 0.0
    hits = np.arange(max(0, reports - noise), min(reports, signals) + 1, dtype=np.float64)
    chance = np.exp(hypergeom.logpmf(hits, signals + noise, signals, reports))
    return float(chance @ (_z(hits, signals) - _z(reports - hits, noise)))


def _z(count: Floats, trials: Floats | int) -> Floats:
    from scipy.special import ndtri

    return np.asarray(ndtri((count + 0.5) / (trials + 1)))
