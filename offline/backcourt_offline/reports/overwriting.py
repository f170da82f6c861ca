"""Keeps a report or a table from taking the place of a match's own files, or of a model."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_models.files import write_whole
from backcourt_stream.sources.events.lineups import LINEUP
from backcourt_stream.sources.events.sportradar import is_sportradar
from backcourt_stream.sources.files import EVENT_READERS
from backcourt_stream.sources.positions.eigd import is_clip
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables.entries import json_head, json_layout
from backcourt_stream.sources.tables.table import Layout, find_header

OTHER_DATA = (
    Layout("drills or marked moments", {"any": ("start_ms", "t2_ms")}, required=("any",)),
    Layout("passes or results", {"any": ("OriginPlayerID", "OwnScore")}, required=("any",)),
)


def check_outputs(sources: Iterable[Path | None], *outputs: Path | None) -> None:
    """Raise InputError if an output has no folder, or would replace a source or another output."""
    read, written = set(map(_identity, filter(None, sources))), set()
    for output in filter(None, outputs):
        if not output.parent.is_dir():
            raise InputError(f"cannot write {output}: there is no folder {output.parent}")
        if _identity(output) in read:
            raise InputError(f"cannot write {output}: it is one of the files that were read")
        if _identity(output) in written:
            raise InputError(f"cannot write {output}: it is named for two outputs")
        written.add(_identity(output))


def write_output(path: Path, content: bytes) -> None:
    """Write a file whole. Raises InputError if that fails, or if it holds data that we read.

    A file with the same first line, or with its first columns, is an earlier output, whatever
    else it resembles.
    """
    columns, kind = content.partition(b"\n")[0].rstrip() + b",", None
    with suppress(OSError):  # writing says what is wrong with the place
        if path.is_file():
            with path.open("rb") as file:
                old_columns = file.readline(len(columns)).rstrip() + b","
            kind = None if columns.startswith(old_columns) else _kind(path)
    if kind:
        raise InputError(f"cannot write {path}: it holds {kind}; choose another name")
    write_whole(path, content)


def _identity(path: Path) -> Hashable:
    """Where the file system ignores letter case, one file has many names."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


def _kind(path: Path) -> str | None:
    from backcourt_models.tactics.model_file import is_model  # numba is slow to import

    if is_model(path):
        return "a model"
    if is_clip(path):
        return POSITIONS.name
    if is_sportradar(path):
        return "a scout's data"
    if json_head(path):
        layout = json_layout(path, *EVENT_READERS)
        return layout.name if layout else None
    header = find_header(path, *EVENT_READERS, POSITIONS, LINEUP, *OTHER_DATA)
    return header.layout.name if header else None
