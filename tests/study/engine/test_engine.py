"""Sessions in a scripted engine that has its own screens, and in real Godot."""

import io
import math
import os
import shutil
import subprocess
import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import camstudy
from camstudy import Pose
from camstudy.study.engine import link
from camstudy.study.engine.axes import EngineAxes
from camstudy.study.session.stage import Voided
from support.desktop import Desktop, until
from support.engine import EngineRun, RawEngine, ScriptedEngine
from support.sessions import write_protocol

STILL = {"position": [0, 0, 160], "rotation": [0, 0, 0, 1]}
HALF = math.sqrt(0.5)
OWN_CAMERA = """
- part: p
  task: detect
  scene: {kind: external, settings: {size: $size}, measures: {hits: Hits., won: {meaning: Won., type: boolean}}}
  factors: {size: [1.5]}
  repeats: 2
  ask: {signal: true}
"""  # noqa: E501
OUR_RIG = """
- {part: p, task: explore, scene: external, camera: {kind: rig, mount: gait}, until: {time_s: 2}}
"""
PLAYS = "{id: plays, type: choice, several: true, prompt: P, options: [PC, Console, Headset]}"
TICKING = f"  - {{questionnaire: own, title: You, items: [{PLAYS}]}}\n"


@pytest.mark.parametrize(
    ("axes", "position", "rotation"),
    [
        ("godot", [-2, 3, -1], [0, HALF, 0, HALF]),
        ("unity", [-2, 3, 1], [0, -HALF, 0, HALF]),
        ("unreal", [100, -200, 300], [0, 0, -HALF, HALF]),
    ],
)
def test_a_turn_to_the_left_is_one_in_each_engine_s_axes(axes, position, rotation):
    convert = EngineAxes(axes)
    assert convert.pose(position, rotation) == pytest.approx(Pose(1, 2, 3, 90))
    tilted = Pose(1, 2, 3, 40, 20, -10)
    assert convert.pose(**convert.for_engine(tilted)) == pytest.approx(tilted)


def test_faults_are_named_on_both_sides_and_a_lost_engine_voids_the_trial(tmp_path, cli):
    path, data = write_protocol(tmp_path, OWN_CAMERA), tmp_path / "data"
    with closing(EngineRun(path, data, CAMSTUDY_ENGINE_SECRET="sesame")) as run:
        with closing(ScriptedEngine(run.port, version=2, extra=1)) as old:
            assert "`version` is 2" in old.welcome["text"]
        with closing(ScriptedEngine(run.port)) as stranger:
            assert stranger.welcome["error"] == "secret"
        with closing(ScriptedEngine(run.port, secret="sesame")) as engine:
            assert engine.next_prompt()["settings"] == {"size": 1.5}
            engine.send("frame", t_s=0, **STILL)
        with closing(ScriptedEngine(run.port, secret="sesame")) as engine:
            assert "does not count" in engine.next_prompt()["text"]
            engine.send("next")
            for measures in {"hits": 3, "won": True}, {"hits": "3", "won": True}:
                assert engine.next_prompt()["camera"] is False
                engine.send("frame", t_s=0, position=[0, 0], rotation=[0, 0, 0, 1])
                assert "position" in engine.read()["text"]
                for t_s in 0, 0.1, 0.2, 0.3, 0.6:
                    engine.send("frame", t_s=t_s, events=["flash"] * (t_s == 0.2), **STILL)
                keys = [{"t_s": 0.55, "name": "enter"}]
                engine.send("played", duration_s=0.7, measures=measures, keys=keys, ended_by="goal")
            assert "`hits` is '3', not a number" in engine.read()["text"]
        code, err = run.finish()
    assert code == 1 and "`hits` is '3'" in err and "`version` is 2" in err
    assert "Traceback" not in err and "sesame" not in str(run.events())
    assert [event["reason"] for event in run.events("void")] == ["engine_lost", "interrupted"]
    with (
        closing(EngineRun(path, data, "--resume")) as run,
        closing(ScriptedEngine(run.port)) as engine,
    ):
        engine.next_prompt()
        engine.send("next")
        engine.next_prompt()
        engine.send("frame", t_s=0, **STILL)
        engine.send("played", duration_s=0.1, measures={"hits": 0, "won": False})
        assert (engine.read()["outcome"], run.finish()[0]) == ("finished", 0)
    first = camstudy.open_data(data).trials.iloc[0]
    assert (first.hits, first.won, first.ended_by, first.late_frames) == (3, True, "goal", 1)
    assert first.rt_s == pytest.approx(0.35)
    assert "a camera that the engine moved" in cli("replay", data, "p1", "--verify").out


