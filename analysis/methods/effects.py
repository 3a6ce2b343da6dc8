"""95% intervals for effect sizes. With no random factor they are those of R's effectsize."""

import math
from collections.abc import Callable

from camstudy.analysis.tables import Row

EPSILON = "epsilon"
"""The column of an ANOVA's row that holds the correction in use."""
_Ends = tuple[float, float]


def with_effect_interval(row: Row) -> Row:
    """Add ``X_ci_low`` and ``X_ci_high`` after the effect size X of a row of a test."""
    found: Row = {}
    for name, value in row.items():
        found[name] = value
        if name in _INTERVALS and _INTERVALS[name][0] in row:
            ends = (None, None) if value is None else _INTERVALS[name][1](row)
            found[f"{name}_ci_low"], found[f"{name}_ci_high"] = ends
    return found


def _noncentralities(cdf: Callable[[float], float], start: float, lowest: float) -> _Ends:
    """The parameters under which the statistic seen is the 97.5th and the 2.5th percentile."""
    from scipy.optimize import brentq

    def excess(parameter: float, share: float) -> float:
        found = cdf(parameter)
        # SciPy gives NaN where a far tail underflows.
        return (float(parameter < start) if math.isnan(found) else found) - share

    low, high = max(lowest, start - 3 * abs(start) - 10), start + 3 * abs(start) + 10
    while excess(high, 0.025) > 0:
        high += high - low
    ends = [
        low if excess(low, share) <= 0 else float(brentq(excess, low, high, (share,), xtol=1e-10))
        for share in (0.975, 0.025)
    ]
    return ends[0], ends[1]


def _standardised(t: float, df: float, scale: float) -> _Ends:
    from scipy.special import chdtri, nctdtr

    if abs(t) > 1e3:
        # The series takes too long here, and only the SD's uncertainty still matters.
        low, high = sorted(t * math.sqrt(chdtri(df, share) / df) for share in (0.975, 0.025))
    else:
        low, high = _noncentralities(lambda x: float(nctdtr(df, x, t)), t, -math.inf)
    return low * scale, high * scale


def _dz(row: Row) -> _Ends:
    n = row["n"] / row["design_effect"] if "design_effect" in row else row["df"] + 1
    return _standardised(row["t"], row["df"], n**-0.5)


def _hedges_g(row: Row) -> _Ends:
    df = row["n_a"] + row["n_b"] - 2
    scale = math.sqrt(1 / row["n_a"] + 1 / row["n_b"]) * (1 - 3 / (4 * df - 1))
    if "design_effect" in row:
        df, scale = row["df"], scale * math.sqrt(row["design_effect"])
    return _standardised(row["g"] / scale, df, scale)


def _partial_eta_squared(row: Row) -> tuple[float | None, float | None]:
    """An F below the null's 2.5th percentile gives none. R's [0, 0] would claim certainty."""
    from scipy.special import chdtri, ncfdtr

    epsilon, f = row.get(EPSILON, 1.0), row["f"]
    df1, df2 = row["df1"] * epsilon, row["df2"] * epsilon
    if f * df1 > 1e6:
        low, high = (f * df1 * chdtri(df2, share) / df2 for share in (0.975, 0.025))
    else:
        low, high = _noncentralities(lambda x: float(ncfdtr(df1, df2, x, f)), f * df1, 0.0)
    if not high:
        return None, None
    # The participants' error sum of squares, on the scale of the noncentrality.
    error = f * df1 * row["ss_error"] / row["ss"] if "design_effect" in row else df2
    return low / (low + error), high / (high + error)


def _rank_biserial(row: Row) -> tuple[float | None, float | None]:
    """By Fisher's transformation, which gives nothing where every difference has one sign."""
    n = row["n_nonzero"]
    if abs(row["r"]) == 1:
        return None, None
    margin = 1.959963984540054 * math.sqrt((2 * n**3 + 3 * n**2 + n) / 6) / (n * (n + 1) / 2)
    return math.tanh(math.atanh(row["r"]) - margin), math.tanh(math.atanh(row["r"]) + margin)


_INTERVALS: dict[str, tuple[str, Callable[[Row], tuple[float | None, float | None]]]] = {
    "dz": ("t", _dz),
    "g": ("n_a", _hedges_g),
    "partial_eta_squared": ("f", _partial_eta_squared),
    "r": ("n_nonzero", _rank_biserial),
}
"""By effect size: a column that marks the test which it belongs to, and its interval."""
