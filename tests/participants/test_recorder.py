import errno
import json
import os
import shutil

import pytest

from camstudy.core.errors import UserError
from camstudy.participants.recording.recorder import open_session
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.schedule import trials
from support.lab import answer, contents, sit, snapshot_of, states, study


@pytest.fixture
def small(tmp_path):
    return study(tmp_path / "study")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def test_a_session_is_read_back_as_it_was_written(data, small):
    written = sit(data, small, "NA", late=2)
    (session,) = DataFolder.open(data).sessions()
    assert (session.participant, session.kind, session.slot) == ("NA", "real", 1)
    assert (session.state, session.protocol) == ("finished", small.hash)
    assert session.events() == written.events
    assert (session.quality.trials, session.quality.late_frames) == (4, 8)
    assert session.frames("frames/modes-1.parquet")["t_s"].tolist() == [0.0, 0.1]
    assert not [name for name in contents(data) if "reserve" in name]


def test_frames_keep_every_bit_and_are_never_overwritten(data, small):
    with open_session(data, small, "p1", "real") as recorder:
        first = recorder.write_frames("a", {"x": [0.1 + 0.2, 1e-320], "odd": [1, "two"]})
        second = recorder.write_frames("a", {"x": [5.0]})
    session = DataFolder.open(data).session("p1")
    assert session.frames(first).to_dict("list") == {"x": [0.1 + 0.2, 1e-320], "odd": ["1", "two"]}
    assert session.frames(second, ["x", "absent"]).to_dict("list") == {"x": [5.0]}
    (session.path / first).write_bytes((session.path / first).read_bytes()[:-9])
    with pytest.raises(UserError, match="frames file is damaged"):
        session.frames(first)
    with pytest.raises(UserError, match="leads out of its folder"):
        session.frames("../p2/frames/a.parquet")


@pytest.mark.parametrize(
    "bad",
    ["", "../x", "a/b", "a\\b", ".", "p 1", "p1\n", "-p", "é", "x" * 41, "CON", "nul", "com1"],
)
def test_an_id_that_is_no_safe_name_is_refused(data, small, bad):
    with pytest.raises(UserError, match="cannot be a participant ID"):
        sit(data, small, bad)
    assert not data.exists()


@pytest.mark.parametrize(
    ("first", "second"), [("007", "7"), ("p01", "P01"), ("p01", "p1"), ("p-1", "p_01"), ("a", "a")]
)
@pytest.mark.parametrize("kind", ["real", "pilot"])
def test_an_id_in_use_or_like_one_is_refused(data, small, first, second, kind):
    sit(data, small, first, count=1, end="escape")
    before = contents(data)
    with pytest.raises(UserError, match=r"looks too much like|has already begun"):
        sit(data, small, second, kind)
    assert contents(data) == before


def test_ids_that_differ_in_their_numbers_are_distinct(data, small):
    for name in ("p1-1", "p11", "p110", "p10"):
        sit(data, small, name, count=0, end=None)
    assert len(states(data)) == 4


@pytest.mark.parametrize("resume", [False, True])
def test_a_session_that_died_before_anybody_did_anything_does_not_block_its_id(data, small, resume):
    with open_session(data, small, "p1", "real") as recorder:
        recorder.take_slot()
    (data / "sessions/real/p2").mkdir()
    (data / "sessions/real/p2/journal.jsonl").write_text('{"event":"sess')
    sit(data, small, "p1", resume=resume)
    sit(data, small, "p2", resume=resume)
    assert states(data) == {"p1": ("finished", 1), "p2": ("finished", 2)}


def test_resuming_keeps_the_slot_and_sets_a_torn_line_aside(data, small):
    path = sit(data, small, "p1", count=2, end=None).path / "journal.jsonl"
    sit(data, small, "p2")
    path.write_bytes(path.read_bytes() + b'{"event":"trial","ti')
    assert "cut short" in DataFolder.open(data).session("p1").notes[0]
    resumed = sit(data, small, "p1", resume=True)
    assert "cut short" in resumed.notes[0]
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert [line["trial"] for line in lines if line["event"] == "trial"] == [1, 2, 3, 4]
    assert states(data)["p1"] == ("finished", 1)


@pytest.mark.parametrize(
    ("end", "why"), [("finished", "finished"), ("refused", "refused"), ("sickness", "sickness")]
)
def test_a_session_that_is_over_cannot_be_resumed(data, small, end, why):
    sit(data, small, "p1", end=end)
    with pytest.raises(UserError, match=why):
        sit(data, small, "p1", resume=True)


def test_resuming_needs_the_same_protocol_and_names_the_stored_one(data, small, tmp_path):
    sit(data, small, "p1", count=1, end="escape")
    with pytest.raises(UserError, match="protocol has changed") as refusal:
        sit(data, study(tmp_path / "study", "seed: 9\n"), "p1", resume=True)
    with pytest.raises(UserError, match="is a real session"):
        sit(data, small, "p1", "pilot", resume=True)
    with pytest.raises(UserError, match="no participant `p9`"):
        sit(data, small, "p9", resume=True)
    stored = DataFolder.open(data).version(small.hash).path
    assert str(stored) in refusal.value.remedy
    sit(data, snapshot_of(stored), "p1", resume=True)


