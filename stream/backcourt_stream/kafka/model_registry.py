"""Stores models in a Kafka topic, where every worker can find them by their hash.

Partition 1 holds pieces of model files, each once, so a renamed tactic costs little. Partition 0
has a listing of each model that was published. The last one listed is the active one.
"""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import msgspec
from aiokafka import TopicPartition

from backcourt_models.errors import ModelError, RecordError
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import decode_model, encode_model
from backcourt_models.tactics.naming import Edits, edits_between, with_edits
from backcourt_stream.kafka.connection import Cluster
from backcourt_stream.kafka.topics import VERSION_HEADER
from backcourt_stream.library.models import pieces_of
from backcourt_stream.runtime.model_watch import warmed_up
from backcourt_stream.runtime.wire import UNREADABLE

LISTINGS, PIECES = 0, 1
KEPT_MODELS = 2
"""How many stay in memory: the active one, and the one before, which a checkpoint may name."""

log = logging.getLogger(__name__)


class _Listing(msgspec.Struct):
    hash: str
    from_file: bool
    pieces: list[tuple[str, int]]
    """The SHA-256 and the offset of each."""
    file_hash: str | None = None
    """The hash of the file's own model, if edits have been applied to it."""
    edits: Edits = {}
    """All that people have edited on the pages so far, in any model."""


class ModelTopic:
    """Publishes models, and fetches them."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._topic = cluster.topics.models
        self._models: dict[str, TacticModel] = {}
        self._fetching = asyncio.Lock()

    async def active(self) -> TacticModel | None:
        listings = await self._listings()
        return await self.get(listings[-1].hash) if listings else None

    async def activations(self) -> AsyncIterator[str]:
        """Yield the active model's hash, and then each later one's."""
        async with self._cluster.consumer() as consumer:
            source = TopicPartition(self._topic, LISTINGS)
            consumer.assign([source])
            while True:
                batch = await consumer.getmany(timeout_ms=60_000)
                if listings := _read_listings(batch.get(source, [])):
                    yield listings[-1].hash

    async def get(self, hash: str) -> TacticModel:
        """Return a model, ready to recognise. Raises ModelError if it is missing or damaged."""
        async with self._fetching:
            return self._keep(self._models.get(hash) or await self._fetch(hash))

    async def has_file(self, model: TacticModel) -> bool:
        """Say whether a model has been published from a worker's file before."""
        listings = await self._listings()
        return any(
            each.from_file and model.hash == (each.file_hash or each.hash) for each in listings
        )

    async def publish(self, model: TacticModel, *, from_file: bool = False) -> None:
        """Make a model the active one. A file's is given the edits that were made on the pages."""
        listings = await self._listings()
        edits, file_hash = dict(listings[-1].edits) if listings else {}, None
        if from_file:
            file_hash, model = model.hash, with_edits(model, edits)
        elif listings:
            with suppress(ModelError):  # then there is nothing that it could be an edit of
                before = await self.get(listings[-1].hash)
                for key, (old, new) in edits_between(before, model).items():
                    edits[key] = edits[key][0] if key in edits else old, new
        data, hash = await asyncio.to_thread(lambda: (encode_model(model), model.hash))
        if from_file and listings and listings[-1].hash == hash:
            self._keep(model)
            return
        offsets = dict(piece for listing in listings for piece in listing.pieces)
        listing = _Listing(hash, from_file, [], file_hash, edits)
        for piece in await asyncio.to_thread(lambda: list(pieces_of(data))):
            digest = hashlib.sha256(piece).hexdigest()
            if digest not in offsets:
                _, offsets[digest] = await self._cluster.store(self._topic, None, piece, PIECES)
            listing.pieces.append((digest, offsets[digest]))
        self._keep(model)
        await self._cluster.store(self._topic, None, msgspec.json.encode(listing), LISTINGS)

    def _keep(self, model: TacticModel) -> TacticModel:
        self._models.pop(model.hash, None)
        self._models[model.hash] = model
        if len(self._models) > KEPT_MODELS:
            del self._models[next(iter(self._models))]
        return model

    async def _fetch(self, hash: str) -> TacticModel:
        name = f"the model {hash} in {self._topic}"
        listing = {each.hash: each for each in await self._listings()}.get(hash)
        if listing is None:
            raise ModelError(f"{name} is missing")
        try:
            addresses = [(PIECES, offset) for _, offset in listing.pieces]
            data = await self._cluster.read_pieces(self._topic, addresses)
        except RecordError as error:
            raise ModelError(f"{name} is not whole: {error}") from None
        return await asyncio.to_thread(lambda: warmed_up(decode_model(data, name)))

    async def _listings(self) -> list[_Listing]:
        return _read_listings(await self._cluster.read_all(self._topic, LISTINGS))


def _read_listings(records: list[Any]) -> list[_Listing]:
    listings = []
    for record in records:
        try:
            if VERSION_HEADER in record.headers:
                listings.append(msgspec.json.decode(record.value or b"", type=_Listing))
        except UNREADABLE as error:
            log.warning("record %d of %s lists no model: %s", record.offset, record.topic, error)
    return listings
