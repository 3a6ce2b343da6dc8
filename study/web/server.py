"""The web server's routes for participants, and its limits."""

import gc
import mimetypes
import re
import secrets
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn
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
from camstudy.participants.online.intake import Intake
from camstudy.participants.storage.folder import SECRET
from camstudy.study.abilities import CLIPS
from camstudy.study.needs import check_stage
from camstudy.study.remote.messages import Refused
from camstudy.study.study import Study
from camstudy.study.web.connections import (
    LIMIT_IDLE_S,
    guarded_protocol,
    listen,
    room_for_connections,
)
from camstudy.study.web.dashboard import dashboard_routes
from camstudy.study.web.media.library import MediaLibrary
from camstudy.study.web.messages import HelloRequest, MessageRequest
from camstudy.study.web.reception import Reception, StudyRequest
from camstudy.study.web.routes import STATIC, R, json_route

LEAST_SECRET = 16
FOLLOW_S = 0.5
"""How often the server looks whether another command has changed the data folder."""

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
    study: Study,
    data: Path,
    station: str | None,
    pilot: bool,
    progress: Progress,
    warn: Warn,
    trust_plugins: bool = False,
) -> Reception:
    """Prepare the media and the data folder for serving. The secret is made at the first start."""
    waived = check_stage(study, CLIPS, data, build=False)
    MediaLibrary(study, data / "media", study.protocol.definition.online.media).load_columns()
    intake = Intake(data, study.snapshot, station, pilot)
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
    for note in (*study.protocol.notes, *intake.notes, *waived):
        warn(note)
    return Reception(study, intake, words, pilot, trust_plugins, progress, warn)


def build_site(reception: Reception) -> Starlette:
    """Return the ASGI application. Every address in its pages is relative, so a sub-path works."""
    # Python takes these from Windows's registry, which often has them wrong, and a browser then
    # refuses the file.
    for suffix, kind in {".js": "javascript", ".css": "css", ".html": "html"}.items():
        mimetypes.add_type(f"text/{kind}", suffix)

    async def page(request: Request) -> Response:
        return FileResponse(STATIC / "index.html")

    async def study(request: Request) -> Response:
        return JSONResponse(reception.editions.describe(None))

    async def media(request: Request) -> Response:
        if (path := reception.editions.clip(request.path_params["name"])) is None:
            return Response(status_code=404)
        if not path.is_file():
            reception.warn(f"the clip {path} is gone; start `serve` again to make it anew")
            return Response(status_code=404)
        forever = {"cache-control": "public, max-age=31536000, immutable"}
        return FileResponse(path, media_type="video/mp4", headers=forever)

    def post(path: str, model: type[R], answer: Callable[[R], Awaitable[Any]]) -> Route:
        async def patiently(request: R) -> Any:
            """A fault of the data folder is the experimenter's to mend. The page waits for that."""
            try:
                return await answer(request)
            except (UserError, OSError) as error:
                reception.warn(str(error))
                raise Refused("busy", "The server cannot save just now.") from None

        return Route(path, json_route(model, patiently), methods=["POST"])

    routes = [
        Route("/", page),
        Route("/api/study", study),
        post("/api/study", StudyRequest, reception.study),
        post("/api/hello", HelloRequest, reception.hello),
        post("/api/message", MessageRequest, reception.message),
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
    reception: Reception,
    host: str,
    port: int,
    started: Callable[[int], None],
    is_over: Callable[[], bool] = lambda: False,
) -> None:
    """Serve until interrupted or over. ``started`` is told the port, in case it was given as 0."""

    class Watchful(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or is_over()

    # No access log: it would hold addresses and recruiters' IDs. Nor a line for each bad request.
    options: dict[str, Any] = {"access_log": False, "log_level": "error", "lifespan": "off"}
    options |= {"proxy_headers": False, "server_header": False, "ws": "none"}
    options |= {"timeout_keep_alive": LIMIT_IDLE_S, "timeout_graceful_shutdown": 5}
    if sys.platform == "win32":
        options["loop"] = "camstudy.study.web.windows_loop:new_loop"
    protocol = guarded_protocol(room_for_connections())
    config = uvicorn.Config(build_site(reception), http=protocol, **options)
    with listen(host, port) as listener, _following(reception):
        # A full garbage collection stops everybody, for 0.1 s with 500 people. So it is made rare,
        # and skips the stored sessions.
        gc.freeze()
        gc.set_threshold(700, 10, 100)
        reception.intake.serving_since_s = time.time()  # The clips may have taken minutes.
        started(listener.getsockname()[1])
        with suppress(KeyboardInterrupt):
            Watchful(config).run([listener])


@contextmanager
def _following(reception: Reception) -> Iterator[None]:
    """Keep the server and the data folder in step, so that no request waits for that."""
    over = threading.Event()

    def follow() -> None:
        while not over.wait(FOLLOW_S):
            try:
                reception.intake.catch_up()
            except (UserError, OSError) as error:
                reception.warn(str(error))
            reception.intake.note_presences()
            for note in reception.intake.recruits.notes:
                reception.warn(note)

    threading.Thread(target=follow, name="following", daemon=True).start()
    try:
        yield
    finally:
        over.set()
