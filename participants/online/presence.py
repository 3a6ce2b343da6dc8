"""Whether the page of an online session is still there. Times are those of ``time.time``."""

import math
import time
from dataclasses import dataclass, field

OVERDUE_S = 180.0
"""After this long without a sign of them, a person may have left."""
RELOAD_S = 10.0
"""A page says that it has closed when it is only reloaded too, so it gets this long to be back."""


@dataclass
class Presence:
    """What a server has heard of a session's page."""

    heard_s: float = field(default_factory=time.time)
    """When the page last made a request, though perhaps with nobody in front of it."""
    due_s: float = field(default_factory=time.time)
    """When the person last did something, or when the clip or the rest after that ends."""
    closed_s: float = math.inf
    noted_s: float = 0.0
    """The latest ``due_s`` that the data folder is known to have."""

    def hear(self) -> None:
        """Note that the page is open."""
        self.heard_s, self.closed_s = time.time(), math.inf

    def expect(self, in_s: float = 0.0) -> None:
        """Note that the person did something, and need do nothing for so long."""
        self.hear()
        self.due_s = max(self.due_s, self.heard_s + in_s)

    def close(self) -> None:
        """Note that the page has closed, or shows its last screen."""
        self.closed_s = min(self.closed_s, time.time())

    @property
    def silent_s(self) -> float:
        """For how long the page has not been heard."""
        return time.time() - min(self.heard_s, self.closed_s)

    @property
    def is_closing(self) -> bool:
        """Whether the page has closed, though perhaps only for a reload."""
        return self.closed_s < math.inf

    @property
    def is_open(self) -> bool:
        """Whether the page may well be open, so that no other browser can take its place."""
        return time.time() < min(self.closed_s + RELOAD_S, self.heard_s + OVERDUE_S)

    def yields_s(self, serving_since_s: float) -> float:
        """From when its slot goes to a newcomer who finds none free."""
        return min(self.closed_s + RELOAD_S, max(self.due_s, serving_since_s) + OVERDUE_S)
