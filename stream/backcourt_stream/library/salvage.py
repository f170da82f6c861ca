"""Finds damage to the database's own pages, and copies what can be read into a new database."""

import itertools
import logging
import os
import shutil
import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from backcourt_stream.library import queries
from backcourt_stream.library.checksums import DamageError, verified, with_checksums
from backcourt_stream.library.chunks import Chunk
from backcourt_stream.library.schema import (
    DATABASE,
    MIGRATIONS,
    connect,
    migrate,
    reading,
    version_of,
)
from backcourt_stream.library.store import CONFIRMED_FILE, SALVAGE_FILE, note_damage

CHECK_AT_START_S = 1.0
"""The pages of a library that takes longer than this are checked while the server runs."""
SCHEMA_PAGES_FILE = "schema-pages"
"""A spare copy of the pages with the header and the schema, without which no table can be found."""
PAGE_BYTES = 4096

_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError)
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_FILE_FORMAT = slice(18, 20)
_FILE_FORMATS = b"\2\2", b"\1\1"
"""With a write-ahead log, and without one as in a backup."""
_PAGE_COUNT = slice(28, 32)
_TREE_HEADER = struct.Struct(">100xB2xH3xI")
"""After the file's header: the page's type, its number of cells, and the page of its last child."""
_INTERIOR_PAGE = 5

log = logging.getLogger(__name__)


def is_damage(error: Exception) -> bool:
    """Tell damage from a full disk, a missing permission or a database that is busy."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
    return isinstance(error, _UNREADABLE) and code & 0xFF in _DAMAGE_CODES


def check_pages(db: sqlite3.Connection) -> None:
    """Raise an error that `is_damage` if the schema, a table or an index is not in order."""
    _check_schema(db)
    if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))


def repair_if_damaged(folder: Path) -> bool:
    """Make the database fit to open, and return whether it was damaged. It must not be open."""
    path, request = folder / DATABASE, folder / SALVAGE_FILE
    copy, confirmed = None, _confirmed(folder)
    if request.exists() or not _seems_sound(path):
        copy = _keep_copy(path)
        log.warning("%s is damaged and is being rebuilt. It is kept as it was in %s", path, copy)
        _salvage(path)
        request.unlink(missing_ok=True)
    with reading(path) as db:
        last = queries.last_number(db)
    if last < confirmed:
        copy = copy or _keep_copy(path)
        note_damage(
            folder,
            f"Records {last + 1} to {confirmed} were confirmed, but the database has lost them. "
            f"Its files are kept in {copy.name}.",
        )
    _save_schema_pages(path)
    return copy is not None


@contextmanager
def building(path: Path) -> Iterator[Path]:
    """Lend a name under which to build a database, which then takes `path`'s place in one step."""
    draft = path.with_name(f"{path.name}.new")
    for file in _files_of(draft):  # left by an attempt that was interrupted
        file.unlink(missing_ok=True)
    yield draft
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    for file in _files_of(path)[1:]:
        file.unlink(missing_ok=True)
    draft.replace(path)


def _files_of(path: Path) -> list[Path]:
    return [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]


def _confirmed(folder: Path) -> int:
    try:
        return int.from_bytes(verified((folder / CONFIRMED_FILE).read_bytes()))
    except FileNotFoundError, DamageError:
        return 0


def _seems_sound(path: Path) -> bool:
    with path.open("rb") as file:  # with another value here, SQLite would only refuse to write
        if file.read(PAGE_BYTES)[_FILE_FORMAT] not in _FILE_FORMATS:
            return False
    deadline = time.monotonic() + CHECK_AT_START_S
    try:
        with reading(path) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            check_pages(db)
    except _UNREADABLE as error:
        if is_damage(error):
            return False
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_INTERRUPT:
            raise
    return True


def _check_schema(db: sqlite3.Connection) -> None:
    query = "SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as expected:
        migrate(expected, version_of(db) or 1)
        if db.execute(query).fetchall() != expected.execute(query).fetchall():
            raise sqlite3.DatabaseError("its schema is not the one that Backcourt made")


def _keep_copy(path: Path) -> Path:
    folders = (path.with_name(f"damaged-{number}") for number in itertools.count(1))
    (copy := next(folder for folder in folders if not folder.exists())).mkdir()
    for file in filter(Path.exists, _files_of(path)[:2]):
        shutil.copy(file, copy)
    return copy


def _salvage(path: Path) -> None:
    if (version := _readable_version(path)) is None:
        _restore_schema_pages(path)
        version = _readable_version(path) or len(MIGRATIONS)
    with building(path) as draft, reading(path) as damaged, closing(sqlite3.connect(draft)) as new:
        damaged.execute("PRAGMA writable_schema = ON")
        migrate(new, version)
        tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'progress'"
        with new:
            for (table,) in new.execute(tables).fetchall():
                if not _copy_table(damaged, new, table) and table != "checkpoint":
                    note_damage(path.parent, f"An unknown part of the table {table} is lost.")
            for row in filter(None, _rows(damaged, "SELECT confirmed FROM progress")):
                new.execute("UPDATE progress SET confirmed = coalesce(CAST(? AS INTEGER), 0)", row)
            new.execute(
                "INSERT INTO sessions (id, source_id, first, state) "
                "SELECT session, '', 0, 'ended' FROM input "
                "WHERE session NOT IN (SELECT id FROM sessions) AND session NOT NULL GROUP BY 1"
            )
        new.execute("PRAGMA journal_mode = WAL")


