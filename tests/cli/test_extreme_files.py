"""Files with absurd numbers or sizes end in a message, and never in a traceback."""

import json
import shutil

import pytest

from support import ROOT

DATA = ROOT / "tests" / "data"
HUGE = "9" * 400


def bvh(frame_time="0.03", offset="50", angle="1", joints=0, frames=3):
    more = "JOINT j\n{\nOFFSET 0 -90 0\n}\n" * joints
    return (
        "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
        f"JOINT Head\n{{\nOFFSET 0 {offset} 0\n}}\n{more}}}\n"
        f"MOTION\nFrames: {frames}\nFrame Time: {frame_time}\n" + f"1 2 {angle}\n" * frames
    )


def chan(angle):
    return f"1 0 1.6 0 0 0 0 39.6\n2 0 1.6 -0.1 0 0 {angle} 39.6\n"


REFUSED = {
    "long-angle.chan": (chan(HUGE), ":2: `999"),
    "large-angle.chan": (chan("1e200"), ":2: `1e200` is beyond"),
    "tiny-frame-time.bvh": (bvh(frame_time="1e-320"), ":13: the frame time is not between"),
    "long-frame-time.bvh": (bvh(frame_time="1e9"), ":13: the frame time is not between"),
    "offset.bvh": (bvh(offset="1e200"), ":8: `1e200` is beyond"),
    "angle.bvh": (bvh(angle=HUGE), ":14: `999"),
    "joints.bvh": (bvh(joints=19_998, frames=1001), "20,000 joints in 1,001 frames pass the limit"),
    "tiny-step.csv": ("t,x,y,z,heading\n0,0,0,0,0\n1e-320,1,0,0,0\n", ":3: t: many rows repeat"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_inspect_names_the_line(cli, tmp_path, name):
    text, message = REFUSED[name]
    (tmp_path / name).write_text(text)
    done = cli("inspect", tmp_path / name)
    assert done.code == 1
    assert message in done.err


@pytest.mark.parametrize(
    ("name", "camera"),
    [("long-angle.chan", "recorded, rate_hz: 30, file"), ("tiny-frame-time.bvh", "head, motion")],
)
def test_a_protocol_that_names_such_a_file_gets_the_same_message(cli, tmp_path, name, camera):
    text, message = REFUSED[name]
    (tmp_path / name).write_text(text)
    part = f"{{part: p, task: explore, scene: corridor, camera: {{kind: {camera}: {name}}}}}"
    (tmp_path / "p.yaml").write_text(f"format: 1\nname: p\nflow:\n  - {part}\n")
    done = cli("check", tmp_path / "p.yaml")
    assert done.code == 1
    assert message in done.err


def test_a_number_beyond_the_floats_is_text_in_a_json_table(cli, tmp_path):
    (path := tmp_path / "t.json").write_text(f'[{{"participant": "a", "y": {HUGE}}}]')
    assert json.loads(cli("inspect", path, "--json").out)["rows"] == [
        {"participant": "a", "y": HUGE}
    ]
    assert "is not a number" in cli("stats", "descriptives", path, "--value", "y").err


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("models/mirror.gltf", "camstudy.stimuli.io.models.importing._mesh"),
        ("paths/fov.csv", "camstudy.core.tables.table._by_column"),
    ],
)
def test_running_out_of_memory_is_said_and_not_blamed_on_the_file(
    cli, monkeypatch, tmp_path, name, reader
):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(reader, exhausted)
    folder, file = name.split("/")
    done = cli("inspect", shutil.copytree(DATA / folder, tmp_path / folder) / file)
    assert done.code == 1
    assert "there is not enough memory" in done.err
