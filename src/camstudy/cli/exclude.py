"""``camstudy exclude``: leave somebody out of the results, or undo that."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from camstudy.cli._console import note, warn
from camstudy.core.errors import UserError

if TYPE_CHECKING:
    from camstudy.participants.storage.folder import DataFolder


def exclude(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A data folder.")],
    participant: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Whom. Online, either of their IDs.")
    ] = None,
    reason: Annotated[str, typer.Option(help="Why. The report quotes it.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Count this person again.")] = False,
    rules: Annotated[
        bool,
        typer.Option("--rules", help="Judge everyone who has finished by the latest rules."),
    ] = False,
) -> None:
    """Leave a participant out of the results and free their slot. The data are kept."""
    from camstudy.participants.counting import exclusion
    from camstudy.participants.counting.slots import shared_slot_warnings
    from camstudy.participants.storage.folder import DataFolder

    data = DataFolder.open(folder)
    if rules and not (participant or reason or undo):
        excluded = exclusion.exclude_by_rules(data, warn)
        lines = [f"{name} is excluded: {why}" for name, why in excluded.items()]
        print("\n".join(lines) or "The rules exclude nobody else.")
        return
    if rules or participant is None:
        remedy = "Give `ID --reason TEXT`, `ID --undo`, or `--rules` alone."
        raise UserError("this does not say whom to exclude", remedy=remedy)
    if undo:
        exclusion.include(data, code := _code(data, participant), reason.strip())
        print(f"{code} is no longer excluded.")
        for warning in shared_slot_warnings(data.scan("real")):
            warn(warning)
    elif reason.strip():
        _exclude(data, _code(data, participant), reason.strip())
    else:
        raise UserError("an exclusion needs a reason", remedy='Add --reason "why".')


def _code(data: "DataFolder", name: str) -> str:
    """The name of a session, given that or its recruiter's ID."""
    from camstudy.participants.storage.recruits import Recruits

    known = {path.name for _, path in data.places()}
    recruits = Recruits(data.path)
    codes = sorted(known.intersection(recruits.same_person(name)) - recruits.superseded)
    if name in known:
        if codes and name not in codes:
            note(f"`{name}` is also the recruiter's ID of `{codes[0]}`, who is not meant here.")
        return name
    if codes[1:]:
        message = f"`{name}` has several sessions: {', '.join(codes)}"
        raise UserError(message, place=str(data.path), remedy="Name the one that you mean.")
    return codes[0] if codes else name


def _exclude(data: "DataFolder", code: str, reason: str) -> None:
    from camstudy.participants.counting import exclusion
    from camstudy.participants.counting.slots import freed, remembered_station

    session = exclusion.exclude(data, code, reason)
    print(f"{code} is excluded; the data are kept, and --undo counts them again.{freed(session)}")
    if (
        session.holds_slot
        and session.kind == "real"
        and session.station != remembered_station(data)
    ):
        warn(f"station {session.station} will know once this folder is merged into its own")
