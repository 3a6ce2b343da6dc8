"""Every event that camstudy records, with its fields and what an export does with each.

An event is a plain dictionary, as it is on disk, and a class here declares its type. To add an
event, write its class, give any new field its type in ``event_values``, and give it a row in
docs/data.md::

    class BlinkEvent(EventType, name="blink"):
        kept, dropped = ("step", "duration_s"), ("video_path",)

Then record it with ``session.record(BlinkEvent, step=3, duration_s=0.2, video_path=path)``.
"""

# ruff: noqa: RUF012 (the base class declares these as class variables)

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

Event = dict[str, Any]
"""One line of a journal. Its key ``event`` is the name of its type."""
TypedColumns = Callable[[str], list[str]] | None
"""Gives the result columns of a part that hold typed text. None if an export shares such text."""
Anonymiser = Callable[[Any, Event, TypedColumns], Any]
"""Gives what an export has in place of a value, from the value and its whole event."""

TYPES: dict[str, type["EventType"]] = {}
"""Every declared type of event, by its name on disk."""


class EventType:
    """The base class of the declarations. A subclass adds its fields to those of its parent.

    ``name`` is the event's name on disk. An export has the event only for people who finished,
    unless ``of_everyone`` is true.
    """

    name: ClassVar[str]
    of_everyone: ClassVar[bool]
    kept: ClassVar[tuple[str, ...]] = ("event",)
    """The fields that an export shares as they are, with everything inside them."""
    anonymised: ClassVar[Mapping[str, Anonymiser]] = {}
    """The fields that an export changes, each with the function that does it."""
    dropped: ClassVar[tuple[str, ...]] = ("time",)
    """The fields that an export leaves out."""
    needs: ClassVar[tuple[str, ...]] = ()
    """The fields without which a line counts as damaged."""
    fields: ClassVar[frozenset[str]]

    def __init_subclass__(cls, name: str, of_everyone: bool = False) -> None:
        cls.name, cls.of_everyone, own, parent = name, of_everyone, vars(cls), cls.mro()[1]
        cls.kept, cls.dropped = (vars(parent)[k] + own.get(k, ()) for k in ("kept", "dropped"))
        cls.anonymised = {**vars(parent)["anonymised"], **cls.anonymised}
        cls.fields = frozenset((*cls.kept, *cls.anonymised, *cls.dropped))
        if set(cls.kept) & set(cls.dropped) or TYPES.setdefault(name, cls) is not cls:
            raise TypeError(f"the event `{name}`, or a field of it, is declared twice")

    @classmethod
    def among(cls, events: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Select the events of this type, in order."""
        return [event for event in events if event["event"] == cls.name]


def new_event(name: str, /, **fields: Any) -> Event:
    """Make an event to write. Raises ``ValueError`` if it or one of its fields is not declared."""
    event = {"event": name, **fields}
    if name not in TYPES or not TYPES[name].fields.issuperset(event):
        raise ValueError(
            f"declare {', '.join(undeclared(event))} in participants/journals/events.py"
        )
    return event


def undeclared(event: Event) -> list[str]:
    """Name what is not declared: the event itself, or else each such key of it."""
    if (name := event["event"]) not in TYPES:
        return [f"the event `{name}`"]
    if TYPES[name].fields.issuperset(event):
        return []
    return [f"the key `{key}` of `{name}`" for key in event if key not in TYPES[name].fields]


def exported(event: Event, typed: TypedColumns = None) -> Event:
    """Return a declared event as an export shares it. An undeclared key might be personal, so it
    is left out; ``Journal.notes`` names it.
    """
    kind = TYPES[event["event"]]
    changed = {k: rule(event[k], event, typed) for k, rule in kind.anonymised.items() if k in event}
    return {k: changed.get(k, v) for k, v in event.items() if k in kind.kept or k in changed}


def _without_text(value: Any, event: Event, typed: TypedColumns) -> Any:
    """Blank the answer to an open question."""
    return None if typed and event.get("type") == "text" else value


def _without_typed_columns(result: Event, event: Event, typed: TypedColumns) -> Event:
    """Blank the columns of a trial's result that hold typed text."""
    hidden = typed(event["part"]) if typed else []
    return {name: None if name in hidden else value for name, value in result.items()}


def _without_typing(keys: list[Event], event: Event, typed: TypedColumns) -> list[Event]:
    """Remove the key presses of a trial with an open question: they would spell the answer."""
    return [] if typed and typed(event["part"]) else keys


def _without_reason(reason: str, event: Event, typed: TypedColumns) -> str:
    """Withhold the reason for an exclusion if the experimenter typed it."""
    return "reason not shared" if typed and event["by"] != "rule" else reason


# A session's journal.

ATTEMPT = ("step", "part", "block", "trial", "attempt")
"""The fields that name one attempt at a trial."""
_SHOWN = (*ATTEMPT, "levels", "seed", "input", "presentations", "check")


class SessionEvent(EventType, name="session", of_everyone=True):
    """The first line. An export writes its own ``uid``, ``participant`` and ``sequence``."""

    kept = ("format", "kind", "protocol", "station", "observer", "seed", "stage")
    dropped = ("uid", "participant", "sequence")
    needs = ("format", "uid", "participant", "kind", "protocol")


class SittingEvent(EventType, name="sitting", of_everyone=True):
    """The session started or was resumed, with this software and display.

    Online, ``browser`` is the digest of a random key that the browser keeps. If that is another
    than in the sitting before, ``silent_s`` says for how long that one had not been heard.
    """

    kept = ("resumed", "versions", "platform", "display", "silent_s")
    dropped = ("browser",)


class ConsentEvent(EventType, name="consent", of_everyone=True):
    """The participant gave or refused consent."""

    kept = ("step", "given")


class SlotEvent(EventType, name="slot", of_everyone=True):
    """The session took its slot, or took it back after the stop key."""

    kept, needs = ("slot",), ("slot",)


class DesignEvent(EventType, name="design", of_everyone=True):
    """The groups and counterbalanced orders that come with the slot."""

    kept = ("groups", "orders")


class StepEvent(EventType, name="step"):
    """Instructions, a break, a questionnaire or a reveal is done."""

    kept = ("step", "type")


class TrialStartedEvent(EventType, name="trial_started"):
    """An attempt at a trial begins."""

    kept = ATTEMPT


class ItemEvent(EventType, name="item"):
    """One rating inside a trial was confirmed."""

    kept = (*ATTEMPT, "item", "type", "t_s", "rt_s", "confirm_s", "changes", "loops")
    anonymised = {"value": _without_text}


class TrialShownEvent(EventType, name="trial_shown"):
    """What an attempt showed before its first answer, so that it can go on after a stop."""

    kept = (*ATTEMPT, "input", "presentations", "early_presses")
    anonymised = {"keys": _without_typing}


class TrialResumedEvent(EventType, name="trial_resumed"):
    """An attempt that has some of its answers is shown again, from its start."""

    kept = ATTEMPT


class TrialEvent(EventType, name="trial"):
    """An attempt ended and counts."""

    kept = (*_SHOWN, "task", "practice", "order", "exposure", "resumptions")
    anonymised = {"result": _without_typed_columns, "keys": _without_typing}
    needs = ("part", "result")


class VoidEvent(EventType, name="void"):
    """An attempt ended and does not count."""

    kept, anonymised = (*_SHOWN, "reason", "action", "seen"), {"keys": _without_typing}


class AnswerEvent(EventType, name="answer"):
    """A questionnaire's item was confirmed. It names the trial that it is about, if any.

    Where several options could be ticked, ``options`` lists those that were offered.
    """

    _ABOUT = ("of_part", "block", "trial", "order", "levels")
    kept = ("step", "questionnaire", "item", "type", "rt_s", "correct", "options", *_ABOUT)
    anonymised, needs = {"value": _without_text}, ("questionnaire", "item")


class RestEvent(EventType, name="rest"):
    """The participant asked for a break."""

    kept = ("step",)


class SicknessEvent(EventType, name="sickness"):
    """The participant rated their motion sickness."""

    kept = ("step", "value")


class StoppedEvent(EventType, name="stopped", of_everyone=True):
    """A sitting ended early. The reason is one of camstudy's own codes.

    With ``analysed``, the participant reached the sickness limit and counts as finished.
    """

    kept = ("reason", "analysed")


class LapsedEvent(EventType, name="lapsed", of_everyone=True):
    """An online participant had left or fallen silent, and their slot went to somebody else."""


class BrowserErrorEvent(EventType, name="browser_error"):
    """The participant's page reported an error. Its text may hold an address."""

    dropped = ("text",)


class FinishedEvent(EventType, name="finished", of_everyone=True):
    """The last step is done."""


BOOKKEEPING = (SessionEvent, SlotEvent, SittingEvent, DesignEvent, StoppedEvent)
"""The events that a session can have before the participant has done anything."""


# A session's decisions.


class ExcludedEvent(EventType, name="excluded"):
    """A person was left out of the results, by ``hand`` or by ``rule``."""

    kept, anonymised = ("number", "by"), {"reason": _without_reason}


class IncludedEvent(ExcludedEvent, name="included"):
    """An exclusion was undone. An export has only an exclusion that still stands."""


# The freeze record.


class FrozenEvent(EventType, name="frozen"):
    """The protocol was frozen. An export has the date without the time of day."""

    kept = ("number", "hash", "reason", "changed", "pieces", "camstudy")
    anonymised = {"time": lambda time, event, typed: time[:10]}
    needs = ("number", "time", "hash", "reason", "changed", "pieces")


class AmendedEvent(FrozenEvent, name="amended"):
    """The frozen protocol was amended."""


# The private logs, which are never exported.


class ReportEvent(EventType, name="report"):
    """A report was written with the data of these sessions."""

    dropped = ("path", "sessions")


class ExportEvent(ReportEvent, name="export"):
    """An export was written with the data of these sessions."""


class PayListEvent(ReportEvent, name="pay_list"):
    """A list to pay by was written with the recruiters' IDs of these sessions."""


class BackupEvent(ReportEvent, name="backup"):
    """A backup of these sessions was downloaded from the dashboard."""


class ExportIdEvent(EventType, name="export_id"):
    """A session was given the ID that it has in every export."""

    dropped = ("uid", "participant", "exported_as")
