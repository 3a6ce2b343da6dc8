"""The `simulate` keys of a protocol, which say how simulated participants answer."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from camstudy.core.params import Params
from camstudy.protocols.factors import Match, matches


class Behaviour(Params):
    """How simulated participants answer."""

    accuracy: float = Field(
        0.8, ge=0, le=1, description="The median person's share of right answers."
    )
    bias: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {}, description="Each option's weight among wrong answers and guesses; 1 if not given."
    )
    preferences: dict[str, float] = Field(
        {},
        description="`choose` and `rank`: each level's appeal, in `unit`; 0 if not given. "
        "Where given, it decides the choice in place of `accuracy`.",
    )
    criteria: dict[str, dict[str, float]] = Field(
        {}, description="By criterion or item: appeals that replace those of `preferences`."
    )
    unit: Literal["logit", "jod"] = Field(
        "logit", description="The unit of appeals. A level 1 JOD ahead wins 75% of the time."
    )
    ties: float = Field(
        0.15, ge=0, lt=1, description="With `ask.tie`: the share of ties between equal levels."
    )
    attention: float = Field(
        1, ge=0, le=1, description="The share of attention checks and screening items passed."
    )
    ratings: float | dict[str, float] | None = Field(
        None, description="The mean rating or number, for all items or by id; else mid-scale."
    )
    noise: float = Field(0.7, ge=0, description="SD of one person's ratings, in points.")
    spread: float = Field(
        0.5, ge=0, description="SD between people: in logits or `unit`, or points for ratings."
    )
    effect_spread: float = Field(
        0,
        ge=0,
        description="SD of a person's own departure in each condition, in the unit of `spread`. "
        "With 0, the effect is the same in everybody. If it is not given, `power` tries several.",
    )
    item_spread: float = Field(
        0,
        ge=0,
        description="SD of the departure in each condition of each level of a `random` factor, "
        "in the unit of `spread`. Everybody in a study shares it. If it is not given, `power` "
        "tries several.",
    )
    rt_s: float = Field(0.8, gt=0, le=60, description="The median response time.")
    threshold: float | None = Field(
        None,
        description="With a staircase: the level at which the median person is half way "
        "from guessing to always right. It takes the place of `accuracy`.",
    )
    width: float = Field(
        0.1,
        gt=0,
        description="SD of that psychometric function, as a share of the staircase's range. "
        "Thresholds differ between people by `spread` times this.",
    )
    setting: float | None = Field(
        None, description="`adjust`: the value that the median person prefers; else mid-range."
    )
    gain: float = Field(
        1, gt=0, le=100, description="`reproduce`: the median of response over standard."
    )
    scatter: float = Field(
        0.1,
        ge=0,
        le=1,
        description="SD of one person's settings as a share of the range, or of the logarithm of "
        "their reproductions. People differ by `spread` times this.",
    )
    rise_per_min: float = Field(
        0, description="How much ratings `during` a trial grow with each minute of its motion."
    )


class Case(Behaviour):
    """Overrides the behaviour in matching trials. Keys that are left out keep their values."""

    where: Match = Field(description="The levels or groups that it applies to.")


class Simulate(Behaviour):
    """How simulated participants answer. Nothing here affects a real session."""

    when: list[Case] = Field([], description="Exceptions; a later one overrides an earlier.")

    def at(self, levels: Mapping[str, Any]) -> Behaviour:
        """Return the behaviour for a trial with these levels, with matching cases applied."""
        changes: dict[str, Any] = {}
        for case in self.when:
            if matches(levels, case.where):
                for name in case.model_fields_set - {"where"}:
                    old, new = changes.get(name, getattr(self, name)), getattr(case, name)
                    both = isinstance(old, dict) and isinstance(new, dict)
                    changes[name] = old | new if both else new
        return self.model_copy(update=changes) if changes else self
