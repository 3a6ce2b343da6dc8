"""Who stopped because they felt sick, in which condition, and whether the groups differ in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from camstudy.analysis.display import counted, number, p_phrase
from camstudy.analysis.kinds._common.families import corrected
from camstudy.analysis.methods.survival import log_rank
from camstudy.analysis.results import Result
from camstudy.analysis.tables import Row, Table
from camstudy.participants.journals.events import TrialEvent, VoidEvent
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.factors import text_of
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.sickness import keeps_stoppers

_HEADINGS = {"sickness": "Reached the limit", "stop_key": "Pressed the stop key"}
_ALPHA = 0.05
_MEASURES = {"stopping": "the share who stopped", "time": "the time until stopping"}
STOP_TESTS = (
    "We compared the groups in the share who stopped, with Fisher's exact test, and in the time "
    "in the trials until stopping, with the log-rank test, in which everybody else was censored "
    "where their trials ended. Both were two-sided, in one family with Holm's correction "
    "(Holm, 1979)."
)


def stops(protocol: Protocol, sessions: Sequence[Session]) -> Result:
    """Count the stops in each group, and by the condition that was shown last."""
    began = [s for s in sessions if s.slot is not None and s.progress != "withdrawn"]
    stopped = [s for s in began if _has_stopped(s)]
    if not stopped:
        rated = "reached the sickness limit or " if protocol.definition.safety.sickness else ""
        return Result(sentences=[f"Nobody {rated}pressed the stop key."] if began else [])
    counts = Counter(s.stop for s in stopped)
    kept = _analysed(stopped)
    result = Result(
        sentences=[
            f"Of {counted(len(began), 'participant')}, {counts['sickness']} reached the sickness "
            f"limit and {counts['stop_key']} pressed the stop key; {kept} of those "
            f"{'is' if kept == 1 else 'are'} analysed, with what they did before stopping."
        ]
    )
    if any(s.progress == "ended" and s.exposed for s in stopped):
        result.statements.append(
            "People who stopped are missing from the results. If they stopped more often in one "
            "condition, the results make that condition look better than it is."
        )
    if protocol.definition.groups:
        rows = []
        for groups in protocol.groups:
            own = [s for s in began if _named(s.groups) == _named(groups)]
            rows.append({"group": _named(groups), "began": len(own), **_counted(own)})
        title = "Participants who stopped, by group"
        result.tables.append(Table("stopped-by-group", rows, title, headings=_HEADINGS))
    if tests_stopping(protocol, sessions):
        result.tables.append(table := _tests(protocol, sessions))
        result.sentences += _findings(table.rows)
    places: dict[tuple[str, str], list[Session]] = {}
    for session in stopped:
        places.setdefault(_last_shown(protocol, session), []).append(session)
    rows = [
        {"part": part, "condition": levels, **_counted(own), "analysed": _analysed(own)}
        for (part, levels), own in sorted(places.items())
    ]
    title = "Participants who stopped, by the last trial that they saw"
    result.tables.append(Table("stopped-by-condition", rows, title, headings=_HEADINGS))
    return result


def tests_stopping(protocol: Protocol, sessions: Sequence[Session]) -> bool:
    """Whether sickness is an outcome, somebody stopped, and there are groups to compare."""
    exposed = _exposed(sessions)
    groups = {_named(session.groups) for session in exposed}
    return keeps_stoppers(protocol) and len(groups) > 1 and any(map(_has_stopped, exposed))


def _exposed(sessions: Sequence[Session]) -> list[Session]:
    return [s for s in sessions if s.state == "finished" and s.exposed]


def _has_stopped(session: Session) -> bool:
    return session.stop in _HEADINGS


def _exposure_s(session: Session) -> float:
    """How long somebody saw presentations, in practice and voided trials too.

    It is rounded, so that a late frame does not put one of two equal times before the other.
    """
    attempts = (e for e in session.events() if e["event"] in (TrialEvent.name, VoidEvent.name))
    return float(round(sum(_shown_s(e) for e in attempts)))


def _shown_s(attempt: Row) -> float:
    """Presentations that were shown side by side have one onset, and count once."""
    shown = attempt.get("presentations", ())
    return float(sum({x.get("onset_s", id(x)): x.get("duration_s") or 0 for x in shown}.values()))


def _tests(protocol: Protocol, sessions: Sequence[Session]) -> Table:
    from scipy.stats import fisher_exact

    people = _exposed(sessions)
    group = np.array([_named(session.groups) for session in people])
    stopped = np.array([_has_stopped(session) for session in people])
    times_s = np.array([_exposure_s(session) for session in people])
    names = dict.fromkeys([*map(_named, protocol.groups), *group.tolist()])
    rows: list[Row] = []
    for a, b in combinations([name for name in names if name in group], 2):
        counts = [[int(x[group == name].sum()) for x in (stopped, ~stopped)] for name in (a, b)]
        pair = {"a": a, "b": b}
        told = {f"stopped_{k}": f"{x[0]} of {sum(x)}" for k, x in zip("ab", counts, strict=True)}
        both = (group == a) | (group == b)
        z, p = log_rank(times_s[both], ~stopped[both], group[both] == a)
        rows += [
            {"value": "stopping", **pair, **told, "z": None, "p": fisher_exact(counts).pvalue},
            {"value": "time", **pair, **told, "z": z, "p": p},
        ]
    size = sum(row["p"] is not None for row in rows)
    for row, p in zip(rows, corrected([row["p"] for row in rows], "holm"), strict=True):
        row |= {"p_corrected": p, "family": "stopping", "family_size": size}
    return Table(
        "stopping-tests",
        rows,
        "Whether the groups differ in stopping",
        test="Fisher's exact test of the share, and the log-rank test of the time",
        tail="two-sided",
        correction="holm",
        notes=["A positive z means that A stopped sooner."],
        headings={"stopped_a": "Stopped (A)", "stopped_b": "Stopped (B)"},
        labels={"value": {"stopping": "Share who stopped", "time": "Time until stopping"}},
    )


def _findings(rows: Sequence[Row]) -> Iterator[str]:
    for row in (row for row in rows if row["p"] is not None):
        verb = "differed" if row["p_corrected"] < _ALPHA else "did not differ significantly"
        found = f"{row['stopped_a']} against {row['stopped_b']}"
        if row["z"] is not None:
            found = f"log-rank z = {number(row['z'], 2)}"
        yield (
            f"Between {row['a']} and {row['b']}, {_MEASURES[row['value']]} {verb}: {found}, "
            f"{p_phrase(row['p_corrected'])} (Holm-corrected)."
        )


def _analysed(sessions: Sequence[Session]) -> int:
    return sum(session.state == "finished" for session in sessions)


def _counted(sessions: Sequence[Session]) -> Row:
    return {reason: sum(s.stop == reason for s in sessions) for reason in _HEADINGS}


def _named(levels: dict[str, object] | Row) -> str:
    return ", ".join(f"{name} {text_of(level)}" for name, level in levels.items()) or "—"


def _last_shown(protocol: Protocol, session: Session) -> tuple[str, str]:
    """The part and the levels of the last trial that was on the screen, voided or not."""
    for event in [] if session.damage else reversed(session.events()):
        if event["event"] == TrialEvent.name or (
            event["event"] == VoidEvent.name and event.get("presentations")
        ):
            part = protocol.parts.get(event["part"])
            varying = (part.adaptive, part.adjusted) if part else ()
            levels = {k: v for k, v in event.get("levels", {}).items() if k not in varying}
            return event["part"], _named(session.groups | levels)
    return "before any trial", _named(session.groups)
