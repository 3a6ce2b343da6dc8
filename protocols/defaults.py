"""What a stored version of a protocol ran with, where today's camstudy would choose otherwise.

Each stored version has its defaults and its conditions written out, under ``resolved``. A study
that has begun is run from those, so no change of a default or of a reader reaches its people.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from camstudy.core.kinds import Spec, is_plugin
from camstudy.core.params import FOR_RECORDS, Defaults
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import Levels, matches, text_of

FROZEN_BY: Mapping[str, Defaults] = {
    "0.1.0": {"Part": {"order": "shuffled"}, "StoryParams": {"story": Path("golden-bird")}}
}
"""By release: its defaults for the design, for a study that it froze and never stored."""
_NEVER_SHOWN = {"analyse", "simulate"}
"""Keys that change no session. Corrections to these apply to old studies too."""


def note_changed_defaults(today: Any, stored: Any, found: Defaults) -> None:
    """Add to ``found`` each default under ``today`` that has another value in its stored dump.

    Both must come from the same written text. A plug-in's defaults are its author's to change.
    """
    if isinstance(today, Spec):
        note_changed_defaults(today.params, stored, found)
    elif isinstance(today, BaseModel):
        if isinstance(stored, Mapping) and not is_plugin(type(today)):
            _note_fields(today, stored, found)
    elif isinstance(today, Mapping) and isinstance(stored, Mapping):
        note_changed_defaults([*today.values()], [*stored.values()], found)
    elif isinstance(today, list | tuple) and isinstance(stored, list):
        for own, then in zip(today, stored, strict=False):
            note_changed_defaults(own, then, found)


def _note_fields(today: BaseModel, stored: Mapping[str, Any], found: Defaults) -> None:
    cls = type(today)
    fields = {n: f for n, f in cls.model_fields.items() if n not in _NEVER_SHOWN}
    unwritten = set(fields) - today.model_fields_set
    dump = today.model_dump(mode="json", include=unwritten, context=FOR_RECORDS)
    for name, field in fields.items():
        if (key := field.alias or name) not in stored:
            continue
        value, then = getattr(today, name), stored[key]
        if name not in unwritten:
            note_changed_defaults(value, then, found)
        elif isinstance(value, BaseModel) and isinstance(then, Mapping):
            _note_fields(value, then, found)
            if inner := found.get(type(value).__name__):
                found.setdefault(cls.__name__, {})[name] = value.model_copy(update=inner)
        # A value that follows from other keys is no default.
        elif dump.get(name, then) != then and (
            field.validate_default or value == field.get_default(call_default_factory=True)
        ):
            declared: Any = field.annotation
            found.setdefault(cls.__name__, {})[name] = TypeAdapter(declared).validate_python(then)


def rows_as_run(crossing: Crossing, groups: list[Levels], run: Sequence[Levels]) -> list[Levels]:
    """The rows of a conditions file as a stored version lists them, in the file's order.

    ``run`` holds the levels of the part's stored conditions. A row that would be shown today, and
    is none of them, was not run.
    """
    columns = list(crossing.rows[0])
    stored = [{name: levels.get(name) for name in columns} for levels in run]
    by_text = {tuple(map(text_of, row.values())): row for row in stored}
    by_value = {_values(row): row for row in stored}
    shown = {
        _values({name: levels[name] for name in columns})
        for group in groups
        if matches(group, crossing.part.only)
        for levels in crossing.cells(group)
    }
    rows = []
    for row in crossing.rows:
        twin = by_text.get(tuple(map(text_of, row.values()))) or by_value.get(_values(row))
        if twin or _values(row) not in shown:
            rows.append(twin or row)
    return rows


def _values(row: Levels) -> tuple[object, ...]:
    """A row's cells, in which ``0.5`` and ``0.50`` are the same."""

    def value(text: str) -> object:
        try:
            return repr(float(text.replace(",", ".")))
        except ValueError:
            return text.casefold()

    return tuple(value(text_of(cell)) for cell in row.values())
