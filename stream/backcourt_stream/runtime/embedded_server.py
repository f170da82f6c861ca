"""The core of `serve`: it analyzes each record, stores it, and puts its messages on the feed."""

import asyncio
import logging
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec

from backcourt_models.errors import BackcourtError, ModelError, RecordError, TransportError
from backcourt_models.messages import ShotCorrection
from backcourt_models.records import Correction, MatchEnd, MatchStart, Record
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.feed.hub import MAX_ENDED_MATCHES, Hub
from backcourt_stream.feed.takes import Taken
from backcourt_stream.library import queries
from backcourt_stream.library.chunks import Entry
from backcourt_stream.library.dead_letters import DeadLetter, log_dead_letter
from backcourt_stream.library.salvage import is_damage
from backcourt_stream.library.schema import reading
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.checkpoint import Checkpoint
from backcourt_stream.runtime.control_records import Abandon, ControlRecord, UseModel
from backcourt_stream.runtime.envelope import Envelope
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.model_watch import ModelWatch, warmed_up
from backcourt_stream.runtime.router import Routed, Router

BATCH_S = 0.01
"""A backlog is stored in batches of this length, and gives one `frame` message a match for each.
A record that causes any other message is stored at once."""
MAINTENANCE_S = 0.5
"""How often the input is synced to the disk, and so the most that a power cut can lose."""

_read_control = msgspec.json.Decoder(ControlRecord | Taken).decode

log = logging.getLogger(__name__)


