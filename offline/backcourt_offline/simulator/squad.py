"""A club on match day: its habits, who is on court, and the way to and from the bench."""

from collections.abc import Sequence
from itertools import zip_longest
from random import Random

from backcourt_models.records import Player
from backcourt_models.sport import POSITIONS, Position
from backcourt_offline.simulator.court import CENTRE, End
from backcourt_offline.simulator.defence import FORMATIONS
from backcourt_offline.simulator.plays import Play
from backcourt_offline.simulator.stage import Stage

CLUBS = ("Northport", "Eastfield", "Southbridge", "Westhaven", "Lakeside", "Hillcrest")
SQUAD: tuple[Position, ...] = (*POSITIONS, *POSITIONS, "CB")
"""The starting seven, a reserve for each, and a specialist who only defends."""
SUSPENSION_S = 120.0
CHANGE_MS = 6.0
"""How fast a player runs off to be replaced, in m/s."""


class Squad:
    """One team. `first` is the stage's number for its first player, and `end` what it attacks."""

    def __init__(
        self, club: int, first: int, end: End, plays: Sequence[Play], playbook_seed: int
    ) -> None:
        habits = Random(f"club {club} {playbook_seed}")
        self.town = CLUBS[club]
        self.id = f"{self.town} HC"
        self.end = end
        self.formations = {name: habits.uniform(0.3, 1.0) for name in FORMATIONS}
        self.formations[list(FORMATIONS)[club % len(FORMATIONS)]] += 2.0
        self.formation = "6:0"
        self.has_specialist = club % 3 != 2
        self.seven_share = habits.uniform(0.05, 0.16)
        self.plays = {play: habits.uniform(0.4, 1.6) for play in plays}
        self.players = {
            first + index: Player(
                str(100_000 + 100 * club + index + 1),
                self.id,
                f"Player {index + 1}",
                str(index + 1),
            )
            for index in range(len(SQUAD))
        }
        self.time_outs_s: list[float] = []
        """The match clock at which its coach wants each of his remaining time-outs."""
        self._first = first
        self._chosen: dict[str, int] = {role: first + i for i, role in enumerate(POSITIONS)}
        self._suspended = ""
        self._suspended_until = 0.0
        self.roles: dict[str, int] = {}
        """Who is on court, or on his way there."""

    @property
    def outfield(self) -> dict[str, int]:
        return {role: player for role, player in self.roles.items() if role != "GK"}

    def role_of(self, player: int) -> str:
        return next(role for role, other in self.roles.items() if other == player)

    def nearest(self, stage: Stage, place: complex) -> int:
        """The outfield player who is closest to a place."""
        return min(self.outfield.values(), key=lambda p: abs(stage.at(p, stage.now) - place))

    def seat(self, player: int) -> complex:
        """A team's bench stands beside the half that it defends."""
        return complex(CENTRE.real - self.end.sign * (3.5 + 0.55 * (player - self._first)), -1.6)

    def rotate(self, role: str) -> None:
        """Choose the other player of a position from the next change on."""
        if role != self._suspended:
            self._chosen[role] = self._reserve(role)

    def short_handed(self, now: float) -> bool:
        return now < self._suspended_until

    def suspend(self, stage: Stage, role: str) -> int:
        """Send the player in a role off for two minutes, and return him."""
        player = self.roles[role]
        self.roles[role] = self.roles["PV"]
        del self.roles["PV"]
        self._suspended, self._suspended_until = role, stage.now + SUSPENSION_S
        self._leave(stage, player, 3.0)
        return player

    def selection(self, now: float, *, attacking: bool, seven: bool = False) -> dict[str, int]:
        """Who should be on court. Short-handed, the pivot fills the gap."""
        roles = dict(self._chosen)
        if self.short_handed(now):
            roles[self._suspended] = roles["PV"]
            del roles["PV"]
            return roles
        self._suspended = ""
        if seven:
            del roles["GK"]
            roles["P2"] = self._reserve("PV")
        elif self.has_specialist and not attacking:
            roles["CB"] = self._first + len(SQUAD) - 1
        return roles

    def change(self, stage: Stage, roles: dict[str, int]) -> None:
        """Substitute: nobody steps on before the one whom he replaces has stepped off."""
        leaving = [player for player in self.roles.values() if player not in roles.values()]
        coming = [player for player in roles.values() if player not in self.roles.values()]
        for out, substitute in zip_longest(leaving, coming):
            free = stage.now if out is None else self._leave(stage, out, CHANGE_MS)
            if substitute is not None:
                ready = stage.go(substitute, self._gate(stage) - 0.6j, speed=3.0)
                stage.fixed_until[substitute] = max(free, ready)
        self.roles = roles

    def _reserve(self, role: str) -> int:
        return self._first + (self._chosen[role] - self._first + 7) % 14

    def _gate(self, stage: Stage) -> complex:
        return complex(CENTRE.real - self.end.sign * stage.rng.uniform(0.8, 4.2), -0.2)

    def _leave(self, stage: Stage, player: int, speed: float) -> float:
        off = stage.fixed_until[player] = stage.go(player, self._gate(stage), speed=speed)
        stage.go(player, self.seat(player), speed=1.5)
        return off
