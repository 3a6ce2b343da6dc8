"""What the readers of camera paths share: their options, their result and their checks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from pydantic import Field

from camstudy.core.errors import UserError
from camstudy.core.params import Params
from camstudy.stimuli.io.motion.conventions import Preset
from camstudy.stimuli.io.motion.headers import Role
from camstudy.stimuli.io.motion.track import Array, Interpolation

Format = Literal[
    "table", "tum", "kitti", "euroc", "colmap", "nerf", "realestate10k", "chan", "gltf"
]
RowPlace = Callable[[int], str]
"""Gives the place in the file of the pose with this index, for an error message."""


class PathOptions(Params):
    """How to read a camera path."""

    format: Format | None = Field(
        None, description="The file's format, where its name and first lines leave that open."
    )
    axes: Preset | None = Field(
        None,
        description="Whose axes, unit and angles the file has. "
        "A table needs it, unless `camstudy trace` wrote it. Other formats bring their own.",
    )
    unit_m: float | None = Field(
        None, gt=0, description="Metres in one unit; by default as the headers or `axes` say."
    )
    time_unit_s: float | None = Field(
        None, gt=0, description="Seconds in one unit of time; by default as the header says, or 1."
    )
    rate_hz: float | None = Field(
        None, gt=0, description="Poses in a second, for a file with no times or in place of them."
    )
    angles: Literal["degrees", "radians"] | None = Field(
        None, description="The unit of angles; by default as the headers or `axes` say."
    )
    rotation_order: Literal["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] | None = Field(
        None,
        description="The order in which rx, ry and rz turn the camera about the world's axes; "
        "by default as `axes` says, or ZXY for a chan file.",
    )
    lens: Literal["file", "display"] | None = Field(
        None,
        description="Whose field of view is shown. By default the file's if it has one, "
        "except for a table in which it never changes.",
    )
    aspect: float | None = Field(
        None,
        gt=0,
        description="The recording's width over its height, to convert a horizontal field of "
        "view; by default 16/9.",
    )
    node: str | None = Field(None, description="A glTF file's camera, if it has several.")
    animation: str | None = Field(
        None, description="A glTF file's animation, if several move the camera."
    )
    columns: dict[Role, str] = Field(
        {}, description="The headers of columns that are not recognised, by what they hold."
    )
    sheet: str | None = Field(None, description="A workbook's sheet; by default the first.")
    interpolation: Interpolation = Field(
        "linear", description="Between rows: `cubic` smooths sparse keys, and `hold` jumps."
    )


@dataclass
class FilePoses:
    """The camera's poses in the world, in the file's own axes."""

    positions: Array
    rotations: Array
    place: RowPlace
    axes: Preset | None
    """The axes that the format implies, if any."""
    unit_m: float | Array = 1.0
    """The unit of the positions, or of each coordinate, unless the options give one."""
    times: Array | None = None
    time_unit_s: float | None = 1.0
    """None if the times count frames."""
    fov_deg: Array | None = None
    """The vertical field of view of each pose."""
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """More for ``inspect`` to show."""


@np.errstate(over="ignore")
def from_quaternions(xyzw: Array, place: RowPlace) -> Array:
    """Rotation matrices from quaternions, which must be near unit length."""
    from scipy.spatial.transform import Rotation

    sizes = np.linalg.norm(xyzw, axis=1)
    if (odd := ~(np.abs(sizes - 1) <= 0.1)).any():
        raise UserError(
            f"this quaternion has length {sizes[odd][0]:.3g}, not 1",
            place=place(int(odd.argmax())),
            remedy="Check `format`, and that these columns are a rotation; "
            "remove rows where tracking was lost.",
        )
    rotations: Array = Rotation.from_quat(xyzw).as_matrix()
    return rotations


@np.errstate(invalid="ignore")
def from_matrices(matrices: Array, place: RowPlace) -> tuple[Array, Array]:
    """The positions and rotations in 3×4 or 4×4 matrices, which may also hold an even scale."""
    sizes = np.cbrt(np.linalg.det(matrices[:, :3, :3]))
    rotations = matrices[:, :3, :3] / np.where(sizes > 0, sizes, np.nan)[:, None, None]
    errors = np.abs(rotations @ rotations.transpose(0, 2, 1) - np.eye(3)).max(axis=(1, 2))
    errors += np.abs(matrices[:, 3:] - (0, 0, 0, 1)).sum(axis=(1, 2))
    if (odd := ~(errors < 0.05) | ~np.isfinite(matrices).all(axis=(1, 2))).any():
        raise UserError(
            "this matrix is not a rotation and a position",
            place=place(int(odd.argmax())),
            remedy="Check `format`, and that the matrix is written row by row, with no mirroring.",
        )
    return matrices[:, :3, 3], rotations


def inverted(shifts: Array, rotations: Array) -> tuple[Array, Array]:
    """The camera's positions and rotations in the world, from world-to-camera transforms."""
    return -np.einsum("nji,nj->ni", rotations, shifts), rotations.transpose(0, 2, 1)


def vertical_fov_deg(horizontal_deg: Array, options: PathOptions, notes: list[str]) -> Array:
    """Convert a horizontal field of view, and note it if the picture's shape is assumed."""
    if not options.aspect and options.lens != "display":
        notes.append(
            "Its field of view is horizontal, and was converted for a 16:9 picture. "
            "Give `aspect` to confirm or change that."
        )
    half = np.arctan(np.tan(np.radians(horizontal_deg) / 2) / (options.aspect or 16 / 9))
    return np.where(horizontal_deg < 180, np.degrees(2 * half), horizontal_deg)
