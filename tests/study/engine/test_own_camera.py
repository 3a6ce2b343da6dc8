"""An engine that moves its own camera, and what a client may leave until the last moment."""

import socket
import threading
from contextlib import closing

import pytest

from camstudy.study.engine import link
from support.engine import EngineRun, RawEngine, ScriptedEngine
from support.sessions import write_protocol

WALK = "- {part: p, task: explore, scene: external, until: {distance_m: 1}, repeats: 2}"


def started(folder, flow=WALK, head="", who="p1"):
    return closing(EngineRun(write_protocol(folder, flow, head), folder / "data", who=who))


def test_a_game_s_own_camera_is_recorded_as_the_engine_s_and_measured_from_its_start(tmp_path, cli):
    def from_behind(frame):
        return {"position": [10 * frame - 400, 0, 160], "presses": ["space"] * (frame == 2)}

    for who in "p1", "p2":  # The second runs from the stored version of the protocol.
        with started(tmp_path, who=who) as run, closing(RawEngine(run.port)) as engine:
            assert len(engine.play(from_behind)) == 12
            assert not engine.prompt["camera"]
            engine.play(from_behind)  # Space was a jump, so no break comes between.
            engine.until("end")
            run.finish()
        for trial in run.events("trial"):
            (shown,) = trial["presentations"]
            assert shown["camera"] == {"kind": "engine"} and "lens" not in shown
    assert cli("replay", tmp_path / "data", "p2", "--verify").code == 0
    filmed = cli("replay", tmp_path / "data", "p2", "--out", tmp_path / "film.mp4")
    assert "only its game engine can draw" in filmed.err


def test_a_void_counts_until_played_and_may_take_its_place(tmp_path):
    with started(tmp_path) as run, closing(RawEngine(run.port)) as engine:
        for played in True, False:
            engine.until("play")
            frame = {"t_s": engine.now(), "position": [0, 0, 160], "rotation": [0, 0, 0, 1]}
            engine.send("frame", **frame)
            assert "needs a `step`" in engine.read()["text"]
            engine.send("step", dt_s=0)
            engine.read()
            engine.send("frame", **frame)
            engine.send("void", reason="fell")
            if played:
                engine.send("played")
            engine.next_prompt(), engine.next_prompt()
            assert not run.events("trial")
            engine.press("enter")
        assert [one["reason"] for one in run.events("void")] == ["fell", "fell"]


def test_a_first_frame_may_take_as_long_as_loading(monkeypatch):
    monkeypatch.setattr(link, "SILENCE_S", 0.0)
    step = b'{"type": "step", "id": "1", "dt_s": 0}\n'
    with (
        closing(link.EngineLink("127.0.0.1", 0, "", print)) as ours,
        socket.create_connection(("127.0.0.1", ours.port)) as theirs,
    ):
        theirs.sendall(b'{"type": "hello", "version": 1, "engine": "", "axes": "unity"}\n' + step)
        ours.connect()
        ours.on_message = lambda message: message.type == "step"
        late = threading.Timer(0.2, theirs.sendall, [b'{"type": "played", "id": "1"}\n'])
        late.start()
        assert ours.ask({"type": "play", "id": "1"}, print).type == "played"
        late.join()


def test_a_joystick_is_waived_only_after_the_first_real_session_and_with_a_warning(tmp_path):
    head = "input: {device: joystick}\n"
    with started(tmp_path, head=head) as run:
        with closing(ScriptedEngine(run.port)) as engine:
            assert "input.joystick" in engine.welcome["text"]
        with closing(ScriptedEngine(run.port, shows=["joystick"])) as engine:
            assert engine.next_prompt()["type"] == "play"
    with started(tmp_path, head=head, who="p2") as run, closing(ScriptedEngine(run.port)) as engine:
        engine.next_prompt()
        engine.send("stop", reason="escape")
        assert "`input.joystick` does nothing in this game engine" in run.finish()[1]


def test_arrows_that_were_steering_the_game_do_not_answer(tmp_path):
    flow = "- {part: p, task: rate, scene: external, until: {time_s: 0.1}, ask: {items: [ITEM]}}"
    flow = flow.replace("ITEM", "{id: a, prompt: A}")
    with started(tmp_path, flow) as run, closing(RawEngine(run.port)) as engine:
        engine.play()
        engine.next_prompt()
        for name, after_s in ("right", 0.1), ("2", 1.0), ("enter", 1.1):
            engine.input("key", name=name, t_s=engine.shown_s + after_s)
        engine.until("end")
    assert run.events("trial")[0]["result"]["rt_s"] == pytest.approx(1.0)


def test_the_methods_say_that_a_headset_had_its_own_field_of_view(tmp_path, cli):
    flow = "- {part: p, task: explore, scene: external, camera: gait, until: {time_s: 0.1}}"
    shows = ["pictures", "headset"]
    with started(tmp_path, flow) as run, closing(RawEngine(run.port, shows=shows)) as engine:
        engine.play()
        engine.until("end")
        run.finish()
    assert cli("analyze", tmp_path / "data", "--out", tmp_path / "results").code == 0
    report = (tmp_path / "results/report.html").read_text("utf-8")
    assert "its own field of view throughout, was worn by 1 participant." in report
