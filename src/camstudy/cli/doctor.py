"""``camstudy doctor``."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._arguments import JoystickOption, QualityOption, ScreenOption, WindowedOption


def doctor(
    protocol: Annotated[
        str | None,
        typer.Argument(
            metavar="[PROTOCOL]", help="Check with this study's scenes, text and input."
        ),
    ] = None,
    data: Annotated[Path, typer.Option(metavar="DIR", help="Where records will go.")] = Path(),
    motion_s: Annotated[
        float, typer.Option(min=0.1, max=600, metavar="S", help="How long to run each scene.")
    ] = 4.0,
    keys_s: Annotated[
        float, typer.Option(min=0, max=600, metavar="S", help="How long to wait for key presses.")
    ] = 10.0,
    windowed: WindowedOption = False,
    screen: ScreenOption = 1,
    joystick: JoystickOption = None,
    quality: QualityOption = None,
) -> None:
    """Check this station before a participant arrives."""
    from camstudy.study.checks.opening import open_study
    from camstudy.study.desktop.doctor.examination import examine
    from camstudy.study.desktop.run import WindowOptions

    options = WindowOptions(windowed, screen - 1, joystick, quality)
    with open_study(protocol) if protocol else nullcontext() as study:
        findings = list(examine(study, options, data, motion_s, keys_s))
    for topic, verdict, text, remedy in findings:
        print(f"{verdict:<13}{topic:<10}{text}" + (f"\n{'':<23}{remedy}" if remedy else ""))
    if any(finding.verdict == "problem" for finding in findings):
        raise typer.Exit(1)
