"""Which browser may do what with a session. An ID alone is not enough, since IDs get around.

A page makes a random key and keeps it in its browser. Each sitting records the key's digest.
"""

import hashlib

from camstudy.participants.journals import events
from camstudy.participants.storage.sessions import Session

_DEEDS = {kind.name for kind in (events.ConsentEvent, events.AnswerEvent, events.TrialEvent)}


def digest(key: str) -> str:
    """What is recorded of a browser's key. It is empty for a page that sent none."""
    return key and hashlib.sha256(key.encode()).hexdigest()[:32]


def _browsers(session: Session) -> list[str]:
    return [sitting.get("browser", "") for sitting in session.sittings]


def is_latest(session: Session, browser: str) -> bool:
    """Whether a browser had the latest sitting. If that recorded no key, any may have."""
    return _browsers(session)[-1:] in ([], [""], [browser])


def may_interrupt(session: Session, browser: str) -> bool:
    """Whether a browser may take a session over from an open page. This may read the journal.

    It may from itself, and from any that joined after it took part. So the person who began can
    always get their session back.
    """
    if is_latest(session, browser):
        return True
    browsers = _browsers(session)
    return browser in browsers[: browsers.index(browsers[-1])] and took_part(session, browser)


def took_part(session: Session, browser: str) -> bool:
    """Whether a browser gave an answer in a session, or saw it end. This may read the journal."""
    if is_latest(session, browser):
        return True
    if not browser or browser not in _browsers(session):
        return False
    sitting = None
    for event in session.events():
        if event["event"] == events.SittingEvent.name:
            sitting = event.get("browser")
        elif sitting == browser and event["event"] in _DEEDS:
            return True
    return False
