"""A journal line with a value of the wrong type is damage, named with its file and line."""

import json
import shutil

import pytest

from camstudy.participants.journals.event_values import FIELDS
from camstudy.participants.journals.events import TYPES
from camstudy.participants.journals.journal import encode, read_journal
from camstudy.participants.storage.folder import DataFolder
from support import ROOT

FORMAT_1 = ROOT / "tests" / "data" / "format-1"
JOURNAL = "sessions/simulated/sim01/journal.jsonl"
EVENTS = [json.loads(line) for line in (FORMAT_1 / JOURNAL).read_text("utf-8").splitlines()]
HUGE = 10**400


def last(name):
    return max(i for i, event in enumerate(EVENTS) if event["event"] == name)


def damage(tmp_path, event):
    return " ".join(map(str, read_journal(tmp_path / "j", encode(event)).damage))


def test_every_declared_field_has_a_type():
    assert {field for kind in TYPES.values() for field in kind.fields} - FIELDS.keys() == set()


@pytest.mark.parametrize("name", sorted({event["event"] for event in EVENTS}))
def test_each_field_refuses_another_type(tmp_path, name):
    event = EVENTS[last(name)]
    assert damage(tmp_path, event) == ""
    for field in event.keys() - {"event", "value"}:
        wrong = "x" if not isinstance(event[field], str | None) else 7
        for value in (wrong, [[1]], HUGE):
            assert f"j:1: this line is damaged: its `{field}" in damage(
                tmp_path, event | {field: value}
            )


def test_long_digits_in_an_answer_and_a_later_releases_keys_are_no_damage(tmp_path):
    answer = {"event": "answer", "questionnaire": "q", "item": "why", "value": "9" * 400}
    assert damage(tmp_path, answer) == ""
    assert damage(tmp_path, {"event": "finished", "groups": "x"}) == ""
    assert damage(tmp_path, {"event": "blink", "step": "x"}) == ""


@pytest.mark.parametrize(
    ("name", "change", "why"),
    [
        ("design", {"groups": "x"}, "`groups` is missing or of the wrong type"),
        ("slot", {"slot": HUGE}, "`slot` holds a number that is too large"),
        ("slot", {"slot": 10**15}, "`slot` is out of range"),
        ("trial", {"result": {"rt_s": HUGE}}, "`result` holds a number that is too large"),
        ("trial", {"presentations": [{"n_frames": "x"}]}, "`presentations.0.n_frames` is"),
        ("sitting", {"display": {"refresh_hz": 1e308}}, "`display.refresh_hz` is out of range"),
    ],
)
def test_commands_name_the_line_and_the_other_sessions_go_on(cli, tmp_path, name, change, why):
    data, index = shutil.copytree(FORMAT_1, tmp_path / "data"), last(name)
    changed = [event | change if i == index else event for i, event in enumerate(EVENTS)]
    (data / JOURNAL).write_bytes(b"".join(map(encode, changed)))
    message = f"journal.jsonl:{index + 1}: this line is damaged: its {why}"
    status = cli("status", data)
    assert message in status.err and "sim04" in status.out
    refused = cli("analyze", data, "--out", tmp_path / "out")
    assert refused.code == 1 and message in refused.err
    assert cli("exclude", data, "sim01", "--reason", "damaged").code == 0
    assert len(DataFolder.open(data).sessions()) == len(DataFolder.open(FORMAT_1).sessions())
