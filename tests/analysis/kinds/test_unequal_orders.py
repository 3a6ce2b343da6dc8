"""Pairs that were shown mostly in one order, or against different opponents."""

import numpy as np
import pandas as pd
import pytest

import camstudy
from support import ROOT


def choices(a_first, chance_first, appeal_of_a):
    """``a_first`` says, for each person and trial, whether a came first."""
    random = np.random.default_rng(0)
    person, _ = np.indices(a_first.shape).reshape(2, -1)
    led = a_first.ravel()
    chose = random.random(len(led)) < chance_first + np.where(led, appeal_of_a, -appeal_of_a)
    columns = {"participant": person, "chose_first": 1 * chose, "chose_a": 1 * (chose == led)}
    pairs = {"first": np.where(led, "a", "b"), "second": np.where(led, "b", "a")}
    return pd.DataFrame(columns | pairs)


WITHIN = np.tile(np.arange(20) < 17, (40, 1))
BETWEEN = np.tile(np.arange(40)[:, None] < 34, (1, 20))
ON_PAIRS = {"value": "chose_a", "chance": 0.5, "first": "first", "second": "second"}


@pytest.mark.parametrize("a_first", [WITHIN, BETWEEN], ids=["within", "between"])
@pytest.mark.parametrize(
    ("kind", "params", "column", "people"),
    [
        ("preference", {}, "chose_a", (0.8, 0)),
        ("ttest", ON_PAIRS, "chose_a", (0.8, 0)),
        ("order_bias", {}, "chose_first", (0.5, 0.3)),
    ],
)
def test_both_orders_count_alike(a_first, kind, params, column, people):
    frame = choices(a_first, *people)
    assert frame[column].mean() > 0.68
    result = camstudy.stats(kind, frame, **params)
    (row,) = result.tables[0].rows
    assert row["mean"] == pytest.approx(frame.groupby("first")[column].mean().mean())
    assert row["p"] > 0.05
    assert "equal weight" in result.methods[0]
    assert not result.warnings


def test_one_order_alone_is_warned_of():
    warnings = []
    camstudy.stats("preference", choices(np.ones((8, 6), bool), 0.8, 0), warn=warnings.append)
    assert "every trial had the same order" in warnings[0]


def test_shares_against_different_opponents_are_not_given():
    result = camstudy.stats("preference", ROOT / "tests/data/misleading/chain.csv")
    assert [table.name for table in result.tables] == ["tests"]
    assert any("No overall shares" in text and "`scaling`" in text for text in result.statements)
