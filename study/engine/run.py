"""A session whose stage is a game engine."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from camstudy.core.progress import Warn
from camstudy.participants.recorder import open_session
from camstudy.protocols.items import ticks_several
from camstudy.study.desktop.lsl import open_markers
from camstudy.study.engine.axes import EngineAxes
from camstudy.study.engine.link import SECRET_VARIABLE, EngineLink
from camstudy.study.engine.messages import EngineHello
from camstudy.study.engine.stage import EngineStage
from camstudy.study.remote.messages import SEVERAL
from camstudy.study.session.loop import record_sitting, run_session
from camstudy.study.session.notes import passing_on_notes
from camstudy.study.study import Study


def run_in_engine(
    study: Study,
    folder: Path,
    participant: str,
    address: tuple[str, int],
    warn: Warn,
    waiting: Callable[[int], None],
    *,
    pilot: bool = False,
    resume: bool = False,
    slot: int | None = None,
    station: str | None = None,
    no_recorder: bool = False,
) -> str:
    """Run a session, and return ``finished`` or the reason that it stopped.

    ``waiting`` is called with the port once an engine can connect.
    """
    definition, kind = study.protocol.definition, "pilot" if pilot else "real"
    options = {"station": station, "resume": resume, "slot": slot, "extra": {"stage": "engine"}}
    with (
        closing(EngineLink(*address, os.environ.get(SECRET_VARIABLE, ""), warn)) as link,
        open_session(folder, study.snapshot, participant, kind, **options) as recorder,  # type: ignore[arg-type]
    ):
        stage = EngineStage(link, study, pilot)

        def on_hello(hello: EngineHello) -> None:
            stage.axes, stage.refresh_hz = EngineAxes(hello.axes), hello.refresh_hz
            display = hello.model_dump(exclude={"type", "secret"})
            display |= stage.markers.described if stage.markers else {}
            record_sitting(recorder, {"stage": "engine", "clock": "engine", **display})

        link.on_hello = on_hello
        link.needs = {SEVERAL} if _asks_several(study) else set()
        link.welcome = {
            "title": definition.title,
            "strings": definition.text.model_dump(),
            "stop_key": definition.safety.stop_key,
            "input": definition.input.model_dump(mode="json"),
        }
        try:
            with (
                passing_on_notes(study, recorder, warn),
                open_markers(study, participant, not no_recorder, warn) as stage.markers,
            ):
                waiting(link.port)
                link.connect()
                outcome = run_session(study, recorder, stage)
        except KeyboardInterrupt:
            outcome = "interrupt"
        link.send({"type": "end", "outcome": outcome, "text": stage.last_words})
        return outcome


def _asks_several(study: Study) -> bool:
    """Whether a questionnaire or a task's ``items`` has a choice with ``several``."""
    items = [item for one in study.protocol.questionnaires.values() for item in one.items]
    for trial in study.conditions():
        items += getattr(study.task(trial).params, "items", ())
    return any(map(ticks_several, items))
