"""How quickly commands start, and how much faster simulating is than sitting."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from _common import Row, report, xvfb

from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.shipped import shipped
from camstudy.study.checks.opening import open_study

CAMSTUDY = [sys.executable, "-m", "camstudy"]
HEAVY = {"rig", "navigation"}
"""Studies with these cameras have the lower target."""


def _seconds(*command: object, **options: object) -> float:
    start = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, capture_output=True, **options)
    return time.perf_counter() - start


def _simulate(name: str, data: Path, participants: int) -> tuple[bool, float]:
    """Whether it is heavy, and the sessions' own clocks over the command's time on one core."""
    options = ("--participants", participants, "--data", data, "--jobs", 1)
    took_s = _seconds(*CAMSTUDY, "simulate", name, *options)
    sat_s = 0.0
    for session in DataFolder.open(data).sessions():
        last = [event for event in session.events() if event["event"] == "trial"][-1]
        sat_s += last["presentations"][-1]["onset_s"] + last["presentations"][-1]["duration_s"]
    with open_study(name) as study:
        cameras = {recipe.camera.cls.kind for _, recipe in study.distinct_recipes()}
    return bool(cameras & HEAVY), sat_s / took_s


def _slowest(speeds: dict[str, tuple[bool, float]], heavy: bool) -> Row:
    ratio, name = min((ratio, name) for name, (own, ratio) in speeds.items() if own == heavy)
    which, target = ("studies with the rig or a story", 20) if heavy else ("others", 200)
    what = f"`simulate` against sitting it, slowest of the {which}"
    return what, f"{target}×", f"{ratio:,.0f}× (`{name}`)", ratio >= target


def measure(quick: bool = False) -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch, xvfb() as environment:
        folders = {name: Path(scratch, name) for name in shipped()}
        speeds = {name: _simulate(name, data, 2 if quick else 6) for name, data in folders.items()}
        longest = max(shipped(), key=lambda name: shipped()[name].stat().st_size)
        commands = {
            "psychopy": (sys.executable, "-c", "import psychopy.visual"),
            "--help": (*CAMSTUDY, "--help"),
            "list": (*CAMSTUDY, "list"),
            "plan": (*CAMSTUDY, "plan", longest),
            "status": (*CAMSTUDY, "status", folders[longest]),
        }
        rounds = [
            {name: _seconds(*command, env=environment) for name, command in commands.items()}
            for _ in range(3 if quick else 9)
        ]
    times = {name: median(one[name] for one in rounds) for name in commands}
    base_s = times.pop("psychopy")
    starting = [
        (
            f"`{name}`, against importing `psychopy.visual` ({base_s:.2f} s)",
            "under 0.33×",
            f"{took_s / base_s:.2f}×",
            took_s < base_s / 3,
        )
        for name, took_s in times.items()
    ]
    return [*starting, _slowest(speeds, heavy=True), _slowest(speeds, heavy=False)]


if __name__ == "__main__":
    report(measure())
