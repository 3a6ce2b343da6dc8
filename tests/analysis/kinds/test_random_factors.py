"""Every test and interval allows for factors marked `random`, or is refused."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind, ttest_rel

import camstudy
from camstudy.analysis.contract import ANALYSES, RandomParams
from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.lines import slopes
from camstudy.analysis.kinds._common.story_runs import curves_by_cell
from camstudy.analysis.methods.means import summary
from camstudy.analysis.plan import prepare_all
from camstudy.core.errors import UserError
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from support.stats import OWN, rows, stats

PAIRED = {"value": "y", "within": "camera"}


def ratings(people=12, scenes=6, cameras=2, seed=0, scene_sd=0.6, seen=None):
    """No camera is better, but each suits some scenes and some people."""
    normal = (random := np.random.default_rng(seed)).normal
    p, s, c = np.indices((people, scenes, cameras)).reshape(3, -1)
    y = normal(0, 1, people)[p] + normal(0, 0.5, scenes)[s] + normal(0, 0.7, len(p))
    y += normal(0, scene_sd, (scenes, cameras))[s, c] + normal(0, 0.5, (people, cameras))[p, c]
    frame = pd.DataFrame({"participant": p, "scene": s, "camera": c, "y": y})
    return frame[seen(p, s, c, random)] if seen else frame


def run(kind, frame, marked=("scene",), quick=False, **params):
    analysis = ANALYSES.spec({"kind": kind} | params).build()
    return analysis.apply(Data(frame, random=marked, quick=quick))


def first_row(*args, **params):
    return run(*args, **params).tables[0].rows[0]


def mean_squares(table):
    """Of people, scenes and their interaction, in a table of people by scenes by contrasts."""
    n, m, q = table.shape
    people, scenes = table.mean(axis=1, keepdims=True), table.mean(axis=0, keepdims=True)
    rest = table - people - scenes + table.mean(axis=(0, 1))
    return (
        m * people.var(axis=0, ddof=1).mean(),
        n * scenes.var(axis=1, ddof=1).mean(),
        (rest**2).sum() / ((n - 1) * (m - 1) * q),
    )


def test_a_crossed_design_has_the_variance_of_quasi_f():
    frame = ratings()
    gaps = -np.diff(frame.y.to_numpy().reshape(12, 6, 2))
    people, scenes, both = mean_squares(gaps)
    row = first_row("pairwise", frame, **PAIRED)
    assert row["t"] == pytest.approx(gaps.mean() / np.sqrt((people + scenes - both) / 72))
    assert row["design_effect"] == pytest.approx((people + scenes - both) / people)
    assert 5 < row["df"] < 16
    effect = first_row("anova", frame, **PAIRED)
    assert (effect["f"], effect["p"]) == pytest.approx((row["t"] ** 2, row["p"]))


def test_anova_of_three_cameras_is_quasi_f():
    frame = ratings(cameras=3)
    table = frame.y.to_numpy().reshape(12, 6, 3) @ ([[1, 1], [-1, 1], [0, -2]] / np.sqrt([2, 6]))
    people, scenes, both = mean_squares(table)
    effect = 72 * (table.mean(axis=(0, 1)) ** 2).mean()
    row = first_row("anova", frame, **PAIRED)
    assert row["f"] == pytest.approx(effect / (people + scenes - both))


@pytest.mark.parametrize(
    ("kind", "role", "seen"),
    [
        ("pairwise", "within", lambda p, s, c, _: p >= 0),
        ("pairwise", "within", lambda p, s, c, _: s % 2 == c),
        ("welch", "between", lambda p, s, c, _: p % 2 == c),
        ("anova", "between", lambda p, s, c, _: p % 2 == c),
    ],
    ids=["crossed", "nested", "groups", "anova of groups"],
)
def test_where_only_scenes_differ_it_is_the_test_over_scenes(kind, role, seen):
    frame = ratings(scenes=8, scene_sd=1e4, seen=seen)
    a, b = (own.groupby("scene").y.mean() for _, own in frame.groupby("camera"))
    expected = (ttest_rel if len(a) == 8 else ttest_ind)(a, b)
    row = first_row(kind, frame, value="y", **{role: "camera"})
    assert row["p"] == pytest.approx(expected.pvalue, rel=1e-3)
    assert row.get("df", row.get("df2")) == pytest.approx(expected.df, rel=1e-3)


def test_an_interaction_with_groups_is_tested_over_scenes_too():
    frame = ratings(scenes=8, cameras=4, scene_sd=1e4, seen=lambda p, s, c, _: p % 2 == c // 2)
    means = frame.groupby(["scene", "camera"]).y.mean().unstack().to_numpy()
    frame = frame.assign(arm=frame.camera // 2, camera=frame.camera % 2)
    *_, row = run("anova", frame, **PAIRED, between="arm").table("effects").rows
    expected = ttest_rel(means[:, 0] - means[:, 1], means[:, 2] - means[:, 3])
    assert (row["effect"], row["p"]) == ("arm:camera", pytest.approx(expected.pvalue, rel=1e-3))


@pytest.mark.parametrize(
    "seen",
    [
        lambda p, s, c, random: random.random(len(p)) < 0.4,
        lambda p, s, c, _: p % 8 == s,
    ],
    ids=["sampled", "one scene each"],
)
def test_incomplete_designs_keep_their_error_rate(seen):
    studies = [ratings(40, 8, seed=seed, seen=seen) for seed in range(200)]
    allowed, fixed = (
        np.mean([first_row("pairwise", x, marked, True, **PAIRED)["p"] < 0.05 for x in studies])
        for marked in (["scene"], [])
    )
    assert 0.015 <= allowed <= 0.085
    assert fixed > 0.15


def test_a_second_random_factor_counts_too():
    frame = ratings(scenes=24, scene_sd=0)
    frame = frame.assign(actor=frame.scene % 4, scene=frame.scene // 4)
    frame["y"] += 1e4 * frame.camera * frame.actor**2
    means = frame.groupby(["actor", "camera"]).y.mean().unstack()
    row = first_row("pairwise", frame, ["scene", "actor"], **PAIRED)
    assert row["p"] == pytest.approx(ttest_rel(means[0], means[1]).pvalue, rel=1e-3)


def everything():
    """A table for every kind, in which scenes differ far more than people."""
    random = np.random.default_rng(1)
    p, s, c, r = np.indices((30, 6, 2, 6)).reshape(4, -1)
    lean = np.array([-2, 2, -1.5, 1.5, -1, 1.2])[s]
    y = lean * (0.5 + c) + random.normal(size=len(p))
    yes = 1 * (y > 0)
    chose = 1 * (lean * (2 * c - 1) + np.array([1, 1, -1, -1, 0, 0])[s] + y - lean * (0.5 + c) > 0)
    columns = {"participant": p, "scene": s, "camera": c, "arm": p % 2, "y": y, "correct": yes}
    columns |= {"by_arm": y * (p % 2 + 0.1), "expected": r % 2, "response": yes ^ (1 - r % 2)}
    columns |= {"first": np.array(["a", "b"])[c], "second": np.array(["b", "a"])[c]}
    columns |= {"chose_first": chose, "rank": np.where(yes, "a > b", "b > a")}
    columns |= {"q1": np.clip(y.round(), -2, 2) + 3, "q2": 2 + 2 * yes}
    columns |= {"start": r + 1, "standard": r + 1, "setting": (r + 1) * (9 + y)}
    columns |= {"y_1": y, "y_2": 2 * y, "y_last": 2 * y, "first_cuts": y, "second_cuts": y}
    columns["seen"] = 1 * (r - 2.5 + lean / 2 + 2 * random.normal(size=len(p)) > 0)
    return pd.DataFrame(columns)


ALLOWING = {
    "accuracy": {"by": "camera"},
    "adjustment": {"value": "setting"},
    "anova": PAIRED,
    "balanced_accuracy": {},
    "comprehension": {"value": "correct", "between": "first"},
    "confusion": {},
    "descriptives": PAIRED | {"summary": "median"},
    "detection": {},
    "equivalence": PAIRED | {"bound": 1},
    "likert": {"value": ["q1", "q2"], "points": 5, "subscales": {"all": ["q1", "q2"]}},
    "mixed": PAIRED,
    "order_bias": {},
    "pairwise": {"value": ["y", "y_2"]},
    "preference": {},
    "psychometric": {"value": "seen", "level": "start", "guess": 0},
    "ranks": {},
    "reproduction": {"value": "setting"},
    "scaling": {},
    "shares": {"value": "correct"},
    "time_course": {"value": "y"},
    "tracking": {"measures": ["cuts"]},
    "ttest": {"value": "y", "chance": 0, "summary": "sum"},
    "welch": {"value": "by_arm", "between": "arm"},
}
REFUSED = [
    ("wilcoxon", PAIRED, "pairwise"),
    ("wilcoxon", {"value": "y", "chance": 0}, "ttest"),
    ("friedman", PAIRED, "anova"),
    ("binomial", {}, "ttest"),
    ("gee", {"within": "camera"}, "mixed` with `model: logistic"),
    ("anova", PAIRED | {"aligned_ranks": True}, "anova` with `aligned_ranks: false"),
    ("preference", {"exact": True}, "preference` with `exact: false"),
]
OF_STORIES = {"event_arrivals", "event_visibility", "shared_control", "viewpoint_distance"}


def test_every_kind_is_accounted_for():
    kinds = set(ANALYSES.built_in()) - {"floor_paths"}  # It has no test or interval.
    assert kinds == {*ALLOWING, *(kind for kind, *_ in REFUSED), *OF_STORIES}
    assert all(issubclass(ANALYSES.get(kind).Params, RandomParams) for kind in kinds)


def widths(result):
    return {
        (table.name, i, name): row[name.replace("_low", "_high")] - low
        for table in result.tables
        for i, row in enumerate(table.rows)
        for name, low in row.items()
        if name.endswith("ci_low") and low is not None
    }


@pytest.mark.parametrize("kind", ALLOWING)
def test_every_interval_widens(kind):
    frame, params = everything(), ALLOWING[kind]
    if kind == "comprehension":
        frame = frame[frame.camera == frame.arm].assign(correct=lambda x: x.correct ^ x.arm)
    allowed, fixed = (widths(run(kind, frame, **params | own)) for own in ({}, {"random": []}))
    # Differences between scenes do not reach these, or reach them through a bounded scale.
    apart = ("criterion_ci_low", "partial_eta_squared_ci_low")
    shared = [key for key in allowed if key in fixed and key[2] not in apart]
    shared = [key for key in shared if key[0] != "participants"]  # One person's own curve.
    assert shared
    assert [key for key in shared if allowed[key] < 1.3 * fixed[key]] == []


def test_the_bands_of_story_curves_widen():
    frame = ratings(scene_sd=2)
    curves = frame[["y", "y"]].to_numpy()
    (curve, _), _ = curves_by_cell(Data(frame, random=["scene"]), ["camera"], curves).values()
    expected = first_row("descriptives", frame, **PAIRED)
    assert summary(curve)["ci_low"] == pytest.approx(expected["ci_low"])


def test_error_bars_are_the_intervals_of_the_table():
    from matplotlib.figure import Figure

    result, figure = run("descriptives", ratings(), **PAIRED), Figure()
    result.figures[0].draw(figure)
    bars = [list(x.get_ydata()) for x in figure.axes[0].lines if x.get_linewidth() == 1.4]
    assert bars == [[row["ci_low"], row["ci_high"]] for row in result.tables[0].rows]


def test_the_jackknife_of_a_slope_is_the_analysis_of_each_scenes_slope():
    frame = ratings()
    data = Data(frame, random=["scene"])
    found = summary(slopes(data, data.numbers("camera"), -data.numbers("y"), []).sample(0))
    row = first_row("pairwise", frame, **PAIRED)
    assert (found["ci_low"], found["ci_high"]) == pytest.approx((row["ci_low"], row["ci_high"]))


@pytest.mark.parametrize(
    ("kind", "params"),
    [("pairwise", {"value": "y", "within": "camera"}), ("welch", ALLOWING["welch"])],
)
def test_a_bayes_factor_is_not_swayed_by_the_scenes_luck(kind, params):
    frame = everything().query("scene != 0")
    assert first_row(kind, frame, **params, bayes=True, random=[])["bf10"] > 1e3
    assert first_row(kind, frame, **params, bayes=True)["bf10"] < 1


@pytest.mark.parametrize(("kind", "params", "other"), REFUSED)
def test_what_cannot_is_refused_and_names_what_can(kind, params, other):
    with pytest.raises(UserError, match="cannot allow for the random factor `scene`") as error:
        run(kind, everything(), **params)
    assert f"Use `{other}`" in error.value.remedy
    assert run(kind, everything().query("participant < 8"), **params, random=[]).families()


@pytest.mark.parametrize("apart", [{"by": "scene"}, {"where": {"scene": 0}}])
def test_a_factor_that_is_not_pooled_is_not_sampled(apart):
    for kind in ("pairwise", "wilcoxon"):
        marked, plain = (run(kind, ratings(), x, **PAIRED, **apart) for x in (["scene"], []))
        assert marked.as_data() == plain.as_data()


@pytest.mark.parametrize("kind", ["pairwise", "anova", "descriptives"])
def test_one_scene_for_each_camera_allows_no_claim(kind):
    result = run(kind, ratings(scenes=2, seen=lambda p, s, c, _: s == c), **PAIRED)
    assert "one level of a random factor" in result.statements[0]
    assert not widths(result)


@pytest.mark.parametrize("column", ["camera", "participant"])
def test_a_random_column_has_no_other_role(column):
    with pytest.raises(UserError, match="two roles"):
        run("pairwise", ratings(), **PAIRED, random=column)


def test_a_file_names_its_random_columns(cli):
    path, options = OWN / "mixed.csv", "--value score --within camera"
    found = stats(cli, "pairwise", path, f"{options} --random scene")
    expected = first_row("pairwise", pd.read_csv(path), value="score", within="camera")
    assert rows(found, "tests")[0]["p"] == pytest.approx(expected["p"])
    assert expected["p"] > rows(stats(cli, "pairwise", path, options), "tests")[0]["p"]
    assert "sampling participants and scene" in " ".join(found["tables"]["tests"]["notes"])


PROTOCOL = """\
format: 1
name: spread
slots: 12
flow:
  - part: clips
    task: rate
    scene: {kind: ball, distance_m: $distance}
    camera: $camera
    until: {time_s: 0.1}
    factors:
      camera: [direct, eased]
      distance: {levels: [6, 8, 10, 12, 14, 16], random: true}
    ask: {items: [{id: comfort, prompt: "How comfortable?", points: 7}]}
    simulate: {ratings: 4, effect_spread: 0.2, item_spread: 0.6}
