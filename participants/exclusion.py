"""Leaving somebody out of the results, by hand or by the protocol's rules. The data stay."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from camstudy.participants.journal import Event, add_events, now
from camstudy.participants.sessions import DECISIONS, Quality, Session

if TYPE_CHECKING:
    from camstudy.protocols.loader import Protocol


def decide(session: Session, *, excluded: bool, by: str, reason: str) -> None:
    """Record an exclusion or its undoing. Numbers order them: offline clocks may disagree."""
    number = 1 + max((event.get("number", 0) for event in session.decisions), default=0)
    event = {"event": "excluded" if excluded else "included", "time": now(), "number": number}
    add_events(session.path / DECISIONS, [event | {"by": by, "reason": reason}])


def apply_rules(session: Session, protocol: "Protocol", events: list[Event]) -> str:
    """Exclude a session that breaks a rule, and say why. An undoing by hand stands."""
    if session.excluded_by or any(event.get("by") == "rule" for event in session.decisions):
        return ""
    if reason := "; ".join(broken_rules(protocol, events)):
        decide(session, excluded=True, by="rule", reason=reason)
    return reason


def broken_rules(protocol: "Protocol", events: list[Event]) -> Iterator[str]:
    """A reason for each of the protocol's rules that a session's trials break."""
    trials = [event for event in events if event["event"] == "trial" and not event.get("practice")]
    for rule in protocol.definition.exclusion:
        if reason := _judge(rule.model_dump(), trials):
            yield reason


def _judge(rule: Mapping[str, Any], trials: list[Event]) -> str:
    chosen = [trial for trial in trials if _concerns(rule, trial)]
    if rule["rule"] == "catch":
        marks = [m for trial in chosen if (m := trial["result"].get("correct")) is not None]
        if marks and sum(marks) / len(marks) < rule["min_correct"]:
            needed = _percent(rule["min_correct"])
            return f"catch trials: {sum(marks)} of {len(marks)} correct, under {needed}"
        return ""
    if rule["rule"] == "late_frames":
        quality = Quality()
        for trial in chosen:
            quality.add(trial)
        what, count, total = "late frames", quality.late_frames, quality.frames
    else:
        times_s = [t for trial in chosen if (t := trial["result"].get("rt_s")) is not None]
        what = f"answers faster than {rule['rt_s']:g} s"
        count, total = sum(time_s < rule["rt_s"] for time_s in times_s), len(times_s)
    if total and count / total > rule["max_share"]:
        return f"{what}: {count} of {total}, over {_percent(rule['max_share'])}"
    return ""


def _concerns(rule: Mapping[str, Any], trial: Event) -> bool:
    levels = trial.get("levels", {})
    return rule.get("part") in (None, trial["part"]) and all(
        levels.get(factor) in (wanted if isinstance(wanted, list | tuple) else [wanted])
        for factor, wanted in (rule.get("where") or {}).items()
    )


def describe_rule(rule: Mapping[str, Any]) -> str:
    """A rule in words, for the preregistration."""
    scope = f" in the part {rule['part']}" if rule.get("part") else ""
    if where := rule.get("where"):
        scope += " where " + " and ".join(f"{name} is {level}" for name, level in where.items())
    if rule["rule"] == "catch":
        return f"Fewer than {_percent(rule['min_correct'])} of the trials{scope} are correct."
    share = _percent(rule["max_share"])
    if rule["rule"] == "late_frames":
        return f"More than {share} of the frames{scope} are late."
    return f"More than {share} of the answers{scope} come in under {rule['rt_s']:g} s."


def _percent(share: float) -> str:
    return f"{share * 100:.4g}%"
