"""Markers and poses. Only `support.lsl_recorder` may start the real library."""

import json
import sys
from contextlib import closing

import numpy as np
import pytest

import camstudy
from camstudy.participants.recording.recorder import open_session
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.stage import run_on_hardware
from camstudy.study.session.markers import Markers
from support.desktop import Desktop
from support.lsl_recorder import ENGINE_PORT, recorded
from support.sessions import Person, write_protocol

HEAD = "markers: lsl\ndisplay: {quality: low}\n"
WALKS = """
- part: walk
  task: identify
  scene: corridor
  camera: {kind: gait, weight_kg: $kg, change: {mode: run, after_m: 0.1}}
  until: {time_s: 1.2}
  order: fixed
  fixation_s: 0.1
  factors: {kg: [50, 90]}
  ask: {prompt: Which, options: [light, heavy]}
"""
IN_ENGINE = """
- {part: p, task: detect, scene: external, factors: {fog: [2]}, ask: {signal: true}}
- {questionnaire: q, items: [{id: ease, prompt: Ease}]}
"""
TYPED = """
- part: p
  task: rate
  scene: ball
  until: {time_s: 0.1}
  ask: {items: [{id: why, type: text, prompt: Why}, {id: ease, prompt: Ease}]}
- {questionnaire: q, items: [{id: more, type: text, prompt: More}]}
"""


def journal(folder, kind):
    (path,) = (folder / "data").rglob("journal.jsonl")
    return [event for event in map(json.loads, path.open()) if event["event"] == kind]


def test_a_real_inlet_gets_every_marker_in_order_at_the_journal_s_times(tmp_path):
    with closing(Desktop()) as desktop:
        got = recorded(write_protocol(tmp_path, WALKS, HEAD), DISPLAY=desktop.display)
    assert got["code"] == 0 and "Traceback" not in got["err"]
    markers = [(marker, t_s) for marker, t_s, _ in got["markers"]]
    each = [
        "trial_started",
        "onset",
        "mark",
        "offset",
        "question",
        "response",
        "confirmed",
        "trial",
    ]
    names = [marker["event"] for marker, _ in markers if marker["event"] != "cue"]
    assert names == ["design", *each, *each, "finished"]

    def of(event):
        return [(marker, t_s) for marker, t_s in markers if marker["event"] == event]

    def times(event):
        return np.array([t_s for _, t_s in of(event)]) - offset_s

    # The stamps are on LSL's clock: none is from the future, and the promptest came at once.
    assert 0 < min(arrived_s - t_s for _, t_s, arrived_s in got["poses"]) < 0.05
    trials, records = journal(tmp_path, "trial"), camstudy.open_data(tmp_path / "data")
    shown = [trial["presentations"][0] for trial in trials]
    offset_s, within = of("onset")[0][1] - shown[0]["onset_s"], {"abs": 1e-3, "rel": 0}
    onsets_s = np.array([one["onset_s"] for one in shown])
    ends_s = onsets_s + [one["duration_s"] for one in shown]
    assert times("onset") == pytest.approx(onsets_s, **within)
    assert times("offset") == pytest.approx(ends_s, **within)
    for event, key in ("response", "2"), ("confirmed", "enter"):
        pressed_s = [next(k["t_s"] for k in one["keys"] if k["name"] == key) for one in trials]
        assert times(event) == pytest.approx(onsets_s + pressed_s, **within)
    frames = [records.frames("p1", part="walk", trial=n) for n in (1, 2)]
    changes_s = [one.flip_s[one.marks > 0].iloc[0] for one in frames]
    assert times("mark") == pytest.approx(onsets_s + changes_s, **within)
    flips_s = np.concatenate([t + one.flip_s for t, one in zip(onsets_s, frames, strict=True)])
    assert [t_s - offset_s for _, t_s, _ in got["poses"]] == pytest.approx(flips_s, **within)
    poses = np.concatenate([one[got["channels"][:-1]] for one in frames])
    assert [pose[:-1] for pose, *_ in got["poses"]] == poses.tolist()
    assert [marker["levels"] for marker, _ in of("trial_started")] == [{"kg": 50}, {"kg": 90}]
    assert [marker["result"] for marker, _ in of("trial")] == [one["result"] for one in trials]
    steps = sum(marker["name"] == "heel" for marker, _ in of("cue"))
    assert steps == records.trials.steps_taken.sum()
    assert journal(tmp_path, "sitting")[0]["display"]["markers"] == {"recorder": True}


