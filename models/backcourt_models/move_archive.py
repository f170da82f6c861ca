"""A move or an attack from a live match as the archive keeps it, in Kafka or in the library."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from backcourt_models.amendments import SAME_SHOT_MS, in_force
from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.messages import ShotCorrection
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move
from backcourt_models.tactics.migration import MoveV1

MAGIC_V1 = b"Backcourt move 1\n"
MAGIC = b"Backcourt move 2\n"
"""Ends in the format's version."""
CORRECTION = b"Backcourt correction 1\n"
"""Begins a `shot_correction` message that Kafka keeps among the moves."""
FOLDER = "moves"
"""Where a data folder of version 1 keeps the archive, as a file for each entry."""
PATTERN = "*/*.move"


class ArchiveEntry(msgspec.Struct, frozen=True):
    """A shot's move with its outcome, or an attack. A later one of the same time replaces it."""

    sport: str
    move: PackedMove | None = None
    attack: AttackTracks | None = None

    def __post_init__(self) -> None:
        if self.move is None and self.attack is None:
            raise ValueError("it has neither a move nor an attack")

    @classmethod
    def of(cls, sport: str, cut: Move | AttackTracks) -> ArchiveEntry:
        return cls(sport, pack_move(cut)) if isinstance(cut, Move) else cls(sport, attack=cut)

    @property
    def content(self) -> PackedMove | AttackTracks:
        content = self.move or self.attack
        assert content is not None, "that is checked when the entry is made"
        return content

    @property
    def kind(self) -> str:
        return "move" if self.move else "attack"


def corrected_move(move: PackedMove, corrections: Sequence[ShotCorrection]) -> PackedMove | None:
    """Return a move with the outcome that an analyst gave its shot, or None if that was removed."""
    near = [each for each in corrections if abs(each.t_ms - move.t_ms) <= SAME_SHOT_MS]
    for record in (each.record for each in in_force(near) if each.record.team == move.team):
        if record.action == "remove":
            return None
        if record.outcome:
            move = replace(move, outcome=None if record.outcome == "unknown" else record.outcome)
    return move


class _EntryV1(msgspec.Struct):
    sport: str
    move: MoveV1


def encode_entry(entry: ArchiveEntry) -> bytes:
    return MAGIC + msgspec.msgpack.encode(entry)


def decode_entry(data: bytes, source: str) -> ArchiveEntry:
    """Undo `encode_entry`. Raises InputError, naming `source`, for anything else.

    An entry of version 1 is a move with its build-up, and so gives both a move and an attack.
    """
    if not data.startswith((MAGIC, MAGIC_V1)):
        raise InputError(f"{source} is not a move that this version of Backcourt archived")
    try:
        if data.startswith(MAGIC):
            return msgspec.msgpack.decode(data[len(MAGIC) :], type=ArchiveEntry)
        old = msgspec.msgpack.decode(data[len(MAGIC_V1) :], type=_EntryV1)
        return ArchiveEntry(old.sport, *old.move.migrated(old.sport))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{source} is damaged: {error}") from None
