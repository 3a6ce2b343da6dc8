import math
import random
from itertools import pairwise

import pytest

from camstudy.study.desktop.devices.pacing import ORIGIN_S, FlipPredictor, Refresh, measure_refresh
from camstudy.study.desktop.window.events import arrival, server_stamp


class Monitor:
    """Flips that cost time, wait for a refresh if there is a rate, and are noticed late."""

    def __init__(self, rate_hz, cost_s=0.0003, dropped=0.0):
        self.rate_hz, self.cost_s, self.dropped = rate_hz, cost_s, dropped
        self.t_s = self.shown_s = 5.0
        self.random = random.Random(1)

    def sleep(self, duration_s):
        self.t_s += duration_s

    def swap(self):
        self.t_s += self.cost_s
        if self.rate_hz:
            missed = self.random.random() < self.dropped
            self.shown_s = (math.floor(self.t_s * self.rate_hz) + 1 + missed) / self.rate_hz
            self.t_s = self.shown_s + self.random.uniform(0, 0.0006)

    def measure(self):
        return measure_refresh(self.swap, lambda: self.t_s, self.sleep)


@pytest.mark.parametrize("rate_hz", [30, 50, 59.94, 144, 240])
def test_the_refresh_rate_is_measured_despite_dropped_frames(rate_hz):
    refresh = Monitor(rate_hz, dropped=0.1).measure()
    assert refresh.vsync
    assert 1 / refresh.period_s == pytest.approx(rate_hz, rel=0.003)


@pytest.mark.parametrize("cost_s", [0.0003, 0.004, 1 / 60])
def test_flips_that_are_merely_slow_are_no_refresh(cost_s):
    assert Monitor(None, cost_s).measure() == Refresh(1 / 60, False)


@pytest.mark.parametrize("rate_hz", [30, 60, 144])
def test_the_next_flip_is_foretold_smoothly_and_right_after_a_stall(rate_hz):
    monitor = Monitor(rate_hz)
    beat = FlipPredictor(monitor.measure())
    foretold = []
    for frame in range(600):
        monitor.sleep(2.3 / rate_hz if frame % 100 == 99 else 0.001)
        asked_s, next_s = monitor.t_s, beat.next_s(monitor.t_s)
        monitor.swap()
        beat.flipped(asked_s, monitor.t_s)
        if frame:
            assert next_s == pytest.approx(monitor.shown_s, abs=0.0007)
            foretold.append(next_s * rate_hz)
    steps = [b - a for a, b in pairwise(foretold)]
    assert [round(step) for step in steps].count(3) == 6
    assert max(abs(step - round(step)) for step in steps) / rate_hz < 0.0001


def test_our_own_pace_does_not_drift_or_hurry_after_a_late_frame():
    beat = FlipPredictor(Refresh(0.01, False))
    beat.flipped(1.0, 1.0004)
    for frame in range(1, 100):
        due_s = beat.next_s(1 + frame * 0.01 - 0.005)
        beat.flipped(due_s - 0.005, due_s + 0.0004)
    assert due_s == pytest.approx(1.99)
    beat.flipped(2.5, 2.5004)
    assert beat.next_s(2.501) == pytest.approx(2.51)


@pytest.mark.parametrize("uptime_s", [100.0, 2**32 / 1000 + 0.004, 1e7])
def test_an_x_servers_time_is_read_across_its_overflow(uptime_s):
    now_s = uptime_s - ORIGIN_S
    server_ms = math.floor((uptime_s - 0.0123) * 1000) % 2**32
    stamp = server_stamp(server_ms, now_s - 0.016, now_s)
    assert stamp.t_s == pytest.approx(now_s - 0.0123, abs=0.00051)


def test_another_machines_clock_is_not_believed():
    assert server_stamp(round((ORIGIN_S + 500) * 1000), 9.99, 10) is None
    assert server_stamp(round(ORIGIN_S * 1000), 9.99, 10) is None
    assert arrival(9.99, 10).t_s == pytest.approx(9.995)
