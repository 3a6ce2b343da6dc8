"""Tables as other programs save them: each is read rightly, or refused with the cause."""

import json
import shlex
import shutil

import pytest

import camstudy
from camstudy.core.errors import UserError
from camstudy.core.tables import read_table
from camstudy.protocols.crossing import read_conditions
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.parts import ConditionsFile
from support import ROOT, reference_data
from support.stats import one, rows, stats

CASES = ROOT / "tests" / "data" / "tables"
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
PEOPLE = "participant,direct,rig\np1,2,4\np2,3,4\np3,3,5\np4,2,5\np5,4,4\n"
PAIR = "--first a --second b"


def case(name):
    (path,) = (p for p in (CASES / name).iterdir() if p.suffix != ".yaml")
    return path


def first(result):
    return next(iter(result["tables"].values()))["rows"][0]


@pytest.fixture
def file(tmp_path):
    def file(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


@pytest.fixture
def said(cli):
    def said(kind, path, options, code=0):
        done = cli("stats", kind, path, *shlex.split(options))
        assert (done.code != 0) == bool(code), done.err
        return " ".join(f"{done.out} {done.err}".split())

    return said


@pytest.mark.parametrize(
    ("name", "kind", "options", "expected"),
    [
        ("footer-mean-and-sd", "pairwise", {"value": ["rig", "direct"]}, {"n": 5, "t": 3.14}),
        ("likert-words", "likert", {"value": "steady", "labels": AGREEMENT}, {"mean": 3.5}),
        ("no-id-column", "descriptives", {"value": "smooth", "subject": "row"}, {"mean": 3.5}),
        ("wide-anova", "anova", {"value": ["direct", "rig", "gait"]}, {"f": 4.26, "df2": 8}),
        ("wide-anova", "friedman", {"value": ["direct", "rig", "gait"]}, {"n": 5, "df": 2}),
        ("level-none", "anova", {"value": "y", "within": "blur"}, {"f": 2.33, "df1": 2}),
        ("jspsych-json", "descriptives", {"value": "rt", "subject": "subject"}, {"mean": 550}),
        ("psychopy-blank-participant", "descriptives", {"value": "resp.rt"}, {"n": 1, "mean": 0.5}),
    ],
)
def test_the_command_and_python_give_the_right_result(cli, name, kind, options, expected):
    words = [f"--{k}={','.join(v) if isinstance(v, list) else v}" for k, v in options.items()]
    result = camstudy.stats(kind, case(name), warn=lambda _: None, **options)
    for row in (first(stats(cli, kind, case(name), shlex.join(words))), result.tables[0].rows[0]):
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("name", "kind", "options", "code", "texts"),
    [
        ("footer-mean-and-sd", "pairwise", "--value rig,direct", 0, ["Mean", "SD", "summary row"]),
        ("level-none", "anova", "--value y --within blur", 0, ["F(1.36, 6.81) = 2.33"]),
        ("likert-words", "likert", "--value steady", 1, ["`Strongly agree`", "--labels"]),
        (
            "likert-words",
            "likert",
            "--value steady --labels Agree,No",
            1,
            [":3: steady: `Strongly"],
        ),
        ("no-id-column", "descriptives", "--value smooth", 1, ["--subject row"]),
        ("psychopy-blank-participant", "descriptives", "--value resp.rt", 0, ["one participant"]),
        ("psychopy-unescaped-quote", "descriptives", "--value rt", 1, ["q.csv:6: a quotation"]),
        ("conditions-cp1251", "shares", "--subject kg --value name", 1, ["--encoding"]),
        ("conditions-cp1251", "shares", "--subject kg --value name --encoding cp1251", 0, ["бег"]),
        ("conditions-cp1251", "shares", "--encoding cp12", 1, ["unknown encoding `cp12`"]),
        ("conditions-cp1251", "shares", "--encoding utf-8", 1, ["not text in `utf-8`"]),
        ("choice-not-0-1", "scaling", f"--value letter {PAIR}", 0, ["`A` for the first"]),
        (
            "jspsych-survey-cell",
            "likert",
            "--subject subject_id --value response --points 5",
            1,
            ["several answers", "`response.Q0`"],
        ),
        (
            "ids-reused-across-groups",
            "anova",
            "--value score --within time --between group",
            0,
            ["make the IDs unique across groups"],
        ),
    ],
)
def test_what_was_assumed_or_refused_is_said(said, name, kind, options, code, texts):
    output = said(kind, case(name), options, code)
    assert [text for text in texts if text not in output] == []


