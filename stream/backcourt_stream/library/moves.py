"""Finds the library's shots by their place or by their shape, without reading the whole archive."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from backcourt_models.messages import Side
from backcourt_models.move_archive import corrected_move, decode_entry
from backcourt_models.move_codec import PackedMove
from backcourt_models.sport import Sport
from backcourt_stream.library import results
from backcourt_stream.library.amendments import corrections_of, latest_session
from backcourt_stream.library.checksums import DamageError, verified
from backcourt_stream.library.library import Library
from backcourt_stream.library.likeness import likeness, move_shape

SHORTLIST = 1000
"""So many are close enough in shape to be measured by a model's distance, which costs far more.

Among 1,530 simulated moves, the 400 most alike in shape hold 97% of the twelve closest.
"""

_MOVES = "SELECT data FROM archive WHERE kind = 'move' AND session"


def move_at(library: Library, match: str, t_ms: int) -> PackedMove | None:
    """Return the move of a shot, if the archive has it."""
    with library.reading() as db:
        moves = [*_kept(db, match, t_ms), *_of_no_match(db)]
    return next((move for move in moves if (move.match, move.t_ms) == (match, t_ms)), None)


def moves_like(
    library: Library, shape: bytes, side: Side, sport: Sport, on_feed: Sequence[str]
) -> list[PackedMove]:
    """Return the moves in which one side comes closest to a shape, as they have been corrected.

    A match that is `on_feed` under another id than the library's is left out, or it would be twice.
    """
    with library.reading() as db:
        loose = {(move.match, move.t_ms): move for move in _of_no_match(db)}
        shapes = {key: move_shape(move, side) for key, move in loose.items()}
        twins = {latest_session(db, id)[1] for id in on_feed}.difference(on_feed)
        for match in results.ids(db) - twins:
            with suppress(DamageError):  # the server reports it when it verifies the library
                own = results.read(db, match, "moves", dict[Side, dict[int, bytes]])[side]
                shapes |= {(match, t_ms): each for t_ms, each in own.items()}
        keys = sorted(key for key, each in shapes.items() if len(each) == len(shape))
        alike = likeness(shape, [shapes[key] for key in keys], sport)
        found, corrections = [], cache(lambda match: list(corrections_of(db, match)))
        for key in (keys[index] for index in (-alike).argsort(kind="stable")[:SHORTLIST]):
            for move in [loose[key]] if key in loose else _kept(db, *key):
                found.append(corrected_move(move, corrections(move.match)))
    return list(filter(None, found))


def _kept(db: sqlite3.Connection, match: str, t_ms: int) -> Iterator[PackedMove]:
    query = f"{_MOVES} IN (SELECT session FROM kept_sessions WHERE match = ?) AND t_ms = ?"
    return _decoded(db.execute(query, (match, t_ms)))


def _of_no_match(db: sqlite3.Connection) -> Iterator[PackedMove]:
    """Those of a match that is running, or of which version 1 had kept nothing else."""
    finished = "SELECT session FROM kept_sessions WHERE match NOT NULL"
    return _decoded(db.execute(f"{_MOVES} IN (SELECT id FROM sessions EXCEPT {finished})"))


def _decoded(rows: Iterable[tuple[bytes]]) -> Iterator[PackedMove]:
    for (data,) in rows:
        with suppress(DamageError):
            if move := decode_entry(verified(data), "an entry of the archive").move:
                yield move
