"""Finding everything that a study can show, and what a browser cannot."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.kinds import is_plugin
from camstudy.participants.observers import Observer, Situation
from camstudy.protocols.factors import Levels, Staircase
from camstudy.protocols.items import AnyItem
from camstudy.protocols.schedule import Trial, trials
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.session.stage import SessionStage, WriteFrames
from camstudy.study.session.staircases import UpDown, level_at
from camstudy.study.stage import Answer, Presses
from camstudy.study.study import Study

LIMIT_LEVELS = 200
"""The most levels of one staircase that are rendered."""
PLUGIN_RUNS = 8
"""A plug-in task may show things that depend on the answers, so it gets this many sets of them."""

Together = tuple[Recipe, ...]
"""Recipes that are on the screen at the same time, and so share one file."""


def driven_parts(study: Study, build: bool = True) -> list[UserError]:
    """Return an error for each part that a prepared clip cannot show.

    Only building a presentation tells whether somebody drives it, and that may need MuJoCo.
    """
    errors = {}
    for trial, recipe in study.distinct_recipes(by_part=True):
        if study.protocol.parts[trial.part].during:
            errors[trial.part] = study.protocol.document.error(
                (*study.protocol.crossings[trial.part].where, "during"),
                f"the part `{trial.part}` cannot run online: it asks questions `during` a clip",
                "Make shorter trials with `task: rate`, or run this part in the lab.",
            )
        if recipe.rumble.by_cue:
            errors[trial.part] = study.protocol.document.error(
                (*study.protocol.crossings[trial.part].where, "rumble"),
                f"the part `{trial.part}` cannot run online: a clip cannot `rumble`",
                "Remove it, or run this part in the lab.",
            )
        if recipe.scene.cls.received_columns:
            errors[trial.part] = study.protocol.document.error(
                study.protocol.crossings[trial.part].where,
                f"the part `{trial.part}` cannot run online: it needs its game engine",
                "Use `run --engine`.",
            )
        if build and trial.part not in errors and (shown := study.presentation(trial, recipe)).uses:
            errors[trial.part] = study.protocol.document.error(
                study.protocol.crossings[trial.part].where,
                f"the part `{trial.part}` cannot run online: the participant {_driving(shown)}",
                "A browser plays clips that were made ahead. Choose settings in which the "
                "participant only watches, or run this part in the lab.",
            )
    return list(errors.values())


def left_out_online(study: Study) -> list[str]:
    """Return a warning for each lab setting that does nothing in a browser."""
    return ["`markers` are not sent from browsers."] if study.protocol.definition.markers else []


def _driving(shown: Presentation) -> str:
    if shown.knob:
        return "changes it in the task `adjust`"
    for noun, one in (("camera", shown.camera), ("scene", shown.scene)):
        if one.uses:
            return f"drives its {noun} `{one.kind}` ({', '.join(sorted(one.uses))})"
    return "ends it with `until.key`"


def shown_in(study: Study, trial: Trial, levels: Levels | None = None) -> list[Together]:
    """Run a trial's task with made-up answers, and return what it shows, in order."""
    task, recipes = study.task(trial, levels), study.recipes(trial, levels)
    part, shown = study.protocol.parts[trial.part], list[Together]()
    situation = Situation(part.part, 0, part.simulate, trial.groups | (levels or trial.levels))
    with study:
        for run in range(PLUGIN_RUNS if is_plugin(type(task)) else 1):
            task.run(_ListingStage(study, situation, run, shown), recipes)
    return shown


def possible_trials(study: Study, takes: int) -> Iterator[tuple[Trial, Levels]]:
    """Yield the trials of all slots that show different things, at each level of a staircase."""
    seen: set[object] = set()
    reachable: dict[str, list[float]] = {}
    for slot in range(1, study.protocol.slots + 1):
        for trial in trials(study.protocol, slot):
            # A plug-in may choose what it shows from the whole seed.
            seed = trial.seed if is_plugin(type(study.task(trial))) else trial.seed % takes
            if (key := (trial.part, seed, *(trial.groups | trial.levels).items())) in seen:
                continue
            seen.add(key)
            if name := open_staircase(study, trial):
                if trial.part not in reachable:
                    reachable[trial.part] = staircase_levels(study, trial.part)
                yield from ((trial, trial.levels | {name: at}) for at in reachable[trial.part])
            else:
                yield trial, trial.levels


def open_staircase(study: Study, trial: Trial) -> str | None:
    """The name of the factor whose level in this trial will depend on earlier answers, if any."""
    name = study.protocol.parts[trial.part].adaptive
    return name if name and trial.levels.get(name) is None else None


def staircase_levels(study: Study, part: str) -> list[float]:
    """Every level that a part's staircase can reach, from the lowest."""
    crossing = study.protocol.crossings[part]
    staircase = crossing.part.factors[name := crossing.part.adaptive or ""].staircase
    assert staircase
    if staircase.method == "quest+":
        return [level_at(staircase, i / (staircase.grid - 1)) for i in range(staircase.grid)]
    levels: set[float] = set()
    for level in _up_down_levels(staircase):
        levels.add(level)
        if len(levels) > LIMIT_LEVELS:
            raise study.protocol.document.error(
                (*crossing.where, "factors", name),
                f"this staircase can reach more than {LIMIT_LEVELS} levels, the limit online, "
                "where each is rendered ahead",
                "Make each of `steps` a multiple of the smallest, or use `method: quest+`.",
            )
    return sorted(levels)


def _up_down_levels(staircase: Staircase) -> Iterator[float]:
    """Follow every sequence of answers, until none leads to a new state."""
    waiting, seen = [UpDown(staircase)], set()
    while waiting:
        state = waiting.pop()
        yield (level := state.level())
        for correct in (True, False):
            after = copy(state)
            for _ in range(staircase.down if correct else staircase.up):
                after.update(level, correct)
            key = round(after.place, 9), after.direction, min(after.reversals, len(after.steps))
            if key not in seen:
                seen.add(key)
                waiting.append(after)


class _ListingStage(SessionStage):
    """Shows nothing. It lists what a task presents, and answers at random."""

    def __init__(self, study: Study, situation: Situation, run: int, shown: list[Together]) -> None:
        self.strings, self.situation = study.protocol.definition.text, situation
        self._run, self._shown, self._asked = run, shown, 0

    def present(
        self, recipes: Sequence[Recipe], *, side_by_side: bool = False, **options: Any
    ) -> None:
        groups = [tuple(recipes)] if side_by_side else [(recipe,) for recipe in recipes]
        self._shown += [group for group in groups if group not in self._shown]

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        self._asked += 1
        value, rt_s = Observer(self._run, self._asked, null=True).answer(self.situation, item)
        return Answer(value, rt_s, rt_s)

    def listen(self, recipe: Recipe, *, after_s: float, **options: Any) -> Presses:
        self.present([recipe])
        return Presses([after_s] if self._run % 2 else [], None, after_s)

    def early_presses(self) -> int:
        return 0

    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        return {}
