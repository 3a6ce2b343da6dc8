"""Time, empty cells, slopes and doubtful fits in mixed models; mixed_gaps.R has R's calls."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data
from camstudy.core.errors import UserError
from support import ROOT
from support.stats import OWN, agree, one, rows, stats

R = json.loads((OWN / "mixed_gaps.json").read_text())
TIME = ROOT / "tests" / "data" / "misleading" / "mixed-time.csv"
TRIALS = pd.read_csv(OWN / "mixed.csv")
OVER_TIME = {"value": "discomfort", "within": "minute", "between": "vignette"}


def column(found, name):
    return [row[name] for row in found]


def test_an_ordered_factor_gets_a_random_slope(cli):
    result = stats(cli, "mixed", TIME, "--value discomfort --within minute --between vignette")
    terms = rows(result, "terms")
    assert column(terms, "f") == pytest.approx(R["trend"]["f"], rel=1e-3)
    # One contrast has the slopes' 30 degrees of freedom, and eight have the residual's 240.
    mean = 30 / 28 + 8 * 240 / 238
    assert terms[2]["df2"] == pytest.approx(2 * mean / (mean - 9), rel=1e-3)
    assert not terms[2]["significant"]
    assert "random slope for participant" in result["methods"][0]


def test_glmm_and_our_own_code_fit_the_same_trend(monkeypatch):
    with_glmm = camstudy.stats("mixed", TIME, **OVER_TIME)
    monkeypatch.setitem(sys.modules, "glmm", None)
    without = camstudy.stats("mixed", TIME, **OVER_TIME)
    for table, name in (("fits", "log_likelihood"), ("coefficients", "estimate"), ("means", "df")):
        ours, theirs = (column(x.table(table).rows, name) for x in (without, with_glmm))
        assert ours == pytest.approx(theirs, rel=1e-3 if name == "df" else 1e-6)


@pytest.mark.parametrize(
    ("names", "options"),
    [
        ([f"t{i}" for i in range(1, 11)], {}),
        (list("zyxwvutsrq"), {"levels": True}),
    ],
)
def test_levels_in_words_are_ordered_too_and_the_formula_gives_the_same_fit(names, options):
    table = pd.read_csv(TIME)
    table["minute"] = [names[i - 1] for i in table.minute]
    options = {"levels": {"minute": names}} if options else {}
    result = camstudy.stats("mixed", table, **OVER_TIME, **options)
    formula = result.table("fits").rows[0]["formula"]
    for fitted in (result, camstudy.stats("mixed", table, formula=formula, **options)):
        assert column(fitted.table("terms").rows, "f") == pytest.approx(R["trend"]["f"], rel=1e-3)


def test_people_who_drift_apart_make_no_false_interaction():
    analysis = ANALYSES.spec({"kind": "mixed"} | OVER_TIME).build()
    person, minute = np.indices((16, 8)).reshape(2, -1)
    errors = 0
    for seed in range(60):
        normal = np.random.default_rng(seed).normal
        score = normal(size=16)[person] + normal(size=16)[person] * minute + normal(size=128)
        columns = {"participant": person, "minute": minute, "vignette": person % 2}
        data = Data(pd.DataFrame(columns | {"discomfort": score}), quick=True)
        errors += analysis.apply(data).table("terms").rows[2]["significant"]
    assert errors <= 8  # 5% and three standard errors. Without the slope, a quarter err.


@pytest.mark.parametrize("role", ["level", "within"])
def test_each_group_gets_its_slope(cli, role):
    result = stats(cli, "mixed", TIME, f"--value discomfort --{role} minute --between vignette")
    slopes = rows(result, "slopes")
    assert column(slopes, "at") == ["off", "on"]
    for name, values in R["slopes"].items():
        assert column(slopes, name) == pytest.approx(values, rel=1e-3)
    agree(*rows(result, "slope_contrasts"), R["slope_contrast"], 1e-3)
    assert "For on, the slope of minute was above zero, b = 0.52" in " ".join(result["sentences"])


@pytest.mark.parametrize("name", ["two_way", "three_way"])
def test_a_model_with_an_empty_cell_agrees_with_lmertest_and_names_the_cell(cli, tmp_path, name):
    table = TRIALS.assign(half=np.where(TRIALS.scene <= "s3", "early", "late"))
    gone = (table.arm == "novice") & (table.camera == "rig")
    if name == "three_way":
        gone &= table.half == "late"
    table[~gone].to_csv(path := tmp_path / "gaps.csv", index=False)
    result = stats(cli, "mixed", path, f"--formula '{R[name]['formula']}'")
    for statistic, values in R[name]["terms"].items():
        assert column(rows(result, "terms"), statistic) == pytest.approx(values, rel=1e-3)
    means = [row for row in rows(result, "means") if row["term"] == "camera"]
    for ours, theirs in (("estimate", "means"), ("se", "se")):
        assert column(means, ours)[:2] == pytest.approx(R[name][theirs][:2], rel=1e-4)
        assert column(means, ours)[2] is R[name][theirs][2] is None
    assert "no data for arm = novice with camera = rig" in result["statements"][0]


@pytest.mark.parametrize(("model", "value"), [("linear", "score"), ("logistic", "yes")])
def test_an_empty_cell_that_leaves_no_interaction_leaves_the_simple_effects(model, value):
    table = TRIALS.query("camera != 'eased' and not (arm == 'novice' and camera == 'rig')")
    result = camstudy.stats(
        "mixed", table, model=model, value=value, within="camera", between="arm"
    )
    terms, contrasts = result.table("terms").rows, result.table("contrasts").rows
    assert one(terms, term="arm × camera")["p"] is None
    assert one(contrasts, factor="camera", at="overall")["p"] is None
    simple = one(contrasts, factor="camera", at="player")
    assert one(terms, term="camera")["f"] == pytest.approx(simple["statistic"] ** 2)
    assert result.figures[0].render("svg")


def test_predictors_that_go_together_give_no_model_and_name_the_empty_cells():
    table = TRIALS.query("camera != 'eased' and (arm == 'novice') == (camera == 'rig')")
    result = camstudy.stats("mixed", table, value="score", within="camera", between="arm")
    assert not result.tables
    assert "arm = novice with camera = direct" in result.statements[0]


@pytest.mark.parametrize(("model", "value"), [("linear", "score"), ("logistic", "yes")])
def test_a_fit_that_glmm_says_did_not_converge_gives_no_number(monkeypatch, model, value):
    glmm = pytest.importorskip("glmm")
    monkeypatch.setattr(glmm.Fit, "converged", False)
    result = camstudy.stats("mixed", TRIALS, model=model, value=value, within="camera")
    assert (result.tables, result.statements) == ([], ["No model, since the fit did not converge."])


@pytest.mark.parametrize("library", [True, False])
def test_approximate_degrees_of_freedom_are_reported(cli, monkeypatch, library):
    if not library:
        monkeypatch.setitem(sys.modules, "glmm", None)
    sound = "score ~ camera + arm + (1 | participant)"
    assert not cli("stats", "mixed", OWN / "mixed.csv", "--formula", sound).err
    # The fixed effect of arm leaves nothing to say how much arms vary.
    done = cli("stats", "mixed", OWN / "mixed.csv", "--formula", f"{sound} + (1 | arm)")
    for text in (done.out, done.err):
        assert "degrees of freedom are approximate" in " ".join(text.split())


@pytest.mark.parametrize(
    "options",
    [
        {"value": "yes", "within": "camera", "between": "arm"},
        {"formula": "yes ~ arm * camera + (1 | participant) + (1 | scene)"},
    ],
)
def test_degrees_of_freedom_allow_for_the_groups(options):
    """Those of a mixed ANOVA of 14 people in 2 groups, with 3 cameras."""
    terms = camstudy.stats("mixed", TRIALS, model="logistic", **options).table("terms").rows
    assert column(terms, "df2") == [14 - 2, (14 - 2) * 2, (14 - 2) * 2]


@pytest.mark.parametrize("terms", ["", " + (1 | scene)"])
def test_a_formula_must_let_effects_vary_over_a_factor_that_is_marked_random(terms):
    def run(more, **options):
        entry = {"kind": "mixed", "formula": f"score ~ camera + (1 | participant){terms}{more}"}
        return ANALYSES.spec(entry | options).build().apply(Data(TRIALS, random=["scene"]))

    with pytest.raises(UserError, match="levels of `scene`"):
        run("")
    assert run(" + (1 | scene:camera)").table("terms").rows[0]["df2"] < 20
    assert run("", random=[]).table("terms").rows[0]["df2"] > 400
