"""Measure how well a view follows a target: its error, time out of frame, jerk and cuts."""

import math
from array import array
from typing import TYPE_CHECKING

from camstudy.stimuli.geometry.rotations import from_angles
from camstudy.stimuli.pose import Lens, Pose, Vec3
from camstudy.stimuli.stimulus import Value

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Floats

MEASURES = {
    "error_rms_deg": "Root mean square angle between the centre of the view and the target.",
    "error_peak_deg": "The largest such angle.",
    "out_of_frame_s": "Time with the target's centre outside the viewport.",
    "out_of_frame_share": "That time as a share of the presentation.",
    "jerk_rms_deg_s3": "Root mean square angular jerk of the view at a fixed rate, without cuts.",
    "cuts": "How many times the view jumped between two frames.",
    "target_jumps": "How many times the target jumped or was switched.",
}


class TrackingMeter:
    """Accumulates the tracking measures of one presentation, weighting frames by their duration."""

    def __init__(self, jerk_rate_hz: float, cut_deg: float) -> None:
        self._jerk_rate_hz = jerk_rate_hz
        self._cut_deg = cut_deg
        self._frames = array("d")
        self._t_s = self._squares = self._peak_deg = self._outside_s = 0.0
        self.error_deg = 0.0
        self.in_frame = True

    def add(self, t_s: float, pose: Pose, lens: Lens, target: Vec3) -> None:
        """Record one frame."""
        ahead, left, up = pose.to_local(target)
        self.error_deg = math.degrees(math.atan2(math.hypot(left, up), ahead))
        self.in_frame = lens.sees(pose, target)
        dt_s, self._t_s = t_s - self._t_s, t_s
        self._squares += self.error_deg**2 * dt_s
        self._peak_deg = max(self._peak_deg, self.error_deg)
        self._outside_s += 0.0 if self.in_frame else dt_s
        if dt_s > 0 or not self._frames:
            self._frames.extend((t_s, *pose[3:]))

    def summary(self) -> dict[str, Value]:
        """The measures so far. Jerk is None until there is enough motion between cuts."""
        import numpy as np

        frames = np.array(self._frames).reshape(-1, 4)
        times_s, rotations = frames[:, 0], _quaternions(frames[:, 1:])
        cuts = _cuts(times_s, rotations, self._cut_deg)
        shots = zip(np.split(times_s, cuts), np.split(rotations, cuts), strict=True)
        jerks = np.concatenate([_jerks(*shot, self._jerk_rate_hz) for shot in shots])
        lasted_s = self._t_s or math.inf
        return {
            "error_rms_deg": math.sqrt(self._squares / lasted_s),
            "error_peak_deg": self._peak_deg,
            "out_of_frame_s": self._outside_s,
            "out_of_frame_share": self._outside_s / lasted_s,
            "jerk_rms_deg_s3": math.sqrt(np.mean(jerks**2)) if len(jerks) else None,
            "cuts": len(cuts),
        }


def _quaternions(angles_deg: "Floats") -> "Floats":
    """The frames' rotations, each with the sign nearer to the one before."""
    import numpy as np

    rotations = np.array([from_angles(*row) for row in angles_deg.tolist()]).reshape(-1, 4)
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=1) < 0, -1, 1)
    rotations[1:] *= np.cumprod(flips)[:, None]
    return rotations


def _turns_deg(rotations: "Floats") -> "Floats":
    """The turn from each rotation to the next, as a vector in the world."""
    import numpy as np

    a, b = rotations[:-1], rotations[1:]
    axis = a[:, :1] * b[:, 1:] - b[:, :1] * a[:, 1:] + np.cross(a[:, 1:], b[:, 1:])
    size = np.linalg.norm(axis, axis=1, keepdims=True)
    angle = 2 * np.arctan2(size, (a * b).sum(axis=1, keepdims=True))
    turns: Floats = np.degrees(axis * angle / np.maximum(size, 1e-30))
    return turns


def _cuts(times_s: "Floats", rotations: "Floats", cut_deg: float) -> list[int]:
    """Find cuts: frames that turn further than twice their faster neighbour's speed allows."""
    import numpy as np

    turned, lengths_s = np.linalg.norm(_turns_deg(rotations), axis=1), np.diff(times_s)
    speeds = np.pad(turned / lengths_s, 1)
    explained = 2 * np.maximum(speeds[:-2], speeds[2:]) * lengths_s
    return [int(index) + 1 for index in np.flatnonzero(turned > explained + cut_deg)]


def _jerks(times_s: "Floats", rotations: "Floats", rate_hz: float) -> "Floats":
    """The size of the jerk through one unbroken shot, at whole multiples of the period."""
    import numpy as np

    if len(times_s) < 4:
        return np.zeros(0)
    first, last = times_s[0] * rate_hz - 1e-6, times_s[-1] * rate_hz + 1e-6
    at_s = np.arange(math.ceil(first), math.floor(last) + 1) / rate_hz
    # A cubic through the four nearest frames: straight lines would add a jerk of their own.
    near = np.clip(np.searchsorted(times_s, at_s) - 2, 0, len(times_s) - 4)[:, None] + np.arange(4)
    knots, sampled = times_s[near], np.zeros((len(at_s), 4))
    for i in range(4):
        others = np.delete(knots, i, axis=1)
        weights = ((at_s[:, None] - others) / (knots[:, i, None] - others)).prod(axis=1)
        sampled += weights[:, None] * rotations[near[:, i]]
    sizes: Floats = np.linalg.norm(np.diff(_turns_deg(sampled), 2, axis=0), axis=1) * rate_hz**3
    return sizes
