"""The feed's websocket, and the pages that draw it."""

import asyncio
from contextlib import suppress
from pathlib import Path

from starlette import status
from starlette.authentication import requires
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from starlette.websockets import WebSocket, WebSocketDisconnect

from backcourt_stream.api.access import BENCH, BROADCAST
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.outbox import Outbox
from backcourt_stream.runtime.lifetime import first_of

PAGES = Path(__file__).parents[1] / "pages"
MAX_CLIENTS = 2000
CLOSE_TIMEOUT_S = 1.0
"""How long a client that has stopped reading is given to take the closing message.

It is shorter than the time that a stopping server waits.
"""


class Pages(StaticFiles):
    """The pages' files. A browser must ask again for each, or an upgrade would mix two versions."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if isinstance(response, RedirectResponse):
            # A folder without its slash is answered in place. A redirect would repeat the token,
            # and behind a proxy it would lose the scheme and the port.
            page = await asyncio.to_thread((PAGES / path / "index.html").read_text, "utf-8")
            base = f'<head><base href="{Path(path).name}/" />'
            response = HTMLResponse(page.replace("<head>", base))
        response.headers["Cache-Control"] = "no-cache"
        return response


def feed_routes(hub: Hub) -> list[BaseRoute]:
    """Return the routes of a feed. The last of them takes every path that is left."""

    @requires(BROADCAST)
    async def feed(websocket: WebSocket) -> None:
        await websocket.accept()
        if hub.clients >= MAX_CLIENTS:
            await _close(websocket, f"the feed has {MAX_CLIENTS:,} clients already")
            return
        match, after = map(websocket.query_params.get, ("match", "after"))
        public = BENCH not in websocket.auth.scopes
        with hub.subscription(match or None, after=after, public=public) as outbox:
            await first_of(
                _send(outbox, websocket), _answer_pings(websocket), outbox.overflowed.wait()
            )
        if outbox.overflowed.is_set():
            hub.metrics.slow_clients.inc()
            await _close(websocket, "too far behind: connect again")

    return [
        WebSocketRoute("/feed", feed),
        Mount("/", Pages(directory=PAGES, html=True, check_dir=False)),
    ]


async def _send(outbox: Outbox, socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            await socket.send_text(await outbox.get())


async def _answer_pings(socket: WebSocket) -> None:
    """Return when the client leaves. It pings in text, since a script cannot see real pings."""
    with suppress(WebSocketDisconnect, RuntimeError):
        while (event := await socket.receive())["type"] != "websocket.disconnect":
            if event.get("text") == "ping":
                await socket.send_text('{"type":"pong"}')
            await asyncio.sleep(0)  # a client that floods must not starve the others


async def _close(socket: WebSocket, reason: str) -> None:
    with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):  # it may be gone already
        await asyncio.wait_for(
            socket.close(status.WS_1013_TRY_AGAIN_LATER, reason), CLOSE_TIMEOUT_S
        )
