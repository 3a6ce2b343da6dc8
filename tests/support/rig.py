"""Playing the tracking cameras, and the scenarios that their check values are defined on."""

import importlib.util
import math

import numpy as np
import pytest

from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES

needs_ode = pytest.mark.skipif(
    not importlib.util.find_spec("ode"), reason="needs PyODE: run scripts/setup --ode"
)
ENGINES = ["mujoco", pytest.param("ode", marks=needs_ode)]
ANGLES = ("heading_deg", "pitch_deg", "roll_deg")
PLACE = ("x_m", "y_m", "z_m")

_LANDINGS = [(0, 1.5), (4, 3), (-3, 1), (5, 2), (-2, 4), (1, 0.5)]
SCENARIOS = {
    "ball": (
        {
            "kind": "ball",
            "script": [{"at_s": 2 * n, "to_m": [15, *at]} for n, at in enumerate(_LANDINGS)],
        },
        {"kind": "path", "speed_m_s": 0.5},
    ),
    "switching": ("enemies", {"kind": "fixed", "height_m": 1.5}),
    "rough": (
        {
            "kind": "terrain",
            "ridges": [{"height_m": 0.08, "length_m": 4}, {"height_m": 0.03, "length_m": 1.3}],
            "target_m": [1e6, 0, 1.5],
        },
        {"kind": "path", "speed_m_s": 5, "wheelbase_m": 1},
    ),
    "stunt": (
        "stunt",
        {
            "kind": "path",
            "height_m": 1.6,
            "waves": [
                {"frequency_hz": 0.7, "forward_m": 0.3},
                {"frequency_hz": 0.4, "heading_deg": 40},
                {"frequency_hz": 1.1, "heading_deg": 15},
            ],
        },
    ),
}


def present(scene, camera, seconds=None, seed=0, lens=None):
    recipe = Recipe(SCENES.spec(scene), CAMERAS.spec(camera), seed, until_time_s=seconds)
    return Presentation(recipe, lens)


def columns(presentation, rate_hz=60):
    """Every column of a presentation that is played to its end."""
    rows = [frame.row() for frame in presentation.play(rate_hz)]
    return dict(zip(presentation.columns, map(np.array, zip(*rows, strict=True)), strict=True))


def played(scene, camera, seconds=None, rate_hz=60, seed=0):
    return columns(present(scene, camera, seconds, seed), rate_hz)


def scenario(name, rate_hz=60, **rig):
    scene, mount = SCENARIOS[name]
    return played(scene, {"kind": "rig", "mount": mount, **rig}, rate_hz=rate_hz)


def apart(first, second):
    """The largest distance, in metres, and difference of any angle between two runs."""
    metres = np.linalg.norm([first[name] - second[name] for name in PLACE], axis=0).max()
    return metres, max(abs((first[a] - second[a] + 180) % 360 - 180).max() for a in ANGLES)


def step_to(degrees, height_m=1.5):
    """A scene whose target jumps by an angle at 0.5 s, seen from a mount that stands still."""
    x, y = 10 * math.cos(math.radians(degrees)), 10 * math.sin(math.radians(degrees))
    script = [{"at_s": 0, "to_m": [10, 0, 1.5]}, {"at_s": 0.5, "to_m": [x, y, height_m]}]
    return {"kind": "ball", "speed_m_s": 0, "script": script}
