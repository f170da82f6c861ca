"""The Faust worker: records from the input topic, messages to the output topic.

Faust's own acknowledgements are off. An offset is committed only where no match of its partition
is open, and only once all output before it is stored. Whoever takes the partition over therefore
reads each open match from its start and says the same things again, which the feed drops.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, cast

import faust
from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from faust.types import TP, StreamT
from faust.types import Message as KafkaRecord
from mode.threads import WorkerThread

from backcourt_models.messages import Frame
from backcourt_models.model import TacticModel
from backcourt_stream.analyzer import warm_up
from backcourt_stream.lifetime import Service, first_of
from backcourt_stream.metrics import RecordMetrics, new_registry
from backcourt_stream.post import Post
from backcourt_stream.router import Router
from backcourt_stream.topics import RUN_HEADER, VERSION_HEADER, Topics
from backcourt_stream.web import hosting, listen

COMMIT_INTERVAL_S = 1.0
SESSION_TIMEOUT_S = 10.0
"""How long a dead worker keeps its partitions. Faust's 60 s is two attacks."""
HEARTBEAT_S = 1.0
"""Also how soon a worker hears that another has joined."""
STOP_TIMEOUT_S = 3.0
"""Stopping in good order only hands partitions over sooner. Without a broker it never ends."""


@asynccontextmanager
async def working(
    model: TacticModel | None, topics: Topics, *, port: int
) -> AsyncIterator[Service]:
    """Work while the context lasts, which begins once the worker has joined its group."""
    registry = new_registry()
    with listen(port) as listener, tempfile.TemporaryDirectory(prefix="backcourt-") as scratch:
        await asyncio.to_thread(topics.create)
        await asyncio.to_thread(warm_up, model)
        worker = _Worker(model, topics, RecordMetrics(registry), scratch)
        work = asyncio.create_task(worker.run())
        try:
            await first_of(worker.joined.wait(), asyncio.shield(work))
            async with hosting(listener, registry) as web:
                yield Service(web.url, work)
        finally:
            work.cancel()
            await asyncio.wait([work])


class _DaemonThread(WorkerThread):
    """Faust's consumer thread, which without a broker may never end, must not hold the process."""

    def start(self) -> None:
        self.daemon = True
        super().start()


@dataclass
class _Partition:
    router: Router
    next_offset: int = 0


class _Worker:
    def __init__(
        self, model: TacticModel | None, topics: Topics, metrics: RecordMetrics, scratch: str
    ) -> None:
        self.joined = asyncio.Event()
        self._model = model
        self._topics = topics
        self._metrics = metrics
        self._partitions: dict[TP, _Partition] = {}
        self._restart_points: dict[TP, int] = {}  # offsets yet to be committed
        self._unstored: set[asyncio.Future[Any]] = set()
        self._failure: asyncio.Future[None] = asyncio.Future()
        metrics.open_matches.set_function(
            lambda: sum(len(partition.router) for partition in self._partitions.values())
        )

        self._app = faust.App(
            f"{topics.prefix}.workers",
            broker=[f"kafka://{server}" for server in topics.servers],
            loop=asyncio.get_running_loop(),
            datadir=scratch,
            web_enabled=False,
            key_serializer="raw",
            value_serializer="raw",
            topic_allow_declare=False,
            topic_disable_leader=True,
            table_standby_replicas=0,  # without tables, this selects plain round-robin assignment
            stream_wait_empty=False,
            broker_session_timeout=SESSION_TIMEOUT_S,
            broker_heartbeat_interval=HEARTBEAT_S,
        )
        self._app.agent(self._app.topic(topics.input, acks=False), name="analyze")(self._analyze)
        self._app.on_partitions_revoked.connect(self._forget)
        self._consumer = cast(Any, self._app.consumer)
        self._consumer._thread.Worker = _DaemonThread

    async def run(self) -> None:
        """Work until cancelled. Raises TransportError if input or output fails."""
        try:
            await first_of(self._run_faust(), self._keep_committing(), self._failure)
        except (KafkaError, ProducerSendError) as error:
            raise self._topics.failure(error) from None
        finally:
            await asyncio.wait([asyncio.create_task(self._app.stop())], timeout=STOP_TIMEOUT_S)

    async def _run_faust(self) -> None:
        await self._app.start()
        if not self._app.should_stop:
            self.joined.set()
            await self._app.wait_for_stopped()
        raise self._topics.failure(self._app.crash_reason)

    async def _analyze(self, stream: StreamT[bytes]) -> None:
        try:
            async for event in stream.events():
                await self._take(event.message)
        except Exception as error:
            # Faust would start the agent again and carry on without the record.
            self._fail(error)
            await asyncio.Future()

    async def _take(self, record: KafkaRecord) -> None:
        partition = self._partitions.get(record.tp)
        if partition is None or record.offset < partition.next_offset:  # Faust has rewound
            partition = self._partitions[record.tp] = _Partition(Router(self._model, self._metrics))
        partition.next_offset = record.offset + 1
        # The time tells this record from one at the same offset of a topic that was deleted.
        place = f"{record.partition}:{record.offset}@{record.timestamp:.3f}"
        routed = partition.router.route(record.value or b"", place, key=record.key or b"")
        for post in routed.posts:
            await self._send(post)
        if not partition.router:
            self._restart_points[record.tp] = partition.next_offset

    async def _send(self, post: Post) -> None:
        message = post.message
        topic = self._topics.pictures if isinstance(message, Frame) else self._topics.output
        headers = [VERSION_HEADER, (RUN_HEADER, post.run.encode())]
        stored = asyncio.ensure_future(
            await self._app.producer.send(
                topic, message.match.encode(), post.json.encode(), None, None, headers
            )
        )
        self._unstored.add(stored)
        stored.add_done_callback(self._settle)

    def _settle(self, stored: asyncio.Future[Any]) -> None:
        self._unstored.remove(stored)
        if error := ProducerSendError("cancelled") if stored.cancelled() else stored.exception():
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        if not self._failure.done():
            self._failure.set_exception(error)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_INTERVAL_S)
            offsets, self._restart_points = self._restart_points, {}
            if offsets and self._unstored:
                await asyncio.wait(self._unstored)
            if offsets and not self._failure.done():
                # Faust has no public way to commit an offset of one's own choosing. A commit that
                # a rebalance refuses costs only some reading twice.
                await self._consumer._commit(offsets)

    async def _forget(self, *_: Any, **__: Any) -> None:
        """Every rebalance rewinds every partition to its committed offset, kept ones too."""
        self._partitions.clear()
        self._restart_points.clear()
