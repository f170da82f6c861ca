"""Tell from a team's places who keeps its goal, and how many of its players are suspended."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from backcourt_models.messages import KeeperChange, Suspension

IN_GOAL = 4.5
"""Metres from the middle of his own goal within which a player keeps it. The area has six."""
AT_HOME = 14.0
"""Metres from the goal. With nobody as near as this, and the keeper gone, the goal is empty."""
DEFENDING, DEFENDERS = 11.5, 4
"""A team defends while so many of its players are within this many metres of its goal."""
KEEPER_MS, EMPTY_MS, UNSEEN_KEEPER_MS = 2000, 5000, 14_000
"""How long a keeper, an empty goal, and a defence without a keeper must last to be believed. One
keeper takes about 4 s to replace another, and no team defends for long with its goal empty."""
SHORT_MS, BACK_MS = 11_000, 2000
"""How long a player must be missing, and back again. A substitution leaves a gap of seconds."""
SHORTEST_MS, LONGEST_MS = 100_000, 300_000
"""A player who is missing for less or more than this has lost his sensor, and is not suspended.
Two minutes on the match clock take longer, since it stops."""
MAX_KEPT = 500
"""Changes of keeper, and suspensions. A match has at most a hundred."""

type Whereabouts = Literal["at home", "away", "unseen"]
"""A keeper is in his own half, has gone off or forward, or has vanished from the tracking."""
type _Goal = tuple[str | None, bool | None]
"""The keeper, and whether the goal is empty."""
_EMPTY: _Goal = (None, True)
_UNKNOWN: _Goal = (None, None)


@dataclass
class Keeping:
    """Follows one team's goal. A change is dated from the first look that showed it."""

    match: str
    team: str
    changes: list[KeeperChange] = field(default_factory=list)
    seen: _Goal = _UNKNOWN
    seen_ms: int = 0

    @property
    def believed(self) -> _Goal:
        return (self.changes[-1].keeper, self.changes[-1].empty_goal) if self.changes else _UNKNOWN

    def look(
        self, t_ms: int, nearest: str, metres: list[float], keeper: Whereabouts | None
    ) -> None:
        """Take the players' distances from the goal, smallest first, and who has the smallest.

        `keeper` tells of the one who was believed to be in goal, if anyone was.
        """
        seen = believed = self.believed
        if metres[0] < IN_GOAL:
            seen = nearest, False
        elif keeper == "unseen" or (keeper != "at home" and metres[DEFENDERS - 1] < DEFENDING):
            seen = _UNKNOWN
        elif keeper == "away" and metres[0] > AT_HOME:
            seen = _EMPTY
        if seen != self.seen:
            self.seen, self.seen_ms = seen, t_ms
        wait_ms = {_EMPTY: EMPTY_MS, _UNKNOWN: UNSEEN_KEEPER_MS}.get(seen, KEEPER_MS)
        if seen == believed or t_ms - self.seen_ms < wait_ms:
            return
        since_ms = self.seen_ms
        if (believed, seen) == (_EMPTY, _UNKNOWN):  # a keeper without a sensor had come on
            since_ms, self.changes = self.changes[-1].t_ms, self.changes[:-1]
        change = KeeperChange(
            id="",
            match=self.match,
            t_ms=since_ms,
            team=self.team,
            keeper=seen[0],
            empty_goal=seen[1],
            source="tracking",
        )
        self.changes = [*self.changes[-MAX_KEPT:], change]


@dataclass
class Strength:
    """Follows how many players one team lacks, once it has been seen with all of them."""

    match: str
    team: str
    served: list[Suspension] = field(default_factory=list)
    serving: list[tuple[Suspension, int]] = field(default_factory=list)
    """Oldest first, each with what `played_ms` was when it was noticed."""
    played_ms: int = 0
    """For how long the team has been watched in play."""
    was_full: bool = False
    lacks_sensors: bool = False
    """Whether a gap has proved to be no suspension. Later ones then count only once they end."""
    missing: int = 0
    missing_ms: int = 0
    missing_clock_ms: int | None = None

    @property
    def running(self) -> list[Suspension]:
        return [] if self.lacks_sensors else [each for each, _ in self.serving]

    def look(self, t_ms: int, clock_ms: int | None, missing: int, step_ms: int) -> None:
        self.played_ms += step_ms
        self.was_full |= missing == 0
        if self.serving and self.played_ms - self.serving[0][1] > LONGEST_MS:
            self.serving, self.was_full, self.lacks_sensors = [], False, True
        if missing != self.missing:
            self.missing, self.missing_ms, self.missing_clock_ms = missing, t_ms, clock_ms
        lasted_ms = t_ms - self.missing_ms
        while self.was_full and len(self.serving) < missing and lasted_ms >= SHORT_MS:
            begun = Suspension(
                id=str(len(self.serving)),
                match=self.match,
                t_ms=self.missing_ms,
                team=self.team,
                clock_ms=self.missing_clock_ms,
                source="tracking",
            )
            self.serving.append((begun, self.played_ms))
        while len(self.serving) > missing and lasted_ms >= BACK_MS:
            if self.missing_ms - self.serving[0][0].t_ms >= SHORTEST_MS:
                ended = replace(self.serving.pop(0)[0], end_ms=self.missing_ms)
                self.served = [*self.served[-MAX_KEPT:], ended]
            else:
                self.serving.pop()
                self.lacks_sensors = True
