"""Run the benchmarks, each in a process of its own, and print one table."""

import argparse
import subprocess
import sys
from pathlib import Path

from _common import HEADER

TOPICS = [
    "comparisons",
    "drawing",
    "session",
    "timing",
    "server",
    "merge_while_serving",
    "engine",
    "video",
    "gait",
    "rig",
    "commands",
    "analysis",
    "mixed_fits",
]
SLOW = ["null_studies", "mixed_null", "censoring"]
HERE = Path(__file__).parent

parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("--quick", action="store_true", help="fewer repetitions")
parser.add_argument(
    "topics", nargs="*", help=f"of {', '.join(TOPICS)}; or {', '.join(SLOW)}, which are slow"
)
options = parser.parse_args()
if unknown := [topic for topic in options.topics if topic not in [*TOPICS, *SLOW]]:
    parser.error(f"there is no topic {unknown[0]}")
print(HEADER, flush=True)
code = "import _common, {0}; _common.report({0}.measure({1}))"
runs = [
    subprocess.run([sys.executable, "-c", code.format(topic, options.quick)], cwd=HERE, check=False)
    for topic in options.topics or TOPICS
]
sys.exit(any(run.returncode for run in runs))
