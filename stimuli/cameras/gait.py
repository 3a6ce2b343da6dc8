"""The personified gait camera."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from camstudy.core.params import Params, mistake
from camstudy.core.stream import Stream
from camstudy.stimuli.cameras._straight import Straight
from camstudy.stimuli.cameras._walking import (
    WALK_AND_LOOK,
    WALK_COLUMNS,
    WALK_MEASURES,
    closing,
    place_walker,
    push_of,
    walk_summary,
    walking_pilot,
)
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.cues import FOOTFALL_CUES, REFERENCE_KG
from camstudy.stimuli.gait.body import MODES, STOP, GaitBody, Level
from camstudy.stimuli.gait.head import EYE_RATIO, GaitHead
from camstudy.stimuli.gait.params import GaitModel
from camstudy.stimuli.gait.steps import Step, next_step
from camstudy.stimuli.geometry.walker import Walker
from camstudy.stimuli.pose import Pose, clamp
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import SimulatedInput, Value

VEER_S = 0.1
"""The time constant with which a free walker takes up a new direction."""


class Change(Params):
    """A new level, taken up at the first step boundary after a seeded distance."""

    mode: Literal["stop", "walk", "run", "sprint"] = Field(
        description="The new mode. After `stop`, only `until.time_s` can end the trial."
    )
    ratio: float = Field(0.5, gt=0, le=1, description="The new ratio.")
    after_m: tuple[float, float] = Field(
        (4, 6), description="The range that the distance is drawn from, or one distance."
    )

    @field_validator("after_m", mode="before")
    @classmethod
    def _one_distance(cls, value: object) -> object:
        return (value, value) if type(value) in (int, float) else value

    @field_validator("after_m")
    @classmethod
    def _rising(cls, value: tuple[float, float]) -> tuple[float, float]:
        if not 0 < value[0] <= value[1]:
            raise mistake("this is not a range of distances", "Write [near, far], both above 0.")
        return value


class Script(Params):
    drive: Literal["passive", "throttle", "free"] = Field(
        "passive",
        description="`passive` moves by itself; with `throttle` the participant sets the pace; "
        "with `free` they walk anywhere and look around.",
    )
    mode: Literal["walk", "run", "sprint"] = Field(
        "walk", description="The mode, if passive; at full push, if free."
    )
    ratio: float = Field(
        0.5,
        gt=0,
        le=1,
        description="How far through the mode's range of effort. If free, the default is 1.",
    )
    from_rest: bool = Field(
        False, description="Start standing, not in steady gait. A driven avatar always does."
    )
    change: Change | None = Field(None, description="A scripted change of level, if passive.")


class GaitParams(GaitModel, Script):
    @model_validator(mode="before")
    @classmethod
    def _brisk_when_free(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("drive") == "free":
            return {"ratio": 1.0} | given
        return given

    @model_validator(mode="after")
    def _one_driver(self) -> Self:
        if self.change and self.drive != "passive":
            raise mistake(
                f"a scripted `change` cannot be combined with `drive: {self.drive}`",
                "Leave one of them out.",
            )
        return self


class Gait(Straight):
    """Walks, runs or sprints as a person of some age, sex, fitness and build would.

    The head sways with each step and shakes with each footfall; slopes and fatigue change both.
    It goes straight ahead, unless `drive` is `free`.
    """

    kind = "gait"
    Params = GaitParams
    params: GaitParams
    columns = {  # noqa: RUF012
        "distance_m": "Distance along the path, without sway.",
        "speed_m_s": "Horizontal speed along the path.",
        "mode": "The mode of this step: stop, walk, run or sprint.",
        "effort": "The effort of this step, as a multiple of aerobic capacity.",
        "energy": "Energy left, from 1 to 0.",
        "grade": "Rise over run, for this step.",
        "step_number": "Steps taken, this one included. Standing adds none.",
        "foot": "The foot that began this step: left or right, or empty while standing.",
        "sway_left_m": "Sideways oscillation.",
        "sway_up_m": "Vertical oscillation.",
        "sway_forward_m": "Fore-and-aft oscillation.",
        "vibration_m": "Vertical vibration from heel and toe strikes.",
    }
    measures: ClassVar[Mapping[str, str]] = {
        "steps_taken": "How many steps were begun.",
        "mean_speed_m_s": "Distance over time, standing included.",
        "final_energy": "Energy left at the end.",
        "change_at_s": "When the scripted change took effect.",
        "change_at_m": "Where it did.",
    }
    cue_names = FOOTFALL_CUES
    PLOTS = (
        ("Height (m)", ("z_m",)),
        ("Speed (m/s)", ("speed_m_s",)),
        ("Mode", ("mode",)),
        ("Energy", ("energy",)),
    )
    live_params = frozenset({"amplitude", "vibration", "lateral_m", "vertical_m", "forward_m"})
    PLOT_ORDERS: ClassVar = {"mode": MODES}

    @classmethod
    def measures_with(cls, params: GaitParams) -> Mapping[str, str]:
        return {**cls.measures, **WALK_MEASURES} if params.drive == "free" else cls.measures

    def __init__(self, params: GaitParams, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        self._body = GaitBody(params)
        self._eye_m = EYE_RATIO * params.body_height_m
        self._script = self._body.level(MODES.index(params.mode), params.ratio)
        self._change = params.change
        self._change_after_m = (
            Stream(seed, "gait change").uniform(*params.change.after_m) if params.change else 0.0
        )
        self._changed: dict[str, Value] = {"change_at_s": None, "change_at_m": None}
        self._walker = place_walker(scene) if params.drive == "free" else None
        self._way = self._wanted_way = 1 + 0j
        """The direction of free travel, as ahead + left × j from the gaze."""
        self._stepped_m = 0.0
        """How far the steps have gone. An obstacle can keep the walker from going as far."""
        if self._walker:
            self.uses, self.columns = WALK_AND_LOOK, self.columns | WALK_COLUMNS
        at_rest = params.drive != "passive" or params.from_rest
        mode = STOP if at_rest else self._script.mode
        # A step of zero duration precedes the first real step.
        self._step = Step(mode, mode, start_energy=params.energy)
        self._head = GaitHead(params, self._step)
        self._t_s = self._age_s = 0.0
        self._energy = params.energy
        self._contacts: list[tuple[float, str]] = []
        """The time and cue of each contact that has yet to come, the earliest first."""
        if not at_rest:
            self._begin(self._script)
        self._offset = self._head.offset(0.0, self._energy)

    def step(self, dt_s: float, controls: Controls) -> Pose:
        self._t_s += dt_s
        self._age_s += dt_s
        self._head.resize(self.params)
        push = self._steer(self._walker, dt_s, controls) if self._walker else 0.0
        # Steps begin at their own times, between frames, so the frame rate leaves no trace.
        while self._age_s > self._step.duration_s:
            self._age_s -= self._step.duration_s
            if self.driven:
                self._begin(self._body.level_at(controls.forward * self.params.sprint_effort))
            elif self._walker:
                rest, full = self._body.bounds[STOP], self._script.effort
                self._begin(self._body.level_at(min(rest + push * (full - rest), full)))
            else:
                self._follow_script()
        while self._contacts and self._contacts[0][0] <= self._t_s:
            at_s, name = self._contacts.pop(0)
            self.give_cue(name, self.params.weight_kg / REFERENCE_KG, at_s)
        step, age_s = self._step, self._age_s
        self.distance_m = step.distance_m(age_s)
        self._energy = step.energy(age_s)
        self._offset = self._head.offset(age_s, self._energy)
        left_m, up_m, forward_m, vibration_m, roll_deg = self._offset
        height_m = self._eye_m + up_m + vibration_m
        pitch_deg = math.degrees(step.pitch(age_s))
        if not (walker := self._walker):
            return self.pose(forward_m, left_m, height_m, pitch_deg, roll_deg)
        walker.move(dt_s, self._ahead_m(walker, self.distance_m))
        self._stepped_m, self.distance_m = self.distance_m, walker.path_m
        (x_m, y_m), sway_m = walker.position, walker.to_world(forward_m, left_m)
        z_m = self.scene.ground_m(x_m, y_m) + height_m
        # A slope that is climbed backwards tips the view down, and sideways not at all.
        pitch_deg = clamp(walker.pitch_deg + pitch_deg * self._way.real, -90.0, 90.0)
        return Pose(x_m + sway_m[0], y_m + sway_m[1], z_m, walker.heading_deg, pitch_deg, roll_deg)

    def _steer(self, walker: Walker, dt_s: float, controls: Controls) -> float:
        """Turn the gaze and the direction of travel, and return how hard the controls push."""
        walker.look(controls.look_left_deg, controls.look_up_deg)
        if push := complex(*push_of(controls)):
            self._wanted_way = push / abs(push)
        self._way += (self._wanted_way - self._way) * closing(dt_s, VEER_S)
        return abs(push)

    def _ahead_m(self, walker: Walker, distance_m: float) -> tuple[float, float]:
        """The move that takes a free walker to where the steps have covered a distance."""
        move = self._way * (distance_m - self._stepped_m)
        return walker.to_world(move.real, move.imag)

    def ground_m(self, distance_m: float) -> float:
        if not (walker := self._walker):
            return super().ground_m(distance_m)
        x_m, y_m = self._ahead_m(walker, distance_m)
        return self.scene.ground_m(walker.position[0] + x_m, walker.position[1] + y_m)

    def pilot(self, seed: int) -> SimulatedInput:
        if self._walker:
            return walking_pilot(self.scene, self._walker, seed)
        return super().pilot(seed)

    def _begin(self, request: Level) -> None:
        self._step = next_step(self._body, self._step, request, self.ground_m)
        self._head.begin(self._step)
        ages_s, began_s = self._head.contacts_s(), self._t_s - self._age_s
        contacts = zip((min(ages_s), *ages_s), ("step", "heel", "toe"), strict=True)
        self._contacts += [(began_s + age_s, name) for age_s, name in contacts if age_s < math.inf]

    def _follow_script(self) -> None:
        here_m = self._step.distance_m(self._step.duration_s)
        due = self._change if here_m >= self._change_after_m else None
        if due:
            self._script = self._body.level(MODES.index(due.mode), due.ratio)
        self._begin(self._script)
        # An exhausted avatar ignores the script: the change shows only once it has rested.
        if due and not self._step.exhausted:
            self._change = None
            self._changed = {"change_at_s": self._t_s - self._age_s, "change_at_m": here_m}
            self.marks += 1

    def state(self) -> Sequence[Value]:
        step = self._step
        foot = "" if step.mode == STOP else "left" if step.left else "right"
        return (
            self.distance_m,
            step.speed_m_s,
            MODES[step.mode],
            step.effort,
            self._energy,
            step.grade,
            step.number,
            foot,
            *self._offset[:4],
            *((*self._walker.position, self._walker.touching) if self._walker else ()),
        )

    def summary(self) -> dict[str, Value]:
        return {
            "steps_taken": self._step.number,
            "mean_speed_m_s": self.distance_m / self._t_s if self._t_s else 0.0,
            "final_energy": self._energy,
            **(self._changed if self.params.change else {}),
            **(walk_summary(self._walker) if self._walker else {}),
        }
