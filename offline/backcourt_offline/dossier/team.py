"""One team's side of its matches, with each player known by his name in all of them."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

from msgspec.structs import replace

from backcourt_models.actions import Action
from backcourt_models.match_attacks import Attack, Coverage
from backcourt_models.sport import sport_named
from backcourt_models.statistics import Counts, actions_of, combined, count
from backcourt_offline.review.analyzed_match import AnalyzedMatch
from backcourt_stream.library.names import loose_key


class Team:
    """In its attacks, shooters and keepers have their names for ids, since sensors change hands."""

    def __init__(self, id: str, matches: Sequence[AnalyzedMatch]) -> None:
        self.id, self.matches = id, matches
        self.name, self.sport = matches[0].team_name(id), sport_named(matches[0].state.sport)
        self._spellings: dict[tuple[str, str], str] = {}
        self._numbers: dict[str, str] = {}

    @cached_property
    def attacks(self) -> list[Attack]:
        """Both teams' attacks."""
        return [attack for match in self.matches for attack in self._named(match)]

    @cached_property
    def own(self) -> list[Attack]:
        return [attack for attack in self.attacks if attack.team == self.id]

    @cached_property
    def faced(self) -> list[Attack]:
        return [attack for attack in self.attacks if attack.team != self.id]

    @cached_property
    def total(self) -> Counts:
        """What its own attacks add up to."""
        return count(self.own, coverage=combined(self.coverages))

    @cached_property
    def coverages(self) -> list[Coverage]:
        """What each match can show of it."""
        return [_coverage(match, self.id) for match in self.matches]

    @cached_property
    def opposing_coverages(self) -> list[Coverage]:
        """What each match can show of its opponents."""
        ids = (next((t.id for t in m.state.teams if t.id != self.id), None) for m in self.matches)
        pairs = zip(self.matches, ids, strict=True)
        return [_coverage(match, id) if id else Coverage() for match, id in pairs]

    @cached_property
    def whole(self) -> Team:
        """The team with all of its attacks, where filters have chosen only some."""
        if any(match.whole for match in self.matches):
            return Team(self.id, [match.whole or match for match in self.matches])
        return self

    def with_number(self, player: str) -> str:
        """One of its players, with his latest shirt number if that is known."""
        return f"{player} ({self._numbers[player]})" if player in self._numbers else player

    def name_of(self, match: AnalyzedMatch, team: str, id: str) -> str:
        """A player's name as it was first spelt. Namesakes are told apart by their numbers."""
        player = match.player(team, id)
        squad = (each for each in match.state.players if each.team == team and each.id != id)
        called = player.name or id
        if any(each.name == called and each.number != player.number for each in squad):
            return f"{called} ({player.number or id})"
        called = self._spellings.setdefault((team, loose_key(called)), called)
        if team == self.id and player.number and player.number not in called.split():
            self._numbers[called] = player.number
        return called

    def _named(self, match: AnalyzedMatch) -> Iterable[Attack]:
        name = cache(partial(self.name_of, match))

        def named(action: Action, opponent: str) -> Action:
            shot, keeper = action.shot, action.keeper and name(opponent, action.keeper)
            shot = shot and replace(shot, player=shot.player and name(shot.team, shot.player))
            return replace(action, shot=shot, keeper=keeper)

        for attack in match.log.attacks():
            actions = tuple(named(action, attack.opponent or "") for action in attack.actions)
            yield replace(attack, actions=actions)


def _coverage(match: AnalyzedMatch, team: str) -> Coverage:
    """The attacks have it at hand, and the log would go through all messages again."""
    known = [
        attack.coverage for attack in (match.whole or match).log.attacks() if attack.team == team
    ]
    return combined(known) if known else match.log.coverage(team)


def shots_of(attacks: Iterable[Attack]) -> list[Action]:
    """The shots, other than those of a match whose scout logged only the goals."""
    return actions_of((a for a in attacks if not a.coverage.only_goals), lambda action: action.shot)
