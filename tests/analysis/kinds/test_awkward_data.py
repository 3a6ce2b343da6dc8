"""Data that allow no test give a plain statement: never a NaN, a false p or a silent drop."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.data import Data
from camstudy.analysis.kinds._common.families import corrected
from support.stats import OWN, one, rows, stats, table_file

ENTRIES = [
    {"kind": "accuracy", "by": ["level", "expected"], "grid": True},
    {"kind": "anova", "value": "correct", "within": "expected"},
    {"kind": "balanced_accuracy"},
    {"kind": "binomial", "pool": True},
    {"kind": "confusion"},
    {"kind": "descriptives", "value": "correct", "within": "expected"},
    {"kind": "detection", "value": "correct", "expected": "signal"},
    {"kind": "friedman", "value": "correct", "within": "expected"},
    {"kind": "gee", "within": "expected"},
    {"kind": "likert", "value": ["correct", "signal"], "lowest": 0, "points": 2},
    {"kind": "mixed", "model": "logistic", "value": "correct", "within": "expected"},
    {"kind": "order_bias", "value": "correct"},
    {"kind": "pairwise", "value": "correct", "within": "expected"},
    {"kind": "preference", "value": "correct", "first": "expected", "second": "response"},
    {"kind": "psychometric", "level": "level", "guess": 0},
    {"kind": "scaling", "value": "correct", "first": "expected", "second": "response"},
    {"kind": "shares"},
    {"kind": "ttest", "value": "correct", "chance": 0.5},
    {"kind": "welch", "value": "correct", "between": "arm"},
    {"kind": "wilcoxon", "value": "correct", "within": "expected"},
]
EVERY_KIND = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["kind"])
TRIALS = pd.read_csv(OWN / "trials.csv").assign(arm=lambda t: t.participant < "p05")


def run(entry, frame, **options):
    result = ANALYSES.spec(entry).build().apply(Data(frame, **options))
    shown = [(table.shown(), table.footnote()) for table in result.tables]
    said = f"{json.dumps(result.as_data(), allow_nan=False)} {shown}"
    assert not re.search(r"\b(nan|inf)\b", said, re.IGNORECASE)
    return result


def p_values(result):
    return [p for family in result.families().values() for p in family.values() if p is not None]


@EVERY_KIND
def test_no_rows(entry):
    for frame in (TRIALS[:0], pd.DataFrame(), TRIALS.assign(participant=None)):
        result = run(entry, frame)
        assert (result.tables, result.statements) == ([], ["There are no data to analyse."])


@EVERY_KIND
def test_a_value_column_that_is_all_blank(entry):
    result = run(entry, TRIALS.assign(correct=np.nan, response=None))
    assert result.statements
    assert not p_values(result)


@EVERY_KIND
def test_one_participant(entry):
    result = run(entry, TRIALS[TRIALS.participant == "p01"])
    assert result.statements
    assert entry["kind"] == "binomial" or not p_values(result)


@EVERY_KIND
def test_ceiling(entry):
    frame = TRIALS.drop_duplicates(["participant", "expected"])
    result = run(entry, frame.assign(correct=True, response=frame.expected))
    assert result.statements or result.sentences == ["There were no errors."]
    assert entry["kind"] == "binomial" or not p_values(result)


@EVERY_KIND
def test_blank_rows_are_counted_under_every_table(entry):
    frame = TRIALS.astype({"correct": float})
    frame.loc[frame.index[frame.participant == "p03"][:2], ["correct", "response"]] = None
    result = run(entry, frame)
    assert result.tables
    assert all("p03 (2 rows), no " in table.footnote()[-1] for table in result.tables)


@EVERY_KIND
def test_the_order_of_rows_and_quick_runs_change_no_p_value(entry):
    whole = run(entry, TRIALS)
    quick = run(entry, TRIALS.sample(frac=1, random_state=1), quick=True)
    assert p_values(quick) == pytest.approx(p_values(whole), rel=1e-6)
    assert list(quick.families()) == list(whole.families())
    assert whole.figures and not quick.figures


@pytest.mark.parametrize("kind", ["anova", "friedman", "pairwise", "wilcoxon"])
def test_whoever_lacks_a_cell_is_named_and_changes_nothing(kind):
    entry = {"kind": kind, "value": "correct", "within": "expected"}
    entry |= {"contrasts": [["run", "walk"]]} if kind in ("pairwise", "wilcoxon") else {}
    lacking = run(entry, TRIALS.query("not (participant == 'p02' and expected == 'walk')"))
    assert lacking.tables[0].footnote()[-1] == "Left out: p02, no data for walk."
    assert lacking.tables[0].rows[0]["n"] == 7
    assert p_values(lacking) == pytest.approx(
        p_values(run(entry, TRIALS.query("participant != 'p02'")))
    )


def test_nobody_is_missed_from_another_groups_cells():
    result = run({"kind": "accuracy", "by": ["arm", "expected"]}, TRIALS)
    assert result.tables[0].footnote()[-1] == "Nobody was left out."


def test_whoever_has_no_row_left_after_where_is_named():
    frame = TRIALS.assign(correct=TRIALS.correct * (TRIALS.participant != "p04"))
    result = run({"kind": "descriptives", "value": "level", "where": {"correct": 1}}, frame)
    assert result.tables[0].footnote()[-1] == "Left out: p04, no row where correct is 1."


def test_ceiling_is_called_ceiling():
    result = run({"kind": "accuracy"}, TRIALS.assign(correct=1))
    assert result.statements == [
        "Every participant scored 1.00 (ceiling), so there is no interval."
    ]


def test_a_constant_difference_hidden_by_rounding_error_gives_no_p(cli, tmp_path):
    path = table_file(tmp_path, "participant,a,b", [(i, i / 10 + 0.1, i / 10) for i in range(9)])
    result = stats(cli, "pairwise", path, "--value a,b")
    assert rows(result, "tests")[0]["p"] is None
    assert "the same difference, 0.10" in result["statements"][0]


def test_rounding_error_breaks_no_ties(cli, tmp_path):
    counts = [(7, 6), (3, 2), (9, 8), (4, 5), (8, 6), (5, 3), (2, 3), (10, 7), (6, 5)]
    found = []
    for divisor in (1, 10):
        lines = [(i, a / divisor, b / divisor) for i, (a, b) in enumerate(counts)]
        path = table_file(tmp_path, "participant,a,b", lines)
        found.append(rows(stats(cli, "wilcoxon", path, "--value a,b"), "tests")[0])
    assert (found[0]["v"], found[0]["p"]) == (found[1]["v"], found[1]["p"])


@pytest.mark.parametrize("correction", ["bonferroni", "holm"])
@pytest.mark.parametrize(("gap", "size", "said"), [(0, 2, "do not count"), (1, 3, "still counts")])
def test_only_a_unanimous_effect_keeps_its_place_in_a_family(
    cli, tmp_path, correction, gap, size, said
):
    path = table_file(tmp_path, "participant,a,b,c", [(i, i, i + gap, i * i) for i in range(2, 9)])
    result = stats(cli, "pairwise", path, f"--value a,b,c --correction {correction}")
    found = rows(result, "tests")
    assert [row["family_size"] for row in found] == [size] * 3
    assert one(found, a="a", b="b")["p_corrected"] is None
    assert one(found, a="a", b="b")["significant"] is None
    assert one(found, a="a", b="c")["p_corrected"] == pytest.approx(
        size * one(found, a="a", b="c")["p"]
    )
    assert said in " ".join(result["tables"]["tests"]["notes"])


@given(st.lists(st.floats(1e-9, 1), min_size=1, max_size=8))
def test_a_missing_p_value_changes_no_other(p):
    for method in ("bonferroni", "holm", "none"):
        assert corrected([None, *p], method) == [None, *corrected(p, method)]


def test_holm_is_statsmodels():
    p = [0.04, 0.011, 0.01, 0.6, 0.04, 0.3]
    assert corrected(p, "holm") == pytest.approx(multipletests(p, method="holm")[1])


def test_true_and_false_do_not_flip_the_sign():
    entry = {"kind": "gee", "level": "level"}
    fits = [run(entry, TRIALS.astype({"correct": kind})) for kind in (int, bool)]
    slopes = [fit.table("coefficients").rows[0]["estimate"] for fit in fits]
    assert slopes[0] == slopes[1] > 0


def test_a_condition_at_ceiling_separates_a_gee():
    frame = TRIALS.assign(correct=TRIALS.correct | (TRIALS.expected == "walk"))
    result = run({"kind": "gee", "within": "expected"}, frame)
    assert not result.tables
    assert "separate the responses" in result.statements[0]


@pytest.mark.parametrize(
    ("guess", "correct"),
    [(0, [0, 0, 10, 10]), (0, [0, 0, 4, 10]), (0, [10, 3, 0, 0]), (0.5, [4, 5, 10, 10])],
)
def test_a_step_has_no_slope_of_its_own(cli, tmp_path, guess, correct):
    lines = [("step", level, k, 10) for level, k in enumerate(correct)]
    lines += [("smooth", level, k, 10) for level, k in enumerate([4, 7, 9, 10])]
    path = table_file(tmp_path, "participant,level,correct,trials", lines)
    result = stats(cli, "psychometric", path, f"--level level --trials trials --guess {guess}")
    step = one(rows(result, "participants"), participant="step")
    assert step["slope"] is step["jnd"] is None
    if correct[0] < correct[-1]:
        assert 1 < step["threshold"] < 2.5
        assert "took the others' median slope (step)" in result["methods"][0]
    else:
        assert result["tables"]["thresholds"]["left_out"][0]["participant"] == "step"


def test_a_fixed_slope_gives_a_step_its_threshold(cli, tmp_path):
    lines = [("step", level, k, 10) for level, k in enumerate([0, 0, 10, 10])]
    lines += [("guesser", level, 0, 10) for level in range(4)]
    path = table_file(tmp_path, "participant,level,correct,trials", lines)
    result = stats(cli, "psychometric", path, "--level level --trials trials --slope 2 --guess 0")
    assert [row["threshold"] for row in rows(result, "participants")] == [None, pytest.approx(1.5)]


def test_choices_that_fix_no_scale(cli, tmp_path):
    lines = [(who, *pair, 1) for who in (1, 2) for pair in ("ab", "ba", "cd", "dc")]
    result = stats(
        cli, "scaling", table_file(tmp_path, "participant,first,second,chose_first", lines)
    )
    assert list(result["tables"]) == ["wins"]
    assert "links c and d with a" in result["statements"][0]


def test_a_factor_in_the_wrong_role_is_not_tested():
    for entry in (
        {"kind": "welch", "value": "correct", "between": "expected"},
        {"kind": "anova", "value": "correct", "between": "expected"},
        {"kind": "anova", "value": "correct", "within": "arm"},
        {"kind": "pairwise", "value": "correct", "within": "arm"},
    ):
        result = run(entry, TRIALS)
        assert not p_values(result)
        assert re.search("`(pairwise|within|between|welch)`", result.statements[0])


def test_too_few_participants_for_mauchly_still_get_the_corrected_test(cli):
    options = "--value score --within camera --where participant=p01,p02,p03"
    result = stats(cli, "anova", OWN / "scores.csv", options)
    (row,) = rows(result, "effects")
    assert row["mauchly_p"] is None and row["p"] == row["p_gg"]
    assert "No Mauchly test" in result["statements"][0]


def test_a_factor_may_share_its_name_with_a_statistic():
    frame = TRIALS.rename(columns={"expected": "n"})
    table = run({"kind": "accuracy", "by": "n"}, frame).tables[0]
    assert [(row["n_level"], row["n"]) for row in table.rows] == [
        ("run", 8),
        ("sprint", 8),
        ("walk", 8),
    ]


def test_an_answer_that_nobody_gave_keeps_its_column():
    table = run({"kind": "confusion"}, TRIALS.assign(response="walk")).tables[0].shown()
    assert table.header[1:] == ["Response: run", "Response: sprint", "Response: walk"]
    assert table.rows[0] == ["run", "0.00 (0.00)", "0.00 (0.00)", "1.00 (0.00)"]


def test_guessers_with_unequal_trial_counts_are_not_found_sensitive():
    studies, people, signals, noise, rate = 200, 12, 4, 24, 0.1
    trials = np.tile([signals, noise], studies * people)
    frame = pd.DataFrame(
        {
            "study": np.repeat(np.arange(studies), 2 * people),
            "participant": np.tile(np.repeat(np.arange(people), 2), studies),
            "expected": np.tile([1, 0], studies * people),
            "response": np.random.default_rng(1).binomial(trials, rate),
            "trials": trials,
        }
    )
    entry = {"kind": "detection", "trials": "trials", "by": "study", "correction": "none"}
    found = run(entry, frame, quick=True).tables[0].rows
    d_prime, guessing = (np.mean([r[x] for r in found]) for x in ("d_prime", "d_prime_guessing"))
    assert d_prime > 0.1 and d_prime == pytest.approx(guessing, abs=0.02)
    assert np.mean([bool(row["significant"]) for row in found]) < 0.07


def test_a_unanimous_preference_is_named_with_an_exact_p(cli, tmp_path):
    lines = [(i, *pair) for i in range(8) for pair in (("a", "b", 0), ("b", "a", 1))]
    lines += [(i, "a", "c", i % 2) for i in range(8)]
    path = table_file(tmp_path, "participant,first,second,chose_first", lines)
    result = stats(cli, "preference", path)
    assert one(rows(result, "tests"), b="b")["p"] is None
    (_, unanimous, *_), lopsided = result["statements"], result["warnings"][0]
    assert "all 8 participants chose b every time" in unanimous
    assert "p = .016 (two-sided, Bonferroni-corrected for 2 tests)" in unanimous  # 2 × 2 / 2⁸
    assert lopsided.startswith("For a vs c: every trial had the same order")


def test_an_exact_preference_on_two_trials_is_the_sign_test(cli, tmp_path):
    picks = [(1, 0)] * 9 + [(0, 1)] + [(1, 1)] * 4  # Nine prefer a, one b, and four neither.
    lines = [(i, "a", "b", x) for i, (x, _) in enumerate(picks)]
    lines += [(i, "b", "a", y) for i, (_, y) in enumerate(picks)]
    lines += [(i, *pair) for i in range(14) for pair in (("a", "c", 0), ("c", "a", 1))]
    path = table_file(tmp_path, "participant,first,second,chose_first", lines)
    result = stats(cli, "preference", path, "--exact")
    split, unanimous = rows(result, "tests")
    assert (split["n"], split["n_nonzero"]) == (14, 10)
    assert split["p_corrected"] == pytest.approx(2 * 2 * (1 + 10) / 2**10)
    assert unanimous["p_corrected"] == pytest.approx(2 * 2 / 2**14)
    assert "above 0.5" in result["sentences"][0]
    assert "below 0.5" in result["sentences"][1]


@pytest.mark.parametrize(
    ("entry", "limit"),
    [
        ({"kind": "accuracy", "by": "many"}, "60 cells in a panel"),
        ({"kind": "accuracy", "by": ["many", "expected"], "grid": True}, "30 levels on a side"),
        ({"kind": "binomial", "by": "many", "pool": True}, "60 estimates"),
        ({"kind": "friedman", "value": "correct", "within": "expected", "by": "many"}, "24 panels"),
        ({"kind": "likert", "value": "correct", "lowest": 0, "by": "many"}, "80 bars"),
    ],
)
def test_a_figure_past_a_limit_becomes_a_statement(entry, limit):
    result = run(entry, TRIALS.assign(many=TRIALS.index % 81))
    assert not result.figures
    assert f"No figure, since it would have more than {limit};" in result.statements[-1]
