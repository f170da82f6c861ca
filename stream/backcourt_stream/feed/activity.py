"""Tells which matches are live, for the screens and overlays whose address names none.

An open match need not be live: its source may have stopped without ending it. The answer depends
only on when each match was played, so it is the same after a reconnect, and on every feed.
"""

from collections.abc import Container, Mapping

from msgspec import Struct

from backcourt_models.messages import MatchState, Message

HANDOVER_S = 5.0
"""A match that has been silent for this long gives way to one that began during its silence."""
OUTAGE_S = 60.0
"""Of two matches that ran side by side, one is left when the other has played on for this long."""
HALF_TIME_S = 1200.0
"""The same at half-time, which lasts 15 minutes at most."""


class Activity(Struct):
    """When one match was played, in Unix time."""

    began_at: float = 0
    played_at: float = 0
    """When its latest frame or message of play came, or 0 if it has had only a start."""
    at_half_time: bool = False

    @property
    def silent_since(self) -> float:
        return max(self.began_at, self.played_at)

    def note(self, message: Message, at: float) -> None:
        """Take a new message of the analyzer's into account."""
        self.began_at = self.began_at or at
        if isinstance(message, MatchState):
            self.at_half_time = message.phase == "break" and (message.period or 0) % 2 == 1
        elif not self.played_at or at - self.played_at < HALF_TIME_S:
            # A message after a longer silence is no play: an abandoned match sends some as it ends.
            self.played_at = max(self.played_at, at)


def ranked(matches: Mapping[str, Activity], ended: Container[str], now: float) -> dict[str, bool]:
    """Say of each match whether it is live, beginning with the one to show.

    The live matches come first, in the order in which they began. The others follow, beginning with
    the one that was played last.
    """
    played = [each for each in matches.values() if each.played_at]
    last_began_at = max((each.began_at for each in played), default=0)
    last_played_at = max((each.played_at for each in played), default=0)

    def is_live(id: str) -> bool:
        match = matches[id]
        since, patience_s = match.silent_since, HALF_TIME_S if match.at_half_time else OUTAGE_S
        has_successor = last_began_at > since and now - since > HANDOVER_S
        return not (id in ended or has_successor or last_played_at - since > patience_s)

    def rank(id: str) -> tuple[bool, float, str]:
        match, live = matches[id], is_live(id)
        return not live, match.began_at if live else -match.silent_since, id

    return {id: is_live(id) for id in sorted(matches, key=rank)}
