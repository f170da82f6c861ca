"""Where defenders stand, and how they follow the ball."""

from backcourt_offline.simulator.court import End, clamp, legal, towards
from backcourt_offline.simulator.stage import Stage

FORMATIONS = {
    "6:0": (7.4 + 2.5j, 4.5 + 5.5j, 1.5 + 6.8j, -1.5 + 6.8j, -4.5 + 5.5j, -7.4 + 2.5j),
    "5:1": (7.2 + 2.7j, 4.3 + 5.6j, 9.5j, 6.5j, -4.3 + 5.6j, -7.2 + 2.7j),
    "3:2:1": (6.8 + 3.5j, 4 + 7.8j, 9.7j, 6.5j, -4 + 7.8j, -6.8 + 3.5j),
    "4:2": (7.4 + 2j, 4 + 5.6j, 2.4 + 9j, -2.4 + 9j, -4 + 5.6j, -7.4 + 2j),
}
"""Spots as the attackers see them, from the defenders' own left wing to their right."""
SHORT_HANDED = (6.9 + 3.2j, 3.6 + 6.1j, 6.8j, -3.6 + 6.1j, -6.9 + 3.2j)
ORDER = ("LW", "LB", "CB", "PV", "RB", "RW")

SHIFT_M = 1.1
"""How far the line slides towards a ball on the flank."""
STEP_OUT_M = 1.8
"""The furthest that the nearest defender leaves his post to meet the holder."""
CONTACT_M = 0.8
SHUFFLE_MS = 4.5


class Defence:
    """One team's defence of one end, for one possession."""

    def __init__(self, stage: Stage, end: End, roles: dict[str, int], formation: str) -> None:
        self._stage = stage
        self._end = end
        self._keeper = roles["GK"]
        players = [roles[role] for role in ORDER if role in roles]
        full = len(players) == len(ORDER)
        self.formation = formation if full else None
        depth = stage.rng.gauss(0, 0.2) * 1j
        self._posts = {
            player: spot + depth + stage.scatter(0.2)
            for player, spot in zip(
                players, FORMATIONS[formation] if full else SHORT_HANDED, strict=True
            )
        }

    def fall_back(self, least_ms: float, most_ms: float) -> float:
        """Run to the posts at speeds between the two, and return when the last is there."""
        stage = self._stage
        return max(
            stage.go(player, self._end.place(spot), speed=stage.rng.uniform(least_ms, most_ms))
            for player, spot in (*self._posts.items(), (self._keeper, 1j))
        )

    def follow(self, ball: complex, arrive: float) -> None:
        """Slide towards the spot where the ball will be, with one man stepping out at it."""
        stage = self._stage
        shift = SHIFT_M * clamp(ball.real / 6, -1, 1)
        marker = min(self._posts, key=lambda player: abs(self._posts[player] + shift - ball))
        for player, post in self._posts.items():
            spot = post + shift + stage.scatter(0.22)
            gap = abs(ball - spot)
            if player == marker and gap < 5:
                step = min(gap - CONTACT_M, STEP_OUT_M * stage.rng.uniform(0.4, 1))
                spot = towards(spot, ball, step)
            leave = stage.now + stage.rng.uniform(0.05, 0.3)
            place = self._end.place(legal(spot))
            stage.go(player, place, leave=leave, arrive=arrive, speed=SHUFFLE_MS)
        guard = complex(clamp(ball.real / 6, -1.3, 1.3), stage.rng.uniform(0.5, 1.3))
        stage.go(self._keeper, self._end.place(guard), arrive=arrive, speed=SHUFFLE_MS)
