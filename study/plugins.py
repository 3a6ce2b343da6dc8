"""Loading a protocol's plug-in files, and reporting their exceptions at their own lines."""

import hashlib
import importlib.machinery
import importlib.util
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from camstudy.analysis.contract import ANALYSES
from camstudy.core.errors import UserError, raise_all
from camstudy.core.kinds import Plugins, Registry, Spec, is_plugin
from camstudy.core.params import Params
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES
from camstudy.study.task import TASKS

REGISTRIES: tuple[Registry[Any], ...] = (TASKS, CAMERAS, SCENES, ANALYSES)
LOADING = threading.RLock()
"""Held while a study opens: threads share ``sys.modules`` and pydantic's lazily built models."""
_FILES_RUN: set[str] = set()
"""The path of every plug-in file that has been run, to recognise it in a traceback."""


def load_plugins(paths: Iterable[Path]) -> Plugins:
    """Run plug-in files and return their kinds, or raise the mistakes of all the files."""
    plugins, errors = Plugins(), []
    with LOADING, plugins:
        for path in paths:
            try:
                _register(_run(path), path)
            except UserError as error:
                errors.append(error)
    raise_all(errors)
    return plugins


@contextmanager
def plugins_loaded(paths: Iterable[Path]) -> Iterator[None]:
    """Use plug-in files without a study, and report their exceptions as ``UserError``."""
    try:
        with load_plugins(paths):
            yield
    except (Exception, SystemExit) as error:
        raise_if_from_plugin(error)
        raise


def raise_if_from_plugin(error: BaseException | None) -> None:
    """If an unexpected exception passed through a plug-in, raise a ``UserError`` at that line."""
    unexpected = isinstance(error, Exception | SystemExit) and not isinstance(error, UserError)
    if error is not None and unexpected and (found := blame(error)):
        raise found from None


def blame(error: BaseException) -> UserError | None:
    """Describe an exception at its last line in a plug-in. None if it passed through none."""
    modules = [sys.modules.get(c.__module__) for r in REGISTRIES for c in r.installed()]
    theirs = _FILES_RUN | {getattr(module, "__file__", None) for module in modules}
    frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    for name, line in reversed(frames):
        if name in theirs:
            said = error.msg if isinstance(error, SyntaxError) else error
            return UserError(
                f"the plug-in raised {type(error).__name__}: {said}",
                place=f"{name}:{line}",
                remedy="Mend that line; `camstudy check` tries every plug-in.",
            )
    return None


def plug_ins_in(recipe: Recipe) -> list[str]:
    """List the names of the plug-ins that a recipe uses, including cameras inside other cameras."""
    return list(dict.fromkeys(cls.kind for cls in plug_in_classes(recipe)))


def plug_in_classes(recipe: Recipe) -> list[Any]:
    """List the classes of those plug-ins."""
    return list(filter(is_plugin, (*_classes(recipe.scene), *_classes(recipe.camera))))


def _classes(value: object) -> Iterator[Any]:
    if isinstance(value, Spec):
        yield from (value.cls, *_classes(value.params))
    elif isinstance(value, Params | dict):
        for inner in dict(value).values():
            yield from _classes(inner)


@contextmanager
def blaming_plugins(recipe: Recipe, place: str) -> Iterator[None]:
    """Blame a recipe's plug-ins for exceptions in the block, even those that camstudy raises."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if not (names := plug_ins_in(recipe)):
            raise
        raise blame(error) or UserError(
            f"`{'` or `'.join(names)}` does not fit camstudy: {type(error).__name__}: {error}",
            place=place,
            remedy="A camera takes (params, scene, seed), and a scene (params, seed). step() takes "
            "(dt_s, controls); a Pose holds numbers; state() gives a list, and summary() a dict.",
        ) from None


def _run(path: Path) -> ModuleType:
    name = f"camstudy_plugin_{hashlib.sha256(str(path).encode()).hexdigest()[:12]}"
    loader = _Source(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    _FILES_RUN.add(str(path))
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise blame(error) or UserError(
            f"this is not a Python file: {error}", place=str(path), remedy="Save it as UTF-8 text."
        ) from None
    return module


class _Source(importlib.machinery.SourceFileLoader):
    """A loader that bypasses cached bytecode, so the code that runs is the code that was hashed."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)


def _register(module: ModuleType, path: Path) -> None:
    found = [(registry, cls) for registry in REGISTRIES for cls in registry.defined_in(module)]
    if not found:
        raise UserError(
            "this file defines no kind",
            place=str(path),
            remedy='Subclass Camera, Scene, Task or Analysis, and give the class `kind = "name"`.',
        )
    for registry, cls in found:
        try:
            registry.add(cls)
        except TypeError as error:
            raise UserError(
                f"the {registry.noun} `{cls.kind}` cannot be used: {error}",
                place=str(path),
                remedy=f"Mend the class `{cls.__name__}`.",
            ) from None
