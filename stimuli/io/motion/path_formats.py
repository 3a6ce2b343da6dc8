"""Recognise a camera path's format, and read those that are lines of text or NeRF's JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from camstudy.core.errors import UserError
from camstudy.core.files import read_text
from camstudy.core.tables import FileTable, loose, read_table
from camstudy.core.tables.grid import LIMIT_MB
from camstudy.stimuli.io.models.materials import explained
from camstudy.stimuli.io.motion.poses import (
    FilePoses,
    Format,
    PathOptions,
    RowPlace,
    from_matrices,
    from_quaternions,
    inverted,
    vertical_fov_deg,
)
from camstudy.stimuli.io.motion.track import Array

LIMIT_NUMBER = 1e100
"""The largest size of a number in a line."""
_Line = tuple[int, list[str]]
"""A line's number and its fields."""
_SUFFIXES: dict[str, Format] = {".gltf": "gltf", ".glb": "gltf", ".chan": "chan"}
_WIDTHS: dict[int, Format] = {12: "kitti", 19: "realestate10k"}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_HEAD = 4000
"""How many characters at the start of a file are searched for its header."""
_EUROC_HEADER = re.compile(r"(?i)p.RS.R.x")
_EUROC_COLUMNS = ["timestamp", *(f"p_RS_R_{a}" for a in "xyz"), *(f"q_RS_{a}" for a in "wxyz")]
_URL = re.compile(r"https?://")


def guess_format(path: Path) -> Format:
    """The format that a file's name and first lines show. A TUM file is one kind of table."""
    if path.suffix.lower() in _SUFFIXES:
        return _SUFFIXES[path.suffix.lower()]
    if path.name.lower() == "images.bin":
        remedy = "Write images.txt with `colmap model_converter --output_type TXT`."
        raise UserError("COLMAP's binary files are not read", place=str(path), remedy=remedy)
    try:
        text = read_text(path, LIMIT_MB)
    except UserError:
        return "table"  # It may be a workbook. If not, the table's reader says what is wrong.
    if re.search(r'"(transform_matrix|camera_to_world)"\s*:\s*\[', text):
        return "nerf"
    head = text[:_HEAD]
    if re.search(r"(?im)^#.*image_id, qw", head) or path.name.lower() == "images.txt":
        return "colmap"
    if _EUROC_HEADER.search(head):
        return "euroc"
    for _, fields in islice(_lines(head), 1):
        if len(fields) == 1 and _URL.match(fields[0]):
            return "realestate10k"
        if all(map(_NUMBER.fullmatch, fields)):
            return _WIDTHS.get(len(fields), "table")
    return "table"


def read_kitti(path: Path, options: PathOptions) -> FilePoses:
    """Each line is a 3×4 camera-to-world matrix, in the frame of the first image."""
    rows, place = _numbers(path, _file_lines(path), [12], "a 3×4 matrix")
    return FilePoses(*from_matrices(rows.reshape(-1, 3, 4), place), place, "optical")


def read_euroc(path: Path, options: PathOptions) -> FilePoses:
    """Each line is nanoseconds, a position and a quaternion with w first, and perhaps more."""
    if _EUROC_HEADER.search(read_text(path, LIMIT_MB)[:_HEAD]):
        rows, place = _named_numbers(read_table(path), _EUROC_COLUMNS)
    else:
        rows, place = _numbers(
            path, _file_lines(path), range(8, 18), "time, x, y, z, qw, qx, qy, qz"
        )
    rotations = from_quaternions(rows[:, [5, 6, 7, 4]], place)
    poses = FilePoses(rows[:, 1:4], rotations, place, "euroc", times=rows[:, 0], time_unit_s=1e-9)
    # The pose is a sensor's. On EuRoC's own drone x is up, but other files hold a camera's pose.
    x_up, y_up, _ = rotations[:, 2].mean(axis=0)
    if -y_up > x_up and not options.axes:
        poses.axes = "tum"
        poses.notes.append(
            "The sensor's −y points up, not its x as in EuRoC, so it was read as a camera. "
            "Choose with `axes: tum` or `axes: euroc`."
        )
    return poses


