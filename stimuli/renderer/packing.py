"""Scenes packed into arrays and plain data, laid out for the shaders. This needs no OpenGL."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from camstudy.stimuli.camera import Camera
from camstudy.stimuli.frame import Frame
from camstudy.stimuli.geometry.model import Mesh, Model, Pixels, Props, Texture, Wrap, rgba, unit
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.scene import Scene

LAYOUT = ((4, 0), (4, 16), (2, 32), (3, 40))
"""The size in floats and the offset in bytes of a vertex's position, colour, uv and normal."""
STRIDE = 52


class Batch(NamedTuple):
    """Triangles with one texture and one shader, which lie together in the indices."""

    options: list[str]
    """What to define in ``solid.glsl``."""
    texture: int | None
    page: int | None
    """The page of props that moves it, or None if it stands still."""
    blend: bool
    spans: list[tuple[str | None, int, int]]
    """For each mesh: its prop, and where its indices begin and end."""


class PackedMeshes(NamedTuple):
    """Meshes and props, grouped so that a few calls draw them all."""

    vertices: NDArray[np.float32]
    indices: NDArray[np.uint32]
    batches: list[Batch]
    textures: list[tuple[Pixels, tuple[Wrap, Wrap]]]
    slots: dict[str, int]
    """The number of each prop. One call places a page of ``per_page`` of them."""
    per_page: int


@dataclass(frozen=True, eq=False)
class PackedScene:
    """A scene's model and props. Scenes with one ``look()`` share it."""

    meshes: PackedMeshes
    light: tuple[float, ...]
    """The ``values`` of ``solid.glsl`` that follow the eye."""
    zenith: tuple[float, ...]
    horizon: tuple[float, ...]
    fog: bool


@dataclass(frozen=True, eq=False)
class Packed:
    """What one presentation's frames are drawn from. A flat scene needs neither part."""

    scene: PackedScene | None = None
    camera: PackedMeshes | None = None


class Packer:
    """Packs each look only once, for as long as a renderer or a presentation still uses it."""

    def __init__(self, per_page: int) -> None:
        self._per_page = per_page
        self._looks: WeakValueDictionary[Hashable, PackedScene] = WeakValueDictionary()
        self._packed: WeakKeyDictionary[Scene | Camera, Packed] = WeakKeyDictionary()

    def frame(self, shown: Presentation) -> tuple[Frame, Packed]:
        """Return a presentation's current frame, and what it is drawn from."""
        frame = shown.frame()
        return frame, self.pack(shown.scene, shown.camera, flat=frame.picture is not None)

    def pack(self, scene: Scene, camera: Camera | None, flat: bool) -> Packed:
        """Return a scene and the props of the camera in it, packed."""
        owner = camera or scene
        packed = self._packed.get(owner) or self._packed.setdefault(owner, Packed())
        if not (flat or packed.scene):
            key, per_page = scene.look(), self._per_page
            look = self._looks.get(key) or pack_model(scene.model(), scene.props(), per_page)
            carried = _pack_meshes((), camera.props(), per_page) if camera else None
            self._looks[key] = look
            packed = self._packed[owner] = Packed(look, carried)
        return packed


def pack_model(model: Model, props: Props, per_page: int) -> PackedScene:
    """Pack a model and its props for a renderer that can place ``per_page`` props at once."""
    zenith, horizon = map(rgba, model.sky)
    start_m, end_m = model.fog or (0.0, 1.0)
    towards, *colors = model.light
    light = *unit(towards).tolist(), 0, *(channel for color in colors for channel in rgba(color))
    haze = *horizon, 1 / max(end_m - start_m, 1e-6), start_m, 0, 0
    meshes = _pack_meshes(model.meshes, props, per_page)
    return PackedScene(meshes, light + haze, zenith, horizon, bool(model.fog))


def _pack_meshes(still: Sequence[Mesh], props: Props, per_page: int) -> PackedMeshes:
    slots = {name: slot for slot, name in enumerate(props)}
    groups: dict[tuple[int | None, Texture | None, bool], list[tuple[str | None, Mesh]]] = {}
    for mesh in still:
        groups.setdefault((None, mesh.texture, mesh.blend), []).append((None, mesh))
    for prop, meshes in props.items():
        for mesh in [meshes] if isinstance(meshes, Mesh) else meshes:
            key = slots[prop] // per_page, mesh.texture, mesh.blend
            groups.setdefault(key, []).append((prop, mesh))

    textures: dict[Texture, int] = {}
    batches, vertices, indices = [], [np.empty((0, 13), np.float32)], [np.empty(0, np.uint32)]
    vertex_count = index_count = 0
    for (page, texture, blend), members in groups.items():
        options = [] if page is None else [f"PROPS {per_page}"]
        if texture:
            holes = not blend and (texture.pixels[..., 3:] < 128).any()
            options += ["TEXTURE", "CUTOUT"] if holes else ["TEXTURE"]
        number = textures.setdefault(texture, len(textures)) if texture else None
        batches.append(Batch(options, number, page, blend, []))
        for name, mesh in members:
            slot = np.full(len(mesh.vertices), slots.get(name or "", 0) % per_page)
            columns = [mesh.vertices, slot, mesh.colors, mesh.uv, mesh.normals * mesh.lit]
            vertices.append(np.column_stack(columns).astype(np.float32))
            indices.append((mesh.faces.ravel() + vertex_count).astype(np.uint32))
            batches[-1].spans.append((name, index_count, index_count + mesh.faces.size))
            vertex_count += len(mesh.vertices)
            index_count += mesh.faces.size
    images = [(texture.pixels, _wrap(texture)) for texture in textures]
    return PackedMeshes(
        np.concatenate(vertices), np.concatenate(indices), batches, images, slots, per_page
    )


def _wrap(texture: Texture) -> tuple[Wrap, Wrap]:
    return texture.wrap or (("repeat", "repeat") if texture.repeat else ("clamp", "clamp"))
