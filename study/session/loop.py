"""The session loop: takes the schedule's steps in turn, from wherever the journal stands."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

import camstudy
from camstudy.core.errors import UserError
from camstudy.participants.journals import events
from camstudy.participants.observers import AT_EASE, Situation
from camstudy.protocols.schedule import Trial, orders
from camstudy.protocols.steps import Instructions
from camstudy.study.session.attempts import Attempt, void
from camstudy.study.session.context import SessionContext, SessionRecord
from camstudy.study.session.interludes import run_interlude, worded
from camstudy.study.session.sickness import check_sickness, close_for_sickness, record_stop
from camstudy.study.session.stage import SessionStage, Stopped
from camstudy.study.session.staircases import start_staircase
from camstudy.study.study import Study


def run_session(study: Study, journal: SessionRecord, stage: SessionStage) -> str:
    """Run a session. Returns ``finished``, or the reason that it stopped early."""
    session = SessionContext(study, journal, stage)
    try:
        _load_staircases(study)
        _pick_up(session)
        while session.progress.queue:
            check_sickness(session)
            step = session.progress.steps[index := session.progress.queue[0]]
            if isinstance(step, Trial):
                Attempt(session, index, step).run()
            else:
                run_interlude(session, index, step)
                _take_slot(session)
        check_sickness(session)
    except Stopped as stop:
        if stop.reason == "sickness":
            close_for_sickness(session)
        else:
            record_stop(session, stop.reason)
        farewells = {"refused": session.strings.refused, "escape": "", "closed": ""}
        farewells["screened_out"] = session.strings.screened_out
        if text := farewells.get(stop.reason, session.strings.stopped):
            stage.farewell(text)
        return stop.reason
    except BaseException as error:
        with suppress(UserError):
            reason = "error" if isinstance(error, Exception) else "interrupt"
            session.record(events.StoppedEvent, reason=reason)
        raise
    session.record(events.FinishedEvent)
    stage.farewell(session.strings.finished)
    return "finished"


def record_sitting(journal: SessionRecord, display: dict[str, Any]) -> None:
    """Record that a session starts or resumes, with this software and display."""
    journal.append(
        events.SittingEvent.name,
        resumed=bool(events.SittingEvent.among(journal.events)),
        versions=versions(),
        platform=f"{platform.system()} {platform.machine()}",
        display=display,
    )


def _load_staircases(study: Study) -> None:
    """QUEST+ takes seconds to load, which would otherwise freeze the screen before its trial."""
    for crossing in study.protocol.crossings.values():
        for factor in crossing.part.factors.values():
            if factor.staircase:
                start_staircase(factor.staircase)


def _pick_up(session: SessionContext) -> None:
    if session.stage.resumes_silently:
        _take_slot(session)
        return
    if (started := session.progress.unfinished) and not session.progress.resumable():
        attempt = {key: started[key] for key in events.ATTEMPT}
        void(session, attempt | {"keys": [], "presentations": []}, "interrupted")
    _take_slot(session)
    progress = session.progress
    if len(progress.queue) < len(progress.steps) or progress.attempts:
        session.enter(Situation("resume", 0, AT_EASE, {}))
        session.stage.tell(session.strings.resumed)
        for reminder in progress.reminders():
            if isinstance(step := worded(session, reminder), Instructions):
                session.stage.tell(step.instructions, step.title)
        if progress.unfinished:
            session.stage.tell(session.strings.shown_again)


def _take_slot(session: SessionContext) -> None:
    if session.progress.placed or session.progress.consents_left:
        return
    if (slot := session.journal.take_slot()) != session.slot:
        session.plan(slot)
    dealt = {k: v for k, v in orders(session.protocol, slot).items() if k not in session.groups}
    session.record(events.DesignEvent, groups=session.groups, orders=dealt)


LIBRARIES = (
    "psychopy", "pyglet", "psychtoolbox", "pysdl2", "mujoco-core", "py3ode", "questplus", "numpy",
)  # fmt: skip
"""The libraries that affect what a participant sees. Each sitting records their versions."""


@cache
def versions() -> dict[str, str]:
    """The versions of camstudy, Python and the libraries."""
    found = {"camstudy": camstudy.__version__, "python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
