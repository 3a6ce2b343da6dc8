"""The real station in a real window, without a session."""

import math
from contextlib import closing

import numpy as np
import pytest

from camstudy.study.desktop.ui.marks import ACCENT, BACKGROUND
from camstudy.study.desktop.ui.page import Overlay, Page
from support import run_process
from support.desktop import Desktop, until

OPEN = """
from camstudy.protocols.settings import Display
from camstudy.core.input_settings import Input
from camstudy.study.desktop.ui.page import Overlay, Page
from camstudy.study.desktop.window.hardware import open_hardware
display = Display(quality="low", photodiode=True, fov_deg=50)
hardware = stack.enter_context(open_hardware(display, Input(device="either"), [], windowed=False))
"""
WALL = """
from camstudy.core.kinds import Spec
from camstudy.core.params import Params
from camstudy.stimuli.camera import Camera
from camstudy.stimuli.geometry.model import Model, Sky
from camstudy.stimuli.geometry.shapes import block
from camstudy.stimuli.pose import Pose
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import Scene

class Wall(Scene):
    kind = "wall"
    def model(self):
        square = block((10, -1, -1), (10.1, 1, 1), "#ff0000").unlit()
        return Model([square], sky=Sky("#0000ff", "#0000ff"))
    def captions(self):
        return ["One", "Two"]
    def caption(self):
        return "Two"

class Still(Camera):
    kind = "still"
    def step(self, dt_s, controls):
        return Pose()

def walls(count):
    recipe = Recipe(Spec(Wall, Params()), Spec(Still, Params()))
    return [Presentation(recipe, hardware.lens(count)) for _ in range(count)]
"""
QUESTION = Page(text="Which?", options=("One", "Two"), hints=("1", "2"), button="Confirm")
# X key codes, so that no key depends on the layout or on NumLock.
TOP_ROW, KEYPAD = [10, 11, 12], [87, 88, 89, 104]
NUM_LOCK, DEAD_KEY, E, Q = 77, 34, 26, 24


@pytest.fixture(scope="module")
def desktop():
    with closing(Desktop("960x600")) as desktop:
        yield desktop


@pytest.fixture(scope="module")
def opened(desktop, tmp_path_factory):
    home = str(tmp_path_factory.mktemp("home"))
    return desktop.start(setup=f"plug_in('pad', pad=True)\n{OPEN}{WALL}", CAMSTUDY_HOME=home)


@pytest.fixture
def remote(opened, desktop):
    opened("hardware.show(Page())")
    heard(opened, desktop)
    return opened


def heard(remote, desktop):
    """Every event up to a press of F12, which is made now."""
    desktop.keys("F12")
    events = []
    until(lambda: events.extend(remote("hardware.poll()")) or "f12" in named(events), "F12")
    return events[:-1]


def named(events, kind="key"):
    return [event.name for event in events if event.kind == kind]


def test_the_station_describes_itself_and_keeps_its_own_pace(remote):
    described = remote("hardware.describe()")
    assert (described["width_px"], described["height_px"], described["fov_deg"]) == (960, 600, 50)
    assert (described["vsync"], described["refresh_hz"], described["quality"]) == (False, 60, "low")
    assert described["joystick"]["name"] == "Test stick"
    flips = remote("[hardware.show(Page()) for _ in range(13)]")
    assert flips[-1] - flips[0] >= 11 / 60


def test_keys_within_one_frame_all_arrive_once_and_in_order(remote, desktop):
    desktop.do("key", "--delay", 0, "2", "1", "1", "space", "Return", "Escape", "End", "Left", "F5")
    events = heard(remote, desktop)
    assert named(events) == ["2", "1", "1", "space", "enter", "escape", "end", "left", "f5"]
    assert named(events, "text") == ["2", "1", "1", " "]
    assert {event.source for event in events} <= {"window", "psychtoolbox"}


@pytest.mark.parametrize("source", ["psychtoolbox", "window"])
def test_a_press_keeps_its_own_time_however_late_it_is_read(remote, desktop, source):
    if source not in remote("hardware.describe()")["keyboard"]:
        pytest.skip("Psychtoolbox does not start here")
    origin_s = remote("ORIGIN_S")

    def press():
        before_s, after_s = desktop.press_at(0, Q)
        remote("import time; time.sleep(0.1)")
        (key,) = [event for event in heard(remote, desktop) if event.kind == "key"]
        assert before_s - 0.002 < origin_s + key.t_s < after_s + 0.002
        return key.source == source

    if source == "window":
        remote("hardware._queue.close()")
    until(press, f"a press stamped by {source}")


def test_the_keypad_answers_with_num_lock_on_and_off(remote, desktop):
    desktop.keys(*KEYPAD, NUM_LOCK, *KEYPAD, NUM_LOCK)
    assert named(heard(remote, desktop)) == ["1", "2", "3", "enter"] * 2


def test_a_french_keyboard_answers_and_types(remote, desktop):
    desktop.run("setxkbmap", "fr")
    try:
        desktop.keys(*TOP_ROW, Q, DEAD_KEY, E, "BackSpace")
        events = heard(remote, desktop)
    finally:
        desktop.run("setxkbmap", "us")
    assert named(events) == ["1", "2", "3", "a", "other", "e", "backspace"]
    assert "".join(named(events, "text")) == '&é"aê\b'


