"""Equivalence, Bayes factors, effect sizes, aligned ranks and lapse rates against R.

tests/data/stats/further.R makes the expected values for our own tables.
"""

import json
import math

import numpy as np
import pytest

from camstudy.analysis.methods.bayes import bayes_factor
from camstudy.analysis.methods.effects import with_effect_interval
from support import reference_data
from support.stats import OWN, agree, one, rows, stats, table_file

R = json.loads((OWN / "further.json").read_text())
PAIRED, GROUPS = "--value score --within camera", "--value score --between arm --by camera"
DESIGN = "--value score --within speed,camera --between arm"
ORDER = "--order-term --unit jod --resamples 200"
LAPSE = "--level level --trials n --guess 0.5 --lapse free"

# effectsize finds its intervals with a general optimiser, to about three digits.
CASES = [
    ("tost_paired", "equivalence", "scores", f"{PAIRED} --bound 1", "tests", 1e-9),
    ("tost_welch", "equivalence", "scores", f"{GROUPS} --bound -2,1.5", "tests", 1e-9),
    ("bayes_paired", "pairwise", "scores", f"{PAIRED} --bayes", "tests", 1e-5),
    ("bayes_groups", "welch", "scores", f"{GROUPS} --bayes --prior-scale 1", "tests", 1e-5),
    ("bayes_less", "ttest", "scores", f"{PAIRED} --chance 11.5 --tail less --bayes", "tests", 1e-3),
    ("dz", "pairwise", "scores", PAIRED, "tests", 1e-3),
    ("g", "welch", "scores", GROUPS, "tests", 1e-3),
    ("r", "wilcoxon", "scores", f"{PAIRED} --chance 11.111", "tests", 1e-9),
    ("lapse", "psychometric", "lapses", f"{LAPSE} --criterion 0.75", "participants", 1e-3),
    ("order", "scaling", "choices", ORDER, "order", 1e-5),
    ("differences", "scaling", "choices", ORDER, "differences", 1e-5),
    ("fits", "scaling", "choices", ORDER, "fits", 1e-5),
]


@pytest.mark.parametrize(
    ("key", "kind", "file", "options", "table", "tolerance"), CASES, ids=[c[0] for c in CASES]
)
def test_it_agrees_with_r(cli, key, kind, file, options, table, tolerance):
    found = rows(stats(cli, kind, OWN / f"{file}.csv", options), table)
    for row, expected in zip(found, R[key], strict=True):
        agree(row, expected, tolerance)


@pytest.mark.parametrize(
    ("key", "option"), [("eta", "--sphericity none"), ("art", "--aligned-ranks")]
)
def test_anova_agrees_with_r(cli, key, option):
    result = stats(cli, "anova", OWN / "scores.csv", f"{DESIGN} {option}")
    assert len(rows(result, "effects")) == len(R[key])
    assert not result["warnings"]
    for effect, expected in R[key].items():
        row = one(rows(result, "effects"), effect=effect)
        if any(expected.values()):
            agree(row, expected, 1e-5)
        else:  # R gives an empty interval as [0, 0].
            assert [row[name] for name in expected] == [None, None]


def test_aligned_ranks_warn_on_coarse_ratings(cli):
    options = "--value rating --within speed,camera --aligned-ranks"
    assert "only 5 values" in stats(cli, "anova", OWN / "scores.csv", options)["warnings"][0]


def test_an_equivalence_sentence_claims_only_what_was_shown(cli):
    def sentence(options):
        options = f"{PAIRED} --contrasts a,b {options}"
        return stats(cli, "equivalence", OWN / "scores.csv", options)["sentences"][0]

    assert "90% CI [−1.30, −0.04]) was not shown to be between −1 and 1" in sentence("--bound 1")
    assert "was between −2 and 2" in sentence("--bound 2")
    assert "was below 1, t(12) = −4.73, p < .001" in sentence("--bound 1 --tail less")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("equivalence", f"{PAIRED} --bound 0", "leaves no range"),
        ("equivalence", f"{PAIRED} --bound 2,1", "leaves no range"),
        ("equivalence", f"{PAIRED} --bound 1 --between arm", "exclude each other"),
        ("psychometric", "--level speed --lapse fre", "not a lapse rate"),
        ("psychometric", "--level speed --lapse free --criterion 0.95", "below the ceiling"),
    ],
)
def test_a_mistake_is_refused(cli, kind, options, message):
    done = cli("stats", kind, OWN / "scores.csv", *options.split())
    assert done.code
    assert message in done.err


def test_a_constant_difference_has_no_equivalence_test_or_bayes_factor(cli, tmp_path):
    path = table_file(tmp_path, "participant,a,b", [(i, i, i + 1) for i in range(5)])
    assert rows(stats(cli, "equivalence", path, "--value a,b --bound 3"), "tests")[0]["p"] is None
    assert rows(stats(cli, "pairwise", path, "--value a,b --bayes"), "tests")[0]["bf10"] is None


def test_a_step_has_no_slope_with_a_free_lapse_rate_either(cli, tmp_path):
    lines = [("p", level, 40, right) for level, right in enumerate([20, 20, 20, 38, 38, 38])]
    path = table_file(tmp_path, "participant,level,n,correct", lines)
    assert "step" in rows(stats(cli, "psychometric", path, LAPSE), "participants")[0]["note"]


