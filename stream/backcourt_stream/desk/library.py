"""Every move that a server knows of, and the search for those like one of them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from backcourt_models import move_archive
from backcourt_models.arrays import Floats
from backcourt_models.catalogue import Distance
from backcourt_models.distance import PaperDistance
from backcourt_models.errors import InputError
from backcourt_models.messages import Shot, Side, Snapshot
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move, unpack_move
from backcourt_models.recognisers import BATCH
from backcourt_models.shape import gaps, traces_of
from backcourt_models.sketch import move_of
from backcourt_models.sport import Sport
from backcourt_stream.desk.book import Clip, clip_of
from backcourt_stream.feed.hub import Hub

ARCHIVE_FRESH_S = 600
"""How long one reading of the archive serves. The feed has the moves that came since."""
FEED_MATCHES = 32
"""The most recently active matches, whose shots are searched even if nothing is archived."""

Key = tuple[str, int]
"""A move's match and time."""
Archive = Callable[[], Awaitable[Iterable[bytes]]]
"""Reads the archive's entries."""
Measure = Callable[[Move], Floats]

log = logging.getLogger(__name__)


async def archive_in(data: Path | None) -> Iterable[bytes]:
    """The entries in the data folder of a `serve`, read when they are asked for."""
    files = (data / move_archive.FOLDER).glob(move_archive.PATTERN) if data else ()
    return (file.read_bytes() for file in files)


async def archive_at(records: Callable[[], Awaitable[list[Any]]]) -> Iterable[bytes]:
    """The entries of a Kafka topic."""
    return [record.value or b"" for record in await records()]


class Library:
    """The model's training moves, the archive's, and the shots on the feed."""

    def __init__(self, hub: Hub, archive: Archive) -> None:
        self._hub = hub
        self._archive = archive
        self._archived: list[PackedMove] = []
        self._read_at = -np.inf
        self._shelves: dict[Side, _Shelf] = {}
        self._turn = asyncio.Lock()

    async def similar(self, model: TacticModel, side: Side, key: Key, count: int) -> list[Clip]:
        """The other moves closest to one, by the model's distance. Raises InputError if unknown."""
        async with self._turn:
            if time.monotonic() - self._read_at > ARCHIVE_FRESH_S:
                self._archived = await asyncio.to_thread(_decoded, await self._archive())
                self._read_at = time.monotonic()
            histories = list(self._hub.memory.histories.values())
            recent = histories[-FEED_MATCHES:]
            recent += [each for each in histories[:-FEED_MATCHES] if each.match == key[0]]
            snapshots = [history.snapshot().json for history in recent]
            return await asyncio.to_thread(self._search, model, side, key, count, snapshots)

    def _search(
        self, model: TacticModel, side: Side, key: Key, count: int, snapshots: list[str]
    ) -> list[Clip]:
        moves = {(move.match, move.t_ms): move for move in (*self._archived, *model.moves)}
        for snapshot in snapshots:
            for shot in msgspec.json.decode(snapshot, type=Snapshot).messages:
                if isinstance(shot, Shot) and shot.move and (shot.match, shot.t_ms) not in moves:
                    moves[shot.match, shot.t_ms] = pack_move(move_of(shot, shot.move))
        moves = {
            at: move for at, move in moves.items() if len(move.attackers) == model.sport.players
        }
        if key not in moves:
            raise InputError(f"there is no {model.sport_name} move at that time of that match")
        distance, shelf = model.catalogue(side).distance, self._shelves.get(side)
        if shelf is None or (shelf.distance, shelf.sport) != (distance, model.sport):
            shelf = self._shelves[side] = _Shelf(distance, model.sport, side)
        shelf.stock(moves)
        distances = shelf.distances_to(unpack_move(moves[key]))
        clips: list[Clip] = []
        for place in distances.argsort(kind="stable"):
            if len(clips) == count or not np.isfinite(distances[place]):
                break
            if (found := shelf.keys[place]) != key and found in moves:
                gap = round(float(distances[place]), 3)
                clips.append(clip_of(unpack_move(moves[found]), model, side, gap))
        return clips


class _Shelf:
    """Moves laid out for measuring. Each is laid out once, however the library grows."""

    def __init__(self, distance: Distance, sport: Sport, side: Side) -> None:
        self.distance, self.sport, self._side = distance, sport, side
        self.keys: list[Key] = []
        self._measures: list[Measure] = []

    def stock(self, moves: dict[Key, PackedMove]) -> None:
        new = sorted(moves.keys() - self.keys)
        for first in range(0, len(new), BATCH):
            batch = new[first : first + BATCH]
            self._measures.append(self._laid_out([unpack_move(moves[key]) for key in batch]))
            self.keys += batch

    def distances_to(self, move: Move) -> Floats:
        return np.concatenate([measure(move) for measure in self._measures])

    def _laid_out(self, moves: list[Move]) -> Measure:
        distance = self.distance
        if isinstance(distance, PaperDistance):
            return distance.index(moves, self.sport, self._side).distances_to
        traces = partial(traces_of, sport=self.sport, side=self._side)
        views = distance.plain_views(traces(moves))
        return lambda move: gaps(distance.views(traces([move])), views).ravel()


def _decoded(entries: Iterable[bytes]) -> list[PackedMove]:
    moves = []
    for entry in entries:
        try:
            moves.append(move_archive.decode_move(entry, "an entry of the archive").move)
        except InputError as error:
            log.warning("%s, and is left out", error)
    return moves
