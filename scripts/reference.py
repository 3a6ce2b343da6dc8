"""Write docs/reference.md from the declarations. Run it after changing a parameter or command."""

import dataclasses
import inspect
import io
import re
import types
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from ruamel.yaml import YAML

import camstudy
from camstudy.analysis.contract import ANALYSES, AnalysisParams
from camstudy.cli import build_app
from camstudy.core.kinds import Spec
from camstudy.protocols.format import Definition
from camstudy.protocols.parts import Until
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.scene import SCENES
from camstudy.stimuli.sound_and_rumble import RumbleParams, SoundParams
from camstudy.stimuli.stimulus import Stimulus
from camstudy.stimuli.view import ViewParams
from camstudy.study.abilities import (
    ANY_ENGINE,
    CLIENT_WORDS,
    CLIPS,
    WINDOW,
    described,
    engine_abilities,
)
from camstudy.study.task import TASKS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
HEAD = """\
# Reference

This page lists everything that you can write in a protocol, type as a command or call from Python.
Each default is valid YAML, so you can paste it and change it. To learn how the pieces fit, read
[Writing a protocol](protocols.md). `scripts/reference.py` writes this page from the code.

[Protocol](#protocol) · [Tasks](#tasks) · [Cameras](#cameras) · [Scenes](#scenes) ·
[Analyses](#analyses) · [Stages](#stages) · [Commands](#commands) · [Key bindings](#key-bindings) ·
[Python interface](#python-interface)
"""
KEY_BINDINGS = """\
## Key bindings

On a page of text or a question:

| To | Keyboard and mouse | Game pad |
|---|---|---|
| Choose an answer | A digit, the arrows or a click | Left stick or direction pad |
| Choose the first or second of two | 1 or 2 | Left or right shoulder; X or B |
| Call a pair a tie, where that is offered | 0 | Left stick or direction pad |
| Confirm, or go on | Enter, or a click on the button | Right trigger, or A |
| Go back a page in a long text | Left arrow | Left on the stick or direction pad |
| Take back an answer, or the last pick in a list | Backspace | In a ranking, a shoulder button |
| Tick one of several | Its digit, a click, or arrows and Space | Stick, then a shoulder button |
| Leave a text box, where Enter starts a new line | Tab, then Enter | Right trigger, or A |
| Set a slider | Click, drag, type a number, or the arrows | Left stick |

While the scene moves, each camera and scene listens to the controls in its `uses`:

| Control | Keyboard and mouse | Game pad | Field of [`Controls`](#camstudycontrols) |
|---|---|---|---|
| `walk` | W, A, S, D; the up and down arrows | Left stick | `forward`, `strafe` |
| `look` | The mouse; the left and right arrows | Right stick | `look_left_deg`, `look_up_deg` |
| `steer` | The arrows, while held | Left stick | `forward`, `turn` |
| `throttle` | Up and down set a speed, which stays | Left stick | `forward` |
| `action` | Enter; with `look`, also a left click | Right trigger, or A | `action` |
| `adjust` | The left and right arrows | Left stick, sideways | `adjust` |
| `end` | The part's `until.key` | The button that stands for that key | `end` |

At any time:

| Key | Does |
|---|---|
| Space (Y or Start on a game pad) | Asks for a break after this trial |
| Escape | Stops the motion, and asks whether to end the session |
| End, or Command-period on a Mac | Ends the session: at once during motion, else after asking |
| The key in `safety.stop_key` | Takes the place of End |
| P, R, V | In a pilot only: pause, restart the trial, show the control vectors |
"""
STAGES = """\
This is what each stage can show and record, and [anything else is refused](stages.md). Under
Engine, a word is what the client must declare in its `hello`. There, a `view` needs the part to
have a `camera`, unless a row says `own_camera`, and a delay needs one that the participant drives.
"""
COLUMN = "The type of a parameter that names a column. `check` makes sure that it exists.\n"
_WORDS = {str: "text", int: "whole number", float: "number", bool: "true/false", Path: "file"}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


