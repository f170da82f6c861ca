"""The inside of `serve`: each record is written down, analyzed and put on the feed."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from backcourt_models.errors import InputError, RecordError, TransportError
from backcourt_models.model import TacticModel
from backcourt_models.records import Correction
from backcourt_stream import wire
from backcourt_stream.decisions import Abandon, Decision, Silences, UseModel
from backcourt_stream.feed.history import History
from backcourt_stream.feed.hub import Hub, Memory
from backcourt_stream.feed.takes import Taken
from backcourt_stream.folder import Bookmark, Folder
from backcourt_stream.health import Health
from backcourt_stream.metrics import RecordMetrics
from backcourt_stream.model_watch import ModelWatch, rehearsed
from backcourt_stream.post import Post
from backcourt_stream.router import Router, SavedRouter

CHECKPOINT_VERSION = 1
CHORES_S = 0.5
"""Also the most input that a power cut can lose."""

_read_decision = msgspec.json.Decoder(Decision | Taken).decode


class _Checkpoint(msgspec.Struct):
    version: int
    bookmark: Bookmark
    entries: int
    posts: int
    router: SavedRouter
    feed: Memory
    histories: int
    """How many of the feed's follow, as pieces of their own."""


class Station:
    """With a folder, it is after `resume` as it was before a crash. It is also a `Desk`."""

    def __init__(
        self, hub: Hub, metrics: RecordMetrics, folder: Folder | None, file: ModelWatch | None
    ) -> None:
        self._hub = hub
        self._metrics = metrics
        self._folder = folder
        self._file = file
        self._router = Router(None, metrics)
        self._entries = self._saved_entries = self._posts = 0
        self._turn = asyncio.Lock()  # nothing is analyzed while a checkpoint is taken
        self._disk = asyncio.Lock()
        self._failure: TransportError | None = None
        hub.memory.epoch = secrets.token_hex(4)
        metrics.watch(lambda: [self._router])

    async def resume(self, model: TacticModel | None) -> None:
        """Go on from the folder's checkpoint and the input after it, with the file's model."""
        if self._folder:
            await asyncio.to_thread(self._recover, self._folder)
        if self._file:
            model = await self._file.read(needed=self._router.model is None) or self._router.model
        await self._use(model)
        await self.save()

    async def take(self, data: bytes) -> str | None:
        """Deal with a record, and return the reason if it was skipped."""
        arrived = time.time()
        async with self._turn:
            self._write(data[: wire.MAX_RECORD_BYTES + 1])
            refusal = self._route(data, arrived)
            if refusal and self._folder:
                with self._storing():
                    self._folder.bury(data, self._entries, refusal)
                self._metrics.dead_letters.inc()
            self._post(self._router.take_pictures())
        return refusal

    async def correct(self, correction: Correction) -> None:
        if refusal := await self.take(wire.encode(correction)):
            raise RecordError(refusal)
        await self.flush()

    async def air(self, taken: Taken) -> None:
        async with self._turn:
            self._decide(taken)

    async def model(self) -> TacticModel | None:
        return self._router.model

    async def publish(self, model: TacticModel) -> None:
        await asyncio.to_thread(rehearsed, model)
        if self._file:
            await self._file.write(model)
        await self._use(model)

    async def follow_file(self) -> None:
        """Use each model that replaces the file's, until cancelled."""
        if self._file:
            async for model in self._file.replacements():
                await self._use(model)
        await asyncio.Future()

    async def keep_house(self, health: Health, checkpoint_s: float) -> None:
        """Flush, take checkpoints and end silent matches, until cancelled or the disk fails."""
        silences, saved_at = Silences(), time.monotonic()
        while not self._failure:
            health.beat("storage")
            await asyncio.sleep(CHORES_S)
            for abandon in silences.overdue(self._router.progress()):
                async with self._turn:
                    self._decide(abandon)
            await self.flush()
            if time.monotonic() - saved_at >= checkpoint_s and self._entries > self._saved_entries:
                await self.save()
                saved_at = time.monotonic()
        raise self._failure

    async def flush(self) -> None:
        """Wait until the input and the moves so far are on the disk."""
        async with self._disk:
            await self._flush()

    async def save(self) -> None:
        """Take a checkpoint."""
        if self._folder:
            async with self._disk, self._turn:
                await self._flush()
                with self._storing():
                    await asyncio.to_thread(self._save, self._folder)

    async def _flush(self) -> None:
        moves = self._router.take_moves()
        if self._folder:
            with self._storing():
                await asyncio.to_thread(self._folder.sync)
                for move in moves:
                    await asyncio.to_thread(self._folder.archive, move)
                    self._metrics.archived.inc()

    @contextmanager
    def _storing(self) -> Iterator[None]:
        """One failed write fails all later ones, so that no checkpoint passes over what it lost."""
        if self._failure:
            raise self._failure
        try:
            yield
        except (OSError, InputError) as error:
            self._failure = TransportError(f"the data folder has failed: {error}")
            raise self._failure from None

    def _save(self, folder: Folder) -> None:
        router, counts = self._router.save(), (self._entries, self._posts)
        feed, histories = replace(self._hub.memory, histories={}), self._hub.memory.histories
        saved = _Checkpoint(
            CHECKPOINT_VERSION, folder.bookmark(), *counts, router, feed, len(histories)
        )
        # A match at a time: the allocator would hold on to a buffer as large as all of them.
        pieces = map(msgspec.msgpack.encode, [saved, *histories.values()])
        folder.save_checkpoint(pieces, router.models)
        self._saved_entries = self._entries
        self._metrics.checkpoints.inc()

    def _recover(self, folder: Folder) -> None:
        bookmark = 0, 0
        if pieces := list(folder.checkpoint()):
            try:
                saved = msgspec.msgpack.decode(pieces[0], type=_Checkpoint)
                if saved.version != CHECKPOINT_VERSION:
                    raise msgspec.DecodeError("it is of another version of Backcourt")
                if len(pieces) != 1 + saved.histories:
                    raise msgspec.DecodeError("it is cut short")
                for piece in pieces[1:]:
                    history = msgspec.msgpack.decode(piece, type=History)
                    saved.feed.histories[history.match] = history
            except msgspec.DecodeError as error:
                raise InputError(
                    f"cannot resume from the checkpoint in {folder.path}: {error}. "
                    "Move the folder away, or give another --data"
                ) from None
            bookmark, self._entries, self._posts = saved.bookmark, saved.entries, saved.posts
            self._hub.memory = saved.feed
            self._router.restore(saved.router, {h: folder.model(h) for h in saved.router.models})
        for is_decision, data in folder.entries(bookmark):
            if is_decision:
                decision = _read_decision(data)
                hash = decision.hash if isinstance(decision, UseModel) else None
                self._obey(decision, folder.model(hash) if hash else None)
            else:
                self._route(data)
        self._post(self._router.take_pictures())

    async def _use(self, model: TacticModel | None) -> None:
        async with self._disk:  # or a checkpoint could delete the file before it is in use
            hash, used = (each.hash if each else None for each in (model, self._router.model))
            if hash != used:
                if model and self._folder:
                    await asyncio.to_thread(self._folder.keep_model, model)
                async with self._turn:
                    self._decide(UseModel(hash), model)

    def _decide(self, decision: Decision | Taken, model: TacticModel | None = None) -> None:
        self._write(msgspec.json.encode(decision), decision=True)
        self._obey(decision, model)

    def _write(self, data: bytes, *, decision: bool = False) -> None:
        if self._folder:
            with self._storing():
                self._folder.append(data, decision=decision)

    def _obey(self, decision: Decision | Taken, model: TacticModel | None) -> None:
        self._entries += 1
        if isinstance(decision, Taken):
            self._hub.take(decision)
        elif isinstance(decision, Abandon):
            self._post(self._router.abandon(decision.match, decision.records, str(self._entries)))
        else:
            self._post(self._router.use_model(model, str(self._entries)))

    def _route(self, data: bytes, arrived: float | None = None) -> str | None:
        self._entries += 1
        routed = self._router.route(data, str(self._entries))
        self._post(routed.posts, arrived)
        return routed.refusal

    def _post(self, posts: list[Post], arrived: float | None = None) -> None:
        for post in posts:
            if post.is_picture:
                self._hub.show(post)
            else:
                self._posts += 1
                if self._hub.publish(post, 0, self._posts, time.time()) and arrived:
                    self._hub.metrics.latency.observe(time.time() - arrived)
