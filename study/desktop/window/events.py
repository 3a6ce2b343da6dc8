"""The window's events: keys, typed text, the mouse, the focus and the close button."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from camstudy.stimuli.input_mapping import EventKind, InputEvent
from camstudy.study.desktop.devices.key_queue import KeyQueue
from camstudy.study.desktop.devices.keys import (
    MAC_POSITIONS,
    MOVES_AT,
    WINDOWS_SYMBOLS,
    is_text,
    key_name,
)
from camstudy.study.desktop.devices.mouse import Mouse
from camstudy.study.desktop.devices.pacing import ORIGIN_S, now
from camstudy.study.desktop.ui.marks import ClickTarget, dragged_to

BACKSPACE = 0xFF08
_COMMAND = 1 << 6
"""The bit of macOS's Command key among pyglet's modifiers."""
DELIVERY_S = 0.02
"""How long a system may take to pass a press on to the window."""


class Stamp(NamedTuple):
    """An event's estimated time, with the earliest and latest times that it could have had."""

    t_s: float
    earliest_s: float
    latest_s: float


def arrival(looked_s: float, now_s: float) -> Stamp:
    """Estimate the time of an unstamped event: midway between the previous poll and now."""
    return Stamp((looked_s + now_s) / 2, looked_s - DELIVERY_S, now_s)


def server_stamp(server_ms: int, looked_s: float, now_s: float) -> Stamp | None:
    """Convert an X event's time to our clock. Return None if the two clocks seem to differ.

    A local X server counts the same clock as we do, in milliseconds that wrap at 32 bits.
    """
    age_s = ((ORIGIN_S + now_s) * 1000 - server_ms) % 2**32 / 1000
    if age_s > now_s - looked_s + 1:
        return None
    began_s = now_s - age_s
    return Stamp(min(began_s + 0.0005, now_s), began_s - 0.0005, began_s + 0.0015)