class Writer:
    """Describes each declaration once, after the first one that uses it."""

    def __init__(self) -> None:
        self.titles: dict[type[BaseModel], str] = {}
        self.waiting: list[type[BaseModel]] = []

    def link(self, model: type[BaseModel]) -> str:
        if model not in self.titles:
            title = model.__name__.removesuffix("Params")
            twins = sum(other.split(" (")[0] == title for other in self.titles.values())
            self.titles[model] = f"{title} ({twins + 1})" if twins else title
            self.waiting.append(model)
        title = self.titles[model]
        anchor = f"{title} keys".lower().replace(" ", "-").replace("(", "").replace(")", "")
        return f"[{title}](#{anchor})"

    def type_of(self, annotation: Any) -> str:
        origin, inner = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self.type_of(inner[0])
        if origin is Literal:
            return ", ".join(f"`{value}`" for value in inner)
        if origin in (Union, types.UnionType):
            told = dict.fromkeys(self.type_of(one) for one in inner if one is not type(None))
            return " or ".join(told).replace(
                "true/false or whole number or number or text", "level"
            )
        if origin is Spec:
            return inner[0].__name__.lower()
        if origin is tuple and Ellipsis not in inner:
            return f"list of {len(inner)}"
        if origin in (list, tuple):
            return f"list of {self.type_of(inner[0])}"
        if origin is dict:
            return "mapping" if inner[1] is Any else f"mapping to {self.type_of(inner[1])}"
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return self.link(annotation)
        return _WORDS.get(annotation, "steps" if "Branch" in str(annotation) else "any")

    def table(self, model: type[BaseModel], without: Any = ()) -> Iterator[str]:
        model.model_rebuild()
        fields = {
            f.alias or name: f for name, f in model.model_fields.items() if name not in without
        }
        if fields:
            yield "| Key | Value | Default | Meaning |\n|---|---|---|---|"
        for name, field in fields.items():
            bounds = [
                f"{sign} {getattr(rule, key):g}"
                for rule in field.metadata
                for key, sign in _BOUNDS.items()
                if getattr(rule, key, None) is not None
            ]
            value = " ".join([self.type_of(field.annotation), ", ".join(bounds)]).strip()
            yield _row(f"`{name}`", value, _default(field), field.description or "")
        yield ""

    def nested(self) -> Iterator[str]:
        while self.waiting:
            model = self.waiting.pop(0)
            yield f"#### {self.titles[model]} keys\n"
            yield from [_prose(model)] if _prose(model) else []
            yield from self.table(model)


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def _prose(cls: type) -> str:
    text = inspect.cleandoc(vars(cls).get("__doc__") or "").replace("``", "`")
    text = text.partition("\n\nParameters\n---")[0]  # The rest is for Python, not protocols.
    return f"{text}\n" if text else ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    text = as_yaml(value)
    return f"`{text}`" if text else ""


def as_yaml(value: Any) -> str:
    """A default as it would be written inside `{key: ...}`, or "" if there is nothing to write."""
    plain = _plain(value)
    if plain is None or plain in ("", [], {}):
        return ""
    yaml, out = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width, yaml.allow_unicode = True, 10_000, True
    yaml.sort_base_mapping_type_on_output = False
    yaml.dump([plain], out)
    return out.getvalue().strip()[1:-1]


def _plain(value: Any) -> Any:
    if isinstance(value, Spec):
        given = _plain(value.params)
        return {"kind": value.cls.kind, **given} if given else value.cls.kind
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {fields[k].alias or k: _plain(v) for k, v in value if k in value.model_fields_set}
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    return value.as_posix() if isinstance(value, Path) else value


def _call(name: str, target: Any) -> str:
    """A call as one would type it: the signature without `self` and the annotations."""
    signature = inspect.signature(target.__init__ if dataclasses.is_dataclass(target) else target)
    given = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    bare = signature.replace(
        parameters=[p for p in given if p.name != "self"], return_annotation=signature.empty
    )
    text = re.sub(r"<function (\w+) at \w+>", r"\1", str(bare))
    return name + re.sub(r"<function \S+ at \w+>|<factory>", "...", text)


def _docstring(target: Any) -> Iterator[str]:
    """A NumPy-style docstring as Markdown: its prose, tables of arguments, and examples."""
    text = inspect.cleandoc(target.__doc__ or "")
    prose, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", text, flags=re.M)
    yield prose.replace("``", "`").strip() + "\n"
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            for piece in body.strip().split("\n\n"):
                code = piece.startswith(">>>")
                yield f"```pycon\n{piece}\n```\n" if code else piece.replace("``", "`") + "\n"
        elif title in ("Parameters", "Attributes"):
            yield f"| {title[:-1]} | Meaning |\n|---|---|"
            for names, meaning in re.findall(r"^(\S.*)\n((?: .*\n?)+)", body, re.M):
                yield _row(f"`{names}`".replace(", ", "`, `"), meaning.replace("``", "`"))
            yield ""
        else:
            yield f"{title}: {' '.join(body.replace('``', '`').split())}\n"


