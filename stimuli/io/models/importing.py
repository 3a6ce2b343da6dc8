"""Turns a model file into meshes."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from camstudy.core.errors import UserError
from camstudy.stimuli.geometry.model import Mesh, Texture, Wrap
from camstudy.stimuli.io.images import decode_image, read_image
from camstudy.stimuli.io.models.gltf import open_gltf
from camstudy.stimuli.io.models.materials import Material, Source, Surface, explained
from camstudy.stimuli.io.models.wavefront import open_obj

LIMIT_TRIANGLES = 2_000_000
_REMEDY = "Export the model again, as glTF 2.0 or OBJ."


class ImportedModel(NamedTuple):
    """What was read from a model file."""

    parts: list[tuple[Mesh, bool]]
    """Each object's mesh, and whether it is two-sided."""
    materials: int
    notes: list[str]


def open_source(path: Path) -> Source:
    """A model's materials and side files, without reading its geometry."""
    with explained(path, _REMEDY):
        return open_obj(path) if path.suffix.lower() == ".obj" else open_gltf(path)


def read_model(path: Path) -> ImportedModel:
    """A model's meshes, in the file's own units and axes."""
    source, texture_of = open_source(path), cache(partial(_texture, path))
    parts, triangles = [], 0
    with explained(path, _REMEDY):
        for surface in (one for one in source.surfaces() if len(one.faces)):
            triangles += len(surface.faces) * len(surface.places)
            if triangles > LIMIT_TRIANGLES:
                raise UserError(
                    f"the model has at least {triangles:,} triangles, "
                    f"over the limit of {LIMIT_TRIANGLES:,}",
                    place=str(path),
                    remedy="Decimate it, or export only what will be seen.",
                )
            material, texture = surface.material or Material(), None
            if material.image is not None and surface.uv is None:
                source.notes.append(
                    f"Not shown: the texture of the material `{material.name}`, "
                    "on faces that have no texture coordinates."
                )
            elif material.image is not None:
                texture = texture_of(material.image, material.wrap, *_cut_out(material))
            mesh = _mesh(surface, material, texture)
            parts += [(mesh.transformed(place), material.two_sided) for place in surface.places]
        if not all(np.isfinite(mesh.vertices).all() for mesh, _ in parts):
            raise ValueError("some of its positions are not finite")
    if not parts:
        remedy = "Export the objects as meshes, not as points, lines or curves."
        raise UserError("the model has no triangles", place=str(path), remedy=remedy)
    return ImportedModel(parts, source.materials, list(dict.fromkeys(source.notes)))


def _mesh(surface: Surface, material: Material, texture: Texture | None) -> Mesh:
    uv, count = surface.uv, len(surface.positions)
    if any(a is not None and len(a) != count for a in (uv, surface.normals, surface.colors)):
        raise ValueError("the arrays of one mesh differ in length")
    if not 0 <= surface.faces.min() <= surface.faces.max() < count:
        raise ValueError("a triangle names a vertex that is not there")
    if uv is not None:
        uv = np.column_stack([uv, np.ones(count)]) @ np.array(material.uv_matrix).T
    mesh = Mesh.of(surface.positions, surface.faces, normals=surface.normals, uv=uv)
    colors = mesh.colors * (material.color if surface.material or surface.colors is None else 1)
    if surface.colors is not None:
        colors[:, : surface.colors.shape[1]] *= surface.colors
    blend = material.alpha == "BLEND"
    mesh = replace(mesh, colors=colors, texture=texture, lit=material.lit, blend=blend)
    return mesh.faceted() if surface.normals is None else mesh


def _cut_out(material: Material) -> tuple[bool, float]:
    """Whether an image's opacity counts, and the factor that moves its cutoff to one half."""
    if material.alpha == "MASK":
        return material.cutoff > 0, 0.5 / (material.cutoff or 0.5)
    return material.alpha == "BLEND", 1.0


def _texture(
    path: Path, image: Path | bytes, wrap: tuple[Wrap, Wrap], see_through: bool, factor: float
) -> Texture:
    inner = f"{path}, a texture inside it"
    pixels = read_image(image) if isinstance(image, Path) else decode_image(image, inner)
    if factor != 1:
        opacity = np.minimum(pixels[..., 3:] * factor, 255).round().astype(np.uint8)
        pixels = np.concatenate([pixels[..., :3], opacity], axis=-1)
    return Texture(pixels if see_through else pixels[..., :3], wrap != ("clamp", "clamp"), wrap)
