"""Dialogs in which several options are picked: rankings, and tick all that apply."""

from dataclasses import replace
from typing import Any

from camstudy.protocols.items import (
    LIMIT_RANKED,
    Choice,
    Rank,
)
from camstudy.protocols.strings import Strings
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.dialogs.base import MOVES, Dialog, is_button
from camstudy.study.stage import Answer


class ListDialog(Dialog):
    """Options of which several are picked, by number or click, or under the arrows' cursor."""

    def __init__(self, item: Choice | Rank, strings: Strings, title: str, footer: str) -> None:
        super().__init__(item, strings, title, footer)
        self.values = list(item.options)
        self.picked: list[int] = []
        self.just_moved = False
        """Whether the cursor has moved since the last pick."""
        # Each digit picks at once, so a longer list has no numbers.
        numbered = len(self.values) <= LIMIT_RANKED
        hints = tuple(str(n) if numbered else "" for n in range(1, len(self.values) + 1))
        labels = tuple(item.options.values())
        self.page = replace(self.page, options=labels, hints=hints, layout="column")

    def take(self, event: InputEvent, shown_s: float) -> Answer | None:
        cursor = self.page.selected
        if (event.kind, event.name) == ("key", "enter") and cursor is not None and self.picking():
            event = event._replace(kind="click", name=str(cursor))
        return super().take(event, shown_s)

    def edit(self, event: InputEvent) -> bool:
        cursor, key = self.page.selected, event.name if event.kind == "key" else ""
        if key in MOVES:
            moved = 0 if cursor is None else cursor + MOVES[key]
            self.page = replace(self.page, selected=moved % len(self.values))
            self.just_moved = True
            return True
        option = None
        if event.kind == "click":
            option = int(event.name)
        elif key == "backspace":
            option = self.picked[-1] if self.picked else None
        elif key == "space" or is_button(event):
            option = self.option_of(event)
        elif key and key in self.page.hints:
            option = self.page.hints.index(key)
        if option is None:
            return False
        if option in self.picked:
            self.picked.remove(option)
            self.changes += 1
        else:
            self.picked.append(option)
        self.just_moved = False
        self.redraw()
        return True

    def picking(self) -> bool:
        """Whether Enter picks the option under the cursor. If not, it confirms."""
        raise NotImplementedError

    def option_of(self, event: InputEvent) -> int | None:
        """The option that Space or a joystick's answer button picks, or takes back."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Show what has been picked."""
        raise NotImplementedError


class RankDialog(ListDialog):
    """A ranking. Picking an option gives it the next place, and picking it again takes that back.

    Enter picks the option under the cursor until all have a place.
    """

    def __init__(self, item: Rank, strings: Strings, title: str, joystick: bool) -> None:
        footer = strings.rank_joystick if joystick else strings.rank_keys
        super().__init__(item, strings, title, footer)
        self.redraw()

    def picking(self) -> bool:
        return len(self.picked) < len(self.values)

    def option_of(self, event: InputEvent) -> int | None:
        return self.picked[-1] if self.picked and is_button(event) else None

    def redraw(self) -> None:
        cursor = self.page.selected
        left = [i for i in range(len(self.values)) if i not in self.picked]
        if cursor in self.picked:
            cursor = next((i for i in left if i > cursor), left[0] if left else None)
        self.page = replace(self.page, ranked=tuple(self.picked), selected=cursor)

    def read(self) -> tuple[Any, str]:
        ranking = [self.values[i] for i in self.picked]
        whole = len(ranking) in (0, len(self.values))
        return ranking or None, "" if whole else self.strings.need_ranks


class SeveralDialog(ListDialog):
    """Tick all that apply. Enter also ticks an option that the cursor has just moved to."""

    typing = True  # Space ticks here, and must not ask for a break.

    def __init__(self, item: Choice, strings: Strings, title: str, joystick: bool) -> None:
        footer = strings.several_joystick if joystick else strings.several_keys
        super().__init__(item, strings, title, f"{strings.several} {footer}")
        self.redraw()

    def picking(self) -> bool:
        return self.just_moved and self.page.selected not in self.picked

    def option_of(self, event: InputEvent) -> int | None:
        return self.page.selected

    def redraw(self) -> None:
        self.page = replace(self.page, ticked=frozenset(self.picked))

    def read(self) -> tuple[Any, str]:
        return [self.values[i] for i in sorted(self.picked)] or None, ""
