"""The feed over Kafka. It reads the topics from its checkpoint on, or else from their start."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import Any

import msgspec
from aiokafka import TopicPartition

from backcourt_models.messages import MatchState, Message, ShotCorrection
from backcourt_models.records import Correction
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.api.access import LOOPBACK, Access
from backcourt_stream.api.http_server import hosting, listen
from backcourt_stream.api.review_routes import review_routes
from backcourt_stream.api.routes import api_routes
from backcourt_stream.api.teaching_view import MakeTrainer
from backcourt_stream.feed.endpoints import feed_routes
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Taken
from backcourt_stream.kafka.connection import Cluster, connected, patiently
from backcourt_stream.kafka.feed_backlog import Backlog
from backcourt_stream.kafka.feed_library import FeedLibrary
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.kafka.sessions import INPUT_HEADER, InputRange
from backcourt_stream.kafka.topics import VERSION_HEADER, Topics
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.envelope import RUN_HEADER, SENT_HEADER, Envelope
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.lifetime import Service, first_of, running
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry
from backcourt_stream.runtime.reanalysis import Reanalysis

BATCH = 500
"""Messages published before clients get a turn."""
POLL_MS = 500
CHECKPOINT_S = 20
"""The least time between checkpoints, since live messages wait for each."""

_read_message = msgspec.json.Decoder(Message).decode
_read_take = msgspec.json.Decoder(Taken).decode
_read_range = msgspec.json.Decoder(InputRange).decode

log = logging.getLogger(__name__)


@asynccontextmanager
async def relaying(
    topics: Topics,
    *,
    port: int,
    access: Access = LOOPBACK,
    data: Path | None = None,
    make_trainer: MakeTrainer | None = None,
) -> AsyncIterator[Service]:
    """Serve the feed while the context lasts, which begins once it has caught up with Kafka.

    Matches are kept in `data`. Raises TransportError if the port is taken or Kafka is not there,
    and InputError if the folder is taken.
    """
    registry, health = new_registry(), Health()
    hub = Hub(FeedMetrics(registry))
    with listen(access, port) as listener, open_store(data) if data else nullcontext() as store:
        async with connected(topics, as_service=True) as cluster:
            hub.state.epoch = cluster.layout.ids[topics.output]
            library = FeedLibrary(store, cluster, hub) if store else None
            relay = _Relay(cluster, hub, health, library)
            jobs = [patiently(relay.follow), cluster.keep_probing(health)]
            if library:
                health.checks.append(library.health)
                jobs.append(library.maintain(relay.caught_up))
            kept = Library(data) if data else None
            api = api_routes(hub, KafkaBackend(cluster), access, kept, make_trainer)
            reanalysis = Reanalysis(kept, hub) if kept else None
            jobs += [reanalysis.follow()] if reanalysis else []
            routes = [*api, *review_routes(data, reanalysis), *feed_routes(hub)]
            async with (
                running(first_of(*jobs), relay.caught_up) as work,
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


class _Relay:
    """Puts the output, the frames and the takes on the feed."""

    def __init__(
        self, cluster: Cluster, hub: Hub, health: Health, library: FeedLibrary | None
    ) -> None:
        self.caught_up = asyncio.Event()
        self._cluster, self._topics = cluster, cluster.topics
        self._hub, self._health, self._library = hub, health, library
        self._offsets = library.restore() if library else {}
        self._backlog: Backlog | None = Backlog()
        self._has_unsaved_end = False
        self._saved_at = -math.inf

    async def follow(self) -> None:
        topics = self._topics
        async with self._cluster.consumer(topics.output, topics.frames, topics.takes) as consumer:
            assigned = consumer.assignment()
            for source in assigned & self._offsets.keys():
                consumer.seek(TopicPartition(*source), self._offsets[source])
            await consumer.seek_to_end(*(tp for tp in assigned if tp.topic == topics.frames))
            ends = await consumer.end_offsets([tp for tp in assigned if tp.topic != topics.frames])
            for partition, end in ends.items():
                while await consumer.position(partition) < end:
                    await self._relay_batch(consumer)
            if backlog := self._backlog:
                self._backlog = None
                await self._relay_all(backlog.rest())
            await self._save()
            self.caught_up.set()
            while True:
                self._health.beat("reading")
                await self._relay_batch(consumer)
                if time.monotonic() - self._saved_at >= CHECKPOINT_S:
                    await self._save()

    async def _save(self) -> None:
        """Take a checkpoint if a match has ended, so that no start reads that one again."""
        if self._library and self._has_unsaved_end:
            await self._library.save(self._offsets)
            self._has_unsaved_end, self._saved_at = False, time.monotonic()

    async def _relay_batch(self, consumer: Any) -> None:
        batches = await consumer.getmany(timeout_ms=POLL_MS, max_records=BATCH)
        for source in sorted(batches):  # output sorts before the frames that depend on it
            if self._backlog and source.topic == self._topics.output:
                for outdated in filter(None, map(self._backlog.add, batches[source])):
                    await self._relay_all(outdated.records)
                    self._hub.forget(outdated.match)
            else:
                await self._relay_all(batches[source])
            if source.topic != self._topics.frames:
                self._offsets[source] = batches[source][-1].offset + 1
        await asyncio.sleep(0)

    async def _relay_all(self, records: list[Any]) -> None:
        for record in records:
            try:
                if VERSION_HEADER not in record.headers:
                    raise msgspec.DecodeError("it is not of this format version")
                if record.topic == self._topics.takes:
                    self._hub.take(_read_take(record.value or b""))
                else:
                    await self._relay(record)
            except wire.UNREADABLE:
                self._hub.metrics.unreadable.inc()

    async def _relay(self, record: Any) -> None:
        headers, json = dict(record.headers), (record.value or b"").decode().strip()
        message, run = _read_message(json), (headers.get(RUN_HEADER) or b"").decode()
        envelope, hub, library = Envelope(message, json, run), self._hub, self._library
        if envelope.is_frame:
            hub.show(envelope)
            return
        if library and isinstance(message, ShotCorrection):  # its match may have left the feed
            await library.correct(message)
        if not hub.publish(envelope, record.partition, record.offset, record.timestamp / 1000):
            return
        sent_ms = headers.get(SENT_HEADER) or b""
        if self.caught_up.is_set() and sent_ms.isdigit():
            hub.metrics.latency.observe(max(0, time.time() - float(sent_ms) / 1000))
        if library and isinstance(message, MatchState):
            self._has_unsaved_end |= message.phase == "ended"
            if range := headers.get(INPUT_HEADER):
                await library.note(message, run, _read_range(range))
            elif message.phase == "ended":
                log.warning("match %r is from before the upgrade: `add` its export", message.match)
