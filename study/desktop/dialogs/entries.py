"""Dialogs with a box to type in."""

import math
from dataclasses import replace
from typing import Any

from camstudy.protocols.factors import text_of
from camstudy.protocols.items import (
    Number,
    Text,
)
from camstudy.protocols.strings import Strings
from camstudy.protocols.variables import substitute
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.dialogs.base import Dialog, is_button
from camstudy.study.desktop.dialogs.numbers import (
    read_number,
    unambiguous,
    with_digit_key,
)
from camstudy.study.stage import Answer

_STEPS = {"down": -1, "up": 1, "left": -10, "right": 10}
_KEYBOARDS = "window", "psychtoolbox", "engine"
"""The sources of a keyboard's events. Its left and right arrows are meant for a caret."""


class TextDialog(Dialog):
    """Typed text. Enter starts a new line, unless the box is empty or Tab has left it."""

    typing = True

    def __init__(self, item: Text, strings: Strings, title: str) -> None:
        super().__init__(item, strings, title, strings.text_keys)
        self.limit = item.max_length
        self.page = replace(self.page, entry="")

    def take(self, event: InputEvent, shown_s: float) -> Answer | None:
        writing = self.read()[0] and not self.page.on_button and event.source != "joystick"
        if (event.kind, event.name) == ("key", "enter") and writing:
            event = event._replace(kind="text", name="\n")
        answer = super().take(event, shown_s)
        if event.kind == "text" and len(self.page.entry or "") == self.limit:
            full = substitute(self.strings.text_full, {"max": self.limit})
            self.page = replace(self.page, problem=str(full))
        return answer

    def edit(self, event: InputEvent) -> bool:
        if (event.kind, event.name) == ("key", "tab"):
            self.page = replace(self.page, on_button=not self.page.on_button)
        if event.kind == "text":
            entry = self.page.entry or ""
            entry = entry[:-1] if event.name == "\b" else entry + event.name
            self.page = replace(self.page, entry=entry[: self.limit], on_button=False)
        return event.kind == "text"

    def read(self) -> tuple[Any, str]:
        return (self.page.entry or "").strip() or None, ""


class NumberDialog(Dialog):
    """A number, typed or stepped with the arrows or the stick."""

    def __init__(self, item: Number, strings: Strings, title: str, joystick: bool) -> None:
        footer = strings.number_joystick if joystick else strings.type_keys
        super().__init__(item, strings, title, footer)
        self.whole = item.whole
        self.low, self.high = item.bounds()
        self.page = replace(self.page, entry="")
        self._before_digit: str | None = None
        """The entry before the previous event, if that was a digit key."""

    def edit(self, event: InputEvent) -> bool:
        entry, before, self._before_digit = self.page.entry or "", self._before_digit, None
        sideways = event.name in ("left", "right") and event.source in _KEYBOARDS
        if event.kind == "key" and event.name.isdigit() and not is_button(event):
            self._before_digit, entry = entry, entry + event.name
        elif (event.kind, event.name) == ("text", "\b"):
            entry = entry[:-1]
        elif event.kind == "text" and before is not None:
            entry = with_digit_key(before, entry[-1], event.name, self.low < 0)
        elif event.kind == "text":
            entry += event.name
        elif event.kind == "key" and event.name in _STEPS and not sideways:
            number = read_number(entry, self.strings)[0]
            moved = 0.0 if number is None else round(number + _STEPS[event.name], 9)
            entry = unambiguous(text_of(min(max(moved, self.low), self.high)))
        else:
            return False
        self.page = replace(self.page, entry=entry[:15])
        return True

    def read(self) -> tuple[Any, str]:
        number, problem = read_number(self.page.entry or "", self.strings, self.low, self.high)
        if number is None:
            return None, problem
        if number == math.floor(number):
            return int(number), ""
        return number, self.strings.need_whole if self.whole else ""
