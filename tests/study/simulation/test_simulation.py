import statistics

import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.frameless import simulate_events
from support.sessions import PART, write_protocol

DECLARED = (
    PART
    + """\
  repeats: 100
  simulate: {accuracy: 0.9, spread: 0, bias: {1: 3}, when: [{where: {speed: 3}, accuracy: 0.2}]}
"""
)


def results(path, people, null=False):
    with open_study(path) as study:
        sessions = [simulate_events(study, slot, 1, null) for slot in range(1, people + 1)]
    return [[e["result"] for e in events if e["event"] == "trial"] for events in sessions]


def share(rows, key, value):
    return statistics.mean(row[key] == value for row in rows)


def test_observers_do_as_declared(tmp_path):
    rows = [row for person in results(write_protocol(tmp_path, DECLARED), 10) for row in person]
    hard = [row for row in rows if row["expected"] == "3"]
    assert share([row for row in rows if row not in hard], "correct", 1) == pytest.approx(
        0.9, abs=0.025
    )
    assert share(hard, "correct", 1) == pytest.approx(0.2, abs=0.04)
    assert share(hard, "response", "1") == pytest.approx(0.8 * 0.75, abs=0.05)


def test_null_observers_guess(tmp_path):
    rows = [
        row for person in results(write_protocol(tmp_path, DECLARED), 10, True) for row in person
    ]
    assert share(rows, "correct", 1) == pytest.approx(1 / 3, abs=0.03)
    assert share(rows, "response", "1") == pytest.approx(1 / 3, abs=0.03)


def test_spread_sets_people_apart(tmp_path):
    def sd(spread):
        flow = f"{PART}  repeats: 60\n  simulate: {{accuracy: 0.5, spread: {spread}}}\n"
        return statistics.stdev(
            share(p, "correct", 1) for p in results(write_protocol(tmp_path, flow), 30)
        )

    assert sd(0) < 0.06 and sd(1) > 0.14


def test_key_presses_give_the_same_answers_as_the_frameless_simulation(cli, tmp_path):
    flow = (
        PART
        + """\
- questionnaire: q
  items:
    - {id: a, prompt: A, points: 11}
    - {id: n, type: number, prompt: N, min: -5, max: 5}
    - {id: c, type: choice, prompt: C, options: [x, y]}
    - {id: t, type: text, prompt: T}
  simulate: {ratings: {a: 10, n: -1}}
"""
    )
    path = write_protocol(tmp_path, flow)
    assert (
        cli("simulate", path, "--participants", 3, "--data", tmp_path / "d", "--seed", 7).code == 0
    )

    def said(events):
        return [
            e["result"]["response"] if "result" in e else e["value"]
            for e in events
            if e["event"] in ("trial", "answer")
        ]

    sessions = DataFolder.open(tmp_path / "d").sessions("simulated")
    assert [one.participant for one in sessions] == ["sim01", "sim02", "sim03"]
    with open_study(path) as study:
        assert [said(s.events()) for s in sessions] == [
            said(simulate_events(study, n, 7)) for n in (1, 2, 3)
        ]
    assert "already holds" in cli("simulate", path, "--data", tmp_path / "d").err
