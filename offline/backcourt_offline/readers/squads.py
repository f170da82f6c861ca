"""Which groups play, and who is meant when another source names a team or a player."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Frames, Player
from backcourt_models.sport import Sport
from backcourt_offline.readers.table import spelling_key

NOT_A_TEAM = re.compile(
    r"(refs?|referees?|officials?|schiedsrichter(in|innen)?|schiris?|staff|coach(es)?|trainer"
    r"|unknown|unassigned|ungrouped|nogroup|none|others?)\d*"
)
RIVAL_SHARE = 0.5
"""A third group of a team's size that is seen this often, beside the second, may be a team too."""
NAME_LEAD = 0.2
"""How much more alike, from 0 to 1, club names must be one way round than the other."""
NUMBER_LEAD = 4
"""How many more shirt numbers must fit one way round. Squads share about half of theirs."""


class Mention(NamedTuple):
    """A player as a scout or a line-up gives him."""

    team: str | None = None
    id: str | None = None
    name: str | None = None
    number: str | None = None


def playing_teams(frames: Frames, sport: Sport) -> list[str]:
    """Return the two groups that are seen most, or the only one, in the order of their names."""
    seen: Counter[str] = Counter()
    counts = np.count_nonzero(~np.isnan(frames.xy[..., 0]), axis=0)
    for track, count in zip(frames.tracks, counts, strict=True):
        if count and track.team != BALL and not NOT_A_TEAM.fullmatch(spelling_key(track.team)):
            seen[track.team] += int(count)
    if not seen:
        raise InputError("no player of any team has a position")
    ranked = [team for team, _ in seen.most_common()]
    for rival in ranked[2:]:
        size = sum(track.team == rival for track in frames.tracks)
        if size >= sport.outfield - 1 and seen[rival] > RIVAL_SHARE * seen[ranked[1]]:
            raise InputError(
                f"more than two teams ({', '.join(map(repr, ranked[:6]))}): give each match "
                "its own folder, or add a 'match' column"
            )
    return sorted(ranked[:2])


class Squads:
    """The tracked players of the two teams."""

    def __init__(self, teams: Sequence[str], people: Iterable[Player]) -> None:
        self.teams = teams
        self.players = tuple(player for player in people if player.team in teams)

    def find(self, mention: Mention) -> Player | None:
        """Return the one player with that id, else name, else number. `team` is one of ours."""
        squad = [player for player in self.players if mention.team in (None, player.team)]
        name = _words(mention.name or mention.id or "")
        number = mention.number or mention.id
        for fitting in (
            [p for p in squad if mention.id and _bare(p.id) == _bare(mention.id)],
            [p for p in squad if p.name and _words(p.name) == name],
            [p for p in squad if mention.team and number and p.number == number],
        ):
            if len(fitting) == 1:
                return fitting[0]
        return None

    def pair(self, clubs: Mapping[str, str], mentions: Iterable[Mention]) -> dict[str, str]:
        """Say which of our teams each of a source's two is, by its players or else by its name.

        `clubs` maps the source's labels to names. A team that nobody tracked goes by its name.
        Raises InputError if there is no telling.
        """
        if len(clubs) > 2:
            raise InputError(f"more than two teams: {', '.join(map(repr, list(clubs)[:6]))}")
        mentions = set(mentions)
        votes = Counter(
            (mention.team, player.team)
            for mention in mentions
            if (player := self.find(Mention(None, mention.id, mention.name)))
        )
        ours = [*self.teams, ""][:2]
        ways = [list(zip(clubs, order, strict=False)) for order in (ours, ours[::-1])]
        by_players = [sum(votes[pairing] for pairing in way) for way in ways]
        by_names = [sum(_likeness(clubs[label], team) for label, team in way) for way in ways]
        worn = {(player.team, player.number) for player in self.players if player.number}
        by_numbers = [
            sum((dict(way).get(who.team or ""), who.number or who.id) in worn for who in mentions)
            for way in ways
        ]
        if max(by_players) > 2 * min(by_players):
            best = ways[int(np.argmax(by_players))]
        elif abs(by_names[0] - by_names[1]) > NAME_LEAD * len(clubs) or not clubs:
            best = ways[int(np.argmax(by_names))]
        elif abs(by_numbers[0] - by_numbers[1]) >= NUMBER_LEAD:
            best = ways[int(np.argmax(by_numbers))]
        else:
            raise InputError(
                f"cannot tell which of {' and '.join(map(repr, clubs.values()))} is which of "
                f"the positions' {' and '.join(map(repr, self.teams))}: neither the players' "
                "ids, names and numbers nor the clubs' names match"
            )
        return {label: team or clubs[label] for label, team in best}


def _bare(player_id: str) -> str:
    """An id without Sportradar's prefix or a spreadsheet's thousands separators."""
    return spelling_key(player_id).removeprefix("srplayer")


def _words(name: str) -> list[str]:
    """A name whatever its order, case and accents: scouts write "Last, First"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return sorted(re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c))))


def _likeness(club: str, team: str) -> float:
    """1 for the same name, and else at most 0.5, by the share of words that are nearly the same."""
    if spelling_key(club) == spelling_key(team):
        return 1.0
    shorter, longer = sorted((_words(club), _words(team)), key=len)
    alike = sum(any(SequenceMatcher(None, a, b).ratio() > 0.8 for b in longer) for a in shorter)
    return 0.5 * alike / max(len(shorter), 1)
