"""Line-ups: who plays where."""

import logging
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_models.records import Player, lineup_key
from backcourt_models.sport import Position
from backcourt_stream.sources.positions.squads import Mention, Squads
from backcourt_stream.sources.tables import spellings
from backcourt_stream.sources.tables.table import Layout, Table, spelling_key

LINEUP = Layout(
    "line-ups",
    {
        "player": (*spellings.PLAYER, *spellings.NAME, *spellings.NUMBER, "id"),
        "position": ("position", "pos", "playing position", "spielposition"),
        "team": (*spellings.TEAM, *spellings.TEAM_ID),
        "name": spellings.NAME,
        "number": spellings.NUMBER,
        "match": spellings.MATCH,
    },
    required=("position", "player"),
)
SPELLINGS: dict[Position, tuple[str, ...]] = {
    "LW": ("left wing", "left winger", "LA", "Linksaußen"),
    "LB": ("left back", "RL", "Rückraum links", "linker Rückraum", "Halblinks", "HL"),
    "CB": ("centre back", "center back", "centre", "center", "playmaker", "RM", "Rückraum Mitte"),
    "PV": ("pivot", "line player", "line", "P", "LP", "KM", "KL", "KR", "Kreis", "Kreisläufer"),
    "RB": ("right back", "RR", "Rückraum rechts", "rechter Rückraum", "Halbrechts", "HR"),
    "RW": ("right wing", "right winger", "RA", "Rechtsaußen"),
    "GK": ("goalkeeper", "keeper", "goalie", "G", "TW", "TH", "Tor", "Torwart", "Torhüter"),
}
VAGUE = re.compile(
    r"back|wing|winger|rueckraum|aussen|allrounder|utility|defen[cs]e|abwehr|bench|bank|sub|"
    r"substitute|reserve|\w*(coach|trainer)|physio\w*|betreuer|official|offizieller?|staff"
)
"""What team sheets write that names no one position."""

log = logging.getLogger(__name__)


@dataclass
class TeamSheet:
    """A line-up in its source's own terms."""

    path: Path
    players: list[tuple[Mention, Position]] = field(default_factory=list)
    _reported: set[str] = field(default_factory=set, compare=False, repr=False)

    def positions(self, squads: Squads) -> dict[str, Position]:
        """Return the positions as a `Lineup` holds them, and warn once of rows that fit nobody.

        Raises InputError if no row fits a tracked player.
        """
        given: dict[Player, set[Position]] = defaultdict(set)
        unmatched, sides = dict[str, None](), self._sides(squads)
        for who, position in self.players:
            team = sides.get(spelling_key(who.team or ""))
            if len(sides) == 2 and who.team and not team:  # This club is not in the match.
                unmatched[f"the rows of {who.team!r}"] = None
            elif player := squads.find(who._replace(team=team)):
                given[player].add(position)
            else:
                unmatched[_described(who)] = None
        if self.players and not given:
            raise InputError(
                f"none of its players, such as {_described(self.players[0][0])}, is in the "
                f"positions, which have ids such as {squads.players[0].id!r}"
            )
        if new := [row for row in unmatched if row not in self._reported]:
            self._reported.update(new)
            log.warning("%s: no single tracked player fits %s", self.path, ", ".join(new))
        uses = Counter(player.id for player in squads.players)
        positions = {
            lineup_key(player.team, player.id) if uses[player.id] > 1 else player.id: found.pop()
            for player, found in given.items()
            if len(found) == 1  # The analyzer infers the role of a player who has two.
        }
        return dict(sorted(positions.items()))

    def _sides(self, squads: Squads) -> dict[str, str]:
        """Return the tracked team of each club, by its `spelling_key`, where that can be told."""
        clubs = {spelling_key(who.team): who.team for who, _ in self.players if who.team}
        mentions = (who._replace(team=spelling_key(who.team or "")) for who, _ in self.players)
        try:
            return squads.pair(clubs, mentions)
        except InputError:  # The sheet may list a whole league.
            return {key: team for team in squads.teams if (key := spelling_key(team)) in clubs}


def _described(who: Mention) -> str:
    return repr(who.name or who.id or who.number or "") + (f" of {who.team!r}" if who.team else "")


def position_named(text: str) -> Position | None:
    """Look up a position by its English or German name or abbreviation."""
    key = _key(text)
    for position, words in SPELLINGS.items():
        if key in map(_key, (position, *words)):
            return position
    return None


def read_lineup_table(table: Table) -> dict[str | None, TeamSheet]:
    """Read a table of line-ups, by match. Without that column, the one key is None."""
    sheets: dict[str | None, TeamSheet] = {}
    team, by_number = None, table.titles.get("player") == table.titles.get("number", "")
    for line, row in table.texts(of_one="match"):
        team = row.get("team", team)  # a sheet names it once, above or beside its players
        if (position := position_named(row.get("position", ""))) is None:
            parts = re.split(r"[/,;+]", row.get("position", "back"))
            if all(position_named(part) or VAGUE.fullmatch(_key(part)) for part in parts):
                continue
            known = ", ".join(SPELLINGS)
            raise table.error(line, f"position is {row['position'][:40]!r}, not one of {known}")
        player = None if by_number else row.get("player")  # a number may be another player's id
        who = Mention(team, player, row.get("name"), row.get("number"))
        sheets.setdefault(row.get("match"), TeamSheet(table.path)).players.append((who, position))
    return sheets


def _key(text: str) -> str:
    # The endings are those of Kreisläuferin and Torhüterin.
    return spelling_key(text).replace("ä", "ae").replace("ü", "ue").removesuffix("in")
