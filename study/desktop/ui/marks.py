"""The parts of a laid-out screen: one-colour shapes at whole-pixel positions."""

from collections.abc import Sequence
from typing import NamedTuple

from camstudy.core.text.typesetter import Line

Colour = tuple[int, int, int, int]

BACKGROUND: Colour = (27, 30, 36, 255)
INK: Colour = (236, 239, 244, 255)
QUIET: Colour = (165, 174, 189, 255)
CARD: Colour = (43, 48, 58, 255)
EDGE: Colour = (92, 101, 118, 255)
ACCENT: Colour = (125, 185, 255, 255)
WARNING: Colour = (255, 196, 92, 255)
SHADE: Colour = (10, 12, 16, 195)
BLACK: Colour = (0, 0, 0, 255)
WHITE: Colour = (255, 255, 255, 255)


class Panel(NamedTuple):
    """A rectangle with round corners: filled, or an outline if ``edge_px`` is not 0."""

    width_px: int
    height_px: int
    radius_px: int = 0
    edge_px: int = 0


Shape = Line | Panel


class Mark(NamedTuple):
    """A coloured shape and the position of its top left corner, from the screen's top left."""

    shape: Shape
    x_px: int
    y_px: int
    colour: Colour


class ClickTarget(NamedTuple):
    """A named rectangle that can be clicked."""

    name: str
    x_px: int
    y_px: int
    width_px: int
    height_px: int
    slides: bool = False
    """Whether it is a place on a slider, which the mouse can also be dragged to."""

    def holds(self, x_px: float, y_px: float) -> bool:
        """Whether a point lies inside the rectangle."""
        return 0 <= x_px - self.x_px < self.width_px and 0 <= y_px - self.y_px < self.height_px


def dragged_to(
    targets: Sequence[ClickTarget], x_px: float, grip: ClickTarget
) -> ClickTarget | None:
    """Return the place on a slider that a drag has reached, unless it is the one that is held."""
    places = [target for target in targets if target.slides] or [grip]
    under = next((one for one in reversed(places) if one.x_px <= x_px), places[0])
    return None if under.name == grip.name else under


class MarkGroup(NamedTuple):
    """Marks and click targets that are moved as one block."""

    marks: tuple[Mark, ...] = ()
    height_px: int = 0
    targets: tuple[ClickTarget, ...] = ()

    def moved(self, x_px: int, y_px: int) -> "MarkGroup":
        """Return a copy shifted right by ``x_px`` and down by ``y_px``."""
        return MarkGroup(
            tuple(Mark(m.shape, m.x_px + x_px, m.y_px + y_px, m.colour) for m in self.marks),
            self.height_px,
            tuple(t._replace(x_px=t.x_px + x_px, y_px=t.y_px + y_px) for t in self.targets),
        )


def together(*blocks: MarkGroup) -> MarkGroup:
    """Merge blocks into one, with later blocks drawn on top."""
    return MarkGroup(
        tuple(mark for block in blocks for mark in block.marks),
        max((block.height_px for block in blocks), default=0),
        tuple(target for block in blocks for target in block.targets),
    )


def stacked(*blocks: MarkGroup, gap_px: int = 0) -> MarkGroup:
    """Place blocks one below another, skipping those with no height."""
    placed, y_px = [], 0
    for block in blocks:
        if block.height_px:
            placed.append(block.moved(0, y_px))
            y_px += block.height_px + gap_px
    return together(*placed)._replace(height_px=max(0, y_px - gap_px))


def filled(panel: Panel, colour: Colour) -> MarkGroup:
    """Make a block that holds one panel in one colour."""
    return MarkGroup((Mark(panel, 0, 0, colour),), panel.height_px)
