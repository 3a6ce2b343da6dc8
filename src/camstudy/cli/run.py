"""``camstudy run``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from camstudy.cli._arguments import (
    JoystickOption,
    ProtocolArgument,
    QualityOption,
    ScreenOption,
    WindowedOption,
)
from camstudy.cli._console import note, progress, warn
from camstudy.core.collection import collecting_seldom
from camstudy.core.errors import UserError

STOPPED = 3
"""The exit status of a session that was stopped and can be resumed."""

_ENDINGS = {
    "finished": "finished the session",
    "refused": "did not consent; no slot was taken",
    "sickness": "gave a sickness rating past the limit, so the session ended",
    "stop_key": "pressed the stop key",
}


def run(
    protocol: ProtocolArgument,
    participant: Annotated[str, typer.Option(metavar="ID", help="The participant's code.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="The study's data folder.")],
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a stopped session.")] = False,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="A trial run: no slot, no results.")
    ] = False,
    windowed: WindowedOption = False,
    slot: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="With --pilot: this slot's order.")
    ] = None,
    station: Annotated[
        str | None, typer.Option(metavar="NAME", help="This computer, among the `stations`.")
    ] = None,
    screen: ScreenOption = 1,
    joystick: JoystickOption = None,
    quality: QualityOption = None,
    trust_plugins: Annotated[
        bool,
        typer.Option("--trust-plugins", help="With --resume: run a stored version's Python files."),
    ] = False,
    engine: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="PORT", help="Wait here for a game engine."),
    ] = None,
    engine_host: Annotated[
        str, typer.Option(metavar="H", help="Listen on this address. It then needs a secret.")
    ] = "127.0.0.1",
    no_recorder: Annotated[
        bool, typer.Option("--no-recorder", help="With `markers`: do not wait for a recorder.")
    ] = False,
) -> None:
    """Run one participant's session."""
    with collecting_seldom():
        from camstudy.api.study import OpenStudy, open_study
        from camstudy.study.checks.resuming import stored_instead

    if slot and not pilot:
        raise typer.BadParameter(
            "real sessions take the next free slot; add --pilot", param_hint="--slot"
        )
    window: Any = {"windowed": windowed, "screen": screen, "joystick": joystick, "quality": quality}
    try:
        study = open_study(protocol, warn=warn)
    except UserError as mistakes:
        if not resume:
            raise
        stored = stored_instead(mistakes, data, participant, trust_plugins, warn)
        study = OpenStudy(stored, warn, progress)
    session: Any = {"resume": resume, "pilot": pilot, "slot": slot, "station": station}
    session |= {"engine": engine, "engine_host": engine_host, "no_recorder": no_recorder}
    session["waiting"] = lambda port: note(f"Waiting for the engine on {engine_host}:{port}")
    ending = study.run(participant, data=data, trust_plugins=trust_plugins, **session, **window)
    if ending in _ENDINGS:
        print(f"{participant} {_ENDINGS[ending]}. The records are in {data}")
        return
    note(f"{participant}'s session was stopped. Every confirmed answer is in {data}")
    note("  To go on, give the same command with --resume.")
    raise typer.Exit(STOPPED)
