"""Arguments that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from camstudy.cli._console import warn

if TYPE_CHECKING:
    from camstudy.study.study import Study

ProtocolArgument = Annotated[
    str, typer.Argument(metavar="PROTOCOL", help="A protocol file, or a shipped study's name.")
]

BegunOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A data folder: use the defaults that it began with."),
]


def open_as_run(protocol: str, data: Path | None) -> "Study":
    """Open a study as a data folder runs it, or as a new one would."""
    from camstudy.participants.storage.folder import DataFolder
    from camstudy.study.checks.opening import open_study
    from camstudy.study.checks.resuming import study_as_run

    study = open_study(protocol)
    if data is None:
        return study
    DataFolder.open(data).check_study(study.protocol.name)
    return study_as_run(study, data, warn)


ObserverKind = Literal["declared", "null"]
Quality = Literal["low", "medium", "high"]

WindowedOption = Annotated[bool, typer.Option("--windowed", help="Not full screen.")]


ScreenOption = Annotated[int, typer.Option(min=1, metavar="N", help="The monitor, from 1.")]


JoystickOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Which of several: its number, or part of its name."),
]


QualityOption = Annotated[Quality | None, typer.Option(help="In place of the protocol's.")]


TRIAL = typer.Option(
    min=1, metavar="N", help="Which trial: of --part, or else of the session without its practice."
)