@pytest.mark.parametrize(
    "footer",
    [
        "Average,2.8,4.4\nStd. Dev.,0.8,0.5\nSEM,0.37,0.24\n",
        "N,5,5\nM,3,4\n95% CI,1.04,0.68\n",
        "\nMedian,3,4\nMin,2,4\nMax,4,5\n",
        "Mittelwert:,2.80,\n",
        "TOTAL,14,22\n\nCollected in May\n",
    ],
)
def test_summary_rows_are_left_out_unless_kept(file, footer):
    assert len(read_table(file(PEOPLE + footer))) == 5
    assert len(read_table(file(PEOPLE + footer), keep_summaries=True)) > 5


@pytest.mark.parametrize("row", ["Max,4,2", "SD,3,", "Mean,9,9"])
def test_a_row_that_only_has_a_summarys_name_is_kept_with_a_warning(file, row):
    table = read_table(file(f"{PEOPLE}{row}\n"))
    assert len(table) == 6
    assert f":7: the `{row.split(',')[0]}` row could be data or a summary" in table.notes[0]


def test_a_summarys_name_may_be_in_any_column(file):
    body = "4,p1,ok\n4,p2,ok\n5,p3,ok\n"
    assert len(read_table(file(f"rig,id,remark\n{body}4.33,Mean,ok\n0.58,Std,ok\n"))) == 3
    assert len(read_table(file(f"rig,id,remark\n{body}4.33,Mean,ok\n0.58,SD,ok\n"))) == 3
    assert len(read_table(file("id,sex,rig\np1,F,2\np2,F,4\np3,M,3\n"))) == 3
    assert len(read_table(file("id,rule,y\np1,mean,2\np1,max,4\np2,max,4\np2,mean,3\n"))) == 4


@pytest.mark.parametrize("first_rows", ["min,1\nmax,3\n", "low,1\nhigh,3\n"])
def test_no_condition_is_taken_for_a_summary(file, first_rows):
    source = ConditionsFile(file=file(f"name,gain\n{first_rows}mean,2\n"))
    assert [row["gain"] for row in read_conditions(source, ())[0]] == [1, 3, 2]


def test_a_failed_formula_is_no_condition_unless_it_has_been_run(cli):
    done = cli("check", CASES / "error-cell")
    assert done.code
    assert "conditions.csv:2: weight_kg: `#DIV/0!`" in done.err
    for name, count in (("error-cell", 4), ("conditions-cp1251", 2)):
        assert len(read_conditions(ConditionsFile(file=case(name)), (), stored=True)[0]) == count


def test_a_conditions_file_may_name_its_encoding(cli, tmp_path):
    folder = shutil.copytree(CASES / "conditions-cp1251", tmp_path / "study")
    path = folder / "cyr.csv.yaml"
    assert "name its encoding" in cli("check", path).err
    path.write_text(path.read_text().replace("cyr.csv", "{file: cyr.csv, encoding: cp1251}"))
    assert load_protocol(path).crossings["p"].levels["name"] == ["ходьба", "бег"]
    shown = json.loads(cli("inspect", folder / "cyr.csv", "--encoding", "cp1251", "--json").out)
    assert shown["rows"][1]["name"] == "бег"


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("走路", "gbk"), ("歩く", "shift_jis"), ("běh", "cp1250"), ("бег", "cp1251")],
)
@pytest.mark.parametrize("plain_rows", [0, 50])
def test_no_other_code_page_passes_in_silence(file, word, encoding, plain_rows):
    path = file(("kg,name\n" + "1,walk\n" * plain_rows + f"2,{word}\n").encode(encoding))
    try:
        message = " ".join(read_table(path).notes)
    except UserError as error:
        message = str(error)
    assert "--encoding" in message
    table = read_table(path, encoding=encoding)
    assert (table.values("name")[-1], table.notes) == (word, [])


