"""The tests, simultaneous intervals and bounds of `scaling`."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import norm, t

import camstudy
from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data
from support import ROOT
from support.reports import read_csv
from support.stats import agree, one, rows, stats, table_file

CASES = ROOT / "tests" / "data" / "misleading"
HEADER = "participant,first,second,chose_first"
JOD = 1 / norm.ppf(0.75)


def test_six_equal_methods_show_no_gap(cli):
    path = CASES / "scaling-uncorrected.csv"
    gaps = rows(stats(cli, "scaling", path), "differences")
    assert min(row["p"] for row in gaps) < 0.05 < min(row["p_corrected"] for row in gaps)
    for row in gaps:
        assert row["p_corrected"] == pytest.approx(min(1, 15 * row["p"]))
        margin = t.ppf(1 - 0.025 / 15, 15) * row["bradley_terry"] / row["t"]
        assert row["bradley_terry_ci_high"] - row["bradley_terry"] == pytest.approx(margin)
        assert row["thurstone_ci_low"] < 0 < row["thurstone_ci_high"]
    alone = rows(stats(cli, "scaling", path, "--correction none"), "differences")
    apart = [row["bradley_terry_ci_low"] * row["bradley_terry_ci_high"] > 0 for row in alone]
    assert apart == [row["p"] < 0.05 for row in gaps]


def study(number, lead):
    """12 people compare four methods in six scenes. Both differ in what they favour."""
    random = np.random.default_rng(number)
    pairs = np.array(list(itertools.permutations(range(4), 2)))
    person, scene, pair = np.indices((12, 6, len(pairs))).reshape(3, -1)
    merit = random.normal(0, 0.3, (12, 1, 4)) + random.normal(0, 0.5, (6, 4))
    merit[..., 0] += lead
    first, second = pairs[pair].T
    gap = merit[person, scene, first] - merit[person, scene, second]
    columns = {"participant": person, "scene": scene, "first": first, "second": second}
    frame = pd.DataFrame(columns | {"chose_first": random.random(len(gap)) < norm.cdf(gap / JOD)})
    return Data(frame, random=["scene"], quick=True)


def share_with_a_gap(studies, lead, **params):
    analysis = ANALYSES.spec({"kind": "scaling"} | params).build()
    results = (analysis.apply(study(number, lead)) for number in range(studies))
    return np.mean([min(x.families()["differences"].values()) < 0.05 for x in results])


def test_with_people_and_scenes_varying_it_keeps_to_alpha_and_finds_a_lead():
    assert share_with_a_gap(200, 0) <= 0.05 + 3 * math.sqrt(0.05 * 0.95 / 200)
    assert share_with_a_gap(40, 0, random=[]) > 0.2
    assert share_with_a_gap(40, 1.5) > 0.7


def test_a_condition_that_never_won_is_bounded_and_the_others_are_scaled(cli, tmp_path):
    path = CASES / "scaling-separation.csv"
    result = stats(cli, "scaling", path, "--unit jod")
    for condition, jod in {"ours": 1.47, "b": -0.23, "c": -1.24}.items():
        agree(one(rows(result, "scales"), condition=condition), {"thurstone": jod}, 0, 0.005)
    anchor = one(rows(result, "scales"), condition="anchor")
    assert anchor["thurstone"] is anchor["thurstone_ci_low"] is None
    assert anchor["thurstone_ci_high"] < -1.24
    assert all(row["significant"] for row in rows(result, "differences"))
    shown = cli("stats", "scaling", path, "--unit", "jod", "--out", tmp_path / "out").out
    assert "≤ −2.73" in shown and "anchor (at most −2.73)" in " ".join(shown.split())


def test_the_bound_is_where_the_profile_likelihood_has_fallen_far_enough(cli):
    path = CASES / "scaling-separation.csv"
    gap = one(rows(stats(cli, "scaling", path, "--unit probit"), "differences"), a="anchor", b="c")
    trials, names = pd.read_csv(path), ["anchor", "c", "b", "ours"]
    first, second = (trials[side].map(names.index) for side in ("first", "second"))

    def deviance(anchor):
        def cost(others):
            scale = np.r_[anchor, 0, others]
            # Everybody saw each pair twice, and counts once.
            return -norm.logcdf((2 * trials.chose_first - 1) * (scale[first] - scale[second])).sum()

        return minimize(cost, [0, 0]).fun

    best = deviance(-30)
    assert gap["t"] == pytest.approx(-math.sqrt(deviance(0) - best), rel=1e-4)
    fall = deviance(gap["thurstone_ci_high"]) - best
    assert math.sqrt(fall) == pytest.approx(t.ppf(1 - 0.025 / 6, 11), rel=1e-3)


@pytest.mark.parametrize(("people", "significant"), [(5, False), (6, True)])
def test_a_unanimous_preference_needs_as_many_people_as_the_sign_test(
    cli, tmp_path, people, significant
):
    lines = [(who, *trial) for who in range(people) for trial in [("a", "b", 1), ("b", "a", 0)] * 9]
    result = stats(cli, "scaling", table_file(tmp_path, HEADER, lines))
    (gap,) = rows(result, "differences")
    assert gap["p"] == pytest.approx(2 * 0.5**people, rel=0.15)
    assert gap["significant"] == significant == (gap["bradley_terry_ci_low"] > 0)
    assert "scales" not in result["tables"]


@pytest.mark.parametrize("options", ["", "--resamples 200"])
def test_conditions_above_below_and_beside_the_scale(cli, tmp_path, options):
    wins = ["ta", "tb", "ab", "ab", "ba", "az", "bz", "ts"]
    lines = [
        (who, *(pair if turn else pair[::-1]), turn)
        for who in range(10)
        for pair in wins + ["ba"] * (who % 2)
        for turn in (0, 1)
    ]
    result = stats(cli, "scaling", table_file(tmp_path, HEADER, lines), options)
    ends = {
        row["condition"]: tuple(row[f"thurstone_ci_{end}"] is not None for end in ("low", "high"))
        for row in rows(result, "scales")
    }
    both, low, high = (True, True), (True, False), (False, True)
    assert ends == {"a": both, "b": both, "t": low, "z": high, "s": (False, False)}
    assert one(rows(result, "differences"), a="a", b="s")["p"] is None
    assert one(rows(result, "differences"), a="t", b="z")["significant"]


def test_unequal_orders_get_an_order_term(cli):
    result = stats(cli, "scaling", CASES / "scaling-order-confound.csv")
    (gap,) = rows(result, "differences")
    assert (gap["bradley_terry"], gap["significant"]) == (pytest.approx(0.08, abs=0.005), False)
    assert "was fitted as well" in result["statements"][0] and not result["warnings"]


def test_pairs_that_are_listed_one_way_round_get_no_order_term():
    frame = study(0, 1).frame.query("first < second")
    with pytest.warns(UserWarning, match="orders are unequal"):
        result = camstudy.stats("scaling", frame)
    assert "order" not in [table.name for table in result.tables]


def test_two_random_factors_are_both_allowed_for():
    frame = study(0, 1).frame
    frame = frame.assign(sound=np.random.default_rng(0).integers(8, size=len(frame)))

    def statistic(*random):
        analysis = ANALYSES.spec({"kind": "scaling"}).build()
        return analysis.apply(Data(frame, random=random)).table("differences").rows[0]["t"]

    assert statistic("sound", "scene") == pytest.approx(statistic("scene", "sound"))
    assert statistic("sound", "scene") == pytest.approx(statistic("scene"), rel=0.25)
    assert statistic("sound", "scene") < 0.8 * statistic("sound")


PROTOCOL = """\
format: 1
name: methods
slots: 8
flow:
  - part: pairs
    task: choose
    scene: ball
    until: {time_s: 0.1}
    factors: {method: {levels: [a, b, c], paired: true}}
    repeats: 4
    ask: {prompt: "Which is better?"}
    simulate: {unit: jod, preferences: {c: -9}, effect_spread: 0.2}
analysis:
  - {kind: scaling, unit: jod}
"""


def test_power_counts_the_differences_even_where_a_method_never_wins(cli, tmp_path):
    (path := tmp_path / "protocol.yaml").write_text(PROTOCOL)
    options = ("--participants", 12, "--studies", 20, "--jobs", 1, "--out", tmp_path / "out")
    assert cli("power", path, *options).code == 0
    power = {row["test"]: float(row["power"]) for row in read_csv(tmp_path / "out/power.csv")}
    assert power["a vs c"] == power["b vs c"] == 1
    assert power["a vs b"] <= 0.15
