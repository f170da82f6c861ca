"""The match log: what still holds of a match's messages.

The analyzer revises and retracts what it has sent. This is the one place that applies those
changes, and then people's corrections and names, for the feed, the pages and every command.
"""

from collections.abc import Iterable

from backcourt_models.match_attacks import Attack, Coverage, attacks_in, coverage_of, keeps_score
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import (
    Forecast,
    Frame,
    MatchState,
    Message,
    Network,
    Pass,
)
from backcourt_models.revisions import AmendedMessages


class MatchLog:
    """One match. It takes the messages as they were sent, and ignores repeats and frames."""

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self.scoreboards: list[MatchState] = []
        """Every revision of the match's state, since they tell the period and clock at any time.

        A log that is made of these and `messages()` has the same attacks as this one.
        """
        self.source = AmendedMessages()
        self._attacks: list[Attack] | None = None
        for message in messages:
            self.add(message)

    def add(self, message: Message) -> bool:
        """Apply a message, and say whether it was news."""
        if isinstance(message, Frame) or not self.source.add(message):
            return False
        if isinstance(message, MatchState):
            self.scoreboards.append(message)
        if not isinstance(message, (Network, Forecast)):
            self._attacks = None
        return True

    @property
    def state(self) -> MatchState | None:
        """The latest scoreboard, which also has the teams and the players."""
        if self.source.corrections:
            return next((m for m in self.source.holding() if isinstance(m, MatchState)), None)
        return self.scoreboards[-1] if self.scoreboards else None

    def messages(self) -> list[Message]:
        """Return the latest revision of every message that still holds, in order of time."""
        return sorted(self.source.holding(), key=lambda message: message.t_ms)

    def holds(self, id: str) -> bool:
        """Whether a message has come, and has not been retracted."""
        return self.source.analyzed.holds(id)

    @property
    def score(self) -> dict[str, int] | None:
        """Each team's goals so far, or None if neither a scout nor an analyst keeps the score."""
        return self.state.score if self.state and keeps_score(self.source.holding()) else None

    def attacks(self) -> list[Attack]:
        """Return both teams' attacks in order of time, with the one that is still running."""
        if self._attacks is None:
            self._attacks = attacks_in(self._counted(), MatchClock(self.scoreboards))
        return self._attacks

    def coverage(self, team: str) -> Coverage:
        """Return what the match can show of a team, even of one that has had no attack."""
        return coverage_of(self._counted(), team)

    def _counted(self) -> list[Message]:
        """The messages in order of time, with one pass of each team to show a tracked ball."""
        passes: dict[str, Message] = {}
        others = []
        for message in self.source.holding():
            if isinstance(message, Pass):
                passes[message.team] = message
            else:
                others.append(message)
        return sorted([*passes.values(), *others], key=lambda message: message.t_ms)


def standing(messages: Iterable[Message]) -> list[Message]:
    """Return what still holds after the messages of any number of matches, in order of time."""
    return MatchLog(messages).messages()
