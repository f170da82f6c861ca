"""A move as it is stored: places as little-endian int16 decimetres, in a msgspec struct."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from backcourt_models.arrays import Floats
from backcourt_models.messages import Situation
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.records import Outcome

Decimetres = NDArray[np.int16]

PER_METRE = 10
ABSENT = -(2**15)
"""Stands for NaN."""
FARTHEST_DM = 16_000
"""Far off any court, yet the squared distance between two such places still fits in an int32."""

PLACE_BYTES = 4
_TRACK_BYTES = MOVE_FRAMES * PLACE_BYTES
_EVERY_GRID_VALUE = np.arange(2**16).astype(np.int16)
_METRES = np.where(_EVERY_GRID_VALUE == ABSENT, np.nan, _EVERY_GRID_VALUE / PER_METRE).astype("f4")
"""By a stored number's bits. Loading a model would spend much of its time working them out."""


def decimetres(places: Floats) -> Decimetres:
    """Put places on the moves' 0.1 m grid, with ABSENT for NaN."""
    grid = np.rint(places * PER_METRE).clip(-FARTHEST_DM, FARTHEST_DM)
    return np.where(np.isnan(grid), ABSENT, grid).astype("<i2")


def metres(stored: bytes, shape: tuple[int, int] = (MOVE_FRAMES, 2)) -> Floats:
    """Read stored decimetres as arrays of a shape, with NaN for ABSENT."""
    return _METRES.take(np.frombuffer(stored, "<u2")).reshape(-1, *shape)


class PackedMove(Struct, frozen=True):
    """Every field of a Move, in half the space. msgspec refuses one whose parts do not fit."""

    match: str
    t_ms: int
    team: str
    opponent: str | None
    attack: bytes
    defence: bytes
    ball: bytes
    holder: bytes
    shooter: int
    attackers: tuple[str | None, ...]
    situation: Situation
    formation: str | None
    outcome: Outcome | None
    simulated: bool

    def __post_init__(self) -> None:
        team = len(self.attackers) * _TRACK_BYTES
        sizes = len(self.attack), len(self.defence), len(self.ball), len(self.holder)
        if sizes != (team, team, _TRACK_BYTES, MOVE_FRAMES):
            raise ValueError(f"a move's tracks are not {MOVE_FRAMES} frames for each slot")
        if not 0 <= self.shooter < len(self.attackers):
            raise ValueError("a move's shooter has no slot")

    @property
    def finisher(self) -> str | None:
        """The player who shot."""
        return self.attackers[self.shooter]


def pack_move(move: Move) -> PackedMove:
    """Make a move ready to store. Nothing is lost, since its places are on the grid already."""
    return PackedMove(
        match=move.match,
        t_ms=int(move.t_ms),
        team=move.team,
        opponent=move.opponent,
        attack=decimetres(move.attack).tobytes(),
        defence=decimetres(move.defence).tobytes(),
        ball=decimetres(move.ball).tobytes(),
        holder=move.holder.astype(np.int8).tobytes(),
        shooter=int(move.shooter),
        attackers=move.attackers,
        situation=move.situation,
        formation=move.formation,
        outcome=move.outcome,
        simulated=move.simulated,
    )


def unpack_move(packed: PackedMove) -> Move:
    """Undo `pack_move`."""
    return Move(
        match=packed.match,
        t_ms=packed.t_ms,
        team=packed.team,
        opponent=packed.opponent,
        attack=metres(packed.attack),
        defence=metres(packed.defence),
        ball=metres(packed.ball)[0],
        holder=np.frombuffer(packed.holder, np.int8),
        shooter=packed.shooter,
        attackers=packed.attackers,
        situation=packed.situation,
        formation=packed.formation,
        outcome=packed.outcome,
        simulated=packed.simulated,
    )
