"""View effects and endings, on a camera that goes where it is told."""

import math

import numpy as np
import pytest

from camstudy import Camera, Controls, Model, Params, Pose, Scene, UserError
from camstudy.core.kinds import Spec
from camstudy.stimuli.geometry.model import Sky
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.view import ViewParams


class Turning(Camera):
    kind = "turning"
    uses = frozenset({"walk", "look"})
    x_m = heading_deg = 0.0

    def step(self, dt_s, controls):
        self.x_m += 1.4 * controls.forward * dt_s
        self.heading_deg += controls.look_left_deg
        return Pose(self.x_m, 0, 1.6, self.heading_deg)


class White(Scene):
    kind = "white"

    def model(self):
        return Model([], sky=Sky("#ffffff", "#ffffff"))


class Finish(White):
    """Its goal is 7 m ahead, and its pilot goes there at full speed."""

    def watch(self, dt_s, pose, lens):
        self.goal_reached = pose.x_m >= 7

    goal_reached = False

    def pilot(self, seed):
        return lambda dt_s: Controls(forward=1.0)


def present(scene=White, camera=Turning, lens=None, view=None, **until):
    until = {f"until_{name}": value for name, value in until.items()}
    specs = Spec(scene, Params()), Spec(camera, Params())
    return Presentation(Recipe(*specs, view=ViewParams(**view or {}), **until), lens)


@pytest.mark.parametrize("rate_hz", [60, 144])
def test_a_delay_of_100_ms_is_100_ms_within_a_frame(rate_hz):
    shown = present(view={"delay_s": 0.1})
    shown.step(1 / rate_hz, Controls(look_left_deg=5.0))
    read_s = shown.t_s
    while not shown.pose.heading_deg:
        shown.step(1 / rate_hz, Controls())
    assert shown.t_s - read_s == pytest.approx(0.1, abs=0.5 / rate_hz)
    assert shown.summary()["delay_achieved_s"] == pytest.approx(shown.t_s - read_s)
    assert dict(zip(shown.columns, shown.row(), strict=True))["view_delay_s"] == shown.t_s - read_s


def test_uneven_frames_neither_lose_nor_repeat_a_delayed_look():
    shown = present(view={"delay_s": 0.1})
    for dt_s in [0.016, 0.05, 0.007, 0.007, 0.12, 0.016] * 5:
        shown.step(dt_s, Controls(look_left_deg=1.0))
    for _ in range(20):
        shown.step(0.016, Controls())
    assert shown.pose.heading_deg == 30


def test_a_dynamic_vignette_closes_with_speed_and_turning_and_opens_at_rest():
    def settled(controls):
        for _ in range(300):
            shown.step(1 / 60, controls)
        return shown.mask.vignette_deg

    shown = present(view={"vignette": {"angle_deg": 40, "dynamic": True, "feather_deg": 0}})
    corners_deg = 2 * math.degrees(math.atan(math.tan(math.radians(30)) * math.hypot(1, 1.6)))
    assert shown.mask.vignette_deg == pytest.approx(corners_deg)
    assert settled(Controls(forward=1.0)) == pytest.approx(40)
    assert settled(Controls(look_left_deg=0.5)) == pytest.approx((40 + corners_deg) / 2)
    assert settled(Controls()) == pytest.approx(corners_deg)


@pytest.fixture(scope="module")
def draw():
    from camstudy.stimuli.renderer.offscreen import offscreen

    with offscreen("low") as renderer:
        yield lambda **view: renderer.each([present(lens=Lens(60, 1.6), view=view)], (480, 300))[0]


@pytest.mark.parametrize(
    ("view", "fov_deg", "angle_deg"),
    [
        ({"vignette": {"angle_deg": 40}}, 60, 40),
        ({"vignette": {"angle_deg": 50, "feather_deg": 0}, "fov_deg": 90}, 90, 50),
        ({"vignette": 0.6, "fov_deg": 70}, 70, 0.4 * 105.75),
    ],
)
def test_the_vignette_has_its_stated_angle_in_the_drawn_pixels(draw, view, fov_deg, angle_deg):
    clear = draw(**view)[..., 0] > 127
    wanted_px = 300 * math.tan(math.radians(angle_deg / 2)) / math.tan(math.radians(fov_deg / 2))
    assert clear[150].sum() == pytest.approx(wanted_px, abs=1.5)
    assert clear[:, 240].sum() == pytest.approx(wanted_px, abs=1.5)
    assert clear.sum() == pytest.approx(math.pi * wanted_px**2 / 4, rel=0.01)


def test_a_vignette_of_0_hides_nothing_and_the_crosshair_is_in_the_middle(draw):
    assert (draw(vignette=0) == 255).all()
    rows, columns = np.nonzero(draw(crosshair=True)[..., 0] == 0)
    assert (rows.mean(), columns.mean()) == (149.5, 239.5)


class Timed(Turning):
    duration_s = 9.0

    def step(self, dt_s, controls):
        if self.x_m > 0:
            self.duration_s = 2.0
        return super().step(dt_s, controls)


class Quitting(Turning):
    def step(self, dt_s, controls):
        if self.x_m > 0.83:
            self.finish()
        return super().step(dt_s, controls)


@pytest.mark.parametrize(
    ("arguments", "ended_by", "t_s"),
    [
        ({"time_s": 3}, "time", 3),
        ({"distance_m": 4.2, "time_s": 60}, "distance", 5),
        ({"scene": Finish, "goal": True, "key": "enter"}, "goal", 5),
        ({"scene": Finish, "goal": True, "time_s": 1}, "time", 1),
        ({"key": "enter"}, "key", 10),
        ({"camera": Timed}, "stimulus", 2),
        ({"camera": Quitting, "time_s": 60}, "stimulus", 1),
    ],
)
def test_the_record_says_what_ended_a_presentation(arguments, ended_by, t_s):
    *_, shown = present(**arguments).play(100)
    assert (shown.summary()["ended_by"], shown.t_s) == (ended_by, pytest.approx(t_s, abs=0.021))


def test_a_goal_needs_a_scene_that_has_one():
    with pytest.raises(UserError, match="has no goal"):
        present(goal=True)
