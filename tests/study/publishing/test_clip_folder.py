"""`camstudy new --clips`."""

import shutil

import pytest

from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import trials
from support import ROOT

CLIP = ROOT / "protocols" / "clips" / "smoothed" / "ball-1.mp4"


def folder(tmp_path, *names):
    for name in names:
        (file := tmp_path / "my clips" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(CLIP, file)
    return tmp_path / "my clips"


def test_the_shipped_study_is_copied_with_its_clips(cli, tmp_path):
    assert cli("new", tmp_path / "mine", "--from", "clip-comparison").code == 0
    assert len(list(tmp_path.glob("mine/clips/*/*.mp4"))) == 26


def test_factors_come_from_the_files_and_missing_ones_are_named(cli, tmp_path):
    names = [f"{m}/{s}.mp4" for m in ("ours", "true", "b c") for s in ("007", "s2", "s10")]
    names.remove("true/s2.mp4")
    clips = folder(tmp_path, *names, "ours/alone.mp4", "ours/s2.mov", "ours/._007.mp4", "top.mp4")
    made = cli("new", tmp_path / "mine", "--clips", clips)
    for said in ("true/s2.mp4", "b c/alone.mp4", "ours/s2.mov", "top.mp4", "no attention checks"):
        assert said in made.err
    protocol = load_protocol(tmp_path / "mine")
    levels = protocol.crossings["pairs"].levels
    assert (levels["clip"], levels["method"]) == (["007", "s2", "s10"], ["b c", "ours", "true"])
    assert sum(trial.part == "pairs" for trial in trials(protocol, 1)) == 7
    assert not (tmp_path / "mine" / "clips").exists()
    assert " \n" not in protocol.path.read_text("utf-8")
    done = cli("check", tmp_path / "mine")
    assert done.code == 0, done.err


def test_broken_clips_become_checks(cli, tmp_path):
    clips = folder(tmp_path, *(f"{m}/{s}.mp4" for m in ("a", "b", "broken") for s in "xy"))
    assert cli("new", tmp_path / "mine", "--from", "clip-comparison", "--clips", clips).err == ""
    protocol = load_protocol(tmp_path / "mine")
    assert protocol.crossings["pairs"].levels["method"] == ["a", "b"]
    assert [(c["first"], c["second"]) for c in protocol.crossings["pairs"].checks] == [
        ("a", "broken"),
        ("broken", "a"),
    ]
    assert protocol.definition.exclusion


@pytest.mark.parametrize(
    ("names", "more", "said"),
    [
        ([], [], "no such folder"),
        (["a/x.mp4", "b/y.mp4"], [], "no scene has a clip from two methods"),
        (["a/x.mp4", "b/x.mp4"], ["--from", ROOT / "examples" / "own-clips"], "Leave out --from"),
    ],
)
def test_a_folder_that_cannot_be_used_makes_nothing(cli, tmp_path, names, more, said):
    done = cli("new", tmp_path / "mine", "--clips", folder(tmp_path, *names), *more)
    assert done.code and said in done.err
    assert not (tmp_path / "mine").exists()