def test_our_camera_follows_the_engine_s_ground_and_target_and_replays(tmp_path, cli):
    path, data = write_protocol(tmp_path, OUR_RIG), tmp_path / "data"
    with closing(EngineRun(path, data)) as run, closing(ScriptedEngine(run.port)) as engine:
        engine.next_prompt()
        pose, frame = {"finished": False}, 0
        while not pose["finished"]:
            engine.send("step", dt_s=0.02, ground=100, target=[1000, -1000, 260])
            pose = engine.read()
            engine.send("frame", t_s=0.02 * frame, **{key: pose[key] for key in STILL})
            frame += 1
        engine.send("played", duration_s=2.02)
        assert run.finish()[0] == 0
    last = camstudy.open_data(data).frames("p1", part="p", trial=1).iloc[-1]
    assert last.engine_heading_deg == pytest.approx(45, abs=3) and 2.3 < last.engine_z_m < 3.2
    verified = cli("replay", data, "p1", "--verify")
    assert verified.code == 0 and "101 frames. Largest difference: 0 m" in verified.out


def test_a_client_of_the_first_release_gets_a_delay_and_the_break_key(tmp_path):
    flow = """
- {part: p, task: rate, scene: external, camera: {kind: gait, drive: free}, repeats: 2,
   view: {delay_s: 0.2}, until: {time_s: 0.4}, ask: {items: [{id: a, prompt: A}]}}
"""
    path = write_protocol(tmp_path, flow)
    with closing(EngineRun(path, tmp_path / "data")) as run:
        with closing(ScriptedEngine(run.port)) as engine:
            assert engine.next_prompt()["fixation_s"] > 0
            for frame in range(5):
                engine.send("step", dt_s=0.1, controls={"look_left_deg": 45})
                pose = engine.read()
                engine.send("frame", t_s=frame / 10, **{key: pose[key] for key in STILL})
            turned = EngineAxes("unreal").pose(pose["position"], pose["rotation"]).heading_deg
            assert pose["finished"] and turned == pytest.approx(90, abs=1)
            keys = [{"t_s": 0.1, "name": "space"}, {"t_s": 0.2, "name": "3"}]
            engine.send("played", duration_s=0.5, keys=keys)
            assert engine.next_prompt()["kind"] == "likert"
            engine.send("answer", value=4, confirm_s=1, input="mouse")
            assert engine.next_prompt()["title"] == engine.welcome["strings"]["break_title"]
            with closing(RawEngine(run.port)) as other:
                assert "cannot mix" in other.welcome["text"]
            engine.send("stop", reason="escape")
            assert engine.read()["outcome"] == "escape"
        run.finish()
    (trial,) = run.events("trial")
    assert (trial["input"], trial["result"]["a"], trial["result"]["early_presses"]) == (
        "mouse",
        4,
        1,
    )
    assert trial["presentations"][0]["duration_s"] == pytest.approx(0.5)


def test_a_silent_engine_voids_the_trial(monkeypatch):
    monkeypatch.setattr(link, "LOADING_S", 0.1)
    with closing(link.EngineLink("127.0.0.1", 0, "", (said := []).append)) as ours:
        with closing(link.socket.create_connection(("127.0.0.1", ours.port))) as theirs:
            theirs.sendall(b'{"type": "hello", "version": 1, "engine": "", "axes": "unity"}\n')
            with pytest.raises(Voided):
                ours.exchange({"type": "play", "id": "1.1.0", "trial": "1.1"}, print)
        assert "silent" in said[0]


@pytest.mark.parametrize(
    "flow", [TICKING, OUR_RIG.replace("2}}", f"2}}, ask: {{items: [{PLAYS}]}}}}")]
)
def test_an_engine_that_cannot_show_several_is_turned_away_at_once(tmp_path, flow):
    path = write_protocol(tmp_path, flow if "part" in flow else flow.lstrip() + OUR_RIG)
    with closing(EngineRun(path, tmp_path / "data")) as run:
        with closing(ScriptedEngine(run.port)) as old:
            assert old.welcome["error"] == "version" and "several" in old.welcome["text"]
        assert run.events("sitting") == []
        with closing(ScriptedEngine(run.port, shows=["several"])) as engine:
            assert engine.welcome["type"] == "welcome"


