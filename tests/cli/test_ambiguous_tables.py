"""Tables that could be read in two ways: `stats` stops, and the option that it names settles it."""

import shlex

import pandas as pd
import pytest
from openpyxl import Workbook

import camstudy
from camstudy.core.errors import UserError
from support import ROOT
from support.stats import one, stats, table_file

CASES = ROOT / "tests" / "data" / "tables"
SIDES = {"first": "left", "second": "right", "resamples": 200}
WINNERS = {"first": "winner", "second": "loser", "value": "winner"}
PEOPLE = [("p1", 2), ("p2", 3), ("p3", 3), ("p4", 2)]


class Command:
    """Runs an analysis as ``camstudy stats`` does."""

    def __init__(self, cli):
        self.cli = cli

    def words(self, options):
        pairs = {k.replace("_", "-"): self.text(v) for k, v in options.items()}
        return [word for key, value in pairs.items() for word in (f"--{key}", value)]

    def text(self, value):
        if isinstance(value, dict):
            ((key, levels),) = value.items()
            return f"{key}={self.text(levels)}"
        if isinstance(value, bool):
            return str(value).lower()
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    def result(self, kind, path, **options):
        return stats(self.cli, kind, path, shlex.join(self.words(options)))

    def refusal(self, kind, path, **options):
        done = self.cli("stats", kind, path, *self.words(options))
        assert (done.code, done.out) == (1, "")
        return done.err.replace("--", "").replace("keep-", "keep_")

    def rows(self, kind, path, **options):
        return next(iter(self.result(kind, path, **options)["tables"].values()))["rows"]


class Python(Command):
    def result(self, kind, path, **options):
        return camstudy.stats(kind, path, warn=lambda _: None, **options).as_data()

    def refusal(self, kind, path, **options):
        with pytest.raises(UserError) as caught:
            self.result(kind, path, **options)
        return str(caught.value).replace("--", "").replace("keep-", "keep_")


@pytest.fixture(params=[Command, Python])
def run(request, cli):
    return request.param(cli)


def case(name):
    (path,) = (CASES / name).iterdir()
    return path


def wins(run, path, condition="ours", **options):
    return one(run.rows("scaling", path, **options), condition=condition)["wins"]


def choices_file(folder, name, codes, header="left,right"):
    """Ours wins 6 of 8. ``codes`` stand for the first and the second."""
    shown = [("base", "ours", 1), ("ours", "base", 0)] * 3 + [
        ("base", "ours", 0),
        ("ours", "base", 1),
    ]
    lines = [(f"p{i % 4}", a, b, codes[side]) for i, (a, b, side) in enumerate(shown)]
    return table_file(folder, f"participant,{header},{name}", lines)


def values_file(folder, values):
    return table_file(folder, "participant,y", [(f"p{i}", y) for i, y in enumerate(values)])


def test_a_choice_of_0_or_1_is_not_guessed(run):
    path, options = case("choice-0-is-first"), {"value": "response", "unit": "jod", **SIDES}
    assert "`choices 0,1`" in run.refusal("scaling", path, **options)
    for codes, jod in (([0, 1], 0.5), ([1, 0], -0.5)):
        ours = one(run.rows("scaling", path, choices=codes, **options), condition="ours")
        assert ours["thurstone"] == pytest.approx(jod, abs=0.005)


@pytest.mark.parametrize("kind", ["scaling", "preference", "order_bias"])
@pytest.mark.parametrize("codes", [("0.0", "1.0"), ("True", "False"), ("1", "1")])
def test_no_analysis_of_choices_guesses_a_flag(run, tmp_path, kind, codes):
    path = choices_file(tmp_path, "c", codes)
    assert "choices" in run.refusal(kind, path, value="c", first="left", second="right")


@pytest.mark.parametrize(
    ("name", "header", "codes"),
    [
        ("chose_first", "left,right", "10"),
        ("chose_left", "left,right", "10"),
        ("choseRight", "video_left,video_right", "01"),
        ("second_won", "x,y", ("FALSE", "TRUE")),
        ("b_wins", "method_a,method_b", "01"),
        ("chose_left", "right,left", "01"),
    ],
)
def test_a_columns_name_may_say_which_side_1_is(run, tmp_path, name, header, codes):
    first, second = header.split(",")
    path = choices_file(tmp_path, name, codes, header)
    assert wins(run, path, value=name, first=first, second=second, resamples=200) == 6


