"""A protocol's settings for the whole study: display, input, safety and exclusion."""

import math
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from camstudy.core.params import InputFile, Params, mistake
from camstudy.core.unions import one_of
from camstudy.protocols.behaviour import Simulate
from camstudy.protocols.factors import Match
from camstudy.protocols.items import LIMIT_POINTS, Likert
from camstudy.protocols.strings import Strings


def _names(value: object) -> object:
    return [value] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_names, json_schema_input_type=str | list[str])]
"""One name, or a list of them."""


class Display(Params):
    """How scenes are drawn."""

    fov_deg: float | None = Field(
        None, gt=0, lt=170, description="Vertical field of view; 60° if nothing else decides it."
    )
    screen_height_m: float | None = Field(
        None, gt=0, description="Height of the picture. With `distance_m`, it sets the true angle."
    )
    distance_m: float | None = Field(None, gt=0, description="From the eyes to the screen.")
    quality: Literal["low", "medium", "high"] = Field(
        "high", description="Smoothing and detail. Lower it where frames are late."
    )
    photodiode: bool = Field(False, description="Mark onsets and events with a corner patch.")
    font: InputFile | None = Field(None, description="A font file to try before the default.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        given = [self.screen_height_m is not None, self.distance_m is not None]
        if any(given) and (not all(given) or self.fov_deg is not None):
            raise mistake(
                "the field of view is given in part, or twice",
                "Give either `fov_deg`, or both `screen_height_m` and `distance_m`.",
            )
        return self

    def fov(self) -> float:
        """The vertical field of view in degrees."""
        if self.screen_height_m and self.distance_m:
            return math.degrees(2 * math.atan(self.screen_height_m / 2 / self.distance_m))
        return self.fov_deg or 60.0


class Sickness(Params):
    """A rating of sickness, which can end the session. It comes between blocks and before breaks,
    unless it is one of the study's own items.
    """

    prompt: str | None = Field(
        None, description="The question. The default is `text.sickness_prompt`."
    )
    points: int = Field(7, ge=2, le=LIMIT_POINTS, description="Points on the scale.")
    lowest: int = Field(1, ge=0, le=1, description="The number of the first point.")
    labels: tuple[str, str] | None = Field(
        None,
        description="The two ends of the scale. The default is `text.sickness_low` and "
        "`text.sickness_high`.",
    )
    every: int | None = Field(
        None, ge=1, description="Also ask after every so many trials of a part."
    )
    simulate: Simulate | None = Field(
        None, description="How simulated participants answer. By default they never feel sick."
    )
    item: str | None = Field(
        None, description="Watch the study's own items of this id, in place of asking the above."
    )
    stop_at: int | float = Field(5, description="This rating, or a higher one, ends the session.")
    then: Names | None = Field(
        None, description="One or more questionnaires that are still offered at the limit."
    )
    analyse: bool | None = Field(
        None,
        description="Whether somebody who reaches the limit or presses the stop key keeps their "
        "slot, and stays in the results. By default they do if sickness is an outcome.",
    )

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.item:
            own = {"prompt", "points", "lowest", "labels", "every", "simulate"}
            if unused := own & self.model_fields_set:
                raise mistake(
                    f"with `item` no rating of its own is asked, so `{min(unused)}` does nothing",
                    "Remove one of the two.",
                )
            if "stop_at" not in self.model_fields_set:
                raise mistake("`item` needs a limit on its own scale", "Add `stop_at`.")
        elif self.stop_at > self.bounds()[1]:
            raise mistake(
                f"nobody can rate {self.stop_at} on a scale of {self.points} points",
                "Lower `stop_at`.",
            )
        elif self.stop_at <= self.lowest:
            raise mistake("even the lowest rating would end the session", "Raise `stop_at`.")
        return self

    def bounds(self) -> tuple[int, int]:
        """The first and last point of the rating that is asked between blocks."""
        return self.lowest, self.lowest + self.points - 1

    def question(self, strings: Strings) -> Likert:
        """The rating that is asked between blocks, in the study's language."""
        return Likert(
            id="sickness",
            prompt=self.prompt or strings.sickness_prompt,
            points=self.points,
            lowest=self.lowest,
            labels=list(self.labels or (strings.sickness_low, strings.sickness_high)),
        )

    def reached(self, rating: object) -> bool:
        """Whether an answer ends the session."""
        return isinstance(rating, int | float) and rating >= self.stop_at


class Safety(Params):
    """How a participant who feels unwell gets out."""

    stop_key: Literal["end", "tab", "f9", "f10", "f11", "f12"] = Field(
        "end",
        description="Ends the session: at once while something moves, or else after a question.",
    )
    sickness: Sickness | None = Field(None, description="A rating that can end the session.")


class CatchRule(Params):
    """Excludes a participant who got too few easy trials right."""

    rule: Literal["catch"] = Field(description="The rule's name.")
    part: str = Field(description="The part that holds the catch trials.")
    where: Match = Field({}, description="The levels that mark them; by default, the whole part.")
    min_correct: float = Field(gt=0, le=1, description="The lowest share correct that passes.")


class ChecksRule(Params):
    """Excludes a participant who passed too few attention checks."""

    rule: Literal["checks"] = Field(description="The rule's name.")
    part: Names = Field(
        [],
        description="The parts whose `checks` count, and the questionnaires whose items with a "
        "right answer do. By default, the `checks` of every part.",
    )
    min_correct: float = Field(gt=0, le=1, description="The lowest share that passes; 1 is all.")


class LateFramesRule(Params):
    """Excludes a session in which too many frames were late."""

    rule: Literal["late_frames"] = Field(description="The rule's name.")
    max_share: float = Field(ge=0, lt=1, description="The highest share of frames that passes.")


class TooFastRule(Params):
    """Excludes a participant who too often answered faster than anyone could judge."""

    rule: Literal["too_fast"] = Field(description="The rule's name.")
    rt_s: float = Field(gt=0, description="An answer sooner than this is too fast.")
    max_share: float = Field(ge=0, lt=1, description="The highest share of trials that passes.")
    part: str | None = Field(None, description="The part to look at; by default, all.")


Rule = Annotated[
    CatchRule | ChecksRule | LateFramesRule | TooFastRule,
    one_of(
        "rule",
        {
            "catch": CatchRule,
            "checks": ChecksRule,
            "late_frames": LateFramesRule,
            "too_fast": TooFastRule,
        },
    ),
]
