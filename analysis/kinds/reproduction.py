"""Reproduced distances or angles."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column
from camstudy.analysis.data import Data
from camstudy.analysis.display import heading
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.figures.trends import Trend, trends_figure
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.lines import slopes
from camstudy.analysis.kinds._common.parameters import CellParams
from camstudy.analysis.kinds._common.summaries import mean_sentences, mean_statements, means_table
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, present

MOST_STANDARDS = 12
"""With more different standards than this, the figure shows trials instead of means."""


class ReproductionParams(CellParams):
    value: Column = Field("response", description="The column with what was reproduced.")
    standard: Column = Field("standard", description="The column with what was to be matched.")


class Reproduction(Analysis):
    """Each person's gain, and the slope of their responses on the standards."""

    kind = "reproduction"
    Params = ReproductionParams
    params: ReproductionParams

    def describe(self) -> str:
        params = self.params
        return (
            "We took each participant's gain, which is the mean ratio of response to standard, and "
            f"the slope of their responses on the standards{for_each(params.factors)}."
        )

    def run(self, data: Data) -> Result:
        params = self.params
        x, y = data.numbers(params.standard), data.numbers(params.value)
        data.refuse(x <= 0, params.standard, "a distance or an angle above 0")
        gains = {"gain": data.scores(y / x, params.factors)}
        # Standards that differ only by a frame's travel are one standard, and give no slope.
        x = np.array([float(f"{one:.3g}") for one in x])
        slope = slopes(data, x, y, params.factors)
        table = means_table(
            "gains", data, gains | ({} if np.isnan(slope.values).all() else {"slope": slope})
        )
        table.notes.insert(0, "A gain above 1 is an overshoot. Exact responses have a slope of 1.")
        figures = []
        if not data.quick:
            caption = (
                "Responses against standards; the dashed line is exact. Faint points are "
                "participants' means, or trials if the standards are many. Bars are 95% "
                "confidence intervals of the mean."
            )
            trends = list(self._trends(data, x, y))
            labels = self._axis(params.standard), self._axis(params.value)
            figures = trends_figure("responses", caption, trends, labels, True)
            figures += points_figure("gains", data, {"Gain": gains["gain"]})
        sentences, statements = mean_sentences(data, gains, "sample"), mean_statements(data, gains)
        return Result([table], sentences, statements, figures, title="Reproduction")

    def _axis(self, column: str) -> str:
        unit = self._declared.units.get(column)
        return heading(f"{column}_{unit}" if unit else column)

    def _trends(self, data: Data, x: Floats, y: Floats) -> Iterator[Trend]:
        cells, index = data.cells(self.params.factors)
        for i, cell in enumerate(cells):
            rows = (index == i) & ~np.isnan(x + y)
            if 0 < len(standards := np.unique(present(x[rows]))) <= MOST_STANDARDS:
                each = [data.scores(np.where(rows & (x == at), y, np.nan)) for at in standards]
                yield Trend.of(data.name(cell), standards, [one.sample(0) for one in each])
            else:
                yield Trend(data.name(cell), x[rows], y[None, rows], joined=False)
