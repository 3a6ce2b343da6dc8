"""Who a request is from, which session it belongs to, and whether it may go on."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

from pydantic import Field

from camstudy.core.files import sync_folder
from camstudy.core.progress import Progress, Warn
from camstudy.participants.counting import exclusion
from camstudy.participants.counting.visits import outcome_of
from camstudy.participants.online.intake import Intake
from camstudy.participants.online.presence import Presence
from camstudy.participants.storage.recruits import clean_id, is_pilot, new_code
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.protocol import Protocol
from camstudy.study.remote.messages import Message, PingMessage, Prompt, Refused, Strict
from camstudy.study.study import Study
from camstudy.study.web import browsers
from camstudy.study.web.editions import Editions, ending
from camstudy.study.web.hosting import Host
from camstudy.study.web.lobby import Guest, Lobby, waiting
from camstudy.study.web.messages import HelloRequest, MessageRequest, PresenceMessage
from camstudy.study.web.pacing import Door, RateLimit
from camstudy.study.web.tickets import Arrival, Signer, Ticket

LIMIT_RECRUITS = 200_000
LIMIT_WARNINGS = 50
PAUSED = "private/paused"
"""An empty file, which is there while recruiting is paused."""

Reply = dict[str, Any]


class StudyRequest(Strict):
    """A page is loading. ``query`` is the part of its address from the question mark on."""

    query: str = Field(max_length=8000)
    key: str = Field("", max_length=100)


class Reception:
    """Answers the pages' requests. Make it on the main thread, and use it from one event loop."""

    def __init__(
        self,
        study: Study,
        intake: Intake,
        secret: str,
        pilot: bool,
        trust_plugins: bool,
        progress: Progress,
        warn: Warn,
    ) -> None:
        self.intake, self.pilot, self._warn = intake, pilot, warn
        self.warnings: deque[str] = deque(maxlen=LIMIT_WARNINGS)
        """The latest warnings, for the dashboard."""
        self.editions = Editions(study, intake, trust_plugins, progress, self.warn)
        self.definition = study.protocol.definition
        self.paused = (intake.folder.path / PAUSED).exists()
        """Whether everybody without a slot is turned away."""
        self._protocol, self._recruits = study.protocol, intake.recruits
        self._host = Host(intake, self.editions, self.warn)
        self.live = self._host.live
        """The sessions that have a thread, by code."""
        self._signer = Signer(secret)
        self.sign, self.is_secret = self._signer.sign, self._signer.is_secret
        self.lobby, self._door = Lobby(), Door()
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._rates: defaultdict[str, RateLimit] = defaultdict(RateLimit)
        self._turned_away = RateLimit(0.1, 300)

    def warn(self, text: str) -> None:
        """Tell the experimenter of a problem, unless that has just been done."""
        if not any(told.endswith(text) for told in self.warnings.copy()):
            self.warnings.append(f"{time.strftime('%d %b %H:%M UTC', time.gmtime())}: {text}")
            with suppress(OSError):  # The log may be on the disk that is full.
                self._warn(text)

    def pause(self, paused: bool) -> None:
        """Turn away everybody without a slot or let them in, from now on and after a restart."""
        path = self.intake.folder.path / PAUSED
        if paused:
            path.touch()
        else:
            path.unlink(missing_ok=True)
        sync_folder(path.parent)
        self.paused = paused

    async def exclude(self, code: str, reason: str, undo: bool) -> None:
        """Exclude a person, even in the middle of their session, or undo that."""
        decide = exclusion.include if undo else exclusion.exclude
        async with self._turn(code):
            await self._host.release(code)
            await asyncio.to_thread(decide, self.intake.folder, code, reason)

    async def study(self, request: StudyRequest) -> Reply:
        """Tell a page whose it is, and the texts of that person's version. It records nothing."""
        # Only a form writes a space as `+`. A recruiter puts the ID into the link as it is.
        given = dict(reversed(parse_qsl(request.query.removeprefix("?").replace("+", "%2B"))))
        id = clean_id(next((given[n] for n in self.editions.id_names() if n in given), ""))
        preview = given.get("preview", "")[:200]
        session = self._session_of(id, self._is_pilot(preview))
        if session is None:
            return self.editions.describe(None) | {"participant": id, "preview": preview}
        is_own = browsers.is_latest(session, browsers.digest(request.key))
        if is_own and not session.stop:
            self.intake.presence(session).hear()
        async with self._pace(session, is_own):
            described = await asyncio.to_thread(self.editions.describe, session)
        return described | {"participant": id, "preview": preview}

    async def hello(self, request: HelloRequest) -> Reply:
        """Begin a session for a page that has loaded, or take it over from an earlier page."""
        if not (id := clean_id(request.participant)):
            raise Refused("malformed", "participant: this is no ID, or is the placeholder for one")
        pilot = self._is_pilot(request.preview)
        arrival = Arrival(id=id, browser=browsers.digest(request.key), device=request.device)
        known = self._session_of(id, pilot)
        async with self._pace(known, bool(known and browsers.is_latest(known, arrival.browser))):
            if not (session := self._session_of(id, pilot)) or self.editions.begins_anew(session):
                return await self._greet(arrival, pilot, request.pending)
            async with self._turn(session.participant):
                return await self._go_on(session.participant, arrival, request.pending)

    async def message(self, request: MessageRequest) -> Reply:
        """Pass a message to its session, and return the prompt that acknowledges it."""
        ticket, message = self._signer.ticket(request.token), request.message
        self._check_page(ticket)
        if isinstance(message, PingMessage | PresenceMessage):
            self._note_sign(ticket, message.type)
            return {"type": "ok"}
        known = self.intake.summary(code := ticket.code)
        async with self._pace(known, True), self._turn(code):
            self._check_page(ticket)
            if self._is_stopped(code):
                await self._host.release(code)
                return {"prompt": ending(self._protocol, "paused")}
            if self._is_guest(ticket) and (end := await self._begin(ticket, message)):
                return {"prompt": end}
            session = self.intake.summary(code)
            prompt = session and await self._host.deliver(session, message)
            if not isinstance(message, Message):
                return {"type": "ok"}
            if not prompt:
                session = await self._host.read(code, begun=True)
                if self.editions.begins_anew(session):
                    return {"prompt": waiting(self._protocol, for_slot=False)}
                prompt = await self._host.wake(session, None, [*request.earlier, message], "")
        return {"prompt": prompt}

    def _turn(self, name: str) -> asyncio.Lock:
        return self._turns.setdefault(name, asyncio.Lock())

    def _is_pilot(self, preview: str) -> bool:
        return self.pilot or self._signer.is_signed("preview", preview)

    def _session_of(self, id: str, pilot: bool) -> Session | None:
        code = self._recruits.code_of(id, pilot)
        return self.intake.summary(code) if code else None

    def _is_stopped(self, code: str) -> bool:
        """Whether a pause in recruiting holds somebody up."""
        if not self.paused or is_pilot(code):
            return False
        session = self.intake.summary(code)
        return session is None or (session.slot is None and not outcome_of(session))

    @asynccontextmanager
    async def _pace(self, session: Session | None, is_own: bool) -> AsyncIterator[None]:
        """Serve the holder of a slot at once, and anybody else in their turn."""
        if session and session.slot is not None and is_own:
            self._rates[session.participant].spend()
            yield
        else:
            async with self._door.passing():
                yield

    async def _greet(self, arrival: Arrival, pilot: bool, pending: Sequence[Message]) -> Reply:
        """Answer a newcomer. If their first prompt needs no slot, nothing is written yet."""
        protocol, id = self._protocol, arrival.id
        if self.paused and not pilot:
            return _turned_away(ending(protocol, "paused"))
        if len(self._recruits.ids) >= LIMIT_RECRUITS:
            self.warn(f"newcomers are turned away: the folder has {LIMIT_RECRUITS:,} IDs")
            return _turned_away(ending(protocol, "unavailable"))
        if (other := self.lobby.guests.get((pilot, id))) and other.presence.is_open:
            may_interrupt = other.browser in ("", arrival.browser)
            if refusal := _kept_out(protocol, arrival, other.presence, may_interrupt):
                return _turned_away(refusal)
        reason = await self._obstacle(protocol, arrival, needs_slot=not pilot)
        if reason == "wait":
            return _turned_away(waiting(protocol))
        if reason and not self._turned_away.allows():
            self.warn("so many visitors are turned away that not all of them are counted")
            exits: dict[Any, Any] = self.definition.online.exits
            return _turned_away(ending(protocol, reason, id, exits.get(reason)))
        ticket = Ticket.for_newcomer(new_code(pilot), arrival)
        self.lobby.admit(pilot, id, Guest(ticket.code, arrival.browser))
        if reason or pending or not (prompt := self.editions.first_prompts[pilot]):
            async with self._turn(ticket.code):
                session = await self._enrol(ticket)
                prompt = await self._host.wake(session, arrival, pending, reason)
        return {"token": self._signer.token(ticket), "prompt": prompt}

    async def _begin(self, ticket: Ticket, message: Any) -> Prompt | None:
        """Begin a guest's session, for their first message. Give its end, if that comes at once."""
        first = self.editions.first_prompts[is_pilot(ticket.code)] or {}
        is_later = isinstance(message, Message) and message.id != first.get("id")
        if is_later and ticket.code in self._recruits.ids:
            # The session has begun, and was moved away before the server started.
            await self._host.read(ticket.code, begun=True)
            await asyncio.to_thread(self.intake.catch_up)
            return None
        prompt = await self._host.wake(await self._enrol(ticket), ticket.arrival(), [], "")
        return prompt if prompt["type"] in ("end", "wait") else None

    async def _enrol(self, ticket: Ticket) -> Session:
        """Link a guest's ID to their code, and return their blank session."""
        id, pilot = ticket.arrival().id, is_pilot(ticket.code)
        async with self._turn(f"{pilot} {id}"):
            session = await self._host.read(ticket.code)
            self._check_page(ticket)
            if ticket.code not in self._recruits.ids:
                earlier = self._session_of(id, pilot)
                await asyncio.to_thread(self._recruits.add, id, ticket.code)
                if earlier and self.editions.begins_anew(earlier):
                    await asyncio.to_thread(self.intake.supersede, earlier)
            self.intake.announce(session)
        self.lobby.guests.pop((pilot, id), None)
        return session

    async def _go_on(self, code: str, arrival: Arrival, pending: Sequence[Message]) -> Reply:
        """Answer somebody who has a session. A refusal leaves any open page undisturbed."""
        session = (code in self.live and self.intake.summary(code)) or await self._host.read(code)
        protocol = await asyncio.to_thread(self.editions.protocol, session)
        if outcome := outcome_of(session):
            if outcome == "unavailable":
                return _turned_away(ending(protocol, outcome))
            if not await asyncio.to_thread(browsers.took_part, session, arrival.browser):
                return _turned_away(ending(protocol, "ended_elsewhere"))
            token = self._signer.token(Ticket(code, len(session.sittings)))
            return {"token": token, "prompt": await self._host.closing(session)}
        if session.sittings and session.stop != "unsuitable_device":
            presence = self.intake.presence(session)
            may_interrupt = await asyncio.to_thread(
                browsers.may_interrupt, session, arrival.browser
            )
            if refusal := _kept_out(protocol, arrival, presence, may_interrupt):
                return _turned_away(refusal)
        if self._is_stopped(code):
            return _turned_away(ending(protocol, "paused"))
        needs_slot = session.kind == "real" and session.slot is None
        if (reason := await self._obstacle(protocol, arrival, needs_slot)) == "wait":
            return _turned_away(waiting(protocol))
        if code in self.live:
            await self._host.release(code)
            return await self._go_on(code, arrival, pending)
        ticket = Ticket(code, len(session.sittings) + 1)
        prompt = await self._host.wake(session, arrival, pending, reason)
        if prompt.get("outcome") == "unavailable":
            return _turned_away(prompt)
        return {"token": self._signer.token(ticket), "prompt": prompt}

    async def _obstacle(self, protocol: Protocol, arrival: Arrival, needs_slot: bool) -> str:
        """Say what keeps somebody from a sitting: ``unsuitable_device``, ``full`` or ``wait``."""
        if not arrival.device.suits(protocol.definition.online.screen):
            return "unsuitable_device"
        if not needs_slot or (vacancy := await asyncio.to_thread(self.intake.vacancy)) == "free":
            return ""
        if vacancy == "wait":
            self.lobby.keep_waiting(arrival.id)
        return vacancy

    def _is_guest(self, ticket: Ticket) -> bool:
        """Whether a ticket's session has yet to begin."""
        session = self.intake.summary(ticket.code)
        is_new = session is None or (session.blank and not session.sittings)
        return is_new and bool(ticket.packed)

    def _check_page(self, ticket: Ticket) -> None:
        """Refuse a page whose place another has taken."""
        if self._is_guest(ticket):
            id, pilot = ticket.arrival().id, is_pilot(ticket.code)
            guest, other = self.lobby.guests.get((pilot, id)), self._session_of(id, pilot)
            codes = {guest.code} if guest else set()
            if other and not self.editions.begins_anew(other):
                codes.add(other.participant)
            is_replaced = bool(codes - {ticket.code})
        else:
            session = self.intake.summary(ticket.code)
            is_replaced = bool(session and ticket.sitting < len(session.sittings))
        if is_replaced:
            raise Refused("replaced", "The study is now open in another tab or window.")

    def _note_sign(self, ticket: Ticket, sign: str) -> None:
        """Note a ping, or that a page is ``active`` or ``closed``."""
        if session := self.intake.summary(ticket.code):
            self._rates[ticket.code].spend()
            presence = self.intake.presence(session)
        elif ticket.packed and (
            guest := self.lobby.guests.get((is_pilot(ticket.code), ticket.arrival().id))
        ):
            presence = guest.presence
        else:
            return
        if sign == "closed" or (session and session.stop):
            presence.close()
            return
        presence.hear()
        if sign == "active":
            presence.expect()
        if live := self.live.get(ticket.code):
            live.heard = True


def _kept_out(
    protocol: Protocol, arrival: Arrival, presence: Presence, may_interrupt: bool
) -> Prompt | None:
    """The refusal for a page that may not take the place of an earlier one, if there is any."""
    if not arrival.device.suits(protocol.definition.online.screen):
        return ending(protocol, "other_device")
    if may_interrupt or not presence.is_open:
        return None
    return (
        waiting(protocol, for_slot=False) if presence.is_closing else ending(protocol, "elsewhere")
    )


def _turned_away(prompt: Prompt) -> Reply:
    return {"token": "", "prompt": prompt}
