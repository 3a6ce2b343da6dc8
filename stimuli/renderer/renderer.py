"""Draws frames of packed scenes in the current OpenGL context, and leaves its state as it was."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from camstudy.stimuli.frame import Frame
from camstudy.stimuli.geometry.model import Picture, Pixels, rgba
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.renderer import opengl
from camstudy.stimuli.renderer.batches import Batches
from camstudy.stimuli.renderer.framebuffer import Framebuffer
from camstudy.stimuli.renderer.opengl import Program, floats, gl
from camstudy.stimuli.renderer.packing import Packed, PackedMeshes, PackedScene
from camstudy.stimuli.view import Mask, crosshair_bars, diagonal_deg

QUALITIES = {"low": (1, 1), "medium": (4, 1), "high": (8, 16)}
"""For each quality: samples per pixel and texture anisotropy. The driver may allow less."""
NEAR_M, FAR_M = 0.05, 2000.0
KEPT_LOOKS = 6
"""How many scenes stay uploaded between trials."""
KEPT_SIZES = 3
_WHOLE = floats(1, 1, 1, 0)


class Viewport(NamedTuple):
    """A rectangle of pixels, from the bottom left."""

    x: int
    y: int
    width: int
    height: int


class Look:
    """A packed scene, uploaded, with the shaders' values for its light and sky."""

    def __init__(self, scene: PackedScene, batches: Batches) -> None:
        self.batches, self.horizon = batches, scene.horizon
        graded = scene.zenith != scene.horizon
        self.sky = floats(*[0.0] * 12, *scene.zenith, *scene.horizon) if graded else None
        self.values = floats(*[0.0] * 20, *scene.light)


class Flat:
    """The texture that shows a flat scene's pictures."""

    def __init__(self) -> None:
        self.texture = opengl.texture(mipmaps=True)
        self._pixels: Pixels | None = None
        self._mipmaps = False

    def show(self, pixels: Pixels, zoom: float) -> None:
        """Bind the texture, and upload the image if it has changed."""
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.texture)
        mipmaps = zoom < 0.7
        if pixels is not self._pixels or mipmaps != self._mipmaps:
            shrink = gl.GL_LINEAR_MIPMAP_LINEAR if mipmaps else gl.GL_LINEAR
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, shrink)
            again = self._pixels is not None and self._pixels.shape == pixels.shape
            opengl.fill(pixels, mipmaps=mipmaps, again=again)
            self._pixels, self._mipmaps = pixels, mipmaps

    def close(self) -> None:
        """Free the texture."""
        opengl.delete(gl.glDeleteTextures, [self.texture])