def test_levels_that_differ_in_a_last_zero_stay_apart(cli, file):
    plan = cli("plan", CASES / "conditions-1.10" / "lead2.csv.yaml", "--csv").out
    assert set(read_table(file(plan)).texts("name")) == {"1.10", "1.1", "2.0"}
    options = "--subject row --value kg --by name --levels name=1.1,1.10"
    result = stats(cli, "descriptives", case("conditions-1.10"), options)
    assert len(next(iter(result["tables"].values()))["rows"]) == 3
    kept = stats(cli, "descriptives", case("conditions-1.10"), f"{options} --where name=1.10")
    assert first(kept)["mean"] == 50
    assert read_table(file("a,b\nx,2\ny,2.0\nz,0.50\n")).levels("b") == [2, 2, 0.5]


@pytest.mark.parametrize("has_import_ids", [True, False])
def test_qualtrics_headers_are_not_people(cli, file, has_import_ids):
    lines = case("qualtrics-headers-as-people").read_text().splitlines(keepends=True)
    path = file("".join(x for x in lines if has_import_ids or "ImportId" not in x))
    rig = one(
        rows(stats(cli, "shares", path, "--subject ResponseId --value Q2"), "shares"), Q2="Rig"
    )
    assert (rig["n"], rig["mean"]) == (4, 0.75)
    assert first(stats(cli, "descriptives", path, "--subject ResponseId --value Q1"))["mean"] == 3.5


def test_unfinished_qualtrics_responses_are_warned_of(said, file):
    path = file("ResponseId,Finished,Q1\nR_1,True,4\nR_2,False,1\nR_3,True,2\n")
    options = "--subject ResponseId --value Q1"
    assert "marks 1 row as unfinished" in said("descriptives", path, options)
    assert "unfinished" not in said("descriptives", path, f"{options} --where Finished=true")


def test_ratings_with_anchors_and_a_point_called_none(cli, file, said):
    path = file("participant,q\na,7 (Very)\nb,1 - Not at all\nc,4\nd,Fairly (6)\ne,\n")
    assert first(stats(cli, "likert", path, "--value q --points 7"))["mean"] == 4.5
    path = file("participant,q\na,None\nb,severe\n")
    row = first(stats(cli, "likert", path, "--value q --lowest 0 --labels None,Slight,Severe"))
    assert (row["n"], row["mean"]) == (2, 1)
    for cell in ("12 ms", "1-2 hours", "3 - 5"):
        assert "not a number" in said("likert", file(f"participant,q\na,{cell}\n"), "--value q", 1)


@pytest.mark.parametrize(
    ("codes", "option"), [("12", ""), ("AB", ""), ("xy", ""), ("01", "--choices 0,1")]
)
def test_choices_in_any_coding(cli, file, codes, option):
    lines = "".join(f"p{i},x,y,{codes[i in (2, 4)]}\n" for i in range(6))
    result = stats(
        cli, "scaling", file(f"participant,a,b,c\n{lines}"), f"--value c {PAIR} {option}"
    )
    assert one(rows(result, "scales"), condition="x")["wins"] == 4


def test_choices_that_could_be_places_or_names_are_refused(cli, file, said):
    path = file("participant,x,y,c\np1,A,B,A\np2,B,A,A\np3,B,A,A\np4,A,B,B\n")
    options = "--value c --first x --second y"
    assert "--choices" in said("scaling", path, options, 1)
    for choices, wins in (("names", 3), ("A,B", 1)):
        result = stats(cli, "scaling", path, f"{options} --choices {choices}")
        assert one(rows(result, "scales"), condition="A")["wins"] == wins
    assert "t.csv:2: c" in said("scaling", path, f"{options} --choices L,R", 1)
    assert "--choices" in said("scaling", file("participant,x,y,c\np1,u,v,f\n"), options, 1)


@pytest.mark.parametrize(
    ("value", "flag"), [("smooth", "smooth_chose_first"), ("response", "chose_first")]
)
def test_our_own_choices_name_the_condition(cli, file, value, flag):
    lines = "p1,A,B,A,1\np2,B,A,A,0\np3,B,A,A,0\np4,A,B,B,0\n"
    path = file(f"participant,first,second,{value},{flag}\n{lines}")
    result = stats(cli, "scaling", path, f"--value {value}")
    assert one(rows(result, "scales"), condition="A")["wins"] == 3


