"""Who a request is from, which session it belongs to, and how that session ended."""

import asyncio
import hashlib
import hmac
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from camstudy.core.files import sync_folder
from camstudy.core.progress import Warn
from camstudy.participants import exclusion
from camstudy.participants.intake import Intake
from camstudy.participants.sessions import Kind, Session
from camstudy.participants.visits import outcome_of
from camstudy.protocols.online import Exit
from camstudy.study.remote.messages import Message, Prompt, Refused
from camstudy.study.web.live import LiveSession
from camstudy.study.web.media.library import MediaLibrary
from camstudy.study.web.messages import BrowserDevice, HelloRequest, MessageRequest

LIMIT_LIVE = 2000
"""The most sessions that run at once. Further people are asked to wait."""
LIMIT_RECRUITS = 200_000
LIMIT_SITTINGS = 1000
"""The most times that one session's page may be loaded."""
PAUSED = "private/paused"
"""An empty file, which is there while recruiting is paused."""


class RateLimit:
    """Allows ``burst`` requests at once, and ``per_s`` a second after that."""

    def __init__(self, per_s: float = 30.0, burst: float = 200.0) -> None:
        self._per_s, self._burst = per_s, burst
        self._left, self._at_s = burst, time.monotonic()

    def spend(self) -> None:
        """Count a request, or refuse it."""
        before_s, self._at_s = self._at_s, time.monotonic()
        self._left = min(self._burst, self._left + (self._at_s - before_s) * self._per_s)
        if self._left < 1:
            raise Refused("too_fast", "There are too many requests. Please wait a moment.")
        self._left -= 1


