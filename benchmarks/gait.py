"""The cost of one step of the gait camera, vibration included, over an hour at 144 Hz."""

import gc
import time

import numpy as np
from _common import Row, report

from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.scene import SCENES

RATE_HZ = 144
# Ten seconds of each, so that every mode, every transition and exhaustion are all timed.
THROTTLES = [Controls(forward) for forward in (0.2, 0.4, 1.0, 0.2, 0.0, 0.7)]


def _minute(camera):
    """The microseconds that each step of one minute takes."""
    costs = []
    for controls in THROTTLES:
        for _ in range(10 * RATE_HZ):
            start = time.perf_counter_ns()
            camera.step(1 / RATE_HZ, controls)
            costs.append(time.perf_counter_ns() - start)
    return np.array(costs) / 1000


def measure(quick: bool = False) -> list[Row]:
    spec = CAMERAS.spec({"kind": "gait", "drive": "throttle"})
    scene = SCENES.spec("museum").build(0)
    camera = spec.build(scene, 0)
    minutes = 5 if quick else 60
    gc.disable()  # As in a session, while a stimulus moves.
    try:
        costs = np.concatenate([_minute(camera) for _ in range(minutes)])
        # A new camera and the old one take turns, so that the machine's mood cancels out.
        ratios = [
            np.median(_minute(camera)) / np.median(_minute(spec.build(scene, 0))) for _ in range(5)
        ]
    finally:
        gc.enable()
    mean, tail, growth = costs.mean(), np.percentile(costs, 99.9), np.median(ratios)
    return [
        ("Gait step, mean", "under 20 µs", f"{mean:.1f} µs", bool(mean < 20)),
        ("Gait step, 99.9th percentile", "under 200 µs", f"{tail:.0f} µs", bool(tail < 200)),
        (
            f"Gait step after {minutes} minutes, against a new camera's",
            "flat (under 1.1×)",
            f"{growth:.2f}×",
            bool(growth < 1.1),
        ),
    ]


if __name__ == "__main__":
    report(measure())
