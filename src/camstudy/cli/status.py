"""``camstudy status``: the roster."""

from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._console import print_table, warn
from camstudy.core.errors import raise_all


def status(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A data folder.")],
    pay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the list to pay online participants by."),
    ] = None,
) -> None:
    """Show who took part, the orders still needed and the data's quality, but no results."""
    from camstudy.participants.counting.irregularities import irregularities
    from camstudy.participants.online.payment import write_pay_list
    from camstudy.participants.storage.folder import DataFolder, unreadable
    from camstudy.participants.storage.recruits import Recruits
    from camstudy.study.publishing.roster import roster

    data = DataFolder.open(folder)
    sessions = data.scan()
    for block in roster(data, sessions):
        if isinstance(block, str):
            print(block)
        else:
            print_table(*block)
    if pay:
        write_pay_list(data, sessions, pay)
        print(f"\nThe list to pay by is {pay}. It identifies people, so keep it private.")
    for warning in (*irregularities(data, sessions), *Recruits(data.path).notes):
        warn(warning)
    raise_all(unreadable(sessions))
