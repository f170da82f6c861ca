"""Reads the file or folder that `ingest` follows, and finds its events and line-ups."""

import logging
import os
import re
import time
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.clock import JUMP_MS
from backcourt_stream.sources.files import find_matches
from backcourt_stream.sources.ingest.tail import Tail
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.restarts import falls
from backcourt_stream.sources.tables.content import UTF8

LOOK_S = 0.5
"""How often a folder is searched for new files."""
BREAK_S = 60.0
"""A file that was finished this long before another was not just copied along with it."""
ROTATED = r"{name}[._-](\d[\d._T-]*|old|bak)|{stem}\.\d+{suffix}"
"""What a file is called once it is rotated: derby.csv.1, derby.csv-20250830, derby.1.csv."""

log = logging.getLogger(__name__)


class PositionFiles:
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
        self.caught_up = False
        self.path = os.path.abspath(path)  # noqa: PTH100  a link keeps its own name
        self.written_s = 0.0
        """When the file that gave the latest rows was written, in Unix time."""
        self.rotated: list[Path] = []
        """The files that were followed under this one's name before."""
        self._path, self._options, self._chosen = path, options, match is not None
        self._encoding = options.get("encoding", UTF8)
        self._tails: dict[Path, Tail] = {}
        self._waiting: dict[Path, pl.DataFrame] = {}
        self._leader: Path | None = None
        self._looked_s = -LOOK_S

    def close(self) -> None:
        for tail in self._tails.values():
            tail.close()

    def include_rotated(self, since_s: float) -> None:
        """Also read what was rotated out of the way, having been written to since a Unix time."""
        parts = {key: re.escape(getattr(self._path, key)) for key in ("name", "stem", "suffix")}
        with suppress(FileNotFoundError):
            self.rotated = [
                path
                for path in sorted(self._path.parent.iterdir())
                if re.fullmatch(ROTATED.format(**parts), path.name)
                and path.is_file()
                and path.stat().st_mtime >= since_s
            ]
        self._tails |= {path: Tail(path, self._options) for path in self.rotated}

    def read(self, *, final: bool = False) -> pl.DataFrame | None:
        """Return the next sightings, or None for no news. Several files are read in turn."""
        if final or time.monotonic() - self._looked_s >= LOOK_S:
            self._look()
        for path, tail in self._tails.items():
            while path not in self._waiting and (rows := tail.read(final=final)) is not None:
                if len(rows) and len(rows := self._own(path, rows)):
                    self._waiting[path] = rows
        if not self._waiting:
            self.caught_up = self._leader is not None
            for path in self._tails.keys() & self.rotated:  # The next rotation would repeat them.
                self._tails.pop(path).close()
            return None
        self._leader = self._leader if self._leader in self._waiting else self._earliest()
        self.written_s = self._tails[self._leader].written_s
        return self._waiting.pop(self._leader)

    def restarts(self) -> int:
        """Return how often the clock restarts in the backlog, or 0 once that has been read."""
        return 0 if self.caught_up else self._restarts

    @cached_property
    def _restarts(self) -> int:
        with closing(PositionFiles(self._path, self.name, self.match, self._options)) as again:
            again._tails = {path: Tail(path, self._options) for path in self.rotated}
            times = [pl.Series([], dtype=pl.Int64)]
            while (rows := again.read()) is not None:
                times.append(rows["t_ms"])
        return len(list(falls(pl.concat(times).to_numpy())))

    def _earliest(self) -> Path:
        """Return the file to read next: the one that begins first or, across a restart, by name."""
        first_ms = {path: rows["t_ms"][0] for path, rows in self._waiting.items()}
        earliest = min(first_ms, key=first_ms.__getitem__)
        return min(
            path
            for path, t_ms in first_ms.items()
            if t_ms <= first_ms[earliest] + JUMP_MS
            or self._tails[path].written_s < self._tails[earliest].written_s - BREAK_S
        )

    def _look(self) -> None:
        self._looked_s = time.monotonic()
        paths = [self._path] if self._path.exists() else []
        if self._path.is_dir():
            paths = []
            with suppress(FileNotFoundError):  # a writer's temporary file, gone again
                paths = self._search()
        for path in paths:
            if path not in self._tails:
                self._tails[path] = Tail(path, self._options)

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
        self.match = self.match or rows["match"].drop_nulls().item(0)
        own = (rows["match"] == self.match).fill_null(True)  # A line of JSON may leave it out.
        if not (self._chosen or own.all()):
            other = rows.filter(~own)["match"][0]
            raise InputError(
                f"{path}: it holds matches {self.match!r} and {other!r}: choose with --match"
            )
        if not own.any():
            self.fault = InputError(f"{path}: no row so far is of match {self.match!r}")
        return rows.filter(own).drop("match")
