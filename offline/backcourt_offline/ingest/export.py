"""What `ingest` is pointed at: a file or a folder, with its positions, events and line-ups."""

import logging
import time
from contextlib import suppress
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_offline.ingest.tail import Tail
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.content import UTF8
from backcourt_offline.readers.court import METRES
from backcourt_offline.readers.files import find_matches

LOOK_S = 0.5
"""How often a folder is searched for new files."""

log = logging.getLogger(__name__)


class Export:
    """The growing positions of one match, in metres with x along the court."""

    def __init__(self, path: Path, name: str, match: str | None, options: ReadOptions) -> None:
        self.match = match
        """The id that was asked for, else the `match` column's once a row has been read."""
        self.name = name
        """What messages call it."""
        self.events = options.get("events")
        self.lineup = options.get("lineup")
        self.fault: InputError | None = None
        """Why there may be no rows. It may pass, since the files are still being written."""
        self._path, self._options, self._chosen = path, options, match is not None
        self._encoding = options.get("encoding", UTF8)
        self._tails: dict[Path, Tail] = {}
        self._waiting: dict[Path, pl.DataFrame] = {}
        self._looked_s = -LOOK_S

    def close(self) -> None:
        for tail in self._tails.values():
            tail.close()

    def read(self, *, final: bool = False) -> pl.DataFrame | None:
        """Return the next sightings, or None for no news. Of several files, the earliest leads."""
        if final or time.monotonic() - self._looked_s >= LOOK_S:
            self._look()
        for path, tail in self._tails.items():
            while path not in self._waiting and (rows := tail.read(final=final)) is not None:
                if len(rows) and len(rows := self._own(path, rows)):
                    self._waiting[path] = rows
        if not self._waiting:
            return None
        rows = self._waiting.pop(min(self._waiting, key=lambda p: self._waiting[p]["t_ms"][0]))
        if self._options.get("swap_axes"):
            rows = rows.rename({"x": "y", "y": "x"})
        return rows.with_columns(pl.col("x", "y") * METRES[self._options.get("units", "m")])

    def _look(self) -> None:
        self._looked_s = time.monotonic()
        paths = [self._path] if self._path.exists() else []
        if self._path.is_dir():
            paths = []
            with suppress(FileNotFoundError):  # a writer's temporary file, gone again
                paths = self._search()
        for path in paths:
            if path not in self._tails:
                self._tails[path] = Tail(path, self._encoding)

    def _search(self) -> list[Path]:
        try:
            files, *_ = find_matches(self._path, self._encoding)
        except InputError as error:
            self.fault = error
            return []
        if files.path != self._path:
            raise InputError(f"{self._path}: a folder of matches; follow one, such as {files.path}")
        self.fault = None
        self.events = self._one("events", self.events, files.events)
        self.lineup = self._one("lineup", self.lineup, files.lineups)
        return [header.path for header in files.positions]

    def _one(self, option: str, known: Path | None, found: list[Path]) -> Path | None:
        """Keep to the file in use: a second one may be the copy that is about to replace it."""
        if known and (self._options.get(option) or known.exists()):
            return known
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            log.warning("%s: choose between %s with --%s", self._path, names, option)
        return found[0] if len(found) == 1 else known

    def _own(self, path: Path, rows: pl.DataFrame) -> pl.DataFrame:
        if "match" not in rows.columns:
            return rows
        self.match = self.match or rows["match"][0]
        own = rows["match"] == self.match
        if not (self._chosen or own.all()):
            other = rows.filter(~own)["match"][0]
            raise InputError(
                f"{path}: it holds matches {self.match!r} and {other!r}: choose with --match"
            )
        if not own.any():
            self.fault = InputError(f"{path}: no row so far is of match {self.match!r}")
        return rows.filter(own).drop("match")
