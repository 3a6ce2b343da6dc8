"""The contract of a camera: how the view moves."""

from collections.abc import Mapping
from typing import Annotated, Any

from camstudy.core.errors import UserError
from camstudy.core.kinds import Registry, Spec
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import Stimulus


class Camera(Stimulus):
    """A camera model. Equal parameters, seeds, steps and controls give equal poses.

    A camera that cannot work in its scene raises ``UserError`` when it is made.
    """

    distance_m: float | None = None
    """Scene metres covered, without any sway. If None, the distance from the first pose."""

    def __init__(self, params: Any, scene: Scene, seed: int) -> None:
        self.params = params
        self.scene = scene
        self.seed = seed

    def step(self, dt_s: float, controls: Controls) -> Pose:
        """Advance by ``dt_s``, which is 0 for the first frame, and return the view."""
        raise UserError(f"the camera `{self.kind}` has no step()", remedy="Write one.")

    def vectors(self) -> Mapping[str, tuple[float, float]]:
        """Control vectors to show in pilot and demo runs, as (forward, left) in m/s of the view."""
        return {}


CAMERAS = Registry("camera", Camera, "camstudy.stimuli.cameras", "camstudy.cameras")

CameraSpec = Annotated[Spec[Camera], CAMERAS.nested()]
"""A parameter that is another camera. Make it with ``spec.build(scene, seed)``."""
