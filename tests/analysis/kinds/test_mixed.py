import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.analysis.methods.mixed import search
from camstudy.core.errors import UserError
from support.stats import OWN

TRIALS = pd.read_csv(OWN / "mixed.csv")
RIG = TRIALS.camera == "rig"


def mixed(table=TRIALS, **options):
    return camstudy.stats("mixed", table, **{"within": "camera"} | options)


def test_a_linear_model_of_cell_means_is_the_repeated_measures_anova():
    means = TRIALS.groupby(["participant", "camera"], as_index=False).score.mean()
    result = mixed(means, value="score")
    (ours,) = result.table("terms").rows
    (anova,) = camstudy.stats("anova", means, value="score", within="camera").tables[0].rows
    assert (ours["f"], ours["df2"]) == pytest.approx((anova["f"], anova["df2"]), rel=1e-4)
    assert "score ~ camera + (1 | participant)." in result.sentences[0]
    assert f"F(2, 26) = {anova['f']:.2f}" in result.sentences[1]
    assert result.figures[0].render("svg")


def test_a_variance_of_zero_is_left_out_and_the_reported_formula_gives_the_same_test():
    table = TRIALS.assign(
        score=TRIALS.score - TRIALS.groupby(["scene", "camera"]).score.transform("mean") + RIG
    )
    result = mixed(table, value="score", random="scene")
    formula = result.table("fits").rows[0]["formula"]
    assert "scene:camera" not in formula
    assert "left out: (1 | scene:camera)" in result.sentences[0]
    with pytest.warns(UserWarning, match=r"singular: \(1 \| scene\)"):
        again = mixed(table, formula=formula, within=()).table("terms").rows[0]
    first = result.table("terms").rows[0]
    assert (again["f"], again["df2"]) == pytest.approx((first["f"], first["df2"]), rel=1e-3)


def test_ordinal_tests_take_the_degrees_of_freedom_of_the_design():
    assert mixed(value="rating", model="ordinal").table("terms").rows[0]["df2"] == 26


def test_people_and_scenes_weigh_on_the_degrees_of_freedom_by_their_variances():
    result = mixed(value="rating", model="ordinal", random="scene")
    variances = {row["group"]: row["variance"] for row in result.table("variances").rows}
    row = result.table("contrasts").rows[0]
    people = 2 * variances.get("participant:camera", 0) / 14
    scenes = 2 * variances.get("scene:camera", 0) / 7
    whole = row["se"] ** 2
    expected = whole**2 / ((whole - scenes) ** 2 / 26 + (whole - people) ** 2 / 12)
    assert expected > 12
    assert row["df"] == pytest.approx(expected, rel=0.05)


def test_counts_give_the_fit_of_their_trials():
    counts = TRIALS.groupby(["participant", "camera"], as_index=False).agg(
        yes=("yes", "sum"), n=("yes", "size")
    )
    of_counts = mixed(counts, value="yes", trials="n", model="logistic").table("terms").rows[0]
    of_trials = mixed(value="yes", model="logistic").table("terms").rows[0]
    assert of_counts["p"] == pytest.approx(of_trials["p"], rel=1e-3)


@pytest.mark.parametrize(
    ("model", "response", "reason"),
    [
        ("logistic", np.where(RIG, 1, TRIALS.yes), "separate"),
        ("ordinal", np.where(RIG, 5, TRIALS.rating), "separate"),
        ("logistic", TRIALS.participant < "p07", "gives only one response"),
        ("ordinal", 3, "every response is the same"),
        ("linear", RIG * 2.5, "no error variance"),
        ("linear", RIG + TRIALS.participant.str[1:].astype(int), "No model"),
        ("linear", np.nan, "no row has every column"),
    ],
    ids=range(7),
)
def test_data_with_no_finite_fit_give_a_statement_and_no_number(model, response, reason):
    result = mixed(TRIALS.assign(y=response), value="y", model=model)
    assert (result.tables, result.sentences) == ([], [])
    assert reason in result.statements[0]


def test_a_search_that_is_cut_short_gives_no_number(monkeypatch):
    monkeypatch.setattr(search, "_ITERATIONS", 1)
    result = mixed(value="rating", model="ordinal")
    assert (result.tables, result.statements) == ([], ["No model, since the fit did not converge."])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value": "score", "formula": "score ~ (1 | scene)"}, "whole model"),
        ({"within": (), "formula": "score ~ camra + (1 | scene)"}, "no column `camra`"),
        ({"value": "score", "within": (), "between": "camera"}, "more than one group"),
        ({"value": "score", "contrasts": [["rig", "dirct"]]}, "no factor of the model"),
        ({"value": "rating", "model": "logistic"}, "0 or 1"),
        ({"value": "arm", "model": "ordinal"}, "not numbers"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(UserError, match=message):
        mixed(**options)
