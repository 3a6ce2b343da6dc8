"""An engine's view as ``Hardware``: it shows pictures of our pages, and sends raw input."""

import base64
import io
import math
import re
import time
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NoReturn

from PIL import Image

from camstudy.core.input_settings import Input
from camstudy.stimuli.input_mapping import InputEvent, RawInput
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.view import crosshair_bars
from camstudy.study.desktop.devices.joystick_mapping import past_dead_zone
from camstudy.study.desktop.devices.keys import is_text
from camstudy.study.desktop.devices.pacing import now
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.ui import marks
from camstudy.study.desktop.ui.layout import Layout
from camstudy.study.desktop.ui.overlays import Overlays
from camstudy.study.desktop.ui.page import Page
from camstudy.study.desktop.ui.typeset import Typesetter
from camstudy.study.engine import messages
from camstudy.study.engine.link import LOST, EngineLink
from camstudy.study.remote.messages import Message, Refused, Strict
from camstudy.study.session.stage import Voided

SMALLEST_PX, LARGEST_PX = 160, 2560
"""The sides of a picture. A larger view stretches it."""
_NAMED = re.compile(
    r"[0-9a-z]|f([1-9]|1[0-2])|enter|space|escape|backspace|tab|end|left|right|up|down"
)
_MOVES = {"w": "up", "s": "down", "a": "strafe_left", "d": "strafe_right"}


