"""Where sickness is an outcome, those who stop stay in the results."""

import json

import pandas as pd
import pytest
from scipy.stats import fisher_exact
from statsmodels.duration.survfunc import survdiff

import camstudy
from camstudy.analysis.dataset import Dataset
from camstudy.analysis.plan import prepare_all
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.sickness import keeps_stoppers
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from support import ROOT
from support.sessions import sitting, write_protocol

FLOW = """\
- instructions: Walk.
- part: walk
  task: explore
  scene: corridor
  camera: free
  until: {time_s: 4}
  during:
    every_s: 1
    items: [{id: ill, type: slider, prompt: "Ill?", max: 20}]
  simulate: {ratings: 1, noise: 0, spread: 0, rise_per_min: 60}
- questionnaire: post
  items: [{id: presence, prompt: "There?"}]
"""
HEAD = """\
slots: 4
groups: {arm: [a, b]}
safety: {sickness: {item: ill, stop_at: 15}}
analysis: [{kind: welch, part: walk, value: ill_max, between: arm}]
"""
AT_THE_LIMIT = {"answers": {2: [(1, "16", "click"), (2, "enter")]}}
WITH_THE_KEY = {"during": {(1, 150): [("key", "end")]}}
STUDY = """\
- instructions: Walk.
- part: walk
  task: explore
  scene: corridor
  camera: free
  view: {vignette: $vignette}
  until: {time_s: 10}
  during:
    every_s: 1
    items: [{id: discomfort, type: slider, prompt: "Discomfort now?", max: 20}]
  simulate:
    {ratings: 1, rise_per_min: 84, spread: 4, noise: 1,
     when: [{where: {vignette: 0.6}, rise_per_min: 60}]}
- questionnaire: post
  items: [{id: presence, prompt: "There?"}]
"""
STUDY_HEAD = """\
slots: 40
groups: {vignette: [0, 0.6]}
safety: {sickness: {item: discomfort, stop_at: 15}}
analysis:
  - {kind: welch, part: walk, value: discomfort_max, between: vignette}
  - {kind: welch, part: post, value: presence, between: vignette}
"""


def session_of(path, who="p1"):
    return DataFolder.open(path.parent / "data").session(who)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    home = tmp_path_factory.mktemp("sickness")
    camstudy.open_study(write_protocol(home, STUDY, STUDY_HEAD)).simulate(40, data=home / "data")
    with pytest.warns(UserWarning, match="stopped early and gave no presence"):
        camstudy.analyze(home / "data", out=home / "out")
    return home / "out"


def test_all_who_stopped_are_analysed_by_default(results):
    trials = pd.read_csv(results / "trials.csv")
    assert sorted(trials["slot"]) == list(range(1, 41))
    assert trials["stopped_early"].sum() == 23
    (test,) = pd.read_csv(results / "tables/01-welch-tests.csv").to_dict("records")
    assert (test["n_a"], test["n_b"], test["difference"]) == (20, 20, pytest.approx(3.35))


def test_stopping_and_the_time_to_it_are_tested(results):
    trials = pd.read_csv(results / "trials.csv")
    stopped, group = trials["stopped_early"], trials["vignette"]
    share, time = pd.read_csv(results / "tables/stopping-tests.csv")["p"]
    assert share == pytest.approx(fisher_exact(pd.crosstab(group, stopped)).pvalue)
    assert time == pytest.approx(survdiff(trials["duration_s"].round(), stopped, group)[1])
    assert "with the log-rank test" in (results / "report.html").read_text("utf-8")


def test_no_closing_test_compares_only_those_who_went_on(results):
    (test,) = pd.read_csv(results / "tables/02-welch-tests.csv").to_dict("records")
    assert (test["n_a"], test["n_b"]) == (4, 13)
    assert pd.isna([test["t"], test["p"], test["p_corrected"], test["ci_low"]]).all()
    for end in ("lowest", "highest"):
        whole = pd.read_csv(results / f"tables/02-welch-tests-stopped-{end}.csv")
        assert whole[["n_a", "n_b"]].to_numpy().tolist() == [[20, 20]]
    report = (results / "report.html").read_text("utf-8")
    assert "23 participants stopped early and gave no presence" in report
    assert len(pd.read_csv(results / "answers.csv")) == 17


