"""The command line: gathers the commands, and turns mistakes into messages."""

import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

import camstudy
from camstudy.cli._console import note
from camstudy.core.errors import UserError, each


def _version(asked: bool) -> None:
    if asked:
        print(f"camstudy {camstudy.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Perceptual user studies of virtual cameras, from protocol file to statistics table."""


def build_app() -> typer.Typer:
    """Build the application, with a command for each public module of this package.

    The command is the function that has the module's name. A module whose command needs settings
    of its own defines ``register(app)`` and adds it there.
    """
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_options,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for _, name, _ in pkgutil.iter_modules(__path__):
        if not name.startswith("_"):
            module = import_module(f"{__name__}.{name}")
            if hasattr(module, "register"):
                module.register(app)
            else:
                app.command()(getattr(module, name))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        build_app()(arguments, prog_name="camstudy")
    except UserError as error:
        for one in each(error):
            note(f"error: {one}")
        sys.exit(1)
    except MemoryError as error:
        error.__traceback__ = error.__context__ = None  # Their frames hold what filled the memory.
        note("error: there is not enough memory for this")
        note("  Close other programs, or use a smaller table, model or motion file.")
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        note(f"error: {place}{error.strerror or error}")
        note("  Check the path, your permission to use it and the free space on the disk.")
        sys.exit(1)
