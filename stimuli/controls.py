"""What the participant's hands do in one frame, whatever the device."""

from typing import Literal, NamedTuple

Control = Literal["throttle", "steer", "action"]
"""What a camera or scene may listen to.

``throttle`` is ``forward`` from 0 to 1, which the keyboard raises, lowers and holds. ``steer`` is
``forward`` and ``turn`` from −1 to 1, for as long as a key or the stick is held.
"""


class Controls(NamedTuple):
    """Input for one step."""

    forward: float = 0.0
    """+1 is full ahead and −1 full back."""
    turn: float = 0.0
    """+1 is full left and −1 full right."""
    action: bool = False
    """True in the one frame after the action button went down."""


IDLE = Controls()
