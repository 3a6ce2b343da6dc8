"""False positives and power of the default `mixed` analysis.

24 people rate two cameras once in each scene. SDs, in points, are 0.5 between people, 0.4 between
scenes, 0.25 for scene by camera, 0.2 for person by camera and 0.7 of noise. For false positives,
neither camera is better on average, and a paired t-test that treats scenes as fixed is shown too.
For power one camera leads, and `pairwise`, which allows for the scenes, is the yardstick.

Over time, two equal groups of 16 give ten ratings each. People drift apart, each along a line of
their own or by a random walk, and the test is that of group by time.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from _common import Row

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data

PEOPLE, ALPHA = 24, 0.05
LEADS = {4: (0.4, 0.8), 12: (0.2, 0.4)}
"""By the number of scenes: a lead that is seldom found, and one that usually is."""
POWER_KEPT = 2 / 3


def scenes_study(scenes: int, lead: float, number: int) -> Data:
    """One simulated study, with scenes of its own."""
    normal = np.random.default_rng([scenes, number]).normal
    person, scene, camera = np.indices((PEOPLE, scenes, 2)).reshape(3, -1)
    score = normal(0, 0.5, PEOPLE)[person] + normal(0, 0.4, scenes)[scene]
    score += normal(0, 0.25, (scenes, 2))[scene, camera] + normal(0, 0.7, len(score))
    score += normal(0, 0.2, (PEOPLE, 2))[person, camera] + lead * (camera - 0.5)
    columns = {"participant": person, "scene": scene, "camera": camera}
    columns |= {"linear": score, "logistic": score > 0, "ordinal": np.clip(score.round(), -2, 2)}
    return Data(pd.DataFrame(columns), random=["scene"], simulated=True, quick=True)


def time_study(drift: str, number: int) -> Data:
    """One simulated study of two groups over ten minutes."""
    normal = np.random.default_rng(number).normal
    person, minute = np.indices((32, 10))
    score = normal(0, 1.5, (32, 1))
    if drift == "line":
        score = score + normal(0.6, 0.36, (32, 1)) * minute + normal(0, 1, minute.shape)
    else:
        score = score + normal(0.5, 1, minute.shape).cumsum(axis=1) + normal(0, 0.5, minute.shape)
    columns = {"participant": person, "minute": minute, "group": person % 2, "score": score}
    frame = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    return Data(frame, simulated=True, quick=True)


def significant(entry: dict[str, Any], study: Callable[[int], Data], studies: int) -> float:
    """The share of studies in which the first table's last test is significant."""
    analysis = ANALYSES.spec(entry).build()
    results = (analysis.apply(study(number)) for number in range(studies))
    return sum(bool(x.tables and x.tables[0].rows[-1]["significant"]) for x in results) / studies


def _limit(studies: int) -> float:
    return ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / studies)


def errors(model: str, scenes: int, studies: int) -> Row:
    """The false positives of one model."""
    study, given = partial(scenes_study, scenes, 0), {"value": model, "within": "camera"}
    rate = significant({"kind": "mixed", "model": model} | given, study, studies)
    fixed = significant({"kind": "pairwise", "random": []} | given, study, studies)
    name = f"Null error, {model} mixed model, {scenes} scenes"
    found = f"{rate:.2%} of {studies:,}; paired t {fixed:.2%}"
    return name, f"at most {_limit(studies):.2%}", found, rate <= _limit(studies)


def power(model: str, scenes: int, lead: float, studies: int) -> Row:
    """The power of one model, beside that of `pairwise` on the same studies."""
    study, given = partial(scenes_study, scenes, lead), {"value": model, "within": "camera"}
    ours = significant({"kind": "mixed", "model": model} | given, study, studies)
    other = significant({"kind": "pairwise"} | given, study, studies)
    name = f"Power, {model} mixed model, {scenes} scenes, a lead of {lead}"
    found = f"{ours:.2f} of {studies:,}; `pairwise` {other:.2f}"
    return name, f"at least {POWER_KEPT:.0%} of `pairwise`'s", found, ours >= POWER_KEPT * other


def errors_over_time(drift: str, studies: int) -> Row:
    """The false positives of group by time."""
    entry = {"kind": "mixed", "value": "score", "within": "minute", "between": "group"}
    rate = significant(entry, partial(time_study, drift), studies)
    name = f"Null error, mixed model of group by time, each person on a {drift}"
    return name, f"at most {_limit(studies):.2%}", f"{rate:.2%}", rate <= _limit(studies)


def measure(quick: bool = False, models: tuple[str, ...] = ("linear",)) -> Iterator[Row]:
    """Rows for each model and number of scenes, and for time."""
    studies = 20 if quick else 2_000
    for model in models:
        for scenes, leads in LEADS.items():
            yield errors(model, scenes, studies)
            yield from (power(model, scenes, lead, studies // 5) for lead in leads)
    yield from (errors_over_time(drift, studies) for drift in ("line", "random walk"))


if __name__ == "__main__":
    import sys

    from _common import report

    report(measure(models=tuple(sys.argv[1:]) or ("linear", "logistic", "ordinal")))
