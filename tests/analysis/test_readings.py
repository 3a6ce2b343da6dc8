"""Blanks and unshared scenes must not decide a verdict."""

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.analysis.report.exhibits import Exhibits
from support import ROOT
from support.stats import rows, stats

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CASES = ROOT / "tests" / "data" / "misleading"
TIMEOUTS = CASES / "timeouts-reverse.csv"
OPTIONS = "--value correct --within camera"
CLIPS = pd.read_csv(CASES / "clip-names.csv")


def test_blanks_that_reverse_a_result_give_both_readings_and_no_verdict(cli):
    result = stats(cli, "pairwise", TIMEOUTS, OPTIONS)
    (skipped,), (errors,) = rows(result, "tests"), rows(result, "tests_blanks_lowest")
    assert (skipped["mean_b"], errors["mean_b"]) == pytest.approx((0.903, 0.542), abs=0.001)
    assert skipped["t"] < 0 < errors["t"]
    assert [row["significant"] for row in (skipped, errors)] == [None, None]
    assert [text.split(":")[0] for text in result["sentences"]] == [
        "With the blanks left out",
        "With the blanks counted as errors",
    ]
    assert all(x in result["statements"][0] for x in ("96 of 240", "no conclusion", "--blanks"))
    assert not result["tables"]["tests_blanks_lowest"]["left_out"]


def test_a_report_states_a_doubt_once_and_in_words():
    table = pd.read_csv(TIMEOUTS).assign(score=lambda x: x["correct"] * 2)
    result = camstudy.stats("pairwise", table, value=["correct", "score"], within="camera")
    result.figures.clear()
    said = " ".join(Exhibits("real").block(result).statements)
    assert said.count("how often correct is blank") == 1
    assert "--blanks" in said
    assert len({x.name for x in result.tables}) == len({x.title for x in result.tables}) == 4
    families = result.table("tests_correct_blanks_lowest").family_sizes()
    assert list(families) == ["all tests, with the blanks in correct counted as errors"]


@pytest.mark.parametrize(("meaning", "sign", "left_out"), [("skip", -1, 12), ("lowest", 1, 0)])
def test_saying_what_a_blank_means_settles_it(cli, meaning, sign, left_out):
    result = stats(cli, "pairwise", TIMEOUTS, f"{OPTIONS} --blanks {meaning}")
    (row,) = rows(result, "tests")
    assert (np.sign(row["t"]), row["significant"], result["warnings"]) == (sign, True, [])
    assert len(result["tables"]["tests"]["left_out"]) == left_out


def test_a_reversal_is_seen_by_a_test_that_has_no_sign(cli):
    result = stats(cli, "anova", TIMEOUTS, OPTIONS)
    tests = [x["rows"][0] for x in result["tables"].values() if "p_corrected" in x["rows"][0]]
    assert [(row["p"] < 0.05, row["significant"]) for row in tests] == [(True, None)] * 2


def test_a_verdict_that_holds_either_way_stands():
    table = pd.read_csv(TIMEOUTS)
    table.loc[
        (table.camera == "hard") & (table.index % 2 == 0) & table.correct.notna(), "correct"
    ] = 0
    result = camstudy.stats("pairwise", table, value="correct", within="camera")
    assert (result.table("tests").rows[0]["significant"], result.warnings) == (True, [])
    assert "Every verdict is the same with the blanks counted as errors" in result.statements[0]


def test_a_missed_press_is_also_read_as_the_slowest():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"participant": np.repeat(range(12), 40), "camera": ["a", "b"] * 240})
    rt_s = np.where(table.camera == "a", rng.normal(0.8, 0.1, 480), rng.normal(1.0, 0.5, 480))
    table["rt_s"] = np.where(rt_s < 1.05, rt_s, np.nan)
    result = camstudy.stats("pairwise", table, value="rt_s", within="camera")
    plain, slowest = (result.table(x).rows[0] for x in ("tests", "tests_blanks_highest"))
    assert slowest["t"] < 0 < plain["t"]
    assert plain["significant"] is None


def test_an_effect_that_only_unshared_scenes_show_gets_no_verdict(cli):
    path, options = CASES / "uncrossed-scene.csv", "--value rating --within camera"
    result = stats(cli, "pairwise", path, options)
    (every,), (shared,) = rows(result, "tests"), rows(result, "tests_shared_scene")
    assert (every["p"] < 0.05, shared["difference"]) == (True, 0)
    assert every["significant"] is None
    pooled = stats(cli, "pairwise", path, f"{options} --average-over scene")
    assert (rows(pooled, "tests")[0]["significant"], pooled["warnings"]) == (True, [])


def test_a_file_name_is_no_confound(cli):
    result = stats(cli, "pairwise", CASES / "clip-names.csv", "--value score --within method")
    assert (result["warnings"], result["statements"]) == ([], [])
    assert rows(result, "tests")[0]["significant"]


@pytest.mark.parametrize(
    ("table", "confounded"),
    [
        (CLIPS.drop(columns="scene"), False),
        (CLIPS.assign(clip=CLIPS["clip"].factorize()[0]), False),
        (CLIPS.assign(clip=CLIPS["clip"].factorize()[0]).drop(columns="scene"), True),
        (CLIPS.assign(scene=CLIPS["clip"].factorize()[0]).drop(columns="clip"), True),
    ],
)
def test_clips_are_confounded_only_if_nothing_shows_that_they_share_scenes(table, confounded):
    result = camstudy.stats("pairwise", table, value="score", within="method")
    assert bool(result.warnings) == confounded
    assert result.table("tests").rows[0]["significant"] == (None if confounded else True)


def test_a_measure_that_follows_from_the_design_is_no_confound():
    cells = [(who, speed, metres) for who in range(8) for speed in (1, 2) for metres in (2, 4, 8)]
    table = pd.DataFrame(cells, columns=["participant", "speed", "metres"])
    table = table.assign(lasted=table.metres / table.speed, rating=table.index % 7 + table.speed)
    assert not camstudy.stats("pairwise", table, value="rating", within="speed").warnings


def test_a_measure_of_the_motion_is_no_confound():
    cells = [(who, camera, run) for who in range(8) for camera in (0, 1) for run in range(3)]
    table = pd.DataFrame(cells, columns=["participant", "camera", "trial"])
    table = table.assign(error_peak_deg=1.5 * (table.camera + table.trial), rating=table.index % 7)
    table["rating"] += 3 * table["camera"]
    assert camstudy.stats("pairwise", table, value="rating", within="camera").statements
    ours = table.assign(duration_s=2.0, ended_by="time")
    assert not camstudy.stats("pairwise", ours, value="rating", within="camera").statements
