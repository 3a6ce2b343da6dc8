"""The list to pay by, and commands that are given a recruiter's ID."""

import os

import pytest

from camstudy.participants.counting.visits import outcome_of
from camstudy.participants.storage.folder import DataFolder
from support.lab import states, study
from support.online_records import Record


@pytest.fixture
def small(tmp_path):
    return study(tmp_path, "online: {exits: {finished: {code: DONE}, screened_out: {code: OUT}}}")


@pytest.fixture
def data(tmp_path, small):
    Record(tmp_path / "data", small, "5fa1").consent(1).add("finished")
    return tmp_path / "data"


@pytest.fixture
def pay(tmp_path):
    return tmp_path / "pay.csv"


def test_those_who_never_consented_are_counted_and_not_listed(data, small, pay, cli):
    idle = [Record(data, small, f"idle{n}") for n in range(3)]
    idle[0].add("stopped", reason="unsuitable_device")
    idle[1].add("consent", step=0, given=False).add("stopped", reason="refused")
    Record(data, small, "screened").add("stopped", reason="screened_out")
    Record(data, small, "unlucky").add("consent", step=0, given=True).add("stopped", reason="full")
    Record(data, small, "few").consent(2).add("stopped", reason="too_few_trials")
    shown = cli("status", data, "--pay", pay).out
    assert "3 only visited" in shown and not [one for one in idle if one.code in shown]
    rows = [line.split(",") for line in pay.read_text().splitlines()[1:]]
    assert {row[0]: row[2:4] for row in rows} == {
        "5fa1": ["finished", "DONE"],
        "screened": ["screened_out", "OUT"],
        "unlucky": ["full", ""],
        "few": ["too_few_trials", ""],
    }


def test_a_withdrawal_names_the_lists_that_hold_the_id(data, small, pay, tmp_path, cli):
    cli("status", data, "--pay", pay)
    Record(data, small, "later").consent(2)
    assert str(pay) not in cli("withdraw", data, "later", "--yes").out
    assert f"pay list {pay}" in cli("withdraw", data, "5fa1", "--yes").out


def test_the_list_is_private_and_replaces_only_another_such_list(data, pay, tmp_path, cli):
    assert cli("status", data, "--pay", pay).code == cli("status", data, "--pay", pay).code == 0
    assert os.name != "posix" or pay.stat().st_mode & 0o077 == 0
    pay.write_text(pay.read_text().replace(",note", ",note,paid on"))
    for kept in (pay, tmp_path / "protocol.yaml", data / "camstudy.json"):
        before = kept.read_bytes()
        assert "is not a list to pay by" in cli("status", data, "--pay", kept).err
        assert kept.read_bytes() == before


def test_going_on_in_another_browser_is_noted(data, small, pay, cli):
    Record(data, small, "moved").consent(2).add("sitting", resumed=True, silent_s=200.0)
    assert cli("status", data, "--pay", pay).out.count("went on in another browser") == 1
    assert pay.read_text().count("went on in another browser") == 1


def test_exclude_takes_the_recruiter_s_id(data, small, cli):
    (code,) = states(data)
    assert f"{code} is excluded" in cli("exclude", data, "5fa1", "--reason", "a bot").out
    assert states(data) == {code: ("excluded", 1)}
    assert cli("exclude", data, "5fa1", "--undo").code == 0
    twin = Record(data.with_name("other"), small, "5fa1").consent(2)
    cli("merge", data.with_name("other"), "--into", data)
    assert twin.code in cli("exclude", data, "5fa1", "--reason", "a bot").err
    assert states(data) == {code: ("finished", 1), twin.code: ("unfinished", 2)}


def test_a_crash_between_the_rules_and_the_last_line_strands_nobody(data, small):
    record = Record(data, small, "cut").consent(2)
    decision = '{"event":"excluded","number":1,"by":"%s","reason":"checks"}\n'
    for by, outcome in (("rule", None), ("hand", "unavailable")):
        record.journal.with_name("decisions.jsonl").write_text(decision % by)
        assert outcome_of(DataFolder.open(data).session(record.code)) == outcome
