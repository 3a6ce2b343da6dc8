"""The flow of a session, and every way of breaking it off."""

import gc

import pytest

from camstudy.participants.storage.folder import DataFolder
from support.sessions import PART, Person, sitting, write_protocol

RATE = (
    PART.replace("identify", "rate").split("  ask")[0]
    + "  ask: {items: [{id: a, prompt: A}, {id: b, prompt: B}]}\n"
)


def frames(path, trial, who="p1"):
    session = DataFolder.open(path.parent / "data").session(who)
    return session.frames(trial["presentations"][0]["frames"])


@pytest.mark.parametrize("hz", [30, 50, 60, 144])
def test_motion_follows_the_flips(tmp_path, hz):
    path = write_protocol(tmp_path)
    trial = sitting(path, hz=hz).of("trial")[1]
    log = frames(path, trial)
    assert len(log) == hz // 2 + 1 and trial["presentations"][0]["late_frames"] == 0
    assert list(log.x_m - log.x_m[0]) == pytest.approx(list(2 * log.flip_s))


def test_a_dropped_frame_is_counted_and_costs_no_distance(tmp_path):
    class Stumbling(Person):
        def draw(self, shown, overlay):
            assert not gc.isenabled()
            self._now_s += 3 * self.period_s * (self.frame == 10)
            return super().draw(shown, overlay)

    path = write_protocol(tmp_path)
    trial = sitting(path, hardware=Stumbling).of("trial")[0]
    log = frames(path, trial)
    assert (trial["presentations"][0]["late_frames"], len(log)) == (1, 28)
    assert log.t_s.iloc[-1] == pytest.approx(log.flip_s.iloc[-1]) == pytest.approx(0.5)
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("on_void", "speeds"), [("requeue", [2, 3, 1]), ("repeat_now", [1, 2, 3]), ("drop", [2, 3])]
)
@pytest.mark.parametrize("event", [("focus_lost", ""), ("unplugged", ""), ("key", "escape")])
def test_a_voided_trial_is_handled_as_its_part_says(tmp_path, on_void, speeds, event):
    path = write_protocol(tmp_path, f"{PART}  on_void: {on_void}\n")
    sat = sitting(path, during={(1, 9): [event]})
    (void,) = sat.of("void")
    assert (sat.ending, sat.levels("speed")) == ("finished", speeds)
    assert void["reason"] == (event[1] or event[0]) and len(frames(path, void)) == 11
    again = [(t["attempt"], t["exposure"]) for t in sat.of("trial") if t["levels"]["speed"] == 1]
    assert again == [(2, 2)] * (on_void != "drop")


def test_a_requeued_trial_stays_in_its_block_and_before_the_last(tmp_path):
    flow = PART.replace("{speed:", "{b: {levels: [x, y], blocked: fixed}, speed:")
    path = write_protocol(tmp_path, f"{flow}  then: [{{b: z, speed: 1}}]\n")
    sat = sitting(path, during={(n, 2): [("focus_lost", "")] for n in (1, 5)})
    assert sat.levels("b") == list("xxxyyyz") and sat.levels("speed") == [2, 3, 1, 2, 3, 1, 1]


@pytest.mark.parametrize(
    ("what", "ending"),
    [
        (("key", "escape"), "escape"),
        (("close", ""), "closed"),
        (("key", "end"), "stop_key"),
        (KeyboardInterrupt(), "interrupt"),
    ],
)
def test_a_stopped_session_resumes_in_order_with_its_instructions(tmp_path, what, ending):
    path = write_protocol(tmp_path, f"- consent: Agree\n- instructions: Watch closely\n{PART}")
    first = sitting(path, during={(2, 4): [what]}, on_quit="2")
    assert first.ending == first.of("stopped")[0]["reason"] == ending
    assert first.person.frame <= 6  # The motion stopped at once.
    second = sitting(path, resume=True)
    assert second.levels("speed") == [1, 2, 3] and len(second.of("void")) == 1
    assert (second.person.saw("Watch closely"), second.person.saw("Agree")) == (1, 0)
    assert [one["resumed"] for one in second.of("sitting")] == [False, True]


