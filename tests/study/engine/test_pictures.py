"""Sessions in a scripted client that shows our pictures and sends raw input."""

import math
import socket
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import pytest

import camstudy
from camstudy.core.input_settings import Input
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.ui.marks import ACCENT, BACKGROUND
from camstudy.study.engine import link
from camstudy.study.engine.axes import EngineAxes
from camstudy.study.engine.messages import EnginePlayed
from camstudy.study.engine.playback import Playback
from camstudy.study.remote.messages import Refused
from camstudy.study.session.stage import Voided
from support.engine import EngineRun, RawEngine, ScriptedEngine
from support.sessions import write_protocol

CROSSED = """
- part: p
  task: explore
  scene: external
  camera: {kind: gait, drive: free}
  view: {vignette: $vignette, delay_s: $delay, crosshair: true}
  until: {time_s: 0.4}
  factors: {vignette: [0, 0.5], delay: [0, 0.2]}
"""
INVERTED = "input: {device: either, dead_zone: 0.2, mouse: {invert: true, deg_per_count: 0.1}}\n"
ASKING = """
- consent: Do you agree?
- questionnaire: q
  items:
    - {id: several, type: choice, several: true, prompt: P, options: [PC, Console, Headset]}
    - {id: typed, type: text, prompt: Why?}
    - {id: slid, type: slider, prompt: How much?, min: 0, max: 10, step: 1}
- {part: p, task: explore, scene: external, camera: fixed, until: {key: enter}, repeats: 2}
"""
DETECTING = """
- part: p
  task: detect
  scene: {kind: external, measures: {note: {meaning: A note., type: text}, x: X.}}
  until: {distance_m: 1}
  ask: {signal: true, after_s: 0.1}
"""
HELLO = b'{"type": "hello", "version": 1, "engine": "", "axes": "unity", "secret": "sesame"}\n'


@contextmanager
def session(folder, flow, head="", **environment):
    path = write_protocol(folder, flow, head)
    with closing(EngineRun(path, folder / "data", **environment)) as run:
        yield run


def test_a_vignette_crossed_with_a_delay_is_really_shown_or_else_refused(tmp_path, cli):
    shown = []
    with session(tmp_path, CROSSED, INVERTED) as run:
        for client, hello in (ScriptedEngine, {}), (RawEngine, {"shows": ["pictures"]}):
            with closing(client(run.port, **hello)) as lacking:
                assert "view.vignette" in lacking.welcome["text"]
        with closing(RawEngine(run.port)) as engine:
            given = {"counts": [0, 10], "stick": [0.15, 0.6]}
            for _ in range(4):
                shown.append(engine.play(lambda frame: given))
                assert engine.image().getpixel((320, 180)) == (255,) * 4
                assert engine.image().getpixel((100, 100))[3] == 0
            assert engine.until("end")["outcome"] == "finished"
        assert run.finish()[0] == 0
    records = camstudy.open_data(tmp_path / "data")
    assert records.trials[["collisions", "contact_s"]].isna().all(axis=None)
    for trial, poses in zip(records.trials.sort_values("order").itertuples(), shown, strict=True):
        frames = records.frames("p1", part="p", trial=trial.trial)
        assert (poses[0]["vignette_deg"] < 60) == (trial.vignette == 0.5)
        assert list(frames.view_vignette_deg) == [pose["vignette_deg"] for pose in poses]
        # Pushing the mouse forward looks down, by a degree in each frame that the delay has let by.
        assert frames.engine_pitch_deg.iloc[-1] == pytest.approx(50 * trial.delay - 20, abs=0.9)
        assert (frames.input_forward.iloc[-1], frames.input_strafe.iloc[-1]) == pytest.approx(
            (0.5, 0)
        )
    assert cli("replay", tmp_path / "data", "p1", "--verify").code == 0


def accents(engine):
    """The row of each pixel above the progress bar that has the colour of a selection."""
    return np.nonzero((np.asarray(engine.image())[:-20] == ACCENT).all(axis=2))[0]


def test_pages_escape_and_the_break_key_work_as_in_the_window(tmp_path):
    with session(tmp_path, ASKING) as run, closing(RawEngine(run.port)) as engine:

        def do(*names):
            for name in names:
                engine.press(name)
                assert engine.next_prompt()["type"] == "picture"

        engine.next_prompt()
        assert engine.image().size == (640, 360) and engine.image().getpixel((3, 99)) == BACKGROUND
        do("1", "enter", "3", "1", "enter")
        engine.input("key", name="w", text="w", repeat=True)  # Held since the page before.
        for name, text in ("q", "й"), ("x", "x"), ("backspace", ""), ("", "日本"):
            engine.input("key", name=name, text=text)
            engine.next_prompt()
        do("tab", "enter", "right")
        handle_y = np.median(accents(engine)) / 360
        engine.input("pointer", x=0.3, y=handle_y)
        engine.next_prompt()
        engine.input("pointer", x=1.4, y=0, drag=True)
        engine.next_prompt()
        engine.press("enter")
        assert len(engine.play(lambda frame: {"presses": ["escape"] * (frame == 3)})) == 3
        engine.next_prompt()
        do("enter", "enter")  # Go on, and read that the trial does not count.
        engine.play(lambda frame: {"presses": {1: ["space", "2"], 4: ["enter"]}.get(frame, [])})
        engine.next_prompt(), engine.next_prompt()
        engine.press("enter")
        engine.play(lambda frame: {"presses": ["end"] * (frame == 2)})
        assert engine.until("end")["outcome"] == "stop_key"
        run.finish()
    assert [one["value"] for one in run.events("answer")] == [["PC", "Headset"], "й日本", 10]
    assert [one["reason"] for one in run.events("void")] == ["escape", "stopped"]
    (trial,) = run.events("trial")
    assert trial["presentations"][0]["summary"]["ended_by"] == "key" and run.events("rest")
    assert [key["name"] for key in trial["keys"]] == ["space", "2", "enter"]


