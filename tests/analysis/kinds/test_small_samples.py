"""Rank tests of a few people, and degrees of freedom where people are in groups."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, rankdata, t, wilcoxon

import camstudy
from support.stats import one, rows, stats, table_file


def test_five_equal_differences_are_not_significant(cli, tmp_path):
    lines = [(0, 4, 3), (1, 5, 4), (2, 3, 2), (3, 4, 3), (4, 4, 3)]
    path = table_file(tmp_path, "participant,a,b", lines)
    result = stats(cli, "wilcoxon", path, "--value a,b")
    assert (rows(result, "tests")[0]["p"], result["warnings"]) == (0.0625, [])
    (rough,) = rows(stats(cli, "wilcoxon", path, "--value a,b --no-exact"), "tests")
    assert rough["p"] == pytest.approx(0.037, abs=5e-4)


@pytest.mark.parametrize(("n", "method"), [(100, "exact"), (101, "asymptotic")])
def test_the_signed_rank_test_is_exact_up_to_a_hundred_differences(n, method):
    values = np.random.default_rng(0).normal(0.2, 1, n)
    frame = pd.DataFrame({"participant": range(n), "y": values})
    (row,) = camstudy.stats("wilcoxon", frame, value="y", chance=0).tables[0].rows
    assert row["p"] == pytest.approx(wilcoxon(values, correction=True, method=method).pvalue)


def friedman(scores):
    frame = pd.DataFrame(scores).rename_axis(index="participant", columns="camera").stack()
    result = camstudy.stats("friedman", frame.rename("y").reset_index(), value="y", within="camera")
    return result.tables[0].rows[0], result.sentences[0]


@pytest.mark.parametrize(
    "scores",
    [[[1, 2]] * 5, [[1, 1, 2]] * 3, [[1, 2, 3], [2, 2, 5], [3, 1, 4], [4, 4, 4], [1, 3, 2]]],
)
def test_friedmans_p_counts_every_order_of_a_small_sample(scores):
    ranks = rankdata(scores, axis=1)
    every = np.array(list(itertools.product(*map(itertools.permutations, ranks))))
    expected = np.mean(every.sum(axis=1).var(axis=1) >= ranks.sum(axis=0).var() - 1e-9)
    row, sentence = friedman(scores)
    assert row["p"] == pytest.approx(expected)
    assert "exact p" in sentence


def test_kendalls_w_has_no_interval():
    """None is known to hold where people fall into camps with opposite orders."""
    row, sentence = friedman([[0, 1, 2, 3, 4]] * 14 + [[4, 3, 2, 1, 0]] * 10)
    assert row["kendall_w"] == pytest.approx((4 / 24) ** 2)
    assert not [name for name in row if "ci_" in name]
    assert sentence.endswith("p = .615, W = 0.03.")


@pytest.fixture
def groups(tmp_path):
    """Twelve people in three groups, each of whom answers under two cameras."""
    random = np.random.default_rng(3)
    lean = random.normal(0, 0.8, 12)
    lines = [
        (who, "abc"[who % 3], camera, int(lean[who] + random.logistic() > 0))
        for who, camera, _ in itertools.product(range(12), "xy", range(10))
    ]
    return table_file(tmp_path, "participant,arm,camera,correct", lines)


@pytest.mark.parametrize(
    ("kind", "options", "table", "column", "df2"),
    [
        ("anova", "", "effects", "effect", 9),
        ("gee", "", "terms", "term", 8),  # Hotelling's F on two coefficients has one fewer.
        ("mixed", "--model logistic", "terms", "term", 9),
    ],
)
def test_each_group_costs_a_degree_of_freedom(cli, groups, kind, options, table, column, df2):
    result = stats(cli, kind, groups, f"--value correct --within camera --between arm {options}")
    assert one(rows(result, table), **{column: "arm"})["df2"] == df2


def test_a_gee_coefficient_has_the_people_less_the_groups(cli, groups):
    row = rows(stats(cli, "gee", groups, "--within camera --between arm"), "coefficients")[0]
    assert row["p"] == pytest.approx(2 * t.sf(abs(row["statistic"]), 12 - 3))


def test_one_choice_each_gets_the_sign_test():
    """With 16 people, t would call 12 against 4 significant, and err in 7.7% of studies."""
    pairs = {"first": list("ab" * 8), "second": list("ba" * 8)}
    chose = [1, 0] * 6 + [0, 1] * 2
    frame = pd.DataFrame({"participant": range(16), "chose_first": chose} | pairs)
    exact, rough = (camstudy.stats("preference", frame, **x) for x in ({}, {"exact": False}))
    assert exact.tables[0].rows[0]["p"] == pytest.approx(binomtest(12, 16).pvalue)
    assert "sign tests" in exact.methods[0]
    assert rough.tables[0].rows[0]["p"] < 0.05
