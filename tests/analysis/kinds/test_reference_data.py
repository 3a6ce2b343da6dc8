"""Public data sets against their R references, which name the calls and versions."""

import json

import pytest

from support import reference_data
from support.stats import agree, one, rows, stats

EXACT, GLM, GEE = 1e-9, 1e-5, 1e-3


def load(name):
    expected = json.loads(reference_data(f"stats/{name}.expected.json").read_text())
    return reference_data(f"stats/{name}.csv"), expected


def renamed(source, **names):
    return {ours: source[theirs] for ours, theirs in names.items()}


def design(expected):
    within = " ".join(f"--within {factor}" for factor in expected["within"])
    return f"--subject participant --value {expected['dv']} {within}"


@pytest.mark.parametrize("name", ["rm1_sleep_reaction", "rm2_lexical_accuracy"])
def test_anova(cli, name):
    path, expected = load(name)
    found = rows(stats(cli, "anova", path, design(expected)), "effects")
    assert len(found) == len(expected["anova"])
    for effect, r in expected["anova"].items():
        wanted = renamed(
            r, ss="ss", ss_error="ss_error", df1="df1", df2="df2", f="F", p_sphericity="p"
        )
        wanted |= renamed(
            r, partial_eta_squared="partial_eta_sq", generalized_eta_squared="generalized_eta_sq"
        )
        if s := r["sphericity"]:
            wanted |= renamed(
                s, mauchly_w="mauchly_w", mauchly_p="mauchly_p", epsilon_gg="gg_epsilon"
            )
            wanted |= {
                "p": s["gg_p"],
                "p_hf": s["hf_p"],
                "epsilon_hf": min(1, s["hf_epsilon_uncapped"]),
            }
        agree(one(found, effect=effect), wanted, EXACT)


@pytest.mark.parametrize("correction", ["bonferroni", "holm"])
@pytest.mark.parametrize("name", ["rm1_sleep_reaction", "rm2_lexical_accuracy"])
def test_paired_t(cli, name, correction):
    path, expected = load(name)
    found = rows(
        stats(cli, "pairwise", path, f"{design(expected)} --correction {correction}"), "tests"
    )
    assert len(found) == sum(len(family["pairs"]) for family in expected["paired_t"].values())
    for family in expected["paired_t"].values():
        for r in family["pairs"]:
            wanted = renamed(r, difference="mean_diff", t="t", df="df", dz="dz", p="p")
            wanted |= {"ci_low": r["ci95"][0], "ci_high": r["ci95"][1]}
            wanted |= {"p_corrected": r[f"p_{correction}"], "family_size": family["family_size"]}
            for side in "ab":
                wanted |= {f"{k}_{side}": x for k, x in family["descriptives"][r[side]].items()}
            agree(one(found, a=r["a"], b=r["b"]), wanted, EXACT)


RATINGS = "--subject participant --value rating --within condition --by content"


def test_friedman(cli):
    path, expected = load("ratings_vqeg_hd3")
    result = stats(cli, "friedman", path, f"{RATINGS} --no-exact")
    for content, r in expected["by_content"].items():
        wanted = r["friedman"] | {"kendall_w": r["kendall_w"], "n": r["n"]}
        agree(one(rows(result, "tests"), content=content), wanted, EXACT)
        for condition, median in r["medians"].items():
            row = one(rows(result, "ranks"), content=content, condition=condition)
            agree(row, {"median": median, "mean_rank": r["mean_ranks"][condition]}, EXACT)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("", {"p": "p", "p_corrected": "p_bonferroni"}),
        ("--correction holm", {"p_corrected": "p_holm"}),
        ("--no-continuity", {"p": "p_no_continuity"}),
    ],
)
def test_wilcoxon(cli, options, names):
    path, expected = load("ratings_vqeg_hd3")
    found = rows(stats(cli, "wilcoxon", path, f"{RATINGS} --no-exact {options}"), "tests")
    assert len(found) == 288
    for content, family in expected["by_content"].items():
        for r in family["wilcoxon"]:
            wanted = renamed(r, v="V", n_nonzero="n_nonzero", **names)
            wanted["family_size"] = family["family_size"]
            agree(one(found, content=content, a=r["a"], b=r["b"]), wanted, EXACT)


