"""Means, their intervals, t-tests and Cronbach's alpha.

A test that the data do not allow has None for its statistics and the reason in ``note``. It is
also marked ``UNANIMOUS`` if the reason is that everybody shows the same effect. Given a
``Sample``, tests and intervals allow for the random factors behind it.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from camstudy.analysis.display import number
from camstudy.analysis.methods.random_factors import TOO_FEW_LEVELS, widened
from camstudy.analysis.scores import Floats, Sample, as_sample
from camstudy.analysis.tables import Row

Tail = Literal["two-sided", "greater", "less"]
Spread = Literal["sample", "population"]
NOISE = 1e-12
"""Differences below this share of the data's size are rounding error, not variation."""
UNANIMOUS = "unanimous"


def size_of(*arrays: Floats) -> float:
    """The largest magnitude among the data."""
    return max(float(np.abs(values).max(initial=0.0)) for values in arrays)


def is_constant(values: Floats, size: float = 0.0) -> bool:
    """Whether the values differ by no more than the rounding error of data of this size."""
    return bool(np.ptp(values) <= NOISE * max(size, size_of(values)))


def too_few(n: int) -> str:
    """Why there is no test on fewer than two people."""
    return "only one participant has the data" if n else "no participant has the data"


def t_margin(se: float, df: float) -> float:
    """Half the width of a 95% t interval."""
    from scipy.special import stdtrit

    return float(stdtrit(df, 0.975)) * se


class Mean(NamedTuple):
    """A mean or a difference of means, or in ``note`` why it has no standard error."""

    value: float | None
    se: float = 0.0
    df: float = 0.0
    note: str | None = None
    constant: bool = False
    """Whether the reason is that the scores do not vary."""
    design_effect: float | None = None
    """With random factors: how many times they multiply the variance."""

    def interval(self) -> Row:
        """The ends of its 95% interval."""
        if self.value is None or self.note:
            return {"ci_low": None, "ci_high": None}
        margin = t_margin(self.se, self.df)
        return {"ci_low": self.value - margin, "ci_high": self.value + margin}

    def design(self) -> Row:
        """The column that a test has only with random factors."""
        return {"design_effect": self.design_effect} if self.design_effect else {}


def _allowing(value: float, variance: float, df: float, *samples: Sample) -> Mean:
    """Complete the estimate of one sample's mean, or of the first's less the second's."""
    if not samples[0].terms:
        return Mean(value, math.sqrt(variance), df)
    found = widened(samples, np.array([[1.0, -1.0][: len(samples)]]), variance, df)
    if found is None:
        return Mean(value, note=TOO_FEW_LEVELS)
    se = math.sqrt(variance * found.design_effect)
    return Mean(value, se, found.df, design_effect=found.design_effect)


def mean_of(scores: Floats | Sample, size: float = 0.0) -> Mean:
    """The participants' mean. For differences, give the ``size`` of the data."""
    values = (sample := as_sample(scores)).present
    n, mean = len(values), float(values.mean()) if len(values) else None
    if mean is None or n < 2:
        return Mean(mean, note=too_few(n))
    if is_constant(values, size):
        what = "difference" if size else "score"
        same = f"all {n} participants have the same {what}, {number(values[0])}"
        return Mean(mean, note=f"{same}, so there is no variance", constant=True)
    return _allowing(mean, float(values.var(ddof=1)) / n, n - 1, sample)


def spread_of(scores: Floats | Sample, sd: Spread = "sample", size: float = 0.0) -> Row:
    """n, mean and SD."""
    values = as_sample(scores).present
    row: Row = {"n": len(values), "mean": float(values.mean()) if len(values) else None, "sd": None}
    if len(values) > 1:
        ddof = 1 if sd == "sample" else 0
        row["sd"] = 0.0 if is_constant(values, size) else float(values.std(ddof=ddof))
    return row


def summary(scores: Floats | Sample, sd: Spread = "sample", size: float = 0.0) -> Row:
    """n, mean, SD and the mean's 95% interval, which scores that do not vary cannot give."""
    return spread_of(scores, sd, size) | mean_of(scores, size).interval()


def one_sample_t(scores: Floats | Sample, chance: float, tail: Tail, size: float = 0.0) -> Row:
    """The 95% interval, and t against ``chance`` with dz. ``size`` is as in ``mean_of``."""
    mean, values = mean_of(scores, size), as_sample(scores).present
    row = mean.interval() | dict.fromkeys(("t", "df", "dz", "p")) | {"note": mean.note}
    if mean.constant:
        return row | {UNANIMOUS: not is_constant(np.append(values, chance), size)}
    if mean.value is None or mean.note:
        return row
    t, dz = (mean.value - chance) / mean.se, (mean.value - chance) / values.std(ddof=1)
    return row | {"t": t, "df": mean.df, "dz": dz, "p": _t_p(t, mean.df, tail)} | mean.design()


