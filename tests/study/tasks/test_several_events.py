"""A press answers the latest event before it, and every condition has as long to answer."""

import json

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.participants.storage.folder import DataFolder
from support.sessions import Person, sitting, write_protocol

FLOW = """\
- part: main
  task: detect
  scene: corridor
  camera: {kind: recorded, file: path.csv, marks_s: [0.5, 1, 1.5]}
  ask: {signal: true, after_s: 0.5}
"""
PATH = "t_s,x_m,y_m,z_m,heading_deg,pitch_deg,roll_deg\n0,0,0,1,0,0,0\n2,2,0,1,0,0,0\n"


class Scripted(Person):
    def draw(self, shown, overlay):
        self._press = None
        return super().draw(shown, overlay)


def pressing(folder, *frames):
    (folder / "path.csv").write_text(PATH, "utf-8")
    during = {(1, frame): [("key", "enter")] for frame in frames}
    return sitting(write_protocol(folder, FLOW), hardware=Scripted, during=during)


@pytest.mark.parametrize(
    ("frames", "response", "rt_s", "answered"),
    [([105], 0, None, 1), ([45, 105], 1, 0.25, 2), ([10], 0, None, 0)],
)
def test_a_press_after_a_later_event_is_no_hit_on_the_first(
    tmp_path, frames, response, rt_s, answered
):
    (trial,) = pressing(tmp_path, *frames).of("trial")
    expected = {"response": response, "correct": response, "rt_s": rt_s, "window_s": 0.5}
    expected |= {"events": 3, "events_answered": answered}
    assert {name: trial["result"][name] for name in expected} == pytest.approx(expected, abs=0.02)


def test_a_record_that_knows_only_the_first_event_is_scored_from_its_frames(tmp_path):
    pressing(tmp_path, 105)
    journal = DataFolder.open(tmp_path / "data").session("p1").path / "journal.jsonl"
    events = [json.loads(line) for line in journal.read_text("utf-8").splitlines()]
    (result,) = (event["result"] for event in events if event["event"] == "trial")
    del result["events"], result["events_answered"]
    result |= {"response": 1, "correct": 1, "rt_s": result["presses_s"][0], "window_s": 2.0}
    journal.write_text("".join(json.dumps(event) + "\n" for event in events), "utf-8")
    (trial,) = camstudy.open_data(tmp_path / "data").trials.to_dict("records")
    assert (trial["response"], trial["correct"], trial["events_answered"]) == (0, 0, 1)
    assert (pd.isna(trial["rt_s"]), trial["window_s"]) == (True, pytest.approx(0.5, abs=0.02))


def guessers(**columns):
    table = pd.DataFrame({"participant": np.repeat(range(12), 60), "expected": [1, 0] * 360})
    table = table.assign(**{name: pair * 360 for name, pair in columns.items()})
    return table, np.random.default_rng(1)


def test_a_longer_time_to_answer_does_not_make_guessers_sensitive():
    table, rng = guessers(window_s=[4.0, 1.0])
    table["rt_s"] = pd.Series(rng.exponential(3, len(table))).where(lambda x: x < table.window_s)
    table["response"] = table["rt_s"].notna() * 1
    fair, unfair = (camstudy.stats("detection", table, equal_windows=x) for x in (True, False))
    assert unfair.tables[0].rows[0]["d_prime"] > 1
    assert abs(fair.tables[0].rows[0]["d_prime"]) < 0.2
    assert "only presses within 1 s" in fair.methods[0]


def test_a_window_does_not_hide_the_false_alarms_of_trials_without_an_event():
    table, rng = guessers(event_s=[3.0, np.nan], window_s=[3.0, 6.0])
    table["response"] = rng.integers(0, 2, len(table))
    pressed_s = 3 + rng.uniform(0.2, 1, len(table))
    table["rt_s"] = (pressed_s - table["event_s"].fillna(0)).where(table["response"] == 1)
    (row,) = camstudy.stats("detection", table, window_s=1.5).tables[0].rows
    assert abs(row["d_prime"]) < 0.2