class EmbeddedServer:
    """Runs all matches of one process. It is the `Backend` of the API and the feed.

    No message is published before the input that caused it is in the store. After a crash, `resume`
    therefore arrives at a state that agrees with everything that clients have seen.
    """

    def __init__(
        self, hub: Hub, metrics: RecordMetrics, store: Store | None, file: ModelWatch | None
    ) -> None:
        self._hub = hub
        self._metrics = metrics
        self._store = store
        self._file = file
        self._router = Router(None, metrics)
        self._number = self._saved_number = self._published = 0
        self._taken_ms = 0  # its messages get this time, now and when the input is read again
        self._analysis = asyncio.Lock()  # nothing is analyzed while a checkpoint is taken
        self._disk = asyncio.Lock()
        self._batch: set[str] = set()  # the matches that have had a record in this batch
        self._failure: TransportError | None = None
        hub.state.epoch = secrets.token_hex(4)
        metrics.watch(lambda: [self._router])

    async def resume(self, model: TacticModel | None) -> None:
        """Go on where the store left off, then change to the given model or the file's."""
        if self._file:
            with suppress(ModelError):  # whether that matters depends on what the store has
                model = await self._file.read(needed=True)
        await self._on_disk(lambda store: self._recover(store, model))
        if self._file and model is None:
            model = await self._file.read(needed=self._router.model is None) or self._router.model
        await self._use(model)
        await self._end_silent_matches()  # before a source can add the next match to one of them
        await self.save()

    async def take(self, data: bytes) -> str | None:
        """Analyze and store a record, and return the reason if it was skipped."""
        if ended := self._router.ended_by(data):  # so that its stored input has an end too
            await self.take(wire.encode(MatchEnd(match=ended)))
        arrived = time.time()
        async with self._analysis:
            self._count_entry()
            routed = self._router.route(data, str(self._number))
            if self._store:
                with self._storing():
                    self._store_routed(self._store, routed, data)
            else:
                self._router.take_moves()
            self._publish(routed.envelopes, arrived)
            if not self._batch:
                asyncio.get_running_loop().call_later(BATCH_S, self._end_batch)
            match = "" if routed.record is None else routed.record.match
            if routed.envelopes or match not in self._batch:
                self._batch.add(match)
                self._publish(self._router.take_frames())
        if isinstance(record := routed.record, Correction) and not routed.refusal:
            await self._on_disk(lambda store: store.refresh_attacks(record.match))
        return routed.refusal

    async def correct(self, correction: Correction) -> None:
        if refusal := await self.take(wire.encode(correction)):
            raise RecordError(refusal)
        await self.flush()

    async def air(self, taken: Taken) -> None:
        await self._take_control(taken)

    async def model(self) -> TacticModel | None:
        return self._router.model

    async def publish(self, model: TacticModel) -> None:
        await asyncio.to_thread(warmed_up, model)
        if self._file:
            await self._file.write(model)
        await self._use(model)

    async def follow_file(self) -> None:
        """Use each model that replaces the file's, until cancelled."""
        if self._file:
            async for model in self._file.replacements():
                await self._use(model)
        await asyncio.Future()

    async def maintain(self, health: Health, checkpoint_s: float) -> None:
        """Sync, compress, checkpoint and end silent matches, until cancelled or the disk fails."""
        saved_at = time.monotonic()
        while not self._failure:
            health.beat("storage")
            await asyncio.sleep(MAINTENANCE_S)
            await self._end_silent_matches()
            await self.flush()
            await self._on_disk(Store.compress)
            if time.monotonic() - saved_at >= checkpoint_s and self._number > self._saved_number:
                await self.save()
                saved_at = time.monotonic()
        raise self._failure

    async def flush(self) -> None:
        """Wait until all that has been taken is on the disk."""
        if self._store:
            async with self._disk:
                with self._storing():
                    self._store.commit()
                await self._on_disk(Store.sync)

    async def save(self) -> None:
        """Take a checkpoint."""
        if self._store:
            async with self._disk:
                async with self._analysis:
                    with self._storing():
                        self._store.commit()
                    await self._on_disk(self._save)
                await self._on_disk(Store.empty_wal)
                self._metrics.checkpoints.inc()

    # Storing

    def _count_entry(self) -> None:
        self._number += 1
        self._taken_ms = int(1000 * time.time())

    def _entry(self, data: bytes, *, is_control: bool = False) -> Entry:
        return Entry(self._number, data, is_control, self._taken_ms)

    @contextmanager
    def _storing(self) -> Iterator[None]:
        """One failed write fails all later ones, so that no checkpoint passes over what it lost."""
        if self._failure:
            raise self._failure
        try:
            yield
        except (OSError, sqlite3.Error, BackcourtError) as error:
            self._failure = TransportError(f"the data folder has failed: {error}")
            if self._store and is_damage(error):
                self._store.request_salvage()
                self._failure = TransportError(f"{self._failure}. Start again to repair it")
            raise self._failure from None

    async def _on_disk(self, job: Callable[[Store], None]) -> None:
        if self._store:
            with self._storing():
                await asyncio.to_thread(job, self._store)

    def _store_routed(self, store: Store, routed: Routed, data: bytes) -> None:
        if routed.refusal:
            store.dead_letter(letter := DeadLetter.of(self._number, routed.refusal, data))
            log_dead_letter(store.folder, letter)
            self._metrics.dead_letters.inc()
        if isinstance(routed.record, Correction):
            for correction in _corrections_in(routed):
                # It belongs to no session's input, since it also holds for the match's replays.
                store.append(self._entry(data), None)
                store.keep_correction(correction)
        elif routed.record is not None:
            self._store_record(store, routed.record, data)
        if routed.envelopes:
            store.commit()

    def _end_batch(self) -> None:
        self._batch.clear()
        self._publish(self._router.take_frames())
        if self._store:
            with suppress(TransportError), self._storing():  # `maintain` raises it
                self._store.commit()

    def _store_record(self, store: Store, record: Record, data: bytes) -> None:
        """Keep a record with its match. One for a closed match has changed nothing."""
        id, is_start = record.match, isinstance(record, MatchStart)
        entry, is_open = self._entry(wire.compact(record, data)), id in self._router
        if is_open or id in store.open_sessions:
            session = store.session_row(id, entry.number, is_start=is_start)
            store.append(entry, session)
            self._archive(store, session)
            if not is_open:
                store.end_session(id)
        elif is_start:  # it was refused, which closes the match to its later records
            store.append(entry, None)

    def _archive(self, store: Store, session: int) -> None:
        for entry in self._router.take_moves():
            store.archive(entry, session)
            self._metrics.archived.inc()

    def _save(self, store: Store) -> None:
        self._router.idle_timer.note(self._router.progress(), time.time())
        saved = Checkpoint(
            last_number=self._number,
            published=self._published,
            router=self._router.save(),
            feed=self._hub.state,
        )
        store.save_checkpoint(saved.pieces())
        store.prune_models(saved.router.models, MAX_ENDED_MATCHES)
        self._saved_number = self._number

    # Control records

    async def _end_silent_matches(self) -> None:
        for abandon in self._router.idle_timer.overdue(self._router.progress(), time.time()):
            await self._take_control(abandon)

    async def _use(self, model: TacticModel | None) -> None:
        async with self._disk:  # or a checkpoint could prune the model before it is in use
            if model and (store := self._store):
                with self._storing():
                    model = await asyncio.to_thread(store.with_later_names, model)
                    await asyncio.to_thread(store.use_model, model)
            hash, used = (each.hash if each else None for each in (model, self._router.model))
            if hash != used:
                await self._take_control(UseModel(hash), model)

    async def _take_control(
        self, control: ControlRecord | Taken, model: TacticModel | None = None
    ) -> None:
        async with self._analysis:
            self._count_entry()
            entry = self._entry(msgspec.json.encode(control), is_control=True)
            were_open, envelopes = len(self._router), self._apply_control(control, model)
            if store := self._store:
                with self._storing():
                    if not isinstance(control, Abandon):
                        store.append(entry, None)
                    elif len(self._router) < were_open:  # or a record has come just in time
                        session = store.session_row(control.match, entry.number, is_start=False)
                        store.append(entry, session)
                        self._archive(store, session)
                        store.end_session(control.match, abandoned=True)
                    store.commit()
            self._publish(envelopes)

    def _apply_control(
        self, control: ControlRecord | Taken, model: TacticModel | None
    ) -> list[Envelope]:
        match control:
            case Taken():
                self._hub.take(control)
                return []
            case Abandon():
                return self._router.abandon(control.match, control.records, str(self._number))
            case UseModel():
                return self._router.use_model(model, str(self._number))

    def _publish(self, envelopes: list[Envelope], arrived: float | None = None) -> None:
        for envelope in envelopes:
            if envelope.is_frame:
                self._hub.show(envelope)
            else:
                self._published += 1
                is_news = self._hub.publish(envelope, 0, self._published, self._taken_ms / 1000)
                if is_news and arrived:
                    self._hub.metrics.latency.observe(time.time() - arrived)

    # Recovery

    def _recover(self, store: Store, given: TacticModel | None) -> None:
        """Analyze the input after the checkpoint, or without one that of the feed's matches."""

        def model_of(hash: str | None) -> TacticModel | None:
            if given and hash == given.hash:
                return given
            return store.model(hash) if hash else None

        def pass_over(damage: str) -> None:
            store.was_damaged = True
            store.report(damage)

        restored = self._restore(store, model_of)
        with reading(store.path) as db:
            if restored:
                sessions = queries.sessions_with_input(db, self._number)
            else:
                sessions = [None, *queries.recent_sessions(db, MAX_ENDED_MATCHES)]
            for entry, session in queries.read_input(db, sessions, pass_over, after=self._number):
                self._number, self._taken_ms = entry.number, entry.taken_ms
                if entry.is_control:
                    control = _read_control(entry.data)
                    model = model_of(control.hash) if isinstance(control, UseModel) else None
                    self._publish(self._apply_control(control, model))
                else:
                    routed = self._router.route(entry.data, str(entry.number))
                    self._publish(routed.envelopes)
                    for correction in _corrections_in(routed) if session else ():
                        store.keep_correction(correction, session)  # as version 1 stored it
                if restored and session is not None:
                    self._archive(store, session)
                else:  # they are archived, and another version's would not replace them
                    self._router.take_moves()
        self._publish(self._router.take_frames())
        self._router.idle_timer.note(self._router.progress(), self._taken_ms / 1000 or time.time())
        for id in [id for id in store.open_sessions if id not in self._router]:
            store.end_session(id, abandoned=True)
        self._number = store.last_number = max(self._number, store.last_number)
        if store.was_damaged:  # clients may have seen other messages, so they must start afresh
            self._hub.state.epoch = secrets.token_hex(4)

    def _restore(self, store: Store, model_of: Callable[[str], TacticModel | None]) -> bool:
        try:
            saved = Checkpoint.read(store.checkpoint())
            models = {hash: model for hash in saved.router.models if (model := model_of(hash))}
            self._router.restore(saved.router, models, whole=True)
        except BackcourtError as error:
            if store.last_number:
                log.warning("analyzing the input again, for want of a checkpoint: %s", error)
            return False
        self._number, self._published = saved.last_number, saved.published
        self._hub.state = saved.feed
        return True


def _corrections_in(routed: Routed) -> list[ShotCorrection]:
    return [each.message for each in routed.envelopes if isinstance(each.message, ShotCorrection)]
