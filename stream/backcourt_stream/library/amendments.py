"""The library's corrections and tactics' names. They are records of their own, beside the matches.

A match's messages are kept as the analyzer sent them, and `results.match_log` applies these.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from backcourt_models.amendments import Names, with_new_names
from backcourt_models.messages import Naming, ShotCorrection
from backcourt_models.records import Correction
from backcourt_stream.library.checksums import DamageError, verified, with_checksums


def add_correction(
    db: sqlite3.Connection, correction: ShotCorrection, session: int | None, match: str | None
) -> None:
    """Keep a correction, of a session that the server has followed or of a finished match."""
    row = correction.id, session, match, with_checksums(msgspec.msgpack.encode(correction))
    db.execute("INSERT OR IGNORE INTO corrections VALUES (?, ?, ?, ?)", row)


def all_corrections(db: sqlite3.Connection) -> Iterator[ShotCorrection]:
    """Yield every match's corrections, oldest first, under the id that its moves have."""
    return corrections_of(db, None)


def corrections_of(
    db: sqlite3.Connection, id: str | None, session: int | None = None
) -> Iterator[ShotCorrection]:
    """Yield the corrections of a finished match and of all its sessions, oldest first.

    `session` is one that is about to become that match. With no `id`, yield every match's.
    """
    query = """
        SELECT coalesce(?1, corrections.match, kept_sessions.match), data
        FROM corrections LEFT JOIN kept_sessions USING (session)
        WHERE ?1 IS NULL OR ?1 IN (corrections.match, kept_sessions.match) OR session = ?2
        ORDER BY corrections.rowid
    """
    for finished, data in db.execute(query, (id, session)).fetchall():
        with suppress(DamageError):  # the server reports it when it verifies the library
            correction = msgspec.msgpack.decode(verified(data), type=ShotCorrection)
            match = finished or correction.match
            yield replace(correction, match=match, record=for_match(correction.record, match))


def for_match(correction: Correction, match: str) -> Correction:
    """Return a correction under another id of its match: the library's may not be the source's."""
    shot = correction.shot.replace(f"{correction.match}:", f"{match}:", 1)
    return replace(correction, match=match, shot=shot)


def latest_session(db: sqlite3.Connection, source_id: str) -> tuple[int | None, str | None]:
    """Return the row of the session that the feed has under an id, and the match it has become."""
    query = """
        SELECT id, match FROM sessions LEFT JOIN kept_sessions ON session = id
        WHERE source_id = ? AND state != 'added' ORDER BY id DESC
    """
    return db.execute(query, (source_id,)).fetchone() or (None, None)


def tactic_names(db: sqlite3.Connection) -> dict[str, Naming]:
    """Return what each cluster of any model that the library has seen counts as."""
    names = {}
    for key, data in db.execute("SELECT cluster, data FROM tactic_names"):
        with suppress(DamageError):
            names[key] = msgspec.msgpack.decode(verified(data), type=Naming)
    return names


def use_names(db: sqlite3.Connection, names: Names) -> None:
    """Have every match shown with the names of the model that is now in use."""
    known = tactic_names(db)
    for key, naming in with_new_names(known, names).items():
        if naming != known.get(key):
            row = key, with_checksums(msgspec.msgpack.encode(naming))
            db.execute("INSERT OR REPLACE INTO tactic_names VALUES (?, ?)", row)
