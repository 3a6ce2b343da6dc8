"""Pages and moving pictures, drawn into the window's back buffer."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.renderer.packing import Packer
from camstudy.stimuli.renderer.renderer import Renderer, Viewport
from camstudy.stimuli.scenes.video import Video
from camstudy.study.desktop.ui.fonts import Fonts
from camstudy.study.desktop.ui.layout import Layout
from camstudy.study.desktop.ui.marks import ClickTarget, Mark, MarkGroup, together
from camstudy.study.desktop.ui.overlays import Overlays
from camstudy.study.desktop.ui.page import Overlay, Page
from camstudy.study.desktop.ui.typeset import Typesetter
from camstudy.study.desktop.window.painter import Painter


class Canvas:
    """Draws pages and frames. The window's OpenGL context must be current for every call."""

    def __init__(
        self, size_px: tuple[int, int], fonts: Fonts, quality: str, fov_deg: float, photodiode: bool
    ) -> None:
        self.size_px, self._fov_deg, self._photodiode = size_px, fov_deg, photodiode
        typesetter = Typesetter(fonts)
        self.layout = Layout(typesetter, *size_px)
        self.painter = Painter(typesetter, *size_px)
        self._renderer = Renderer(quality)
        self._packer = Packer(self._renderer.per_page)
        self._overlays = overlays = Overlays(self.layout)
        self._patch = [
            overlays.patch(white) if photodiode else MarkGroup() for white in (False, True)
        ]
        self._page = lru_cache(64)(self.layout.page)
        self._fixed = lru_cache(64)(overlays.fixed)
        self._caption = lru_cache(4096)(overlays.caption)
        self._question = lru_cache(64)(overlays.question)
        self._dial = lru_cache(8)(overlays.dial)
        self._viewports = lru_cache(8)(self._side_by_side)

    def describe(self) -> dict[str, Any]:
        """Return the size, field of view, renderer and fonts, for the journal."""
        drawn = self._renderer.describe()
        return {
            "width_px": self.size_px[0],
            "height_px": self.size_px[1],
            "fov_deg": self._fov_deg,
            "renderer": drawn.pop("gl_renderer"),
            **drawn,
            "photodiode": self._photodiode,
            "fonts": [face.name for face in self.layout.set.fonts.faces],
        }

    def lens(self, pictures: int, raised: bool = False) -> Lens:
        """Return the lens of one of this many pictures. ``raised`` leaves room for a question."""
        viewport = self._viewports(pictures, raised)[0]
        return Lens(self._fov_deg, viewport.width / viewport.height)

    def build(self, shown: Sequence[Presentation]) -> None:
        """Start videos and pack scenes for ``prepare``. This alone may run on another thread."""
        room = self._viewports(len(shown), False)[0]
        for one in shown:
            if isinstance(one.scene, Video):
                one.scene.clip = one.scene.clip.lowered_for(room.width, room.height)
            one.scene.start_streaming()
            self._packer.frame(one)

    def prepare(
        self, shown: Sequence[Presentation], overlays: Iterable[Overlay], pages: Iterable[Page]
    ) -> None:
        """Upload the scenes, and typeset all that may be drawn over them or after them."""
        overlays, pictures = list(overlays), len(shown)
        raised = any(o.question for o in overlays)
        blocks = [self._fixed(o.labels, o.footer, o.banner, raised) for o in overlays] + self._patch
        blocks += [self._dial(tuple(o.vectors)) for o in overlays]
        blocks += [self._dial(tuple(one.camera.vectors())) for one in shown]
        for i, one in enumerate(shown):
            texts = one.scene.captions()
            blocks += [self._caption(text, i, pictures, raised) for text in texts]
        blocks += map(self._page, pages)
        frames = [self._packer.frame(one) for one in shown]
        self._renderer.prepare(frames, self._viewports(pictures, raised))
        marks = together(*blocks).marks
        self.painter.hold(marks)
        self.painter.rehearse(marks[:2], self._overlays.arrows({"": (1.0, 0.0)}))

    def draw_page(self, page: Page) -> MarkGroup:
        """Draw a page, and return its layout."""
        block = self._page(page)
        self.painter.paint((*block.marks, *self._patch[False].marks))
        return block

    def draw_frame(
        self, shown: Sequence[Presentation], overlay: Overlay
    ) -> tuple[ClickTarget, ...]:
        """Draw the presentations as they are now, side by side. Return what can be clicked."""
        marks: list[Mark] = []
        raised = overlay.question is not None
        for i, viewport in enumerate(self._viewports(len(shown), raised)):
            frame, packed = self._packer.frame(shown[i])
            self._renderer.draw(frame, packed, viewport)
            if frame.caption:
                marks += self._caption(frame.caption, i, len(shown), raised).marks
        marks += self._fixed(overlay.labels, overlay.footer, overlay.banner, raised).marks
        asked = self._question(overlay.question, overlay.labels) if raised else MarkGroup()
        marks += asked.marks
        marks += self._dial(tuple(overlay.vectors)).marks
        marks += self._patch[overlay.patch].marks
        if marks:
            self.painter.paint(marks, self._overlays.arrows(overlay.vectors))
        return asked.targets

    def close(self) -> None:
        """Free the textures and meshes on the graphics card."""
        self.painter.close()
        self._renderer.close()

    def _side_by_side(self, pictures: int, raised: bool) -> list[Viewport]:
        cells = self._overlays.cells(pictures, raised)
        return [Viewport(x, self.size_px[1] - y - high, wide, high) for x, y, wide, high in cells]
