"""Extract the head's motion from a BVH file, in the world frame.

BVH records neither its unit, nor which way is up, nor which joint is the head. They are inferred
from the body, shown by ``describe``, and can each be overridden.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from camstudy.core.errors import UserError, suggest
from camstudy.core.params import InputFile, Params, mistake, validate
from camstudy.stimuli.io.motion.bvh import Bvh, read_bvh
from camstudy.stimuli.io.motion.conventions import AXES, Axis
from camstudy.stimuli.io.motion.track import Array, Track, quaternions_of

_UNITS = {
    "metres": 1.0,
    "feet": 0.3048,
    "decimetres": 0.1,
    "CMU units": 0.0254 / 0.45,
    "inches": 0.0254,
    "centimetres": 0.01,
    "millimetres": 0.001,
}
_USUAL_REACH_M = 1.55
"""The distance from an adult's head joint to the farthest other joint, a toe."""


class BvhOptions(Params):
    """Options for reading a BVH file. Any that is left out is inferred."""

    joint: str | None = Field(None, description="The name of the head joint.")
    unit_m: float | None = Field(None, gt=0, le=1e6, description="Metres in one unit of the file.")
    up: Axis | None = Field(None, description="The file's axis that points up.")
    forward: Axis | None = Field(None, description="The head joint's own axis that looks ahead.")
    skip_frames: int | None = Field(
        None, ge=0, description="How many frames to drop from the start, such as a rest pose."
    )


class BvhFile(BvhOptions):
    """A BVH file, and how to read it."""

    file: InputFile = Field(description="The BVH file.")

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str | Path) else given

    @model_validator(mode="after")
    def _readable(self) -> Self:
        try:
            read_head(self.file, self)
        except UserError as error:
            raise mistake(f"{error.place}: {error.message}", error.remedy) from None
        return self


@dataclass(frozen=True)
class HeadMotion:
    """A capture in metres. It starts over the origin with heading 0, and its floor is z = 0."""

    track: Track
    joints_m: Array
    """Every joint's position, at each of the track's times: (frames, joints, 3)."""
    parents: list[int]
    head_path: Array
    """The head joint in every frame, skipped ones too, in the file's units and axes."""
    reading: dict[str, Any]
    """How the file was read."""


def read_head(path: Path, options: BvhOptions | None = None) -> HeadMotion:
    """Read the head's motion from a BVH file. The result is cached until the file changes."""
    given = options.model_dump(include=set(BvhOptions.model_fields)) if options else {}
    stat = path.stat() if path.exists() else None
    return _read(path, stat and (stat.st_mtime_ns, stat.st_size), BvhOptions(**given))


