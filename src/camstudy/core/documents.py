"""YAML 1.2 files as plain data that remembers its lines."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from camstudy.core.errors import UserError, raise_all
from camstudy.core.files import decode, read_bytes, read_text

if TYPE_CHECKING:
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

    Node = MappingNode | ScalarNode | SequenceNode

LIMIT_MB = 2
LIMIT_VALUES = 200_000
LIMIT_DEPTH = 40

Where = tuple[str | int, ...]
"""The keys and list indices that lead to a value."""

_WORDS = {"": None, "~": None} | {
    spell(word): value
    for word, value in {"null": None, "true": True, "false": False, ".inf": math.inf}.items()
    for spell in (str.lower, str.upper, str.title)
}
_INT = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Document:
    """A YAML file's data, with the line of each value. Every mapping key is text."""

    data: Any
    path: Path
    lines: dict[Where, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Warnings about how the file was read."""

    def place(self, where: Where) -> str:
        """``file:line: flow[1].camera``, with the line of the nearest value that exists."""
        known = (where[:n] for n in range(len(where), 0, -1) if where[:n] in self.lines)
        line = self.lines.get(next(known, ()), 1)
        trail = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in where)
        return f"{self.path}:{line}" + (f": {trail.lstrip('.')}" if trail else "")

    def error(self, where: Where, message: str, remedy: str = "") -> UserError:
        """Make a ``UserError`` that points at a value in this file."""
        return UserError(message, place=self.place(where), remedy=remedy)


def plain_value(text: str) -> Any:
    """Read unquoted text as YAML 1.2 does: ``off`` and ``1:30`` are text, ``1e-3`` a number."""
    if text in _WORDS:
        return _WORDS[text]
    if _INT.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


def read_yaml(path: Path, up_to: str | None = None) -> Document:
    """Read a YAML file, or only what stands before one top-level key. Nothing is evaluated."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    notes: list[str] = []
    text = read_text(path, LIMIT_MB, notes)
    if up_to:
        text = text.partition(f"\n{up_to}:")[0]
    try:
        root = YAML(typ="base", pure=True).compose(text)
    except MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except YAMLError:
        raise UserError(
            "this is not a text file", place=str(path), remedy="Save it as plain UTF-8 text."
        ) from None
    except RecursionError:
        raise _over_limit(path) from None
    reader = _YamlReader(path)
    data = None if root is None else reader.value(root, ())
    raise_all(reader.errors)
    return Document(data, path, reader.lines, notes)


def require_unicode(paths: Iterable[Path]) -> None:
    """Refuse the YAML files among these that are in a code page, since nothing says which.

    ``read_yaml`` takes them for Windows-1252, so that a study which was run with one still opens.
    """
    raise_all(
        UserError(
            "this is not saved as Unicode, so its accents and other scripts could be misread",
            place=str(path),
            remedy="Save it as UTF-8. In Notepad, that is under Save as, then Encoding.",
        )
        for path in paths
        if path.suffix.lower() in (".yaml", ".yml")
        and decode(read_bytes(path, LIMIT_MB), path)[1] == "windows-1252"
    )


def _over_limit(path: Path) -> UserError:
    return UserError(
        f"with its aliases written out, this passes the limit of {LIMIT_VALUES:,} values "
        f"or {LIMIT_DEPTH} levels",
        place=str(path),
        remedy="Look for an alias (*name) that holds itself or many other aliases.",
    )


def _syntax_error(path: Path, text: str, error: MarkedYAMLError) -> UserError:
    mark = error.problem_mark or error.context_mark
    problem = str(error.problem or error.context)
    lines = [*text.split("\n"), ""]
    line = lines[mark.line]
    remedy = "Check the indentation, brackets and quotes here and on the line above."
    if "\t" in line:
        problem, remedy = "YAML does not allow a tab here", "Replace the tab with spaces."
    elif any("\u00a0" in near for near in lines[max(mark.line - 1, 0) : mark.line + 1]):
        remedy = "Replace the no-break spaces here or on the line above with plain ones."
    elif line.startswith("```"):
        remedy = "Remove the ``` lines: they belong to the page that this was copied from."
    elif "mapping values are not allowed" in problem:
        remedy = 'Put "quotes" around text that holds a colon, and check the indentation.'
    elif error.context_mark and error.context_mark.line != mark.line:
        remedy = (
            f"Check the indentation, brackets and quotes from line {error.context_mark.line + 1}."
        )
    return UserError(problem, place=f"{path}:{mark.line + 1}", remedy=remedy)


def _key(node: Node) -> Any:
    """A key as text. A decimal is spelt as a level is, so that ``1.0`` and ``1`` are one key."""
    if isinstance(node.value, str) and not getattr(node, "style", None):
        number = plain_value(node.value)
        if isinstance(number, float) and abs(number) < 1e15:
            return str(int(number) if number.is_integer() else number)
    return node.value


class _YamlReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Where, int] = {}
        self.errors: list[UserError] = []
        self.count = 0

    def value(self, node: Node, where: Where) -> Any:
        self.count += 1
        if self.count > LIMIT_VALUES or len(where) > LIMIT_DEPTH:
            raise _over_limit(self.path)
        self.lines.setdefault(where, node.start_mark.line + 1)
        if node.id == "sequence":
            return [self.value(item, (*where, i)) for i, item in enumerate(node.value)]
        if node.id == "mapping":
            return self.mapping(node, where, 0)
        return node.value if getattr(node, "style", None) else plain_value(node.value)

    def mapping(self, node: Node, where: Where, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: list[Node] = []
        seen: dict[str, int] = {}
        for key_node, value_node in node.value:
            key, line = _key(key_node), key_node.start_mark.line + 1
            if not isinstance(key, str):
                self.complain(line, "a key must be plain text", 'Put "quotes" around {…} in text.')
            elif key in seen:
                message = f"`{key}` is given twice, first on line {seen[key]}"
                self.complain(line, message, "Remove or rename one of them.")
            elif key == "<<":
                merged += value_node.value if value_node.id == "sequence" else [value_node]
            else:
                seen[key] = line
                self.lines.setdefault((*where, key), line)
                own[key] = self.value(value_node, (*where, key))
        for source in merged:
            self.count += 1
            if depth > LIMIT_DEPTH or self.count > LIMIT_VALUES:
                raise _over_limit(self.path)
            if source.id == "mapping":
                own = self.mapping(source, where, depth + 1) | own
            else:
                self.complain(node.start_mark.line + 1, "`<<` takes a mapping", "Give it *name.")
        return own

    def complain(self, line: int, message: str, remedy: str) -> None:
        self.errors.append(UserError(message, place=f"{self.path}:{line}", remedy=remedy))
