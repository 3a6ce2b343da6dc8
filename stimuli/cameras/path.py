"""A camera on a prescribed path."""

import math

from pydantic import Field

from camstudy.core.params import Params
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.scene import Scene


class Wave(Params):
    """A sine wave, with its amplitude in each thing that it moves."""

    frequency_hz: float = Field(gt=0, le=60, description="Cycles in a second.")
    phase_deg: float = Field(0.0, description="Where in its cycle it starts.")
    forward_m: float = Field(0.0, description="Amplitude along the path.")
    left_m: float = Field(0.0, description="Amplitude across the path.")
    up_m: float = Field(0.0, description="Amplitude in height.")
    heading_deg: float = Field(0.0, description="Amplitude in heading.")
    pitch_deg: float = Field(0.0, description="Amplitude in pitch.")
    roll_deg: float = Field(0.0, description="Amplitude in roll.")


class PathParams(Params):
    speed_m_s: float = Field(0.0, description="Speed straight ahead from the scene's start.")
    height_m: float = Field(1.5, description="Height above the ground.")
    wheelbase_m: float | None = Field(
        None,
        gt=0,
        description="Take height and pitch from the ground under two axles this far apart.",
    )
    waves: tuple[Wave, ...] = Field((), description="Sine waves that are added to the motion.")


class Path(Camera):
    """Follows a formula: a straight run over the ground, plus sine waves. It is meant as a mount.

    For a path that is no formula, use `recorded`.
    """

    kind = "path"
    Params = PathParams
    params: PathParams

    def __init__(self, params: PathParams, scene: Scene, seed: int) -> None:
        super().__init__(params, scene, seed)
        heading = math.radians(scene.start.heading_deg)
        self._ahead = math.cos(heading), math.sin(heading)
        self._t_s = 0.0

    def step(self, dt_s: float, controls: Controls) -> Pose:
        self._t_s += dt_s
        params, start, (cos, sin) = self.params, self.scene.start, self._ahead
        forward = params.speed_m_s * self._t_s
        self.distance_m = abs(forward)
        left = pitch = roll = 0.0
        z, heading = params.height_m, start.heading_deg
        for wave in params.waves:
            swing = math.sin(math.radians(360 * wave.frequency_hz * self._t_s + wave.phase_deg))
            forward += wave.forward_m * swing
            left += wave.left_m * swing
            z += wave.up_m * swing
            heading += wave.heading_deg * swing
            pitch += wave.pitch_deg * swing
            roll += wave.roll_deg * swing
        x, y = start.x_m + forward * cos - left * sin, start.y_m + forward * sin + left * cos
        if params.wheelbase_m is None:
            return Pose(x, y, z + self.scene.ground_m(x, y), heading, pitch, roll)
        reach_x, reach_y = cos * params.wheelbase_m / 2, sin * params.wheelbase_m / 2
        front = self.scene.ground_m(x + reach_x, y + reach_y)
        rear = self.scene.ground_m(x - reach_x, y - reach_y)
        pitch += math.degrees(math.atan((front - rear) / params.wheelbase_m))
        return Pose(x, y, z + (front + rear) / 2, heading, pitch, roll)
