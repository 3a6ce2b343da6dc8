"""Mixed models against lme4, lmerTest, ordinal and emmeans; mixed.R has the calls."""

import json
import sys
from functools import partial

import pytest

from support import reference_data
from support.stats import OWN, agree, one, rows, stats

R = json.loads((OWN / "mixed.json").read_text())
DATA = OWN / "mixed.csv"
OF_CAMERA = {"means": {"term": "camera"}, "contrasts": {"factor": "camera", "at": "overall"}}


def column(result, table, name):
    wanted = OF_CAMERA.get(table, {}).items()
    return [row[name] for row in rows(result, table) if wanted <= row.items()]


def compare(result, expected):
    linear = "contrasts" in expected
    sds = sorted(filter(None, column(result, "variances", "sd")))
    assert sds == pytest.approx(expected["sd"], rel=1e-3 if linear else 5e-3, abs=1e-5)
    (fit,) = rows(result, "fits")
    near = 1e-5 if linear else 2e-3
    assert fit["log_likelihood"] == pytest.approx(expected["log_likelihood"], abs=near)
    for table in expected.keys() & {"coefficients", "terms", "means", "contrasts", "thresholds"}:
        for name, values in expected[table].items():
            close = {"rel": 1e-4} if linear else {"abs": 2e-3, "rel": 1e-2 * (name != "estimate")}
            close = {"rel": 1e-3} if name in ("df", "df2", "p", "p_corrected") else close
            assert column(result, table, name) == pytest.approx(values, **close), (table, name)


@pytest.mark.parametrize("name", R["models"])
def test_a_formula(cli, name):
    r = R["models"][name]
    options = f"--formula '{r['formula']}' {r['options']} --correction holm"
    options += "" if "contrasts" in r else " --asymptotic"
    compare(stats(cli, "mixed", DATA, options), r)


@pytest.mark.parametrize("name", [name for name in R["models"] if "ordinal" not in name])
def test_a_formula_on_a_system_that_has_no_glmm(cli, name, monkeypatch):
    monkeypatch.setitem(sys.modules, "glmm", None)
    test_a_formula(cli, name)


def test_the_default_structure_is_the_one_that_the_design_justifies(cli):
    options = "--value score --within camera --between arm --random scene"
    result = stats(cli, "mixed", DATA, options)
    fitted = rows(result, "fits")[0]["formula"]
    assert set(fitted.split(" + ")) == {
        *("score ~ arm", "camera", "arm:camera", "(1 | participant)", "(1 | scene)"),
        *("(1 | participant:camera)", "(1 | scene:camera)", "(1 | participant:scene)"),
    }
    r = R["models"]["justified"]
    assert column(result, "terms", "f") == pytest.approx(r["terms"]["f"], rel=1e-3)


@pytest.mark.parametrize(("model", "value"), [("logistic", "yes"), ("ordinal", "rating")])
def test_likelihood_ratio(cli, model, value):
    formula = f"{value} ~ camera + arm + (1 | participant)"
    result = stats(cli, "mixed", DATA, f"--model {model} --formula '{formula}' --likelihood-ratio")
    found = one(rows(result, "terms"), term="camera")
    agree(found, {"chi2": R["likelihood_ratio"][model], "df1": 2}, 0, 2e-3)


def public_models(cli, name, model):
    """Each of R's models of a public data set, with ours and a function that runs other options."""
    expected = json.loads(reference_data(f"models/{name}/expected.json").read_text())
    for r in expected["models"].values():
        options = f"--model {model} --formula '{r['formula']}' --correction holm"
        options += f" --link {r['link']} --quadrature {r['nAGQ']}" if "link" in r else ""
        options += "" if model == "linear" else " --asymptotic"
        run = partial(stats, cli, "mixed", reference_data(f"models/{name}/data.csv"))
        yield r, run(options), lambda more, run=run, options=options: run(f"{options} {more}")


def paired(result, table, theirs):
    theirs = theirs.values() if isinstance(theirs, dict) else theirs
    return zip(rows(result, table), theirs, strict=True)


def variances(result):
    return sorted(row["variance"] or row["covariance"] for row in rows(result, "variances"))


@pytest.mark.parametrize("name", ["lmm_slope", "lmm_crossed"])
def test_public_linear_models(cli, name):
    for r, result, rerun in public_models(cli, name, "linear"):
        for ours, x in paired(result, "coefficients", r["coefficients"]):
            agree(ours, {"estimate": x["estimate"], "se": x["se"], "statistic": x["t"]}, 1e-4)
            agree(ours, {"df": x["df"], "p": x["p"]}, 1e-3)
        for ours, x in paired(result, "terms", r["type3"]):
            agree(ours, {"f": x["f"]}, 1e-4)
            agree(ours, x, 1e-3, 1e-300)
        wanted = sorted(x["variance_or_covariance"] for x in r["variance_components"])
        assert variances(result) == pytest.approx(wanted, rel=1e-3)
        agree(rows(result, "fits")[0], {"log_likelihood": r["log_likelihood_reml"]}, 0, 1e-5)
        ml = rows(rerun("--no-reml"), "fits")[0]
        agree(ml, {"log_likelihood": r["log_likelihood_ml"]}, 0, 1e-5)
        if "marginal_means" in r:
            for ours, x in paired(result, "means", r["marginal_means"]):
                agree(ours, {"estimate": x["emmean"], "se": x["SE"], "ci_low": x["lower.CL"]}, 1e-4)
            for ours, x in paired(result, "contrasts", r["pairs_holm"]):
                agree(ours, {"estimate": x["estimate"], "se": x["SE"]}, 1e-4)
                agree(ours, {"df": x["df"], "p_corrected": x["p.value"]}, 1e-3)


@pytest.mark.parametrize(("name", "model"), [("glmm_logistic", "logistic"), ("clmm", "ordinal")])
def test_public_logistic_and_ordinal_models(cli, name, model):
    for r, result, rerun in public_models(cli, name, model):
        for table in r.keys() & {"coefficients", "thresholds"}:
            for ours, x in paired(result, table, r[table]):
                agree(ours, {"estimate": x["estimate"]}, 0, 2e-3)
                agree(ours, {"se": x["se"]}, 1e-2)
        for term, x in r.get("wald", {}).items():
            agree(one(rows(result, "terms"), term=term), {"chi2": x["chi2"], "df1": x["df"]}, 1e-2)
        parts = r["variance_components"]
        parts = parts.values() if model == "ordinal" else parts
        wanted = sorted(x.get("variance") or x["variance_or_covariance"] for x in parts)
        assert variances(result) == pytest.approx(wanted, rel=1e-2)
        agree(rows(result, "fits")[0], {"log_likelihood": r["log_likelihood"]}, 0, 2e-3)
        if x := r.get("likelihood_ratio"):
            ours = one(rows(rerun("--likelihood-ratio"), "terms"), term=x["dropped"])
            agree(ours, {"chi2": x["chi2"], "df1": x["df"]}, 0, 2e-3)
