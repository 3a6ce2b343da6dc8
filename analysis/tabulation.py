"""One session's events as rows of plain values. Practice, checks and voids give no row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from camstudy.analysis.tables import Row, keyed
from camstudy.participants.journals.events import (
    AnswerEvent,
    SicknessEvent,
    StoppedEvent,
    TrialEvent,
)
from camstudy.protocols.items import ranking_values, ticked_values

Event = Mapping[str, Any]

WHO = ("participant", "slot", "station")
ORIGIN = ("protocol_version", "simulated")
TRIAL_PLACE = ("part", "block", "trial", "order", "attempt", "exposure")
TRIAL_TIMING = ("duration_s", "late_frames")
ANSWER_PLACE = ("of_part", "trial", "order", "attempt", "exposure")
"""The columns that identify the trial that an answer is about, if there is one."""
ANSWER_VALUES = ("item", "type", "value", "correct", "rt_s")


def analysed_trials(events: Iterable[Event]) -> Iterator[Event]:
    """Yield the trial events that are neither practice nor attention checks, in the order shown."""
    return (e for e in TrialEvent.among(events) if not (e.get("practice") or e.get("check")))


def trial_rows(events: Iterable[Event], who: Mapping[str, Any]) -> list[Row]:
    """A row for each trial: ``who``, its place, its levels, its result and what was shown."""
    rows = []
    for event in analysed_trials(events):
        row = {**who, **{name: event.get(name) for name in TRIAL_PLACE}, **event["levels"]}
        shown = event.get("presentations", ())
        prefixes: tuple[str, ...] = ("first_", "second_") if len(shown) == 2 else ("",)
        if roles := [f"{one['role']}_" for one in shown if "role" in one]:
            prefixes = tuple(roles)
        for name, value in event["result"].items():
            row.setdefault(name, tuple(value) if isinstance(value, list) else value)
        for prefix, presentation in zip(prefixes, shown, strict=False):
            for name, value in presentation.get("summary", {}).items():
                row.setdefault(prefix + name, value)
        row["duration_s"] = _shown_for(shown)
        row["late_frames"] = sum(one.get("late_frames", 0) for one in _separate(shown))
        rows.append(row)
    return rows


def ratings_after(events: Sequence[Event]) -> list[Any]:
    """For each analysed trial: the next of the sickness ratings between blocks, or None."""
    found, rating = [], None
    for event in reversed(events):
        if event["event"] == SicknessEvent.name:
            rating = event.get("value")
        found += [rating for _ in analysed_trials([event])]
    return found[::-1]


def stopped_sick(events: Iterable[Event]) -> int:
    """1 if the session was ended by a sickness rating, and otherwise 0."""
    return int(any(event.get("reason") == "sickness" for event in StoppedEvent.among(events)))


def _separate(shown: Iterable[Event]) -> list[Event]:
    """Keep one presentation per onset: those shown side by side share their frames."""
    return list(
        {id(one) if one.get("onset_s") is None else one["onset_s"]: one for one in shown}.values()
    )


def _shown_for(shown: Iterable[Event]) -> float | None:
    durations = [one.get("duration_s") for one in _separate(shown)]
    return sum(filter(None, durations)) if durations and None not in durations else None


def _answers(events: Sequence[Event]) -> list[Event]:
    """List each question's last answer, with the attempt and exposure of the trial it is about."""
    keys = ("questionnaire", "step", *ANSWER_PLACE, "item")
    found = {tuple(map(e.get, keys)): e for e in AnswerEvent.among(events)}
    shown = {(e["part"], e["trial"]): e for e in TrialEvent.among(events)}
    answers: list[Event] = []
    for answer in found.values():
        trial = shown.get((answer.get("of_part"), answer.get("trial")), {})
        answers.append({**answer, **{k: trial[k] for k in ("attempt", "exposure") if k in trial}})
    return answers


def _about(event: Event) -> Row:
    place = {name: event[name] for name in ANSWER_PLACE if name in event}
    return {**place, **event.get("levels", {})}


def _values(event: Event, name: str) -> Row:
    """An answer under a column's name. A ranking, and `several`, also have one for each option."""
    value = event.get("value")
    if "options" in event:
        return ticked_values(name, value, event["options"])
    return ranking_values(name, value) if event.get("type") == "rank" else {name: value}


def answer_rows(events: Sequence[Event], who: Mapping[str, Any]) -> list[Row]:
    """A row for each answer to a questionnaire."""
    return [
        keyed(
            {**who, "questionnaire": event["questionnaire"], **_about(event)},
            {name: event.get(name) for name in ANSWER_VALUES} | {"value": _values(event, "")[""]},
        )
        for event in _answers(events)
    ]


def questionnaire_rows(events: Sequence[Event], who: Mapping[str, Any]) -> dict[str, list[Row]]:
    """By questionnaire: a row for each time that it was asked, with a column for each item."""
    found: dict[str, dict[object, Row]] = {}
    for event in _answers(events):
        asked = tuple(map(event.get, ("step", *ANSWER_PLACE)))
        row = found.setdefault(event["questionnaire"], {}).setdefault(
            asked, {**who, **_about(event)}
        )
        item = event["item"]
        row |= _values(event, item) | {f"{item}_rt_s": event.get("rt_s")}
        if "correct" in event:
            row[f"{item}_correct"] = event["correct"]
    return {name: list(rows.values()) for name, rows in found.items()}
