"""The tactic model: training moves, the tactics found among them, and recognition."""

import hashlib
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from backcourt_models.arrays import Ints
from backcourt_models.catalogue import Assignment, Catalogue, exclusion
from backcourt_models.distance import PaperIndex
from backcourt_models.errors import ModelError
from backcourt_models.messages import Flank, Neighbour, Side
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, unpack_move
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import SPORTS, Sport

SIDES: tuple[Side, ...] = ("offence", "defence")

NEAREST = 3
"""Training moves named in a verdict: as many as an analyst can watch during a stoppage."""

HASH_DIGITS = 16
"""Every recognition carries the hash, and 64 bits tell any club's models apart."""


class Verdict(msgspec.Struct, frozen=True):
    """The tactic behind one side of a move or, with `tactic` None, the reason for noise."""

    tactic: str | None
    name: str | None
    flank: Flank | None
    confidence: float
    reason: str | None
    nearest: tuple[Neighbour, ...]
    """Training moves, closest first."""


class _Lookup(NamedTuple):
    moves: PaperIndex
    labels: Ints


class TacticModel(msgspec.Struct, frozen=True, dict=True):
    """An immutable model, known by its hash. Threads may share it."""

    sport_name: str
    method: str
    moves: tuple[PackedMove, ...]
    """The training moves, whole. `unpack_move` opens one."""
    offence: Catalogue
    defence: Catalogue

    def __post_init__(self) -> None:
        if self.sport_name not in SPORTS:
            raise ValueError(f"unknown sport {self.sport_name!r}")
        if any(len(move.attackers) != self.sport.players for move in self.moves):
            raise ValueError(f"a move is not {self.sport_name}")
        for side in (self.offence, self.defence):
            used = (*side.moves, *(tactic.representative for tactic in side.tactics))
            if not 0 <= min(used) <= max(used) < len(self.moves):
                raise ValueError("a training move is missing")

    def __repr__(self) -> str:
        return f"<TacticModel {self.hash}: {self.sport_name}, {len(self.moves)} moves>"

    @property
    def sport(self) -> Sport:
        return SPORTS[self.sport_name]

    @cached_property
    def hash(self) -> str:
        """The start of the content's SHA-256."""
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()[:HASH_DIGITS]

    @cached_property
    def simulated(self) -> bool:
        """Whether any training move was simulated."""
        return any(move.simulated for move in self.moves)

    def catalogue(self, side: Side) -> Catalogue:
        """The tactics of one side."""
        return self.offence if side == "offence" else self.defence

    def recognise(self, move: Move, side: Side) -> Verdict:
        """Name the tactic of one side of a move. Raises ModelError for a move of another sport."""
        if len(move.attack) != self.sport.players:
            raise ModelError(f"the model is for {self.sport_name}, and this match is not")
        catalogue, lookup = self.catalogue(side), self._lookups[side]
        distances = lookup.moves.distances_to(move)
        if reason := exclusion(move, self.sport, side):
            label, confidence, reason = Assignment(NOISE, reason=reason)
        else:
            label, confidence, reason = catalogue.rule.assign(distances, lookup.labels)

        last = min(NEAREST, len(distances)) - 1
        close = np.flatnonzero(distances <= np.partition(distances, last)[last])
        nearest = tuple(
            self._neighbour(catalogue.moves[index], float(distances[index]))
            for index in close[distances[close].argsort(kind="stable")[:NEAREST]]
            if np.isfinite(distances[index])
        )
        if label == NOISE:
            return Verdict(None, None, None, confidence, reason, nearest)
        tactic = catalogue.tactics[label]
        return Verdict(tactic.id, tactic.name, None, confidence, None, nearest)

    def warm_up(self) -> None:
        """Lay the moves out and load the kernels now, so that the first shot does not wait."""
        for side in SIDES:
            self.recognise(unpack_move(self.moves[self.catalogue(side).moves[0]]), side)

    def _neighbour(self, index: int, distance: float) -> Neighbour:
        move = self.moves[index]
        return Neighbour(move.match, move.t_ms, round(distance, 3))

    @cached_property
    def _lookups(self) -> dict[Side, _Lookup]:
        moves = [unpack_move(move) for move in self.moves]
        lookups = {}
        for side in SIDES:
            catalogue = self.catalogue(side)
            index = catalogue.distance.index([moves[i] for i in catalogue.moves], self.sport, side)
            lookups[side] = _Lookup(index, np.array(catalogue.labels, np.int64))
        return lookups
