"""The other spellings of clubs and players that the library has been told of.

They are kept, or the next `add` of the same files would part a club from its other matches again.
"""

import sqlite3
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from backcourt_models.records import MatchStart, Player, Team
from backcourt_stream.library.names import loose_key


def keep_aliases(db: sqlite3.Connection, match: str, aliases: Mapping[str, str]) -> None:
    """Keep names by their aliases' keys, for one match or with an empty id for all."""
    rows = ((match, alias, name) for alias, name in aliases.items())
    db.executemany("INSERT OR REPLACE INTO aliases VALUES (?, ?, ?)", rows)


def aliases_for(db: sqlite3.Connection, match: str | None) -> dict[str, str]:
    """Return the names that hold in a match of the library, by their aliases' keys."""
    query = "SELECT alias, name FROM aliases WHERE match IN ('', ?) ORDER BY match"
    return dict(db.execute(query, (match,)))


def properly_named[Named: (Team, Player)](
    listed: Iterable[Named], aliases: Mapping[str, str]
) -> tuple[Named, ...]:
    """Return teams or players under the names that their ids or their names stand for."""

    def proper(id: str, name: str | None) -> str | None:
        return aliases.get(loose_key(id)) or aliases.get(loose_key(name or id), name)

    return tuple(replace(each, name=proper(each.id, each.name)) for each in listed)


def with_aliases(start: MatchStart, aliases: Mapping[str, str]) -> MatchStart:
    teams, roster = properly_named(start.teams, aliases), properly_named(start.roster, aliases)
    return replace(start, teams=teams, roster=roster)
