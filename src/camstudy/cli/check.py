"""``camstudy check``."""

from typing import Annotated

import typer

from camstudy.cli._arguments import BegunOption, ProtocolArgument, open_as_run
from camstudy.cli._console import print_table, progress, warn


def check(
    protocol: ProtocolArgument,
    stimuli: Annotated[
        bool,
        typer.Option(
            "--stimuli",
            help="Also look for identical conditions, lost targets and giveaways, and find what a "
            "story shows to somebody who stands still.",
        ),
    ] = False,
    online: Annotated[
        bool,
        typer.Option("--online", help="Also find what a browser cannot show, and the download."),
    ] = False,
    data: BegunOption = None,
) -> None:
    """Find every mistake in a protocol; then give its duration, balance and confounds."""
    from camstudy.study.checks.review import review_study

    with open_as_run(protocol, data) as study:
        parts, findings, warnings = review_study(study, stimuli, progress, data)
        if stimuli:
            from camstudy.study.checks.stories import fixed_view_findings

            findings += fixed_view_findings(study, progress)
        if online:
            from camstudy.study.abilities import CLIPS
            from camstudy.study.needs import check_stage
            from camstudy.study.web.media.download import review_media

            warnings += check_stage(study, CLIPS, data)
            found, warned = review_media(study, study.protocol.definition.online.media, progress)
            findings, warnings = findings + found, warnings + warned
    print(f"{study.protocol.title}\n")
    print_table(("Part", "Task", "Conditions", "Blocks", "Trials"), parts)
    print("", *findings, sep="\n")
    for text in warnings:
        warn(text)
    count = {0: "no warnings", 1: "1 warning"}.get(len(warnings), f"{len(warnings)} warnings")
    print(f"\nNo mistakes, and {count}.")
