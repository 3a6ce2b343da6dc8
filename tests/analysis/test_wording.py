"""What the report's sentences and axes say follows the design."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

import camstudy
from camstudy.analysis.data import Data
from camstudy.analysis.plan import prepare_all
from camstudy.analysis.procedure.flow import describe_flow
from camstudy.analysis.procedure.words import PAST, settings_text
from camstudy.analysis.report.generality import generality
from support.reports import protocol_in

DESIGN = """\
format: 1
name: words
groups: {arm: [left, right]}
flow:
  - part: clips
    task: rate
    scene: corridor
    until: {time_s: 1}
    factors: {two: [a, b], three: [x, y, z], d: {levels: [1, 2], random: true}}
    ask: {items: [{id: fun, prompt: Fun}]}
  - part: pair
    task: choose
    scene: corridor
    until: {time_s: 1}
    factors: {shake: {levels: [0, 0.5], paired: true}}
  - part: far
    task: reproduce
    scene: corridor
    until: {distance_m: 2}
  - part: turn
    task: reproduce
    scene: corridor
    camera: {kind: turn, angle_deg: 90}
    ask: {measure: angle}
  - part: walk
    task: explore
    scene: corridor
    until: {time_s: 240}
    during: {every_s: 120, items: [{id: ill, prompt: Ill}]}
  - questionnaire: post
    items: [{id: one, prompt: One}, {id: other, prompt: Other}]
