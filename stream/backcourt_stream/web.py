"""The HTTP server under every service: loopback only, closed to pages from elsewhere."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from backcourt_models.errors import TransportError
from backcourt_stream.lifetime import Service

HOST = "127.0.0.1"
LOCAL_NAMES = (HOST, "localhost")
MAX_SOCKET_MESSAGE_BYTES = 4_000_000
"""Ends the connection. It is above a record's limit, so that a large record is only skipped."""
SHUTDOWN_S = 2
"""How long a stop waits for clients that do not answer."""


def listen(port: int) -> socket.socket:
    """Take a port, or any free one for 0, raising TransportError if it cannot be had."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise TransportError(f"cannot listen on {HOST}:{port}: {cause}") from None
    # Connections inherit this. Without it a message can wait 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def hosting(
    listener: socket.socket, registry: CollectorRegistry, routes: Sequence[BaseRoute] = ()
) -> AsyncIterator[Service]:
    """Serve `/healthz`, `/metrics` and the routes while the context lasts."""

    async def health(_: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    app = Starlette(routes=[Route("/healthz", health), Route("/metrics", metrics), *routes])
    config = uvicorn.Config(
        _OwnPagesOnly(app),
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
    url = f"http://{HOST}:{listener.getsockname()[1]}"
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


class _OwnPagesOnly:
    """Browsers let any site open a websocket to loopback, or point a name of its own there."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        own = f"http://{host}"
        answer: ASGIApp
        if host.partition(":")[0] in LOCAL_NAMES and headers.get("origin", own).lower() == own:
            answer = self._app
        elif scope["type"] == "websocket":
            answer = WebSocketClose()
        else:
            answer = PlainTextResponse("other origins and host names are refused\n", 403)
        await answer(scope, receive, send)
