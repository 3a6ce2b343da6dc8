"""The clock, the measurement of the refresh rate, and the prediction of the next flip."""

import math
import time
from collections.abc import Callable
from statistics import fmean, median, pstdev
from typing import NamedTuple

ORIGIN_S = time.perf_counter()
"""Times count from this module's import, so that records do not reveal the time of day."""

OWN_PACE_HZ = 60.0
"""The frame rate that camstudy keeps by sleeping when there is no vertical sync."""
POLL_S = 0.0005
"""How long to sleep between looks at the keyboard and joystick."""


def now() -> float:
    """Return the time in seconds on the monotonic clock that times both flips and presses."""
    return time.perf_counter() - ORIGIN_S


class Refresh(NamedTuple):
    """The measured interval between flips."""

    period_s: float
    vsync: bool
    """Whether flips wait for the screen. If not, a flip's time says less about when it was seen."""
    sd_s: float | None = None
    """The standard deviation of the measured intervals."""


def measure_refresh(
    swap: Callable[[], None],
    clock: Callable[[], float] = now,
    sleep: Callable[[float], None] = time.sleep,
) -> Refresh:
    """Time blank flips. Vertical sync is on if they stay regular when a delay precedes each."""

    def intervals(count: int, dawdle_s: float = 0.0) -> list[float]:
        times = []
        for _ in range(count + 1):
            sleep(dawdle_s)
            swap()
            times.append(clock())
        return [times[i + 1] - times[i] for i in range(count)]

    intervals(10)
    # A window that is still sliding into place flips irregularly, so it has three chances.
    for _ in range(3):
        brisk = intervals(60)
        typical_s = median(brisk)
        if typical_s < 1 / 750:
            break
        regular = [i for i in brisk if abs(i - typical_s) < 0.25 * typical_s]
        if len(regular) < 0.7 * len(brisk):
            continue
        if abs(median(intervals(15, 0.4 * typical_s)) - typical_s) < 0.1 * typical_s:
            refreshes = sum(round(interval / fmean(regular)) for interval in brisk)
            return Refresh(sum(brisk) / refreshes, True, pstdev(brisk))
    return Refresh(1 / OWN_PACE_HZ, False)


class FlipPredictor:
    """Predicts the next flip from earlier ones, smoothing out the jitter of their time stamps."""

    def __init__(self, refresh: Refresh) -> None:
        self.period_s, self.vsync, _ = refresh
        self._last_s = 0.0

    def next_s(self, now_s: float) -> float:
        """Predict the time of a flip that is requested at ``now_s``."""
        if not self.vsync:
            return max(self._last_s + self.period_s, now_s)
        periods = max(1, math.ceil((now_s - self._last_s) / self.period_s))
        return self._last_s + periods * self.period_s

    def flipped(self, asked_s: float, flip_s: float) -> None:
        """Update the prediction with the times at which a flip was requested and happened."""
        if not self.vsync:
            self._last_s = self.next_s(asked_s)
            return
        periods = max(1, round((flip_s - self._last_s) / self.period_s))
        beat_s = self._last_s + periods * self.period_s
        steady = periods <= 4 and abs(flip_s - beat_s) < 0.25 * self.period_s
        self._last_s = beat_s + 0.1 * (flip_s - beat_s) if steady else flip_s
