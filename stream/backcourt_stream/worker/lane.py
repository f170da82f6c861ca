"""One partition of the input, from its checkpoint on.

A checkpoint is the partition's whole state between two records. Its offset and its address are
committed together, and only once it and all output before it are stored. Whoever takes the
partition over goes on from there and says the same things again, which the feed drops.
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
from backcourt_models.model import TacticModel
from backcourt_models.move_archive import encode_move
from backcourt_stream import wire
from backcourt_stream.cluster import Address, Cluster, pieces_of
from backcourt_stream.decisions import Abandon, Decision, Silences, UseModel, read_decision
from backcourt_stream.health import Health
from backcourt_stream.metrics import RecordMetrics
from backcourt_stream.model_topic import ModelTopic
from backcourt_stream.post import RUN_HEADER, SENT_HEADER, Post
from backcourt_stream.router import MAX_OPEN_MATCHES, Router, SavedRouter
from backcourt_stream.worker.fetching import BatchConsumer, Commit

DECISION_HEADER = "backcourt-decision"
FORWARDED_HEADER = "backcourt-forwarded"
"""The partition and offset at which a record first arrived."""
CHECKPOINT_VERSION = 1
MAX_UNSAVED_WORK_S = 1.0
"""While catching up, checkpoints go by the work that a crash would lose."""
CHORES_S = 0.25
WAITING_FETCHES = 64
"""Enough that the other partitions go on while this one writes a checkpoint."""

log = logging.getLogger(__name__)


@dataclass
class Shared:
    """What the lanes of one worker have in common."""

    cluster: Cluster
    consumer: BatchConsumer
    models: ModelTopic
    metrics: RecordMetrics
    health: Health
    checkpoint_s: float
    model: TacticModel | None
    """The model that every lane should come to use."""
    picture_s: float = 0.0


class _Checkpoint(msgspec.Struct):
    version: int
    router: SavedRouter
    forwarded: dict[int, int]


@lru_cache(4 * MAX_OPEN_MATCHES)
def home_of(match: str, partitions: int) -> int:
    """Return the partition that Java's producer, and kafka-python's, choose for a match."""
    return int(murmur2(match.encode()) & 0x7FFFFFFF) % partitions


class Lane:
    """Analyzes the fetches put in its `queue`, from `run` until `close`."""

    def __init__(self, partition: int, commit: Commit, shared: Shared) -> None:
        self.queue: asyncio.Queue[list[Any]] = asyncio.Queue(WAITING_FETCHES)
        self.router = Router(shared.model, shared.metrics)
        self.partition = partition
        self.offset = commit.offset
        self._commit = commit
        self._shared = shared
        self._cluster, self._topics = shared.cluster, shared.cluster.topics
        self._forwarded: dict[int, int] = {}  # the last offset taken from each other partition
        self._silences = Silences()
        self._closed = False
        self._announcement: asyncio.Future[Any] | None = None
        self._work_s = self._pictured_at = self._chores_at = 0.0
        # Lanes that began together should not write their checkpoints together.
        self._saved_at = time.monotonic() - random.uniform(0, shared.checkpoint_s)

    async def run(self) -> None:
        health, name = self._shared.health, f"partition {self.partition}"
        health.beat(name)
        try:
            if not await self._restore():
                while not (self._closed or await self._save()):  # which settles the first model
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
                if now - self._pictured_at >= self._shared.picture_s:
                    self._pictured_at = now
                    await self._post(self.router.take_pictures())
                if now - self._chores_at >= CHORES_S:
                    self._chores_at = now
                    await self._chores(now)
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
            decision = read_decision(data) if DECISION_HEADER in headers else None
            forwarded = FORWARDED_HEADER in headers
            if forwarded and not self._is_new(_read_address(headers[FORWARDED_HEADER] or b"")):
                return
        except wire.UNREADABLE as error:
            reason = f"it does not fit its header: {error!s:.{wire.MAX_TEXT}}"
            self.router.refuse(place, "corrupt", reason)
            await self._bury(record, reason)
            return
        if decision:
            await self._post(await self._obey(decision, place))
            return
        posts, refusal, stray = self.router.route(data, place, None if forwarded else self._owns)
        if posts:
            await self._post(posts, (SENT_HEADER, b"%d" % record.timestamp))
        elif refusal:
            await self._bury(record, refusal)
        elif stray:
            self._shared.metrics.forwarded.inc()
            origin = FORWARDED_HEADER, msgspec.json.encode((self.partition, record.offset))
            home = home_of(stray, self._cluster.layout.input_partitions)
            await self._cluster.send(
                self._topics.input, stray.encode(), data, origin, partition=home
            )

    def _owns(self, match: str) -> bool:
        return home_of(match, self._cluster.layout.input_partitions) == self.partition

    def _is_new(self, origin: Address) -> bool:
        """A lane that starts again from its checkpoint forwards the same records again."""
        partition, offset = origin
        if offset <= self._forwarded.get(partition, -1):
            return False
        self._forwarded[partition] = offset
        return True

    async def _obey(self, decision: Decision, place: str) -> list[Post]:
        if isinstance(decision, Abandon):
            return self.router.abandon(decision.match, decision.records, place)
        model = await self._model(decision.hash) if decision.hash else None
        return self.router.use_model(model, place) if model else []

    async def _model(self, hash: str) -> TacticModel | None:
        try:
            return await self._shared.models.get(hash)
        except ModelError as error:
            self._shared.metrics.rejected_models.inc()
            log.warning("%s", error)
            return None

    async def _post(self, posts: list[Post], *headers: tuple[str, bytes]) -> None:
        for post in posts:
            message, json, run = post
            topic = self._topics.pictures if post.is_picture else self._topics.output
            key, run_header = message.match.encode(), (RUN_HEADER, run.encode())
            try:
                await self._cluster.send(topic, key, json.encode(), run_header, *headers)
            except MessageSizeTooLargeError:
                self.router.refuse(repr(message.id), "fault", "the message is too large for Kafka")

    async def _bury(self, record: Any, reason: str) -> None:
        await self._cluster.send(
            self._topics.dead_letters,
            record.key and record.key[: 4 * wire.MAX_TEXT],
            (record.value or b"")[: wire.MAX_RECORD_BYTES],
            ("reason", reason[: 4 * wire.MAX_TEXT].encode(errors="replace")),
            ("source", b"%d:%d" % (self.partition, record.offset)),
        )
        self._shared.metrics.dead_letters.inc()

    async def _chores(self, now: float) -> None:
        for archived in self.router.take_moves():
            key = archived.move.match.encode()
            await self._cluster.send(self._topics.moves, key, encode_move(archived))
            self._shared.metrics.archived.inc()
        for abandon in self._silences.overdue(self.router.progress()):
            await self._decide(abandon)
        wanted, used, sent = self._shared.model, self.router.model, self._announcement
        if sent is None or (sent.done() and sent.result().offset < self.offset):
            differs = wanted and (used is None or used.hash != wanted.hash)
            self._announcement = (
                await self._decide(UseModel(wanted.hash)) if wanted and differs else None
            )
        # Without a match, a checkpoint is next to nothing.
        interval_s = self._shared.checkpoint_s if self.router else CHORES_S
        due = now - self._saved_at >= interval_s or self._work_s >= MAX_UNSAVED_WORK_S
        if due and self.offset > self._commit.offset:
            await self._save()
            self._saved_at, self._work_s = now, 0.0

    async def _decide(self, decision: Decision) -> asyncio.Future[Any]:
        data, header = msgspec.json.encode(decision), (DECISION_HEADER, b"1")
        return await self._cluster.send(
            self._topics.input, None, data, header, partition=self.partition
        )

    async def _save(self) -> bool:
        def encode() -> bytes:
            checkpoint = _Checkpoint(CHECKPOINT_VERSION, self.router.save(), self._forwarded)
            return msgspec.msgpack.encode(checkpoint)

        topic, key = self._topics.checkpoints, b"%d" % self.partition
        # In a partition that it shared, a busy lane's checkpoints would push an idle one's out.
        own = self.partition % self._cluster.layout.checkpoint_partitions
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
