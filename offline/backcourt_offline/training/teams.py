"""One team's moves and attacks, where clubs and players go by different ids in different files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import TrainingError
from backcourt_offline.analysis import Cut
from backcourt_stream.sources.tables.table import Layout, require_header, spelling_key

ALIASES = Layout(
    "aliases",
    {"alias": ("alias", "from"), "name": ("name", "id", "to"), "match": ("match",)},
    required=("alias", "name"),
)

Aliases = Mapping[tuple[str | None, str], str]
"""The id to use, by the match (None for all) and the spelling key of the id in the files."""


def read_aliases(path: Path, encoding: str = "utf-8") -> Aliases:
    """Read a table of `alias`, `name` and optionally `match`. Raises InputError if unclear."""
    table = require_header(path, ALIASES, encoding=encoding).read()
    aliases: dict[tuple[str | None, str], str] = {}
    for line, row in table.texts():
        if "alias" not in row or "name" not in row:
            raise table.error(line, "both an alias and a name are needed")
        known = aliases.setdefault((row.get("match"), spelling_key(row["alias"])), row["name"])
        if known != row["name"]:
            raise table.error(line, f"{row['alias'][:40]!r} already stands for {known[:40]!r}")
    return aliases


def with_aliases(cuts: Sequence[Cut], aliases: Aliases) -> list[Cut]:
    """The moves and attacks with every club and player under the id that the aliases give."""

    def renamed(cut: Cut) -> Cut:
        def proper(alias: str) -> str:
            key = spelling_key(alias)
            return aliases.get((cut.match, key)) or aliases.get((None, key), alias)

        team, opponent = proper(cut.team), cut.opponent and proper(cut.opponent)
        attackers = tuple(player and proper(player) for player in cut.attackers)
        if isinstance(cut, AttackTracks):
            return structs.replace(cut, team=team, opponent=opponent, attackers=attackers)
        return replace(cut, team=team, opponent=opponent, attackers=attackers)

    return [renamed(cut) for cut in cuts]


def cuts_of(team: str, cuts: Sequence[Cut]) -> tuple[str, list[Cut]]:
    """A team's id as the files spell it, and what it ran or faced, all with that id.

    Letter case and punctuation do not count. Raises TrainingError if no such team plays.
    """
    teams = Counter(name for cut in cuts for name in (cut.team, cut.opponent) if name)
    spellings = [name for name in sorted(teams) if spelling_key(name) == spelling_key(team)]
    if not spellings:
        known = ", ".join(map(repr, sorted(teams)[:40])) or "none"
        raise TrainingError(f"no team is called {team!r} in these matches: they have {known}")
    team = max(spellings, key=teams.__getitem__)
    own = [cut for cut in cuts if cut.team in spellings or cut.opponent in spellings]
    return team, with_aliases(own, {(None, spelling_key(team)): team})
