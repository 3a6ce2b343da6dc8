"""Reading a BVH motion-capture file, in its own units and axes."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from camstudy.core.errors import UserError, suggest
from camstudy.core.files import read_text
from camstudy.stimuli.io.motion.track import Array

LIMIT_MB = 200
LIMIT_JOINT_FRAMES = 20_000_000
"""The most joints times frames: 100 joints at 120 frames a second for 27 minutes."""
LIMIT_VALUE = 1e12
"""The largest size of an offset, a position or an angle."""
FRAME_TIMES_S = (1e-6, 3600)
CHANNELS = [f"{axis}{sort}" for sort in ("position", "rotation") for axis in "XYZ"]
_AGAIN = "Mend the line, or export the file again."


@dataclass
class Joint:
    """A joint of the skeleton. The root's parent is −1."""

    name: str
    parent: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: dict[str, int] = field(default_factory=dict)
    """The column of each channel, in the order declared."""

    @property
    def rotation_order(self) -> str:
        """Its rotation channels' axes, such as ``ZXY``."""
        return "".join(name[0] for name in self.channels if name.endswith("rotation"))


@dataclass(frozen=True)
class Bvh:
    """A skeleton, parents before children, and a row of channel values for each frame."""

    joints: list[Joint]
    frame_time_s: float
    values: Array

    def posed(self, chosen: int) -> tuple[Array, Array]:
        """Every joint's position (frames, joints, 3), and one joint's rotation (frames, 3, 3).

        Rotations are intrinsic, in the order of the channels. A position channel replaces its
        part of the offset.
        """
        frames = len(self.values)
        positions = np.zeros((frames, len(self.joints), 3))
        rotations = {-1: np.broadcast_to(np.eye(3), (frames, 3, 3))}
        last_child = {joint.parent: index for index, joint in enumerate(self.joints)}
        for index, joint in enumerate(self.joints):
            offset = np.tile(joint.offset, (frames, 1))
            rotation = rotations[joint.parent]
            for name, column in joint.channels.items():
                axis = "XYZ".index(name[0])
                if name.endswith("position"):
                    offset[:, axis] = self.values[:, column]
                else:
                    rotation = rotation @ _about(axis, np.radians(self.values[:, column]))
            origin = positions[:, joint.parent] if joint.parent >= 0 else 0.0
            positions[:, index] = origin + np.einsum("fij,fj->fi", rotations[joint.parent], offset)
            if index in last_child or index == chosen:
                rotations[index] = rotation
            if last_child[joint.parent] == index and joint.parent != chosen:
                del rotations[joint.parent]
        return positions, rotations[chosen]


