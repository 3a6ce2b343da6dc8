"""Real hardware: a window, a keyboard, a mouse and an optional joystick."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from contextvars import copy_context
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from camstudy.core.errors import UserError, raise_all
from camstudy.core.input_settings import Input
from camstudy.protocols.settings import Display
from camstudy.stimuli.input_mapping import InputEvent, RawInput
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.study.desktop.devices import joystick_mapping
from camstudy.study.desktop.devices.joystick import RAW_COLUMNS, Joystick
from camstudy.study.desktop.devices.key_queue import KeyQueue
from camstudy.study.desktop.devices.pacing import (
    POLL_S,
    FlipPredictor,
    Refresh,
    measure_refresh,
    now,
)
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.ui.fonts import Fonts
from camstudy.study.desktop.ui.page import Overlay, Page
from camstudy.study.desktop.window.calibration import calibrate
from camstudy.study.desktop.window.events import WindowEvents
from camstudy.study.desktop.window.screen import Screen, need_display, open_screen

if TYPE_CHECKING:
    from camstudy.study.desktop.devices.sdl import Device
    from camstudy.study.desktop.devices.sound_player import RumblePlayer, SoundPlayer
    from camstudy.study.desktop.window.canvas import Canvas

PATIENCE_S = 0.3
"""How long a screen stays empty while a trial loads. It leaves time to upload within 0.5 s."""


@contextmanager
def _quick_switching() -> Iterator[None]:
    """Keep a busy thread from holding up each of the many OpenGL calls that draw a page."""
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(usual_s)


class WindowHardware(Hardware):
    """The hardware of a session with a person. Make one with ``open_hardware``."""

    sound: SoundPlayer | None = None
    rumble: RumblePlayer | None = None

    def __init__(
        self,
        screen: Screen,
        refresh: Refresh,
        canvas: Canvas,
        queue: KeyQueue,
        joystick: Joystick | None,
        settings: Input,
    ) -> None:
        self._settings, self._needs_joystick = settings, settings.device == "joystick"
        self.screen, self.refresh, self.joystick = screen, refresh, joystick
        self._canvas, self._queue = canvas, queue
        self.period_s = refresh.period_s
        self.raw_columns = RAW_COLUMNS if joystick else {}
        self.device = "joystick" if self._pad() else "keyboard"
        self._beat = FlipPredictor(refresh)
        self._window_events = WindowEvents(screen.handle, queue, canvas.size_px)
        self.mouse = self._window_events.mouse
        self._events: list[InputEvent] = []
        self._page: Page | None = None
        self._raw: Sequence[float] = ()
        """The raw axes behind the latest controls, kept because the stick moves before logging."""
        self._pump()
        self._window_events.events.clear()

    def keys_have_times(self) -> bool:
        """Whether the latest key event came with a time stamp from the system."""
        return self._window_events.own_times

    def describe(self) -> dict[str, Any]:
        return {
            **self._canvas.describe(),
            "windowed": not self.screen.handle.fullscreen,
            "refresh_hz": round(1 / self.period_s, 3),
            "vsync": self.refresh.vsync,
            "keyboard": "psychtoolbox or window" if self._queue.opened else "window",
            "mouse": {**self._settings.mouse.model_dump(), "accelerated": self.mouse.accelerated},
            "joystick": self.joystick.describe() if self.joystick else None,
            **({"sound": self.sound.speaker.describe()} if self.sound else {}),
        }

    def now(self) -> float:
        return now()

    def poll(self) -> list[InputEvent]:
        self._pump()
        events = sorted([*self._window_events.events, *self._events], key=attrgetter("t_s"))
        self._window_events.events.clear()
        self._events.clear()
        return events

    def wait(self, until_s: float | None = None) -> list[InputEvent]:
        while not (events := self.poll()) and (until_s is None or now() < until_s):
            if self._window_events.exposed and self._page is not None:
                self._window_events.exposed = False
                self._canvas.draw_page(self._page)
                self._flip()
            time.sleep(POLL_S)
        return events

    def show(self, page: Page) -> float:
        self.mouse.capture(False)
        if self.sound:
            self.sound.stop()
        if self.rumble and (pad := self._pad()):
            self.rumble.stop(pad, now())
        before, self._page = self._page, page
        block = self._canvas.draw_page(page)
        flip_s = self._flip()
        self._window_events.targets = block.targets
        if before is None or (before.title, before.text) != (page.title, page.text):
            self._window_events.new_screen()
        if not block.targets:
            self._window_events.show_pointer(False)
        if self.joystick:
            self.joystick.arrows = True
        return flip_s

    def sheets(self, page: Page) -> list[Page]:
        return self._canvas.layout.sheets(page)

    def lens(self, pictures: int = 1, raised: bool = False) -> Lens:
        return self._canvas.lens(pictures, raised)

    def load(self, shown: Sequence[Presentation], notice: Page, since_s: float) -> None:
        # OpenGL belongs to this thread, so it stays free to draw while another builds.
        with ThreadPoolExecutor(1) as pool, _quick_switching():
            building = pool.submit(copy_context().run, self._build, shown)
            while True:
                done = wait([building], timeout=0.02).done
                if self._page is not notice and now() - since_s > PATIENCE_S:
                    self.show(notice)
                if done:
                    return building.result()
                self._pump()

    def _build(self, shown: Sequence[Presentation]) -> None:
        self._canvas.build(shown)
        if self.sound:
            self.sound.load(shown)

    def prepare(
        self, shown: Sequence[Presentation], overlays: Iterable[Overlay], pages: Iterable[Page]
    ) -> None:
        self._canvas.prepare(shown, overlays, pages)
        if self.sound:
            self.sound.load(shown)

    def begin_motion(self, shown: Sequence[Presentation]) -> None:
        self._pump()
        self._window_events.moves()
        self.mouse.capture(any("look" in one.uses for one in shown))
        self._page = None
        self._window_events.targets = ()
        self._window_events.show_pointer(False)
        if self.joystick:
            self.joystick.arrows = False
            self._raw = self.joystick.raw()

    def next_flip_s(self) -> float:
        return self._beat.next_s(now())

    def draw(self, shown: Sequence[Presentation], overlay: Overlay) -> float:
        self._page = None
        if self.sound:
            self.sound.frame(self.next_flip_s())
        self._window_events.targets = self._canvas.draw_frame(shown, overlay)
        if self.joystick and self._window_events.targets:
            self.joystick.arrows = True
        flip_s = self._flip()
        if self.rumble and (pad := self._pad()):
            self.rumble.frame(pad, shown, flip_s)
        return flip_s

    def _pad(self) -> Device | None:
        return self.joystick.device if self.joystick and self.joystick.attached else None

    def sound_record(self, shown: Presentation) -> dict[str, Any] | None:
        log = self.sound.logs.get(shown) if self.sound else None
        return log.as_data() if log else None

    def read(self, dt_s: float, presses: Sequence[InputEvent]) -> RawInput:
        stick, second = (0.0, 0.0), None
        if self.joystick:
            second = self.joystick.look_stick()
            stick, self._raw = self.joystick.stick(), self.joystick.raw()
        held, moves = list(self._window_events.held.values()), self._window_events.moves()
        return RawInput(presses, held, moves, self.mouse.take(), stick, second)

    def raw(self) -> Sequence[float]:
        return self._raw

    def ready(self) -> bool:
        return self._window_events.focused and (self._pad() is not None or not self._needs_joystick)

    def _pump(self) -> None:
        self._window_events.pump()
        if not self.mouse.captured:
            self.mouse.take()  # Otherwise a long questionnaire piles its motion up.
        for event in self.joystick.pump() if self.joystick else ():
            if event.kind == "unplugged" and not self._needs_joystick:
                in_use, self.device = self.device == "joystick", "keyboard"
                if not in_use:
                    continue
            self._events.append(event)

    def _flip(self) -> float:
        if not self.refresh.vsync:
            self._canvas.painter.finish()
        self._pump()
        asked_s = now()
        if not self.refresh.vsync:
            due_s = self._beat.next_s(asked_s)
            while (left_s := due_s - now()) > 0:
                time.sleep(min(POLL_S, left_s))
                self._pump()
        self.screen.swap()
        flip_s = now()
        self._beat.flipped(asked_s, flip_s)
        return flip_s


def find_joystick(stack: ExitStack, settings: Input, wanted: str | None) -> Joystick | None:
    """Return the joystick for these settings, not yet calibrated, or None if none is used."""
    if settings.device == "keyboard":
        return None
    from camstudy.study.desktop.devices.sdl import open_hub

    hub = stack.enter_context(open_hub())
    if device := hub.choose(wanted):
        joystick = Joystick(hub, settings.dead_zone)
        joystick.use(device, None)
        return joystick
    if settings.device == "joystick":
        raise UserError(
            "a joystick is needed, and none is attached",
            remedy="Plug one in. A protocol with `input: {device: either}` allows the arrow keys.",
        )
    return None


def _open_sound_and_rumble(
    stack: ExitStack, sound: bool, rumbling: Joystick | None
) -> tuple[SoundPlayer | None, RumblePlayer | None]:
    """Open the sound device and check the pad's motors, each only if the study needs it."""
    if not (sound or rumbling):
        return None, None
    from camstudy.study.desktop.devices.sound_player import RumblePlayer, SoundPlayer, need_motors
    from camstudy.study.desktop.devices.speaker import Speaker

    if rumbling and rumbling.device:
        need_motors(rumbling.device)
    player = SoundPlayer(stack.enter_context(closing(Speaker()))) if sound else None
    return player, RumblePlayer() if rumbling else None


