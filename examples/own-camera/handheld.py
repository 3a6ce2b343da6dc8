"""A hand-held camera: it glides forward while its aim wanders."""

import math

from pydantic import Field

from camstudy import Camera, Params, Pose, Stream


class HandheldParams(Params):
    speed_m_s: float = Field(1.4, gt=0, description="Forward speed.")
    shake_deg: float = Field(0.5, ge=0, description="Size of the wander.")


class Handheld(Camera):
    """Glides forward while its aim wanders."""

    kind = "handheld"
    Params = HandheldParams

    def __init__(self, params, scene, seed):
        super().__init__(params, scene, seed)
        stream = Stream(seed, "handheld")  # The same seed must give the same path.
        self.phases = [stream.uniform(0, math.tau) for _ in range(2)]
        self.t_s = 0.0

    def step(self, dt_s, controls):
        self.t_s += dt_s
        x_m = self.params.speed_m_s * self.t_s
        heading, pitch = (
            self.params.shake_deg * math.sin(math.tau * hz * self.t_s + phase)
            for hz, phase in zip((0.7, 1.3), self.phases, strict=True)
        )
        return Pose(x_m, 0.0, self.scene.ground_m(x_m, 0.0) + 1.6, heading, pitch)
