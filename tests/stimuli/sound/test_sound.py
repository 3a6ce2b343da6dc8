"""Cues, the sounds that they start, and sound in clips."""

import av
import numpy as np
import pytest

from camstudy.core.errors import UserError
from camstudy.core.params import validate
from camstudy.protocols.schedule import trials
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import IDLE
from camstudy.stimuli.io.audio import RATE_HZ, peak, read_sound, read_track
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.sound.following import RING_OUT, sound_of
from camstudy.stimuli.sound.mixer import LIMIT_VOICES, Mixer, Voice
from camstudy.stimuli.sound.synthesis import FLOORS, footsteps, tone
from camstudy.stimuli.sound_and_rumble import SoundParams
from camstudy.study.checks.opening import open_study
from camstudy.study.web.media.preparing import prepare_media
from support.sessions import sitting, write_protocol
from support.sounds import onsets_s, write_click, write_talkie, write_wav
from support.videos import ffmpeg, write_counter

HEAD = "display: {quality: low}\nonline: {media: {width_px: 64, height_px: 36, rate_hz: 10}}\n"
WALK = """
- part: walk
  task: explore
  scene: corridor
  camera: gait
  until: {time_s: 1.5}
  factors: {steps: [none, click.wav]}
  sound: {footsteps: $steps}
"""
BELL = """
from camstudy import Camera, Pose

class Bell(Camera):
    kind, cue_names, t_s = "bell", {"ring": "It rings."}, 0.0
    cue = cues = "an older plug-in's own names"

    def step(self, dt_s, controls):
        if self.t_s < 0.25 <= self.t_s + dt_s:
            self.give_cue("NAME", gain=0.5)
        self.t_s += dt_s
        return Pose(0, 0, 1.6)
"""


def played(camera, rate_hz=60, time_s=3, **sound):
    recipe = Recipe(
        SCENES.spec("corridor"),
        CAMERAS.spec(camera),
        until_time_s=time_s,
        sound=validate(SoundParams, sound),
    )
    *_, shown = Presentation(recipe).play(rate_hz)
    return shown


def times(shown, name):
    return np.array([cue.t_s for cue in shown.cues if cue.name == name])


def heard(path):
    """A clip's sound, as another decoder than ours finds it."""
    raw = ffmpeg("-i", path, "-f", "s16le", "-ac", 2, "-ar", RATE_HZ, "-")
    return np.frombuffer(raw, np.int16).reshape(-1, 2)


@pytest.mark.parametrize(("mode", "toe_phase"), [("walk", 0.3), ("run", 0.15), ("sprint", 0)])
def test_contacts_are_the_model_s_own_at_any_frame_rate(mode, toe_phase):
    camera = {"kind": "gait", "mode": mode}
    shown = played(camera, rate_hz=7)
    fine = Presentation(shown.recipe)
    column = list(fine.columns).index("step_number")
    numbers = np.array([frame.row()[column] for frame in fine.play(1000)])
    begun_s = np.flatnonzero(np.diff(numbers, prepend=0)) / 1000
    assert times(shown, "step") == pytest.approx(begun_s, abs=1.001e-3)
    assert list(times(shown, "heel")) == ([] if mode == "sprint" else list(times(shown, "step")))
    toes_s = begun_s[:-1] + toe_phase * np.diff(begun_s)
    assert times(shown, "toe")[: len(toes_s)] == pytest.approx(toes_s, abs=1.001e-3)


@pytest.mark.parametrize("holder", ["rig", "blend", "outside"])
def test_a_carried_walker_is_heard_once(holder):
    alone, carried = played("gait", time_s=2), played({"kind": holder, "mount": "gait"}, time_s=2)
    assert times(carried, "heel") == pytest.approx(times(alone, "heel"))
    assert "heel" in carried.declared_cues


def test_the_plain_bob_steps_at_its_troughs():
    assert times(played("bob", 7, 1.8), "heel") == pytest.approx([0, 0.5, 1, 1.5], abs=1e-9)


