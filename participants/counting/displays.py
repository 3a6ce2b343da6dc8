"""Describe a session's displays, rounded so that similar screens get the same description."""

from collections.abc import Mapping
from typing import Any

from camstudy.participants.storage.sessions import Session

_USUAL_HZ = (30, 50, 60, 75, 85, 90, 100, 120, 144, 165, 240, 360)
_ALIKE = 0.03
"""A measured refresh rate within this fraction of a usual rate is rounded to it."""


def displays_of(session: Session) -> list[str]:
    """Describe each distinct display that a session used, in one line each.

    An online session has none: each browser's differs, so ``visits`` sums those up instead.
    """
    if session.online:
        return []
    described = (_describe(sitting.get("display") or {}) for sitting in session.sittings)
    return [line for line in dict.fromkeys(described) if line]


def _describe(display: Mapping[str, Any]) -> str:
    words = []
    if display.get("width_px") and display.get("height_px"):
        words.append(f"{display['width_px']}×{display['height_px']}")
    if isinstance(rate_hz := display.get("refresh_hz"), int | float):
        usual = (usual for usual in _USUAL_HZ if abs(rate_hz / usual - 1) <= _ALIKE)
        words.append(f"{next(usual, round(rate_hz))} Hz")
    if isinstance(fov_deg := display.get("fov_deg"), int | float):
        words.append(f"{fov_deg:.0f}° field of view")
    if quality := display.get("quality"):
        words.append(f"{quality} quality")
    return ", ".join(words)
