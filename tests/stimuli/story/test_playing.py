"""The story scene and the navigation camera together."""

import json
import math
from itertools import pairwise
from statistics import fmean

import numpy as np
import pytest

from camstudy.stimuli.assets.story.catalogue import FURNITURE, GESTURES, PROPS
from camstudy.stimuli.assets.story.furniture import furniture_meshes
from camstudy.stimuli.assets.story.pieces import Furniture, Prop, size_of
from camstudy.stimuli.assets.story.props import prop_meshes
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.cameras.navigation import glance
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.story.rehearsal import visibility
from camstudy.stimuli.story.story import shipped_stories
from support.story import present, run, write_story

AWAY = ("{at_m: [2, 4]}", "{at_m: [2, 4], heading_deg: 180}")


def share(path, **camera):
    shown = present(path, **camera)
    run(shown)
    return shown.summary()["visible_share"]


def test_an_event_counts_when_in_frame_and_unobstructed(tmp_path):
    assert share(write_story(tmp_path)) == 1
    assert share(write_story(tmp_path, AWAY)) == 0
    screen = "screen: {kind: screen, at_m: [4, 4]}"
    assert share(write_story(tmp_path, furniture=[screen])) == 0
    low = "crate: {kind: box, at_m: [4, 4]}"
    assert share(write_story(tmp_path, furniture=[low])) == 1
    assert share(write_story(tmp_path, ("[9, 6]", "[5.5, 4.15]"))) == 0


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_the_share_is_of_the_events_duration(tmp_path, hz):
    shown = present(write_story(tmp_path, AWAY), mode="regular", turn_deg_s=3600)
    run(shown, 4.5, hz=hz)
    shown.step(0.05, Controls(turn=1))
    rows = run(shown, hz=hz)
    assert shown.summary()["visible_share"] == pytest.approx(0.75, abs=1 / hz)
    assert {(row["event"], row["event_visible"]) for row in rows} == {("lift", True), ("", False)}


def test_visibility_is_scored_after_the_cut_and_arrival_before_it(tmp_path):
    shown = present(write_story(tmp_path, AWAY), mode="must-see")
    (cut,) = (row for row in run(shown) if row["cut"])
    assert (cut["t_s"], cut["x_m"], cut["heading_deg"]) == pytest.approx((4, 5, 0))
    summary = shown.summary()
    assert (summary["visible_share"], summary["arrivals"], summary["cuts"]) == (1, 0, 1)
    assert summary.keys() == shown.recipe.measures.keys()
    details = json.loads(json.dumps(shown.details()))
    assert details["arrivals"][0]["distance_m"] == 3
    assert details["events"][0]["visible_share"] == 1
    assert [one["name"] for one in details["plan"]["obstacles"]] == ["table", "stool", "trunk"]


def test_an_event_that_was_not_played_out_has_no_score(tmp_path):
    shown = present(write_story(tmp_path))
    run(shown, 5)
    assert shown.summary()["events_played"] == 0
    assert shown.details()["events"][0]["visible_share"] is None


def test_the_viewer_slides_along_furniture(tmp_path):
    path = write_story(tmp_path, ("{at_m: [2, 4]}", "{at_m: [6, 3.6], heading_deg: 20}"))
    rows = run(present(path, mode="regular"), 1.5, Controls(forward=1))
    assert (rows[-1]["x_m"], rows[-1]["y_m"]) == pytest.approx(
        (6.35, 3.6 + 2.25 * math.sin(math.radians(20)))
    )


def test_vectors_are_relative_to_the_view(tmp_path):
    path = write_story(tmp_path, ("{at_m: [2, 4]}", "{at_m: [4, 4], heading_deg: 45}"))
    shown = present(path, head_limit_deg=0, turn_gain=0)
    shown.step(0.001, Controls(forward=1))
    vectors = shown.camera.vectors()
    assert vectors["user"] == pytest.approx((1.5, 0))
    assert vectors["system"] == pytest.approx((0.5**0.5 / 3.5, -(0.5**0.5) / 3.5))
    assert {name for _, names in shown.camera.PLOTS for name in names} <= shown.columns.keys()


