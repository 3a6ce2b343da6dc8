"""Whether sickness is one of a study's outcomes, and the columns that it adds to the tables."""

import re
from collections.abc import Iterator

from camstudy.protocols.protocol import Protocol

STOPPED, STOPPED_EARLY, RATING = "stopped_sick", "stopped_early", "sickness"
NOT_REACHED = "_not_reached"
"""Marks a row of an analysis's input that stands for something that a person stopped before."""
STOPS = ("sickness", "stop_key")
"""The reasons for which somebody who feels unwell ends a session."""

_SYMPTOM = re.compile(r"sick|ssq|vrsq|nause|queas|dizz|discomfort|symptom", re.IGNORECASE)


def keeps_stoppers(protocol: Protocol) -> bool:
    """Whether those who stop, at the limit or with the stop key, are analysed and not replaced.

    Unless ``analyse`` decides, they are if the plan analyses sickness. A study with no plan is
    taken to measure it if it watches an item of its own.
    """
    if (scale := protocol.definition.safety.sickness) is None:
        return False
    if scale.analyse is not None:
        return scale.analyse
    if not protocol.definition.analysis:
        return bool(scale.item)
    own = {STOPPED_EARLY, scale.item, *(scale.then or ())}
    return any(
        name in own or name.rpartition("_")[0] in own or _SYMPTOM.search(name)
        for name in _analysed_names(protocol)
    )


def _analysed_names(protocol: Protocol) -> Iterator[str]:
    """The tables and the measures that the plan names."""
    for entry in protocol.definition.analysis:
        for key in ("part", "value", "formula") if isinstance(entry, dict) else ():
            yield from re.findall(r"[\w-]+", str(entry.get(key, "")))


def sickness_columns(protocol: Protocol, table: str) -> dict[str, str]:
    """The columns of a part or questionnaire, with their meanings. The study's own names win."""
    if (scale := protocol.definition.safety.sickness) is None:
        return {}
    columns = {STOPPED: "1 for a participant who reached the sickness limit, else 0."}
    if keeps_stoppers(protocol):
        columns[STOPPED_EARLY] = "1 for one who reached the limit or pressed the stop key, else 0."
    if table in protocol.parts and not scale.item:
        columns[RATING] = "The first sickness rating after the trial. There is none after the last."
    return columns
