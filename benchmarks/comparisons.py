"""Whether a sampled comparison's intervals cover the true differences, in JOD.

Each study has 60 simulated people, who each judge 40 of 600 trials: six methods on twenty scenes.
They go through the real schedule, session loop and `scaling`. The target is that 95% of the
uncorrected intervals cover, within three Monte Carlo standard errors. Those come from the spread
between studies, since one study's 15 intervals are not independent.

Where scenes vary, the truth is the JOD of a choice in a scene drawn at random. The scenes' spread
adds to the noise of that choice, so its differences are a little smaller than within one scene.
"""

import math
import statistics
import tempfile
from pathlib import Path

from _common import Row

from camstudy.analysis.plan import prepare_all
from camstudy.participants.observers import JOD_SD
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from camstudy.study.study import Study

STUDIES = 120
QUICK_STUDIES = 5
TRUE_JOD = {"a": 0.0, "b": 0.3, "c": 0.8, "d": 1.0, "e": 1.9, "f": 2.5}
SCENES = {
    "fixed": (False, 0.0),
    "random but alike": (True, 0.0),
    "random and varying": (True, 0.5),
}
"""Whether the scenes are marked `random`, and the SD in JOD of a method's merit over scenes."""
PROTOCOL = f"""
format: 1
name: coverage
slots: 60
flow:
  - part: pairs
    task: choose
    scene: ball
    factors:
      clip: {{levels: {list(range(20))}, random: RANDOM}}
      method: {{levels: {list(TRUE_JOD)}, paired: true}}
    sample: 40
    ask: {{prompt: "Which is better?"}}
    simulate: {{unit: jod, preferences: {TRUE_JOD}, spread: 0, item_spread: SPREAD}}
analysis:
  - {{kind: scaling, unit: jod, correction: none}}
"""


def measure(quick: bool = False) -> list[Row]:
    """The share of intervals that cover, with the scenes fixed and with them as a sample."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for scenes, (random, spread) in SCENES.items():
            path = Path(scratch, f"{scenes}.yaml")
            text = PROTOCOL.replace("RANDOM", str(random)).replace("SPREAD", str(spread))
            path.write_text(text, encoding="utf-8")
            study = open_study(path)
            numbers = range(QUICK_STUDIES if quick else STUDIES)
            shares = [_covered(study, number, spread) for number in numbers]
            name = f"Coverage of 95% intervals for JOD differences, scenes {scenes}"
            mean, margin = (
                statistics.fmean(shares),
                3 * statistics.stdev(shares) / len(shares) ** 0.5,
            )
            found = f"{mean:.1%} in {len(shares)} simulated studies"
            rows.append((name, f"95% ± {margin:.1%}", found, abs(mean - 0.95) <= margin))
    return rows


def _covered(study: Study, number: int, spread: float) -> float:
    """The share of one study's intervals that hold the true difference."""
    (planned,) = prepare_all(study.protocol)
    data = simulated_study(study, 60, 1, number, null=False).data("pairs")
    data.quick = False
    (table,) = [t for t in planned.analysis.apply(data).tables if t.name == "differences"]
    shrunk = JOD_SD / math.sqrt(JOD_SD**2 + 2 * spread**2)
    return statistics.fmean(
        row["thurstone_ci_low"]
        <= shrunk * (TRUE_JOD[row["a"]] - TRUE_JOD[row["b"]])
        <= row["thurstone_ci_high"]
        for row in table.rows
    )
