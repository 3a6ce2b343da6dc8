"""A protocol's `input`: what participants drive and answer with."""

from typing import Literal

from pydantic import Field

from camstudy.core.params import Params


class MouseSettings(Params):
    """How the mouse turns the view."""

    deg_per_count: float = Field(0.05, gt=0, le=10, description="The turn for one count.")
    invert: bool = Field(False, description="Pushing forward looks down, on a stick too.")


class Input(Params):
    """What participants drive and answer with."""

    device: Literal["keyboard", "joystick", "either"] = Field(
        "keyboard", description="With `joystick`, no session starts without one."
    )
    dead_zone: float = Field(
        0.1, ge=0, lt=1, description="Share of the stick's travel that counts as rest."
    )
    mouse: MouseSettings = Field(MouseSettings(), description="For cameras that look around.")
    look_deg_s: float = Field(
        120, gt=0, le=1000, description="How fast a full stick or an arrow key looks around."
    )
