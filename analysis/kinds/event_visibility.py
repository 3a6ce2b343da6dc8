"""How much of each key event of a story was seen."""

from typing import Any

import numpy as np

from camstudy.analysis.canvas import WIDTH_IN, wrapped
from camstudy.analysis.data import Data
from camstudy.analysis.display import number, sentence
from camstudy.analysis.figures.points import points_figure
from camstudy.analysis.kinds._common.families import for_each
from camstudy.analysis.kinds._common.story_runs import RunMeansParams, StoryAnalysis
from camstudy.analysis.kinds._common.summaries import every_label, sd_note
from camstudy.analysis.methods.means import summary
from camstudy.analysis.results import Figure, Result
from camstudy.analysis.scores import Floats, Scores
from camstudy.analysis.tables import Table, keyed

_NAMES = {"visible_share": "Share of an event visible", "events_visible": "Events seen"}


class EventVisibility(StoryAnalysis):
    """The share of each key event's duration that was in frame and unobstructed, after any cut."""

    kind = "event_visibility"
    Params = RunMeansParams
    params: RunMeansParams

    def describe(self) -> str:
        params = self.params
        return (
            "We measured the share of each key event's duration for which it was in frame and "
            f"unobstructed, and counted the events seen{for_each(params.by)}."
        )

    def run_stories(self, data: Data) -> Result:
        by = self.params.by
        shares: dict[str, Floats] = {}
        titles: dict[str, str] = {}
        above = set()
        for run in self.runs(data):
            above.add(run.details["visible_above"])
            for event in run.played:
                titles.setdefault(event["name"], event["title"])
                column = shares.setdefault(event["name"], np.full(len(data), np.nan))
                column[run.row] = event["visible_share"]
        if not shares:
            return Result(statements=["No key event was played to its end."])
        result = self.means(data, {name: data.numbers(name) for name in _NAMES}, _NAMES)
        result.title = "Visibility of key events"
        limits = " or ".join(f"{share:.0%}" for share in sorted(above))
        result.tables[0].notes.insert(
            0, f"An event is seen if more than {limits} of it is visible."
        )
        scores = {name: data.scores(name, by) for name in (*_NAMES, "events_played")}
        for i, cell in enumerate(scores["visible_share"].cells):
            share, seen, played = (summary(one.of(i), self.params.sd) for one in scores.values())
            if share["n"]:
                text = (
                    f"viewers saw {number(seen['mean'], 1)} of {played['mean']:.3g} key events; "
                    f"the visible share of an event averaged {share['mean']:.0%}, n = {share['n']}"
                )
                result.sentences.append(sentence(data.name(cell), text))
        events = {name: data.scores(column, by) for name, column in shares.items()}
        result.tables.append(self._table(data, events, titles))
        result.figures = points_figure(
            "events-seen", data, {"events seen": scores["events_visible"]}
        )
        caption = "The mean share of each key event that was in frame and unobstructed."
        result.figures.append(Figure("events", caption, lambda f: _draw(f, data, events, titles)))
        return result

    def _table(self, data: Data, events: dict[str, Scores], titles: dict[str, str]) -> Table:
        by, sd = self.params.by, self.params.sd
        rows = [
            keyed(cell, {"event": name} | summary(scores.sample(i), sd))
            for name, scores in events.items()
            for i, cell in enumerate(scores.cells)
        ]
        return Table(
            "events",
            rows,
            "The share of each event that was visible",
            notes=[sd_note(sd)],
            across=by[-1] if by else None,
            labels=every_label(data, by) | {"event": titles},
        )


def _draw(figure: Any, data: Data, events: dict[str, Scores], titles: dict[str, str]) -> None:
    cells = next(iter(events.values())).cells
    means = np.array(
        [[summary(one.of(i))["mean"] for i in range(len(cells))] for one in events.values()], float
    )
    figure.set_size_inches(min(3.8 + 0.8 * len(cells), 2 * WIDTH_IN), 0.7 + 0.27 * len(events))
    ax = figure.subplots()
    ax.pcolormesh(means, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), mean in np.ndenumerate(means):
        if not np.isnan(mean):
            ink = "white" if mean > 0.6 else "black"
            ax.text(column + 0.5, row + 0.5, number(mean, 2), ha="center", va="center", color=ink)
    ax.set_xticks(np.arange(len(cells)) + 0.5, [wrapped(data.name(cell), 12) for cell in cells])
    names = [wrapped(f"{n}. {titles[name]}", 56, 1) for n, name in enumerate(events, 1)]
    ax.set_yticks(np.arange(len(events)) + 0.5, names)
    ax.invert_yaxis()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
