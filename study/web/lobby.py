"""The people who have opened the link and have no session yet. Nothing of them is on the disk."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field

from camstudy.participants.online.presence import Presence
from camstudy.protocols.protocol import Protocol
from camstudy.study.remote.messages import Prompt

LIMIT_GUESTS = 10_000
"""The most that are remembered. One who is forgotten can still begin, by their ticket."""
RETRY_S = 5.0
"""How often a page asks whether a slot has come free."""


def waiting(protocol: Protocol, for_slot: bool = True) -> Prompt:
    """The prompt that has a page say hello again after a while."""
    text = protocol.definition.text
    if for_slot:
        return {"type": "wait", "text": text.waiting, "retry_s": RETRY_S}
    return {"type": "wait", "text": text.loading, "retry_s": 1.0}


@dataclass
class Guest:
    """Somebody at the first prompt, whose session will have this code."""

    code: str
    browser: str
    presence: Presence = field(default_factory=Presence)


class Lobby:
    """Remembers the latest guests, by whether they are pilots and their ID."""

    def __init__(self) -> None:
        self.guests: OrderedDict[tuple[bool, str], Guest] = OrderedDict()
        self._asked_s: OrderedDict[str, float] = OrderedDict()

    def admit(self, pilot: bool, id: str, guest: Guest) -> None:
        """Remember a guest, in place of any other with that ID."""
        self._asked_s.pop(id, None)
        self.guests.pop((pilot, id), None)
        self.guests[pilot, id] = guest
        if len(self.guests) > LIMIT_GUESTS:
            self.guests.popitem(last=False)

    def keep_waiting(self, id: str) -> None:
        """Note that somebody has asked for a slot, and was told to wait."""
        self._asked_s.pop(id, None)
        self._asked_s[id] = time.monotonic()
        if len(self._asked_s) > LIMIT_GUESTS:
            self._asked_s.popitem(last=False)

    def count_waiting(self) -> int:
        """How many pages are waiting for a slot. Any thread may ask."""
        since_s = time.monotonic() - 3 * RETRY_S
        return sum(asked_s > since_s for asked_s in list(self._asked_s.values()))
