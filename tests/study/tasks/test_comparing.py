"""Criteria, ties, references, loops, rankings and attention checks, in whole sessions."""

import pytest

from camstudy.analysis.tabulation import questionnaire_rows, trial_rows
from camstudy.core.errors import UserError
from camstudy.participants.counting.exclusion import broken_rules
from camstudy.protocols.loader import load_protocol
from camstudy.study.checks.opening import open_study
from support.sessions import sitting, write_protocol

SHOWN = """
  scene: museum
  camera: {kind: linear, speed_m_s: $speed}
  until: {time_s: 0.5}
  order: fixed
"""
PAIRS = f"""- part: main
  task: choose{SHOWN}  factors: {{speed: {{levels: [1, 2], paired: true}}}}
"""
ASK = """  ask:
    layout: side_by_side
    loop: true
    tie: Same
    criteria: {smooth: "Smoother?", fast: "Faster?"}
"""
RANK = f"""- part: main
  task: rank{SHOWN}  factors: {{speed: {{levels: [1, 2, 3], together: true}}}}
  ask: {{prompt: Order them}}
"""
CHECK = "  checks: [{first: 9, second: 1, correct: 1}]\n"
RULE = "exclusion: [{rule: checks, part: main, min_correct: 1}]\n"


def keys(*names, start_s=0.1):
    return [(start_s + 0.1 * i, name) for i, name in enumerate(names)]


def speeds(trial):
    return [one["camera"]["speed_m_s"] for one in trial["presentations"]]


def test_criteria_are_asked_under_one_looping_showing(tmp_path):
    answers = {1: keys("0", "enter", start_s=1.2), 2: keys("right", "enter")}
    during = {(1, 3): [("key", "1")]}
    sat = sitting(write_protocol(tmp_path, PAIRS + ASK), answers=answers, during=during)
    trial = sat.of("trial")[0]
    wanted = {"smooth": "tie", "smooth_chose_first": 0.5, "fast": "2", "fast_chose_first": 0}
    wanted |= {"response": "tie", "tied": 1, "loops": 2, "early_presses": 1}
    assert wanted.items() <= trial["result"].items()
    assert trial["result"]["smooth_rt_s"] == pytest.approx(1.2)
    assert [one["duration_s"] for one in trial["presentations"]] == pytest.approx(
        [0.5167] * 2, 0.01
    )
    asked = [overlay.question.title for overlay in sat.person.overlays]
    assert asked[:32] == [""] * 31 + ["Smoother?"]
    assert asked.count("Smoother?") > 70
    assert "Faster?" in asked


def test_an_interruption_voids_the_first_question_and_only_pauses_the_next(tmp_path):
    lost = [(0.1, "", "focus_lost")]
    answers = {1: lost, 3: lost + keys("1", "enter", start_s=0.5)}
    sat = sitting(write_protocol(tmp_path, PAIRS + ASK), answers=answers)
    assert [void["reason"] for void in sat.of("void")] == ["focus_lost"]
    assert sat.of("trial")[0]["result"]["fast"] == "2"


@pytest.mark.parametrize(
    ("layout", "shown", "labels"),
    [
        ("sequence", [5, 1, 2], [("Reference",), ("First",), ("Second",)]),
        ("side_by_side", [1, 5, 2], [("Left", "Reference", "Right")]),
    ],
)
def test_a_reference_is_shown_with_the_pair_and_replays(cli, tmp_path, layout, shown, labels):
    ask = f"  ask: {{prompt: Closer, reference: 5, layout: {layout}}}\n"
    sat = sitting(write_protocol(tmp_path, PAIRS + ask))
    assert speeds(sat.of("trial")[0]) == shown
    assert list(dict.fromkeys(overlay.labels for overlay in sat.person.overlays)) == labels
    assert {"first_ended_by", "reference_ended_by"} < trial_rows(sat.events, {})[0].keys()
    assert cli("replay", tmp_path / "data", "p1", "--verify").code == 0


@pytest.mark.parametrize(
    ("presses", "places", "changes"),
    [
        (keys("3", "enter", "1", "2", "enter"), [2, 0, 1], 0),
        (keys("1", "3", "backspace", "2", "1", "3", "1", "7", "enter"), [1, 2, 0], 2),
        (keys("left", "left", "enter", "right", "enter", "enter", "enter"), [2, 1, 0], 0),
        ([(0.1 * i, name, "click") for i, name in enumerate([*"102", "button"], 1)], [1, 0, 2], 0),
    ],
)
def test_a_ranking_records_levels_and_not_places(tmp_path, presses, places, changes):
    trial = sitting(write_protocol(tmp_path, RANK), answers={1: presses}).of("trial")[0]
    assert speeds(trial) == [trial["levels"][f"position_{n}"] for n in (1, 2, 3)]
    order = [str(int(speeds(trial)[place])) for place in places]
    assert trial["result"]["rank"] == " > ".join(order)
    assert [trial["result"][f"rank_{level}"] for level in order] == [1, 2, 3]
    assert trial["result"]["changes"] == changes


