import math
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from camstudy.core.errors import UserError
from camstudy.core.input_settings import Input
from camstudy.study.desktop.devices import joystick_mapping
from camstudy.study.desktop.devices import sdl as devices
from camstudy.study.desktop.devices.sdl import started
from camstudy.study.desktop.window.calibration import STILL_S, guide
from camstudy.study.desktop.window.hardware import find_joystick
from support.virtual_joystick import VirtualJoystick

A, X, Y, RIGHT_SHOULDER, PAD_UP, RIGHT_TRIGGER = 0, 2, 3, 10, 11, 5


@pytest.fixture
def stack():
    with ExitStack() as stack:
        stack.enter_context(started())
        yield stack


def follow(stack, wanted=None, **settings):
    joystick = find_joystick(stack, Input(device="joystick", **settings), wanted)
    joystick.use(joystick.device, joystick.device.calibration())
    return joystick


def names(joystick):
    return [event.name if event.kind == "key" else event.kind for event in joystick.pump()]


def test_a_pad_needs_no_calibration_and_quick_presses_arrive_in_order(stack):
    pad = VirtualJoystick(pad=True).plug()
    joystick = follow(stack)
    for button in (X, RIGHT_SHOULDER, X, A, Y, PAD_UP):
        pad.press(button)
    assert names(joystick) == ["1", "2", "1", "enter", "space", "up"]


def test_on_macos_a_pad_that_comes_with_the_run_loop_is_found(stack, monkeypatch):
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(devices, "_let_macos_announce_pads", VirtualJoystick("Late", pad=True).plug)
    assert follow(stack).device.name == "Late"


@pytest.mark.parametrize("dead_zone", [0.02, 0.1])
def test_nothing_moves_with_a_stick_off_centre_and_a_trigger_at_minus_one(stack, dead_zone):
    VirtualJoystick(pad=True, resting={0: 0.05, 1: -0.05, RIGHT_TRIGGER: -1}).plug()
    joystick = follow(stack, dead_zone=dead_zone)
    assert names(joystick) == []
    assert joystick.stick() == (0, 0)
    assert joystick.raw() == pytest.approx((-0.05, 0.05), abs=1e-4)


def test_the_stick_grows_from_the_edge_of_the_dead_zone(stack):
    pad = VirtualJoystick(pad=True).plug()
    joystick = follow(stack, dead_zone=0.2)
    for raw, forward in [(-0.15, 0), (-0.6, 0.5), (-1, 1), (0.6, -0.5)]:
        pad.axis(1, raw)
        pad.axis(0, -raw)
        joystick.pump()
        assert joystick.stick() == pytest.approx((forward, -forward), abs=1e-4)


def test_a_trembling_trigger_or_stick_is_one_press(stack):
    pad = VirtualJoystick(pad=True, resting={RIGHT_TRIGGER: -1}).plug()
    joystick = follow(stack)
    for value in (0, 0.5, 0.1, 0.9, -1, 1):
        pad.axis(RIGHT_TRIGGER, value)
    assert names(joystick) == ["enter", "enter"]
    for axis, value in [(0, 0.7), (0, 0.5), (0, 1), (1, -0.9), (0, 0), (1, 0), (1, 1)]:
        pad.axis(axis, value)
    assert names(joystick) == ["right", "down"]


def test_a_stick_that_is_still_pushed_after_driving_selects_nothing(stack):
    pad = VirtualJoystick(pad=True).plug()
    joystick = follow(stack)
    joystick.arrows = False
    pad.axis(1, -1)
    assert names(joystick) == []
    joystick.arrows = True
    pad.axis(1, -0.9)
    assert names(joystick) == []


def test_only_the_chosen_joystick_counts_through_unplugging(stack):
    other = VirtualJoystick("Other pad", pad=True).plug()
    pad = VirtualJoystick("Lab pad", pad=True).plug()
    joystick = follow(stack, "lab")
    other.press(A)
    pad.axis(1, -1)
    pad.unplug()
    assert names(joystick) == ["up", "unplugged"]
    assert joystick.stick() == (0, 0)
    assert all(map(math.isnan, joystick.raw()))
    other.unplug()
    other.plug()
    assert names(joystick) == []
    pad.plug()
    assert names(joystick) == ["plugged"]
    pad.press(A)
    assert names(joystick) == ["enter"]
    assert joystick.describe()["name"] == "Lab pad"


