"""``camstudy demo``."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from camstudy.cli._console import note, progress, warn
from camstudy.core.errors import UserError
from camstudy.protocols.shipped import TEMPLATES

TOUR = TEMPLATES / "tour.yaml"
ONLINE_TOUR = TEMPLATES / "online-tour.yaml"
_STOPPED = "The demo was stopped before its end, so there is no report."


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path(
        "camstudy-demo"
    ),
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Simulate participants even with a display.")
    ] = False,
    online: Annotated[
        bool, typer.Option("--online", help="Take part in your browser, as a remote participant.")
    ] = False,
) -> None:
    """Sit a two-minute session and see its report. With no display, participants are simulated."""
    if online and simulated:
        raise UserError("the online demo is for you to sit", remedy="Leave out --simulated.")
    names = (f"data-{n}" if n > 1 else "data" for n in count(1))
    data = next(out / name for name in names if not (out / name).exists())
    if online:
        return _demo_online(data, out)

    from camstudy import open_study
    from camstudy.study.checks import opening
    from camstudy.study.desktop.window.screen import has_display
    from camstudy.study.playback.stills import draw_stills

    in_person = has_display() and not simulated
    study = open_study(TOUR, warn=warn, progress=progress)
    if not in_person:
        note(f"Nobody is at a screen, so {study.slots} simulated participants sit the demo.")
        study.simulate(data=data)
        try:
            draw_stills(opening.open_study(TOUR), out / "stills")
            print(f"Stills of the scenes are in {out / 'stills'}")
        except UserError as error:
            warn(f"no stills were drawn: {error}")
    elif study.run("you", data=data, pilot=True, windowed=True) != "finished":
        return note(_STOPPED)
    return _report(data, out, in_person)


def _demo_online(data: Path, out: Path) -> None:
    import threading
    import webbrowser

    from camstudy.study.checks.opening import open_study
    from camstudy.study.web.server import open_reception, run_server

    def started(port: int) -> None:
        link = f"http://127.0.0.1:{port}/?participant=you"
        print(f"If your browser does not open, go to {link} (Ctrl-C stops the demo)", flush=True)
        # Some browsers are waited for, and the server must answer meanwhile.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    def endings() -> set[str]:
        return {str(session.progress) for session in reception.intake.sessions()} - {"unfinished"}

    with open_study(ONLINE_TOUR) as study:
        reception = open_reception(study, data, None, True, progress, warn)
    run_server(reception, "127.0.0.1", 0, started, lambda: bool(endings()))
    return _report(data, out, True) if "finished" in endings() else note(_STOPPED)


def _report(data: Path, out: Path, in_person: bool) -> None:
    from camstudy import analyze

    report = analyze(data, out / "report", warn=warn, progress=progress)
    print(f"The report is {report}")
    if in_person:
        import webbrowser

        webbrowser.open(report.resolve().as_uri())
