"""The base class of cameras, which decide how the view moves."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any

from camstudy.core.errors import UserError
from camstudy.core.kinds import Registry, Spec
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.cues import CueBoard
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.scene import Scene
from camstudy.stimuli.stimulus import Stimulus


class Camera(Stimulus):
    """A camera model. Equal parameters, seeds, steps and controls give equal poses.

    A camera that cannot work in its scene raises ``UserError`` when it is made.

    Parameters
    ----------
    params
        The protocol's values, as an instance of the class's ``Params``.
    scene
        The scene that the camera moves in.
    seed
        The trial's seed. Draw any random numbers from ``Stream(seed)``.

    Examples
    --------
    >>> from camstudy import Camera, Controls, Params, Pose, Scene
    >>> class Glide(Camera):
    ...     kind = "glide"
    ...     x_m = 0.0
    ...
    ...     def step(self, dt_s, controls):
    ...         self.x_m += 1.4 * dt_s
    ...         return Pose(self.x_m, 0.0, 1.6)
    >>> camera = Glide(Params(), Scene(Params(), seed=1), seed=1)
    >>> camera.step(0.5, Controls()).position
    (0.7, 0.0, 1.6)
    """

    distance_m: float | None = None
    """Scene metres covered, without any sway. If None, the distance from the first pose."""

    def __init__(self, params: Any, scene: Scene, seed: int) -> None:
        self.params = params
        self.scene = scene
        self.seed = seed
        if self.cue_names:
            self._cue_board.declared |= self.cue_names

    @cached_property
    def _cue_board(self) -> CueBoard:
        """The scene's, so that a camera inside another needs nobody to pass its cues on."""
        return self.scene._cue_board

    def step(self, dt_s: float, controls: Controls) -> Pose:
        """Advance by ``dt_s`` seconds, which is 0 for the first frame, and return the view."""
        raise UserError(f"the camera `{self.kind}` has no step()", remedy="Write one.")

    def view_fov_deg(self, display_deg: float) -> float | None:
        """Return this frame's vertical field of view, above 0° and below 170°.

        ``display_deg`` is the protocol's field of view. Return a number in every frame, or None in
        every frame to keep the protocol's. It is called after ``step`` and must change nothing.
        """
        return None

    def finish(self) -> None:
        """Make the current frame the last of the presentation."""
        self.scene.finish_called = True

    def vectors(self) -> Mapping[str, tuple[float, float]]:
        """Control vectors to show in pilot and demo runs, as (forward, left) in m/s of the view."""
        return {}


CAMERAS = Registry("camera", Camera, "camstudy.stimuli.cameras", "camstudy.cameras")

CameraSpec = Annotated[Spec[Camera], CAMERAS.nested()]
"""A parameter that is another camera. Make it with ``spec.build(scene, seed)``."""
