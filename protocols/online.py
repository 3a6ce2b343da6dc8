"""A protocol's settings for participants who take part in a browser."""

from typing import Literal

from pydantic import Field

from camstudy.core.params import Params
from camstudy.protocols.media import MediaSettings

Outcome = Literal[
    "finished",
    "failed_checks",
    "too_few_trials",
    "refused",
    "screened_out",
    "unsuitable_device",
    "full",
    "stopped",
]


class ScreenNeeds(Params):
    """The screen that a participant must have. Sizes are in CSS pixels, as a browser gives them."""

    min_width_px: int = Field(0, ge=0, le=10_000, description="The least width of the screen.")
    min_height_px: int = Field(0, ge=0, le=10_000, description="The least height of the screen.")
    fullscreen: bool = Field(False, description="Enter full screen; leaving it voids a trial.")


class Exit(Params):
    """Where a participant is sent at the end. `${id}` is the ID from their link."""

    code: str | None = Field(None, max_length=200, description="The completion code to show.")
    url: str | None = Field(
        None, pattern=r"^https?://\S+$", max_length=2000, description="The recruiter's address."
    )


class Online(Params):
    """How `camstudy serve` runs the study."""

    id_from: str = Field(
        "participant", pattern=r"^[\w.-]{1,60}$", description="The link's parameter with the ID."
    )
    hold_min: float = Field(
        45, gt=0, le=10_080, description="An inactive person's slot is offered again after this."
    )
    min_trials_share: float = Field(
        0.5,
        ge=0,
        le=1,
        description="If voids drop trials until less than this share is left, the session ends as "
        "`too_few_trials`.",
    )
    screen: ScreenNeeds = Field(ScreenNeeds(), description="The screen that is needed.")
    exits: dict[Outcome, Exit] = Field(
        {},
        description="The code and address for each way of ending. Without `failed_checks`, those "
        "people leave by `finished`.",
    )
    media: MediaSettings = Field(MediaSettings(), description="How the clips are made.")
