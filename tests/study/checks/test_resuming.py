"""`run --resume` after the protocol has changed, with simulated hardware for the window."""

import shutil
from contextlib import nullcontext

import pytest

from camstudy import open_data
from camstudy.participants.storage.folder import DataFolder
from camstudy.stimuli.cameras.recorded import Recorded
from camstudy.study.desktop.run import WindowOptions
from support import ROOT
from support.damage import to_crlf
from support.sitters import Person, Seat, take_part

PROTOCOL = """\
format: 1
name: p
{more}
flow:
  - consent: Will you?
  - part: a
    task: rate
    scene: museum
    until: {{time_s: 0.1}}
    repeats: {repeats}
    ask: {{items: [{{id: fun, prompt: Fun}}]}}
"""
PLUGIN = """\
from camstudy import Camera

print("it ran")


class Mine(Camera):
    kind = "mine"

    def step(self, dt_s, controls): ...

    def pose(self): ...
"""


@pytest.fixture(autouse=True)
def _no_window(monkeypatch):
    monkeypatch.setattr(
        WindowOptions, "open", lambda _, study: nullcontext(Seat(Person("p1"), study.lens))
    )


@pytest.fixture
def stopped(tmp_path):
    """Begin a session of two trials, and stop it before the first. Gives the command to go on."""

    def begin(more=""):
        (protocol := tmp_path / "p.yaml").write_text(PROTOCOL.format(more=more, repeats=2))
        take_part(protocol, tmp_path / "data", "p1")
        session = tmp_path / "data/sessions/real/p1"
        whole = (session / "journal.jsonl").read_bytes()
        (session / "journal.jsonl").write_bytes(whole[: whole.index(b'{"event":"trial_started"')])
        shutil.rmtree(session / "frames")
        return "run", protocol, "--participant", "p1", "--data", tmp_path / "data", "--resume"

    return begin


@pytest.mark.parametrize("edited", [PROTOCOL.format(more="", repeats=5), "flow: ["])
def test_an_edit_does_not_reach_a_session_that_has_begun(stopped, tmp_path, cli, edited):
    command = stopped()
    (tmp_path / "p.yaml").write_text(edited)
    done = cli(*command)
    assert done.code == 0 and "goes on with the stored version" in done.err
    session = DataFolder.open(tmp_path / "data").session("p1")
    assert (session.state, session.quality.trials) == ("finished", 2)
    assert "has already finished" in cli(*command).err


def test_a_stored_plug_in_runs_only_when_trusted(stopped, tmp_path, cli):
    (tmp_path / "mine.py").write_text(PLUGIN)
    command = stopped("plugins: [mine.py]")
    (tmp_path / "p.yaml").write_text(PROTOCOL.format(more="", repeats=2))
    refused = cli(*command)
    assert refused.code == 1 and "--trust-plugins" in refused.err and "it ran" not in refused.out
    assert "p1 finished" in cli(*command, "--trust-plugins").out


def test_other_line_ends_are_no_change(stopped, tmp_path, cli):
    (tmp_path / "mine.py").write_text(PLUGIN, newline="\n")
    command = stopped("plugins: [mine.py]")
    to_crlf(tmp_path)
    done = cli(*command)
    assert "p1 finished" in done.out and "stored version" not in done.err


def test_a_session_of_the_first_release_goes_on_after_an_amendment(tmp_path, cli):
    data = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "data")
    session = (data / "sessions/simulated").rename(data / "sessions/pilot") / "sim06"
    journal = session / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b'"kind":"simulated"', b'"kind":"pilot"'))
    folder = DataFolder.open(data)
    (other,) = (v for v in folder.versions() if v.hash != folder.session("sim06").protocol)
    done = cli("run", other.path, "--participant=sim06", "--data", data, "--resume", "--pilot")
    assert "stored version" in done.err and folder.session("sim06").quality.trials == 9


EARLIER = """\
format: 1
name: p
flow:
  - part: a
    task: rate
    scene: museum
    camera: {kind: recorded, file: path.csv, axes: unity, speed: $speed}
    until: {time_s: 0.1}
    conditions: c.csv
    ask: {items: [{id: fun, prompt: Fun}]}
"""


@pytest.mark.parametrize("last", ["Total,1.25", "Total,1.25\nmean,0.625"])
def test_a_folder_keeps_the_first_releases_reading_of_its_files(tmp_path, cli, monkeypatch, last):
    (protocol := tmp_path / "p.yaml").write_text(EARLIER)
    (tmp_path / "c.csv").write_text(f"name,speed\na,0.25\nb,0.50\nc,0.5\n{last}\n")
    (tmp_path / "path.csv").write_text("t,x,y,z,rx,ry,rz,fov\n0,1,2,3,0,0,0,60\n1,1,2,4,0,0,0,20\n")
    rows = [{"name": name, "speed": x} for name, x in zip("abc", (0.25, 0.5, 0.5), strict=True)]
    with monkeypatch.context() as release:
        release.setattr("camstudy.protocols.loader.read_conditions", lambda *_: (rows, []))
        release.setattr(Recorded, "view_fov_deg", lambda *_: None)
        take_part(protocol, data := tmp_path / "data", "p1")
    session = data / "sessions/real/p1"
    whole = (journal := session / "journal.jsonl").read_bytes()
    journal.write_bytes(whole[: whole.rindex(b'{"event":"trial_started"')])
    max((session / "frames").iterdir()).unlink()

    for name, *more in (("p1", "--resume"), ("p2",)):
        done = cli("run", protocol, "--participant", name, "--data", data, *more)
        assert done.code == 0 and "Total" not in done.err
        trials = [e for e in DataFolder.open(data).session(name).events() if e["event"] == "trial"]
        assert sorted((e["levels"] for e in trials), key=lambda row: row["name"]) == rows
        assert "view_fov_deg" not in open_data(data).frames(name, part="a", trial=3)
        assert cli("replay", data, name, "--verify").code == 0

    done = cli("run", protocol, "--participant", "p1", "--data", new := tmp_path / "new")
    assert "kept the `Total` row" in done.err
    assert len(open_data(new).trials) == 3 + len(last.split())
    assert "view_fov_deg" in open_data(new).frames("p1", part="a", trial=3)
    assert cli("replay", new, "p1", "--verify").code == 0
