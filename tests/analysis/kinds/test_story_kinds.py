"""The story analyses, on records whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data

T_S = np.arange(201) / 10
PLAN = {"low_m": [0, 0], "high_m": [9, 9], "obstacles": [{"outline_m": [[1, 1], [2, 1], [2, 2]]}]}
# participant, condition, the two events' shares, speed of approach
RUNS = [
    ("a", "regular", (0.0, 0.4), 0.1),
    ("a", "regular", (0.2, 0.6), 0.3),
    ("b", "regular", (0.5, 0.9), 0.4),
    ("a", "assisted", (1.0, 0.8), 0.5),
    ("b", "assisted", (0.6, 1.0), 0.7),
]


def details(label):
    _, condition, shares, _ = RUNS[label]
    events = [
        {"name": name, "title": name.title(), "start_s": start_s, "duration_s": 3}
        | {"visible_share": share, "viewpoints": [{"at_m": [4, 4]}]}
        for name, start_s, share in zip(("one", "two"), (8, 15), shares, strict=True)
    ]
    arrivals = [{"distance_m": 1, "angle_deg": -30}, {"distance_m": 2, "angle_deg": 10}]
    story = {"story": "S", "visible_above": 0.5, "plan": PLAN, "events": events}
    return [{"details": story | {"arrivals": arrivals}, "camera": {"mode": condition}}]


def frames(label, presentation, columns):
    _, condition, _, speed = RUNS[label]
    left_s = np.where(T_S <= 11, 8, 15) - T_S
    pull = -0.5 * (condition == "assisted") * (T_S > 16)
    logged = {"t_s": T_S, "target_distance_m": speed * left_s.clip(0), "cut": T_S == 8}
    logged |= {"x_m": T_S / 10 + 3 * (T_S >= 8), "y_m": 1, "system_x_m_s": pull}
    logged |= {"user_x_m_s": 0.3, "user_y_m_s": 0.4, "user_turn_deg_s": -10}
    return pd.DataFrame(logged | {"system_y_m_s": 0, "system_turn_deg_s": 0})[list(columns)]


def analyse(kind, details=details):
    rows = [
        {"participant": who, "condition": condition, "visible_share": np.mean(shares)}
        | {"events_visible": sum(s > 0.5 for s in shares), "events_played": 2}
        | {"arrivals": 1, "cuts": 0, "engaged_s": 9.0 * ((who, condition) == ("a", "assisted"))}
        for who, condition, shares, _ in RUNS
    ]
    data = Data(pd.DataFrame(rows), details=details, frames=frames)
    result = ANALYSES.spec({"kind": kind, "by": "condition"}).build().apply(data)
    for figure in result.figures:
        assert b"<svg" in figure.render("svg")["svg"]
    return result


def means(table, key="value"):
    return {(row["condition"], row[key]): row["mean"] for row in table.rows}


def test_visibility_averages_within_participants_first():
    result = analyse("event_visibility")
    assert means(result.table("means"))["regular", "visible_share"] == pytest.approx(0.5)
    assert means(result.table("events"), "event") == pytest.approx(
        {("regular", "one"): 0.3, ("regular", "two"): 0.7}
        | {("assisted", "one"): 0.8, ("assisted", "two"): 0.9}
    )
    assert "For assisted: viewers saw 2.0 of 2 key events" in result.sentences[0]


def test_the_manipulation_check_names_assisted_runs_without_assistance():
    result = analyse("event_arrivals")
    found = means(result.table("means"))
    assert (found["regular", "distance_m"], found["regular", "angle_deg"]) == (1.5, 20)
    assert "never engaged in 1 assisted run (b)" in result.statements[0]


def test_distance_is_lined_up_on_each_events_start():
    found = means(analyse("viewpoint_distance").table("means"))
    assert [found["regular", at] for at in ("3_s_before", "1_s_before", "at_start")] == (
        pytest.approx([0.9, 0.3, 0])
    )
    assert found["assisted", "3_s_before"] == pytest.approx(1.8)


def test_control_is_integrated_over_time():
    found = means(analyse("shared_control").table("means"))
    names = "user_m", "system_m", "user_deg", "system_deg", "opposed_s"
    assert [found["assisted", name] for name in names] == pytest.approx([10, 2, 200, 0, 4])
    assert found["regular", "opposed_s"] == 0


def test_a_path_is_parted_at_a_cut():
    from matplotlib.figure import Figure

    analyse("floor_paths").figures[0].draw(figure := Figure())
    assert [ax.get_title() for ax in figure.axes] == ["assisted, 2 runs", "regular, 3 runs"]
    x_m = figure.axes[0].lines[0].get_xdata()
    (gap,) = np.flatnonzero(np.isnan(x_m))
    assert x_m[[0, gap - 1, gap + 1, -1]] == pytest.approx([0, 0.79, 3.8, 5])


@pytest.mark.parametrize(
    "kind",
    ["event_visibility", "event_arrivals", "viewpoint_distance", "shared_control", "floor_paths"],
)
def test_trials_without_a_story_give_a_statement(kind):
    result = analyse(kind, lambda label: [{"details": {}}] * (label % 2))
    assert not result.tables
    assert "No trial here has the record of a story" in result.statements[0]


def test_comprehension_compares_total_scores_of_first_exposures():
    answers = {"p1": (1, 1, 1), "p2": (1, 0, 1), "p3": (1, None, 0), "p4": (0, 0, 0)}
    answers |= {"p5": (0, 1, 0), "p6": (0, 0, 0), "again": (1, 1, 1)}
    frame = pd.DataFrame(answers.values(), columns=["q1", "q2", "q3"]).assign(
        participant=list(answers), condition=list("aaabbbb"), exposure=[1] * 6 + [2]
    )
    entry = {"kind": "comprehension", "value": ["q1", "q2", "q3"], "between": "condition"}
    result = ANALYSES.spec(entry).build().apply(Data(frame))
    (row,) = result.table("tests").rows
    expected = stats.ttest_ind([1, 2 / 3, 1 / 3], [0, 1 / 3, 0], equal_var=False)
    assert (row["t"], row["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert ("again", "not their first exposure") in {
        (one.participant, one.reason) for one in result.table("tests").left_out
    }
    assert means(result.table("questions"))["b", "q2"] == pytest.approx(1 / 3)
    everyone = ANALYSES.spec(entry | {"first_exposure": False}).build().apply(Data(frame))
    assert everyone.table("tests").rows[0]["n_b"] == 4
