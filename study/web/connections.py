"""Limits on connections, which uvicorn leaves to a proxy."""

import asyncio
import errno
import ipaddress
import socket
import sys
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from camstudy.core.errors import UserError

LIMIT_CONNECTIONS = 4000
LIMIT_HEAD_BYTES = 64 * 1024
"""The largest address with its headers. Other sites of a university can add long cookies."""
LIMIT_ARRIVAL_S = 30.0
"""How long a new connection, or a request that has begun, may take to send all of it."""
LIMIT_IDLE_S = 65
"""How long a connection is kept between requests. nginx lets go of its own after 60 s."""

_FILES = 10_240
_PIECE_BYTES = 4096


def listen(host: str, port: int) -> socket.socket:
    """Open the server's socket."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"port {port} is in use by another program, perhaps another `camstudy serve`"
            remedy = "Stop that one, or give another --port; 0 takes a free one."
        elif error.errno == errno.EACCES:
            message, remedy = f"you may not use port {port}", "Give another --port, above 1023."
        else:
            message = f"`{host}` is not an address of this computer"
            remedy = "Give another --host, or leave it out."
        raise UserError(message, remedy=remedy) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def loopback_name(host: str) -> str | None:
    """The loopback address at which a server on this host answers, if there is one."""
    address = ipaddress.ip_address(host if ":" in host else socket.gethostbyname(host))
    if address.is_unspecified:
        return "::1" if ":" in host else "127.0.0.1"
    return host if address.is_loopback else None


def room_for_connections() -> int:
    """Raise the limit on open files, often 1,024 or 256, and say how many connections fit."""
    files = _FILES
    if sys.platform != "win32":
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError, OSError):
            wanted = _FILES if most == resource.RLIM_INFINITY else min(most, _FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    # A connection may have a clip open, and each session has a lock.
    return min(LIMIT_CONNECTIONS, files * 2 // 5)


def guarded_protocol(most: int) -> type[HttpToolsProtocol]:
    """Make the class of one server's connections.

    Past ``most``, the one that has been quiet for longest makes way for the new one. To refuse
    the new one would let idle connections lock everybody out.
    """
    by_age: OrderedDict[HttpToolsProtocol, None] = OrderedDict()

    class Guarded(HttpToolsProtocol):
        _head_bytes = 0
        """How much of a request has come, apart from its body. Headers may follow that too."""
        _timer: asyncio.TimerHandle | None = None

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self._start_timer()
            by_age[self] = None
            if len(by_age) > most:
                by_age.popitem(last=False)[0].transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            by_age.pop(self, None)
            self._stop_timer()

        def data_received(self, data: bytes) -> None:
            self._note_life()
            # In pieces, since the parser does not say where in its input a head ends.
            for start in range(0, len(data), _PIECE_BYTES):
                if self.transport.is_closing():
                    return
                piece = data[start : start + _PIECE_BYTES]
                self._head_bytes += len(piece)
                self._start_timer()
                super().data_received(piece)
                if self._head_bytes > LIMIT_HEAD_BYTES:
                    self.send_400_response(f"Headers may have up to {LIMIT_HEAD_BYTES} bytes.")

        def on_body(self, body: bytes) -> None:
            self._head_bytes -= len(body)
            super().on_body(body)

        def on_message_complete(self) -> None:
            self._head_bytes = 0
            if not self.cycle.response_complete:  # Otherwise uvicorn would never time it out.
                self._stop_timer()
            super().on_message_complete()

        def resume_writing(self) -> None:
            super().resume_writing()
            self._note_life()

        def _note_life(self) -> None:
            if self in by_age:
                by_age.move_to_end(self)

        def _start_timer(self) -> None:
            self._timer = self._timer or self.loop.call_later(LIMIT_ARRIVAL_S, self.transport.abort)

        def _stop_timer(self) -> None:
            if self._timer:
                self._timer.cancel()
            self._timer = None

    return Guarded
