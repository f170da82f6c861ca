"""Analyzes one partition of the input, beginning at its checkpoint.

A checkpoint is the partition's whole state between two records. Its offset and its address are
committed together, and only once it and all output before it are stored. The analysis goes on
meanwhile. Whoever takes the partition over goes on from the checkpoint and repeats some messages,
which the feed drops. If it cannot read the checkpoint, it analyzes the input again from before the
oldest open match.
"""

import asyncio
import logging
import random
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from aiokafka.errors import MessageSizeTooLargeError
from aiokafka.partitioner import murmur2

from backcourt_models.errors import ModelError, RecordError
from backcourt_models.move_archive import encode_entry
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.kafka import checkpoints
from backcourt_stream.kafka.connection import Address, Cluster, patiently
from backcourt_stream.kafka.faust_consumer import BatchConsumer, Commit
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.kafka.partition_output import Output, send_dead_letter, send_output
from backcourt_stream.kafka.sessions import Origin, Sessions
from backcourt_stream.kafka.topics import CONTROL_HEADER
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.control_records import (
    Abandon,
    ControlRecord,
    UseModel,
    read_control,
)
from backcourt_stream.runtime.envelope import Envelope
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.router import MAX_OPEN_MATCHES, Routed, Router

FORWARDED_HEADER = "backcourt-forwarded"
"""The partition and offset at which a record first arrived."""
MAX_UNSAVED_WORK_S = 1.0
"""While catching up, a checkpoint is taken after this much CPU time, not by the clock."""
MAINTENANCE_S = 0.25
WAITING_FETCHES = 64
"""Enough that the other partitions go on while this one encodes a checkpoint."""

log = logging.getLogger(__name__)


@dataclass
class WorkerContext:
    """What the processors of one worker have in common."""

    cluster: Cluster
    consumer: BatchConsumer
    models: ModelTopic
    metrics: RecordMetrics
    health: Health
    checkpoint_s: float
    model: TacticModel | None
    """The model that every processor should come to use."""
    frame_interval_s: float = 0.0


@lru_cache(4 * MAX_OPEN_MATCHES)
def partition_of(match: str, partitions: int) -> int:
    """Return the partition that Java's producer, and kafka-python's, choose for a match."""
    return int(murmur2(match.encode()) & 0x7FFFFFFF) % partitions


