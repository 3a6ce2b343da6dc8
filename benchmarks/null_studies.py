"""False positives of each shipped analysis plan, over studies in which everybody guesses.

Usage: python benchmarks/null_studies.py [--quick] [STUDY or KIND ...]

Each study has its planned size, and goes through the real session loop and the real plan. A
family errs when any of its tests has a corrected p below alpha. The target is an error rate of at
most alpha plus three Monte Carlo standard errors. An uncorrected test is a family of one.

`null_scenes` adds the error and the power of five kinds where people and scenes both vary.
"""

import math
import sys
from collections.abc import Iterator, Sequence

import null_scenes
from _common import Row, report

from camstudy.analysis.power import ANY_TEST
from camstudy.cli._console import note
from camstudy.protocols.shipped import shipped
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import analyses_with_tests, simulate_studies

STUDIES = 2_000
QUICK_STUDIES = 20
SEED = 1


def families(name: str, studies: int) -> Iterator[Row]:
    """A row for each family of one shipped study."""
    with open_study(name) as study:
        size = study.protocol.slots
        numbers, remarks = analyses_with_tests(study, size, SEED)
        tally = simulate_studies(study, numbers, [size], studies, seed=SEED, null=True)
    for remark in remarks:
        note(remark)
    for test in tally.tests:
        if test.name == ANY_TEST:
            limit = test.alpha + 3 * math.sqrt(test.alpha * (1 - test.alpha) / studies)
            errors, tested = tally.significant[test, size], tally.possible[test, size]
            if not tested:
                note(f"{name}: “{test.analysis}” is left out, since guessers never allow the test")
                continue
            yield (
                f"Null error, {name}: {test.analysis} ({test.family})",
                f"at most {limit:.2%}",
                f"{errors / studies:.2%} of {studies:,}"
                + (f" ({studies - tested} had no test)" if tested < studies else ""),
                errors / studies <= limit,
            )


def measure(quick: bool = False, names: Sequence[str] = ()) -> Iterator[Row]:
    """Rows for each of five kinds, and for each family of each shipped study."""
    for name in names or [*null_scenes.KINDS, *shipped()]:
        if name in null_scenes.KINDS:
            yield from null_scenes.measure(quick, [name])
        else:
            yield from families(name, QUICK_STUDIES if quick else STUDIES)


if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if name != "--quick"]
    rows = list(measure("--quick" in sys.argv, names))
    report(rows)
    sys.exit(not all(met for *_, met in rows))
