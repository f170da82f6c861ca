"""Faust's Kafka consumer, changed in two ways. All use of Faust's private parts is here.

It hands the agent a whole fetch as one event, since Faust spends several times as long on an event
as the analyzer does on a frame. And it commits our own offsets, with a checkpoint's address.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple

from aiokafka import TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError
from aiokafka.structs import OffsetAndMetadata
from faust.transport.drivers.aiokafka import Consumer, Transport
from faust.types import TP, Message
from mode.threads import WorkerThread

from backcourt_stream.health import Health

GATHER_S = 0.008
"""The least time between fetches. One costs as much as dozens of frames, whatever it brings."""

log = logging.getLogger(__name__)


class Commit(NamedTuple):
    """Where a partition goes on."""

    offset: int
    checkpoint: str
    """The address of its state at that offset, or empty."""


class Fetch(NamedTuple):
    """Records by partition."""

    term: int
    number: int
    """Counts from 1 in each term."""
    records: dict[int, list[Any]]


class _DaemonThread(WorkerThread):
    """Faust's consumer thread, which without a broker may never end, must not hold the process."""

    def start(self) -> None:
        self.daemon = True
        super().start()


class BatchConsumer(Consumer):
    """Reads in terms. One ends whenever Faust may drop or rewind records, as it does to rebalance.

    Within a term, each partition's records come without a gap from its commit on.
    """

    health: Health
    on_term: Callable[[dict[int, Commit]], None]
    """Told the partitions when a term begins, and none when it ends."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._thread.Worker = _DaemonThread
        self.term = self._fetched = self._arrived = 0
        self._begun: int | None = None
        self._sought: object = None
        self._sources: dict[int, Any] = {}

    def stop_flow(self) -> None:
        super().stop_flow()
        self._end_term()

    def resume_flow(self) -> None:
        super().resume_flow()
        self._end_term()

    async def perform_seek(self) -> None:
        """Do nothing: a term seeks as it begins, and a second seek could pass over records."""

    def arrived(self, fetch: Fetch) -> None:
        """End the term if Faust has dropped a fetch on the way to the agent."""
        if fetch.term == self.term:
            self._arrived += 1
            if fetch.number != self._arrived:
                self._end_term()

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, Message]]:
        if not self.flow_active:
            await asyncio.sleep(0.05)
            return
        term, due = self.term, self.loop.time() + GATHER_S
        if self._begun != term:
            commits = await self._in_thread(self._seek_to_commits)
            if commits is not None and self.term == term:
                self._begun = term
                self.on_term(commits)
            return
        records = await self._in_thread(self._fetch, timeout)
        if self.term != term:
            return
        if records is None:
            self._end_term()
            return
        self.health.beat("reading")
        if records:
            source, (*_, last) = next(iter(records.items()))
            message = self._to_message(TP(*source), last)
            self._fetched += 1
            by_partition = {tp.partition: each for tp, each in records.items()}
            message.value = Fetch(term, self._fetched, by_partition)  # type: ignore[assignment]
            self._read_offset.clear()  # by which Faust would drop a whole fetch as read before
            yield message.tp, message
            await asyncio.sleep(due - self.loop.time())

    async def commit_at(self, partition: int, commit: Commit) -> bool:
        """Say whether it was stored. Kafka refuses it from a worker that has lost the partition."""

        async def store(consumer: Any) -> bool:
            await consumer.commit({self._sources[partition]: OffsetAndMetadata(*commit)})
            return True

        return bool(await self._in_thread(store))

    def end_offset(self, partition: int) -> int:
        """Return the offset after a partition's last record, as of the latest fetch."""
        try:
            return self._thread._ensure_consumer().highwater(self._sources[partition]) or 0
        except (AssertionError, IllegalStateError):  # it has just been revoked
            return 0

    def on_buffer_full(self, tp: TP) -> None:
        """Do nothing: a full queue holds the next fetch back, for all partitions."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Do nothing: Faust's watchdog goes by acknowledgements, and `health` by progress."""

    def _end_term(self) -> None:
        self.term += 1
        self._fetched = self._arrived = 0
        self.on_term({})

    async def _in_thread(self, call: Callable[..., Any], *arguments: object) -> Any:
        """Return None for a failure, which Faust's own calls would answer by crashing."""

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
    """aiokafka makes a new one at each rebalance, even for the same partitions."""
    return consumer._subscription.subscription.assignment


class BatchTransport(Transport):
    Consumer = BatchConsumer
