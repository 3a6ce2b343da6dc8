"""Stepping needs only the standard library, NumPy and pydantic, and MuJoCo for the rig."""

import os
import pickle
import subprocess
import sys

import pytest

from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.scene import SCENES
from support import bare_stepping

WALKERS = "follow", "free", "gait free", "navigation"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """For the full run and the bare one: what was played, and who needed a reader or a builder."""
    folder = tmp_path_factory.mktemp("stepping")
    environment = os.environ | {"CAMSTUDY_HOME": str(folder / "home")}
    for how in ("full", "bare"):
        command = [sys.executable, "-P", bare_stepping.__file__, folder, how]
        subprocess.run(command, env=environment, check=True)
    return [pickle.loads((folder / how).read_bytes()) for how in ("full", "bare")]


def test_every_camera_steps_in_every_3d_scene_to_the_same_frames(runs):
    (full, _), (bare, _) = runs
    assert [case for case in full if bare[case] != full[case]] == []
    assert {scene for scene, _ in bare} == set(SCENES.built_in()) - {"image", "video"}
    moved = {camera for (_, camera), (poses, _) in bare.items() if len(set(poses)) > 1}
    assert moved >= set(CAMERAS.built_in()) - {"fixed"}


def test_only_these_kinds_need_a_reader_or_a_builder(runs):
    (_, none), (_, asked) = runs
    assert not none
    modelled = "museum", "enemies", "stunt", "model"
    walks = {(scene, camera) for scene in modelled for camera in WALKERS}
    assert asked.pop("_solid_triangles") == {*walks, ("targets", "follow")}
    assert {camera for _, camera in asked.pop("read_path")} == {"recorded"}
    assert {name: {scene for scene, _ in cases} for name, cases in asked.items()} == {
        "read_yaml": {"story"},
        "convex_outline": {"story"},
        "_side_files": {"model"},
        "_triangles": {"model"},
    }
