"""`analyze`, and `run` up to its first museum trial, against the first release in the same run.

The release is taken from this repository's history and runs on today's libraries. The two versions
take turns, each after one run that fills its caches. It needs Linux, Git and Xvfb.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

from _common import Row, report, xvfb

RELEASE = "8a957f1"
ROOT = Path(__file__).parents[1]
PROTOCOL = """\
format: 1
name: first-trial
flow:
  - part: walk
    task: identify
    scene: museum
    camera: gait
    until: {time_s: 1}
    fixation_s: 0
    ask: {prompt: "How were you moving?", options: [walk, run]}
"""
UNTIL_FIRST_FRAME = """\
import os, runpy, {module} as window
window.{hardware}.draw = lambda *_: os._exit(0)
runpy.run_module("camstudy", run_name="__main__")
"""
WINDOWS = {
    "release": {"module": "camstudy.study.station.window", "hardware": "WindowStation"},
    "today": {"module": "camstudy.study.desktop.window", "hardware": "WindowHardware"},
}
Times = tuple[float, float]
"""Seconds on the clock, and of CPU in the process and its children."""


def _timed(arguments: list[object], environment: dict[str, str], folder: Path) -> Times:
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, cwd=folder, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"`{' '.join(command)}` failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def _row(what: str, run: Callable[[str], Times], rounds: int) -> Row:
    pairs = [(run("release"), run("today")) for _ in range(rounds + 1)][1:]
    wall, cpu = (median(today[i] / release[i] for release, today in pairs) for i in (0, 1))
    before_s, now_s = (median(pair[i][0] for pair in pairs) for i in (0, 1))
    measured = f"{wall:.2f}× ({now_s:.1f} s against {before_s:.1f} s); CPU time {cpu:.2f}×"
    return f"{what}, against the first release", "0.5×", measured, wall <= 0.5


def measure(quick: bool = False) -> list[Row]:
    """With ``quick``, one round and four participants."""
    rounds, people = (1, 4) if quick else (3, 24)
    with tempfile.TemporaryDirectory() as scratch, xvfb() as display:
        folder, numbers = Path(scratch), count()
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        (work := folder / "work").mkdir()
        (work / "first.yaml").write_text(PROTOCOL, encoding="utf-8")
        today = display | {"CAMSTUDY_HOME": str(work / "home")}
        today.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        versions = {"today": today, "release": today | {"PYTHONPATH": str(folder / "src")}}
        # The release makes the records, so that both versions run one plan on the same data.
        simulate = ["simulate", "speed-factor", "--participants", people, "--data", "data"]
        _timed(["-m", "camstudy", *simulate], versions["release"], work)

        def analyze(version: str) -> Times:
            arguments = ["-m", "camstudy", "analyze", "data", "--out", f"out{next(numbers)}"]
            return _timed(arguments, versions[version], work)

        def run(version: str) -> Times:
            code = UNTIL_FIRST_FRAME.format(**WINDOWS[version])
            session = ["--participant", "p1", "--pilot", "--data", f"run{next(numbers)}"]
            return _timed(["-c", code, "run", "first.yaml", *session], versions[version], work)

        return [
            _row(f"`analyze` of {people} participants", analyze, rounds),
            _row("`run` to its first museum trial, on a second start", run, rounds),
        ]


if __name__ == "__main__":
    report(measure("--quick" in sys.argv))
