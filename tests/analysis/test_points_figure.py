import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from camstudy.analysis.data import Data
from camstudy.analysis.figures.points import points_figure

ROWS = [
    {"participant": f"p{i}", "arm": "ab"[i % 2], "camera": camera, "y": 10 * i + j}
    for i in range(4)
    for j, camera in enumerate("uvw")
]


def drawn(rows, factors):
    """The caption, and the heights along each unbroken line, which must pass through points."""
    data = Data(pd.DataFrame(rows))
    (figure,) = points_figure("y", data, {"y": data.scores("y", factors)})
    figure.draw(canvas := Figure())
    (ax,) = canvas.axes
    lines = [line.get_xydata() for line in ax.lines if line.get_gid() == "participants"]
    faint = [line for line in ax.lines if line.get_marker() == "o" and line.get_alpha()]
    dots = {tuple(xy) for line in faint for xy in line.get_xydata()}  # The means are opaque.
    runs = [xy[run] for xy in lines for run in np.ma.clump_unmasked(np.ma.masked_invalid(xy[:, 1]))]
    assert all(tuple(xy) in dots for run in runs for xy in run)
    return figure.caption, sorted(run[:, 1].tolist() for run in runs)


def test_lines_join_each_persons_own_points():
    expected = [[10 * i, 10 * i + 1, 10 * i + 2] for i in range(4)]
    for factors in (["camera"], ["arm", "camera"], ["camera", "arm"]):
        caption, runs = drawn(ROWS, factors)
        assert runs == expected
        assert "lines join" in caption


def test_a_missing_score_breaks_the_line():
    assert drawn(ROWS[:1] + ROWS[2:], ["camera"])[1][:2] == [[0], [2]]


def test_groups_of_different_people_are_not_joined():
    caption, runs = drawn(ROWS, ["arm"])
    assert not runs
    assert "lines join" not in caption


def test_the_caption_promises_bars_only_if_there_are_any():
    assert "bars are" in drawn(ROWS, ["camera"])[0]
    assert "bars are" not in drawn(ROWS[:3], ["camera"])[0]
