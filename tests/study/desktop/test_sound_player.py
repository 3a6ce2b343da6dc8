"""Live sound against a device whose clock the test controls."""

import numpy as np
import pytest

from camstudy.core.errors import UserError
from camstudy.core.params import validate
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import IDLE
from camstudy.stimuli.io.audio import RATE_HZ
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.sound.mixer import Mixer
from camstudy.stimuli.sound_and_rumble import SoundParams
from camstudy.study.desktop.devices.sound_player import CUSHION_S, SLIP_S, SoundPlayer
from camstudy.study.desktop.doctor import findings as checkup
from support.sounds import onsets_s, write_click, write_talkie


class Station:
    """A screen, and a sound card whose clock runs at `speed`. It takes 10 ms at a time."""

    lost = False

    def __init__(self, scene, sound, speed=1.0, time_s=3):
        self.mixer, self.speed, self.now_s, self.blocks = Mixer(), speed, 0.0, []
        sound = validate(SoundParams, sound)
        recipe = Recipe(SCENES.spec(scene), CAMERAS.spec("gait"), until_time_s=time_s, sound=sound)
        self.shown, self.player = Presentation(recipe), SoundPlayer(self)
        self.player.load([self.shown])
        self.flip(1.0)

    def position_at(self, t_s):
        return round(t_s * self.speed * RATE_HZ) + 480

    def wait(self, time_s):
        self.now_s += time_s
        while self.mixer.position <= self.now_s * self.speed * RATE_HZ:
            self.blocks.append(self.mixer.take(480))

    def flip(self, dt_s):
        self.player.frame(self.now_s + dt_s)
        self.wait(dt_s)

    def play(self, dt_s, until_s=np.inf):
        while not self.shown.finished and self.shown.t_s < until_s - 1e-9:
            self.shown.step(dt_s, IDLE)
            self.flip(dt_s)

    def heard_s(self, threshold=1):
        """The onsets of sounds, from the first flip and without the fixed lead."""
        self.wait(0.5)
        found_s = onsets_s(np.concatenate(self.blocks), threshold) - 0.01
        return found_s / self.speed - 1 - CUSHION_S

    def log(self):
        return self.player.logs[self.shown].as_data()


@pytest.fixture
def clicks(tmp_path):
    return {"cues": dict.fromkeys(["heel", "toe"], str(write_click(tmp_path / "click.wav")))}


def contacts_s(shown):
    return [cue["t_s"] for cue in shown.details()["cues"]]


@pytest.mark.parametrize("rate_hz", [30, 60, 144])
def test_footsteps_fall_on_their_contacts_to_the_sample_between_frames(clicks, rate_hz):
    station = Station("corridor", clicks)
    station.play(1 / rate_hz)
    assert station.heard_s() == pytest.approx(contacts_s(station.shown), abs=1 / RATE_HZ)
    assert (station.log()["late_cues"], station.log()["realigned"]) == (0, 0)


def test_a_stall_makes_its_own_cues_late_and_no_later_one(clicks):
    station = Station("corridor", clicks)
    station.play(0.02, until_s=0.1)
    station.wait(0.18)
    station.shown.step(0.2, IDLE)
    station.flip(0.02)
    station.play(0.02)
    late_s = station.heard_s() - contacts_s(station.shown)
    assert station.log()["late_cues"] == (late_s > 1e-4).sum() == 1
    assert station.log()["latest_s"] == pytest.approx(late_s.max(), abs=1e-4)


def test_a_drifting_sound_card_is_realigned(clicks):
    station = Station("corridor", clicks, speed=0.99, time_s=20)
    station.play(0.02)
    assert station.heard_s() == pytest.approx(contacts_s(station.shown), abs=1.02 * SLIP_S)
    assert station.log()["realigned"] == 6


def test_a_track_stops_for_a_question_and_goes_on_where_it_was(tmp_path):
    video = {"kind": "video", "file": str(write_talkie(tmp_path / "a.mp4"))}
    station = Station(video, {"track": True})
    station.play(0.02, until_s=1)
    station.player.stop()
    station.wait(4.98)
    station.flip(0.02)
    station.play(0.02)
    assert station.heard_s(3000) == pytest.approx([0.5, 7.0], abs=1e-3)


def test_a_lost_device_stops_the_trial(clicks):
    station = Station("corridor", clicks)
    station.lost = True
    with pytest.raises(UserError, match="the sound device has gone away"):
        station.play(0.02)


@pytest.mark.parametrize(("driver", "verdict"), [("dummy", "warning"), ("absent", "problem")])
def test_doctor_finds_a_device_that_nobody_hears_or_none(monkeypatch, driver, verdict):
    monkeypatch.setenv("SDL_AUDIODRIVER", driver)
    assert checkup.sound().verdict == verdict
