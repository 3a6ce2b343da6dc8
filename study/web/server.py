"""The web server's routes for participants, and its limits."""

import gc
import mimetypes
import re
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from camstudy.core.errors import UserError
from camstudy.core.files import read_text, write_atomic
from camstudy.core.progress import Progress, Warn
from camstudy.participants.intake import Intake
from camstudy.study.study import Study
from camstudy.study.web.dashboard import dashboard_routes
from camstudy.study.web.media.library import MediaLibrary
from camstudy.study.web.media.needs import left_out_online
from camstudy.study.web.media.preparing import prepare_media
from camstudy.study.web.messages import HelloRequest, MessageRequest
from camstudy.study.web.reception import Reception
from camstudy.study.web.routes import STATIC, json_route

LEAST_SECRET = 16
SECRET = "private/secret.txt"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "media-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


def open_reception(
    study: Study, data: Path, station: str | None, pilot: bool, progress: Progress, warn: Warn
) -> Reception:
    """Prepare the media and the data folder for serving. The secret is made at the first start."""
    media = data / "media", study.protocol.definition.online.media
    MediaLibrary(study, *media).load_columns()
    intake = Intake(data, study.snapshot, station, pilot)
    library = prepare_media(study, *media, progress)
    if not (secret := data / SECRET).exists():
        secret.parent.mkdir(exist_ok=True)
        secret.parent.chmod(0o700)
        write_atomic(secret, secrets.token_urlsafe(24) + "\n")
    if not re.fullmatch(f"[!-~]{{{LEAST_SECRET},}}", words := read_text(secret, 1).strip()):
        raise UserError(
            f"a secret needs {LEAST_SECRET} or more ASCII letters, digits or signs, and no space",
            place=str(secret),
            remedy="Delete the file, and a new one is made.",
        )
    for note in (*study.protocol.notes, *intake.notes, *left_out_online(study)):
        warn(note)
    return Reception(intake, library, words, pilot, warn)


def build_site(reception: Reception) -> Starlette:
    """Return the ASGI application. Every address in its pages is relative, so a sub-path works."""
    # Python takes these from Windows's registry, which often has them wrong, and a browser then
    # refuses the file.
    for suffix, kind in {".js": "javascript", ".css": "css", ".html": "html"}.items():
        mimetypes.add_type(f"text/{kind}", suffix)

    has_sound = any(clip.sound for clip in reception.library.clips())

    async def page(request: Request) -> Response:
        return FileResponse(STATIC / "index.html")

    async def study(request: Request) -> Response:
        definition = reception.definition
        return JSONResponse(
            {
                "title": definition.title,
                "id_from": definition.online.id_from,
                "screen": definition.online.screen.model_dump(),
                "sound": has_sound,
                "strings": definition.text.model_dump(),
                "stop_key": definition.safety.stop_key,
            }
        )

    async def media(request: Request) -> Response:
        if (path := reception.library.path(request.path_params["name"])) is None:
            return Response(status_code=404)
        if not path.is_file():
            reception.warn(f"the clip {path} is gone; start `serve` again to make it anew")
            return Response(status_code=404)
        forever = {"cache-control": "public, max-age=31536000, immutable"}
        return FileResponse(path, media_type="video/mp4", headers=forever)

    routes = [
        Route("/", page),
        Route("/api/study", study),
        Route("/api/hello", json_route(HelloRequest, reception.hello), methods=["POST"]),
        Route("/api/message", json_route(MessageRequest, reception.message), methods=["POST"]),
        Route("/media/{name}", media),
        *dashboard_routes(reception),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_with_headers)])


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def add(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = headers = [*message["headers"], *_HEADERS]
                if not any(name == b"cache-control" for name, _ in headers):
                    headers.append((b"cache-control", b"no-cache"))
            await send(message)

        await app(scope, receive, add)

    return guarded


def run_server(
    site: Starlette,
    host: str,
    port: int,
    started: Callable[[int], None],
    is_over: Callable[[], bool] = lambda: False,
) -> None:
    """Serve until interrupted or over. ``started`` is told the port, in case it was given as 0."""
    import socket

    import uvicorn

    class Watchful(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or is_over()

    if sys.platform != "win32":
        import resource

        # Each session has a lock and a connection open, and the usual limit is 1,024 or 256 files.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError, OSError):
            wanted = 10_240 if most == resource.RLIM_INFINITY else min(most, 10_240)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=2048) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # No access log: it would hold addresses and recruiters' IDs.
        options: dict[str, Any] = {"access_log": False, "log_level": "warning", "lifespan": "off"}
        options |= {"proxy_headers": False, "server_header": False, "ws": "none"}
        if sys.platform == "win32":
            options["loop"] = "camstudy.study.web.windows_loop:new_loop"
        config = uvicorn.Config(site, timeout_keep_alive=65, timeout_graceful_shutdown=5, **options)
        # A full garbage collection stops everybody, for 0.1 s with 500 people. So it is made rare,
        # and skips the stored sessions.
        gc.freeze()
        gc.set_threshold(700, 10, 100)
        started(listener.getsockname()[1])
        with suppress(KeyboardInterrupt):
            Watchful(config).run([listener])
