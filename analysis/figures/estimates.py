"""Estimates with their intervals, one under another: scale values and coefficients."""

import math
from itertools import product
from typing import Any, NamedTuple

from camstudy.analysis.canvas import COLOURS, FAINT, LIMIT_PANELS, panels, wrapped
from camstudy.analysis.results import Figure, TooLarge

LIMIT_ESTIMATES = 60


class Estimate(NamedTuple):
    name: str
    value: float
    low: float | None
    high: float | None


def estimates_figure(
    name: str,
    caption: str,
    groups: dict[str, list[Estimate]],
    label: str,
    reference: float | None = 0.0,
    band: tuple[float, float] | None = None,
) -> list[Figure]:
    """Plot estimates in a panel for each group. All groups must list the same names in order.

    ``band`` is a range to shade, and may be infinite at one end.
    """
    names = list(dict.fromkeys(one.name for group in groups.values() for one in group))
    if not names:
        return []
    if len(names) > LIMIT_ESTIMATES:
        return [TooLarge(name, f"{LIMIT_ESTIMATES} estimates")]
    if len(groups) > LIMIT_PANELS:
        return [TooLarge(name, f"{LIMIT_PANELS} panels")]

    def draw(figure: Any) -> None:
        size_in = (3.6 if len(groups) == 1 else 2.0, 0.7 + 0.24 * len(names))
        axes = panels(figure, len(groups), size_in, sharex=True, sharey=True)
        figure.set_figwidth(figure.get_figwidth() + 0.4)
        for ax, (title, group) in zip(axes, groups.items(), strict=True):
            if reference is not None:
                ax.axvline(reference, color=FAINT, linestyle="--", linewidth=0.8)
            for one in group:
                y = names.index(one.name)
                if one.low is not None and one.high is not None:
                    ax.plot([one.low, one.high], [y, y], color=COLOURS[0], linewidth=1.4)
                x, marker = _mark(one)
                ax.plot(x, y, marker, color=COLOURS[0], markersize=5)
            ax.set_yticks(range(len(names)), [wrapped(text, 32, 1) for text in names])
            ax.set(ylim=(len(names) - 0.4, -0.6), title=wrapped(title, int(13 * size_in[0]), 2))
            ax.tick_params(labelbottom=True)
            ax.locator_params("x", nbins=6 if len(groups) == 1 else 4)
            ax.grid(axis="y")
        if band:
            _shade(axes, band)
        if len(axes) == 1:
            axes[0].set_xlabel(label)
        else:
            figure.supxlabel(label)

    return [Figure(name, caption, draw)]


def _mark(one: Estimate) -> tuple[float, str]:
    """A dot at the estimate, or an arrowhead at the bound of an infinite one."""
    if not math.isinf(one.value):
        return one.value, "o"
    bound, marker = (one.low, ">") if one.value > 0 else (one.high, "<")
    return math.nan if bound is None else bound, marker


def _shade(axes: list[Any], band: tuple[float, float]) -> None:
    for ax, end in product(axes, filter(math.isfinite, band)):
        ax.axvline(end, color=COLOURS[2], linewidth=0.8)
    left, right = axes[0].get_xlim()
    for ax in axes:
        ax.axvspan(max(band[0], left), min(band[1], right), color=COLOURS[2], alpha=0.1, lw=0)
        ax.set_xlim(left, right)
