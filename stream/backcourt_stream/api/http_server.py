"""The HTTP server under every service, behind the guard of `access`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.applications import Starlette
from starlette.authentication import requires
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from backcourt_models.errors import TransportError
from backcourt_stream.api.access import BROADCAST, Access, Guard
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.lifetime import Service

MAX_SOCKET_MESSAGE_BYTES = 4_000_000
"""Ends the connection. It is above a record's limit, so that a large record is only skipped."""
SHUTDOWN_S = 2
"""How long a stop waits for clients that do not answer."""


def listen(access: Access, port: int) -> socket.socket:
    """Take a port, or any free one for 0, raising TransportError if it cannot be had."""
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise TransportError(f"cannot listen on {access.host}:{port}: {cause}") from None
    # Connections inherit this. Without it a message can wait 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def hosting(
    listener: socket.socket,
    access: Access,
    registry: CollectorRegistry,
    health: Health,
    routes: Sequence[BaseRoute] = (),
) -> AsyncIterator[Service]:
    """Serve `/healthz`, `/metrics` and the routes while the context lasts."""

    async def check(_: Request) -> Response:
        if problems := health.problems():
            return PlainTextResponse("\n".join(problems) + "\n", 503)
        return PlainTextResponse("ok\n")

    @requires(BROADCAST)
    async def metrics(request: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    app = Starlette(routes=[Route("/healthz", check), Route("/metrics", metrics), *routes])
    app.router.redirect_slashes = False  # it would repeat a token, and lose a proxy's scheme
    config = uvicorn.Config(
        Guard(app, access),
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # it would compress each message once for every client
        timeout_graceful_shutdown=SHUTDOWN_S,
    )
    server = _GuestServer(config)
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield Service(url, task)
    finally:
        server.should_exit = True
        await task


class _GuestServer(uvicorn.Server):
    """Leaves signals to the program that it runs in."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield
