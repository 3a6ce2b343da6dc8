"""Draw scenes into arrays of pixels instead of a window."""

from collections.abc import Sequence

from camstudy.stimuli.frame import Frame
from camstudy.stimuli.geometry.model import Model, Pixels, Placements, Props
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.renderer.framebuffer import Framebuffer
from camstudy.stimuli.renderer.packing import Packed, Packer, pack_model
from camstudy.stimuli.renderer.renderer import Renderer, Viewport
from camstudy.stimuli.scene import Scene

Size = tuple[int, int]
"""Width and height in pixels."""


class OffscreenRenderer:
    """Draws scenes into arrays of pixels. Open one with ``offscreen``."""

    def __init__(self, quality: str) -> None:
        self.renderer = Renderer(quality)
        self._sheet: Framebuffer | None = None
        self._prepared: list[Packed] = []
        self.packer = Packer(self.renderer.per_page)

    def each(self, shown: Sequence[Presentation], size: Size) -> list[Pixels]:
        """Draw the current frame of each presentation."""
        return self.frames([self.packer.frame(one) for one in shown], size)

    def frames(self, shown: Sequence[tuple[Frame, Packed]], size: Size) -> list[Pixels]:
        """Draw each frame from its packed scene. Repeated calls with the same scenes are fast."""
        viewport = Viewport(0, 0, *size)
        if self._sheet is None or (self._sheet.width, self._sheet.height) != size:
            if self._sheet:
                self._sheet.close()
            self._sheet = Framebuffer(*size)
        self._sheet.bind()
        if (scenes := [packed for _, packed in shown]) != self._prepared:
            self.renderer.prepare(shown, [viewport])
            self._prepared = scenes
        pictures = []
        for frame, packed in shown:
            self.renderer.draw(frame, packed, viewport)
            pictures.append(self._sheet.read())
        return pictures

    def view(
        self,
        subject: Scene | Model,
        pose: Pose,
        size: Size = (960, 600),
        fov_deg: float = 60.0,
        props: Props | None = None,
        placements: Placements | None = None,
    ) -> Pixels:
        """Draw a scene in its current state, or a model with some props, from a pose."""
        frame = Frame(pose, Lens(fov_deg, size[0] / size[1]), placements=(placements or {}, {}))
        if isinstance(subject, Model):
            packed = Packed(pack_model(subject, props or {}, self.renderer.per_page))
        else:
            frame = frame._replace(placements=(subject.placements(), {}), picture=subject.picture())
            packed = self.packer.pack(subject, None, flat=frame.picture is not None)
        return self.frames([(frame, packed)], size)[0]

    def close(self) -> None:
        """Free everything that was uploaded to the graphics card."""
        self.renderer.close()
        if self._sheet:
            self._sheet.close()