def describe(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """How a BVH file is read, as JSON data."""
    motion = read_head(path, validate(BvhOptions, overrides or {}))
    return motion.reading | {"head_path": motion.head_path.tolist()}


@lru_cache(maxsize=8)
def _read(path: Path, _version: object, options: BvhOptions) -> HeadMotion:
    bvh = read_bvh(path)
    names = [joint.name for joint in bvh.joints]
    head = _head_joint(path, names, options.joint)
    everything, rotations = bvh.posed(head)
    skip = _rest_frames(bvh) if options.skip_frames is None else options.skip_frames
    if skip >= len(everything):
        message = f"`skip_frames` leaves none of the {len(everything)} frames"
        raise UserError(message, place=str(path), remedy="Skip fewer.")
    joints, rotations = everything[skip:], rotations[skip:]

    stretches = np.array_split(joints, min(len(joints), 20))  # To hold no second copy of them all.
    farthest = [np.linalg.norm(x - x[:, [head]], axis=2).max(axis=1) for x in stretches]
    reach = float(np.percentile(np.concatenate(farthest), 90))
    if not reach and not (options.up and options.unit_m):
        message = "the skeleton has no body from which to infer its unit and its up axis"
        raise UserError(message, place=str(path), remedy="Give `unit_m` and `up`.")
    up = options.up or _nearest(joints[:, head].mean(axis=0) - joints.mean(axis=(0, 1)))
    unit_m = options.unit_m or _unit_m(reach)
    face, forward = _face(path, names, joints, rotations, up, options.forward)

    # The world's axes in the file's: ahead is the first frame's gaze, made level.
    views = rotations @ face
    left = np.cross(AXES[up], views[0, :, 0])
    left = left / np.linalg.norm(left) if np.linalg.norm(left) > 1e-6 else views[0, :, 1]
    to_world = np.array([np.cross(left, AXES[up]), left, AXES[up]])
    joints_m = joints @ to_world.T
    joints_m *= unit_m
    # The file's zero is the floor, unless the feet are nowhere near it.
    feet_m = np.percentile(joints_m[:, :, 2].min(axis=1), 10) if reach else 0.0
    floor_m = 0.0 if -0.05 < feet_m < 0.15 else feet_m
    joints_m -= (*joints_m[0, head, :2], floor_m)
    quaternions = quaternions_of(to_world @ views)
    times_s = np.arange(len(joints), dtype=float) * bvh.frame_time_s

    unit = next((name for name, size in _UNITS.items() if math.isclose(size, unit_m)), "")
    notes = []
    if not unit and not options.unit_m:
        notes.append("No usual unit gives an adult's size, so the body was scaled to one.")
    if skip and options.skip_frames is None:
        notes.append(f"The file opens with a rest pose: motion is taken from frame {skip} on.")
    reading = {
        "format": "bvh",
        "frames": len(everything),
        "frame_time_s": bvh.frame_time_s,
        "duration_s": float(times_s[-1]),
        "joints": len(names),
        "channels": bvh.values.shape[1],
        "rotation_orders": sorted({joint.rotation_order for joint in bvh.joints} - {""}),
        "joint": names[head],
        "unit_m": unit_m,
        "unit": unit or "other",
        "up": up,
        "forward": forward,
        "skip_frames": skip,
        "inferred": [name for name, value in options if value is None],
        "head_height_m": float(joints_m[0, head, 2]),
        "notes": notes,
    }
    track = Track(times_s, joints_m[:, head], quaternions, "cubic")
    parents = [joint.parent for joint in bvh.joints]
    return HeadMotion(track, joints_m, parents, everything[:, head].copy(), reading)


def _parts(name: str) -> list[str]:
    """Split a joint's name: ``mixamorig:LeftUpLeg`` gives mixamorig, left, up and leg."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _head_joint(path: Path, names: list[str], wanted: str | None) -> int:
    if wanted in names:
        return names.index(wanted)
    plain = (wanted or "head").casefold()
    for matches in (
        lambda name: name.casefold() == plain,
        lambda name: _parts(name)[-1:] == [plain] or name.casefold().endswith(f":{plain}"),
        lambda name: wanted is None and plain in name.casefold(),
    ):
        if found := list(filter(matches, names)):
            return names.index(found[0])
    raise UserError(
        f"no joint is called `{wanted or 'head'}`",
        place=str(path),
        remedy=f"Name the head with `joint`. {suggest(plain, names)}",
    )


def _rest_frames(bvh: Bvh) -> int:
    """Count the frames of an added rest pose at the start of a capture.

    A rest pose has far more zero angles than the capture, and jumps into it.
    Files that were filtered afterwards spread that leap over several frames, which go too.
    """
    columns = [c for j in bvh.joints for name, c in j.channels.items() if name.endswith("rotation")]
    angles = bvh.values[: 3 + math.ceil(0.5 / bvh.frame_time_s), columns]
    if len(angles) < 3 or not columns:
        return 0
    zeros = np.mean(np.abs(angles) < 0.5, axis=1)
    moves = np.abs((np.diff(angles, axis=0) + 180) % 360 - 180).mean(axis=1)
    usual = max(np.median(moves[1:]), 0.06)
    if zeros[0] < max(0.6, np.median(zeros[1:]) + 0.15) or moves[0] < 2 * usual:
        return 0
    return 1 + int(np.argmin(moves[1:] > 4 * usual))


def _nearest(vector: Array, across: Axis | None = None) -> Axis:
    """The axis nearest to a direction, among those perpendicular to ``across`` if it is given."""
    allowed = [axis for axis in AXES if not across or axis[-1] != across[-1]]
    return max(allowed, key=lambda axis: float(AXES[axis] @ vector))


def _unit_m(reach: float) -> float:
    exact = _USUAL_REACH_M / reach
    nearest = min(_UNITS.values(), key=lambda size: abs(math.log(size / exact)))
    return nearest if 0.75 < nearest / exact < 1.3 else exact


def _face(
    path: Path, names: list[str], joints: Array, rotations: Array, up: Axis, forward: Axis | None
) -> tuple[Array, Axis]:
    """The view's forward, left and up directions among the head joint's own axes, as columns.

    On average a head is upright, and its left is the body's.
    """
    own_up = _nearest(np.mean(AXES[up] @ rotations, axis=0), across=forward)
    if forward is None:
        sides = [
            [i for i, name in enumerate(names) if words & set(_parts(name))]
            for words in ({"l", "left"}, {"r", "right"})
        ]
        if all(sides):
            across = joints[:, sides[0]].mean(axis=1) - joints[:, sides[1]].mean(axis=1)
            own_left = np.einsum("fi,fij->j", across, rotations)
            forward = _nearest(np.cross(own_left, AXES[own_up]), across=own_up)
        elif own_up in ("y", "z"):
            forward = "z" if own_up == "y" else "-y"
        else:
            message = "no joint is named left or right, so there is no telling where the head looks"
            raise UserError(message, place=str(path), remedy="Give `forward`.")
    ahead, above = AXES[forward], AXES[own_up]
    return np.column_stack([ahead, np.cross(above, ahead), above]), forward