@pytest.mark.parametrize("name", ["first_choice", "right", "chose_left_or_right", "won"])
def test_a_name_that_only_mentions_a_side_settles_nothing(run, tmp_path, name):
    path = choices_file(tmp_path, name, "01", "left_clip,right_clip")
    options = {"value": name, "first": "left_clip", "second": "right_clip"}
    assert "choices" in run.refusal("scaling", path, **options)


@pytest.mark.parametrize(("codes", "tie"), [([0, 2, 1], 1), ([0, 1], 0.5), ([-1, 1, 0], 0)])
def test_a_tie_may_have_a_code(run, tmp_path, codes, tie):
    path = choices_file(tmp_path, "c", codes)
    path.write_text(f"{path.read_text()}p1,ours,base,{tie}\n")
    assert wins(run, path, value="c", choices=codes, **SIDES) == 6.5


def test_a_score_of_0_or_1_for_each_pair_is_no_choice(run, tmp_path):
    path = choices_file(tmp_path, "correct", "11")
    options = {"value": "correct", "first": "left", "second": "right", "chance": 0.5}
    assert run.rows("ttest", path, **options)[0]["mean"] == 1


def test_columns_of_winners_and_losers(run):
    path = case("winner-loser-columns")
    found = run.rows("scaling", path, resamples=200, **WINNERS)
    assert {row["condition"]: row["wins"] for row in found} == {"x": 6, "y": 2}
    assert run.result("scaling", path, resamples=200, **WINNERS)["warnings"] == []
    assert one(run.rows("preference", path, **WINNERS), a="x")["mean"] == 0.75
    for kind, more in (("order_bias", {}), ("scaling", {"order_term": True})):
        assert "which was shown first" in run.refusal(kind, path, **WINNERS, **more)


@pytest.mark.parametrize("names", [("0", "1"), ("2", "1"), ("B", "A"), ("1.10", "1.1")])
def test_winners_may_have_names_that_look_like_codes(run, tmp_path, names):
    lines = [(f"p{i % 4}", *(names if i < 6 else names[::-1])) for i in range(8)]
    path, levels = table_file(tmp_path, "participant,winner,loser", lines), {"winner": [*names]}
    assert wins(run, path, names[0], resamples=200, levels=levels, **WINNERS) == 6


def test_a_code_for_no_answer_is_not_averaged(run):
    path, options = case("missing-code-averaged"), {"subject": "CASE", "value": "RA01_01"}
    asked = run.refusal("descriptives", path, **options)
    assert ":5: RA01_01: `-9`" in asked and "`missing -9`" in asked and "`missing none`" in asked
    for missing, n, mean in ((-9, 5, 5), ("none", 6, 16 / 6)):
        (row,) = run.rows("descriptives", path, missing=missing, **options)
        assert (row["n"], row["mean"]) == (n, pytest.approx(mean))


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ([1, 4, 7], 99),
        ([0, 55, 100], 999),
        ([0, 55, 100], -99),
        ([-3, 0, 3], -99),
        ([420, 1800, 655], -999),
        ([0.41, 0.62, 1.3], -1),
        ([1, 2, 5], -77),
        ([1, 2, 3, 4, 5] * 2, 9),
        ([1, 2, 5], "-9,0"),
        (["1 (No)", "7 (Very)"], "-9 (Not answered)"),
    ],
)
def test_the_customary_codes_are_asked_about(cli, tmp_path, answers, code):
    run, path = Python(cli), values_file(tmp_path, [*answers, f'"{code}"'])
    assert f"`{code}` may stand for no answer" in run.refusal("descriptives", path, value="y")
    (row,) = run.rows("descriptives", path, value="y", missing=code)
    assert row["n"] == len(answers)


