"""Registries of kinds: tasks, cameras, scenes and analyses, found by name and loaded on demand."""

import os
import pkgutil
import sys
from collections.abc import Mapping, Set
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import GetPydanticSchema, PydanticUserError, ValidationInfo
from pydantic_core import core_schema

from camstudy.core import params as declared
from camstudy.core.errors import UserError, each, suggest
from camstudy.core.params import Files, Place, dotted, files_of, mistake, validate


class Kind:
    """Base of tasks, cameras, scenes and analyses. The reference shows a kind's docstring."""

    kind: ClassVar[str] = ""
    """The name by which protocols refer to this kind."""
    Params: ClassVar[type[declared.Params]] = declared.Params
    """The class that declares this kind's parameters."""

    @classmethod
    def summary_line(cls) -> str:
        """The first paragraph of the docstring."""
        return " ".join((cls.__doc__ or cls.kind).strip().split("\n\n")[0].split())


K = TypeVar("K", bound=Kind)


class Plugins(dict[tuple[str, str], Any]):
    """The classes from one study's plug-in files, by noun and name, as in ("camera", "glide").

    Inside ``with plugins:``, the registries find these kinds and no other study's, in the current
    thread only. A study's ``Files`` and each ``Spec`` hold their plug-ins and enter them when
    needed, so their callers do not have to.
    """

    def __enter__(self) -> None:
        _ENTERED.set((*_ENTERED.get(), self))

    def __exit__(self, *exception: object) -> None:
        _ENTERED.set(_ENTERED.get()[:-1])


_ENTERED: ContextVar[tuple[Plugins, ...]] = ContextVar("plugins", default=(Plugins(),))


def _current() -> Plugins:
    return _ENTERED.get()[-1]


def is_plugin(cls: type) -> bool:
    """Whether a kind comes from a plug-in file or an installed package, not from camstudy."""
    return not cls.__module__.startswith("camstudy.")


@dataclass(frozen=True)
class Spec(Generic[K]):
    """A kind with checked parameters."""

    cls: type[K]
    params: declared.Params
    plugins: Plugins = field(default_factory=_current, compare=False, repr=False)
    """Where the kind looks up any others that it makes, such as a camera's default mount."""

    def build(self, *arguments: Any) -> K:
        """Make an instance of the kind, as ``cls(params, *arguments)``."""
        make: Any = self.cls
        with self.plugins:
            built: K = make(self.params, *arguments)
        return built

    def as_data(self, context: object = declared.FOR_RECORDS) -> dict[str, Any]:
        """The kind and every parameter as plain data. With ``Files``, paths can be found again."""
        values = self.params.model_dump(mode="json", by_alias=True, context=context)
        return {"kind": self.cls.kind} | values


