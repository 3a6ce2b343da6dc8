"""Online sessions in the roster, the report and the tables."""

import pytest

import camstudy
from camstudy.participants.recording.recorder import open_session
from camstudy.participants.storage.recruits import Recruits
from support import lab

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def visit(data, snapshot, code, *more):
    """Begin an online session with one trial, and add these events."""
    with open_session(data, snapshot, code, "real", extra={"stage": "web"}):
        pass
    lab.sit(data, snapshot, code, count=1, end=None, resume=True, late=1)
    with open_session(data, snapshot, code, "real", resume=True) as recorder:
        for name, fields in more:
            recorder.append(name, **fields)


def test_lapsed_slots_late_returners_and_dropped_frames_are_told(tmp_path, cli):
    data, snapshot = tmp_path / "data", lab.study(tmp_path)
    visit(data, snapshot, "late", ("lapsed", {}))
    visit(data, snapshot, "gone", ("lapsed", {}))
    visit(data, snapshot, "next", ("finished", {}))
    visit(data, snapshot, "sick", ("stopped", {"reason": "sickness", "analysed": True}))
    lab.sit(data, snapshot, "late", count=0, resume=True)
    status = cli("status", data)
    report = camstudy.analyze(data, tmp_path / "report").read_text("utf-8")
    for text in (status.out + status.err, report):
        for words in ("finished late", "fell silent, and the slot lapsed", "felt sick", "10.00"):
            assert words in text
        assert "it had lapsed, and both are kept" in text
    assert "2 participants left or fell silent, and their slot lapsed." in report
    assert "late came back after that and finished" in report


@pytest.mark.parametrize(("own", "values"), [("", {"web"}), ("groups: {stage: [a, b]}", {"a"})])
def test_a_study_s_own_stage_column_wins(tmp_path, own, values):
    visit(tmp_path / "data", lab.study(tmp_path, own), "one", ("finished", {}))
    assert set(camstudy.open_data(tmp_path / "data").trials.stage) == values


def test_an_id_that_could_mean_two_people_erases_nobody_unasked(tmp_path, cli):
    data, snapshot = tmp_path / "data", lab.study(tmp_path)
    lab.sit(data, snapshot, "p01")
    visit(data, snapshot, code := Recruits(data).add("p01"), ("finished", {}))
    assert code in cli("withdraw", data, "p01", "--yes").err
    assert cli("withdraw", data, code, "--yes").code == 0
    assert lab.states(data) == {"p01": ("finished", 1), code: ("withdrawn", None)}
    assert not Recruits(data).ids
