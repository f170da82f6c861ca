"""The stretches of attacks that people have marked as runs of a play, or as none.

They belong to the playbook, and so outlive every model. Each is tied to a cluster of its play,
through which it follows that play's new names, merges and splits.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from backcourt_models.amendments import Names
from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.move_archive import ArchiveEntry, decode_entry
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.spelling import name_key
from backcourt_stream.library import results
from backcourt_stream.library.amendments import tactic_names
from backcourt_stream.library.checksums import DamageError, verified
from backcourt_stream.library.search import Filters, choose_matches

SHORTEST_MS, LONGEST_MS = 2500, 20_000
"""Real runs last 3.7 to 14.4 s, and a coach may cut one a little short or wide."""

Kind = Literal["example", "rejection", "withdrawn"]
"""A withdrawn example is remembered, so that a model which has learned it forgets it too."""

_RUNNING = "SELECT id FROM sessions WHERE id NOT IN (SELECT session FROM kept_sessions)"
"""The sessions that have not become matches of the library yet."""


class Marked(NamedTuple):
    """Stretches under the present names of their plays, oldest mark first."""

    examples: list[Example]
    rejections: list[Example]
    withdrawn: list[Example]

    def of(self, name: str) -> Marked:
        """Return those of one play."""
        return Marked(*([e for e in own if name_key(e.name) == name_key(name)] for own in self))


def length_fault(example: Example) -> str | None:
    """Say why an example is too short or too long for a play, if it is."""
    if SHORTEST_MS <= (length_ms := example.end_ms - example.start_ms) <= LONGEST_MS:
        return None
    return (
        f"it lasts {length_ms / 1000:g} s, which is too "
        f"{'short' if length_ms < SHORTEST_MS else 'long'} "
        f"for a play: an example lasts {SHORTEST_MS / 1000:g} to {LONGEST_MS / 1000:g} s"
    )


def shows(attack: AttackTracks, example: Example) -> bool:
    """Whether an attack holds enough of an example to teach it."""
    shared_ms = min(attack.end_ms, example.end_ms) - max(attack.t_ms, example.start_ms)
    enough_ms = max(SHORTEST_MS, (example.end_ms - example.start_ms) / 2)
    return attack.match == example.match and shared_ms >= enough_ms


def marked(db: sqlite3.Connection, newer: Names | None = None) -> Marked:
    """Return all that is marked, but for dismissed plays. `newer` outranks the library's names."""
    rows = list(_rows(db, tactic_names(db) | dict(newer or {})))
    kinds = "example", "rejection", "withdrawn"
    return Marked(*([example for _, example, own in rows if own == kind] for kind in kinds))


def mark(db: sqlite3.Connection, stretch: Example, kind: Kind | None) -> list[str]:
    """Keep a stretch in place of what was said of it, or with no `kind` only take that back.

    A run is of one play only. Returns the other plays that have lost an example to this one, and
    raises InputError if the stretch could not be taught.
    """
    session, others = kind and attack_showing(db, stretch)[0], []
    for rowid, old, old_kind in _rows(db, tactic_names(db), stretch.match):
        is_own = name_key(old.name) == name_key(stretch.name)
        if not (old.is_same_run(stretch) and (is_own or kind == old_kind == "example")):
            continue
        if is_own and (kind == "example" or old_kind == "rejection"):
            db.execute("DELETE FROM examples WHERE rowid = ?", (rowid,))
        else:
            db.execute("UPDATE examples SET kind = 'withdrawn' WHERE rowid = ?", (rowid,))
            others += [] if is_own else [old.name]
    if kind:
        row = stretch.match, stretch.start_ms, stretch.end_ms, stretch.name, kind, session
        db.execute("INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?, NULL)", row)
    return others


def tie_to_clusters(db: sqlite3.Connection, in_use: Names) -> None:
    """Tie each stretch whose cluster the model in use lacks to that model's play of its name."""
    plays = {name_key(n.name): key for key, n in reversed([*in_use.items()]) if n.own_id[0] == "O"}
    clusters = dict(db.execute("SELECT rowid, cluster FROM examples"))
    for rowid, example, _ in _rows(db, tactic_names(db)):
        if clusters[rowid] not in in_use and (key := plays.get(name_key(example.name))):
            db.execute("UPDATE examples SET cluster = ? WHERE rowid = ?", (key, rowid))


def _rows(
    db: sqlite3.Connection, names: Names, of: str | None = None
) -> Iterator[tuple[int, Example, Kind]]:
    query = """
        SELECT rowid, match, start_ms, end_ms, name, kind, cluster FROM examples
        WHERE match = coalesce(?, match) ORDER BY rowid
    """
    for rowid, match, start_ms, end_ms, name, kind, cluster in db.execute(query, (of,)).fetchall():
        if not ((naming := names.get(cluster)) and naming.dismissed):
            yield rowid, Example(match, start_ms, end_ms, naming.name if naming else name), kind


def attack_showing(db: sqlite3.Connection, example: Example) -> tuple[int, AttackTracks, str]:
    """Return the session, the attack and the sport of a stretch of a kept or a running match.

    Raises InputError if it could not be a run of a play.
    """
    if fault := length_fault(example):
        raise InputError(fault)
    query = f"""
        SELECT session, data FROM archive WHERE kind = 'attack' AND t_ms < ?1 AND session IN (
            SELECT session FROM kept_sessions WHERE match = ?2 UNION {_RUNNING} AND source_id = ?2
        ) ORDER BY t_ms DESC LIMIT 8
    """
    for session, entry in _decoded(db.execute(query, (example.end_ms, example.match)).fetchall()):
        if entry.attack and shows(entry.attack, example):
            return session, entry.attack, entry.sport
    raise InputError("no team is seen to attack in most of that time")


def running_attacks(db: sqlite3.Connection) -> list[AttackTracks]:
    """Return the finished attacks of the matches that are running, the latest first."""
    query = f"SELECT session, data FROM archive WHERE kind = 'attack' AND session IN ({_RUNNING})"
    entries = _decoded(db.execute(f"{query} ORDER BY session DESC, t_ms DESC"))
    return [entry.attack for _, entry in entries if entry.attack]


def entries_to_search(
    db: sqlite3.Connection, shown: Collection[AttackTracks]
) -> Iterator[list[ArchiveEntry]]:
    """Yield each match's archive, beginning with those where a play is likeliest to be run.

    They are the running matches, those of the teams that some attacks show, and then the rest,
    each from the latest on.
    """
    matches = choose_matches(results.matches(db), Filters())[::-1]
    clubs = {match.id: match.clubs for match in matches}
    teams = {clubs.get(attack.match, {}).get(attack.team, attack.team) for attack in shown}
    matches.sort(key=lambda match: teams.isdisjoint([*match.clubs, *match.clubs.values()]))
    query = "SELECT session, data FROM archive WHERE session IN"
    yield [entry for _, entry in _decoded(db.execute(f"{query} ({_RUNNING})"))]
    for match in matches:
        rows = db.execute(
            f"{query} (SELECT session FROM kept_sessions WHERE match = ?)", (match.id,)
        )
        yield [entry for _, entry in _decoded(rows)]


def _decoded(rows: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, ArchiveEntry]]:
    for session, data in rows:
        with suppress(DamageError):  # the server reports it when it verifies the library
            yield session, decode_entry(verified(data), "an entry of the archive")
