"""Ground, mountains, trees and other scenery for the tracking sets, built at the origin."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from camstudy.core.stream import Stream
from camstudy.stimuli.geometry.model import Color, Mesh, Texture, join, rgba
from camstudy.stimuli.geometry.shadows import contact_shadow
from camstudy.stimuli.geometry.shapes import (
    block,
    box,
    capsule,
    cone,
    cylinder,
    height_field,
    lathe,
    rod,
    sphere,
    surface,
)
from camstudy.stimuli.geometry.textures import noise, ramp, scatter

HORIZON_M = 900.0


def plain(texture: Texture, tile_m: float, z_m: float = 0.0, shade: float = 0.2) -> Mesh:
    """Level ground out to the horizon, with broad patches of light and shade to hide its tiles."""
    steps = np.sinh(np.linspace(-5.5, 5.5, 33)) * HORIZON_M / math.sinh(5.5)
    ground = height_field(z_m, steps, steps).textured(texture, tile_m)
    return ground.tinted(1 + shade * (scatter((len(ground.vertices),), "plain") - 0.5))


def mountains(radius_m: float, height_m: float, colors: Sequence[Color], seed: str) -> Mesh:
    """A ring of peaks, coloured from foot to summit."""
    around = np.linspace(math.tau, 0, 97)
    rough = 1 - np.abs(2 * noise(96, 11, 4, seed) - 1)
    rough = np.column_stack([rough, rough[:, :1]])[:12:2]
    rise = np.array([0.0, 0.22, 0.5, 0.8, 1.0, 0.6])[:, None] * (0.3 + 0.7 * rough**2.5)
    reach = radius_m * np.linspace(1, 1.45, 6)[:, None]
    grid = np.stack([reach * np.cos(around), reach * np.sin(around), rise * height_m - 1], axis=-1)
    ring = surface(grid)
    return ring.tinted(ramp(rise.ravel() / rise.max(), colors)).faceted()


def clouds(seed: str, count: int = 16) -> list[Mesh]:
    """Fair-weather clouds all round the sky."""
    random, puff, meshes = Stream(seed, "clouds"), sphere(1, "#ffffff", 10), []
    puff = puff.tinted(0.93 + 0.07 * puff.vertices[:, 2]).unlit()
    for n in range(count):
        size, heading = random.uniform(14, 26), 360 * (n + random.uniform()) / count
        heap = join(
            puff.scaled(r, 1.3 * r, 0.5 * r).moved(random.uniform(-0.3, 0.3), 0.8 * k, 0.3 * r)
            for k in (-2, -1, 0, 1, 2)
            for r in [random.uniform(0.85, 1.25) - 0.22 * abs(k)]
        )
        meshes.append(heap.scaled(size).moved(480, 0, random.uniform(95, 260)).turned(heading))
    return meshes


def strewn(
    things: Sequence[Mesh],
    count: int,
    area_m: tuple[float, float, float, float],
    clear: Callable[[float, float], bool],
    sizes: tuple[float, float] = (0.75, 1.35),
    shadow_m: float = 0.0,
) -> list[Mesh]:
    """Scatter seeded copies of ``things``, except where ``clear(x, y)`` is true.

    ``area_m`` is (least x, greatest x, least y, greatest y).
    """
    random, meshes = Stream("strewn", count, area_m), []
    for _ in range(count):
        x, y = random.uniform(*area_m[:2]), random.uniform(*area_m[2:])
        size, heading = random.uniform(*sizes), random.uniform(0, 360)
        shade = random.uniform(0.85, 1.1)
        thing = random.choice(things)
        if not clear(x, y):
            shaded = thing.tinted([[shade, shade, shade]])
            meshes.append(shaded.scaled(size).turned(heading).moved(x, y))
            meshes += [contact_shadow(shadow_m * size).moved(x, y)] if shadow_m else []
    return meshes


def pine(color: Color = "#2f6238") -> Mesh:
    """A conifer 7 m high."""
    tiers = [
        cone(1.9 - 0.4 * n, 2.6 - 0.15 * n, color, 7).moved(z_m=1.1 + 1.25 * n) for n in range(4)
    ]
    turned = [tier.turned(25 * n) for n, tier in enumerate(tiers)]
    return join([cylinder(0.2, 1.3, "#5c412b", 5), *turned]).faceted()


def tree(color: Color) -> Mesh:
    """A broad tree 5.5 m high."""
    crowns = [
        (0, 0, 4.1, 1.55),
        (1.1, 0.4, 3.2, 1.15),
        (-0.8, 0.9, 3.3, 1.1),
        (-0.3, -1.1, 3.1, 1.2),
    ]
    trunk = lathe([(0.3, 0), (0.18, 0.6), (0.14, 3)], "#5f4630", 6)
    return join([trunk, *(sphere(r, color, 7).moved(x, y, z) for x, y, z, r in crowns)]).faceted()


def rock(color: Color) -> Mesh:
    """A boulder about a metre across."""
    return sphere(0.5, color, 6).turned(10, 25, 40).scaled(1.25, 0.9, 0.7).moved(z_m=0.12).faceted()


def striped(solid: Mesh, count: int, *colors: Color) -> Mesh:
    """Paint a solid of revolution in ``count`` vertical stripes."""
    order = solid.faces.ravel()
    centres = solid.triangles.mean(axis=1)
    stripe = np.floor(np.arctan2(centres[:, 1], centres[:, 0]) / math.tau * count).astype(int)
    paints = np.array([rgba(color)[:3] for color in colors])[stripe % len(colors)]
    apart = Mesh.of(solid.vertices[order], np.arange(len(order)), normals=solid.normals[order])
    return apart.tinted(np.repeat(paints, 3, axis=0))


def robot(color: Color, glow: Color) -> list[Mesh]:
    """A hovering robot about 1 m tall, centred on its chest and facing +X."""
    dark = "#2c2f36"
    body = [(0.05, -0.42), (0.16, -0.3), (0.27, 0.0), (0.29, 0.14), (0.2, 0.22), (0, 0.22)]
    meshes = [
        lathe(body, color, 10).scaled(0.8, 1, 1).faceted(),
        sphere(0.15, "#d7dae0", 12).moved(z_m=0.32),
        box((0.1, 0.21, 0.075), dark).moved(0.1, 0, 0.33),
        rod((0.2, 0, 0), (0.225, 0, 0), 0.085, dark),
        rod((0.2, 0, 0), (0.23, 0, 0), 0.055, glow).unlit(),
        cone(0.07, 0.28, glow, 8).turned(pitch_deg=180).moved(z_m=-0.42).unlit(),
    ]
    for side in (-1, 1):
        meshes += [
            box((0.02, 0.055, 0.028), glow).moved(0.147, 0.05 * side, 0.33).unlit(),
            sphere(0.11, dark, 10).moved(0, 0.33 * side, 0.12),
            capsule((0, 0.36 * side, 0.1), (0.02, 0.43 * side, -0.15), 0.05, "#d7dae0", 8),
            rod((-0.06, 0.43 * side, -0.17), (0.27, 0.43 * side, -0.17), 0.075, color, 8),
            rod((0.2, 0.43 * side, -0.17), (0.36, 0.43 * side, -0.17), 0.035, dark, 8),
        ]
    return meshes


def fence(start: tuple[float, float], end: tuple[float, float], color: Color) -> Mesh:
    """Posts and two rails, 1.1 m high."""
    posts = np.linspace(start, end, round(math.dist(start, end) / 2.5) + 1).tolist()
    rails = [rod((*start, z), (*end, z), 0.045, color, 4) for z in (0.45, 0.9)]
    uprights = [block((x - 0.06, y - 0.06, 0), (x + 0.06, y + 0.06, 1.1), color) for x, y in posts]
    return join([*rails, *uprights])


def hip_roof(half_m: float, height_m: float, color: Color) -> Mesh:
    """A square roof whose eaves curve outward."""
    profile = [(0, 0.0), (1.0, 0.04), (0.98, 0.1), (0.62, 0.3), (0.3, 0.62), (0, 1.0)]
    roof = lathe([(r * half_m * math.sqrt(2), z * height_m) for r, z in profile], color, 4)
    return roof.turned(45).faceted()


@cache
def column(height_m: float, color: str, whole: bool = True) -> Mesh:
    """A stone column on its plinth, with a capital unless it is broken."""
    shaft = lathe([(0.55, 0.3), (0.44, 0.5), (0.37, height_m), (0, height_m)], color, 10).faceted()
    parts = [block((-0.65, -0.65, 0), (0.65, 0.65, 0.3), color), shaft]
    capital = block((-0.56, -0.56, height_m), (0.56, 0.56, height_m + 0.3), color)
    return join([*parts, capital] if whole else parts)
