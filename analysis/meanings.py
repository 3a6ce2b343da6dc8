"""What a protocol says about its tables' columns: their levels, labels and questions."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from camstudy.core.errors import UserError
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import text_of
from camstudy.protocols.items import AnyItem, Choice, Items, Rank, Text, ticks_several
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.variables import substitute

_CELLS_LOOKED_AT = 500


@dataclass
class Meanings:
    """The levels, labels and questions of each column in a part's or questionnaire's table."""

    levels: dict[str, list[Any]] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    items: dict[str, AnyItem] = field(default_factory=dict)
    random: tuple[str, ...] = ()
    """The factors marked ``random``."""
    scores: dict[str, str] = field(default_factory=dict)
    """What each of a questionnaire's scores means."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit of each column whose name does not end in one."""

    def offer(self, column: str, options: Any) -> None:
        """Record a column's options, given as a list or as a mapping to their labels."""
        if isinstance(options, dict | list):
            known = self.levels.setdefault(column, [])
            known += [text for text in map(text_of, options) if text not in known]
        if isinstance(options, dict):
            plain = {key: str(label) for key, label in options.items()}
            self.labels[column] = plain | self.labels.get(column, {})

    def ask(self, item: AnyItem) -> None:
        """Record the question that a column answers."""
        self.items.setdefault(item.id, item)
        if isinstance(item, Choice | Rank):
            self.offer(item.id, item.options)


def table_names(protocol: Protocol) -> list[str]:
    """The parts that are not practice, then the questionnaires."""
    parts = [name for name, part in protocol.parts.items() if not part.practice]
    return [*parts, *protocol.questionnaires]


def asked_once(protocol: Protocol) -> list[str]:
    """The questionnaires that are about the person, and not about a trial."""
    return [name for name in protocol.questionnaires if protocol.about(name) is None]


@lru_cache(maxsize=64)
def personal_items(protocol: Protocol, table: str) -> dict[str, tuple[str, AnyItem]]:
    """The closed questions asked once, such as age, which a table can use as further columns.

    A name that two questions share, or that one of the table's factors has, is not among them.
    """
    asked = [(q, item) for q in asked_once(protocol) for item in protocol.questionnaires[q].items]
    uses = Counter(item.id for _, item in asked)
    uses.update(list(protocol.parts[table].factors) if table in protocol.parts else [])
    return {i.id: (q, i) for q, i in asked if uses[i.id] == 1 and not isinstance(i, Text)}


def personal_columns(protocol: Protocol, table: str) -> dict[str, str]:
    """The personal items, and the scores computed once under a name of their own, each with its
    questionnaire.
    """
    scores = [(name, q) for q in asked_once(protocol) for name in protocol.questionnaires[q].scores]
    uses = Counter(name for name, _ in scores)
    found = {name: q for name, q in scores if uses[name] == 1}
    for name, (q, item) in personal_items(protocol, table).items():
        found[name] = q
        if ticks_several(item):
            found |= {f"{name}_{option}": q for option in item.options}
    return found


@lru_cache(maxsize=64)
def meanings_of(protocol: Protocol, name: str) -> Meanings:
    """Describe the columns of a part or questionnaire. An unknown name gives empty meanings."""
    found = Meanings(levels={name: list(x) for name, x in protocol.definition.groups.items()})
    if name in protocol.questionnaires:
        if crossing := protocol.about(name):
            found.levels |= _factor_levels(crossing)
        for item in protocol.items(name):
            found.ask(item)
        found.scores = {x: y.meaning() for x, y in protocol.questionnaires[name].scores.items()}
    elif crossing := protocol.crossings.get(name):
        found.levels |= _factor_levels(crossing)
        part = crossing.part
        if part.compared and part.task in ("choose", "rank"):
            criteria = part.ask.get("criteria")
            columns = ["response", "expected" if part.paired else "rank"]
            for column in columns + list(criteria if isinstance(criteria, dict) else ()):
                found.offer(column, crossing.levels[part.compared])
        _read_task(protocol, crossing, found)
    if crossing:
        found.random = tuple(name for name, x in crossing.part.factors.items() if x.random)
    return found


def _factor_levels(crossing: Crossing) -> dict[str, list[Any]]:
    return {
        column: [level for level in crossing.levels[column] if level is not None]
        for column in crossing.columns
    }


def _read_task(protocol: Protocol, crossing: Crossing, found: Meanings) -> None:
    for options in _asked(protocol, crossing, "options"):
        found.offer("response", options)
        found.offer("expected", options)
    if crossing.part.task == "reproduce":
        measures = set(_asked(protocol, crossing, "measure")) or {"distance"}
        if len(measures) == 1:
            unit = "deg" if measures == {"angle"} else "m"
            found.units = dict.fromkeys(("standard", "response", "error"), unit)
    ends = [*_asked(protocol, crossing, "before"), *_asked(protocol, crossing, "after")]
    for column in ("before", "after") if ends else ():
        found.offer(column, ends)
    # A prompt is kept as written, since with its variables filled it would fit only some trials.
    for items in (crossing.part.ask.get("items"), *_asked(protocol, crossing, "items")):
        with suppress(ValidationError):
            for item in TypeAdapter(Items).validate_python(items) if items else ():
                found.ask(item)
            if found.items:
                break


def _asked(protocol: Protocol, crossing: Crossing, key: str) -> Iterator[Any]:
    """The values that one of the task's parameters takes over the part's conditions."""
    written = crossing.part.ask.get(key)
    if "$" not in str(written):
        yield from () if written is None else (written,)
        return
    for groups in protocol.groups:
        for levels in crossing.cells(groups)[:_CELLS_LOOKED_AT]:
            with suppress(UserError):
                yield substitute(
                    written, crossing.variables({**groups, **crossing.members(levels)[0]})
                )