def _about(axis: int, angles: Array) -> Array:
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((len(angles), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, i, i] = matrices[:, j, j] = np.cos(angles)
    matrices[:, j, i] = np.sin(angles)
    matrices[:, i, j] = -matrices[:, j, i]
    return matrices


def read_bvh(path: Path) -> Bvh:
    """Read a BVH file. A damaged one raises a ``UserError`` that names the line at fault."""
    lines = read_text(path, LIMIT_MB).rstrip("\x1a\0").split("\n")
    words = _Words(path, lines)
    joints = _hierarchy(words)
    words.expect("frames")
    frames = words.count("the number of frames")
    words.expect("frame")
    words.expect("time")
    frame_time_s = words.number()
    if not FRAME_TIMES_S[0] <= frame_time_s <= FRAME_TIMES_S[1]:
        wanted = "between a microsecond and an hour" if frame_time_s > 0 else "above 0"
        raise words.error(f"the frame time is not {wanted}", "Give the seconds between frames.")
    values = _motion(path, lines, words.line, sum(len(joint.channels) for joint in joints))
    if len(values) != frames or not frames:
        raise UserError(
            f"the header promises {frames} frames, and the file holds {len(values)}",
            place=str(path),
            remedy="If it was cut or joined on purpose, correct `Frames:`; else export it again.",
        )
    if len(joints) * frames > LIMIT_JOINT_FRAMES:
        raise UserError(
            f"{len(joints):,} joints in {frames:,} frames pass the limit of "
            f"{LIMIT_JOINT_FRAMES:,} positions",
            place=str(path),
            remedy="Export a shorter stretch, or only the body's main joints.",
        )
    return Bvh(joints, frame_time_s, values)


class _Words:
    """Reads the header word by word, so that its line breaks do not matter."""

    def __init__(self, path: Path, lines: list[str]) -> None:
        self._path = path
        self._lines = lines
        self._left: list[str] = []
        self.line = 0

    def error(self, message: str, remedy: str = _AGAIN) -> UserError:
        return UserError(message, place=f"{self._path}:{self.line}", remedy=remedy)

    def take(self) -> str:
        while not self._left:
            if self.line == len(self._lines):
                raise self.error("the file ends before its motion", "Export it again.")
            if not self._lines[self.line].lstrip().startswith(("#", "//")):
                self._left = re.findall(r"[{}]|[^\s{}]+", self._lines[self.line])
            self.line += 1
        return self._left.pop(0)

    def name(self) -> str:
        """The rest of the line, up to a brace: names may hold spaces."""
        parts = []
        while self._left and self._left[0] != "{":
            parts.append(self._left.pop(0))
        return " ".join(parts)

    def expect(self, keyword: str) -> None:
        word, _, glued = self.take().partition(":")
        if word.lower() != keyword:
            raise self.error(f"`{word[:40]}` stands where `{keyword}` should")
        if glued:
            self._left.insert(0, glued)
        elif self._left[:1] == [":"]:
            self._left.pop(0)

    def number(self) -> float:
        word = self.take()
        if not abs(value := _number(word)) <= LIMIT_VALUE:
            raise self.error(_unusable(word))
        return value

    def count(self, what: str) -> int:
        value = self.number()
        if value < 0 or not value.is_integer():
            raise self.error(f"{value:g} cannot be {what}")
        return int(value)


def _number(word: str) -> float:
    """Parse a number, or return NaN. Spaces separate values, so a comma is a decimal mark."""
    try:
        return float(word.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _unusable(word: str) -> str:
    why = "is not a number" if math.isnan(_number(word)) else f"is beyond {LIMIT_VALUE:g}"
    return f"`{word[:40]}` {why}"


def _hierarchy(words: _Words) -> list[Joint]:
    if words.take().upper() != "HIERARCHY":
        raise words.error("this is not a BVH file", "A BVH file starts with `HIERARCHY`.")
    joints: list[Joint] = []
    inside: list[int | None] = []  # None is an end site, which has no channels and is not kept.
    columns = 0
    while (word := words.take().upper()) != "MOTION":
        current = inside[-1] if inside else None
        if (word == "ROOT" and not inside) or (word == "JOINT" and current is not None):
            joints.append(Joint(words.name(), -1 if current is None else current))
            inside.append(len(joints) - 1)
            words.expect("{")
        elif word == "END" and current is not None:
            words.name()
            inside.append(None)
            words.expect("{")
        elif word == "OFFSET" and inside:
            offset = (words.number(), words.number(), words.number())
            if current is not None:
                joints[current].offset = offset
        elif word == "CHANNELS" and current is not None:
            for _ in range(words.count("a number of channels")):
                name = words.take().capitalize()
                if name not in CHANNELS:
                    raise words.error(f"unknown channel `{name[:40]}`", suggest(name, CHANNELS))
                if name in joints[current].channels:
                    raise words.error(f"the channel `{name}` is repeated")
                joints[current].channels[name] = columns
                columns += 1
        elif word == "}" and inside:
            inside.pop()
        else:
            raise words.error(f"`{word[:40]}` is out of place in the skeleton")
    if inside:
        raise words.error("the skeleton lacks a closing `}`")
    if not columns:
        raise words.error("the skeleton has no channels", "Export it again, with its animation.")
    return joints


def _motion(path: Path, lines: list[str], start: int, width: int) -> Array:
    rows = []
    for number, line in enumerate(lines[start:], start + 1):
        cells = line.split()
        if not cells or cells[0].startswith(("#", "//")):
            continue
        place = f"{path}:{number}"
        if len(cells) != width:
            message = f"this frame has {len(cells)} values, and the skeleton {width} channels"
            raise UserError(message, place=place, remedy=_AGAIN)
        try:
            row = np.array(cells, dtype=float)
        except ValueError:
            row = np.array([_number(cell) for cell in cells])
        if not (usable := np.abs(row) <= LIMIT_VALUE).all():
            raise UserError(_unusable(cells[usable.argmin()]), place=place, remedy=_AGAIN)
        rows.append(row)
    return np.array(rows)
