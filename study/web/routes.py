"""What the routes of participants and of the dashboard share: checked JSON, and its limits."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from camstudy.study.remote.messages import Refused, malformed

LIMIT_BYTES = 512 * 1024
"""The largest request. The longest text answers of a whole trial fit in it."""
STATIC = Path(str(files(__package__) / "static"))

_STATUS = {"malformed": 400, "replaced": 409, "stale": 409, "too_large": 413, "invalid": 422}
_STATUS |= {"too_soon": 425, "too_fast": 429, "failed": 500, "busy": 503}

Endpoint = Callable[[Request], Awaitable[Response]]
R = TypeVar("R", bound=BaseModel)


def json_route(model: type[R], answer: Callable[[R], Awaitable[Any]]) -> Endpoint:
    """Make a route that checks a request's JSON, and turns a refusal into its status code."""

    async def route(request: Request) -> Response:
        try:
            return JSONResponse(await answer(model.model_validate_json(await _body(request))))
        except ValidationError as error:
            refusal = malformed(error)
        except OSError as error:
            refusal = Refused("busy", f"The server cannot save just now: {error.strerror}")
        except Refused as error:
            refusal = error
        told = {"error": refusal.code, "text": str(refusal), "prompt": vars(refusal).get("prompt")}
        return JSONResponse(told, _STATUS[refusal.code])

    return route


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LIMIT_BYTES:
                raise Refused("too_large", f"A request may have up to {LIMIT_BYTES} bytes.")
    except ClientDisconnect:
        raise Refused("busy", "The request did not arrive whole.") from None
    return bytes(body)