def test_an_address_beyond_loopback_needs_a_secret(monkeypatch):
    monkeypatch.setattr(link.socket, "create_server", lambda *_: pytest.fail("it listened"))
    with pytest.raises(camstudy.UserError, match="needs a secret"):
        link.EngineLink("0.0.0.0", 0, "short", print)


def new_study(cli, folder, engine, distance_m):
    assert cli("new", folder, "--engine", engine).code == 0
    text = (path := folder / "protocol.yaml").read_text("utf-8")
    path.write_text(text.replace("distance_m: 8", f"distance_m: {distance_m}"), "utf-8")
    return path


def test_all_but_sitting_works_with_no_engine(tmp_path, cli):
    path, data = new_study(cli, tmp_path / "study", "unity", 1), tmp_path / "data"
    assert cli("check", path, "--stimuli").code == 0
    assert cli("simulate", path, "--participants", 3, "--jobs", 1, "--data", data).code == 0
    assert camstudy.open_data(data).trials.time_s.nunique() == 12
    assert cli("replay", data, "sim01", "--verify").code == 0
    assert len(camstudy.open_study(path, warn=id).power(participants=[4], studies=2, jobs=1))
    assert "--engine PORT" in cli("run", path, "--participant", "p", "--data", data).err
    assert "online: it needs `scene.external`" in cli("check", path, "--online").err
    options = ("--participant", "p", "--data", tmp_path / "other", "--engine", 0)
    assert "in a game engine: it needs `scene`" in cli("run", "locomotion-mode", *options).err


@pytest.mark.parametrize(
    ("part", "named"),
    [
        (
            "task: adjust, camera: {kind: gait, amplitude: $size}, ask: {prompt: Set it}, "
            "factors: {size: {adjust: {min: 0, max: 3}}}",
            "task.perform",
        ),
        ("task: reproduce, camera: gait, until: {distance_m: 2}", "task.perform"),
        (
            "task: explore, until: {time_s: 3}, during: {every_s: 1, items: [{id: a, prompt: A}]}",
            "during",
        ),
    ],
)
def test_what_an_engine_cannot_do_is_refused_by_name(tmp_path, cli, part, named):
    done = cli("check", write_protocol(tmp_path, f"- {{part: p, scene: external, {part}}}"))
    assert done.code == 1 and f"cannot run in a game engine: it needs `{named}`" in done.err