def _members(cls: type) -> Iterator[tuple[str, Any]]:
    """The documented methods and properties that camstudy defines for a class."""
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith("camstudy.")]
    for name, member in {k: v for base in ours for k, v in vars(base).items()}.items():
        if name.startswith("_"):
            continue
        if isinstance(member, property | cached_property) and member.__doc__:
            yield name, member
        elif inspect.isroutine(member) and (method := getattr(cls, name)).__doc__:
            yield _call(name, method), method


def _python() -> Iterator[str]:
    yield "These are the names that `import camstudy` gives. [Python](python.md) shows them at work"
    yield "in a script, and [Extending](extending.md) in plug-ins.\n"
    for name in sorted(camstudy.__all__, key=lambda name: (name[0].isupper(), name)):
        target = getattr(camstudy, name)
        yield f"### `camstudy.{name}`\n"
        if inspect.isfunction(target) or dataclasses.is_dataclass(target) or name == "Pose":
            yield f"```python\n{_call(name, target)}\n```\n"
        if not inspect.isclass(target):
            yield from _docstring(target) if inspect.isfunction(target) else [COLUMN]
            continue
        yield from _docstring(target)
        members = list(_members(target))
        if target.__module__.startswith("camstudy.api"):
            for call, member in members:
                yield f"#### `{name}.{call.partition('(')[0]}`\n"
                yield from [f"```python\n{call}\n```\n"] if "(" in call else []
                yield from _docstring(member)
        elif members:
            yield "| Member | Does |\n|---|---|"
            for call, member in members:
                yield _row(f"`{call}`", next(_docstring(member)))
            yield ""


def _commands() -> Iterator[str]:
    group: Any = typer.main.get_command(build_app())
    for name, command in sorted(group.commands.items()):
        arguments = [
            p.metavar or p.name.upper() for p in command.params if p.param_type_name == "argument"
        ]
        yield f"### camstudy {' '.join([name, *arguments])}\n"
        yield f"{inspect.cleandoc(command.help or '')}\n"
        options = [p for p in command.params if p.param_type_name == "option" and not p.hidden]
        if options:
            yield "| Option | Meaning |\n|---|---|"
            for option in options:
                usage, meaning = option.get_help_record(typer.Context(command))
                yield _row(
                    f"`{usage}`", re.sub(r"\s*\[\S*x[<>=]\S*\]|; \S*x[<>=][^]]*", "", meaning)
                )
            yield ""


def _stages() -> Iterator[str]:
    yield STAGES
    plain, headset = engine_abilities([]).names, engine_abilities(["headset"]).names
    everywhere = WINDOW.names & CLIPS.names & headset
    yield "| Need | Window | Browser | Engine |\n|---|---|---|---|"
    for name in sorted((WINDOW.names | CLIPS.names | ANY_ENGINE.names) - everywhere):
        words = " or ".join(f"`{word}`" for word, gained in CLIENT_WORDS.items() if name in gained)
        engine = "yes" if name in headset else "not in a `headset`" if name in plain else words
        ours = ("yes" if name in stage.names else "no" for stage in (WINDOW, CLIPS))
        yield _row(described(name), *ours, engine or "no")
    yield f"\nEvery stage has {', '.join(f'`{name}`' for name in sorted(everywhere))}.\n"


def lines() -> Iterator[str]:
    """The page."""
    writer = Writer()
    yield HEAD
    yield "## Protocol\n"
    yield from writer.table(Definition)
    writer.link(Until)
    for model in (ViewParams, SoundParams, RumbleParams):
        writer.link(model)
    yield from writer.nested()
    kinds = {"Tasks": TASKS, "Cameras": CAMERAS, "Scenes": SCENES, "Analyses": ANALYSES}
    for heading, registry in kinds.items():
        yield f"## {heading}\n"
        common = AnalysisParams.model_fields if registry is ANALYSES else ()
        if common:
            yield "Every analysis takes these keys.\n"
            yield from writer.table(AnalysisParams)
        for name in registry.built_in():
            cls = registry.get(name)
            yield f"### `{name}`\n\n{_prose(cls)}"
            yield from writer.table(cls.Params, common)
            if issubclass(cls, Stimulus) and (measures := cls.measures):
                yield "| Measure | Meaning |\n|---|---|"
                yield from (_row(f"`{key}`", meaning) for key, meaning in measures.items())
                yield ""
        yield from writer.nested()
    yield "## Stages\n"
    yield from _stages()
    yield "## Commands\n"
    yield from _commands()
    yield KEY_BINDINGS
    yield "## Python interface\n"
    yield from _python()


def page() -> str:
    """The page's text."""
    return "\n".join(lines()).replace("\n\n\n", "\n\n").rstrip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
