"""A frame holds what its presentation shows, and composes a correction with the camera's pose."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.frame import Frame
from camstudy.stimuli.pose import Lens, Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.view import Mask, ViewParams


def matrix(pose):
    angles = pose.heading_deg, -pose.pitch_deg, pose.roll_deg
    whole = np.eye(4)
    whole[:3, :3] = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix()
    whole[:3, 3] = pose.position
    return whole


def test_the_seen_pose_is_the_correction_in_the_cameras_axes():
    random = np.random.default_rng(1)
    pairs = (random.uniform(-1, 1, (50, 2, 6)) * (9, 9, 9, 360, 180, 180)).tolist()
    straight_up_and_down = [((1, 2, 3, 30, 60 * s, 0), (0, 0, 0, 0, 30 * s, 20)) for s in (1, -1)]
    for camera, head in [*pairs, *straight_up_and_down]:
        frame = Frame(Pose(*camera), Lens(), correction=Pose(*head))
        assert frame.pose == Pose(*camera)
        assert matrix(frame.seen) == pytest.approx(matrix(frame.pose) @ matrix(Pose(*head)))


def test_without_a_correction_the_logged_pose_is_seen_exactly():
    pose = Pose(0.1, 0.2, 0.3, 725.0, 100.0, -3.0)
    assert Frame(pose, Lens()).seen == pose


def test_a_frame_has_the_view_the_props_and_the_caption():
    view = ViewParams(fov_deg=80, vignette={"angle_deg": 50}, crosshair=True)
    recipe = Recipe(SCENES.spec("story"), CAMERAS.spec("follow"), view=view)
    shown = next(one for one in Presentation(recipe, Lens(60, 2)).play(2) if one.scene.caption())
    frame = shown.frame()
    assert (frame.pose, frame.lens, frame.mask) == (shown.pose, Lens(80, 2), Mask(50, 8, True))
    assert (frame.caption, frame.picture) == (shown.scene.caption(), None)
    for placed, owner in zip(frame.placements, (shown.scene, shown.camera), strict=True):
        assert placed and placed.keys() <= owner.props().keys()


def test_each_cue_comes_with_exactly_one_frame():
    shown = Presentation(Recipe(SCENES.spec("museum"), CAMERAS.spec("gait"), until_time_s=3))
    frames = [one.frame() for one in shown.play(30)]
    assert frames[0].cues[0] == ("start", 0.0, 1.0)
    assert [cue for frame in frames for cue in frame.cues] == [cue[:3] for cue in shown.cues]
    assert len(shown.cues) > 8
