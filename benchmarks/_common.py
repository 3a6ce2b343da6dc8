"""What the benchmarks share."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

Row = tuple[str, str, str, bool]
"""The measure, its target, what was measured, and whether that meets the target."""
HEADER = "| Measure | Target | Measured | Verdict |\n|---|---|---|---|"


def report(rows: Iterable[Row]) -> None:
    """Print rows of a Markdown table."""
    for name, target, measured, met in rows:
        print(f"| {name} | {target} | {measured} | {'met' if met else '**missed**'} |", flush=True)


@contextmanager
def xvfb(screen: str = "960x600x24") -> Iterator[dict[str, str]]:
    """An environment whose DISPLAY is a virtual screen of its own."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield os.environ | {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()
