"""The connection to a game engine: lines of JSON over TCP."""

import hmac
import ipaddress
import json
import select
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.study.engine.messages import DECLARED_KINDS, INCOMING, VERSION, EngineHello
from camstudy.study.remote.messages import Message, Prompt, Refused, malformed
from camstudy.study.session.stage import Voided

SECRET_VARIABLE = "CAMSTUDY_ENGINE_SECRET"
LIMIT_LINE = 1 << 20
HELLO_S = 5.0
LOADING_S = 120.0
"""How long an engine may take to show a presentation's first frame."""
SILENCE_S = 10.0
"""After that, a silence of this length voids the trial."""
_POLL_S = 0.25
"""On Windows, Ctrl-C is seen only between waits."""


class _Lost(Exception):
    """The connection is gone, or no longer trusted."""


class EngineLink:
    """Listens for an engine, and waits for another whenever it goes away."""

    def __init__(self, host: str, port: int, secret: str, warn: Warn) -> None:
        address = ipaddress.ip_address(socket.gethostbyname(host))
        if not address.is_loopback and len(secret) < 16:
            raise UserError(
                f"other computers could reach {host}, so the engine needs a secret",
                remedy=f"Put 16 or more characters in {SECRET_VARIABLE}, and give the engine them.",
            )
        self._listener = socket.create_server((str(address), port))
        self.port: int = self._listener.getsockname()[1]
        self._secret, self._warn = secret, warn
        self._socket: socket.socket | None = None
        self._buffer = b""
        self.welcome: Mapping[str, Any] = {}
        self.needs: set[str] = set()
        """The kinds of question that an engine must say that it shows."""
        self._shows: list[str] = []
        self.on_hello: Callable[[EngineHello], None] = lambda hello: None
        self.on_frame: Callable[[Message], bool] = lambda message: False
        """Takes a message that belongs to a running presentation, and says whether it did."""

    def close(self) -> None:
        """Stop listening, and hang up."""
        self._hang_up()
        self._listener.close()

    def connect(self) -> None:
        """Wait until an engine has said a valid hello."""
        while self._socket is None:
            if not select.select([self._listener], [], [], _POLL_S)[0]:
                continue
            self._socket = self._listener.accept()[0]
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.settimeout(SILENCE_S)
            try:
                hello = self._hello()
            except Refused as refusal:
                self.refuse(refusal)
                self._hang_up()
            except _Lost:
                self._hang_up()
            else:
                self._shows = hello.shows
                self.on_hello(hello)
                self.send({"type": "welcome", "version": VERSION, **self.welcome})

    def exchange(self, prompt: Prompt, check: Callable[[Message], None]) -> Message:
        """Send a prompt and return its reply. Losing the engine during a trial voids the trial."""
        # A plug-in's task may ask what no protocol shows in advance.
        self.needs |= DECLARED_KINDS & {prompt.get("kind")}
        if self._socket and (refusal := self._lacking(self._shows)):
            self.refuse(refusal)
            self._hang_up()
        while True:
            self.connect()
            self.send(prompt)
            try:
                return self._reply_to(prompt, check)
            except _Lost as why:
                self._hang_up()
                self._warn(f"the engine {why}; waiting for it to connect again")
                if prompt["trial"]:
                    raise Voided("engine_lost") from None

    def send(self, message: Mapping[str, Any]) -> None:
        """Send a line. If that fails, the next read notices."""
        if self._socket:
            with suppress(OSError):
                self._socket.sendall(json.dumps(message).encode() + b"\n")

    def refuse(self, refusal: Refused) -> None:
        """Report a fault on both sides."""
        self.send({"type": "error", "error": refusal.code, "text": str(refusal)})
        self._warn(f"the engine's message was refused: {refusal}")

    def _hello(self) -> EngineHello:
        line = self._line(HELLO_S, yields=False)
        with suppress(ValueError, AttributeError, RecursionError):
            if (theirs := json.loads(line).get("version")) != VERSION:
                raise Refused("version", f"its `version` is {theirs!r:.20}, and ours is {VERSION}")
        if not isinstance(hello := _parsed(line), EngineHello):
            raise Refused("malformed", "the first message must be `hello`")
        if self._secret and not hmac.compare_digest(hello.secret.encode(), self._secret.encode()):
            raise Refused("secret", f"its `secret` is not the one in {SECRET_VARIABLE}")
        if refusal := self._lacking(hello.shows):
            raise refusal
        return hello

    def _lacking(self, shows: list[str]) -> Refused | None:
        if not (lacking := self.needs - set(shows)):
            return None
        return Refused(
            "version",
            f"the study asks a question of the kind `{min(lacking)}`, which is not in the `shows` "
            "of this client's `hello`. Take the client from a new `camstudy new --engine`",
        )

    def _reply_to(self, prompt: Prompt, check: Callable[[Message], None]) -> Message:
        playing = prompt["type"] == "play"
        patience_s = LOADING_S if playing else float("inf")
        while True:
            line = self._line(patience_s, yields=not playing or patience_s > SILENCE_S)
            try:
                if not isinstance(message := _parsed(line), Message):
                    continue
                if message.id != prompt["id"]:
                    raise Refused("stale", f"`{message.type}` is not for the open prompt")
                if not self.on_frame(message):
                    check(message)
                    return message
                patience_s = SILENCE_S
            except Refused as refusal:
                self.refuse(refusal)

    def _line(self, patience_s: float, yields: bool) -> bytes:
        """Read a line. If it ``yields``, a new connection takes the place of a quiet one."""
        assert self._socket
        until_s = time.monotonic() + patience_s
        watched = [self._socket, self._listener] if yields else [self._socket]
        while b"\n" not in self._buffer:
            if len(self._buffer) > LIMIT_LINE:
                self.refuse(Refused("too_large", f"a line may have up to {LIMIT_LINE} bytes"))
                raise _Lost("sent too long a line")
            if time.monotonic() > until_s:
                raise _Lost(f"was silent for {patience_s:g} s")
            if self._socket in (ready := select.select(watched, [], [], _POLL_S)[0]):
                self._buffer += self._read()
            elif ready:
                raise _Lost("made a new connection")
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line

    def _read(self) -> bytes:
        with suppress(OSError):
            if self._socket and (data := self._socket.recv(1 << 16)):
                return data
        raise _Lost("closed the connection")

    def _hang_up(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket, self._buffer = None, b""


def _parsed(line: bytes) -> object:
    try:
        return INCOMING.validate_json(line)
    except ValidationError as error:
        raise malformed(error) from None
