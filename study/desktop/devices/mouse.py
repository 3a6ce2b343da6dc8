"""Relative motion of a captured mouse, in the counts that it reports."""

import ctypes
import ctypes.util
import sys
from ctypes import POINTER, Structure, c_double, c_int, c_long, c_ubyte, c_uint, c_ulong, c_void_p
from typing import Any

_GENERIC_EVENT, _RAW_MOTION, _ALL_MASTER_DEVICES = 35, 17, 1
_HEADER: list[tuple[str, Any]] = [("type", c_int), ("serial", c_ulong), ("sent", c_int)]
_HEADER += [("display", c_void_p), ("extension", c_int), ("evtype", c_int)]


class _EventMask(Structure):
    _fields_ = (("device", c_int), ("length", c_int), ("bits", POINTER(c_ubyte)))


class _Cookie(Structure):
    _fields_ = (*_HEADER, ("cookie", c_uint), ("data", c_void_p), ("padding", c_long * 24))


class _RawEvent(Structure):
    _fields_ = (
        *_HEADER,
        ("time", c_ulong),
        ("ids_and_flags", c_int * 4),
        ("mask_length", c_int),
        ("mask", POINTER(c_ubyte)),
        ("values", POINTER(c_double)),
        ("raw_values", POINTER(c_double)),
    )


class RawMotion:
    """XInput 2's raw motion, on a connection of its own.

    pyglet measures X11's pointer, which is accelerated and stops at the edge of the window, so a
    quick flick would be cut short. Raises ``OSError`` if the system has no XInput 2.
    """

    def __init__(self) -> None:
        self._x = x = ctypes.CDLL(ctypes.util.find_library("X11") or "libX11.so.6")
        xi = ctypes.CDLL(ctypes.util.find_library("Xi") or "libXi.so.6")
        x.XOpenDisplay.restype, x.XDefaultRootWindow.restype = c_void_p, c_ulong
        self._display = display = c_void_p(x.XOpenDisplay(None))
        # Before version 2.1, raw events stop while another connection has grabbed the pointer.
        major, minor = c_int(2), c_int(1)
        if not display or xi.XIQueryVersion(display, ctypes.byref(major), ctypes.byref(minor)):
            raise OSError("no XInput 2")
        bits = (c_ubyte * 4)(*(1 << _RAW_MOTION).to_bytes(4, "little"))
        mask = _EventMask(_ALL_MASTER_DEVICES, 4, bits)
        xi.XISelectEvents(display, c_ulong(x.XDefaultRootWindow(display)), ctypes.byref(mask), 1)
        x.XSync(display, 0)

    def take(self) -> tuple[float, float]:
        """Return the counts to the right and upward since the last call."""
        x, display, moved, cookie = self._x, self._display, [0.0, 0.0], _Cookie()
        while x.XPending(display):
            x.XNextEvent(display, ctypes.byref(cookie))
            if cookie.type == _GENERIC_EVENT and x.XGetEventData(display, ctypes.byref(cookie)):
                event = _RawEvent.from_address(cookie.data)
                axes = [axis for axis in (0, 1) if event.mask_length and event.mask[0] >> axis & 1]
                for i, axis in enumerate(axes):
                    moved[axis] += event.raw_values[i]
                x.XFreeEventData(display, ctypes.byref(cookie))
        return moved[0], -moved[1]

    def close(self) -> None:
        """Close the connection."""
        self._x.XCloseDisplay(self._display)


class Mouse:
    """Captures the pointer of a pyglet window, and adds up the mouse's motion meanwhile."""

    def __init__(self, window: Any) -> None:
        self._window = window
        self._moved = 0.0, 0.0
        self.captured = False
        try:
            self._raw = RawMotion() if sys.platform == "linux" else None
        except OSError:
            self._raw = None
        self.accelerated = self._raw is None and sys.platform != "win32"
        """Whether the system's pointer acceleration is in the counts. pyglet reads raw input on
        Windows, and the accelerated pointer elsewhere."""

    def capture(self, captured: bool) -> None:
        """Capture or release the pointer. Motion made so far is forgotten."""
        if captured != self.captured:
            self.captured = captured
            self._window.set_exclusive_mouse(captured)
            if captured and sys.platform == "darwin":
                # pyglet drops motion until the pointer enters, and macOS reports no entry when a
                # program puts it there.
                self._window._mouse_in_window = True
        self.take()

    def notice(self, right: float, up: float) -> None:
        """Add motion that the window reported."""
        self._moved = self._moved[0] + right, self._moved[1] + up

    def take(self) -> tuple[float, float]:
        """Return the counts to the right and upward since the last call."""
        moved, self._moved = self._moved, (0.0, 0.0)
        return self._raw.take() if self._raw else moved

    def close(self) -> None:
        """Release the pointer and the system's resources."""
        self.capture(False)
        if self._raw:
            self._raw.close()
