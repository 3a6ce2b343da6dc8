"""The gallery's architecture."""

from collections.abc import Callable

import numpy as np

from camstudy.stimuli.geometry import shapes, textures
from camstudy.stimuli.geometry.model import Model, Sky


def gallery(bump_m: Callable[[float, float], float] | None) -> Model:
    """The whole room."""
    floor = shapes.height_field(bump_m or 0.0, np.linspace(-2, 15, 69), [-4, 4])
    room = shapes.block((-2, -4, -0.01), (15, 4, 5), "#b9a58a").flipped()
    plinths = [
        shapes.box((0.6, 0.6, 2.4), "#dddddd").moved(x, y) for x in range(3, 15, 3) for y in (-2, 2)
    ]
    tiles = textures.checker("#e4dccb", "#4a4640")
    return Model([*plinths, floor.textured(tiles, 1.5), room], sky=Sky("#000000", "#000000"))
