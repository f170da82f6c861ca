"""How the pages' endpoints read a request and answer it."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from starlette import status
from starlette.authentication import requires
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from backcourt_models.errors import BackcourtError, InputError, TransportError

MAX_BODY_BYTES = 10_000
"""The longest request is a tactic's two names."""

Asked = TypeVar("Asked")


def endpoint(
    method: str, path: str, scope: str, answer: Callable[[Request], Awaitable[object]]
) -> Route:
    """A route under `/api` that needs a scope. It gives JSON, or an error as a line of text."""

    @requires(scope)
    async def respond(request: Request) -> Response:
        try:
            body = msgspec.json.encode(await answer(request))
        except (TransportError, OSError) as error:
            return PlainTextResponse(f"{error}\n", status.HTTP_503_SERVICE_UNAVAILABLE)
        except (BackcourtError, ClientDisconnect) as error:
            return PlainTextResponse(f"{error}\n", status.HTTP_400_BAD_REQUEST)
        return Response(body, media_type="application/json", headers={"Cache-Control": "no-store"})

    return Route(f"/api/{path}", respond, methods=[method])


def query(request: Request, kind: type[Asked]) -> Asked:
    """Read the address's parameters. An empty one counts as not given."""
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"the address is not understood: {error}") from None


async def body(request: Request, kind: type[Asked]) -> Asked:
    """Read a JSON body."""
    data = b""
    async for chunk in request.stream():
        if len(data := data + chunk) > MAX_BODY_BYTES:
            raise InputError(f"a request has at most {MAX_BODY_BYTES:,} bytes")
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"the request is not understood: {error}") from None