class WindowEvents:
    """Gathers the events of a pyglet window."""

    def __init__(self, window: Any, queue: KeyQueue, size_px: tuple[int, int]) -> None:
        self._window, self._queue, self._size_px = window, queue, size_px
        self.events: list[InputEvent] = []
        self.held: dict[int, str] = {}
        """The name of each key that is down, by its position."""
        self._tapped: set[int] = set()
        self.mouse = Mouse(window)
        self.targets: Sequence[ClickTarget] = ()
        self.focused = True
        self.exposed = False
        """Whether the window needs drawing again."""
        self.own_times = False
        """Whether the latest press had a system time stamp, which is exact without ``KeyQueue``."""
        self._looked_s = now()
        self._stamp: Stamp | None = None
        self._stale = False
        """Whether the keys now held were pressed while an earlier page was showing."""
        self._pointer = True
        self._grip: ClickTarget | None = None
        """The place on a slider that the mouse holds."""
        handlers: dict[str, Callable[..., object]] = {
            "on_text": self._text,
            "on_text_motion": self._motion,
            "on_text_motion_select": self._motion,
            "on_mouse_press": self._click,
            "on_mouse_motion": self._pointer_moved,
            "on_mouse_drag": self._dragged,
            "on_activate": lambda: self._focus(True),
            "on_deactivate": lambda: self._focus(False),
            "on_expose": lambda: setattr(self, "exposed", True),
            "on_close": lambda: self._add("close"),
        }
        if sys.platform == "linux":
            self._hook_x11()
        elif sys.platform == "win32":
            self._hook_windows()
        else:
            handlers["on_key_press"] = self._cocoa_press
            handlers["on_key_release"] = lambda *_: self.held.pop(_cocoa_position(), None)
        window.push_handlers(**{name: _final(handler) for name, handler in handlers.items()})
        self.show_pointer(False)
        window.activate()
        self._note_held()

    def pump(self) -> None:
        """Read the window's pending events into ``events``."""
        began_s = now()
        self._window.dispatch_events()
        self._looked_s = began_s

    def new_screen(self) -> None:
        """Note that a new page is showing, so that a key still held types nothing into it."""
        self._stale, self._grip = True, None

    def show_pointer(self, visible: bool) -> None:
        """Show or hide the mouse pointer. Moving it shows it, if there is something to click."""
        if visible != self._pointer:
            self._pointer = visible
            self._window.set_mouse_visible(visible)

    def moves(self) -> set[str]:
        """Return the moves of WASD whose keys are down, or have been since the last call."""
        tapped, self._tapped = self._tapped, set()
        return {move for at, move in MOVES_AT.items() if at in tapped or self.held.get(at)}

    def _pointer_moved(self, x: float, y: float, right: float, up: float, *_: object) -> None:
        self.mouse.notice(right, up)
        self.show_pointer(bool(self.targets))

    def _dragged(self, x: float, y: float, right: float, up: float, *_: object) -> None:
        self._pointer_moved(x, y, right, up)
        x_px = x * self._size_px[0] / self._window.get_size()[0]
        if self._grip and (under := dragged_to(self.targets, x_px, self._grip)):
            self._grip = under
            self._add("click", under.name, "drag")

    def _when(self) -> Stamp:
        return self._stamp or arrival(self._looked_s, now())

    def _add(self, kind: EventKind, name: str = "", source: str = "window") -> None:
        self._append(InputEvent(self._when().t_s, kind, name, source))

    def _append(self, event: InputEvent) -> None:
        """Keep keys and text in order, though their stamps come from two sources."""
        if self.events and {event.kind, self.events[-1].kind} <= {"key", "text"}:
            event = event._replace(t_s=max(event.t_s, self.events[-1].t_s))
        self.events.append(event)

    def _down(self, key: int, name: str) -> None:
        if key in self.held:
            return
        self.held[key] = name
        stamp, self.own_times = self._when(), self._stamp is not None
        queued_s = self._queue.take(stamp.earliest_s, stamp.latest_s)
        if name and self.focused:
            self._stale = False
            self._tapped.add(key)
            t_s, source = (stamp.t_s, "window") if queued_s is None else (queued_s, "psychtoolbox")
            self._append(InputEvent(t_s, "key", name, source))

    def _typing(self) -> bool:
        return self.focused and not (self._stale and self.held)

    def _text(self, text: str) -> None:
        if self._typing() and is_text(text):
            self._add("text", text)

    def _motion(self, motion: int) -> None:
        if self._typing() and motion == BACKSPACE:
            self._add("text", "\b")

    def _click(self, x: float, y: float, button: int, modifiers: int) -> None:
        if not self.focused:
            self._window.activate()
            return
        if self.mouse.captured and button == 1:
            self._add("key", "click", "mouse")
            return
        width, height = self._window.get_size()
        point = x * self._size_px[0] / width, (height - y) * self._size_px[1] / height
        self._grip = None
        for target in self.targets:
            if button == 1 and target.holds(*point):
                self._grip = target if target.slides else None
                self._add("click", target.name, "mouse")
                return

    def _focus(self, focused: bool) -> None:
        if focused != self.focused:
            self.focused = focused
            # A key that goes up elsewhere would stay down here.
            self.held.clear()
            self._stale = True
            self._add("focus_gained" if focused else "focus_lost")
            if focused:
                self._note_held()

    def _wrap(self, messages: Sequence[int], hook: Callable[..., Any]) -> None:
        """Intercept system events before pyglet does, since it drops key positions and times."""
        for table in (self._window._event_handlers, self._window._view_event_handlers):
            for message in set(messages) & set(table):
                table[message] = lambda *event, theirs=table[message]: hook(theirs, *event)

    def _hook_x11(self) -> None:
        from pyglet.libs.x11 import xlib
        from pyglet.window.xlib import XkbSetDetectableAutoRepeat

        # pyglet asks this only for its first connection, and PsychoPy opens another. Without it
        # every repeat of a held key comes as a release and a new press.
        XkbSetDetectableAutoRepeat(self._window._x_display, 1, None)
        # Keys go to pyglet's inner window while the pointer is over it, and there dead keys do not
        # compose. If it does not listen they reach the outer one, in order with focus changes.
        others = self._window._default_event_mask & ~(xlib.KeyPressMask | xlib.KeyReleaseMask)
        xlib.XSelectInput(self._window._x_display, self._window._view, others)

        def key(theirs: Callable[[Any], None], event: Any) -> None:
            at = event.xkey.keycode - 8
            self._stamp = server_stamp(event.xkey.time, self._looked_s, now())
            if event.type == xlib.KeyRelease:
                self.held.pop(at, None)
            elif at >= 0:  # The character that a dead key composes comes with no key.
                self._down(at, key_name(xlib.XLookupKeysym(event.xkey, 0), at))
            theirs(event)
            self._stamp = None

        def button(theirs: Callable[[Any], None], event: Any) -> None:
            self._stamp = server_stamp(event.xbutton.time, self._looked_s, now())
            theirs(event)
            self._stamp = None

        def focus(theirs: Callable[[Any], None], event: Any) -> None:
            if event.xfocus.detail not in (xlib.NotifyInferior, xlib.NotifyPointer):
                theirs(event)

        self._wrap([xlib.KeyPress, xlib.KeyRelease], key)
        self._wrap([xlib.ButtonPress], button)
        self._wrap([xlib.FocusOut], focus)

    def _hook_windows(self) -> None:
        from pyglet.libs.win32 import constants

        ups = constants.WM_KEYUP, constants.WM_SYSKEYUP

        def key(theirs: Callable[[int, int, int], Any], message: int, code: int, bits: int) -> Any:
            # Bit 24 tells the arrows and End from the keypad keys that share their scan codes.
            position = bits >> 16 & 0x1FF
            if message in ups:
                self.held.pop(position, None)
            elif not bits >> 30 & 1:
                self.held.pop(position, None)
                self._down(position, key_name(WINDOWS_SYMBOLS.get(code, 0), position))
            result = theirs(message, code, bits)
            # Left to Windows, F10 and Alt open the window's menu, which stops all drawing.
            return 0 if code in (constants.VK_F10, constants.VK_MENU) else result

        self._wrap([constants.WM_KEYDOWN, constants.WM_SYSKEYDOWN, *ups], key)

    def _cocoa_press(self, symbol: int | None, modifiers: int) -> None:
        """Handle a key press on macOS.

        macOS sends a key's text before the key, no repeats, and no release while Command is held.
        """
        fresh = self.events and self.events[-1].t_s >= self._looked_s
        typed = self.events.pop() if fresh and self.events[-1].kind == "text" else None
        self.held.pop(at := _cocoa_position(), None)
        # A MacBook has no End key. Command-period is how one cancels on macOS.
        cancels = symbol == ord(".") and modifiers & _COMMAND
        self._down(at, "end" if cancels else key_name(symbol or 0, at))
        if typed:
            self._append(typed)

    def _note_held(self) -> None:
        """Note which keys are already held, because X11 would report their repeats as presses."""
        if sys.platform == "linux":
            from pyglet.libs.x11 import xlib

            bits = ctypes.create_string_buffer(32)
            xlib.XQueryKeymap(self._window._x_display, bits)
            self.held = {n - 8: "" for n in range(256) if bits.raw[n // 8] >> n % 8 & 1}


def _cocoa_position() -> int:
    """The position of the key whose event is being handled, which pyglet does not pass on."""
    from pyglet.libs.darwin.cocoapy import ObjCClass

    code: int = ObjCClass("NSApplication").sharedApplication().currentEvent().keyCode()
    return MAC_POSITIONS.get(code, 1000 + code)


def _final(handler: Callable[..., object]) -> Callable[..., bool]:
    """Wrap a handler so that pyglet's default, which could close the window, does not run."""

    def handle(*arguments: object) -> bool:
        handler(*arguments)
        return True

    return handle