class EngineScreen(Hardware):
    """The clock and the lens of an engine. By itself it shows no page and gets no input."""

    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        self.flip_s = 0.0
        """When the engine last drew something."""
        self._offset_s = 0.0
        self.in_step = False
        """Whether the engine's clock has been set against ours for this trial."""

    def greet(self, hello: messages.EngineHello) -> None:
        """Take up a new connection."""
        self.period_s, self.in_step = 1 / (hello.refresh_hz or 60), False
        self._resize(hello.width_px, hello.height_px)

    def _resize(self, width_px: int | None, height_px: int | None) -> None:
        if width_px and height_px:
            self._lens = self._lens._replace(aspect=width_px / height_px)

    def flipped(self, t_s: float) -> float:
        """Note that the engine has just drawn, at its own time ``t_s``, and return ours."""
        if not self.in_step:
            self._offset_s, self.in_step = now() - t_s, True
        self.flip_s = self.time(t_s)
        return self.flip_s

    def time(self, t_s: float) -> float:
        """Put a time of the engine on our clock."""
        return t_s + self._offset_s

    def now(self) -> float:
        return now()

    def poll(self) -> list[InputEvent]:
        return []

    def wait(self, until_s: float | None = None) -> list[InputEvent]:
        time.sleep(max((until_s or 0) - now(), 0))
        return []

    def show(self, page: Page) -> float:
        return self.flip_s

    def lens(self, pictures: int = 1, raised: bool = False) -> Lens:
        return self._lens

    def _not_used(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError("an engine paces its own frames and describes itself")

    describe = next_flip_s = draw = read = _not_used


class PictureScreen(EngineScreen):
    """Paints pages for the engine to show, and turns its input into the window's events."""

    def __init__(self, link: EngineLink, lens: Lens, typesetter: Typesetter, input: Input) -> None:
        super().__init__(lens)
        self._link, self._typesetter, self._input = link, typesetter, input
        self.device = "joystick" if input.device == "joystick" else "keyboard"
        self.playing = self.captured = self._unplugged = False
        self._id, self._page = 0, Page()
        self._targets: Sequence[marks.ClickTarget] = ()
        self._grip: marks.ClickTarget | None = None
        self._events: list[InputEvent] = []
        self._voided: Voided | None = None
        self._focused, self._typing, self._drawn = True, False, False
        self._layouts = lru_cache(4)(lambda *size_px: Layout(typesetter, *size_px))
        self._layout = self._layouts(1280, 720)
        self._painted = lru_cache(8)(self._paint)
        link.on_message = self.take

    def greet(self, hello: messages.EngineHello) -> None:
        super().greet(hello)
        self._focused, self._drawn = True, False

    def _resize(self, width_px: int | None, height_px: int | None) -> None:
        super()._resize(width_px, height_px)
        if width_px and height_px:
            scale = min(1, LARGEST_PX / max(width_px, height_px))
            sides = (max(round(side * scale), SMALLEST_PX) for side in (width_px, height_px))
            self._layout = self._layouts(*sides)

    def next_id(self) -> str:
        """Return the ID for a new prompt."""
        self._id += 1
        return str(self._id)

    def show(self, page: Page) -> float:
        if (page.title, page.text) != (self._page.title, self._page.text):
            self._typing, self._grip = False, None
        self._page, self._targets = page, self._layout.page(page).targets
        if not self._link.connected:
            return self.flip_s

        def check(message: Message) -> None:
            if not isinstance(message, messages.ShownMessage):
                raise Refused("invalid", f"`{message.type}` is no reply to a `picture`")

        prompt = {"type": "picture", "id": self.next_id(), "png": self.png(page)}
        try:
            shown: Any = self._link.ask(prompt, check)
        except Voided as lost:
            self._voided = lost
            return self.flip_s
        self._drawn = True
        self._resize(shown.width_px, shown.height_px)
        return self.flipped(shown.t_s)

    def sheets(self, page: Page) -> list[Page]:
        return self._layout.sheets(page)

    def png(self, page: Page) -> str:
        """Return a picture of a page."""
        return self._painted(self._layout, self._layout.page(page).marks, marks.BACKGROUND)

    def overlay(self, labels: Sequence[str], footer: str, banner: str, crosshair: bool) -> str:
        """Return a picture that is clear but for what lies over the scene."""
        layout = self._layout
        found = Overlays(layout).fixed(tuple(labels), footer, banner).marks
        for white, wide, high in crosshair_bars(layout.height_px) if crosshair else ():
            corner = layout.width_px // 2 - wide, layout.height_px // 2 - high
            colour = marks.WHITE if white else marks.BLACK
            found += (marks.Mark(marks.Panel(2 * wide, 2 * high), *corner, colour),)
        return self._painted(layout, found, (0,) * 4)

    def _paint(self, layout: Layout, found: Iterable[marks.Mark], ground: tuple[int, ...]) -> str:
        image = Image.new("RGBA", (layout.width_px, layout.height_px), ground)
        for shape, x_px, y_px, (*colour, alpha) in found:
            mask, border_px = self._typesetter.mask(shape)
            layer = Image.new("RGBA", mask.size, (*colour, 0))
            layer.putalpha(mask.point([level * alpha // 255 for level in range(256)]))
            image.alpha_composite(layer, (x_px - border_px, y_px - border_px))
        image.save(file := io.BytesIO(), "PNG", compress_level=1)
        return base64.b64encode(file.getvalue()).decode()

    def ready(self) -> bool:
        return self._link.connected and self._focused and not self._unplugged

    def poll(self) -> list[InputEvent]:
        return self.wait(0.0)

    def wait(self, until_s: float | None = None) -> list[InputEvent]:
        until_s = math.inf if until_s is None else until_s
        while not (self.playing or self._voided):
            left_s = 0.0 if self._events else until_s - now()
            if self._link.connected and (message := self._link.receive(left_s)):
                self.take(message)
            elif not self._link.connected and self._link.connect(left_s):
                self._voided = Voided(LOST)  # So that the page is shown to the new engine.
            else:
                break
        if voided := self._voided:
            self._voided = None
            raise voided
        events, self._events = self._events, []
        return events

    def take(self, message: Strict) -> bool:
        """Note a message unless it is a reply to the open prompt, and return whether it was not."""
        if isinstance(message, messages.EngineVoid):
            if self.playing:  # At once, so that no `played` completes the trial.
                raise Voided(message.reason)
            self._voided = Voided(message.reason)
        elif isinstance(message, Message):
            return message.id != self._link.prompt_id
        elif isinstance(message, messages.KeyMessage) and self._drawn:
            self._key(message)
        elif isinstance(message, messages.PointerMessage) and self._drawn:
            self._pointer(message)
        elif isinstance(message, messages.FocusMessage) and message.has != self._focused:
            self._focused = message.has
            self._add(message.t_s, "focus_gained" if message.has else "focus_lost")
        return True

    def _add(self, t_s: float, kind: Any, name: str = "", source: str = "engine") -> None:
        self._events.append(InputEvent(self.time(t_s), kind, name, source))

    def _key(self, key: messages.KeyMessage) -> None:
        if key.joystick and self._input.device == "keyboard":
            return
        self._unplugged &= not key.joystick
        # The repeats of a key that was held on the screen before type nothing.
        self._typing |= not key.repeat
        if key.name and not key.repeat:
            name = key.name if _NAMED.fullmatch(key.name) else "other"
            self._add(key.t_s, "key", name, "joystick" if key.joystick else "engine")
        if self._typing and key.name == "backspace":
            self._add(key.t_s, "text", "\b")
        elif self._typing and key.text and is_text(key.text):
            self._add(key.t_s, "text", key.text)

    def _pointer(self, at: messages.PointerMessage) -> None:
        x_px, y_px = at.x * self._layout.width_px, at.y * self._layout.height_px
        if self.playing:
            if self.captured and not at.drag:
                self._add(at.t_s, "key", "click", "mouse")
        elif not at.drag:
            under = next((one for one in self._targets if one.holds(x_px, y_px)), None)
            self._grip = under if under and under.slides else None
            if under:
                self._add(at.t_s, "click", under.name, "mouse")
        elif self._grip and (under := marks.dragged_to(self._targets, x_px, self._grip)):
            self._grip = under
            self._add(at.t_s, "click", under.name, "drag")

    def raw_input(self, step: messages.StepMessage, presses: Sequence[InputEvent]) -> RawInput:
        """Return what the devices gave for one frame."""
        if self._input.device == "joystick" and step.stick is None:
            self._unplugged = True
            raise Voided("unplugged")
        moves = {_MOVES[name] for name in step.held if name in _MOVES}
        stick, look_stick = map(self._stick, (step.stick, step.look_stick))
        return RawInput(presses, step.held, moves, step.counts, stick or (0.0, 0.0), look_stick)

    def _stick(self, axes: tuple[float, float] | None) -> tuple[float, float] | None:
        if axes is None or self._input.device == "keyboard":
            return None
        (right, up), dead_zone = axes, self._input.dead_zone
        return past_dead_zone(up, dead_zone), past_dead_zone(-right, dead_zone)
