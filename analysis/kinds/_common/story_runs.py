"""What each run of a story recorded, for the analyses of story viewing."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from camstudy.analysis.canvas import COLOURS, FAINT
from camstudy.analysis.contract import Analysis, AnalysisParams, Columns, RandomParams
from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.parameters import Sd
from camstudy.analysis.kinds._common.summaries import means_table
from camstudy.analysis.methods.means import summary
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Sample, Scores

OFFSETS_S = np.linspace(-6, 2, 81)
"""The times, from the start of a key event, at which runs are compared."""
Curves = list[Sample]
"""The participants' values at each of those times."""


class RunsParams(AnalysisParams):
    by: Columns = Field((), description="The factors to tell runs apart by.")


class RunMeansParams(RunsParams, RandomParams):
    sd: Sd = "sample"


@dataclass(frozen=True)
class StoryRun:
    """One trial whose scene was a story."""

    row: int
    """Its position among the rows of the data."""
    label: Hashable
    details: Mapping[str, Any]
    camera: Mapping[str, Any]

    @property
    def played(self) -> list[Mapping[str, Any]]:
        """The key events that were played to their end."""
        return [event for event in self.details["events"] if event["visible_share"] is not None]

    def frames(self, data: Data, *columns: str) -> list[Floats]:
        """Read these columns of the run's frames as numbers."""
        frames = data.frames(self.label, 0, columns)
        return [frames[name].to_numpy(dtype=float, na_value=np.nan) for name in columns]

    def around_events(self, t_s: Floats, values: Floats) -> Floats:
        """A value of each frame at ``OFFSETS_S``, averaged over the events.

        An event counts from the end of the one before it to its own end. Times that only some
        of the events reach are left blank, or the curve would jump where the others join it.
        """
        total, count = np.zeros(len(OFFSETS_S)), np.zeros(len(OFFSETS_S))
        free_s = 0.0
        for event in self.played:
            end_s = event["start_s"] + event["duration_s"]
            at_s = event["start_s"] + OFFSETS_S
            frame = np.searchsorted(t_s, at_s - 1e-6).clip(0, len(t_s) - 1)
            own = (at_s > free_s + 0.05) & (at_s < end_s) & ~np.isnan(values[frame])
            total[own] += values[frame][own]
            count += own
            free_s = end_s
        most = np.where(OFFSETS_S < 0, count[OFFSETS_S < 0].max(), count.max())
        mean: Floats = np.where(count >= np.maximum(most, 1), total, np.nan) / np.maximum(count, 1)
        return mean


class StoryAnalysis(Analysis):
    """The base of analyses that read a story's records."""

    needs = "events"
    """The key of a presentation's details without which a trial is of no use here."""

    def runs(self, data: Data) -> Iterator[StoryRun]:
        """Return a ``StoryRun`` for each row that recorded a story."""
        for row, label in enumerate(data.frame.index):
            for shown in data.details(label)[:1]:
                details = shown.get("details") or {}
                if "events" in details and self.needs in details:
                    yield StoryRun(row, label, details, shown.get("camera") or {})

    def run(self, data: Data) -> Result:
        data = data.complete(self.params.by)
        if next(self.runs(data), None) is None:
            camera = " with the `navigation` camera" if self.needs != "events" else ""
            return Result(statements=[f"No trial here has the record of a story{camera}."])
        return self.run_stories(data)

    def run_stories(self, data: Data) -> Result:
        """Analyse data that hold at least one run."""
        raise NotImplementedError

    def means(self, data: Data, values: Mapping[str, Floats], names: Mapping[str, str]) -> Result:
        """A grid of each participant's mean of each value, with a row for each cell."""
        measures = {name: data.scores(each, self.params.by) for name, each in values.items()}
        table = means_table("means", data, measures, self.params.sd, grid=True)
        table.labels["value"] = dict(names)
        return Result([table])


def curves_by_cell(data: Data, by: Sequence[str], curves: Floats) -> dict[str, Curves]:
    """Average the rows' curves into one for each participant, grouped by the cell's name."""
    each: list[Scores] = [data.scores(column, by) for column in curves.T]
    return {
        data.name(cell) or "All runs": [scores.sample(i) for scores in each]
        for i, cell in enumerate(each[0].cells)
    }


def draw_curve(ax: Any, people: Curves, number: int, label: str) -> None:
    """The mean of participants' curves around key events, in a band of its 95% interval."""
    found = [summary(sample) for sample in people]
    mean, low, high = (
        np.array([row[name] for row in found], float) for name in ("mean", "ci_low", "ci_high")
    )
    colour = COLOURS[number % len(COLOURS)]
    ax.fill_between(OFFSETS_S, np.maximum(low, 0), high, color=colour, alpha=0.15, linewidth=0)
    ax.plot(OFFSETS_S, mean, color=colour, label=label, linewidth=1.5)
    ax.axvline(0, color=FAINT, linestyle="--", linewidth=0.8)
    ax.grid(axis="y")
