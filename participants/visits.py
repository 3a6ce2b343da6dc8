"""How online sessions ended, and on what devices, as `status`, the dashboard and the report say."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from camstudy.participants.sessions import Session, TimingQuality

UNFINISHED = "has not finished"

_STOPS = {
    "unsuitable_device": "had an unsuitable device",
    "full": "found the study full",
    "screened_out": "was screened out",
    "sickness": "felt sick",
    "stop_key": "pressed the stop key",
    "escape": "left with Escape",
    "error": "was stopped by an error",
}
_WIDTHS_PX = (1920, 1280, 768)


def outcome_of(session: Session) -> str | None:
    """How a session ended, as `online.exits` names it, checks aside. None if it can go on."""
    if session.stop == "sickness":
        return "stopped"
    if session.progress == "finished":
        return "finished"
    if session.state in ("excluded", "withdrawn"):
        return "unavailable"
    if session.progress == "refused":
        return "refused"
    if session.stop == "screened_out":
        return "screened_out"
    return None if session.progress == "unfinished" else "stopped"


def standing(session: Session) -> str:
    """Say how far a person got, or why they left. It ignores any exclusion."""
    if session.progress == "finished" and not session.stop:
        return "finished late, after the slot had lapsed" if session.lapsed else "finished"
    if session.progress in ("withdrawn", "refused"):
        return "withdrew" if session.progress == "withdrawn" else "refused consent"
    if session.stop:
        stop = _STOPS.get(session.stop, session.stop)
        return f"{stop}, and the slot lapsed" if session.lapsed else stop
    if session.slot is None:
        return "has not consented"
    return "fell silent, and the slot lapsed" if session.lapsed else UNFINISHED


def only_visited(session: Session) -> bool:
    """Whether somebody opened the link, and left or was turned away before they had a slot."""
    return session.online and session.slot is None and session.state == "unfinished"


def device_of(session: Session) -> tuple[str, str]:
    """Name the browser and the kind of screen of a session's latest sitting."""
    display = (session.sittings[-1].get("display") or {}) if session.sittings else {}
    browser = str(display.get("browser") or "unknown").rstrip("0123456789. ")
    least_px = next((px for px in _WIDTHS_PX if (display.get("width_px") or 0) >= px), 0)
    width = f"{least_px} px or more" if least_px else f"under {_WIDTHS_PX[-1]} px"
    if least_px in _WIDTHS_PX[1:]:
        width = f"{least_px} to {_WIDTHS_PX[_WIDTHS_PX.index(least_px) - 1] - 1} px"
    return browser or "unknown", f"{width}, touch" if display.get("touch") else width


def playback(sessions: Iterable[Session]) -> list[dict[str, Any]]:
    """A row for each browser and width of screen, with its dropped frames. The commonest first."""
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
