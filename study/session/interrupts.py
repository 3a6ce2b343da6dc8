"""The ways in which a trial or a session is broken off."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Voided(Exception):
    """The trial cannot count: ``focus_lost``, ``unplugged``, ``escape`` or ``restarted``."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Stopped(Exception):
    """The session ends here: ``escape``, ``closed``, ``stop_key``, ``sickness`` or ``refused``."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@contextmanager
def signals_held() -> Iterator[None]:
    """Inside, Ctrl-C and a request to terminate wait until the end."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        for one in caught[:1]:
            signal.raise_signal(one)
