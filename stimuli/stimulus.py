"""What cameras and scenes have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from camstudy.core.errors import UserError
from camstudy.core.kinds import Kind
from camstudy.stimuli.controls import IDLE, Control, Controls

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Placements, Props

Value = float | int | bool | str | None
Pilot = Callable[[float], Controls]
"""Given the coming step's ``dt_s``, the controls that a simulated person would hold."""


class Stimulus(Kind):
    """Steps from its state, the controls and ``dt_s``: no clock, window or global randomness.

    Making one is cheap. Geometry is built only when something is drawn.
    """

    columns: Mapping[str, str] = {}
    """The name and meaning of each value of ``state()``. Names carry their units."""
    measures: ClassVar[Mapping[str, str]] = {}
    """The name and meaning of each value that ``summary()`` may give."""
    uses: frozenset[Control] = frozenset()
    """The controls that it listens to."""
    duration_s: float | None = None
    """When it ends by itself, if it does."""
    marks = 0
    """How many events it has shown. ``detect`` times a press from the frame where this grows."""

    def state(self) -> Sequence[Value]:
        """This frame's values for the frame log, in the order of ``columns``."""
        return ()

    def summary(self) -> dict[str, Value]:
        """Measures of the presentation so far, which become columns of the trial."""
        return {}

    def details(self) -> dict[str, Any]:
        """Whatever else the analysis needs, as JSON data: a floor plan, a score for each event."""
        return {}

    def problems(self) -> list[UserError]:
        """Whatever ``check`` should report. It may take its time."""
        return []

    def props(self) -> Props:
        """The meshes that move, by name."""
        return {}

    def placements(self) -> Placements:
        """Where each prop is in this frame. A prop that is left out is not drawn."""
        return {}

    def pilot(self, seed: int) -> Pilot:
        """How simulated participants, ``trace`` and ``render`` work the controls in ``uses``."""
        held = Controls(forward=0.6) if self.uses & {"throttle", "steer"} else IDLE
        return lambda dt_s: held
