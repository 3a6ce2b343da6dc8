"""`several: true` on a choice: tick all that apply, from the protocol to the export."""

import pandas as pd
import pytest
from pydantic import TypeAdapter, ValidationError

import camstudy
from camstudy.participants.observers import Observer, Situation
from camstudy.protocols.behaviour import Simulate
from camstudy.protocols.during import During
from camstudy.protocols.items import Choice, QuestionnaireItems
from camstudy.study.remote.messages import Refused, question, value_of
from support.sessions import sitting, write_protocol

FIELDS = {"id": "plays", "type": "choice", "several": True, "prompt": "What do you play on?"}
FIELDS["options"] = ["PC", "Console", "Headset"]
PLAYS = "id: plays, type: choice, several: true, prompt: On what, options: [PC, Console, Headset]"
RATE = "- part: p\n  task: rate\n  scene: museum\n  camera: linear\n  until: {time_s: 0.1}\n"


def ticking(keys):
    return [(0.1 * n, key) for n, key in enumerate([*keys, "enter"], 1)]


def test_ticks_reach_the_tables_the_shares_and_the_export(tmp_path, cli):
    flow = f"- {{questionnaire: you, items: [{{{PLAYS}, required: false}}]}}\n"
    flow += RATE + "  ask: {items: [{id: fun, prompt: Fun}]}\n"
    head = """\
    slots: 4
    analysis:
      - {kind: shares, part: you, value: plays}
      - {kind: descriptives, part: p, value: fun, by: plays_Headset}
    """
    path, data = write_protocol(tmp_path, flow, head), tmp_path / "data"
    for who, keys in {"p1": "31", "p2": "1", "p3": "122", "p4": ""}.items():
        sitting(path, who, answers={1: ticking(keys)})
    assert cli("analyze", data, "--out", tmp_path / "out").code == 0
    shares = pd.read_csv(next((tmp_path / "out").rglob("*shares.csv")))
    assert list(shares["plays"]) == ["PC", "Console", "Headset"]
    assert (list(shares["count"]), list(shares["n"])) == ([3, 0, 1], [3, 3, 3])
    assert list(shares["mean"]) == pytest.approx([1, 0, 1 / 3])
    assert "PC: 3; Headset: 1" in (tmp_path / "out/report.html").read_text("utf-8")
    assert list(camstudy.open_data(data).answers["value"][:3]) == ["PC; Headset", "PC", "PC"]

    shared = tmp_path / "shared"
    assert cli("export", data, "--out", shared).code == 0
    you = pd.concat(map(pd.read_csv, (shared / "data").rglob("*you*.csv"))).sort_values("slot")
    each = you[["plays_PC", "plays_Console", "plays_Headset"]].fillna(-1).to_numpy().tolist()
    assert each == [[1, 0, 1], [1, 0, 0], [1, 0, 0], [-1, -1, -1]]
    codebook = pd.read_csv(shared / "codebook.csv").set_index("column")["meaning"]
    assert codebook["plays_Headset"] == "1 where “Headset” was ticked, else 0: On what"
    assert cli("analyze", shared, "--out", tmp_path / "again").code == 0
    again = pd.read_csv(next((tmp_path / "again").rglob("*shares.csv")))
    assert list(again["count"]) == [3, 0, 1]


