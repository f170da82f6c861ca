"""How the pages' endpoints read a request and answer it."""

from collections.abc import Awaitable, Callable, Container

import msgspec
from starlette import status
from starlette.authentication import requires
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from backcourt_models.errors import BackcourtError, InputError, TransportError
from backcourt_stream.runtime.wire import UNREADABLE

MAX_BODY_BYTES = 10_000
"""The longest request is a tactic's two names, or a correction's three ids."""


def endpoint(
    method: str, path: str, scope: str, answer: Callable[[Request], Awaitable[object]]
) -> Route:
    """A route under `/api` that gives JSON."""

    async def as_json(request: Request) -> Response:
        body = msgspec.json.encode(await answer(request))
        return Response(body, media_type="application/json", headers={"Cache-Control": "no-store"})

    return route(method, f"/api/{path}", scope, as_json)


def route(
    method: str, path: str, scope: str, answer: Callable[[Request], Awaitable[Response]]
) -> Route:
    """A route that needs a scope, and gives an error as a line of text."""

    @requires(scope)
    async def respond(request: Request) -> Response:
        try:
            return await answer(request)
        except (TransportError, OSError) as error:
            return PlainTextResponse(f"{error}\n", status.HTTP_503_SERVICE_UNAVAILABLE)
        except (BackcourtError, ClientDisconnect) as error:
            return PlainTextResponse(f"{error}\n", status.HTTP_400_BAD_REQUEST)

    return Route(path, respond, methods=[method])


def query[Asked](request: Request, kind: type[Asked], ignoring: Container[str] = ()) -> Asked:
    """Read the address's parameters. An empty one counts as not given."""
    parameters = request.query_params.items()
    given = {name: value for name, value in parameters if value and name not in ignoring}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"the address is not understood: {error}") from None


async def raw_body(request: Request) -> bytes:
    """Read a body, unless it is too long."""
    data = b""
    async for chunk in request.stream():
        if len(data := data + chunk) > MAX_BODY_BYTES:
            raise InputError(f"a request has at most {MAX_BODY_BYTES:,} bytes")
    return data


async def body[Asked](request: Request, kind: type[Asked]) -> Asked:
    """Read a JSON body."""
    try:
        return msgspec.json.decode(await raw_body(request), type=kind)
    except UNREADABLE as error:
        raise InputError(f"the request is not understood: {error}") from None
