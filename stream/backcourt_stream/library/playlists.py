"""Playlists: the results of searches, saved under a name.

An entry is a match and the middle of an attack, and not the attack's id. So it still finds the
attack after a correction or a new analysis has moved its ends.
"""

import sqlite3
from collections.abc import Sequence

from backcourt_models.errors import InputError
from backcourt_models.tactics.spelling import name_key
from backcourt_stream.library.search import ListedAttack

MAX_NAME_CHARACTERS = 80
MAX_ATTACKS = 500
"""About four hours of play."""


def names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM playlists ORDER BY name")]


def _saved_as(db: sqlite3.Connection, name: str) -> str | None:
    return next((each for each in names(db) if name_key(each) == name_key(name)), None)


def save(db: sqlite3.Connection, name: str, attacks: Sequence[ListedAttack]) -> None:
    """Add a playlist. Raises InputError if its name is taken, or if it is empty or too long."""
    if not 0 < len(name := name.strip()) <= MAX_NAME_CHARACTERS:
        raise InputError(f"a playlist's name has 1 to {MAX_NAME_CHARACTERS} characters")
    if not 0 < len(attacks) <= MAX_ATTACKS:
        raise InputError(f"a playlist has 1 to {MAX_ATTACKS} attacks, and these are {len(attacks)}")
    if taken := _saved_as(db, name):
        raise InputError(f"there is a playlist {taken!r} already")
    rows = [(name, i, a.match, (a.start_ms + a.end_ms) // 2) for i, a in enumerate(attacks)]
    db.executemany("INSERT INTO playlists VALUES (?, ?, ?, ?)", rows)


def delete(db: sqlite3.Connection, name: str) -> None:
    db.execute("DELETE FROM playlists WHERE name = ?", (_saved_as(db, name),))


def choose(
    db: sqlite3.Connection, name: str, attacks: Sequence[ListedAttack]
) -> list[ListedAttack]:
    """Return those of the attacks that a playlist has, in its order. Raises InputError."""
    query = "SELECT match, t_ms FROM playlists WHERE name = ? ORDER BY position"
    if not (entries := db.execute(query, (_saved_as(db, name),)).fetchall()):
        known = ", ".join(map(repr, names(db))) or "none"
        raise InputError(f"there is no playlist {name!r}: choose from {known}")
    by_match: dict[str, list[ListedAttack]] = {match: [] for match, _ in entries}
    for attack in attacks:
        by_match.get(attack.match, []).append(attack)
    found = (
        a for match, t_ms in entries for a in by_match[match] if a.start_ms <= t_ms <= a.end_ms
    )
    return list(dict.fromkeys(found))
