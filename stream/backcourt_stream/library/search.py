"""What the library lists of each match and attack, and the filters that choose among them."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress
from operator import attrgetter
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.circumstances import CIRCUMSTANCES, Wave
from backcourt_models.errors import InputError
from backcourt_models.match_attacks import Attack
from backcourt_models.match_log import MatchLog
from backcourt_models.records import UNIX_MS, Player, Team
from backcourt_models.turns import AttackEnding
from backcourt_stream.library.names import find_club, loose_key

LEADS = {
    "leading": range(1, 1000),
    "level": range(1),
    "trailing": range(-1000, 0),
    "close": range(-2, 3),
}
"""The attackers' lead that each word of the filter `score` stands for."""
ENDINGS: tuple[str, ...] = get_args(AttackEnding)


class Match(Struct, frozen=True, kw_only=True):
    """A match of the library."""

    id: str
    """Its source's id or its folder's name. A second "derby" is "derby (2)"."""
    sport: str
    teams: tuple[Team, ...]
    """Home team first. `id` is the one in this match's log and frames, and `name` is the club's."""
    goals: tuple[int, ...] | None
    """In the order of `teams`. None if nobody kept the score."""
    date: datetime.date | None
    """In UTC. None if the positions are not timed by the calendar."""
    start_ms: int
    end_ms: int
    added_ms: int
    """When it came into the library, in Unix time."""
    model: str | None
    """The hash of the model that it was analyzed with."""
    simulated: bool
    attacks: int
    tracked: bool = True
    """False if there is only a scout's log of it."""
    model_changed: bool = False
    """Whether it was followed live with more than one model, of which `model` is the last."""

    @property
    def clubs(self) -> dict[str, str]:
        """Each team's club, by the team's id."""
        return {team.id: team.name for team in self.teams}


def date_of(t_ms: int) -> datetime.date | None:
    """Return the day of an instant in UTC, or None if it is not in Unix time."""
    if t_ms not in UNIX_MS:
        return None
    return datetime.datetime.fromtimestamp(t_ms / 1000, datetime.UTC).date()


class ListedAttack(Struct, frozen=True, kw_only=True, gc=False):
    """An attack as a search finds it: without its actions, and with the names of the clubs."""

    id: str
    match: str
    date: datetime.date | None
    team: str
    opponent: str | None
    start_ms: int
    end_ms: int
    period: int | None
    clock_ms: int | None
    goals_for: int | None
    goals_against: int | None
    situation: str | None
    formation: str | None
    play: str | None
    """The last of its plays, or the one that was searched for."""
    ended: str | None
    plays: tuple[str, ...]
    players: tuple[str, ...]
    """Those who shot or carried a play, by name where that is known."""
    wave: Wave | None = None
    after_timeout: bool | None = None
    empty_goal: bool | None = None
    suspended_for: int | None = None
    suspended_against: int | None = None
    behind_late: bool | None = None
    circumstances: tuple[str, ...] = ()
    keeper: str | None = None
    """The defending keeper, by name where that is known."""
    duration_ms: int | None = None

    @classmethod
    def of(cls, attack: Attack, match: Match, roster: Sequence[Player]) -> ListedAttack:
        names = {player.id: player.name for player in roster if player.team == attack.team}
        ids = [player for play in attack.plays for player in play.carriers]
        ids += [by.player for a in attack.actions if (by := a.shot or a.event) and by.player]
        keepers = (p.name for p in roster if (p.team, p.id) == (attack.opponent, attack.keeper))
        own: dict[str, Any] = {
            "keeper": next(keepers, None) or attack.keeper,
            "match": match.id,
            "date": match.date,
            "team": match.clubs.get(attack.team, attack.team),
            "opponent": match.clubs.get(attack.opponent or "", attack.opponent),
            "plays": tuple(action.name for action in attack.actions if action.tactic),
            "circumstances": tuple(name for name, holds in CIRCUMSTANCES.items() if holds(attack)),
            "players": tuple(dict.fromkeys(names.get(id) or id for id in ids)),
        }
        rest = {name: getattr(attack, name) for name in cls.__struct_fields__ if name not in own}
        return cls(**rest | own)


def listed_attacks(match: Match, log: MatchLog) -> list[ListedAttack]:
    roster = log.state.players if log.state else ()
    return [ListedAttack.of(attack, match, roster) for attack in log.attacks()]


