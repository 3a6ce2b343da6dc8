"""Whole sessions, sat in a real window with real key presses and an SDL joystick."""

import csv
import json
import signal

import pyarrow.parquet
import pytest

from support import ROOT
from support.desktop import until

HEAD = "format: 1\nname: short\nseed: 1\nslots: 2\ndisplay: {quality: low}\n"
# These presentations stand still until they are driven, so no test has to be quick.
DRIVEN = """
    scene: museum
    camera: {kind: gait, drive: throttle, age: $age}
    fixation_s: 0
    until: {distance_m: 0.6}
"""
IDENTIFY = f"""{HEAD}flow:
  - instructions: Drive, then answer.
  - part: ages
    task: identify{DRIVEN}
    factors: {{age: [25, 35, 55]}}
    ask: {{prompt: "How old?", options: {{young: Young, middle: Middle, old: Old}}}}
"""
CHOOSE = f"""{HEAD}input: {{device: joystick}}
flow:
  - questionnaire: about
    items:
      - {{id: years, type: number, prompt: "Your age?", min: 18, max: 99}}
      - {{id: mood, type: likert, prompt: "Your mood?", points: 5, labels: [Low, High]}}
  - part: pairs
    task: choose{DRIVEN}
    on_void: repeat_now
    factors: {{age: {{levels: [25, 55], paired: true}}}}
    ask: {{prompt: "Who was older?", ranking: [55, 25]}}
"""
DETECT = f"""{HEAD}flow:
  - instructions: Press on a change.
  - part: changes
    task: detect
    scene: museum
    camera: {{kind: gait, mode: walk, change: {{mode: run, after_m: [0.5, 0.6]}}}}
    until: {{time_s: 2.5}}
    repeats: 2
    ask: {{signal: true, after_s: 2}}
"""
TYPED = f"""{HEAD}flow:
  - consent: Do you agree?
  - questionnaire: about
    items:
      - {{id: years, type: number, prompt: "Your age?"}}
      - {{id: word, type: text, prompt: "A word?"}}
      - {{id: tilt, type: slider, prompt: "Your tilt?", min: -10, max: 10, step: 0.5}}
      - {{id: plays, type: choice, several: true, prompt: "On what?", options: [PC, Pad, Headset]}}
      - {{id: mood, type: likert, prompt: "Your mood?", points: 5, labels: [Low, High]}}
"""
FOLDER = (ROOT / "protocols" / "clips").as_posix()
CLIPS = f"""
    scene: {{kind: video, file: "{FOLDER}/${{way}}/ball-1.mp4", to_s: 0.4}}
    fixation_s: 0
"""
COMPARE = f"""{HEAD}input: {{device: either}}
flow:
  - part: pairs
    task: choose{CLIPS}
    factors: {{way: {{levels: [smoothed, stepped], paired: true}}}}
    sample: 1
    ask: {{layout: side_by_side, loop: true, tie: Same, criteria: {{a: Smooth, b: Framed}}}}
  - part: order
    task: rank{CLIPS}
    factors: {{way: {{levels: [smoothed, stepped, lagging], together: true}}}}
    ask: {{prompt: Order them}}
"""
ENTER = 36


class Lab:
    def __init__(self, desktop, folder):
        self.desktop, self.folder, self.data = desktop, folder, folder / "data"
        self.session = self.data / "sessions" / "real" / "p01"

    def run(self, protocol, *more, **options):
        (file := self.folder / "short.yaml").write_text(protocol)
        arguments = "run", file, "--participant", "p01", "--data", self.data, *more
        return self.desktop.start(*arguments, **options)

    def events(self, kind):
        lines = (self.session / "journal.jsonl").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def frames(self, event, number=0):
        path = self.session / event["presentations"][number]["frames"]
        return pyarrow.parquet.read_table(path).to_pydict()

    def drive(self, remote):
        remote.motion()
        self.desktop.do("keydown", "Up")
        try:
            remote.page("How old?")
        finally:
            self.desktop.do("keyup", "Up")

    def answer(self, remote, number):
        done = len(self.events("trial"))
        self.desktop.keys(f"KP_{number}")
        remote.page("How old?", selected=number - 1)
        self.desktop.keys("Return")
        until(lambda: len(self.events("trial")) > done, "the answer")

    def go_on(self, remote, words):
        remote.page(words)
        self.desktop.keys("Return")

    def end(self, remote):
        until(lambda: self.events("finished"), "the end")
        code, _, err = remote.finish()
        # Libraries must print nothing. Frames may well be late on a busy machine.
        ours = ("frames were late", "camstudy doctor")
        assert [line for line in err.splitlines() if not any(w in line for w in ours)] == []
        assert code == 0


