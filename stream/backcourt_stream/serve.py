"""Ingest, analyzers and feed in one process."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from starlette import status
from starlette.authentication import requires
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from backcourt_models.errors import TransportError
from backcourt_models.model import TacticModel
from backcourt_stream.access import LOOPBACK, WRITE, Access
from backcourt_stream.analyzer import warm_up
from backcourt_stream.desk.library import archive_in
from backcourt_stream.desk.routes import desk_routes
from backcourt_stream.feed.endpoints import feed_routes
from backcourt_stream.feed.hub import Hub
from backcourt_stream.folder import holding
from backcourt_stream.health import Health
from backcourt_stream.lifetime import Service, first_of, running
from backcourt_stream.metrics import FeedMetrics, RecordMetrics, new_registry
from backcourt_stream.model_watch import ModelWatch
from backcourt_stream.receipt import INGEST_PATH, SYNC, Receipt
from backcourt_stream.station import Station
from backcourt_stream.web import hosting, listen

MAX_SENDERS = 256
"""Each may hold a message of the largest size in memory."""


@dataclass(frozen=True)
class Served(Service):
    """A `serve` that is ready, and the way into it from its own process."""

    station: Station


@asynccontextmanager
async def serving(
    model: Path | TacticModel | None,
    *,
    port: int,
    access: Access = LOOPBACK,
    data: Path | None = None,
    checkpoint_s: float = 20,
    routes: Sequence[BaseRoute] = (),
    compile_first: bool = True,
) -> AsyncIterator[Served]:
    """Serve while the context lasts, following a model's file and keeping matches in `data`.

    Raises TransportError if the port is taken, and InputError if the folder is.
    """
    registry, health = new_registry(), Health()
    hub, metrics = Hub(FeedMetrics(registry)), RecordMetrics(registry)
    file, given = (ModelWatch(model, metrics), None) if isinstance(model, Path) else (None, model)
    with listen(access, port) as listener, holding(data) if data else nullcontext() as folder:
        if compile_first:
            await asyncio.to_thread(warm_up, given)
        station = Station(hub, metrics, folder, file)
        await station.resume(given)
        desk = desk_routes(hub, station, access, partial(archive_in, data))
        routes = [*routes, _ingest_route(station), *desk, *feed_routes(hub, station)]
        chores = first_of(station.keep_house(health, checkpoint_s), station.follow_file())
        async with running(chores) as work:
            try:
                async with hosting(listener, access, registry, health, routes) as web:
                    yield Served(web.url, work, station)
            finally:
                await station.flush()


def _ingest_route(station: Station) -> BaseRoute:
    places = asyncio.Semaphore(MAX_SENDERS)

    @requires(WRITE)
    async def ingest(websocket: WebSocket) -> None:
        await websocket.accept()
        if places.locked():
            reason = f"there are {MAX_SENDERS} senders already"
            await websocket.close(status.WS_1013_TRY_AGAIN_LATER, reason)
            return
        async with places:
            with suppress(WebSocketDisconnect, TransportError):  # the latter ends the server
                await _take_from(websocket, station)

    return WebSocketRoute(INGEST_PATH, ingest)


async def _take_from(socket: WebSocket, station: Station) -> None:
    receipt = Receipt()
    while (event := await socket.receive())["type"] == "websocket.receive":
        text = event.get("text")
        if text == SYNC:
            await station.flush()
            with suppress(WebSocketDisconnect, RuntimeError):  # what it sent before it left counts
                await socket.send_text(msgspec.json.encode(receipt).decode())
            continue
        refusal = await station.take(event["bytes"] if text is None else text.encode())
        receipt.records += 1
        if refusal:
            receipt.skipped += 1
            receipt.reason = receipt.reason or refusal
        await asyncio.sleep(0)  # a sender with a backlog must not starve the clients