class PartitionProcessor:
    """Analyzes the fetches put in its `queue`, from `run` until `close`."""

    def __init__(self, partition: int, commit: Commit, shared: WorkerContext) -> None:
        self.queue: asyncio.Queue[list[Any]] = asyncio.Queue(WAITING_FETCHES)
        self.router = Router(shared.model, shared.metrics)
        self.partition = partition
        self.offset = commit.offset
        self._name = f"partition {partition}"
        self._commit = commit
        self._sessions = Sessions()
        self._shared = shared
        self._cluster, self._topics = shared.cluster, shared.cluster.topics
        self._forwarded: dict[int, int] = {}  # the last offset taken from each other partition
        self._closed = False
        self._pending_swap: asyncio.Future[Any] | None = None
        self._storing: asyncio.Task[bool] | None = None
        self._work_s = self._frames_sent_at = self._maintained_at = 0.0
        # Processors that began together should not write their checkpoints together.
        self._saved_at = time.monotonic() - random.uniform(0, shared.checkpoint_s)

    async def run(self) -> None:
        health, name = self._shared.health, self._name
        health.beat(name)
        try:
            if not await self._restore():
                # This records the first model, too.
                while not (self._closed or await self._store(*await self._snapshot())):
                    pass
            while not self._closed:
                records = await self.queue.get()
                began = time.thread_time()
                for record in records:
                    if record.offset >= self.offset:
                        await self._take(record)
                        self.offset = record.offset + 1
                self._work_s += time.thread_time() - began
                now = time.monotonic()
                if now - self._frames_sent_at >= self._shared.frame_interval_s:
                    self._frames_sent_at = now
                    for frame in self.router.take_frames():
                        await self._publish(Output(frame, self._sessions.run_of(frame)))
                if now - self._maintained_at >= MAINTENANCE_S:
                    self._maintained_at = now
                    if self._storing is None or self._storing.done():
                        await self._finish_storing()
                        health.beat(name)
                    await self._maintain(now)
                if not self.queue.empty():
                    await asyncio.sleep(0)
        finally:
            health.forget(name)
            if self._storing:
                self._storing.cancel()

    def close(self) -> None:
        """Take no more fetches. Cancelling `run` is not enough: aiokafka may swallow that."""
        self._closed = True
        while not self.queue.empty():  # the agent may be waiting for room
            self.queue.get_nowait()

    async def _take(self, record: Any) -> None:
        routed, outputs = await self._analyze(record)
        for output in outputs:
            await self._publish(output)
        if routed.refusal:
            await send_dead_letter(self._cluster, record, routed.refusal)
            self._shared.metrics.dead_letters.inc()
        elif routed.is_foreign and routed.record is not None:
            self._shared.metrics.forwarded.inc()
            origin = FORWARDED_HEADER, msgspec.json.encode((self.partition, record.offset))
            match, topic = routed.record.match, self._topics.input
            home = partition_of(match, self._cluster.layout.partitions[topic])
            await self._cluster.send(topic, match.encode(), record.value, origin, partition=home)

    async def _analyze(self, record: Any) -> tuple[Routed, list[Output]]:
        """Change the state by one record, and write nothing."""
        routed = await self._route(record)
        outputs, sent_ms = [], record.timestamp if routed.record is not None else None
        for envelope in routed.envelopes:
            run = self._sessions.run_of(envelope)
            range = self._sessions.note(envelope, record, routed, self._model_hash)
            outputs.append(Output(envelope, run, range, sent_ms))
        return routed, outputs

    async def _route(self, record: Any) -> Routed:
        data = record.value or b""
        # The time tells this record from one at the same offset of a topic that was deleted.
        place = f"{self.partition}:{record.offset}@{record.timestamp}"
        headers = dict(record.headers)
        try:
            control = read_control(data) if CONTROL_HEADER in headers else None
            forwarded = FORWARDED_HEADER in headers
            if forwarded and not self._is_new(_read_address(headers[FORWARDED_HEADER] or b"")):
                return Routed([])
        except wire.UNREADABLE as error:
            reason = f"it does not fit its header: {error!s:.{wire.MAX_TEXT}}"
            self.router.refuse(place, "corrupt", reason)
            return Routed([], refusal=reason)
        if control:
            return Routed(await self._apply_control(control, place))
        return self.router.route(data, place, None if forwarded else self._owns)

    @property
    def _model_hash(self) -> str | None:
        return self.router.model.hash if self.router.model else None

    def _owns(self, match: str) -> bool:
        return (
            partition_of(match, self._cluster.layout.partitions[self._topics.input])
            == self.partition
        )

    def _is_new(self, origin: Address) -> bool:
        """Return whether a forwarded record is new. A processor that restarts forwards it again."""
        partition, offset = origin
        if offset <= self._forwarded.get(partition, -1):
            return False
        self._forwarded[partition] = offset
        return True

    async def _apply_control(self, control: ControlRecord, place: str) -> list[Envelope]:
        if isinstance(control, Abandon):
            return self.router.abandon(control.match, control.records, place)
        model = await self._model(control.hash) if control.hash else None
        return self.router.use_model(model, place) if model else []

    async def _model(self, hash: str) -> TacticModel | None:
        try:
            return await patiently(self._shared.models.get, hash)
        except ModelError as error:
            self._shared.metrics.rejected_models.inc()
            log.warning("%s", error)
            return None

    async def _publish(self, output: Output, timestamp_ms: int | None = None) -> None:
        try:
            await send_output(self._cluster, output, timestamp_ms)
        except MessageSizeTooLargeError:
            place = repr(output.envelope.message.id)
            self.router.refuse(place, "fault", "the message is too large for Kafka")

    async def _maintain(self, now: float) -> None:
        for archived in self.router.take_moves():
            key = archived.content.match.encode()
            await self._cluster.send(self._topics.moves, key, encode_entry(archived))
            self._shared.metrics.archived.inc()
        for abandon in self.router.idle_timer.overdue(self.router.progress(), time.time()):
            await self._write_control(abandon)
        wanted, used, sent = self._shared.model, self.router.model, self._pending_swap
        if sent is None or (sent.done() and sent.result().offset < self.offset):
            differs = wanted and (used is None or used.hash != wanted.hash)
            self._pending_swap = (
                await self._write_control(UseModel(wanted.hash)) if wanted and differs else None
            )
        # With no match open a checkpoint is tiny, so it is taken at once.
        interval_s = self._shared.checkpoint_s if self.router else MAINTENANCE_S
        due = now - self._saved_at >= interval_s or self._work_s >= MAX_UNSAVED_WORK_S
        if due:
            await self._finish_storing()
        if due and self.offset > self._commit.offset:
            self._storing = asyncio.create_task(self._store(*await self._snapshot()))
            self._saved_at, self._work_s = now, 0.0

    async def _write_control(self, control: ControlRecord) -> asyncio.Future[Any]:
        data, header = msgspec.json.encode(control), (CONTROL_HEADER, b"1")
        return await self._cluster.send(
            self._topics.input, None, data, header, partition=self.partition
        )

    async def _snapshot(self) -> tuple[int, bytes, Origin]:
        """Return the offset, the encoded state at it, and from where that could be rebuilt."""

        def encode() -> bytes:
            parts = self.router.save(), self._forwarded, self._sessions
            return msgspec.msgpack.encode(checkpoints.PartitionState(checkpoints.VERSION, *parts))

        data = await asyncio.to_thread(encode)
        return self.offset, data, self._sessions.origin(Origin(self.offset, self._model_hash))

    async def _finish_storing(self) -> None:
        """Wait for the checkpoint that is being stored, if any, and raise what that has raised."""
        if self._storing:
            await self._storing
            self._storing = None

    async def _store(self, offset: int, data: bytes, origin: Origin) -> bool:
        note = await checkpoints.write_checkpoint(self._cluster, self.partition, data, origin)
        await self._cluster.settled()
        if self._closed:  # the partition's next processor may have come further by now
            return False
        commit = Commit(offset, note)
        if stored := await self._shared.consumer.commit_at(self.partition, commit):
            self._commit = commit
            self._shared.metrics.checkpoints.inc()
        return stored

    async def _restore(self) -> bool:
        """Take up the state at the committed offset. Return whether a checkpoint has that state."""
        if not self._commit.checkpoint:
            return False
        note = checkpoints.Note.read(self._commit.checkpoint)
        try:
            state = await checkpoints.read_checkpoint(self._cluster, note)
            hashes = state.router.models
            models = {hash: model for hash in hashes if (model := await self._model(hash))}
            self.router.restore(state.router, models, whole=True)
        except RecordError as error:
            log.warning("analyzing %s again, for want of a checkpoint: %s", self._name, error)
            await patiently(self._rebuild, note.origin)
            return False
        self._forwarded, self._sessions = state.forwarded, state.sessions
        return True

    async def _rebuild(self, origin: Origin | None) -> None:
        """Analyze the input up to the committed offset, without an origin from its beginning.

        Another version may have sent other messages, so open matches go to the feed as new runs.
        """
        model = self._shared.model
        if origin:
            model = await self._model(origin.model) if origin.model else None
        self.router = Router(model, self._shared.metrics)
        self._forwarded, self._sessions = {}, Sessions()
        unsent: defaultdict[str, list[tuple[Output, int]]] = defaultdict(list)
        first = origin.offset if origin else 0
        async for batch in self._cluster.read(
            self._topics.input, self.partition, first, self.offset
        ):
            for record in batch:
                for output in (await self._analyze(record))[1]:
                    message = output.envelope.message
                    if output.range and message.revision == 0:
                        unsent[message.match].clear()
                    if message.match in self.router:
                        unsent[message.match].append((output, record.timestamp))
                    else:
                        unsent.pop(message.match, None)
            self.router.take_moves()  # they were archived before the offset was committed
            self._shared.health.beat(self._name)
            await asyncio.sleep(0)
        now_ms = int(1000 * time.time())
        for match in self._sessions.rename_runs(f"+{self.offset}"):
            for output, timestamp_ms in unsent[match]:
                run = self._sessions.run_of(output.envelope)
                # It keeps its time, or an overlay would air an old shot again.
                await self._publish(
                    Output(output.envelope, run, output.range), min(timestamp_ms, now_ms)
                )


_read_address = msgspec.json.Decoder(Address).decode