def test_a_questionnaire_ranks_the_conditions_of_an_earlier_part(tmp_path):
    flow = f"""- part: main
  task: rate{SHOWN}  factors: {{speed: [3, 1, 2]}}
  ask: {{items: [{{id: nice, prompt: Nice}}]}}
- questionnaire: after
  items: [{{id: liked, type: rank, prompt: Order the runs, of_part: main, factor: speed}}]
"""
    sat = sitting(write_protocol(tmp_path, flow), answers={4: keys("3", "1", "2", "enter")})
    assert ("Run 1", "Run 2", "Run 3") in [page.options for page in sat.person.pages]
    wanted = {"liked": "2 > 3 > 1", "liked_2": 1, "liked_3": 2, "liked_1": 3}
    assert wanted.items() <= questionnaire_rows(sat.events, {})["after"][0].items()


@pytest.mark.parametrize(("attention", "reasons"), [(1, 0), (0, 1)])
def test_checks_feed_their_rule_and_no_table(tmp_path, attention, reasons):
    more = f"{CHECK}  simulate: {{attention: {attention}, preferences: {{9: 50}}}}\n"
    path = write_protocol(tmp_path, PAIRS + ASK + more, RULE)
    sat = sitting(path)
    assert [t["result"]["correct"] for t in sat.of("trial") if t.get("check")] == [attention]
    assert [row["first"] for row in trial_rows(sat.events, {})] == [1, 2]
    said = "attention checks: 0 of 1 correct, under 100%"
    assert broken_rules(load_protocol(path), sat.events) == [said] * reasons


@pytest.mark.parametrize(
    "flow",
    [
        RANK + "  checks: [{position_1: 1, position_2: 9, position_3: 2, correct: {rank_9: 3}}]\n",
        f"""- part: main
  task: rate{SHOWN}  factors: {{speed: [1, 2]}}
  ask: {{items: [{{id: nice, prompt: Nice}}]}}
  checks: [{{speed: 9, correct: {{nice: [1, 2]}}}}]
  simulate: {{ratings: 5}}
""",
    ],
)
def test_other_tasks_have_checks_too(tmp_path, flow):
    sat = sitting(write_protocol(tmp_path, flow))
    assert [t["result"]["correct"] for t in sat.of("trial") if t.get("check")] == [1]


def test_a_resumed_session_gets_the_rest_of_its_sample(tmp_path):
    flow = PAIRS.replace("[1, 2]", "[1, 2, 3, 4]").replace("fixed", "mixed") + ASK + CHECK
    path = write_protocol(tmp_path, flow + "  sample: 3\n")
    assert sitting(path, answers={4: keys("escape")}, on_quit="2").ending == "escape"
    done = sitting(path, resume=True).of("trial")
    assert [(t["trial"], t["order"]) for t in done] == [(n, n) for n in (1, 2, 3, 4)]


SCREEN = """- questionnaire: about
  items:
    - {id: sees, type: choice, prompt: Eyes, options: [good, poor], correct: good, screen_out: true}
    - {id: read, type: choice, prompt: Pick b, options: [a, b], correct: b}
"""


def test_a_wrong_answer_screens_out_for_good(tmp_path):
    path = write_protocol(tmp_path, SCREEN + RANK)
    sat = sitting(path, answers={1: keys("2", "enter")})
    assert (sat.ending, len(sat.of("answer")), sat.of("trial")) == ("screened_out", 1, [])
    assert sat.person.saw("not a match")
    with pytest.raises(UserError, match="screened"):
        sitting(path, resume=True)
    assert sitting(path, "p2").of("slot")[0]["slot"] == 1


def test_a_questionnaire_feeds_the_rule(tmp_path):
    path = write_protocol(tmp_path, SCREEN, RULE.replace("main", "about"))
    sat = sitting(path, answers={2: keys("1", "enter")})
    assert "1 of 2 correct" in broken_rules(load_protocol(path), sat.events)[0]


@pytest.mark.parametrize(
    ("flow", "head", "said"),
    [
        (PAIRS + "  ask: {prompt: A, loop: true}", "", "layout: side_by_side"),
        (PAIRS + "  ask: {prompt: A, criteria: {b: B}}", "", "either `prompt` or `criteria`"),
        (PAIRS + "  ask: {criteria: {pair: B}}", "", "both a factor and a column"),
        (PAIRS.replace("[1, 2]", "{tie: 1, b: 2}") + ASK, "", "looks like a tie"),
        (PAIRS.replace("[1, 2]", "{a: 1, b: 2}") + "  ask: {prompt: A, reference: c}", "", "`c`"),
        (PAIRS + ASK + CHECK.replace("correct: 1", "correct: 2"), "", "cannot be answered"),
        (PAIRS + ASK + CHECK.replace(", correct: 1", ""), "", "no right answer"),
        (PAIRS + ASK, RULE, "nobody could fail"),
        (RANK.replace("together", "paired"), "", "`together: true`"),
        (RANK.replace("3]", "3, 4, 5, 6, 7]"), "", "from 2 to 6 levels"),
        (SCREEN.replace("correct: good, ", ""), "", "needs a right answer"),
        (
            "- {questionnaire: q, items: [{id: a, type: rank, prompt: A, of_part: x, factor: y}]}",
            "",
            "no part `x` comes before",
        ),
    ],
)
def test_mistakes_are_named(tmp_path, flow, head, said):
    with pytest.raises(UserError, match=said):
        open_study(write_protocol(tmp_path, flow, head))
