"""Places on the court, as complex numbers.

A *place* is x + yj, in metres from a corner. A *spot* is u + dj as the attackers see it: u metres
right of the goal's middle, d metres from the goal line.
"""

from dataclasses import dataclass

from backcourt_models.sport import HANDBALL

AREA_M = 6.0
CENTRE = complex(HANDBALL.length, HANDBALL.width) / 2

HOME = {
    "LW": -9 + 1.2j,
    "LB": -5.8 + 12j,
    "CB": 13j,
    "PV": 6.4j,
    "RB": 5.8 + 12j,
    "RW": 9 + 1.2j,
    "P2": 3.5 + 6.2j,
}
"""Where each attacking role waits. P2 is the second pivot, who plays in the keeper's stead."""


@dataclass(frozen=True)
class End:
    """One goal, and the view of those who attack it."""

    sign: int
    """1 for the goal at high x, -1 for the other."""

    @property
    def opposite(self) -> End:
        return End(-self.sign)

    def place(self, spot: complex) -> complex:
        return CENTRE + self.sign * complex(CENTRE.real - spot.imag, -spot.real)

    def spot(self, place: complex) -> complex:
        offset = (place - CENTRE) * self.sign
        return complex(-offset.imag, CENTRE.real - offset.real)


def clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


def mirror(spot: complex) -> complex:
    return -spot.conjugate()


def towards(origin: complex, target: complex, metres: float) -> complex:
    """Go `metres` from `origin` in the direction of `target`."""
    return origin + (target - origin) * metres / max(abs(target - origin), 1e-9)


def goal_mouth(spot: complex) -> complex:
    """The nearest spot between the posts."""
    return complex(clamp(spot.real, -HANDBALL.target_radius, HANDBALL.target_radius))


def legal(spot: complex, reach: float = AREA_M + 0.2) -> complex:
    """The nearest spot that is on court and at least `reach` from the goal mouth."""
    spot = complex(clamp(spot.real, -9.6, 9.6), max(spot.imag, 0.5))
    mouth = goal_mouth(spot)
    return spot if abs(spot - mouth) >= reach else towards(mouth, spot, reach)
