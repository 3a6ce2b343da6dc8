"""Read a recorded camera path of any format, and convert it to the world frame."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from camstudy.core.errors import UserError
from camstudy.core.params import validate
from camstudy.stimuli.io.motion import path_formats
from camstudy.stimuli.io.motion.conventions import CONVENTIONS, Preset
from camstudy.stimuli.io.motion.gltf_camera import open_gltf_file, read_gltf_camera
from camstudy.stimuli.io.motion.path_tables import has_path_columns, read_path_table
from camstudy.stimuli.io.motion.poses import FilePoses, Format, PathOptions
from camstudy.stimuli.io.motion.track import Array, Track, quaternions_of

ASSUMED_HZ = 30
"""The rate at which ``inspect`` describes a path with no times. A protocol must give its own."""
STEEP_DEG = 70
"""A view that begins or mostly stays this far from level suggests wrong axes."""
LIMIT_M = 1e8
_SAME_TIME_S = 1e-12

_READERS: dict[Format, Callable[[Path, PathOptions], FilePoses]] = {
    "table": read_path_table,
    "tum": read_path_table,
    "kitti": path_formats.read_kitti,
    "euroc": path_formats.read_euroc,
    "colmap": path_formats.read_colmap,
    "nerf": path_formats.read_nerf,
    "realestate10k": path_formats.read_realestate10k,
    "chan": path_formats.read_chan,
    "gltf": read_gltf_camera,
}
_ONLY_FOR: dict[str, tuple[Format, ...]] = {
    "columns": ("table", "tum"),
    "sheet": ("table", "tum"),
    "angles": ("table", "tum", "chan"),
    "rotation_order": ("table", "chan"),
    "node": ("gltf",),
    "animation": ("gltf",),
}
_RECONSTRUCTED = ("colmap", "nerf", "realestate10k")
"""Formats whose poses are mostly worked out from pictures, which show no absolute size."""
_SMALL_UNITS = {"milliseconds": "0.001", "microseconds": "0.000001", "nanoseconds": "0.000000001"}


@dataclass(frozen=True)
class CameraPath:
    """A path in the world frame."""

    track: Track
    covered_m: Array
    """Horizontal distance along the path, at each of the track's times."""
    fov_deg: Array | None
    """The vertical field of view at each of the track's times, if the file's is played."""
    axes_known: bool
    """False if neither the options nor the file say which program's axes it uses."""
    rate_known: bool
    """False if the file has no times and the options give no rate."""
    reading: dict[str, Any]
    """How the file was read."""


def read_path(path: Path, options: PathOptions) -> CameraPath:
    """Read a camera path from a file. The result is cached until the file changes."""
    given = options.model_dump_json(include=set(PathOptions.model_fields))
    return _read(path, tuple(map(_stamp, [path, *side_files(path, options)])), given)


def side_files(path: Path, options: PathOptions) -> list[Path]:
    """The other files that hold a path's data, which only glTF has."""
    is_gltf = options.format == "gltf" or path.suffix.lower() in (".gltf", ".glb")
    return _buffers(path, _stamp(path)) if is_gltf else []


