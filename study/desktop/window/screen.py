"""PsychoPy's window. This is the only module that imports PsychoPy, and only to open one."""

import ctypes
import ctypes.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from camstudy.core.collection import collecting_seldom
from camstudy.core.errors import UserError
from camstudy.core.optional import need
from camstudy.study.desktop.devices.quiet import quiet

LIBRARIES = "On Debian or Ubuntu: sudo apt install libgl1 libglu1-mesa libgl1-mesa-dri"
SMALL_WINDOW_PX = 960, 600
SELDOM_USED = "scipy.interpolate", "psychopy.data.utils", "psychopy.tools.linebreak"
"""Slow to import, and used only for monitor calibration, forms and text boxes."""


def has_display() -> bool:
    """Whether there is a desktop to open a window on."""
    if sys.platform != "linux":
        return True
    if not os.environ.get("DISPLAY") or not (library := ctypes.util.find_library("X11")):
        return False
    x11 = ctypes.CDLL(library)
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if connection := x11.XOpenDisplay(None):
        x11.XCloseDisplay(ctypes.c_void_p(connection))
    return bool(connection)


def need_display() -> None:
    """Raise ``UserError`` if there is no desktop to open a window on, or no PsychoPy to do it."""
    need("psychopy")
    if not has_display():
        name = os.environ.get("DISPLAY")
        raise UserError(
            f"the display {name} does not answer" if name else "there is no display to show on",
            remedy="Run this on the station's own desktop. "
            "`camstudy simulate` and `camstudy render` need no display.",
        )


class Screen:
    """An open window whose OpenGL context is current."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self.handle: Any = window.winHandle
        """pyglet's window, for its events."""
        # PsychoPy's own handlers keep every key in a list, and garble some.
        for name in ("on_key_press", "on_text", "on_text_motion", "on_mouse_press"):
            setattr(self.handle, name, lambda *_: None)

    def size_px(self) -> tuple[int, int]:
        """Return the size in device pixels, which display scaling can make exceed the window's."""
        # Only macOS tells the two apart, and pyglet 1.4, used on Windows, has no call for it.
        scaled = sys.platform == "darwin"
        width, height = self.handle.get_framebuffer_size() if scaled else self.handle.get_size()
        return int(width), int(height)

    def swap(self) -> None:
        """Show what was drawn, wait for the refresh if the driver does, and clear."""
        self._window.flip()


def _window_size(width: int, height: int) -> tuple[int, int]:
    scale = max(1.0, 0.75 * height / SMALL_WINDOW_PX[1])
    wide, high = (round(scale * side) for side in SMALL_WINDOW_PX)
    return min(wide, width), min(high, height)


def _without_display_link() -> None:
    """Keep PsychoPy from pacing its flips by a display link on macOS, so that vsync does.

    Before macOS 14 the link does not start, and the first flip waits for it for ever. Since then,
    the wait handles key presses in mid-flip, which makes their times early. PsychoPy uses the link
    only if it can read this attribute back.
    """
    from psychopy.visual.backends.pygletbackend import PygletBackend

    PygletBackend.refreshEventHandlerMacOS = property(fset=lambda backend, handler: None)


class _StandIn(ModuleType):
    """A module whose functions import the real one when they are called."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **named: getattr(import_module(self.__name__), name)(*args, **named)


@contextmanager
def _deferring(names: Iterable[str]) -> Iterator[None]:
    """Give stand-ins to whatever imports these modules meanwhile."""
    absent = [name for name in names if name not in sys.modules]
    sys.modules.update({name: _StandIn(name) for name in absent})
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]


def _open(windowed: bool, number: int) -> Any:
    if sys.platform == "win32":
        # Otherwise Windows gives a scaled screen too few pixels, and stretches the picture.
        ctypes.windll.shcore.SetProcessDpiAwareness(2)
    import pyglet

    pyglet.options["debug_gl"] = False
    from psychopy import logging

    logging.console.setLevel(logging.CRITICAL + 1)
    with _deferring(SELDOM_USED):
        from psychopy import visual

    # PsychoPy sets its own icon, which pyglet takes half a second to convert.
    pyglet.window.Window.set_icon = lambda window, *images: None
    if sys.platform == "darwin":
        _without_display_link()
    screens = pyglet.canvas.get_display().get_screens()
    if not 0 <= number < len(screens):
        raise UserError(
            f"that screen does not exist: this computer has {len(screens)}",
            remedy="Leave `--screen` out, or attach the screen and extend the desktop onto it.",
        )
    size = screens[number].width, screens[number].height
    return visual.Window(
        _window_size(*size) if windowed else size,
        color=(-1, -1, -1),
        fullscr=not windowed,
        allowGUI=windowed,
        screen=number,
        title="camstudy",
        winType="pyglet",
        checkTiming=False,
        autoLog=False,
        gammaErrorPolicy="ignore",
    )


@contextmanager
def open_screen(*, windowed: bool, number: int = 0) -> Iterator[Screen]:
    """Open a window on a screen, counted from 0, and close it on leaving."""
    need_display()
    try:
        with quiet(), collecting_seldom():
            window = _open(windowed, number)
    except UserError:
        raise
    except Exception as error:
        remedy = LIBRARIES if sys.platform == "linux" else "Install the graphics card's driver."
        raise UserError(f"the window does not open: {error}", remedy=remedy) from None
    try:
        yield Screen(window)
    finally:
        with quiet():
            window.close()
