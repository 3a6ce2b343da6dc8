"""Exclude people from the results, by hand or by the protocol's rules. No data are deleted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.participants.journals import events
from camstudy.participants.journals.journal import add_events, now
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import DECISIONS, Session, TimingQuality, read_session
from camstudy.protocols.factors import matches, text_of
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.settings import CatchRule, ChecksRule, LateFramesRule, TooFastRule


def exclude(folder: DataFolder, participant: str, reason: str) -> Session:
    """Exclude a person and free their slot. Returns the session as it was before."""
    with _deciding(folder, participant) as session:
        if (session.excluded_by, session.reason) != ("hand", reason):
            _decide(session, events.ExcludedEvent, by="hand", reason=reason)
    return session


def include(folder: DataFolder, participant: str, reason: str) -> Session:
    """Undo an exclusion. Returns the session as it was before."""
    with _deciding(folder, participant) as session:
        if not session.excluded_by:
            raise UserError(
                f"`{participant}` is not excluded",
                place=str(folder.path),
                remedy="`camstudy status` lists who is.",
            )
        if session.oversized:
            raise UserError(
                f"`{participant}` cannot be counted: {session.reason}",
                place=str(session.path),
                remedy="If it was damaged, put the journal back from a backup.",
            )
        _decide(session, events.IncludedEvent, by="hand", reason=reason)
    return session


def exclude_by_rules(folder: DataFolder, warn: Warn) -> dict[str, str]:
    """Apply the current rules to finished sessions. Returns the reason for each new exclusion."""
    folder.check_original()
    kind = folder.main_kind()
    sessions = folder.scan(kind)
    protocol = folder.current(kind, sessions).load()
    if not protocol.definition.exclusion:
        raise UserError(
            "the protocol has no exclusion rules",
            place=str(folder.path),
            remedy="Add them under `exclusion`, and bring the new version here with "
            "`camstudy freeze --amend WHY --data DIR`.",
        )
    excluded = {}
    for session in (s for s in sessions if s.state == "finished"):
        if session.damage:
            warn(f"`{session.participant}` was not judged: {session.damage}")
        elif broken_rules(protocol, session.events()):
            with folder.reworking(), folder.locked():
                fresh = read_session(session.path, kind)
                excluded[session.participant] = apply_rules(fresh, protocol, fresh.events())
    return {participant: reason for participant, reason in excluded.items() if reason}


@contextmanager
def _deciding(folder: DataFolder, participant: str) -> Iterator[Session]:
    with folder.holding(folder.session(participant).participant), folder.locked():
        session = folder.session(participant)
        if session.progress == "withdrawn":
            raise UserError(
                f"`{participant}` has withdrawn, and has no data to leave out or bring back",
                place=str(folder.path),
                remedy="Their slot is already free.",
            )
        yield session


def _decide(session: Session, kind: type[events.ExcludedEvent], *, by: str, reason: str) -> None:
    """Record an exclusion or its undoing. Decisions are numbered, since clocks may disagree."""
    number = 1 + max((event.get("number", 0) for event in session.decisions), default=0)
    event = events.new_event(kind.name, time=now(), number=number, by=by, reason=reason)
    add_events(session.path / DECISIONS, [event])


def apply_rules(session: Session, protocol: Protocol, recorded: list[events.Event]) -> str:
    """Exclude a session that breaks a rule and return why, unless that was undone by hand."""
    if session.excluded_by or any(event.get("by") == "rule" for event in session.decisions):
        return ""
    if reason := "; ".join(broken_rules(protocol, recorded)):
        _decide(session, events.ExcludedEvent, by="rule", reason=reason)
    return reason


def broken_rules(protocol: Protocol, recorded: list[events.Event]) -> list[str]:
    """List a reason for each exclusion rule that a session's trials break."""
    trials = _counted(recorded)
    designs = events.DesignEvent.among(recorded)
    groups = designs[0].get("groups", {}) if designs else {}
    reasons = []
    for rule in protocol.definition.exclusion:
        if isinstance(rule, CatchRule):
            reasons.append(_catch(rule, trials, groups))
        elif isinstance(rule, ChecksRule):
            reasons.append(_checks(rule, trials, events.AnswerEvent.among(recorded)))
        elif isinstance(rule, LateFramesRule):
            reasons.append(_late_frames(rule, trials))
        else:
            reasons.append(_too_fast(rule, trials))
    return [reason for reason in reasons if reason]


