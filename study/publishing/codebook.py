"""The codebook: the meaning, unit and possible values of each column in the tables."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from camstudy.analysis.meanings import meanings_of
from camstudy.protocols.factors import text_of
from camstudy.protocols.items import AnyItem, Likert, Number, Slider, item_columns
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.sickness import sickness_columns

COMMON = {
    "participant": "The participant's ID.",
    "slot": "The place in the design, which decides the group and the orders.",
    "station": "The computer that ran the session, as the protocol names it.",
    "part": "The part of the protocol.",
    "block": "The block within the part, from 1.",
    "trial": "The trial's number in the part's schedule, from 1.",
    "order": "The trial's place among those really shown in the part, from 1.",
    "attempt": "1, or more where earlier attempts at the trial were voided.",
    "exposure": "How often the participant had now seen these levels, voided and resumed too.",
    "of_part": "The part whose trial the answers are about.",
    "duration_s": "How long the trial's presentations were shown.",
    "late_frames": "Frames of the trial that came late.",
    "protocol_version": "The start of the hash of the protocol version that was run.",
    "simulated": "true where a simulated observer answered, and no person.",
    "pilot": "true for a pilot session.",
}
_UNLESS_TAKEN = {"stage": "web for a session in a browser, and lab for any other."}
_PAIR = {
    "first": "The level of `{}` shown first, or on the left.",
    "second": "The level of `{}` shown second, or on the right.",
    "pair": "The two levels of `{}`, whatever their order.",
}
_UNITS = {
    "_deg_s": "degrees per second",
    "_m_s": "metres per second",
    "_s": "seconds",
    "_ms": "milliseconds",
    "_m": "metres",
    "_deg": "degrees",
    "_hz": "hertz",
}


class Variable(NamedTuple):
    """A row of the codebook."""

    table: str
    column: str
    meaning: str
    unit: str
    values: str


def variable(protocol: Protocol, table: str, column: str, recorded: Mapping[str, Any]) -> Variable:
    """Describe a column of a table. ``recorded`` maps the task's columns to their meanings."""
    meanings = meanings_of(protocol, table)
    declared = sickness_columns(protocol, table) | {
        **item_columns(list(meanings.items.values())),
        **meanings.scores,
        **recorded,
    }
    meaning = _factor(protocol, table, column) or COMMON.get(column) or declared.get(column)
    meaning = meaning or _UNLESS_TAKEN.get(column)
    unit = next((unit for ending, unit in _UNITS.items() if column.endswith(ending)), "")
    labels = meanings.labels.get(column, {})
    levels = [
        f"{level} = {labels[level]}" if labels.get(level, level) != level else level
        for level in map(text_of, meanings.levels.get(column, ()))
    ]
    values = "; ".join(levels) or _scale(meanings.items.get(column))
    return Variable(
        table, column, meaning or "Recorded by the task, scene or camera.", unit, values
    )


def _factor(protocol: Protocol, table: str, column: str) -> str:
    if column in protocol.definition.groups:
        return "A factor between participants."
    asked = table in protocol.questionnaires
    crossing = protocol.about(table) if asked else protocol.crossings.get(table)
    if crossing is None or column not in crossing.columns:
        return ""
    if crossing.part.paired and column in _PAIR:
        return _PAIR[column].format(crossing.part.paired)
    if column in crossing.part.places:
        return f"The level of `{crossing.part.together}` at this place, counted from the top left."
    if column == crossing.part.adjusted:
        return "The level that the participant set, as in `response`."
    if column == crossing.part.adaptive:
        return "The level that the staircase set for the trial."
    if "." in column:
        factor, _, key = column.partition(".")
        return f"The `{key}` of the trial's level of `{factor}`."
    return "A factor within participants: its level in the trial."


def _scale(item: AnyItem | None) -> str:
    if isinstance(item, Likert):
        points = enumerate(item.point_labels(), item.lowest)
        return "; ".join(f"{point} = {label}" if label else str(point) for point, label in points)
    if isinstance(item, Slider):
        labels = f" ({' … '.join(item.labels)})" if item.labels else ""
        return f"from {item.min:g} to {item.max:g} in steps of {item.step:g}{labels}"
    if isinstance(item, Number):
        ends = (("from", item.min), ("to", item.max))
        return " ".join(f"{word} {text_of(end)}" for word, end in ends if end is not None)
    return ""
