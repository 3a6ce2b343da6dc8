"""Interpolate between timed samples of position and orientation."""

import math
from bisect import bisect_right
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from camstudy.stimuli.geometry.rotations import Quaternion, to_pose
from camstudy.stimuli.pose import Pose, Vec3

Array = NDArray[np.float64]
Interpolation = Literal["linear", "cubic", "hold"]


def quaternions_of(rotations: Array) -> Array:
    """Rotation matrices as rows of w, x, y, z."""
    from scipy.spatial.transform import Rotation

    quaternions: Array = Rotation.from_matrix(rotations).as_quat()
    return np.roll(quaternions, 1, axis=1)


class Track:
    """Positions and orientations in the world frame, at rising times that start from 0.

    ``linear`` turns at a steady rate between samples, ``cubic`` also keeps velocity continuous,
    and ``hold`` jumps. All three pass through every sample.
    """

    def __init__(
        self, times_s: Array, positions_m: Array, quaternions: Array, interpolation: Interpolation
    ) -> None:
        # q and −q are one rotation. Neighbours on the same side turn the short way.
        opposed = np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0
        signs = np.cumprod(np.r_[1.0, np.where(opposed, -1.0, 1.0)])
        self.times_s = times_s
        self.positions_m = positions_m
        self.quaternions = quaternions * signs[:, None]
        self.duration_s = float(times_s[-1])
        self._interpolation = interpolation
        self._times: list[float] = times_s.tolist()
        self._values = np.hstack([positions_m, self.quaternions])
        if interpolation == "cubic" and len(times_s) > 1:
            self._slopes = np.gradient(self._values, times_s, axis=0)

    def sample(self, t_s: float) -> tuple[Vec3, Quaternion]:
        """The position and orientation at a time. Outside the track, those of its nearer end."""
        x, y, z, *q = self._between(t_s)
        size = math.hypot(*q)
        return (x, y, z), (q[0] / size, q[1] / size, q[2] / size, q[3] / size)

    def pose(self, t_s: float) -> Pose:
        """The pose at a time, interpolated as in ``sample``."""
        return to_pose(*self.sample(t_s))

    def _between(self, t_s: float) -> list[float]:
        # Summed frame times fall a hair short of the sample that they are meant to reach.
        i = bisect_right(self._times, t_s + 1e-9) - 1
        if i < 0 or i == len(self._times) - 1 or self._interpolation == "hold":
            held: list[float] = self._values[max(i, 0)].tolist()
            return held
        span_s = self._times[i + 1] - self._times[i]
        p = (t_s - self._times[i]) / span_s
        a, b = self._values[i : i + 2].tolist()
        if self._interpolation == "cubic":
            da, db = self._slopes[i : i + 2].tolist()
            wb, wda, wdb = p * p * (3 - 2 * p), span_s * p * (1 - p) ** 2, span_s * p * p * (p - 1)
            return [a[k] + wb * (b[k] - a[k]) + wda * da[k] + wdb * db[k] for k in range(7)]
        angle = math.acos(min(1.0, a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6]))
        wa, wb = (math.sin((1 - p) * angle), math.sin(p * angle)) if angle > 1e-6 else (1 - p, p)
        position = [a[k] + p * (b[k] - a[k]) for k in range(3)]
        return position + [wa * a[k] + wb * b[k] for k in range(3, 7)]