def test_a_changed_protocol_is_warned_of_and_becomes_the_one_in_force(data, small, tmp_path):
    sit(data, small, "p1")
    changed = study(tmp_path / "study", slots=6)
    assert "has changed since `p1` took" in sit(data, changed, "p2").notes[0]
    assert DataFolder.open(data).current("real").load().slots == 6


def test_a_running_session_cannot_be_opened_or_changed_again(data, small, cli):
    with open_session(data, small, "p1", "real"):
        with pytest.raises(UserError, match="in a session right now"):
            sit(data, small, "p1", resume=True)
        assert "in a session right now" in cli("withdraw", data, "p1", "--yes").err


def test_a_folder_holds_one_study(data, small, tmp_path):
    sit(data, small, "p1")
    small.protocol.path.write_text(small.protocol.path.read_text().replace("small", "other"))
    with pytest.raises(UserError, match="holds the study `small`, not `other`"):
        sit(data, snapshot_of(small.protocol.path), "p2")


@pytest.mark.parametrize("name", ["camstudy.json", "sessions/real/p1/journal.jsonl"])
def test_a_newer_format_is_refused(data, small, cli, name):
    sit(data, small, "p1")
    text = (data / name).read_text().replace('"format":1', '"format":2')
    (data / name).write_text(text.replace('"format": 1', '"format": 2'))
    result = cli("status", data)
    assert result.code == 1
    assert "data format 2" in result.err and "Install a newer camstudy" in result.err


def test_events_and_keys_that_a_later_release_adds_are_passed_over(data, small):
    with open_session(data, small, "p1", "real") as recorder:
        path = recorder.path / "journal.jsonl"
    later = b',"novelty":1}\n{"event":"gaze","x":1}\n{"event":"finished","novelty":2}\n'
    path.write_bytes(path.read_bytes().removesuffix(b"}\n") + later)
    assert states(data) == {"p1": ("finished", None)}


def test_damage_stops_the_analysis_but_not_the_next_participant(data, small, cli):
    path = sit(data, small, "p1").path / "journal.jsonl"
    path.write_bytes(path.read_bytes().replace(b'"design"', b'"design'))
    with pytest.raises(UserError, match=r"journal.jsonl:5: this line is damaged"):
        states(data)
    second = sit(data, small, "p2")
    assert second.slot == 2 and "journal.jsonl:5" in second.notes[0]
    shown = cli("status", data)
    assert shown.code == 1 and "damaged" in shown.out and "journal.jsonl:5" in shown.err
    cli("exclude", data, "p1", "--reason", "disk fault")
    assert states(data) == {"p1": ("excluded", 1), "p2": ("finished", 2)}


def test_a_trial_whose_line_was_taken_out_is_missed(data, small, cli):
    path = sit(data, small, "p1").path / "journal.jsonl"
    assert not cli("status", data).err
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(line for line in lines if b'"order":2' not in line))
    assert "trial 2 of `modes` has a start and no end" in cli("status", data).err


def test_a_journal_emptied_by_a_failed_copy_is_not_taken_for_a_session_never_begun(data, small):
    (sit(data, small, "p1").path / "journal.jsonl").write_text("")
    with pytest.raises(UserError, match="journal is empty or missing"):
        states(data)
    with pytest.raises(UserError, match="already begun"):
        sit(data, small, "p1")


@pytest.mark.parametrize("copy", ["real/p1 - Copy", "pilot/p9"])
def test_a_session_copied_by_hand_is_not_counted_twice(data, small, copy):
    shutil.copytree(sit(data, small, "p1").path, data / "sessions" / copy)
    with pytest.raises(UserError, match=r"same session as|among the pilot"):
        states(data)


class Disk:
    """Refuses writes to the data folder once it holds more than `size` bytes."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.size, fsync = folder, None, os.fsync

        def checked(handle):
            if self.size is not None and self.used() > self.size:
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(handle)

        monkeypatch.setattr(os, "fsync", checked)

    def used(self):
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("megabytes", [0, 9])
def test_an_answer_given_as_the_disk_fills_is_kept(data, small, monkeypatch, megabytes):
    disk = Disk(data, monkeypatch)
    with open_session(data, small, "p1", "real") as recorder:
        first, second, *_ = trials(small.protocol, recorder.take_slot())
        recorder.append("trial_started", trial=first.trial)
        disk.size = disk.used()
        frames = recorder.write_frames("a", {"noise": [os.urandom(megabytes * 10**6)]})
        recorder.append("trial", part="modes", trial=1, result={"response": "walk"})
        with pytest.raises(UserError, match="No space left"):
            answer(recorder, second)
        recorder.append("stopped", reason="error")
    assert (frames is None) == (megabytes == 9) == bool(recorder.notes)
    with pytest.raises(UserError, match="9 MB free"):
        sit(data, small, "p1", resume=True)
    disk.size = None
    events = sit(data, small, "p1", resume=True).events
    assert [event["trial"] for event in events if event["event"] == "trial"] == [1, 2, 3, 4]


def test_a_slip_in_the_name_of_the_data_folder_is_pointed_out(tmp_path):
    small = study(tmp_path, "stations: [north, south]\n")
    sit(tmp_path / "data", small, "p1", station="north")
    assert not sit(tmp_path / "south", small, "p2", station="south").notes
    (note,) = sit(tmp_path / "dtaa", small, "p3", station="north").notes
    assert f"{tmp_path / 'data'} holds sessions of this study" in note
    with pytest.raises(UserError, match="among the records"):
        sit(tmp_path / "data/sessions/real", small, "p4", station="north")
