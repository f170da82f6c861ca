"""Keeps every record of a followed match, and how many of them have arrived.

A record is written here before it is sent, so neither a crash nor an outage loses one. SQLite's
exclusive lock keeps a second `ingest` out, on every operating system.
"""

import logging
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from backcourt_models.errors import InputError, RecordError
from backcourt_models.records import Frames, MatchEnd, MatchStart, Record, ScoutEvent
from backcourt_stream.runtime import wire
from backcourt_stream.sources.clock import NEVER
from backcourt_stream.sources.ingest.periods import is_decided
from backcourt_stream.sources.positions.calibration import Adjustments
from backcourt_stream.sources.restarts import Clock

VERSION = 2
"""Version 1 lacks the tables `adjustments` and `notes`, which are added when it is opened."""
STALE_S = 6 * 3600
"""A match to which nothing was added for this long is over, whether or not it was ended."""

_SCHEMA = f"""
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS records (number INTEGER PRIMARY KEY, last_ms INTEGER, data BLOB);
CREATE INDEX IF NOT EXISTS by_time ON records (last_ms);
CREATE TABLE IF NOT EXISTS clocks (number INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS adjustments (number INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS notes (number INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS progress AS SELECT 0 AS confirmed, 0.0 AS written_s;
PRAGMA user_version = {VERSION};
COMMIT;
"""

log = logging.getLogger(__name__)


class Notes(Struct):
    """What `ingest` must know after a restart, to tell whether all of the match has arrived."""

    run: str | None = None
    """What the other end knows this session of the match by."""
    skipped: str | None = None
    """Why the server skipped a record, if it did."""
    path: str | None = None
    path_written_s: float = 0
    """The path that was followed, and when the file that gave the latest rows was written."""
    unread_ms: list[tuple[int, int]] = []
    """The spans whose rows may have been written and removed while `ingest` was down."""


