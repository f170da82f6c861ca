"""The core of `serve`: it analyzes each record, stores it, and puts its messages on the feed."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec

from backcourt_models.errors import (
    BackcourtError,
    InputError,
    ModelError,
    RecordError,
    TransportError,
)
from backcourt_models.records import Correction
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.feed.hub import MAX_ENDED_MATCHES, Hub
from backcourt_stream.feed.takes import Taken
from backcourt_stream.library import models
from backcourt_stream.library.backlog import own_model
from backcourt_stream.library.library import Library
from backcourt_stream.library.salvage import is_damage
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.control_records import ControlRecord, UseModel
from backcourt_stream.runtime.health import Health
from backcourt_stream.runtime.input_writer import InputWriter
from backcourt_stream.runtime.metrics import RecordMetrics
from backcourt_stream.runtime.model_watch import POLL_S, ModelWatch, warmed_up
from backcourt_stream.runtime.router import Routed
from backcourt_stream.runtime.sequencer import Sequencer

BATCH_S = 0.01
"""A backlog is stored in batches of this length, and gives one `frame` message a match for each.
A record that causes any other message is stored at once."""
MAINTENANCE_S = 0.5
"""How often the input is synced to the disk, and so the most that a power cut can lose."""


class EmbeddedServer:
    """Runs all matches of one process. It is the `Backend` of the API and the feed.

    No message is published before the input that caused it is in the store. After a crash, `resume`
    therefore arrives at a state that agrees with everything that clients have seen.
    """

    def __init__(
        self, hub: Hub, metrics: RecordMetrics, store: Store | None, file: ModelWatch | None
    ) -> None:
        self._metrics = metrics
        self._store = store
        self._file = file
        self._sequencer = Sequencer(hub, metrics)
        self._router = self._sequencer.router
        self._writer = InputWriter(store, self._router, metrics) if store else None
        self._saved_number = 0
        self._analysis = asyncio.Lock()  # nothing is analyzed while a checkpoint is taken
        self._disk = asyncio.Lock()
        self._batch: set[str] = set()  # the matches that have had a record in this batch
        self._failure: TransportError | None = None
        metrics.watch(lambda: [self._router])

    async def resume(self, model: TacticModel | None) -> None:
        """Go on where the store left off, then change to the given model or the file's."""
        if self._file:
            with suppress(ModelError):  # whether that matters depends on what the store has
                model = await self._file.read(needed=True)
        await self._on_disk(lambda store: self._sequencer.recover(store, model))
        if self._file and model is None:
            model = await self._file.read(needed=self._router.model is None) or self._router.model
        await self._use(model)
        await self._end_silent_matches()  # before a source can add the next match to one of them
        await self.save()

    async def take(self, data: bytes) -> str | None:
        """Analyze and store a record, and return the reason if it was skipped."""
        arrived = time.time()
        async with self._analysis:
            routed = self._take(data, arrived)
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

    async def follow_library(self, library: Library) -> None:
        """Use each model that `train` or `add` gives the library, until cancelled.

        Otherwise the next edit on a page would put the old model back in its place.
        """

        def latest() -> str | None:
            with library.reading() as db:
                return models.latest(db)

        seen = None
        while True:
            await asyncio.sleep(POLL_S)
            with suppress(InputError):  # verification reports damage
                async with self._disk:  # or an edit could be in the library and not yet in use
                    hash, used = await asyncio.to_thread(latest), self._router.model
                is_new, seen = hash not in (seen, used and used.hash), hash
                if is_new and (model := await asyncio.to_thread(own_model, library)):
                    await self.publish(model)

    async def maintain(self, health: Health, checkpoint_s: float) -> None:
        """Sync, compress, checkpoint and end silent matches, until cancelled or the disk fails."""
        saved_at = time.monotonic()
        while not self._failure:
            health.beat("storage")
            await asyncio.sleep(MAINTENANCE_S)
            await self._end_silent_matches()
            await self.flush()
            await self._on_disk(Store.compress)
            has_news = self._sequencer.number > self._saved_number
            if has_news and time.monotonic() - saved_at >= checkpoint_s:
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

    # Records

    def _take(self, data: bytes, arrived: float) -> Routed:
        sequencer = self._sequencer
        routed = self._router.route(data, str(sequencer.number + 1), routes_implied=False)
        if routed.implied:  # each becomes an entry, so that both matches are stored whole
            return [self._take(each, arrived) for each in (*routed.implied, data)][-1]
        entry = sequencer.next_entry(data)
        if self._writer:
            with self._storing():
                self._writer.write(entry, routed)
        else:
            self._router.take_moves()
        sequencer.publish(routed.envelopes, arrived)
        if not self._batch:
            asyncio.get_running_loop().call_later(BATCH_S, self._end_batch)
        match = "" if routed.record is None else routed.record.match
        if routed.envelopes or match not in self._batch:
            self._batch.add(match)
            sequencer.publish(self._router.take_frames())
        return routed

    def _end_batch(self) -> None:
        self._batch.clear()
        self._sequencer.publish(self._router.take_frames())
        if self._store:
            with suppress(TransportError), self._storing():  # `maintain` raises it
                self._store.commit()

    # Storing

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

    def _save(self, store: Store) -> None:
        saved = self._sequencer.checkpoint()
        store.save_checkpoint(saved.pieces())
        store.prune_models(saved.router.models, MAX_ENDED_MATCHES)
        self._saved_number = saved.last_number

    # Control records

    async def _end_silent_matches(self) -> None:
        for abandon in self._sequencer.overdue():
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
            entry = self._sequencer.next_entry(msgspec.json.encode(control), is_control=True)
            envelopes = self._sequencer.apply_control(control, model)
            if self._writer:
                with self._storing():
                    self._writer.write_control(entry, control)
            self._sequencer.publish(envelopes)
