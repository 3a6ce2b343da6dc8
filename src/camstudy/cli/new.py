"""``camstudy new``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from camstudy.cli._console import warn

COMPARISON = "clip-comparison"
"""The study that `--clips` starts from, unless `--from` names another."""
_IN_UNITY = """\
Then copy its Assets/Camstudy into a Unity project. Make the camera a child of an empty object on
the ground, add CamstudyExample to any object, set `view` to the camera, and press Play."""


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
    if engine:
        print(
            f"To try it: camstudy run {target} --participant me --data data --pilot --engine 5151"
        )
        print(_IN_UNITY if engine == "unity" else f"Then open {folder} in Godot, and press Play.")