analysis:
"""
COMFORT = "value: comfort, within: camera"


def protocol(folder, *entries):
    path = folder / "protocol.yaml"
    path.write_text(PROTOCOL + "".join(f"  - {{{entry}}}\n" for entry in entries))
    return path


def test_check_refuses_before_anybody_is_recruited(cli, tmp_path):
    done = cli("check", protocol(tmp_path, f"kind: wilcoxon, {COMFORT}"))
    assert done.code
    assert all(x in done.err for x in ("analysis[0]", "`distance`", "Use `pairwise`", "random: []"))
    camstudy.open_study(protocol(tmp_path, f"kind: wilcoxon, {COMFORT}, random: []")).check()


def test_scores_that_are_passed_on_keep_their_scenes(tmp_path):
    path = protocol(
        tmp_path,
        f"kind: pairwise, {COMFORT}",
        "kind: likert, name: felt, within: camera",
        "kind: pairwise, part: felt, value: score, within: camera",
        "kind: pairwise, part: felt, value: score, within: camera, random: []",
    )
    with open_study(path) as study:
        dataset = simulated_study(study, 12, 1, 0, null=False)
        direct, _, passed, fixed = prepare_all(study.protocol)
    a, b, c = (one.run(dataset).tables[0].rows[0] for one in (direct, passed, fixed))
    assert (b["t"], b["df"]) == pytest.approx((a["t"], a["df"]))
    assert (c["df"], a["design_effect"] > 1) == (11, True)
    assert "sampling of distance" in passed.analysis.plan()
    assert "distance" not in fixed.analysis.plan()


AWKWARD = {
    "one person": lambda x: x[x.participant == 0],
    "one scene": lambda x: x[x.scene == 0],
    "no scenes": lambda x: x.assign(scene=np.nan),
    "some scenes blank": lambda x: x.assign(scene=x.scene.where(x.participant > 2)),
    "a few rows": lambda x: x.sample(25, random_state=1),
}


@pytest.mark.parametrize("kind", sorted(set(ALLOWING) - {"mixed", "psychometric", "scaling"}))
def test_awkward_data_give_numbers_or_a_statement(kind):
    for change in AWKWARD.values():
        result = run(kind, change(everything().query("participant < 6")), **ALLOWING[kind])
        assert result.tables or result.statements
        assert not re.search(r"\b(nan|inf)\b", json.dumps(result.as_data(), allow_nan=False))


def test_rows_with_no_scene_share_none():
    frame = ratings().assign(scene=np.nan)
    marked, plain = (first_row("pairwise", frame, x, **PAIRED) for x in (["scene"], []))
    assert marked["p"] == pytest.approx(plain["p"])