def test_an_engine_s_frames_and_events_reach_a_real_inlet(tmp_path):
    got = recorded(write_protocol(tmp_path, IN_ENGINE, HEAD), "--engine", ENGINE_PORT)
    markers = {marker["event"]: (marker, t_s) for marker, t_s, _ in got["markers"]}
    order = ["design", "trial_started", "onset", "mark", "offset", "press", "trial"]
    order += ["question", "response", "confirmed", "answer"]
    assert (list(markers)[: len(order)], got["code"]) == (order, 0)
    asked_s = [markers[name][1] - markers["question"][1] for name in ("response", "confirmed")]
    assert asked_s == pytest.approx([0.25, 0.75], abs=1e-6)
    assert (markers["confirmed"][0]["item"], markers["confirmed"][0]["value"]) == ("ease", 4)
    onset, onset_s = markers["onset"]
    assert onset["t_s"] == journal(tmp_path, "trial")[0]["presentations"][0]["marker_zero_s"]
    assert markers["mark"][0]["names"] == ["flash"]
    later_s = [markers[name][1] - onset_s for name in ("mark", "press", "offset")]
    assert later_s == pytest.approx([0.2, 0.45, 0.5], abs=1e-6)
    path = [(pose[1], t_s - onset_s) for pose, t_s, _ in got["poses"]]
    assert np.array(path) == pytest.approx(np.array([(n, n / 10) for n in range(5)]), abs=1e-6)


def test_a_session_can_be_told_to_go_on_without_a_recorder(tmp_path):
    path = write_protocol(tmp_path, IN_ENGINE, HEAD)
    assert recorded(path, "--engine", ENGINE_PORT, "--no-recorder")["code"] == 0
    assert journal(tmp_path, "sitting")[0]["display"]["markers"] == {"recorder": False}


TYPING = [(1, "private", "text"), (1.5, "tab"), (2, "enter")]


@pytest.mark.parametrize(
    "sittings", [[{1: TYPING, 3: TYPING}], [{1: TYPING, 2: [(1, "", "close")]}, {2: TYPING}]]
)
def test_typed_text_is_in_the_journal_and_in_no_marker(tmp_path, sittings):
    path, data, sent = write_protocol(tmp_path, TYPED, HEAD), tmp_path / "data", []
    for answers in sittings:
        with (
            open_study(path) as study,
            open_session(data, study.snapshot, "p1", "real", resume=data.exists()) as recorder,
        ):
            person = Person(study.lens, answers=answers)
            markers = Markers(lambda text, _: sent.append(text), lambda *_: None, person.now, True)
            run_on_hardware(study, recorder, person, markers=markers)
    result = journal(tmp_path, "trial")[0]["result"]
    assert result["why"] == journal(tmp_path, "answer")[0]["value"] == "private"
    assert "private" not in str(sent)
    assert result | {"why": None, "response": None} in [
        json.loads(text).get("result") for text in sent
    ]


def test_without_pylsl_only_running_is_refused(tmp_path, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pylsl", None)
    path = write_protocol(tmp_path, "- instructions: Hello", HEAD)
    ran = cli("run", path, "--participant", "p1", "--data", tmp_path / "data")
    assert ran.code == 1 and "pip install pylsl" in ran.err
    checked = cli("check", path)
    assert checked.code == 0
    assert "needs pylsl" in checked.out + checked.err