@contextmanager
def open_hardware(
    display: Display,
    input: Input,
    texts: Iterable[str],
    *,
    windowed: bool,
    screen: int = 0,
    joystick: str | None = None,
    quality: str | None = None,
    recalibrate: bool = False,
    sound: bool = False,
    rumble: bool = False,
) -> Iterator[WindowHardware]:
    """Check the display, fonts and devices, then open the window. Screens count from 0.

    ``joystick`` is a device's number, identity or part of its name. One that has no calibration and
    no standard mapping is calibrated first.
    """
    need_display()
    fonts = Fonts(display.font)
    raise_all(fonts.problems(texts))
    with ExitStack() as stack:
        stick = find_joystick(stack, input, joystick)
        if stick and stick.device and not recalibrate:
            stick.use(stick.device, stick.device.calibration())
        players = _open_sound_and_rumble(stack, sound, stick if rumble else None)
        window = stack.enter_context(open_screen(windowed=windowed, number=screen))
        # OpenGL can be loaded only now that there is a display.
        from camstudy.study.desktop.window.canvas import Canvas

        refresh = measure_refresh(window.swap)
        settings = quality or display.quality, display.fov(), display.photodiode
        canvas = stack.enter_context(closing(Canvas(window.size_px(), fonts, *settings)))
        queue = stack.enter_context(closing(KeyQueue()))
        hardware = WindowHardware(window, refresh, canvas, queue, stick, input)
        hardware.sound, hardware.rumble = players
        stack.callback(hardware.mouse.close)
        if stick and (device := stick.device) and not stick.calibration:
            if calibration := calibrate(hardware, stick, device):
                joystick_mapping.save(device.identity, calibration)
            elif input.device == "joystick":
                raise UserError(
                    f"the calibration of {device.name} was cancelled",
                    remedy="Run `camstudy calibrate`, and follow it to its end.",
                )
            else:
                hardware.joystick, hardware.raw_columns, hardware.device = None, {}, "keyboard"
        yield hardware
