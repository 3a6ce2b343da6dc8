"""Look up the height of a model's walkable surface, fast enough for every frame."""

import math

import numpy as np
from numpy.typing import NDArray

from camstudy.stimuli.geometry.model import Floats

HEADROOM_M = 1.8
EDGE = 1e-7
"""A point this far outside a triangle, relative to its size, counts as inside: seams are closed."""
LEVEL_M = 1e-4
"""Surfaces closer than this are at one height."""


class Ground:
    """The lowest surface that faces up and has room to stand on it.

    So the ground is a room's floor and not its roof, and a hill and not the plane under it.
    Surfaces above ``below_m`` are passed over. Triangles are indexed by a grid over the plan.
    """

    def __init__(self, triangles: Floats, below_m: float | None = None) -> None:
        self._below_m = math.inf if below_m is None else below_m
        kept = triangles[_is_no_wall(triangles)]
        plan = kept[..., :2]
        self._origin = plan.min(axis=(0, 1)).tolist() if len(kept) else [0.0, 0.0]
        plan -= self._origin
        self._index(plan.min(axis=1), plan.max(axis=1))
        self._heights = kept[..., 2].copy()
        kept[..., 2] = 1
        corners = kept.transpose(0, 2, 1)
        self._weights = np.linalg.inv(corners)
        self._upward = np.linalg.det(corners) > 0

    def height_m(self, x_m: float, y_m: float) -> float | None:
        """The height of the ground, or None where there is none."""
        x, y = x_m - self._origin[0], y_m - self._origin[1]
        column, row = int(x / self._cell_m), int(y / self._cell_m)
        if not (0 <= column < self._columns and 0 <= row < self._rows):
            return None
        cell = row * self._columns + column
        near = self._members[self._firsts[cell] : self._firsts[cell + 1]]
        weights = self._weights[near] @ (x, y, 1.0)
        hits = [
            (float(weights[i] @ self._heights[near[i]]), bool(self._upward[near[i]]))
            for i in (weights.min(axis=1) >= -EDGE).nonzero()[0].tolist()
        ]
        return _standing(sorted(hit for hit in hits if hit[0] <= self._below_m))

    def _index(self, low: Floats, high: Floats) -> None:
        extent = high.max(axis=0, initial=1e-3)
        self._cell_m = float(extent.max()) / min(2 * math.isqrt(len(low)) + 1, 1024)
        while True:
            first, last = (low / self._cell_m).astype(int), (high / self._cell_m).astype(int)
            spans = last - first + 1
            counts = spans.prod(axis=1)
            if counts.sum() <= 8 * len(low) + 500_000:
                break
            self._cell_m *= 1.5
        self._columns, self._rows = ((extent / self._cell_m).astype(int) + 1).tolist()
        owners = np.repeat(np.arange(len(low)), counts)
        nth = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        down, cells = np.divmod(nth, spans[owners, 0])
        cells += (first[owners, 1] + down) * self._columns + first[owners, 0]
        order = np.argsort(cells, kind="stable")
        self._members = owners[order]
        self._firsts = np.searchsorted(cells[order], np.arange(self._columns * self._rows + 1))


def _is_no_wall(triangles: Floats) -> NDArray[np.bool_]:
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return np.asarray(abs(normals[:, 2]) > 1e-6 * np.linalg.norm(normals, axis=1))


def _standing(hits: list[tuple[float, bool]]) -> float | None:
    """The height to stand at, among surfaces given lowest first as (height, faces up)."""
    for height, upward in hits:
        if upward:
            above = [hit for hit in hits if hit[0] > height + LEVEL_M]
            if not above:
                return height
            # Under a surface that faces only up, one is inside a solid.
            roof = any(not up for z, up in above if z <= above[0][0] + LEVEL_M)
            if roof and above[0][0] - height >= HEADROOM_M:
                return height
    return hits[0][0] if hits else None
