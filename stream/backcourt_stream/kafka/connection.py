"""A server's connection to Kafka: an idempotent producer, and consumers outside any group."""

import asyncio
import logging
import math
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors

from backcourt_models.errors import RecordError
from backcourt_stream.kafka.topics import VERSION_HEADER, Layout, Topics
from backcourt_stream.runtime.health import Health

BATCH_BYTES = 262_144
PROBE_S = 2.0
STOP_TIMEOUT_S = 3.0
"""How long to wait for a client to stop. While the broker is away, it would wait for ever."""
REQUEST_TIMEOUT_MS = 15_000
"""A broker that has not answered by then is taken for gone, and its partitions are looked for."""
RETRY_S = 1.0
READ_BATCH = 256
"""Records that are unpacked at once. Live messages wait for that, about a millisecond."""

_PASSING = errors.KafkaTimeoutError, errors.ReplicaNotAvailableError, errors.UnknownError
"""aiokafka does not mark these as retriable. A leader that is taking over answers with a code that
it does not know."""

Address = tuple[int, int]
"""A record's partition and offset."""

log = logging.getLogger(__name__)


async def patiently[**P, Result](
    job: Callable[P, Awaitable[Result]], *args: P.args, **kwargs: P.kwargs
) -> Result:
    """Do a job again for as long as it fails for want of a broker. A refusal is still raised."""
    while True:
        try:
            return await job(*args, **kwargs)
        except errors.KafkaError as error:
            if not (error.retriable or isinstance(error, _PASSING)):
                raise
            log.warning("waiting for Kafka: %s", error)
        await asyncio.sleep(RETRY_S)


@asynccontextmanager
async def connected(topics: Topics, *, as_service: bool = False) -> AsyncIterator[Cluster]:
    """Create the missing topics and connect. Kafka's errors are raised as TransportError.

    A service needs all topics, and ensures their retention. Anyone else needs only the right to
    read the archive and the models.
    """
    needed = () if as_service else (topics.moves, topics.models)
    layout = await asyncio.to_thread(topics.create, *needed)
    if as_service:
        await asyncio.to_thread(topics.ensure_retention)
    producer = AIOKafkaProducer(
        **topics.client(),
        enable_idempotence=as_service,
        max_batch_size=BATCH_BYTES,
        request_timeout_ms=REQUEST_TIMEOUT_MS,
    )
    # An idempotent producer retries for ever and leaves no gap, except that aiokafka drops what has
    # waited for a leader for longer than a request may take. It has no setting for that alone.
    producer._message_accumulator._batch_ttl = math.inf
    with topics.reporting():
        try:
            await (patiently(producer.start) if as_service else producer.start())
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
        timestamp_ms: int | None = None,
    ) -> asyncio.Future[Any]:
        """Queue a record, waiting while the queue is full. The future has its place once stored."""
        stored: asyncio.Future[Any] = await patiently(
            self._producer.send,
            topic,
            value,
            key,
            partition,
            timestamp_ms,
            [VERSION_HEADER, *headers],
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
            with suppress(errors.KafkaError):
                if await self._producer.client.force_metadata_update():
                    health.beat("Kafka")

    def brokers(self) -> list[str]:
        """Return where a new client can begin. The brokers that were named may be dead by now."""
        known = (
            f"[{each.host}]:{each.port}" if ":" in each.host else f"{each.host}:{each.port}"
            for each in self._producer.client.cluster.brokers()
        )
        return list(dict.fromkeys([*known, *self.topics.servers]))

    @asynccontextmanager
    async def consumer(self, *topics: str, reset: str = "earliest") -> AsyncIterator[Any]:
        """Provide a consumer that belongs to no group and so commits nothing."""
        consumer = AIOKafkaConsumer(
            *topics,
            **self.topics.client() | {"bootstrap_servers": self.brokers()},
            auto_offset_reset=reset,
            request_timeout_ms=REQUEST_TIMEOUT_MS,
        )
        try:
            await consumer.start()
            yield consumer
        finally:
            await _stop(consumer)

    async def read_pieces(self, topic: str, addresses: Sequence[Address]) -> bytes:
        """Join the values at these addresses. Raises RecordError if one is gone or damaged."""
        sources = {TopicPartition(topic, partition) for partition, _ in addresses}
        if any(source.partition not in range(self.layout.partitions[topic]) for source in sources):
            raise RecordError(f"{topic} no longer has that partition")
        pieces = []
        async with self.consumer(reset="none") as consumer:
            consumer.assign(sources)
            ends = await consumer.end_offsets(list(sources))
            following = None
            for partition, offset in addresses:
                source, record = TopicPartition(topic, partition), None
                if 0 <= offset < ends[source]:
                    if (partition, offset) != following:  # a seek drops what was fetched ahead
                        consumer.seek(source, offset)
                    following = partition, offset + 1
                    with suppress(errors.OffsetOutOfRangeError, errors.CorruptRecordException):
                        record = await consumer.getone(source)
                if record is None or record.offset != offset:
                    raise RecordError(f"{topic} no longer has {partition}:{offset}")
                pieces.append(record.value or b"")
        return b"".join(pieces)

    async def read(
        self, topic: str, partition: int, first: int = 0, stop: int | None = None
    ) -> AsyncGenerator[list[Any]]:
        """Yield in batches what a partition holds now, from one offset up to another."""
        source = TopicPartition(topic, partition)
        async with self.consumer() as consumer:
            consumer.assign([source])
            end = (await consumer.end_offsets([source]))[source]
            stop = end if stop is None else min(stop, end)
            consumer.seek(source, first)
            while await consumer.position(source) < stop:
                found = await consumer.getmany(timeout_ms=500, max_records=READ_BATCH)
                if batch := [each for each in found.get(source, ()) if each.offset < stop]:
                    yield batch

    async def read_all(self, topic: str, partition: int | None = None) -> list[Any]:
        """Return what a topic, or one of its partitions, holds now."""
        partitions = (
            await self._producer.partitions_for(topic) if partition is None else [partition]
        )
        batches = [batch for each in partitions async for batch in self.read(topic, each)]
        return [record for batch in batches for record in batch]

    def _settle(self, stored: asyncio.Future[Any]) -> None:
        self._unstored.remove(stored)
        cancelled = stored.cancelled()
        error = errors.KafkaError("a write was cancelled") if cancelled else stored.exception()
        self._failure = self._failure or error
