"""An analysis's parameters as command-line options."""

import fnmatch
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from camstudy.analysis.contract import Analysis, names_columns
from camstudy.analysis.display import level_text
from camstudy.analysis.table_columns import long_form, stacks_columns
from camstudy.analysis.table_input import TableOptions
from camstudy.core.documents import Where, plain_value, read_yaml, require_unicode
from camstudy.core.errors import UserError, suggest
from camstudy.core.params import validate
from camstudy.core.tables import FileTable

COMMAND_OPTIONS = {
    "subject": (
        "COL",
        "The column that names the participant; `row` if each row is a person, or `file` if all "
        "rows are one person's. [default: participant]",
    ),
    "json": ("", "Print unrounded JSON."),
    "out": ("DIR", "Also write the tables (CSV, LaTeX) and figures (SVG, PDF) here."),
    "plugin": ("FILE", "Run this Python file, for the analyses that it defines."),
    "help": ("", "Show this message and exit."),
}
_FORMS = {
    "where": "COL=A,B",
    "levels": "COL=A,B",
    "contrasts": "A,B",
    "subscales": "NAME=A,B:2",
    "published": "FILE",
    "reverse": "ITEM",
    "labels": "A,B,...",
    "choices": "A,B",
    "missing": "CODE,...",
}


@dataclass
class Words:
    """A command line, divided into its plain words and its options' values."""

    plain: list[str] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)

    def one(self, name: str) -> str | None:
        """The value of an option that may be given once."""
        given = self.options.get(name, [])
        if len(given) > 1:
            raise UserError("this takes one value", place=flag(name), remedy="Give it once.")
        return given[0] if given else None


def flag(name: object) -> str:
    """A parameter's option."""
    return f"--{name}".replace("_", "-")


def _fields(cls: type[Analysis]) -> dict[str, FieldInfo]:
    return {name: f for name, f in cls.Params.model_fields.items() if name != "part"}


def _table_fields(cls: type[Analysis]) -> dict[str, FieldInfo]:
    return {name: TableOptions.model_fields[name] for name in TableOptions.names(cls)}


def _is_switch(info: FieldInfo) -> bool:
    return info.annotation in (bool, bool | None)


def read_words(words: Sequence[str], cls: type[Analysis] | None = None) -> Words:
    """Divide the words. Without ``cls`` it only finds the kind and the command's own options."""
    fields = _fields(cls) | _table_fields(cls) if cls else {}
    switches = {
        "json",
        "help",
        "keep_summaries",
        *(name for name, f in fields.items() if _is_switch(f)),
    }
    found, rest = Words(), ["--help" if word == "-h" else word for word in words]
    while rest:
        word = rest.pop(0)
        if not word.startswith("--"):
            found.plain.append(word)
            continue
        written, equals, value = word.partition("=")
        name = written[2:].replace("-", "_")
        if name.startswith("no_") and name[3:] in switches and not equals:
            name, value = name[3:], "false"
        elif cls and name not in fields and name not in COMMAND_OPTIONS:
            remedy = suggest(written, map(flag, [*fields, *COMMAND_OPTIONS]))
            raise UserError(f"`{cls.kind}` has no such option", place=written, remedy=remedy)
        elif name in switches and not equals:
            value = rest.pop(0) if rest[:1] in (["true"], ["false"]) else "true"
        elif not equals and rest and not rest[0].startswith("--"):
            value = rest.pop(0)
        elif not equals and cls:
            raise UserError("this needs a value", place=written, remedy="Give one after it.")
        found.options.setdefault(name, []).append(value)
    return found


def table_options(cls: type[Analysis], words: Words) -> TableOptions:
    """How the options say that the table is to be read."""
    given: dict[str, Any] = {}
    for name, info in _table_fields(cls).items():
        if (texts := words.options.get(name)) and get_origin(info.annotation) is tuple:
            given[name] = [x.strip() for x in (texts if texts[1:] else texts[0].split(","))]
        elif texts:
            given[name] = words.one(name)
    if given.get("decimal", ".") not in (".", ","):
        message = f"`{given['decimal']}` is no decimal mark"
        raise UserError(message, place="--decimal", remedy="Give . or ,")
    return validate(TableOptions, given, lambda where: flag(where[0]))


def build(cls: type[Analysis], words: Words, table: FileTable) -> tuple[Analysis, FileTable]:
    """The analysis that the options describe and the table for it, or every mistake in them."""
    stacked = "value" in words.options and "within" not in words.options and stacks_columns(cls)
    given = {
        name: _value(name, info, words, table)
        for name, info in _fields(cls).items()
        if name in words.options and not (stacked and name == "value")
    }
    if stacked:
        names = [column for text in words.options["value"] for column in _columns(text, table)]
        given["value"] = names if names[1:] else names[0]
    given, table = long_form(cls, given, table)

    def place(where: Where) -> str:
        return flag(where[0]) if where else f"stats {cls.kind}"

    return cls(validate(cls.Params, given, place)), table


