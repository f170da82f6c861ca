"""The moves of recorded matches, cut by the analyzer that cuts them live."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from backcourt_models.model_file import is_model, load_model
from backcourt_models.move import Move
from backcourt_models.move_codec import unpack_move
from backcourt_offline.analysis import cut_moves
from backcourt_offline.moves_archive import is_archive, read_archive
from backcourt_offline.readers import iter_matches
from backcourt_offline.readers.matches import ReadOptions
from backcourt_offline.training.sweep import Progress

if TYPE_CHECKING:
    from backcourt_stream.topics import KafkaSettings


def read_moves(
    paths: Sequence[Path],
    progress: Progress,
    *,
    kafka: "KafkaSettings | None" = None,
    **reading: Unpack[ReadOptions],
) -> list[Move]:
    """Read matches, move archives and the moves in model files. Only moves stay in memory."""
    moves: list[Move] = []
    progress("reading matches", 0, len(paths))
    for done, path in enumerate(paths, 1):
        if is_archive(path):
            moves += read_archive(path, sport=reading.get("sport", "handball"), kafka=kafka)
        elif is_model(path):
            moves += map(unpack_move, load_model(path).moves)
        else:
            moves += (move for match in iter_matches(path, **reading) for move in cut_moves(match))
        progress("reading matches", done, len(paths))
    return moves
