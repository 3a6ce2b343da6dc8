"""Perceptual user studies of virtual cameras.

Start with ``open_study``, ``open_data``, ``stats`` or ``analyze``. The public names are listed in
``__init__.pyi``. They load on first use, so that the command line starts quickly.
"""

import ast
from importlib import import_module
from pathlib import Path

__version__ = "0.2.0"
_STUB = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
_MODULES = {line.names[0].name: line.module for line in _STUB if isinstance(line, ast.ImportFrom)}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'camstudy' has no attribute {name!r}")
    return getattr(import_module(f"camstudy.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__.copy()
