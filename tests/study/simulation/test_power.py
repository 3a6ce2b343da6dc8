import math

import pytest
from statsmodels.stats.power import TTestPower

from camstudy.protocols.loader import load_protocol
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import sample_sizes, simulate_studies, simulated_study
from support.reports import read_csv
from support.sessions import write_protocol

STUDY = """\
format: 1
name: ratings
slots: 6
flow:
  - part: feel
    task: rate
    scene: museum
    until: {time_s: 0.1}
    factors:
      side: {levels: [a, b], blocked: williams}
    ask: {items: [{id: score, type: number, prompt: How much?}]}
    simulate:
      ratings: 50
      noise: 10
      spread: 0
      effect_spread: 0
      when: [{where: {side: b}, ratings: 60}]
analysis:
  - {kind: descriptives, value: score, by: side}
  - {kind: pairwise, value: score, within: side}
"""
DZ = (60 - 50) / (10 * math.sqrt(2))


@pytest.fixture
def study(tmp_path):
    path = tmp_path / "protocol.yaml"
    path.write_text(STUDY)
    return path


def test_power_agrees_with_the_analytic_power_of_a_paired_t_test(cli, study, tmp_path):
    sizes = ("--participants", 6, "--participants", 15)
    done = cli("power", study, *sizes, "--studies", 600, "--jobs", 1, "--out", tmp_path / "out")
    assert "whole counterbalancing cycles: 6, 16" in done.err
    rows = read_csv(tmp_path / "out/power.csv")
    assert [(row["participants"], row["simulated"]) for row in rows] == [
        ("6", "true"),
        ("16", "true"),
    ]
    for row in rows:
        analytic = TTestPower().power(DZ, int(row["participants"]), 0.05)
        error = math.sqrt(analytic * (1 - analytic) / 600)
        assert float(row["power"]) == pytest.approx(analytic, abs=3 * error)
        assert float(row["ci_high"]) - float(row["ci_low"]) == pytest.approx(3.92 * error, rel=0.1)
        assert f"{float(row['power']):.2f} [" in done.out
    assert "Simulated data" in (tmp_path / "out/power.svg").read_text("utf-8")


def test_a_planted_effect_is_found_and_guessers_show_none(study):
    study.write_text(STUDY.replace("ratings: 60", "ratings: 90"))
    with open_study(study) as opened:
        planted, none = (
            simulate_studies(opened, [2], [8], 100, seed=3, null=null, jobs=1).rows([8])[0]
            for null in (False, True)
        )
    assert planted["power"] > 0.97
    assert none["power"] <= 0.05 + 3 * math.sqrt(0.05 * 0.95 / 100)


def test_the_counts_do_not_depend_on_the_number_of_processes(study):
    with open_study(study) as opened:
        alone, apart = (
            simulate_studies(opened, [2], [4, 8], 24, seed=1, null=False, jobs=jobs)
            for jobs in (1, 2)
        )
    assert alone == apart
    assert 0 < max(alone.significant.values()) < 24


def test_default_sizes_are_whole_cycles_around_the_plan():
    assert sample_sizes(load_protocol("speed-factor")) == [6, 12, 18, 24]


def test_a_plan_with_no_test_and_a_huge_sample_are_refused(cli, study, tmp_path):
    out = ("--out", tmp_path / "out")
    assert "limit of 2,000" in cli("power", study, "--participants", 5000, *out).err
    study.write_text(STUDY.rsplit("  - {kind: pairwise", 1)[0])
    assert "has no test" in cli("power", study, *out).err


def test_a_plan_whose_tests_need_frames_is_not_told_to_add_a_test(cli, tmp_path):
    flow = "- {part: walk, task: explore, scene: course, camera: free, until: {time_s: 1}}"
    plan = "analysis: [{kind: ttest, value: collisions, chance: 0}]\n"
    done = cli("power", write_protocol(tmp_path, flow, plan), "--out", tmp_path / "out")
    assert "need frames" in " ".join(done.err.split())
    assert "The warnings say why" in done.err
    assert "Add one" not in done.err


def test_guessers_finish_their_sessions():
    with open_study("avatar-property") as opened:
        dataset = simulated_study(opened, 24, seed=1, number=1, null=True)
    assert len(dataset.trials()[1]) == 24 * 36
