"""Where a camera is and which way it looks.

The world's unit is the metre. At heading 0, +X is ahead, +Y to the left and +Z up. Heading grows to
the left and pitch upward. The rotation is Rz(heading)·Ry(−pitch)·Rx(roll).
"""

import math
from typing import NamedTuple

Vec3 = tuple[float, float, float]
Axes = tuple[Vec3, Vec3, Vec3]
"""A rotation as its forward, left and up directions: the columns of its matrix."""


class Pose(NamedTuple):
    """A position in metres and an orientation in degrees.

    Parameters
    ----------
    x_m, y_m, z_m
        The position: ahead, to the left and up, as seen at heading 0.
    heading_deg
        The turn about the vertical. It grows to the left.
    pitch_deg
        The tilt. It grows upward.
    roll_deg
        The rotation about the line of sight. It grows as the left side rises.

    Examples
    --------
    A camera that has turned to the left has the point (0, 5, 1.6) straight ahead, 5 m away:

    >>> eye = Pose(z_m=1.6, heading_deg=90)
    >>> [round(metres) for metres in eye.to_local((0, 5, 1.6))]
    [5, 0, 0]
    """

    x_m: float = 0.0
    y_m: float = 0.0
    z_m: float = 0.0
    heading_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0

    @property
    def position(self) -> Vec3:
        """(x, y, z) in metres."""
        return self.x_m, self.y_m, self.z_m

    def axes(self) -> Axes:
        """The forward, left and up directions in the world."""
        h, p, r = map(math.radians, self[3:])
        ch, sh, cp, sp = math.cos(h), math.sin(h), math.cos(p), math.sin(p)
        cr, sr = math.cos(r), math.sin(r)
        return (
            (ch * cp, sh * cp, sp),
            (-ch * sp * sr - sh * cr, -sh * sp * sr + ch * cr, cp * sr),
            (-ch * sp * cr + sh * sr, -sh * sp * cr - ch * sr, cp * cr),
        )

    def to_local(self, point: Vec3) -> Vec3:
        """How far a world point lies forward, left and up of this pose."""
        x, y, z = point[0] - self.x_m, point[1] - self.y_m, point[2] - self.z_m
        forward, left, up = (a * x + b * y + c * z for a, b, c in self.axes())
        return forward, left, up


def wrap_deg(angle: float) -> float:
    """The same angle in (−180°, 180°]."""
    return 180.0 - (180.0 - angle) % 360.0


def clamp(value: float, low: float, high: float) -> float:
    """The value, kept between two bounds."""
    return low if value < low else high if value > high else value


def smooth(p: float) -> float:
    """Ease in and out from 0 to 1: 3p² − 2p³."""
    return p * p * (3.0 - 2.0 * p)


class Lens(NamedTuple):
    """A viewport's vertical field of view, and its width over its height."""

    fov_deg: float = 60.0
    aspect: float = 1.6

    def sees(self, pose: Pose, point: Vec3) -> bool:
        """Whether a world point is inside the picture. Objects that hide it are not considered."""
        forward, left, up = pose.to_local(point)
        reach = forward * math.tan(math.radians(self.fov_deg) / 2)
        return forward > 0 and abs(up) <= reach and abs(left) <= reach * self.aspect
