"""Two enemies, of which one at a time is the target."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, PositiveFloat, field_validator

from camstudy.core.params import mistake
from camstudy.core.stream import Stream
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.geometry.rotations import bearing
from camstudy.stimuli.pose import Pose, Vec3
from camstudy.stimuli.scenes._tracking import TrackingScene, TrackingSceneParams
from camstudy.stimuli.stimulus import SimulatedInput, Value

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Model, Placements, Props

EYE_M = 1.5
PILOT_WAIT_S = 0.4, 2.5
"""The range of a simulated participant's pauses between switches."""


class EnemiesParams(TrackingSceneParams):
    switching: Literal["script", "participant"] = Field(
        "script", description="Whether `switch_s` or the action button switches the target."
    )
    switch_s: tuple[PositiveFloat, ...] = Field(
        (2.0, 4.0, 5.6, 6.0, 6.4, 9.0), description="When the script switches."
    )
    far_m: Vec3 = Field((20.0, 0.0, EYE_M), description="The first enemy, which stays in place.")
    near_m: Vec3 = Field((6.0, 0.0, EYE_M), description="The centre of the second one's circle.")
    radius_m: float = Field(3.0, ge=0, description="That circle's radius.")
    lap_s: float = Field(8.0, gt=0, description="The time of one lap, anticlockwise.")

    @field_validator("switch_s")
    @classmethod
    def _in_order(cls, times_s: tuple[float, ...]) -> tuple[float, ...]:
        if list(times_s) != sorted(set(times_s)):
            raise mistake("these times do not rise", "Make each later than the one before.")
        return times_s


class Enemies(TrackingScene):
    """Two hovering robots among ruins: one far and still, one near and circling.

    A marker shows which is the target. Its own mount stands still.
    """

    kind = "enemies"
    Params = EnemiesParams
    params: EnemiesParams
    columns: Mapping[str, str] = {**TrackingScene.columns, "enemy": "The target: `far` or `near`."}

    def __init__(self, params: EnemiesParams, seed: int) -> None:
        super().__init__(params, seed)
        if params.switching == "script":
            self.jumps_s = list(params.switch_s)
        else:
            self.uses = frozenset({"action"})
        self.target_m = params.far_m

    def mount(self) -> dict[str, Any]:
        return {"kind": "fixed", "height_m": EYE_M}

    def place(self, jumps: int, t_s: float) -> Vec3:
        params = self.params
        if jumps % 2 == 0:
            return params.far_m
        (x, y, z), angle = params.near_m, math.tau * t_s / params.lap_s
        return x + params.radius_m * math.cos(angle), y + params.radius_m * math.sin(angle), z

    def step(self, dt_s: float, controls: Controls) -> None:
        if controls.action and self.uses:
            self.jumps_s.append(self.t_s + dt_s)
        super().step(dt_s, controls)

    def state(self) -> tuple[Value, ...]:
        return (*super().state(), "near" if self.marks % 2 else "far")

    def pilot(self, seed: int) -> SimulatedInput:
        random = Stream(seed, "enemies", "pilot")
        wait_s = random.uniform(*PILOT_WAIT_S)

        def press(dt_s: float) -> Controls:
            nonlocal wait_s
            wait_s -= dt_s
            if due := wait_s <= 0:
                wait_s += random.uniform(*PILOT_WAIT_S)
            return Controls(action=due)

        return press

    def look(self) -> Hashable:
        return self.kind

    def model(self) -> Model:
        from camstudy.stimuli.assets.tracking.sets import ruins

        return ruins()

    def props(self) -> Props:
        from camstudy.stimuli.assets.tracking.scenery import robot
        from camstudy.stimuli.geometry.shadows import contact_shadow
        from camstudy.stimuli.geometry.shapes import cone

        return {
            "far": [mesh.scaled(2.2) for mesh in robot("#3566c9", "#7df3ff")],
            "near": robot("#c9362c", "#ffd34d"),
            "far shadow": contact_shadow(1.4),
            "near shadow": contact_shadow(0.7),
            "marker": cone(0.16, 0.3, "#ff1fc8", 4).turned(45, 180).moved(z_m=0.3).unlit(),
        }

    def placements(self) -> Placements:
        from camstudy.stimuli.geometry.model import Placement

        parts: dict[str, Pose | Placement] = {}
        for jumps, (name, size) in enumerate((("far", 2.2), ("near", 1.0))):
            x, y, z = at = self.place(jumps, self.t_s)
            parts[name] = Pose(x, y, z, bearing(at, self.start.position)[0])
            parts[f"{name} shadow"] = Pose(x, y, 0.0)
            if jumps == self.marks % 2:
                parts["marker"] = Placement((x, y, z + 0.5 * size), scale=(size, size, size))
        return parts