def test_a_questionnaire_resumes_at_the_next_item(tmp_path):
    path = write_protocol(
        tmp_path, "- {questionnaire: q, items: [{id: a, prompt: A}, {id: b, prompt: B}]}\n"
    )
    sitting(path, answers={2: [(1, "", "close")]})
    assert [answer["item"] for answer in sitting(path, resume=True).of("answer")] == ["a", "b"]


def test_ratings_survive_an_interruption(tmp_path):
    path = write_protocol(tmp_path, RATE)
    answers = {
        1: [(1, "", "focus_lost"), (2, "2"), (3, "enter")],
        3: [(1, "5"), (2, "enter")],
        4: [(1, "", "close")],
    }
    sat = sitting(path, answers=answers)
    assert [trial["result"]["a"] for trial in sat.of("trial")] == [2]
    assert (sat.of("void"), sat.of("item")[-1]["value"]) == ([], 5)


def test_refusing_takes_no_slot_and_asks_nothing(tmp_path):
    path = write_protocol(tmp_path, f"- consent: Agree\n{PART}")
    refused = sitting(path, "p0", consent="2")
    assert (refused.ending, refused.of("slot"), refused.of("trial")) == ("refused", [], [])
    assert sitting(path).of("slot")[0]["slot"] == 1


def test_the_slot_taken_at_consent_decides_the_order(tmp_path):
    flow = "- consent: Agree\n- instructions: You are ${arm}\n" + PART.replace("fixed", "williams")
    path = write_protocol(tmp_path, flow, "groups: {arm: [red, blue]}\n")
    sats = [sitting(path, f"p{n}") for n in (1, 2, 3)]
    assert [sat.levels("speed") for sat in sats] == [[1, 2, 3], [1, 2, 3], [3, 2, 1]]
    assert sats[1].person.saw("You are blue") == 1


def test_space_asks_for_a_break_after_the_trial(tmp_path):
    sat = sitting(write_protocol(tmp_path), during={(1, 3): [("key", "space")]})
    assert [e["event"] for e in sat.events if e["event"] in ("trial", "rest")][:3] == [
        "trial",
        "rest",
        "trial",
    ]
    assert sat.person.saw("Break") == 1 and not sat.of("void")


def test_a_break_lasts_its_shortest_rest(tmp_path):
    assert 20 < sitting(write_protocol(tmp_path, "- {break: Rest, min_s: 20}\n")).person.now() < 30


def test_practice_gives_feedback_in_the_protocols_words(tmp_path):
    head = "text: {feedback_wrong: Leider nicht, feedback_answer: 'Es war ${answer}'}\n"
    path = write_protocol(tmp_path, f"{PART}  practice: true\n", head)
    sat = sitting(path, answers={n: [(1, "1"), (2, "enter")] for n in (1, 2, 3)})
    assert (sat.person.saw("Leider nicht"), sat.person.saw("Es war 3")) == (2, 1)
    assert all(trial["practice"] for trial in sat.of("trial"))


@pytest.mark.parametrize(
    ("rating", "ending", "count"), [("4", "finished", 6), ("5", "sickness", 3)]
)
def test_sickness_between_blocks(tmp_path, rating, ending, count):
    flow = PART.replace("{speed:", "{b: {levels: [x, y], blocked: fixed}, speed:")
    path = write_protocol(tmp_path, flow, "safety: {sickness: {stop_at: 5}}\n")
    sat = sitting(path, answers={4: [(1, rating), (2, "enter")]})
    assert (sat.ending, len(sat.of("trial")), len(sat.of("sickness"))) == (ending, count, 1)


def test_guesses_and_unblinding_follow_the_order_really_shown(tmp_path):
    flow = PART + (
        "- questionnaire: guess\n  each: main\n"
        "  items: [{id: g, type: choice, prompt: 'Run ${run}?',\n"
        "           options: [1, 2, 3], correct: $speed}]\n"
        "- {reveal: It was, of_part: main, factor: speed, labels: {1: slow}}\n"
    )
    answers = {n: [(1, "2"), (2, "enter")] for n in (4, 5, 6)}
    sat = sitting(
        write_protocol(tmp_path, flow), during={(1, 2): [("focus_lost", "")]}, answers=answers
    )
    assert [(a["order"], a["correct"]) for a in sat.of("answer")] == [(1, 1), (2, 0), (3, 0)]
    assert sat.person.saw("Run 3?") == sat.person.saw("- Run 1: 2\n- Run 2: 3\n- Run 3: slow") == 1


