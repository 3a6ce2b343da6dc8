"""An estimate of how long a session takes."""

from collections import deque
from dataclasses import replace

from camstudy.protocols.factors import matches
from camstudy.protocols.schedule import Interlude, Trial, first_slots, schedule
from camstudy.protocols.steps import Break, Questionnaire
from camstudy.stimuli.recipe import Recipe
from camstudy.study.study import Study

WORDS_PER_S = 3.0
REST_S = 30.0
"""The assumed length of a break in seconds, unless its `min_s` is longer."""
FEEDBACK_S = 2.0
RATE_HZ = 30.0


def session_duration_s(study: Study) -> float:
    """Estimate the seconds that a session takes: simulated motion, reading and answering.

    This is the longest of the sessions of each group's first slot.
    """
    lengths: dict[object, float] = {}

    def motion_s(trial: Trial, recipe: Recipe) -> float:
        key = recipe.condition
        if key not in lengths:
            shown = study.presentation(trial, replace(recipe, seed=0))
            if recipe.until_distance_m or recipe.until_goal or recipe.until_key:
                deque(shown.play(RATE_HZ), maxlen=0)
            lengths[key] = shown.t_s or shown.end_s or 0.0
        return lengths[key]

    def trial_s(trial: Trial) -> float:
        task, fixation_s = study.task(trial), study.protocol.parts[trial.part].fixation_s
        times = [fixation_s + motion_s(trial, recipe) for recipe in study.recipes(trial)]
        together = task.shows_all_levels or getattr(task.params, "layout", "") == "side_by_side"
        if during := study.setup(trial).during:
            times[0] += during.askings(times[0]) * sum(item.answer_s for item in during.items)
        return (max if together else sum)(times) + task.answer_s + FEEDBACK_S * trial.practice

    def slot_s(slot: int) -> float:
        steps = schedule(study.protocol, slot)
        trials = [step for step in steps if isinstance(step, Trial)]
        others = [_interlude_s(step, trials) for step in steps if isinstance(step, Interlude)]
        return sum(map(trial_s, trials)) + sum(others)

    return max(slot_s(slot) for slot in first_slots(study.protocol, 24))


def _interlude_s(interlude: Interlude, trials: list[Trial]) -> float:
    step = interlude.step
    if isinstance(step, Break):
        return max(step.min_s, REST_S)
    if isinstance(step, Questionnaire):
        about = [t for t in trials if t.part == step.each and matches(t.levels, step.where)]
        return sum(item.answer_s for item in step.items) * (len(about) if step.each else 1)
    words = sum(len(text.split()) for text in step.model_dump().values() if isinstance(text, str))
    return 2 + words / WORDS_PER_S
