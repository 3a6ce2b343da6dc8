"""Joysticks that SDL treats as real, with no help from the kernel."""

from camstudy.study.desktop.devices.sdl import FULL, sdl2


class VirtualJoystick:
    """A flight stick, which SDL has no mapping for, or a standard game pad. SDL must be started."""

    def __init__(self, name="Test stick", *, pad=False, buttons=6, resting=None, motors=False):
        self.description = sdl2.SDL_VirtualJoystickDesc()
        self.description.version = 1
        self.description.name = name.encode()
        self.description.type = (
            sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER if pad else sdl2.SDL_JOYSTICK_TYPE_FLIGHT_STICK
        )
        self.description.naxes = 6 if pad else 4
        self.description.nbuttons = 15 if pad else buttons
        self.description.nhats = 0 if pad else 1
        self.resting = resting or {}
        self.handle = None
        self.rumbles = []
        """The strengths of the two motors, each time that SDL changed them."""
        if motors:
            self.description.Rumble = self._motors = type(self.description.Rumble)(self._rumble)

    def _rumble(self, _, low, high):
        self.rumbles.append((low, high))
        return 0

    def plug(self):
        sdl2.SDL_LockJoysticks()
        self.handle = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtualEx(self.description))
        for number, value in self.resting.items():
            self.axis(number, value)
        sdl2.SDL_UnlockJoysticks()
        return self

    def unplug(self):
        sdl2.SDL_LockJoysticks()
        mine = sdl2.SDL_JoystickInstanceID(self.handle)
        ids = map(sdl2.SDL_JoystickGetDeviceInstanceID, range(sdl2.SDL_NumJoysticks()))
        sdl2.SDL_JoystickDetachVirtual(list(ids).index(mine))
        sdl2.SDL_JoystickClose(self.handle)
        sdl2.SDL_UnlockJoysticks()

    def axis(self, number, value):
        sdl2.SDL_JoystickSetVirtualAxis(self.handle, number, round(value * FULL))
        sdl2.SDL_JoystickUpdate()

    def button(self, number, down):
        sdl2.SDL_JoystickSetVirtualButton(self.handle, number, down)
        sdl2.SDL_JoystickUpdate()

    def press(self, number):
        self.button(number, 1)
        self.button(number, 0)

    def hat(self, bits):
        sdl2.SDL_JoystickSetVirtualHat(self.handle, 0, bits)
        sdl2.SDL_JoystickUpdate()
