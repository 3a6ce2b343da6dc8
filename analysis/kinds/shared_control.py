"""How the viewer's control and the system's add up."""

from typing import Any

import numpy as np

from camstudy.analysis.canvas import LIMIT_PANELS, WIDTH_IN, wrapped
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
from camstudy.analysis.results import Figure, Result, TooLarge

_SOURCES = ("user", "system")
_AXES = {"move": "Speed (m/s)", "turn": "Rate of turn (°/s)"}
_NAMES = {
    "user_m": "User's walk (m)",
    "system_m": "System's pull (m)",
    "user_deg": "User's turn (°)",
    "system_deg": "System's turn (°)",
    "opposed_s": "Opposed (s)",
}


class SharedControl(StoryAnalysis):
    """The movement and turning that the viewer asked for, against what the assistance added."""

    kind = "shared_control"
    Params = RunMeansParams
    params: RunMeansParams
    needs = "arrivals"

    def describe(self) -> str:
        params = self.params
        return (
            "We report how much the viewer and the system each moved and turned the camera, in "
            f"total and against the time to a key event{for_each(params.by)}."
        )

    def run_stories(self, data: Data) -> Result:
        totals = {name: np.full(len(data), np.nan) for name in _NAMES}
        shape = len(data), len(OFFSETS_S)
        curves = {(axis, who): np.full(shape, np.nan) for axis in _AXES for who in _SOURCES}
        columns = [f"{who}_{part}" for who in _SOURCES for part in ("x_m_s", "y_m_s", "turn_deg_s")]
        for run in self.runs(data):
            t_s, *logged = run.frames(data, "t_s", *columns)
            dt_s = np.diff(t_s, prepend=t_s[0])
            user, system = vectors = np.reshape(logged, (2, 3, -1))
            for who, (x, y, turn) in zip(_SOURCES, vectors, strict=True):
                for axis, unit, rate in (("move", "m", np.hypot(x, y)), ("turn", "deg", abs(turn))):
                    totals[f"{who}_{unit}"][run.row] = rate @ dt_s
                    curves[axis, who][run.row] = run.around_events(t_s, rate)
            totals["opposed_s"][run.row] = dt_s[(user[:2] * system[:2]).sum(axis=0) < 0].sum()
        result = self.means(data, totals, _NAMES)
        result.title = "User and system control"
        result.tables[0].notes.insert(
            0,
            "Totals over a run, of what was asked for before any collision; cuts are not counted. "
            "Opposed is the time that the two velocities were more than 90° apart.",
        )
        cells = {key: curves_by_cell(data, self.params.by, each) for key, each in curves.items()}
        caption = (
            "The size of the user's and the system's control vectors, averaged over events and "
            "then participants. Bands are 95% confidence intervals."
        )
        if len(cells["move", "user"]) <= LIMIT_PANELS:
            result.figures = [Figure("control", caption, lambda figure: _draw(figure, cells))]
        else:
            result.figures = [TooLarge("control", f"{LIMIT_PANELS} panels")]
        return result


def _draw(figure: Any, cells: dict[tuple[str, str], dict[str, Curves]]) -> None:
    names = list(cells["move", "user"])
    figure.set_size_inches(max(WIDTH_IN, 1.6 * len(names)), 4)
    grid = figure.subplots(2, len(names), sharex=True, sharey="row", squeeze=False)
    for row, (axis, label) in zip(grid, _AXES.items(), strict=True):
        for ax, name in zip(row, names, strict=True):
            for number, who in enumerate(_SOURCES):
                draw_curve(ax, cells[axis, who][name], number, who.capitalize())
        row[0].set(ylabel=label, ylim=(0, None))
    for ax, name in zip(grid[0], names, strict=True):
        ax.set_title(wrapped(name, 24, 2))
    figure.supxlabel("Time from the start of the event (s)")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right center")
