"""Limits on how fast requests are served."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from camstudy.study.remote.messages import Refused

LIMIT_QUEUE = 1000
"""The most requests that wait at the door."""
DOOR_PER_S = 200
DOOR_WIDTH = 4


def _too_fast() -> Refused:
    return Refused("too_fast", "There are too many requests. Please wait a moment.")


class RateLimit:
    """Allows ``burst`` things at once, and ``per_s`` a second after that."""

    def __init__(self, per_s: float = 30.0, burst: float = 200.0) -> None:
        self._per_s, self._burst = per_s, burst
        self._left, self._at_s = burst, time.monotonic()

    def allows(self) -> bool:
        """Count one, unless it would be too many."""
        before_s, self._at_s = self._at_s, time.monotonic()
        self._left = min(self._burst, self._left + (self._at_s - before_s) * self._per_s)
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def spend(self) -> None:
        """Count a request, or refuse it."""
        if not self.allows():
            raise _too_fast()


class Door:
    """The queue for everybody without a slot, so that they cannot slow those who have one."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(DOOR_WIDTH)
        self._queued = 0

    @asynccontextmanager
    async def passing(self) -> AsyncIterator[None]:
        """Serve a request in its turn, or refuse it at once if the queue is too long."""
        if self._queued >= LIMIT_QUEUE:
            raise _too_fast()
        self._queued += 1
        try:
            await self._places.acquire()
        finally:
            self._queued -= 1
        loop = asyncio.get_running_loop()
        free_at_s = loop.time() + DOOR_WIDTH / DOOR_PER_S
        try:
            yield
        finally:
            loop.call_at(free_at_s, self._places.release)
