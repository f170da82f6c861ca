"""What the players' running shows of a whole recording: its clock, its scale and its origin.

Benches and the way to the dressing room lie off the court, but hardly anyone runs there.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.errors import InputError
from backcourt_models.sport import Sport
from backcourt_offline.readers.court import (
    FILLED,
    LINE_M,
    NOISE_M,
    ORIGINS,
    SAMPLE_MS,
    Origin,
    corner_of,
)

MAX_SAMPLES = 2000
RUNNING = 2.5
"""m/s. Faster than a walk."""
PLAYER_SPEED = 12.0
"""m/s. Handball players reach 8.8."""
JITTER_M = 0.75
"""What the sensors' error of 9 cm may add to one step, in a million of them."""
TOO_FAST = 0.1
"""A share of impossible steps that no sensor's faults explain."""
FEWEST_STEPS, FEWEST_RUNS = 1000, 200
"""Samples of any movement, and of running. Fewer show nothing."""
SHIFTED, OFF_COURT = 0.1, 0.25
"""Shares of the running beyond the lines: more than substitutions explain, and far more."""
BETTER = 3
"""Another place for the court is plainly right if it leaves this many times less outside."""
SHORT_M = 6.0
"""Wings run into the corners, so play does not stop this far from a goal line."""
LONG_MS = 60_000
"""In this long, two teams use the court's width or its length."""


@dataclass(frozen=True)
class Running:
    """A sample of the players' steps."""

    sport: Sport
    places: Floats
    """Where someone ran."""
    too_fast: float
    """The share of steps that nobody can make, within a frame or within half a second."""
    spread: Doubles | None
    """The length and width that the walking takes up. None for a drill or a single attack."""

    @classmethod
    def of(cls, t_ms: Ints, xy: Floats, sport: Sport) -> "Running":
        """Sample the players' places, of shape (frames, players, 2)."""
        first = np.arange(0, len(t_ms) - 1, len(t_ms) // MAX_SAMPLES + 1)
        later = np.searchsorted(t_ms, t_ms[first] + SAMPLE_MS).clip(max=len(t_ms) - 1)
        places, too_fast = _measured(xy[first]), 0.0
        for last in first + 1, later:
            metres = np.hypot(*np.moveaxis(_measured(xy[last]) - places, 2, 0))
            seconds = (t_ms[last] - t_ms[first])[:, None] / 1000
            impossible = metres > PLAYER_SPEED * seconds + JITTER_M
            if (steps := np.isfinite(metres).sum()) >= FEWEST_STEPS:
                too_fast = max(too_fast, impossible.sum() / steps)
        walks = (metres > NOISE_M) & ~impossible
        is_match = t_ms[-1] - t_ms[0] >= LONG_MS and walks.any(axis=0).sum() >= 2 * sport.outfield
        spread = np.ptp(np.percentile(places[walks], [1, 99], axis=0), axis=0) if is_match else None
        return cls(sport, places[walks & (metres > RUNNING * seconds)], too_fast, spread)

    def other_corner(self) -> Doubles | None:
        """The court's low corner, if each axis counts from a line or the middle in its own way."""
        usual = min(map(self._outside_from, ORIGINS))
        corners = (-self._size * shares for shares in product((0, 0.5, 1), repeat=2))
        fitting = [corner for corner in corners if BETTER * self._outside(corner) < usual]
        return fitting[0] if usual > OFF_COURT and len(fitting) == 1 else None

    def other_origin(self, origin: Origin) -> Origin | None:
        """The other origin, if that plainly fits and this one does not."""
        outside, other = self._outside_from(origin), min(ORIGINS, key=self._outside_from)
        fits = self.is_off_court(origin) and BETTER * self._outside_from(other) < outside
        return other if fits else None

    def is_off_court(self, origin: Origin) -> bool:
        return self._outside_from(origin) > OFF_COURT

    def check_pace(self) -> None:
        """Raise InputError if the players move as nobody can."""
        if self.too_fast > TOO_FAST:
            raise InputError(
                f"{self.too_fast:.0%} of the players' steps are faster than {PLAYER_SPEED:g} m/s: "
                "the times are not milliseconds, or the clock begins again with each half, or "
                "players share an id"
            )

    def check_court(self, origin: Origin, *, given: bool) -> None:
        """Raise InputError if the play does not lie on the court.

        A `given` origin is trusted, unless the other one plainly fits.
        """
        outside = self._outside_from(origin)
        court = f"a {self.sport.name} court of {self.sport.length:g} × {self.sport.width:g} m"
        fault = f"{outside:.0%} of the running is off {court}"
        if given:
            if other := self.other_origin(origin):
                raise InputError(f"{fault}: x and y count from the {other}, not as --origin says")
            return
        trust = f"or pass --origin {origin} if that is right"
        if (middle := self._true_middle(origin)) is not None:
            raise InputError(
                f"the middle of the play is near ({middle[0]:.0f}, {middle[1]:.0f}): make "
                f"x and y count from a corner or the centre, {trust}"
            )
        if self.is_off_court(origin):
            raise InputError(f"{fault}: check --sport and --units, {trust}")
        if self.spread is not None and (self.spread < FILLED * self._size).all():
            raise InputError(
                f"the players keep within {self.spread[0]:.0f} × {self.spread[1]:.0f} m of "
                f"{court}: check --sport and --units, {trust}"
            )

    def _true_middle(self, origin: Origin) -> Doubles | None:
        """The middle of the play, if it has a court's size and plainly lies somewhere else."""
        if len(self.places) < FEWEST_RUNS:
            return None
        low, high = np.percentile(self.places, [2, 98], axis=0)
        middle: Doubles = (low + high) / 2
        outside, moved = self._outside_from(origin), self._outside(middle - self._size / 2)
        # Runs beyond one goal line may be the substitutes', but not if the other is never reached.
        near = corner_of(self.sport, origin)[0]
        beyond = sorted([near - low[0], high[0] - near - self.sport.length])
        lopsided = self.spread is not None and beyond[0] < -SHORT_M and beyond[1] > LINE_M
        if (high - low > FILLED * self._size).all() and (
            lopsided or outside > max(SHIFTED, BETTER * moved)
        ):
            return middle
        return None

    @property
    def _size(self) -> Doubles:
        return np.array([self.sport.length, self.sport.width])

    def _outside_from(self, origin: Origin) -> float:
        return self._outside(corner_of(self.sport, origin))

    def _outside(self, corner: Doubles) -> float:
        beyond = np.abs(self.places - corner - self._size / 2) > self._size / 2 + LINE_M
        return float(beyond.any(axis=1).mean()) if len(beyond) >= FEWEST_RUNS else 0.0


def _measured(xy: Floats) -> Floats:
    """Without placeholders for a lost sensor, such as (0, 0) or (−999, −999)."""
    return np.where(xy[..., :1] == xy[..., 1:], np.float32(np.nan), xy)
