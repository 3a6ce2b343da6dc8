"""``camstudy power``: how many participants a study needs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from camstudy.cli._arguments import ObserverKind, ProtocolArgument
from camstudy.cli._console import note, print_table, progress, warn


def power(
    protocol: ProtocolArgument,
    participants: Annotated[
        list[int] | None,
        typer.Option(
            min=1,
            metavar="N",
            help="A sample size to try; may be repeated. By default, several up to twice the plan.",
        ),
    ] = None,
    studies: Annotated[
        int, typer.Option(min=1, max=1_000_000, metavar="N", help="Studies to simulate.")
    ] = 400,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed of the simulated people.")] = 1,
    observer: Annotated[
        ObserverKind, typer.Option(help="null guesses, which gives the false-positive rate.")
    ] = "declared",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the figure and the table. By default, NAME-power."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes. By default, one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Simulate the protocol's declared effects through its analysis plan, at several sizes."""
    from camstudy.api.study import open_study

    study = open_study(protocol, warn=warn, progress=progress)
    out, sizes = out or Path(f"{study.name}-power"), participants or ()
    _print(
        study.power(
            sizes,
            studies=studies,
            seed=seed,
            observer=observer,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
        )
    )
    note(f"Wrote power.csv, power.svg and power.pdf in {out}")


def _print(table: Any) -> None:
    """A grid for each analysis, with a row for each test and a column for each size."""
    from camstudy.analysis.power import assumption

    grids: dict[str, dict[tuple[str, str], list[str]]] = {}
    for row in table.to_dict("records"):
        test = f"{row['test']} ({assumed})" if (assumed := assumption(row)) else row["test"]
        cells = grids.setdefault(row["analysis"], {}).setdefault((row["family"], test), [])
        low, high = (f"{row[end]:.2f}".removeprefix("0") for end in ("ci_low", "ci_high"))
        cells.append(f"{row['power']:.2f} [{low}, {high}]")
    print(f"{table.attrs['title']} (simulated data)")
    for analysis, lines in grids.items():
        print(f"\n{analysis}")
        header = ["test", *(f"n = {size}" for size in table["participants"].unique())]
        print_table(header, ([test, *cells] for (_, test), cells in lines.items()))
    print(f"\n{table.attrs['note']}")
