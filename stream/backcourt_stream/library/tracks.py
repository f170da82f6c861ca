"""A finished match's tracks, on the clock of its messages, in chunks that are found by time."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from backcourt_models.records import Frames
from backcourt_stream.library.checksums import DamageError
from backcourt_stream.library.chunks import Chunk, Entry
from backcourt_stream.runtime import wire
from backcourt_stream.sources.frames import joined

CHUNK_PLACES = 100_000
"""Two or three minutes of a match, and less than the largest record."""


def chunks_of(frames: Frames) -> Iterator[tuple[int, int, bytes]]:
    """Yield each chunk's first and last time, and its bytes."""
    step = CHUNK_PLACES // (1 + len(frames.tracks))
    for first in range(0, len(frames), step):
        part = frames[first : first + step]
        chunk = Chunk.of(None, [Entry(first, wire.encode(part))], compress=True)
        yield int(part.t_ms[0]), int(part.t_ms[-1]), chunk.row()[-1]


def read_frames(db: sqlite3.Connection, match: str, start_ms: int, end_ms: int) -> Frames:
    """Return the frames from one time to another, both included. Raises DamageError."""
    query = "SELECT data FROM tracks WHERE match = ? AND start_ms <= ? AND end_ms >= ?"
    rows = db.execute(f"{query} ORDER BY start_ms", (match, end_ms, start_ms))
    try:
        records = [wire.decode(e.data) for (data,) in rows for e in Chunk.read(data).entries()]
    except DamageError:
        raise DamageError(f"the tracks of match {match!r} are damaged: add it again") from None
    parts = [record for record in records if isinstance(record, Frames)]
    if not parts:
        return Frames(match, (), np.zeros(0, np.int64), np.zeros((0, 0, 2), np.float32))
    frames = replace(joined(parts), match=match)
    first, stop = frames.t_ms.searchsorted([start_ms, end_ms + 1]).tolist()
    return frames[first:stop]
