"""Faust's Kafka consumer, adapted. All use of Faust's private parts is here.

It differs from Faust's own in two ways. It hands the agent a whole fetch as one event, because
Faust spends several times as long on an event as the analyzer does on a frame. And it commits our
own offsets, each with the address of the checkpoint that belongs to it.

tests/stream/test_faust_internals.py lists what is relied on, and names what an upgrade has broken.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple

from aiokafka import TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError
from aiokafka.structs import OffsetAndMetadata
from faust.serializers import codecs
from faust.transport.drivers.aiokafka import Consumer, Transport
from faust.types import TP, Message
from mode.threads import WorkerThread

from backcourt_stream.runtime.health import Health

GATHER_S = 0.008
"""The least time between fetches. One costs as much as dozens of frames, whatever it brings."""
FETCH_CODEC = "backcourt_fetch"

log = logging.getLogger(__name__)


class Commit(NamedTuple):
    """The offset at which work on a partition resumes."""

    offset: int
    checkpoint: str
    """The address of its state at that offset, or empty."""


class Fetch(NamedTuple):
    """The records that one request to the broker has brought, by partition."""

    epoch: int
    number: int
    """Counts from 1 in each epoch."""
    records: dict[int, list[Any]]


class _FetchCodec(codecs.Codec):
    """Lets a `Fetch` pass through Faust's decoding as it is."""

    def _loads(self, s: bytes) -> Any:
        return s


codecs.register(FETCH_CODEC, _FetchCodec())


class _DaemonThread(WorkerThread):
    """While the broker is away, Faust's consumer thread never ends, and would block the exit."""

    def start(self) -> None:
        self.daemon = True
        super().start()


class BatchConsumer(Consumer):
    """Divides consumption into assignment epochs, within which no record is skipped or repeated.

    An epoch begins with a seek to each partition's commit. It ends whenever Faust may have dropped
    or rewound records, as it does in a rebalance.
    """

    health: Health
    on_epoch: Callable[[dict[int, Commit]], None]
    """Is called with the assigned partitions when an epoch begins, and with none when it ends."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._thread.Worker = _DaemonThread
        self.epoch = self._fetched = self._arrived = 0
        self._begun: int | None = None
        self._sought: object = None
        self._sources: dict[int, Any] = {}

    def stop_flow(self) -> None:
        super().stop_flow()
        self._end_epoch()

    def resume_flow(self) -> None:
        super().resume_flow()
        self._end_epoch()

    async def perform_seek(self) -> None:
        """Do nothing: an epoch seeks as it begins, and a second seek could pass over records."""

    def arrived(self, fetch: Fetch) -> None:
        """End the epoch if Faust has dropped a fetch on the way to the agent."""
        if fetch.epoch == self.epoch:
            self._arrived += 1
            if fetch.number != self._arrived:
                self._end_epoch()

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, Message]]:
        if not self.flow_active:
            await asyncio.sleep(0.05)
            return
        epoch, due = self.epoch, self.loop.time() + GATHER_S
        if self._begun != epoch:
            commits = await self._in_thread(self._seek_to_commits)
            if commits is not None and self.epoch == epoch:
                self._begun = epoch
                self.on_epoch(commits)
            return
        records = await self._in_thread(self._fetch, timeout)
        if self.epoch != epoch:
            return
        if records is None:
            self._end_epoch()
            return
        self.health.beat("reading")
        if records:
            source, (*_, last) = next(iter(records.items()))
            message = self._to_message(TP(*source), last)
            self._fetched += 1
            by_partition = {tp.partition: each for tp, each in records.items()}
            message.value = Fetch(epoch, self._fetched, by_partition)  # type: ignore[assignment]
            self._read_offset.clear()  # or Faust could drop the whole fetch as a duplicate
            yield message.tp, message
            await asyncio.sleep(due - self.loop.time())

    async def commit_at(self, partition: int, commit: Commit) -> bool:
        """Commit, and return whether Kafka took it. It refuses if we have lost the partition."""

        async def store(consumer: Any) -> bool:
            await consumer.commit({self._sources[partition]: OffsetAndMetadata(*commit)})
            return True

        return bool(await self._in_thread(store))

    def end_offset(self, partition: int) -> int:
        """Return the offset after a partition's last record, as of the latest fetch."""
        try:
            return self._thread._ensure_consumer().highwater(self._sources[partition]) or 0
        except AssertionError, IllegalStateError:  # it has just been revoked
            return 0

    def on_buffer_full(self, tp: TP) -> None:
        """Do nothing: a full queue holds the next fetch back, for all partitions."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Do nothing: this watchdog expects acknowledgements, which we never send."""

    def _end_epoch(self) -> None:
        self.epoch += 1
        self._fetched = self._arrived = 0
        self.on_epoch({})

    async def _in_thread(self, call: Callable[..., Any], *arguments: object) -> Any:
        """Run a call on aiokafka's consumer. Return None if it fails, where Faust would crash."""

        async def attempt() -> Any:
            try:
                return await call(self._thread._ensure_consumer(), *arguments)
            except KafkaError as error:
                log.warning("%s", error)
                await asyncio.sleep(0.2)
                return None

        return await self._thread.call_thread(attempt)

    async def _fetch(self, consumer: Any, timeout: float) -> Any:
        records = await consumer.getmany(timeout_ms=1000 * timeout)
        # When rebalances overlap, Faust may resume the flow before the last one has moved the
        # positions. These records might then follow a gap.
        return records if _assignment(consumer) is self._sought else None

    async def _seek_to_commits(self, consumer: Any) -> dict[int, Commit]:
        self._sought = _assignment(consumer)
        sources: set[TopicPartition] = consumer.assignment()
        stored = await consumer._coordinator.fetch_committed_offsets(sources)
        commits = {}
        for source in sources:
            offset, checkpoint = stored.get(source, (0, ""))
            self._sources[source.partition] = source
            commits[source.partition] = Commit(offset, checkpoint or "")
            consumer.seek(source, offset)
        return commits


def _assignment(consumer: Any) -> object:
    """Return an object that aiokafka replaces at each rebalance, even for the same partitions."""
    return consumer._subscription.subscription.assignment


class BatchTransport(Transport):
    Consumer = BatchConsumer
