"""Playing each presentation to its end, and checking that plug-ins keep their contracts."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np

from camstudy.core.errors import UserError
from camstudy.core.kinds import is_plugin
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.geometry.model import Mesh, Model, Placement
from camstudy.stimuli.player import FRAME_COLUMNS
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.presentation import LIMIT_S, POSE_COLUMNS, Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.external import External
from camstudy.stimuli.stimulus import Stimulus, Value
from camstudy.study.checks.playing import aim_warnings, delay_warnings, restart_warnings
from camstudy.study.checks.sound import cue_findings
from camstudy.study.plugins import blaming_plugins
from camstudy.study.study import Study, placed

RATE_HZ = 30.0
LIMIT_PLAYED = 200
"""With more different presentations than this, an even sample of them is played."""
TRIED_FRAMES = 600
BUDGET_S = 0.25 / 144
"""A step should take under a quarter of a 144 Hz frame."""
LIMIT_STEP_S = 0.5 / 60
"""A step that takes half a 60 Hz frame leaves too little for drawing."""


def sample(study: Study) -> list[tuple[Trial, Recipe]]:
    """Choose the presentations to play: all of them, or an even sample of ``LIMIT_PLAYED``."""
    recipes = study.distinct_recipes()
    count = min(len(recipes), LIMIT_PLAYED)
    return [recipes[i * len(recipes) // count] for i in range(count)]


def rehearse(study: Study, trial: Trial, recipe: Recipe) -> Iterator[UserError | str]:
    """Play a presentation to its end. Yield its errors, and its warnings as text."""
    place = study.place(trial.part)
    try:
        with blaming_plugins(recipe, place):
            shown = Presentation(recipe, study.lens)
            for stimulus in (shown.scene, shown.camera):
                yield from (placed(error, place) for error in stimulus.problems())
                yield from stimulus.check_warnings()
            yield from restart_warnings(recipe, place)
            yield from aim_warnings(shown, place)
            yield from delay_warnings(study, trial, shown, place)
            # Where a person steers, the simulated path says little about theirs.
            bounds = None if shown.uses & {"steer", "walk"} else shown.scene.bounds_m()
            inside = _within(bounds, shown.pose)
            for frame in shown.play(RATE_HZ):
                frame.row()
                if inside and not (inside := _within(bounds, frame.pose)):
                    yield (
                        f"{place}: the camera leaves the scene `{shown.scene.kind}` after about "
                        f"{frame.distance_m:.0f} m, and shows nothing of it from there on. "
                        "End it sooner with `until`, or use a larger scene."
                    )
            shown.summary(), shown.details()
            yield from cue_findings(shown, place)
        if shown.t_s > LIMIT_S - 1 and recipe.until_time_s is None:
            remedy = "Shorten `distance_m`, or add `time_s`."
            if recipe.until_goal:
                remedy = "The goal is not reached. Use a camera such as `free`, or add `time_s`."
            elif recipe.until_distance_m and shown.distance_m <= 0.01:
                remedy = "Give a camera that moves, or add `time_s`."
            yield UserError("a presentation would last over an hour", place=place, remedy=remedy)
    except UserError as error:
        yield placed(error, place)


def _within(bounds: tuple[float, float, float, float] | None, pose: Pose) -> bool:
    if bounds is None:
        return False
    return bounds[0] <= pose.x_m <= bounds[1] and bounds[2] <= pose.y_m <= bounds[3]


def try_out(recipe: Recipe, name: str) -> float:
    """Check that a camera and scene are repeatable and quick, and match their declarations.

    Return the 99th percentile of step time in seconds, taking each step's quicker time of two runs.
    """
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
    if shown.scene.picture() is None and not isinstance(shown.scene, External):
        model = shown.scene.model()
        if not (isinstance(model, Model) and _are_meshes(model.meshes)):
            raise UserError(
                f"model() of `{shown.scene.kind}` does not give a Model with a list of meshes",
                remedy="End it with `return Model([box(...), ...])`.",
            )
    steps = sorted(map(min, times, times_again)) or [0.0]
    if (step_s := steps[len(steps) * 99 // 100]) > LIMIT_STEP_S:
        raise UserError(
            f"a step of `{name}` takes {step_s * 1000:.1f} ms, so frames would be late",
            remedy=f"Bring it under {BUDGET_S * 1000:.1f} ms: move work into __init__.",
        )
    return step_s


def _run(recipe: Recipe) -> tuple[list[tuple[Value, ...]], list[float], Presentation]:
    shown = Presentation(recipe)
    rows, marks = [], []
    moved: dict[str, Any] = {}
    carried: dict[str, Any] = {}
    for frame in islice(shown.play(60), TRIED_FRAMES):
        rows.append(frame.row())
        moved.update(frame.scene.placements())
        carried.update(frame.camera.placements())
        marks.append(time.perf_counter())
    _check_props(shown.scene, moved)
    _check_props(shown.camera, carried)
    return rows, [b - a for a, b in pairwise(marks)], shown


def _are_meshes(given: Any) -> bool:
    return isinstance(given, Sequence) and all(isinstance(one, Mesh) for one in given)


def _check_props(stimulus: Stimulus, placements: Mapping[str, Any]) -> None:
    """Check a plug-in's props and placements, which would otherwise fail only when drawn."""
    if not is_plugin(type(stimulus)):
        return
    props = stimulus.props()
    for name in {**props, **placements}:
        if not (isinstance(props.get(name), Mesh) or _are_meshes(props.get(name))):
            raise UserError(
                f"props() of `{stimulus.kind}` has no mesh named `{name}`",
                remedy="Give a mesh there for each name in placements().",
            )
        if not isinstance(placements.get(name, Pose()), Pose | Placement | np.ndarray):
            raise UserError(
                f"placements() of `{stimulus.kind}` gives no Pose for `{name}`",
                remedy="Give `Pose(x_m, y_m, z_m)`.",
            )


def _check_declarations(stimulus: Stimulus) -> None:
    name, state = f"`{stimulus.kind}`", stimulus.state()
    if len(state) != len(stimulus.columns) or not all(
        isinstance(v, Value | np.generic) for v in state
    ):
        raise UserError(
            f"state() of {name} gives {len(state)} values for {len(stimulus.columns)} `columns`, "
            "or one that is not a number or text",
            remedy="Give one plain value for each column, in their order.",
        )
    if taken := stimulus.columns.keys() & (POSE_COLUMNS.keys() | FRAME_COLUMNS.keys()):
        raise UserError(
            f"{name} has a column `{min(taken)}`, as camstudy does", remedy="Rename it."
        )
    if undeclared := stimulus.summary().keys() - stimulus.measures_with(stimulus.params).keys():
        raise UserError(
            f"summary() of {name} gives `{min(undeclared)}`, which is not in its `measures`",
            remedy="Declare it there, with its meaning.",
        )
