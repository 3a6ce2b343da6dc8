import json
import re
from pathlib import Path

import pytest

from camstudy.participants.journals import events
from camstudy.participants.journals.events import TYPES, EventType, undeclared
from camstudy.participants.journals.journal import read_journal
from camstudy.participants.recording.recorder import open_session
from camstudy.participants.storage.folder import DataFolder
from support.lab import holding, sit, study

TESTS = Path(__file__).parents[1]


@pytest.fixture
def small(tmp_path):
    return study(tmp_path / "study")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def blink():
    class BlinkEvent(EventType, name="blink"):
        kept, dropped = ("step",), ("video_path",)
        anonymised = {"eye": lambda value, event, typed: value[0]}  # noqa: RUF012

    yield BlinkEvent
    del TYPES["blink"]


@pytest.mark.parametrize(
    ("name", "named"), [("gaze", "the event `gaze`"), ("rest", "the key `x` of `rest`")]
)
def test_what_is_not_declared_cannot_be_written(data, small, name, named):
    with open_session(data, small, "p1", "real") as recorder:
        before = (recorder.path / "journal.jsonl").read_bytes()
        with pytest.raises(ValueError, match=named):
            recorder.append(name, x=1)
    assert (recorder.path / "journal.jsonl").read_bytes() == before


def test_a_name_or_a_field_cannot_be_declared_twice():
    with pytest.raises(TypeError, match="declared twice"):
        type("Again", (EventType,), {}, name="trial")
    with pytest.raises(TypeError, match="declared twice"):
        type("Both", (EventType,), {"kept": ("time",)}, name="both")
    assert TYPES["trial"] is events.TrialEvent and "both" not in TYPES


def test_one_class_is_enough_to_record_and_export_an_event(data, small, blink, cli, tmp_path):
    sit(data, small, "p1", end=None)
    with open_session(data, small, "p1", "real", resume=True) as recorder:
        recorder.append(blink.name, step=3, eye="left", video_path="anna.mp4")
        recorder.append("finished")
    result = cli("export", data, "--out", tmp_path / "out")
    assert result.code == 0 and "does not know" not in result.err
    (session,) = DataFolder.open(tmp_path / "out").sessions()
    assert blink.among(session.events()) == [{"event": "blink", "step": 3, "eye": "l"}]


def test_what_a_later_release_wrote_is_kept_and_named(data, small, cli, tmp_path):
    path = sit(data, small, "p1").path / "journal.jsonl"
    later = path.read_bytes().replace(b'"event":"trial",', b'"event":"trial","pupil":"private",')
    later += b'{"event":"gaze","x":"private"}\n'
    path.write_bytes(later)
    (session,) = DataFolder.open(data).sessions()
    assert session.events() == [json.loads(line) for line in later.splitlines()]
    for command in (["status", data], ["export", data, "--out", tmp_path / "out"]):
        result = cli(*command)
        assert result.code == 0
        assert result.err.count("the key `pupil` of `trial`, the event `gaze`") == 1
    assert not holding(tmp_path / "out", '"private"') and holding(data, '"private"')
    assert cli("merge", data, "--into", tmp_path / "all").code == 0
    assert (tmp_path / "all" / path.relative_to(data)).read_bytes() == later == path.read_bytes()


def test_everything_that_the_release_wrote_is_declared():
    paths = list((TESTS / "data" / "format-1").rglob("*.jsonl"))
    recorded = [event for path in paths for event in read_journal(path).whole()]
    assert recorded and not [name for event in recorded for name in undeclared(event)]


def test_the_manual_has_every_event_of_a_journal():
    manual = (TESTS.parent / "docs" / "data.md").read_text(encoding="utf-8")
    elsewhere = (events.ExcludedEvent, events.FrozenEvent, events.ReportEvent, events.ExportIdEvent)
    declared = {name for name, kind in TYPES.items() if not issubclass(kind, elsewhere)}
    assert declared <= set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE))
