"""The feed's websocket, and the pages that draw it."""

import asyncio
from contextlib import suppress
from pathlib import Path

from starlette import status
from starlette.routing import BaseRoute, Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.outbox import Outbox
from backcourt_stream.lifetime import first_of

PAGES = Path(__file__).parents[1] / "pages"
MAX_CLIENTS = 2000
FAREWELL_S = 1.0
"""How long a client that has stopped reading is given to take the closing message.

It is shorter than the time that a stopping server waits.
"""


def feed_routes(hub: Hub) -> list[BaseRoute]:
    """Return the routes of a feed. The last of them takes every path that is left."""

    async def feed(socket: WebSocket) -> None:
        await socket.accept()
        if hub.clients >= MAX_CLIENTS:
            await _dismiss(socket, f"the feed has {MAX_CLIENTS:,} clients already")
            return
        with hub.subscription(socket.query_params.get("match") or None) as outbox:
            await first_of(_send(outbox, socket), _hang_up(socket), outbox.overflowed.wait())
        if outbox.overflowed.is_set():
            hub.metrics.slow_clients.inc()
            await _dismiss(socket, "too far behind: connect again for a snapshot")

    async def unknown(socket: WebSocket) -> None:
        await socket.close()

    return [
        WebSocketRoute("/feed", feed),
        WebSocketRoute("/{path:path}", unknown),  # StaticFiles fails on a websocket
        Mount("/", StaticFiles(directory=PAGES, html=True, check_dir=False)),
    ]


async def _send(outbox: Outbox, socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect):
        while True:
            await socket.send_text(await outbox.get())


async def _hang_up(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


async def _dismiss(socket: WebSocket, reason: str) -> None:
    with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):  # it may be gone already
        await asyncio.wait_for(socket.close(status.WS_1013_TRY_AGAIN_LATER, reason), FAREWELL_S)
