"""A ball that jumps from place to place."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.core.stream import Stream
from camstudy.stimuli.pose import Pose, Vec3
from camstudy.stimuli.scenes._tracking import Span, TrackingScene, TrackingSceneParams

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Model, Placements, Props

_TRIES = 100


class Landing(Params):
    """Where the ball is from a time on."""

    at_s: float = Field(ge=0, description="When it gets there.")
    to_m: Vec3 = Field(description="The place, as [x, y, z].")


class BallParams(TrackingSceneParams):
    hold_s: Span = Field((1.2, 2.8), description="The shortest and longest stay in one place.")
    distance_m: float = Field(12.0, gt=0, description="How far ahead of the mount it lands.")
    left_m: Span = Field((-5.0, 5.0), description="The range of its places from side to side.")
    height_m: Span = Field((0.5, 4.0), description="The range of its heights.")
    least_jump_m: float = Field(2.5, ge=0, description="The shortest jump, if the ranges allow it.")
    radius_m: float = Field(0.45, gt=0, description="The ball's radius.")
    speed_m_s: float = Field(0.5, ge=0, description="The speed of the scene's own mount.")
    script: tuple[Landing, ...] = Field(
        (), description="Times and places, from time 0 on, in place of the random ones."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.hold_s[0] < 0.1:
            raise mistake("the ball must stay for at least 0.1 s", "Raise `hold_s`.")
        times = [landing.at_s for landing in self.script]
        if times and (times[0] != 0 or times != sorted(set(times))):
            raise mistake(
                "the script's times do not rise from 0",
                "Begin with `at_s: 0`, and make each time later than the one before.",
            )
        return self


class Ball(TrackingScene):
    """A ball over a playing field, which jumps to a new place at seeded random moments.

    Its own mount glides forward at eye height.
    """

    kind = "ball"
    Params = BallParams
    params: BallParams

    def __init__(self, params: BallParams, seed: int) -> None:
        super().__init__(params, seed)
        self._random = Stream(seed, "ball")
        self._places = [landing.to_m for landing in params.script]
        self.jumps_s = [landing.at_s for landing in params.script[1:]]
        if not params.script:
            self._places = [(params.distance_m, sum(params.left_m) / 2, sum(params.height_m) / 2)]
        self.target_m = self._places[0]

    def mount(self) -> dict[str, Any]:
        return {"kind": "path", "speed_m_s": self.params.speed_m_s}

    def jumps_by(self, t_s: float) -> int:
        while not self.params.script and (not self.jumps_s or self.jumps_s[-1] <= t_s + 1):
            self._plan_jump()
        return super().jumps_by(t_s)

    def _plan_jump(self) -> None:
        params, uniform = self.params, self._random.uniform
        at_s = (self.jumps_s[-1] if self.jumps_s else 0.0) + uniform(*params.hold_s)
        for _ in range(_TRIES):
            y_m, z_m = uniform(*params.left_m), uniform(*params.height_m)
            if math.dist((y_m, z_m), self._places[-1][1:]) >= params.least_jump_m:
                break
        self.jumps_s.append(at_s)
        self._places.append((params.distance_m + params.speed_m_s * at_s, y_m, z_m))

    def place(self, jumps: int, t_s: float) -> Vec3:
        return self._places[jumps]

    def look(self) -> Hashable:
        return self.kind, self.params.radius_m

    def model(self) -> Model:
        from camstudy.stimuli.assets.tracking.sets import playing_field

        return playing_field()

    def props(self) -> Props:
        from camstudy.stimuli.assets.tracking.scenery import striped
        from camstudy.stimuli.geometry.shadows import contact_shadow
        from camstudy.stimuli.geometry.shapes import sphere

        radius_m = self.params.radius_m
        ball = striped(sphere(radius_m, sides=24), 6, "#e8332a", "#ffffff").turned(0, 35, 25)
        return {"ball": ball, "ball shadow": contact_shadow(1.6 * radius_m, strength=0.6)}

    def placements(self) -> Placements:
        x_m, y_m, z_m = self.target_m
        return {"ball": Pose(x_m, y_m, z_m), "ball shadow": Pose(x_m, y_m, 0.0)}
