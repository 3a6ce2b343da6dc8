"""``camstudy withdraw``: erase somebody's data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from camstudy.cli._console import note, warn
from camstudy.core.errors import UserError

if TYPE_CHECKING:
    from camstudy.participants.storage.folder import DataFolder


def withdraw(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A data folder.")],
    participant: Annotated[
        str, typer.Argument(metavar="ID", help="Who has withdrawn. Online, either of their IDs.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a participant's answers, frames and text for good, and free their slot."""
    from camstudy.participants.storage.folder import DataFolder
    from camstudy.participants.storage.recruits import Recruits, erase_link

    data = DataFolder.open(folder)
    data.check_original()
    known = {path.name for _, path in data.places()}
    recruits = Recruits(data.path)
    for unreadable in recruits.notes:
        warn(unreadable)
    codes = recruits.same_person(participant)
    if participant in known and codes and participant not in codes:
        both = f"`{participant}` is a session's name, and also the recruiter's ID of `{codes[0]}`"
        if yes:
            remedy = f"Name `{codes[0]}`, or leave out --yes to withdraw the other."
            raise UserError(both, remedy=remedy)
        note(f"{both}. What follows is about the first.")
        codes = []
    for code in codes or [participant]:
        if codes and code not in known:
            erase_link(data.path, code)
            print(f"{code} recorded nothing. Its link to the recruiter's ID is erased.")
        else:
            _erase(data, code, yes)


def _erase(data: "DataFolder", participant: str, yes: bool) -> None:
    from camstudy.participants.counting import slots
    from camstudy.participants.upkeep import withdrawal

    folder, session = data.path, data.session(participant)
    if session.progress != "withdrawn" and not yes:
        begun = f", begun on {session.started[:10]}" if session.started else ""
        begun += f" at station {session.station}" if session.station else ""
        if session.online:
            note("Their recruiter's ID is erased too, so pay them first.")
        note(
            f"This erases all that {participant} recorded ({session.quality.trials} trials{begun}) "
            "and its copies in the data folder. It cannot be undone. Go on? [y/N]"
        )
        if not _agreed():
            raise UserError("nothing was erased", remedy="Answer y, or add --yes.")
    erasure = withdrawal.withdraw(data, participant)
    freed = slots.freed(session)
    for copy in erasure.copies:
        print(f"Erased a copy: {copy}")
    if erasure.doubts:
        print(f"The session of {participant} is gone, but copies may remain.{freed} Check these:")
        print("\n".join(f"  {line}" for line in erasure.doubts))
    else:
        print(f"The data of {participant} are erased from {folder}.{freed}")
    if stale := withdrawal.stale_outputs(data, session):
        print("These are now stale and may still hold their data. Delete them or make them again:")
        print("\n".join(f"  {line}" for line in stale))
    else:
        print("No report, export or list is known to have been made from their data.")
    print(f"To erase them from a station or a backup too: camstudy merge {folder} --into THAT")


def _agreed() -> bool:
    try:
        return input().strip().casefold() in ("y", "yes")
    except (EOFError, OSError):
        return False
