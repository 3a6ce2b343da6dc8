"""Error and power of five analyses under their defaults, where people and scenes both vary.

24 people see three cameras in scenes that are marked `random`. They rate each camera, and choose
within each pair in both orders. SDs are 0.5 between people, 0.4 between scenes, 0.3 for scene by
camera, 0.2 for person by camera and 0.7 of noise. A study errs if any test of its first family is
significant. For power, the first camera is better, and the family's first test counts.

The reference is computed here from the same data: Clark's quasi-F where everybody sees every
scene, and otherwise the usual test with scenes as its units.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from _common import Row
from scipy.special import fdtrc

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data
from camstudy.analysis.power import ANY_TEST, p_values

PEOPLE, CAMERAS, ALPHA = 24, 3, 0.05
SEED = 1
"""Tune no method on the studies of this seed, or they stop being a check of it."""
PAIRS = np.array(list(itertools.permutations(range(CAMERAS), 2)))
RATED = {"value": "score", "within": "camera"}
KINDS = {"pairwise": RATED, "anova": RATED, "preference": {}, "scaling": {}, "mixed": RATED}
LEAST_POWER = 0.75
"""As a share of the reference's."""


class Design(NamedTuple):
    scenes: int
    each: int
    """The scenes in which one person sees a camera, or a pair."""
    effect: float


DESIGNS = {
    "4 scenes": Design(4, 4, 0.9),
    "12 scenes": Design(12, 12, 0.45),
    "4 of 12 scenes each": Design(12, 4, 0.5),
}


def study(design: Design, choices: bool, effect: float, number: int) -> tuple[Data, np.ndarray]:
    """The trials, and the same as a table of people by scenes by cameras, or pairs."""
    random = np.random.default_rng([SEED, design.scenes, design.each, number])
    normal, shape = random.normal, (PEOPLE, design.scenes, CAMERAS)
    merit = normal(0, 0.3, shape[1:]) + normal(0, 0.2, (PEOPLE, 1, CAMERAS)) + [effect, 0, 0]
    seen = random.random(shape).argsort(axis=1) < design.each
    if choices:
        gaps = merit[..., PAIRS[:, 0]] - merit[..., PAIRS[:, 1]]
        chose = 1.0 * (gaps + normal(0, 0.7 * math.sqrt(2), gaps.shape) > 0)
        person, scene, pair = np.nonzero(seen[..., PAIRS.sum(axis=1) - 1])
        columns = {"first": PAIRS[pair, 0], "second": PAIRS[pair, 1]}
        columns["chose_first"] = chose[person, scene, pair]
        table = chose[..., [0, 1, 3]] - chose[..., [2, 4, 5]]
    else:
        table = merit + normal(0, 0.5, (PEOPLE, 1, 1)) + normal(0, 0.4, (design.scenes, 1))
        table += normal(0, 0.7, shape)
        person, scene, camera = np.nonzero(seen)
        columns = {"camera": camera, "score": table[seen]}
    frame = pd.DataFrame({"participant": person, "scene": scene} | columns)
    return Data(frame, random=["scene"], simulated=True, quick=True), np.where(seen, table, np.nan)


def reference(kind: str, table: np.ndarray) -> float:
    """The corrected p of the first test."""
    contrasts, family = np.array([[1, 1], [-1, 1], [0, -2]]) / np.sqrt([2, 6]), 1
    if kind not in ("anova", "mixed"):
        contrasts, family = contrasts[:, :1] if kind == "pairwise" else np.eye(3)[:, :1], 3
    n, m, q = PEOPLE, table.shape[1], contrasts.shape[1]
    with np.errstate(invalid="ignore"):
        by_scene = np.nansum(table, axis=0) / (~np.isnan(table)).sum(axis=0) @ contrasts
    by_scene = by_scene[~np.isnan(by_scene).any(axis=1)]
    mean = by_scene.mean(axis=0)
    effect, scenes = n * len(by_scene) * (mean**2).mean(), n * by_scene.var(axis=0, ddof=1).mean()
    if np.isnan(table).any():
        return family * fdtrc(q, q * (len(by_scene) - 1), effect / scenes)
    by_person = table.mean(axis=1) @ contrasts
    people = m * by_person.var(axis=0, ddof=1).mean()
    rest = table @ contrasts - by_scene - by_person[:, None] + mean
    rest = (rest**2).sum() / (q * (n - 1) * (m - 1))
    df1 = q * (effect + rest) ** 2 / (effect**2 + rest**2 / ((n - 1) * (m - 1)))
    df2 = q * (people + scenes) ** 2 / (people**2 / (n - 1) + scenes**2 / (m - 1))
    return family * fdtrc(df1, df2, (effect + rest) / (people + scenes))


def rates(kind: str, design: Design, effect: float, studies: int) -> tuple[float, float, float]:
    """The shares of studies with any test, the first test and the reference significant."""
    analysis, found = ANALYSES.spec({"kind": kind} | KINDS[kind]).build(), []
    for number in range(studies):
        data, table = study(design, not KINDS[kind], effect, number)
        tests = [(test.name, p) for test, p in p_values(1, analysis.apply(data))]
        any_test = next((p for name, p in tests if name == ANY_TEST), None)
        each = any_test, tests[0][1] if tests else None, reference(kind, table)
        found.append([p is not None and p < ALPHA for p in each])
    return tuple(np.mean(found, axis=0))


def measure(quick: bool = False, kinds: Sequence[str] = ()) -> Iterator[Row]:
    """Two rows for each kind and design."""
    studies = 20 if quick else 2_000
    limit = ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / studies)
    for kind, (name, design) in itertools.product(kinds or KINDS, DESIGNS.items()):
        errors, *_ = rates(kind, design, 0, studies)
        found = f"{errors:.2%} of {studies:,}"
        yield f"Null error, {kind}, {name}", f"at most {limit:.2%}", found, errors <= limit
        _, power, wanted = rates(kind, design, design.effect, studies // 4)
        target = f"{LEAST_POWER:.0%} of the reference's {wanted:.2f}"
        found = f"{power:.2f} of {studies // 4:,}"
        yield f"Power, {kind}, {name}", target, found, power >= LEAST_POWER * wanted