def test_every_condition_shows_the_same_scene_and_spotlights(tmp_path):
    path = write_story(tmp_path, AWAY)
    shown = [present(path, mode=mode) for mode in ("regular", "assisted", "must-see")]
    for t_s, lit in ((1, True), (5, True), (6.1, False)):
        for one in shown:
            run(one, t_s)
        placed = [one.scene.placements() for one in shown]
        assert placed[0].keys() == placed[1].keys() == placed[2].keys()
        assert placed[0].keys() <= shown[0].scene.props().keys()
        assert placed[0].get(".spotlight 0") == (Pose(5, 4) if lit else None)
    assert present(path, scene={"spotlights": False}).scene.lights() == []


def test_captions_come_and_go(tmp_path):
    shown = present(write_story(tmp_path))
    said = [(run(shown, t_s), shown.scene.caption())[1] for t_s in (0.4, 1, 1.6)]
    assert said == ["", "Ann: Hello", ""]
    assert shown.scene.captions() == ["Ann: Hello"]


def test_a_prop_is_reached_carried_handed_over_and_pocketed(tmp_path):
    script = [
        "at_s: 0, who: bob, walk: [8.2, 4.7], to: ann",
        "at_s: 3.5, who: ann, turn: bob",
        "at_s: 4.5, who: ann, give: ball, to: bob, for_s: 1.6",
        "at_s: 6.2, who: bob, put: ball, to: pocket",
    ]
    acted = present(write_story(tmp_path, script=script)).scene.story.performance

    def gap_m(hand, t_s):
        return math.dist(acted.point("ball", t_s), acted.point(hand, t_s))

    assert acted.point("ball", 2) == pytest.approx((7.2, 4, 0.83))
    assert gap_m("ann.right_hand", 1.9) > 0.4
    for hand, t_s in (("ann", 2.7), ("ann", 4), ("ann", 5.3), ("bob", 5.3), ("bob", 6.1)):
        assert gap_m(f"{hand}.right_hand", t_s) == pytest.approx(0.08, abs=0.02)
    assert "ball" in acted.placements(6.5)
    assert "ball" not in acted.placements(7.5)


def test_a_planted_foot_does_not_skate_and_sitting_lowers_the_body(tmp_path):
    script = [
        "at_s: 0, who: bob, walk: [5, 6], for_s: 4",
        "at_s: 4, who: bob, walk: [8, 6.4], for_s: 2.4",
        "at_s: 6.4, who: bob, sit: stool",
    ]
    acted = present(write_story(tmp_path, script=script)).scene.story.performance
    foot = np.array([acted.placements(i / 30)["bob.left shoe"][:, 3] for i in range(30, 90)])
    down = foot[:, 2] < 0.0701
    moves = np.abs(np.diff(foot[:, 0]))
    assert 20 < down.sum() < 40
    assert moves[down[1:] & down[:-1]].max() < 1e-4 < moves[~down[1:] & ~down[:-1]].min()
    assert acted.point("bob", 8) == pytest.approx((8, 7, 1.21), abs=0.02)


@pytest.mark.parametrize("gesture", GESTURES)
def test_every_gesture_moves_the_actor_and_ends(tmp_path, gesture):
    aim = ", to: ann" * (gesture == "point")
    paths = [write_story(tmp_path, script=[f"at_s: 3, who: bob, gesture: {gesture}{aim}"])]
    acted, still = (present(p).scene.story.performance for p in [*paths, write_story(tmp_path)])

    def change(t_s):
        return max(
            np.abs(acted.placements(t_s)[n] - m).max() for n, m in still.placements(t_s).items()
        )

    assert change(3.9) > 0.05
    assert change(5.5) == 0


