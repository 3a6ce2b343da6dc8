"""``camstudy export``: a data set to share."""

from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._console import note, progress, warn
from camstudy.core.errors import UserError


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A data folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or an earlier export.")],
    free_text: Annotated[
        bool,
        typer.Option("--free-text", help="Include what people typed, and reasons for exclusion."),
    ] = False,
    pilot: Annotated[bool, typer.Option("--pilot", help="Export the pilot sessions.")] = False,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Export the simulated sessions.")
    ] = False,
    home_paths: Annotated[
        bool,
        typer.Option("--home-paths", help="Share a protocol that names files in a home folder."),
    ] = False,
) -> None:
    """Write a Psych-DS data set with a codebook and an Excel workbook, under new IDs."""
    from camstudy.participants.storage.folder import DataFolder
    from camstudy.participants.upkeep.outputs import EXPORT_IDS
    from camstudy.study.publishing import export as exporting

    if pilot and simulated:
        raise UserError("kinds of session are never mixed", remedy="Give --pilot or --simulated.")
    data = DataFolder.open(folder)
    kind = "pilot" if pilot else "simulated" if simulated else data.main_kind()
    dataset = exporting.export(data, out, kind, free_text, warn, progress, home_paths)
    count, mark = len(dataset.participants), "" if kind == "real" else f"{kind} "
    print(f"Exported {count} {mark}participant{'s' * (count != 1)} to {out}")
    if (folder / EXPORT_IDS).exists():
        note(f"The map to the new IDs is {folder / EXPORT_IDS}. Keep it private.")
    typed = sorted({column for columns in dataset.free_text.values() for column in columns})
    if free_text:
        warn("free text is included: read it before you share it, since it may name people")
    elif typed:
        note(f"Left out, as free text: {', '.join(typed)}. --free-text includes it.")
