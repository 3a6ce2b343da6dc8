"""Finds joysticks through SDL, and follows them as they are plugged in and unplugged."""

import ctypes
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from camstudy.core.errors import UserError
from camstudy.core.optional import need
from camstudy.study.desktop.devices import joystick_mapping
from camstudy.study.desktop.devices.joystick_mapping import Calibration, Kind, Source
from camstudy.study.desktop.devices.quiet import quiet

need("sdl2")
with quiet():
    import sdl2

FULL = 32767
Change = Source | Literal["plugged", "unplugged"]


def sdl_text(value: bytes | None) -> str:
    """Decode a string that SDL returned."""
    return (value or b"").decode("utf-8", "replace").strip()


class Device:
    """One attached joystick, and the latest reading of each of its axes, buttons and hats."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self.name = sdl_text(sdl2.SDL_JoystickName(handle)) or "unnamed joystick"
        guid = ctypes.create_string_buffer(33)
        sdl2.SDL_JoystickGetGUIDString(sdl2.SDL_JoystickGetGUID(handle), guid, len(guid))
        self.identity = sdl_text(guid.value)
        """Its make, model and a digest of any serial number. It is the same on every port."""
        if serial := sdl2.SDL_JoystickGetSerial(handle):
            self.identity += "-" + hashlib.sha256(serial).hexdigest()[:8]
        self.readings: dict[Source, float] = {}
        self.read()

    def read(self) -> None:
        """Read every axis, button and hat, because an axis sends no event until it moves."""
        kinds: list[tuple[Kind, Any, Any, int]] = [
            ("axis", sdl2.SDL_JoystickNumAxes, sdl2.SDL_JoystickGetAxis, FULL),
            ("button", sdl2.SDL_JoystickNumButtons, sdl2.SDL_JoystickGetButton, 1),
            ("hat", sdl2.SDL_JoystickNumHats, sdl2.SDL_JoystickGetHat, 1),
        ]
        for kind, count, get, full in kinds:
            for number in range(count(self.handle)):
                self.readings[kind, number] = max(-1.0, get(self.handle, number) / full)

    @property
    def can_rumble(self) -> bool:
        """Whether it has motors that SDL can drive."""
        return bool(sdl2.SDL_JoystickHasRumble(self.handle))

    def rumble(self, strength: float, duration_s: float) -> None:
        """Run both motors, from 0 to 1. SDL stops them, provided that its events are polled."""
        level = round(strength * 0xFFFF)
        sdl2.SDL_JoystickRumble(self.handle, level, level, round(duration_s * 1000))

    def calibration(self) -> Calibration | None:
        """Return this computer's saved calibration for it, or else SDL's standard mapping."""
        standard = sdl2.SDL_GameControllerMappingForGUID(sdl2.SDL_JoystickGetGUID(self.handle))
        return joystick_mapping.load(self.identity) or joystick_mapping.from_standard(
            sdl_text(standard), self.readings
        )


class JoystickHub:
    """Every attached joystick."""

    def __init__(self) -> None:
        self.devices: dict[int, Device] = {}
        self._event = sdl2.SDL_Event()
        for index in range(sdl2.SDL_NumJoysticks()):
            self._open(index)
        for _ in self.changes():
            pass

    def changes(self) -> Iterator[tuple[Device, Change]]:
        """Yield each pending change in order, after updating the device's readings to match."""
        event = self._event
        while sdl2.SDL_PollEvent(event):
            if event.type == sdl2.SDL_JOYDEVICEADDED:
                if new := self._open(event.jdevice.which):
                    yield new, "plugged"
            elif (device := self.devices.get(event.jdevice.which)) is None:
                continue
            elif event.type == sdl2.SDL_JOYDEVICEREMOVED:
                sdl2.SDL_JoystickClose(self.devices.pop(event.jdevice.which).handle)
                yield device, "unplugged"
            elif moved := _moved(event):
                device.readings[moved[0]] = moved[1]
                yield device, moved[0]

    def choose(self, wanted: str | None) -> Device | None:
        """Find a joystick by number, name or identity, or else the only or the preferred one."""
        found = attached = list(self.devices.values())
        listed = "; ".join(f"{n} is {device.name}" for n, device in enumerate(attached, 1))
        if wanted:
            found = [device for n, device in enumerate(attached, 1) if wanted == str(n)] or [
                device
                for device in attached
                if wanted == device.identity
                or (not wanted.isdecimal() and wanted.casefold() in device.name.casefold())
            ]
            if not found:
                remedy = f"Attached: {listed}." if attached else "None is attached: plug it in."
                raise UserError(f"there is no joystick `{wanted}`", remedy=remedy)
        if len(found) > 1:
            found = [device for device in found if device.identity == joystick_mapping.preferred()]
            if len(found) != 1:
                raise UserError(
                    f"several joysticks are attached: {listed}",
                    remedy="Choose one with `--joystick NUMBER`, or unplug the others.",
                )
        return found[0] if found else None

    def _open(self, index: int) -> Device | None:
        number = sdl2.SDL_JoystickGetDeviceInstanceID(index)
        if number in self.devices or not (handle := sdl2.SDL_JoystickOpen(index)):
            return None
        sdl2.SDL_JoystickUpdate()
        self.devices[number] = Device(handle)
        return self.devices[number]


def _moved(event: Any) -> tuple[Source, float] | None:
    if event.type == sdl2.SDL_JOYAXISMOTION:
        return ("axis", event.jaxis.axis), max(-1.0, event.jaxis.value / FULL)
    if event.type in (sdl2.SDL_JOYBUTTONDOWN, sdl2.SDL_JOYBUTTONUP):
        return ("button", event.jbutton.button), event.jbutton.state
    if event.type == sdl2.SDL_JOYHATMOTION:
        return ("hat", event.jhat.hat), event.jhat.value
    return None


def start_subsystem(subsystem: int, purpose: str, remedy: str) -> None:
    """Start a part of SDL, with no handler for Ctrl-C. ``purpose`` completes "SDL cannot"."""
    sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    if sdl2.SDL_InitSubSystem(subsystem):
        raise UserError(f"SDL cannot {purpose}: {sdl_text(sdl2.SDL_GetError())}", remedy=remedy)


@contextmanager
def started() -> Iterator[None]:
    """Start SDL's joystick support, with no window of its own."""
    sdl2.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    # On Windows an Xbox pad reports by window messages, which SDL otherwise leaves to its video.
    sdl2.SDL_SetHint(b"SDL_JOYSTICK_THREAD", b"1")
    remedy = "Install `pysdl2-dll` again, or use a protocol with `input.device: keyboard`."
    start_subsystem(sdl2.SDL_INIT_GAMECONTROLLER, "look for joysticks", remedy)
    try:
        if sys.platform == "darwin":
            _let_macos_announce_pads()
        yield
    finally:
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)


def _let_macos_announce_pads() -> None:
    """Run the main run loop for a moment. Xbox pads appear only then, and no window runs it yet."""
    core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
    mode = ctypes.c_void_p.in_dll(core, "kCFRunLoopDefaultMode")
    core.CFRunLoopRunInMode(mode, ctypes.c_double(0.25), False)


@contextmanager
def open_hub() -> Iterator[JoystickHub]:
    """Open every attached joystick, and close them all on leaving."""
    with started():
        hub = JoystickHub()
        try:
            yield hub
        finally:
            for device in hub.devices.values():
                sdl2.SDL_JoystickClose(device.handle)
