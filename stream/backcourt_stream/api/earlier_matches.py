"""What a team usually does: its attacks in the library's latest matches before a live one."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace

from backcourt_models.actions import Action
from backcourt_models.amendments import Names, with_new_names
from backcourt_models.errors import InputError
from backcourt_models.match_attacks import Attack
from backcourt_models.messages import MatchState, Naming
from backcourt_models.records import UNIX_MS, Player, Team
from backcourt_stream.library.aliases import aliases_for, properly_named
from backcourt_stream.library.amendments import corrections_of
from backcourt_stream.library.library import Library
from backcourt_stream.library.names import loose_key
from backcourt_stream.library.search import Match

USUAL_MATCHES = 5
"""As many as a dossier is usually made of. Older ones had other plays and players."""
KEPT_MATCHES = 40
"""So many stay in memory: both teams' for four matches that are watched at once."""


class EarlierMatches:
    """It reads the library, so call it in a thread."""

    def __init__(self, library: Library | None) -> None:
        self._library = library
        self._read = lru_cache(KEPT_MATCHES)(self._attacks_and_players)

    def attacks(
        self, state: MatchState, today: Sequence[Attack], names: Names | None = None
    ) -> dict[str, list[Attack]]:
        """Return each team's earlier attacks, with the ids that it and its players have today.

        `names` are those of the model in use, which need not be the one that `add` was last given.
        """
        found: dict[str, list[Attack]] = {team.id: [] for team in state.teams}
        if self._library is None:
            return found
        with suppress(InputError):  # the match's own figures do not wait for a repair
            matches = [match for match in self._library.matches() if _precedes(match, state)]
            with self._library.reading() as db:
                aliases = aliases_for(db, None)
            state = replace(state, teams=properly_named(state.teams, aliases))
            state = replace(state, players=properly_named(state.players, aliases))
            for team in state.teams:
                earlier = (self._of_team(m, team, state, today, names or {}) for m in matches[::-1])
                for attacks in islice(filter(None, earlier), USUAL_MATCHES):
                    found[team.id] += attacks
        return found

    def _of_team(
        self, match: Match, team: Team, state: MatchState, today: Sequence[Attack], names: Names
    ) -> list[Attack]:
        club = next((t.id for t in match.teams if loose_key(t.name) == loose_key(team.name)), None)
        if club is None:
            return []
        assert self._library
        with self._library.reading() as db:
            corrections = len(list(corrections_of(db, match.id)))
        attacks, players = self._read(match, tuple(names.items()), corrections)
        spans = {(attack.start_ms, attack.end_ms) for attack in today}
        if any((attack.start_ms, attack.end_ms) in spans for attack in attacks):
            return []  # it is this very match, which has ended or is being played again
        named = {loose_key(p.name): p.id for p in state.players if p.name and p.team == team.id}
        ids = {p.id: named.get(loose_key(p.name)) for p in players if p.name and p.team == club}

        def renamed(action: Action) -> Action:
            if not (action.shot and named and action.shot.player in ids):
                return action
            return replace(action, shot=replace(action.shot, player=ids[action.shot.player] or ""))

        # A source may use a match's id again, and today's must not be taken for it.
        label = f"before {state.match}: {match.id}"
        own = [
            replace(attack, match=label, team=team.id, actions=tuple(map(renamed, attack.actions)))
            for attack in attacks
            if attack.team == club
        ]
        # If nobody can be known again, every shooter would seem to shoot more than usual.
        shooters = {shot.player for attack in own for shot in attack.shots}
        squad = {shot.player for attack in today for shot in attack.shots}
        squad |= {player.id for player in state.players}
        return [] if shooters and squad and shooters.isdisjoint(squad) else own

    def _attacks_and_players(
        self, match: Match, names: tuple[tuple[str, Naming], ...], _corrections: int
    ) -> tuple[list[Attack], tuple[Player, ...]]:
        """The number of corrections is only part of the cache's key."""
        assert self._library
        log = self._library.log(match.id)
        if names:
            log.source.names = with_new_names(log.source.names, dict(names))
        return log.attacks(), log.state.players if log.state else ()


def _precedes(match: Match, state: MatchState) -> bool:
    is_later = match.date is not None and state.t_ms in UNIX_MS and match.start_ms > state.t_ms
    return match.sport == state.sport and not is_later
