"""The tables of the library's database, and how to open it.

A session is one time that a match came in: from its start record to its end, or through `add`. A
replay is another session of the same match.

Every column named `data` ends in checksums. To change the schema, append to MIGRATIONS: an entry
that has been released is never edited.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from backcourt_models.errors import InputError

DATABASE = "library.db"
BUSY_TIMEOUT_S = 30
"""How long a write waits for another process's. Live messages wait too, so keep writes short."""

MIGRATIONS = [
    """
    -- The version is stored twice, here and as user_version, to tell a newer one from damage.
    CREATE TABLE progress (version INTEGER NOT NULL, confirmed INTEGER NOT NULL) STRICT;
    INSERT INTO progress VALUES (0, 0);

    -- In `serve` a session is open, ended or abandoned, and `first` is its first record's number.
    -- One is relayed if a `feed` has followed it, added if `add` has made it, or else removed.
    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, source_id TEXT NOT NULL, first INTEGER NOT NULL, state TEXT NOT NULL
    ) STRICT;
    CREATE INDEX sessions_by_source ON sessions (source_id, state, first);

    -- Where Kafka has the input of a relayed session.
    CREATE TABLE relayed (
        session INTEGER NOT NULL UNIQUE, partition INTEGER NOT NULL, first INTEGER NOT NULL,
        first_ms INTEGER NOT NULL, stop INTEGER, run TEXT, model TEXT, opening TEXT NOT NULL
    ) STRICT;

    -- Chunks of records. Those without a session concern the whole server, as a new model does.
    CREATE TABLE input (
        session INTEGER, last INTEGER NOT NULL, compressed INTEGER NOT NULL, data BLOB NOT NULL
    ) STRICT;
    CREATE INDEX input_by_session ON input (session, last, compressed);

    CREATE TABLE archive (
        session INTEGER NOT NULL, kind TEXT NOT NULL, t_ms INTEGER NOT NULL, data BLOB NOT NULL,
        UNIQUE (session, kind, t_ms)
    ) STRICT;

    CREATE TABLE checkpoint (piece INTEGER NOT NULL UNIQUE, data BLOB NOT NULL) STRICT;

    -- A model lists the digests of its file's pieces, so an edited one shares most of them.
    CREATE TABLE models (hash TEXT NOT NULL UNIQUE, retired INTEGER, data BLOB NOT NULL) STRICT;
    CREATE TABLE model_pieces (digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL) STRICT;
    -- The library's own model: the last that a server has used or that `add` was given.
    CREATE TABLE latest_model (hash TEXT NOT NULL UNIQUE) STRICT;

    CREATE TABLE dead_letters (
        record INTEGER NOT NULL, reason TEXT NOT NULL, bytes INTEGER NOT NULL, excerpt BLOB NOT NULL
    ) STRICT;
    CREATE INDEX dead_letters_by_record ON dead_letters (record);

    CREATE TABLE reported_damage (description TEXT NOT NULL UNIQUE) STRICT;

    -- Which finished match a session has become. It is none if the session had no frames.
    CREATE TABLE kept_sessions (session INTEGER NOT NULL UNIQUE, match TEXT, model TEXT) STRICT;

    -- The finished matches, under the ids that the library gives them.
    CREATE TABLE results (
        kind TEXT NOT NULL, match TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (kind, match)
    ) STRICT;
    CREATE TABLE tracks (
        match TEXT NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, data BLOB NOT NULL
    ) STRICT;
    CREATE INDEX tracks_by_time ON tracks (match, start_ms, end_ms);

    CREATE TABLE videos (
        match TEXT NOT NULL UNIQUE, duration_ms INTEGER NOT NULL, bytes INTEGER NOT NULL,
        path TEXT NOT NULL
    ) STRICT;
    CREATE TABLE video_marks (
        match TEXT NOT NULL, t_ms INTEGER NOT NULL, video_ms INTEGER NOT NULL, UNIQUE (match, t_ms)
    ) STRICT;
    CREATE TABLE playlists (
        name TEXT NOT NULL, position INTEGER NOT NULL, match TEXT NOT NULL, t_ms INTEGER NOT NULL,
        UNIQUE (name, position)
    ) STRICT;

    -- A correction is of a session, or of a finished match if it was made only in the library.
    CREATE TABLE corrections (
        id TEXT NOT NULL UNIQUE, session INTEGER, match TEXT, data BLOB NOT NULL
    ) STRICT;
    CREATE TABLE tactic_names (cluster TEXT NOT NULL UNIQUE, data BLOB NOT NULL) STRICT;

    -- The kind is example, rejection or withdrawn. The name counts until there is a cluster.
    CREATE TABLE examples (
        match TEXT NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, name TEXT NOT NULL,
        kind TEXT NOT NULL, session INTEGER NOT NULL, cluster TEXT
    ) STRICT;
    CREATE INDEX examples_by_match ON examples (match, start_ms);

    -- An alias with an empty match holds in all of them.
    CREATE TABLE aliases (
        match TEXT NOT NULL, alias TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (match, alias)
    ) STRICT;
    """,
]

MATCH_TABLES = [
    "results",
    "tracks",
    "kept_sessions",
    "videos",
    "video_marks",
    "playlists",
    "corrections",
    "examples",
    "aliases",
]
"""The tables whose column `match` has a finished match's id. Removing it deletes their rows."""


def connect(path: Path | str) -> sqlite3.Connection:
    """Open a database for writing, creating or migrating it. `with` makes a transaction on it."""
    db = sqlite3.connect(
        path, timeout=BUSY_TIMEOUT_S, isolation_level="IMMEDIATE", check_same_thread=False
    )
    try:
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF"
        )
        migrate(db, len(MIGRATIONS))
    except BaseException:
        db.close()
        raise
    return db


def migrate(db: sqlite3.Connection, target: int) -> None:
    """Bring a database up to a version. Each step is applied whole or not at all."""
    for version in range(version_of(db) + 1, target + 1):
        db.executescript(
            f"BEGIN IMMEDIATE; {MIGRATIONS[version - 1]}; UPDATE progress SET version = {version};"
            f"PRAGMA user_version = {version}; COMMIT"
        )


def version_of(db: sqlite3.Connection) -> int:
    """Return the schema's version. Raises InputError if a newer Backcourt has written it."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    has_tables = version or db.execute("SELECT 1 FROM sqlite_schema").fetchone()
    if has_tables and db.execute("SELECT version FROM progress").fetchall() != [(version,)]:
        raise sqlite3.DatabaseError("its version is damaged")
    if version > len(MIGRATIONS):
        raise InputError(
            f"the data folder has format {version}, and this Backcourt reads format "
            f"{len(MIGRATIONS)}: install a newer Backcourt"
        )
    return version


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database for reading. It is seen as of one moment, and no writer waits for it."""
    # Path.as_uri imports urllib.request, which takes longer than a search does.
    uri = f"file:///{quote(os.fsencode(path.absolute().as_posix().lstrip('/')), '/:')}?mode=ro"
    with closing(
        sqlite3.connect(uri, timeout=BUSY_TIMEOUT_S, uri=True, check_same_thread=False)
    ) as db:
        db.execute("BEGIN")
        yield db
