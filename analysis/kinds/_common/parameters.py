"""Parameters that several analyses share."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from camstudy.analysis.contract import Column, Columns, Level, OptionalColumn, RandomParams
from camstudy.analysis.methods.means import Spread, Tail
from camstudy.core.params import mistake

_DIVIDE_TESTS = ("within", "between", "first", "signal_by")

Correction = Literal["bonferroni", "holm", "none"]


def _fraction(value: Any) -> Any:
    if isinstance(value, str) and (parts := re.fullmatch(r"(\d{1,9}) */ *([1-9]\d{0,8})", value)):
        return int(parts[1]) / int(parts[2])
    return value


def _contrasts(value: Any) -> Any:
    for pair in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(pair, list | tuple) or len(pair) != 2 or str(pair[0]) == str(pair[1]):
            raise mistake("a contrast is two different levels", "Write [[a, b], [a, c]].")
    if len({tuple(map(str, pair)) for pair in value}) < len(value):
        raise mistake("a contrast is listed twice", "Remove one.")
    return value


Fraction = BeforeValidator(_fraction, json_schema_input_type=float | str | None)
"""Lets a number be written as ``1/3``."""
Values = Annotated[
    Columns, Field(min_length=1, description="The column to analyse, or a list of them.")
]
Within = Annotated[Columns, Field(description="Factors that vary within participants.")]
Trials = Annotated[
    OptionalColumn, Field(description="The column of totals, if `value` is a count out of trials.")
]
Summary = Annotated[
    Literal["mean", "median", "sum"],
    Field(description="How each participant's rows in a cell become one score."),
]
Sd = Annotated[
    Spread,
    Field(description="The SD divides by n − 1 (`sample`) or by n. Tests always use n − 1."),
]
Grid = Annotated[
    bool,
    Field(description="Show a grid of M (SD), with the measures or else the last factor across."),
]
Contrasts = Annotated[
    tuple[tuple[Level, Level], ...],
    BeforeValidator(_contrasts),
    Field(
        description="The comparisons to make, each `[a, b]` for a − b. The default is all pairs."
    ),
]
Alpha = Annotated[float, Field(gt=0, lt=1, description="The significance level.")]
Tails = Annotated[
    Tail, Field(description="`greater` tests for a score above chance, or for a above b.")
]
Chosen = Annotated[
    Column,
    Field(
        description="The choice: 1 for the first of the pair, 0 for the second and 0.5 for a tie; "
        "or, as in a criterion's column, the chosen condition or `tie`."
    ),
]
Ties = Annotated[
    Literal["split", "drop"],
    Field(description="Count a tie as half a choice each way, or leave it out."),
]
First = Annotated[Column, Field(description="The column that names the first of each pair.")]
Second = Annotated[Column, Field(description="The column that names the second of each pair.")]


class ByParams(RandomParams):
    by: Columns = Field((), description="Analyse each level of these columns separately.")
    time_limit: Annotated[float, Field(gt=0)] | Literal["none"] | None = Field(
        None,
        description="A value of this or more timed out, and is censored. `none` takes every value "
        "as it was recorded. By default the column `ended_by` decides.",
    )
    timed_out: OptionalColumn = Field(
        None, description="The column that is 1 where the trial timed out, if not `ended_by`."
    )
    blanks: Literal["skip", "lowest", "highest"] | None = Field(
        None,
        description="Leave blank values out, or count them as the lowest value (an error) or the "
        "highest. By default, where it could matter, a verdict must hold either way.",
    )
    average_over: Columns = Field(
        (),
        description="Average over these columns, though conditions met different levels of them.",
    )


class CellParams(ByParams):
    within: Within = ()

    @property
    def factors(self) -> tuple[str, ...]:
        """The columns of ``by``, followed by those of ``within``."""
        return tuple(dict.fromkeys((*self.by, *self.within)))


class ScoredParams(CellParams):
    name: str | None = Field(
        None,
        min_length=1,
        description="Keep each participant's scores as a table of this name, which a later "
        "analysis can give as its `part`.",
    )


class FamilyParams(ByParams):
    tail: Tails = "two-sided"
    correction: Correction = Field("bonferroni", description="The correction within each family.")
    family: Literal["by", "value", "by_value", "all"] | None = Field(
        None,
        description="One family of tests for each level of `by`, for each value column, for each "
        "combination of the two, or one for all. The default is `by`, or `all` where `by` alone "
        "divides the tests, since families of one would correct nothing.",
    )
    alpha: Alpha = 0.05

    @property
    def divided(self) -> bool:
        """Whether something other than ``by`` makes several tests."""
        value = getattr(self, "value", ())
        several = isinstance(value, tuple) and len(value) > 1
        return several or any(getattr(self, name, None) for name in _DIVIDE_TESTS)

    @property
    def families(self) -> str:
        """The ``family`` parameter, or its default if none was given."""
        return self.family or ("by" if self.divided else "all")
