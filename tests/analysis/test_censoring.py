"""A trial that was cut short has no completion time."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats as scipy_stats
from statsmodels.duration.survfunc import survdiff

import camstudy
from camstudy.analysis.methods.survival import kaplan_meier, log_rank, log_rank_scores, quantile
from camstudy.core.errors import UserError
from support import ROOT
from support.sessions import write_protocol
from support.stats import one, rows, stats

FILE = ROOT / "tests" / "data" / "misleading" / "time-limit.csv"
TIMES = pd.read_csv(FILE)
CUT = TIMES["ended_by"] == "time"
OPTIONS = "--value time_s --within camera"
GARDEN = """\
- part: walk
  task: explore
  scene: course
  camera: {kind: free, speed_m_s: $speed}
  factors: {speed: [0.3, 0.6]}
  until: {goal: true, time_s: 0.5}
"""


def compared(table, kind="pairwise", **given):
    return camstudy.stats(kind, table, **{"value": "time_s", "within": "camera"} | given)


def cut_short(result):
    found = [table.rows for table in result.tables if table.name == "cut_short"]
    return [row["cut_short"] for row in found[0]] if found else None


@pytest.fixture
def tied():
    rng = np.random.default_rng(1)
    return rng.integers(1, 12, 60).astype(float), rng.random(60) < 0.3, np.arange(60) < 25


def test_the_scores_add_up_to_the_log_rank_statistic(tied):
    values, censored, first = tied
    at_risk = values[:, None] >= values[~censored]
    expected = (at_risk[first].sum(axis=0) / at_risk.sum(axis=0)).sum()
    scores = log_rank_scores(values, censored)
    assert scores[first].sum() == pytest.approx(expected - (first & ~censored).sum())
    assert scores.sum() == pytest.approx(0, abs=1e-9)
    z, p = log_rank(values, censored, first)
    assert (z**2, p) == pytest.approx(survdiff(values, ~censored, first))
    assert np.sign(z) == -np.sign(scores[first].sum())


def test_the_curve_is_scipys_and_without_censoring_its_median_is_the_plain_one(tied):
    values, censored, _ = tied
    steps, shares = kaplan_meier(values, censored)
    curve = scipy_stats.ecdf(scipy_stats.CensoredData.right_censored(values, censored))
    assert shares == pytest.approx(curve.cdf.evaluate(steps))
    for plain in (np.array([1.0, 2, 4, 9]), np.array([1.0, 2, 4])):
        assert quantile(*kaplan_meier(plain, plain < 0), 0.5) == np.median(plain)


@pytest.mark.parametrize("kind", ["pairwise", "wilcoxon"])
def test_the_camera_that_timed_out_does_not_win(cli, kind):
    result = stats(cli, kind, FILE, OPTIONS)
    (test,) = rows(result, "tests")
    assert (test["significant"], test["p_cut_short"] < 0.05) == (False, True)
    assert not {"mean_a", "median_a", "difference", "dz"} & test.keys()
    counts = [(row["camera"], row["trials"], row["cut_short"]) for row in rows(result, "cut_short")]
    assert counts == [("a", 24, 0), ("b", 24, 7)]
    assert "b was cut short more often" in result["sentences"][-1]


def test_the_test_is_scipys_paired_t_on_the_scores_and_can_be_declined(cli):
    scores = log_rank_scores(TIMES["time_s"].to_numpy(), CUT.to_numpy())
    (test,) = rows(stats(cli, "pairwise", FILE, OPTIONS), "tests")
    assert test["p"] == pytest.approx(scipy_stats.ttest_rel(scores[:24], scores[24:]).pvalue)
    (capped,) = rows(stats(cli, "pairwise", FILE, f"{OPTIONS} --time-limit none"), "tests")
    assert capped["p"] == pytest.approx(0.039, abs=0.0005)


@pytest.mark.parametrize(
    "command",
    ["anova --within camera", "mixed --within camera", "friedman --within camera",
     "ttest --chance 100", "wilcoxon --chance 100"],
)  # fmt: skip
def test_an_analysis_that_cannot_censor_names_one_that_can(cli, command):
    kind, *options = command.split()
    done = cli("stats", kind, FILE, "--value", "time_s", *options)
    assert done.code != 0
    assert "7 of 48 trials were cut short" in done.err
    assert "`pairwise`" in done.err


def test_a_camera_that_is_mostly_quick_but_often_fails_gets_no_verdict():
    b = [120.0 if i % 6 == 0 else 40.0 + i for i in range(36)]
    table = pd.DataFrame(
        {"participant": [*range(36)] * 2, "camera": ["a"] * 36 + ["b"] * 36}
        | {"time_s": [*np.linspace(90, 110, 36), *b]}
    )
    result = compared(
        pd.concat([table, table.assign(participant=table.participant + 36)]), time_limit=120
    )
    (test,) = result.table("tests").rows
    assert test["t"] > 2
    assert (test["p_corrected"], test["significant"]) == (None, None)
    assert "no conclusion" in result.sentences[-1]


def test_a_camera_that_fails_everybody_in_one_scene_gets_no_verdict():
    rng = np.random.default_rng(2)
    table = pd.DataFrame(
        [
            (person, camera, usual + rng.normal(0, 5) if scene or camera == "a" else 120)
            for person in range(12)
            for camera, usual in (("a", 100), ("b", 50))
            for scene in range(6)
        ],
        columns=["participant", "camera", "time_s"],
    )
    result = compared(table, time_limit=120)
    (test,) = result.table("tests").rows
    assert test["t"] > 2
    assert (test["p_cut_short"], test["significant"]) == (None, None)
    assert "also cut short more often" in result.sentences[-1]


def test_a_slower_camera_loses_and_other_measures_keep_their_test_and_family():
    rng = np.random.default_rng(2)
    taken = rng.normal(np.where(TIMES["camera"] == "a", 80, 115), 10)
    table = TIMES.assign(time_s=taken.clip(max=120), ended_by=np.where(taken > 120, "time", "goal"))
    table["liking"] = rng.integers(1, 8, 48)
    result = compared(table, value=["time_s", "liking"])
    time, liking = result.table("tests").rows
    assert (time["significant"], time["mean_a"], time["family_size"]) == (True, None, 2)
    assert "for a was lower than b" in result.sentences[-2]
    (alone,) = compared(table, value="liking").table("tests").rows
    assert (liking["p"], liking["mean_a"]) == (alone["p"], alone["mean_a"])
    assert all(figure.render("png") for figure in result.figures)


@pytest.mark.parametrize(
    ("columns", "given"),
    [
        ({"timed_out": CUT}, {}),
        ({"reached_goal": 1 - CUT}, {}),
        ({"gave_up": CUT.map({True: 1})}, {"timed_out": "gave_up"}),
        ({"timeout": CUT * 1, "time_s": TIMES["time_s"].mask(CUT)}, {}),
        ({"ended_by": CUT.map({True: "key", False: "goal"})}, {}),
        ({}, {"time_limit": 120}),
    ],
)
def test_other_ways_of_marking_a_timeout_give_the_same_test(columns, given):
    result = compared(TIMES.drop(columns="ended_by").assign(**columns), **given)
    assert cut_short(result) == [0, 7]
    assert result.table("tests").rows == compared(TIMES).table("tests").rows
    assert not result.table("tests").left_out


def test_a_wide_table_and_separate_groups_are_censored_too():
    wide = TIMES.pivot(index="participant", columns="camera", values="time_s")
    (test,) = camstudy.stats("pairwise", wide, value=["a", "b"], time_limit=120).tables[0].rows
    assert test["p"] == pytest.approx(compared(TIMES).table("tests").rows[0]["p"])
    apart = TIMES.assign(participant=range(48))
    result = camstudy.stats("welch", apart, value="time_s", between="camera")
    assert (cut_short(result), result.tables[0].rows[0]["significant"]) == ([0, 7], False)


def test_unmarked_times_that_pile_up_at_the_top_are_asked_about():
    table = TIMES.drop(columns="ended_by").rename(columns={"time_s": "completionTime"})
    with pytest.raises(UserError, match="7 of the 48 values") as caught:
        compared(table, value="completionTime")
    assert "--time-limit 120" in caught.value.remedy
    assert cut_short(compared(table[~CUT], value="completionTime")) is None


@pytest.mark.parametrize(
    ("value", "numbers", "endings", "expected"),
    [
        ("collisions", TIMES.index % 5, TIMES["ended_by"], [0, 7]),
        ("collisions", TIMES.index % 5, "time", None),  # Every trial was meant to last as long.
        ("collisions", TIMES.index % 5, CUT.map({True: "sickness", False: "time"}), [0, 7]),
        ("waypoints_passed", TIMES.index % 5, TIMES["ended_by"], None),
        ("time_pressure", 3 + CUT * 2 + TIMES.index % 3, TIMES["ended_by"], None),
        ("rt_s", TIMES.index / 10, TIMES["ended_by"], None),
    ],
)
def test_only_what_grows_with_the_trial_is_censored(value, numbers, endings, expected):
    table = TIMES.assign(**{value: numbers, "ended_by": endings})
    assert cut_short(compared(table, value=value)) == expected


def test_false_positives_stay_at_alpha_when_a_third_time_out():
    rng, found = np.random.default_rng(3), []
    for _ in range(4000):
        taken = 100 * np.exp(rng.normal(0, 0.25, (12, 1)) + rng.normal(0, 0.25, (12, 2)))
        scores = log_rank_scores(taken.clip(max=120).ravel(), taken.ravel() > 120)
        found.append(scores[::2] - scores[1::2])
    rate = (scipy_stats.ttest_1samp(found, 0, axis=1).pvalue < 0.05).mean()
    assert 0.03 < rate < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 4000)


def test_where_nobody_finished_the_report_gives_no_mean_and_says_why(cli, tmp_path):
    plan = """\
    analysis:
      - {kind: pairwise, value: time_s, within: speed}
      - {kind: descriptives, value: [time_s, duration_s], by: speed}
    """
    data, out = tmp_path / "data", tmp_path / "out"
    cli("simulate", write_protocol(tmp_path, GARDEN, plan), "--participants", 3, "--data", data)
    assert cli("analyze", data, "--out", out).code == 0
    assert not list(out.rglob("*means.csv"))
    counts = pd.read_csv(out / "tables" / "02-descriptives-cut-short.csv")
    assert (list(counts["cut_short"]), counts["median"].count()) == ([3] * 4, 0)
    report = (out / "report.html").read_text("utf-8")
    assert "No test, since every trial was cut short" in report
    assert "Because 6 of 6 trials were cut short, we treated time (s) as censored" in report
    again = stats(cli, "descriptives", out / "trials.csv", "--value time_s --by speed")
    assert one(rows(again, "cut_short"), speed="0.3")["cut_short"] == 3


@pytest.mark.parametrize(
    ("entry", "until", "warned"),
    [
        ("kind: anova, value: time_s", "goal: true, time_s: 0.5", True),
        ("kind: mixed, value: collisions", "key: enter, time_s: 0.5", True),
        ("kind: anova, value: collisions", "time_s: 0.5", False),
        ("kind: anova, value: time_s, time_limit: none", "goal: true, time_s: 0.5", False),
        ("kind: pairwise, value: time_s", "goal: true, time_s: 0.5", False),
    ],
)
def test_check_foresees_an_analysis_that_a_timeout_would_stop(cli, tmp_path, entry, until, warned):
    flow = GARDEN.replace("goal: true, time_s: 0.5", until)
    done = cli("check", write_protocol(tmp_path, flow, f"analysis: [{{{entry}, within: speed}}]\n"))
    assert done.code == 0
    assert ("no result if any trial reaches" in " ".join(done.err.split())) == warned


def test_the_methods_do_not_claim_an_analysis_that_was_refused(cli, tmp_path):
    plan = "analysis: [{kind: anova, value: time_s, within: speed}]\n"
    data, out = tmp_path / "data", tmp_path / "out"
    cli("simulate", write_protocol(tmp_path, GARDEN, plan), "--participants", 2, "--data", data)
    assert cli("analyze", data, "--out", out).code
    methods = (out / "report.html").read_text("utf-8").split("The analyses were run in")[1]
    assert "That was the plan, but it could not be run." in methods


def test_a_summary_is_headed_by_its_censored_values_too():
    table = TIMES.assign(fun=range(len(TIMES)))
    result = camstudy.stats("descriptives", table, value=["time_s", "fun"], by="camera")
    assert result.title == "Time (s) and Fun"


def test_timing_out_more_often_does_not_make_a_camera_collide_more():
    rng = np.random.default_rng(4)
    table = pd.DataFrame({"participant": [*range(60)] * 2, "camera": ["a"] * 60 + ["b"] * 60})
    late = (table["camera"] == "b") & (rng.random(120) < 0.7)
    whole = np.tile(rng.poisson(rng.gamma(2, 5, 60)), 2) + rng.integers(0, 2, 120)
    table = table.assign(ended_by=np.where(late, "time", "goal"), collisions=whole)
    result = compared(table, value="collisions")
    (test,) = result.table("tests").rows
    assert (test["p"] < 0.05, test["significant"]) == (True, None)
    assert compared(table.assign(collisions=0), value="collisions").tables[0].rows[0]["p"] is None
    more = table.assign(collisions=whole + 8 * (table["camera"] == "b"))
    assert compared(more, value="collisions").table("tests").rows[0]["significant"]


def test_censored_times_allow_for_random_scenes():
    rng = np.random.default_rng(5)
    cells = [(who, scene, camera) for who in range(30) for scene in range(4) for camera in "ab"]
    table = pd.DataFrame(cells, columns=["participant", "scene", "camera"])
    slower_s = np.array([30, 20, -20, 5])[table["scene"]] * (table["camera"] == "b")
    table["time_s"] = (rng.normal(100, 5, len(table)) + slower_s).clip(upper=120)
    fixed, sampled = (
        compared(table, time_limit=120, random=x).table("tests").rows[0] for x in ([], ["scene"])
    )
    assert (fixed["significant"], sampled["significant"]) == (True, False)