class Renderer:
    """Draws frames with OpenGL. Create, use and close it with the same context current."""

    def __init__(self, quality: str = "high") -> None:
        extensions = opengl.text(gl.GL_EXTENSIONS).split()
        if "GL_ARB_framebuffer_object" not in extensions:
            raise opengl.unfit("is too old")
        samples, anisotropy = QUALITIES[quality]
        # Mesa's software filter can take minutes over one frame of ground that meets the horizon.
        software = any(name in opengl.text(gl.GL_RENDERER) for name in ("llvmpipe", "softpipe"))
        sharp = "GL_EXT_texture_filter_anisotropic" in extensions and not software
        self.quality = quality
        self.samples = max(min(samples, opengl.integer(gl.GL_MAX_SAMPLES)), 1)
        self.direct = software and self.samples > 1
        """Whether samples are averaged straight into the window. It saves a pass, which only
        software feels, and other drivers differ in what they allow."""
        self.anisotropy = min(anisotropy, opengl.integer(opengl.MAX_ANISOTROPY)) if sharp else 1
        self.per_page = min(opengl.integer(gl.GL_MAX_VERTEX_UNIFORM_COMPONENTS) // 16 - 8, 200)
        """How many props one call can place. Scenes are packed for that."""
        self._programs: dict[tuple[str, ...], Program] = {}
        self._surfaces: dict[tuple[int, int], Framebuffer] = {}
        self._looks: dict[PackedScene, Look] = {}
        self._flats: dict[Packed, Flat] = {}
        self._rigs: dict[Packed, Batches] = {}
        with opengl.own_state():
            corners = np.array([-1, -1, 1, -1, -1, 1, 1, 1], np.float32)
            self._corners = opengl.buffer(gl.GL_ARRAY_BUFFER, corners)

    def describe(self) -> dict[str, Any]:
        """The graphics driver and the quality settings in effect, for the session's record."""
        return {
            "quality": self.quality,
            "samples": self.samples,
            "anisotropy": self.anisotropy,
            "gl_renderer": opengl.text(gl.GL_RENDERER),
            "gl_version": opengl.text(gl.GL_VERSION),
        }

    def prepare(self, shown: Sequence[tuple[Frame, Packed]], viewports: Sequence[Viewport]) -> None:
        """Upload and warm up these views before they are shown, and release the previous ones.

        Nothing appears. Drivers compile shaders on first use, so everything is drawn once, unseen.
        """
        self._release()
        for index, (frame, packed) in enumerate(shown):
            self.draw(frame, packed, viewports[index % len(viewports)], rehearsal=True)
        for key in list(self._looks)[: -max(KEPT_LOOKS, len(shown))]:
            self._looks.pop(key).batches.close()
        for size in list(self._surfaces)[: -max(KEPT_SIZES, len(viewports))]:
            self._surfaces.pop(size).close()
        gl.glFinish()

    def close(self) -> None:
        """Free everything that was uploaded to the graphics card."""
        self._release()
        for look in self._looks.values():
            look.batches.close()
        for surface in self._surfaces.values():
            surface.close()
        for program in self._programs.values():
            gl.glDeleteProgram(program.name)
        opengl.delete(gl.glDeleteBuffers, [self._corners])
        self._looks, self._surfaces, self._programs = {}, {}, {}

    def _release(self) -> None:
        for flat in self._flats.values():
            flat.close()
        for rig in self._rigs.values():
            rig.close()
        self._flats, self._rigs = {}, {}

    def draw(
        self, frame: Frame, packed: Packed, viewport: Viewport, rehearsal: bool = False
    ) -> None:
        """Draw a frame in a rectangle of the framebuffer that is bound. A rehearsal is unseen."""
        with opengl.own_state() as target:
            direct = self.direct and not opengl.integer(gl.GL_SAMPLE_BUFFERS)
            surface = (
                None if frame.picture else self._draw_world(frame, packed, viewport, rehearsal)
            )
            if surface and (rehearsal or not direct):
                surface.resolve()
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
            gl.glViewport(*viewport)
            gl.glEnable(gl.GL_SCISSOR_TEST)
            gl.glScissor(*((0, 0, 0, 0) if rehearsal else viewport))
            if frame.picture:
                self._draw_picture(frame.picture, packed, viewport)
            elif surface and direct:
                surface.copy_to(target, viewport.x, viewport.y)
            elif surface:
                gl.glBindTexture(gl.GL_TEXTURE_2D, surface.texture)
                self._cover("flat", _WHOLE)
            self._draw_vignette(frame.mask, frame.lens, rehearsal)
            if frame.mask.crosshair and not rehearsal:
                _draw_crosshair(viewport)

    def _draw_vignette(self, mask: Mask, lens: Lens, rehearsal: bool) -> None:
        if mask.vignette_deg is None:
            return
        inner_deg = (mask.vignette_deg - mask.feather_deg) / 2
        if rehearsal or inner_deg < diagonal_deg(lens) / 2 - 1e-6:
            high = math.tan(math.radians(lens.fov_deg) / 2)
            rim = map(math.radians, (inner_deg, inner_deg + max(mask.feather_deg, 0.01)))
            gl.glEnable(gl.GL_BLEND)
            self._cover("vignette", floats(high * lens.aspect, high, *rim))

    def _draw_picture(self, picture: Picture, packed: Packed, viewport: Viewport) -> None:
        if packed not in self._flats:
            self._flats[packed] = Flat()
        height, width = picture.pixels.shape[:2]
        zoom = min(viewport.width / width, viewport.height / height)
        gl.glClearColor(*rgba(picture.background))
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        self._flats[packed].show(picture.pixels, zoom)
        size = zoom * width / viewport.width, zoom * height / viewport.height
        self._cover("flat", floats(*size, -1, 0))

    def _draw_world(
        self, frame: Frame, packed: Packed, viewport: Viewport, rehearsal: bool
    ) -> Framebuffer:
        scene = packed.scene
        assert scene
        look = self._looks.pop(scene, None) or Look(scene, self._upload(scene.meshes, scene.fog))
        self._looks[scene], parts = look, [look.batches]
        if packed.camera:
            if packed not in self._rigs:
                self._rigs[packed] = self._upload(packed.camera, scene.fog)
            parts.append(self._rigs[packed])
        for part, placements in zip(parts, frame.placements, strict=False):
            part.place(placements)
            if rehearsal:
                part.place_all()
        size = viewport.width, viewport.height
        surface = self._surfaces.pop(size, None) or Framebuffer(*size, self.samples)
        self._surfaces[size] = surface
        surface.bind()
        self._paint(look, parts, frame.seen, frame.lens)
        return surface

    def _paint(self, look: Look, parts: list[Batches], pose: Pose, lens: Lens) -> None:
        forward, left, up = pose.axes()
        high = math.tan(math.radians(lens.fov_deg) / 2)
        wide = high * lens.aspect
        depth = (FAR_M + NEAR_M) / (FAR_M - NEAR_M)
        look.values[:19] = (
            *(-left[0] / wide, -left[1] / wide, -left[2] / wide, 0),
            *(up[0] / high, up[1] / high, up[2] / high, 0),
            *(forward[0] * depth, forward[1] * depth, forward[2] * depth, -NEAR_M * (1 + depth)),
            *(*forward, 0),
            *pose.position,
        )
        gl.glClearColor(*look.horizon)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_CULL_FACE)
        for part in parts:
            part.draw(part.solid, look.values)
        gl.glDepthMask(False)
        if look.sky:
            look.sky[:11] = (
                *(*forward, 0),
                *(-wide * left[0], -wide * left[1], -wide * left[2], 0),
                *(high * up[0], high * up[1], high * up[2]),
            )
            self._cover("sky", look.sky)
        gl.glEnable(gl.GL_BLEND)
        gl.glEnable(gl.GL_POLYGON_OFFSET_FILL)
        for part in parts:
            part.draw(part.blended, look.values)
        for switch in (gl.GL_BLEND, gl.GL_POLYGON_OFFSET_FILL, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE):
            gl.glDisable(switch)

    def _cover(self, shader: str, values: Any) -> None:
        """Draw a rectangle over the view."""
        self._program(shader).use(values)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._corners)
        gl.glEnableVertexAttribArray(0)
        for location in range(1, len(opengl.ATTRIBUTES)):
            gl.glDisableVertexAttribArray(location)
        gl.glVertexAttribPointer(0, 2, gl.GL_FLOAT, False, 0, 0)
        gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)

    def _upload(self, meshes: PackedMeshes, fog: bool) -> Batches:
        options = ["FOG"] if fog else []
        return Batches(meshes, partial(self._program, "solid", *options), self.anisotropy)

    def _program(self, *key: str) -> Program:
        if key not in self._programs:
            self._programs[key] = Program(key[0], key[1:])
        return self._programs[key]


def _draw_crosshair(viewport: Viewport) -> None:
    """Draw a white cross with a black edge, by clearing four rectangles."""
    x, y = viewport.x + viewport.width // 2, viewport.y + viewport.height // 2
    for white, wide, high in crosshair_bars(viewport.height):
        gl.glClearColor(white, white, white, 1.0)
        gl.glScissor(x - wide, y - high, 2 * wide, 2 * high)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
