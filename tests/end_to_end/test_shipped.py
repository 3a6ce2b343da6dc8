"""Every shipped study, from its file to its report."""

import csv
from functools import partial

import pytest

from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import cycle, trials
from camstudy.protocols.shipped import shipped
from camstudy.study.checks import contracts, duration
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation import sessions
from camstudy.study.simulation.hardware import SimulatedHardware
from support import ROOT

LONG_PLAY = {"aiming-latency", "follow-camera", "travelled-distance", "vignette-sickness"}
"""These are played in full, but at 20 frames a second, since frames are most of their cost."""


@pytest.mark.parametrize("name", shipped())
def test_check_simulate_replay_and_analyze(cli, tmp_path, name, monkeypatch):
    if name in LONG_PLAY:
        slow_screen = partial(SimulatedHardware, refresh_hz=20)
        monkeypatch.setattr(sessions, "SimulatedHardware", slow_screen)
        for module in (contracts, duration):
            monkeypatch.setattr(module, "RATE_HZ", 20)
    data, out, protocol = tmp_path / "data", tmp_path / "out", load_protocol(name)
    assert protocol.slots % cycle(protocol) == 0
    checked = cli("check", name)
    # The paper's must-see run comes last, and no test of the plan takes it in.
    warnings = [line for line in checked.err.splitlines() if "must-see` always" not in line]
    assert (checked.code, warnings) == (0, [])
    for command in (
        ("simulate", name, "--participants", 2, "--data", data, "--jobs", 1),
        ("replay", data, "sim02", "--verify"),
        ("analyze", data, "--out", out),
    ):
        done = cli(*command)
        assert done.code == 0, done.err
    with (out / "trials.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            (row["participant"], row["part"], int(row["trial"])) for row in csv.DictReader(file)
        ]
    planned = [
        (f"sim0{n}", t.part, t.trial)
        for n in (1, 2)
        for t in trials(protocol, n)
        if not (t.practice or t.check)
    ]
    assert sorted(rows) == sorted(planned)
    assert "imulated" in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", shipped())
def test_built_in_kinds_keep_the_plug_ins_contract(name, monkeypatch):
    monkeypatch.setattr(contracts, "TRIED_FRAMES", 90)
    monkeypatch.setattr(contracts, "LIMIT_STEP_S", float("inf"))  # Speed is for the benchmarks.
    with open_study(name) as study:
        kinds = {(r.scene.cls, r.camera.cls): r for _, r in study.distinct_recipes()}
        assert all(contracts.try_out(recipe, name) > 0 for recipe in kinds.values())


def test_no_code_knows_a_shipped_study_by_name():
    folders = ("core", "stimuli", "protocols", "participants", "analysis", "study")
    sources = {path: path.read_text("utf-8") for f in folders for path in (ROOT / f).rglob("*.py")}
    assert [
        (p.name, name) for p, text in sources.items() for name in shipped() if name in text
    ] == []
