"""Every key of `view`, `sound`, `rumble` and `until`, and every task, on every stage."""

import json
from functools import partial

import pytest

from camstudy.core.errors import UserError
from camstudy.protocols.parts import Until
from camstudy.stimuli.sound_and_rumble import RumbleParams, SoundParams
from camstudy.stimuli.view import ViewParams
from camstudy.study.task import TASKS
from support.sessions import write_protocol
from support.sounds import write_talkie
from support.stages import in_clips, in_engine, in_window

SECTIONS = {"view": ViewParams, "sound": SoundParams, "rumble": RumbleParams, "until": Until}
KEYS = [f"{section}.{key}" for section, cls in SECTIONS.items() for key in cls.model_fields]
in_new_engine = partial(in_engine, shows=["pictures", "vignette"])
STAGES = {
    "window": in_window,
    "clips": in_clips,
    "released client": in_engine,
    "released client, own camera": in_engine,
    "our client": in_new_engine,
    "our client, own camera": in_new_engine,
}
NO_ENGINE = {key for key in KEYS if key.startswith(("sound", "rumble"))}
NO_ENGINE |= {"adjust", "reproduce", "rank"}
REFUSED = {
    "window": set(),
    "clips": {
        "view.delay_s",
        "until.key",
        "rumble.footsteps",
        "rumble.cues",
        "adjust",
        "reproduce",
    },
    "released client": NO_ENGINE | {"view.vignette", "view.crosshair"},
    "released client, own camera": NO_ENGINE | {"view.vignette", "view.crosshair", "view.delay_s"},
    "our client": NO_ENGINE,
    "our client, own camera": NO_ENGINE | {"view.vignette", "view.delay_s"},
}

WALK = {"camera": "gait", "until": {"time_s": 1.2}}
EXAMPLES = {
    "view.fov_deg": (30, {}),
    "view.vignette": (0.5, {}),
    "view.delay_s": (0.2, {"camera": {"kind": "linear", "drive": "throttle"}}),
    "view.crosshair": (True, {}),
    "sound.footsteps": ("stone", WALK),
    "sound.track": (
        True,
        {"scene": {"kind": "video", "file": "../a.mp4"}, "until": {"time_s": 0.7}},
    ),
    "sound.cues": ({"start": 440}, {}),
    "sound.volume": (0.2, {"sound": {"cues": {"start": 440}}}),
    "rumble.footsteps": (0.5, WALK),
    "rumble.cues": ({"start": 1}, {}),
    "until.distance_m": (0.1, {}),
    "until.time_s": (0.1, {"until": {"distance_m": 0.6}}),
    "until.key": ("enter", {}),
    "until.goal": (True, {}),
}
"""For each key: a value, and what else the part needs for that to have an effect."""

SPEED = {"camera": {"kind": "linear", "speed_m_s": "$speed"}}
ITEMS = {"items": [{"id": "smooth", "prompt": "Smooth?"}]}
TASK_EXAMPLES = {
    "adjust": (1, SPEED | {"factors": {"speed": {"adjust": {"min": 1, "max": 2}}}}),
    "choose": (2, {"factors": {"speed": {"levels": [1, 2], "paired": True}}}),
    "detect": (1, {"ask": {"signal": True, "after_s": 0}}),
    "explore": (1, {"ask": ITEMS}),
    "identify": (1, {"ask": {"prompt": "Which?", "options": ["a", "b"]}}),
    "rank": (3, {"factors": {"speed": {"levels": [1, 2, 3], "together": True}}}),
    "rate": (1, {"ask": ITEMS}),
    "reproduce": (2, {"camera": "linear"}),
}
"""For each task: the presentations of a trial, and its keys."""

HEAD = """\
slots: 2
plugins: [yard.py]
display: {quality: low}
online: {media: {width_px: 160, height_px: 90, rate_hz: 20, takes: 1}}
"""
YARD = """
from camstudy import Model, Scene, box

class Yard(Scene):
    kind, goal_reached, t_s = "yard", False, 0.0

    def step(self, dt_s, controls):
        self.t_s += dt_s
        self.goal_reached = self.t_s > 0.1

    def model(self):
        return Model([box((1, 1, 4), "#ff0000").moved(5, 0, 0)], sky=("#336699", "#336699"))
"""


@pytest.fixture
def sit(stage, tmp_path, request, monkeypatch):
    """Sits a part on the stage, each time in a new folder."""
    if stage == "clips":
        monkeypatch.setenv("DISPLAY", request.getfixturevalue("xvfb"))

    def sit(own, keys=()):
        part = {
            "part": "p",
            "task": "explore",
            "scene": "yard",
            "camera": "linear",
            "fixation_s": 0,
        }
        part |= {"until": {"time_s": 0.4}} | own
        if "client" in stage:
            part["scene"] = {"kind": "external", "settings": {"goal": "goal" in part["until"]}}
        if "own camera" in stage and part["task"] not in ("adjust", "reproduce"):
            del part["camera"]
        (folder := tmp_path / str(len([*tmp_path.iterdir()]))).mkdir()
        (folder / "yard.py").write_text(YARD)
        return STAGES[stage](write_protocol(folder, f"- {json.dumps(part)}", HEAD), keys)

    return sit


@pytest.mark.parametrize("name", KEYS)
@pytest.mark.parametrize("stage", STAGES)
def test_a_key_changes_what_reaches_the_participant_or_is_refused_by_name(
    stage, name, sit, tmp_path
):
    (value, plain), (section, key) = EXAMPLES[name], name.split(".")
    before = plain.get(section, {"time_s": 0.4} if section == "until" else {})
    given = plain | {section: before | {key: value}}
    if key == "track":
        write_talkie(tmp_path / "a.mp4")
    if name in REFUSED[stage]:
        with pytest.raises(UserError, match=f"cannot run .*it needs `[a-z_.]*{name}`") as refusal:
            sit(given)
        assert f"flow[0].{name}" in str(refusal.value)
        return
    changed, first, again = (sit(part, ["enter"]) for part in (given, plain, plain))
    channel = section if section in ("sound", "rumble") else "pictures"
    assert getattr(first, channel) == getattr(again, channel) != getattr(changed, channel)
    (recorded,) = changed.of("trial")[0]["presentations"]
    # A clip does not repeat a video's last picture for the row that ends it.
    assert recorded["n_frames"] - len(changed.pictures[0]) == ((stage, key) == ("clips", "track"))
    if section == "until":
        assert len(changed.pictures[0]) < len(first.pictures[0])
        assert recorded["summary"]["ended_by"] == key.partition("_")[0]
    else:
        assert recorded[section][key]


@pytest.mark.parametrize("task", TASKS.built_in())
@pytest.mark.parametrize("stage", STAGES)
def test_a_task_shows_all_that_it_records_or_is_refused_by_name(stage, task, sit):
    count, own = TASK_EXAMPLES[task]
    part = {"task": task, "ask": {"prompt": "Which?"}} | own
    if task in REFUSED[stage]:
        with pytest.raises(UserError, match=f"cannot run .*it needs `task.*`{task}`"):
            sit(part)
        return
    seen = sit(part)
    trials = seen.of("trial")
    assert trials and seen.of("finished") and not seen.of("void")
    assert all(trial["result"]["response"] is not None for trial in trials)
    recorded = [one["n_frames"] for trial in trials for one in trial["presentations"]]
    assert len(recorded) == count * len(trials) and min(recorded) > 1
    # A ranking's pictures play on while it is answered.
    shown = [len(frames) for frames in seen.pictures]
    assert len(shown) >= len(recorded) and (task == "rank" or shown == recorded)
