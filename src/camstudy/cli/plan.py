"""``camstudy plan``."""

import sys
from typing import Annotated

import typer

from camstudy.cli._arguments import BegunOption, ProtocolArgument, open_as_run
from camstudy.cli._console import print_table, warn


def plan(
    protocol: ProtocolArgument,
    slots: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Slots 1 to N; by default, all planned.")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="One row for each trial, as CSV.")] = False,
    data: BegunOption = None,
) -> None:
    """Print the schedule: every trial of every slot. A staircase's column is empty."""
    from camstudy.core.tables import csv_text
    from camstudy.participants.storage.registration import as_frozen
    from camstudy.protocols.factors import text_of
    from camstudy.protocols.loader import load_protocol
    from camstudy.protocols.schedule import orders
    from camstudy.protocols.schedule_table import schedule_header, schedule_rows

    loaded = (
        open_as_run(protocol, data).protocol
        if data
        else load_protocol(protocol, as_frozen(protocol))
    )
    for text in loaded.notes:
        warn(text)
    header = schedule_header(loaded)
    for slot in range(1, (slots or loaded.slots) + 1):
        rows = schedule_rows(loaded, slot)
        if csv:
            sys.stdout.write(csv_text(header, rows).removeprefix(csv_text(header, []) * (slot > 1)))
        else:
            dealt = "".join(f"; {name}: {order}" for name, order in orders(loaded, slot).items())
            print("\n" * (slot > 1) + f"Slot {slot}{dealt}")
            print_table(header[1:], [[text_of(cell) for cell in row[1:]] for row in rows])
