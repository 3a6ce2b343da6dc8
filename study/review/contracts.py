"""Playing each presentation through, and holding plug-ins to their contracts."""

import time
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

from camstudy.core.errors import UserError
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.presentation import LIMIT_S, POSE_COLUMNS, Presentation, Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.stimulus import Stimulus, Value
from camstudy.study.plugins import blame
from camstudy.study.session.motion import FRAME_COLUMNS
from camstudy.study.study import Study, placed

RATE_HZ = 30.0
LIMIT_PLAYED = 200
"""With more different presentations than this, an even sample of them is played."""
TRIED_FRAMES = 600
BUDGET_S = 0.25 / 144
"""A step should take under a quarter of a 144 Hz frame."""
LIMIT_STEP_S = 0.5 / 60
"""A step that takes half a 60 Hz frame leaves too little for drawing."""


class Tried(NamedTuple):
    """What a trial of a camera and a scene found."""

    name: str
    step_s: float
    """The 99th percentile of a step, taking for each the quicker of two runs."""


def sample(study: Study) -> list[tuple[Trial, Recipe]]:
    """The presentations to play."""
    recipes = study.distinct_recipes()
    count = min(len(recipes), LIMIT_PLAYED)
    return [recipes[i * len(recipes) // count] for i in range(count)]


def rehearse(study: Study, trial: Trial, recipe: Recipe) -> Iterator[UserError]:
    """Whatever goes wrong in playing a presentation to its end, or its kinds find amiss."""
    place = study.protocol.document.place(study.protocol.crossings[trial.part].where)
    try:
        shown = Presentation(recipe, study.lens)
        for stimulus in (shown.scene, shown.camera):
            yield from (placed(error, place) for error in stimulus.problems())
        for frame in shown.play(RATE_HZ):
            frame.row()
        shown.summary(), shown.details()
        if shown.t_s > LIMIT_S - 1 and recipe.until_time_s is None:
            remedy = "Shorten `distance_m`, or add `time_s`."
            yield UserError("a presentation would last over an hour", place=place, remedy=remedy)
    except UserError as error:
        yield placed(error, place)
    except Exception as error:
        if (found := blame(error, study.protocol.definition.plugins)) is None:
            raise
        yield found


def plug_ins_in(recipe: Recipe) -> list[str]:
    """The plugged-in kinds that a recipe uses, those inside other cameras included."""
    theirs = {cls.kind for cls in (*CAMERAS.plugged_in(), *SCENES.plugged_in())}
    return [kind for kind in dict.fromkeys(_kinds(recipe.as_data())) if kind in theirs]


def _kinds(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        if isinstance(data.get("kind"), str):
            yield data["kind"]
        for value in data.values():
            yield from _kinds(value)


def try_out(recipe: Recipe, name: str) -> Tried:
    """Hold a camera and a scene to their contract. A breach is a ``UserError``."""
    (rows, times, shown), (again, times_again, _) = _run(recipe), _run(recipe)
    for stimulus in (shown.camera, shown.scene):
        _check_declarations(stimulus)
    if differing := next(
        (a for a, b in zip(rows, again, strict=False) if repr(a) != repr(b)), None
    ):
        raise UserError(
            f"`{name}` gives another path with the same seed, from {differing[0]:.2f} s on",
            remedy="Draw random numbers from `Stream(self.seed)`, count time from `dt_s`, "
            "and keep state on `self`.",
        )
    if shown.scene.picture() is None:
        shown.scene.model()
    steps = sorted(map(min, times, times_again)) or [0.0]
    if (step_s := steps[len(steps) * 99 // 100]) > LIMIT_STEP_S:
        raise UserError(
            f"a step of `{name}` takes {step_s * 1000:.1f} ms, so frames would be late",
            remedy=f"Bring it under {BUDGET_S * 1000:.1f} ms: move work into __init__.",
        )
    return Tried(name, step_s)


def _run(recipe: Recipe) -> tuple[list[tuple[Value, ...]], list[float], Presentation]:
    shown = Presentation(recipe)
    rows, marks = [], []
    for frame in islice(shown.play(60), TRIED_FRAMES):
        rows.append(frame.row())
        frame.scene.placements(), frame.camera.placements()
        marks.append(time.perf_counter())
    return rows, [b - a for a, b in pairwise(marks)], shown


def _check_declarations(stimulus: Stimulus) -> None:
    name, state = f"`{stimulus.kind}`", stimulus.state()
    if len(state) != len(stimulus.columns) or not all(isinstance(v, Value) for v in state):
        raise UserError(
            f"state() of {name} gives {len(state)} values for {len(stimulus.columns)} `columns`, "
            "or one that is not a number or text",
            remedy="Give one plain value for each column, in their order.",
        )
    if taken := stimulus.columns.keys() & (POSE_COLUMNS.keys() | FRAME_COLUMNS.keys()):
        raise UserError(
            f"{name} has a column `{min(taken)}`, as camstudy does", remedy="Rename it."
        )
    if undeclared := stimulus.summary().keys() - stimulus.measures.keys():
        raise UserError(
            f"summary() of {name} gives `{min(undeclared)}`, which is not in its `measures`",
            remedy="Declare it there, with its meaning.",
        )
