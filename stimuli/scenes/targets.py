"""Targets to hit or to track."""

from __future__ import annotations

import cmath
import math
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.core.stream import Stream
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.geometry.rotations import bearing
from camstudy.stimuli.pose import Lens, Pose, Vec3, wrap_deg
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.scenes._marksman import Marksman
from camstudy.stimuli.stimulus import SimulatedInput, Value

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.collision import Obstacles
    from camstudy.stimuli.geometry.model import Model, Placements, Props

EYE_M = (0.0, 0.0, 1.6345)
"""The place from which the parameters' angles are seen: the eye of `free`, at the start."""
DISTANCE_M = 12.0
LOWEST_DEG = 1.0
FEEDBACK_S = 0.3


class TargetsParams(Params):
    mode: Literal["hit", "track"] = Field(
        "hit", description="Click on each target, or keep the middle of the view on it."
    )
    size_deg: float = Field(3, ge=0.1, le=15, description="A target's diameter.")
    speed_deg_s: float = Field(0, ge=0, le=360, description="How fast it moves. 0 is still.")
    jump_deg: float = Field(
        18, ge=1, description="How far it appears from the last one, and goes before it turns."
    )
    field_deg: tuple[float, float] = Field(
        (60, 16), description="The width and height of the area that targets stay in."
    )
    count: int = Field(20, ge=1, le=10_000, description="The goal is reached after this many.")
    lasts_s: float = Field(
        6, ge=0.1, le=3600, description="How long a target stays, unless it is hit."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        width, height = self.field_deg
        if not (0 < width <= 180 and 0 <= height <= 60):
            raise mistake("`field_deg` is too large or small", "Keep it within [180, 60].")
        if self.jump_deg > width / 2:
            raise mistake(
                f"a jump of {self.jump_deg:g}° does not fit in a field {width:g}° wide",
                "Keep `jump_deg` within half the width of `field_deg`.",
            )
        return self


class Shot(NamedTuple):
    """One press of the action button."""

    t_s: float
    target: int
    error_deg: float
    hit: bool
    since_target_s: float


class Targets(Scene):
    """A range where round targets appear one at a time, 12 m away, to be hit or tracked.

    Aim is the middle of the view, so give the part `view: {crosshair: true}`.
    """

    kind = "targets"
    Params = TargetsParams
    params: TargetsParams
    columns: Mapping[str, str] = {
        "target_number": "Which target is up, from 1.",
        "target_heading_deg": "The heading that would aim at it.",
        "target_pitch_deg": "The pitch that would aim at it.",
        "error_deg": "The angle between the middle of the view and its centre.",
        "on_target": "Whether the middle of the view is on it.",
    }
    cue_names = {"hit": "A shot hits.", "miss": "A shot misses."}  # noqa: RUF012
    measures: ClassVar[Mapping[str, str]] = {
        "time_s": "The time until the last target went, or to the end if it did not.",
        "error_rms_deg": "Root mean square angle between the centre of the view and the target.",
        "on_target_share": "The share of the time with the middle of the view on the target.",
        "shots": "How often the participant fired.",
        "hits": "How many targets were hit.",
        "hit_share": "Hits over shots.",
        "time_per_target_s": "The mean time for which a target stayed, whether it was hit or not.",
        "shot_error_deg": "The mean angle between a shot and the target's centre.",
    }

    def __init__(self, params: TargetsParams, seed: int) -> None:
        super().__init__(params, seed)
        self.uses = frozenset({"action"} if params.mode == "hit" else ())
        self.goal_reached = False
        self._radius_m = DISTANCE_M * math.tan(math.radians(params.size_deg / 2))
        self._t_s = self._now_s = self._squares = self._on_s = self._error_deg = 0.0
        self._fired = self._on = False
        self._shots: list[Shot] = []
        self._feedback: tuple[Shot, Vec3] | None = None
        self._eye = Pose(*EYE_M)
        self._aim = 0.0, 0.0
        # A direction is a complex number of degrees: the heading + the pitch × j.
        self._planned = complex(0, LOWEST_DEG + params.field_deg[1] / 2)
        self._appear()

    def _appear(self) -> None:
        """Put up the next target. Its place and path do not depend on the participant's aim."""
        self._random = Stream(self.seed, "target", self.marks)
        self._at = self._from = self._planned = self._jump(self._planned)
        self._to = self._jump(self._from)
        self._appeared_s, self._travelled_deg = self._t_s, 0.0

    def _jump(self, start: complex) -> complex:
        """A direction in the field at ``jump_deg`` from another. Toward its middle always fits."""
        (width, height), jump_deg = self.params.field_deg, self.params.jump_deg
        for _ in range(50):
            end = start + cmath.rect(jump_deg, self._random.uniform(0, math.tau))
            if abs(end.real) <= width / 2 and 0 <= end.imag - LOWEST_DEG <= height:
                return end
        return start - math.copysign(jump_deg, start.real)

    def step(self, dt_s: float, controls: Controls) -> None:
        self._now_s += dt_s
        self._fired = controls.action and self.params.mode == "hit"
        self._travelled_deg += self.params.speed_deg_s * dt_s
        while self._travelled_deg >= (leg_deg := self.params.jump_deg):
            self._travelled_deg -= leg_deg
            self._from, self._to = self._to, self._jump(self._to)
        self._at = self._from + (self._to - self._from) * self._travelled_deg / leg_deg

    def watch(self, dt_s: float, pose: Pose, lens: Lens) -> None:
        if self.goal_reached:
            return
        self._t_s, self._eye = self._now_s, pose
        self._measure()
        self._squares += self._error_deg**2 * dt_s
        self._on_s += self._on * dt_s
        age_s = self._t_s - self._appeared_s
        if self._fired:
            self.give_cue("hit" if self._on else "miss")
            self._shots.append(Shot(self._t_s, self.marks + 1, self._error_deg, self._on, age_s))
            mark = _ahead(pose, DISTANCE_M - 0.1)
            self._feedback = self._shots[-1], self._centre_m() if self._on else mark
        if (self._fired and self._on) or age_s >= self.params.lasts_s - 1e-9:
            self.marks += 1
            self.goal_reached = self.marks == self.params.count
            if self.goal_reached:
                self._appeared_s = self._t_s
            else:
                self._appear()
                self._measure()

    def _centre_m(self) -> Vec3:
        return _ahead(Pose(*EYE_M, self._at.real, self._at.imag), DISTANCE_M)

    def _measure(self) -> None:
        centre_m, eye = self._centre_m(), self._eye
        ahead_m, left_m, up_m = eye.to_local(centre_m)
        error = math.atan2(math.hypot(left_m, up_m), ahead_m)
        self._error_deg, self._aim = math.degrees(error), bearing(eye.position, centre_m)
        self._on = error <= math.atan2(self._radius_m, math.dist(eye.position, centre_m))

    def state(self) -> Sequence[Value]:
        return min(self.marks + 1, self.params.count), *self._aim, self._error_deg, self._on

    def summary(self) -> dict[str, Value]:
        lasted_s, shots = self._t_s or math.inf, self._shots
        found: dict[str, Value] = {
            "time_s": self._t_s,
            "error_rms_deg": math.sqrt(self._squares / lasted_s),
            "on_target_share": self._on_s / lasted_s,
        }
        if self.params.mode == "track":
            return found
        hits = sum(shot.hit for shot in shots)
        return found | {
            "shots": len(shots),
            "hits": hits,
            "hit_share": hits / len(shots) if shots else None,
            "time_per_target_s": self._appeared_s / self.marks if self.marks else None,
            "shot_error_deg": fmean(shot.error_deg for shot in shots) if shots else None,
        }

    def details(self) -> dict[str, Any]:
        return {"shots": [shot._asdict() for shot in self._shots]}

    def pilot(self, seed: int) -> SimulatedInput:
        p = self.params
        marksman = Marksman(seed, p.size_deg / 2, p.mode == "hit")

        def hands(dt_s: float) -> Controls:
            (heading_deg, pitch_deg), eye = self._aim, self._eye
            error = complex(wrap_deg(heading_deg - eye.heading_deg), pitch_deg - eye.pitch_deg)
            velocity = (self._to - self._from) * p.speed_deg_s / p.jump_deg
            return marksman.act(dt_s, self.marks, error, velocity)

        return hands

    def look(self) -> Hashable:
        return self.kind

    def model(self) -> Model:
        from camstudy.stimuli.assets.shooting_range import range_model

        return range_model()

    def floor_obstacles(self) -> Obstacles:
        from camstudy.stimuli.assets.shooting_range import deck_fence

        return deck_fence()

    def props(self) -> Props:
        from camstudy.stimuli.assets.shooting_range import target_meshes

        return target_meshes()

    def placements(self) -> Placements:
        from camstudy.stimuli.assets.shooting_range import burst, facing

        eye_m, placed = self._eye.position, {}
        if not self.goal_reached:
            held = self._on and self.params.mode == "track"
            disc = facing(eye_m, self._centre_m(), self._radius_m)
            placed["target held" if held else "target"] = disc
        if self._feedback and (age := (self._now_s - self._feedback[0].t_s) / FEEDBACK_S) < 1:
            shot, at_m = self._feedback
            if shot.hit:
                placed |= burst(facing(eye_m, at_m, self._radius_m), age)
            else:
                placed["miss"] = facing(eye_m, at_m, 0.12 * (1 - age * age))
        return placed


def _ahead(pose: Pose, distance_m: float) -> Vec3:
    x, y, z = pose.axes()[0]
    return pose.x_m + distance_m * x, pose.y_m + distance_m * y, pose.z_m + distance_m * z
