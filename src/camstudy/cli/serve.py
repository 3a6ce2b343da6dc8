"""``camstudy serve``."""

from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._arguments import ProtocolArgument
from camstudy.cli._console import progress, warn


def serve(
    protocol: ProtocolArgument,
    data: Annotated[Path, typer.Option(metavar="DIR", help="The study's data folder.")],
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes a free one.")
    ] = 8000,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Trial runs: no slots, no results.")
    ] = False,
    station: Annotated[
        str | None, typer.Option(metavar="NAME", help="This server, among the `stations`.")
    ] = None,
    trust_plugins: Annotated[
        bool,
        typer.Option(
            "--trust-plugins", help="Let people finish an earlier version, with its stored Python."
        ),
    ] = False,
) -> None:
    """Run the study for participants in their browsers, until Ctrl-C."""
    from camstudy.participants.online.intake import only_server
    from camstudy.participants.storage.folder import SECRET
    from camstudy.participants.storage.recruits import PLACEHOLDER
    from camstudy.study.checks.opening import open_study
    from camstudy.study.checks.resuming import study_as_run
    from camstudy.study.web.connections import listen, loopback_name
    from camstudy.study.web.server import open_reception, run_server

    def started(port: int) -> None:
        print(f"Link: {_address(host, port)}?{reception.definition.online.id_from}={PLACEHOLDER}")
        if near := loopback_name(host):
            dashboard = f"{_address(near, port)}dashboard, with the secret in {data / SECRET}"
        else:
            dashboard = "off, since it answers only on this computer's loopback; see Going public"
        print(f"Dashboard: {dashboard}", flush=True)

    study = study_as_run(open_study(protocol), data, warn)
    with only_server(data, study.protocol.name):
        listen(host, port).close()  # To fail before the clips are made, which may take minutes.
        with study:
            reception = open_reception(study, data, station, pilot, progress, warn, trust_plugins)
        run_server(reception, host, port, started)


def _address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"
