"""A gallery to walk through."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pydantic import Field

from camstudy.core.params import Params
from camstudy.stimuli.scene import Scene

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Model


class MuseumParams(Params):
    bump: bool = Field(
        False, description="Put a round hump in the path, 1 m high and 8.72 m long, centred at 5 m."
    )


class Museum(Scene):
    """A gallery whose far wall is 15 m ahead, with a patterned floor, paintings and statues.

    The path runs straight along +X, between two rows of statues.
    """

    kind = "museum"
    Params = MuseumParams
    params: MuseumParams

    def ground_m(self, x_m: float, y_m: float) -> float:
        if self.params.bump and abs(x_m - 5.0) < 5.0:
            return max(0.0, math.sqrt(100.0 - (x_m - 5.0) ** 2) - 9.0)
        return 0.0

    def model(self) -> Model:
        from camstudy.stimuli.gallery.room import gallery

        return gallery(self.ground_m if self.params.bump else None)
