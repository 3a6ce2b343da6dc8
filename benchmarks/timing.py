"""Response-time error against injected presses, and late frames against an empty PsychoPy loop.

It needs Linux and Xvfb. The screen is small and drawn by one thread, so that software rasterising
fits in a frame and leaves a core free. Another process injects the presses through the X server and
notes when, on the same monotonic clock. On a busy machine the server is slow to take some, which
counts as error; the figure for those that it took within a millisecond is given beside.
"""

import gc
import json
import random
import shutil
import subprocess
import sys
import time
from itertools import pairwise
from statistics import fmean, stdev
from typing import Any

from _common import Row, report, xvfb

SCREEN = "160x100x24"
KEY_CODE = 38
GAP_S = 0.03, 0.07
BLOCK_S = 5.0


def _press(count: int) -> None:
    from Xlib import X, display
    from Xlib.ext.xtest import fake_input

    server, gaps, times_s = display.Display(), random.Random(1), []
    print(flush=True)
    time.sleep(1.0)
    for _ in range(count):
        time.sleep(gaps.uniform(*GAP_S))
        fake_input(server, X.KeyPress, KEY_CODE)
        sent_s = time.perf_counter()
        server.sync()
        times_s.append((sent_s, time.perf_counter() - sent_s < 0.001))
        fake_input(server, X.KeyRelease, KEY_CODE)
        server.sync()
    print(json.dumps(times_s))


class _Bench:
    """The session's own stage and frame loop, in a real window."""

    def __init__(self, hardware: Any) -> None:
        from camstudy.protocols.format import Definition
        from camstudy.study.desktop.stage import DesktopStage

        self.hardware = hardware
        self.new_stage = lambda: DesktopStage(hardware, Definition.model_construct())
        self.play(0.2)

    def play(self, duration_s: float) -> dict[str, Any]:
        from camstudy.stimuli.camera import CAMERAS
        from camstudy.stimuli.recipe import Recipe
        from camstudy.stimuli.scene import SCENES

        camera = CAMERAS.spec({"kind": "gait", "speed_factor": min(1.0, 5 / duration_s)})
        stage = self.new_stage()
        stage.present([Recipe(SCENES.spec("museum"), camera, until_time_s=duration_s)], hint="Hint")
        (shown,) = stage.trial_record(lambda *_: None)["presentations"]
        return {**shown, "keys": stage.pages.keys}

    def errors(self, count: int, moving: bool) -> list[tuple[str, float, bool]]:
        """The source and the error of each press, and whether the server took it promptly."""
        from camstudy.study.desktop.devices.pacing import ORIGIN_S

        command = [sys.executable, __file__, "press", str(count)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as presser:
            presser.stdout.readline()
            keys = self.play(1.5 + 1.1 * count * fmean(GAP_S))["keys"] if moving else []
            while presser.poll() is None:
                keys += self.hardware.wait(self.hardware.now() + 0.2)
            times_s = json.loads(presser.stdout.read())
        keys = [event for event in keys + self.hardware.poll() if event.kind == "key"]
        return [
            (key.source, ORIGIN_S + key.t_s - t_s, prompt)
            for key, (t_s, prompt) in zip(keys, times_s, strict=True)
        ]

    def empty(self, duration_s: float) -> dict[str, int]:
        """PsychoPy's flip alone, paced by the same rule."""
        from camstudy.stimuli.player import LATE

        period_s, flips_s, due_s = self.hardware.period_s, [], 0.0
        for _ in range(round(duration_s / period_s)):
            due_s = max(due_s + period_s, time.perf_counter())
            time.sleep(max(0.0, due_s - time.perf_counter()))
            self.hardware.screen.swap()
            flips_s.append(time.perf_counter())
        late = sum(b - a > LATE * period_s for a, b in pairwise(flips_s))
        return {"late_frames": late, "n_frames": len(flips_s)}

    def frames(self, blocks: int) -> dict[str, Any]:
        """Late frames of both loops, taking turns, and what ours did between its flips."""
        draw, happened, during = self.hardware.draw, [], []
        watched = ("open", "import", "os.mkdir", "os.rename")
        sys.addaudithook(lambda name, _: happened.append(name) if name in watched else None)
        gc.callbacks.append(lambda phase, _: happened.append("gc"))

        def counting(*arguments: Any) -> float:
            during.append(len(happened))
            flip_s = draw(*arguments)
            during.append(len(happened))
            return flip_s

        self.hardware.draw = counting
        found: dict[str, Any] = {"ours": [0, 0], "empty": [0, 0], "disturbances": 0}
        for _ in range(blocks):
            during.clear()
            for name, loop in (("ours", self.play), ("empty", self.empty)):
                block = loop(BLOCK_S)
                found[name][0] += block["late_frames"]
                found[name][1] += block["n_frames"]
            found["disturbances"] += during[-1] - during[0]
        return found


def _work(presses: int, blocks: int) -> None:
    from camstudy.core.input_settings import Input
    from camstudy.protocols.settings import Display
    from camstudy.study.desktop.window.hardware import open_hardware

    with open_hardware(Display(quality="low"), Input(), (), windowed=False) as hardware:
        bench = _Bench(hardware)
        found = {"on a still page": bench.errors(presses, False)}
        found["during motion"] = bench.errors(presses, True)
        print(json.dumps([found, bench.frames(blocks)]))


def _run(environment: dict[str, str], presses: int, blocks: int) -> Any:
    command = [sys.executable, __file__, "work", str(presses), str(blocks)]
    return json.loads(subprocess.check_output(command, env=environment))


def measure(quick: bool = False) -> list[Row]:
    if not shutil.which("Xvfb"):
        return [("Response times and late frames", "measured", "not measured: needs Xvfb", False)]
    presses, blocks = (40, 1) if quick else (300, 6)
    with xvfb(SCREEN) as environment:
        environment["LP_NUM_THREADS"] = "0"
        by_window, _ = _run(environment | {"CAMSTUDY_KEYBOARD": "window"}, presses, 0)
        by_queue, frames = _run(environment | {"CAMSTUDY_KEYBOARD": ""}, presses, blocks)
    rows = []
    for source, found in (("window", by_window), ("psychtoolbox", by_queue)):
        for where, errors in found.items():
            errors_ms = [1000 * error_s for _, error_s, _ in errors]
            prompt_ms = [1000 * error_s for _, error_s, prompt in errors if prompt]
            own = sum(name == source for name, *_ in errors)
            measured = f"bias {fmean(errors_ms):+.2f} ms, SD {stdev(errors_ms):.2f} ms"
            measured += f" ({own} of {len(errors)} presses stamped so)"
            if 1 < len(prompt_ms) < len(errors):
                measured += (
                    f"; SD {stdev(prompt_ms):.2f} ms for the {len(prompt_ms)} taken promptly"
                )
            name = f"Response-time error {where}, {source}"
            rows.append((name, "SD under 1 ms", measured, stdev(errors_ms) < 1))
    (late, shown), (idle_late, idle_shown) = frames["ours"], frames["empty"]
    return [
        *rows,
        (
            "Late frames in the museum, against an empty PsychoPy loop",
            "no more",
            f"{late} of {shown}, against {idle_late} of {idle_shown}",
            late <= idle_late,
        ),
        (
            "Collections, imports and file operations during motion",
            "none",
            str(frames["disturbances"]),
            frames["disturbances"] == 0,
        ),
    ]


if __name__ == "__main__":
    if sys.argv[1:2] in (["press"], ["work"]):
        {"press": _press, "work": _work}[sys.argv[1]](*map(int, sys.argv[2:]))
    else:
        report(measure("--quick" in sys.argv))
