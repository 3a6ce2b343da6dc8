"""Those who stopped count in a test of passed-on scores as they do in a test of the answers."""

import pytest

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
        ratings, passed, direct = (one.run(dataset) for one in prepare_all(study.protocol))
    assert "only those who went on" in " ".join(ratings.statements)
    assert [x.name for x in passed.tables] == [x.name for x in direct.tables]
    assert passed.tables[-1].name == "tests_stopped_highest"
    for ours, theirs in zip(passed.tables, direct.tables, strict=True):
        assert ours.rows[0]["p_corrected"] == pytest.approx(theirs.rows[0]["p_corrected"])
