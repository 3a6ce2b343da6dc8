"""Finding everything that a study can show."""

from collections.abc import Iterator
from copy import copy

from camstudy.core.kinds import is_plugin
from camstudy.protocols.factors import Levels, Staircase
from camstudy.protocols.schedule import Trial, trials
from camstudy.stimuli.recipe import Recipe
from camstudy.study.rehearsal import calls_in
from camstudy.study.session.staircases import UpDown, level_at
from camstudy.study.study import Study

LIMIT_LEVELS = 200
"""The most levels of one staircase that are rendered."""

Together = tuple[Recipe, ...]
"""Recipes that are on the screen at the same time, and so share one file."""


def shown_in(study: Study, trial: Trial, levels: Levels | None = None) -> list[Together]:
    """Return what a trial's task shows, in order."""
    shown: list[Together] = []
    for call in calls_in(study, trial, levels):
        together = call.options.get("side_by_side")
        groups = [tuple(call.recipes)] if together else [(recipe,) for recipe in call.recipes]
        shown += [group for group in groups if group not in shown]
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
