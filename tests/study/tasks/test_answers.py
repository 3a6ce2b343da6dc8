"""What keys do on each screen, and how they are timed."""

import pytest

from support.sessions import PART, Person, sitting, write_protocol


def ask(tmp_path, item, presses):
    flow = f"- {{questionnaire: q, items: [{{id: a, prompt: Asked, {item}}}]}}\n"
    answers = {
        1: [(0.1 * i, *([p] if isinstance(p, str) else p)) for i, p in enumerate(presses, 1)]
    }
    return sitting(write_protocol(tmp_path, flow), answers=answers)


def typed(text):
    return [(letter, "text") for letter in text]


def test_response_time_runs_to_the_first_selection(tmp_path):
    answers = {1: [(0.5, "2"), (0.7, "3"), (0.7, "1"), (0.9, "enter")]}
    result = sitting(write_protocol(tmp_path), answers=answers).of("trial")[0]["result"]
    assert result == {
        "response": "1", "expected": "1", "correct": 1, "rt_s": pytest.approx(0.5),
        "confirm_s": pytest.approx(0.9), "changes": 2, "early_presses": 0,
    }  # fmt: skip


def test_an_early_key_is_recorded_but_is_no_answer(tmp_path):
    during = {(1, 5): [("key", "3")], (1, 30): [("key", "2"), ("key", "enter")]}
    answers = {1: [(0.2, "enter"), (0.4, "1"), (0.6, "enter")]}
    sat = sitting(write_protocol(tmp_path), during=during, answers=answers)
    trial = sat.of("trial")[0]
    assert (trial["result"]["response"], trial["result"]["early_presses"]) == ("1", 3)
    assert [key["name"] for key in trial["keys"] if key["early"]] == ["3", "2", "enter"]
    assert sat.person.saw("Please answer") == 1


def test_one_enter_never_confirms_two_screens(tmp_path):
    flow = (
        "- {questionnaire: q, items: [{id: a, prompt: A}, {id: b, prompt: B, required: false}]}\n"
    )
    answers = {1: [(0.1, "1"), (0.2, "enter"), (0.201, "enter")], 2: [(1, "4"), (2, "enter")]}
    sat = sitting(write_protocol(tmp_path, flow), answers=answers)
    assert [answer["value"] for answer in sat.of("answer")] == [1, 4]


@pytest.mark.parametrize(
    ("item", "presses", "value"),
    [
        ("points: 5", ["9", "other", "right", "right", "enter"], 4),
        ("points: 11", ["1", "0", "enter"], 10),
        ("points: 11", ["1", "0", "3", "enter"], 3),
        ("points: 5", [("1", "click"), ("button", "click")], 2),
        ("required: false", ["enter"], None),
        ("type: choice, options: {x: X, y: Y}", ["right", "enter"], "y"),
        ("type: number", ["1", *typed("1,"), "5", "enter"], 1.5),
        ("type: number", ["6", *typed("-"), "1", *typed("&"), "enter"], 61),
        ("type: number, min: 18, max: 99", ["up", "right", "up", "enter"], 29),
        ("type: number, min: 18", ["7", "enter", *typed("\b"), "2", "0", "enter"], 20),
        (
            "type: number, whole: true",
            ["1", *typed("1."), "5", "enter", *typed("\b\b"), "enter"],
            1,
        ),
        ("type: text", [*typed("=1+é x\b"), "space", "tab", "enter"], "=1+é"),
        ("type: text, max_length: 2", [*typed("abc"), "tab", "enter"], "ab"),
    ],
)
def test_items(tmp_path, item, presses, value):
    assert ask(tmp_path, item, presses).of("answer")[0]["value"] == value


def test_typed_text_is_in_no_key_log(tmp_path):
    flow = (
        PART.replace("identify", "rate").split("  ask")[0]
        + "  ask: {items: [{id: t, type: text, prompt: T}]}\n"
    )
    answers = {1: [(0.1, "q"), (0.1, "q", "text"), (0.2, "space"), (0.3, "tab"), (0.4, "enter")]}
    sat = sitting(write_protocol(tmp_path, flow), answers=answers)
    assert sat.of("trial")[0]["result"]["t"] == "q"
    assert sat.of("trial")[0]["keys"] == [] and not sat.of("rest")


DETECT = """\
- part: d
  task: detect
  scene: museum
  camera: {kind: gait, mode: run, change: {mode: $to, ratio: 0.8}}
  until: {distance_m: 10}
  order: fixed
  factors: {to: [sprint, run]}
  ask: {before: run, after: $to}
"""