class Reception:
    """Answers the pages' requests. Use it from one event loop."""

    def __init__(
        self, intake: Intake, library: MediaLibrary, secret: str, pilot: bool, warn: Warn
    ) -> None:
        self.intake, self.library, self.pilot, self._warn = intake, library, pilot, warn
        self.warnings: deque[str] = deque(maxlen=5)
        """The latest warnings, for the dashboard."""
        self.definition = library.study.protocol.definition
        self.recruits = intake.recruits
        self.live: dict[str, LiveSession] = {}
        """The sessions that have a thread, by code."""
        self.paused = (intake.folder.path / PAUSED).exists()
        """Whether newcomers are turned away."""
        self._secret = secret.encode()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._rates: defaultdict[str, RateLimit] = defaultdict(RateLimit)
        self._newcomers = RateLimit(100, 2000)

    def warn(self, text: str) -> None:
        """Tell the experimenter of a problem, unless that has just been done."""
        if not any(told.endswith(text) for told in self.warnings.copy()):
            self.warnings.append(f"{time.strftime('%d %b %H:%M UTC', time.gmtime())}: {text}")
            with suppress(OSError):  # The log may be on the disk that is full.
                self._warn(text)

    def pause(self, paused: bool) -> None:
        """Turn newcomers away or let them in, from now on and after a restart."""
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
        async with self._turns[code]:
            await self.release(code)
            await asyncio.to_thread(decide, self.intake.folder, code, reason)

    def is_secret(self, given: str) -> bool:
        """Whether a text is this data folder's secret."""
        return hmac.compare_digest(self._secret, given.encode())

    def sign(self, text: str) -> str:
        """Return a signature that only this data folder's server can make."""
        return hmac.new(self._secret, text.encode(), hashlib.sha256).hexdigest()[:32]

    def is_signed(self, text: str, signature: str) -> bool:
        """Whether a signature is that of a text."""
        return hmac.compare_digest(self.sign(text).encode(), signature.encode())

    async def hello(self, request: HelloRequest) -> dict[str, Any]:
        """Begin a session for a page that has loaded, or take it over from an earlier page."""
        pilot, id = self.pilot or self.is_signed("preview", request.preview), request.participant
        if (code := self.recruits.code_of(id, pilot)) is None:
            if self.paused and not pilot:
                return {"token": "", "prompt": self._ending("paused", id)}
            self._newcomers.spend()
            if len(self.recruits.ids) >= LIMIT_RECRUITS:
                return {"token": "", "prompt": self._ending("unavailable", id)}
            async with self._turns[f"{pilot} {id}"]:
                code = self.recruits.code_of(id, pilot)
                code = code or await asyncio.to_thread(self.recruits.add, id, pilot)
        self._rates[code].spend()
        async with self._turns[code]:
            await self.release(code)
            sittings, prompt = await self._wake(code, request.device, request.pending)
        return {"token": f"{code}.{sittings}.{self.sign(f'{code}.{sittings}')}", "prompt": prompt}

    async def message(self, request: MessageRequest) -> dict[str, Any]:
        """Pass a message to its session, and return the prompt that acknowledges it."""
        signed, _, signature = request.token.rpartition(".")
        if not self.is_signed(signed, signature):
            raise Refused("malformed", "This is not a token of this study.")
        (code, _, sitting), message = signed.partition("."), request.message
        self._rates[code].spend()
        async with self._turns[code]:
            live = self.live.get(code)
            _check_tab(int(sitting), live.sittings if live else 0)
            self.intake.heard(code)
            if live:
                live.heard = True
            reply = live.deliver(message) if live and message.type != "ping" else None
            if not isinstance(message, Message):
                if reply:
                    await asyncio.wrap_future(reply)
                return {"type": "ok"}
            if reply:
                prompt = await asyncio.wrap_future(reply) or await self._ended(code)
            else:
                _, prompt = await self._wake(code, None, [*request.earlier, message], int(sitting))
        return {"prompt": prompt}

    async def release(self, code: str) -> None:
        """End a session's thread, if it has one. Its next message will start another."""
        if live := self.live.pop(code, None):
            if reply := live.deliver(None):
                reply.cancel()
            await asyncio.shield(asyncio.wrap_future(live.ended))

    async def _wake(
        self, code: str, device: BrowserDevice | None, backlog: Sequence[Message], tab: int = 0
    ) -> tuple[int, Prompt]:
        """Start a session's thread. Return how many pages it has had, and its first prompt."""
        session = await asyncio.to_thread(self.intake.session, code, _kind(code))
        sittings, id = len(session.sittings), self.recruits.ids.get(code, "")
        _check_tab(tab or sittings, sittings)
        if outcome := await self._outcome(session):
            return sittings, self._ending(outcome, id)
        other_version = session.header and session.protocol != self.intake.snapshot.hash
        if session.damage or other_version or sittings >= LIMIT_SITTINGS:
            self.warn(f"{code} cannot go on: {session.damage or 'see `camstudy status`'}")
            return sittings, self._ending("unavailable", id)
        if len(self.live) >= LIMIT_LIVE:
            raise Refused("busy", "The study is very busy. Please wait a moment.")
        live = LiveSession(self.intake, self.library, session, device, backlog, self.warn)
        if device and not self._suits(device):
            live.refusal = "unsuitable_device"
        elif session.kind == "real" and session.slot is None:
            live.refusal = "" if await asyncio.to_thread(self.intake.has_room) else "full"
        self.intake.heard(code)
        self.live[code], loop = live, asyncio.get_running_loop()
        live.ended.add_done_callback(lambda _: loop.call_soon_threadsafe(self._forget, code, live))
        live.start()
        return live.sittings, await asyncio.wrap_future(live.first) or await self._ended(code)

    def _forget(self, code: str, live: LiveSession) -> None:
        if self.live.get(code) is live:
            del self.live[code]

    def _suits(self, device: BrowserDevice) -> bool:
        needs = self.definition.online.screen
        fits = device.width_px >= needs.min_width_px and device.height_px >= needs.min_height_px
        return fits and device.plays_video and (device.has_fullscreen or not needs.fullscreen)

    async def _ended(self, code: str) -> Prompt:
        """Describe a session's end from what is on the disk, so that no code is given early."""
        session = await asyncio.to_thread(self.intake.session, code, _kind(code))
        unfinished = session.reason if session.reason in ("full", "unsuitable_device") else "left"
        outcome = await self._outcome(session) or unfinished
        return self._ending(outcome, self.recruits.ids.get(code, ""))

    async def _outcome(self, session: Session) -> str | None:
        """Say how a session ended. Whether it failed its checks is read from its answers."""
        if (outcome := outcome_of(session)) != "finished":
            return outcome
        protocol = self.library.study.protocol
        failed = await asyncio.to_thread(exclusion.failed_checks, session, protocol)
        return "failed_checks" if failed else "finished"

    def _ending(self, outcome: str, id: str) -> Prompt:
        exits: dict[Any, Exit] = self.definition.online.exits
        usual = "finished" if outcome == "failed_checks" else outcome
        way = exits.get(outcome) or exits.get(usual) or Exit()
        name = {"stopped": "stopped_online", "left": "may_return", "paused": "not_recruiting"}
        return {
            "type": "end",
            "outcome": outcome if outcome in exits else usual,
            "text": getattr(self.definition.text, name.get(usual, usual)),
            "code": way.code and way.code.replace("${id}", id),
            "url": way.url and way.url.replace("${id}", quote(id, safe="")),
        }


def _kind(code: str) -> Kind:
    return "pilot" if code.startswith("pilot-") else "real"


def _check_tab(sitting: int, latest: int) -> None:
    if sitting < latest:
        raise Refused("replaced", "The study is now open in another tab or window.")
