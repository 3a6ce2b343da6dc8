import pytest

from camstudy.participants.storage.folder import DataFolder
from support.lab import contents, sit, states, study

RULES = """\
exclusion:
  - {rule: catch, part: modes, where: {sf: 1}, min_correct: 0.5}
  - {rule: late_frames, max_share: 0.1}
  - {rule: too_fast, rt_s: 0.15, max_share: 0.5}
"""


def test_an_exclusion_keeps_the_data_frees_the_slot_and_can_be_undone(tmp_path, cli):
    small, data = study(tmp_path), tmp_path / "data"
    path = sit(data, small, "p1").path
    before = contents(path)
    assert "needs a reason" in cli("exclude", data, "p1").err
    assert "Slot 1 is free" in cli("exclude", data, "p1", "--reason", "fell asleep").out
    assert contents(path).items() >= before.items()
    assert "by hand: fell asleep" in cli("status", data).out
    assert sit(data, small, "p2").slot == 1
    undone = cli("exclude", data, "p1", "--undo")
    assert undone.code == 0 and "slot 1 is held by p1 and p2" in undone.err
    assert states(data) == {"p1": ("finished", 1), "p2": ("finished", 1)}
    assert "not excluded" in cli("exclude", data, "p1", "--undo").err
    assert "Did you mean `p1`" in cli("exclude", data, "P01", "--reason", "x").err


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ({"right": True, "late": 1, "rt_s": 0.15}, ""),
        ({"right": False}, "catch trials: 0 of 2 correct, under 50%"),
        ({"right": True, "late": 2}, "late frames: 8 of 40, over 10%"),
        ({"right": True, "rt_s": 0.1}, "trials answered in under 0.15 s: 4 of 4, over 50%"),
    ],
)
def test_the_rules_judge_a_session_as_it_finishes(tmp_path, how, reason):
    recorder = sit(tmp_path / "data", study(tmp_path, RULES), "p1", **how)
    session = DataFolder.open(tmp_path / "data").session("p1")
    assert (session.state, session.reason) == ("excluded" if reason else "finished", reason)
    assert session.holds_slot == (not reason) == (not recorder.notes)


def test_rules_added_later_apply_on_request_and_an_undoing_stands(tmp_path, cli):
    data = tmp_path / "data"
    sit(data, study(tmp_path), "p1", right=False)
    assert "no exclusion rules" in cli("exclude", data, "--rules").err
    sit(data, study(tmp_path, RULES), "p2", right=True)
    assert cli("exclude", data, "--rules").out.startswith("p1 is excluded: catch trials")
    cli("exclude", data, "p1", "--undo", "--reason", "the keys were swapped")
    assert "nobody" in cli("exclude", data, "--rules").out
    assert states(data)["p1"] == ("finished", 1)