def test_in_a_trial_shares_are_of_each_person_s_answers_and_a_check_names_a_column(tmp_path, cli):
    flow = RATE + f"  order: fixed\n  factors: {{n: [1, 2]}}\n  ask: {{items: [{{{PLAYS}}}]}}\n"
    path = write_protocol(tmp_path, flow, "analysis: [{kind: shares, part: p}]\n")
    sat = sitting(path, answers={1: ticking("12"), 2: ticking(["down", "space"])})
    assert [trial["result"]["response"] for trial in sat.of("trial")] == ["PC; Console", "PC"]
    assert not sat.of("rest")
    assert cli("analyze", tmp_path / "data", "--out", tmp_path / "out").code == 0
    shares = pd.read_csv(next((tmp_path / "out").rglob("*shares.csv")))
    assert list(shares["mean"]) == [1, 0.5, 0]

    flow += "  checks: [{n: 1, correct: {plays_Headset: 1, plays_PC: 0}}]\n"
    for attention in 0, 1:
        (folder := tmp_path / str(attention)).mkdir()
        sat = sitting(write_protocol(folder, f"{flow}  simulate: {{attention: {attention}}}\n"))
        assert [t["result"]["correct"] for t in sat.of("trial") if t.get("check")] == [attention]


@pytest.mark.parametrize(
    ("match", "passing"),
    [("exactly", ["13"]), ("all", ["13", "123"]), ("any", ["1", "13", "23", "123"])],
)
def test_screening(tmp_path, match, passing):
    item = f"{PLAYS}, correct: [PC, Headset], match: {match}, screen_out: true"
    path = write_protocol(tmp_path, f"- {{questionnaire: you, items: [{{{item}}}]}}", "slots: 5\n")
    ticks = "1", "2", "13", "23", "123"
    ended = {keys: sitting(path, f"p{keys}", answers={1: ticking(keys)}).ending for keys in ticks}
    assert ended == {keys: "finished" if keys in passing else "screened_out" for keys in ticks}


def replies(item, check=False, **declared):
    situation = Situation("you", 0, Simulate(spread=0, **declared), {}, check=check)
    return [Observer(1, person).answer(situation, item).value for person in range(600)]


@pytest.mark.parametrize("match", ["exactly", "all", "any"])
@pytest.mark.parametrize("correct", [["PC"], ["PC", "Headset"]])
def test_observers_pass_a_check_as_often_as_declared(match, correct):
    item = Choice(**FIELDS, correct=correct, match=match)
    answers = replies(item, check=True, attention=0.7)
    assert all(answers)
    assert sum(map(item.is_right, answers)) / 600 == pytest.approx(0.7, abs=0.06)


def test_observers_tick_each_option_with_its_declared_odds():
    answers = replies(Choice(**FIELDS, required=False), bias={"PC": 4, "Headset": 0})
    shares = [sum(option in one for one in answers) / 600 for option in FIELDS["options"]]
    assert shares == pytest.approx([0.8, 0.5, 0], abs=0.06)


def test_the_other_side_can_give_only_a_set_of_options():
    item = Choice(**FIELDS, correct="PC")
    assert question(item)["kind"] == "several" and "correct" not in question(item)
    assert value_of(item, [2, 0]) == ["PC", "Headset"]
    assert value_of(Choice(**FIELDS, required=False), []) is None
    for given in 0, "PC", None, [], [0, 0], [3], [-1]:
        with pytest.raises(Refused, match="`several`"):
            value_of(item, given)


@pytest.mark.parametrize(
    ("changed", "told"),
    [
        ({"several": False, "correct": ["PC"]}, "only one option can be right"),
        ({"correct": ["PC", "Phone"]}, "`Phone` is not one of the options"),
        ({"correct": []}, "names no option"),
        ({"match": "any"}, "nothing to judge"),
        ({"options": ["a;b", "c"]}, "has a `;`"),
        ({"options": ["rt_s", "c"]}, "`plays_rt_s`, which is taken"),
        ({"options": ["other", "c"]}, "`plays_other`, which is taken"),
    ],
)
def test_mistakes(changed, told):
    other = {"id": "plays_other", "type": "text", "prompt": "Which?"}
    with pytest.raises(ValidationError, match=told):
        TypeAdapter(QuestionnaireItems).validate_python([FIELDS | changed, other])


def test_it_cannot_be_asked_during_the_motion():
    with pytest.raises(ValidationError, match="cannot be asked during"):
        During(every_s=1, items=[FIELDS])
