"""Reads and writes what is kept of each finished match, on a connection that the caller has."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from compression import zstd
from functools import cache
from typing import Literal

import msgspec
from msgspec.structs import force_setattr, replace

from backcourt_models.errors import InputError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Message, Retraction, Shot
from backcourt_stream.library import models
from backcourt_stream.library.amendments import corrections_of, tactic_names
from backcourt_stream.library.checksums import DamageError, verified, with_checksums
from backcourt_stream.library.search import ListedAttack, Match, listed_attacks

Kind = Literal["match", "log", "attacks", "players", "timeline", "fingerprint", "shapes", "moves"]
"""`match`, `attacks` and `players` hold what a search reads, and `shapes` and `moves` the shapes of
its attacks and shots. `log` has the messages that hold at the end, with every revision of the
scoreboard. `timeline` has all records but the frames, and `fingerprint` is what it is known by."""

SEARCH_LEVEL = 9
"""Every search reads the attacks, and they unpack faster if they are compressed harder."""

logger = logging.getLogger(__name__)


def pack(values: Mapping[Kind, object]) -> dict[Kind, bytes]:
    encoded = {kind: msgspec.msgpack.encode(value) for kind, value in values.items()}
    return {
        kind: with_checksums(zstd.compress(data, SEARCH_LEVEL if kind == "attacks" else 1))
        for kind, data in encoded.items()
    }


def write(db: sqlite3.Connection, match: str, packed: Mapping[Kind, bytes]) -> None:
    rows = ((kind, match, data) for kind, data in packed.items())
    db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)


def read[Value](db: sqlite3.Connection, match: str, kind: Kind, type: type[Value]) -> Value:
    """Return one result. Raises InputError if there is none, or if it is damaged."""
    query = "SELECT data FROM results WHERE kind = ? AND match = ?"
    if (found := db.execute(query, (kind, match)).fetchone()) is None:
        raise InputError(f"the library has no match {match!r}")
    try:
        return msgspec.msgpack.decode(zstd.decompress(verified(found[0])), type=type)
    except DamageError:
        raise DamageError(f"match {match!r} is damaged in the library: add it again") from None


def ids(db: sqlite3.Connection) -> set[str]:
    return {id for (id,) in db.execute("SELECT match FROM results WHERE kind = 'match'")}


def matches(db: sqlite3.Connection) -> list[Match]:
    """Return every match, in the order of their ids. A damaged one is left out with a warning."""
    found = []
    for id in sorted(ids(db)):
        try:
            found.append(read(db, id, "match", Match))
        except DamageError as error:
            logger.warning("%s", error)
    return found


def link(db: sqlite3.Connection, session: int, match: str | None, model: str | None) -> None:
    """Note which match a session has become, if any, and which model that needs."""
    db.execute("INSERT OR REPLACE INTO kept_sessions VALUES (?, ?, ?)", (session, match, model))
    if match is not None:  # what was marked while it ran has its source's id
        db.execute("UPDATE examples SET match = ? WHERE session = ?", (match, session))


def forget(db: sqlite3.Connection, match: str, tables: Iterable[str]) -> None:
    """Delete a match's archive, and its rows in these tables."""
    its = "IN (SELECT session FROM kept_sessions WHERE match = ?)"
    db.execute(f"DELETE FROM archive WHERE session {its}", (match,))
    db.execute("UPDATE kept_sessions SET model = NULL WHERE match = ?", (match,))
    for table in tables:
        db.execute(f"DELETE FROM {table} WHERE match = ?", (match,))


def match_log(db: sqlite3.Connection, match: str) -> MatchLog:
    """Return a match's log. Everything that shows or counts a kept match gets it here."""
    return amended_log(db, [*read(db, match, "log", list[Message]), *corrections_of(db, match)])


def shots(db: sqlite3.Connection, match: str) -> list[Shot]:
    """Return the shots of a match's log, in a fraction of the time that the whole log takes."""
    kept = (m for m in read(db, match, "log", list[Message]) if isinstance(m, Shot | Retraction))
    log = MatchLog([*kept, *corrections_of(db, match)])
    return [message for message in log.messages() if isinstance(message, Shot)]


def amended_log(db: sqlite3.Connection, messages: Iterable[Message]) -> MatchLog:
    log = MatchLog(messages)
    log.source.names = tactic_names(db)
    return log


def attacks(
    db: sqlite3.Connection,
    matches: Iterable[Match],
    choose: Callable[[list[ListedAttack]], list[ListedAttack]] = list,
) -> Iterator[list[ListedAttack]]:
    """Yield each match's attacks, with their plays under the playbook's present names.

    `choose` sees them before they have those, which spares naming the rest.
    """
    names = tactic_names(db)

    @cache
    def named(plays: tuple[str, ...]) -> tuple[str, ...]:
        kept = (key for key in plays if not (key in names and names[key].dismissed))
        return tuple(names[key].name if key in names else key for key in kept)

    for match in matches:
        found = choose(read(db, match.id, "attacks", list[ListedAttack]))
        for attack in found:
            if attack.plays:  # copying a season's attacks would take longer than reading them
                force_setattr(attack, "plays", plays := named(attack.plays))
                force_setattr(attack, "play", plays[-1] if plays else None)
        yield found


def listing(match: Match, log: MatchLog) -> dict[Kind, object]:
    """Return what a search reads of a match: its attacks, and itself with their count and score.

    Plays are listed by their clusters' keys, so that no edit of the playbook changes the list.
    """
    log.source.names = {
        key: replace(naming, name=key, dismissed=False) for key, naming in log.source.names.items()
    }
    attacks, score = listed_attacks(match, log), log.score
    goals = None if score is None else tuple(score.get(team.id, 0) for team in match.teams)
    players = defaultdict(list)  # both teams may have one id
    for player in log.state.players if log.state else ():
        players[player.id].append(player.name or player.id)
    match = replace(match, goals=goals, attacks=len(attacks))
    return {"attacks": attacks, "players": players, "match": match}


def revision(db: sqlite3.Connection) -> object:
    """Return what changes when a match is stored, corrected or removed, and with the model."""
    query = "SELECT count(*), max(rowid) FROM"
    counts = [db.execute(f"{query} {each}").fetchone() for each in ("kept_sessions", "corrections")]
    return counts, models.latest(db)
