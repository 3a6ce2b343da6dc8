"""Each participant's score, with the mean and its interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from camstudy.analysis.canvas import (
    COLOURS,
    FAINT,
    LIMIT_PANELS,
    MARKERS,
    name_ticks,
    panels,
    wrapped,
)
from camstudy.analysis.data import Data
from camstudy.analysis.display import heading
from camstudy.analysis.methods.means import summary
from camstudy.analysis.results import Figure, TooLarge
from camstudy.analysis.scores import Floats, Scores
from camstudy.analysis.tables import Row

LIMIT_CELLS_IN_PANEL = 60


@dataclass(frozen=True)
class _Panel:
    title: str
    measure: str
    scores: Scores

    @cached_property
    def summaries(self) -> list[Row]:
        """Each cell's mean and interval."""
        return [summary(self.scores.sample(i)) for i in range(len(self.scores.cells))]


def points_figure(
    name: str,
    data: Data,
    measures: Mapping[str, Scores],
    apart: Sequence[str] = (),
    reference: float | None = None,
    proportion: bool = False,
) -> list[Figure]:
    """Plot participants' scores with means and intervals. Return no figure if there are none.

    ``measures`` are keyed by their axis label. The last factor runs along the axis and the one
    before it is coloured. The others, and those named ``apart``, get a panel for each level.
    """
    if data.quick:
        return []
    found = []
    for label, scores in measures.items():
        factors = [column for column in next(iter(scores.cells), ()) if column not in apart]
        together = factors[-2:]
        if len(together) == 2 and len(scores.levels(together[0])) > len(COLOURS):
            together = together[1:]
        for keys, part in scores.split([*apart, *(f for f in factors if f not in together)]):
            if part.participants:
                found.append(_Panel(data.name(keys), label, part))
    if not found:
        return []
    if _widest(found) > LIMIT_CELLS_IN_PANEL:
        return [TooLarge(name, f"{LIMIT_CELLS_IN_PANEL} cells in a panel")]
    if len(found) > LIMIT_PANELS:
        return [TooLarge(name, f"{LIMIT_PANELS} panels")]
    # All are computed now, so that the processes that draw need not load SciPy.
    cells = [cell for panel in found for cell in panel.summaries]
    bars = any(cell["ci_low"] is not None for cell in cells)
    marks = "bars are 95% confidence intervals of the mean" if bars else "large points are means"
    caption = f"Each small point is a participant; {marks}."
    if any(_joins(data, panel.scores) for panel in found):
        caption += " Thin lines join the points of one participant."
    if reference is not None:
        caption += " The dashed line is the value tested against."
    return [Figure(name, caption, lambda fig: _draw(fig, data, found, reference, proportion))]


def _widest(found: list[_Panel]) -> int:
    return max(len(panel.scores.cells) for panel in found)


def _draw(
    figure: Any, data: Data, found: list[_Panel], reference: float | None, proportion: bool
) -> None:
    narrowest_in = 3.2 if len(found) == 1 and _widest(found) > 1 else 2.1
    width_in = float(np.clip(0.6 + 0.55 * _widest(found), narrowest_in, 6.2))
    if len(found) > 2 and _widest(found) <= 7:
        width_in = min(width_in, 3.3)
    one_measure = len({panel.measure for panel in found}) == 1
    axes = panels(figure, len(found), (width_in, 2.6), sharey=one_measure)
    legend: dict[str, Any] = {}
    factors = list(found[0].scores.cells[0])
    for ax, panel in zip(axes, found, strict=True):
        legend |= _panel(ax, data, panel, width_in)
        ax.set_title(wrapped(panel.title, int(13 * width_in), 2))
        if not one_measure or ax.get_subplotspec().is_first_col():
            ax.set_ylabel(wrapped(panel.measure[:1].upper() + panel.measure[1:], 34))
        if reference is not None:
            ax.axhline(reference, color=FAINT, linestyle="--", linewidth=0.8, zorder=1)
        if proportion:
            ax.set_ylim(-0.04, 1.04)
    if len(factors) == 2:
        title = heading(factors[0])
        figure.legend(legend.values(), legend.keys(), title=title, loc="outside right center")
        figure.set_figwidth(figure.get_figwidth() + 0.6)


