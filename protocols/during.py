"""Questions that are asked again and again while a trial runs, and the columns that they fill."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, Self

from pydantic import Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.protocols.items import Choice, Items, Rank, Text, ticks_several

_SUMMARIES = {"mean": "The mean", "max": "The highest", "last": "The last"}


class During(Params):
    """Questions for which the motion pauses, at even times."""

    every_s: float = Field(ge=1, le=3600, description="The time in motion between two askings.")
    items: Items = Field(min_length=1, max_length=10, description="Ratings, numbers or choices.")

    @model_validator(mode="after")
    def _brief(self) -> Self:
        if slow := [x.id for x in self.items if isinstance(x, Text | Rank) or ticks_several(x)]:
            raise mistake(
                f"`{slow[0]}` cannot be asked during the motion",
                "Ask for text, rankings and `several` after it, under `ask.items`.",
            )
        return self

    def askings(self, time_s: float) -> int:
        """How many times the questions have come after so much motion."""
        return int(time_s / self.every_s + 1e-6)

    def columns(self, time_s: float) -> dict[str, str]:
        """The columns of a trial with this much motion, and their meanings."""
        columns = {}
        for item in self.items:
            for n in range(1, self.askings(time_s) + 1):
                columns[f"{item.id}_{n}"] = f"After {n * self.every_s:g} s: {item.prompt}"
            for name in ("last",) if isinstance(item, Choice) else _SUMMARIES:
                columns[f"{item.id}_{name}"] = f"{_SUMMARIES[name]} answer to: {item.prompt}"
        return columns

    def values(self, answers: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
        """Fill the columns from each item's answers, in the order given."""
        found: dict[str, Any] = {}
        for item in self.items:
            series = answers.get(item.id, ())
            given = [value for value in series if value is not None]
            found |= {f"{item.id}_{n}": value for n, value in enumerate(series, 1)}
            if not isinstance(item, Choice):
                found[f"{item.id}_mean"] = fmean(given) if given else None
                found[f"{item.id}_max"] = max(given, default=None)
            found[f"{item.id}_last"] = given[-1] if given else None
        return found
