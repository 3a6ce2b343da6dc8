"""A camera that turns on the spot."""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from camstudy.core.params import Params
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Pose, wrap_deg
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import SimulatedInput, Value


class TurnParams(Params):
    drive: Literal["passive", "steer"] = Field(
        "passive", description="`passive` turns by itself; with `steer` the participant turns."
    )
    angle_deg: float = Field(
        90, ge=-3600, le=3600, description="How far it turns if passive; positive is to the left."
    )
    speed_deg_s: float = Field(
        30, ge=1, le=720, description="The mean rate if passive, or the rate at a full stick."
    )
    height_m: float = Field(1.6, description="Eye height above the ground.")


class Turn(Camera):
    """Stands at the scene's start and turns. A passive turn eases in and out, and ends itself."""

    kind = "turn"
    Params = TurnParams
    params: TurnParams
    columns = {"turned_deg": "The turn so far, growing to the left."}  # noqa: RUF012
    live_params = frozenset({"height_m"})
    PLOTS = (("Turn (°)", ("turned_deg",)),)
    _t_s = _turned_deg = 0.0

    def __init__(self, params: TurnParams, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        if params.drive == "steer":
            self.uses = frozenset({"steer"})
        else:
            self.duration_s = max(abs(params.angle_deg) / params.speed_deg_s, 0.1)

    def step(self, dt_s: float, controls: Controls) -> Pose:
        params, start = self.params, self.scene.start
        self._t_s += dt_s
        if self.duration_s is None:
            self._turned_deg += controls.turn * params.speed_deg_s * dt_s
        else:
            done = min(self._t_s / self.duration_s, 1.0)
            self._turned_deg = params.angle_deg * (1 - math.cos(math.pi * done)) / 2
        z_m = self.scene.ground_m(start.x_m, start.y_m) + params.height_m
        return start._replace(z_m=z_m, heading_deg=wrap_deg(start.heading_deg + self._turned_deg))

    def state(self) -> Sequence[Value]:
        return (self._turned_deg,)

    def pilot(self, seed: int) -> SimulatedInput:
        return lambda dt_s: Controls(turn=0.6 if self.uses else 0.0)
