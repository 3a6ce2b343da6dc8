"""``camstudy freeze``: preregister a protocol, or amend it."""

from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._arguments import ProtocolArgument
from camstudy.cli._console import warn


def freeze(
    protocol: ProtocolArgument,
    amend: Annotated[
        str | None, typer.Option(metavar="WHY", help="Record a change, with today's date.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A data folder to tell now, and not at the next session."),
    ] = None,
) -> None:
    """Hash a protocol, its files and its analysis plan, and write the preregistration."""
    from camstudy.study.publishing.preregistration import preregister

    last, is_new, document, record = preregister(protocol, amend, data, warn)
    if not is_new:
        print(f"Unchanged since {last.time[:10]}: {last.hash}")
    elif last.number:
        print(f"Amendment {last.number} ({', '.join(last.changed)}): {last.hash}")
    else:
        print(f"Frozen: {last.hash}")
    print(f"Document: {document}")
    print(f"Record: {record} (keep it with the protocol, on every station)")