def test_a_held_key_is_one_press_and_types_only_on_its_own_page(remote, desktop):
    events = []
    desktop.do("keydown", "x")
    try:
        until(lambda: events.extend(remote("hardware.poll()")) or len(events) > 3, "repeats")
        events += remote("hardware.show(Page(text='Age?', entry='')); hardware.poll()")
        later = remote("hardware.wait(hardware.now() + 0.2)")
    finally:
        desktop.do("keyup", "x")
    assert named(events) == ["x"]
    assert later + heard(remote, desktop) == []


def test_losing_the_focus_is_reported_and_lets_go_of_the_keys(remote, desktop):
    steer = "hardware.poll(); hardware.read(0.01, ()).held.count('up')"
    desktop.do("keydown", "Up")
    until(lambda: remote(steer) == 1, "the arrow")
    give_back = desktop.take_focus()
    assert [event.kind for event in remote("hardware.wait()")] == ["focus_lost"]
    assert not remote("hardware.ready()")
    desktop.do("keyup", "Up", "keydown", "Return")
    give_back()
    assert [event.kind for event in remote("hardware.wait()")] == ["focus_gained"]
    repeats = remote("hardware.wait(hardware.now() + 0.9)")
    desktop.do("keyup", "Return")
    assert (repeats, remote(steer), remote("hardware.ready()")) == ([], 0, True)


def test_options_and_the_button_can_be_clicked_where_they_are_drawn(remote, desktop):
    remote("hardware.show(page)", page=Page(**vars(QUESTION) | {"selected": 1}))
    pixels = desktop.pixels()
    assert tuple(pixels[300, 5]) == BACKGROUND[:3]
    ys, xs = np.nonzero((pixels == ACCENT[:3]).all(axis=2))
    button_y = np.flatnonzero((pixels[:, 480] != BACKGROUND[:3]).any(axis=1))[-1] - 5
    for x, y in [(xs.max() - 5, ys.mean()), (960 - xs.mean(), ys.mean()), (5, 5), (480, button_y)]:
        desktop.do("mousemove", round(x), round(y), "click", 1, "click", 3)
    assert named(heard(remote, desktop), "click") == ["1", "0", "button"]


def test_the_close_button_asks_and_does_not_close(remote):
    remote("hardware.screen.handle.dispatch_event('on_close')")
    assert [event.kind for event in remote("hardware.wait()")] == ["close"]
    assert remote("hardware.show(Page())") > 0


@pytest.mark.parametrize("pictures", [1, 2])
def test_the_field_of_view_is_the_stated_one_in_every_shape(remote, desktop, pictures):
    remote(f"shown = walls({pictures}); hardware.draw(shown, Overlay())")
    red = (desktop.pixels() == (255, 0, 0)).all(axis=2)
    side_px = 600 * 0.1 / math.tan(math.radians(25))
    assert red.any(axis=1).sum() == pytest.approx(side_px, abs=1.5)
    assert red.any(axis=0).sum() == pytest.approx(pictures * side_px, abs=3)


def test_drawing_typesets_nothing_and_the_patch_follows_the_overlay(remote, desktop):
    overlay = Overlay(("Left", "Right"), "Press space", "Pilot", vectors={"user": (1, 0)})
    remote(
        "shown = walls(2); hardware.prepare(shown, [overlay], [page]); "
        "hardware.begin_motion(shown)",
        overlay=overlay,
        page=QUESTION,
    )
    refusing = (
        "from unittest.mock import patch\nwith patch('PIL.ImageFont.FreeTypeFont.getmask2', None): "
    )
    for white in (True, False):
        lit = Overlay(**vars(overlay) | {"patch": white})
        remote(refusing + "hardware.draw(shown, overlay)", overlay=lit)
        pixels = desktop.pixels()
        assert (pixels[:40, :40] == 255 * white).all()
    assert (pixels[510:550, 700:740].min(axis=2) > 200).any(), "the caption is missing"
    remote(refusing + "hardware.show(page)")


def test_textures_stay_bounded_however_much_is_typed(remote):
    remote("from camstudy.study.desktop.window import painter; painter.KEPT_SHAPES = 40")
    remote("for n in range(60): hardware.show(Page(text='Say', entry='x' * n))")
    assert remote("len(hardware._canvas.painter._sprites)") <= 40


def test_with_either_device_the_keys_take_over_from_an_unplugged_stick(remote, desktop):
    drive = "hardware.poll(); raw = hardware.read(0, ()); raw.stick[0], hardware.device"
    remote("shown = walls(1); hardware.begin_motion(shown); pad.axis(1, -1)")
    assert remote(drive) == (1, "joystick")
    assert remote("pad.unplug(); [e.kind for e in hardware.poll()]") == ["unplugged"]
    assert remote("hardware.ready()")
    desktop.keys("Up", "Up")
    assert named(heard(remote, desktop)) == ["up", "up"]
    assert remote(drive) == (0, "keyboard")
    assert remote("pad.plug(); [e.kind for e in hardware.poll()]") == ["plugged"]


@pytest.mark.parametrize("display", ["", ":4321"])
def test_no_display_is_a_clear_error(display, monkeypatch, desktop):
    monkeypatch.setenv("DISPLAY", display)
    done = run_process("calibrate")
    assert done.returncode == 1
    assert "display" in done.stderr and "Traceback" not in done.stderr
