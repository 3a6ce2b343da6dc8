"""Drawing video frames with captions and labels, alone or side by side."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from camstudy.stimuli.io.sheets import labelled, subtitled

if TYPE_CHECKING:
    from camstudy.stimuli.presentation import Presentation
    from camstudy.stimuli.renderer.offscreen_renderer import OffscreenRenderer, Size


def captioned(
    renderer: OffscreenRenderer, shown: Sequence[Presentation], size: Size, font: Path | None = None
) -> list[Image.Image]:
    """Draw the current frame of each presentation, with its scene's caption."""
    drawn = [renderer.packer.frame(one) for one in shown]
    return [
        subtitled(Image.fromarray(pixels), frame.caption, font)
        for (frame, _), pixels in zip(drawn, renderer.frames(drawn, size), strict=True)
    ]


def compose(
    renderer: OffscreenRenderer,
    shown: Sequence[Presentation],
    size: Size,
    labels: Sequence[str] = (),
    font: Path | None = None,
) -> Image.Image:
    """Draw the presentations' current frames side by side, in one picture of ``size``."""
    frames = captioned(renderer, shown, (size[0] // len(shown), size[1]), font)
    return tiled(frames, labels, size, len(frames), font)


def tiled(
    frames: Sequence[Image.Image],
    labels: Sequence[str],
    size: Size,
    columns: int,
    font: Path | None = None,
) -> Image.Image:
    """Label the frames and lay them out in rows, shrunk to fit one picture of ``size``."""
    rows = math.ceil(len(frames) / columns)
    zoom = min(size[0] / columns / frames[0].width, size[1] / rows / frames[0].height)
    width, height = int(frames[0].width * zoom), int(frames[0].height * zoom)
    left, top = (size[0] - columns * width) // 2, (size[1] - rows * height) // 2
    whole = Image.new("RGB", size)
    pen = ImageDraw.Draw(whole)
    for index, frame in enumerate(frames):
        label = labels[index] if labels else ""
        x, y = left + index % columns * width, top + index // columns * height
        whole.paste(labelled(frame.resize((width, height)), label, font), (x, y))
        if index % columns:
            pen.line((x, y, x, y + height), "black", 3)
        if index >= columns:
            pen.line((x, y, x + width, y), "black", 3)
    return whole
