"""How a simulated participant sets a value, or covers a distance or an angle."""

import math

from camstudy.participants.observers import Observer, Situation
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.stimulus import SimulatedInput
from camstudy.study.stage import Aim

STEP_S = 0.1
"""The time between two steps of an adjustment."""
LOOK_S = 1.0
"""How long a setting is watched before the first step, and before it is confirmed."""
LOOK_DEG_S = 45.0
PATIENCE_S = 600.0
"""When a participant who is stuck gives up."""


def intended(observer: Observer, situation: Situation, recipe: Recipe, aim: Aim) -> float:
    """The setting, distance or angle that an observer goes for."""
    if recipe.knob:
        return observer.setting(situation, recipe.knob.values)
    return observer.reproduction(situation, aim.standard)


def aiming_pilot(
    shown: Presentation, hands: SimulatedInput, aim: Aim, target: float
) -> SimulatedInput:
    """Work the controls until the target is reached, and then confirm."""
    due_s = LOOK_S

    def adjusting(dt_s: float) -> Controls:
        nonlocal due_s
        assert shown.knob
        way, due = (target > shown.knob.value) - (target < shown.knob.value), shown.t_s >= due_s
        if way and due:
            due_s = shown.t_s + STEP_S
        return hands(dt_s)._replace(adjust=way * due, end=not way and shown.t_s >= due_s + LOOK_S)

    def moving(dt_s: float) -> Controls:
        covered = shown.distance_m if aim.quantity == "distance" else abs(shown.turned_deg)
        if covered >= abs(target) or shown.t_s > PATIENCE_S:
            return Controls(end=True)
        if aim.quantity == "distance":
            return hands(dt_s)._replace(end=False)
        way = math.copysign(1, target)
        if "steer" in shown.uses:
            return Controls(turn=way)
        return Controls(look_left_deg=way * LOOK_DEG_S * dt_s)

    return adjusting if shown.knob else moving
