"""`serve`: puts the ingest socket, the embedded server, the feed and the API on one port."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from starlette import status
from starlette.authentication import requires
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from backcourt_models.errors import TransportError
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer import warm_up
from backcourt_stream.api.access import LOOPBACK, WRITE, Access
from backcourt_stream.api.http_server import hosting, listen
from backcourt_stream.api.review_routes import review_routes
from backcourt_stream.api.routes import api_routes
from backcourt_stream.api.teaching_view import MakeTrainer
from backcourt_stream.feed.endpoints import feed_routes
from backcourt_stream.feed.hub import Hub
from backcourt_stream.library.backlog import own_model
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.library import Library
from backcourt_stream.library.store import Store
from backcourt_stream.runtime.embedded_server import EmbeddedServer
from backcourt_stream.runtime.finished_matches import FinishedMatches
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.lifetime import Service, first_of, running
from backcourt_stream.runtime.metrics import FeedMetrics, RecordMetrics, new_registry
from backcourt_stream.runtime.model_watch import ModelWatch
from backcourt_stream.runtime.reanalysis import Reanalysis
from backcourt_stream.runtime.receipt import INGEST_PATH, SYNC, MatchReceipt, Receipt
from backcourt_stream.runtime.verification import VERIFY_EVERY_S, verify_library

MAX_SENDERS = 256
"""This bounds memory, since each sender's connection may hold a message of the largest size."""
VERIFY_AT_START_S = 0.25
"""A small library is verified before the server is ready, and a large one while it runs."""


@dataclass(frozen=True)
class Served(Service):
    """A `serve` that is ready. Code in the same process can hand records to `embedded`."""

    embedded: EmbeddedServer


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
    make_trainer: MakeTrainer | None = None,
    reanalyze: bool = False,
) -> AsyncIterator[Served]:
    """Serve while the context lasts, following a model's file and keeping matches in `data`.

    Without a model it follows the library's own. With `reanalyze`, the kept matches follow the
    model as it is taught and trained.
    Raises TransportError if the port is taken, and InputError if the folder is.
    """
    registry, health = new_registry(), Health()
    hub, metrics = Hub(FeedMetrics(registry)), RecordMetrics(registry)
    file, given = (ModelWatch(model, metrics), None) if isinstance(model, Path) else (None, model)
    with listen(access, port) as listener, open_store(data) if data else nullcontext() as store:
        library = Library(data) if data else None
        if library and model is None:
            given = await asyncio.to_thread(own_model, library)
        if compile_first:
            await asyncio.to_thread(warm_up, given)
        embedded = EmbeddedServer(hub, metrics, store, file)
        await embedded.resume(given)
        api = api_routes(hub, embedded, access, library, make_trainer)
        reanalysis = Reanalysis(library, hub) if library and reanalyze else None
        routes = [
            *routes,
            _ingest_route(embedded, hub),
            *api,
            *review_routes(data, reanalysis),
            *feed_routes(hub),
        ]
        jobs = [embedded.maintain(health, checkpoint_s), embedded.follow_file()]
        jobs += [embedded.follow_library(library)] if library and model is None else []
        jobs += [reanalysis.follow()] if reanalysis else []
        if store:
            health.checks.append(store.health)
            verification = asyncio.create_task(_verify(store, embedded))
            await asyncio.wait([verification], timeout=VERIFY_AT_START_S)
            finished = FinishedMatches(store, hub, embedded.model)
            jobs += [_keep_verifying(verification, store, embedded), finished.follow()]
        async with running(first_of(*jobs)) as work:
            try:
                async with hosting(listener, access, registry, health, routes) as web:
                    yield Served(web.url, work, embedded)
            finally:
                await embedded.flush()
                if store:
                    await finished.keep(only_from_feed=True)


async def _verify(store: Store, embedded: EmbeddedServer) -> None:
    await asyncio.to_thread(verify_library, store, await embedded.model())


async def _keep_verifying(first: Awaitable[None], store: Store, embedded: EmbeddedServer) -> None:
    await first
    while True:
        await asyncio.sleep(VERIFY_EVERY_S)
        await _verify(store, embedded)


def _ingest_route(embedded: EmbeddedServer, hub: Hub) -> BaseRoute:
    slots = asyncio.Semaphore(MAX_SENDERS)

    @requires(WRITE)
    async def ingest(websocket: WebSocket) -> None:
        await websocket.accept()
        if slots.locked():
            reason = f"there are {MAX_SENDERS} senders already"
            await websocket.close(status.WS_1013_TRY_AGAIN_LATER, reason)
            return
        async with slots:
            with suppress(WebSocketDisconnect, TransportError):  # the latter ends the server
                await _take_from(websocket, embedded, hub)

    return WebSocketRoute(INGEST_PATH, ingest)


async def _take_from(socket: WebSocket, embedded: EmbeddedServer, hub: Hub) -> None:
    match = socket.query_params.get("match", "")
    receipt = MatchReceipt() if match else Receipt()
    while (event := await socket.receive())["type"] == "websocket.receive":
        text = event.get("text")
        if text == SYNC:
            await embedded.flush()
            if isinstance(receipt, MatchReceipt) and (history := hub.state.histories.get(match)):
                receipt.run = f"{hub.state.epoch}.{history.run}"
                receipt.ended = history.ended_at is not None
            with suppress(WebSocketDisconnect, RuntimeError):  # what it sent before it left counts
                await socket.send_text(msgspec.json.encode(receipt).decode())
            continue
        refusal = await embedded.take(event["bytes"] if text is None else text.encode())
        receipt.records += 1
        if refusal:
            receipt.skipped += 1
            receipt.reason = receipt.reason or refusal
        await asyncio.sleep(0)  # a sender with a backlog must not starve the clients
