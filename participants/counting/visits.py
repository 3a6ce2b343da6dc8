"""How sessions ended, as codes and in words, and on what devices the online ones were shown."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from camstudy.participants.storage.sessions import Session, TimingQuality

STANDINGS = {
    "finished": "finished",
    "late": "finished late, after the slot had lapsed",
    "unfinished": "has not finished",
    "lapsed": "fell silent, and the slot lapsed",
    "visited": "has not consented",
    "refused": "refused consent",
    "withdrawn": "withdrew",
    "excluded": "excluded before the end",
    "finished_excluded": "finished, and excluded",
    "damaged": "has a damaged record",
    "unsuitable_device": "had an unsuitable device",
    "full": "found the study full",
    "began_again": "began again with a later version, and is counted there",
    "screened_out": "was screened out",
    "too_few_trials": "did too few trials",
    "over_limit": "passed a limit of the server",
    "sickness": "felt sick",
    "stop_key": "pressed the stop key",
    "escape": "stopped for now",
    "closed": "the window was closed",
    "interrupt": "stopped with Ctrl-C",
    "error": "was stopped by an error",
    "stopped": "stopped",
}
"""The words for each code that ``standing`` gives. Compare the codes, never the words."""
OTHER_BROWSER = "went on in another browser"

_OWN_EXITS = ("screened_out", "too_few_trials", "over_limit", "unsuitable_device", "full")
_WIDTHS_PX = (1920, 1280, 768)


def standing(session: Session) -> str:
    """The code for where a person stands, with any exclusion or damage."""
    if session.excluded_by:
        return "finished_excluded" if session.progress == "finished" else "excluded"
    return "damaged" if session.damage else ending(session)


def ending(session: Session) -> str:
    """The code for how far a person got, or why they left. It ignores any exclusion."""
    if session.progress in ("withdrawn", "refused"):
        return session.progress
    if session.lapsed and session.progress == "unfinished":
        return "lapsed"
    if session.stop:
        return session.stop if session.stop in STANDINGS else "stopped"
    if session.progress == "finished":
        return "late" if session.lapsed else "finished"
    return "visited" if only_visited(session) else "unfinished"


def way_out(session: Session) -> str:
    """How a person left, as `online.exits` names it, checks aside; or else ``unfinished``."""
    if session.stop in _OWN_EXITS:
        return session.stop
    return "stopped" if session.stop and session.progress != "unfinished" else session.progress


def outcome_of(session: Session) -> str | None:
    """Why a session cannot go on: its way out, or ``unavailable``. None if it can."""
    if session.progress == "unfinished":
        # Rules are applied just before the last line, and a crash may have come between the two.
        return None if session.excluded_by in (None, "rule") else "unavailable"
    return "unavailable" if (way := way_out(session)) in ("withdrawn", "over_limit") else way


def only_visited(session: Session) -> bool:
    """Whether somebody opened the link, and left or was turned away before they took part.

    Such people are counted, and never listed.
    """
    took_part = session.slot is not None or session.stop == "screened_out"
    return session.online and not took_part and not session.damage


def device_of(session: Session) -> tuple[str, str]:
    """Name the browser and the kind of window of a session's latest sitting."""
    display = (session.sittings[-1].get("display") or {}) if session.sittings else {}
    browser = str(display.get("browser") or "unknown").rstrip("0123456789. ")
    width_px = display.get("window_width_px") or display.get("width_px") or 0
    least_px = next((px for px in _WIDTHS_PX if width_px >= px), 0)
    width = f"{least_px} px or more" if least_px else f"under {_WIDTHS_PX[-1]} px"
    if least_px in _WIDTHS_PX[1:]:
        width = f"{least_px} to {_WIDTHS_PX[_WIDTHS_PX.index(least_px) - 1] - 1} px"
    return browser or "unknown", f"{width}, touch" if display.get("touch") else width


def playback(sessions: Iterable[Session]) -> list[dict[str, Any]]:
    """A row for each browser and width of window, with its dropped frames. The commonest first."""
    people: Counter[tuple[str, str]] = Counter()
    totals: dict[tuple[str, str], TimingQuality] = {}
    for session in sessions:
        people[device := device_of(session)] += 1
        total, own = totals.setdefault(device, TimingQuality()), session.quality
        total.trials += own.trials
        total.frames += own.frames
        total.late_frames += own.late_frames
        total.voids += own.voids
    return [
        {
            "browser": device[0],
            "screen": device[1],
            "participants": count,
            "trials": totals[device].trials,
            "dropped_percent": dropped_percent(totals[device]),
            "voided": totals[device].voids,
        }
        for device, count in people.most_common()
    ]


def dropped_percent(quality: TimingQuality) -> float | None:
    """The share of frames that a browser dropped. None if it has shown nothing."""
    return 100 * quality.late_frames / quality.frames if quality.frames else None
