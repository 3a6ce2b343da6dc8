"""How viewers close in on a viewpoint as a key event nears."""

from typing import Any

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.story_runs import (
    OFFSETS_S,
    Curves,
    RunMeansParams,
    StoryAnalysis,
    curves_by_cell,
    draw_curve,
)
from camstudy.analysis.results import Figure, Result

_TABULATED_S = {"3_s_before": -3, "1_s_before": -1, "at_start": 0, "1_s_after": 1}


class ViewpointDistance(StoryAnalysis):
    """The distance to the nearest viewpoint, against the time to its key event."""

    kind = "viewpoint_distance"
    Params = RunMeansParams
    params: RunMeansParams
    needs = "arrivals"

    def describe(self) -> str:
        params = self.params
        return (
            "We plotted the mean distance to the nearest viewpoint against the time to its key "
            f"event{for_each(params.by)}."
        )

    def run_stories(self, data: Data) -> Result:
        curves = np.full((len(data), len(OFFSETS_S)), np.nan)
        for run in self.runs(data):
            curves[run.row] = run.around_events(*run.frames(data, "t_s", "target_distance_m"))
        values = {n: curves[:, np.abs(OFFSETS_S - t).argmin()] for n, t in _TABULATED_S.items()}
        result = self.means(data, values, {n: n.replace("_", " ").capitalize() for n in values})
        result.title = "Distance to the viewpoint"
        result.tables[0].notes.insert(0, "Metres. The distance at the start is before any cut.")
        caption = (
            "Distance to the nearest viewpoint, averaged over events and then participants. Bands "
            "are 95% confidence intervals."
        )
        cells = curves_by_cell(data, self.params.by, curves)
        result.figures = [Figure("distance", caption, lambda figure: _draw(figure, cells))]
        return result


def _draw(figure: Any, cells: dict[str, Curves]) -> None:
    ax = figure.subplots()
    for number, (name, people) in enumerate(cells.items()):
        draw_curve(ax, people, number, name)
    ax.set(xlabel="Time from the start of the event (s)", ylabel="Distance (m)", ylim=(0, None))
    figure.legend(loc="outside right center")
