"""Data reconstructed from two papers' summaries give back what those papers printed."""

import pytest

from support.stats import RECONSTRUCTED, one, rows, stats

ASPECTS = ("events_seen", "framing", "plot", "comfort")
RUNS = {
    "regular1": "3.00 (1.15)  3.33 (0.94)  3.00 (0.82)  3.00 (0.82)",
    "regular2": "3.67 (0.75)  3.67 (0.75)  4.00 (0.00)  3.50 (0.50)",
    "assisted1": "4.17 (0.37)  4.17 (0.37)  4.17 (0.69)  3.83 (0.37)",
    "assisted2": "4.17 (0.69)  4.17 (0.69)  4.17 (0.69)  4.17 (0.69)",
    "must_see": "4.83 (0.37)  4.00 (0.58)  4.33 (0.47)  2.83 (0.69)",
}
ITEMS = [
    (4.67, 0.75), (4.50, 0.50), (4.00, 0.82), (3.83, 0.90), (4.33, 0.47), (4.50, 0.50),
    (4.00, 0.58), (4.33, 0.47), (4.50, 0.50), (4.33, 0.75), (4.00, 1.15), (4.33, 0.75),
    (4.33, 0.94), (3.83, 0.37),
]  # fmt: skip
COUNTS = "--value correct --trials trials"


def rounded(found):
    return [(round(row["mean"], 2), round(row["sd"], 2)) for row in found]


def test_the_paired_choice_t_tests(cli):
    options = f"{COUNTS} --first first --second second --by factor --chance 0.5 --tail greater"
    result = stats(cli, "ttest", RECONSTRUCTED / "gait_experiment3.csv", options)
    found = rows(result, "tests")
    assert {(row["a"], row["b"]): round(row["t"], 2) for row in found} == {
        ("fair", "good"): 4.21, ("fair", "superior"): 9.94, ("good", "superior"): 21.06,
        ("25", "35"): 3.63, ("25", "55"): 8.40, ("35", "55"): 8.40,
    }  # fmt: skip
    assert {row["df"] for row in found} == {11}
    assert [round(row["p_corrected"], 3) for row in found] == [0.006, 0, 0, 0.002, 0, 0]
    assert result["tables"]["tests"]["families"] == {"factor = age": 3, "factor = fitness": 3}
    assert "t(11) = 4.21, p = .002 (one-sided, Bonferroni-corrected for 3" in result["sentences"][3]


@pytest.mark.parametrize(
    ("number", "options", "published"),
    [
        (1, "--by mode --levels mode=walk,run,sprint", [(0.95, 0.11), (0.26, 0.20), (0.34, 0.23)]),
        (2, "--by first,second --levels first=walk,run --levels second=walk,run",
         [(0.92, 0.12), (0.45, 0.30), (0.45, 0.27), (0.81, 0.26), (0.86, 0.15), (0.71, 0.22),
          (0.69, 0.30)]),
        (3, "--by first,second --where factor=fitness",
         [(0.72, 0.28), (0.97, 0.10), (0.83, 0.22), (1, 0), (0.89, 0.30), (0.92, 0.15)]),
        (4, "--by speed_factor,mode --levels mode=walk,run,sprint",
         [(0.99, 0.02), (0.22, 0.22), (0.16, 0.17), (1, 0), (0.36, 0.31), (0.49, 0.30),
          (0.93, 0.12), (0.50, 0.27), (0.79, 0.23)]),
    ],
)  # fmt: skip
def test_the_gait_accuracies(cli, number, options, published):
    path = RECONSTRUCTED / f"gait_experiment{number}.csv"
    assert (
        rounded(rows(stats(cli, "accuracy", path, f"{COUNTS} {options}"), "accuracy")) == published
    )


def test_the_run_by_aspect_table_as_printed(cli):
    options = ["--value", ",".join(ASPECTS), "--within", "run", "--sd", "population", "--grid"]
    printed = cli("stats", "descriptives", RECONSTRUCTED / "navigation_runs.csv", *options).out
    for run, line in RUNS.items():
        assert f"{run:<9}  {line}" in printed
    assert "SD is the population SD" in " ".join(printed.split())


@pytest.mark.parametrize(("kind", "table"), [("likert", "items"), ("descriptives", "means")])
def test_the_fourteen_items(cli, kind, table):
    path = RECONSTRUCTED / "navigation_questionnaire.csv"
    assert rounded(rows(stats(cli, kind, path, "--value q* --sd population"), table)) == ITEMS
    sample = stats(cli, kind, path, "--value q*")["tables"][table]
    assert rounded(sample["rows"])[0] == (4.67, 0.82)
    assert any("sample SD" in note for note in sample["notes"])


def test_the_four_significance_marks(cli):
    options = f"--value {','.join(ASPECTS)} --within run"
    options += " --contrasts assisted1,regular1 --contrasts assisted2,regular2"
    path = RECONSTRUCTED / "navigation_runs.csv"
    found = rows(stats(cli, "pairwise", path, f"{options} --correction none"), "tests")
    marked = [row for row in found if row["significant"]]
    assert {(row["a"], row["value"]): round(row["p"], 4) for row in marked} == {
        ("assisted1", "events_seen"): 0.0335, ("assisted1", "framing"): 0.0422,
        ("assisted1", "comfort"): 0.0422, ("assisted2", "comfort"): 0.0250,
    }  # fmt: skip
    row = one(rows(stats(cli, "pairwise", path, options), "tests"), a="assisted2", value="comfort")
    assert (row["family_size"], row["significant"]) == (8, False)
    assert row["p_corrected"] == pytest.approx(8 * row["p"])
