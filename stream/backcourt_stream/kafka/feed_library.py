"""A feed's own library, which it fills from the topics.

The output says when a session begins and ends, and where its records lie in the input. They are
fetched once it has ended, so a match costs the feed nothing more while it is live. What is still to
be kept is found in the database, so a crash only delays it.
"""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any

import msgspec
from msgspec import Struct

from backcourt_models.errors import InputError, ModelError, RecordError
from backcourt_models.messages import MatchState, ShotCorrection
from backcourt_models.records import Correction
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import encode_model
from backcourt_stream.feed.history import History
from backcourt_stream.feed.hub import FeedState, Hub
from backcourt_stream.kafka.connection import Cluster, patiently
from backcourt_stream.kafka.model_registry import ModelTopic
from backcourt_stream.kafka.sessions import InputRange
from backcourt_stream.kafka.topics import CONTROL_HEADER
from backcourt_stream.library.library import Library
from backcourt_stream.library.salvage import is_damage
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.checkpoint import VERSION
from backcourt_stream.runtime.finished_matches import keep_session, recording_of
from backcourt_stream.runtime.lifetime import first_of
from backcourt_stream.runtime.verification import VERIFY_EVERY_S, verify_library

VERIFY_AFTER_S = 300
"""Verifying reads the whole season, which a feed that has just restarted has no time for."""

Offsets = dict[tuple[str, int], int]
"""For each topic and partition, the offset of the next record to read."""

log = logging.getLogger(__name__)


class _Checkpoint(Struct):
    version: int
    topic_ids: dict[str, str]
    offsets: Offsets
    feed: FeedState