def test_choosing_among_joysticks(stack):
    with pytest.raises(UserError, match="none is attached"):
        follow(stack)
    assert find_joystick(stack, Input(device="either"), None) is None
    VirtualJoystick("Pad 2", pad=True).plug()
    VirtualJoystick("Pad 1", pad=True).plug()
    with pytest.raises(UserError, match="1 is Pad 2; 2 is Pad 1"):
        follow(stack)
    with pytest.raises(UserError, match="no joystick `wheel`"):
        follow(stack, "wheel")
    second = follow(stack, "2")
    assert second.device.name == follow(stack, second.device.identity).device.name == "Pad 1"
    joystick_mapping.save(second.device.identity, second.calibration)
    assert follow(stack).device.name == "Pad 1"


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff\x00{", b'{"origin": "calibrated"}'])
def test_a_damaged_calibration_is_named(stack, damage):
    VirtualJoystick(pad=True).plug()
    joystick = follow(stack)
    joystick_mapping.save(joystick.device.identity, joystick.calibration)
    joystick_mapping.path(joystick.device.identity).write_bytes(damage)
    with pytest.raises(UserError, match="camstudy calibrate"):
        follow(stack)


def test_standard_mappings_with_inverted_and_half_axes():
    text = "0,Pad,leftx:a0,lefty:a3~,righttrigger:-a2,x:b1,b:b2,dpleft:h0.8,platform:Linux,"
    known = joystick_mapping.from_standard(text, {})
    readings = {("axis", 3): 1, ("axis", 2): -0.9, ("hat", 0): 9}
    assert known.forward.value(readings) == 1
    assert [s.key for s in known.switches if s.is_down(readings, False)] == ["enter", "left"]
    assert joystick_mapping.from_standard("0,Wheel,leftx:a0,a:b0,x:b1,b:b2", {}) is None


def calibrated(rest, strokes):
    steps = guide()
    next(steps)
    steps.send((0, rest | {("axis", 0): 0.9}))
    steps.send((STILL_S, rest))
    assert "forward" in steps.send((2.1 * STILL_S, rest))
    try:
        for stroke in strokes:
            steps.send((9, rest | stroke))
            steps.send((9, rest))
    except StopIteration as done:
        return done.value
    raise AssertionError("the calibration wanted more")


def test_calibration_learns_an_odd_stick_despite_slips():
    rest = {("axis", n): value for n, value in enumerate([0.05, -1, 0.1, 0.7])}
    rest |= {("button", n): 0 for n in range(2)} | {("hat", 0): 0}
    known = calibrated(
        rest,
        [
            {("axis", 2): 0.8, ("axis", 0): 0.4},
            {("axis", 2): 0.8},  # Forward again, where back was asked for.
            {("axis", 2): -0.9},
            {("axis", 0): -1},
            {("axis", 0): 1},
            {("axis", 1): 1},
            {("axis", 1): 1},  # The trigger is taken.
            {("button", 1): 1},
            {("button", 0): 1},
        ],
    )
    assert known.forward.value(rest) == known.turn.value(rest) == 0
    assert known.forward.value({("axis", 2): 0.45}) == pytest.approx(0.5)
    assert known.forward.value({("axis", 2): -0.4}) == pytest.approx(-0.5)
    assert known.turn.value({("axis", 0): -1}) == pytest.approx(1)
    assert [(s.key, s.kind, s.number) for s in known.switches[:4]] == [
        ("enter", "axis", 1),
        ("1", "button", 1),
        ("2", "button", 0),
        ("up", "hat", 0),
    ]
    joystick_mapping.save("../odd", known)
    assert joystick_mapping.load("../odd") == known
    assert joystick_mapping.path("../odd").parent == joystick_mapping.folder()


def test_a_device_without_a_stick_cannot_be_calibrated():
    with pytest.raises(UserError, match="too few controls"):
        calibrated({("axis", 0): 0} | {("button", n): 0 for n in range(8)}, [])