@pytest.mark.parametrize(
    "answers",
    [[-3, -1, 0, 2], [-2, -1, 1, 2], [-1, 1], [12, 60, 99], [-9, -4, 7], [-9, 0, 9], [2, 5, 9]],
)
def test_answers_among_their_like_are_no_codes(cli, tmp_path, answers):
    (row,) = Python(cli).rows("descriptives", values_file(tmp_path, answers), value="y")
    assert row["mean"] == pytest.approx(sum(answers) / len(answers))


def test_one_declared_code_does_not_hide_another(run, tmp_path):
    path = values_file(tmp_path, [4, 5, 6, -9, -1])
    assert "`missing -9,-1`" in run.refusal("descriptives", path, value="y", missing=-9)
    for missing, mean in (([-9, -1], 5), ([-9, "none"], 3.5)):
        assert run.rows("descriptives", path, value="y", missing=missing)[0]["mean"] == mean


def test_a_word_may_stand_for_no_answer(run, tmp_path):
    path, labels = values_file(tmp_path, ["Low", "High", "Don't know"]), ["Low", "High"]
    (row,) = run.rows("descriptives", path, value="y", labels=labels, missing="don't know")
    assert (row["n"], row["mean"]) == (2, 1.5)


@pytest.mark.parametrize(("groups", "code"), [("ab", "NA"), ("12", "-9")])
def test_a_gap_in_a_factor_is_no_group(run, tmp_path, groups, code):
    lines = [(f"p{i}", group, i) for i, group in enumerate([*groups * 2, code])]
    path, options = (
        table_file(tmp_path, "participant,group,y", lines),
        {"value": "y", "by": "group"},
    )
    assert f"`missing {code}`" in run.refusal("descriptives", path, **options)
    assert len(run.rows("descriptives", path, missing=code, **options)) == 2
    assert len(run.rows("descriptives", path, missing="none", **options)) == 3


def test_a_code_stays_where_it_is_a_level_or_in_rows_that_are_not_analysed(run, tmp_path):
    lines = [("p1", 98, "a", 3), ("p1", 99, "a", 4), ("p1", 100, "b", 99)]
    path = table_file(tmp_path, "participant,trial,task,y", lines)
    assert len(run.rows("descriptives", path, value="y", by="trial", missing=99)) >= 2
    assert run.rows("descriptives", path, value="y", missing=99, by="trial")[1]["mean"] == 4
    assert run.rows("descriptives", path, value="y", where={"task": "a"})[0]["mean"] == 3.5


def test_a_dataframe_is_asked_about_too_unless_it_is_our_own():
    frame = pd.DataFrame({"participant": list("abcd"), "y": [4, 5, 6, -9]})
    with pytest.raises(UserError, match="`missing -9`"):
        camstudy.stats("descriptives", frame, value="y")
    for table, more, mean in (
        (frame, {"missing": -9}, 5),
        (frame.assign(protocol_version="x"), {}, 1.5),
    ):
        assert (
            camstudy.stats("descriptives", table, value="y", **more).tables[0].rows[0]["mean"]
            == mean
        )


def test_previews_are_left_out_and_named(run):
    path, options = case("qualtrics-previews"), {"subject": "ResponseId", "value": ["a", "b"]}
    table = next(iter(run.result("pairwise", path, **options)["tables"].values()))
    assert table["rows"][0]["p"] == pytest.approx(0.193, abs=0.0005)
    assert [(x["participant"], x["reason"]) for x in table["left_out"]] == [
        (f"R_p{i}", "Status is Survey Preview") for i in range(3)
    ]
    everybody = {"Status": ["IP Address", "Survey Preview"]}
    (row,) = run.rows("pairwise", path, where=everybody, **options)
    assert row["p"] == pytest.approx(0.027, abs=0.0005)


