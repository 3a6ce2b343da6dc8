"""The course, the corridor, the targets, and a model with a goal."""

import math
from collections import deque
from itertools import pairwise

import pytest

from camstudy.core.errors import UserError
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.renderer.offscreen import offscreen
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.view import ViewParams


def start(scene, camera="free", **more):
    until = {"until_goal": True, "until_time_s": 200}
    return Presentation(Recipe(SCENES.spec(scene), CAMERAS.spec(camera), 1, **until, **more))


def played(*arguments, **more):
    return deque(start(*arguments, **more).play(30), maxlen=1)[0].summary()


def row(shown):
    return dict(zip(shown.columns, shown.row(), strict=True))


@pytest.mark.parametrize(
    ("layout", "camera"),
    [(1, "free"), (2, "follow"), (3, {"kind": "gait", "drive": "free"}), (4, "navigation")],
)
def test_a_simulated_participant_walks_the_course(layout, camera):
    found = played({"kind": "course", "layout": layout, "obstacles": 5, "hills_m": 0.5}, camera)
    assert (found["ended_by"], found["waypoints_passed"]) == ("goal", 12)
    assert 72 < found.get("path_length_m", found.get("walked_m")) < 100


def test_waypoints_count_only_in_order_and_cannot_be_stepped_over():
    scene = SCENES.spec({"kind": "course", "waypoints": 2}).build(0)
    x_m, y_m = scene.route_m[0]
    scene.watch(0, Pose(*scene.route_m[1]), Lens())
    scene.watch(1, Pose(x_m + 3, y_m), Lens())
    assert scene.summary() == {"time_s": 1, "reached_goal": 0, "waypoints_passed": 0}
    scene.watch(1, Pose(x_m - 3, y_m), Lens())
    assert scene.waypoint_m == scene.route_m[1]


@pytest.mark.parametrize(("collisions", "least_m", "most_m"), [(True, 9.5, 13), (False, 6.9, 7.2)])
def test_a_model_has_a_goal_behind_a_wall(tmp_path, collisions, least_m, most_m):
    floor = "v -9 -9 0\nv 9 -9 0\nv 9 9 0\nv -9 9 0\nf 1 2 3 4\n"
    (path := tmp_path / "wall.obj").write_text(
        floor + "v 4 -3 0\nv 4 3 0\nv 4 3 2\nv 4 -3 2\nf 5 6 7 8\n"
    )
    scene = {"kind": "model", "file": str(path), "up": "z", "collisions": collisions}
    found = played(scene | {"goal_m": [8, 0]})
    assert found["ended_by"] == "goal" and least_m < found["path_length_m"] < most_m
    with pytest.raises(UserError, match="lead to no goal"):
        SCENES.spec(scene | {"waypoints_m": [[1, 1]]})


@pytest.mark.parametrize("walls", [True, False])
def test_the_corridor_never_ends_and_its_meshes_move_unseen(walls):
    scene = SCENES.spec({"kind": "corridor", "walls": walls}).build(5)
    scene.watch(0, Pose(5000), Lens())
    seam_m = scene.placements()["corridor"].x_m
    pictures = []
    with offscreen("low") as renderer:
        for x_m in (seam_m - 1e-4, seam_m + 1e-4, seam_m + 1):
            scene.watch(0, eye := Pose(x_m, 0, 1.6), Lens())
            pictures.append(renderer.view(scene, eye, (160, 100)).astype(float))
    across_seam, a_metre_on = (abs(a - b).mean() for a, b in pairwise(pictures))
    assert across_seam < 0.3 and a_metre_on > 3


def test_a_shot_hits_within_the_radius_and_not_beyond():
    shown = start({"kind": "targets", "size_deg": 4, "count": 1})
    heading_deg, pitch_deg = row(shown)["target_heading_deg"], row(shown)["target_pitch_deg"]
    shown.step(1, Controls(action=True, look_left_deg=heading_deg, look_up_deg=pitch_deg + 2.01))
    assert not shown.finished
    shown.step(1, Controls(action=True, look_up_deg=-0.02))
    found = shown.summary()
    assert (found["ended_by"], found["shots"], found["hits"]) == ("goal", 2, 1)
    assert (found["shot_error_deg"], found["time_per_target_s"]) == pytest.approx((2, 2))
    assert shown.scene.placements().keys() <= shown.scene.props().keys()


def test_a_target_is_drawn_where_and_as_large_as_it_is_scored():
    shown = start({"kind": "targets", "size_deg": 8, "field_deg": [60, 60], "jump_deg": 5})
    eye = Pose(0, 0, 1.6345, row(shown)["target_heading_deg"], row(shown)["target_pitch_deg"])
    with offscreen("low") as renderer:
        pixels = renderer.view(shown.scene, eye, (200, 200), fov_deg=10)
    rim = (pixels[100].max(axis=1) < 50).nonzero()[0]
    radius_px = 100 * math.tan(math.radians(4)) / math.tan(math.radians(5))
    assert (rim[0], rim[-1] + 1) == pytest.approx((100 - radius_px, 100 + radius_px), abs=1)


def test_targets_move_at_their_speed_within_the_field_and_time_out():
    shown, rows = start({"kind": "targets", "speed_deg_s": 30, "count": 2, "lasts_s": 5}), []
    while not shown.finished:
        shown.step(0.02, Controls())
        rows.append(row(shown))
    path = [(one["target_heading_deg"], one["target_pitch_deg"]) for one in rows]
    steps = sorted(math.dist(*pair) for pair in pairwise(path))
    assert steps[len(steps) // 2] == pytest.approx(0.6)
    assert all(abs(heading) <= 30 and 1 <= pitch <= 17 for heading, pitch in path)
    found = shown.summary()
    assert (found["time_s"], found["hits"], found["hit_share"]) == (pytest.approx(10), 0, None)
    with pytest.raises(UserError, match="does not fit"):
        SCENES.spec({"kind": "targets", "jump_deg": 31})


def test_a_simulated_participant_aims_through_the_delay():
    hitting, tracking = {"kind": "targets"}, {"kind": "targets", "mode": "track", "count": 3}
    late = {"view": ViewParams(delay_s=0.2)}
    prompt = played(hitting)
    assert prompt["hits"] == 20
    assert played(hitting, **late)["time_per_target_s"] > prompt["time_per_target_s"]
    tracking["speed_deg_s"] = 15
    assert played(tracking, **late)["on_target_share"] < played(tracking)["on_target_share"]
