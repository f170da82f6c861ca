"""A server's connection to Kafka: an idempotent producer, and consumers outside any group."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, KafkaTimeoutError, OffsetOutOfRangeError

from backcourt_models.errors import RecordError
from backcourt_stream.kafka.topics import VERSION_HEADER, Layout, Topics
from backcourt_stream.runtime.health import Health

PIECE_BYTES = 900_000
"""What is larger than a Kafka record is stored in pieces of this size."""
BATCH_BYTES = 262_144
PROBE_S = 2.0
STOP_TIMEOUT_S = 3.0
"""How long to wait for a client to stop. While the broker is away, it would wait for ever."""

Address = tuple[int, int]
"""A record's partition and offset."""


def pieces_of(data: bytes) -> Iterator[bytes]:
    return (data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))


@asynccontextmanager
async def connected(topics: Topics, *, as_service: bool = False) -> AsyncIterator[Cluster]:
    """Create the missing topics and connect. Kafka's errors are raised as TransportError.

    A service also ensures the topics' retention, for which a mere reader may lack the rights.
    """
    layout = await asyncio.to_thread(topics.create)
    if as_service:
        await asyncio.to_thread(topics.ensure_retention)
    # An idempotent producer retries for as long as the broker is away, and leaves no gap.
    producer = AIOKafkaProducer(
        **topics.client(), enable_idempotence=True, max_batch_size=BATCH_BYTES
    )
    with topics.reporting():
        try:
            await producer.start()
            yield Cluster(topics, layout, producer)
        finally:
            await _stop(producer)


async def _stop(client: Any) -> None:
    """Stop a client in a separate task, since aiokafka swallows a cancellation while it stops."""
    await asyncio.wait([asyncio.create_task(client.stop())], timeout=STOP_TIMEOUT_S)


class Cluster:
    """Writes to and reads from one installation's topics."""

    def __init__(self, topics: Topics, layout: Layout, producer: Any) -> None:
        self.topics = topics
        self.layout = layout
        self._producer = producer
        self._unstored: set[asyncio.Future[Any]] = set()
        self._failure: BaseException | None = None

    async def send(
        self,
        topic: str,
        key: bytes | None,
        value: bytes,
        *headers: tuple[str, bytes],
        partition: int | None = None,
    ) -> asyncio.Future[Any]:
        """Queue a record, waiting while the queue is full. The future has its place once stored."""
        while True:
            with suppress(KafkaTimeoutError):
                stored: asyncio.Future[Any] = await self._producer.send(
                    topic, value, key, partition, headers=[VERSION_HEADER, *headers]
                )
                self._unstored.add(stored)
                stored.add_done_callback(self._settle)
                return stored

    async def store(
        self, topic: str, key: bytes | None, value: bytes, partition: int | None = None
    ) -> Address:
        """Write a record, and wait until it is stored."""
        stored = await asyncio.shield(await self.send(topic, key, value, partition=partition))
        return stored.partition, stored.offset

    async def settled(self) -> None:
        """Wait until all that was sent so far is stored. Raises if anything ever was not."""
        if self._unstored:
            await asyncio.wait(self._unstored)
        if self._failure:
            raise self._failure

    async def keep_probing(self, health: Health) -> None:
        """Report health for as long as the broker answers. Raises if it has refused a write."""
        health.beat("Kafka")
        while True:
            await asyncio.sleep(PROBE_S)
            await self.settled()
            with suppress(KafkaError):
                if await self._producer.client.force_metadata_update():
                    health.beat("Kafka")

    @asynccontextmanager
    async def consumer(self, *topics: str, **settings: Any) -> AsyncIterator[Any]:
        """Provide a consumer that belongs to no group and so commits nothing."""
        settings = {"auto_offset_reset": "earliest"} | settings
        consumer = AIOKafkaConsumer(*topics, **self.topics.client(), **settings)
        try:
            await consumer.start()
            yield consumer
        finally:
            await _stop(consumer)

    async def read_pieces(self, topic: str, addresses: Sequence[Address]) -> bytes:
        """Join the values at these addresses. Raises RecordError if one is no longer there."""
        pieces = []
        async with self.consumer(auto_offset_reset="none") as consumer:
            consumer.assign({TopicPartition(topic, partition) for partition, _ in addresses})
            for partition, offset in addresses:
                source = TopicPartition(topic, partition)
                consumer.seek(source, offset)
                try:
                    pieces.append((await consumer.getone(source)).value or b"")
                except OffsetOutOfRangeError:
                    raise RecordError(f"{topic} no longer has {partition}:{offset}") from None
        return b"".join(pieces)

    async def read_all(self, topic: str, partition: int | None = None) -> list[Any]:
        """Return what a topic, or one of its partitions, holds now."""
        partitions = (
            await self._producer.partitions_for(topic) if partition is None else [partition]
        )
        sources = [TopicPartition(topic, each) for each in partitions]
        records = []
        async with self.consumer() as consumer:
            consumer.assign(sources)
            for source, end in (await consumer.end_offsets(sources)).items():
                while await consumer.position(source) < end:
                    records += (await consumer.getmany(source, timeout_ms=500)).get(source, [])
        return records

    def _settle(self, stored: asyncio.Future[Any]) -> None:
        self._unstored.remove(stored)
        error = KafkaError("a write was cancelled") if stored.cancelled() else stored.exception()
        self._failure = self._failure or error
