"""Keeps a report or a table from taking the place of a match's own files, or of a model."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_models.files import write_whole
from backcourt_offline.readers.eigd import is_clip
from backcourt_offline.readers.entries import json_head, json_layout
from backcourt_offline.readers.files import EVENT_READERS
from backcourt_offline.readers.lineups import LINEUP
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.sportradar import is_sportradar
from backcourt_offline.readers.table import Layout, find_header

MOMENTS = Layout("drills or marked moments", {"moment": ("start_ms", "t2_ms")}, marks=("moment",))


def check_outputs(sources: Iterable[Path | None], *outputs: Path | None) -> None:
    """Raise InputError if an output would replace a file that is read, or another output."""
    read, written = {source.resolve() for source in sources if source}, set()
    for output in filter(None, outputs):
        if output.resolve() in read:
            raise InputError(f"cannot write {output}: it is one of the files that were read")
        if output.resolve() in written:
            raise InputError(f"cannot write {output}: it is named for two outputs")
        written.add(output.resolve())


def write_output(path: Path, content: bytes) -> None:
    """Write a file whole. Raises InputError if that fails, or if it holds data that we read.

    A file with the same first line is an earlier output, whatever else it resembles.
    """
    first_line, kind = content.partition(b"\n")[0], None
    with suppress(OSError):  # writing says what is wrong with the place
        if path.is_file():
            with path.open("rb") as file:
                kind = None if file.read(len(first_line)) == first_line else _kind(path)
    if kind:
        raise InputError(f"cannot write {path}: it holds {kind}; choose another name")
    write_whole(path, content)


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
