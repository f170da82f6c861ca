"""Every move that a server knows of, and the search for those like one of them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from backcourt_models import move_archive
from backcourt_models.arrays import Floats
from backcourt_models.errors import InputError
from backcourt_models.messages import Shot, Side, Snapshot
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move, unpack_move
from backcourt_models.sketch import move_of
from backcourt_models.sport import Sport
from backcourt_models.tactics.assignment import MoveIndex, index_of
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.api.playbook_view import Clip, clip_of
from backcourt_stream.feed.hub import Hub
from backcourt_stream.library.queries import archive_entries

ARCHIVE_FRESH_S = 600
"""The archive is read again after this long. Newer moves are taken from the feed."""
BATCH = 1024
"""Moves that are unpacked at once, which keeps a season from needing a gigabyte."""
FEED_MATCHES = 32
"""The most recently active matches, whose shots are searched even if nothing is archived."""

Key = tuple[str, int]
"""A move's match and time."""
Archive = Callable[[], Awaitable[Iterable[bytes]]]
"""Reads the archive's entries."""

log = logging.getLogger(__name__)


async def archive_in(data: Path | None) -> Iterable[bytes]:
    """The entries in the data folder of a `serve`, read when they are asked for."""
    return archive_entries(data) if data else ()


async def archive_at(records: Callable[[], Awaitable[list[Any]]]) -> Iterable[bytes]:
    """The entries of a Kafka topic."""
    return [record.value or b"" for record in await records()]


class MoveSearch:
    """The model's training moves, the archive's, and the shots on the feed."""

    def __init__(self, hub: Hub, archive: Archive) -> None:
        self._hub = hub
        self._archive = archive
        self._archived: list[PackedMove] = []
        self._read_at = -np.inf
        self._by_side: dict[Side, _Index] = {}
        self._lock = asyncio.Lock()

    async def similar(self, model: TacticModel, side: Side, key: Key, count: int) -> list[Clip]:
        """The other moves closest to one, or to the end of a play's run, by the model's distance.

        Raises InputError if there is neither at the key.
        """
        async with self._lock:
            if time.monotonic() - self._read_at > ARCHIVE_FRESH_S:
                self._archived = await asyncio.to_thread(_decoded, await self._archive())
                self._read_at = time.monotonic()
            histories = list(self._hub.state.histories.values())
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
        runs = {(run.match, run.t_ms): index for index, run in enumerate(model.runs)}
        if key not in moves and key not in runs:
            raise InputError(f"there is no {model.sport_name} move at that time of that match")
        if not moves:
            return []
        wanted = unpack_move(moves[key]) if key in moves else model.move_of("offence", runs[key])
        index = self._by_side.get(side)
        if index is None or (index.method, index.sport) != (model.method, model.sport):
            index = self._by_side[side] = _Index(model.method, model.sport, side)
        index.add(moves)
        distances = index.distances_to(wanted)
        clips: list[Clip] = []
        for place in distances.argsort(kind="stable"):
            if len(clips) == count or not np.isfinite(distances[place]):
                break
            if (found := index.keys[place]) != key and found in moves:
                gap = round(float(distances[place]), 3)
                clips.append(clip_of(unpack_move(moves[found]), model, side, gap))
        return clips


class _Index:
    """Moves, prepared for measuring distances. Each is prepared once, however many are added."""

    def __init__(self, method: str, sport: Sport, side: Side) -> None:
        self.method, self.sport, self._side = method, sport, side
        self.keys: list[Key] = []
        self._indexes: list[MoveIndex] = []

    def add(self, moves: dict[Key, PackedMove]) -> None:
        new = sorted(moves.keys() - self.keys)
        for first in range(0, len(new), BATCH):
            batch = new[first : first + BATCH]
            unpacked = [unpack_move(moves[key]) for key in batch]
            self._indexes.append(index_of(unpacked, self.sport, self._side, self.method))
            self.keys += batch

    def distances_to(self, move: Move) -> Floats:
        return np.concatenate([index.distances_to(move) for index in self._indexes])


def _decoded(entries: Iterable[bytes]) -> list[PackedMove]:
    moves = []
    for entry in entries:
        try:
            if not entry.startswith(move_archive.CORRECTION):
                moves.append(move_archive.decode_entry(entry, "an entry of the archive").move)
        except InputError as error:
            log.warning("%s, and is left out", error)
    return [move for move in moves if move is not None]