@pytest.mark.parametrize(
    ("header", "real", "other", "n"),
    [
        ("ResponseId,Status", "R,0", "R,1", 3),
        ("Response ID,Status", "R,16", "R,17", 3),
        ("RESPONSEID,status", "R,Imported", "R,Spam", 3),
        ("x,STATUS", "R,IP Address", "R,Survey Test", 3),
        ("x,Status", "R,ham", "R,spam", 4),
        ("x,DistributionChannel", "R,anonymous", "R,preview", 3),
        ("CASE,QUESTNNR,MODE", "1,base,interview", "2,base,pretest", 3),
        ("x,Status", "R,0", "R,1", 4),
        ("ResponseId,Status", "R,2", "R,2", 4),
    ],
)
def test_only_a_survey_tools_trial_runs_are_left_out(run, tmp_path, header, real, other, n):
    path = table_file(tmp_path, f"{header},y", [(real, 2), (real, 3), (other, 7), (real, 4)])
    assert run.rows("descriptives", path, subject="row", value="y")[0]["n"] == n


@pytest.mark.parametrize(("name", "at"), [("Mean", 2), ("Mean", 4), ("SD", 4), ("Max", 4)])
def test_a_row_that_could_be_a_summary_is_asked_about(run, tmp_path, name, at):
    path = table_file(tmp_path, "participant,y", [*PEOPLE[:at], (name, 5), *PEOPLE[at:]])
    asked = run.refusal("descriptives", path, value="y")
    assert asked.count(f":{at + 2}: ") == 1 and "keep_summaries" in asked
    assert run.rows("descriptives", path, value="y", keep_summaries=True)[0]["n"] == 5


@pytest.mark.parametrize(
    ("column", "names"),
    [
        ("c", ["Walk", "walk"]),
        ("c", ["walk", "ｗalk."]),
        ("c", ["0.5", "0.50"]),
        ("participant", ["p1", "P1"]),
    ],
)
def test_look_alikes_are_asked_about(run, tmp_path, column, names):
    lines = [(name, f"x{i}", i) for i, name in enumerate(names)]
    other = "c" if column == "participant" else "participant"
    path, options = table_file(tmp_path, f"{column},{other},y", lines), {"value": "y", "by": "c"}
    assert f'levels "{column}={",".join(names)}"' in run.refusal("descriptives", path, **options)
    assert len(run.rows("descriptives", path, levels={column: names}, **options)) == 2


def test_the_two_sides_of_a_pair_share_their_spellings(run, tmp_path):
    path = table_file(
        tmp_path, "participant,left,right,c", [("p", "Ours", "b", 1), ("p", "b", "ours", 2)]
    )
    assert "`ours` and `Ours`" in run.refusal("scaling", path, value="c", **SIDES)


def test_two_sheets_with_the_same_columns_are_asked_about(run, tmp_path):
    book = Workbook()
    for title, name, y in (("Pilot", "y", 1), ("Main", "y", 5), ("People", "age", 30)):
        sheet = book.create_sheet(title)
        for row in (("participant", name), ("p1", y), ("p2", y + 2)):
            sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    assert "the sheets `Pilot` and `Main` each" in run.refusal("descriptives", path, value="y")
    assert run.rows("descriptives", path, value="y", sheet="Main")[0]["mean"] == 6
    del book["Pilot"]
    book.save(path)
    assert run.rows("descriptives", path, value="y")[0]["mean"] == 6


def test_a_point_that_could_group_thousands_is_asked_about(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("participant;y\np1;1.250\np2;750\n")
    assert "1.25 or 1250" in run.refusal("descriptives", path, value="y")
    assert run.rows("descriptives", path, value="y", decimal=",")[0]["mean"] == 1000


def test_quotes_that_swallow_a_row_of_words_are_refused(run, tmp_path):
    (path := tmp_path / "t.csv").write_text('participant,q,said\na,Low,"so\nb,High,so"\nc,Low,\n')
    assert "t.csv:2: quotation marks" in run.refusal("shares", path, value="q")


def test_the_lowest_point_of_a_jspsych_scale_is_asked_for(run, tmp_path):
    lines = [("p1", "survey-likert", 1), ("p2", "survey-likert", 4)]
    path = table_file(tmp_path, "participant,trial_type,a", lines)
    assert "`lowest 0`" in run.refusal("likert", path, value="a", points=5)
    assert run.rows("likert", path, value="a", points=5, lowest=0)[0]["mean"] == 2.5
