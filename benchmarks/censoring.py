"""How often times that a limit cut short give a wrong conclusion, and how often a right one.

Times are log-normal, and people differ. The target under the null is alpha, plus three Monte Carlo
standard errors. In the erratic case, b is quicker for most people, times out for about a third,
and takes 14 s longer on average; it should win no more often than under the null.
"""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from _common import Row

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data

STUDIES = 2000
QUICK_STUDIES = 50
ALPHA = 0.05
LIMIT_S = 120
Times = Callable[[np.random.Generator, tuple[int, int]], tuple[np.ndarray, np.ndarray]]


def _alike(median_s: float, ratio: float = 1.0) -> Times:
    def times(rng, shape):
        person = rng.normal(0, 0.25, (shape[0], 1))
        a, b = (median_s * np.exp(person + rng.normal(0, 0.25, shape)) for _ in "ab")
        return a, b * ratio

    return times


def _erratic(rng, shape):
    return rng.normal(100, 10, shape), 114 * rng.lognormal(-0.18, 0.6, shape)


NULL = [
    # kind, people, trials of each condition, median time
    ("pairwise", 8, 1, 100),
    ("pairwise", 24, 1, 80),
    ("pairwise", 24, 1, 140),
    ("pairwise", 24, 4, 100),
    ("wilcoxon", 24, 1, 100),
    ("welch", 12, 1, 100),
    ("welch", 24, 4, 100),
]


def _sides(kind: str, shape: tuple[int, int], times: Times, studies: int, **given) -> np.ndarray:
    """For each study: 1 if b was found faster, -1 if a was, and otherwise 0."""
    rng, (people, trials) = np.random.default_rng(1), shape
    role = "between" if kind == "welch" else "within"
    cls = ANALYSES.get(kind)
    analysis = cls(cls.Params(value="time_s", **{role: "camera"}, **given))
    found = []
    for _ in range(studies):
        a, b = times(rng, shape)
        who = np.repeat(np.arange(people), trials)
        if kind == "welch":
            b = times(rng, shape)[1]
        taken = np.concatenate([a.ravel(), b.ravel()])
        frame = pd.DataFrame(
            {
                "participant": np.concatenate([who, who + people * (kind == "welch")]),
                "camera": np.repeat(["a", "b"], len(who)),
                "time_s": np.minimum(taken, LIMIT_S),
                "ended_by": np.where(taken < LIMIT_S, "goal", "time"),
            }
        )
        (row,) = analysis.apply(Data(frame, quick=True)).tables[0].rows
        found.append(np.sign(row.get("t", row.get("r"))) if row["significant"] else 0)
    return np.array(found)


def measure(quick: bool) -> list[Row]:
    """The rates of false positives, of wins for the slower camera, and of true positives."""
    studies = QUICK_STUDIES if quick else STUDIES
    most = ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / studies)
    rows = []
    for kind, people, trials, median_s in NULL:
        rate = _sides(kind, (people, trials), _alike(median_s), studies).astype(bool).mean()
        name = f"False positives, censored `{kind}`, {people} × {trials}, median {median_s} s"
        rows.append((name, f"≤ {most:.1%}", f"{rate:.1%}", rate <= most))
    for people in (12, 24, 96):
        wins, capped = (
            (_sides("pairwise", (people, 1), _erratic, studies, **given) > 0).mean()
            for given in ({}, {"time_limit": "none"})
        )
        name = f"The slower, erratic camera wins, {people} people"
        rows.append((name, f"≤ {most:.1%}", f"{wins:.1%}; capped times {capped:.1%}", wins <= most))
    power, capped = (
        (_sides("pairwise", (24, 1), _alike(100, 1.2), studies, **given) < 0).mean()
        for given in ({}, {"time_limit": "none"})
    )
    name = "Power for a camera that is 20% slower, 24 people"
    found = f"{power:.1%}; capped times {capped:.1%}"
    return [*rows, (name, "≥ 0.9 of that of capped times", found, power >= 0.9 * capped)]
