"""Passed-on scores keep their size, their scenes, and those who stopped."""

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy.analysis.plan import prepare_all
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from support.sessions import write_protocol

HEAD = """\
groups: {vignette: [narrow, none]}
safety: {sickness: {item: discomfort, stop_at: 5, analyse: true}}
analysis:
  - {kind: likert, name: felt, part: TABLE, subscales: {joy: [fun]}WITHIN}
  - {kind: KIND, part: felt, value: joy, FACTOR}
  - {kind: KIND, part: TABLE, value: fun, FACTOR}
  - {kind: welch, part: after, value: stopped_early, between: vignette}
  - {kind: descriptives, part: felt, value: joy, by: stopped_early}
"""
FLOW = """\
- part: ride
  task: rate
  scene: {kind: ball, distance_m: $distance}
  camera: {kind: linear, speed_m_s: $speed}
  until: {time_s: 0.05}
  factors: {speed: [1, 2], distance: {levels: [8, 10, 12], random: true}}
  ask: {items: [{id: discomfort, prompt: Sick}, {id: fun, prompt: Fun}]}
  simulate: {when: [{where: {vignette: none}, ratings: {discomfort: 3.9}}]}
- questionnaire: after
  items: [{id: fun, prompt: Fun}]
  simulate: {when: [{where: {vignette: none}, ratings: 4.5}]}
"""


@pytest.mark.parametrize(
    "words",
    [
        {"TABLE": "after", "WITHIN": "", "KIND": "welch", "FACTOR": "between: vignette"},
        {
            "TABLE": "ride",
            "WITHIN": ", within: speed",
            "KIND": "pairwise",
            "FACTOR": "within: speed",
        },
    ],
)
def test_scores_and_answers_give_the_same_readings(tmp_path, words):
    head = HEAD
    for word, text in words.items():
        head = head.replace(word, text)
    with open_study(write_protocol(tmp_path, FLOW, head)) as study:
        dataset = simulated_study(study, 30, 1, 0, null=False)
        for name in dataset.names:
            dataset.data(name).quick = False
        ratings, passed, direct, stops, _ = (
            one.run(dataset) for one in prepare_all(study.protocol)
        )
    assert "only those who went on" in " ".join(ratings.statements)
    assert stops.tables[0].rows[0]["p"] < 0.05
    assert [x.name for x in passed.tables] == [x.name for x in direct.tables]
    assert passed.tables[-1].name == "tests_stopped_highest"
    for ours, theirs in zip(passed.tables, direct.tables, strict=True):
        assert ours.rows[0]["p_corrected"] == pytest.approx(theirs.rows[0]["p_corrected"])


def presses(scene_of):
    """Twelve people with 24 trials each, in scenes that differ in how easy they are."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        [(who, scene_of(who, i), i // 12) for who in range(12) for i in range(24)],
        columns=["participant", "scene", "expected"],
    )
    gap = np.array([0.05, 0.2, 0.3, 0.45])[table["scene"] % 4] * (2 * table["expected"] - 1)
    return table.assign(response=1 * (rng.random(len(table)) < 0.5 + gap))


@pytest.mark.parametrize(
    "scene_of",
    [lambda _, i: i % 4, lambda _, i: i // 3, lambda who, _: who % 4],
    ids=["crossed", "signals have their own", "one for each person"],
)
def test_d_prime_is_passed_on_whole_and_with_its_scenes(scene_of):
    table = presses(scene_of)
    plain = camstudy.stats("detection", table, name="x")
    random = camstudy.stats("detection", table, name="x", random="scene")
    whole, split = (pd.DataFrame(x.table("scores").rows) for x in (plain, random))
    for score in ("d_prime", "criterion", "hit_rate", "false_alarm_rate"):
        means = split.groupby("participant", sort=False)[score].mean()
        assert list(means) == pytest.approx(list(whole[score]))
    own = random.tables[0].rows[0]
    later = camstudy.stats("ttest", split, value="d_prime", chance=0, random="scene")
    assert later.tables[0].rows[0]["t"] == pytest.approx(own["t"], rel=0.05)
    assert own["t"] < 0.8 * plain.tables[0].rows[0]["t"]


def test_d_prime_is_not_said_to_hold_for_those_who_never_saw_a_trial():
    table = presses(lambda _, i: 0).assign(stopped_early=0)
    gone = table["participant"] < 3
    table.loc[gone, ["response", "expected", "stopped_early"]] = [np.nan, np.nan, 1]
    result = camstudy.stats("detection", table, warn=lambda _: None)
    assert "only those who went on" in result.warnings[0]
    assert "Every verdict" not in " ".join(result.statements)
