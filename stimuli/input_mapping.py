"""Turns key presses, held keys, the mouse and the sticks into each frame's ``Controls``."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from camstudy.core.input_settings import Input
from camstudy.stimuli.controls import IDLE, Control, Controls
from camstudy.stimuli.pose import clamp

Device = Literal["keyboard", "joystick"]

TAP = 0.05
"""How much one press of an arrow key changes the throttle."""
RAMP_PER_S = 0.6
"""How fast a held arrow key changes it."""
REPEAT_AFTER_S, REPEAT_S = 0.35, 1 / 12
"""A held key or stick steps an adjustment again after this long, and then at this interval."""


EventKind = Literal[
    "key", "text", "click", "focus_lost", "focus_gained", "unplugged", "plugged", "close"
]


class InputEvent(NamedTuple):
    """A key press, a click, typed text, or a change in the window or a device.

    A ``key`` is one press, never an automatic repeat. Its name is a digit, a lower-case letter,
    ``enter``, ``space``, ``escape``, ``backspace``, ``tab``, ``end``, ``left``, ``right``, ``up``,
    ``down``, ``f1`` to ``f12``, or ``other``. On a joystick the trigger is ``enter``, the two
    answer buttons are ``1`` and ``2``, and a push of the stick or hat is an arrow. While the
    mouse is captured, its left button is the key ``click``.

    ``text`` carries typed characters, or ``\\b`` to delete one, and does repeat. A ``click`` names
    the index of the option that was clicked, or ``button``.
    """

    t_s: float
    kind: EventKind
    name: str = ""
    source: str = ""
    """What timed it: ``window``, ``psychtoolbox``, ``joystick``, ``mouse`` or ``simulated``."""


class RawInput(NamedTuple):
    """What the devices give for one frame. A stick's dead zone has been taken off."""

    presses: Sequence[InputEvent] = ()
    """The key presses since the last frame, so that a tap shorter than a frame still counts."""
    held: Collection[str] = ()
    """The names of the keys that are down."""
    moves: Collection[str] = ()
    """The moves of WASD's positions: ``up``, ``down``, ``strafe_left`` and ``strafe_right``."""
    counts: tuple[float, float] = (0.0, 0.0)
    """The mouse's motion to the right and upward."""
    stick: tuple[float, float] = (0.0, 0.0)
    """The first stick, forward and to the left."""
    look_stick: tuple[float, float] | None = None
    """The second stick, upward and to the left. Without one, the first turns and cannot strafe."""


class InputMapping:
    """Tracks the controls. Keys count if the protocol allows; a pushed stick overrides them."""

    def __init__(self, uses: frozenset[Control], settings: Input, end_key: str | None) -> None:
        self._uses, self._settings, self._end_key = uses, settings, end_key
        self.since_s = 0.0
        """Presses before this time belong to the screen before."""
        self.device: Device | None = None
        """The device that moved the latest controls, or None if they were idle."""
        self._throttle = self._way = self._repeat_in_s = 0.0

    def map(self, dt_s: float, raw: RawInput) -> Controls:
        """Return this frame's controls."""
        uses, pressed = self._uses, [event for event in raw.presses if event.t_s >= self.since_s]
        if self._settings.device == "joystick":
            pressed = [e for e in pressed if e.source == "joystick" or e.name == self._end_key]
            raw = RawInput(stick=raw.stick, look_stick=raw.look_stick)
        held, stick = raw.held, raw.stick
        taps = [event.name for event in pressed if event.source != "joystick"]
        steps = 0
        if "adjust" in uses:
            steps = self._steps(dt_s, held, [event.name for event in pressed], stick[1])
            held, taps = ([k for k in ks if k not in ("left", "right")] for ks in (held, taps))
            stick = stick[0], 0.0
        keys = [*held, *taps, *(raw.moves if "walk" in uses else ())]
        forward, turn = (
            stick if any(stick) else (_sign(keys, "up", "down"), _sign(keys, "left", "right"))
        )
        if any(stick):
            self._throttle = 0.0
        elif "throttle" in uses:
            change = TAP * (taps.count("up") - taps.count("down"))
            change += RAMP_PER_S * dt_s * _sign(held, "up", "down")
            forward = self._throttle = clamp(self._throttle + change, 0.0, 1.0)
        strafe = _sign(keys, "strafe_left", "strafe_right")
        up, left = raw.look_stick or (0.0, 0.0)
        if "look" not in uses or (stick[1] and raw.look_stick is not None):
            strafe = strafe or turn
        elif "steer" not in uses:
            left = left or turn
        per_count, per_stick = self._settings.mouse.deg_per_count, self._settings.look_deg_s * dt_s
        left_deg = left * per_stick - raw.counts[0] * per_count
        up_deg = up * per_stick + raw.counts[1] * per_count
        if self._settings.mouse.invert:
            up_deg = -up_deg
        if "throttle" in uses:
            forward = max(forward, 0.0)
        action = next((event for event in pressed if event.name in ("enter", "click")), None)
        controls = Controls(
            forward if uses & {"throttle", "steer", "walk"} else 0.0,
            turn if "steer" in uses else 0.0,
            action is not None and "action" in uses,
            strafe=strafe if "walk" in uses else 0.0,
            look_left_deg=left_deg if "look" in uses else 0.0,
            look_up_deg=up_deg if "look" in uses else 0.0,
            end=any(event.name == self._end_key for event in pressed),
            adjust=steps,
        )
        self.device = None
        if controls._replace(action=False, end=False, adjust=0) != IDLE:
            self.device = "joystick" if any((*stick, *(raw.look_stick or ()))) else "keyboard"
        elif action and controls.action:
            self.device = "joystick" if action.source == "joystick" else "keyboard"
        return controls

    def _steps(self, dt_s: float, held: Collection[str], taps: list[str], left: float) -> int:
        """Count this frame's steps of an adjustment: one for each press, and more while held."""
        pushed = (left < -0.5) - (left > 0.5)
        way = pushed or _sign(held, "right", "left")
        steps = taps.count("right") - taps.count("left")
        if steps or way != self._way:
            self._way, self._repeat_in_s = way, REPEAT_AFTER_S
            return steps or pushed
        self._repeat_in_s -= dt_s
        while way and self._repeat_in_s <= 0:
            steps, self._repeat_in_s = steps + int(way), self._repeat_in_s + REPEAT_S
        return steps


def _sign(keys: Collection[str], plus: str, minus: str) -> float:
    return float((plus in keys) - (minus in keys))
