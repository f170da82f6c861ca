"""The worker: a Faust app whose one agent hands fetched records to the partition processors."""

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, cast

import faust
from faust.types import StreamT
from yarl import URL

from backcourt_models.errors import ModelError
from backcourt_stream.analyzer import warm_up
from backcourt_stream.api.access import LOOPBACK, Access
from backcourt_stream.api.http_server import hosting, listen
from backcourt_stream.kafka.connection import STOP_TIMEOUT_S, Cluster, connected, patiently
from backcourt_stream.kafka.faust_consumer import (
    FETCH_CODEC,
    BatchConsumer,
    BatchTransport,
    Commit,
    Fetch,
)
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.kafka.partition_processor import (
    MAINTENANCE_S,
    PartitionProcessor,
    WorkerContext,
)
from backcourt_stream.kafka.topics import Topics
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.lifetime import Service, first_of, running
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry
from backcourt_stream.runtime.model_watch import ModelWatch

SESSION_TIMEOUT_S = 6.0
"""How long a dead worker keeps its partitions: the least that a broker allows by default."""
HEARTBEAT_S = 0.5
"""Also how soon a worker hears that another has joined."""
FETCH_BYTES = 262_144
"""The most that one fetch brings of a partition: tens of milliseconds of work, so none starves."""
MIN_FRAME_S = 0.03
FRAMES_PER_S = 400
"""The most `frame` messages that a worker sends. One costs more than analyzing its frame does."""

log = logging.getLogger(__name__)


@asynccontextmanager
async def working(
    model: Path | None,
    topics: Topics,
    *,
    port: int,
    access: Access = LOOPBACK,
    checkpoint_s: float,
) -> AsyncIterator[Service]:
    """Work while the context lasts, which begins once the worker has joined its group."""
    registry, health = new_registry(), Health()
    metrics = RecordMetrics(registry)
    file = ModelWatch(model, metrics) if model else None
    with (
        listen(access, port) as listener,
        tempfile.TemporaryDirectory(prefix="backcourt-") as scratch,
    ):
        async with connected(topics, as_service=True) as cluster:
            await asyncio.to_thread(warm_up)
            worker = _Worker(cluster, metrics, health, checkpoint_s, scratch)
            async with (
                running(worker.run(file), worker.joined) as work,
                hosting(listener, access, registry, health) as web,
            ):
                yield Service(web.url, work)


def faust_app(topics: Topics, servers: Sequence[str], scratch: str) -> faust.App:
    """Configure Faust as a member of the consumer group, without tables or a web server."""
    security = topics.settings.security()
    credentials: Any = None
    if topics.settings.username:
        credentials = faust.SASLCredentials(
            username=topics.settings.username,
            password=topics.settings.password,
            mechanism=topics.settings.mechanism,
            ssl_context=security["ssl_context"],
        )
    elif security["ssl_context"]:
        credentials = faust.SSLCredentials(security["ssl_context"])
    brokers = [URL(f"kafka://{server}") for server in servers]
    app = faust.App(
        topics.group,
        broker=brokers,
        broker_credentials=credentials,
        loop=asyncio.get_running_loop(),
        env_prefix="BACKCOURT_FAUST",  # or Faust reads common variables such as APP_VERSION
        datadir=scratch,
        web_enabled=False,
        key_serializer="raw",
        value_serializer=FETCH_CODEC,
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,  # without tables, this selects plain round-robin assignment
        stream_wait_empty=False,
        stream_buffer_maxsize=2,
        stream_recovery_delay=0,
        consumer_max_fetch_size=FETCH_BYTES,
        broker_session_timeout=SESSION_TIMEOUT_S,
        broker_heartbeat_interval=HEARTBEAT_S,
    )
    app.transport = BatchTransport(brokers, app, loop=app.loop)
    return app


