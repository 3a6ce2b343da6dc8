"""Drawing marks with OpenGL. Each shape is a texture, made once and kept while there is room."""

from collections.abc import Iterable
from typing import NamedTuple

from camstudy.stimuli.renderer import opengl
from camstudy.stimuli.renderer.opengl import gl
from camstudy.study.desktop.ui.marks import BACKGROUND, Mark, Shape
from camstudy.study.desktop.ui.overlays import Arrow
from camstudy.study.desktop.ui.typeset import Typesetter

KEPT_BYTES = 32_000_000
KEPT_SHAPES = 1500


class Sprite(NamedTuple):
    """A shape's texture, and the display list that draws it at the origin."""

    texture: int
    calls: int
    bytes: int


class Painter:
    """Draws text and shapes. The same OpenGL context must be current for every call."""

    def __init__(self, typesetter: Typesetter, width_px: int, height_px: int) -> None:
        self._typesetter = typesetter
        self._size_px = width_px, height_px
        self._sprites: dict[Shape, Sprite] = {}
        """Least recently used first."""
        self._held: set[Shape] = set()
        self._bytes = 0
        self.clear()

    def hold(self, marks: Iterable[Mark]) -> None:
        """Upload these marks' textures, and keep them in the cache until the next ``hold``."""
        self._held = {mark.shape for mark in marks}
        for shape in self._held:
            self._sprite(shape)
        gl.glBindTexture(gl.GL_TEXTURE_2D, 0)

    def paint(self, marks: Iterable[Mark], arrows: Iterable[Arrow] = ()) -> None:
        """Draw marks and arrows on top of the back buffer's contents."""
        width_px, height_px = self._size_px
        gl.glUseProgram(0)
        gl.glViewport(0, 0, width_px, height_px)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glMatrixMode(gl.GL_PROJECTION)
        gl.glLoadIdentity()
        gl.glOrtho(0, width_px, height_px, 0, -1, 1)
        gl.glMatrixMode(gl.GL_MODELVIEW)
        gl.glEnable(gl.GL_TEXTURE_2D)
        for shape, x_px, y_px, colour in marks:
            gl.glLoadIdentity()
            gl.glTranslatef(x_px, y_px, 0)
            gl.glColor4ub(*colour)
            gl.glCallList(self._sprite(shape).calls)
        gl.glBindTexture(gl.GL_TEXTURE_2D, 0)
        gl.glDisable(gl.GL_TEXTURE_2D)
        gl.glLoadIdentity()
        for corners, colour in arrows:
            gl.glColor4ub(*colour)
            gl.glBegin(gl.GL_TRIANGLES)
            for corner in corners:
                gl.glVertex2f(*corner)
            gl.glEnd()

    def rehearse(self, marks: Iterable[Mark], arrows: Iterable[Arrow]) -> None:
        """Draw once and clear, so that the driver compiles its shaders before the motion starts."""
        self.paint(marks, arrows)
        self.finish()
        self.clear()

    def clear(self) -> None:
        """Set the background colour and clear to it. Every later flip clears to it too."""
        gl.glClearColor(*(channel / 255 for channel in BACKGROUND))
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def finish(self) -> None:
        """Wait until all that was drawn is in the back buffer."""
        gl.glFinish()

    def close(self) -> None:
        """Free every texture."""
        for shape in list(self._sprites):
            self._drop(shape)

    def _sprite(self, shape: Shape) -> Sprite:
        sprite = self._sprites.pop(shape, None) or self._make(shape)
        self._sprites[shape] = sprite
        return sprite

    def _make(self, shape: Shape) -> Sprite:
        image, border_px = self._typesetter.mask(shape)
        width, height = image.size
        self._bytes += width * height
        while self._bytes > KEPT_BYTES or len(self._sprites) >= KEPT_SHAPES:
            oldest = next((old for old in self._sprites if old not in self._held), None)
            if oldest is None:
                break
            self._drop(oldest)
        texture = opengl.texture()
        gl.glPushClientAttrib(gl.GL_CLIENT_PIXEL_STORE_BIT)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        pixels = gl.GL_ALPHA, gl.GL_UNSIGNED_BYTE, image.tobytes()
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_ALPHA8, width, height, 0, *pixels)
        gl.glPopClientAttrib()
        calls = gl.glGenLists(1)
        gl.glNewList(calls, gl.GL_COMPILE)
        gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        gl.glBegin(gl.GL_QUADS)
        for u, v in ((0, 0), (0, 1), (1, 1), (1, 0)):
            gl.glTexCoord2f(u, v)
            gl.glVertex2f(u * width - border_px, v * height - border_px)
        gl.glEnd()
        gl.glEndList()
        return Sprite(texture, calls, width * height)

    def _drop(self, shape: Shape) -> None:
        sprite = self._sprites.pop(shape)
        gl.glDeleteLists(sprite.calls, 1)
        opengl.delete(gl.glDeleteTextures, [sprite.texture])
        self._bytes -= sprite.bytes
