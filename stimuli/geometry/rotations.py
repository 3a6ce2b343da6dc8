"""Unit quaternions (w, x, y, z) as plain tuples, which are faster than NumPy at this size."""

from math import acos, atan2, cos, degrees, hypot, pi, sin, sqrt

from camstudy.stimuli.pose import Pose, Vec3

Quaternion = tuple[float, float, float, float]
_HALF = pi / 360


def from_angles(heading_deg: float, pitch_deg: float, roll_deg: float = 0.0) -> Quaternion:
    """The rotation of a pose with these angles."""
    h, p, r = heading_deg * _HALF, -pitch_deg * _HALF, roll_deg * _HALF
    ch, sh, cp, sp, cr, sr = cos(h), sin(h), cos(p), sin(p), cos(r), sin(r)
    return (
        ch * cp * cr + sh * sp * sr,
        ch * cp * sr - sh * sp * cr,
        ch * sp * cr + sh * cp * sr,
        sh * cp * cr - ch * sp * sr,
    )


def about(axis: Vec3, angle_rad: float) -> Quaternion:
    """A rotation about a unit axis."""
    s = sin(angle_rad / 2)
    return cos(angle_rad / 2), axis[0] * s, axis[1] * s, axis[2] * s


def to_pose(position: Vec3, rotation: Quaternion) -> Pose:
    """The pose at a position with this rotation. Roll is 0 at a pitch of ±90°."""
    w, x, y, z = rotation
    ahead_x, ahead_y = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z)
    level = hypot(ahead_x, ahead_y)
    pitch = atan2(2 * (x * z - w * y), level)
    if level < 1e-9:
        heading, roll = atan2(-2 * (x * y - w * z), 1 - 2 * (x * x + z * z)), 0.0
    else:
        heading, roll = atan2(ahead_y, ahead_x), atan2(2 * (y * z + w * x), 1 - 2 * (x * x + y * y))
    return Pose(*position, degrees(heading), degrees(pitch), degrees(roll))


def product(first: Quaternion, second: Quaternion) -> Quaternion:
    """The rotation ``first`` followed by ``second`` about the rotated axes."""
    a, b, c, d = first
    w, x, y, z = second
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def rotated(rotation: Quaternion, vector: Vec3) -> Vec3:
    """Rotate a vector."""
    w, x, y, z = rotation
    a, b, c = vector
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i


def to_world(origin: Vec3, rotation: Quaternion, point: Vec3) -> Vec3:
    """The world position of a point that is given in a frame with this origin and rotation."""
    x, y, z = rotated(rotation, point)
    return origin[0] + x, origin[1] + y, origin[2] + z


def turn_between(start: Quaternion, end: Quaternion) -> Vec3:
    """The shortest turn from ``start`` to ``end``, as axis times radians in ``start``'s frame."""
    w, x, y, z = product((start[0], -start[1], -start[2], -start[3]), end)
    size = sqrt(x * x + y * y + z * z)
    scale = 2 * atan2(size, abs(w)) / size if size > 1e-12 else 2.0
    if w < 0:
        scale = -scale
    return x * scale, y * scale, z * scale


def slerp(start: Quaternion, end: Quaternion, share: float) -> Quaternion:
    """Interpolate between two rotations along the shorter arc, with ``share`` from 0 to 1."""
    a, b, c, d = start
    w, x, y, z = end
    near = a * w + b * x + c * y + d * z
    sign = -1.0 if near < 0 else 1.0
    if near * sign > 1 - 1e-12:
        keep, take = 1 - share, share * sign
    else:
        arc = acos(near * sign)
        keep, take = sin((1 - share) * arc) / sin(arc), sign * sin(share * arc) / sin(arc)
    return a * keep + w * take, b * keep + x * take, c * keep + y * take, d * keep + z * take


def lerp(start: Vec3, end: Vec3, share: float) -> Vec3:
    """Interpolate linearly between two points, with ``share`` from 0 to 1."""
    x, y, z = start
    return x + (end[0] - x) * share, y + (end[1] - y) * share, z + (end[2] - z) * share


def mixed(first: Pose, second: Pose, share: float) -> Pose:
    """Interpolate between two poses: linearly in position, along the shorter arc in rotation."""
    rotation = slerp(from_angles(*first[3:]), from_angles(*second[3:]), share)
    return to_pose(lerp(first.position, second.position, share), rotation)


def bearing(eye: Vec3, point: Vec3, heading_deg: float = 0.0) -> tuple[float, float]:
    """The heading and pitch that look at a point. Straight up or down, the heading is kept."""
    x, y = point[0] - eye[0], point[1] - eye[1]
    level = hypot(x, y)
    heading = degrees(atan2(y, x)) if level >= 1e-6 else heading_deg
    return heading, degrees(atan2(point[2] - eye[2], level))
