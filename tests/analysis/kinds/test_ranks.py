import pandas as pd
import pytest
from scipy.stats import friedmanchisquare, norm

import camstudy
from camstudy.core.errors import UserError
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from support.sessions import write_protocol

ORDERS = ["a > b > c"] * 6 + ["b > a > c"] * 3 + ["a > c > b", "c > b > a", "b > c > a"]


def tables(rankings, **params):
    frame = pd.DataFrame({"participant": [f"p{i}" for i in range(len(rankings))], "rank": rankings})
    result = camstudy.stats("ranks", frame, resamples=200, **params)
    return {table.name: table for table in result.tables}


def test_mean_ranks_and_friedmans_test():
    found = tables([*ORDERS, "a > b"], exact=False)
    ranks = [[order.split(" > ").index(option) + 1 for order in ORDERS] for option in "abc"]
    assert [row["mean_rank"] for row in found["ranks"].rows] == pytest.approx(
        [19 / 12, 21 / 12, 32 / 12]
    )
    assert [row["ranked_best"] for row in found["ranks"].rows] == pytest.approx(
        [7 / 12, 4 / 12, 1 / 12]
    )
    (test,) = found["friedman"].rows
    assert (test["chi2"], test["p"]) == pytest.approx(tuple(friedmanchisquare(*ranks)))
    assert [row["family_size"] for row in found["pairs"].rows] == [3] * 3
    assert test["family"] != found["pairs"].rows[0]["family"]  # `power` counts by family.
    assert all(table.left_out[0].participant == "p12" for table in found.values())


def test_three_people_in_four_make_one_jod():
    (gap,) = tables(["a > b"] * 9 + ["b > a"] * 3)["differences"].rows
    assert gap["thurstone"] == pytest.approx(1)
    assert "thurstone_se" not in gap


@pytest.mark.parametrize("wrong", ["a", "a > a > b", "a > > b"])
def test_what_is_no_ranking_is_refused(wrong):
    with pytest.raises(UserError, match="not a ranking"):
        tables([*ORDERS, wrong])


@pytest.mark.parametrize(("task", "how"), [("rank", "together"), ("choose", "paired")])
def test_simulated_people_have_the_jod_values_that_they_are_given(tmp_path, task, how):
    flow = f"""
    - part: main
      task: {task}
      scene: ball
      factors: {{method: {{levels: [a, b], {how}: true}}}}
      repeats: {60 if task == "rank" else 30}
      ask: {{criteria: {{smooth: Smooth, framed: Framed}}}}
      simulate: {{unit: jod, spread: 0, preferences: {{a: 1}}, criteria: {{framed: {{b: 3}}}}}}
    """
    study = open_study(write_protocol(tmp_path, flow))
    frame = simulated_study(study, 20, 1, 0, null=False).data("main").frame
    for column, gap in (("smooth", 1), ("framed", -2)):
        share = frame[column].str.startswith("a").mean()
        assert share == pytest.approx(norm.cdf(gap * norm.ppf(0.75)), abs=0.04)
