"""The four-state automaton that derives each step from the last one and the requested level."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from camstudy.stimuli.gait.body import (
    SPRINT,
    STANDING,
    STOP,
    GaitBody,
    Level,
    energy_rate,
    flat_speed_m_s,
    slope_factor,
)
from camstudy.stimuli.pose import clamp

PITCH_RATE = math.tau * 0.1
"""The low-pass filter between the grade and the pitch cuts off at 0.1 Hz."""


@dataclass(frozen=True, slots=True)
class Step:
    """One step, fixed when it starts. Its methods take ``age_s``, the time since it started."""

    mode: int
    previous_mode: int
    effort: float = 0.0
    left: bool = False
    number: int = 0
    """Footfalls so far, this one included."""
    duration_s: float = 0.0
    speed_m_s: float = 0.0
    """In scene metres, after the speed factor."""
    grade: float = 0.0
    start_m: float = 0.0
    start_energy: float = 1.0
    energy_rate: float = 0.0
    start_pitch: float = 0.0
    exhausted: bool = False
    """Whether the avatar must stop and rest, whatever level is requested."""

    def distance_m(self, age_s: float) -> float:
        """Scene metres from the start of the path."""
        return self.start_m + self.speed_m_s * age_s

    def energy(self, age_s: float) -> float:
        """Energy, from 0 to 1."""
        return clamp(self.start_energy + self.energy_rate * age_s, 0.0, 1.0)

    def pitch(self, age_s: float) -> float:
        """The pitch in radians, which approaches the angle of the grade exponentially."""
        goal = math.atan(self.grade)
        return goal + (self.start_pitch - goal) * math.exp(-PITCH_RATE * age_s)


def next_step(
    body: GaitBody, last: Step, request: Level, ground_m: Callable[[float], float]
) -> Step:
    """The step after ``last``. ``ground_m`` gives the height at a distance along the path."""
    model = body.model
    start_m, energy = last.distance_m(last.duration_s), last.energy(last.duration_s)
    rested = last.mode == STOP and energy >= model.restart_energy
    exhausted = energy == 0 or (last.exhausted and not rested)
    if exhausted:
        request = STANDING
    mode = min(max(request.mode, last.mode - 1), last.mode + 1)
    effort = (request if mode == request.mode else body.level(mode, model.transition_ratio)).effort

    grade, speed_m_s, duration_s = 0.0, 0.0, model.stop_step_s
    if mode != STOP:
        divided = mode == SPRINT and model.sprint_cadence == "divided"
        stretch = model.speed_factor if divided else 1.0
        length_m = body.step_length_m(effort)
        reach_m = length_m * model.speed_factor * stretch
        grade = (ground_m(start_m + reach_m) - ground_m(start_m)) / reach_m
        speed_m_s = flat_speed_m_s(effort, body.capacity) * slope_factor(grade)
        slow = length_m >= speed_m_s * model.max_step_s
        duration_s = stretch * (model.max_step_s if slow else length_m / speed_m_s)
    return Step(
        mode,
        last.mode,
        effort,
        left=last.mode == STOP or not last.left,
        number=last.number + (mode != STOP),
        duration_s=duration_s,
        speed_m_s=speed_m_s * model.speed_factor,
        grade=grade,
        start_m=start_m,
        start_energy=energy,
        energy_rate=energy_rate(effort),
        start_pitch=last.pitch(last.duration_s),
        exhausted=exhausted,
    )
