"""The parameters that name a user's 3D model. Importing this does not load NumPy."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from camstudy.core.errors import UserError
from camstudy.core.files import missing_file
from camstudy.core.params import InputFile, Params, files_of, mistake

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.ground import Ground
    from camstudy.stimuli.geometry.model import Floats, Mesh
    from camstudy.stimuli.io.models.importing import ImportedModel

SUFFIXES = (".glb", ".gltf", ".obj")
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
UP = {"y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)), "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1))}


class ModelFile(Params):
    """A glTF, GLB or OBJ file, and how to put it in the world."""

    file: InputFile = Field(description="A .glb, .gltf or .obj file.")
    units: Literal["m", "cm", "mm", "in", "ft"] = Field(
        "m", description="The file's unit of length."
    )
    scale: float = Field(1.0, gt=0, description="Enlarges the model, after the change of units.")
    up: Literal["y", "z"] = Field(
        "y",
        description="The file's up axis. With `y`, its (x, y, z) is the world's (x, −z, y), "
        "which gives back Blender's coordinates.",
    )

    @field_validator("file")
    @classmethod
    def _with_side_files(cls, file: Path, info: ValidationInfo) -> Path:
        if file.suffix.lower() not in SUFFIXES:
            raise mistake(f"`{file.name}` is not a .glb, .gltf or .obj file", "Export it as .glb.")
        try:
            for side in _side_files(file, _stamp(file)):
                files_of(info).add(side)
        except UserError as error:
            raise mistake(f"{error.place}: {error.message}", error.remedy) from None
        return file

    def meshes(self) -> tuple[Mesh, ...]:
        """The model's meshes, in world coordinates and metres."""
        parts = _model(*self._key()).parts
        return tuple(mesh.two_sided() if both else mesh for mesh, both in parts)

    def warnings(self) -> list[str]:
        """What in the file is not shown, or was assumed, for ``check``."""
        return [f"{self.file}: {note}" for note in _model(*self._key()).notes]

    def triangles(self) -> Floats:
        """The corners of every triangle in world metres, with shape (triangles, 3, 3)."""
        return _triangles(*self._key())

    def ground(self, below_m: float | None = None) -> Ground:
        """The surface that can be walked on."""
        return _ground(self._key(), below_m)

    def _key(self) -> _Key:
        return _key(self.file, METRES[self.units] * self.scale, self.up)


_Key = tuple[Path, object, float, str]
_NEAR_M = 0.01


def describe(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """How a model is read, as JSON data. It takes the overrides ``unit_m`` and ``up``."""
    import numpy as np

    from camstudy.stimuli.geometry.ground import Ground

    given: dict[str, Any] = {"unit_m": 1.0, "up": "y"} | dict(overrides or {})
    if not path.is_file():
        raise missing_file(path)
    if given["up"] not in UP or not 0 < given["unit_m"] <= 1e6:
        message = "a model's up axis is y or z, and its unit is above 0 and at most 1,000 km"
        raise UserError(message, place=str(path))
    key = _key(path, given["unit_m"], given["up"])
    model, triangles = _model(*key), _triangles(*key)
    sides = triangles[:, 1:] - triangles[:, :1]
    textures = {mesh.texture: None for mesh, _ in model.parts}
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    plan = triangles[..., :2]
    at_origin = ((plan.min(axis=1) <= _NEAR_M) & (plan.max(axis=1) >= -_NEAR_M)).all(axis=1)
    return {
        "format": path.suffix.lower().lstrip("."),
        "unit_m": given["unit_m"],
        "up": given["up"],
        "triangles": len(triangles),
        "materials": model.materials,
        "textures": sorted(f"{t.pixels.shape[1]}x{t.pixels.shape[0]}" for t in textures if t),
        "low_m": (low.round(6) + 0).tolist(),
        "high_m": (high.round(6) + 0).tolist(),
        "size_m": (high - low).round(6).tolist(),
        "area_m2": round(
            float(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2), 6
        ),
        "ground_at_origin_m": Ground(triangles[at_origin]).height_m(0.0, 0.0),
        "side_files": sorted(side.name for side in _side_files(path, _stamp(path))),
        "notes": list(model.notes),
    }


def _key(path: Path, metres: float, up: str) -> _Key:
    """The cache key of a loaded model. It changes when any of the model's files does."""
    files = [path, *sorted(_side_files(path, _stamp(path)))]
    return path, tuple(map(_stamp, files)), metres, up


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=64)
def _side_files(path: Path, stamp: object) -> set[Path]:
    from camstudy.stimuli.io.models.importing import open_source

    return open_source(path).side_files


@lru_cache(maxsize=6)
def _model(path: Path, stamp: object, metres: float, up: str) -> ImportedModel:
    from camstudy.stimuli.io.models.importing import read_model

    matrix = [[metres * value for value in row] for row in UP[up]]
    model = read_model(path)
    return model._replace(parts=[(mesh.transformed(matrix), both) for mesh, both in model.parts])


def _triangles(*key: Any) -> Floats:
    import numpy as np

    return np.concatenate([mesh.triangles for mesh, _ in _model(*key).parts])


@lru_cache(maxsize=6)
def _ground(key: _Key, below_m: float | None) -> Ground:
    from camstudy.stimuli.geometry.ground import Ground

    return Ground(_triangles(*key), below_m)
