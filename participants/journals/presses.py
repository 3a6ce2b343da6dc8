"""Scoring the presses of a `detect` trial against its events."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any


def score_presses(
    presses_s: Sequence[float], later_s: Sequence[float], closed_s: float, expected: int
) -> dict[str, Any]:
    """The columns of a trial. Times are from its first event, and ``later_s`` has the others.

    A press answers the latest event before it. The trial's response is that to the first event.
    """
    bounds = [0.0, *later_s, float("inf")]
    answers = [[t_s for t_s in presses_s if start <= t_s < end] for start, end in pairwise(bounds)]
    timely = answers[0]
    return {
        "response": int(bool(timely)),
        "expected": expected,
        "correct": int(bool(timely) == expected),
        "rt_s": min(timely, default=None),
        "window_s": min(closed_s, bounds[1]),
        "early_presses": sum(t_s < 0 for t_s in presses_s),
        "presses_s": list(presses_s),
        "events": len(answers),
        "events_answered": sum(map(bool, answers)),
    }
