"""A part: trials of one task, from a crossing of factors."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from camstudy.core.params import InputFile, Params, mistake
from camstudy.protocols.behaviour import Simulate
from camstudy.protocols.during import During
from camstudy.protocols.factors import (
    LIMIT_TOGETHER,
    ColumnName,
    Factor,
    GivenFactor,
    GivenLevel,
    Level,
    Match,
    Name,
    Ordering,
)
from camstudy.protocols.steps import FlowStep, InnerStep, Notice

PAIR_COLUMNS = ("first", "second", "pair")
VARIED_KEYS = {"scene", "camera", "until", "view", "sound", "rumble", "ask", "during", "factors"}
"""The keys of a part in which `$name` is a level."""
_OPINION_TASKS = {"adjust", "choose", "explore", "rank", "rate", "reproduce"}
"""The tasks that have no right answer, unless `ask` gives one."""


def positions(count: int) -> tuple[str, ...]:
    """The columns that say where each level of a ``together`` factor is shown."""
    return tuple(f"position_{number}" for number in range(1, count + 1))


class Check(Params):
    """An attention check: a level for each factor, under the factor's name, and its answer."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, GivenLevel] = Field(init=False)

    correct: GivenLevel | list[GivenLevel] | Match | None = Field(
        None,
        description="The answer that passes, for every criterion; or a list of such answers; or "
        "these by column. By default, the task's own right answer.",
    )

    @property
    def levels(self) -> dict[str, Level]:
        """The level of each factor."""
        return dict(self.__pydantic_extra__)


class Until(Params):
    """What ends a presentation, whichever comes first."""

    distance_m: float | None = Field(
        None, gt=0, description="Scene metres covered, after any speed factor."
    )
    time_s: float | None = Field(None, gt=0, le=3600, description="Time shown.")
    key: str | None = Field(
        None,
        description="A key that the participant presses: `enter`, `space`, a digit or a letter.",
    )
    goal: bool = Field(False, description="Reaching the scene's goal.")

    @field_validator("key")
    @classmethod
    def _is_a_key(cls, key: str | None) -> str | None:
        if key is not None and not re.fullmatch(r"enter|space|[0-9a-z]", key):
            raise mistake(
                f"`{key}` cannot end it", "Use `enter`, `space`, a digit or a small letter."
            )
        return key


class ConditionsFile(Params):
    """A conditions file, and how to read it."""

    file: InputFile = Field(description="A CSV or xlsx file.")
    encoding: str | None = Field(None, description="A CSV file's encoding, such as `cp1251`.")
    sheet: str | None = Field(None, description="The workbook's sheet.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, if in doubt.")

    @property
    def name(self) -> str:
        """The file's name, without its folder."""
        return self.file.name


def _as_file(value: Any) -> Any:
    return value if isinstance(value, dict | ConditionsFile | None) else {"file": value}


GivenConditions = Annotated[
    ConditionsFile | None,
    BeforeValidator(_as_file, json_schema_input_type=ConditionsFile | str | None),
]


