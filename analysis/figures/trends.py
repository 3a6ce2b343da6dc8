"""One number against another, with a colour for each condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from camstudy.analysis.canvas import COLOURS, FAINT, LIMIT_PANELS, MARKERS, panels, wrapped
from camstudy.analysis.methods.means import summary
from camstudy.analysis.results import Figure, TooLarge
from camstudy.analysis.scores import Floats, Sample, present


@dataclass(frozen=True)
class Trend:
    """One condition. ``y`` has a row for each participant, or trial, and a column for each x."""

    name: str
    x: Floats
    y: Floats
    joined: bool = True
    """Whether to join the columns' means. Otherwise each x has one y, and a line is fitted."""
    samples: Sequence[Sample] = ()
    """The columns of ``y``, for intervals that allow for random factors."""

    @classmethod
    def of(cls, name: str, x: Floats, samples: Sequence[Sample]) -> "Trend":
        """Join the participants' scores at each x."""
        return cls(name, x, np.column_stack([one.values for one in samples]), samples=samples)


def trends_figure(
    name: str, caption: str, trends: Sequence[Trend], labels: tuple[str, str], diagonal: bool
) -> list[Figure]:
    """Plot the conditions together, or each in its own panel if there are too many colours."""
    if not (trends := [trend for trend in trends if len(present(trend.y.ravel()))]):
        return []
    if len(trends) > LIMIT_PANELS:
        return [TooLarge(name, f"{LIMIT_PANELS} panels")]
    groups = [trends] if len(trends) <= len(COLOURS) else [[trend] for trend in trends]

    def draw(figure: Any) -> None:
        size_in = (4.6, 3.2) if len(groups) == 1 else (2.3, 2.1)
        axes = panels(figure, len(groups), size_in, sharex=True, sharey=True)
        span = float(np.ptp(np.concatenate([trend.x for trend in trends])))
        for ax, group in zip(axes, groups, strict=True):
            for i, trend in enumerate(group):
                shift = 0.012 * span * (i - (len(group) - 1) / 2)
                _draw_trend(ax, trend, shift, COLOURS[i], MARKERS[i])
            if all((trend.x % 1 == 0).all() for trend in trends):
                ax.locator_params("x", integer=True)
            if diagonal:
                low = min(float(trend.x.min()) for trend in trends)
                ax.axline((low, low), slope=1, color=FAINT, linestyle="--", linewidth=0.8, zorder=0)
            ax.set(xlabel=labels[0], title=wrapped(group[0].name, 30, 2) * (len(groups) > 1))
            ax.set_ylabel(labels[1] if ax.get_subplotspec().is_first_col() else "")
            if len(group) > 1:
                figure.legend(loc="outside right center")
                figure.set_figwidth(figure.get_figwidth() + 1.0)

    return [Figure(name, caption, draw)]


def _draw_trend(ax: Any, trend: Trend, shift: float, colour: str, marker: str) -> None:
    label = wrapped(trend.name, 22, 3)
    if not trend.joined:
        x, y = trend.x, trend.y[0]
        ax.plot(x, y, marker, color=colour, alpha=0.45, markersize=3, mew=0, label=label)
        if np.ptp(x) > 0:
            ends = np.array([x.min(), x.max()])
            ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=colour)
        return
    x = trend.x + shift
    ax.plot(x, trend.y.T, ".-", color=colour, alpha=0.2, linewidth=0.6, markersize=2.5)
    found = [summary(column) for column in trend.samples or trend.y.T]
    mean, low, high = (
        np.array([one[key] for one in found], dtype=float) for key in ("mean", "ci_low", "ci_high")
    )
    ax.vlines(x, low, high, color=colour, linewidth=1.2, zorder=3)
    ax.plot(x, mean, marker=marker, color=colour, markersize=4.5, label=label, zorder=4)