def test_stopping_for_now_leaves_words_on_the_engine_s_screen(tmp_path):
    with session(tmp_path, ASKING) as run, closing(RawEngine(run.port)) as engine:
        for name in "escape", "2", "enter":
            engine.next_prompt()
            engine.press(name)
        end = engine.until("end")
        run.finish()
    assert (end["outcome"], end["text"]) == ("escape", "Your answers so far are saved.")


def test_a_lost_focus_or_joystick_and_the_engine_s_own_word_void_a_trial(tmp_path):
    flow = "- {part: p, task: explore, scene: external, until: {time_s: 0.2}}"
    with (
        session(tmp_path, flow, "input: {device: joystick}\n") as run,
        closing(RawEngine(run.port)) as engine,
    ):

        def interrupted(interrupt):
            def given(frame):
                if frame == 2:
                    interrupt()
                return {"stick": (0, 0)}

            assert len(engine.play(given)) == 2
            engine.next_prompt()

        interrupted(lambda: engine.input("focus", has=False))
        assert run.events("void") == []  # It waits for the focus.
        engine.input("focus", has=True)
        engine.next_prompt()
        engine.press("enter")
        interrupted(lambda: engine.send("void", reason="headset_off"))
        engine.input("key", name="enter", joystick=True)
        assert engine.play() == [] and len(run.events("void")) == 2  # It waits for the joystick.
        engine.input("key", name="enter", joystick=True)
        engine.next_prompt()
        reasons = [one["reason"] for one in run.events("void")]
    assert reasons == ["focus_lost", "headset_off", "unplugged"]


def test_only_a_valid_hello_displaces_the_engine_and_a_measure_has_a_size(tmp_path):
    def walk(frame):
        return {
            "position": [10 * frame, 0, 160],
            "events": ["flash"] * (frame == 2),
            "presses": ["enter"] * (frame == 9),
        }

    def disturbed(frame):
        if frame == 1:
            for said in (b"", b"GET / HTTP/1.1\r\n\r\n", b'{"type": "hel', b"x" * 20_000) * 5:
                stack.enter_context(socket.create_connection(("127.0.0.1", run.port))).sendall(said)
            with closing(RawEngine(run.port, secret="wrong")) as stranger:
                assert stranger.welcome["error"] == "secret"
        return walk(frame)

    def replaced(frame):
        if frame == 1:
            later.append(stack.enter_context(closing(RawEngine(run.port, secret="sesame"))))
        return walk(frame)

    flow, later = DETECTING + "  repeats: 2\n", []
    with session(tmp_path, flow, CAMSTUDY_ENGINE_SECRET="sesame") as run, ExitStack() as stack:
        first = stack.enter_context(closing(RawEngine(run.port, secret="sesame")))
        first.play(disturbed, measures={"note": "x" * 1000, "x": None})
        first.play(replaced)
        assert first.prompt["error"] == "replaced"
        later[0].next_prompt()
        later[0].press("enter")
        later[0].play(walk, measures={"note": "x" * 1001, "x": 1})
        assert "past the limit" in later[0].read()["text"]
        later[0].close()
        code, err = run.finish()
    assert code == 1 and "Traceback" not in err and err.count("`secret`") == 1
    assert [one["reason"] for one in run.events("void")] == ["engine_lost", "interrupted"]
    (trial,) = run.events("trial")
    assert trial["presentations"][0]["summary"]["ended_by"] == "distance"
    assert trial["result"]["rt_s"] == pytest.approx(0.14)


@pytest.mark.parametrize("number", [10**400, math.nan, -math.inf, 1e19])
def test_a_measure_that_no_table_could_hold_is_refused(tmp_path, number):
    with open_study(write_protocol(tmp_path, DETECTING)) as study:
        (recipe,) = study.recipes(trial := next(iter(study.conditions())), trial.levels)
    player = Playback(recipe, study.lens, Input(), EngineAxes("unity"), ours=False)
    played = EnginePlayed(type="played", id="1", measures={"note": "", "x": number})
    with pytest.raises(Refused, match="`x` is past the limit"):
        player.check(played)


def test_reconnections_are_limited():
    with closing(link.EngineLink("127.0.0.1", 0, "sesame", print)) as ours:
        with pytest.raises(camstudy.UserError, match="more than 20 times"):
            for count in range(30):  # noqa: B007
                with socket.create_connection(("127.0.0.1", ours.port)) as theirs:
                    theirs.sendall(HELLO)
                    ours.connect()
                with pytest.raises(Voided):
                    ours.receive(60)
        assert count == 21
