"""Running the Python files that a protocol lists, and blaming them for what they raise."""

import hashlib
import importlib.machinery
import importlib.util
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from camstudy.analysis.analysis import ANALYSES
from camstudy.core.errors import UserError, raise_all
from camstudy.core.kinds import Registry
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.scene import SCENES
from camstudy.study.task import TASKS

REGISTRIES: tuple[Registry[Any], ...] = (TASKS, CAMERAS, SCENES, ANALYSES)


@contextmanager
def plugins_loaded(paths: Iterable[Path]) -> Iterator[None]:
    """Inside, the files' kinds are registered, and an exception from a plug-in is a UserError."""
    files = list(paths)
    with ExitStack() as stack:
        for registry in REGISTRIES:
            stack.enter_context(registry.scope())
        errors = []
        for path in files:
            try:
                _register(_run(path), path)
            except UserError as error:
                errors.append(error)
        raise_all(errors)
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            if found := blame(error, files):
                raise found from None
            raise


def blame(error: BaseException, files: Iterable[Path] = ()) -> UserError | None:
    """An exception as a mistake at its line in a plug-in, if it passed through one."""
    theirs = {str(path) for path in files}
    for registry in REGISTRIES:
        theirs |= {
            getattr(sys.modules.get(c.__module__), "__file__", "") or ""
            for c in registry.plugged_in()
        }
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


def _run(path: Path) -> ModuleType:
    name = f"camstudy_plugin_{hashlib.sha256(str(path).encode()).hexdigest()[:12]}"
    loader = _Source(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise blame(error, [path]) or UserError(
            f"this is not a Python file: {error}", place=str(path), remedy="Save it as UTF-8 text."
        ) from None
    return module


class _Source(importlib.machinery.SourceFileLoader):
    """Neither reads nor writes cached bytecode, so what runs is what was hashed."""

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
        registry.add(cls)
