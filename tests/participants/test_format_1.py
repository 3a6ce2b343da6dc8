"""A folder that the first release wrote. Never record it anew: every release must read this one."""

import csv
import json
import re
import shutil

import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.schedule import groups_of, trials
from support import ROOT
from support.lab import contents, states
from support.sitters import take_part

KEPT = ROOT / "tests/data/format-1"
FINISHED = ("sim01", "sim04")


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "data")


def lines(participant, event):
    text = (KEPT / "sessions/simulated" / participant / "journal.jsonl").read_text("utf-8")
    return [line for line in map(json.loads, text.splitlines()) if line["event"] == event]


def test_its_roster_and_registration_are_read(data, cli):
    assert states(data) == {
        "sim01": ("finished", 1),
        "sim02": ("excluded", 2),
        "sim03": ("withdrawn", None),
        "sim04": ("finished", 2),
        "sim05": ("ended", 3),
        "sim06": ("unfinished", 3),
    }
    assert [entry.changed for entry in DataFolder.open(data).registration()] == [[], ["analysis"]]
    shown = cli("status", data)
    assert re.search(r"^1 +4 +north +arm: standing; modes.sf: 2, 1$", shown.out, re.MULTILINE)
    assert shown.code == 0 and "cut short" in shown.err


@pytest.mark.parametrize("participant", FINISHED)
def test_its_schedules_and_poses_are_reproduced(data, cli, participant):
    folder = DataFolder.open(data)
    session = folder.session(participant)
    protocol = folder.version(session.protocol).load()
    recorded = {(line["part"], line["trial"]): line for line in lines(participant, "trial")}
    assert groups_of(protocol, session.slot) == session.groups
    for trial in trials(protocol, session.slot):
        line = recorded.pop((trial.part, trial.trial))
        assert line["seed"] == trial.seed
        assert all(level in (None, line["levels"][name]) for name, level in trial.levels.items())
    assert not recorded
    assert cli("replay", data, participant, "--verify").code == 0


def test_it_is_analysed_and_exported(data, cli, tmp_path):
    assert cli("analyze", data, "--out", tmp_path / "out").code == 0
    with (tmp_path / "out/trials.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            (r["participant"], r["part"], r["response"], r["rt_s"]) for r in csv.DictReader(file)
        ]
    expected = [(name, line) for name in FINISHED for line in lines(name, "trial")]
    assert {line["task"] for _, line in expected} == {
        "identify",
        "detect",
        "choose",
        "rate",
        "explore",
    }
    assert rows == [
        (name, line["part"], str(line["result"]["response"]), str(line["result"]["rt_s"] or ""))
        for name, line in expected
    ]
    assert cli("export", data, "--out", tmp_path / "shared").code == 0
    assert "SIMULATED" in (tmp_path / "shared/dataset_description.json").read_text("utf-8")


def test_it_is_merged_and_a_session_begun_in_it_can_be_finished(data, cli, tmp_path):
    assert cli("merge", data, "--into", tmp_path / "new").code == 0
    assert contents(tmp_path / "new/sessions") == contents(KEPT / "sessions")
    stored = DataFolder.open(data).current("simulated").path
    assert take_part(stored, data, "sim06", kind="simulated", resume=True) == "finished"
    assert DataFolder.open(data).session("sim06").quality.trials == 9


def test_the_manual_names_every_event_key_and_result_that_a_session_writes(data):
    stored = DataFolder.open(data).current("simulated").path
    take_part(stored, data, "sim06", kind="simulated", resume=True)
    names = set()
    for event in DataFolder.open(data).session("sim06").events():
        names |= {event["event"], *event, *event.get("result", ())}
        names |= {key for shown in event.get("presentations", ()) for key in shown}
    items = {name for name in names if name.startswith(("calm", "seen_"))}
    manual = (ROOT / "docs/data.md").read_text(encoding="utf-8")
    assert names - items - set(re.findall(r"`(\w+)`", manual)) == set()
