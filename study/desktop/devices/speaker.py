"""The sound device, which SDL feeds from a mixer on a thread of its own."""

import ctypes
from collections import deque
from typing import Any

from camstudy.core.errors import UserError
from camstudy.stimuli.io.audio import RATE_HZ
from camstudy.stimuli.sound.mixer import Mixer
from camstudy.study.desktop.devices.pacing import now
from camstudy.study.desktop.devices.quiet import quiet
from camstudy.study.desktop.devices.sdl import sdl_text, start_subsystem

with quiet():
    import sdl2

BLOCK = 480
"""The samples that SDL asks for at a time. 10 ms is also the period of Windows's own mixer."""
_REMEDY = "Connect headphones or loudspeakers, and choose them as the system's sound output."


class Speaker:
    """The system's default sound output. It plays silence while the mixer has no voices."""

    def __init__(self) -> None:
        self.mixer = Mixer()
        self._leads = deque([-now() * RATE_HZ], maxlen=16)
        self._feed = sdl2.SDL_AudioCallback(self._fill)  # SDL's thread needs it kept alive.
        wanted = sdl2.SDL_AudioSpec(RATE_HZ, sdl2.AUDIO_S16SYS, 2, BLOCK, self._feed)
        with quiet():  # ALSA prints a page of complaints where there is no card.
            start_subsystem(sdl2.SDL_INIT_AUDIO, "play sound", _REMEDY)
            # No change of format is allowed, so SDL converts to whatever the device needs.
            self._device = sdl2.SDL_OpenAudioDevice(None, 0, wanted, None, 0)
        if not self._device:
            reason = sdl_text(sdl2.SDL_GetError())
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)
            raise UserError(f"SDL cannot play sound: {reason}", remedy=_REMEDY)
        self._leads[0] = -now() * RATE_HZ
        sdl2.SDL_PauseAudioDevice(self._device, 0)

    def close(self) -> None:
        """Stop the thread, and give the device back."""
        sdl2.SDL_CloseAudioDevice(self._device)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)

    def describe(self) -> dict[str, Any]:
        """The driver and the format, for the journal. A device's name may be a person's."""
        driver = sdl_text(sdl2.SDL_GetCurrentAudioDriver())
        return {"driver": driver, "rate_hz": RATE_HZ, "block_s": BLOCK / RATE_HZ}

    @property
    def lost(self) -> bool:
        """Whether the device has gone away."""
        return bool(sdl2.SDL_GetAudioDeviceStatus(self._device) == sdl2.SDL_AUDIO_STOPPED)

    def position_at(self, t_s: float) -> int:
        """The earliest position in the stream that will still be unmixed at a time of ``now``."""
        # A call from SDL may come late but never early, so the best recent lead is the true one.
        return round(t_s * RATE_HZ + max(self._leads.copy()))

    def _fill(self, _: object, stream: Any, size: int) -> None:
        samples = self.mixer.take(size // 4)
        ctypes.memmove(stream, samples.tobytes(), size)
        self._leads.append(self.mixer.position - now() * RATE_HZ)