class Registry(Generic[K]):
    """The kinds of one base class.

    A built-in kind is a module of ``package`` with the kind's name; modules that start with an
    underscore are not kinds. Installed kinds are entry points in the group ``group``.
    """

    def __init__(self, noun: str, base: type[K], package: str, group: str) -> None:
        self.noun = noun
        self.base = base
        self._package = package
        self._group = group
        self._loaded: dict[str, type[K]] = {}

    def built_in(self) -> list[str]:
        """The names of the kinds that ship with camstudy."""
        modules = pkgutil.iter_modules(import_module(self._package).__path__)
        return sorted(module.name for module in modules if not module.name.startswith("_"))

    def names(self) -> list[str]:
        """List the names of the built-in kinds, the installed ones and the current plug-ins."""
        added = (name for noun, name in _current() if noun == self.noun)
        return sorted({*self.built_in(), *self._entry_points(), *added})

    def get(self, name: str, place: str = "") -> type[K]:
        """Look up a kind's class. A plug-in wins over a built-in kind of the same name."""
        cls: type[K] | None = _current().get((self.noun, name)) or self._loaded.get(name)
        return cls or self._loaded.setdefault(name, self._load(name, place))

    def defined_in(self, module: ModuleType) -> list[type[K]]:
        """The kinds that a module defines."""
        return [
            value
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, self.base)
            and value.__module__ == module.__name__
            and vars(value).get("kind")
        ]

    def add(self, cls: type[K]) -> None:
        """Add a kind to the current ``Plugins``. Raises ``TypeError`` if it is declared wrongly."""
        if _current().get((self.noun, cls.kind), cls) is not cls:
            raise TypeError(f"another plug-in already has a {self.noun} of this name")
        self._vet(cls)
        _current()[self.noun, cls.kind] = cls

    def installed(self) -> list[type[K]]:
        """The kinds that have been loaded from other packages' entry points."""
        return list(filter(is_plugin, self._loaded.copy().values()))

    def spec(self, data: Any, place: Place = dotted, files: Files | None = None) -> Spec[K]:
        """Check a protocol's ``name`` or ``{kind: name, parameter: value, ...}``."""
        given = {"kind": data} if isinstance(data, str) else data
        with files.plugins if files else _current():
            if not isinstance(given, Mapping) or not isinstance(given.get("kind"), str):
                remedy = f"Write `{{kind: NAME, ...}}`. {suggest('', self.names())}"
                message = f"this does not name a kind of {self.noun}"
                raise UserError(message, place=place(()), remedy=remedy)
            cls = self.get(given["kind"], place(("kind",) if given is data else ()))
            values = {key: value for key, value in given.items() if key != "kind"}
            return Spec(cls, validate(cls.Params, values, place, files))

    def nested(self) -> GetPydanticSchema:
        """For a parameter that is itself a kind: ``Annotated[Spec[Camera], CAMERAS.nested()]``."""

        def check(data: Any, info: ValidationInfo) -> Spec[K]:
            try:
                return data if isinstance(data, Spec) else self.spec(data, files=files_of(info))
            except UserError as error:
                found = each(error)
                message = "; ".join(f"{e.place}: {e.message}".lstrip(": ") for e in found)
                raise mistake(message, " ".join(e.remedy for e in found)) from None

        written = core_schema.union_schema([core_schema.str_schema(), core_schema.dict_schema()])
        return GetPydanticSchema(
            lambda *_: core_schema.with_info_plain_validator_function(
                check,
                json_schema_input_schema=written,
                serialization=core_schema.plain_serializer_function_ser_schema(
                    lambda spec, info: spec.as_data(info.context), info_arg=True
                ),
            )
        )

    def _vet(self, cls: type[K]) -> None:
        if not (isinstance(cls.Params, type) and issubclass(cls.Params, declared.Params)):
            raise TypeError("its `Params` must be a subclass of `camstudy.Params`")
        try:
            cls.Params.model_rebuild()
        except (NameError, PydanticUserError) as error:
            raise TypeError(f"its `Params` cannot be read: {str(error).split('. ')[0]}") from None
        for name in dir(self.base):
            for shape, told in ((Mapping, "a dict, {name: meaning}"), (Set, "a frozenset")):
                usual, given = getattr(self.base, name, None), getattr(cls, name, None)
                if (
                    name[0] != "_"
                    and isinstance(usual, shape)
                    and not isinstance(given, shape | property | cached_property)
                ):
                    raise TypeError(f"its `{name}` must be {told}")

    def _entry_points(self) -> dict[str, Any]:
        folders = tuple((x, os.path.getmtime(x)) for x in sys.path if os.path.exists(x))
        return {point.name: point for point in _installed(folders).select(group=self._group)}

    def _load(self, name: str, place: str) -> type[K]:
        if point := self._entry_points().get(name):
            try:
                cls = point.load()
                if not (isinstance(cls, type) and issubclass(cls, self.base) and cls.kind == name):
                    raise TypeError(f"it is not a {self.base.__name__} with kind = {name!r}")
                self._vet(cls)
            except Exception as error:
                raise UserError(
                    f"the installed {self.noun} `{name}` ({point.value}) does not load: {error}",
                    place=place,
                    remedy="Mend or reinstall its package.",
                ) from None
            return cls
        if name in self.built_in():
            return self.defined_in(import_module(f"{self._package}.{name}"))[0]
        message, remedy = f"unknown {self.noun} `{name}`", suggest(name, self.names())
        raise UserError(message, place=place, remedy=remedy, code="unknown_kind")


@lru_cache(maxsize=1)
def _installed(folders: tuple[tuple[str, float], ...]) -> Any:
    """Every package's entry points. Installing a package changes its folder's time."""
    from importlib.metadata import entry_points

    return entry_points()
