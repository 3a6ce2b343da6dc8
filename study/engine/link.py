"""The connection to a game engine: lines of JSON over TCP."""

import hmac
import ipaddress
import json
import math
import select
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.study.engine.messages import INCOMING, VERSION, EngineHello, FrameMessage
from camstudy.study.remote.messages import Message, Prompt, Refused, Strict, malformed
from camstudy.study.session.stage import Voided

SECRET_VARIABLE = "CAMSTUDY_ENGINE_SECRET"
LOST = "engine_lost"
LIMIT_LINE, LIMIT_HELLO = 1 << 20, 1 << 14
LIMIT_CALLERS = LIMIT_WARNINGS = 16
LIMIT_RECONNECTIONS = 20
HELLO_S = 5.0
LOADING_S = 120.0
"""How long an engine may take to show a picture, or a presentation's first frame."""
SILENCE_S = 10.0
"""After that, a silence of this length voids the trial."""
_POLL_S = 0.25
"""On Windows, Ctrl-C is seen only between waits."""


class _Peer:
    """One connection, and what has been read from it."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setblocking(False)
        self.socket, self.fileno = connection, connection.fileno
        self.since_s, self._buffer = time.monotonic(), b""

    def read(self) -> bool:
        """Take what has arrived, and return whether the connection is still open."""
        with suppress(OSError):
            self._buffer += (data := self.socket.recv(1 << 16))
            return bool(data)
        return False

    def line(self, limit: int) -> bytes | None:
        line, whole, rest = self._buffer.partition(b"\n")
        if len(line) > limit:
            raise Refused("too_large", f"this line may have up to {limit} bytes")
        if whole:
            self._buffer = rest
        return line if whole else None

    def send(self, message: Mapping[str, Any]) -> None:
        with suppress(OSError):  # The next read notices.
            self.socket.sendall(json.dumps(message).encode() + b"\n")


class EngineLink:
    """Listens for an engine. Losing it raises ``Voided``; only a valid `hello` displaces it."""

    def __init__(self, host: str, port: int, secret: str, warn: Warn) -> None:
        address = ipaddress.ip_address(socket.gethostbyname(host))
        if not address.is_loopback and len(secret) < 16:
            raise UserError(
                f"other computers could reach {host}, so the engine needs a secret",
                remedy=f"Put 16 or more characters in {SECRET_VARIABLE}, and give the engine them.",
            )
        self._listener = socket.create_server((str(address), port))
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]
        self._secret, self.warn = secret, warn
        self._engine: _Peer | None = None
        self._callers: list[_Peer] = []
        """The connections that have not said `hello` yet, the oldest first."""
        self._admitted: list[tuple[_Peer, EngineHello]] = []
        self._hellos = 0
        self._warned: set[str] = set()
        self.prompt_id = ""
        self.welcome: Mapping[str, Any] = {}
        self.admit: Callable[[EngineHello], None] = lambda hello: None
        """Raises ``Refused`` if this client cannot run the study."""
        self.on_hello: Callable[[EngineHello], None] = lambda hello: None
        self.on_message: Callable[[Strict], bool] = lambda message: False
        """Takes a message that is no reply to a prompt, and says whether it did."""

    @property
    def connected(self) -> bool:
        """Whether an engine is there, as far as is known."""
        return self._engine is not None

    def close(self) -> None:
        """Stop listening, and hang up."""
        for peer in filter(None, (self._engine, *self._callers, *dict(self._admitted))):
            peer.socket.close()
        self._listener.close()

    def connect(self, wait_s: float = math.inf) -> bool:
        """Wait for an engine's valid `hello`, and return whether one is connected."""
        until_s = time.monotonic() + wait_s
        while not (self._engine or self._admitted):
            if not self._listen(until_s):
                return False
        if not self._engine:
            if self._hellos > LIMIT_RECONNECTIONS:
                raise UserError(
                    f"the engine connected again more than {LIMIT_RECONNECTIONS} times",
                    remedy="Close any second engine, check the network, and go on with --resume.",
                )
            self._hellos += 1
            self._engine, hello = self._admitted.pop()
            self._engine.socket.settimeout(SILENCE_S)
            self.on_hello(hello)
            self.send({"type": "welcome", "version": VERSION, **self.welcome})
        return True

    def send(self, message: Mapping[str, Any]) -> None:
        """Send a line, if an engine is there."""
        if self._engine:
            self._engine.send(message)

    def receive(self, wait_s: float) -> Strict | None:
        """Return the engine's next message, or None if none comes in time."""
        assert self._engine
        until_s = time.monotonic() + wait_s
        while not self._admitted:
            try:
                if (line := self._engine.line(LIMIT_LINE)) is not None:
                    return _parsed(line)
                if not self._listen(until_s):
                    return None
            except Refused as refusal:
                self._refuse(refusal)
                if refusal.code == "too_large":
                    raise self._lost("sent too long a line") from None
        self.send(_error(Refused("replaced", "another engine has taken this one's place")))
        raise self._lost("was replaced by another")

    def exchange(self, prompt: Prompt, check: Callable[[Message], None]) -> Message:
        """Send a prompt and return its reply. Between trials, a new engine is sent it again."""
        while True:
            self.connect()
            try:
                return self.ask(prompt, check)
            except Voided:
                if prompt["trial"]:
                    raise

    def ask(self, prompt: Prompt, check: Callable[[Message], None]) -> Message:
        """Send a prompt, and return the first message that ``on_message`` and ``check`` pass."""
        self.prompt_id = prompt["id"]
        self.send(prompt)
        patience_s = LOADING_S if prompt["type"] in ("play", "picture") else math.inf
        while message := self.receive(patience_s):
            try:
                if self.on_message(message):
                    if isinstance(message, FrameMessage) and prompt["type"] == "play":
                        patience_s = SILENCE_S
                elif isinstance(message, Message):
                    if message.id != prompt["id"]:
                        raise Refused("stale", f"`{message.type}` is not for the open prompt")
                    check(message)
                    return message
            except Refused as refusal:
                self._refuse(refusal)
        raise self._lost(f"was silent for {patience_s:g} s")

    def _refuse(self, refusal: Refused) -> None:
        self.send(_error(refusal))
        self.warn(f"the engine's message was refused: {refusal}")

    def _lost(self, why: str) -> Voided:
        assert self._engine
        self._engine.socket.close()
        self._engine = None
        self.warn(f"the engine {why}; waiting for it to connect again")
        return Voided(LOST)

    def _listen(self, until_s: float) -> bool:
        """Serve one connection, the engine before any other. Return whether to go on waiting."""
        now_s, callers = time.monotonic(), self._callers
        while callers and (len(callers) > LIMIT_CALLERS or now_s - callers[0].since_s > HELLO_S):
            callers.pop(0).socket.close()
        watched: list[Any] = [*filter(None, [self._engine]), *callers, self._listener]
        ready = select.select(watched, [], [], min(max(until_s - now_s, 0), _POLL_S))[0]
        first = next((one for one in watched if one in ready), None)
        if first is self._listener:
            with suppress(OSError):
                callers.append(_Peer(self._listener.accept()[0]))
        elif isinstance(first, _Peer) and first is not self._engine:
            self._hear(first)
        elif isinstance(first, _Peer):
            if not first.read():
                raise self._lost("closed the connection")
            return True
        return time.monotonic() < until_s

    def _hear(self, caller: _Peer) -> None:
        """Read from a connection that has yet to say `hello`, without waiting for it."""
        try:
            if not caller.read():
                caller.socket.close()
            elif (line := caller.line(LIMIT_HELLO)) is None:
                return
            else:
                self._admitted.append((caller, self._hello(line)))
        except Refused as refusal:
            caller.send(_error(refusal))
            caller.socket.close()
            if str(refusal) not in self._warned and len(self._warned) < LIMIT_WARNINGS:
                self._warned.add(str(refusal))
                self.warn(f"a connection was refused: {refusal}")
        self._callers.remove(caller)

    def _hello(self, line: bytes) -> EngineHello:
        with suppress(ValueError, AttributeError, RecursionError):
            if (theirs := json.loads(line).get("version")) != VERSION:
                raise Refused("version", f"its `version` is {theirs!r:.20}, and ours is {VERSION}")
        if not isinstance(hello := _parsed(line), EngineHello):
            raise Refused("malformed", "the first message must be `hello`")
        if self._secret and not hmac.compare_digest(hello.secret.encode(), self._secret.encode()):
            raise Refused("secret", f"its `secret` is not the one in {SECRET_VARIABLE}")
        self.admit(hello)
        return hello


def _error(refusal: Refused) -> dict[str, str]:
    return {"type": "error", "error": refusal.code, "text": str(refusal)}


def _parsed(line: bytes) -> Strict:
    try:
        return INCOMING.validate_json(line)
    except ValidationError as error:
        raise malformed(error) from None
