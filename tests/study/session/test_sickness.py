"""Questions during a trial, and sickness as an outcome."""

import shutil

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.core.errors import UserError
from camstudy.participants.storage.folder import DataFolder
from camstudy.study.abilities import CLIPS
from camstudy.study.checks.opening import open_study
from camstudy.study.needs import check_stage
from camstudy.study.playback.replay import recordings
from camstudy.study.simulation.frameless import simulate_events
from support import ROOT
from support.sessions import PART, sitting, write_protocol
from support.web import Server, Visitor

FLOW = """\
- part: walk
  task: explore
  scene: corridor
  camera: {kind: linear, drive: throttle}
  until: {time_s: 3}
  repeats: 2
  during:
    every_s: 1
    items: [{id: ill, type: slider, prompt: "Ill?", max: 20}]
  simulate:
    {ratings: 0, noise: 0, spread: 0, rise_per_min: 60,
     when: [{where: {arm: b}, rise_per_min: 480}]}
- questionnaire: other
  items: [{id: fun, prompt: "Fun?"}]
- questionnaire: post
  items: [{id: queasy, prompt: "Queasy?", lowest: 0, points: 4}, {id: dizzy, prompt: "Dizzy?"}]
"""
HEAD = """\
slots: 4
groups: {arm: [a, b]}
safety: {sickness: {item: ill, stop_at: 15, then: post, analyse: true}}
analysis: [{kind: time_course, part: walk, value: ill, between: arm}]
"""
SICK = {2: [(1, "15", "click"), (2, "enter")]}


def session_of(path):
    return DataFolder.open(path.parent / "data").session("p1")


def test_the_motion_stands_still_for_questions_and_their_answers_are_columns(tmp_path):
    path = write_protocol(tmp_path, FLOW, HEAD)
    trial = sitting(path).of("trial")[0]
    series = {"ill_1": 1, "ill_2": 2, "ill_3": 3}
    assert trial["result"] == series | {"ill_mean": 2, "ill_max": 3, "ill_last": 3}
    (shown,) = trial["presentations"]
    assert (shown["n_frames"], shown["late_frames"], trial["keys"]) == (181, 0, [])
    assert shown["duration_s"] == pytest.approx(3, abs=0.02)
    frames = session_of(path).frames(shown["frames"])
    assert np.allclose(frames["dt_s"][1:], 1 / 60)
    assert recordings(open_study(path), session_of(path), trial)[0].verify().frame is None
    quick = [e for e in simulate_events(open_study(path), 1, 1) if e["event"] == "trial"]
    assert quick[0]["result"] == trial["result"]


@pytest.mark.parametrize(
    ("offer", "answered"),
    [
        ({}, ["queasy", "dizzy"]),
        ({3: [(1, "2"), (2, "enter")]}, []),
        ({5: [(1, "end")]}, ["queasy"]),
    ],
)
def test_at_the_limit_the_motion_ends_and_the_rest_is_up_to_them(tmp_path, offer, answered):
    path = write_protocol(tmp_path, FLOW, HEAD)
    sat = sitting(path, answers=SICK | offer, on_quit="2")
    (trial,) = sat.of("trial")
    (shown,) = trial["presentations"]
    assert (sat.ending, shown["n_frames"]) == ("sickness", 121)
    assert (shown["summary"]["ended_by"], trial["result"]["ill_last"]) == ("sickness", 15)
    assert [event["item"] for event in sat.of("answer")] == answered
    assert (session_of(path).state, session_of(path).holds_slot) == ("finished", True)
    with pytest.raises(UserError):
        sitting(path, resume=True)


def test_without_analyse_the_slot_is_freed(tmp_path):
    path = write_protocol(tmp_path, FLOW, HEAD.replace("analyse: true", "analyse: false"))
    assert len(sitting(path, answers=SICK).of("answer")) == 2
    assert (session_of(path).state, session_of(path).holds_slot) == ("ended", False)
    camstudy.analyze(tmp_path / "data", out=tmp_path / "out")
    assert "stopped are missing" in (tmp_path / "out/report.html").read_text("utf-8")
    assert not [e for e in simulate_events(open_study(path), 2, 1) if e["event"] == "trial"]