def describe(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """How a camera path is read, as JSON data."""
    return dict(read_path(path, validate(PathOptions, overrides or {})).reading)


def looks_like_path(path: Path) -> bool:
    """Whether a file is a camera path. A glTF file that also has meshes counts as a model."""
    name = path_formats.guess_format(path)
    if name == "gltf":
        try:
            header = open_gltf_file(path).header
        except UserError:
            return False
        return bool(header.get("cameras")) and not header.get("meshes")
    return name != "table" or has_path_columns(path)


def time_unit_advice(step_s: float) -> str:
    """Name the small unit of time, if any, in which this is a usual step between rows."""
    for name, unit_s in _SMALL_UNITS.items():
        if 1 <= step_s * float(unit_s) * 1000 < 1000:
            return f"If its times are in {name}, give `time_unit_s: {unit_s}`."
    return ""


def _stamp(path: Path) -> tuple[int, int] | None:
    stat = path.stat() if path.exists() else None
    return stat and (stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=32)
def _buffers(path: Path, _version: object) -> list[Path]:
    return sorted(open_gltf_file(path).side_files)


@lru_cache(maxsize=32)
def _read(path: Path, _version: object, given: str) -> CameraPath:
    options = PathOptions.model_validate_json(given)
    name = options.format or ("table" if options.columns else path_formats.guess_format(path))
    for option, formats in _ONLY_FOR.items():
        if getattr(options, option) and name not in formats:
            message = f"`{option}` does not apply to a file of the format `{name}`"
            raise UserError(message, place=str(path), remedy="Leave it out, or check `format`.")
    poses = _READERS[name](path, options)
    if len(poses.positions) < 2:
        raise path_formats.too_short(path)
    axes = options.axes or poses.axes or "camstudy"
    rate_known = bool(options.rate_hz or (poses.times is not None and poses.time_unit_s))
    unit_m = options.unit_m or poses.unit_m
    times_s, positions_m = _times_s(poses, options), poses.positions * unit_m
    if (odd := ~(np.abs(positions_m) < LIMIT_M).all(axis=1) | ~np.isfinite(times_s)).any():
        message = f"this pose is over {LIMIT_M / 1000:,.0f} km away, or its time is not finite"
        raise UserError(message, place=poses.place(int(odd.argmax())), remedy="Check its numbers.")
    keep = _distinct(times_s, poses)
    times_s, positions_m = times_s[keep], CONVENTIONS[axes].positions(positions_m[keep])
    quaternions = quaternions_of(CONVENTIONS[axes].rotations(poses.rotations[keep]))
    track = Track(times_s, positions_m, quaternions, options.interpolation)
    fov_deg = _fov_deg(path, poses, options)
    steps_m, step_s = np.diff(positions_m, axis=0), float(np.median(np.diff(times_s)))
    covered_m = np.r_[0.0, np.cumsum(np.linalg.norm(steps_m[:, :2], axis=1))]

    notes = poses.notes
    if not options.axes:
        unknown = "Nothing says whose axes these are, so camstudy's were assumed."
        notes += _steep_view(poses.rotations, axes) if poses.axes else [unknown]
    if not rate_known:
        notes.append(
            f"It has no times, so {ASSUMED_HZ} poses a second were assumed: give `rate_hz`."
        )
    if name in _RECONSTRUCTED and not options.unit_m:
        notes.append("This format has no fixed scale, so a unit was taken as 1 m: give `unit_m`.")
    if name in ("table", "tum") and step_s > 5 and not (options.time_unit_s or options.rate_hz):
        notes.append(f"Its rows are {step_s:,.0f} s apart. {time_unit_advice(step_s)}".strip())
    reading = {
        "format": name,
        "rows": len(poses.positions),
        "duration_s": track.duration_s,
        "rate_hz": 1 / step_s,
        **poses.facts,
        "axes": axes,
        "unit_m": float(np.ravel(unit_m)[0]),
        "length_m": float(np.linalg.norm(steps_m, axis=1).sum()),
        "horizontal_length_m": float(covered_m[-1]),
        "first_pose": track.pose(0.0)._asdict(),
        "last_pose": track.pose(track.duration_s)._asdict(),
    }
    if fov_deg is not None:
        fov_deg = fov_deg[keep]
        reading |= {"first_fov_deg": float(fov_deg[0]), "last_fov_deg": float(fov_deg[-1])}
    axes_known = bool(options.axes or poses.axes)
    return CameraPath(track, covered_m, fov_deg, axes_known, rate_known, reading | {"notes": notes})


def _times_s(poses: FilePoses, options: PathOptions) -> Array:
    rate_hz = options.rate_hz or ASSUMED_HZ
    if poses.times is None or (options.rate_hz and poses.time_unit_s):
        return np.arange(len(poses.positions), dtype=float) / rate_hz
    since = poses.times - float(poses.times[0])
    return (
        since * (options.time_unit_s or poses.time_unit_s) if poses.time_unit_s else since / rate_hz
    )


def _distinct(times_s: Array, poses: FilePoses) -> Any:
    """A mask that drops rows with a repeated time, which trackers occasionally write."""
    steps_s = np.diff(times_s)
    repeated = steps_s < _SAME_TIME_S
    if (steps_s < 0).any():
        raise UserError(
            "time runs backwards here",
            place=poses.place(int(np.argmax(steps_s < 0)) + 1),
            remedy="Keep one recording in each file, in the order of time.",
        )
    if repeated.mean() > 0.1:
        raise UserError(
            "many rows repeat a time",
            place=poses.place(int(repeated.argmax()) + 1),
            remedy="Export times with more decimals, or give `rate_hz`.",
        )
    if repeated.any():
        poses.notes.append(f"Rows left out for repeating a time: {repeated.sum()}.")
    return np.r_[True, ~repeated]


def _fov_deg(path: Path, poses: FilePoses, options: PathOptions) -> Array | None:
    """The field of view to play, or None for the display's."""
    if options.lens == "display":
        return None
    if poses.fov_deg is None:
        error = UserError("it holds no field of view", place=str(path), remedy="Leave `lens` out.")
    elif (odd := ~((poses.fov_deg > 0) & (poses.fov_deg < 170))).any():
        message = f"the field of view is {poses.fov_deg[odd][0]:.4g}°, not between 0° and 170°"
        place = poses.place(int(odd.argmax()))
        error = UserError(message, place=place, remedy="Correct it, or give `lens: display`.")
        poses.notes.append(f"{place}: {message}, so the display's is shown throughout.")
    else:
        return poses.fov_deg
    if options.lens == "file":
        raise error
    return None


def _steep_view(rotations: Array, axes: Preset) -> list[str]:
    """Warn if the axes that a format implies make the camera face the sky or the ground."""

    def rise(preset: Preset) -> float:
        sines = CONVENTIONS[preset].rotations(rotations)[:, 2, 0]
        return float(max(sines[0], np.median(sines), key=abs))

    def uprightness(preset: Preset) -> float:
        return float(CONVENTIONS[preset].rotations(rotations)[:, 2, 2].mean())

    if axes == "camstudy" or abs(rise(axes)) < np.sin(np.radians(STEEP_DEG)):
        return []
    alike = [name for name, one in CONVENTIONS.items() if one.camera == CONVENTIONS[axes].camera]
    best = max(alike, key=uprightness)
    other = f", and `axes: {best}` would make it more level" if best != axes else ""
    way = "up" if rise(axes) > 0 else "down"
    return [f"The camera looks straight {way}{other}. If that is meant, give `axes: {axes}`."]
