"""A trial that is stopped between its questions, and the stop key on a still page."""

import pytest

from camstudy.participants.storage.folder import DataFolder
from support.sessions import PART, sitting, write_protocol

PAIR = """\
- part: main
  task: choose
  scene: museum
  camera: {kind: linear, speed_m_s: $speed}
  until: {time_s: 0.5}
  on_void: drop
  factors: {speed: {levels: [1, 2], paired: true}}
  sample: 1
  ask: {layout: side_by_side, loop: true, criteria: {calm: Calmer, near: Nearer, far: Farther}}
"""
RATE = PART.replace("identify", "rate").replace("[1, 2, 3]}\n", "[1]}\n").split("  ask")[0]
RATE += "  ask: {items: [{id: a, prompt: A}, {id: b, prompt: B}]}\n"
CLOSE = [(0.1, "", "close")]


def files(path):
    return sorted(f"frames/{one.name}" for one in path.parent.glob("data/sessions/*/*/frames/*"))


@pytest.mark.parametrize("stop", [CLOSE, [(0.1, "escape")]])
def test_confirmed_criteria_are_kept_with_the_showing_that_they_were_about(tmp_path, stop):
    path = write_protocol(tmp_path, PAIR)
    first = [(0.5, "1"), (0.75, "2"), (1.25, "enter")]
    before = sitting(
        path, answers={1: first, 2: stop}, during={(1, 3): [("key", "1")]}, on_quit="2"
    )
    between = sitting(path, resume=True, answers={1: [(0.1, "1"), (0.2, "enter")], 2: CLOSE})
    after = sitting(path, resume=True, answers={1: [(0.1, "2"), (0.2, "enter")]})
    assert [between.person.saw(text) for text in ("Calmer", "are kept")] == [0, 1]
    assert (after.person.asked, after.person.shown, after.of("void")) == (1, 1, [])
    (trial,), (shown,) = after.of("trial"), before.of("trial_shown")
    result = trial["result"]
    assert [result[f"{name}_chose_first"] for name in ("calm", "near", "far")] == [0, 1, 0]
    own = [result[name] for name in ("rt_s", "confirm_s", "changes", "early_presses", "loops")]
    assert own == pytest.approx([0.5, 1.25, 1, 1, 4], abs=0.02)
    assert (trial["attempt"], trial["exposure"], trial["resumptions"]) == (1, 3, 2)
    assert (trial["presentations"], trial["keys"]) == (shown["presentations"], shown["keys"])
    assert files(path) == [one["frames"] for one in trial["presentations"]]
    session = DataFolder.open(tmp_path / "data").session("p1")
    assert (session.state, session.damage, session.notes) == ("finished", None, [])


def test_a_trial_that_was_resumed_replays_and_exports_without_its_typed_text(tmp_path, cli):
    path = write_protocol(tmp_path, RATE.replace("prompt: A}", "prompt: A, type: text}"))
    sitting(path, answers={1: [(1, "Secret", "text"), (2, "tab"), (3, "enter")], 2: CLOSE})
    assert sitting(path, resume=True).of("trial")[0]["result"]["a"] == "Secret"
    assert cli("replay", tmp_path / "data", "p1", "--verify").code == 0
    assert cli("export", tmp_path / "data", "--out", tmp_path / "out").code == 0
    (journal,) = (tmp_path / "out").rglob("journal.jsonl")
    assert "trial_shown" in journal.read_text("utf-8")
    assert "Secret" not in journal.read_text("utf-8")


def test_an_interruption_of_the_second_showing_loses_nothing(tmp_path):
    path = write_protocol(tmp_path, RATE + "  on_void: drop\n")
    sitting(path, answers={1: [(1, "5"), (2, "enter")], 2: CLOSE})
    sat = sitting(path, resume=True, during={(1, 3): [("focus_lost", "")]})
    assert (sat.person.shown, sat.person.asked, sat.of("void")) == (2, 1, [])
    (trial,) = sat.of("trial")
    assert (trial["result"]["a"], trial["exposure"], trial["resumptions"]) == (5, 3, 2)


@pytest.mark.parametrize(
    ("flow", "closed_at"),
    [(RATE, 1), (RATE.replace("linear, speed_m_s", "gait, drive: throttle, speed_factor"), 2)],
)
def test_a_trial_starts_over_if_nothing_is_answered_or_it_was_driven(tmp_path, flow, closed_at):
    path = write_protocol(tmp_path, flow)
    sitting(path, answers={closed_at: CLOSE})
    sat = sitting(path, resume=True)
    assert (sat.person.asked, [void["reason"] for void in sat.of("void")]) == (2, ["stopped"])
    assert "resumptions" not in sat.of("trial")[0]


@pytest.mark.parametrize(
    ("on_quit", "ending"), [("1", "finished"), ("2", "escape"), ("3", "stop_key")]
)
def test_the_stop_key_asks_first_on_a_still_page(tmp_path, on_quit, ending):
    answers = {1: [(1, "end"), (5, "3"), (6, "enter")]}
    sat = sitting(write_protocol(tmp_path, RATE), answers=answers, on_quit=on_quit)
    assert (sat.ending, sat.person.saw("Stop the session?")) == (ending, 1)


def test_a_second_press_of_the_stop_key_takes_the_first_back(tmp_path):
    answers = {1: [(1, "end"), (1.2, "end"), (5, "3"), (6, "enter")]}
    assert sitting(write_protocol(tmp_path, RATE), answers=answers).ending == "finished"


def test_the_stop_key_acts_at_once_under_looping_clips(tmp_path):
    sat = sitting(write_protocol(tmp_path, PAIR), answers={2: [(0.2, "end")]})
    assert (sat.ending, sat.person.saw("Stop the session?")) == ("stop_key", 0)
    (void,) = sat.of("void")
    assert files(tmp_path / "protocol.yaml") == [one["frames"] for one in void["presentations"]]
