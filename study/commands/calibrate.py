"""The command `calibrate`."""

from typing import Annotated

import typer


def calibrate(
    joystick: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Its number, identity or part of its name, if several."),
    ] = None,
    windowed: Annotated[bool, typer.Option("--windowed", help="Do not fill the screen.")] = False,
) -> None:
    """Teach this station a joystick's axes and buttons."""
    from camstudy.protocols.settings import Display, Input
    from camstudy.study.station import mapping
    from camstudy.study.station.window import open_station

    with open_station(
        Display(),
        Input(device="joystick"),
        (),
        windowed=windowed,
        joystick=joystick,
        recalibrate=True,
    ) as station:
        device = station.describe()["joystick"]
    print(f"Calibrated {device['name']}, and kept that in {mapping.path(device['identity'])}")


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(calibrate)
