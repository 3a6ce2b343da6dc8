"""A plan that `check` refuses for a new study stops nothing in one that 0.1.0 began."""

import json
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

from camstudy.analysis.plan import prepare_all
from camstudy.participants.storage import registration
from camstudy.protocols import shipped
from camstudy.protocols.loader import load_protocol
from camstudy.study.web.media import preparing
from support import ROOT
from support.sessions import write_protocol

FLOW = """\
- part: pairs
  task: choose
  scene: {kind: ball, distance_m: $distance}
  camera: {kind: bob, amplitude: $shake}
  until: {time_s: 0.05}
  factors:
    distance: {levels: [8, 10, 12], random: true}
    shake: {levels: [0, 1], paired: true}
  ask: {prompt: "Which shook?", ranking: [1, 0], tie: Neither}
- part: walk
  task: explore
  scene: course
  camera: {kind: free, speed_m_s: $speed}
  factors: {speed: [0.3, 0.6]}
  until: {goal: true, time_s: 0.1}
"""
FORMULA = "rt_s ~ factor(first) + (1 | participant)"
REFUSED = {
    "Give `guess`": "{kind: psychometric, part: pairs, level: distance}",
    "`random: distance`": f"{{kind: mixed, part: pairs, formula: {FORMULA}}}",
    "Use `ttest`": "{kind: wilcoxon, part: pairs, value: rt_s, chance: 1}",
}
OTHERS = (
    "{kind: anova, part: walk, value: time_s, within: speed}",
    "{kind: scaling, part: pairs, random: null}",
)


def write(folder, *entries):
    return write_protocol(folder, FLOW, f"analysis: [{', '.join(entries)}]\n")


@pytest.mark.parametrize("command", ["check", "freeze"])
def test_a_new_study_is_refused(cli, tmp_path, command):
    done = cli(command, write(tmp_path, *REFUSED.values(), *OTHERS))
    assert (done.code, done.err.count("error: ")) == (1, len(REFUSED))
    assert all(remedy in done.err for remedy in REFUSED)


def test_a_begun_study_is_checked_replayed_and_analysed_whole(cli, tmp_path):
    path, data = write(tmp_path, *REFUSED.values(), *OTHERS), tmp_path / "data"
    assert cli("simulate", path, "--participants", 3, "--data", data, "--jobs", 1).code == 0
    unsettled = cli("analyze", data, "--out", tmp_path / "out")
    assert unsettled.code == 1 and "Give `guess`" in unsettled.err
    shutil.rmtree(tmp_path / "out")

    (stored,) = data.glob("protocols/*/version.json")
    manifest = json.loads(stored.read_text("utf-8"))
    del manifest["resolved"]["camstudy"]
    stored.write_text(json.dumps(manifest), "utf-8")
    assert cli("check", path, "--data", data).code == 0
    assert cli("replay", data, "sim01", "--verify").code == 0
    done = cli("analyze", data, "--out", tmp_path / "out")
    assert done.code == 0
    assert "guess rate is 0, as it was" in done.err
    assert "`pairwise` stands in for `anova`" in done.err
    tables = tmp_path / "out" / "tables"
    assert "distance:first" in set(pd.read_csv(tables / "02-mixed-variances.csv")["group"])
    assert list(pd.read_csv(tables / "04-anova-cut-short.csv")["cut_short"]) == [3, 3]


def test_a_choice_with_a_right_answer_gives_its_guess_rate(tmp_path):
    flow = """\
    - part: seen
      task: rate
      scene: corridor
      camera: {kind: linear, speed_m_s: $speed}
      until: {time_s: 0.05}
      factors: {speed: [1, 2, 3]}
      ask: {items: [{id: way, type: choice, prompt: Where, options: [a, b, c, d], correct: a}]}
    """
    plan = "analysis: [{kind: psychometric, level: speed, value: way_correct}]\n"
    (planned,) = prepare_all(load_protocol(write_protocol(tmp_path, flow, plan)))
    assert "guess rate was fixed at 0.25 " in planned.analysis.plan()


@pytest.mark.parametrize(
    ("terms", "given"),
    [
        ("(1 | distance) + (1 | distance:first)", ""),
        ("(1 | distance)", ", random: distance"),
    ],
)
def test_a_predictor_in_a_grouping_is_not_called_random(tmp_path, terms, given):
    entry = f"{{kind: mixed, part: pairs, formula: 'rt_s ~ first + {terms}'{given}}}"
    (planned,) = prepare_all(load_protocol(write(tmp_path, entry)))
    assert (planned.random, planned.refused) == (("distance",), None)


def test_a_shipped_study_is_prepared_and_frozen_as_it_began(cli, tmp_path, monkeypatch):
    home = shutil.copytree(ROOT / "tests/data/begun-by-0.1.0", tmp_path / "study")
    path, data = home / "protocol.yaml", home / "data"
    path.write_text(path.read_text("utf-8").replace("slots: 6", "slots: 8"), "utf-8")
    for module in (shipped, registration):
        monkeypatch.setattr(module, "shipped", lambda: {"protocol": path})
    monkeypatch.chdir(tmp_path)
    slots = []

    def prepare_media(study, *_):
        slots.append(study.protocol.slots)
        return SimpleNamespace(clips=list)

    monkeypatch.setattr(preparing, "prepare_media", prepare_media)
    assert cli("prepare", "protocol", "--data", data).code == 0
    assert slots == [6]
    assert cli("freeze", "protocol", "--data", data).code == 0
    assert "slots: 6" in (tmp_path / "protocol.preregistration.md").read_text("utf-8")
    assert [x.name for x in data.glob("protocols/*/files/*")] == ["protocol.yaml"]
