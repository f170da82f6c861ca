"""The feed over Kafka. It keeps nothing of its own: on start it reads the output topic again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import msgspec
from aiokafka import AIOKafkaConsumer
from aiokafka.errors import KafkaError

from backcourt_models.messages import Message
from backcourt_stream.feed.endpoints import feed_routes
from backcourt_stream.feed.hub import Hub
from backcourt_stream.lifetime import Service, first_of
from backcourt_stream.metrics import FeedMetrics, new_registry
from backcourt_stream.post import Post
from backcourt_stream.topics import RUN_HEADER, VERSION_HEADER, Topics
from backcourt_stream.web import hosting, listen

BATCH = 500
"""Messages published before clients get a turn."""
POLL_MS = 500

_read_message = msgspec.json.Decoder(Message).decode


@asynccontextmanager
async def relaying(topics: Topics, *, port: int) -> AsyncIterator[Service]:
    """Serve the feed while the context lasts, which begins once it has caught up with Kafka."""
    registry = new_registry()
    hub = Hub(FeedMetrics(registry))
    caught_up = asyncio.Event()
    with listen(port) as listener:
        await asyncio.to_thread(topics.create)
        work = asyncio.create_task(_follow(topics, hub, caught_up))
        try:
            await first_of(caught_up.wait(), asyncio.shield(work))
            async with hosting(listener, registry, feed_routes(hub)) as web:
                yield Service(web.url, work)
        finally:
            work.cancel()
            await asyncio.wait([work])


async def _follow(topics: Topics, hub: Hub, caught_up: asyncio.Event) -> None:
    consumer = AIOKafkaConsumer(
        topics.output,
        topics.pictures,
        bootstrap_servers=list(topics.servers),
        auto_offset_reset="earliest",
    )
    try:
        await consumer.start()
        assigned = consumer.assignment()
        await consumer.seek_to_end(*(tp for tp in assigned if tp.topic == topics.pictures))
        ends = await consumer.end_offsets([tp for tp in assigned if tp.topic == topics.output])
        for partition, end in ends.items():
            while await consumer.position(partition) < end:
                await _relay_batch(consumer, hub)
        caught_up.set()
        while True:
            await _relay_batch(consumer, hub)
    except KafkaError as error:
        raise topics.failure(error) from None
    finally:
        await consumer.stop()


async def _relay_batch(consumer: Any, hub: Hub) -> None:
    batches = await consumer.getmany(timeout_ms=POLL_MS, max_records=BATCH)
    for partition in sorted(batches):  # output sorts before the pictures that depend on it
        for record in batches[partition]:
            if post := _post(record):
                hub.publish(post)
            else:
                hub.metrics.unreadable.inc()
    await asyncio.sleep(0)


def _post(record: Any) -> Post | None:
    if VERSION_HEADER not in record.headers:
        return None
    try:
        run = dict(record.headers).get(RUN_HEADER) or b""
        return Post(_read_message(record.value or b""), record.value.decode(), run.decode())
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
