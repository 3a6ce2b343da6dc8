"""Participant IDs: text that is safe as a folder name on every system, and hard to mistake."""

import re
from collections.abc import Iterable
from functools import cache

from camstudy.core.errors import UserError

LIMIT_CHARACTERS = 40

_FORM = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LIMIT_CHARACTERS - 1}}}")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]", re.IGNORECASE)


def check_id(participant: str) -> None:
    """Refuse an ID that could not be a folder's name everywhere."""
    if not _FORM.fullmatch(participant):
        raise UserError(
            f"`{participant[:60]}` cannot be a participant ID",
            remedy=f"Use up to {LIMIT_CHARACTERS} of A-Z, a-z, 0-9, - and _, starting with a "
            "letter or digit, such as p07. Do not use the person's name.",
        )
    if _WINDOWS_DEVICE.fullmatch(participant):
        raise UserError(
            f"`{participant}` cannot be a participant ID: Windows keeps that name for a device",
            remedy="Choose another, such as p07.",
        )


@cache
def likeness(participant: str) -> tuple[str | int, ...]:
    """Reduce an ID for comparison, ignoring case, leading zeros and separators."""
    pieces = re.findall(r"[0-9]+|[^0-9]+", participant.casefold())
    return tuple(
        int(piece) if piece[0] in "0123456789" else word
        for piece in pieces
        if (word := re.sub(r"[-_]", "", piece))
    )


def look_alike(participant: str, known: Iterable[str]) -> str | None:
    """Return the known ID that equals this one, or else one that could be mistaken for it."""
    wanted = likeness(participant)
    alike = [other for other in known if likeness(other) == wanted]
    return participant if participant in alike else next(iter(alike), None)
