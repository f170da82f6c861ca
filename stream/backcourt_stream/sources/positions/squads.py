"""Which groups play, and who is meant when another source names a team or a player."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Frames, Player, Track
from backcourt_models.sport import Sport
from backcourt_stream.sources.tables.table import spelling_key

OFFICIALS = re.compile(
    r"(refs?|referees?|officials?|schiedsrichter(in|innen)?|schiris?|staff|coach(es)?|trainer)\d*"
)
UNGROUPED = re.compile(r"(unknown|unassigned|ungrouped|nogroup|none|others?)\d*")
SMALLEST_SQUAD = 3
"""A smaller group may be anything: referees, keepers, balls or a camera's tag."""
RIVAL_SHARE = 0.5
"""A third group of a team's size that is seen this often, beside the second, may be a team too."""
NAME_LEAD = 0.2
"""How much more alike, from 0 to 1, club names must be one way round than the other."""
NUMBER_LEAD = 4
"""How many more shirt numbers must fit one way round. Squads share about half of theirs."""
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "æ": "a", "œ": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}  # noqa: RUF001
    | dict.fromkeys("'’")
)
"""Letters that Unicode does not split into a plain letter and an accent."""
TRANSCRIBED = re.compile(r"(?<=[aou])e|(?<=a)a|(?<=d)j")
"""The second letter in ASCII spellings such as oe for ö, aa for å and dj for đ."""


class Mention(NamedTuple):
    """A player as a scout or a line-up gives him."""

    team: str | None = None
    id: str | None = None
    name: str | None = None
    number: str | None = None


def are_officials(group: str) -> bool:
    """Return whether a group's name says that nobody in it plays, as "Referees" does."""
    return bool(OFFICIALS.fullmatch(spelling_key(group)))


def is_no_team(group: str) -> bool:
    """Return whether a group's name says that it holds officials, or whoever has no group."""
    return are_officials(group) or bool(UNGROUPED.fullmatch(spelling_key(group)))


def bystanders(tracks: Sequence[Track]) -> list[bool]:
    """Return for each track whether its group shows that it is neither in a squad nor a ball."""
    sizes = Counter(track.team for track in tracks)
    smallest = SMALLEST_SQUAD if max(sizes.values(), default=0) > SMALLEST_SQUAD else 0
    aside = {team for team, size in sizes.items() if size < smallest or is_no_team(team)} - {BALL}
    return [track.team in aside for track in tracks]


def playing_teams(frames: Frames, sport: Sport) -> list[str]:
    """Return the two groups that are seen most, or the only one, in the order of their names."""
    seen: Counter[str] = Counter()
    counts = np.count_nonzero(~np.isnan(frames.xy[..., 0]), axis=0)
    for track, count in zip(frames.tracks, counts, strict=True):
        if count and track.team != BALL and not is_no_team(track.team):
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
        """Return the one player with that name, else that id, else that shirt number.

        The mention's team must be one of ours, or None. The name comes first, because two sources
        may each number their players from 1. It may be spelt in ASCII, or lack a part such as a
        middle name, as long as it fits only one player.
        """
        squad = [player for player in self.players if mention.team in (None, player.team)]
        name = _words(mention.name or mention.id or "")
        number = _bare(mention.number or mention.id or "")
        only_number = not (mention.id or mention.name)
        tests: tuple[Callable[[Player], object], ...] = (
            lambda player: mention.name and name and _words(player.name or "") == name,
            lambda player: mention.id and _bare(player.id) == _bare(mention.id),
            lambda player: name and _words(player.name or player.id) == name,
            lambda player: _is_short_for(name, _words(player.name or player.id)),
            lambda player: _is_short_for(_words(player.name or player.id), name),
            lambda player: mention.team and number and _bare(player.number or "") == number,
            lambda player: only_number and number and _shirt(player) == number,
        )
        for test in tests:
            if len(fitting := list(filter(test, squad))) == 1:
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
        worn = {(player.team, _shirt(player)) for player in self.players}
        shirts = [(who.team or "", _bare(who.number or who.id or "")) for who in mentions]
        by_numbers = [sum((dict(way).get(club), n) in worn for club, n in shirts) for way in ways]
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


def _shirt(player: Player) -> str:
    """Return a player's shirt number. Positions that have none may use them as ids."""
    return _bare(player.number or player.id)


@lru_cache(maxsize=4096)
def _bare(player_id: str) -> str:
    """Return an id or a number without Sportradar's prefix, leading zeros or punctuation."""
    return re.sub(r"^(srplayer)?(0+(?=\d))?", "", spelling_key(player_id))


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """Return a name's words, whatever their order, their case and the spelling of their accents."""
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(PLAIN_LETTERS)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(sorted(re.findall(r"\w+", TRANSCRIBED.sub("", plain))))


@lru_cache(maxsize=4096)
def _is_short_for(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Return whether a name is another one with some words left out or cut to their initials."""
    if not any(word.isalpha() and len(word) > 1 for word in short):
        return False
    initials = Counter(word[0] for word in full if word.isalpha() and word not in short)
    return Counter(word for word in short if word not in full) <= initials


def _likeness(club: str, team: str) -> float:
    """Return 1 for the same name, and otherwise half the share of words that nearly agree."""
    if spelling_key(club) == spelling_key(team):
        return 1.0
    shorter, longer = sorted((_words(club), _words(team)), key=len)
    alike = sum(any(SequenceMatcher(None, a, b).ratio() > 0.8 for b in longer) for a in shorter)
    return 0.5 * alike / max(len(shorter), 1)
