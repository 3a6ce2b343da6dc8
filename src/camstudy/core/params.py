"""Typed parameters, and the translation of pydantic's errors into plain messages."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, cast, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    PlainSerializer,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from camstudy.core.documents import Where
from camstudy.core.errors import Code, UserError, UserErrors, closest, suggest
from camstudy.core.files import missing_file


class Params(BaseModel):
    """Base class for declaring parameters. Unknown keys are refused, and values cannot change.

    Declare each parameter as a pydantic field, with its unit at the end of its name, as in
    ``speed_m_s`` or ``fov_deg``. The JSON Schema and the reference pages show each field's
    ``description``. Numbers must be finite.

    Examples
    --------
    >>> from pydantic import Field
    >>> class Sway(Params):
    ...     amplitude_m: float = Field(0.02, ge=0, description="How far the head sways.")
    ...     rate_hz: float = Field(1.0, gt=0, description="Sways each second.")
    >>> Sway(rate_hz=2)
    Sway(amplitude_m=0.02, rate_hz=2.0)
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and info.field_name:
            annotation = cls.model_fields[info.field_name].annotation
            if annotation in (int, float, int | None, float | None):
                raise mistake(f"`{str(value).lower()}` is not a number", "Give a number.")
        return value

    @model_validator(mode="before")
    @classmethod
    def _checks_kept_defaults(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, dict) and (kept := _kept(cls, info)):
            return {k: v for k, v in kept.items() if cls.model_fields[k].validate_default} | data
        return data

    @model_validator(mode="after")
    def _keeps_its_defaults(self, info: ValidationInfo) -> Self:
        kept = _kept(type(self), info).items()
        vars(self).update({k: v for k, v in kept if k not in self.model_fields_set})
        return self


def _kept(cls: type[Params], info: ValidationInfo) -> Mapping[str, Any]:
    ours = isinstance(info.context, Files) and cls.__module__.startswith("camstudy.")
    return cast(Files, info.context).defaults.get(cls.__name__, {}) if ours else {}


P = TypeVar("P", bound=Params)
Defaults = dict[str, dict[str, Any]]
"""Values for keys that are left out, by the name of the class that declares them, and the key."""
_HOMES = {
    "fov_deg": "a part's `view`, or under `display`",
    **dict.fromkeys(("vignette", "crosshair", "delay_s"), "a part's `view`"),
    "time_s": "a part's `until`",
}
"""Where the keys belong that people most often give to a camera or a scene."""


def mistake(message: str, remedy: str = "") -> PydanticCustomError:
    """Make the error that a validator raises to give both a message and a remedy."""
    return PydanticCustomError("mistake", "{message}", {"message": message, "remedy": remedy})


@dataclass
class Files:
    """A study's files: the folder that paths start from, the files named, and the plug-ins."""

    folder: Path = field(default_factory=Path)
    named: set[Path] = field(default_factory=set)
    plugins: AbstractContextManager[object] = field(default_factory=nullcontext, kw_only=True)
    """The study's ``Plugins``, once its plug-in files have been run."""
    as_run: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """The ``resolved`` data of a stored version, which its files must give again."""
    defaults: Defaults = field(default_factory=dict, kw_only=True)
    """The defaults that a study began with, where today's differ."""

    def locate(self, written: str) -> Path:
        """Resolve a path as the protocol wrote it. A stored protocol uses its copies."""
        return (self.folder / written).absolute()

    def add(self, path: Path | str) -> Path:
        """Note a file that the study depends on, and return its absolute path."""
        full = self.locate(str(path).replace("\\", "/"))
        if not full.is_file():
            raise missing_file(full)
        self.named.add(full)
        return full


def files_of(info: ValidationInfo) -> Files:
    """Return the study's ``Files`` inside a validator, to add files such as a model's textures."""
    return info.context if isinstance(info.context, Files) else Files()


def _input_file(path: Path, info: ValidationInfo) -> Path:
    try:
        return files_of(info).add(path)
    except UserError as error:
        raise mistake(f"there is no file `{path}`", error.remedy) from None


def _in_records(path: Path, info: SerializationInfo) -> str:
    if isinstance(files := info.context, Files) and path.is_relative_to(files.folder.absolute()):
        return path.relative_to(files.folder.absolute()).as_posix()
    return path.name if info.context == FOR_RECORDS else str(path)


FOR_RECORDS = {"records": True}
"""The pydantic context for dumps stored in records, which shortens paths to file names."""

InputFile = Annotated[
    Path, AfterValidator(_input_file), PlainSerializer(_in_records, when_used="json")
]
"""A path relative to the protocol. The file is hashed and stored with the records."""

Place = Callable[[Where], str]
"""A function that describes where a value is, given the keys that lead to it."""


def dotted(where: Where) -> str:
    """Describe the place of a value that came from no file, as its keys joined by dots."""
    return ".".join(map(str, where))


