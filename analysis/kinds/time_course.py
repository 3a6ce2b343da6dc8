"""Ratings that were given again and again during a trial."""

from itertools import count, takewhile

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Columns
from camstudy.analysis.data import Data
from camstudy.analysis.display import term
from camstudy.analysis.figures.trends import Trend, trends_figure
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.parameters import CellParams
from camstudy.analysis.methods.means import summary
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import Table, keyed
from camstudy.core.documents import Where


class TimeCourseParams(CellParams):
    value: str = Field(description="The `id` of an item under the part's `during`.")
    between: Columns = Field((), description="Factors that vary between participants.")
    carry_forward: bool = Field(
        True, description="After a trial has ended, its last rating stands for the later ones."
    )


class TimeCourse(Analysis):
    """The mean rating at each asking of a question `during` the trials."""

    kind = "time_course"
    Params = TimeCourseParams
    params: TimeCourseParams

    def columns(self) -> dict[Where, str]:
        return super().columns() | {("value",): f"{self.params.value}_last"}

    def _cell_factors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.params.factors, *self.params.between)))

    def describe(self) -> str:
        params = self.params
        carried = " The last rating of a trial that ended early was carried forward."
        return (
            f"We report the mean rating of {term(params.value)} over time"
            f"{for_each(self._cell_factors())}.{carried * params.carry_forward}"
        )

    def optional_columns(self) -> tuple[str, ...]:
        # One asking a second, for the hour that a presentation can last.
        return tuple(f"{self.params.value}_{n}" for n in range(1, 3601))

    def run(self, data: Data) -> Result:
        params, factors = self.params, self._cell_factors()
        names = takewhile(data.has, (f"{params.value}_{n}" for n in count(1)))
        given, used, latest = [], [], np.full(len(data), np.nan)
        for values in map(data.numbers, names):
            latest = np.where(np.isnan(values) & params.carry_forward, latest, values)
            given.append(data.scores(values, factors))
            used.append(data.scores(latest, factors))
        axis, times = self._times(len(used))
        rows, trends = [], []
        for i, cell in enumerate(used[0].cells if used else ()):
            for n, (own, filled) in enumerate(zip(given, used, strict=True), 1):
                found = {"asking": n, "answered": len(own.of(i))} | summary(filled.sample(i))
                rows.append(keyed(cell, found))
            trends.append(Trend.of(data.name(cell), times, [one.sample(i) for one in used]))
        note = "The last rating of a trial that had ended stands for its later ones."
        if not params.carry_forward:
            note = "Later means leave out those whose trials had ended, who may be the sickest."
        caption = f"Faint lines are participants; bars are 95% confidence intervals. {note}"
        labels = axis, params.value.replace("_", " ").capitalize()
        figures = [] if data.quick else trends_figure("course", caption, trends, labels, False)
        table = Table("course", rows, "Ratings at each asking", notes=[note])
        return Result([table], figures=figures, title=f"{labels[1]} over time")

    def _times(self, askings: int) -> tuple[str, Floats]:
        """The time axis's label, and the place of each asking on it."""
        numbers, every_s = np.arange(1.0, askings + 1), self._declared.every_s
        if every_s is None:
            return "Asking", numbers
        if every_s >= 60:
            return "Time (min)", numbers * every_s / 60
        return "Time (s)", numbers * every_s
