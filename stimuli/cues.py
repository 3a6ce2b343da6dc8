"""Cues: named moments of a camera or a scene, such as a heel strike or a hit."""

import math

from camstudy.core.errors import UserError

FOOTFALL_CUES = {
    "step": "A foot first touches the ground.",
    "heel": "A heel strikes. Sprinting has none.",
    "toe": "A toe strikes.",
}
COMMON_CUES = {
    "start": "The motion starts.",
    "event": "An event that `detect` would time is shown.",
}
WALKER_CUES = {"collision": "The walker runs into something."}
REFERENCE_KG = 70.0
"""The weight at which a footfall's gain is 1."""
LIMIT_CUES = 100_000
"""The most cues in one presentation. An hour of running gives about 35,000."""


class CueBoard:
    """Collects the cues of a scene and of every camera in it, however deeply they are nested."""

    def __init__(self) -> None:
        self.declared: dict[str, str] = {}
        """The name and meaning of each cue that a camera may give."""
        self.given: list[tuple[str, float | None, float]] = []
        """The name, time and gain of each cue that has not been collected yet."""
        self._givers: dict[str, int] = {}

    def give(self, giver: object, name: str, at_s: float | None, gain: float) -> None:
        """Add a cue. If several cameras give one name, as in a blend, only the first is heard."""
        if not (0 <= gain < math.inf and math.isfinite(at_s or 0)):
            raise UserError(
                f"the cue `{name}` was given with the gain {gain} and the time {at_s}",
                remedy="Give a finite gain of 0 or more, and a finite time.",
            )
        if self._givers.setdefault(name, id(giver)) == id(giver):
            self.given.append((name, at_s, float(gain)))
