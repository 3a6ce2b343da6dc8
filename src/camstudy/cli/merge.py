"""``camstudy merge``: bring data folders together."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._console import note, warn
from camstudy.core.errors import UserError, UserErrors, raise_all


class Poolable(StrEnum):
    """The differences between sessions that ``--accept`` allows."""

    protocols = "protocols"
    displays = "displays"


def merge(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Data folders; they are only read.")
    ],
    into: Annotated[Path, typer.Option(metavar="DIR", help="The data folder to add them to.")],
    accept: Annotated[
        list[Poolable] | None, typer.Option(help="Pool sessions although these differ.")
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="A new ID for the later of two people with one ID."),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Leave this session behind; * stands for any text."),
    ] = None,
) -> None:
    """Bring the data folders of stations or backups together. It is safe to repeat."""
    from camstudy.participants.upkeep import merging

    pairs = [text.partition("=") for text in rename or ()]
    if not all(old and new for old, _, new in pairs):
        raise UserError("--rename needs both IDs", remedy="Write it as --rename p05=p05b.")
    try:
        outcome = merging.merge(
            sources,
            into,
            accept=accept or (),
            rename={old: new for old, _, new in pairs},
            skip=skip or (),
        )
    except UserErrors:
        note("No session was merged.")
        raise
    done = {
        "Renamed": outcome.renamed,
        "Added": outcome.added,
        "Updated": outcome.updated,
        "Repaired": outcome.repaired,
        "Withdrawn": outcome.erased,
    }
    for what, names in done.items():
        if names:
            print(f"{what} {len(names)}: {', '.join(sorted(names))}")
    if outcome.unchanged:
        print(f"Already there: {len(outcome.unchanged)}")
    print(f"{into} is up to date{', but for the sessions below' if outcome.left_behind else ''}.")
    for warning in outcome.notes:
        warn(warning)
    raise_all(outcome.left_behind)
