"""What the dialogs of all questions share."""

from dataclasses import replace
from typing import Any

from camstudy.protocols.items import (
    AnyItem,
)
from camstudy.protocols.strings import Strings
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.ui.page import Page
from camstudy.study.stage import Answer

MOVES = {"left": -1, "up": -1, "right": 1, "down": 1}


def confirms(event: InputEvent) -> bool:
    """Whether an event is Enter, the trigger, or a click on the button."""
    return (event.kind, event.name) in (("key", "enter"), ("click", "button"))


def is_button(event: InputEvent) -> bool:
    """Whether an event is one of a joystick's answer buttons, which are named as digits."""
    return event.source == "joystick" and event.name.isdigit()


class Dialog:
    """One question on the screen."""

    typing = False
    """Whether keys type text here. If so, they are not treated as commands and are not logged."""

    def __init__(self, item: AnyItem, strings: Strings, title: str, footer: str) -> None:
        self.item = item
        self.strings = strings
        self.page = Page(
            title=title or item.prompt,
            text=item.prompt if title else "",
            button=strings.button,
            footer=footer if item.required else f"{strings.optional} {footer}",
        )
        self.first_s: float | None = None
        self.changes = 0
        self.settling_s = 0.0
        """Arrow keys are ignored for this long, because the participant may still be steering."""

    def take(self, event: InputEvent, shown_s: float) -> Answer | None:
        """Handle an event. Return the answer if the event confirmed one, and otherwise None."""
        if event.name in MOVES and event.t_s < shown_s + self.settling_s:
            return None
        if not confirms(event):
            if self.edit(event):
                self.page = replace(self.page, problem="")
                self.first_s = event.t_s if self.first_s is None else self.first_s
            return None
        value, problem = self.read()
        if value is None and self.item.required:
            problem = problem or self.strings.need_answer
        if problem:
            self.page = replace(self.page, problem=problem)
            return None
        rt_s = None if self.first_s is None else self.first_s - shown_s
        return Answer(value, rt_s, event.t_s - shown_s, self.changes)

    def edit(self, event: InputEvent) -> bool:
        """Apply an event to the page, and return whether this question used it."""
        raise NotImplementedError

    def read(self) -> tuple[Any, str]:
        """Return the value entered, and a message that is empty unless the value is invalid."""
        raise NotImplementedError