def _panel(ax: Any, data: Data, panel: _Panel, width_in: float) -> dict[str, Any]:
    scores = panel.scores
    factors = list(scores.cells[0])
    along = _in_order(data, scores, factors[-1]) if factors else [""]
    series = _in_order(data, scores, factors[0]) if len(factors) == 2 else [""]
    room = 0.8 / len(series)
    span = float(np.nanmax(scores.values) - np.nanmin(scores.values)) or 1.0
    legend = {}
    places = np.full(scores.values.shape, np.nan)
    for i, cell in enumerate(scores.cells):
        if not len(values := scores.of(i)):
            continue
        which = series.index(cell[factors[0]]) if len(factors) == 2 else 0
        x = (along.index(cell[factors[-1]]) if factors else 0) + room * (which + 0.5) - 0.4
        colour = COLOURS[which]
        spread = _swarm(values, span, min(0.045 * len(along) / width_in, room / 8), room * 0.22)
        places[~np.isnan(scores.values[:, i]), i] = dots = x - room * 0.13 + spread
        ax.plot(dots, values, "o", color=colour, alpha=0.4, markersize=3, mew=0, zorder=1.8)
        found = panel.summaries[i]
        x += room * 0.22
        if found["ci_low"] is not None:
            ax.plot([x, x], [found["ci_low"], found["ci_high"]], color=colour, linewidth=1.4)
        (mark,) = ax.plot(x, found["mean"], MARKERS[which], color=colour, markersize=5, zorder=3)
        if len(factors) == 2:
            legend[wrapped(data.label(factors[0], series[which]), 18)] = mark
    # Fainter with more people, so that the means stay visible.
    alpha = float(np.clip(6 / len(scores.participants), 0.05, 0.35))
    for cells in _joins(data, scores):
        gap = np.full((len(places), 1), np.nan)
        xs, ys = (np.hstack([each[:, cells], gap]).ravel() for each in (places, scores.values))
        names = list({scores.cells[i][factors[0]] for i in cells})
        colour = COLOURS[series.index(min(names))] if len(factors) == 2 and not names[1:] else FAINT
        ax.plot(xs, ys, color=colour, alpha=alpha, linewidth=0.6, zorder=1.5, gid="participants")
    name_ticks(ax, [data.label(factors[-1], x) for x in along] if factors else [""], width_in)
    ax.set(xlim=(-0.55, len(along) - 0.45), xlabel=heading(factors[-1]) if factors else "")
    ax.grid(axis="y")
    return legend


def _joins(data: Data, scores: Scores) -> list[list[int]]:
    """The runs of cells, from left to right, through which each participant's points are joined.

    They follow the coloured factor within each place on the axis, where lines are short and do not
    cross other cells. If that divides people into groups, they follow the axis.
    """
    factors = list(scores.cells[0])
    for factor in factors:
        if scores.varying(factor):
            order = _in_order(data, scores, factor)
            runs: dict[tuple[str, ...], list[int]] = {}
            for i, cell in sorted(enumerate(scores.cells), key=lambda x: order.index(x[1][factor])):
                runs.setdefault(tuple(cell[x] for x in factors if x != factor), []).append(i)
            return [run for run in runs.values() if len(run) > 1]
    return []


def _in_order(data: Data, scores: Scores, column: str) -> list[str]:
    seen = scores.levels(column)
    known = [level for level in data.order(column) if level in seen] if data.has(column) else []
    return known if len(known) == len(seen) else seen


def _swarm(values: Floats, span: float, step: float, reach: float) -> Floats:
    """Sideways offsets that spread points of about the same height."""
    bands = np.round(values / span * 40)
    offsets = np.zeros(len(values))
    for band in np.unique(bands):
        members = np.flatnonzero(bands == band)
        half = min(reach, step * (len(members) - 1) / 2)
        offsets[members] = np.linspace(-half, half, len(members))
    return offsets