def validate(model: type[P], data: Any, place: Place = dotted, files: Files | None = None) -> P:
    """Build parameters from plain data, or raise every mistake in it as one ``UserErrors``."""
    try:
        return model.model_validate(data, context=files)
    except ValidationError as error:
        raise UserErrors(_explain(model, data, error.errors(), place)) from None


def _explain(
    model: type[Params], data: Any, details: list[ErrorDetails], place: Place
) -> Iterator[UserError]:
    found: dict[Where, list[ErrorDetails]] = {}
    for detail in details:
        found.setdefault(_where(data, detail), []).append(detail)
    errors: dict[Where, UserError] = {}
    for where, group in found.items():
        own = [detail for detail in group if detail["type"] == "mistake"]
        # Each branch of a union complains. The one that got furthest is the one that was meant.
        deeper = any(other[: len(where)] == where != other for other in found)
        if own or not deeper:
            errors[where] = _error(model, data, where, own or group, place)
    # A misspelt key is one mistake, not also a missing one.
    meant = {(*where[:-1], error.meant) for where, error in errors.items() if error.meant}
    for where, error in errors.items():
        if not (error.code == "missing_key" and where in meant):
            yield error


def _where(data: Any, detail: ErrorDetails) -> Where:
    """The error's location without the names of union branches, which are not in the file."""
    where: list[str | int] = []
    for key in detail["loc"]:
        in_list = isinstance(data, list | tuple) and isinstance(key, int) and key < len(data)
        if in_list or (isinstance(data, Mapping) and key in data):
            where.append(key)
            data = data[key]
    last = detail["loc"][-1:]
    if detail["type"] in ("missing", "extra_forbidden") and tuple(where[-1:]) != last:
        where += last
    return tuple(where)


def _error(
    model: type[Params], data: Any, where: Where, group: list[ErrorDetails], place: Place
) -> UserError:
    detail = group[0]
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    code: Code = ""
    meant = ""
    if kind == "mistake":
        message, remedy = context["message"], context["remedy"]
    elif kind == "value_error":
        message, remedy = str(context["error"]), ""
    elif kind == "extra_forbidden":
        keys = _keys(model, data, where[:-1])
        message, remedy = f"unknown key `{where[-1]}`", suggest(where[-1], keys)
        code, meant = "unknown_key", closest(where[-1], keys)
        if not meant and (key := closest(where[-1], _HOMES)):
            remedy = f"`{key}` goes under {_HOMES[key]}, and not here. {remedy}"
        if given is None and " " in str(where[-1]):
            remedy, meant = 'Inside {…}, put "quotes" around text that holds a comma.', ""
    elif kind == "missing" and isinstance(where[-1], int):
        message, remedy = "this list is too short", "Add the missing values."
    elif kind == "missing":
        message, remedy, code = f"`{where[-1]}` is missing", "Add it.", "missing_key"
    elif kind == "literal_error" and len(group) == 1:
        choices = re.split(r", | or ", context["expected"].replace("'", ""))
        message, remedy = f"{_shown(given)} is not allowed here", suggest(given, choices)
    else:
        message = f"{_shown(given)} is not allowed here"
        remedy = "; or ".join(dict.fromkeys(map(_expectation, group))) + "."
        remedy = remedy[0].upper() + remedy[1:]
    return UserError(message, place=place(where), remedy=remedy, code=code, meant=meant)


def _expectation(detail: ErrorDetails) -> str:
    if detail["type"] in ("model_type", "dict_type", "model_attributes_type"):
        return "give `key: value` pairs"
    if detail["type"] in ("list_type", "tuple_type"):
        return "give a list, such as [a, b]"
    text = detail["msg"].replace("Input should be", "it should be").replace("Tuple", "the list")
    text = re.sub(r", unable to parse.*| after validation", "", text)
    return (
        text.replace("a valid string", "text").replace("a valid ", "a ").replace("a int", "an int")
    )


def _shown(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "this mapping" if isinstance(value, Mapping) else "this list"
    return "an empty value" if value is None else f"`{str(value)[:60]}`"


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _keys(model: type[BaseModel], data: Any, where: Where) -> list[str]:
    """The keys that may stand at a place, in whichever declaration fits the data there best."""
    models = [model]
    for key in where:
        if declared := [type_ for m in models for name, type_ in _fields(m).items() if name == key]:
            models = [inner for annotation in declared for inner in _models(annotation)]
        data = data[key]

    def fit(candidate: type[BaseModel]) -> tuple[int, int]:
        known = {key: get_args(type_) for key, type_ in _fields(candidate).items() if key in data}
        return sum(data[key] in names for key, names in known.items()), len(known)

    return list(_fields(max(models, key=fit))) if models and isinstance(data, Mapping) else []
