"""How well the trials were shown: late frames, voided trials and the stations' displays."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from camstudy.analysis.canvas import COLOURS, WIDTH_IN
from camstudy.analysis.dataset import Dataset
from camstudy.analysis.display import counted, joined
from camstudy.analysis.report.online import devices
from camstudy.analysis.results import Figure, Result
from camstudy.analysis.tables import Row, Table
from camstudy.participants.storage.sessions import Session

_NAMED_IN_FIGURE = 40


def percent(part: int, whole: int) -> str:
    """Format a share as a percentage, never rounding a share above zero down to zero."""
    share = 100 * part / whole if whole else 0
    return "under 0.01%" if 0 < share < 0.01 else f"{share:.2f}%"


def timing(sessions: Sequence[Session], dataset: Dataset) -> Result:
    """The timing of the analysed sessions, whose tables are ``dataset``."""
    voids = dataset.voids
    if not sessions:
        return Result(sentences=["No session is analysed."])
    if sessions[0].kind == "simulated":
        text = "The sessions were simulated with no screen, so no timing was measured."
        return Result(sentences=[text])
    stations: dict[str, list[Session]] = {}
    mixed = len({session.stage for session in sessions}) > 1
    for session in sessions:
        name = ", ".join(filter(None, (session.station, session.stage if mixed else "")))
        stations.setdefault(name or "all", []).append(session)
    rows = [{"station": name, **_totals(own)} for name, own in sorted(stations.items())]
    rows += [{"station": "all", **_totals(sessions)}] if len(rows) > 1 else []
    total = rows[-1]
    sentences = [
        f"Of {total['frames']:,} frames, {total['late_frames']:,} "
        f"({percent(total['late_frames'], total['frames'])}) were late, in "
        f"{total['late_trials']:,} of {counted(total['trials'], 'trial')}."
    ]
    reasons = joined([f"{reason.replace('_', ' ')}: {n}" for reason, n in sorted(voids.items())])
    sentences.append(
        f"Voided attempts: {voids.total()} ({reasons})." if voids else "No trial was voided."
    )
    if sources := [f"{name} ({n:,})" for name, n in sorted(dataset.key_sources.items())]:
        sentences.append(f"Presses were timed by: {joined(sources)}.")
    if resumed := [session.participant for session in sessions if len(session.sittings) > 1]:
        sentences.append(f"Interrupted and resumed: {joined(resumed)}.")
    note = "When light left the screen was not measured. Practice is not counted."
    if not all(session.online for session in sessions):
        note = f"Frame times are those of the program's buffer flips. {note}"
    headings = {"late_percent": "Late (%)", "late_trials": "Trials with a late frame"}
    table = Table("timing", rows, "Frames and voided trials", notes=[note], headings=headings)
    table.left_out = dataset.left_out
    online = devices(sessions, dataset.left_out)
    result = Result([table, *online.tables], sentences + online.sentences)
    if total["late_frames"] and len(sessions) > 1:
        caption = "Each participant's share of late frames, in slot order."
        result.figures.append(Figure("late-frames", caption, partial(_draw, sessions)))
    return result


def _totals(sessions: Sequence[Session]) -> Row:
    def total(name: str) -> int:
        return sum(getattr(session.quality, name) for session in sessions)

    frames, late = total("frames"), total("late_frames")
    return {
        "participants": len(sessions),
        "trials": total("trials"),
        "frames": frames,
        "late_frames": late,
        "late_percent": 100 * late / frames if frames else None,
        "late_trials": total("late_trials"),
        "voided": total("voids"),
    }


def _draw(sessions: Sequence[Session], figure: Any) -> None:
    figure.set_size_inches(WIDTH_IN, 2.2)
    axes = figure.subplots()
    places = range(1, len(sessions) + 1)
    axes.bar(places, [_totals([s])["late_percent"] or 0 for s in sessions], color=COLOURS[0])
    if len(sessions) <= _NAMED_IN_FIGURE:
        axes.set_xticks(places, [s.participant[:12] for s in sessions], rotation=90)
    axes.set(xlabel="Participant", ylabel="Late frames (%)")
    axes.grid(axis="y")
