"""The clients whose engines cannot be run in the tests: Unity's, on stand-ins, and Godot 4's."""

import base64
import io
import json
import re
import shutil
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from gdtoolkit.parser import parser
from PIL import Image

import camstudy
from camstudy import Pose
from support.desktop import until
from support.engine import EngineRun
from support.sessions import write_protocol

NEW, OLD = "ENABLE_INPUT_SYSTEM", "ENABLE_LEGACY_INPUT_MANAGER"
WALK = """
- {questionnaire: q, items: [{id: words, type: text, prompt: Words}]}
- part: p
  task: rate
  scene: {kind: external, settings: {fog: 0.2}, measures: {time_s: Time.}}
  camera: {kind: gait, drive: free}
  until: {time_s: 1}
  repeats: 2
  ask: {items: [{id: natural, prompt: Natural}]}
"""
WORDS = 'é "😀" \\ {,}'


def compile_unity(cli, folder, defines):
    if not (shutil.which("mcs") and shutil.which("mono")):
        pytest.skip("needs Linux, with Mono")
    assert cli("new", folder, "--engine", "unity").code == 0
    sources = [*folder.rglob("*.cs"), *Path(__file__).parent.glob("*.cs")]
    options = ["-warnaserror", "-nowarn:660,661", "-r:System.Numerics", f"-d:{defines}"]
    subprocess.run(["mcs", *options, f"-out:{folder}/sitter.exe", *sources], check=True)
    return folder / "sitter.exe"


@contextmanager
def sitting(program, run, display):
    """Gives a function that presses keys for one frame, and the list of the pictures shown."""
    pictures, pipes = [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["mono", program, str(run.port), display], **pipes) as mono:
        reader = threading.Thread(target=lambda: [pictures.append(line) for line in mono.stdout])
        reader.start()

        def press(keys, text=""):
            print(json.dumps({"keys": keys, "text": text}), file=mono.stdin, flush=True)

        try:
            yield press, pictures
        finally:
            mono.kill()
            reader.join()


@pytest.mark.parametrize(("defines", "display"), [(OLD, "monitor"), (NEW, "headset")])
def test_the_unity_component_runs_a_session_and_reports_what_was_drawn(
    tmp_path, cli, defines, display
):
    program, data = compile_unity(cli, tmp_path / "unity", defines), tmp_path / "data"
    path = write_protocol(tmp_path, WALK)
    with (
        closing(EngineRun(path, data, CAMSTUDY_ENGINE_SECRET="sesame")) as run,
        sitting(program, run, display) as (press, pictures),
    ):
        first = Image.open(io.BytesIO(base64.b64decode(until(lambda: pictures)[0])))
        press("LeftShift W", WORDS)
        press("Numpad4 Digit2 Digit1", "142")  # In one frame, so only the text has their order.
        press("Tab")
        press("Enter", "\r")

        def rated():
            press("Digit2 Enter", "2\r")
            time.sleep(0.1)
            return len(run.events("trial")) == 2

        until(lambda: run.events("answer"), "the text")
        until(rated, "both ratings")
        assert run.finish()[0] == 0
    assert first.size == (480, 300) and run.events("answer")[0]["value"] == WORDS + "142"
    records = camstudy.open_data(data)
    assert list(records.trials.natural) == [2, 2] and (records.trials.time_s > 0).all()
    for trial in 1, 2:
        frames = records.frames("p1", part="p", trial=trial)
        ours = frames[list(Pose._fields)].to_numpy()
        drawn = frames[[f"engine_{name}" for name in Pose._fields]].to_numpy()
        last = Pose(*ours[-1])
        # It walked ahead and looked right, over ground that is 0.5 m above the start.
        assert last.x_m > 0.3 and last.heading_deg < -1 and 2 < last.z_m < 2.3
        if display == "monitor":
            assert drawn == pytest.approx(ours, abs=1e-3)
        else:  # The head's own motion is added to our camera's: it sinks, and is tilted down.
            off = Pose(*(drawn - ours).T)
            assert off.z_m == pytest.approx(-0.001 * np.arange(1, len(ours) + 1), abs=1e-4)
            assert np.abs([off.x_m, off.y_m]).max() < 0.005 and np.abs(off.heading_deg).max() < 1
            assert off.pitch_deg == pytest.approx(-10, abs=0.1)


@pytest.mark.parametrize(
    ("display", "view", "named"),
    [("monitor", "vignette: 0.5", "view.vignette"), ("headset", "fov_deg: 40", "view.fov_deg")],
)
def test_the_unity_component_is_refused_what_it_does_not_show(tmp_path, cli, display, view, named):
    program = compile_unity(cli, tmp_path / "unity", f"{NEW};{OLD}")
    path = write_protocol(tmp_path, f"{WALK}  view: {{{view}}}\n")
    with (
        closing(EngineRun(path, tmp_path / "data", CAMSTUDY_ENGINE_SECRET="sesame")) as run,
        sitting(program, run, display) as (_, said),
    ):
        assert named in until(lambda: said)[0] and run.events("sitting") == []


def test_a_headset_that_starts_late_is_refused_a_field_of_view(tmp_path, cli):
    program = compile_unity(cli, tmp_path / "unity", NEW)
    path = write_protocol(tmp_path, f"{WALK}  view: {{fov_deg: 40}}\n")
    with (
        closing(EngineRun(path, tmp_path / "data", CAMSTUDY_ENGINE_SECRET="sesame")) as run,
        sitting(program, run, "late") as (press, said),
    ):
        until(lambda: run.events("sitting"), "the first hello")
        press("F12")
        assert "view.fov_deg" in until(lambda: said)[0]


def test_the_godot_4_project_parses_and_has_the_files_that_it_names(tmp_path, cli):
    project = tmp_path / "study"
    assert cli("new", project, "--engine", "godot4").code == 0
    assert cli("check", project / "protocol.yaml").code == 0
    scripts = list(project.rglob("*.gd"))
    assert {script.name for script in scripts} == {"example.gd", "study.gd", "link.gd"}
    for script in scripts:
        parser.parse(script.read_text("utf-8"))
    text = "".join(
        (project / name).read_text("utf-8") for name in ("project.godot", "example.tscn")
    )
    named = re.findall(r'"res://(.+?)"', text)
    assert len(named) == 3 and all((project / name).is_file() for name in named)


@pytest.mark.parametrize(("engine", "step"), [("godot4", "in Godot"), ("unity", "CamstudyExample")])
def test_a_new_engine_study_says_how_to_start_both_sides(tmp_path, cli, engine, step):
    told = cli("new", tmp_path / "study", "--engine", engine).out
    assert "--engine 5151" in told and step in told


def test_the_godot_3_client_says_which_godot_it_is_for(tmp_path, cli):
    assert "Godot 3" in cli("new", tmp_path / "study", "--engine", "godot").err
