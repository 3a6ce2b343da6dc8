"""Where `psychometric` gets its floor, whom it counts, and how it allows for scenes."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, sem, t

import camstudy
from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data
from camstudy.analysis.plan import prepare_all
from camstudy.protocols.loader import load_protocol
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from support import ROOT
from support.stats import agree, one, rows, stats

CASES = ROOT / "tests" / "data" / "misleading"
LEVELS = np.arange(1.0, 8)
STUDY = """\
format: 1
name: floor
slots: 48
flow:
  - part: pairs
    task: %(task)s
    scene: corridor
    until: {time_s: 0.2}
    factors: {%(factors)s}
    repeats: 25
    order: mixed
    ask: {prompt: "Which?", %(ask)s}
    simulate: {threshold: 0.1, %(simulate)s}
analysis:
  - {kind: psychometric, part: pairs, level: size, log: true, %(more)s}
"""
PAIRED = "clip: {levels: [bobbing, smooth], paired: true}"
STAIRCASE = "size: {staircase: {method: %s, min: 0.01, max: 1}}"
CHOOSE = {
    "task": "choose",
    "factors": f"{PAIRED}, {STAIRCASE % 'quest+'}",
    "ask": "ranking: [bobbing, smooth]",
    "simulate": "",
    "more": "",
}
IDENTIFY = {"task": "identify", "ask": "options: [a, b, c, d], correct: a"}


def write(folder, **changes):
    (path := folder / "protocol.yaml").write_text(STUDY % (CHOOSE | changes))
    return path


def test_a_staircase_study_that_gives_no_guess_rate_finds_the_true_threshold(tmp_path):
    with open_study(write(tmp_path)) as study:
        data = simulated_study(study, 48, 1, 0, null=False).data("pairs")
        data.quick = False
        result = prepare_all(study.protocol)[0].analysis.apply(data)
    (group,) = result.table("thresholds").rows
    assert (group["n"], group["mean"]) == (48, pytest.approx(0.1, rel=0.08))
    assert not result.warnings


@pytest.mark.parametrize(
    ("changes", "guess"),
    [
        ({"factors": f"{PAIRED}, size: [1, 2]", "simulate": ""}, "0.5"),
        (IDENTIFY | {"factors": STAIRCASE % "up-down"}, "0.25"),
        (IDENTIFY | {"factors": STAIRCASE % "quest+, guess: 0.3"}, "0.3"),
        ({"more": "value: chose_first"}, "0"),
        ({"more": "guess: 0.4"}, "0.4"),
    ],
)
def test_the_methods_give_the_guess_rate_of_the_task_or_the_staircase(tmp_path, changes, guess):
    (planned,) = prepare_all(load_protocol(write(tmp_path, **changes)))
    assert f"guess rate was fixed at {guess} " in planned.analysis.plan()


def test_check_asks_for_the_rate_where_the_task_leaves_it_open(cli, tmp_path):
    changes = {
        "factors": f"{PAIRED}, {STAIRCASE % 'up-down'}",
        "ask": f"{CHOOSE['ask']}, tie: Same",
    }
    done = cli("check", write(tmp_path, **changes))
    assert done.code == 1
    assert "protocol.yaml:15" in done.err and "Give `guess`" in done.err


def test_a_file_needs_its_guess_rate(cli):
    path, options = CASES / "guess-floor.csv", "--level size --log"
    done = cli("stats", "psychometric", path, *options.split())
    assert (done.code, done.out) == (1, "") and "--guess" in done.err
    (group,) = rows(stats(cli, "psychometric", path, f"{options} --guess 0.5"), "thresholds")
    assert (group["n"], group["mean"]) == (12, pytest.approx(3, rel=0.05))


def test_a_slip_at_an_easy_level_frees_that_curves_lapse_rate_alone(cli):
    path, options = CASES / "psy-one-lapse.csv", "--level level --trials n --guess 0.5"
    result = stats(cli, "psychometric", path, options)
    slipped, *others = rows(result, "participants")
    agree(slipped, {"threshold": 3.53, "jnd": 0.53}, 0, 0.005)
    assert slipped["lapse"] > 0 and not any(row["lapse"] for row in others)
    assert "fitted lapse rate (p01)" in result["methods"][0]


def counts(thresholds, trials=1000, guess=0.5, slope=1.0):
    """The expected counts of each (participant, condition), with these thresholds."""
    lines = [
        (*cell, x, round(trials * (guess + (1 - guess) * norm.cdf(slope * (x - level)))), trials)
        for cell, level in thresholds.items()
        for x in LEVELS
    ]
    return pd.DataFrame(lines, columns=["participant", "side", "level", "correct", "n"])


def fitted(table, random=(), **params):
    given = {"kind": "psychometric", "level": "level", "trials": "n", "guess": 0.5} | params
    return ANALYSES.spec(given).build().apply(Data(table, random=random))


def test_thresholds_beyond_the_levels_count_as_the_nearest_level():
    easy = {(who, "easy"): 3 for who in "abcd"} | {("e", "easy"): -30, ("guesser", "easy"): 30}
    hard = {("a", "hard"): 6, ("b", "hard"): 7.5, ("c", "hard"): 30, ("guesser", "hard"): 30}
    result = fitted(counts(easy | hard), within="side", name="limits")
    scores = {(x["participant"], x["side"]): x["threshold"] for x in result.table("scores").rows}
    expected = {("a", "hard"): 6, ("b", "hard"): 7, ("c", "hard"): 7, ("e", "easy"): 1}
    assert scores == pytest.approx({(who, "easy"): 3 for who in "abcd"} | expected, abs=0.01)
    assert "counts as the nearest of them (b and c)" in " ".join(result.methods)


def over_scenes(scenes, people, seed):
    """Thresholds that differ by these amounts between scenes, and a little between people."""
    own = np.random.default_rng(seed).normal(4, 0.1, people)
    cells = {(who, i): own[who] + shift for who in range(people) for i, shift in enumerate(scenes)}
    return counts(cells).rename(columns={"side": "scene"})


def test_where_scenes_differ_the_interval_is_that_of_a_t_test_over_scenes():
    shifts = [-0.4, -0.2, 0, 0.1, 0.2, 0.3]
    table = over_scenes(shifts, 20, 1)
    result, fixed = fitted(table, ["scene"], name="limits"), fitted(table)
    for name in ("thresholds", "pooled"):
        ours, alone = (x.table(name).rows[0] for x in (result, fixed))
        margin = (ours["ci_high"] - ours["ci_low"]) / 2
        assert margin == pytest.approx(t.ppf(0.975, 5) * sem(shifts), rel=0.1)
        assert alone["ci_high"] - alone["ci_low"] < margin / 2
    scores = result.table("scores").to_frame()
    each = [row["threshold"] for row in result.table("participants").rows]
    assert scores.groupby("participant", sort=False).threshold.mean().tolist() == pytest.approx(
        each
    )
    by_scene = scores.groupby("scene").threshold.mean() - np.mean(each)
    assert by_scene.tolist() == pytest.approx(shifts, abs=0.03)


def test_the_interval_of_all_trials_together_is_as_wide_as_people_differ():
    table = counts({(who, "x"): level for who, level in enumerate([3.6, 3.8, 4, 4.1, 4.2, 4.3])})
    result = fitted(table)
    group, pooled = (result.table(name).rows[0] for name in ("thresholds", "pooled"))
    agree(pooled, {end: group[end] for end in ("ci_low", "ci_high")}, 0, 0.02)


def test_a_later_test_of_the_thresholds_allows_for_the_scenes(tmp_path):
    factors = f"{PAIRED}, side: [near, far], scene: {{levels: [1, 2, 3, 4], random: true}}, "
    path = write(
        tmp_path,
        factors=factors + STAIRCASE % "quest+, per: [side]",
        simulate="item_spread: 0.7",
        more="name: limits, by: side, slope: 4",
    )
    test = "  - {kind: pairwise, part: limits, value: log_threshold, within: side%s}\n"
    text = path.read_text().replace("repeats: 25", "repeats: 6")
    path.write_text(text + test % "" + test % ", random: []")
    with open_study(path) as study:
        dataset = simulated_study(study, 12, 1, 0, null=False)
        _, *tests = prepare_all(study.protocol)
    random, fixed = (x.run(dataset).tables[0].rows[0] for x in tests)
    assert random["df"] < fixed["df"] == 11
    assert abs(random["t"]) < abs(fixed["t"])


def test_guessers_and_swapped_keys_are_left_out_and_named():
    path = CASES / "psy-reversed-and-guesser.csv"
    result = camstudy.stats("psychometric", path, value="yes", level="level", trials="n", guess=0)
    table = result.table("thresholds")
    agree(one(table.rows), {"n": 4, "mean": 3.01}, 0, 0.005)
    assert [x.participant for x in table.left_out] == ["p05", "p06"]
