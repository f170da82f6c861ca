"""Analyzes one partition of the input, beginning at its checkpoint.

A checkpoint is the partition's whole state between two records. Its offset and its address are
committed together, and only once it and all output before it are stored. Whoever takes the
partition over goes on from there and repeats some messages, which the feed drops.
"""

import asyncio
import logging
import random
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from aiokafka.errors import MessageSizeTooLargeError
from aiokafka.partitioner import murmur2

from backcourt_models.errors import ModelError, RecordError
from backcourt_models.messages import ShotCorrection
from backcourt_models.move_archive import CORRECTION, encode_entry
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.kafka.connection import Address, Cluster, pieces_of
from backcourt_stream.kafka.faust_consumer import BatchConsumer, Commit
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.control_records import (
    Abandon,
    ControlRecord,
    IdleTimer,
    UseModel,
    read_control,
)
from backcourt_stream.runtime.envelope import RUN_HEADER, SENT_HEADER, Envelope
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.router import MAX_OPEN_MATCHES, Router, SavedRouter

CONTROL_HEADER = "backcourt-decision"
FORWARDED_HEADER = "backcourt-forwarded"
"""The partition and offset at which a record first arrived."""
CHECKPOINT_VERSION = 1
MAX_UNSAVED_WORK_S = 1.0
"""While catching up, a checkpoint is taken after this much CPU time, not by the clock."""
MAINTENANCE_S = 0.25
WAITING_FETCHES = 64
"""Enough that the other partitions go on while this one writes a checkpoint."""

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


