import imageio_ffmpeg
import pandas as pd
import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.study.checks.opening import open_study
from support.sessions import PART, sitting, write_protocol

DRIVEN = PART.replace("linear, speed_m_s: $speed", "gait, drive: throttle, speed_factor: $speed")


@pytest.fixture
def data(tmp_path):
    sitting(
        write_protocol(tmp_path, DRIVEN.replace("0.5", "2")), during={(1, 9): [("focus_lost", "")]}
    )
    return tmp_path / "data"


def test_a_true_log_verifies_voided_attempts_too(cli, data):
    done = cli("replay", data, "p1", "--verify")
    assert (done.code, done.out) == (0, f"{3 * 121 + 11} frames. Largest difference: 0 m and 0°.\n")


@pytest.mark.parametrize("column", ["z_m", "heading_deg", "dt_s", "t_s", "input_forward", None])
@pytest.mark.parametrize("change", [0.01, float("nan")])
def test_an_altered_log_fails(cli, data, column, change):
    path = sorted(data.rglob("*.parquet"))[-1]
    log = pd.read_parquet(path)
    if column:
        log.loc[30:, column] += change
    (log if column else log[:-1]).to_parquet(path)
    done = cli("replay", data, "p1", "--verify")
    assert done.code == 1 and path.name in done.err


def test_a_trial_as_video(cli, data, tmp_path, xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    (tmp_path / "short").mkdir()
    path = write_protocol(
        tmp_path / "short", PART.replace("0.5", "0.2"), "display: {quality: low}\n"
    )
    sitting(path, hz=30)
    assert (
        cli("replay", path.parent / "data", "p1", "--trial", 2, "--out", tmp_path / "a.mp4").code
        == 0
    )
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "a.mp4")[0] == 13


def test_a_trial_that_is_not_there(cli, data):
    assert "p1 has 3 recorded trials" in cli("replay", data, "p1", "--trial", 4, "--verify").err


def test_a_shipped_story_is_replayed_from_its_stored_copy(tmp_path):
    sitting(write_protocol(tmp_path, PART.replace("museum", "{kind: story, story: warm-up}")))
    version = DataFolder.open(tmp_path / "data").current("real")
    assert sorted(version.files) == ["_camstudy/story/shipped/warm-up.yaml", "protocol.yaml"]
    with open_study(version.path, version.locator()) as study:
        story = study.recipes(study.conditions()[0])[0].scene.params.story
        assert story.is_relative_to(tmp_path) and study.snapshot.hash == version.hash


def test_a_trial_is_found_by_its_number_in_the_tables_or_by_its_turn(cli, data):
    """The first trial was voided after 11 frames, and shown again last."""
    assert cli("replay", data, "p1", "--verify", "--part", "main", "--trial", 1).out.startswith(
        "132 "
    )
    assert cli("replay", data, "p1", "--verify", "--trial", 1).out.startswith("121 ")
    assert "Did you mean `main`?" in cli("replay", data, "p1", "--verify", "--part", "man").err
