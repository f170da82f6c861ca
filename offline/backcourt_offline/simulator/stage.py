"""The choreography: waypoints for every player and ball, written ahead of a moving `now`.

Times are seconds from the start of the recording. Players are numbered across both teams.
"""

from bisect import bisect_right
from random import Random
from typing import Literal, NamedTuple

from backcourt_offline.simulator.court import towards

Style = Literal["pass", "hand-off", "bounce", "lob"]

SPRINT_MS = 7.6
"""The fastest mean speed of a run, in m/s. Sway and sensor error add to it."""
JOG_MS = 3.5
NOBODY = -1


class Knot(NamedTuple):
    """A ball is with `player`, or else at `place`. Between unlike knots it flies or rolls."""

    t: float
    player: int
    place: complex = 0j
    dribbled: bool = False


class Throw(NamedTuple):
    """A ball that went from one player's hands to another's."""

    t: float
    passer: int
    receiver: int
    style: Style


class Stage:
    """Everyone's path so far, and the ball in play."""

    def __init__(self, rng: Random, players: list[complex], balls: list[complex]) -> None:
        self.rng = rng
        self.now = 0.0
        self.times = [[0.0] for _ in players]
        self.places = [[place] for place in players]
        self.fixed_until = [0.0] * len(players)
        """A path is never rewritten before this: the ball or a substitution depends on it."""
        self.knots = [[Knot(0.0, NOBODY, place)] for place in balls]
        self.ball = 0
        self.throws: list[Throw] = []

    @property
    def holder(self) -> int:
        return self.knots[self.ball][-1].player

    @property
    def ball_place(self) -> complex:
        last = self.knots[self.ball][-1]
        return last.place if last.player == NOBODY else self.at(last.player, self.now)

    def scatter(self, metres: float) -> complex:
        """A random offset with this standard deviation on each axis."""
        return complex(self.rng.gauss(0, metres), self.rng.gauss(0, metres))

    def at(self, player: int, t: float) -> complex:
        times, places = self.times[player], self.places[player]
        after = bisect_right(times, t)
        if after == len(times):
            return places[-1]
        share = (t - times[after - 1]) / (times[after] - times[after - 1])
        return places[after - 1] + (places[after] - places[after - 1]) * share

    def go(
        self,
        player: int,
        place: complex,
        *,
        leave: float | None = None,
        arrive: float = 0.0,
        speed: float = SPRINT_MS,
    ) -> float:
        """Replace a player's plans by a run no faster than `speed`, and return when it ends."""
        leave = max(self.now if leave is None else leave, self.fixed_until[player])
        origin = self.at(player, leave)
        arrive = max(arrive, leave + abs(place - origin) / speed + 1e-3)
        kept = bisect_right(self.times[player], leave)
        self.times[player][kept:] = leave, arrive
        self.places[player][kept:] = origin, place
        return arrive

    def wait(self, seconds: float, *, dribbled: bool = False) -> None:
        """Let time pass, with the ball staying where or with whom it is."""
        self.now += max(seconds, 0.0)
        self._tie(self.knots[self.ball][-1]._replace(t=self.now, dribbled=dribbled))

    def carry(self, place: complex, speed: float = JOG_MS, *, dribbled: bool = False) -> None:
        """The holder takes the ball to a place."""
        self.wait(self.go(self.holder, place, speed=speed) - self.now, dribbled=dribbled)

    def fly(self, place: complex, speed: float) -> None:
        """The ball flies or rolls to a place."""
        self.wait(0)
        self.now += abs(place - self.ball_place) / speed + 1e-3
        self._tie(Knot(self.now, NOBODY, place))

    def fly_to(self, player: int, seconds: float) -> None:
        """The ball reaches a player, wherever his run has taken him by then."""
        self.wait(0)
        self.now += seconds
        self._tie(Knot(self.now, player))

    def flight_s(self, metres: float, style: Style) -> float:
        """Draw how long a pass is in the air. Longer passes are thrown harder."""
        if style == "lob":
            return self.rng.uniform(0.55, 0.7) + metres / 22
        if style == "hand-off":
            return 0.12 + metres / self.rng.uniform(6, 9)
        speed = min(8.5 + 0.55 * metres, 15.5) * self.rng.uniform(0.87, 1.15)
        return 0.05 + metres / (speed * (0.75 if style == "bounce" else 1))

    def throw(self, receiver: int, style: Style = "pass", seconds: float | None = None) -> None:
        """The holder passes to a team-mate."""
        if seconds is None:
            seconds = self.flight_s(abs(self.at(receiver, self.now + 0.5) - self.ball_place), style)
        self.throws.append(Throw(self.now, self.holder, receiver, style))
        self.fly_to(receiver, seconds)

    def drop(self) -> None:
        """The holder lets the ball go, and it comes to rest near him."""
        self.fly(self.ball_place + self.scatter(0.5), 1.5)

    def fetch(self, player: int, speed: float = JOG_MS) -> None:
        """A player goes to the resting ball and picks it up."""
        beside = towards(self.ball_place, self.at(player, self.now), 0.3)
        self.wait(self.go(player, beside, speed=speed) - self.now)
        self.fly_to(player, 0.4)

    def _tie(self, knot: Knot) -> None:
        self.knots[self.ball].append(knot)
        if knot.player != NOBODY:
            self.fixed_until[knot.player] = max(self.fixed_until[knot.player], knot.t)
