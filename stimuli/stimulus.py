"""The base class of cameras and scenes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from camstudy.core.errors import UserError
from camstudy.core.kinds import Kind
from camstudy.stimuli.controls import IDLE, Control, Controls
from camstudy.stimuli.cues import CueBoard

if TYPE_CHECKING:
    from camstudy.stimuli.geometry.model import Placements, Props

Value = float | int | bool | str | None
SimulatedInput = Callable[[float], Controls]
"""A function from the next step's ``dt_s`` to a simulated participant's controls."""


class Stimulus(Kind):
    """A camera or a scene. A step depends only on its state, the controls and ``dt_s``.

    It reads no clock, window or global random generator. Making one must be cheap, so geometry is
    built only when something is drawn.
    """

    params: Any
    columns: Mapping[str, str] = {}
    """The name and meaning of each value of ``state()``. Names carry their units."""
    measures: ClassVar[Mapping[str, str]] = {}
    """The name and meaning of each value that ``summary()`` may give."""
    uses: frozenset[Control] = frozenset()
    """The controls that it listens to."""
    live_params: frozenset[str] = frozenset()
    """The parameters that it reads from ``self.params`` in every step. The task ``adjust`` changes
    these as it runs. To change any other, it starts the motion over."""
    duration_s: float | None = None
    """The time in seconds at which it ends by itself, or None. It is read in every frame."""
    marks = 0
    """How many events it has shown. ``detect`` times a press from the frame where this grows."""
    cue_names: Mapping[str, str] = {}
    """The name and meaning of each cue that it may pass to ``give_cue``."""

    @cached_property
    def _cue_board(self) -> CueBoard:
        return CueBoard()

    def give_cue(self, name: str, gain: float = 1.0, at_s: float | None = None) -> None:
        """Say that something has happened, to which a part may tie a sound or a rumble.

        ``gain`` multiplies their strength. The cue belongs to the current frame, unless ``at_s``
        gives its exact time since the first frame.
        """
        self._cue_board.give(self, name, at_s, gain)

    @classmethod
    def measures_with(cls, params: Any) -> Mapping[str, str]:
        """Its ``measures``. Override this if they depend on the parameters."""
        return cls.measures

    def state(self) -> Sequence[Value]:
        """This frame's values for the frame log, in the order of ``columns``."""
        return ()

    def summary(self) -> dict[str, Value]:
        """Measures of the presentation so far, which become columns of the trial."""
        return {}

    def details(self) -> dict[str, Any]:
        """Return further JSON data for the analysis, such as a floor plan or each event's score."""
        return {}

    def problems(self) -> list[UserError]:
        """Return the problems that ``check`` should report. This may be slow."""
        return []

    def check_warnings(self) -> list[str]:
        """Return what ``check`` should warn of, such as a part of a file that is not shown."""
        return []

    def props(self) -> Props:
        """The meshes that move, by name."""
        return {}

    def placements(self) -> Placements:
        """Where each prop is in this frame. A prop that is left out is not drawn."""
        return {}

    def pilot(self, seed: int) -> SimulatedInput:
        """Return the function that gives input in simulated sessions, ``trace`` and ``render``."""
        held = Controls(forward=0.6) if self.uses & {"throttle", "steer", "walk"} else IDLE
        return lambda dt_s: held
