"""The same recipes and the same input give the same frames and columns on every stage."""

from contextlib import closing

import pandas as pd
import pytest

from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.schedule import trials
from camstudy.stimuli.input_mapping import InputEvent, RawInput
from camstudy.study.checks.opening import open_study
from camstudy.study.web.media.preparing import prepare_media
from support.engine import EngineRun, RawEngine, ScriptedEngine
from support.sessions import Person, sitting, write_protocol

RATE_HZ = 50
HEAD = f"""\
input: {{mouse: {{invert: true, deg_per_count: 0.1}}}}
display: {{quality: low}}
online: {{media: {{width_px: 160, height_px: 100, rate_hz: {RATE_HZ}, takes: 1}}}}
"""
PART = "- {{part: p, task: explore, scene: {}, camera: {}, view: {}, until: {{time_s: 0.8}}}}\n"
WATCHED = "{kind: gait, mode: run}", "{fov_deg: 70}"
CHANGED = "{vignette: {angle_deg: 40, dynamic: true}, delay_s: 0.1}"
DRIVEN = [
    ("{kind: gait, drive: free}", CHANGED),
    ("{kind: gait, drive: throttle}", "{delay_s: 0.06}"),
    ("{kind: turn, drive: steer}", "{}"),
]
MOVES = {"w": "up", "a": "strafe_left"}


def script(frame):
    """The keys that are down, the mouse's counts and the presses before a frame."""
    held = ["w", "a", "up"] if 3 <= frame < 20 else ["left"] if frame < 30 else []
    return held, [frame % 7, -(frame % 3)], ["up"] if frame in (22, 23) else []


class Scripted(Person):
    def read(self, dt_s, presses):
        held, counts, taps = script(self.frame)
        taps = [InputEvent(self.now(), "key", name, "window") for name in taps]
        return RawInput(taps, held, [MOVES[key] for key in held if key in MOVES], tuple(counts))


class Raw(RawEngine):
    SIZE = {"width_px": 640, "height_px": 400}  # noqa: RUF012


def recorded(data):
    session = DataFolder.open(data).session("p1")
    (trial,) = (event for event in session.events() if event["event"] == "trial")
    (record,) = trial["presentations"]
    return record, session.frames(record["frames"])


def in_the_window(folder, scene, camera, view):
    path = write_protocol(folder, PART.format(scene, camera, view), HEAD)
    assert sitting(path, hardware=Scripted, hz=RATE_HZ).ending == "finished"
    return path, *recorded(folder / "data")


def assert_same(record, frames, window_record, window_frames, unknown=()):
    assert list(frames.columns) == list(window_frames.columns) and len(frames) == 41
    own, theirs = (x.drop(columns=list(unknown)) for x in (frames, window_frames))
    pd.testing.assert_frame_equal(own, theirs, atol=1e-6, check_dtype=False)
    for key in ("scene", "camera", "until", "view", "n_frames", "lens"):
        assert record.get(key) == window_record.get(key), key
    # camstudy does not know an engine's walls, so it leaves these blank there.
    walls = {"collisions", "contact_s"} & record["summary"].keys()
    blank = dict.fromkeys(walls) if record["scene"]["kind"] == "external" else {}
    assert record["summary"] == pytest.approx(window_record["summary"] | blank)


def engine_columns(frames):
    """What only an engine knows: the pose that it says it drew."""
    return [
        name for name in frames.columns if name.startswith("engine_") and frames[name].isna().all()
    ]


@pytest.mark.parametrize(("camera", "view"), [WATCHED, *DRIVEN])
def test_an_engine_with_raw_input(tmp_path, cli, camera, view):
    path, *window = in_the_window(tmp_path, "external", camera, view)
    assert camera == WATCHED[0] or window[1].filter(like="input_").any(axis=None)

    def given(frame):
        return dict(zip(("held", "counts", "presses"), script(frame), strict=True))

    with closing(EngineRun(path, data := tmp_path / "engine")) as run:
        with closing(Raw(run.port)) as engine:
            engine.play(given, dt_s=1 / RATE_HZ)
            engine.next_prompt()
        run.process.wait(60)
    assert_same(*recorded(data), *window, engine_columns(window[1]))
    for folder in (data, tmp_path / "data"):
        assert cli("replay", folder, "p1", "--verify").code == 0


def test_an_engine_with_its_own_screens(tmp_path):
    path, *window = in_the_window(tmp_path, "external", *WATCHED)
    with closing(EngineRun(path, data := tmp_path / "engine")) as run:
        with closing(ScriptedEngine(run.port)) as engine:
            engine.next_prompt()
            for frame in range(41):
                engine.send("step", dt_s=1 / RATE_HZ)
                pose = {
                    key: x for key, x in engine.read().items() if key in ("position", "rotation")
                }
                engine.send("frame", t_s=frame / RATE_HZ, **pose)
            engine.send("played", duration_s=0.82)
            assert engine.next_prompt()["type"] == "end"
        run.finish()
    assert_same(*recorded(data), *window, engine_columns(window[1]))


@pytest.mark.parametrize("view", [WATCHED[1], "{vignette: {angle_deg: 40, dynamic: true}}"])
def test_a_browsers_clip(tmp_path, view):
    path, *window = in_the_window(tmp_path, "corridor", WATCHED[0], view)
    study, logs = open_study(path), []
    library = prepare_media(study, tmp_path / "media", study.protocol.definition.online.media)
    (media,) = library.ahead(trials(study.protocol, 1)[0])
    (record,) = media.records(lambda number, columns: logs.append(columns))
    # Only the browser knows when it showed a frame.
    assert_same(record, pd.DataFrame(dict(logs[0])), *window, ["flip_s"])