"""
RATINGS = pd.DataFrame(
    {
        "participant": [*"pqrs"] * 2,
        "camera": ["rig"] * 4 + ["direct"] * 4,
        "gain": [0] * 4 + [0.6] * 4,
        "comfort": [5, 6, 4, 7, 3, 5, 1, 4],
    }
)


def planned(folder, entry):
    (one,) = prepare_all(protocol_in(folder, f"{DESIGN}analysis: [{{kind: {entry}}}]\n"))
    return one.analysis


def axes_of(result):
    result.figures[0].draw(canvas := Figure())
    return canvas.axes[0]


@pytest.mark.parametrize(
    "entry",
    [
        "pairwise, part: clips, value: fun, within: two",
        "pairwise, part: clips, value: fun, within: two, by: three",
        "pairwise, part: clips, value: fun, within: three, contrasts: [[x, y]]",
        "pairwise, part: clips, value: fun, within: three, where: {three: [x, y]}",
        "pairwise, part: post, value: [one, other]",
        "wilcoxon, part: clips, value: fun, within: two",
        "welch, part: clips, value: fun, between: arm",
        "equivalence, part: clips, value: fun, within: two, bound: 1",
        "mixed, part: clips, value: fun, within: two",
        "preference, part: pair",
        "binomial, part: pair, value: chose_first, chance: 0.5, pool: true",
    ],
)
def test_a_family_of_one_is_not_said_to_be_corrected(tmp_path, entry):
    assert "Bonferroni" not in planned(tmp_path, entry).plan()


@pytest.mark.parametrize(
    "entry",
    [
        "pairwise, part: clips, value: fun, within: three",
        "pairwise, part: clips, value: fun, within: [two, d]",
        "pairwise, part: clips, value: fun, within: two, by: three, family: all",
        "pairwise, part: clips, value: [fun, duration_s], within: two",
        "wilcoxon, part: post, value: [one, other], chance: 3",
        "mixed, part: clips, value: fun, within: [two, three]",
    ],
)
def test_a_family_of_several_is(tmp_path, entry):
    assert "with Bonferroni correction" in planned(tmp_path, entry).plan()


def test_one_test_is_described_in_the_singular(tmp_path):
    assert planned(tmp_path, "pairwise, part: clips, value: fun, within: two").describe() == (
        "We compared each participant's mean fun between the two levels of two, using a paired "
        "t-test. The test was two-sided, at α = .05."
    )


def test_a_table_with_no_test_claims_no_correction():
    alone = RATINGS[RATINGS.participant == "p"]
    (table,) = camstudy.stats("pairwise", alone, value="comfort", within="camera").tables
    notes = " ".join(table.footnote())
    assert "No test could be made." in notes and "Bonferroni" not in notes


def test_a_factor_is_not_listed_as_if_it_were_a_person(tmp_path):
    entry = "psychometric, part: clips, value: fun, level: duration_s, by: d"
    assert planned(tmp_path, entry).plan().startswith("For each participant at each level of d, ")


@pytest.mark.parametrize(("part", "claimed"), [("clips", False), ("post", True)])
def test_reliability_is_claimed_only_for_several_items(tmp_path, part, claimed):
    assert ("Cronbach" in planned(tmp_path, f"likert, part: {part}").plan()) == claimed


def test_names_keep_their_case_in_sentences():
    wide = RATINGS.pivot(index="participant", columns="camera", values="comfort").reset_index()
    results = [
        camstudy.stats("pairwise", wide, value=["rig", "direct"]),
        camstudy.stats("ttest", RATINGS, value="comfort", by="camera", chance=2),
    ]
    with pytest.warns(UserWarning, match="There are only 4 levels of participant"):
        results.append(camstudy.stats("mixed", RATINGS, value="comfort", within="camera"))
    for result in results:
        text = " ".join(result.sentences)
        assert " rig" in text and "Rig" not in text and "Direct" not in text
        assert all(one[0].isupper() for one in result.sentences)


@pytest.mark.parametrize("kind", ["preference", "scaling"])
def test_paired_numbers_are_named_with_their_factor(tmp_path, kind):
    trials = {"participant": [*"ppqqrr"], "first": [0, 0.5] * 3, "second": [0.5, 0] * 3}
    data = Data(pd.DataFrame(trials | {"chose_first": [0, 1, 1, 1, 0, 1]}))
    result = planned(tmp_path, f"{kind}, part: pair").apply(data)
    ax = axes_of(result)
    ticks = " ".join(x.get_text() for x in (*ax.get_xticklabels(), *ax.get_yticklabels()))
    assert "shake 0.5" in " ".join(ticks.split()) and "shake 0.5" in result.sentences[0]


@pytest.mark.parametrize(("part", "unit"), [("far", "m"), ("turn", "deg")])
def test_reproduced_amounts_have_their_unit(tmp_path, part, unit):
    trials = {"participant": [*"ppqq"], "standard": [2, 4] * 2, "response": [2, 3, 1, 5]}
    ax = axes_of(planned(tmp_path, f"reproduction, part: {part}").apply(Data(pd.DataFrame(trials))))
    assert (ax.get_xlabel(), ax.get_ylabel()) == (f"Standard ({unit})", f"Response ({unit})")


def test_a_time_course_is_drawn_against_time(tmp_path):
    trials = pd.DataFrame({"participant": [*"pq"], "ill_1": [1, 2], "ill_2": [2, 4]})
    data = Data(trials.assign(ill_last=trials.ill_2))
    ax = axes_of(planned(tmp_path, "time_course, part: walk, value: ill").apply(data))
    assert ax.get_xlabel() == "Time (min)"
    assert [2, 4] in [list(line.get_xdata()) for line in ax.lines]


def test_a_difference_names_its_measure_and_does_not_read_as_arithmetic():
    ax = axes_of(camstudy.stats("equivalence", RATINGS, value="comfort", within="gain", bound=1))
    assert ax.get_xlabel() == "Difference in comfort"
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["gain 0 − gain 0.6"]


def test_the_methods_say_what_was_reproduced_and_give_a_ranges_unit(tmp_path):
    text = " ".join(describe_flow(protocol_in(tmp_path, DESIGN), PAST))
    assert "“far”, participants were carried through a distance, and" in text
    assert "“turn”, participants were carried through an angle, and" in text
    assert settings_text({"after_m": [1, 2]}) == "after [1, 2] m"


def test_the_methods_quote_no_title_that_the_report_lacks(tmp_path):
    plan = "analysis: [{kind: mixed, part: clips, value: fun, within: two}]\n"
    text = generality(protocol_in(tmp_path, DESIGN + plan))
    assert text.startswith("In the “mixed” analysis of “clips”, d was a random factor")
