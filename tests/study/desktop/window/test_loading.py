"""What the real window does while a scene is built, and when a video falls behind."""

from contextlib import closing

import pytest

from camstudy.study.desktop.ui.page import Page
from support.desktop import Desktop
from support.videos import write_counter

SETUP = """
import time
from camstudy import Model, Params, Scene, box
from camstudy.core.kinds import Spec
from camstudy.protocols.format import Definition
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.io import video, video_stream
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.study.desktop import frame_loop
from camstudy.study.desktop.window import hardware as window
from camstudy.study.desktop.stage import DesktopStage

study = Definition(format=1, name="a", slots=1, flow=[{"consent": "a"}], display={"quality": "low"})
hardware = stack.enter_context(window.open_hardware(study.display, study.input, [], windowed=False))
builds = []

class Slow(Scene):
    kind = "slow"
    def model(self):
        deadline = time.monotonic() + 30
        while screens[-1].title != "Loading…" and time.monotonic() < deadline:
            time.sleep(0.01)
        builds.append(screens[-1].title)
        return Model([box((1, 1, 1), "#ff0000")])

def present(scene, until_s=None):
    screens.clear()
    stage = DesktopStage(hardware, study)
    stage.present([Recipe(scene, CAMERAS.spec("fixed"), until_time_s=until_s)])
    return stage.players[0]
"""


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    with closing(Desktop()) as desktop:
        yield desktop.start(setup=SETUP, CAMSTUDY_HOME=str(tmp_path_factory.mktemp("home")))


def test_a_notice_appears_while_a_scene_is_built_and_not_once_it_is_ready(remote):
    shown = "_ = present(Spec(Slow, Params()), 0.01); screens[:-1]"
    assert remote(shown) == [Page(), Page("Loading…")]
    assert remote(f"window.PATIENCE_S = 60; {shown}") == [Page()]
    assert remote("builds") == ["Loading…"]


def test_frames_that_the_decoder_misses_count_as_late(remote, tmp_path):
    code = """
frame_loop.LATE, video_stream.AHEAD_FRAMES, released = 1e9, 3, threading.Event()
convert, calls = video.PixelConverter.__call__, []

def stall_after_three(self, frame):
    calls.append(1)
    assert len(calls) <= 3 or released.wait(60)
    return convert(self, frame)

video.PixelConverter.__call__ = stall_after_three
log = present(SCENES.spec({"kind": "video", "file": file}))
released.set()
log.late_frames, [(row[0], row[7]) for row in log.rows]
"""
    late, frames = remote(code, file=str(write_counter(tmp_path / "a.mp4", frames=10)))
    assert frames[-1][0] >= 0.4 and frames[-1][1] == 2
    assert late == sum(t_s >= 3 / 25 - 0.002 for t_s, _ in frames) > 0
