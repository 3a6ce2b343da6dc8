"""``camstudy new``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from camstudy.cli._console import warn

COMPARISON = "clip-comparison"
"""The study that `--clips` starts from, unless `--from` names another."""


def new(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder to make.")],
    source: Annotated[
        str | None, typer.Option("--from", metavar="PROTOCOL", help="Start from a copy of this.")
    ] = None,
    clips: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Compare the videos in this folder, which is laid out as METHOD/SCENE.mp4.",
        ),
    ] = None,
    engine: Annotated[
        Literal["godot4", "godot", "unity"] | None,
        typer.Option(
            help="Add a client for this game engine, and start from a protocol for it. "
            "`godot` is for Godot 3."
        ),
    ] = None,
) -> None:
    """Make a study folder to edit: a protocol, its files, and a JSON Schema for editors."""
    from camstudy.study.publishing.engine_project import new_engine_study
    from camstudy.study.publishing.study_folder import new_study

    if engine and clips:
        raise typer.BadParameter(
            "an engine shows no clips; give one of the two", param_hint="--clips"
        )
    if engine == "godot":
        warn("this client is for Godot 3. For Godot 4, use --engine godot4.")
    if engine:
        target = new_engine_study(folder, engine, source, warn)
    else:
        target = new_study(folder, source or (COMPARISON if clips else None), warn, clips)
    print(f"Wrote {target}. Edit it, then run: camstudy check {target}")
