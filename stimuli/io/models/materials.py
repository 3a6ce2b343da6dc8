"""The types and helpers that the OBJ and glTF readers share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from camstudy.core.errors import UserError
from camstudy.stimuli.geometry.model import Floats, Wrap

LIMIT_MB = 500
"""The largest size of a model file, and of each file that it names."""

Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Material:
    """The properties of a material that the renderer uses."""

    name: str = ""
    color: tuple[float, ...] = (0.8, 0.8, 0.8, 1.0)
    image: Path | bytes | None = None
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    uv_set: int = 0
    """Which of a surface's sets of texture coordinates the image uses."""
    uv_matrix: tuple[tuple[float, float, float], ...] = ((1, 0, 0), (0, 1, 0))
    alpha: str = "MASK"
    """As in glTF: ``OPAQUE``, ``MASK`` or ``BLEND``."""
    cutoff: float = 0.5
    """With ``MASK``, the opacity below which the image is cut out."""
    two_sided: bool = True
    lit: bool = True


class Surface(NamedTuple):
    """Triangles of one material, in the file's units and axes. None means the file gives none."""

    positions: Floats
    faces: Indices
    normals: Floats | None
    uv: Floats | None
    colors: Floats | None
    material: Material | None
    places: Floats = np.eye(4)[None]
    """One 4×4 transform for each copy that is drawn."""


@dataclass
class Source:
    """A model file whose materials are read. Its geometry is read by calling ``surfaces``."""

    surfaces: Callable[[], Iterable[Surface]]
    materials: int
    side_files: set[Path]
    notes: list[str]
    """Sentences on what is not shown, or was assumed. Reading the surfaces may add more."""


@contextmanager
def explained(path: Path, remedy: str) -> Iterator[None]:
    """Turn any exception into a ``UserError``, since a damaged file can cause almost any."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        reason = f"`{error.args[0]}` is missing" if isinstance(error, KeyError) else str(error)
        raise UserError(
            f"cannot read it as {path.suffix}: {reason or 'its parts do not fit together'}",
            place=str(path),
            remedy=remedy,
        ) from None


def side_file(name: str, owner: Path) -> Path:
    """Find a file that the model ``owner`` refers to.

    Exporters often write a path of their own machine, so leading folders and case may differ.
    """
    parts = name.strip().strip('"').replace("\\", "/").split("/")
    for first in range(len(parts)):
        found = owner.parent
        for part in parts[first:]:
            found = _child(found, part)
        if found.is_file():
            return found
    raise UserError(
        f"it needs the file `{name}`, which is missing",
        place=str(owner),
        remedy="Put that file beside it, or export the model as one .glb file.",
    )


def _child(folder: Path, name: str) -> Path:
    if name == "..":
        return folder.parent
    if not folder.is_dir():
        return folder / name
    # Compared as text, because Windows's paths are equal whatever their case.
    alike = sorted(p.name for p in folder.iterdir() if p.name.casefold() == name.casefold())
    return folder / (alike[0] if alike and name not in alike else name)
