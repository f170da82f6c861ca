"""Keeps a report or a table from taking the place of a match's own files, or of a model."""

from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_offline.readers.eigd import is_clip
from backcourt_offline.readers.entries import json_head, json_layout
from backcourt_offline.readers.files import EVENT_READERS
from backcourt_offline.readers.lineups import LINEUP
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.sportradar import is_sportradar
from backcourt_offline.readers.table import Layout, find_header

MOMENTS = Layout("drills or marked moments", {"moment": ("start_ms", "t2_ms")}, marks=("moment",))


def check_replaceable(path: Path, beginning: bytes) -> None:
    """Raise InputError if the file holds data that Backcourt reads.

    One that has the new file's `beginning` is an earlier output, whatever else it resembles.
    """
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            kind = None if file.read(len(beginning)) == beginning else _kind(path)
    except OSError:
        return  # writing says what is wrong with the place
    if kind:
        raise InputError(f"cannot write {path}: it holds {kind}; choose another name")


def _kind(path: Path) -> str | None:
    from backcourt_models.model_file import is_model  # numba is slow to import

    if is_model(path):
        return "a model"
    if is_clip(path):
        return POSITIONS.name
    if is_sportradar(path):
        return "a scout's data"
    if json_head(path):
        layout = json_layout(path, *EVENT_READERS)
        return layout.name if layout else None
    header = find_header(path, *EVENT_READERS, POSITIONS, LINEUP, MOMENTS)
    return header.layout.name if header else None