def test_detect_times_every_press_from_the_event(tmp_path):
    path = write_protocol(tmp_path, DETECT)
    event_s = sitting(path, "probe").of("trial")[0]["result"]["event_s"]
    during = {(1, 0): [("key", "enter", t_s) for t_s in (0.2, event_s + 0.4, event_s + 0.6)]}

    class Quiet(Person):
        def expect(self, cue):
            return

    path = write_protocol((tmp_path / "again").mkdir() or tmp_path / "again", DETECT)
    hit, rejection = (t["result"] for t in sitting(path, hardware=Quiet, during=during).of("trial"))
    assert hit["presses_s"] == pytest.approx([0.2 - event_s, 0.4, 0.6])
    assert (hit["rt_s"], hit["early_presses"], hit["correct"]) == (pytest.approx(0.4), 1, 1)
    assert (rejection["expected"], rejection["response"], rejection["correct"]) == (0, 0, 1)
    assert rejection["event_s"] > 0 and rejection["window_s"] > 1.5


BLINK = """\
from camstudy import Camera, Pose

class Blink(Camera):
    kind = "blink"
    frames = 0

    def step(self, dt_s, controls):
        self.marks = int(self.frames >= 30)
        self.frames += 1
        return Pose()
"""


@pytest.mark.parametrize("hz", [60, 144])
def test_detect_is_timed_from_the_flip_that_first_shows_the_event(tmp_path, hz):
    """The camera's event is in frame 30, so the expected times follow from the refresh rate."""

    class Quiet(Person):
        def expect(self, cue):
            return

    (tmp_path / "blink.py").write_text(BLINK)
    flow = (
        "- {part: d, task: detect, scene: museum, camera: blink, until: {time_s: 1},"
        " ask: {signal: true}}\n"
    )
    path = write_protocol(tmp_path, flow, "plugins: [blink.py]\n")
    during = {(1, 29): [("key", "enter", 0.5 / hz)], (1, 30): [("key", "enter", 0.25)]}
    result = sitting(path, hardware=Quiet, during=during, hz=hz).of("trial")[0]["result"]
    assert result["event_s"] == pytest.approx(30 / hz)
    assert result["presses_s"] == pytest.approx([-0.5 / hz, 0.25])
    assert (result["rt_s"], result["early_presses"]) == (pytest.approx(0.25), 1)


@pytest.mark.parametrize(
    ("layout", "labels"), [("sequence", ("First", "Second")), ("side_by_side", ("Left", "Right"))]
)
def test_choose_records_the_level_and_its_side(tmp_path, layout, labels):
    flow = PART.replace("identify", "choose").replace(
        "[1, 2, 3]}\n", "{levels: [1, 2], paired: true}}\n"
    )
    flow = (
        flow.split("  ask")[0] + f"  ask: {{prompt: Faster, ranking: [2, 1], layout: {layout}}}\n"
    )
    sat = sitting(
        write_protocol(tmp_path, flow), answers={n: [(1, "2"), (2, "enter")] for n in (1, 2)}
    )
    got = [
        (r["response"], r["chose_first"], r["correct"])
        for r in (t["result"] for t in sat.of("trial"))
    ]
    assert got == [("2", 0, 1), ("1", 0, 0)]
    first, second = sat.of("trial")[0]["presentations"]
    assert first["seed"] == second["seed"]
    assert (first["onset_s"] == second["onset_s"]) == (layout == "side_by_side")
    assert labels in [page.options for page in sat.person.pages]


def test_a_selection_is_drawn_though_its_key_also_types(tmp_path):
    answers = {1: [(0.5, "2"), (0.5, "2", "text"), (0.9, "enter")]}
    assert sitting(write_protocol(tmp_path), answers=answers).person.pages[3].selected == 1


def test_the_stop_key_asks_first_in_a_text_box(tmp_path):
    class Typist(Person):
        def expect(self, cue):
            super().expect(cue)
            if self.page.options:
                self.send(4, "key", "tab")
                self.send(5, "key", "enter")

    flow = "- {questionnaire: q, items: [{id: a, prompt: A, type: text}]}\n"
    answers = {1: [(0.1, "x", "text"), (0.2, "end")]}
    sat = sitting(write_protocol(tmp_path, flow), hardware=Typist, answers=answers)
    assert (sat.person.saw("Stop the session?"), sat.of("answer")[0]["value"]) == (1, "x")


def test_the_last_of_the_driving_selects_nothing(tmp_path):
    flow = PART.replace("linear, speed_m_s", "gait, drive: throttle, speed_factor")
    answers = {1: [(0.1, "right"), (0.9, "3"), (1.0, "enter")]}
    result = sitting(write_protocol(tmp_path, flow), answers=answers).of("trial")[0]["result"]
    assert (result["rt_s"], result["changes"]) == (pytest.approx(0.9), 0)
