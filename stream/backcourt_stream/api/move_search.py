"""Every move that a server knows of, and the search for those like one of them."""

import asyncio

import msgspec
import numpy as np
from anyio import to_process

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
from backcourt_stream.library.library import Library
from backcourt_stream.library.likeness import move_shape
from backcourt_stream.library.moves import move_at, moves_like

BATCH = 1024
"""Moves that are unpacked at once, which keeps a season from needing a gigabyte."""
FEED_MATCHES = 32
"""The most recently active matches, whose shots are searched even if nothing is archived."""

Key = tuple[str, int]
"""A move's match and time."""


class MoveSearch:
    """Measures the model's training moves, the shots on the feed, and the library's likeliest."""

    def __init__(self, hub: Hub, library: Library | None) -> None:
        self._hub, self._library = hub, library
        self._by_side: dict[Side, _Index] = {}
        self._lock = asyncio.Lock()

    async def similar(self, model: TacticModel, side: Side, key: Key, count: int) -> list[Clip]:
        """The other moves closest to one, or to the end of a play's run, by the model's distance.

        Raises InputError if there is neither at the key.
        """
        async with self._lock:
            histories = list(self._hub.state.histories.values())
            recent = histories[-FEED_MATCHES:]
            recent += [each for each in histories[:-FEED_MATCHES] if each.match == key[0]]
            snapshots = [history.snapshot().json for history in recent]
            moves = await asyncio.to_thread(_moves_at_hand, model, snapshots)
            wanted = moves.get(key) or _end_of_run(model, key)
            if self._library:
                wanted = wanted or await to_process.run_sync(move_at, self._library, *key)
            if wanted is None or len(wanted.attackers) != model.sport.players:
                raise InputError(f"there is no {model.sport_name} move at that time of that match")
            if self._library:
                asked = self._library, move_shape(wanted, side), side, model.sport
                alike = await to_process.run_sync(
                    moves_like, *asked, [each.match for each in recent]
                )
                moves |= {(move.match, move.t_ms): move for move in alike}
            moves.pop(key, None)
            return await asyncio.to_thread(self._closest, model, side, wanted, moves, count)

    def _closest(
        self,
        model: TacticModel,
        side: Side,
        wanted: PackedMove,
        moves: dict[Key, PackedMove],
        count: int,
    ) -> list[Clip]:
        if not moves:
            return []
        index = self._by_side.get(side)
        if index is None or (index.method, index.sport) != (model.method, model.sport):
            index = self._by_side[side] = _Index(model.method, model.sport, side)
        index.add(moves)
        distances = index.distances_to(unpack_move(wanted))
        clips: list[Clip] = []
        for place in distances.argsort(kind="stable"):
            if len(clips) == count or not np.isfinite(distances[place]):
                break
            if found := moves.get(index.keys[place]):
                gap = round(float(distances[place]), 3)
                clips.append(clip_of(unpack_move(found), model, side, gap))
        return clips


def _moves_at_hand(model: TacticModel, snapshots: list[str]) -> dict[Key, PackedMove]:
    moves = {(move.match, move.t_ms): move for move in model.moves}
    for snapshot in snapshots:
        for shot in msgspec.json.decode(snapshot, type=Snapshot).messages:
            if isinstance(shot, Shot) and shot.move and (shot.match, shot.t_ms) not in moves:
                moves[shot.match, shot.t_ms] = pack_move(move_of(shot, shot.move))
    return {key: move for key, move in moves.items() if len(move.attackers) == model.sport.players}


def _end_of_run(model: TacticModel, key: Key) -> PackedMove | None:
    runs = (index for index, run in enumerate(model.runs) if (run.match, run.t_ms) == key)
    return next((pack_move(model.move_of("offence", index)) for index in runs), None)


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
