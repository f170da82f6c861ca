"""The matches on the feed, for a picker that has the messages of only one of them."""

import time

import msgspec
from msgspec import Struct

from backcourt_models.messages import MatchState
from backcourt_stream.feed.history import History
from backcourt_stream.feed.hub import Hub


class ListedMatch(Struct):
    id: str
    teams: list[str]
    ended: bool
    live: bool
    """Whether a screen that follows the live match may stay with it."""


class MatchList:
    """Remembers each match's teams, since finding them unpacks an ended match."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._teams: dict[tuple[str, str], list[str]] = {}

    def listed(self) -> list[ListedMatch]:
        """Return the live matches as they began, and then the others, the latest first."""
        histories = self._hub.state.histories
        runs = {(each.match, each.run): each for each in histories.values()}
        self._teams = {run: self._teams.get(run) or _teams(each) for run, each in runs.items()}
        return [
            ListedMatch(id, self._teams[id, each.run], each.ended_at is not None, live)
            for id, live in self._hub.live(time.time()).items()
            for each in [histories[id]]
        ]


def _teams(history: History) -> list[str]:
    for entry in history.since(-1):
        if entry.json.startswith('{"type":"match_state"'):
            teams = msgspec.json.decode(entry.json, type=MatchState).teams
            if len(teams) > 1:
                return [team.name for team in teams]
    return []
