"""One table of presses, run against the window's dialogs and against the page in Chromium."""

import time
from pathlib import Path

import pytest
from pydantic import TypeAdapter
from ruamel.yaml import YAML

from camstudy.protocols.items import ChoiceOrTie, Item, Slider
from camstudy.protocols.strings import Strings
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.devices.keys import key_name
from camstudy.study.desktop.dialogs import dialog_for
from camstudy.study.remote.messages import value_of
from support.question_page import ask, question_page

GAP_S, PAUSE_S = 0.05, 2
NAMED = {
    "Enter": ("Enter", 13, 0xFF0D),
    "Backspace": ("Backspace", 8, 0xFF08),
    "Tab": ("Tab", 9, 0xFF09),
    "Space": (" ", 32, 0x20),
    "Shift": ("Shift", 16, 0xFFE1),
    "End": ("End", 35, 0xFF57),
    "Left": ("ArrowLeft", 37, 0xFF51),
    "Up": ("ArrowUp", 38, 0xFF52),
    "Right": ("ArrowRight", 39, 0xFF53),
    "Down": ("ArrowDown", 40, 0xFF54),
}
"""Each named key's value in a browser, its virtual-key code, and its X11 symbol."""
NAMED |= {"ArrowDown": NAMED["Down"], "Shift+Enter": NAMED["Enter"]}
SCAN_CODES = {f"Digit{n % 10}": 1 + n for n in range(1, 11)} | {"Numpad1": 79, "Numpad2": 80}
PAD_BUTTONS = {"enter": 0, "1": 2, "2": 1}


def _cases():
    for entry in YAML(typ="safe").load(Path(__file__).parents[2] / "key-sequences.yaml"):
        fields = {"id": "a", "prompt": "Asked"} | entry["question"]
        kind = ChoiceOrTie if entry.get("tie") else Item
        item = TypeAdapter(kind).validate_python(fields)
        for presses, outcome, *changes in entry["rows"]:
            yield pytest.param(item, presses, outcome, changes, id=f"{item.type}: {presses}")


table = pytest.mark.parametrize(("item", "presses", "outcome", "changes"), list(_cases()))


def timed(presses):
    """Each press with its time, as (seconds, device, what)."""
    t_s = 0
    for press in presses.split():
        t_s += PAUSE_S if press == "pause" else GAP_S
        if press != "pause":
            yield t_s, *(press.split(":") if ":" in press else ("key", press))


def key_of(press):
    """A key's value in a browser, its position, its virtual-key code and its X11 symbol."""
    name, _, position = press.partition("@")
    if name in NAMED:
        return NAMED[name][0], position or name, *NAMED[name][1:]
    return name, position or (f"Digit{name}" if name.isdigit() else ""), 0, ord(name)


def check(value, changed, problem, outcome, changes):
    """`problem` is None once the question has been answered."""
    if isinstance(outcome, dict):
        assert problem is not None and outcome["asks"] in problem
    else:
        assert (problem, value, changed) == (None, outcome, changes[0] if changes else 0)


def window_events(dialog, presses):
    """The events that the window makes of each press: its key, and then what that typed."""
    for t_s, device, what in timed(presses):
        if device == "pad":
            yield InputEvent(t_s, "key", what, "joystick")
        elif device == "click":
            page = dialog.page
            shown = page.hints if page.layout == "scale" else page.options or page.track.numbers
            yield InputEvent(t_s, "click", str(shown.index(what)), "mouse")
        else:
            key, position, _, symbol = key_of(what)
            if name := key_name(symbol, SCAN_CODES.get(position, 0)):
                yield InputEvent(t_s, "key", name, "window")
            if len(key) == 1 or key == "Backspace":
                yield InputEvent(t_s, "text", key if len(key) == 1 else "\b", "window")


@table
def test_in_the_window(item, presses, outcome, changes):
    dialog = dialog_for(item, Strings())
    *earlier, answer = [dialog.take(event, 0) for event in window_events(dialog, presses)]
    assert not any(earlier)
    if answer:
        check(answer.value, answer.changes, None, outcome, changes)
    else:
        check(None, None, dialog.page.problem, outcome, changes)


@pytest.fixture(scope="module")
def page(browser):
    with question_page(browser) as page:
        page.devtools = page.context.new_cdp_session(page)
        yield page


def press_key(page, press, time_s):
    """A key of any layout, stamped with a time of our own, so that a busy machine adds no pause."""
    key, position, code, _ = key_of(press)
    event = {"key": key, "code": position, "windowsVirtualKeyCode": code, "timestamp": time_s}
    event["modifiers"] = 8 if press.startswith("Shift") or key == "%" else 0
    text = "\r" if key == "Enter" else key if len(key) == 1 else ""
    page.devtools.send("Input.dispatchKeyEvent", event | {"type": "keyDown", "text": text})
    page.devtools.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})


def click(page, item, what):
    if isinstance(item, Slider):
        box = page.locator(".track").bounding_box()
        share = (float(what) - item.min) / (item.max - item.min)
        page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    else:
        page.locator(".options").get_by_text(what, exact=True).click()


@table
def test_in_the_page(page, item, presses, outcome, changes):
    ask(page, item)
    began_s = time.time()
    for t_s, device, what in timed(presses):
        assert page.evaluate("answer") is None
        if device == "pad":
            page.evaluate("move => use([move])", PAD_BUTTONS.get(what, what))
        elif device == "click":
            click(page, item, what)
        else:
            press_key(page, what, began_s + t_s)
    if answer := page.evaluate("answer"):
        check(value_of(item, answer["value"]), answer["changes"], None, outcome, changes)
    else:
        check(None, None, page.locator(".problem").inner_text(), outcome, changes)
