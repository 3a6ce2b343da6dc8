"""Dialogs in which one value is selected: choices, scales and sliders."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from camstudy.protocols.factors import text_of
from camstudy.protocols.items import (
    TIE,
    AnyItem,
    Choice,
    ChoiceOrTie,
    Likert,
    Slider,
)
from camstudy.protocols.strings import Strings
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.dialogs.base import MOVES, Dialog, confirms, is_button
from camstudy.study.desktop.dialogs.numbers import (
    TypedNumber,
    plain,
    read_number,
)
from camstudy.study.desktop.ui.page import Page, Track
from camstudy.study.stage import Answer

ROW_LETTERS = 60
"""Options stand side by side while there are few, and their labels are this short together."""


class SelectionDialog(Dialog):
    """One value of a row, chosen by its number, the arrows or the mouse. Backspace clears it."""

    def __init__(
        self, item: AnyItem, strings: Strings, title: str, footer: str, values: Sequence[Any]
    ) -> None:
        super().__init__(item, strings, title, footer)
        self.values = list(values)
        self.signed = isinstance(item, Likert | Slider) and item.bounds()[0] < 0
        self.typed = TypedNumber()
        self._before_number: tuple[int | None, int] = None, 0
        """The selection and the count of changes that a typed number replaces."""
        self._last_key: InputEvent | None = None
        """The previous event, if it was a key, whose text may follow."""
        self._before_key: tuple[Page, int, TypedNumber, tuple[int | None, int]]
        """What to go back to if that key turns out to have typed something else."""

    def take(self, event: InputEvent, shown_s: float) -> Answer | None:
        answer = super().take(event, shown_s)
        if confirms(event):
            self.typed, self._last_key = TypedNumber(), None
        return answer

    def edit(self, event: InputEvent) -> bool:
        key, self._last_key = self._last_key, event if event.kind == "key" else None
        if event.kind == "text" and key:
            return self._retype(key, plain(event.name))
        if event.kind == "text":  # A digit that comes with no key is a held key's repeat.
            return event.name in tuple("-.,") and self._type(event.name, event)
        self._before_key = self.page, self.changes, self.typed, self._before_number
        if event.kind == "key" and event.name.isdigit():
            return self._type(event.name, event)
        if event.kind == "click":
            self.click(int(event.name), event)
        elif event.name == "backspace":
            self.select(None)
        elif (place := self.moved(event.name)) is not None:
            self.select(min(max(place, 0), len(self.values) - 1))
        else:
            return False
        self.typed = TypedNumber()
        return True

    def _retype(self, key: InputEvent, letter: str) -> bool:
        """Take a key for what it typed, if that is part of a number.

        AZERTY's 6 types `-`. It is a minus only where an answer can be negative.
        """
        if letter == key.name or letter not in tuple("0123456789-.,"):
            return False
        if key.name.isdigit() and letter == "-" and not self.signed:
            return False
        self.page, self.changes, self.typed, self._before_number = self._before_key
        return self._type(letter, key)

    def _type(self, letter: str, key: InputEvent) -> bool:
        goes_on = self.typed.goes_on(letter, key.t_s, self.may_become)
        if not goes_on:
            self._before_number = self.page.selected, self.changes
        self.typed = TypedNumber(self.typed.text + letter if goes_on else letter, key.t_s)
        place = self.place_of(self.typed.text)
        if place is None and not goes_on and self.ignores(letter):
            return False
        before, changes = self._before_number
        self.changes = changes + (before is not None and place != before)
        self.page = replace(self.page, selected=place)
        return True

    def select(self, place: int | None) -> None:
        """Move the selection, and count that as a change if there was one before."""
        self.changes += self.page.selected not in (None, place)
        self.page = replace(self.page, selected=place)

    def click(self, place: int, event: InputEvent) -> None:
        """Handle a click on a place."""
        raise NotImplementedError

    def moved(self, key: str) -> int | None:
        """The place that a key moves the selection to, or None if it is no such key."""
        raise NotImplementedError

    def place_of(self, typed: str) -> int | None:
        """The place that a typed number stands for, if any."""
        raise NotImplementedError

    def may_become(self, typed: str) -> bool:
        """Whether digits that follow each other closely are one number."""
        return True

    def ignores(self, letter: str) -> bool:
        """Whether a first key that names no place leaves the selection as it is."""
        return not letter.isdigit()

    def read(self) -> tuple[Any, str]:
        if self.page.selected is not None:
            return self.values[self.page.selected], ""
        return None, self.strings.need_answer if self.typed.text else ""


class OptionDialog(SelectionDialog):
    """A choice or a rating scale. A second click takes an optional answer back."""

    def __init__(self, item: Choice | Likert, strings: Strings, title: str, joystick: bool) -> None:
        if isinstance(item, Likert):
            values: list[Any] = item.values()
            labels, numbers = item.point_labels(), item.values()
        else:
            values, labels = list(item.options), list(item.options.values())
            numbers = list(range(1, len(labels) + 1))
        footer = strings.pair_joystick if len(labels) == 2 else strings.choose_joystick
        super().__init__(item, strings, title, footer if joystick else strings.choose_keys, values)
        short = len(labels) <= 4 and sum(map(len, labels)) <= ROW_LETTERS
        self.page = replace(
            self.page,
            options=tuple(labels),
            hints=tuple(map(str, numbers)),
            layout="scale" if isinstance(item, Likert) else "row" if short else "column",
        )

    def click(self, place: int, event: InputEvent) -> None:
        self.select(None if place == self.page.selected and not self.item.required else place)

    def moved(self, key: str) -> int | None:
        if key not in MOVES:
            return None
        if self.page.selected is not None:
            return self.page.selected + MOVES[key]
        if self.page.layout == "column":
            return 0
        # Start from the middle, so that neither end is nearer.
        return (len(self.values) - (MOVES[key] < 0)) // 2

    def place_of(self, typed: str) -> int | None:
        number = typed.rstrip(".,")
        return self.page.hints.index(number) if number in self.page.hints else None

    def may_become(self, typed: str) -> bool:
        return any(hint.startswith(typed) for hint in self.page.hints)

    def ignores(self, letter: str) -> bool:
        return True


class TieDialog(OptionDialog):
    """A pair with a tie between its members. Their keys stay 1 and 2, and that of the tie is 0."""

    def __init__(self, item: ChoiceOrTie, strings: Strings, title: str, joystick: bool) -> None:
        super().__init__(item, strings, title, joystick)
        self.values.insert(1, self.values.pop(self.values.index(TIE)))
        labels = tuple(item.options[value] for value in self.values)
        self.page = replace(self.page, options=labels, hints=("1", "0", "2"), layout="row")

    def moved(self, key: str) -> int | None:
        if key in MOVES and self.page.selected is None:
            return {"left": 0, "right": 2}.get(key, 1)
        return super().moved(key)


class SliderDialog(SelectionDialog):
    """A slider. A typed number sets it to the nearest step."""

    def __init__(self, item: Slider, strings: Strings, title: str, joystick: bool) -> None:
        footer = strings.slider_joystick if joystick else strings.slider_keys
        super().__init__(item, strings, title, footer, item.values())
        self.step, self.bounds = item.step, item.bounds()
        numbers = tuple(map(text_of, self.values))
        self.page = replace(self.page, track=Track(numbers, tuple(item.labels)))

    def edit(self, event: InputEvent) -> bool:
        return not is_button(event) and super().edit(event)

    def click(self, place: int, event: InputEvent) -> None:
        if event.source == "drag":
            self.page = replace(self.page, selected=place)
        else:
            self.select(place)

    def moved(self, key: str) -> int | None:
        now, last = self.page.selected, len(self.values) - 1
        stride = max((last + 5) // 10, 1)
        if (move := {"left": -1, "right": 1, "down": -stride, "up": stride}.get(key)) is None:
            return None
        # Start from the middle, so that neither end is nearer.
        return (last + (move > 0)) // 2 if now is None else now + move

    def place_of(self, typed: str) -> int | None:
        if (number := read_number(typed, self.strings, *self.bounds)[0]) is None:
            return None
        return math.floor((number - self.bounds[0]) / self.step + 0.5 + 1e-9)

    def read(self) -> tuple[Any, str]:
        if self.page.selected is None:
            return read_number(self.typed.text, self.strings, *self.bounds)
        return super().read()
