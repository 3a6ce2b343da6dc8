"""A study that has begun keeps its defaults. camstudy 0.1.0 made the fixture and its schedule."""

import csv
import shutil
from contextlib import nullcontext

import pytest

from camstudy import open_data, open_study
from camstudy.core.params import Files
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols import shipped
from camstudy.protocols.defaults import FROZEN_BY
from camstudy.protocols.strings import Strings
from camstudy.stimuli.cameras.linear import Linear
from camstudy.study.checks import opening
from camstudy.study.checks.resuming import study_as_run
from camstudy.study.desktop.run import WindowOptions
from camstudy.study.study import open_version
from support import ROOT
from support.sitters import Person, Seat


@pytest.fixture
def begun(tmp_path, monkeypatch):
    monkeypatch.setattr(
        WindowOptions, "open", lambda _, study: nullcontext(Seat(Person("p"), study.lens))
    )
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/data/begun-by-0.1.0", tmp_path / "study"))
    return tmp_path / "study"


def planned(begun, slot):
    with (begun / "schedule.csv").open() as file:
        return [int(row["speed"]) for row in csv.DictReader(file) if row["slot"] == str(slot)]


def shown(participant, data="data"):
    trials = open_data(data).trials
    return list(trials[trials["participant"] == participant]["speed"])


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_next_participant_gets_the_releases_schedule(begun, cli):
    done = cli("run", "protocol.yaml", "--participant", "p2", "--data", "data")
    assert (done.code, done.err) == (0, "")
    assert shown("p2") == planned(begun, 2)
    assert len(DataFolder.open(begun / "data").versions()) == 1
    assert cli("replay", "data", "p1", "--verify").code == 0


def test_a_stopped_session_goes_on_in_its_order(begun, cli):
    journal = begun / "data/sessions/real/p1/journal.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(lines[:6]))
    for frames in sorted((journal.parent / "frames").iterdir())[1:]:
        frames.unlink()
    assert cli("run", "protocol.yaml", "--participant=p1", "--data=data", "--resume").code == 0
    assert shown("p1") == planned(begun, 1)


def test_plan_and_check_show_a_folders_order_and_a_new_study_gets_todays(begun, cli):
    release = (begun / "schedule.csv").read_text()
    assert cli("plan", "protocol.yaml", "--csv", "--data", "data").out == release
    assert "few: 6 orders" not in cli("check", "protocol.yaml", "--data", "data").out
    assert cli("plan", "protocol.yaml", "--csv").out != release
    cli("run", "protocol.yaml", "--participant", "p1", "--data", "new")
    assert shown("p1", "new") == list(open_study("protocol.yaml").plan(1)["speed"])
    assert shown("p1", "new") != planned(begun, 1)


def test_edits_and_simulations_do_not_change_the_order(begun, cli):
    edit(begun / "protocol.yaml", "prompt: Fun", "prompt: Funny")
    assert cli("simulate", "protocol.yaml", "--data", "data", "--participants", 1).code == 0
    cli("run", "protocol.yaml", "--participant", "p2", "--data", "data")
    edit(begun / "protocol.yaml", "slots: 6", "slots: 12")
    assert cli("freeze", "protocol.yaml", "--data", "data").code == 0
    cli("run", "protocol.yaml", "--participant", "p3", "--data", "data")
    assert [shown("p2"), shown("p3")] == [planned(begun, 2), planned(begun, 3)]


def test_what_an_edit_writes_wins(begun, cli):
    edit(begun / "protocol.yaml", "repeats: 3", "repeats: 3\n    order: fixed")
    cli("run", "protocol.yaml", "--participant", "p2", "--data", "data")
    assert shown("p2") == planned(begun, 2)[:3] + [1, 2] * 3


def test_a_study_that_was_only_frozen_keeps_its_schedule(begun, cli):
    shutil.rmtree("data")
    cli("freeze", "protocol.yaml")
    assert cli("plan", "protocol.yaml", "--csv").out != (begun / "schedule.csv").read_text()
    edit(begun / "protocol.freeze.jsonl", '"camstudy":"0.2.0"', '"camstudy":"0.1.0"')
    assert cli("plan", "protocol.yaml", "--csv").out == (begun / "schedule.csv").read_text()
    cli("run", "protocol.yaml", "--participant", "p1", "--data", "data")
    assert shown("p1") == planned(begun, 1)


def test_a_shipped_study_goes_on_as_it_began(begun, cli, monkeypatch):
    edit(begun / "protocol.yaml", "slots: 6", "slots: 8\nallocation: random")
    monkeypatch.setattr(shipped, "shipped", lambda: {"begun": begun / "protocol.yaml"})
    done = cli("run", "begun", "--participant", "p2", "--data", "data")
    assert "keeps it" in done.err and shown("p2") == planned(begun, 2)
    assert len(DataFolder.open(begun / "data").versions()) == 1


@pytest.mark.parametrize("edited", [False, True])
def test_the_defaults_of_texts_and_cameras_are_kept(begun, edited):
    (manifest,) = (begun / "data/protocols").glob("*/version.json")
    edit(manifest, f'"{Strings().button}"', '"Onward"')
    edit(manifest, '"drive": "passive"', '"drive": "throttle"')
    assert Linear.Params().drive == "passive"
    if edited:
        edit(begun / "protocol.yaml", "slots: 6", "slots: 8\ntext: {agree: Ja}")
    given = opening.open_study("protocol.yaml")
    stored = open_version(DataFolder.open(begun / "data").versions()[0])
    for study in (study_as_run(given, begun / "data", print), stored):
        assert study.protocol.definition.text.button == "Onward"
        assert {r.camera.params.drive for _, r in study.distinct_recipes()} == {"throttle"}
    assert given.protocol.definition.text.button == Strings().button


STORY = """\
format: 1
name: story
flow:
  - {part: p, task: explore, scene: story, camera: navigation, until: {time_s: 0.1}, repeats: 2}
"""


@pytest.mark.parametrize("first", ["run", "freeze"])
def test_a_study_keeps_the_story_that_was_the_default(begun, cli, monkeypatch, first):
    (begun / "protocol.yaml").write_text(STORY)
    sit = "run", "protocol.yaml", "--data", "own", "--participant"
    with monkeypatch.context() as release:
        release.setattr("camstudy.__version__", "0.1.0")
        release.setattr(opening, "as_frozen", lambda path: Files(defaults=FROZEN_BY["0.1.0"]))
        assert cli(*((*sit, "p1") if first == "run" else ("freeze", "protocol.yaml"))).code == 0
    done = cli(*sit, "p2")
    assert (done.code, done.err) == (0, "")
    (version,) = DataFolder.open(begun / "own").versions()
    assert sorted(version.files) == ["_camstudy/story/shipped/golden-bird.yaml", "protocol.yaml"]
    assert cli("replay", "own", "p2", "--verify").code == 0
    assert open_version(version).snapshot.resolved["conditions"] == version.resolved["conditions"]