def _readable_version(path: Path) -> int | None:
    """Return the schema's version, or None if the header or the schema is damaged."""
    with suppress(*_UNREADABLE), reading(path) as damaged:
        damaged.execute("PRAGMA writable_schema = ON")  # tolerates a file that is cut short
        _check_schema(damaged)
        return version_of(damaged)
    return None


def _save_schema_pages(path: Path) -> None:
    connect(path).close()  # which migrates the schema, and moves it from the log into the file
    with path.open("rb") as file:
        pages = bytearray()
        for offset in _schema_offsets(file.read(PAGE_BYTES)):
            file.seek(offset)
            pages += file.read(PAGE_BYTES)
    pages[_PAGE_COUNT] = bytes(4)  # SQLite then goes by the file's size, whatever it is by then
    path.with_name(SCHEMA_PAGES_FILE).write_bytes(with_checksums(bytes(pages)))


def _restore_schema_pages(path: Path) -> None:
    with suppress(FileNotFoundError, DamageError), path.open("r+b") as file:
        pages = verified(path.with_name(SCHEMA_PAGES_FILE).read_bytes())
        for index, offset in enumerate(_schema_offsets(pages)):
            file.seek(offset)
            file.write(pages[index * PAGE_BYTES :][:PAGE_BYTES])


def _schema_offsets(first_page: bytes) -> list[int]:
    """Return where the schema's pages begin. Once it outgrows the first, that lists the others.

    Each cell begins with a child's page number. These two levels hold thousands of tables.
    """
    kind, cells, last_child = _TREE_HEADER.unpack_from(first_page)
    if kind != _INTERIOR_PAGE:
        return [0]
    starts = struct.unpack_from(f">{cells}H", first_page, _TREE_HEADER.size)
    children = [int.from_bytes(first_page[start : start + 4]) for start in starts]
    return [(number - 1) * PAGE_BYTES for number in (1, *children, last_child)]


def _copy_table(damaged: sqlite3.Connection, new: sqlite3.Connection, table: str) -> bool:
    """Copy a table, and return False if it cannot be told what is missing from the copy.

    A row that only the index still knows is copied with its key and without data. The check of the
    checksums then finds it, like any other damaged row, and repairs or reports it.
    """
    types = dict(new.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))
    (index,) = new.execute("SELECT name FROM pragma_index_list(?)", (table,)).fetchone()
    key = [name for (name,) in new.execute("SELECT name FROM pragma_index_info(?)", (index,))]
    columns = ", ".join(f"CAST({name} AS {type})" for name, type in types.items())
    insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(types))})"
    seen: set[int] = set()
    copied: set[int] = set()
    keys: dict[int, dict[str, object]] = {}

    def copy(condition: str) -> bool:
        rows = f"SELECT rowid, {columns} FROM {table} NOT INDEXED {condition}"
        for row in _rows(damaged, rows):
            if row is None:
                return False
            if (digest := hash(row)) in copied:  # a damaged count of cells repeats whole pages
                continue
            copied.add(digest)
            # A damaged pointer may lead to a row of nothing, which must not pass for the real one.
            if new.execute(insert, _input_row(row[1:]) if table == "input" else row[1:]).rowcount:
                seen.add(row[0])
        return True

    whole_table, whole_index = copy(""), True
    for row in _rows(damaged, f"SELECT rowid, {', '.join(key)} FROM {table} INDEXED BY {index}"):
        if whole_index := row is not None:
            keys[row[0]] = dict(zip(key, row[1:], strict=True))
    for rowid in sorted(keys.keys() - seen) if len(seen) < len(keys) else ():
        copy(f"WHERE rowid = {rowid}")
    for rowid in sorted(keys.keys() - seen) if len(seen) < len(keys) else ():
        empty = {"BLOB": b"", "TEXT": "", "INTEGER": 0}
        known = {"id": rowid} | keys[rowid]
        with suppress(sqlite3.IntegrityError):
            new.execute(insert, [known.get(name, empty[type]) for name, type in types.items()])
    return whole_table or whole_index


def _rows(db: sqlite3.Connection, query: str) -> Iterator[Any]:
    """Yield the rows of a query, and None if damage ends it early."""
    try:
        yield from db.execute(query)
    except (*_UNREADABLE, MemoryError):  # a damaged length can ask for any amount of memory
        yield None


def _input_row(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """Take a row's session and number from its chunk, where a checksum covers them."""
    try:
        return Chunk.read(row[-1] or b"").row()
    except DamageError:
        return row
