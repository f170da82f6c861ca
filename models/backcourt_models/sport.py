"""A sport as a value: its court, its targets and its teams."""

from dataclasses import dataclass
from typing import Literal

from backcourt_models.errors import InputError

Position = Literal["LW", "LB", "CB", "PV", "RB", "RW", "GK"]
POSITIONS: tuple[Position, ...] = ("LW", "LB", "CB", "PV", "RB", "RW", "GK")
"""Handball's line-up positions in the order of a move's slots: left wing to right wing, keeper."""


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
    period_ms: int

    @property
    def players(self) -> int:
        """The most that one team has on court."""
        return self.outfield + self.keeper

    @property
    def target(self) -> tuple[float, float]:
        """What every attack runs at in canonical form, in metres from a corner."""
        return self.length - self.target_inset, self.width / 2


HANDBALL = Sport("handball", 40.0, 20.0, 0.0, 1.5, outfield=6, keeper=True, period_ms=1_800_000)
BASKETBALL = Sport(
    "basketball", 28.65, 15.24, 1.6, 0.23, outfield=5, keeper=False, period_ms=720_000
)
SPORTS = {sport.name: sport for sport in (HANDBALL, BASKETBALL)}


def sport_named(name: str) -> Sport:
    """Look a sport up, raising InputError for one that is not known."""
    try:
        return SPORTS[name.lower()]
    except KeyError:
        raise InputError(f"unknown sport {name!r}: choose {' or '.join(SPORTS)}") from None