class FeedLibrary:
    """If its disk fails, the feed goes on without it, and the next start makes up for that."""

    def __init__(self, store: Store, cluster: Cluster, hub: Hub) -> None:
        self._store, self._cluster, self._hub = store, cluster, hub
        self._library, self._models = Library(store.folder), ModelTopic(cluster)
        topics = cluster.topics
        self._topic_ids = {name: cluster.layout.ids[name] for name in (topics.output, topics.takes)}
        self._noted: dict[str, str] = {}  # the run of each open match that has its row
        self._due = asyncio.Event()
        self._has_failed = False

    def health(self) -> str | None:
        if self._has_failed:
            return "the data folder has failed: restart to go on keeping matches"
        return self._store.health()

    # The checkpoint

    def restore(self) -> Offsets:
        """Put the feed as it was at the checkpoint, and return where reading goes on."""
        try:
            pieces = self._store.checkpoint()
            saved = msgspec.msgpack.decode(pieces[0], type=_Checkpoint) if pieces else None
        except (InputError, sqlite3.Error, *wire.UNREADABLE) as error:
            log.warning("reading the topics again, for want of a checkpoint: %s", error)
            return {}
        if saved is None or (saved.version, saved.topic_ids) != (VERSION, self._topic_ids):
            return {}
        self._hub.state = saved.feed
        return saved.offsets

    async def save(self, offsets: Offsets) -> None:
        """Take a checkpoint of the feed, which has had all records before these offsets."""
        saved = _Checkpoint(VERSION, self._topic_ids, offsets, self._hub.state)
        await self._write(self._store.save_checkpoint, [msgspec.msgpack.encode(saved)])

    # Messages

    async def note(self, state: MatchState, run: str, range: InputRange) -> None:
        """Give a session its row at its first `match_state`, and have it kept at its last."""
        if range.stop is None and self._noted.get(state.match) == run:
            return
        await self._write(self._note, state, run, range)
        self._noted[state.match] = run
        if range.stop is not None:
            del self._noted[state.match]
            self._due.set()

    def _note(self, state: MatchState, run: str, range: InputRange) -> None:
        place = range.partition, range.first, range.first_ms
        find = """
            SELECT id, run, coalesce(stop, 0) FROM sessions JOIN relayed ON session = id
            WHERE source_id = ? AND (partition, relayed.first, first_ms) = (?, ?, ?)
        """
        with self._store.transaction() as db:
            row = db.execute(find, (state.match, *place)).fetchone()
            if row is None:
                insert = "INSERT INTO sessions VALUES (NULL, ?, 0, 'relayed') RETURNING id, NULL, 0"
                [row] = db.execute(insert, (state.match,))
                insert = "INSERT INTO relayed VALUES (?, ?, ?, ?, NULL, NULL, NULL, ?)"
                db.execute(insert, (row[0], *place, range.opening))
            session, _, stop = row
            # The column `run` is set only if that one run has all of the session's messages.
            # None has if the session went on after it was abandoned.
            if state.revision == 0:
                whole = None if stop else run
                db.execute("UPDATE relayed SET run = ? WHERE session = ?", (whole, session))
            if range.stop is not None and range.stop > stop:  # or the topic is being read again
                ended = range.stop, state.model and state.model.hash, session
                db.execute("UPDATE relayed SET stop = ?, model = ? WHERE session = ?", ended)
                db.execute("DELETE FROM kept_sessions WHERE session = ?", (session,))

    async def correct(self, correction: ShotCorrection) -> None:
        await self._write(self._store.keep_correction, correction)
        await self._write(self._store.refresh_attacks, correction.match)

    async def _write[**P](self, job: Callable[P, None], *args: P.args, **kwargs: P.kwargs) -> None:
        """One failed write fails all later ones, so that no checkpoint passes over what it lost."""
        if self._has_failed:
            return
        try:
            await asyncio.to_thread(job, *args, **kwargs)
        except (OSError, sqlite3.Error) as error:
            self._has_failed = True
            log.error("the data folder has failed, and keeps nothing until a restart: %s", error)
            if is_damage(error):
                self._store.request_salvage()

    # In the background

    async def maintain(self, caught_up: asyncio.Event) -> None:
        """Keep matches as they end, follow the model's names and verify, until cancelled."""
        await caught_up.wait()
        await first_of(self._keep_ended(), patiently(self._follow_names), self._verify())

    async def _verify(self) -> None:
        await asyncio.sleep(VERIFY_AFTER_S)
        while True:
            await asyncio.to_thread(verify_library, self._store, None)
            await asyncio.sleep(VERIFY_EVERY_S)

    async def _follow_names(self) -> None:
        async for hash in self._models.activations():
            if model := await self._model(hash):
                await self._write(self._store.use_model, model)

    async def _model(self, hash: str) -> TacticModel | None:
        try:
            return await self._models.get(hash)
        except ModelError as error:
            log.warning("%s", error)
            return None

    async def _keep_ended(self) -> None:
        while True:
            self._due.clear()
            for session, match, run, model, *range in await asyncio.to_thread(self._ended):
                history = self._hub.state.histories.get(match)
                if history and (history.run != run or history.trimmed >= 0):
                    history = None
                try:
                    await patiently(self._keep, session, match, InputRange(*range), history, model)
                except Exception as error:
                    log.error("match %r is not in the library yet: %s", match, error)
            await self._due.wait()

    def _ended(self) -> list[Any]:
        query = """
            SELECT id, source_id, run, model, partition, relayed.first, first_ms, stop, opening
            FROM sessions JOIN relayed ON session = id
            WHERE state = 'relayed' AND stop NOT NULL
            AND id NOT IN (SELECT session FROM kept_sessions) ORDER BY id
        """
        with suppress(sqlite3.Error), self._store.transaction() as db:  # verification reports it
            return db.execute(query).fetchall()
        return []

    async def _keep(
        self, session: int, match: str, range: InputRange, history: History | None, hash: str | None
    ) -> None:
        try:
            records = await self._records(match, range)
        except RecordError as error:
            log.error("match %r cannot be kept, so `add` its export: %s", match, error)
            records = []
        model = await self._model(hash) if hash and records else None

        def keep() -> None:
            if model:
                self._store.keep_model(model.hash, encode_model(model))
            keep_session(self._library, session, recording_of(records), history, model)
            # If it went on and ended again meanwhile, it has to be kept anew.
            outdated = "SELECT session FROM relayed WHERE session = ? AND stop > ?"
            with self._store.transaction() as db:
                db.execute(
                    f"DELETE FROM kept_sessions WHERE session IN ({outdated})",
                    (session, range.stop),
                )

        await asyncio.to_thread(keep)

    async def _records(self, match: str, range: InputRange) -> list[bytes]:
        """Return a session's records. Raises RecordError if Kafka no longer has them all."""
        topic, is_whole = self._cluster.topics.input, False
        records = range.opening.encode().splitlines()
        batches = self._cluster.read(topic, range.partition, range.first, range.stop)
        async with aclosing(batches):
            async for batch in batches:
                is_whole |= (batch[0].offset, batch[0].timestamp) == (range.first, range.first_ms)
                if not is_whole:
                    break
                records += await asyncio.to_thread(_of_match, batch, match)
        if not is_whole and range.first != range.stop:
            raise RecordError(f"{topic} no longer has its records")
        return records


def _of_match(batch: list[Any], match: str) -> list[bytes]:
    records = []
    for stored in batch:
        with suppress(RecordError):  # the worker has made it a dead letter
            if CONTROL_HEADER not in dict(stored.headers):
                record = wire.decode(data := stored.value or b"")
                if record.match == match and not isinstance(record, Correction):
                    records.append(wire.compact(record, data))
    return records
