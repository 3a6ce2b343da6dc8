"""Joystick calibrations: what each axis and button means, and where that is saved."""

import json
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

import typer
from pydantic import Field, model_validator

from camstudy.core.errors import UserError
from camstudy.core.files import read_text, write_atomic
from camstudy.core.params import Params, mistake, validate

Kind = Literal["axis", "button", "hat"]
Source = tuple[Kind, int]
Readings = Mapping[Source, float]
"""An axis reads from −1 to 1, a button 0 or 1, and a hat the bits of its directions."""

HAT_BITS = {"up": 1, "right": 2, "down": 4, "left": 8}
RESTING_LIMIT = 0.15
"""A standard stick that is further off centre than this when it is opened is being held."""
STANDARD = {
    "enter": ("righttrigger", "a"),
    "1": ("leftshoulder", "x"),
    "2": ("rightshoulder", "b"),
    "space": ("y", "start"),
    **{arrow: (f"dp{arrow}",) for arrow in HAT_BITS},
}


class Axis(Params):
    """One of the stick's two directions."""

    number: int = Field(ge=0, description="Which of the device's axes it is.")
    rest: float = Field(description="Its reading when let go.")
    most: float = Field(description="Its reading at full forward, or full left.")
    least: float = Field(description="Its reading at the other end.")

    @model_validator(mode="after")
    def _ends_differ(self) -> Self:
        if (self.most - self.rest) * (self.least - self.rest) >= 0:
            raise mistake("`rest` does not lie between `least` and `most`")
        return self

    def value(self, readings: Readings, dead_zone: float = 0.0) -> float:
        """Return the deflection from −1 to 1. It is 0 up to the edge of the dead zone."""
        moved = readings.get(("axis", self.number), self.rest) - self.rest
        share = moved / (self.most - self.rest)
        if share < 0:
            share = -moved / (self.least - self.rest)
        return past_dead_zone(share, dead_zone)


def past_dead_zone(share: float, dead_zone: float) -> float:
    """Rescale a deflection so that it grows from 0 at the dead zone's edge to at most 1."""
    beyond = (min(abs(share), 1.0) - dead_zone) / (1 - dead_zone)
    return math.copysign(beyond, share) if beyond > 0 else 0.0


class Switch(Params):
    """A button, a trigger or a direction of a hat, which acts as a key."""

    key: str = Field(description="The key that it stands for.")
    kind: Kind = Field(description="What the device calls it.")
    number: int = Field(ge=0, description="Which of them it is.")
    rest: float = Field(0, description="Its reading when let go.")
    pressed: float = Field(1, description="Its reading when pressed; for a hat, the bit.")

    @model_validator(mode="after")
    def _travels(self) -> Self:
        if self.pressed == self.rest:
            raise mistake("`pressed` equals `rest`")
        return self

    def is_down(self, readings: Readings, was_down: bool) -> bool:
        """Whether it is pressed. It releases nearer to rest than it presses, to avoid chatter."""
        reading = readings.get((self.kind, self.number), self.rest)
        if self.kind == "hat":
            return bool(int(reading) & int(self.pressed))
        # Half way is where some triggers claim to be until they are first touched.
        return (reading - self.rest) / (self.pressed - self.rest) > (0.35 if was_down else 0.65)


class Calibration(Params):
    """The meaning of one joystick's axes and buttons."""

    origin: Literal["calibrated", "standard"] = Field(description="Where this comes from.")
    forward: Axis = Field(description="Forward and back.")
    turn: Axis = Field(description="Left and right.")
    switches: tuple[Switch, ...] = Field(description="What acts as keys.")
    look: tuple[Axis, Axis] | None = Field(None, description="A second stick: up, and left.")


def from_standard(mapping: str, readings: Readings) -> Calibration | None:
    """Make a calibration from SDL's game pad mapping, such as ``…,a:b0,lefty:a1~,dpup:h0.1``."""
    bound = dict(item.split(":", 1) for item in mapping.split(",")[2:] if ":" in item)
    forward, turn = (_standard_axis(bound.get(name, ""), readings) for name in ("lefty", "leftx"))
    switches = [
        switch
        for key, names in STANDARD.items()
        for name in names
        if (switch := _standard_switch(key, bound.get(name, "")))
    ]
    if not forward or not turn or not {"enter", "1", "2"} <= {switch.key for switch in switches}:
        return None
    up, left = (_standard_axis(bound.get(name, ""), readings) for name in ("righty", "rightx"))
    look = (up, left) if up and left else None
    return Calibration(
        origin="standard", forward=forward, turn=turn, switches=tuple(switches), look=look
    )


def _standard_axis(binding: str, readings: Readings) -> Axis | None:
    if not (found := re.fullmatch(r"a(\d+)(~?)", binding)):
        return None
    rest = readings.get(("axis", int(found[1])), 0.0)
    most = 1 if found[2] else -1
    return Axis(
        number=int(found[1]), rest=rest if abs(rest) <= RESTING_LIMIT else 0, most=most, least=-most
    )


def _standard_switch(key: str, binding: str) -> Switch | None:
    if found := re.fullmatch(r"b(\d+)", binding):
        return Switch(key=key, kind="button", number=int(found[1]))
    if found := re.fullmatch(r"h(\d+)\.([1248])", binding):
        return Switch(key=key, kind="hat", number=int(found[1]), pressed=int(found[2]))
    if found := re.fullmatch(r"([+-]?)a(\d+)(~?)", binding):
        ends = {"": (-1, 1), "+": (0, 1), "-": (0, -1)}[found[1]]
        rest, pressed = ends[::-1] if found[3] else ends
        return Switch(key=key, kind="axis", number=int(found[2]), rest=rest, pressed=pressed)
    return None


def folder() -> Path:
    """Return the folder in which this computer's calibrations are saved."""
    return Path(os.environ.get("CAMSTUDY_HOME") or typer.get_app_dir("camstudy")) / "joysticks"


def path(identity: str) -> Path:
    """The file of a joystick's calibration."""
    return folder() / f"{re.sub(r'[^0-9A-Za-z]+', '-', identity)}.json"


def save(identity: str, calibration: Calibration) -> None:
    """Save a calibration, and make its joystick the preferred one on this computer."""
    write_atomic(path(identity), calibration.model_dump_json(indent=2) + "\n")
    write_atomic(folder() / "preferred.txt", identity + "\n")


def load(identity: str) -> Calibration | None:
    """Load a joystick's saved calibration. Return None if there is none."""
    file = path(identity)
    try:
        return validate(Calibration, json.loads(read_text(file, 1))) if file.exists() else None
    except (UserError, ValueError, RecursionError):
        raise UserError(
            "this joystick's calibration is damaged",
            place=str(file),
            remedy="Run `camstudy calibrate`.",
        ) from None


def preferred() -> str:
    """The identity of the joystick that was calibrated last."""
    file = folder() / "preferred.txt"
    return read_text(file, 1).strip() if file.is_file() else ""
