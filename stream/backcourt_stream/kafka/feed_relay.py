"""The feed over Kafka. It keeps nothing of its own: on start it reads the topics again."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import msgspec

from backcourt_models.messages import Message
from backcourt_models.records import Correction
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.api.access import LOOPBACK, Access
from backcourt_stream.api.http_server import hosting, listen
from backcourt_stream.api.move_search import archive_at
from backcourt_stream.api.review_routes import review_routes
from backcourt_stream.api.routes import api_routes
from backcourt_stream.feed.endpoints import feed_routes
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Taken
from backcourt_stream.kafka.connection import Cluster, connected
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.kafka.topics import VERSION_HEADER, Topics
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.envelope import RUN_HEADER, SENT_HEADER, Envelope
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.lifetime import Service, first_of, running
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry

BATCH = 500
"""Messages published before clients get a turn."""
POLL_MS = 500

_read_message = msgspec.json.Decoder(Message).decode
_read_take = msgspec.json.Decoder(Taken).decode


@asynccontextmanager
async def relaying(
    topics: Topics, *, port: int, access: Access = LOOPBACK
) -> AsyncIterator[Service]:
    """Serve the feed while the context lasts, which begins once it has caught up with Kafka."""
    registry, health, caught_up = new_registry(), Health(), asyncio.Event()
    hub = Hub(FeedMetrics(registry))
    with listen(access, port) as listener:
        async with connected(topics, as_service=True) as cluster:
            hub.state.epoch = cluster.layout.ids[topics.output]
            backend = KafkaBackend(cluster)
            archive = partial(archive_at, partial(cluster.read_all, topics.moves))
            api = api_routes(hub, backend, access, archive) + review_routes(None)
            routes = [*api, *feed_routes(hub)]
            relay = first_of(_follow(cluster, hub, health, caught_up), cluster.keep_probing(health))
            async with (
                running(relay, caught_up) as work,
                hosting(listener, access, registry, health, routes) as web,
            ):
                yield Service(web.url, work)


class KafkaBackend:
    """A `Backend` that reaches the workers through their topics."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._models = ModelTopic(cluster)

    async def correct(self, correction: Correction) -> None:
        topics = self._cluster.topics
        with topics.reporting():
            key = correction.match.encode()
            await self._cluster.store(topics.input, key, wire.encode(correction))

    async def air(self, taken: Taken) -> None:
        topics = self._cluster.topics
        with topics.reporting():
            await self._cluster.store(topics.takes, None, msgspec.json.encode(taken), 0)

    async def model(self) -> TacticModel | None:
        with self._cluster.topics.reporting():
            return await self._models.active()

    async def publish(self, model: TacticModel) -> None:
        with self._cluster.topics.reporting():
            await self._models.publish(model)


async def _follow(cluster: Cluster, hub: Hub, health: Health, caught_up: asyncio.Event) -> None:
    topics = cluster.topics
    async with cluster.consumer(topics.output, topics.frames, topics.takes) as consumer:
        assigned = consumer.assignment()
        await consumer.seek_to_end(*(tp for tp in assigned if tp.topic == topics.frames))
        ends = await consumer.end_offsets([tp for tp in assigned if tp.topic != topics.frames])
        for partition, end in ends.items():
            while await consumer.position(partition) < end:
                await _relay_batch(consumer, topics, hub, live=False)
        caught_up.set()
        while True:
            health.beat("reading")
            await _relay_batch(consumer, topics, hub, live=True)


async def _relay_batch(consumer: Any, topics: Topics, hub: Hub, *, live: bool) -> None:
    batches = await consumer.getmany(timeout_ms=POLL_MS, max_records=BATCH)
    for source in sorted(batches):  # output sorts before the frames that depend on it
        for record in batches[source]:
            try:
                if VERSION_HEADER not in record.headers:
                    raise msgspec.DecodeError("it is not of this format version")
                if source.topic == topics.takes:
                    hub.take(_read_take(record.value or b""))
                else:
                    _relay(record, hub, live=live)
            except wire.UNREADABLE:
                hub.metrics.unreadable.inc()
    await asyncio.sleep(0)


def _relay(record: Any, hub: Hub, *, live: bool) -> None:
    headers, json = dict(record.headers), (record.value or b"").decode().strip()
    envelope = Envelope(_read_message(json), json, (headers.get(RUN_HEADER) or b"").decode())
    if envelope.is_frame:
        hub.show(envelope)
    elif hub.publish(envelope, record.partition, record.offset, record.timestamp / 1000):
        sent_ms = headers.get(SENT_HEADER) or b""
        if live and sent_ms.isdigit():
            hub.metrics.latency.observe(max(0, time.time() - float(sent_ms) / 1000))