def read_realestate10k(path: Path, options: PathOptions) -> FilePoses:
    """After a URL, each line is microseconds, the lens and a world-to-camera matrix."""
    lines = _file_lines(path)
    if lines and len(lines[0][1]) == 1:
        del lines[0]
    rows, place = _numbers(path, lines, [19], "time, 6 for the lens and a 3×4 matrix")
    return FilePoses(
        *inverted(*from_matrices(rows[:, 7:].reshape(-1, 3, 4), place)),
        place,
        "optical",
        times=rows[:, 0],
        time_unit_s=1e-6,
        fov_deg=_fov_of_focal_length(rows[:, 2]),
    )


def read_chan(path: Path, options: PathOptions) -> FilePoses:
    """Each line is a frame number, a position, angles and perhaps a vertical field of view."""
    from scipy.spatial.transform import Rotation

    meaning = "frame, x, y, z, rx, ry, rz and perhaps the field of view"
    rows, place = _numbers(path, _file_lines(path), [7, 8], meaning)
    order = (options.rotation_order or "ZXY").lower()
    angles = rows[:, [4 + "xyz".index(axis) for axis in order]]
    rotations = Rotation.from_euler(order, angles, degrees=options.angles != "radians").as_matrix()
    poses = FilePoses(rows[:, 1:4], rotations, place, "gltf", times=rows[:, 0], time_unit_s=None)
    poses.fov_deg = rows[:, 7] if rows.shape[1] == 8 else None
    if rows[:, 6].any() and not options.rotation_order:
        poses.notes.append(
            "A chan file does not say in which order its angles apply, so Nuke's ZXY was assumed. "
            "Give `rotation_order` to confirm or change that."
        )
    return poses


def read_colmap(path: Path, options: PathOptions) -> FilePoses:
    """Each image has a line with its world-to-camera pose, and may have one of its 2D points."""
    lines = [
        (number, fields)
        for number, fields in _lines(read_text(path, LIMIT_MB))
        if len(fields) % 3 or not all(map(_NUMBER.fullmatch, fields[:12]))
    ]
    meaning = "ID, qw, qx, qy, qz, tx, ty, tz and camera, before the image's name"
    rows, place = _numbers(path, [(n, fields[:-1][:9]) for n, fields in lines], [9], meaning)
    rotations = from_quaternions(rows[:, [2, 3, 4, 1]], place)
    poses = FilePoses(*inverted(rows[:, 5:8], rotations), place, "optical")
    return _in_order_of([" ".join(fields[9:]) for _, fields in lines], poses)


def read_nerf(path: Path, options: PathOptions) -> FilePoses:
    """A NeRF's transforms, or a camera path of nerfstudio. Both hold camera-to-world matrices."""
    remedy = "Give a NeRF's transforms.json, or a camera path saved by nerfstudio."
    with explained(path, remedy):
        data = json.loads(read_text(path, LIMIT_MB))
        is_path = "camera_path" in data
        key = "camera_path" if is_path else "frames"
        matrix = "camera_to_world" if is_path else "transform_matrix"
        # What a frame does not say of its lens, the top of the file may.
        frames = [data | frame for frame in data[key]]
        if len(frames) < 2:
            raise too_short(path)

        def place(index: int) -> str:
            return f"{path}: {key}[{index}]"

        matrices = np.array([frame[matrix] for frame in frames], float).reshape(len(frames), -1, 4)
        poses = FilePoses(*from_matrices(matrices, place), place, "blender")
        poses.fov_deg = _nerf_fov_deg(frames, options, poses.notes)
        if not is_path:
            return _in_order_of([str(frame.get("file_path", "")) for frame in frames], poses)
        if data.get("fps") or data.get("seconds"):
            rate_hz = float(data.get("fps") or len(frames) / float(data["seconds"]))
            poses.times = np.arange(len(frames)) / rate_hz
        return poses


def _nerf_fov_deg(
    frames: list[dict[str, Any]], options: PathOptions, notes: list[str]
) -> Array | None:
    def column(key: str) -> Array:
        return np.array([frame[key] for frame in frames], float)

    first = frames[0]
    kind = str(first.get("camera_type") or first.get("camera_model", "")).lower()
    if any(word in kind for word in ("fisheye", "equirect", "omnidirectional", "vr180")):
        notes.append(f"Its lens is `{kind}`, so the display's field of view is shown in its place.")
    elif "fov" in first:
        return column("fov")
    elif "fl_y" in first and "h" in first:
        return _fov_of_focal_length(column("fl_y") / column("h"))
    elif "camera_angle_y" in first:
        return np.degrees(column("camera_angle_y"))
    elif "camera_angle_x" in first:
        if first.get("w") and first.get("h"):
            options = options.model_copy(update={"aspect": first["w"] / first["h"]})
        return vertical_fov_deg(np.degrees(column("camera_angle_x")), options, notes)
    return None


