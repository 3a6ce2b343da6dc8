"""``camstudy stats``: one analysis of anybody's table."""

from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperCommand

_EPILOG = (
    "Every parameter of a kind is an option too, such as --trials COL, --chance 1/3, "
    "--tail greater, --correction holm, --sd population and --where COL=LEVEL. "
    "`camstudy stats KIND --help` lists them, and `camstudy stats` lists the kinds."
)


class _Command(TyperCommand):
    """Keeps the words as they were typed: which options exist depends on the kind."""

    def parse_args(self, ctx, args):  # type: ignore[no-untyped-def]
        if args[:1] in (["-h"], ["--help"]):
            return super().parse_args(ctx, args[:1])
        super().parse_args(ctx, [])
        ctx.args = list(args)
        return ctx.args


def _option(text: str, metavar: str = "COL") -> object:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def register(app: typer.Typer) -> None:
    """Add the command."""

    # The parameters after `context` only describe the command for --help.
    @app.command(cls=_Command, epilog=_EPILOG, options_metavar="KIND FILE [OPTIONS]")
    def stats(
        context: typer.Context,
        subject: Annotated[str, _option("The participant's column, or `row` or `file`.")] = "",
        value: Annotated[str, _option("What to analyse. Repeat it, or write q1,q2 or 'q*'.")] = "",
        within: Annotated[str, _option("A factor within participants. May be repeated.")] = "",
        by: Annotated[str, _option("Analyse each level separately. May be repeated.")] = "",
        first: Annotated[str, _option("For paired choices: the first of the pair.")] = "",
        second: Annotated[str, _option("For paired choices: the second of the pair.")] = "",
        level: Annotated[str, _option("For psychometric and gee: the stimulus level.")] = "",
        json: Annotated[bool, typer.Option("--json", help="Print unrounded JSON.")] = False,
        out: Annotated[
            Path | None, typer.Option(metavar="DIR", help="Also write tables and figures here.")
        ] = None,
        sheet: Annotated[str, _option("The workbook's sheet.", "NAME")] = "",
        decimal: Annotated[str, _option("The decimal mark, if it is ambiguous.", ".|,")] = "",
        encoding: Annotated[str, _option("Such as cp1251.", "NAME")] = "",
        labels: Annotated[str, _option("Ratings' words, lowest first.", "A,B,...")] = "",
        choices: Annotated[str, _option("The codes for the first and the second.", "A,B")] = "",
        missing: Annotated[str, _option("Codes for no answer, such as -9.", "CODE,...")] = "",
        plugin: Annotated[
            Path | None, typer.Option(metavar="FILE", help="Run this file, for its analyses.")
        ] = None,
    ) -> None:
        """One analysis of anybody's table: CSV, xlsx, or PsychoPy, jsPsych or Qualtrics output."""
        from camstudy.cli._stats_run import run

        run(context.args)