class _Checkpoint(msgspec.Struct):
    version: int
    router: SavedRouter
    forwarded: dict[int, int]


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
        self._commit = commit
        self._shared = shared
        self._cluster, self._topics = shared.cluster, shared.cluster.topics
        self._forwarded: dict[int, int] = {}  # the last offset taken from each other partition
        self._idle_timer = IdleTimer()
        self._closed = False
        self._pending_swap: asyncio.Future[Any] | None = None
        self._work_s = self._frames_sent_at = self._maintained_at = 0.0
        # Processors that began together should not write their checkpoints together.
        self._saved_at = time.monotonic() - random.uniform(0, shared.checkpoint_s)

    async def run(self) -> None:
        health, name = self._shared.health, f"partition {self.partition}"
        health.beat(name)
        try:
            if not await self._restore():
                while not (self._closed or await self._save()):  # this records the first model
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
                    await self._publish(self.router.take_frames())
                if now - self._maintained_at >= MAINTENANCE_S:
                    self._maintained_at = now
                    await self._maintain(now)
                    health.beat(name)
                if not self.queue.empty():
                    await asyncio.sleep(0)
        finally:
            health.forget(name)

    def close(self) -> None:
        """Take no more fetches. Cancelling `run` is not enough: aiokafka may swallow that."""
        self._closed = True
        while not self.queue.empty():  # the agent may be waiting for room
            self.queue.get_nowait()

    async def _take(self, record: Any) -> None:
        data = record.value or b""
        # The time tells this record from one at the same offset of a topic that was deleted.
        place = f"{self.partition}:{record.offset}@{record.timestamp}"
        headers = dict(record.headers)
        try:
            control = read_control(data) if CONTROL_HEADER in headers else None
            forwarded = FORWARDED_HEADER in headers
            if forwarded and not self._is_new(_read_address(headers[FORWARDED_HEADER] or b"")):
                return
        except wire.UNREADABLE as error:
            reason = f"it does not fit its header: {error!s:.{wire.MAX_TEXT}}"
            self.router.refuse(place, "corrupt", reason)
            await self._dead_letter(record, reason)
            return
        if control:
            await self._publish(await self._apply_control(control, place))
            return
        routed = self.router.route(data, place, None if forwarded else self._owns)
        if routed.envelopes:
            await self._publish(routed.envelopes, (SENT_HEADER, b"%d" % record.timestamp))
        elif routed.refusal:
            await self._dead_letter(record, routed.refusal)
        elif routed.is_foreign and routed.record is not None:
            self._shared.metrics.forwarded.inc()
            origin = FORWARDED_HEADER, msgspec.json.encode((self.partition, record.offset))
            match = routed.record.match
            home = partition_of(match, self._cluster.layout.partitions[self._topics.input])
            await self._cluster.send(
                self._topics.input, match.encode(), data, origin, partition=home
            )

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
            return await self._shared.models.get(hash)
        except ModelError as error:
            self._shared.metrics.rejected_models.inc()
            log.warning("%s", error)
            return None

    async def _publish(self, envelopes: list[Envelope], *headers: tuple[str, bytes]) -> None:
        for envelope in envelopes:
            message, json, run = envelope
            topic = self._topics.frames if envelope.is_frame else self._topics.output
            key, run_header = message.match.encode(), (RUN_HEADER, run.encode())
            try:
                await self._cluster.send(topic, key, json.encode(), run_header, *headers)
                if isinstance(message, ShotCorrection):  # `train` reads only the archive
                    await self._cluster.send(self._topics.moves, key, CORRECTION + json.encode())
            except MessageSizeTooLargeError:
                self.router.refuse(repr(message.id), "fault", "the message is too large for Kafka")

    async def _dead_letter(self, record: Any, reason: str) -> None:
        await self._cluster.send(
            self._topics.dead_letters,
            record.key and record.key[: 4 * wire.MAX_TEXT],
            (record.value or b"")[: wire.MAX_RECORD_BYTES],
            ("reason", reason[: 4 * wire.MAX_TEXT].encode(errors="replace")),
            ("source", b"%d:%d" % (self.partition, record.offset)),
        )
        self._shared.metrics.dead_letters.inc()

    async def _maintain(self, now: float) -> None:
        for archived in self.router.take_moves():
            key = archived.content.match.encode()
            await self._cluster.send(self._topics.moves, key, encode_entry(archived))
            self._shared.metrics.archived.inc()
        for abandon in self._idle_timer.overdue(self.router.progress()):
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
        if due and self.offset > self._commit.offset:
            await self._save()
            self._saved_at, self._work_s = now, 0.0

    async def _write_control(self, control: ControlRecord) -> asyncio.Future[Any]:
        data, header = msgspec.json.encode(control), (CONTROL_HEADER, b"1")
        return await self._cluster.send(
            self._topics.input, None, data, header, partition=self.partition
        )

    async def _save(self) -> bool:
        def encode() -> bytes:
            checkpoint = _Checkpoint(CHECKPOINT_VERSION, self.router.save(), self._forwarded)
            return msgspec.msgpack.encode(checkpoint)

        topic, key = self._topics.checkpoints, b"%d" % self.partition
        # In a shared partition, a busy processor's checkpoints would push an idle one's out.
        own = self.partition % self._cluster.layout.partitions[topic]
        pieces = pieces_of(await asyncio.to_thread(encode))
        addresses = [await self._cluster.store(topic, key, piece, own) for piece in pieces]
        await self._cluster.settled()
        commit = Commit(self.offset, msgspec.json.encode(addresses).decode())
        if stored := await self._shared.consumer.commit_at(self.partition, commit):
            self._commit = commit
            self._shared.metrics.checkpoints.inc()
        return stored

    async def _restore(self) -> bool:
        if not self._commit.checkpoint:
            return False
        try:
            addresses = msgspec.json.decode(self._commit.checkpoint, type=list[Address])
            data = await self._cluster.read_pieces(self._topics.checkpoints, addresses)
            checkpoint = msgspec.msgpack.decode(data, type=_Checkpoint)
            if checkpoint.version != CHECKPOINT_VERSION:
                raise RecordError("it is of another version of Backcourt")
        except (RecordError, msgspec.DecodeError) as error:
            self.router.refuse(
                f"{self.partition}:{self.offset}", "fault", f"no checkpoint: {error}"
            )
            return False
        saved, self._forwarded = checkpoint.router, checkpoint.forwarded
        models = {hash: model for hash in saved.models if (model := await self._model(hash))}
        self.router.restore(saved, models)
        return True


_read_address = msgspec.json.Decoder(Address).decode
