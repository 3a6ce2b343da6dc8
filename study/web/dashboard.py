"""The experimenter's routes. All but the empty page need the secret, as a bearer token.

None answers over a network without TLS, which would show the secret to whoever listens.
"""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from ipaddress import ip_address
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route

from camstudy.core.errors import UserError
from camstudy.participants.journals.events import BackupEvent
from camstudy.participants.online.payment import pay_list
from camstudy.participants.storage.sessions import Session
from camstudy.participants.upkeep.backup import backup
from camstudy.participants.upkeep.outputs import note_output
from camstudy.study.remote.messages import Strict
from camstudy.study.web.overview import MISSING, Overview
from camstudy.study.web.reception import Reception
from camstudy.study.web.routes import STATIC, Endpoint, json_route

_IN_CLEAR = (
    "The dashboard does not answer here, because its secret would cross the network unencrypted. "
    "Open it at 127.0.0.1 on the server or through an SSH tunnel, or put a proxy with TLS on the "
    "server."
)


class OverviewRequest(Strict):
    """Asks for the state of the study, and the people whose code or ID contains ``search``."""

    search: str = Field("", max_length=200)


class PauseRequest(Strict):
    """Stops or resumes recruiting."""

    paused: bool


class ExclusionRequest(Strict):
    """Excludes a person, or undoes that."""

    code: str = Field(max_length=64)
    reason: str = Field("", max_length=500)
    undo: bool = False


def dashboard_routes(reception: Reception) -> list[Route]:
    """Return the routes of the dashboard."""
    overview, intake = Overview(reception), reception.intake

    def guarded(endpoint: Endpoint) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            if not _is_private(request):
                return JSONResponse({"error": "in_clear", "text": _IN_CLEAR}, 403)
            given = request.headers.get("authorization", "").removeprefix("Bearer ")
            if not reception.is_secret(given):
                told = {"error": "secret", "text": "This is not the study's secret."}
                return JSONResponse(told, 401, {"www-authenticate": "Bearer"})
            try:
                response = await endpoint(request)
            except UserError as error:
                text = f"{error.message[0].upper()}{error.message[1:]}. {error.remedy or ''}"
                response = JSONResponse({"error": "invalid", "text": text}, 422)
            response.headers["cache-control"] = "no-store"
            return response

        return route

    async def page(request: Request) -> Response:
        if not _is_private(request):
            return PlainTextResponse(_IN_CLEAR, 403)
        return FileResponse(STATIC / "dashboard.html")

    async def state(request: OverviewRequest) -> dict[str, Any]:
        return await asyncio.to_thread(overview.describe, request.search)

    async def pause(request: PauseRequest) -> dict[str, Any]:
        await asyncio.to_thread(reception.pause, request.paused)
        return {}

    async def exclude(request: ExclusionRequest) -> dict[str, Any]:
        if not (request.reason.strip() or request.undo):
            raise UserError("an exclusion needs a reason", remedy="The report quotes it.")
        await reception.exclude(request.code, request.reason.strip(), request.undo)
        return {}

    def everyone() -> list[Session]:
        if intake.missing():
            raise UserError("the download would be incomplete", remedy=MISSING)
        return intake.sessions()

    async def pay(request: Request) -> Response:
        sessions, name = await asyncio.to_thread(everyone), _downloaded("pay.csv")
        table = await asyncio.to_thread(pay_list, intake.folder, sessions, name)
        return Response(table, media_type="text/csv")

    async def archive(request: Request) -> Response:
        sessions, name = await asyncio.to_thread(everyone), _downloaded("backup.zip")
        await asyncio.to_thread(note_output, intake.folder, BackupEvent.name, name, sessions)
        return StreamingResponse(backup(intake.folder), media_type="application/zip")

    posts = {
        "state": json_route(OverviewRequest, state),
        "pause": json_route(PauseRequest, pause),
        "exclude": json_route(ExclusionRequest, exclude),
    }
    return [
        Route("/dashboard", page),
        *(Route(f"/api/dashboard/{n}", guarded(one), methods=["POST"]) for n, one in posts.items()),
        Route("/api/dashboard/pay.csv", guarded(pay)),
        Route("/api/dashboard/backup.zip", guarded(archive)),
    ]


def _is_private(request: Request) -> bool:
    """Whether a request came from this computer, and not through a proxy that has no TLS."""
    peer = ip_address(request.client.host) if request.client else None
    peer = getattr(peer, "ipv4_mapped", None) or peer
    scheme = request.headers.get("x-forwarded-proto", "https")
    return bool(peer and peer.is_loopback) and scheme.lower() == "https"


def _downloaded(name: str) -> str:
    """Describe a download by the name that the dashboard gives it."""
    return f"{datetime.now(UTC):%Y-%m-%d}-{name}, downloaded from the dashboard"