def test_surfaces_are_equally_strong_differ_in_pitch_and_start_at_once():
    centres_hz = {}
    for surface in FLOORS:
        for toe, rms in (False, 0.02), (True, 0.012):
            waves = np.array(footsteps(surface, toe))[..., 0] / 32768
            assert np.sqrt((waves**2).mean(1)) == pytest.approx(rms, rel=1e-3)
            assert (np.abs(waves[:, : RATE_HZ // 1000]).max(1) > rms / 2).all()
            assert np.abs(waves).max() < 0.5 and np.abs(waves[:, -1]).max() < 1e-3
            assert len(np.unique(waves, axis=0)) == len(waves)
        power = (np.abs(np.fft.rfft(waves)) ** 2).sum(0)
        centres_hz[surface] = power @ np.fft.rfftfreq(waves.shape[1], 1 / RATE_HZ) / power.sum()
    assert 2 * centres_hz["wood"] < centres_hz["stone"] < centres_hz["gravel"]


def test_footsteps_scale_with_weight_and_volume():
    def strength(kg, **sound):
        shown = played({"kind": "gait", "weight_kg": kg}, footsteps="wood", **sound)
        return sound_of([shown])(3 * RATE_HZ).std()

    assert strength(105) / strength(70) == pytest.approx(1.5, rel=1e-3)
    assert strength(70, volume=0.5) / strength(70) == pytest.approx(0.5, rel=1e-3)


def test_a_long_sound_dies_away_when_the_motion_ends():
    shown = played("gait", time_s=1, cues={"start": {"tone_hz": 500, "duration_s": 10}})
    samples = sound_of([shown])(2 * RATE_HZ)
    assert peak(samples[RATE_HZ - 200 : RATE_HZ]) == pytest.approx(0.2, abs=1e-3)
    assert peak(samples[RATE_HZ + RING_OUT // 2 :]) == pytest.approx(0.1, abs=2e-3)
    assert not samples[RATE_HZ + RING_OUT :].any()


def test_the_mixer_clips_and_keeps_to_its_limit():
    mixer, one = Mixer(), np.ones((10, 2), np.int16)
    for _ in range(LIMIT_VOICES + 5):
        mixer.add(Voice(one, 0, 1.0, 1))
    mixer.add(Voice(one, 10, -1e6, 1))
    assert [mixer.take(10)[0, 0] for _ in range(3)] == [LIMIT_VOICES, -32768, 0]


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_a_mono_file_of_another_rate_keeps_its_pitch_level_and_onset(tmp_path, suffix):
    wave = 16384 * np.sin(2 * np.pi * 1000 * np.arange(11025) / 22050)
    source = write_wav(tmp_path / "source.wav", np.pad(wave, (2205, 0)), 22050)
    ffmpeg("-i", source, path := tmp_path / f"é 1.{suffix}")
    samples = read_sound(path, 60)
    assert (samples[:, 0] == samples[:, 1]).all()
    assert onsets_s(samples, 8000) == pytest.approx([0.1], abs=1e-3)
    middle = samples[RATE_HZ // 5 : RATE_HZ * 2 // 5, 0]
    assert middle.std() == pytest.approx(16384 / 2**0.5, rel=0.06)
    assert np.abs(np.fft.rfft(middle)).argmax() * 5 == 1000
    with pytest.raises(UserError, match=r"longer than the limit of 0\.5 s"):
        read_sound(path, 0.5)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm"])
@pytest.mark.parametrize("from_s", [0, 1.6])
def test_a_track_is_cut_where_its_video_is(tmp_path, suffix, from_s):
    samples = read_track(write_talkie(tmp_path / f"a.{suffix}"), from_s, 3 - from_s)
    due_s = [t_s - from_s for t_s in (0.5, 2.0) if t_s > from_s]
    assert onsets_s(samples, 3000) == pytest.approx(due_s, abs=0.01)


def test_rendered_and_replayed_clips_have_footsteps_on_the_logged_contacts(tmp_path, cli):
    write_click(tmp_path / "click.wav")
    path = write_protocol(tmp_path, WALK + "  order: fixed\n", HEAD)
    quiet, loud = (trial["presentations"][0] for trial in sitting(path).of("trial"))
    contacts_s = np.array([cue["t_s"] for cue in loud["details"]["cues"]])
    assert len(contacts_s) == 3 and "cues" not in quiet["details"]
    assert loud["sound"]["footsteps"]["file"] == "click.wav"
    small = "--size", "64x36", "--rate", 10
    assert cli("render", path, "--out", tmp_path / "out", *small).code == 0
    assert cli("render", path, "--out", tmp_path / "reel.mp4", *small).code == 0
    silent, clip = sorted((tmp_path / "out" / "clips").iterdir())
    with av.open(silent) as file:
        assert not file.streams.audio
    for one in clip, tmp_path / "reel.mp4":
        assert onsets_s(heard(one), 5000) == pytest.approx(contacts_s, abs=1e-3)
    assert cli("replay", tmp_path / "data", "p1", "--verify").code == 0
    replay = tmp_path / "replay.mp4"
    assert cli("replay", tmp_path / "data", "p1", "--trial", 2, "--out", replay).code == 0
    assert onsets_s(heard(replay), 5000) == pytest.approx(contacts_s, abs=1e-3)


def test_a_prepared_clip_has_the_track_and_is_made_again_when_a_sound_changes(tmp_path):
    write_talkie(tmp_path / "a.mp4")
    flow = """
    - part: p
      task: explore
      scene: {kind: video, file: a.mp4, from_s: 1.6}
      factors: {with_track: [false, true]}
      order: fixed
      sound: {track: $with_track, cues: {start: click.wav}}
    """

    def clips():
        study = open_study(write_protocol(tmp_path, flow, HEAD))
        library = prepare_media(study, tmp_path / "media", study.protocol.definition.online.media)
        found = [library.find(study.recipes(trial)) for trial in trials(study.protocol, 1)]
        assert all(one.for_browser()["sound"] for one in found)
        return [list(onsets_s(heard(library.path(one.name)), 4000).round(2)) for one in found]

    write_click(tmp_path / "click.wav")
    assert clips() == [[0], [0, 0.4]]
    write_wav(tmp_path / "click.wav", np.pad(tone(1000, 0.02)[:, 0], (RATE_HZ // 10 - 150, 0)))
    assert clips() == [[0.1], [0.1, 0.4]]


def test_an_adjusted_volume_changes_the_next_step_without_a_restart(tmp_path):
    flow = """
    - part: p
      task: adjust
      scene: corridor
      camera: gait
      factors: {level: {adjust: {min: 0, max: 2, steps: 2}}}
      sound: {footsteps: click.wav, volume: $level}
      ask: {prompt: Set it.}
    """
    write_click(tmp_path / "click.wav")
    study = open_study(write_protocol(tmp_path, flow))
    shown = Presentation(study.recipes(trials(study.protocol, 1)[0])[0])
    for turn in -2, 1, 1:
        shown.step(0.1, IDLE._replace(adjust=turn))
        shown.step(0.6, IDLE)
    samples, steps_s = sound_of([shown])(3 * RATE_HZ), times(shown, "step")
    assert [samples[round(t_s * RATE_HZ), 0] for t_s in steps_s[1:]] == [0, 12_000, 24_000]
    assert list(times(shown, "start")) == [0]


def test_a_plug_in_gives_cues_and_must_declare_them(tmp_path, cli):
    flow = "- {part: p, task: explore, scene: ball, camera: bell, sound: {cues: {ring: 880}}}"
    path = write_protocol(tmp_path, flow, "plugins: [bell.py]\n")
    (tmp_path / "bell.py").write_text(BELL.replace("NAME", "ring"))
    (cue,) = sitting(path).of("trial")[0]["presentations"][0]["details"]["cues"]
    assert cue == {"name": "ring", "t_s": pytest.approx(0.26, abs=0.011), "gain": 0.5}
    (tmp_path / "bell.py").write_text(BELL.replace("NAME", "rung"))
    assert "`rung`, which is not in `cue_names`" in cli("check", path).err


@pytest.mark.parametrize(
    ("keys", "levels", "identical"),
    [
        ("camera: gait, sound: {footsteps: $x}", "[none, stone, wood]", False),
        ("camera: gait, sound: {footsteps: wood, volume: $x}", "[0.5, 1]", False),
        ("camera: gait, rumble: {footsteps: $x}", "[0, 0.5]", False),
        ("camera: {kind: gait, amplitude: 0, weight_kg: $x}, sound: {footsteps: wood}", "[50, 90]", False),  # noqa: E501
        ("camera: {kind: gait, amplitude: 0, weight_kg: $x}", "[50, 90]", True),
        ("camera: gait, sound: {footsteps: none, volume: $x}", "[0.5, 1]", True),
    ],
)  # fmt: skip
def test_conditions_that_differ_only_in_sound_are_not_identical(
    tmp_path, cli, keys, levels, identical
):
    part = f"scene: corridor, until: {{time_s: 1}}, {keys}, factors: {{x: {levels}}}"
    flow, head = f"- {{part: p, task: explore, {part}}}", "input: {device: joystick}\n"
    checked = cli("check", write_protocol(tmp_path, flow, head), "--stimuli")
    assert checked.code == 0
    assert ("are identical" in checked.out + checked.err) == identical
    assert "changes nothing" not in checked.out + checked.err


@pytest.mark.parametrize(
    ("keys", "code", "said"),
    [
        ("camera: linear, sound: {footsteps: wood}", 1, "the camera `linear` takes no steps"),
        ("camera: gait, sound: {footsteps: gravle}", 1, "`gravel`"),
        ("camera: gait, sound: {footsteps: gone.wav}", 1, "there is no file `gone.wav`"),
        ("camera: gait, sound: {footsteps: protocol.yaml}", 1, "not a sound that can be read"),
        ("camera: gait, sound: {cues: {heal: 440}}", 1, "`heel`"),
        ("camera: gait, sound: {cues: {heel: 4}}", 1, "greater than or equal to 20"),
        ("camera: gait, sound: {track: true}", 1, "the scene `corridor` has no sound track"),
        ("camera: gait, rumble: {footsteps: 0.5}", 1, "input: {device: joystick}"),
        ("camera: {kind: gait, weight_kg: 300}, sound: {footsteps: stone, volume: 4}", 0, "peaks"),
        ("scene: {kind: video, file: mute.mp4}, sound: {track: true}", 1, "has no sound"),
        ("scene: {kind: video, file: a.mp4, to_s: 0.3}, sound: {track: true}", 0, "is silent here"),
    ],
)  # fmt: skip
def test_check_names_what_would_not_be_heard_as_meant(tmp_path, cli, keys, code, said):
    if "video" in keys:
        write_counter(tmp_path / "mute.mp4"), write_talkie(tmp_path / "a.mp4")
    else:
        keys += ", scene: corridor, until: {time_s: 1}"
    checked = cli("check", write_protocol(tmp_path, f"- {{part: p, task: explore, {keys}}}"))
    assert checked.code == code and said in checked.out + checked.err
