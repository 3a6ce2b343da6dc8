"""Shortest walks around obstacles, on a grid."""

import math
from functools import cache, partial
from itertools import pairwise

import numpy as np

from camstudy.stimuli.geometry.collision import Vec2
from camstudy.stimuli.geometry.model import Floats

_CELL_M = 0.05
_MOST_CELLS = 60_000


class FloorGrid:
    """The floor between two corners, as square cells, and which of them hold an obstacle."""

    def __init__(self, segments: Floats, low: Vec2, high: Vec2) -> None:
        size = np.subtract(high, low)
        self.low = low
        self.cell_m = max(_CELL_M, math.sqrt(size.prod() / _MOST_CELLS))
        self.taken = np.zeros(np.ceil(size / self.cell_m).astype(int) + 1, dtype=bool)
        near = ((segments.max(axis=1) >= low) & (segments.min(axis=1) <= high)).all(axis=1)
        start, along = segments[near, 0], segments[near, 1] - segments[near, 0]
        counts = (np.linalg.norm(along, axis=1) * 2 / self.cell_m).astype(int) + 2
        owner = np.repeat(np.arange(len(counts)), counts)
        share = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner]) / (counts[owner] - 1)
        cells = np.rint((start[owner] + share[:, None] * along[owner] - low) / self.cell_m)
        inside = cells[((cells >= 0) & (cells < self.taken.shape)).all(axis=1)].astype(int)
        self.taken[inside[:, 0], inside[:, 1]] = True

    def cell(self, point: Vec2) -> tuple[int, int]:
        """The cell nearest to a point."""
        rows, columns = self.taken.shape
        row, column = (
            round((p - low) / self.cell_m) for p, low in zip(point, self.low, strict=True)
        )
        return min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)

    def centre(self, row: float, column: float) -> Vec2:
        """The position of a cell's centre, in metres."""
        return self.low[0] + row * self.cell_m, self.low[1] + column * self.cell_m

    def outlines(self) -> list[list[Vec2]]:
        """The occupied cells as rectangles, merged where possible."""
        found = []
        open_since: dict[tuple[int, int], int] = {}
        for row, cells in enumerate(np.pad(self.taken, ((0, 1), (1, 1)))):
            changes = np.flatnonzero(cells[1:] != cells[:-1]).tolist()
            runs = set(zip(changes[::2], changes[1::2], strict=True))
            for left, right in sorted(open_since.keys() - runs):
                first = open_since.pop((left, right))
                corners = ((first, left), (row, left), (row, right), (first, right))
                found.append([self.centre(a - 0.5, b - 0.5) for a, b in corners])
            open_since = dict.fromkeys(runs, row) | open_since
        return found


class Routes:
    """Finds shortest walks on a floor grid for a walker of one radius."""

    def __init__(self, grid: FloorGrid, radius_m: float) -> None:
        from scipy.ndimage import distance_transform_edt
        from scipy.sparse import coo_array, csgraph

        self._grid = grid
        self._free = ~grid.taken
        if grid.taken.any():
            room_m = distance_transform_edt(self._free) * grid.cell_m
            self._free &= room_m >= radius_m - grid.cell_m / 2
        number = np.arange(self._free.size).reshape(self._free.shape)
        whole, head, tail = slice(None), slice(None, -1), slice(1, None)
        neighbours = [
            (number[head, whole], number[tail, whole], 1.0),
            (number[whole, head], number[whole, tail], 1.0),
            (number[head, head], number[tail, tail], math.sqrt(2)),
            (number[head, tail], number[tail, head], math.sqrt(2)),
        ]
        links = [np.stack([a.flat, b.flat, np.full(a.size, far)]) for a, b, far in neighbours]
        a, b, far = np.concatenate(links, axis=1)
        a, b = a.astype(np.int32), b.astype(np.int32)
        both = self._free.ravel()[a] & self._free.ravel()[b]
        graph = coo_array((far[both], (a[both], b[both])), shape=(number.size,) * 2).tocsr()
        search = partial(csgraph.dijkstra, graph, directed=False, return_predecessors=True)
        self._towards = cache(lambda last: search(indices=last)[1])

    def route(self, start: Vec2, goal: Vec2) -> list[Vec2] | None:
        """The corners of a shortest walk, with both its ends; None if there is no way."""
        first, last = self._node(start), self._node(goal)
        if first is None or last is None:
            return None
        if self._straight(start, goal):
            return [start, goal]
        nodes, towards = [first], self._towards(last)
        while nodes[-1] != last:
            nodes.append(int(towards[nodes[-1]]))
            if nodes[-1] < 0:
                return None
        points = [self._grid.centre(*divmod(node, self._free.shape[1])) for node in nodes[::3]]
        corners = [start]
        for here, ahead in pairwise([*points, goal]):
            if not self._straight(corners[-1], ahead):
                corners.append(here)
        return [*corners, goal]

    def length_m(self, start: Vec2, goal: Vec2) -> float:
        """The length of a shortest walk, which is infinite if there is no way."""
        route = self.route(start, goal)
        return math.inf if route is None else sum(math.dist(*leg) for leg in pairwise(route))

    def _node(self, point: Vec2) -> int | None:
        """A free cell at or beside a point. One next to a wall may round into the wall's cell."""
        row, column = self._grid.cell(point)
        rows, columns = self._free.shape
        for down in (0, -1, 1):
            for right in (0, -1, 1):
                r, c = row + down, column + right
                if 0 <= r < rows and 0 <= c < columns and self._free[r, c]:
                    return int(r * columns + c)
        return None

    def _straight(self, start: Vec2, goal: Vec2) -> bool:
        (r0, c0), (r1, c1) = self._grid.cell(start), self._grid.cell(goal)
        steps = max(abs(r1 - r0), abs(c1 - c0), 1)
        share = np.arange(1, steps) / steps
        rows, columns = r0 + 0.5 + (r1 - r0) * share, c0 + 0.5 + (c1 - c0) * share
        return bool(self._free[rows.astype(int), columns.astype(int)].all())