@pytest.mark.parametrize("pilot", [True, False])
def test_only_a_pilot_can_pause_and_restart(tmp_path, pilot):
    path = write_protocol(tmp_path)
    during = {(1, 5): [("key", "r")], (2, 5): [("key", "p"), ("key", "p", 2.0)]}
    sat = sitting(path, pilot=pilot, during=during)
    assert [void["reason"] for void in sat.of("void")] == ["restarted"] * pilot
    shown = sat.of("trial")[0]["presentations"][0]
    assert (shown["duration_s"] > 2.4, shown["n_frames"], shown["late_frames"]) == (pilot, 31, 0)


def test_sickness_is_also_rated_before_a_break(tmp_path):
    path = write_protocol(
        tmp_path, f"{PART}  after: {{2: [{{break: Rest}}]}}\n", "safety: {sickness: {}}\n"
    )
    told = [e["event"] for e in sitting(path).events if e["event"] in ("trial", "sickness", "step")]
    assert told == ["trial", "trial", "sickness", "step", "trial"]


def test_sickness_can_be_rated_after_every_trial_but_the_last(tmp_path):
    path = write_protocol(tmp_path, head="safety: {sickness: {every: 1}}\n")
    assert [event["step"] for event in sitting(path).of("sickness")] == [1, 2]


def test_a_session_stopped_between_trials_resumes_with_its_instructions(tmp_path):
    ask = "  after: {1: [{questionnaire: q, items: [{id: a, prompt: A}]}]}\n"
    path = write_protocol(tmp_path, f"- instructions: Watch closely\n{PART}{ask}")
    assert sitting(path, answers={2: [(1, "", "close")]}).ending == "closed"
    assert sitting(path, resume=True).person.saw("Watch closely") == 1


@pytest.mark.parametrize("dropped", [1, 2])
def test_answers_after_a_dropped_trial_belong_to_no_other(tmp_path, dropped):
    flow = PART.replace("[1, 2, 3]}\n", "{levels: [1, 2, 3], blocked: fixed}}\n") + (
        "  on_void: drop\n  between_blocks: [{questionnaire: q, items: [{id: a, prompt: A}]}]\n"
    )
    sat = sitting(write_protocol(tmp_path, flow), during={(dropped, 2): [("focus_lost", "")]})
    assert sat.levels("speed", "answer") == [1, 2]
    assert sat.of("answer")[dropped - 1]["order"] is None


def test_steps_before_and_after_each_block(cli, tmp_path):
    flow = PART.replace("{speed:", "{b: {levels: [x, y], blocked: fixed}, speed:") + (
        "  before_each_block: [{instructions: 'Block ${block} is ${b}'}]\n"
        "  after_each_block: [{questionnaire: q, items: [{id: a, prompt: A}]}]\n"
        "  then: [{b: z, speed: 1}]\n"
    )
    path = write_protocol(tmp_path, flow)
    assert sitting(path, during={(5, 2): [("close", "")]}).person.saw("Block 1 is x") == 1
    sat = sitting(path, resume=True)
    assert (sat.person.saw("Block 1"), sat.person.saw("Block 2 is y")) == (0, 1)
    assert sat.levels("b", "answer") == ["x", "y"]
    unblocked = write_protocol(tmp_path, flow.replace("${b}", "${speed}"))
    assert "no factor `$speed`" in cli("plan", unblocked).err


def test_a_pilot_can_answer_with_a_pilot_key(tmp_path):
    flow = PART.replace("identify", "detect").split("  ask")[0] + "  ask: {signal: true, key: r}\n"
    sat = sitting(write_protocol(tmp_path, flow), pilot=True, during={(1, 5): [("key", "r")]})
    assert not sat.of("void") and sat.of("trial")[0]["result"]["rt_s"] < 0.2
