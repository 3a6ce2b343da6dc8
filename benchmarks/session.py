"""Our own work in each frame of every shipped study, and memory over a two-hour session.

A simulated observer sits the session on a virtual clock, with a real window beside it. The window
does all that it would, but is asked to draw only some of the frames.
"""

import gc
import json
import subprocess
import sys
import tempfile
import time
from array import array
from pathlib import Path

import numpy as np
import psutil
from _common import Row, report, xvfb

from camstudy.core.input_settings import Input
from camstudy.participants.observers import Observer
from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.shipped import shipped
from camstudy.stimuli.input_mapping import InputMapping
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.run import WindowOptions
from camstudy.study.desktop.stage import run_on_hardware
from camstudy.study.simulation.hardware import SimulatedHardware

BUDGET_MS = 1000 / 144 / 4
BLOCKS = 12
LONG = f"""\
format: 1
name: long
flow:
  - part: long
    task: identify
    scene: museum
    camera: {{kind: gait, mode: $mode, ratio: $ratio}}
    until: {{distance_m: 10}}
    factors:
      lap: {{levels: {list(range(BLOCKS))}, blocked: fixed}}
      mode: [walk, run, sprint]
      ratio: [0.25, 0.5, 0.75]
    repeats: REPEATS
    ask: {{prompt: "Lap ${{lap}}: how were you moving?", options: [walk, run, sprint]}}
"""


class Timed(SimulatedHardware):
    """Times all between two draws: input, camera, scene, log, and placing the props."""

    def __init__(self, lens, window):
        super().__init__(Observer(1, 1), lens, 144)
        self.window, self.costs, self.since = window, array("d"), None

    def poll(self):
        self.window.poll()
        return super().poll()

    def begin_motion(self, shown):
        super().begin_motion(shown)
        self.window.begin_motion(shown)
        self.mapping, self.since = InputMapping(shown[0].uses, Input(), None), None

    def read(self, dt_s, presses):
        self.mapping.map(dt_s, self.window.read(dt_s, presses))
        start = time.perf_counter()
        hands = super().read(dt_s, presses)
        self.since += time.perf_counter() - start  # The simulated person's thinking is not ours.
        return hands

    def draw(self, shown, overlay):
        for one in shown:
            one.frame()
        if self.since is not None:
            self.costs.append(time.perf_counter() - self.since)
        flip_s = super().draw(shown, overlay)
        self.since = time.perf_counter()
        return flip_s


class Weighed(SimulatedHardware):
    """Has the window show every page and every 200th frame, and notes memory at each trial."""

    def __init__(self, lens, window):
        super().__init__(Observer(1, 1), lens)
        self.window, self.frames, self.megabytes = window, 0, []

    def prepare(self, shown, overlays, pages):
        self.window.prepare(shown, overlays, pages)
        self.megabytes.append(psutil.Process().memory_info().rss / 1e6)

    def show(self, page):
        self.window.show(page)
        return super().show(page)

    def draw(self, shown, overlay):
        self.frames += 1
        if self.frames % 200 == 0:
            self.window.draw(shown, overlay)
        return super().draw(shown, overlay)


def _sit(reference, station_class):
    with tempfile.TemporaryDirectory() as data, open_study(reference) as study:
        definition = study.protocol.definition
        keys = definition.input.model_copy(update={"device": "either"})
        study.protocol.definition = definition.model_copy(update={"input": keys})
        with (
            open_session(Path(data), study.snapshot, "bench", "simulated", slot=1) as recorder,
            WindowOptions(quality="low").open(study) as window,
        ):
            gc.freeze()
            run_on_hardware(study, recorder, hardware := station_class(study.lens, window))
    return hardware


def _work(job: str, argument: str) -> list[float]:
    if job == "frames":
        return [1000 * np.percentile(_sit(argument, Timed).costs, 99)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "long.yaml")).write_text(LONG.replace("REPEATS", argument))
        hardware = _sit(path, Weighed)
    blocks = np.reshape(hardware.megabytes, (BLOCKS, -1))
    return [hardware.now() / 3600, np.median(blocks[1]), np.median(blocks[-1])]


def measure(quick: bool = False) -> list[Row]:
    with xvfb() as environment:

        def run(*job: object) -> list[float]:
            command = [sys.executable, __file__, *map(str, job)]
            silent = {"SDL_AUDIODRIVER": "dummy"}
            return json.loads(subprocess.check_output(command, env=environment | silent))

        tails = {name: run("frames", name)[0] for name in shipped()}
        hours, early, late = run("memory", 1 if quick else 6)
    slowest = max(tails, key=tails.get)
    frames = (
        "Our work in a frame, 99th percentile, in the slowest shipped study",
        f"under {BUDGET_MS:.2f} ms",
        f"{tails[slowest]:.2f} ms (`{slowest}`; the quickest takes {min(tails.values()):.2f} ms)",
        tails[slowest] < BUDGET_MS,
    )
    name = f"Memory in a {hours:.1f}-hour session, second block and twelfth"
    return [
        frames,
        (name, "flat (within 3%)", f"{early:.0f} and {late:.0f} MB", late < 1.03 * early),
    ]


if __name__ == "__main__":
    print(json.dumps(_work(*sys.argv[1:]))) if sys.argv[1:] else report(measure())
