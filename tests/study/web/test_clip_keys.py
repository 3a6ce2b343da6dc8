"""A clip is made again when the code that made it changes, and only then."""

import shutil
import sys
from pathlib import Path

import pytest

from camstudy import stimuli
from camstudy.protocols.media import MediaSettings
from camstudy.study.checks.opening import open_study
from camstudy.study.web.media import library
from support.sessions import write_protocol

FLOW = "- {part: p, task: explore, scene: corridor, camera: CAMERA, until: {time_s: 1}}"
INSTALLED = """\
from camstudy import Camera, Pose

class Still(Camera):
    kind = "still"
    def step(self, dt_s, controls):
        return Pose(0, 0, 1.6)
"""


@pytest.fixture
def key(tmp_path):
    def find(camera):
        library._code_of.cache_clear()
        study = open_study(write_protocol(tmp_path, FLOW.replace("CAMERA", camera)))
        recipes = study.recipes(study.conditions()[0])
        return library.MediaLibrary(study, tmp_path, MediaSettings()).key(recipes)

    yield find
    library._code_of.cache_clear()


@pytest.mark.parametrize("pattern", ["cameras/gait.py", "renderer/**/*.glsl"])
def test_a_corrected_camera_or_shader_gives_new_clips(tmp_path, monkeypatch, key, pattern):
    before = key("gait")
    copy = Path(shutil.copytree(stimuli.__path__[0], tmp_path / "stimuli"))
    monkeypatch.setattr(stimuli, "__path__", [str(copy)])
    source = min(copy.glob(pattern))
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    assert key("gait") == before
    source.write_bytes(source.read_bytes() + b" ")
    assert key("gait") != before


def test_an_upgraded_plug_in_package_gives_new_clips(tmp_path, monkeypatch, key):
    (info := tmp_path / "site/stillcam-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: stillcam\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[camstudy.cameras]\nstill = stillcam:Still\n")
    (source := tmp_path / "site/stillcam.py").write_text(INSTALLED)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(library.CAMERAS, "_loaded", {})
    before = key("still")
    source.write_text(INSTALLED.replace("1.6", "1.7"))
    assert key("still") != before
    del sys.modules["stillcam"]
