"""One frame of a presentation as plain data: all that a renderer needs besides the packed scene."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from camstudy.stimuli.geometry.rotations import from_angles, product, to_pose, to_world
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.view import Mask

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Picture, Placements


class Frame(NamedTuple):
    """What to show now. ``Presentation.frame`` gives it."""

    pose: Pose
    """The camera's pose, as it is logged."""
    lens: Lens
    mask: Mask = Mask()
    placements: tuple[Placements, Placements] = {}, {}
    """Where the scene's props are, and where the camera's are. The two may use the same names."""
    picture: Picture | None = None
    """A flat scene's image, which is shown in place of a 3D view."""
    caption: str = ""
    cues: tuple[tuple[str, float, float], ...] = ()
    """The name, time and gain of each cue that came with this frame."""
    correction: Pose | None = None
    """The eye's pose in the camera's own axes, such as a tracked head's."""

    @property
    def seen(self) -> Pose:
        """The pose that is drawn: the camera's, with the correction."""
        if (eye := self.correction) is None:
            return self.pose
        turn = from_angles(*self.pose[3:])
        position = to_world(self.pose.position, turn, eye.position)
        return to_pose(position, product(turn, from_angles(*eye[3:])))
