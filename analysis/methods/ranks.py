"""Rank tests, with R's conventions for zeros and ties."""

import itertools

import numpy as np

from camstudy.analysis.methods.means import NOISE, Tail, size_of, too_few
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import Row

EXACT_TO = 100
"""The most non-zero differences that get an exact signed-rank test."""
_FEW = 15
"""With more people who tell three conditions or more apart, χ² is close enough."""
_EXACT_STEPS = 50_000
"""The most work that goes into an exact Friedman test."""


def with_ties(values: Floats, size: float) -> Floats:
    """The values, with those that differ only by rounding error made equal."""
    order = np.argsort(values, axis=None)
    ascending = values.ravel()[order]
    starts = np.concatenate([[True], np.diff(ascending) > NOISE * size])
    tied = np.empty(values.size)
    tied[order] = ascending[starts][np.cumsum(starts) - 1]
    return tied.reshape(values.shape)


def signed_rank(differences: Floats, size: float, tail: Tail, continuity: bool, exact: bool) -> Row:
    """Wilcoxon's test. ``v`` sums the positive ranks; ``r`` is the rank-biserial correlation."""
    from scipy.stats import rankdata, wilcoxon

    sizes = with_ties(np.append(np.abs(differences), 0.0), size)[:-1]
    signed = (np.sign(differences) * sizes)[sizes > 0]
    row: Row = {"n_nonzero": len(signed)} | dict.fromkeys(("v", "z", "r", "p", "note"))
    if len(differences) < 2:
        return row | {"note": too_few(len(differences))}
    if not len(signed):
        return row | {"note": "every participant's difference is zero"}
    ranks = rankdata(np.abs(signed))
    v = float(ranks[signed > 0].sum())
    row |= {"v": v, "r": 2 * v / ranks.sum() - 1}
    if exact and len(signed) <= EXACT_TO:
        return row | {"p": _exact_p(ranks, v, tail)}
    test = wilcoxon(signed, correction=continuity, alternative=tail, method="asymptotic")
    # SciPy's two-sided statistic is the smaller sum, which loses the direction.
    z = np.copysign(test.zstatistic, row["r"]) if tail == "two-sided" else test.zstatistic
    return row | {"z": z, "p": test.pvalue}


def _exact_p(ranks: Floats, v: float, tail: Tail) -> float:
    """Over every assignment of signs to these ranks. SciPy's exact method ignores ties."""
    doubled = np.rint(2 * ranks).astype(int)
    chance = np.zeros(doubled.sum() + 1)
    chance[0] = 1.0
    for rank in doubled:
        chance = (chance + np.roll(chance, rank)) / 2
    below, above = chance[: round(2 * v) + 1].sum(), chance[round(2 * v) :].sum()
    return min(1.0, {"less": below, "greater": above, "two-sided": 2 * min(below, above)}[tail])


def friedman(scores: Floats, exact: bool = False) -> tuple[Row, list[float | None]]:
    """The tie-corrected test with Kendall's W, and each column's mean rank.

    With ``exact``, the row's ``exact`` says whether the sample was small enough for that.
    """
    from scipy.stats import chisquare, friedmanchisquare, rankdata

    n, k = scores.shape
    row: Row = {"n": n} | dict.fromkeys(("chi2", "df", "kendall_w", "p", "note"))
    if not n:
        return row | {"note": "no participant has every condition"}, [None] * k
    ranks = rankdata(with_ties(scores, size_of(scores)), axis=1)
    if k < 2:
        row["note"] = "there is only one condition"
    elif n < 2:
        row["note"] = too_few(n)
    elif not np.ptp(ranks):
        row["note"] = "every participant gave all conditions the same score"
    else:
        # SciPy's Friedman refuses two conditions, for which it is the χ² test of their wins.
        statistic, p = friedmanchisquare(*ranks.T) if k > 2 else chisquare((ranks == 2).sum(axis=0))
        w = statistic / (n * (k - 1))
        row |= {"chi2": statistic, "df": k - 1, "kendall_w": w, "p": p}
        if exact:
            counted = _friedman_p(ranks)
            row |= {"p": p if counted is None else counted, "exact": counted is not None}
    return row, ranks.mean(axis=0).tolist()


def _friedman_p(ranks: Floats) -> float | None:
    """Over every order of each participant's ranks, or None if there are too many to count."""
    doubled = np.rint(2 * ranks[np.ptp(ranks, axis=1) > 0]).astype(int)
    n, k = doubled.shape
    if k > 6 or n > (EXACT_TO if k == 2 else _FEW):
        return None
    every = np.array(list(itertools.permutations(range(k))))
    digits = (2 * n * k + 1) ** np.arange(k - 1, dtype=np.int64)
    # Each distinct set of rank sums, whichever condition has which, and its probability.
    sums, chances, steps = np.zeros((1, k), dtype=int), np.ones(1), 0
    for own in doubled:
        if (steps := steps + len(sums) * len(every)) > _EXACT_STEPS:
            return None
        sums = np.sort((sums[:, None] + own[every]).reshape(-1, k), axis=1)
        _, first, same = np.unique(sums[:, 1:] @ digits, return_index=True, return_inverse=True)
        sums, chances = sums[first], np.bincount(same, chances.repeat(len(every))) / len(every)
    return min(1.0, float(chances[(sums**2).sum(axis=1) >= (doubled.sum(axis=0) ** 2).sum()].sum()))
