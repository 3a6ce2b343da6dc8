"""The guided calibration of a joystick. Its screens are for the experimenter."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, TypeVar

from camstudy.core.errors import UserError
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.devices.joystick import Joystick
from camstudy.study.desktop.devices.joystick_mapping import (
    HAT_BITS,
    Axis,
    Calibration,
    Readings,
    Source,
    Switch,
)
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.ui.page import Page

if TYPE_CHECKING:
    from camstudy.study.desktop.devices.sdl import Device

T = TypeVar("T")
Steps = Generator[str, tuple[float, Readings], T]
"""A generator that yields prompts, is sent the time and the readings, and returns a result."""

STILL_S = 1.5
TREMOR = 0.04
MOVED, BACK = 0.5, 0.2
BUTTONS = {
    "enter": "Press the trigger, or the button that should confirm an answer.",
    "1": "Press the button for the first answer, 1.",
    "2": "Press the button for the second answer, 2.",
    "space": "Press the button that should stand for the space bar.",
}
TITLE = "Joystick calibration"


def guide() -> Steps[Calibration]:
    """Prompt for each axis and button in turn, and build a calibration from the readings."""
    rest = yield from _rest()
    free = {source for source in rest if source[0] != "hat"}
    if sum(kind == "axis" for kind, _ in free) < 2 or len(free) < 5:
        raise UserError(
            "this device has too few controls",
            remedy="Use one with a stick and at least three buttons.",
        )
    forward = yield from _axis(rest, free, "forward", "back")
    turn = yield from _axis(rest, free, "left", "right")
    switches = []
    for key, prompt in BUTTONS.items():
        if key != "space" or any(kind == "button" for kind, _ in free):
            (kind, number), pressed = yield from _stroke(prompt, rest, free)
            free.remove((kind, number))
            at_rest = rest[kind, number]
            switches.append(
                Switch(key=key, kind=kind, number=number, rest=at_rest, pressed=pressed)
            )
    if ("hat", 0) in rest:
        switches += [Switch(key=k, kind="hat", number=0, pressed=b) for k, b in HAT_BITS.items()]
    return Calibration(origin="calibrated", forward=forward, turn=turn, switches=tuple(switches))


def _rest() -> Steps[dict[Source, float]]:
    prompt = "Let go of the stick and of every button."
    since_s, readings = yield prompt
    rest, t_s = dict(readings), since_s
    while t_s - since_s < STILL_S:
        t_s, readings = yield prompt
        if any(abs(readings[source] - rest[source]) > TREMOR for source in rest):
            rest, since_s = dict(readings), t_s
    return rest


def _axis(rest: Readings, free: set[Source], there: str, back: str) -> Steps[Axis]:
    prompt = "Push the stick all the way {}, then let it return to the middle."
    axes = {source for source in free if source[0] == "axis"}
    source, most = yield from _stroke(prompt.format(there), rest, axes)
    least = most
    while (least - rest[source]) * (most - rest[source]) > 0:
        _, least = yield from _stroke(prompt.format(back), rest, {source})
    free.remove(source)
    return Axis(number=source[1], rest=rest[source], most=most, least=least)


def _stroke(prompt: str, rest: Readings, among: set[Source]) -> Steps[tuple[Source, float]]:
    """Wait for a control to move and return. Give that control and its furthest reading."""
    furthest = dict.fromkeys(sorted(among), 0.0)
    while True:
        _, readings = yield prompt
        for source in among:
            furthest[source] = max(furthest[source], readings[source] - rest[source], key=abs)
        source = max(furthest, key=lambda source: abs(furthest[source]))
        moved = furthest[source]
        if abs(moved) > MOVED and (readings[source] - rest[source]) / moved < BACK:
            return source, rest[source] + moved


def calibrate(hardware: Hardware, joystick: Joystick, device: Device) -> Calibration | None:
    """Run the calibration screens and a try-out. Return None if the experimenter cancels."""
    while True:
        joystick.use(device, None)
        steps, shown = guide(), ""
        prompt = next(steps)
        try:
            while True:
                if prompt != shown:
                    footer = f"{device.name}  ·  Escape cancels"
                    hardware.show(Page(title=TITLE, text=(shown := prompt), footer=footer))
                if _cancelled(hardware.wait(hardware.now() + 0.005), joystick, device):
                    return None
                device.read()
                prompt = steps.send((hardware.now(), device.readings))
        except StopIteration as done:
            calibration: Calibration = done.value
        joystick.use(device, calibration)
        if (verdict := _try_out(hardware, joystick, device)) != "again":
            return calibration if verdict == "keep" else None


def _try_out(hardware: Hardware, joystick: Joystick, device: Device) -> str:
    last, shown = "none yet", None
    while True:
        forward, left = joystick.stick()
        text = f"Try the stick and the buttons.\n\nForward {forward:+.0%}, left {left:+.0%}"
        page = Page(
            title=TITLE,
            text=f"{text}\n\nLast key: {last}",
            footer="The trigger or Enter keeps this  ·  R starts again  ·  Escape cancels",
        )
        if page != shown:
            hardware.show(shown := page)
        events = hardware.wait(hardware.now() + 0.05)
        if _cancelled(events, joystick, device):
            return "cancel"
        for event in events:
            if event.kind == "key" and event.name in ("enter", "r"):
                return "keep" if event.name == "enter" else "again"
            if event.kind == "key" and event.source == "joystick":
                last = event.name


def _cancelled(events: list[InputEvent], joystick: Joystick, device: Device) -> bool:
    if not joystick.attached or joystick.device is not device:
        raise UserError(
            f"{device.name} was unplugged during its calibration",
            remedy="Plug it in firmly, and start again.",
        )
    return any(e.kind == "close" or (e.kind, e.name) == ("key", "escape") for e in events)
