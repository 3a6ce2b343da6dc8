"""What those who stopped early add to the tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from camstudy.analysis.tables import Row
from camstudy.analysis.tabulation import Event
from camstudy.participants.journals import events as kinds
from camstudy.protocols.factors import matches, text_of
from camstudy.protocols.items import Choice
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import trials
from camstudy.protocols.sickness import STOPS


def stopped_early(events: Sequence[Event]) -> bool:
    """Whether the session's last sitting ended at the sickness limit or with the stop key."""
    bounds = (kinds.SittingEvent.name, kinds.StoppedEvent.name, kinds.FinishedEvent.name)
    last = next((event for event in reversed(events) if event["event"] in bounds), {})
    return last.get("reason") in STOPS


def with_last_trial(protocol: Protocol, events: Sequence[Event]) -> list[Event]:
    """A stopper's events, with the trial that the stop cut short counted as far as it got.

    The stop key voids that trial, but each answer given in it is on record.
    """
    found = list(events)
    ends = (kinds.TrialEvent.name, kinds.VoidEvent.name)
    place = max((i for i, event in enumerate(found) if event["event"] in ends), default=None)
    if place is None or (part := protocol.parts.get(found[place]["part"])) is None:
        return found
    last = found[place]
    if last["event"] == kinds.VoidEvent.name:
        answers = [
            event
            for event in kinds.ItemEvent.among(found)
            if all(event.get(key) == last.get(key) for key in kinds.ATTEMPT)
        ]
        if last.get("reason") != "stopped" or not (answers or _explored(part.task, last)):
            return found
        series: dict[str, list[Any]] = {}
        for answer in (answer for answer in answers if "t_s" in answer):
            series.setdefault(answer["item"], []).append(answer.get("value"))
        result = {x["item"]: x.get("value") for x in answers if "t_s" not in x}
        done = [x for x in kinds.TrialEvent.among(found) if x["part"] == part.part]
        last = {
            **last,
            "event": kinds.TrialEvent.name,
            "practice": part.practice,
            "order": len(done) + 1,
            "result": result | (part.during.values(series) if part.during else {}),
            "presentations": [
                one | {"summary": {"ended_by": "stop_key"} | one.get("summary", {})}
                for one in last.get("presentations", ())
            ],
        }
    found[place] = {**last, "result": last["result"] | _whole_means(protocol, last)}
    return found


def _explored(task: str, void: Event) -> bool:
    return task == "explore" and bool(void.get("presentations"))


def _whole_means(protocol: Protocol, trial: Event) -> Row:
    """The mean ratings over the trial's planned length, with the last one carried forward.

    The mean up to the stop would be lowest for those who fell sick soonest.
    """
    part, result = protocol.parts[trial["part"]], trial["result"]
    until = next((one.get("until") for one in trial.get("presentations", ())), None)
    until = until or (part.until if isinstance(part.until, dict) else {})
    ends_otherwise = any(given for key, given in until.items() if key != "time_s")
    if not part.during or ends_otherwise or not isinstance(until.get("time_s"), int | float):
        return {}
    means = {}
    for item in (item for item in part.during.items if not isinstance(item, Choice)):
        names = [f"{item.id}_{n}" for n in range(1, part.during.askings(until["time_s"]) + 1)]
        series = [result.get(name, result.get(f"{item.id}_last")) for name in names]
        means[f"{item.id}_mean"] = part.during.values({item.id: series})[f"{item.id}_mean"]
    return means


def not_reached(protocol: Protocol, who: Row, events: Sequence[Event]) -> Iterator[tuple[str, Row]]:
    """A row without values for each questionnaire and condition that a stopper never came to."""
    answered = {event["questionnaire"] for event in kinds.AnswerEvent.among(events)}
    for name, step in protocol.questionnaires.items():
        if name not in answered and matches(who, step.only):
            yield name, dict(who)
    seen = {_condition(x["part"], x["levels"]) for x in kinds.TrialEvent.among(events)}
    for trial in trials(protocol, who["slot"]) if who.get("slot") else ():
        key = _condition(trial.part, trial.levels)
        if not (trial.practice or trial.check or key in seen):
            seen.add(key)
            yield trial.part, {**who, "part": trial.part, **trial.levels}


def _condition(part: str, levels: Row) -> tuple[str, ...]:
    return part, *(text_of(levels[name]) for name in sorted(levels))
