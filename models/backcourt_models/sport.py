"""A sport as a value: its court, its targets and its teams."""

from dataclasses import dataclass
from typing import Literal

from backcourt_models.errors import InputError
from backcourt_models.handling import DRIBBLED, THROWN, Handling

Position = Literal["LW", "LB", "CB", "PV", "RB", "RW", "GK"]
POSITIONS: tuple[Position, ...] = ("LW", "LB", "CB", "PV", "RB", "RW", "GK")
"""Handball's line-up positions in the order of a move's slots: left wing to right wing, keeper."""

Spots = tuple[tuple[float, float], ...]
"""Places as (metres right of centre as the attacker sees it, metres from the end line)."""


@dataclass(frozen=True)
class Sport:
    """Lengths are metres. The two targets lie on the court's long axis."""

    name: str
    length: float
    width: float
    target_inset: float
    """From the end line to the middle of the goal or hoop."""
    target_radius: float
    """Half the width of the goal or hoop."""
    outfield: int
    """Players a side at full strength, without the keeper."""
    keeper: bool
    periods: int
    period_ms: int
    handling: Handling
    attack_spots: Spots
    """Where each outfield slot usually stands in attack."""
    defence_spots: Spots
    """The same in defence. The defenders' left is the attackers' right."""

    @property
    def players(self) -> int:
        """The most that one team has on court."""
        return self.outfield + self.keeper

    @property
    def target(self) -> tuple[float, float]:
        """What every attack runs at in canonical form, in metres from a corner."""
        return self.length - self.target_inset, self.width / 2

    def from_corner(self, x: float, y: float) -> tuple[float, float]:
        """Turn metres from the centre into metres from a corner, to the centimetre."""
        return round(100 * x + 50 * self.length) / 100, round(100 * y + 50 * self.width) / 100


HANDBALL = Sport(
    name="handball",
    length=40.0,
    width=20.0,
    target_inset=0.0,
    target_radius=1.5,
    outfield=6,
    keeper=True,
    periods=2,
    period_ms=1_800_000,
    handling=THROWN,
    attack_spots=((-9, 1.2), (-5.5, 11.5), (0, 12.5), (0, 6.4), (5.5, 11.5), (9, 1.2)),
    defence_spots=((7.4, 2.5), (4.5, 5.5), (1.5, 6.8), (-1.5, 6.8), (-4.5, 5.5), (-7.4, 2.5)),
)
BASKETBALL = Sport(
    name="basketball",
    length=28.65,
    width=15.24,
    target_inset=1.6,
    target_radius=0.23,
    outfield=5,
    keeper=False,
    periods=4,
    period_ms=720_000,
    handling=DRIBBLED,
    attack_spots=((-6, 2.5), (-4, 8), (0, 4), (4, 8), (6, 2.5)),
    defence_spots=((3.5, 2.5), (2.5, 6), (0, 3), (-2.5, 6), (-3.5, 2.5)),
)
SPORTS = {sport.name: sport for sport in (HANDBALL, BASKETBALL)}


def sport_named(name: str) -> Sport:
    """Look a sport up, raising InputError for one that is not known."""
    try:
        return SPORTS[name.lower()]
    except KeyError:
        raise InputError(f"unknown sport {name!r}: choose {' or '.join(SPORTS)}") from None