def test_a_free_lapse_rate_works_with_a_fixed_slope(cli):
    options = f"{LAPSE} --slope {R['lapse'][1]['slope']} --where participant=p02"
    (row,) = rows(stats(cli, "psychometric", OWN / "lapses.csv", options), "participants")
    agree(row, {name: R["lapse"][1][name] for name in ("x50", "lapse")}, 1e-3)


@pytest.mark.parametrize("df", [1, 4, 40, 5000])
def test_extreme_statistics_keep_their_intervals_and_factors(df):
    for t in (0.0, -0.01, 3.0, -40.0, 900.0, 1e9):
        row = with_effect_interval({"n": df + 1, "t": t, "df": df, "dz": t / math.sqrt(df + 1)})
        assert row["dz_ci_low"] < row["dz"] < row["dz_ci_high"]
        row = with_effect_interval({"f": t * t, "df1": 3, "df2": df, "partial_eta_squared": 0.5})
        low, high = row["partial_eta_squared_ci_low"], row["partial_eta_squared_ci_high"]
        assert 0 <= low <= high <= 1 if abs(t) > 1 else high is None
        both, *sides = (bayes_factor(t, df, df + 1, 1, x) for x in ("two-sided", "greater", "less"))
        assert both > 1e299 or both == pytest.approx(np.mean(sides))


def public(name):
    folder = reference_data(f"models/{name}")
    return folder / "data.csv", json.loads((folder / "expected.json").read_text())


def comparison(case):
    column, level, a, _, b = case["comparison"].replace(":", "").split()
    factor = "--within time" if case["test"] == "paired" else "--between group"
    return f"--value value {factor} --where {column}={level} --contrasts {a},{b}"


def test_public_equivalence_tests(cli):
    path, expected = public("tost")
    for case in expected["tests"]:
        options = f"{comparison(case)} --bound {case['bounds'][0]},{case['bounds'][1]}"
        wanted = {name: case[name] for name in ("difference", "se", "df", "p")}
        wanted |= {f"{x}_lower": case[f"{x}_low"] for x in "tp"}
        wanted |= {f"{x}_upper": case[f"{x}_high"] for x in "tp"}
        wanted |= dict(zip(("ci_low", "ci_high"), case["ci90"], strict=True))
        agree(rows(stats(cli, "equivalence", path, options), "tests")[0], wanted, 1e-9)


def test_public_bayes_factors(cli):
    path, expected = public("bayes_factor")
    variants = {
        "": "",
        "_r1": "--prior-scale 1",
        "_greater": "--tail greater",
        "_less": "--tail less",
    }
    for case in expected["tests"]:
        kind = "pairwise" if case["test"] == "paired" else "welch"
        for name, option in variants.items():
            (row,) = rows(stats(cli, kind, path, f"{comparison(case)} --bayes {option}"), "tests")
            agree(row, {"bf10": case[f"bf10{name}"]}, 1e-3 if "tail" in option else 1e-5)


def test_public_aligned_ranks(cli):
    path, expected = public("art")
    options = "--value rating --within content,condition --aligned-ranks --sphericity none"
    found = rows(stats(cli, "anova", path, options), "effects")
    for effect, wanted in expected["effects"].items():
        row, pooled = one(found, effect=effect), wanted["random_intercept"]
        agree(row, wanted["error_strata"], 1e-9)
        agree(row, {f"{name}_pooled": pooled[name] for name in ("f", "df2", "p")}, 1e-5)


def test_public_lapse_rates(cli):
    path, expected = public("psychometric_lapse")
    options = "--level contrast --log --trials trials --guess 0.25 --lapse free --by task,size"
    for row in rows(stats(cli, "psychometric", path, options), "participants"):
        wanted = expected["fits"].pop(f"{row['task']} {row['size']}")
        row |= {"x50": math.log10(row["x50"]), "sd": 1 / row["slope"]}
        agree(row, {name: wanted[name] for name in ("x50", "sd", "x50_se")}, 1e-3)
        held = wanted["lapse_at_bound"]
        assert row["lapse_se"] == (None if held else pytest.approx(wanted["lapse_se"], rel=1e-3))
        agree(row, {"lapse": wanted["lapse"]}, 0, 1e-3)
        agree(row, {"log_likelihood": wanted["log_likelihood"]}, 0, 1e-5)
    assert not expected["fits"]


def test_public_thurstone_scale(cli):
    path, expected = public("thurstone")
    wanted = expected["pooled"]
    result = stats(
        cli, "scaling", path, "--trials trials --unit jod --resamples 4000 --correction none"
    )
    for row in rows(result, "scales"):
        own = wanted["jod"][row["condition"]]
        agree(row, {"thurstone": own["estimate"], "thurstone_se": own["se"]}, 1e-5)
        ends = {f"thurstone_{end}": own[end] for end in ("ci_low", "ci_high")}
        agree(row, ends, 0, 0.3 * own["bootstrap_se"])
    for row in rows(result, "differences"):
        own = wanted["differences"][f"{row['a']} - {row['b']}"]
        agree(row, {"thurstone": own["estimate"]}, 1e-5)
        ends = {f"thurstone_{end}": own[end] for end in ("ci_low", "ci_high")}
        agree(row, ends, 0, 0.3 * (own["ci_high"] - own["ci_low"]) / 3.92)
    fit = {f"thurstone_{name}": wanted[name] for name in ("deviance", "log_likelihood")}
    agree(rows(result, "fits")[0], fit | {"df": 21, "thurstone_fit_p": wanted["p_fit"]}, 1e-5)