def test_furniture_and_props_are_as_large_as_they_say():
    for kind in FURNITURE.keys() - {"marker", "rug"}:
        piece = Furniture(kind=kind, at_m=(0, 0), size_m=(1, 2, 3) if kind == "table" else None)
        points = np.concatenate([mesh.vertices for mesh in furniture_meshes(piece)])
        assert np.ptp(points, axis=0) == pytest.approx(size_of(piece), rel=0.16), kind
    for kind in PROPS:
        meshes = prop_meshes(Prop(kind=kind, at="anywhere", height_m=0.5))
        assert max(mesh.vertices[:, 2].max() for mesh in meshes) == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize("name", shipped_stories())
def test_shipped_stories_have_no_problems_and_nothing_in_them_jumps(name):
    scene = present(name).scene
    assert [str(problem) for problem in scene.problems()] == []
    frames = [scene.story.performance.placements(i / 30) for i in range(int(scene.duration_s * 30))]
    for before, after in pairwise(frames):
        both = before.keys() & after.keys()
        jumps = np.array([after[part] for part in both]) - [before[part] for part in both]
        assert np.linalg.norm(jumps[:, :, 3], axis=1).max() < 0.25


def test_the_shipped_story_has_its_cast_and_must_be_walked_in_and_watched():
    shown = present("golden-bird")
    story = shown.scene.story
    assert (shown.end_s, len(story.goals), sum(len(g.spots) for g in story.goals)) == (80, 11, 25)
    assert [bool(actor.seat) for actor in story.file.actors.values()] == [True, True, False, False]
    standing = fmean(visibility(story, goal, shown.pose, shown.lens)[0] for goal in story.goals)
    assert standing < 0.6
    dialogue = " ".join(shown.scene.captions()).lower()
    for word in ("bird", "mirror", "chest", "teapot", "urn", "money", "banknote", "steal"):
        assert word not in dialogue


def path_of(seed, mode, until_s=30):
    shown, poses = present("golden-bird", seed, mode=mode), []
    for frame in shown.play(30):
        poses.append(frame.pose)
        if frame.t_s > until_s:
            break
    return shown, poses


def test_simulated_viewers_steer_by_their_seed_and_stay_clear_of_the_set():
    (shown, first), (_, again), (_, other) = (path_of(seed, "regular") for seed in (1, 1, 2))
    assert first == again != other
    assert shown.summary()["walked_m"] > 3
    obstacles = shown.scene.story.set.obstacles
    assert min(obstacles.clearance_m(pose[:2]) for pose in first + other) >= 0.25 - 1e-5


def test_a_simulated_viewer_given_the_same_glances_presses_the_same_keys(monkeypatch):
    glances, shown = [], present("golden-bird", mode="must-see")
    target = "camstudy.stimuli.cameras.navigation.glance"
    monkeypatch.setattr(target, lambda s: glances.append(glance(s)) or glances[-1])
    pilot, keys = shown.pilot(3), []
    for _ in range(900):
        keys.append(pilot(1 / 30))
        shown.step(1 / 30, keys[-1])
    monkeypatch.setattr(target, lambda scene: glances.pop(0))
    blind = present("golden-bird", mode="regular").pilot(3)
    assert [blind(1 / 30) for _ in keys] == keys
    assert {key.turn for key in keys} == {-1, 0, 1}


def test_a_glance_holds_only_what_is_on_the_screen(tmp_path):
    ahead = glance(present(write_story(tmp_path)).scene)
    assert (len(ahead.lights), [*ahead.people], [*ahead.things]) == (1, ["ann", "bob"], ["ball"])
    wall = "wall: {kind: box, at_m: [3, 4], size_m: [0.1, 4, 2.5]}"
    for path in (write_story(tmp_path, AWAY), write_story(tmp_path, furniture=[wall])):
        assert not any(glance(present(path).scene)[1:])


def test_in_another_scene_the_camera_walks_until_it_meets_a_wall():
    recipe = Recipe(SCENES.spec("museum"), CAMERAS.spec("navigation"), until_time_s=40)
    rows = run(Presentation(recipe), controls=Controls(forward=1), hz=10)
    assert rows[9]["x_m"] == pytest.approx(1.5)
    assert rows[-1]["x_m"] < 20
    assert rows[-1]["target_event"] == ""
