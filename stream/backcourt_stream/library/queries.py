"""Reads the library. Any process may do so, also while `serve` writes."""

import heapq
import logging
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_stream.library.checksums import DamageError, verified
from backcourt_stream.library.chunks import Chunk, Entry
from backcourt_stream.library.schema import DATABASE, reading, version_of

log = logging.getLogger(__name__)


def archive_entries(folder: Path, matches: Collection[str] | None = None) -> Iterator[bytes]:
    """Yield the archive's encoded entries, oldest first. A damaged one is left out with a warning.

    `matches` limits it to those finished ones. Raises InputError if the database cannot be read.
    """
    query, values = "SELECT rowid, CAST(data AS BLOB) FROM archive", tuple(matches or ())
    if matches is not None:
        marks = ", ".join("?" * len(values))
        query += f" WHERE session IN (SELECT session FROM kept_sessions WHERE match IN ({marks}))"
    try:
        with reading(path := folder / DATABASE) as db:
            version_of(db)
            for row, data in db.execute(query, values):
                try:
                    yield verified(data)
                except DamageError:
                    log.warning("entry %d of the archive in %s is damaged, and left out", row, path)
    except sqlite3.Error as error:
        raise InputError(
            f"cannot read {path}: {error}. If it is damaged, starting `serve` on it repairs it"
        ) from None


def read_input(
    db: sqlite3.Connection,
    sessions: Iterable[int | None],
    on_damage: Callable[[str], None],
    *,
    after: int = 0,
) -> Iterator[tuple[Entry, int | None]]:
    """Yield each entry of these sessions with its session, in the order in which they were taken.

    A chunk that is damaged beyond correction is described to `on_damage` and passed over.
    """

    def entries_of(session: int | None) -> Iterator[tuple[Entry, int | None]]:
        query = "SELECT last, data FROM input WHERE session IS ? AND last > ? ORDER BY last"
        for last, data in db.execute(query, (session, after)):
            try:
                entries = Chunk.read(data).entries()
            except DamageError:
                on_damage(describe_damaged_input(db, session, last))
                continue
            yield from ((entry, session) for entry in entries if entry.number > after)

    return heapq.merge(*map(entries_of, sessions), key=lambda each: each[0].number)


def sessions_with_input(db: sqlite3.Connection, after: int) -> list[int | None]:
    """Return the sessions that have entries after a number. None stands for the server's own."""
    query = "SELECT DISTINCT session FROM input WHERE last > ?"
    return [session for (session,) in db.execute(query, (after,))]


def recent_sessions(db: sqlite3.Connection, ended: int) -> dict[int, int]:
    """Return the open sessions and so many that ended last, each with its first entry's number."""
    query = """
        SELECT id, first FROM sessions WHERE state = 'open' OR id IN (
            SELECT id FROM sessions WHERE state IN ('ended', 'abandoned')
            ORDER BY (SELECT max(last) FROM input WHERE session = id) DESC LIMIT ?
        )
    """
    return dict(db.execute(query, (ended,)))


def last_number(db: sqlite3.Connection) -> int:
    """Return the highest number that an entry is known to have had."""
    query = """
        SELECT max(
            (SELECT confirmed FROM progress),
            (SELECT coalesce(max(last), 0) FROM input),
            (SELECT coalesce(max(record), 0) FROM dead_letters)
        )
    """
    return int(db.execute(query).fetchone()[0])


def describe_damaged_input(db: sqlite3.Connection, session: int | None, last: int) -> str:
    owner = "the server's control records" if session is None else match_name(db, session)
    return f"The chunk of input that ends with record {last} is damaged. It belongs to {owner}."


def match_name(db: sqlite3.Connection, session: int) -> str:
    found = db.execute("SELECT source_id FROM sessions WHERE id = ?", (session,)).fetchone()
    return f"match {found[0]!r}" if found else "an unknown match"
