"""What the scenes that show a flat picture have in common."""

from pydantic import Field

from camstudy.core.params import Params

SLACK_S = 0.002
"""Flips fall on the very times at which pictures change, and jitter must not decide the side."""


class FlatParams(Params):
    background: str = Field(
        "#000000",
        pattern=r"^#[0-9a-fA-F]{6}$",
        description='The colour around the picture, as "#rrggbb" in quotes.',
    )
