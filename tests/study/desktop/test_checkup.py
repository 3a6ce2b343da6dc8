import pytest

from camstudy.core.input_settings import Input
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.devices import joystick_mapping
from camstudy.study.desktop.devices.pacing import Refresh
from camstudy.study.desktop.devices.sdl import open_hub
from camstudy.study.desktop.doctor import findings as checkup
from support.virtual_joystick import VirtualJoystick


class Typist:
    def __init__(self, *sources):
        self.events = [InputEvent(0, "key", "space", source) for source in sources]
        self.t_s = 0

    def now(self):
        return self.t_s

    def show(self, page):
        pass

    def wait(self, until_s):
        self.t_s = self.t_s if self.events else until_s
        return [self.events.pop()] if self.events else []


@pytest.mark.parametrize(
    ("sources", "own_times", "verdict"),
    [
        ([], True, "not measured"),
        (["window"] * 5, True, "ok"),
        (["window"] * 2, False, "warning"),
        (["psychtoolbox"] * 5, False, "ok"),
    ],
)
def test_the_keyboard_is_judged_by_the_presses_that_came(sources, own_times, verdict):
    assert checkup.keyboard(Typist(*sources), 10, lambda: own_times).verdict == verdict


def test_a_stick_that_drifts_past_its_dead_zone_is_a_problem():
    assert checkup.joystick(Input(device="joystick"), None).verdict == "problem"
    assert checkup.joystick(Input(device="either"), None).verdict == "warning"
    with open_hub() as hub:
        pad = VirtualJoystick(pad=True).plug()
        ((device, _),) = [change for change in hub.changes() if change[1] == "plugged"]
        joystick_mapping.save(device.identity, device.calibration())
        assert checkup.joystick(Input(device="joystick"), None).verdict == "ok"
        pad.axis(1, 0.28)
        assert "20% when at rest" in checkup.joystick(Input(device="joystick"), None).text


def test_a_data_folder_that_is_a_file_is_a_problem(tmp_path):
    (tmp_path / "file").touch()
    assert checkup.disk(tmp_path / "file" / "data").verdict == "problem"


def test_a_graphics_card_that_follows_its_screen_is_fine():
    described = {
        "renderer": "Radeon",
        "width_px": 8,
        "height_px": 6,
        "fov_deg": 60,
        "quality": "low",
    }
    renderer, refresh = checkup.screen(described, Refresh(1 / 143.9, True, 0.0001))
    assert (renderer.verdict, refresh.verdict) == ("ok", "ok")
    assert "143.90 Hz" in refresh.text


def test_without_a_display_the_rest_is_still_checked(cli, monkeypatch):
    monkeypatch.setattr("camstudy.study.desktop.window.screen.has_display", lambda: False)
    done = cli("doctor")
    assert done.code == 1
    assert ["problem", "window"] in [line.split()[:2] for line in done.out.splitlines()]
    assert "texts can be drawn" in done.out
