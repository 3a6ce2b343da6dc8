"""Keeps meshes that take seconds to build on disk, so that the next start only reads them."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import PIL

from camstudy.core import stream
from camstudy.core.cache import cache_folder, code_hash
from camstudy.core.files import write_atomic
from camstudy.stimuli import pose
from camstudy.stimuli.geometry.model import Mesh, Texture

_BY_VERTEX = ("vertices", "normals", "colors", "uv")


def remembered_meshes(name: str, package: Path, build: Callable[[], list[Mesh]]) -> list[Mesh]:
    """Return what ``build`` gives, from the cache if the same code has built it before.

    ``package`` is the folder of the code that builds them. A change to it, to the geometry or to
    the libraries beneath builds them anew, as does a damaged or missing file.
    """
    path = cache_folder() / "meshes" / f"{name}.npz"
    sources = [*package.glob("*.py"), *Path(__file__).parent.glob("*.py")]
    sources += [Path(str(module.__file__)) for module in (stream, pose)]
    key = f"{np.__version__} {PIL.__version__} {code_hash(sources)}"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), path.open("rb") as file:
        arrays = np.load(file)
        if arrays["key"] == key:
            return _unpacked(arrays)
    meshes = build()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(packed := io.BytesIO(), key=key, allow_pickle=False, **_packed(meshes))
        write_atomic(path, packed.getvalue())
    return meshes


def _packed(meshes: Sequence[Mesh]) -> dict[str, np.ndarray]:
    """A few large arrays, which load far sooner than five for each mesh."""
    textures = list(dict.fromkeys(mesh.texture for mesh in meshes if mesh.texture))
    arrays = {x: np.concatenate([getattr(m, x) for m in meshes]) for x in (*_BY_VERTEX, "faces")}
    arrays["meshes"] = np.array(
        [
            (len(m.vertices), len(m.faces), [None, *textures].index(m.texture), m.lit, m.blend)
            for m in meshes
        ]
    )
    arrays["repeats"] = np.array([texture.repeat for texture in textures])
    arrays["wraps"] = np.array([texture.wrap or ("", "") for texture in textures])
    return arrays | {f"pixels{i}": texture.pixels for i, texture in enumerate(textures)}


def _unpacked(arrays: np.lib.npyio.NpzFile) -> list[Mesh]:
    looks = zip(arrays["repeats"].tolist(), arrays["wraps"].tolist(), strict=True)
    textures = [None] + [
        Texture(arrays[f"pixels{i}"], repeat, tuple(wrap) if wrap[0] else None)
        for i, (repeat, wrap) in enumerate(looks)
    ]
    rows = arrays["meshes"]
    split = {x: np.split(arrays[x], rows[:-1, 0].cumsum()) for x in _BY_VERTEX}
    split["faces"] = np.split(arrays["faces"], rows[:-1, 1].cumsum())
    return [
        Mesh(
            **{name: pieces[i] for name, pieces in split.items()},
            texture=textures[texture],
            lit=bool(lit),
            blend=bool(blend),
        )
        for i, (_, _, texture, lit, blend) in enumerate(rows)
    ]
