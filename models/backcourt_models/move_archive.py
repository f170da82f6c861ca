"""A move from a live match as the archive keeps it, in a Kafka record or in a file."""

import hashlib
from pathlib import Path

import msgspec

from backcourt_models.errors import InputError
from backcourt_models.move_codec import PackedMove

MAGIC = b"Backcourt move 1\n"
"""Ends in the format's version."""
FOLDER = "moves"
"""The archive's place in the data folder of a `serve`."""
PATTERN = "*/*.move"


class ArchivedMove(msgspec.Struct, frozen=True):
    """A move with its outcome. A later one of the same match and time replaces it."""

    sport: str
    move: PackedMove

    @property
    def path(self) -> Path:
        """Its file within FOLDER. A match's id may be any text, so it is hashed."""
        match = hashlib.sha256(self.move.match.encode()).hexdigest()[:16]
        return Path(match, f"{self.move.t_ms}.move")


def encode_move(archived: ArchivedMove) -> bytes:
    return MAGIC + msgspec.msgpack.encode(archived)


def decode_move(data: bytes, source: str) -> ArchivedMove:
    """Undo `encode_move`. Raises InputError, naming `source`, for anything else."""
    if not data.startswith(MAGIC):
        raise InputError(f"{source} is not a move that this version of Backcourt archived")
    try:
        return msgspec.msgpack.decode(data[len(MAGIC) :], type=ArchivedMove)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{source} is damaged: {error}") from None
