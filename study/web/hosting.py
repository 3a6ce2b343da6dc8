"""The threads of the sessions that are running, and the prompts that they give."""

import asyncio
from collections.abc import Sequence
from typing import Any

from camstudy.core.progress import Warn
from camstudy.participants.counting.visits import outcome_of
from camstudy.participants.online.intake import Intake, gone
from camstudy.participants.online.payment import exit_of
from camstudy.participants.storage.sessions import Session
from camstudy.study.remote.messages import Message, Prompt, Refused
from camstudy.study.web import browsers
from camstudy.study.web.editions import Editions, ending
from camstudy.study.web.live import LiveSession
from camstudy.study.web.lobby import waiting
from camstudy.study.web.messages import ErrorMessage
from camstudy.study.web.tickets import Arrival

LIMIT_LIVE = 2000
"""The most sessions with a slot that run at once. Further people are asked to wait."""
LIMIT_UNPLACED = 100
"""The most threads of people without a slot. Past it the oldest ends, until its next message."""
LIMIT_SITTINGS = 1000
"""The most times that one session's page may be loaded."""


class Host:
    """Starts and ends sessions' threads. Make one call at a time for each session."""

    def __init__(self, intake: Intake, editions: Editions, warn: Warn) -> None:
        self._intake, self._editions, self._warn = intake, editions, warn
        self.live: dict[str, LiveSession] = {}
        """The sessions that have a thread, by code."""
        self._unplaced: dict[str, Session] = {}
        """Those of them that had no slot when last looked at, the oldest first."""

    async def read(self, code: str, begun: bool = False) -> Session:
        """Read a session. Raises an error if it was moved away, or is ``begun`` and not there."""
        session = await asyncio.to_thread(self._intake.session, code)
        if begun and session.blank and not session.header:
            raise gone(session.path)
        return session

    async def wake(
        self, session: Session, arrival: Arrival | None, backlog: Sequence[Message], refusal: str
    ) -> Prompt:
        """Start a session's thread, and return its first prompt.

        ``arrival`` is given when a page has just loaded, and ``refusal`` stops it at once.
        """
        code, sittings = session.participant, len(session.sittings)
        if outcome_of(session):
            return await self.closing(session)
        library = self._editions.library(session)
        if session.damage or library is None or sittings >= LIMIT_SITTINGS:
            why = "its page was loaded too often" if library else "its version is not being served"
            self._warn(f"{code} cannot go on: {session.damage or why}")
            return ending(self._editions.current.study.protocol, "unavailable")
        self._make_room(session)
        device, presence = arrival.device if arrival else None, self._intake.presence(session)
        live = LiveSession(self._intake, library, session, device, backlog, self._warn)
        live.refusal = "over_limit" if self._intake.is_past_limit(session) else refusal
        if arrival and arrival.browser:
            live.arrival["browser"] = arrival.browser
        if arrival and not (session.blank or browsers.is_latest(session, arrival.browser)):
            live.arrival["silent_s"] = round(presence.silent_s, 1)
        presence.expect()
        self.live[code], loop = live, asyncio.get_running_loop()
        live.ended.add_done_callback(lambda _: loop.call_soon_threadsafe(self._forget, code, live))
        live.start()
        return await self._given(session, await asyncio.wrap_future(live.first))

    async def deliver(self, session: Session, message: Message | ErrorMessage) -> Prompt | None:
        """Pass a message to a session's thread, and return its reply. None if it has no thread."""
        if self._intake.is_past_limit(session):
            await self.release(session.participant)
        live = self.live.get(session.participant)
        if live and (reply := live.deliver(message)):
            return await self._given(session, await asyncio.wrap_future(reply))
        return None

    async def release(self, code: str) -> None:
        """End a session's thread, if it has one. Its next message will start another."""
        if live := self.live.get(code):
            if reply := live.deliver(None):
                reply.cancel()
            await asyncio.shield(asyncio.wrap_future(live.ended))
            self._forget(code, live)

    async def closing(self, session: Session) -> Prompt:
        """Describe how a session or its sitting ended, with the exit of its own version."""

        def describe() -> Prompt:
            protocol, id = self._editions.protocol(session), self._intake.recruits.ids.get(code, "")
            if outcome_of(session) == "unavailable":
                return ending(protocol, "unavailable")
            outcome, way = exit_of(session, protocol)
            if outcome == "full" and self._intake.vacancy() != "full":
                return waiting(protocol)
            return ending(protocol, "left" if outcome == "unfinished" else outcome, id, way)

        code = session.participant
        return await asyncio.to_thread(describe)

    async def _given(self, session: Session, prompt: Prompt | None) -> Prompt:
        """Note when a reply to a prompt is due. With none, the thread has ended."""
        presence = self._intake.presence(session)
        if prompt is None:
            presence.close()
            # From what is on the disk, so that no code is given early.
            return await self.closing(await self.read(session.participant))
        presence.expect(_length_s(prompt))
        return prompt

    def _make_room(self, session: Session) -> None:
        unplaced = {code: one for code, one in self._unplaced.items() if one.slot is None}
        self._unplaced = unplaced
        if len(self.live) - len(unplaced) >= LIMIT_LIVE:
            raise Refused("busy", "The study is very busy. Please wait a moment.")
        if session.slot is None:
            for code in list(unplaced)[: 1 - LIMIT_UNPLACED]:
                self.live[code].deliver(None)
                del unplaced[code]
            unplaced[session.participant] = session

    def _forget(self, code: str, live: LiveSession) -> None:
        if self.live.get(code) is live:
            del self.live[code]
            self._unplaced.pop(code, None)


def _length_s(prompt: dict[str, Any]) -> float:
    """How long a prompt keeps a person from replying."""
    clips = prompt["clips"] if prompt["type"] == "play" else ()
    return float(prompt.get("wait_s", 0) + sum(clip["duration_s"] for clip in clips))
