"""Effects that vary between people and scenes, and power on a cluster."""

import numpy as np
import pytest

import camstudy
from camstudy.analysis.report.generality import generality
from camstudy.protocols.loader import load_protocol
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from camstudy.study.simulation.spreads import scenarios
from support.reports import read_csv

STUDY = """\
format: 1
name: spreads
slots: 12
flow:
  - part: feel
    task: rate
    scene: ball
    until: {time_s: 0.1}
    factors: {cam: [direct, rig], %(clip)s}
    repeats: %(repeats)s
    ask: {items: [{id: comfort, prompt: "Comfortable?", %(scale)s}]}
    simulate: {ratings: 4, %(simulate)s, when: [{where: {cam: rig}, ratings: 4.3}]}
analysis:
  - {kind: %(kind)s, value: comfort, within: cam}
"""
PLAIN = {
    "clip": "",
    "repeats": 1,
    "scale": "points: 7",
    "simulate": "spread: 0",
    "kind": "pairwise",
}
CLIPS = f"clip: {{levels: {list(range(30))}, random: true}}"
FEW_CLIPS = "clip: {levels: [a, b, c, d], random: true}"


def write(folder, **changes):
    path = folder / "protocol.yaml"
    path.write_text(STUDY % (PLAIN | changes))
    return path


def test_people_who_differ_in_the_effect_cost_power(tmp_path):
    path, said = write(tmp_path, repeats=12, simulate="spread: 0, effect_spread: 0.3"), []
    table = camstudy.open_study(path, warn=said.append).power(12, studies=100, jobs=1)
    assert table.power[0] == pytest.approx(0.46, abs=3 * 0.05)  # 0.86 without the spread.
    assert not said


def test_with_no_spread_declared_power_is_shown_over_several(cli, tmp_path):
    options = ("--participants", 12, "--studies", 60, "--jobs", 1, "--out", tmp_path / "out")
    done = cli("power", write(tmp_path, repeats=12, simulate="spread: 0.5"), *options)
    found = {x["effect_spread"]: float(x["power"]) for x in read_csv(tmp_path / "out/power.csv")}
    assert found == pytest.approx({"0.0": 0.84, "0.3": 0.42, "0.6": 0.18}, abs=0.15)
    for text in (done.out, (tmp_path / "out/power.svg").read_text("utf-8")):
        assert "effect_spread 0.3" in text


@pytest.mark.parametrize(
    ("changes", "tried"),
    [
        ({"simulate": "noise: 14"}, [(0,), (6,), (12,)]),
        ({"clip": FEW_CLIPS}, [(0, 0), (0.3, 0), (0.3, 0.3), (0.6, 0.6)]),
        ({"clip": FEW_CLIPS, "simulate": "effect_spread: 0"}, [(0,), (0.3,), (0.6,)]),
        ({"simulate": "effect_spread: 0"}, [()]),
    ],
)
def test_only_undeclared_spreads_are_tried_and_they_suit_the_scale(tmp_path, changes, tried):
    found = scenarios(load_protocol(write(tmp_path, **changes)), [1])
    assert [tuple(one.assumed["feel"].values()) for one in found] == tried


def test_power_warns_of_a_spread_that_does_nothing(cli, tmp_path):
    options = ("--participants", 6, "--studies", 1, "--jobs", 1, "--out", tmp_path / "out")
    said = cli("power", write(tmp_path, simulate="item_spread: 1"), *options).err
    assert "does nothing" in " ".join(said.split())


def test_a_clips_departure_is_shared_within_a_study_and_new_in_the_next(tmp_path):
    path = write(
        tmp_path, clip=CLIPS, scale="type: number", simulate="spread: 0, noise: 0, item_spread: 2"
    )
    with open_study(path) as study:
        first, second = (
            simulated_study(study, 2, 1, number, False)
            .data("feel")
            .scores("comfort", ["cam", "clip"])
            .values
            for number in (0, 1)
        )
    assert (first[0] == first[1]).all()
    assert not np.allclose(first, second)
    assert np.r_[first[0], second[0]].std() == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize("kind", ["pairwise", "mixed"])
def test_check_and_the_methods_say_what_a_plan_generalises_to(tmp_path, kind):
    path = write(tmp_path, clip=FEW_CLIPS, kind=kind)
    warnings = " ".join(camstudy.open_study(path).check())
    assert "pools over" not in warnings
    assert "clip was a random factor" in generality(load_protocol(path))
    with open_study(path) as study:
        data = simulated_study(study, 6, 1, 0, False).data("feel")
    assert data.random == ("clip",)


def test_a_cluster_gives_the_same_counts(cli, tmp_path):
    from distributed import LocalCluster

    path = write(tmp_path, repeats=4, simulate="effect_spread: 0.3")
    common = ("power", path, "--participants", 8, "--studies", 24, "--out")
    assert cli(*common, tmp_path / "here", "--jobs", 1).code == 0
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        done = cli(*common, tmp_path / "there", "--scheduler", cluster.scheduler_address)
        ran = [group for group in cluster.scheduler.task_prefixes if "tally" in group]
    assert done.code == 0, done.err
    assert ran
    here, there = ((tmp_path / name / "power.csv").read_text() for name in ("here", "there"))
    assert here == there
