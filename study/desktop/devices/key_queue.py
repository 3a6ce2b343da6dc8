"""Psychtoolbox's keyboard queue, used only for its time stamps.

Its own thread notes when keys go down, even while a flip blocks ours. But it hears keys meant for
other programs, and on some systems it opens and then stays silent. So the window alone says which
keys were pressed, and asks here whether there is a better time for each.
"""

import os
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from camstudy.study.desktop.devices.pacing import now
from camstudy.study.desktop.devices.quiet import quiet


def _may_have_priority() -> bool:
    """On Linux, whether a thread may have real-time priority, which ordinary users may not.

    Psychtoolbox's thread asks for it. If it is refused, it complains through Python without holding
    the interpreter's lock, and that can crash the session.
    """
    if sys.platform != "linux":
        return True
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(os.sched_setscheduler, 0, os.SCHED_FIFO, os.sched_param(10))
    return asked.exception() is None


class KeyQueue:
    """Times presses on every keyboard. It stays empty if Psychtoolbox is missing or not allowed."""

    def __init__(self) -> None:
        self._devices: list[Any] = []
        self._times_s: deque[float] = deque()
        if os.environ.get("CAMSTUDY_KEYBOARD") == "window" or not _may_have_priority():
            return
        try:
            with quiet():
                self._start()
        except Exception:  # It reports every failure as a plain Exception.
            self.close()

    @property
    def opened(self) -> bool:
        """Whether a queue was opened. An open queue may still receive no presses."""
        return bool(self._devices)

    def take(self, earliest_s: float, latest_s: float) -> float | None:
        """Remove and return the time of the first press within the bounds. Discard earlier ones."""
        try:
            self._drain()
        except Exception:  # Such as for a keyboard that was unplugged. The window has stamps too.
            self.close()
        while self._times_s and self._times_s[0] < earliest_s:
            self._times_s.popleft()
        return self._times_s.popleft() if self._times_s and self._times_s[0] <= latest_s else None

    def close(self) -> None:
        """Stop listening."""
        with quiet():
            while self._devices:
                device = self._devices.pop()
                with suppress(Exception):
                    device.queue_stop()
                    device._release_queue()

    def _start(self) -> None:
        from psychtoolbox import GetSecs, hid

        self._clock = GetSecs
        # Windows merges all keyboards into its default one.
        for number in [None] if sys.platform == "win32" else hid.get_keyboard_indices()[0]:
            self._devices.append(hid.Keyboard(number))
            self._devices[-1].queue_start()

    def _drain(self) -> None:
        heard = []
        for device in self._devices:
            while device.flush():
                event, _ = device.queue_get_event()
                if event["Pressed"]:
                    heard.append(event["Time"])
        if heard:
            # On Linux its clock is the wall clock, which can be set, so the offset is never kept.
            before_s, theirs_s, after_s = now(), self._clock(), now()
            offset_s = (before_s + after_s) / 2 - theirs_s
            self._times_s.extend(sorted(time_s + offset_s for time_s in heard))
