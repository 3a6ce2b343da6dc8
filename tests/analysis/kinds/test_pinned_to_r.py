"""Every kind against R 4.2.2, on this project's own tables.

tests/data/stats/make.R makes the tables and the expected values; expected.json names each R
package's version.
"""

import json

import numpy as np
import pandas as pd
import pytest

from camstudy.analysis.methods.scaling import fit_choices
from camstudy.core.stream import Stream
from support.stats import OWN, agree, one, rows, stats

R = json.loads((OWN / "expected.json").read_text())
EXACT, GLM, GEE = 1e-9, 1e-5, 1e-3
SCORE = "--value score --within camera"
RATING = "--value rating --within camera --where speed=1"
DETECT = "--value pressed --expected signal --signal-by expected --window-s 1.5"
FLOOR = "--level level --log --guess 1/3"
ITEMS = "--value q* --points 7 --reverse q3 --subscales a=q1,q2,q3 --subscales b=q1:2,q4:0.5"
MODEL = "--level level --within expected"

CASES = [
    ("ttest", "ttest", "scores", f"{SCORE} --chance 11.5 --tail less --correction holm", "tests"),
    ("pairwise", "pairwise", "scores", SCORE, "tests"),
    ("welch", "welch", "scores", "--value score --between arm --by camera --family all", "tests"),
    ("friedman", "friedman", "scores", f"{RATING} --no-exact", "tests"),
    ("wilcoxon_two.sided", "wilcoxon", "scores", f"{RATING} --no-exact", "tests"),
    ("wilcoxon_greater", "wilcoxon", "scores", f"{RATING} --no-exact --tail greater", "tests"),
    ("wilcoxon_less", "wilcoxon", "scores", f"{RATING} --no-exact --tail less", "tests"),
    ("wilcoxon_exact_two.sided", "wilcoxon", "scores", f"{RATING} --exact", "tests"),
    ("wilcoxon_exact_greater", "wilcoxon", "scores", f"{RATING} --exact --tail greater", "tests"),
    ("wilcoxon_exact_less", "wilcoxon", "scores", f"{RATING} --exact --tail less", "tests"),
    ("wilcoxon_chance", "wilcoxon", "scores",
     f"{RATING} --chance 3 --no-exact --no-continuity", "tests"),
    ("anova_between", "anova", "scores", "--value score --between arm", "effects"),
    ("accuracy", "accuracy", "trials", "--by expected", "accuracy"),
    ("balanced_accuracy", "balanced_accuracy", "trials", "", "tests"),
    ("shares", "shares", "trials", "", "shares"),
    ("confusion", "confusion", "trials", "", "confusion"),
    ("medians", "descriptives", "trials", "--value rt_s --summary median", "means"),
    ("binomial", "binomial", "trials", "--chance 0.6", "tests"),
    ("binomial_pooled", "binomial", "trials", "--chance 2/3 --pool --tail greater", "tests"),
    ("detection", "detection", "trials", DETECT, "sensitivity"),
    ("presses", "detection", "trials", DETECT, "presses"),
    ("psychometric", "psychometric", "trials",
     "--level level --link logit --guess 0 --lapse 0", "participants"),
    ("psychometric_floor", "psychometric", "trials", FLOOR, "pooled"),
    ("psychometric_slope", "psychometric", "trials", f"{FLOOR} --slope 2", "pooled"),
    ("psychometric_each", "psychometric", "trials", FLOOR, "participants"),
    ("psychometric_group", "psychometric", "trials", FLOOR, "thresholds"),
    ("psychometric_lapse", "psychometric", "trials",
     "--level level --log --guess 0.25 --lapse 0.02", "pooled"),
    ("gee_robust", "gee", "trials", f"{MODEL} --errors robust", "coefficients"),
    ("gee_reduced", "gee", "trials", f"{MODEL} --correlation independence", "coefficients"),
    ("gee_exchangeable", "gee", "trials", MODEL, "coefficients"),
    ("gee_terms", "gee", "trials", f"{MODEL} --correlation independence --interactions", "terms"),
    ("order_bias", "order_bias", "choices", "", "tests"),
    ("preference", "preference", "choices", "--by scene", "tests"),
    ("preference_overall", "preference", "choices", "", "overall"),
    ("scaling", "scaling", "choices", "--resamples 200", "scales"),
    ("likert", "likert", "questionnaire", ITEMS, "items"),
    ("likert_counts", "likert", "questionnaire", ITEMS, "distribution"),
    ("likert_subscales", "likert", "questionnaire", ITEMS, "subscales"),
    ("likert_alpha", "likert", "questionnaire", ITEMS, "reliability"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("key", "kind", "file", "options", "table"), CASES, ids=[c[0] for c in CASES]
)
def test_a_kind_agrees_with_r(cli, key, kind, file, options, table):
    found = rows(stats(cli, kind, OWN / f"{file}.csv", options), table)
    tolerance = {"psychometric": GLM, "scaling": GLM, "gee": GEE}.get(kind, EXACT)
    for row, expected in zip(found, R[key], strict=True):
        agree(row, expected, tolerance, near_zero=1e-12)


@pytest.mark.parametrize(("key", "between"), [("anova", ""), ("anova_mixed", "--between arm")])
def test_anova_agrees_with_car(cli, key, between):
    options = f"--value score --within speed --within camera {between}"
    found = rows(stats(cli, "anova", OWN / "scores.csv", options), "effects")
    assert {row["effect"] for row in found} == set(R[key])
    for effect, expected in R[key].items():
        agree(one(found, effect=effect), expected, EXACT)


def test_the_sphericity_option_chooses_p(cli):
    options = "--value score --within speed,camera --sphericity"
    for option, column in (("huynh_feldt", "p_hf"), ("none", "p_sphericity")):
        found = rows(stats(cli, "anova", OWN / "scores.csv", f"{options} {option}"), "effects")
        agree(one(found, effect="camera"), {"p": R["anova"]["camera"][column]}, EXACT)


def test_scale_intervals_resample_participants_in_slot_order(cli, tmp_path):
    choices = pd.read_csv(OWN / "choices.csv")
    people, names = sorted(set(choices.participant), reverse=True), sorted(set(choices["first"]))
    choices["slot"] = choices.participant.map(people.index) + 1
    choices.to_csv(tmp_path / "slots.csv", index=False)
    wins = np.zeros((len(people), 4, 4))
    for row in choices.itertuples():
        pair = names.index(row.first), names.index(row.second)
        wins[(row.slot - 1, *(pair if row.chose_first else pair[::-1]))] += 1
    stream = Stream(5, "resample")
    draws = [wins[[stream.below(len(people)) for _ in people]].sum(axis=0) for _ in range(200)]
    fits = [fit_choices(np.array([draw, 0 * draw]), "probit", False)[0] for draw in draws]
    scales = [fit.estimates - fit.estimates.mean() for fit in fits]
    found = rows(
        stats(cli, "scaling", tmp_path / "slots.csv", "--resamples 200 --seed 5"), "scales"
    )
    ends = [[row[f"thurstone_ci_{end}"] for row in found] for end in ("low", "high")]
    assert ends == pytest.approx(np.quantile(scales, [0.025, 0.975], axis=0), abs=1e-6)


def test_counts_out_of_trials_give_what_the_trials_give(cli, tmp_path):
    trials = pd.read_csv(OWN / "trials.csv").groupby(["participant", "expected", "level"]).correct
    trials.agg(correct="sum", total="size").to_csv(tmp_path / "counts.csv")
    for key, kind, _, options, table in CASES:
        if key in ("accuracy", "balanced_accuracy", "binomial", "psychometric_floor", "gee_robust"):
            result = stats(cli, kind, tmp_path / "counts.csv", f"{options} --trials total")
            for row, expected in zip(rows(result, table), R[key], strict=True):
                agree(row, expected, GEE if kind == "gee" else GLM)
