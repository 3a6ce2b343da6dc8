"""``camstudy inspect``: show how a file is read."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from camstudy.cli._console import print_table, warn
from camstudy.stimuli.io.inspection import Reading, describe_file

_LISTED_AT_MOST = 12


def inspect(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A table, camera path, model or BVH file.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print everything as JSON, with a table's rows.")
    ] = False,
    reading: Annotated[
        Reading | None, typer.Option("--as", help="What to read it as, if the guess is wrong.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="Table, path: the workbook's sheet.")] = None,
    decimal: Annotated[str | None, typer.Option(help="Table: the decimal mark, . or ,")] = None,
    encoding: Annotated[str | None, typer.Option(help="Table: such as cp1251.")] = None,
    format: Annotated[
        str | None,
        typer.Option(
            help="Path: table, tum, kitti, euroc, colmap, nerf, realestate10k, chan or gltf."
        ),
    ] = None,
    axes: Annotated[
        str | None,
        typer.Option(
            help="Path: camstudy, unity, unreal, blender, opengl, gltf, tum, euroc or optical."
        ),
    ] = None,
    unit_m: Annotated[
        float | None, typer.Option(help="Path, model, BVH: metres in one unit of the file.")
    ] = None,
    time_unit_s: Annotated[
        float | None, typer.Option(help="Path: seconds in one unit of time.")
    ] = None,
    rate_hz: Annotated[
        float | None, typer.Option(help="Path: rows in a second, in place of times.")
    ] = None,
    angles: Annotated[str | None, typer.Option(help="Path: degrees or radians.")] = None,
    rotation_order: Annotated[
        str | None, typer.Option(help="Path: the order in which angles apply, such as ZXY.")
    ] = None,
    lens: Annotated[
        str | None, typer.Option(help="Path: whose field of view is shown, file or display.")
    ] = None,
    aspect: Annotated[
        float | None, typer.Option(help="Path: the recording's width over its height.")
    ] = None,
    node: Annotated[str | None, typer.Option(help="Path: a glTF file's camera.")] = None,
    animation: Annotated[str | None, typer.Option(help="Path: a glTF file's animation.")] = None,
    up: Annotated[str | None, typer.Option(help="Model, BVH: the axis that points up.")] = None,
    joint: Annotated[str | None, typer.Option(help="BVH: the head joint's name.")] = None,
    forward: Annotated[
        str | None, typer.Option(help="BVH: the head's axis that looks ahead.")
    ] = None,
    skip_frames: Annotated[
        int | None, typer.Option(help="BVH: frames of rest pose at the start.")
    ] = None,
) -> None:
    """Show what camstudy makes of a file: a table, a camera path, a 3D model or BVH motion."""
    given = {name: value for name, value in context.params.items() if value is not None}
    overrides = {name: given[name] for name in given if name not in ("file", "as_json", "reading")}
    found = describe_file(file, reading, overrides)
    if as_json:
        found = {key: list(x) if isinstance(x, Iterator) else x for key, x in found.items()}
        print(json.dumps(found, ensure_ascii=False, indent=1, default=str))
    else:
        _print(found)
    for note in found.get("notes", ()):
        warn(note)


def _print(found: Mapping[str, Any]) -> None:
    contents = found.get("contents")
    unlisted = {"notes", "contents", "head_path"}
    unlisted |= {"rows", "columns", "empty_columns"} if contents else set()
    facts = [(key, _short(value)) for key, value in found.items() if key not in unlisted]
    print_table(facts[0], facts[1:])
    if contents:
        print()
        print_table(list(contents[0]), [[*map(_short, column.values())] for column in contents])


def _short(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_short(inner)}" for key, inner in value.items())
    if isinstance(value, list | tuple):
        more = ", …" if len(value) > _LISTED_AT_MOST else ""
        return ", ".join(map(_short, value[:_LISTED_AT_MOST])) + more
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and not (value.isprintable() and value.strip()):
        return repr(value)
    return f"{value:.6g}" if isinstance(value, float) else str(value)