class Part(FlowStep):
    """Trials of one task. In what it shows, plays and asks, `$name` is a level."""

    part: Name = Field(description="Its name.")
    task: str = Field(description="What is asked.")
    scene: str | dict[str, Any] = Field(description="What is there: a kind and its parameters.")
    camera: str | dict[str, Any] = Field("fixed", description="How the view moves.")
    until: str | dict[str, Any] = Field(
        {},
        description="`time_s`, `distance_m`, `key` or `goal`; not needed if the scene or camera "
        "ends itself.",
    )
    view: dict[str, Any] = Field(
        {}, description="`fov_deg`, `vignette`, `delay_s` or `crosshair`, for any camera."
    )
    during: During | None = Field(None, description="Questions for which the motion pauses.")
    sound: dict[str, Any] = Field({}, description="`footsteps`, `track`, `cues` or `volume`.")
    rumble: dict[str, Any] = Field({}, description="`footsteps` or `cues`, for a game pad.")
    ask: dict[str, Any] = Field({}, description="The task's parameters.")
    factors: dict[ColumnName, GivenFactor] = Field({}, description="Factors, fully crossed.")
    conditions: GivenConditions = Field(
        None, description="A CSV or xlsx file. Its rows are crossed with the factors."
    )
    exclude: list[Annotated[Match, Field(min_length=1)]] = Field(
        [],
        description="Leave out each trial that has all the levels of a rule. "
        "A list is any of its levels, and `$other` is another factor's level.",
    )
    repeats: int = Field(1, ge=1, description="Runs through the unblocked factors in each block.")
    sample: int | None = Field(
        None,
        ge=1,
        le=20_000,
        description="Give each slot only this many conditions, dealt evenly over the slots.",
    )
    checks: list[Check] = Field(
        [],
        max_length=200,
        description="Attention checks, mixed in among the trials and kept out of the results. "
        "They may use other levels.",
    )
    order: Literal["auto", Ordering, "mixed"] = Field(
        "auto",
        description="The order of trials in a block. `shuffled` goes through every condition "
        "before it repeats one, and `mixed` shuffles across `repeats`. `auto` is `mixed` for "
        "repeated trials with a right answer, `williams` for a few trials, and else `shuffled`.",
    )
    max_run: dict[str, Annotated[int, Field(ge=1)]] = Field(
        {}, description="By factor: the most trials in a row with one level."
    )
    then: list[dict[str, GivenLevel]] = Field(
        [], description="Further trials with these levels, which always come last."
    )
    after: dict[int, list[InnerStep]] = Field({}, description="Steps after the Nth trial shown.")
    before_each_block: list[Notice] = Field(
        [], description="Text or a break ahead of every block, which may name its blocked levels."
    )
    after_each_block: list[InnerStep] = Field(
        [], description="Steps after every block, the last one too; they are about that block."
    )
    between_blocks: list[InnerStep] = Field(
        [], description="Steps between each two blocks; they are about the earlier one."
    )
    practice: bool = Field(False, description="Give feedback, and keep it out of the results.")
    fixation_s: float = Field(0.5, ge=0, le=60, description="A cross before each presentation.")
    on_void: Literal["requeue", "repeat_now", "drop"] = Field(
        "requeue", description="A voided trial goes to the end of its block, again at once, or out."
    )
    simulate: Simulate = Field(Simulate(), description="How simulated participants answer.")

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        for key in ("paired", "together", "staircase", "adjust"):
            if sum(bool(getattr(factor, key)) for factor in self.factors.values()) > 1:
                raise mistake(f"only one factor can have `{key}`", "Give each its own part.")
        if self.paired and (taken := set(PAIR_COLUMNS) & set(self.factors)):
            raise mistake(
                f"a paired factor fills the column `{min(taken)}`", "Rename that other factor."
            )
        if self.paired and self.together:
            raise mistake("a part cannot have both `paired` and `together`", "Make two parts.")
        if self.together and (taken := set(positions(LIMIT_TOGETHER)) & set(self.factors)):
            raise mistake(f"`together` fills the column `{min(taken)}`", "Rename that factor.")
        if self.max_run and self.order not in ("auto", "shuffled", "mixed"):
            raise mistake("`max_run` needs `order: shuffled` or `mixed`", "Remove one of the two.")
        if self.sample and self.order in ("williams", "permutations"):
            raise mistake(
                f"`order: {self.order}` needs everybody to get the same conditions",
                "Remove it, or remove `sample`.",
            )
        if self.checks and self.practice:
            raise mistake("practice cannot have `checks`", "Move them to a part that counts.")
        return self

    @property
    def has_right_answers(self) -> bool:
        """Whether foreseeing a trial could help to answer it. A plug-in's task is assumed to."""
        items = self.ask.get("items")
        asked = [self.ask, *(items if isinstance(items, list) else ())]
        keys = {key for one in asked if isinstance(one, dict) for key in one}
        return self.task not in _OPINION_TASKS or bool(keys & {"correct", "ranking"})

    @cached_property
    def paired(self) -> str | None:
        """The name of the paired factor."""
        return next((name for name, factor in self.factors.items() if factor.paired), None)

    @cached_property
    def together(self) -> str | None:
        """The name of the factor whose levels are all shown at once."""
        return next((name for name, factor in self.factors.items() if factor.together), None)

    @property
    def compared(self) -> str | None:
        """The name of the factor that has several levels in one trial."""
        return self.paired or self.together

    @cached_property
    def places(self) -> tuple[str, ...]:
        """The columns that hold the ``compared`` factor's levels in a trial."""
        if self.together:
            return positions(len(self.factors[self.together].levels))
        return PAIR_COLUMNS[:2] if self.paired else ()

    @cached_property
    def adaptive(self) -> str | None:
        """The name of the factor that follows a staircase."""
        return next((name for name, factor in self.factors.items() if factor.staircase), None)

    @cached_property
    def adjusted(self) -> str | None:
        """The name of the factor that the participant sets."""
        return next((name for name, factor in self.factors.items() if factor.adjust), None)

    @cached_property
    def blocked(self) -> dict[str, Factor]:
        """The blocked factors, the slowest to change first."""
        return {name: factor for name, factor in self.factors.items() if factor.blocked}
