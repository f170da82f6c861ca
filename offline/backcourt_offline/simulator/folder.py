"""Writes the folder of a simulated match or session."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.files import write_whole

POSITIONS_FILE = "positions.csv"


def write_folder(folder: Path, files: Mapping[str, bytes], *, truth: str) -> None:
    """Write the files, in place of an earlier simulation's, which is known by its `truth` file.

    Raises InputError rather than replace a file that is not simulated.
    """
    if not (folder / truth).exists():
        for path in (folder / name for name in files):
            if path.exists():
                raise InputError(f"cannot write {path}: it is there already, and is not simulated")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / POSITIONS_FILE).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from None
    # Interrupted at any point, the folder is known as simulated and is not read as a match.
    for name in sorted(files, key=lambda name: (name != truth, name == POSITIONS_FILE)):
        write_whole(folder / name, files[name])


def as_csv(table: pl.DataFrame, **settings: Any) -> bytes:
    """A table as the content of a CSV file."""
    content = io.BytesIO()
    table.write_csv(content, **settings)
    return content.getvalue()


def as_json(value: object) -> bytes:
    """A value as the content of a JSON file that people can read."""
    return msgspec.json.format(msgspec.json.encode(value), indent=1)
