"""Asking for sickness ratings, and ending the session of somebody who reaches the limit."""

from contextlib import suppress

from camstudy.participants.journals import events
from camstudy.participants.observers import AT_EASE, WILLING, Situation
from camstudy.protocols.items import Choice
from camstudy.protocols.schedule import Interlude
from camstudy.protocols.sickness import STOPS, keeps_stoppers
from camstudy.study.session.context import SessionContext
from camstudy.study.session.interludes import run_interlude
from camstudy.study.session.stage import Stopped


def check_sickness(session: SessionContext) -> None:
    """Ask for a rating if one is due. Raise ``Stopped`` if any has reached the limit."""
    if (scale := session.protocol.definition.safety.sickness) is None:
        return
    if not scale.item and session.progress.rating_due(scale.every):
        index = session.progress.queue[0]
        session.enter(Situation("sickness", index, scale.simulate or AT_EASE, _levels(session)))
        rating = session.stage.ask(scale.question(session.strings), timed=False).value
        session.record(events.SicknessEvent, step=index, value=rating)
    if session.progress.unwell:
        raise Stopped("sickness")


def _levels(session: SessionContext) -> dict[str, object]:
    """The groups, and the levels of the trial that a rating follows."""
    rated = session.progress.unrated
    return {**session.groups, **(rated.levels if rated else {})}


def record_stop(session: SessionContext, reason: str) -> None:
    """Record why a sitting ends early, and whether the person stays in the results.

    Somebody who stops before any trial has met no condition, and is replaced.
    """
    kept = reason in STOPS and session.progress.attempts and keeps_stoppers(session.protocol)
    session.record(events.StoppedEvent, reason=reason, **({"analysed": True} if kept else {}))


def close_for_sickness(session: SessionContext) -> None:
    """Record the stop, and only then offer `then`, so that leaving it changes nothing."""
    scale = session.protocol.definition.safety.sickness
    progress, strings = session.progress, session.strings
    assert scale
    record_stop(session, "sickness")
    offered = [
        (index, step)
        for index in progress.queue
        if isinstance(step := progress.steps[index], Interlude)
        and getattr(step.step, "questionnaire", "") in (scale.then or ())
    ]
    if not offered:
        return
    options = {"yes": strings.offer_yes, "no": strings.offer_no}
    session.enter(Situation("sickness", "offer", WILLING, {}))
    with suppress(Stopped):
        offer = Choice.asking(strings.stopped_offer, options)
        if session.stage.ask(offer, timed=False).value == "yes":
            for index, step in offered:
                run_interlude(session, index, step)