@pytest.fixture
def lab(desktop, tmp_path):
    return Lab(desktop, tmp_path)


def test_a_killed_session_resumes_with_each_answer_exactly_once(lab, desktop, cli):
    remote = lab.run(IDENTIFY)
    lab.go_on(remote, "Drive, then answer.")
    remote.motion()
    desktop.keys("3", "Return")
    lab.drive(remote)
    lab.answer(remote, 1)
    remote.motion()
    remote.process.send_signal(signal.SIGKILL)
    assert remote.finish()[0] == -signal.SIGKILL

    remote = lab.run(IDENTIFY, "--resume")
    lab.go_on(remote, "Welcome back")
    lab.go_on(remote, "Drive, then answer.")
    for number in (2, 3):
        lab.drive(remote)
        lab.answer(remote, number)
    lab.end(remote)

    assert cli("analyze", lab.data, "--out", lab.folder / "out").code == 0
    with (lab.folder / "out" / "trials.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["response"] for row in rows] == ["young", "middle", "old"]
    assert sorted(row["age"] for row in rows) == ["25", "35", "55"]
    assert [(row["attempt"], row["early_presses"]) for row in rows] == [
        ("1", "2"),
        ("2", "0"),
        ("1", "0"),
    ]
    assert [event["reason"] for event in lab.events("void")] == ["interrupted"]
    assert [event["display"]["vsync"] for event in lab.events("sitting")] == [False, False]


def test_looping_clips_are_compared_with_keys_mouse_and_joystick(lab, desktop):
    remote = lab.run(COMPARE, setup="plug_in('pad', pad=True, resting={5: -1})")
    trigger = "pad.axis(5, 1); pad.axis(5, -1)"
    remote.page("Smooth", under_pictures=True)
    first = desktop.pixels()[:170]
    until(lambda: (desktop.pixels()[:170] != first).any(), "motion above the question")
    desktop.do("mousemove", 300, 100, "click", 1)
    remote.page("Smooth", selected=2)
    desktop.keys("Return")
    remote.page("Framed")
    desktop.keys("0", "Return")
    remote.page("Order them")
    desktop.keys("3", "1")
    remote.page("Order them", ranked=(2, 0))
    remote("pad.press(2)")
    remote.page("Order them", ranked=(2,))
    remote("for _ in range(2): pad.axis(0, 1); pad.axis(0, 0)")
    remote.page("Order them", selected=1)
    remote(f"for _ in range(3): {trigger}")
    lab.end(remote)

    pair, order = lab.events("trial")
    assert (pair["result"]["a"], pair["result"]["b"]) == (pair["levels"]["second"], "tie")
    assert order["result"]["rank"] == " > ".join(order["levels"][f"position_{n}"] for n in "321")


def test_pairs_are_driven_and_chosen_with_a_joystick_that_is_unplugged_mid_walk(lab):
    remote = lab.run(CHOOSE, setup="plug_in('pad', pad=True, resting={0: 0.05, 5: -1})")
    trigger = "pad.axis(5, 1); pad.axis(5, -1)"
    remote.page("Your age?")
    remote("for _ in range(2): pad.axis(0, 1); pad.axis(0, 0.05)")
    remote.page("Your age?", entry="28")
    remote(trigger)
    remote.page("Your mood?")
    remote("pad.axis(0, 1); pad.axis(0, 0.05)")
    remote.page("Your mood?", selected=2)
    remote(trigger)

    count = remote.motion()
    remote("pad.axis(1, -0.2)")
    remote.motion(count - 1, distance_m=0.001)
    remote("pad.unplug()")
    remote.page("plug the joystick back in")
    remote("pad = pad.plug()")
    remote.page("does not count")
    remote(trigger + "; pad.axis(1, -1)")
    for done, button in enumerate((2, 1)):
        remote.page("Who was older?", selected=None)
        remote(f"pad.press({button})")
        remote.page("Who was older?", selected=done)
        remote(trigger)
        until(lambda done=done: len(lab.events("trial")) > done, "the answer")
    lab.end(remote)

    (void,), trials = lab.events("void"), lab.events("trial")
    assert (void["reason"], void["step"]) == ("unplugged", trials[0]["step"])
    assert [(t["attempt"], len(t["presentations"]), t["input"]) for t in trials] == [
        (2, 2, "joystick"),
        (1, 2, "joystick"),
    ]
    assert [t["result"]["chose_first"] for t in trials] == [1, 0]
    assert [event["value"] for event in lab.events("answer")] == [28, 3]
    frames = lab.frames(void)
    assert frames["joystick_forward_raw"][-1] == pytest.approx(-0.2, abs=1e-4)
    assert frames["input_forward"][-1] == pytest.approx(0.1 / 0.9, abs=1e-4)
    assert lab.events("sitting")[0]["display"]["joystick"]["name"] == "Test stick"


def test_a_press_half_a_second_after_a_transition_reads_so(lab, desktop):
    remote = lab.run(DETECT)
    lab.go_on(remote, "Press on a change.")
    count, bounds = 0, []
    for _ in range(2):
        count = remote.motion(count)
        (event_s,) = until(lambda: remote("marks_s"), "the transition")
        bounds.append([t_s - event_s for t_s in desktop.press_at(event_s + 0.5, ENTER)])
    lab.end(remote)
    for trial, (earliest_s, latest_s) in zip(lab.events("trial"), bounds, strict=True):
        assert earliest_s - 0.002 <= trial["result"]["rt_s"] <= latest_s + 0.002
        assert len(trial["result"]["presses_s"]) == 1


def test_lost_focus_voids_a_held_enter_confirms_once_and_escape_asks(lab, desktop):
    remote = lab.run(IDENTIFY, "--windowed")
    lab.go_on(remote, "Drive, then answer.")
    remote.motion()
    give_back = desktop.take_focus()
    remote.page("Click on this window")
    give_back()
    remote.page("does not count")
    desktop.do("keydown", "Return")
    try:
        lab.drive(remote)
        desktop.keys("2")
        remote.page("How old?", selected=1)
        desktop.keys("3")
        remote.page("How old?", selected=2)
    finally:
        desktop.do("keyup", "Return")
    assert lab.events("trial") == []
    lab.answer(remote, 1)
    remote.motion()
    desktop.keys("Escape")
    remote.page("Stop the session?")
    desktop.keys("2", "Return")
    assert remote.finish()[0] == 3
    assert [event["reason"] for event in lab.events("void")] == ["focus_lost", "stopped"]
    (trial,) = lab.events("trial")
    assert (trial["result"]["response"], trial["result"]["changes"]) == ("young", 2)


def test_a_questionnaire_takes_a_french_keyboard_and_survives_ctrl_c(lab, desktop):
    desktop.run("setxkbmap", "fr")
    remote = lab.run(TYPED)
    remote.page("Do you agree?")
    desktop.keys(10, "Return")
    remote.page("Your age?")
    desktop.keys(11, 15)
    remote.page("Your age?", entry="26")
    desktop.keys("Return")
    remote.page("A word?")
    desktop.keys(11, 28, 34, 26, 28, "BackSpace")
    remote.page("A word?", entry="étê")
    desktop.keys("Return", "Return", 11, "Tab")
    remote.page("A word?", entry="étê\n\né", on_button=True)
    desktop.keys("Return")
    remote.page("Your tilt?")
    # The 6 key types the minus. Then come 2, the comma and 3.
    desktop.keys(15, 11, 58, 12, "Return")
    remote.page("On what?")
    desktop.keys(12, "Down", "space")
    remote.page("On what?", ticked={0, 2})
    desktop.keys("Return")
    remote.page("Your mood?")
    remote.process.send_signal(signal.SIGINT)
    code, _, err = remote.finish()
    assert (code, "--resume" in err, "Traceback" in err) == (3, True, False)
    answers = [event["value"] for event in lab.events("answer")]
    assert answers == [26, "étê\n\né", -2.5, ["PC", "Headset"]]