def failed_checks(session: Session, protocol: Protocol) -> bool:
    """Whether a session was judged to fail these attention checks, even if that was undone."""
    if not any(event.get("by") == "rule" for event in session.decisions):
        return False
    recorded = session.events()
    trials, answers = _counted(recorded), events.AnswerEvent.among(recorded)
    rules = (rule for rule in protocol.definition.exclusion if isinstance(rule, ChecksRule))
    return any(_checks(rule, trials, answers) for rule in rules)


def _counted(recorded: list[events.Event]) -> list[events.Event]:
    return [event for event in events.TrialEvent.among(recorded) if not event.get("practice")]


def _catch(rule: CatchRule, trials: list[events.Event], groups: Mapping[str, Any]) -> str:
    marks = [
        trial["result"]["correct"]
        for trial in trials
        if trial["part"] == rule.part
        and not trial.get("check")
        and matches({**groups, **trial.get("levels", {})}, rule.where)
        and trial["result"].get("correct") is not None
    ]
    return _under("catch trials", marks, rule.min_correct)


def _checks(rule: ChecksRule, trials: list[events.Event], answers: list[events.Event]) -> str:
    marks = [
        trial["result"].get("correct") or 0
        for trial in trials
        if trial.get("check") and (trial["part"] in rule.part or not rule.part)
    ]
    marks += [a["correct"] for a in answers if a["questionnaire"] in rule.part and "correct" in a]
    return _under("attention checks", marks, rule.min_correct)


def _under(what: str, marks: list[int], min_correct: float) -> str:
    if not marks or sum(marks) / len(marks) >= min_correct:
        return ""
    return f"{what}: {sum(marks)} of {len(marks)} correct, under {_percent(min_correct)}"


def _late_frames(rule: LateFramesRule, trials: list[events.Event]) -> str:
    quality = TimingQuality()
    for trial in trials:
        quality.add(trial)
    return _over("late frames", quality.late_frames, quality.frames, rule.max_share)


def _too_fast(rule: TooFastRule, trials: list[events.Event]) -> str:
    times_s = [
        trial["result"].get("rt_s") for trial in trials if rule.part in (None, trial["part"])
    ]
    fast = sum(time_s is not None and time_s < rule.rt_s for time_s in times_s)
    return _over(f"trials answered in under {rule.rt_s:g} s", fast, len(times_s), rule.max_share)


def _over(what: str, count: int, total: int, max_share: float) -> str:
    if not total or count / total <= max_share:
        return ""
    return f"{what}: {count} of {total}, over {_percent(max_share)}"


def describe_rule(rule: Mapping[str, Any]) -> str:
    """Describe an exclusion rule, given as a dictionary, in one sentence."""
    parts = rule.get("part") or ()
    named = "” and “".join([parts] if isinstance(parts, str) else parts)
    scope = f" in “{named}”" if named else ""
    wanted = [
        f"{name} is {' or '.join(map(text_of, level if isinstance(level, list) else [level]))}"
        for name, level in rule.get("where", {}).items()
    ]
    scope += f" where {' and '.join(wanted)}" if wanted else ""
    if rule["rule"] == "catch":
        return f"Fewer than {_percent(rule['min_correct'])} of the trials{scope} are correct."
    if rule["rule"] == "checks" and rule["min_correct"] == 1:
        return f"An attention check{scope} is failed."
    if rule["rule"] == "checks":
        return (
            f"Fewer than {_percent(rule['min_correct'])} of the attention checks{scope} are passed."
        )
    share = _percent(rule["max_share"])
    if rule["rule"] == "late_frames":
        return f"More than {share} of the frames are late."
    return f"More than {share} of the trials{scope} are answered in under {rule['rt_s']:g} s."


def _percent(share: float) -> str:
    return f"{share * 100:.4g}%"
