"""The base class of the cameras that travel in a straight line."""

import math
from typing import Any, Literal

from pydantic import Field

from camstudy.core.params import Params
from camstudy.core.stream import Stream
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Pose, clamp, smooth
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import SimulatedInput


class Driven(Params):
    drive: Literal["passive", "throttle"] = Field(
        "passive",
        description="`passive` moves by itself; with `throttle` the participant sets the pace.",
    )


class Straight(Camera):
    """Follows the ground from the scene's start, along the start's heading."""

    distance_m: float

    def __init__(self, params: Any, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        self.distance_m = 0.0
        self.driven = params.drive == "throttle"
        if self.driven:
            self.uses = frozenset({"throttle"})
        self._x_m, self._y_m, _, self._heading_deg, _, _ = scene.start
        self._cos = math.cos(math.radians(self._heading_deg))
        self._sin = math.sin(math.radians(self._heading_deg))

    def ground_m(self, distance_m: float) -> float:
        """The height of the ground at a distance along the path."""
        return self.scene.ground_m(
            self._x_m + distance_m * self._cos, self._y_m + distance_m * self._sin
        )

    def pose(
        self, ahead_m: float, left_m: float, up_m: float, pitch_deg: float = 0, roll_deg: float = 0
    ) -> Pose:
        """The pose at an offset from the camera's current point on the ground."""
        along_m = self.distance_m + ahead_m
        return Pose(
            self._x_m + along_m * self._cos - left_m * self._sin,
            self._y_m + along_m * self._sin + left_m * self._cos,
            self.ground_m(self.distance_m) + up_m,
            self._heading_deg,
            float(pitch_deg),
            float(roll_deg),
        )

    def pilot(self, seed: int) -> SimulatedInput:
        """Simulate a participant who waits, then holds the throttle unsteadily at a seeded pace."""
        if not self.driven:
            return super().pilot(seed)
        stream = Stream(seed, "throttle")
        wait_s, rise_s = stream.uniform(0.3, 0.8), stream.uniform(0.6, 1.5)
        pace, period_s = stream.uniform(0.35, 0.9), stream.uniform(2, 4)
        t_s = 0.0

        def hands(dt_s: float) -> Controls:
            nonlocal t_s
            t_s += dt_s
            held = pace + 0.05 * math.sin(math.tau * t_s / period_s)
            return Controls(forward=held * smooth(clamp((t_s - wait_s) / rise_s, 0.0, 1.0)))

        return hands