def test_the_shipped_study_asks_those_who_stop_every_question_that_it_tests(tmp_path):
    text = (ROOT / "protocols" / "vignette-sickness.yaml").read_text("utf-8")
    (path := tmp_path / "sooner.yaml").write_text(
        text.replace("stop_at: 15", "stop_at: 6"), "utf-8"
    )
    study = open_study(path)
    dataset = simulated_study(study, 8, 1, 0, null=False)
    assert sum(row["stopped_early"] for row in dataset.rows["walk"]) > 1
    for planned in prepare_all(study.protocol)[2:4]:
        result = planned.run(dataset)
        assert result.families()
        assert not any(table.left_out for table in result.tables)


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("", "", True),
        ("stop_at: 15", "stop_at: 15, analyse: false", False),
        ("ill_max", "path_length_m", False),
        ("ill_max", "stopped_sick", True),
        ("analysis:", "# analysis:", True),
    ],
)
def test_the_plan_says_whether_sickness_is_an_outcome(tmp_path, old, new, kept):
    protocol = load_protocol(write_protocol(tmp_path, FLOW, HEAD.replace(old, new)))
    assert keeps_stoppers(protocol) == kept


def test_the_stop_key_keeps_the_slot_and_the_ratings_so_far(tmp_path):
    path = write_protocol(tmp_path, FLOW, HEAD)
    assert sitting(path, **WITH_THE_KEY).ending == "stop_key"
    sitting(path, "p2")
    assert session_of(path, "p2").slot == 2
    stopper, other = camstudy.open_data(tmp_path / "data").trials.to_dict("records")
    expected = {"ill_max": 3, "ended_by": "stop_key", "stopped_early": 1, "stopped_sick": 0}
    assert expected.items() <= stopper.items()
    assert stopper["ill_mean"] == (2 + 3 + 3 + 3) / 4
    assert (other["ill_max"], other["stopped_early"]) == (5, 0)


def test_a_stop_key_pressed_by_accident_can_still_be_resumed(tmp_path):
    path = write_protocol(tmp_path, FLOW, HEAD)
    sitting(path, **WITH_THE_KEY)
    assert sitting(path, resume=True).ending == "finished"
    (trial,) = camstudy.open_data(tmp_path / "data").trials.to_dict("records")
    assert (trial["ill_max"], trial["stopped_early"]) == (5, 0)


def test_somebody_who_stops_before_any_trial_is_replaced(tmp_path):
    flow = "- questionnaire: pre\n  items: [{id: ill, type: slider, prompt: A, max: 20}]\n" + FLOW
    path = write_protocol(tmp_path, flow, HEAD)
    assert sitting(path, answers={1: AT_THE_LIMIT["answers"][2]}).ending == "sickness"
    assert (session_of(path).state, session_of(path).holds_slot) == ("ended", False)


@pytest.mark.parametrize("script", [AT_THE_LIMIT, WITH_THE_KEY])
def test_a_stopper_whose_slot_was_given_away_is_analysed_too(cli, tmp_path, script):
    path = write_protocol(tmp_path, FLOW, HEAD)
    sitting(path, **script)
    journal = session_of(path).path / "journal.jsonl"
    *earlier, last = journal.read_text("utf-8").splitlines()
    unmarked = {key: value for key, value in json.loads(last).items() if key != "analysed"}
    journal.write_text("\n".join([*earlier, json.dumps(unmarked), ""]), "utf-8")
    sitting(path, "p2")
    done = cli("analyze", tmp_path / "data", "--out", tmp_path / "out")
    trials = pd.read_csv(tmp_path / "out/trials.csv").set_index("participant")
    assert trials["slot"].to_dict() == {"p1": 1, "p2": 1}
    assert trials["stopped_early"].to_dict() == {"p1": 1, "p2": 0}
    assert "exclude" not in done.err


def test_a_condition_that_stoppers_never_reached_is_not_judged_by_the_rest(tmp_path):
    flow = """\
    - part: walk
      task: rate
      scene: corridor
      until: {time_s: 1}
      order: fixed
      factors: {view: [calm, wild]}
      ask: {items: [{id: ill, type: slider, prompt: A, max: 20}]}
    """
    head = HEAD.replace("welch", "pairwise").replace("ill_max, between: arm", "ill, within: view")
    protocol = load_protocol(write_protocol(tmp_path, flow, head))
    dataset = Dataset(protocol, "real")
    for slot in range(1, 13):
        given = {"calm": 16} if slot > 6 else {"calm": slot, "wild": slot + 2 + slot % 2}
        events = [
            {
                "event": "trial",
                "part": "walk",
                "trial": n,
                "levels": {"view": x},
                "result": {"ill": y},
            }
            for n, (x, y) in enumerate(given.items(), 1)
        ]
        events += [{"event": "stopped", "reason": "sickness"}] if slot > 6 else []
        dataset.add({"participant": f"p{slot}", "slot": slot, "arm": "a"}, events.copy)
    result = prepare_all(protocol)[0].run(dataset)
    assert result.table("tests").rows[0]["p"] is None
    assert result.table("tests_stopped_lowest").rows[0]["n"] == 12
    assert not result.sentences
    assert len(dataset.trials()[1]) == 18
