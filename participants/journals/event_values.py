"""The type of each field of an event, so that a line with a wrong value counts as damaged.

A field's name has one type, whichever event holds it. Keys that are not named here, such as those
of a later release, may hold anything but a number too large to compute with.
"""

import sys
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as schema

from camstudy.participants.journals.events import TYPES, Event

LIMIT_COUNT = 10**9
"""The largest step, trial, slot or number of frames."""
LIMIT_NUMBER = 1e100
"""The largest time, angle or rate."""

_TEXT = schema.str_schema(strict=True)
_FLAG = schema.bool_schema(strict=True)
_WHOLE = schema.int_schema(strict=True)
_COUNT = schema.int_schema(strict=True, ge=0, le=LIMIT_COUNT)
_NUMBER = schema.float_schema(strict=True, ge=-LIMIT_NUMBER, le=LIMIT_NUMBER)
_ANYTHING = schema.any_schema()
_MAPPING = schema.is_instance_schema(dict)
_or_null = schema.nullable_schema


def _each(kind: CoreSchema, names: str) -> dict[str, CoreSchema]:
    return dict.fromkeys(names.split(), kind)


def _record(fields: Mapping[str, CoreSchema], needs: Collection[str] = ()) -> CoreSchema:
    return schema.typed_dict_schema(
        {name: schema.typed_dict_field(x, required=name in needs) for name, x in fields.items()}
    )


_KEY = _record({"t_s": _NUMBER, "name": _TEXT, "source": _TEXT, "early": _FLAG})
_PRESENTATION = _record(
    {
        **_each(_COUNT, "n_frames late_frames"),
        **_each(_or_null(_NUMBER), "onset_s duration_s marker_zero_s"),
        **_each(_MAPPING, "scene camera until view sound rumble summary details"),
        "frames": _or_null(_TEXT),
        "role": _TEXT,
        "seed": _WHOLE,
        "lens": schema.list_schema(_NUMBER, min_length=2, max_length=2),
    }
)
_DISPLAY = _record(
    {
        **_each(_or_null(_NUMBER), "width_px height_px refresh_hz fov_deg"),
        **_each(_or_null(_FLAG), "windowed vsync touch"),
        "joystick": _or_null(_MAPPING),
    }
)
FIELDS = {
    **_each(_TEXT, "event time uid participant kind protocol stage observer platform type"),
    **_each(_TEXT, "part task input item questionnaire reason action text by hash camstudy"),
    **_each(_TEXT, "path exported_as"),
    **_each(_or_null(_TEXT), "station of_part browser"),
    **_each(_FLAG, "resumed given practice check seen analysed"),
    **_each(_COUNT, "format sequence slot step block trial attempt order exposure number"),
    **_each(_or_null(_NUMBER), "t_s rt_s correct silent_s confirm_s"),
    **_each(_or_null(_COUNT), "changes loops early_presses resumptions"),
    **_each(_MAPPING, "groups orders levels result"),
    **_each(schema.dict_schema(values_schema=_TEXT), "versions pieces"),
    **_each(schema.list_schema(_TEXT), "changed sessions options"),
    "seed": _WHOLE,
    "value": _ANYTHING,
    "display": _or_null(_DISPLAY),
    "keys": schema.list_schema(_KEY),
    "presentations": schema.list_schema(_PRESENTATION),
}
"""The type of each field that ``events`` declares."""

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * sys.float_info.max_10_exp


@cache
def _validator(event: str | None) -> SchemaValidator:
    """The check of a declared event, by its name, or of any other."""
    if event is None:
        return SchemaValidator(_record({"time": _TEXT}))
    names = sorted(TYPES[event].fields & FIELDS.keys())
    return SchemaValidator(_record({name: FIELDS[name] for name in names}, TYPES[event].needs))


def check_values(event: Event, line: bytes) -> None:
    """Raise ``ValueError``, naming the field, if the event read from a line has a wrong value."""
    if len(line) > len(_LONG_NUMBER) and _LONG_NUMBER in line.translate(_DIGITS_AS_ZEROS):
        for name in (name for name, value in event.items() if _overflows(value)):
            raise ValueError(f"its `{name}` holds a number that is too large")
    try:
        _validator(event["event"] if event["event"] in TYPES else None).validate_python(event)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        if first["type"].startswith(("less_than", "greater_than")):
            raise ValueError(f"its `{name}` is out of range") from None
        raise ValueError(f"its `{name}` is missing or of the wrong type") from None


def _overflows(value: Any) -> bool:
    """Whether a value is or holds a number beyond the floats. Digits in a text do not count."""
    if isinstance(value, dict | list):
        return any(map(_overflows, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float) and abs(value) > sys.float_info.max