def test_joined_columns_tell_reused_ids_apart(cli):
    options = "--subject group+participant --value score --within time --between group"
    assert first(stats(cli, "anova", case("ids-reused-across-groups"), options))["n"] == 10


def test_jspsych_surveys_and_mixed_trial_types(cli, file):
    options = "--subject subject_id --value response.* --points 5 --lowest 0"
    items = rows(stats(cli, "likert", case("jspsych-survey-cell"), options), "items")
    assert [(row["value"], row["mean"]) for row in items] == [
        ("response.Q0", 2),
        ("response.Q1", 2),
    ]
    trials = [("key", "y"), ("slider", 20), ("survey", {"Q0": 3}), ("slider", 40)]
    path = file("\n".join(json.dumps({"type": t, "response": r}) for t, r in trials), "d.jsonl")
    for value, mean in (("response --where type=slider", 30), ("response.Q0", 3)):
        assert (
            first(stats(cli, "descriptives", path, f"--subject file --value {value}"))["mean"]
            == mean
        )


@pytest.mark.parametrize(
    "text", ['[{"a": 1}, {"a"', "[[1, 2]]", '{"a": [1, 2]}', "[" * 100_000, "[]"], ids=range(5)
)
def test_json_that_is_no_list_of_records_is_refused(file, text):
    with pytest.raises(UserError, match=r"JSON|empty"):
        read_table(file(text, "d.json"))


@pytest.mark.parametrize("form", ["```json\n%s\n```", "// pilot\n%s", '{"trials": %s}'])
def test_json_records_in_a_wrapping(file, form):
    assert read_table(file(form % '[{"rt": 4}, {"rt": 6}]', "d.json")).numbers("rt") == [4, 6]


def test_text_of_several_lines_is_no_stray_quote(file):
    table = read_table(file('id,text,rt\np1,"one, two\nthree, four",1\np2,x,2\n'))
    assert table.numbers("rt") == [1, 2]


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("jspsych_csv", "file"),
        ("jspsych_json", "file"),
        ("likert_words", "Participant ID"),
        ("psychopy_no_id", "participant"),
        ("pwcmp_1_2", "observer"),
        ("qualtrics", "ResponseID"),
        ("wide_no_id", "row"),
    ],
)
def test_real_exports_give_their_expected_values(cli, name, subject):
    expected = json.loads(reference_data(f"real/{name}.expected.json").read_text())
    path = reference_data(f"real/{expected['file']}")
    labels = list(expected.get("coding", ()))
    # These expected means count the codes for "not applicable" as answers.
    missing = ["none"] if name == "qualtrics" else []
    table = read_table(path)
    assert len(table) == expected.get("trials", len(table))
    for column in expected["means"]:
        value = column["column"]
        assert sum(x not in (None, "None", "null") for x in table.texts(value)) == column["n"]
        words = ["--subject", subject, "--value", value, *(f"--labels={x}" for x in labels)]
        words += ["--missing", *missing] if missing else []
        options = {"subject": subject, "value": value, "labels": labels, "missing": missing}
        for row in (
            first(stats(cli, "descriptives", path, shlex.join(words))),
            camstudy.stats("descriptives", path, warn=lambda _: None, **options).tables[0].rows[0],
        ):
            assert row["n"] == min(expected["people"], column["n"])
            assert row["mean"] == pytest.approx(column["mean"], abs=1e-6)


def test_a_real_exports_codes_for_not_applicable_are_asked_about(cli, said):
    path, options = reference_data("real/qualtrics.csv"), "--subject ResponseID --value Q1"
    assert "give `--missing -1`" in said("descriptives", path, options, 1)
    row = first(stats(cli, "descriptives", path, f"{options} --missing -1"))
    assert (row["n"], row["mean"]) == (13, pytest.approx(30 / 13))


def test_a_real_comparison_with_conditions_in_two_columns(cli):
    options = "--first dist_type1+dist_level1 --second dist_type2+dist_level2 --resamples 200"
    path = reference_data("real/pwcmp_1_2.csv")
    scales = rows(
        stats(cli, "scaling", path, f"--subject observer --value selected {options}"), "scales"
    )
    table = read_table(path).rows
    wins = sum(row[f"dist_type{row['selected']}"] == "Reference" for row in table)
    assert one(scales, condition="Reference 0")["wins"] == wins