class Journal:
    """One match on its way to one destination. Raises InputError if another process has it."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._db = sqlite3.connect(path, timeout=1)
        try:
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL;"
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            )
            if self._value("PRAGMA user_version") not in range(VERSION + 1):
                raise sqlite3.DatabaseError("written by a later version of Backcourt")
            self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            self._db.close()
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError(
                    "another `ingest` is sending a match of this id there: stop it, or give this "
                    "one its own --match"
                ) from None
            raise InputError(f"{path}: {error}; remove it to send the match again") from None
        self._adjustments = self.adjustments()
        row = self._db.execute("SELECT data FROM notes").fetchone()
        self.notes = msgspec.json.decode(row[0], type=Notes) if row else Notes()
        """They are stored along with the next records, or the next confirmation."""

    def close(self) -> None:
        self._db.close()

    def __len__(self) -> int:
        return self._value("SELECT max(number) FROM records") or 0

    @property
    def confirmed(self) -> int:
        """How many records have arrived."""
        return self._value("SELECT confirmed FROM progress") or 0

    @property
    def match(self) -> str | None:
        """The match's id, once it has begun."""
        latest = self._records("last_ms IS NULL ORDER BY number DESC LIMIT 2")
        return next((each.match for each in latest if not isinstance(each, MatchEnd)), None)

    @property
    def first_ms(self) -> int | None:
        """The time of the earliest frame."""
        first = self._records("last_ms IS NOT NULL ORDER BY last_ms LIMIT 1")
        return next((int(each.t_ms[0]) for each in first if isinstance(each, Frames)), None)

    @property
    def last_ms(self) -> int | None:
        """The time of the latest frame."""
        return self._value("SELECT max(last_ms) FROM records")

    @property
    def ended(self) -> bool:
        return len(self) > 1 and isinstance(self.after(len(self) - 1, 1)[0], MatchEnd)

    @property
    def closed(self) -> bool:
        """Whether the match has ended, or has been given up."""
        written_s = self._value("SELECT written_s FROM progress") or 0
        return self.ended or time.time() - written_s > STALE_S

    @property
    def over(self) -> bool:
        """Whether another match may take this one's id."""
        return self.closed or is_decided(self.without_frames())

    def append(self, records: Sequence[Record], adjustments: Adjustments | None = None) -> None:
        """Add all of the records and the adjustments that they were made with or, in a crash, none.

        Raises RecordError for one that is past a server's limits, unless the match can do without.
        """
        rows = []
        for record in records:
            try:
                wire.decode(data := wire.encode(record))
            except RecordError as error:
                if not isinstance(record, ScoutEvent):
                    raise
                log.warning("the event at %d ms is left out: %s", record.t_ms, error)
            else:
                rows.append((int(record.t_ms[-1]) if isinstance(record, Frames) else None, data))
        with self._db:
            self._db.executemany("INSERT INTO records (last_ms, data) VALUES (?, ?)", rows)
            self._db.execute("UPDATE progress SET written_s = ?", [time.time()])
            self._store_notes()
            if adjustments not in (None, self._adjustments):
                data = msgspec.msgpack.encode(adjustments)
                self._db.execute("REPLACE INTO adjustments VALUES (1, ?)", [data])
                self._adjustments = self.adjustments()

    def adjustments(self) -> Adjustments:
        """Return the adjustments that the latest frames were made with."""
        row = self._db.execute("SELECT data FROM adjustments").fetchone()
        return msgspec.msgpack.decode(row[0], type=Adjustments) if row else Adjustments()

    def after(self, number: int, limit: int) -> list[Record]:
        """Return the records that follow the first `number`."""
        return self._records("number > ? ORDER BY number LIMIT ?", number, limit)

    def without_frames(self) -> list[Record]:
        """Return all records but the frames."""
        return self._records("last_ms IS NULL ORDER BY number")

    def start(self) -> MatchStart | None:
        """Return the latest start that has arrived, unless its end has too."""
        arrived = self._records("last_ms IS NULL AND number <= ? ORDER BY number", self.confirmed)
        bounds = [each for each in arrived if isinstance(each, MatchStart | MatchEnd)]
        return bounds[-1] if bounds and isinstance(bounds[-1], MatchStart) else None

    def clocks(self) -> list[Clock]:
        """Return the export's clocks, in the order in which they took over."""
        rows = self._db.execute("SELECT data FROM clocks ORDER BY number")
        return [Clock(), *(msgspec.json.decode(data, type=Clock) for (data,) in rows)]

    def add_clock(self, clock: Clock) -> None:
        with self._db:
            self._db.execute("INSERT INTO clocks (data) VALUES (?)", [msgspec.json.encode(clock)])

    def confirm(self, number: int) -> None:
        with self._db:
            self._db.execute("UPDATE progress SET confirmed = ?", [number])
            self._store_notes()

    def rewind(self) -> None:
        """Mark all records of the match's latest session as unsent."""
        self.notes.run = None
        self.confirm(self._last_end())

    def skip_to_latest_session(self) -> None:
        """Pass over what is still unsent of earlier sessions, all but the last end."""
        self.confirm(max(self.confirmed, self._last_end() - 1))

    def reopen(self) -> None:
        """Follow the end with the match again, from its start, so that it can go on."""
        bounds = [self._last_end(), len(self)]
        with self._db:
            self._db.execute(
                "INSERT INTO records (last_ms, data) SELECT last_ms, data FROM records "
                "WHERE number > ? AND number < ? ORDER BY number",
                bounds,
            )

    def frames(self, after_ms: int = NEVER) -> list[Frames]:
        """Return the frames of the latest session, or its records of those after a time."""
        clause = "number > ? AND last_ms > ? ORDER BY number"
        records = self._records(clause, self._last_end(), after_ms)
        return [record for record in records if isinstance(record, Frames)]

    def clear(self, match: str) -> None:
        """Forget everything, and end the match at the other end so that it can begin again."""
        start = self.start()
        end = wire.encode(MatchEnd(match=start.match if start else match))
        with self._db:
            self._db.execute("DELETE FROM records")
            self._db.execute("DELETE FROM clocks")
            self._db.execute("DELETE FROM adjustments")
            self._adjustments, self.notes = Adjustments(), Notes()
            self._store_notes()
            self._db.execute("INSERT INTO records (data) VALUES (?)", [end])
            self._db.execute("UPDATE progress SET confirmed = 0, written_s = ?", [time.time()])

    def frame_near(self, t_ms: int, within_ms: int) -> Frames | None:
        """Return the frame that is closest to a time, if one is close enough."""
        for own in self._records("last_ms >= ? ORDER BY last_ms LIMIT 2", t_ms - within_ms):
            assert isinstance(own, Frames)
            nearest = int(np.abs(own.t_ms - t_ms).argmin())
            if abs(own.t_ms[nearest] - t_ms) <= within_ms:
                return own[nearest : nearest + 1]
        return None

    def _last_end(self) -> int:
        """Return the number of the end that the latest session follows, or 0."""
        query = "SELECT number, data FROM records WHERE last_ms IS NULL AND number < ?"
        rows = self._db.execute(query, [len(self)])
        return max((n for n, data in rows if isinstance(wire.decode(data), MatchEnd)), default=0)

    def _store_notes(self) -> None:
        self._db.execute("REPLACE INTO notes VALUES (1, ?)", [msgspec.json.encode(self.notes)])

    def _records(self, clause: str, *values: int) -> list[Record]:
        rows = self._db.execute(f"SELECT data FROM records WHERE {clause}", values)
        return [wire.decode(data) for (data,) in rows]

    def _value(self, query: str) -> int | None:
        value: int | None = self._db.execute(query).fetchone()[0]
        return value
