"""A story's set: its meshes, its obstacles and what blocks a line of sight."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from camstudy.stimuli.assets.figure.meshes import figure_meshes
from camstudy.stimuli.assets.story.catalogue import FURNITURE
from camstudy.stimuli.assets.story.decorations import beam, room_meshes, spotlight
from camstudy.stimuli.assets.story.furniture import furniture_meshes, lid_meshes
from camstudy.stimuli.assets.story.pieces import size_of
from camstudy.stimuli.assets.story.props import prop_meshes
from camstudy.stimuli.geometry.collision import (
    DUCK_UNDER_M,
    STEP_OVER_M,
    Obstacles,
    Vec2,
    edges_of,
    upright_segments,
)
from camstudy.stimuli.geometry.model import Floats, Light, Mesh, Model, Sky, triangles_of
from camstudy.stimuli.geometry.routes import FloorGrid, Routes
from camstudy.stimuli.geometry.shadows import contact_shadow
from camstudy.stimuli.geometry.sightlines import Occluders
from camstudy.stimuli.story.format import SetParams, StoryFile

_MARGIN_M = 4.0
"""How much of a model is mapped around the places that the story uses."""
_INDOORS = Light((-0.42, -0.56, 0.71), (0.36, 0.33, 0.27), (0.84, 0.82, 0.79), (0.6, 0.56, 0.52))


class StorySet:
    """The room, model and furniture of a story. Meshes and obstacles are built on first use."""

    def __init__(
        self,
        layout: SetParams,
        imported: Sequence[Mesh],
        places: Sequence[Vec2],
        wall_gap_m: float = 0.0,
    ) -> None:
        self.layout = layout
        self.wall_gap_m = wall_gap_m
        self._imported = list(imported)
        if layout.room:
            self.low, self.high = (0.0, 0.0), layout.room.size_m
        else:
            self.low = tuple((np.min(places, axis=0) - _MARGIN_M).tolist())
            self.high = tuple((np.max(places, axis=0) + _MARGIN_M).tolist())
        self._routes: dict[float, Routes] = {}

    @cached_property
    def _furniture(self) -> dict[str, list[Mesh]]:
        return {name: furniture_meshes(piece) for name, piece in self.layout.furniture.items()}

    @cached_property
    def _solids(self) -> list[Mesh]:
        pieces = [mesh for meshes in self._furniture.values() for mesh in meshes]
        room = room_meshes(self.layout.room) if self.layout.room else ()
        return [*pieces, *self._imported, *room]

    def model(self) -> Model:
        """The model of everything on the set that does not move."""
        shadows = []
        for name in self.footprints:
            piece = self.layout.furniture[name]
            depth_m, width_m, _ = size_of(piece)
            patch = contact_shadow(0.65 * depth_m + 0.12, 0.65 * width_m + 0.12, 0.5)
            shadows.append(patch.turned(piece.heading_deg).moved(*piece.at_m))
        if self.layout.room:
            return Model([*self._solids, *shadows], _INDOORS, Sky("#000000", "#000000"))
        return Model([*self._solids, *shadows], _INDOORS)

    @cached_property
    def footprints(self) -> dict[str, Floats]:
        """The convex outline of each piece that a walker would bump into."""
        found = {}
        for name, piece in self.layout.furniture.items():
            solid = FURNITURE[piece.kind].role not in ("decoration", "marker")
            if solid and STEP_OVER_M - size_of(piece)[2] < piece.raised_m < DUCK_UNDER_M:
                points = np.concatenate([mesh.vertices[:, :2] for mesh in self._furniture[name]])
                found[name] = convex_outline(points)
        return found

    @cached_property
    def _model_segments(self) -> Floats:
        return upright_segments(triangles_of(self._imported))

    @cached_property
    def walls(self) -> Floats:
        """The segments of the room and the model, without the furniture."""
        if not self.layout.room:
            return self._model_segments
        x, y = self.high
        room = edges_of(np.array([(0, 0), (x, 0), (x, y), (0, y)], float))
        return np.concatenate([room, self._model_segments])

    @cached_property
    def obstacles(self) -> Obstacles:
        """The walls and furniture that block the viewer's movement."""
        outlines = [*self.footprints.values(), *self._gap_outlines()]
        return Obstacles(np.concatenate([self.walls, *map(edges_of, outlines)]))

    def _gap_outlines(self) -> Iterator[Floats]:
        """The unseen fences that keep the viewer `wall_gap_m` from the walls."""
        if not (gap_m := self.wall_gap_m):
            return
        if self.layout.room:
            x, y = np.subtract(self.high, gap_m)
            yield np.array([(gap_m, gap_m), (x, gap_m), (x, y), (gap_m, y)])
        angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        circle = gap_m * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        for outline in self._wall_pieces:
            points = (outline[:, None] + circle).reshape(-1, 2)
            yield convex_outline(points)

    @property
    def _wall_pieces(self) -> list[Floats]:
        furniture = self.layout.furniture
        return [outline for n, outline in self.footprints.items() if furniture[n].kind == "wall"]

    def wall_distance_m(self, point: Vec2) -> float:
        """The distance to the nearest wall that `wall_gap_m` applies to."""
        walls = [np.empty((0, 2, 2)), *map(edges_of, self._wall_pieces)]
        if self.layout.room:
            walls.append(self.walls[:4])
        return Obstacles(np.concatenate(walls)).clearance_m(point)

    @cached_property
    def occluders(self) -> Occluders:
        """The geometry that blocks lines of sight: every opaque triangle that is drawn."""
        return Occluders(triangles_of(self._solids))

    def routes(self, radius_m: float) -> Routes:
        """The route finder for a body of this radius."""
        if radius_m not in self._routes:
            grid = FloorGrid(self.obstacles.segments, self.low, self.high)
            self._routes[radius_m] = Routes(grid, radius_m)
        return self._routes[radius_m]

    def piece_at(self, point: Vec2, margin_m: float) -> str | None:
        """The furniture that a point is in, or within a margin of."""
        for name, outline in self.footprints.items():
            along, to_point = np.roll(outline, -1, axis=0) - outline, point - outline
            inside = (along[:, 0] * to_point[:, 1] >= along[:, 1] * to_point[:, 0]).all()
            if inside or (margin_m and Obstacles(edges_of(outline)).clearance_m(point) < margin_m):
                return name
        return None

    @cached_property
    def plan(self) -> dict[str, Any]:
        """The floor plan as JSON data: its corners and outlines. Only furniture is named."""
        outlines: list[tuple[str, Any]] = list(self.footprints.items())
        if self._imported:
            grid = FloorGrid(self._model_segments, self.low, self.high)
            outlines += [("", outline) for outline in grid.outlines()]
        return {
            "low_m": list(self.low),
            "high_m": list(self.high),
            "obstacles": [
                {"name": name, "outline_m": np.round(outline, 2).tolist()}
                for name, outline in outlines
            ],
        }


def convex_outline(points: Floats) -> Floats:
    """The corners of the points' convex hull, anticlockwise."""
    from scipy.spatial import ConvexHull

    outline: Floats = points[ConvexHull(points).vertices]
    return outline


def moving_meshes(story: StoryFile) -> dict[str, list[Mesh]]:
    """The meshes of a story's props, actors, lids and spotlights, by name.

    Generated names contain a full stop, which a story's own names cannot, so they never clash.
    """
    meshes = {name: prop_meshes(prop) for name, prop in story.props.items()}
    for name, actor in story.actors.items():
        meshes |= {f"{name}.{part}": parts for part, parts in figure_meshes(actor).items()}
    for name, piece in story.set.furniture.items():
        if piece.kind == "chest":
            meshes[f"{name}.lid"] = lid_meshes(piece)
    for number in range(max((len(e.viewpoints) for e in story.events.values()), default=0)):
        meshes |= {f".spotlight {number}": spotlight(), f".beam {number}": [beam()]}
    return meshes
