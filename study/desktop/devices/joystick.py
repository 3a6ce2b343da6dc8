"""The chosen joystick: its stick as controls, and its buttons and pushes as keys."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.devices.joystick_mapping import Calibration, Source
from camstudy.study.desktop.devices.pacing import now

if TYPE_CHECKING:
    from camstudy.study.desktop.devices.sdl import Device, JoystickHub

RAW_COLUMNS = {
    "joystick_forward_raw": "The stick's forward axis as the device reports it, from −1 to 1.",
    "joystick_turn_raw": "The stick's sideways axis as the device reports it, from −1 to 1.",
}
PUSHED, LET_GO = 0.6, 0.3
"""The stick presses an arrow key beyond ``PUSHED``, and releases it within ``LET_GO``."""


class Joystick:
    """Follows one joystick through unplugging and replugging, and ignores all others."""

    def __init__(self, hub: JoystickHub, dead_zone: float) -> None:
        self.hub, self._dead_zone = hub, dead_zone
        self.device: Device | None = None
        """The chosen joystick. It is remembered while it is unplugged."""
        self.calibration: Calibration | None = None
        self.attached = False
        self.arrows = True
        """Whether pushing the stick gives arrow keys. It is false during motion."""
        self._down: set[int] = set()
        self._pushed = False
        self._looked_s = now()

    def use(self, device: Device, calibration: Calibration | None) -> None:
        """Start reading this device. Buttons that are already held do not count as presses."""
        self.device, self.calibration, self.attached = device, calibration, True
        switches = enumerate(calibration.switches if calibration else ())
        self._down = {i for i, switch in switches if switch.is_down(device.readings, False)}
        self._pushed = max(map(abs, self._stick(0.0))) > LET_GO

    def pump(self) -> list[InputEvent]:
        """Return new events. SDL gives no usable times, so each is timed midway between polls."""
        looked_s, self._looked_s = self._looked_s, now()
        t_s = (looked_s + self._looked_s) / 2
        events = []
        for device, change in self.hub.changes():
            if change == "plugged":
                if not self.attached and self._adopt(device):
                    events.append(InputEvent(t_s, "plugged", device.name, "joystick"))
            elif device is not self.device:
                continue
            elif change == "unplugged":
                self.attached = False
                events.append(InputEvent(t_s, "unplugged", device.name, "joystick"))
            else:
                keys = self._keys(device, change)
                events += [InputEvent(t_s, "key", key, "joystick") for key in keys]
        return events

    def stick(self) -> tuple[float, float]:
        """Return the stick's forward and left deflection, each from −1 to 1."""
        return self._stick(self._dead_zone)

    def look_stick(self) -> tuple[float, float] | None:
        """Return the second stick's upward and left deflection, or None if there is none."""
        if not (self.attached and self.device and self.calibration and self.calibration.look):
            return None
        up, left = (a.value(self.device.readings, self._dead_zone) for a in self.calibration.look)
        return up, left

    def raw(self) -> tuple[float, float]:
        """Return the values of ``RAW_COLUMNS``, which are NaN while no joystick is attached."""
        if not (self.attached and self.device and self.calibration):
            return math.nan, math.nan
        axes = self.calibration.forward, self.calibration.turn
        forward, turn = (self.device.readings.get(("axis", a.number), math.nan) for a in axes)
        return forward, turn

    def describe(self) -> dict[str, Any] | None:
        """Return the joystick's name, identity, dead zone and calibration, for the journal."""
        if not (self.device and self.calibration):
            return None
        return {
            "name": self.device.name,
            "identity": self.device.identity,
            "dead_zone": self._dead_zone,
            "calibration": self.calibration.model_dump(mode="json"),
        }

    def _stick(self, dead_zone: float) -> tuple[float, float]:
        if not (self.attached and self.device and self.calibration):
            return 0.0, 0.0
        readings, known = self.device.readings, self.calibration
        return known.forward.value(readings, dead_zone), known.turn.value(readings, dead_zone)

    def _adopt(self, device: Device) -> bool:
        """Use a newly plugged device only if it is the joystick that this session recorded."""
        if self.device and device.identity == self.device.identity:
            self.use(device, self.calibration)
        return self.attached

    def _keys(self, device: Device, source: Source) -> list[str]:
        keys = []
        for i, switch in enumerate(self.calibration.switches if self.calibration else ()):
            if switch.number == source[1] and switch.kind == source[0]:
                if not switch.is_down(device.readings, i in self._down):
                    self._down.discard(i)
                elif i not in self._down:
                    self._down.add(i)
                    keys.append(switch.key)
        forward, left = self._stick(0.0)
        reach = max(abs(forward), abs(left))
        if reach > PUSHED and not self._pushed and self.arrows:
            along = abs(forward) > abs(left)
            keys.append(("down", "up")[forward > 0] if along else ("right", "left")[left > 0])
        self._pushed = reach > (LET_GO if self._pushed else PUSHED)
        return keys
