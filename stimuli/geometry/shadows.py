"""Shadows as soft, dark patches that lie on the ground. They cost nothing to compute per frame."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from camstudy.stimuli.geometry.model import SUN, Mesh, Texture
from camstudy.stimuli.geometry.shapes import quad
from camstudy.stimuli.pose import Vec3

LIFT_M = 0.004
"""How far a shadow floats above its ground."""


def contact_shadow(radius_m: float, radius_y_m: float | None = None, strength: float = 0.5) -> Mesh:
    """A round patch centred on the origin, darkest in the middle."""
    x, y = radius_m, radius_m if radius_y_m is None else radius_y_m
    patch = quad((-x, -y, LIFT_M), (2 * x, 0, 0), (0, 2 * y, 0), (0, 0, 0, strength), (4, 4))
    return replace(patch, texture=_blob(), lit=False, blend=True)


def cast_shadow(
    meshes: Iterable[Mesh],
    towards: Vec3 = SUN,
    floor_m: float = 0.0,
    strength: float = 0.35,
    blur_m: float = 0.05,
    size: int = 256,
    cells: int = 8,
) -> Mesh:
    """The shadow that meshes throw on a level floor, from a light in the direction ``towards``."""
    from PIL import Image, ImageDraw, ImageFilter

    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    heights = np.maximum(triangles[..., 2:] - floor_m, 0)
    flat = triangles[..., :2] - heights * np.array(towards[:2]) / towards[2]
    low, high = flat.min(axis=(0, 1)), flat.max(axis=(0, 1))
    margin = 3 * blur_m + 2 * (high - low).max() / size
    low, extent = low - margin, high - low + 2 * margin
    per_m = size / float(extent.max())
    width, height = np.maximum(np.round(extent * per_m), 1).astype(int).tolist()
    mask = Image.new("L", (width, height))
    pen = ImageDraw.Draw(mask)
    for corners in ((flat - low) * (width, height) / extent).reshape(-1, 6).tolist():
        pen.polygon(corners, fill=255)
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[..., 3] = np.asarray(mask.filter(ImageFilter.GaussianBlur(blur_m * per_m + 0.5)))[::-1]
    edges = (extent[0], 0, 0), (0, extent[1], 0)
    patch = quad((*low, floor_m + LIFT_M), *edges, (0, 0, 0, strength), (cells, cells))
    # Clear parts are left out, since a software renderer pays for every pixel that it blends.
    shaded = Image.fromarray(255 * (pixels[::-1, :, 3] > 3).astype(np.float32))
    kept = np.asarray(shaded.resize((cells, cells), Image.Resampling.BOX)).ravel().repeat(2) > 0
    texture = Texture(pixels, repeat=False)
    return replace(patch, faces=patch.faces[kept], texture=texture, lit=False, blend=True)


@cache
def _blob() -> Texture:
    axis = np.linspace(-1, 1, 64)
    inside = np.clip((1 - np.hypot(axis[:, None], axis[None, :])) / 0.8, 0, 1)
    pixels = np.zeros((64, 64, 4), np.uint8)
    pixels[..., 3] = 255 * inside * inside * (3 - 2 * inside)
    return Texture(pixels, repeat=False)
