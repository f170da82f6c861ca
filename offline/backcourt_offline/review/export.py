"""`export`: the format follows from the file's name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from backcourt_models.errors import InputError
from backcourt_models.model import TacticModel
from backcourt_offline.distinct import shot_key
from backcourt_offline.names import counted
from backcourt_offline.readers.matches import ReadOptions
from backcourt_offline.review.arrays import write_arrays
from backcourt_offline.review.played import play_all
from backcourt_offline.review.timeline import parse_offsets, rows_of, write_sportscode, write_table
from backcourt_offline.training.matches import read_moves


def export(
    paths: Sequence[Path],
    out: Path,
    model: TacticModel | None,
    offsets: Sequence[str],
    **reading: Unpack[ReadOptions],
) -> str:
    """Write the file, and say what is in it. Raises InputError, leaving any old file as it was."""
    suffix, video = out.suffix.lower(), parse_offsets(offsets)
    if suffix not in (".xml", ".csv", ".npz"):
        raise InputError(
            f"{out}: end it in .xml for Sportscode, .csv for a table or .npz for moves"
        )
    if suffix == ".npz":
        read = read_moves(paths, lambda *_: None, **reading)
        moves = list({shot_key(move): move for move in read}.values())
        write_arrays(out, moves, model)
        return counted(len(moves), "move")
    matches = play_all(paths, model, **reading)
    if len(matches) > 1 and (suffix == ".xml" or video):
        raise InputError(f"a video shows one match, and these are {len(matches)}")
    rows = [row for match in matches for row in rows_of(match, video)]
    if suffix == ".csv":
        write_table(out, rows)
        return counted(len(rows), "row")
    clips = write_sportscode(out, rows)
    early = len(rows) - clips
    return counted(clips, "clip") + f" ({early} more before the video starts)" * bool(early)
