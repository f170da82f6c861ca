"""Line-ups: who plays where."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from backcourt_models.errors import InputError
from backcourt_models.sport import Position
from backcourt_offline.readers import spellings
from backcourt_offline.readers.squads import Mention, Squads
from backcourt_offline.readers.table import Layout, Table, spelling_key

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
    marks=("position", "player"),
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


@dataclass
class TeamSheet:
    """A line-up in its source's own terms."""

    path: Path
    players: list[tuple[Mention, Position]] = field(default_factory=list)

    def positions(self, squads: Squads) -> dict[str, Position]:
        """Return positions by tracked id. Raises InputError if no player is a tracked one."""
        given: dict[str, set[Position]] = defaultdict(set)
        clubs = {who.team: who.team for who, _ in self.players if who.team}
        try:
            sides = squads.pair(clubs, (who for who, _ in self.players))
        except InputError:  # a whole league's list, say: ids and names still tell who is who
            sides = {}
        for who, position in self.players:
            if player := squads.find(who._replace(team=sides.get(who.team or ""))):
                given[player.id].add(position)
        if self.players and not given:
            raise InputError(
                f"none of its players, such as {self.players[0][0].id!r}, is in the positions, "
                f"which have ids such as {squads.players[0].id!r}"
            )
        # The analyzer infers the role of a player who has two, or whose id both teams use.
        return {player: found.pop() for player, found in sorted(given.items()) if len(found) == 1}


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
    team = None
    for line, row in table.texts(of_one="match"):
        team = row.get("team", team)  # a sheet names it once, above or beside its players
        if (position := position_named(row.get("position", ""))) is None:
            parts = re.split(r"[/,;+]", row.get("position", "back"))
            if all(position_named(part) or VAGUE.fullmatch(_key(part)) for part in parts):
                continue
            known = ", ".join(SPELLINGS)
            raise table.error(line, f"position is {row['position'][:40]!r}, not one of {known}")
        who = Mention(team, row.get("player"), row.get("name"), row.get("number"))
        sheets.setdefault(row.get("match"), TeamSheet(table.path)).players.append((who, position))
    return sheets


def _key(text: str) -> str:
    # The endings are those of Kreisläuferin and Torhüterin.
    return spelling_key(text).replace("ä", "ae").replace("ü", "ue").removesuffix("in")