def test_a_rating_after_a_trial_can_be_watched_and_spares_the_next_question(tmp_path):
    flow = """\
    - part: main
      task: rate
      scene: corridor
      until: {time_s: 0.1}
      repeats: 2
      ask: {items: [{id: ill, prompt: A}, {id: fun, prompt: B}]}
      simulate: {ratings: 5, noise: 0, spread: 0}
    """
    sat = sitting(write_protocol(tmp_path, flow, "safety: {sickness: {item: ill, stop_at: 5}}\n"))
    (trial,) = sat.of("trial")
    assert (sat.ending, trial["result"]["response"], sat.person.asked) == ("sickness", 5, 1)


def test_those_who_stop_are_analysed_and_counted_by_condition(tmp_path):
    camstudy.open_study(write_protocol(tmp_path, FLOW, HEAD)).simulate(4, data=tmp_path / "data")
    trials = camstudy.open_data(tmp_path / "data").trials
    assert trials.groupby("arm")["stopped_sick"].agg(list).to_dict() == {"a": [0] * 4, "b": [1, 1]}
    camstudy.analyze(tmp_path / "data", out=tmp_path / "out")
    groups = pd.read_csv(next((tmp_path / "out").rglob("*stopped-by-group.csv")))
    assert groups[["began", "sickness"]].to_numpy().tolist() == [[2, 0], [2, 2]]
    course = pd.read_csv(next((tmp_path / "out").rglob("*-course.csv")))
    assert list(course["mean"]) == [1, 2, 3, 8, 16, 16]
    assert list(course["answered"]) == [2, 2, 2, 2, 2, 0]
    alone = camstudy.stats("time_course", trials, value="ill", between="arm")
    assert [row["mean"] for row in alone.tables[0].rows] == list(course["mean"])


def test_ratings_between_blocks_become_a_column(tmp_path):
    head = "safety: {sickness: {every: 1, lowest: 0, points: 21, stop_at: 15}}\n"
    rated = {2: [(1, "0"), (2, "enter")], 4: [(1, "1"), (1.1, "4"), (2, "enter")]}
    sitting(write_protocol(tmp_path, PART, head), answers=rated)
    assert list(camstudy.open_data(tmp_path / "data").trials["sickness"].fillna(-1)) == [0, 14, -1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("item: ill", "item: il", "no question has the id"),
        ("stop_at: 15", "stop_at: 21", "runs from 0 to 20"),
        ("stop_at: 15,", "", "needs a limit"),
        ("then: post", "then: walk", "no questionnaire `walk`"),
        ("every_s: 1", "every_s: 4", "over before its first question"),
        ('slider, prompt: "Ill?", max: 20', "text, prompt: A", "cannot be asked during"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        open_study(write_protocol(tmp_path, FLOW.replace(old, new), HEAD.replace(old, new)))


def test_a_browser_cannot_ask_during_a_clip(tmp_path):
    path = write_protocol(tmp_path, FLOW.replace(", drive: throttle", ""), HEAD)
    with pytest.raises(UserError, match="online: it needs `during`"):
        check_stage(open_study(path), CLIPS)


def test_online_a_watched_rating_stops_the_clips_and_the_last_questions_follow(tmp_path):
    flow = """\
    - part: main
      task: rate
      scene: {kind: image, file: wide.jpg}
      until: {time_s: 0.1}
      repeats: 2
      ask: {items: [{id: ill, type: slider, prompt: A, max: 20}, {id: fun, prompt: B}]}
    - questionnaire: post
      items: [{id: queasy, prompt: C, lowest: 0, points: 4}]
    """
    head = "online: {media: {width_px: 160, height_px: 90, rate_hz: 10}}\n" + HEAD.splitlines()[2]
    shutil.copy(ROOT / "examples/own-clips/clips/wide.jpg", tmp_path)
    server = Server(write_protocol(tmp_path, flow, head + "\n"), tmp_path / "data")
    try:
        given = {"slider": 17, "choice": 0, "likert": 3}
        Visitor(server, "someone").go(choose=lambda prompt: given.get(prompt.get("kind")))
    finally:
        server.kill()
    records = camstudy.open_data(tmp_path / "data")
    assert records.trials[["ill", "stopped_sick"]].to_numpy().tolist() == [[17, 1]]
    assert records.answers[["item", "value"]].to_numpy().tolist() == [["queasy", 3]]
