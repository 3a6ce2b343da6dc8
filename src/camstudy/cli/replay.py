"""``camstudy replay``."""

from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._arguments import TRIAL, WindowedOption
from camstudy.cli._console import progress
from camstudy.core.errors import raise_all


def replay(
    data: Annotated[Path, typer.Argument(metavar="DIR", help="The data folder.")],
    participant: Annotated[str, typer.Argument(metavar="ID", help="The participant.")],
    part: Annotated[str | None, typer.Option(metavar="NAME", help="Only this part.")] = None,
    trial: Annotated[int | None, TRIAL] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Recompute every pose, and compare it with the log.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an MP4 video, and open no window.")
    ] = None,
    windowed: WindowedOption = False,
    trust_plugins: Annotated[
        bool, typer.Option("--trust-plugins", help="Run the Python stored in the data folder.")
    ] = False,
) -> None:
    """Show a session's trials again, write them as video, or verify their frame logs."""
    from camstudy.participants.storage.folder import DataFolder
    from camstudy.study.checks.opening import open_study
    from camstudy.study.playback.replay import select
    from camstudy.study.playback.session_replay import SessionReplay, trusted_version

    if out and out.suffix.lower() != ".mp4":
        raise typer.BadParameter("the name must end in .mp4", param_hint="--out")
    folder = DataFolder.open(data)
    session = folder.session(participant)
    attempts = select(session, part, trial, voided=verify)
    version = trusted_version(folder, session, trust_plugins)
    with open_study(version.path, version.locator()) as study:
        again = SessionReplay(study, session, attempts, progress)
        if verify:
            frames, metres, degrees, errors = again.verify()
            print(f"{frames:,} frames. Largest difference: {metres:.3g} m and {degrees:.3g}°.")
            for what, count in again.unverified.items():
                print(f"Not recomputed, in {count} of the presentations: {what}.")
            raise_all(errors)
        if out:
            again.write_video(out)
            print(f"Wrote {out}")
        elif not verify:
            again.show(windowed)
