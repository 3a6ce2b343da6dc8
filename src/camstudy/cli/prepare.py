"""``camstudy prepare``."""

from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._arguments import ProtocolArgument
from camstudy.cli._console import progress, warn


def prepare(
    protocol: ProtocolArgument,
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The data folder. The clips go in its `media`.")
    ],
) -> None:
    """Make the clips that browsers will play, ahead of serving or for another computer."""
    from camstudy.core.files import MEGABYTE
    from camstudy.study.checks.opening import open_study
    from camstudy.study.checks.resuming import study_as_run
    from camstudy.study.web.media.preparing import prepare_media

    study = study_as_run(open_study(protocol), data, warn)
    settings = study.protocol.definition.online.media
    clips = prepare_media(study, data / "media", settings, progress).clips()
    size_mb = sum(clip.size_bytes for clip in clips) / MEGABYTE
    count = "1 clip is" if len(clips) == 1 else f"{len(clips):,} clips are"
    print(f"{count} ready in {data / 'media'} ({size_mb:,.1f} MB).")