class _Worker:
    def __init__(
        self,
        cluster: Cluster,
        metrics: RecordMetrics,
        health: Health,
        checkpoint_s: float,
        scratch: str,
    ) -> None:
        self.joined = asyncio.Event()
        self._processors: dict[int, PartitionProcessor] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._failure: asyncio.Future[None] = asyncio.Future()
        self._app = app = faust_app(cluster.topics, cluster.brokers(), scratch)
        app.agent(app.topic(cluster.topics.input, acks=False), name="analyze")(self._analyze)
        consumer = cast(BatchConsumer, app.consumer)
        consumer.health, consumer.on_epoch = health, self._change_processors
        models = ModelTopic(cluster)
        self._shared = WorkerContext(cluster, consumer, models, metrics, health, checkpoint_s, None)
        metrics.watch(lambda: (processor.router for processor in self._processors.values()))
        metrics.lag.set_function(
            lambda: sum(
                max(0, consumer.end_offset(p) - at.offset) for p, at in self._processors.items()
            )
        )

    async def run(self, file: ModelWatch | None) -> None:
        """Work until cancelled. Raises TransportError if input or output fails."""
        shared = self._shared
        try:
            shared.model = await patiently(shared.models.active)
        except ModelError as error:
            self._reject(error)
        model = await file.read(needed=shared.model is None) if file else None
        # A restart is no wish to go back to this worker's file.
        is_known = await patiently(shared.models.has_file, model) if model else False
        if model and not (shared.model and is_known):
            await patiently(shared.models.publish, model, from_file=True)
            shared.model = await patiently(shared.models.active)
        try:
            await first_of(
                self._run_faust(),
                self._tick(),
                patiently(self._follow_models),
                self._follow_file(file) if file else asyncio.Future(),
                shared.cluster.keep_probing(shared.health),
                self._failure,
            )
        finally:
            self._change_processors({})
            await asyncio.wait([asyncio.create_task(self._app.stop())], timeout=STOP_TIMEOUT_S)

    async def _run_faust(self) -> None:
        self._shared.health.beat("reading")
        await self._app.start()
        if not self._app.should_stop:
            self.joined.set()
            await self._app.wait_for_stopped()
        raise self._shared.cluster.topics.failure(self._app.crash_reason)

    async def _analyze(self, stream: StreamT[Fetch]) -> None:
        consumer = self._shared.consumer
        async for fetch in stream:
            consumer.arrived(fetch)
            for partition, records in fetch.records.items():
                if fetch.epoch == consumer.epoch and partition in self._processors:
                    await self._processors[partition].queue.put(records)

    def _change_processors(self, commits: dict[int, Commit]) -> None:
        for task in self._tasks:
            task.cancel()
        for processor in self._processors.values():
            processor.close()
        self._processors = {
            number: PartitionProcessor(number, at, self._shared) for number, at in commits.items()
        }
        self._tasks = [
            asyncio.create_task(processor.run()) for processor in self._processors.values()
        ]
        for task in self._tasks:
            task.add_done_callback(self._processor_ended)

    def _processor_ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()) and not self._failure.done():
            self._failure.set_exception(error)

    async def _tick(self) -> None:
        """Wake idle processors for their maintenance, and divide FRAMES_PER_S among the matches."""
        while True:
            await asyncio.sleep(MAINTENANCE_S)
            matches = sum(len(processor.router) for processor in self._processors.values())
            self._shared.frame_interval_s = max(MIN_FRAME_S, matches / FRAMES_PER_S)
            for processor in self._processors.values():
                if processor.queue.empty():
                    processor.queue.put_nowait([])

    async def _follow_models(self) -> None:
        async for hash in self._shared.models.activations():
            try:
                self._shared.model = await self._shared.models.get(hash)
            except ModelError as error:
                self._reject(error)

    async def _follow_file(self, file: ModelWatch) -> None:
        async for model in file.replacements():
            await patiently(self._shared.models.publish, model, from_file=True)

    def _reject(self, error: ModelError) -> None:
        self._shared.metrics.rejected_models.inc()
        log.warning("%s; the model in use stays", error)
