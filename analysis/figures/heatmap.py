"""Heat maps of proportions: confusions, and from-by-to tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from camstudy.analysis.canvas import INK, LIMIT_PANELS, name_ticks, panels, wrapped
from camstudy.analysis.display import heading, number
from camstudy.analysis.results import Figure, TooLarge
from camstudy.analysis.tables import Row, Table

LIMIT_LEVELS = 30


def heatmap_figure(table: Table, down: str, label: str, caption: str) -> list[Figure]:
    """A grid table's means, from 0 to 1, with a panel for each level of its other keys."""
    others = [key for key in table.keys if key not in (down, table.across, *table.hidden)]
    groups: dict[str, list[Row]] = {}
    for row in table.rows:
        names = (f"{heading(k)}: {table.labels.get(k, {}).get(row[k], row[k])}" for k in others)
        groups.setdefault(", ".join(names), []).append(row)
    sides = {
        key: {
            x: text for x, text in table.labels[key].items() if any(r[key] == x for r in table.rows)
        }
        for key in (down, str(table.across))
    }
    if not groups:
        return []
    if max(map(len, sides.values())) > LIMIT_LEVELS:
        return [TooLarge("heat-map", f"{LIMIT_LEVELS} levels on a side")]
    if len(groups) > LIMIT_PANELS:
        return [TooLarge("heat-map", f"{LIMIT_PANELS} panels")]
    return [Figure("heat-map", caption, lambda figure: _draw(figure, groups, sides, label))]


def _draw(
    figure: Any, groups: dict[str, list[Row]], sides: Mapping[str, dict[str, str]], label: str
) -> None:
    (down, lefts), (across, tops) = sides.items()
    cell_in = 0.72 if len(groups) == 1 and len(tops) < 6 else 0.58 if len(tops) < 9 else 0.36
    width_in = cell_in * len(tops)
    size_in = (width_in + 0.3, 0.85 * cell_in * len(lefts) + 0.7)
    axes = panels(figure, len(groups), size_in, sharey=True)
    figure.set_figwidth(figure.get_figwidth() + 0.9)
    for ax, (title, rows) in zip(axes, groups.items(), strict=True):
        means = np.full((len(lefts), len(tops)), np.nan)
        for row in (row for row in rows if row["mean"] is not None):
            y, x = list(lefts).index(row[down]), list(tops).index(row[across])
            means[y, x] = row["mean"]
            colour = "white" if row["mean"] > 0.6 else INK
            ax.text(x, y, number(row["mean"], 2), ha="center", va="center", color=colour, size=8.5)
        edges = (np.arange(len(side) + 1) - 0.5 for side in (tops, lefts))
        mesh = ax.pcolormesh(*edges, means, cmap="Blues", vmin=0, vmax=1, ec="white", lw=1.5)
        name_ticks(ax, list(tops.values()), width_in * 1.15)
        ax.set_yticks(range(len(lefts)), [wrapped(text, 18, 2) for text in lefts.values()])
        ax.set(ylim=(len(lefts) - 0.5, -0.5), xlabel=heading(across), facecolor="#ececec")
        ax.set_title(wrapped(title, int(14 * size_in[0]), 2))
        ax.set_ylabel(heading(down) if ax.get_subplotspec().is_first_col() else "")
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    # Each shade is a shape of its own in the file, and the usual 256 are slow to draw.
    shades = {"boundaries": np.linspace(0, 1, 51), "ticks": np.linspace(0, 1, 6)}
    aspect = 18 * len(axes) ** 0.3
    bar = figure.colorbar(mesh, ax=axes, label=label, aspect=aspect, pad=0.03, **shades)
    bar.outline.set_visible(False)
    bar.solids.set(rasterized=False, edgecolor="face")
