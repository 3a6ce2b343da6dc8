"""A session whose stage is a game engine."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from camstudy.core.errors import UserError, raise_all
from camstudy.core.progress import Warn
from camstudy.participants.recording.recorder import Recorder, open_session
from camstudy.study.abilities import engine_abilities
from camstudy.study.desktop.devices.lsl import open_markers
from camstudy.study.desktop.ui.fonts import Fonts
from camstudy.study.desktop.ui.typeset import Typesetter
from camstudy.study.engine.link import SECRET_VARIABLE, EngineLink
from camstudy.study.engine.messages import EngineHello
from camstudy.study.engine.screen import EngineScreen, PictureScreen
from camstudy.study.engine.stage import EngineStage, OwnScreensStage, PictureStage
from camstudy.study.needs import Need, check_needs, needs_of
from camstudy.study.remote.messages import Refused
from camstudy.study.session.loop import record_sitting, run_session
from camstudy.study.session.markers import Markers
from camstudy.study.session.notes import reporting_notes
from camstudy.study.study import Study, shown_texts


class _Reception:
    """Admits the clients that can show a study. The first one decides the stage."""

    stage: EngineStage | None = None
    markers: Markers | None = None

    def __init__(
        self, study: Study, needs: list[Need], link: EngineLink, recorder: Recorder, pilot: bool
    ) -> None:
        self._study, self._link, self._recorder, self._pilot = study, link, recorder, pilot
        self._needs = needs
        link.admit, link.on_hello = self._admit, self._greet

    def _admit(self, hello: EngineHello) -> None:
        if self.stage and isinstance(self.stage, PictureStage) != ("pictures" in hello.shows):
            raise Refused("version", "one `run` cannot mix clients with and without `pictures`")
        try:
            for warning in check_needs(self._needs, engine_abilities(hello.shows)):
                self._link.warn(warning)
        except UserError as lacking:
            raise Refused("version", str(lacking)) from None

    def _greet(self, hello: EngineHello) -> None:
        self.stage = self.stage or self._stage_for(hello)
        self.stage.markers = self.markers
        self.stage.greet(hello)
        display = hello.model_dump(exclude={"type", "secret"})
        display |= self.markers.described if self.markers else {}
        record_sitting(self._recorder, {"stage": "engine", "clock": "engine", **display})

    def _stage_for(self, hello: EngineHello) -> EngineStage:
        study, link, definition = self._study, self._link, self._study.protocol.definition
        if "pictures" not in hello.shows:
            return OwnScreensStage(link, EngineScreen(study.lens), definition, self._pilot)
        fonts = Fonts(definition.display.font)
        raise_all(fonts.problems(shown_texts(study)))
        screen = PictureScreen(link, study.lens, Typesetter(fonts), definition.input)
        return PictureStage(link, screen, definition, self._pilot)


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
    needs = needs_of(study, folder)  # Once this session is open, the study counts as begun.
    with (
        closing(EngineLink(*address, os.environ.get(SECRET_VARIABLE, ""), warn)) as link,
        open_session(folder, study.snapshot, participant, kind, **options) as recorder,  # type: ignore[arg-type]
    ):
        reception = _Reception(study, needs, link, recorder, pilot)
        link.welcome = {
            "title": definition.title,
            "strings": definition.text.model_dump(),
            "stop_key": definition.safety.stop_key,
            "input": definition.input.model_dump(mode="json"),
        }
        try:
            with (
                reporting_notes(study, recorder, warn),
                open_markers(study, participant, not no_recorder, warn) as reception.markers,
            ):
                waiting(link.port)
                link.connect()
                assert reception.stage
                outcome = run_session(study, recorder, reception.stage)
        except KeyboardInterrupt:
            outcome = "interrupt"
        if stage := reception.stage:
            link.send({"type": "end", "outcome": outcome, **stage.last_words()})
        return outcome