class Filters(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each filter that is given must hold. Names are compared without regard to their spelling."""

    match: str | None = None
    team: str | None = None
    """The attackers."""
    opponent: str | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None
    """Both days are included. A match without a date passes neither."""
    last: int | None = None
    """Only so many of the latest matches that pass the filters above."""
    play: str | None = None
    player: str | None = None
    situation: str | None = None
    """An attack's `situation`, or a key of CIRCUMSTANCES."""
    formation: str | None = None
    score: str | None = None
    """Before the attack: a word of LEADS, or the attackers' goals and the defenders', as 12:10."""
    ended: str | None = None
    playlist: str | None = None
    """Only its attacks, which then come in its order."""

    def __str__(self) -> str:
        given = ((name, getattr(self, name)) for name in self.__struct_fields__)
        return ", ".join(f"{name} {value}" for name, value in given if value is not None)

    @property
    def on_attacks(self) -> bool:
        """Whether any filter goes by the attack itself, and not only by its match and teams."""
        own = self.play, self.player, self.situation, self.formation, self.score, self.ended
        return any(value is not None for value in (*own, self.playlist))

    def keeps_whole_matches(self, *, both_sides: bool = False) -> bool:
        """Whether every attack of a chosen match passes. With `both_sides`, either team's does."""
        return not self.on_attacks and (both_sides or not (self.team or self.opponent))

    def resolved(self, matches: Sequence[Match]) -> Filters:
        """Return the filters with the library's names for the clubs. Raises InputError."""
        if self.last is not None and self.last < 1:
            raise InputError(f"last is {self.last}, and must be 1 or more")
        if self.match is not None and all(match.id != self.match for match in matches):
            raise InputError(f"the library has no match {self.match!r}")
        if self.since and self.until and self.until < self.since:
            raise InputError(f"until is {self.until}, which is before {self.since}")
        clubs = [team.name for match in matches for team in match.teams]
        team, opponent = (
            None if name is None else find_club(name, clubs) for name in (self.team, self.opponent)
        )
        if team and team == opponent:
            raise InputError(f"{team!r} is both the team and its opponent")
        return replace(self, team=team, opponent=opponent)


def choose_matches(matches: Iterable[Match], filters: Filters) -> list[Match]:
    """Return the matches that pass resolved filters, oldest first."""
    clubs = set(filter(None, (filters.team, filters.opponent)))
    chosen = [
        match
        for match in matches
        if filters.match in (None, match.id)
        and clubs <= {team.name for team in match.teams}
        and (filters.since is None or (match.date and filters.since <= match.date))
        and (filters.until is None or (match.date and match.date <= filters.until))
    ]
    chosen.sort(key=lambda match: match.start_ms if match.date else match.added_ms)
    return chosen[-(filters.last or 0) :]


def choose_attacks(
    attacks: list[ListedAttack], filters: Filters, names: Callable[[str], Mapping[str, list[str]]]
) -> list[ListedAttack]:
    """Return those of one match's attacks that pass resolved filters, but for the play.

    `names` gives the names of a match's players by their ids there. Raises
    InputError for an unknown ending or score.
    """
    if filters.ended is not None and loose_key(filters.ended) not in map(loose_key, ENDINGS):
        raise InputError(f"unknown ending {filters.ended!r}: choose from {', '.join(ENDINGS)}")
    for name in _spellings(filters.situation or "", {*CIRCUMSTANCES}):
        attacks = [attack for attack in attacks if name in attack.circumstances]
        filters = replace(filters, situation=None)
    for field in "team", "opponent", "situation", "formation", "ended":
        if (wanted := getattr(filters, field)) is not None:
            values = list(map(attrgetter(field), attacks))
            same = _spellings(wanted, set(values))
            attacks = list(compress(attacks, map(same.__contains__, values)))
    if filters.score is not None:
        holds = _score_test(filters.score)
        scores = map(attrgetter("goals_for", "goals_against"), attacks)
        attacks = list(compress(attacks, map(holds, scores)))
    if filters.player is not None:
        same = _spellings(filters.player, {name for each in attacks for name in each.players})
        if attacks and not same:
            same = set(names(attacks[0].match).get(filters.player, ()))
        attacks = [attack for attack in attacks if not same.isdisjoint(attack.players)]
    return attacks


def with_play(attacks: list[ListedAttack], play: str, exact: set[str]) -> list[ListedAttack]:
    """Return the attacks that have a play, under its name.

    Calls such as "2+1" and "21" may be two plays, so it is read loosely only if no name is `exact`.
    """
    same = exact or _spellings(play, {name for each in attacks for name in each.plays})
    found = (attack for attack in attacks if not same.isdisjoint(attack.plays))
    return [replace(each, play=min(same.intersection(each.plays))) for each in found]


def unmet(filters: Filters, attacks: Iterable[ListedAttack]) -> Iterator[tuple[str, str, str]]:
    """Yield each filter whose value no attack has, as after a slip, with the values that occur."""
    asked = filters.play, filters.player, filters.situation, filters.formation
    attacks = list(attacks if any(asked) else ())
    values: dict[str, set[str | None]] = {
        "play": {name for attack in attacks for name in attack.plays},
        "player": {name for attack in attacks for name in attack.players},
        "situation": {*CIRCUMSTANCES, *(attack.situation for attack in attacks)},
        "formation": {attack.formation for attack in attacks},
    }
    for name, own in values.items():
        if attacks and (wanted := getattr(filters, name)) and not _spellings(wanted, own):
            yield name, wanted, ", ".join(map(repr, sorted(filter(None, own))[:40])) or "none"


def _spellings(wanted: str, names: Iterable[str | None]) -> set[str]:
    return {name for name in names if name and loose_key(name) == loose_key(wanted)}


@lru_cache(maxsize=16)
def _score_test(score: str) -> Callable[[tuple[int | None, int | None]], bool]:
    """Return a test of the attackers' and the defenders' goals."""
    if leads := LEADS.get(score.strip().lower()):
        return cache(lambda goals: None not in goals and goals[0] - goals[1] in leads)
    if wanted := re.fullmatch(r"\s*(\d{1,3})\s*[:-]\s*(\d{1,3})\s*", score):
        return (int(wanted[1]), int(wanted[2])).__eq__
    raise InputError(f"unknown score {score!r}: give {', '.join(LEADS)}, or one such as 12:10")