def _value(name: str, info: FieldInfo, words: Words, table: FileTable) -> Any:
    texts, shape = words.options[name], get_origin(info.annotation)
    if name == "published":
        text = str(words.one(name))
        if text.startswith("{"):
            return _inline(name, text)
        require_unicode([Path(text)])
        return read_yaml(Path(text)).data
    if names_columns(info):
        if shape is tuple:
            return [column for text in texts for column in _columns(text, table)]
        return words.one(name)
    if shape in (tuple, list, dict) and len(texts) == 1 and texts[0].startswith(("[", "{")):
        return _inline(name, texts[0])
    if shape is dict:
        return _mapping(name, texts, table)
    if shape in (tuple, list):
        nested = get_origin(get_args(info.annotation)[0]) in (tuple, list)
        lists = [_levels(text, table) for text in texts]
        return lists if nested else [level for levels in lists for level in levels]
    text = str(words.one(name))
    return _inline(name, text) if text.startswith("{") and name != "title" else text


def _columns(text: str, table: FileTable) -> Iterator[str]:
    for name in [text] if table.find(text) else map(str.strip, text.split(",")):
        like = [c for c in table.columns if fnmatch.fnmatchcase(c.casefold(), name.casefold())]
        yield from like if like and set("*?") & set(name) and not table.find(name) else [name]


def _levels(text: str, table: FileTable) -> list[str]:
    """``1.0`` is the level 1, but ``007`` stays as it is, and so does ``1.10`` beside ``1.1``."""
    levels = []
    for written in map(str.strip, text.split(",")):
        value = plain_value(written)
        level = level_text(value) if isinstance(value, bool | float) else written
        levels.append(written if level != written and table.has_level(written) else level)
    return levels


def _mapping(name: str, texts: list[str], table: FileTable) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            remedy = f"Write {flag(name)} {_FORMS.get(name, 'KEY=VALUE')}."
            raise UserError(f"`{text}` has no `=`", place=flag(name), remedy=remedy)
        found.setdefault(key.strip(), []).extend(_levels(value, table))
    if name == "subscales":
        return {key: dict(map(_weighted, items)) for key, items in found.items()}
    lists = name in ("where", "levels")
    return {key: x[0] if len(x) == 1 and not lists else x for key, x in found.items()}


def _weighted(text: str) -> tuple[str, str]:
    item, colon, weight = text.rpartition(":")
    return (item, weight) if colon else (text, "1")


def _inline(name: str, text: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, RecursionError):
        raise UserError(
            "this is not valid YAML", place=flag(name), remedy="Check its brackets and quotes."
        ) from None


def help_for(cls: type[Analysis]) -> str:
    """A kind's description and every option."""
    entries = [(f"{flag(n)} {_form(n, f)}".strip(), _explained(f)) for n, f in _fields(cls).items()]
    # The parameters that every kind has come first in the declaration, and matter least.
    entries = entries[4:] + entries[:4]
    entries += [(f"{flag(n)} {_form(n, f)}", _explained(f)) for n, f in _table_fields(cls).items()]
    entries += [(f"{flag(n)} {form}".strip(), text) for n, (form, text) in COMMAND_OPTIONS.items()]
    paragraphs = (" ".join(part.split()) for part in (cls.__doc__ or "").split("\n\n"))
    lines = [f"Usage: camstudy stats {cls.kind} FILE [OPTIONS]", ""]
    lines += [textwrap.indent(textwrap.fill(text, 96), "  ") + "\n" for text in paragraphs]
    lines.append("Options:")
    for option, text in entries:
        if len(option) > 24:
            lines.append(f"  {option}")
        first = f"  {option if len(option) <= 24 else '':<26}"
        lines.append(textwrap.fill(text, 100, initial_indent=first, subsequent_indent=" " * 28))
    return "\n".join(lines)


def _form(name: str, info: FieldInfo) -> str:
    if name in _FORMS:
        return _FORMS[name]
    if names_columns(info):
        return "COL..." if get_origin(info.annotation) is tuple else "COL"
    for option in (info.annotation, *get_args(info.annotation)):
        if get_origin(option) is Literal:
            return "|".join(map(str, get_args(option)))
    if _is_switch(info):
        return f"/ {flag(f'no_{name}')}"
    return "TEXT" if str in (info.annotation, *get_args(info.annotation)) else "N"


def _explained(info: FieldInfo) -> str:
    text = info.description or ""
    if info.is_required():
        return f"{text} [required]"
    plain = isinstance(info.default, str | int | float) and info.default is not False
    return f"{text} [default: {level_text(info.default)}]" if plain else text or "-"
