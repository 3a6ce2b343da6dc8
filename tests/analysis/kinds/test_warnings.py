"""Tables on which the plain numbers mislead, and what the result must say about each."""

import shlex

import pytest

from camstudy.analysis.tables import Table
from support import ROOT
from support.stats import OWN, rows, stats, table_file

CASES = ROOT / "tests" / "data" / "misleading"
CURVE = "--level level --trials n"


@pytest.mark.parametrize(
    ("case", "command", "words"),
    [
        ("uncrossed-scene", "pairwise --value rating --within camera", ["levels of scene"]),
        ("uncrossed-scene", "anova --value rating --within camera", ["different levels of scene"]),
        ("psy-default-floor", f"psychometric {CURVE} --guess 0 --lapse 0",
         ["do not fit", "`guess`"]),
        ("psy-one-lapse", f"psychometric {CURVE} --guess 0.5 --lapse 0",
         ["p01", "`lapse: free`"]),
        ("psy-reversed-and-guesser",
         f"psychometric --value yes {CURVE} --guess 0 --no-drop-doubtful",
         ["p05, responses run opposite", "p06, responses do not follow", "rest average 3.01"]),
        ("scaling-order-confound", "scaling --no-order-term",
         ["orders are unequal", "`order_term`"]),
        ("intransitive", "scaling", ["deviance 254.98 on 1 df"]),
        ("timeouts", "pairwise --value correct --within c --summary sum",
         ["100 of 200 rows for hard"]),
        ("timeouts", "accuracy --by c", ["100 of 200 rows for hard"]),
        ("alpha-unreversed", "likert --value q* --points 5", ["q4 runs against the rest"]),
    ],
)  # fmt: skip
def test_it_warns_in_the_note_and_on_standard_error(cli, case, command, words):
    kind, *options = shlex.split(command)
    done = cli("stats", kind, CASES / f"{case}.csv", *options)
    assert done.code == 0
    for text in (done.out, done.err):
        assert all(word in " ".join(text.split()) for word in words)


@pytest.mark.parametrize(
    ("case", "command", "table", "expected"),
    [
        ("uncrossed-scene", "pairwise --value rating --within camera --by scene", "tests", {}),
        ("psy-default-floor", f"psychometric {CURVE} --guess 0.5", "thresholds", {"n": 8}),
        ("psy-one-lapse", f"psychometric {CURVE} --guess 0.5", "participants",
         {"threshold": 3.53, "jnd": 0.53}),
        ("psy-reversed-and-guesser", f"psychometric --value yes {CURVE} --guess 0",
         "thresholds", {"mean": 3.01, "n": 4}),
        ("scaling-order-confound", "scaling", "differences", {"bradley_terry": 0.08}),
        ("wilcoxon-ties", "wilcoxon --value b,a --exact", "tests", {"p": 0.0625}),
        ("alpha-unreversed", "likert --value q* --points 5 --reverse q4", "reliability", {}),
    ],
)  # fmt: skip
def test_following_the_advice_ends_the_warning(cli, case, command, table, expected):
    kind, _, options = command.partition(" ")
    result = stats(cli, kind, CASES / f"{case}.csv", options)
    row = rows(result, table)[0]
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.005)
    assert result["warnings"] == []


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("scores", "anova --value score --within speed,camera --between arm"),
        ("trials", "pairwise --value correct --within expected"),
        ("choices", "scaling --resamples 200"),
        ("choices", "preference --by scene"),
        ("choices", "order_bias --by scene"),
    ],
)
def test_a_sound_design_brings_no_warning(cli, file, command):
    kind, options = command.split(" ", 1)
    assert stats(cli, kind, OWN / f"{file}.csv", options)["warnings"] == []


@pytest.mark.parametrize(
    ("column", "level", "warns"),
    [
        ("room", lambda who, camera, i: "xyz"[i % 2 + camera], True),
        ("clip", lambda who, camera, i: 4 * camera + i, True),
        ("clip", lambda who, camera, i: f"{camera}-{'wxyz'[i]}.mp4", False),  # The same scenes.
        ("clip", lambda who, camera, i: (7 * who + 3 * camera + i) % 40, False),  # A sample.
        ("label", lambda who, camera, i: f"camera {camera}", False),
        ("answer", lambda who, camera, i: "xyz"[camera + (i == who)], False),
    ],
)
def test_only_a_column_of_the_design_counts_as_a_confound(cli, tmp_path, column, level, warns):
    lines = [
        (who, camera, level(who, camera, i), (who * i + camera * who) % 5)
        for who in range(8)
        for camera in (0, 1)
        for i in range(4)
    ]
    path = table_file(tmp_path, f"participant,camera,{column},rating", lines)
    assert bool(stats(cli, "pairwise", path, "--value rating --within camera")["warnings"]) == warns


def test_gee_refuses_ids_that_restart_in_each_group(cli):
    result = stats(cli, "gee", CASES / "ids-restart.csv", "--between group --within c")
    assert not result["tables"]
    assert "make the IDs unique" in result["statements"][0]


@pytest.mark.parametrize("kind", ["pairwise", "descriptives", "friedman", "ttest --chance 9"])
def test_a_sum_is_not_called_a_proportion(cli, kind):
    kind, *more = kind.split()
    options = " ".join(["--value correct --within c --summary sum", *more])
    sentences = " ".join(stats(cli, kind, CASES / "timeouts.csv", options)["sentences"])
    assert "number correct" in sentences
    assert "proportion" not in sentences


def test_only_a_corrected_p_gets_a_star():
    tests = [
        {"a": "x", "p": 0.027, "p_corrected": 0.054},
        {"a": "y", "p": 0.01, "p_corrected": 0.02},
    ]
    family = {"family": "all", "family_size": 2}
    table = Table("tests", [row | family for row in tests], correction="bonferroni")
    assert table.shown().rows == [["x", ".027", ".054"], ["y", ".010", ".020*"]]
    assert "* corrected p < .05." in table.footnote()
    table.rows.pop()
    assert "*" not in " ".join(table.footnote())
