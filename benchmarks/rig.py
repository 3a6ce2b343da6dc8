"""How much faster than real time the rig runs, in each engine, and what one frame of it costs.

A frame is the scene's step, the camera's step, the tracking measures and the row for the log.
"""

import gc
import sys
import time

import numpy as np
from _common import Row, report

from camstudy.core.errors import UserError
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import IDLE
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES

RATE_HZ = 60
"""At this rate each frame holds four physics steps; a faster screen's frames are cheaper."""
BUDGET_MS = 1000 / 144 / 4
TARGETS = {"ball": 100, "enemies": 100, "stunt": 100, "terrain": 30}


def _frames_s(scene: str, camera: str, engine: str, runs: int) -> np.ndarray:
    """The CPU time of each frame of several presentations."""
    recipe = Recipe(SCENES.spec(scene), CAMERAS.spec({"kind": camera, "engine": engine}))
    costs = []
    for _ in range(runs):
        shown = Presentation(recipe)
        gc.disable()  # As in a session, while a stimulus moves.
        try:
            while not shown.finished:
                start = time.process_time()
                shown.step(1 / RATE_HZ, IDLE)
                shown.row()
                costs.append(time.process_time() - start)
        finally:
            gc.enable()
    return np.array(costs)


def _engine(engine: str, runs: int) -> list[Row]:
    speeds = {
        scene: 1 / RATE_HZ / _frames_s(scene, "rig", engine, runs).mean() for scene in TARGETS
    }
    dolly = speeds.pop("terrain")
    slowest = min(speeds, key=speeds.get)
    # The dearest frame of the study: a blend steps two dollies and a rig.
    frame_ms = 1000 * np.percentile(_frames_s("terrain", "blend", engine, runs), 99)
    return [
        (
            f"Rig with controller, {engine} (slowest scene: {slowest})",
            f"{TARGETS[slowest]}× real time",
            f"{speeds[slowest]:.0f}×",
            bool(speeds[slowest] >= TARGETS[slowest]),
        ),
        (
            f"Rig on the dolly, {engine}",
            f"{TARGETS['terrain']}× real time",
            f"{dolly:.0f}×",
            bool(dolly >= TARGETS["terrain"]),
        ),
        (
            f"A {RATE_HZ} Hz frame of a blend on the dolly, {engine}, 99th percentile",
            f"under {BUDGET_MS:.2f} ms",
            f"{frame_ms:.2f} ms",
            bool(frame_ms < BUDGET_MS),
        ),
    ]


def measure(quick: bool = False) -> list[Row]:
    rows = []
    for engine in ("mujoco", "ode"):
        try:
            rows += _engine(engine, 1 if quick else 10)
        except UserError as error:
            rows.append((f"Rig, {engine}", "measured", f"not measured: {error.message}", False))
    return rows


if __name__ == "__main__":
    report(measure("--quick" in sys.argv))
