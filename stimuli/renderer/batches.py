"""Packed meshes in the graphics card's memory."""

import ctypes
import struct
from collections.abc import Callable, Collection, Sequence

import numpy as np

from camstudy.stimuli.geometry.model import WHITE, Placement, Placements
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.renderer import opengl
from camstudy.stimuli.renderer.opengl import Program, gl
from camstudy.stimuli.renderer.packing import LAYOUT, STRIDE, Batch, PackedMeshes

PLACEMENT = struct.Struct("16f")


class Call:
    """A batch with its shader and its texture, ready to be drawn."""

    def __init__(self, batch: Batch, program: Program, texture: int) -> None:
        self.program, self.texture = program, texture
        self.page, self._spans = batch.page, batch.spans
        self.runs: list[tuple[int, int]] = []
        """The count and byte offset of each stretch of indices that is shown."""

    def show(self, shown: Collection[str | None]) -> None:
        """Draw only these props from now on. None stands for what does not move."""
        joined: list[list[int]] = []
        for name, first, end in self._spans:
            if name in shown and joined and joined[-1][1] == first:
                joined[-1][1] = end
            elif name in shown:
                joined.append([first, end])
        self.runs = [(end - first, 4 * first) for first, end in joined]


class Batches:
    """The buffers and textures of packed meshes, and where their props are."""

    def __init__(
        self, packed: PackedMeshes, program: Callable[..., Program], anisotropy: int
    ) -> None:
        self._slots, count, per_page = packed.slots, len(packed.slots), packed.per_page
        self._placed = (gl.GLfloat * (16 * count))()
        self._matrices = np.frombuffer(self._placed, np.float32).reshape(-1, 4, 4)
        self._pages = [
            (gl.GLfloat * (16 * min(per_page, count - first))).from_buffer(
                self._placed, first * PLACEMENT.size
            )
            for first in range(0, count, per_page)
        ]
        self._shown: tuple[str, ...] | None = None
        self._textures = []
        for pixels, wrap in packed.textures:
            self._textures.append(opengl.texture(wrap=wrap, mipmaps=True, anisotropy=anisotropy))
            opengl.fill(pixels, mipmaps=True)
        self.solid: list[Call] = []
        self.blended: list[Call] = []
        for batch in packed.batches:
            texture = 0 if batch.texture is None else self._textures[batch.texture]
            calls = self.blended if batch.blend else self.solid
            calls.append(Call(batch, program(*batch.options), texture))
        self._vertices = opengl.buffer(gl.GL_ARRAY_BUFFER, packed.vertices)
        self._indices = opengl.buffer(gl.GL_ELEMENT_ARRAY_BUFFER, packed.indices)

    def place(self, placements: Placements) -> None:
        """Move the props for the coming ``draw``, and hide those that are left out."""
        if (names := tuple(placements)) != self._shown:
            if unknown := [name for name in names if name not in self._slots]:
                raise KeyError(f"placements() names `{unknown[0]}`, which is not in props()")
            self._shown = names
            for batch in self.solid + self.blended:
                batch.show({None, *names})
        pack, placed, slots = PLACEMENT.pack_into, self._placed, self._slots
        for name, where in placements.items():
            if isinstance(where, Pose):
                where = Placement(where.position, where.axes())
            if isinstance(where, Placement):
                pack(placed, slots[name] * 64, *where.rows())
            else:
                self._matrices[slots[name], :3] = where[:3]
                self._matrices[slots[name], 3] = WHITE

    def place_all(self) -> None:
        """Show every prop at the origin, so that a warm-up draw uses every shader and texture."""
        self.place(dict.fromkeys(self._slots, Placement()))

    def draw(self, batches: Sequence[Call], values: ctypes.Array[ctypes.c_float]) -> None:
        """Draw ``solid`` or ``blended``, given the shader's values for this view."""
        if not batches:
            return
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._vertices)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._indices)
        for location, (size, offset) in enumerate(LAYOUT):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, size, gl.GL_FLOAT, False, STRIDE, offset)
        program = page = None
        for batch in batches:
            if not batch.runs:
                continue
            if batch.program is not program:
                program, page = batch.program, None
                program.use(values)
            if batch.page is not None and batch.page != page:
                page = batch.page
                gl.glUniform4fv(batch.program.props, len(self._pages[page]) // 4, self._pages[page])
            if batch.texture:
                gl.glBindTexture(gl.GL_TEXTURE_2D, batch.texture)
            for count, offset in batch.runs:
                gl.glDrawElements(gl.GL_TRIANGLES, count, gl.GL_UNSIGNED_INT, offset)

    def close(self) -> None:
        """Free the buffers and textures."""
        opengl.delete(gl.glDeleteBuffers, [self._vertices, self._indices])
        opengl.delete(gl.glDeleteTextures, self._textures)
