"""The event loop for still pages, and the keys that work on every screen."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from camstudy.protocols.format import Definition
from camstudy.protocols.items import AnyItem, Choice
from camstudy.protocols.variables import substitute
from camstudy.stimuli.input_mapping import InputEvent
from camstudy.study.desktop.dialogs import Dialog, confirms, dialog_for
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.looping import Looping
from camstudy.study.desktop.ui.page import Page
from camstudy.study.session.stage import Stopped, Voided
from camstudy.study.stage import Answer

GO_ON = "go on"
"""The cue for a screen that only needs Enter."""


class PageLoop:
    """Shows pages and reads input. A press made before a page appears does not act on that page."""

    def __init__(self, hardware: Hardware, definition: Definition) -> None:
        self.hardware = hardware
        self.strings = definition.text
        self.stop_key = definition.safety.stop_key
        self.banner = ""
        self.progress: float | None = None
        self.keys: list[InputEvent] = []
        """The key presses since this list was last cleared, except those typed into a text box."""
        self.typing = False
        self.moving = False
        """Whether a presentation is under way, from its fixation cross to its last frame."""
        self.rest_asked: Callable[[], bool] = lambda: False
        """Whether the participant has asked for a break after this trial."""
        self.looping: Looping | None = None
        """The pictures that play on above the trial's choices and rankings."""
        self._under_pictures = False
        self._inbox: deque[InputEvent] = deque()

    def with_common_fields(self, page: Page) -> Page:
        """Return the page with the banner and the progress bar added."""
        if page.title or page.text:
            progress = None if page.fixation else self.progress
            banner = self.strings.break_asked if page.asks and self.rest_asked() else self.banner
            return replace(page, banner=banner, progress=progress)
        return page

    def show(self, page: Page) -> float:
        """Show a page, and return the time of its flip."""
        self._under_pictures = page.under_pictures
        if self.looping and page.under_pictures:
            return self.looping.show(self.with_common_fields(page))
        return self.hardware.show(self.with_common_fields(page))

    def dialog(self, item: AnyItem, title: str = "") -> Dialog:
        """Make an item's dialog, with instructions for the input device that is in use."""
        return dialog_for(item, self.strings, title, self.hardware.device == "joystick")

    def notice(self, event: InputEvent) -> None:
        """Log a key press. Raise ``Stopped`` or ``Voided`` if the event interrupts the session."""
        if event.kind == "key":
            if not self.typing:
                self.keys.append(event)
            if event.name == self.stop_key and (self.moving or self._loops()):
                raise Stopped("stop_key")
            if self.typing and event.name == "tab":
                return  # It leaves a text box, even where it is the stop key.
            # On a still page people press End out of habit, so there it asks first.
            if event.name in ("escape", self.stop_key):
                raise Voided("escape")
        elif event.kind == "close":
            raise Stopped("closed")
        elif event.kind in ("focus_lost", "unplugged"):
            raise Voided(event.kind)

    def _loops(self) -> bool:
        return self.looping is not None and self._under_pictures

    def drain(self) -> list[InputEvent]:
        """Return all pending events, without waiting."""
        self._inbox += self.hardware.poll()
        events = []
        while self._inbox:
            events.append(event := self._inbox.popleft())
            self.notice(event)
        return events

    def next(self, until_s: float | None = None) -> InputEvent | None:
        """Wait for the next event. Return None if ``until_s`` comes first."""
        while not self._inbox:
            if self.looping and self._under_pictures:
                self._inbox += self.looping.wait()
            else:
                self._inbox += self.hardware.wait(until_s)
            if not self._inbox and until_s is not None and self.hardware.now() >= until_s:
                return None
        event = self._inbox.popleft()
        self.notice(event)
        return event

    def idle(self, until_s: float) -> None:
        """Keep the page on the screen until ``until_s``, logging any key presses."""
        while self.next(until_s):
            pass

    def answer(self, dialog: Dialog, shown_s: float, timed: bool = False) -> Answer:
        """Pass events to a dialog that is on the screen, until its answer is confirmed.

        An interruption raises ``Voided`` if ``timed``. Otherwise the question returns after it.
        """
        since_s, drawn = shown_s, dialog.page
        while True:
            try:
                self.typing = dialog.typing
                event = self.next()
                if event and event.t_s >= since_s and (answer := dialog.take(event, shown_s)):
                    return answer
                space = event is not None and (event.kind, event.name) == ("key", "space")
                if space or (dialog.page != drawn and not self._inbox):
                    self.show(drawn := dialog.page)
            except Voided as interruption:
                if timed:
                    raise
                self.recover(interruption.reason)
                since_s = self.show(drawn := dialog.page)

    def read(self, page: Page, *, confirm_last: bool = True) -> Page:
        """Show text one screenful at a time, waiting for Enter on each, and return the last.

        If ``confirm_last`` is false, the last screenful is returned without being shown.
        """
        joystick = self.hardware.device == "joystick"
        footer = self.strings.continue_joystick if joystick else self.strings.continue_keys
        plain = Page(footer=footer, button=self.strings.button)
        whole = page if page.options else replace(plain, title=page.title, text=page.text)
        sheets = self.hardware.sheets(self.with_common_fields(whole))
        at = 0
        while at < len(sheets) - (not confirm_last):
            back = f" {self.strings.back_keys}" if at else ""
            sheet = replace(
                plain, title=sheets[at].title, text=sheets[at].text, footer=footer + back
            )
            at = max(at + self._turn(sheet), 0)
        return sheets[-1]

    def _turn(self, sheet: Page) -> int:
        shown_s = self.show(sheet)
        self.hardware.expect(GO_ON)
        while True:
            try:
                event = self.next()
            except Voided as interruption:
                self.recover(interruption.reason)
                return 0
            if event and event.t_s >= shown_s and confirms(event):
                return 1
            if event and event.t_s >= shown_s and (event.kind, event.name) == ("key", "left"):
                return -1

    def rest(self, text: str, min_s: float) -> None:
        """Show a break, which the participant cannot end before ``min_s`` seconds have passed."""
        title, until_s = self.strings.break_title, self.hardware.now() + min_s
        while (left_s := math.ceil(until_s - self.hardware.now() - 1e-6)) > 0:
            footer = str(substitute(self.strings.break_wait, {"seconds": left_s}))
            self.show(Page(title, text, footer=footer))
            try:
                self.idle(until_s - left_s + 1)
            except Voided as interruption:
                self.recover(interruption.reason)
        self.read(Page(title, text))

    def recover(self, reason: str) -> None:
        """After Escape, ask whether to stop. Otherwise wait for the focus or the joystick."""
        while reason == "escape" or not self.hardware.ready():
            try:
                if reason == "escape":
                    self._ask_to_stop()
                    reason = ""
                else:
                    self.show(Page(self.strings.paused, self._missing(reason)))
                    while not self.hardware.ready():
                        self.next(self.hardware.now() + 0.1)
            except Voided as interruption:
                # A second Escape takes the first one back.
                reason = "" if reason == interruption.reason == "escape" else interruption.reason

    def _missing(self, reason: str) -> str:
        return self.strings.unplugged if reason == "unplugged" else self.strings.focus_lost

    def _ask_to_stop(self) -> None:
        strings = self.strings
        options = {"no": strings.quit_no, "escape": strings.quit_yes}
        question = Choice.asking(strings.quit_text, options | {"stop_key": strings.quit_for_good})
        dialog = self.dialog(question, strings.quit_title)
        dialog.page = replace(dialog.page, selected=0)
        shown_s = self.show(dialog.page)
        self.hardware.expect(GO_ON)
        if (reason := self.answer(dialog, shown_s, timed=True).value) != "no":
            raise Stopped(reason)
