"""The cameras in which the participant walks anywhere."""

import math

import pytest

from camstudy.core.kinds import Spec
from camstudy.core.params import Params
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.geometry.model import Model
from camstudy.stimuli.geometry.shapes import block
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES, Scene

GAIT = {"kind": "gait", "drive": "free"}
PLAIN = {"kind": "corridor", "walls": False}


class Walled(Scene):
    """A wall 2 m high, whose face is 2 m behind the start."""

    kind = "walled"

    def model(self):
        return Model([block((-2.2, -9, 0), (-2, 9, 2))])


class Ramp(Scene):
    kind = "ramp"

    def ground_m(self, x_m, y_m):
        return 0.2 * y_m

    def model(self):
        return Model([])


def start(camera, scene=PLAIN):
    spec = Spec(scene, Params()) if isinstance(scene, type) else SCENES.spec(scene)
    return Presentation(Recipe(spec, CAMERAS.spec(camera)))


def hold(shown, time_s, rate_hz=60, **controls):
    for _ in range(round(time_s * rate_hz)):
        shown.step(1 / rate_hz, Controls(**controls))
    return dict(zip(shown.columns, shown.row(), strict=True))


@pytest.mark.parametrize("rate_hz", [20, 144])
def test_a_diagonal_is_no_faster_at_any_frame_rate(rate_hz):
    row = hold(start("free"), 3, rate_hz, forward=1, strafe=1)
    assert row["distance_m"] == pytest.approx(2.5 * (3 - 0.1))
    assert row["x_m"] == pytest.approx(row["y_m"]) and row["y_m"] > 0


@pytest.mark.parametrize("rate_hz", [60, 500])
@pytest.mark.parametrize("carrier", [None, "rig", "eased"])
@pytest.mark.parametrize("camera", ["free", "follow", GAIT])
def test_a_look_turns_the_view_once_whatever_carries_it(camera, carrier, rate_hz):
    shown = start({"kind": carrier, "mount": camera} if carrier else camera)
    hold(shown, 0.1, rate_hz, look_left_deg=400 / rate_hz)
    assert hold(shown, 3, 20)["heading_deg"] == pytest.approx(40, abs=0.5)
    assert shown.summary().keys() <= shown.recipe.measures.keys()


@pytest.mark.parametrize("camera", ["free", "follow", GAIT])
def test_sliding_along_a_wall_is_one_collision(camera):
    shown = start(camera, "corridor")
    row = hold(shown, 6, forward=1, strafe=1)
    assert row["body_y_m"] == pytest.approx(1.6 - 0.3) and row["body_x_m"] > 3
    assert shown.summary()["collisions"] == 1
    hold(shown, 6, strafe=-1)
    found = shown.summary()
    assert found["collisions"] == 2
    across_m = 1.3 * (math.sqrt(2) - 1) + 2.6
    assert found["path_length_m"] == pytest.approx(row["body_x_m"] + across_m, abs=0.15)


def test_a_free_gait_going_straight_is_the_passive_gait():
    free, passive = start(GAIT), start({"kind": "gait", "ratio": 1, "from_rest": True})
    ours, theirs = hold(free, 5, forward=1), hold(passive, 5)
    assert theirs["x_m"] > 4
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)


def test_a_free_gait_feels_the_slope_in_the_direction_of_travel():
    along, up = start(GAIT, Ramp), start(GAIT, Ramp)
    up.step(0, Controls(look_left_deg=90))
    level, climbing = hold(along, 8, forward=1), hold(up, 8, forward=1)
    assert (level["grade"], climbing["grade"]) == pytest.approx((0, 0.2))
    assert climbing["speed_m_s"] < 0.8 * level["speed_m_s"]
    assert climbing["pitch_deg"] == pytest.approx(math.degrees(math.atan(0.2)), abs=0.2)
    assert hold(up, 3, forward=-1)["grade"] == pytest.approx(-0.2)


def test_the_arm_trails_by_its_lag_and_leads_by_its_look_ahead():
    camera = {"kind": "follow", "pitch_deg": 0, "lag_s": 0.4, "look_ahead_s": 1}
    row = hold(start(camera), 5, 200, forward=1)
    assert row["x_m"] - row["body_x_m"] == pytest.approx(-4 + 2.5 * (1 - 0.4), abs=0.01)


@pytest.mark.parametrize(
    ("occlusion", "away_m", "pitch_deg", "share"),
    [("ignore", 4, 0, 1), ("pull_in", 2 - 0.25, 0, 0), ("rise", 4, -15, 0)],
)
def test_each_response_to_a_wall_behind_the_avatar(occlusion, away_m, pitch_deg, share):
    shown = start({"kind": "follow", "pitch_deg": 0, "occlusion": occlusion}, Walled)
    row = hold(shown, 1)
    assert (row["avatar_distance_m"], row["pitch_deg"]) == pytest.approx((away_m, pitch_deg))
    assert shown.summary()["occluded_share"] == pytest.approx(share)
    hold(shown, 2, forward=1)
    row = hold(shown, 4)
    assert (row["avatar_distance_m"], row["pitch_deg"]) == pytest.approx((4, 0), abs=0.01)
    assert shown.camera.placements().keys() <= shown.camera.props().keys()
