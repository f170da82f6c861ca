"""The moves of recorded matches, cut by the analyzer that cuts them live."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from backcourt_models.move import Move
from backcourt_offline.analysis import cut_moves
from backcourt_offline.readers import iter_matches
from backcourt_offline.readers.matches import ReadOptions
from backcourt_offline.training.sweep import Progress


def read_moves(
    paths: Sequence[Path], progress: Progress, **reading: Unpack[ReadOptions]
) -> list[Move]:
    """Read one match at a time, so that only the moves stay in memory."""
    moves: list[Move] = []
    progress("reading matches", 0, len(paths))
    for done, path in enumerate(paths, 1):
        for recording in iter_matches(path, **reading):
            moves += cut_moves(recording)
        progress("reading matches", done, len(paths))
    return moves