def _t_p(t: float, df: float, tail: Tail) -> float:
    """SciPy's own t-tests would load ``scipy.stats``, which takes longer than a whole plan."""
    from scipy.special import stdtr

    below, above = stdtr(df, [t, -t])
    return float({"less": below, "greater": above, "two-sided": 2 * min(below, above)}[tail])


def welch_difference(first: Floats | Sample, second: Floats | Sample) -> Mean:
    """The mean of one group less that of another, whose variance may differ."""
    samples = as_sample(first), as_sample(second)
    a, b = (sample.present for sample in samples)
    gap = float(a.mean() - b.mean()) if len(a) and len(b) else None
    if gap is None or min(len(a), len(b)) < 2:
        return Mean(gap, note="each group needs at least two participants")
    if is_constant(a) and is_constant(b):
        return Mean(gap, note="the scores do not vary within either group", constant=True)
    x, y = (float(values.var(ddof=1)) / len(values) for values in (a, b))
    df = 1 / ((x / (x + y)) ** 2 / (len(a) - 1) + (y / (x + y)) ** 2 / (len(b) - 1))
    return _allowing(gap, x + y, df, *samples)


def welch_t(first: Floats | Sample, second: Floats | Sample, tail: Tail) -> Row:
    """Welch's t for the first less the second, its 95% interval, and Hedges' g on the pooled SD."""
    gap, a, b = welch_difference(first, second), as_sample(first).present, as_sample(second).present
    row: Row = {"difference": gap.value} | gap.interval()
    row |= dict.fromkeys(("t", "df", "g", "p")) | {"note": gap.note}
    if gap.constant:
        return row | {UNANIMOUS: not is_constant(np.append(a, b))}
    if gap.value is None or gap.note:
        return row
    pooled_df = len(a) + len(b) - 2
    pooled_sd = math.sqrt((a.var() * len(a) + b.var() * len(b)) / pooled_df)
    t, g = gap.value / gap.se, gap.value / pooled_sd * (1 - 3 / (4 * pooled_df - 1))
    return row | {"t": t, "df": gap.df, "g": g, "p": _t_p(t, gap.df, tail)} | gap.design()


def two_one_sided(gap: Mean, bounds: tuple[float, float], tail: Tail, alpha: float) -> Row:
    """Test a difference against each bound. ``p`` is the weaker test's, or the tail's."""
    from scipy.special import stdtr, stdtrit

    names = ("ci_low", "ci_high", "se", "t_lower", "p_lower", "t_upper", "p_upper", "t", "df", "p")
    row: Row = {"difference": gap.value} | dict.fromkeys(names) | {"note": gap.note}
    if gap.value is None or gap.note:
        return row | {UNANIMOUS: gap.value is not None}
    margin = float(stdtrit(gap.df, 1 - alpha)) * gap.se
    row |= {"ci_low": gap.value - margin, "ci_high": gap.value + margin, "se": gap.se, "df": gap.df}
    row["t_lower"], row["t_upper"] = ((gap.value - bound) / gap.se for bound in bounds)
    row["p_lower"], row["p_upper"] = stdtr(gap.df, [-row["t_lower"], row["t_upper"]])
    sides = {"greater": ["lower"], "less": ["upper"]}.get(tail, ["lower", "upper"])
    weaker = max(sides, key=lambda side: float(row[f"p_{side}"]))
    return row | {"t": row[f"t_{weaker}"], "p": row[f"p_{weaker}"]} | gap.design()


def against_the_rest(items: Floats) -> list[int]:
    """The columns that correlate negatively with most of the others, beyond chance (p < .05)."""
    from scipy.stats import pearsonr

    varying = np.array([i for i, x in enumerate(items.T) if len(x) > 3 and not is_constant(x)])
    if len(varying) < 2:
        return []
    sides = np.linalg.eigh(np.corrcoef(items[:, varying].T))[1][:, -1] > 0
    most = sides if 2 * sides.sum() + sides[0] > len(sides) else ~sides
    rest = items[:, varying[most]].sum(axis=1)
    return [
        int(i)
        for i in varying[~most]
        if not is_constant(rest) and pearsonr(items[:, i], rest, alternative="less").pvalue < 0.05
    ]


def cronbach(items: Floats) -> Row:
    """Alpha over the columns, constant ones included, with Feldt's 95% interval."""
    from scipy.special import fdtri

    n, k = items.shape
    row: Row = {"n": n, "items": k} | dict.fromkeys(("alpha", "ci_low", "ci_high", "note"))
    if k < 2:
        return row | {"note": "it needs at least two items"}
    if n < 2:
        return row | {"note": too_few(n)}
    totals = items.sum(axis=1)
    if is_constant(totals, size_of(items)):
        return row | {"note": "every participant has the same total"}
    alpha = k / (k - 1) * (1 - items.var(axis=0).sum() / totals.var())
    low, high = 1 - (1 - alpha) * fdtri(n - 1, (n - 1) * (k - 1), [0.975, 0.025])
    return row | {"alpha": alpha, "ci_low": low, "ci_high": high}
