import pytest

from camstudy.core.input_settings import Input
from camstudy.stimuli.controls import IDLE, Controls
from camstudy.stimuli.input_mapping import InputEvent, InputMapping, RawInput

STICK_ONLY = {"device": "joystick"}


def mapping(uses, **settings):
    return InputMapping(frozenset(uses.split()), Input(**settings), None)


def pressed(*names, source="window", t_s=1.0):
    return [InputEvent(t_s, "key", name, source) for name in names]


@pytest.mark.parametrize("rate_hz", [30, 144])
def test_the_throttle_rises_while_up_is_held_and_then_stays(rate_hz):
    hands = mapping("throttle")
    assert (hands.map(0.01, RawInput()), hands.device) == (IDLE, None)
    for held in (["up"], []):
        for _ in range(rate_hz):
            controls = hands.map(1 / rate_hz, RawInput(held=held))
    assert (controls.forward, hands.device) == (pytest.approx(0.6), "keyboard")
    assert hands.map(0.01, RawInput(pressed("down", "down"))).forward == pytest.approx(0.5)
    assert hands.map(9, RawInput(held=["up"])).forward == 1


def test_steering_lasts_as_long_as_the_key_and_action_one_frame():
    hands = mapping("steer action")
    assert hands.map(0.01, RawInput(pressed("right", "enter"), ["up"])) == Controls(1, -1, True)
    assert hands.map(0.01, RawInput(held=["left", "right"])) == IDLE
    watched = mapping("")
    assert (watched.map(0.01, RawInput(held=["up"], stick=(1, 1))), watched.device) == (IDLE, None)


def test_the_enter_that_started_the_trial_is_no_action():
    hands = mapping("steer action")
    hands.since_s = 1.5
    assert hands.map(0.01, RawInput(pressed("enter", t_s=1.4))) == IDLE


def test_the_stick_takes_over_and_keys_drive_only_where_allowed():
    hands = mapping("throttle")
    hands.map(1, RawInput(held=["up"]))
    assert (hands.map(0.01, RawInput(stick=(0.3, 0.5))), hands.device) == (
        Controls(0.3),
        "joystick",
    )
    assert hands.map(0.01, RawInput()) == IDLE
    assert hands.map(0.01, RawInput(stick=(-1, 0))) == IDLE
    strict = mapping("steer action", **STICK_ONLY)
    assert strict.map(0.01, RawInput(pressed("up", "enter"), ["up"])) == IDLE
    trigger = RawInput(pressed("enter", source="joystick"))
    assert (strict.map(0.01, trigger), strict.device) == (Controls(action=True), "joystick")


def test_two_sticks_walk_and_look_and_one_stick_turns_in_place_of_strafing():
    hands = mapping("walk look", **STICK_ONLY)
    both = hands.map(0.5, RawInput(stick=(1.0, 0.5), look_stick=(0.25, -1.0)))
    assert both == Controls(1.0, strafe=0.5, look_left_deg=-60, look_up_deg=15)
    assert hands.device == "joystick"
    one = hands.map(0.5, RawInput(moves=["up"], counts=(100, 100), stick=(1.0, 0.5)))
    assert one == Controls(1.0, look_left_deg=30)


@pytest.mark.parametrize(("invert", "up_deg"), [(False, 5), (True, -5)])
def test_invert_turns_the_mouse_and_the_stick_upside_down(invert, up_deg):
    hands = mapping("look", mouse={"invert": invert})
    looked = hands.map(0.1, RawInput(counts=(40, 100)))
    assert looked == Controls(look_left_deg=-2, look_up_deg=up_deg)
    assert hands.map(1 / 24, RawInput(look_stick=(1, 0))).look_up_deg == pytest.approx(up_deg)


def test_wasd_and_the_mouse_do_nothing_for_a_camera_that_only_steers():
    hands = mapping("steer")
    raw = RawInput(moves=["up", "strafe_left"], counts=(100, 100))
    assert (hands.map(0.1, raw), hands.device) == (IDLE, None)


def test_a_press_is_one_step_and_a_held_key_repeats():
    hands = mapping("adjust walk look")
    frames = [hands.map(0.01, RawInput(pressed("right", "right"), ["right"]))]
    frames += [hands.map(0.01, RawInput(held=["right"])) for _ in range(130)]
    assert [sum(one.adjust for one in part) for part in (frames[:30], frames)] == [2, 14]
    assert not any(one.look_left_deg or one.strafe for one in frames)
    assert [hands.map(0.01, RawInput(stick=(0, 1))).adjust for _ in range(2)] == [-1, 0]