def test_cronbach(cli):
    path, expected = load("ratings_vqeg_hd3")
    by_content = {name: r["cronbach"] for name, r in expected["by_content"].items()}
    for item, by, wanted in (
        ("condition", "content", by_content),
        ("content", "condition", expected["cronbach_by_condition"]),
    ):
        found = rows(
            stats(cli, "likert", path, f"--value rating --item {item} --by {by}"), "reliability"
        )
        for level, r in wanted.items():
            agree(one(found, **{by: level}), renamed(r, alpha="alpha", items="n_items"), EXACT)


@pytest.mark.parametrize(("by", "unit"), [("", "probit"), ("--by scene", "probit"), ("", "jod")])
def test_scaling(cli, by, unit):
    path, expected = load("pairs_tone_mapping")
    options = "--value a_chosen --first condition_a --second condition_b --no-order-term"
    result = stats(cli, "scaling", path, f"{options} {by} --unit {unit}")
    for scene, r in (expected["by_scene"] if by else {"": expected["pooled"]}).items():
        keys = {"scene": scene} if by else {}
        fit = one(rows(result, "fits"), **keys)
        for ours, model in (("bradley_terry", r["bradley_terry"]), ("thurstone", r["thurstone_v"])):
            agree(fit, {f"{ours}_log_likelihood": model["loglik"], "trials": r["n_trials"]}, GLM)
            names = {
                "": "centred",
                "_se": "centred_se",
                "_from_first": "estimate",
                "_from_first_se": "se",
            }
            if (ours, unit) == ("thurstone", "jod"):
                names = {"_from_first": "jod"}
            for condition in r["conditions"]:
                wanted = {ours + suffix: model[key][condition] for suffix, key in names.items()}
                agree(one(rows(result, "scales"), **keys, condition=condition), wanted, GLM)
        wins, place = r["wins_row_over_column"], r["conditions"].index
        for row in (row for row in rows(result, "wins") if keys.items() <= row.items()):
            a, b = place(row["a"]), place(row["b"])
            assert (row["wins_a"], row["wins_b"]) == (wins[a][b], wins[b][a])


@pytest.mark.parametrize("link", ["probit", "logit"])
@pytest.mark.parametrize("name", ["binary_tactile_speed", "binary_colour_motion"])
def test_psychometric(cli, name, link):
    path, expected = load(name)
    options = f"--value response --level level --by condition --guess 0 --lapse 0 --link {link}"
    result = stats(cli, "psychometric", path, options)
    cases = [("pooled", {"condition": c}, r) for c, r in expected["by_condition"].items()] + [
        ("participants", {"participant": who, "condition": c}, r)
        for who, conditions in expected["by_participant"].items()
        for c, r in conditions.items()
    ]
    for table, keys, fits in cases:
        r = fits[link]
        wanted = {k: r[k] for k in ("intercept", "slope", "x50", "x50_se", "x75", "x75_se", "jnd")}
        wanted |= renamed(r, trials="n", log_likelihood="loglik", threshold="x50")
        wanted |= {"intercept_se": r["se"][0], "slope_se": r["se"][1]}
        agree(one(rows(result, table), **keys), wanted, GLM)


@pytest.mark.parametrize("key", ["logit_exchangeable", "probit_exchangeable", "logit_independence"])
def test_gee(cli, key):
    path, expected = load("binary_tactile_speed")
    r, (link, correlation) = expected["gee"][key], key.split("_")
    options = f"--value response --level level --within condition --link {link} --errors robust"
    result = stats(cli, "gee", path, f"{options} --correlation {correlation}")
    found = rows(result, "intercept") + rows(result, "coefficients")
    for row, name in zip(found, r["estimate"], strict=True):
        wanted = renamed(r, estimate="estimate", se="robust_se", chi2="wald_chi2", p="p")
        agree(row, {column: values[name] for column, values in wanted.items()}, GEE)
    fitted = rows(result, "fits")[0]["working_correlation"]
    assert fitted == (r["working_correlation"] and pytest.approx(r["working_correlation"], rel=GEE))


def test_three_participants_are_too_few_for_a_gee(cli):
    path, _ = load("binary_colour_motion")
    result = stats(cli, "gee", path, "--value response --level level --within condition")
    assert not result["tables"]
    assert "at least 5 participants" in result["statements"][0]