def test_a_counterbalanced_study_in_godot_survives_a_kill_and_follows_the_trace(tmp_path, cli):
    if not shutil.which("godot3-runner"):
        pytest.skip("needs Linux, with Godot 3")
    path, data = new_study(cli, tmp_path / "study", "godot", 1.5), tmp_path / "data"
    # Passive, so that `trace` makes the same walk. Everything else is done with real keys.
    text = path.read_text("utf-8").replace("drive: free, ", "")
    text = text.replace("    until:", "    view: {vignette: 0.5}\n    until:")
    wide = "  - {questionnaire: q, items: [{id: sick, prompt: Sick, lowest: 0, points: 21}]}\n"
    path.write_text(text.replace("  - instructions:", f"{wide}{TICKING}  - instructions:"), "utf-8")
    started = []

    def start_godot():
        command = ["godot3-runner", "--path", path.parent, "--audio-driver", "Dummy"]
        command += ["--resolution", "400x250", "--position", "0,0", "--fixed-fps", "50"]
        own = {"DISPLAY": desktop.display, "CAMSTUDY_ENGINE_PORT": str(run.port), "HOME": tmp_path}
        started.append(subprocess.Popen(command, env=os.environ | own, stdout=subprocess.DEVNULL))

    def selected():
        """None until a page is there. Above its progress bar, only a selection has colour."""
        pixels = desktop.pixels()[:-10].astype(int)
        if np.abs(pixels[125, 3] - [27, 30, 36]).max() <= 2:
            return bool((np.ptp(pixels, axis=2) > 100).any())
        return None

    def answer(*keys):
        """These keys are pressed once, since a repeat would answer the next question."""
        until(lambda: selected() is False, "a new question")
        desktop.keys(*keys)
        until(selected, "the selection")
        desktop.keys("Return")

    def vignetted():
        pixels = desktop.pixels()
        return pixels[125, [3, 396]].max() == 0 and pixels[100, 200].max() > 60

    def press_until(kind, count, *keys):
        def done():
            if len(run.events(kind)) < count:
                desktop.keys(*keys)
                time.sleep(0.2)
            return len(run.events(kind)) >= count

        until(done, f"{count} of {kind}")

    with closing(Desktop()) as desktop, closing(EngineRun(path, data)) as run:
        try:
            desktop.do("mousemove", 5, 5)
            start_godot()
            answer("1")
            answer("1", "5")
            answer("3", "2", "1", "2")
            press_until("trial", 1, "2", "Return")
            until(lambda: len(run.events("trial_started")) == 2, "the second trial")
            until(vignetted, "the vignette")
            started[0].kill()
            until(lambda: run.events("void"), "the void")
            start_godot()
            press_until("trial", 4, "5", "Return")
            assert run.finish()[0] == 0
        finally:
            for godot in started:
                godot.kill()
                godot.wait()
    assert [event["reason"] for event in run.events("void")] == ["engine_lost"]
    assert [one["value"] for one in run.events("answer")] == [15, ["PC", "Headset"]]
    records = camstudy.open_data(data)
    trials = records.trials
    assert list(trials.natural) == [2, 5, 5, 5] and sorted(trials.trial) == [1, 2, 3, 4]
    assert "fog" in str(run.events("design")[0]["orders"]) and (trials.time_s > 0).all()
    number = int(trials[trials.bobbing == 1].trial.iloc[0])
    traced = pd.read_csv(io.StringIO(cli("trace", path, "--trial", number, "--rate", 50).out))
    shown = records.frames("p1", part="walk", trial=number)
    errors = np.abs([shown[f"engine_{name}"] - traced[name] for name in Pose._fields])
    assert len(shown) == len(traced) and np.ptp(traced.z_m) > 0.01
    assert errors[:3].max() < 1e-3 and errors[3:].max() < 0.01
    assert cli("analyze", data, "--out", tmp_path / "results").code == 0
    assert list(pd.read_csv(tmp_path / "results/trials.csv").natural) == [2, 5, 5, 5]
    assert all(one["display"]["engine"].startswith("Godot 3") for one in run.events("sitting"))


def test_a_godot_game_that_moves_the_camera_s_parent_has_its_path_logged(tmp_path, cli):
    if not shutil.which("godot3-runner"):
        pytest.skip("needs Linux, with Godot 3")
    project = new_study(cli, tmp_path / "study", "godot", 1).parent
    with (project / "example.gd").open("a", encoding="utf-8") as script:
        script.write("\nfunc _process(_delta):\n\tif $Study.playing:\n")
        script.write("\t\t$Start.translate(Vector3(0, 0, -0.25))\n")
    scene = "{kind: external, measures: {time_s: T.}}"
    until_met = "{distance_m: 1, time_s: 20}"
    flow = f"- {{part: p, task: explore, scene: {scene}, until: {until_met}, repeats: 2}}"
    data = tmp_path / "data"
    with (
        closing(Desktop()) as desktop,
        closing(EngineRun(write_protocol(tmp_path, flow), data)) as run,
    ):
        command = ["godot3-runner", "--path", project, "--audio-driver", "Dummy"]
        own = {"DISPLAY": desktop.display, "CAMSTUDY_ENGINE_PORT": str(run.port), "HOME": tmp_path}
        desktop.do("mousemove", 5, 5)
        command += ["--resolution", "400x250", "--position", "0,0"]
        with subprocess.Popen(command, env=os.environ | own, stdout=subprocess.DEVNULL) as godot:
            try:
                assert run.finish()[0] == 0
            finally:
                godot.kill()
    for trial in 1, 2:
        x_m = camstudy.open_data(data).frames("p1", part="p", trial=trial).engine_x_m
        assert x_m[0] <= 0.25 and list(x_m - x_m[0]) == pytest.approx(0.25 * np.arange(6))
