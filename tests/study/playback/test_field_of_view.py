"""A camera's own field of view: in the pixels, the frame log, the trace and the verification."""

import io
import math
from contextlib import closing

import imageio_ffmpeg
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from support.desktop import Desktop
from support.sessions import sitting, write_protocol

PLUGIN = """
from camstudy import Camera, Model, Params, Pose, Scene
from camstudy.stimuli.geometry.model import Sky
from camstudy.stimuli.geometry.shapes import block

class Wall(Scene):
    kind = "wall"

    def model(self):
        square = block((10, -1, -1), (10.1, 1, 1), "#ff0000").unlit()
        return Model([square], sky=Sky("#0000ff", "#0000ff"))

class Plain(Camera):
    kind = "plain"
    fov_deg = 10.0  # Its own attribute, which camstudy does not read.
    t_s = 0.0

    def step(self, dt_s, controls):
        self.t_s += dt_s
        return Pose()

class Zoom(Plain):
    kind = "zoom"

    def view_fov_deg(self, display_deg):
        return display_deg - 10 - 60 * self.t_s

class Faulty(Plain):
    kind = "faulty"

    class Params(Params):
        first: float | str | None
        then: float | str | None

    def view_fov_deg(self, display_deg):
        return self.params.then if self.t_s else self.params.first
"""


def protocol(folder, camera="zoom"):
    """`zoom` narrows from 50° to 20° in this protocol's half second."""
    (folder / "zoom.py").write_text(PLUGIN)
    flow = f"- {{part: p, task: explore, scene: wall, camera: {camera}, until: {{time_s: 0.5}}}}\n"
    return write_protocol(folder, flow, "plugins: [zoom.py]\ndisplay: {quality: low}\n")


def assert_drawn_at(picture, fov_deg):
    """The square is 2 m wide and high, and 10 m away."""
    pixels = np.asarray(picture, float)
    # Each pixel counts by its share of red, because video blurs the colour across an edge.
    red = np.maximum(pixels[..., 0] - pixels[..., 1], 0)
    red /= red[len(red) // 2, red.shape[1] // 2]
    side_px = len(pixels) * 0.1 / math.tan(math.radians(fov_deg / 2))
    assert red[:, red.shape[1] // 2].sum() == pytest.approx(side_px, abs=2)
    assert red[len(red) // 2].sum() == pytest.approx(side_px, abs=2)


@pytest.mark.parametrize(("at_s", "fov_deg"), [(0, 50), (0.5, 20)])
def test_render_draws_it(cli, tmp_path, xvfb, at_s, fov_deg):
    out = tmp_path / "out"
    options = (
        "--no-clips",
        "--no-labels",
        "--at",
        at_s,
        "--size",
        "480x300",
        "--rate",
        10,
        "--out",
        out,
    )
    done = cli("render", protocol(tmp_path), *options)
    assert done.code == 0, done.err
    assert_drawn_at(Image.open(min(out.rglob("0*.png"))), fov_deg)


def test_replay_draws_it(cli, tmp_path, xvfb):
    sitting(protocol(tmp_path))
    video = tmp_path / "replay.mp4"
    assert cli("replay", tmp_path / "data", "p1", "--out", video, "--trust-plugins").code == 0
    frames = list(video_frames(video))
    for number in 0, 15, 30:
        assert_drawn_at(frames[number], 50 - number)


def video_frames(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    width, height = next(reader)["size"]
    return (np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader)


WINDOW = """
from camstudy.core.kinds import Spec
from camstudy.protocols.settings import Display
from camstudy.core.input_settings import Input
from camstudy.stimuli.controls import IDLE
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.desktop.ui.page import Overlay
from camstudy.study.desktop.window.hardware import open_hardware
hardware = stack.enter_context(open_hardware(Display(quality="low"), Input(), [], windowed=False))
shown = [Presentation(Recipe(Spec(Wall, Params()), Spec(Zoom, Params())), hardware.lens())]
hardware.prepare(shown, [Overlay()], [])
"""


def test_the_window_draws_it(tmp_path):
    with closing(Desktop("960x600")) as desktop:
        remote = desktop.start(setup=PLUGIN + WINDOW, CAMSTUDY_HOME=str(tmp_path))
        for dt_s, fov_deg in (0, 50), (0.5, 20):
            remote(f"shown[0].step({dt_s}, IDLE); hardware.draw(shown, Overlay())")
            remote("hardware.draw(shown, Overlay())")
            assert_drawn_at(desktop.pixels(), fov_deg)


@pytest.mark.parametrize("change", [0.01, math.nan, None])
def test_it_is_logged_and_verified(cli, tmp_path, change):
    (shown,) = sitting(protocol(tmp_path)).of("trial")[0]["presentations"]
    log = pd.read_parquet(path := next(tmp_path.rglob("*.parquet")))
    assert log.view_fov_deg.tolist() == pytest.approx(range(50, 19, -1)) and shown["lens"][0] == 60
    verify = "replay", tmp_path / "data", "p1", "--verify", "--trust-plugins"
    assert cli(*verify).code == 0
    log.loc[20:, "view_fov_deg"] += change or 0
    (log if change else log.drop(columns="view_fov_deg")).to_parquet(path)
    done = cli(*verify)
    assert done.code == 1 and f"from frame {21 if change else 1} on" in done.err


@pytest.mark.parametrize(
    ("camera", "ends_deg"),
    [
        ("zoom", [50, 20]),
        ("{kind: direct, mount: zoom}", [50, 20]),
        ("{kind: rig, mount: {kind: eased, mount: zoom}}", [50, 20]),
        ("{kind: blend, first: plain, second: zoom, weight: 0.25}", [57.5, 50]),
        ("{kind: blend, first: plain, second: plain}", None),
        ("{kind: outside, of: zoom}", None),
        ("plain", None),
    ],
)
def test_it_is_traced_through_cameras_that_hold_others(cli, tmp_path, camera, ends_deg):
    done = cli("trace", protocol(tmp_path, camera))
    column = pd.read_csv(io.StringIO(done.out)).get("view_fov_deg")
    if ends_deg:
        assert column.iloc[[0, -1]].tolist() == pytest.approx(ends_deg, abs=0.5)
    else:
        assert column is None


@pytest.mark.parametrize(
    ("first", "then"), [(0, 40), (40, 170), (40, "wide"), (40, "null"), ("null", 40)]
)
def test_check_refuses_a_wrong_field_of_view(cli, tmp_path, first, then):
    done = cli("check", protocol(tmp_path, f"{{kind: faulty, first: {first}, then: {then}}}"))
    assert done.code == 1 and "view_fov_deg() of `faulty` gave" in done.err
