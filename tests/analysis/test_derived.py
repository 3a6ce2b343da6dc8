"""Scores and joined questionnaires as the input of an analysis."""

import pandas as pd
import pytest
from scipy.stats import ttest_ind, ttest_rel

import camstudy
from camstudy.analysis.plan import check_plan, prepare, prepare_all, read_plan, resolve_plan
from camstudy.core.errors import UserError
from camstudy.study.checks.opening import open_study
from camstudy.study.simulation.power import simulated_study
from support.reports import protocol_in
from support.stats import OWN

DESIGN = """\
format: 1
name: derived
slots: 8
groups: {arm: [left, right]}
flow:
  - consent: May we?
  - questionnaire: pre
    items: &symptoms
      - {id: queasy, prompt: Queasy?, points: 4}
      - {id: calm, prompt: Calm?, points: 4}
    scores: &total
      symptoms: {items: {queasy: 2, calm: 1}, reverse: [calm], scoring: sum_from_zero}
  - part: sway
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode}
    until: {time_s: 0.1}
    factors: {mode: [walk, run], size: [1, 2, 3, 4], side: [near, far]}
    repeats: 6
    ask: {prompt: How?, options: [walk, run], correct: $mode}
  - questionnaire: post
    items: *symptoms
    scores: *total
analysis:
"""
NOISE = "guess: 0, lapse: 0, drop_doubtful: false"
"""The simulated people guess. These settings give most of them a threshold all the same."""
CURVES = "{kind: psychometric, name: limits, part: sway, level: size, by: side, slope: 0.3, "
CURVES += NOISE + "}"


def written(*entries):
    return DESIGN + "".join(f"  - {entry}\n" for entry in entries)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("derived")
    text = written(
        "{kind: anova, part: [pre, post], value: symptoms, within: part, between: arm}",
        "{kind: pairwise, part: [pre, post], value: symptoms, within: part}",
        CURVES,
        "{kind: pairwise, part: limits, value: threshold, within: side}",
        "{kind: likert, name: mood, part: post, subscales: {all: [queasy, calm]}}",
        "{kind: welch, part: mood, value: all, between: arm}",
    )
    protocol_in(folder, text)
    study = open_study(folder / "protocol.yaml")
    return prepare_all(study.protocol), simulated_study(study, 8, 1, 0, null=True)


def symptoms(dataset, name):
    return [2 * (row["queasy"] - 1) + 4 - row["calm"] for row in dataset.rows[name]]


def test_a_score_is_a_column_and_an_answer(simulated):
    _, dataset = simulated
    assert dataset.data("post").numbers("symptoms").tolist() == symptoms(dataset, "post")
    header, lines = dataset.answers()
    found = pd.DataFrame(lines, columns=header).query("type == 'score' and questionnaire == 'pre'")
    assert (set(found.item), found.value.tolist()) == ({"symptoms"}, symptoms(dataset, "pre"))


def test_joined_questionnaires_have_the_part_as_a_factor(simulated):
    plan, dataset = simulated
    effects = plan[0].run(dataset).tables[0].rows
    assert [row["effect"] for row in effects] == ["arm", "part", "arm:part"]
    (row,) = plan[1].run(dataset).tables[0].rows
    expected = ttest_rel(symptoms(dataset, "pre"), symptoms(dataset, "post"))
    assert (row["a"], row["b"], row["t"]) == ("pre", "post", pytest.approx(expected.statistic))
    assert plan[1].run(dataset, first=4).tables[0].rows[0]["n"] == 4
    assert resolve_plan(dataset.protocol)[1]["part"] == ["pre", "post"]


def test_thresholds_are_the_input_of_a_test_which_names_who_has_none(simulated):
    plan, dataset = simulated
    each = plan[2].run(dataset).table("participants").to_frame()
    each["threshold"] = each.threshold.clip(1, 4)
    wide = each[each.note.isna()].pivot(index="participant", columns="side", values="threshold")
    table = plan[3].run(dataset).tables[0]
    expected = ttest_rel(wide.dropna().near, wide.dropna().far).statistic
    assert (table.rows[0]["a"], table.rows[0]["t"]) == ("near", pytest.approx(expected))
    assert {x.participant for x in table.left_out} == set(each[each.note.notna()].participant)


def test_scores_keep_each_persons_group(simulated):
    plan, dataset = simulated
    post = pd.DataFrame(dataset.rows["post"])
    means = ((post.queasy + post.calm) / 2).groupby(post.arm)
    expected = ttest_ind(means.get_group("left"), means.get_group("right"), equal_var=False)
    result = plan[5].run(dataset)
    assert result.tables[0].rows[0]["t"] == pytest.approx(expected.statistic)
    assert result.simulated
    assert plan[5].run(dataset, first=6).tables[0].rows[0]["n_a"] == 3


def test_an_exploratory_plan_reads_the_protocols_scores(simulated, tmp_path):
    _, dataset = simulated
    (tmp_path / "more.yaml").write_text("- {kind: descriptives, part: mood, value: all}")
    (entry,), _ = read_plan(tmp_path / "more.yaml")
    assert prepare(entry, dataset.protocol).run(dataset).tables[0].rows[0]["n"] == 8


def test_d_prime_from_a_file_can_be_tested_in_turn():
    given = {"value": "pressed", "expected": "signal", "signal_by": "expected"}
    result = camstudy.stats("detection", OWN / "trials.csv", name="sensitivity", **given)
    scores = result.table("scores").to_frame()
    means = camstudy.stats("descriptives", scores, value="d_prime", by="expected").tables[0].rows
    assert [x["mean"] for x in means] == pytest.approx(
        [x["d_prime"] for x in result.tables[0].rows]
    )


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["{kind: ttest, part: limits, value: threshold, chance: 2}", CURVES], "list it first"),
        ([CURVES, "{kind: ttest, part: limits, value: treshold, chance: 2}"], "`threshold`"),
        ([CURVES, "{kind: pairwise, part: limits, value: jnd, within: mode}"], "no column `mode`"),
        ([CURVES, "{kind: likert, part: [limits, pre]}"], "cannot be joined"),
        ([CURVES, CURVES], "already names"),
        ([CURVES.replace("limits", "pre")], "already names"),
        (["{kind: likert, part: [pre, psot]}"], "`post`"),
        (["{kind: likert, part: [pre, pre]}"], "different names"),
        (["{kind: likert, part: []}"], "not a name"),
        (["{kind: likert, part: [pre, post], where: {part: sway}}"], "no level `sway`"),
        (["{kind: descriptives, part: [pre, sway], value: queasy}"], "`sway` has no column"),
    ],
)
def test_a_mistake_in_the_plan_is_found_beforehand(tmp_path, entries, message):
    (error,) = check_plan(protocol_in(tmp_path, written(*entries)), {"sway": ["correct"]})
    assert message in str(error)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("queasy: 2", "quesy: 2", "names no item `quesy`"),
        ("symptoms: {", "calm: {", "name of an item's column"),
        ("reverse: [calm]", "reverse: [dizzy]", "not among its items"),
        ("Calm?, points: 4", "Calm?, type: text", "is not a number"),
        ("Calm?, points: 4", "Calm?, type: number", "needs the range"),
    ],
)
def test_a_score_that_cannot_be_computed_is_refused(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        protocol_in(tmp_path, written(CURVES).replace(old, new))


def test_a_score_is_blank_unless_every_item_was_answered(simulated):
    asked = simulated[1].protocol.questionnaires["pre"]
    assert asked.scores["symptoms"].of({"queasy": 2, "calm": None}, asked.items) is None
