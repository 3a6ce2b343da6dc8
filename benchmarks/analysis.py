"""How the time and the peak memory of `camstudy analyze` grow from 24 participants to 240."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from _common import Row, report

from camstudy.core.files import write_atomic
from camstudy.participants.storage.sessions import JOURNAL

CAMSTUDY = [sys.executable, "-m", "camstudy"]
STUDIES = ("speed-factor", "story-viewing")
"""One of many trials, and one whose analyses read the frames."""
FEW, MANY = 24, 240


class Growth(NamedTuple):
    """One study's seconds and peak megabytes, with few participants and with many."""

    study: str
    few_s: float
    many_s: float
    few_mb: float
    many_mb: float


def analyze(data: Path, out: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of one run, in a process of its own. Not on Windows."""
    start = time.perf_counter()
    command = [*CAMSTUDY, "analyze", str(data), "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise RuntimeError(f"`{' '.join(command)}` failed")
    bytes_in_unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * bytes_in_unit / 1e6


def multiply(sessions: Path) -> None:
    """Copy the sessions under new IDs and slots: quicker than simulating, and as much to read."""
    originals = sorted(sessions.iterdir())
    for number in range(FEW + 1, MANY + 1):
        name = f"sim{number}"
        copy = shutil.copytree(
            originals[(number - 1) % FEW], sessions / name, copy_function=os.link
        )
        changes = {"session": {"participant": name, "uid": name}, "slot": {"slot": number}}
        events = map(json.loads, (copy / JOURNAL).read_bytes().splitlines())
        lines = (json.dumps(event | changes.get(event["event"], {})) + "\n" for event in events)
        write_atomic(copy / JOURNAL, "".join(lines))


def growth(name: str, folder: Path) -> Growth:
    """Analyse one study at both sizes."""
    data = folder / "data"
    command = [*CAMSTUDY, "simulate", name, "--participants", str(FEW), "--data", str(data)]
    subprocess.run(command, check=True, capture_output=True)
    # The first run fills the font cache and the disk cache, which would flatter the ratio.
    few_s, few_mb = min(analyze(data, folder / "few") for _ in range(2))
    multiply(data / "sessions" / "simulated")
    many_s, many_mb = analyze(data, folder / "many")
    if (folder / "many" / "participants.csv").read_text("utf-8").count(",finished,") != MANY:
        raise RuntimeError(f"not all {MANY} sessions were analysed")
    return Growth(name, few_s, many_s, few_mb, many_mb)


def measure(quick: bool = False) -> list[Row]:
    """The steepest growth of time and of memory, for the first study alone if ``quick``."""
    found = []
    for name in STUDIES[:1] if quick else STUDIES:
        with tempfile.TemporaryDirectory() as folder:
            found.append(growth(name, Path(folder)))
    name, few_s, many_s, _, _ = max(found, key=lambda one: one.many_s / one.few_s)
    large, _, _, few_mb, many_mb = max(found, key=lambda one: one.many_mb / one.few_mb)
    return [
        (
            f"`analyze`, {FEW} to {MANY} participants: time",
            "at most 10×",
            f"{many_s / few_s:.1f}× ({few_s:.1f} s to {many_s:.1f} s, `{name}`)",
            many_s <= 10 * few_s,
        ),
        (
            f"`analyze`, {FEW} to {MANY} participants: peak memory",
            "at most 2×, under 1 GB",
            f"{many_mb / few_mb:.2f}× ({few_mb:.0f} MB to {many_mb:.0f} MB, `{large}`)",
            many_mb <= 2 * few_mb and max(one.many_mb for one in found) < 1000,
        ),
    ]


if __name__ == "__main__":
    report(measure("--quick" in sys.argv))
