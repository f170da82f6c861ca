"""Model files in the library, in pieces that a model shares with its edited successors."""

import hashlib
import itertools
import re
import sqlite3
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress

from backcourt_stream.library.checksums import DamageError, verified, with_checksums

LEAST_PIECE_BYTES, MOST_PIECE_BYTES = 2**15, 900_000
"""A piece also has to fit into one record of Kafka's topic of models."""
RECORDS_A_PIECE = 24
"""About so many attacks make a piece."""
DIGEST_BYTES = 32

_RECORD = re.compile(rb"\xa5match.{64}", re.DOTALL)
"""Each move, attack and run of a model begins with this key of MessagePack."""


def pieces_of(file: bytes) -> Iterator[bytes]:
    """Cut a file where its content says, so that a longer name does not move every later cut."""
    cuts = (m.start() for m in _RECORD.finditer(file) if zlib.crc32(m[0]) % RECORDS_A_PIECE == 0)
    start = 0
    for cut in (*cuts, len(file)):
        while cut - start >= LEAST_PIECE_BYTES or start < cut == len(file):
            yield file[start : (start := min(cut, start + MOST_PIECE_BYTES))]


def add_piece(db: sqlite3.Connection, piece: bytes) -> bytes:
    """Store a piece unless it is there and intact, and return its digest."""
    insert = """
        INSERT INTO model_pieces VALUES (?, ?)
        ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data
    """
    db.execute(insert, (digest := hashlib.sha256(piece).digest(), with_checksums(piece)))
    return digest


def add_model(db: sqlite3.Connection, hash: str, digests: list[bytes]) -> None:
    listing = with_checksums(b"".join(digests))
    db.execute("INSERT OR REPLACE INTO models VALUES (?, NULL, ?)", (hash, listing))


def latest(db: sqlite3.Connection) -> str | None:
    """Return the hash of the library's own model, if it has one."""
    return next((hash for (hash,) in db.execute("SELECT hash FROM latest_model")), None)


def model_file(db: sqlite3.Connection, hash: str) -> bytes:
    """Return a model's file, which is empty if the library lacks it. Raises DamageError."""
    listings = db.execute("SELECT data FROM models WHERE hash = ?", (hash,)).fetchall()
    query = "SELECT data FROM model_pieces WHERE digest = ?"
    return b"".join(
        verified(*row) for each in _digests(listings) for row in db.execute(query, each)
    )


def prune(db: sqlite3.Connection, in_use: Collection[str], now: int, needed_from: int) -> None:
    """Delete the models that went out of use before a record, unless a kept match has used them."""
    for (hash,) in db.execute("SELECT hash FROM models WHERE retired IS NULL").fetchall():
        if hash not in in_use:
            db.execute("UPDATE models SET retired = ? WHERE hash = ?", (now, hash))
    unused_models = """
        DELETE FROM models
        WHERE retired < ? AND hash NOT IN (
            SELECT model FROM kept_sessions WHERE model NOT NULL UNION SELECT hash FROM latest_model
        )
    """
    if db.execute(unused_models, (needed_from,)).rowcount:
        with suppress(DamageError):  # then it is unknown which pieces are still needed
            needed = set(_digests(db.execute("SELECT data FROM models").fetchall()))
            unused = set(db.execute("SELECT digest FROM model_pieces")) - needed
            db.executemany("DELETE FROM model_pieces WHERE digest = ?", unused)


def _digests(listings: list[tuple[bytes]]) -> Iterator[tuple[bytes]]:
    for (listing,) in listings:
        for digest in itertools.batched(verified(listing), DIGEST_BYTES, strict=True):
            yield (bytes(digest),)
