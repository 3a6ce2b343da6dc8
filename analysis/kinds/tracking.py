"""What each camera did, beside how often it was preferred."""

from typing import Any

import numpy as np
from pydantic import Field

from camstudy.analysis.canvas import COLOURS, FAINT, INK, WIDTH_IN, wrapped
from camstudy.analysis.data import Data
from camstudy.analysis.display import heading, joined
from camstudy.analysis.kinds._common.choices import ChoiceAnalysis, ChoiceParams
from camstudy.analysis.kinds._common.pairs import distinct_pairs
from camstudy.analysis.kinds._common.parameters import ByParams
from camstudy.analysis.methods.means import summary
from camstudy.analysis.results import Figure, Result, TooLarge
from camstudy.analysis.scores import Floats
from camstudy.analysis.tables import Row, Table, keyed
from camstudy.core.documents import Where

HEADINGS = {
    "error_rms_deg": "RMS error (°)",
    "error_peak_deg": "Peak error (°)",
    "out_of_frame_s": "Out of frame (s)",
    "jerk_rms_deg_s3": "RMS jerk (°/s³)",
    "cuts": "Cuts",
}
LIMIT_BARS = 60


class TrackingParams(ChoiceParams, ByParams):
    measures: tuple[str, ...] = Field(
        ("error_rms_deg", "out_of_frame_s", "jerk_rms_deg_s3", "cuts"),
        min_length=1,
        description="Measures of a presentation, each in the columns `first_NAME` and "
        "`second_NAME`.",
    )


class Tracking(ChoiceAnalysis):
    """Sets each camera's tracking error, time out of frame, jerk and cuts beside its preference.

    It is for a `choose` part in a scene that measures tracking, and describes without testing.
    """

    kind = "tracking"
    Params = TrackingParams
    params: TrackingParams

    def describe(self) -> str:
        params = self.params
        names = [HEADINGS.get(name) or heading(name) for name in params.measures]
        return (
            "Without a test, we set each camera's share of the choices beside its means of "
            f"{joined([x if x[:2].isupper() else x[:1].lower() + x[1:] for x in names])} "
            f"in the same presentations. {self.tie_rule()}"
        )

    def columns(self) -> dict[Where, str]:
        return super().columns() | {
            ("measures", i, side): f"{side}_{measure}"
            for i, measure in enumerate(self.params.measures)
            for side in ("first", "second")
        }

    def run(self, data: Data) -> Result:
        params = self.params
        data = data.complete(params.by)
        data, pairs, left_out = distinct_pairs(data, params.first, params.second)
        if not len(data):
            return Result(statements=["No row compares two different cameras."])
        firsts, trials = self.choices(data)
        chose_first = firsts / np.where(trials > 0, trials, np.nan)
        sides = {"share": (chose_first, 1 - chose_first)} | {
            name: (data.numbers(f"first_{name}"), data.numbers(f"second_{name}"))
            for name in params.measures
        }
        camera = "compared" if "camera" in params.by else "camera"
        cells, cell_of = data.cells(params.by)
        rows = []
        for cell, keys in enumerate(cells):
            for code, level in enumerate(pairs.labels):
                led = pairs.first == code
                shown = (cell_of == cell) & (led | (pairs.second == code))
                if shown.any():
                    own = {name: np.where(led, *both)[shown] for name, both in sides.items()}
                    rows.append(keyed(keys | {camera: level}, _means(data.take(shown), own)))
        table = Table(
            "cameras",
            rows,
            title="Each camera's share of choices, and its measures",
            notes=[
                "Share is of the trials that showed the camera. Every value is the mean of the "
                "participants' means, and the measures are of the frames that they were shown.",
                *self._meanings(),
            ],
            left_out=left_out,
            headings={name: HEADINGS.get(name) or heading(name) for name in sides},
            labels={camera: pairs.labels},
        )
        names = [
            (data.name({column: row[column] for column in params.by if column in row}), row[camera])
            for row in table.rows
        ]
        caption = (
            "Each camera's share of choices, with its 95% confidence interval, and what it did. "
            "The dashed line is no preference."
        )
        figure = Figure(
            "cameras", caption, lambda figure: _draw(figure, table, names, pairs.labels)
        )
        figures = [figure if len(rows) <= LIMIT_BARS else TooLarge("cameras", f"{LIMIT_BARS} bars")]
        return Result([table], figures=figures, title="Preference and tracking")

    def _meanings(self) -> list[str]:
        if "jerk_rms_deg_s3" not in self.params.measures:
            return []
        return ["Jerk is sampled at the scene's fixed rate and leaves out cuts, which count apart."]


def _means(data: Data, values: dict[str, Floats]) -> Row:
    """The share with its interval, then each measure."""
    found = {name: summary(data.scores(numbers).sample(0)) for name, numbers in values.items()}
    share = found.pop("share")
    interval = {f"share_{end}": share[end] for end in ("ci_low", "ci_high")}
    means = {name: measure["mean"] for name, measure in found.items()}
    return {"n": share["n"], "share": share["mean"], **interval, **means}


def _draw(figure: Any, table: Table, names: list[tuple[str, str]], labels: dict[str, str]) -> None:
    """A panel for the share and for each measure, with a bar for each camera in each group."""
    groups = list(dict.fromkeys(group for group, _ in names))
    places = [i + 0.8 * groups.index(group) for i, (group, _) in enumerate(names)]
    colours = [COLOURS[list(labels).index(camera) % len(COLOURS)] for _, camera in names]
    figure.set_size_inches(WIDTH_IN + 1, 1.1 + 0.2 * places[-1])
    axes = figure.subplots(1, len(table.headings), sharey=True)
    for ax, (column, title) in zip(axes, table.headings.items(), strict=True):
        ax.barh(places, [row[column] or 0.0 for row in table.rows], 0.75, color=colours)
        ax.set_xlabel(wrapped(title, 18))
        ax.grid(axis="x")
        ax.tick_params(axis="y", length=0)
        ax.locator_params(axis="x", nbins=3)
        if all((row[column] or 0) >= 0 for row in table.rows):
            ax.set_xlim(0, max(ax.get_xlim()[1], 0.1))
    for place, row in zip(places, table.rows, strict=True):
        if row["share_ci_low"] is not None:
            axes[0].plot([row["share_ci_low"], row["share_ci_high"]], [place] * 2, color=INK, lw=1)
    axes[0].axvline(0.5, color=FAINT, linestyle="--", linewidth=0.8)
    axes[0].set(xlim=(0, 1), ylim=(places[-1] + 0.7, -0.7))
    ticks = [": ".join(filter(None, (group, labels[camera]))) for group, camera in names]
    axes[0].set_yticks(places, [wrapped(tick, 32, 1) for tick in ticks])
