"""Ingest, analyzers and feed in one process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count

import msgspec
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from backcourt_models.model import TacticModel
from backcourt_stream.analyzer import warm_up
from backcourt_stream.feed.endpoints import feed_routes
from backcourt_stream.feed.hub import Hub
from backcourt_stream.lifetime import Service
from backcourt_stream.metrics import FeedMetrics, RecordMetrics, new_registry
from backcourt_stream.receipt import INGEST_PATH, SYNC, Receipt
from backcourt_stream.router import Router
from backcourt_stream.web import hosting, listen


@asynccontextmanager
async def serving(model: TacticModel | None, *, port: int) -> AsyncIterator[Service]:
    """Serve on loopback while the context lasts. Raises TransportError if the port is taken."""
    registry = new_registry()
    hub = Hub(FeedMetrics(registry))
    metrics = RecordMetrics(registry)
    router = Router(model, metrics)
    metrics.open_matches.set_function(lambda: len(router))
    places = map(str, count(1))

    async def ingest(socket: WebSocket) -> None:
        await socket.accept()
        receipt = Receipt()
        while (event := await socket.receive())["type"] == "websocket.receive":
            text = event.get("text")
            if text == SYNC:
                with suppress(WebSocketDisconnect):
                    await socket.send_text(msgspec.json.encode(receipt).decode())
                continue
            data = event["bytes"] if text is None else text.encode()
            posts, refusal = router.route(data, next(places))
            for post in posts:
                hub.publish(post)
            receipt.records += 1
            if refusal:
                receipt.skipped += 1
                receipt.reason = receipt.reason or refusal
            await asyncio.sleep(0)  # a sender with a backlog must not starve the clients

    with listen(port) as listener:
        await asyncio.to_thread(warm_up, model)
        routes = [WebSocketRoute(INGEST_PATH, ingest), *feed_routes(hub)]
        async with hosting(listener, registry, routes) as service:
            yield service