def _fov_of_focal_length(heights: Array) -> Array:
    """The vertical field of view in degrees, from a focal length in picture heights."""
    fov_deg: Array = np.degrees(2 * np.arctan2(0.5, heights))
    return fov_deg


def _in_order_of(names: list[str], poses: FilePoses) -> FilePoses:
    """Sort poses by the names of their images, in which 9 comes before 10."""
    pieces = [re.split(r"(\d{1,30})", name) for name in names]
    keys = [[int(piece) if i % 2 else piece for i, piece in enumerate(one)] for one in pieces]
    order = sorted(range(len(names)), key=keys.__getitem__)
    poses.positions, poses.rotations = poses.positions[order], poses.rotations[order]
    poses.fov_deg = None if poses.fov_deg is None else poses.fov_deg[order]
    place = poses.place
    poses.place = lambda index: place(order[index])
    poses.facts |= {"first_image": names[order[0]], "last_image": names[order[-1]]}
    steps = np.diff([float(pieces[i][-2]) for i in order if len(pieces[i]) > 1])
    if len(odd := np.flatnonzero(steps != steps[:1])) and len(steps) == len(order) - 1:
        before, after = (names[i] for i in order[odd[0] : odd[0] + 2])
        poses.notes.append(
            f"The images are not evenly numbered (`{after}` follows `{before}`), but are played "
            "at a steady rate. The camera jumps where one is missing."
        )
    return poses


def too_short(path: Path) -> UserError:
    """The error for a file with fewer than two poses."""
    remedy = "Check `format`, or export more of it."
    return UserError("a path needs at least two poses", place=str(path), remedy=remedy)


def _lines(text: str) -> Iterator[_Line]:
    """The lines that hold data. Spaces separate their fields, or else commas do."""
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.split()
        if len(fields) == 1 or ", " in line:
            fields = [field.strip() for field in line.strip(" ,").split(",")]
        if any(fields) and not fields[0].startswith("#"):
            yield number, fields


def _file_lines(path: Path) -> list[_Line]:
    return list(_lines(read_text(path, LIMIT_MB)))


def _named_numbers(table: FileTable, stems: Sequence[str]) -> tuple[Array, RowPlace]:
    """The columns whose headers hold these stems, as rows of numbers."""
    names = [next((c for c in table.columns if loose(stem) in loose(c)), stem) for stem in stems]
    rows = np.array([table.numbers(name) for name in names], float).T
    for row, column in np.argwhere(np.isnan(rows))[:1]:
        place, remedy = table.place(row, names[column]), "Fill it in, or remove the row."
        raise UserError("this cell holds no number", place=place, remedy=remedy)
    if len(rows) < 2:
        raise too_short(table.path)
    return rows, table.place


def _numbers(
    path: Path, lines: list[_Line], widths: Sequence[int], meaning: str
) -> tuple[Array, RowPlace]:
    """The lines as rows of numbers. All must have the same one of these widths."""
    for number, fields in lines:
        width = len(lines[0][1]) if len(lines[0][1]) in widths else widths[0]
        odd = next((field for field in fields if not _NUMBER.fullmatch(field)), None)
        if odd is not None or len(fields) != width:
            raise UserError(
                f"this line has {len(fields)} numbers, not {width}"
                if odd is None
                else f"`{odd[:60]}` is not a number",
                place=f"{path}:{number}",
                remedy=f"Check `format`. A line should hold: {meaning}.",
            )
    if len(lines) < 2:
        raise too_short(path)
    rows = np.array([fields for _, fields in lines], float)
    for row, column in np.argwhere(np.abs(rows) > LIMIT_NUMBER)[:1]:
        number, fields = lines[row]
        message = f"`{fields[column][:60]}` is beyond {LIMIT_NUMBER:g}"
        raise UserError(message, place=f"{path}:{number}", remedy="Mend it, or remove the line.")
    return rows, lambda row: f"{path}:{lines[row][0]}"
