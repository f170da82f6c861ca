"""Finds where places count from, and checks their units, by how and where the players move.

Benches and the way to the dressing room lie off the court, but hardly anyone runs there.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from backcourt_models.arrays import Doubles, Flags, Floats, Ints
from backcourt_models.errors import InputError
from backcourt_models.sport import SPORTS, Sport

Origin = Literal["corner", "centre"]
Units = Literal["m", "ft", "cm", "mm"]
ORIGINS: tuple[Origin, ...] = ("corner", "centre")
METRES: dict[Units, float] = {"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001}

APRON_M = 3.0
"""Benches and run-outs lie this close to the lines, and say nothing about the origin."""
LINE_M = 0.5
"""A player who is in play stays this close to the lines."""
SAMPLE_MS = 500
"""Steps are measured over this time, so that a walk stands out from the sensors' noise."""
MAX_SAMPLES = 2000
NOISE_M = 0.4
"""A sensor at rest seems to move up to this far."""
AT_REST = 0.01
"""The weight of someone at rest, where a runner has 1. A bench has more people than the court."""
DECISIVE = 0.02
"""The least difference, as a share of all movement, that tells two readings apart."""
TINY = 1.5
"""Two teams do not fit within this many metres of the origin."""
FILLED = 0.6
"""Play spreads over at least this share of the court's width, even in one attack."""
SUSPECT, MISFIT = 0.1, 0.5
"""With these shares of the movement beyond the apron, the axes are suspect, or plainly wrong."""
RUNNING_SPEED = 2.5
"""In m/s. Anything faster is no walk."""
PLAYER_SPEED = 12.0
"""Nobody is faster than this, in m/s. Handball players reach 8.8."""
JITTER_M = 0.75
"""The most that the sensors' error of 9 cm adds to any of a million steps."""
TOO_FAST = 0.1
"""If a larger share of the steps is impossible, faulty sensors cannot explain it."""
FEWEST_STEPS, FEWEST_RUNS = 1000, 200
"""Nothing is concluded from fewer samples than this, of any movement and of running."""
SHIFTED, OFF_COURT = 0.1, 0.25
"""If these shares of the running are beyond the lines, the court may be shifted, or is plainly
not where it should be. Substitutions explain less."""
BETTER = 3
"""Another place for the court is plainly right if it leaves this many times less outside."""
SHORT_M = 6.0
"""Wings run into the corners, so play does not stop this far from a goal line."""
LONG_MS = 60_000
"""Within this time, two teams use the court's width or its length."""


def corner_of(sport: Sport, origin: Origin) -> Doubles:
    """Return where the court's low corner lies, in places that count from `origin`."""
    return np.array([-sport.length / 2, -sport.width / 2] if origin == "centre" else [0.0, 0.0])


@dataclass(frozen=True)
class Movement:
    """A sample of the players' steps."""

    sport: Sport
    places: Floats
    """Where each step began."""
    weight: Floats
    """How much each counts: 1 for a runner, and AT_REST for someone who keeps still."""
    runs: Flags
    too_fast: float
    """The share of steps that nobody can make, within a frame or within half a second."""
    spread: Doubles | None
    """The length and width that the walking takes up, or None for a drill or a single attack."""
    players: float
    """How many players are usually seen."""

    @classmethod
    def of(cls, t_ms: Ints, xy: Floats, sport: Sport) -> Movement:
        """Sample the players' places, of shape (frames, players, 2)."""
        first = np.arange(0, len(t_ms), len(t_ms) // MAX_SAMPLES + 1)
        places, too_fast = _measured(xy[first]), 0.0
        for ends in first + 1, np.searchsorted(t_ms, t_ms[first] + SAMPLE_MS):
            last = ends.clip(max=len(t_ms) - 1)
            step = _measured(xy[last]) - places
            metres = np.hypot(step[..., 0], step[..., 1])
            seconds = (t_ms[last] - t_ms[first])[:, None] / 1000
            impossible = metres > PLAYER_SPEED * seconds + JITTER_M
            if (steps := np.isfinite(metres).sum()) >= FEWEST_STEPS:
                too_fast = max(too_fast, impossible.sum() / steps)
        seen, walks = ~np.isnan(places[..., 0]), (metres > NOISE_M) & ~impossible
        is_match = t_ms[-1] - t_ms[0] >= LONG_MS and walks.any(axis=0).sum() >= 2 * sport.outfield
        spread = np.ptp(np.percentile(places[walks], [1, 99], axis=0), axis=0) if is_match else None
        weight = np.clip(np.nan_to_num(metres[seen]) - NOISE_M, AT_REST, 1)
        runs = (walks & (metres > RUNNING_SPEED * seconds))[seen]
        players = float(np.median(seen.sum(axis=1)))
        return cls(sport, places[seen], weight, runs, too_fast, spread, players)

    def origin(self, *, given: Origin | None, usual: Origin | None) -> Origin:
        """Return the `given` origin, else the one that puts the play on court, else the `usual`.

        Raises InputError if neither origin fits, or if both do and none is usual.
        """
        if not len(self.places):
            return given or usual or "corner"
        self._check_scale()
        if given:
            return given
        self._check_sport()
        corner, centre = self._outside(APRON_M)
        if abs(corner - centre) < DECISIVE:
            corner, centre = self._outside(LINE_M)
            if abs(corner - centre) < DECISIVE or min(corner, centre) > DECISIVE:
                if usual:
                    return usual
                raise InputError(
                    "the positions fit the court whether they count from a corner or from the "
                    "centre: pass --origin corner or --origin centre"
                )
        return "corner" if corner < centre else "centre"

    def moved(self, by: Doubles) -> Movement:
        """Return the same steps somewhere else."""
        return replace(self, places=(self.places + by).astype(np.float32))

    def other_corner(self) -> Doubles | None:
        """Return the court's low corner if the two axes count from different kinds of origin."""
        usual = min(map(self._runs_outside_from, ORIGINS))
        corners = (-self._size * shares for shares in product((0, 0.5, 1), repeat=2))
        fitting = [corner for corner in corners if BETTER * self._runs_outside(corner) < usual]
        return fitting[0] if usual > OFF_COURT and len(fitting) == 1 else None

    def other_origin(self, origin: Origin) -> Origin | None:
        """Return the other origin, if that plainly fits and this one does not."""
        outside, other = self._runs_outside_from(origin), min(ORIGINS, key=self._runs_outside_from)
        fits = self.is_off_court(origin) and BETTER * self._runs_outside_from(other) < outside
        return other if fits else None

    def is_off_court(self, origin: Origin) -> bool:
        return self._runs_outside_from(origin) > OFF_COURT

    def check_pace(self) -> None:
        """Raise InputError if the players move as nobody can."""
        if self.too_fast > TOO_FAST:
            raise InputError(
                f"{self.too_fast:.0%} of the players' steps are faster than {PLAYER_SPEED:g} m/s: "
                "the times are not milliseconds, or players share an id"
            )

    def check_court(self, origin: Origin, *, given: bool) -> None:
        """Raise InputError if the play does not lie on the court.

        A `given` origin is trusted, unless the other one plainly fits.
        """
        outside = self._runs_outside_from(origin)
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
        """Return the middle of the play, if it has a court's size and plainly lies elsewhere."""
        if self.runs.sum() < FEWEST_RUNS:
            return None
        low, high = np.percentile(self.places[self.runs], [2, 98], axis=0)
        middle: Doubles = (low + high) / 2
        outside, moved = (
            self._runs_outside_from(origin),
            self._runs_outside(middle - self._size / 2),
        )
        # Runs beyond one goal line may be the substitutes', but not if the other is never reached.
        near = corner_of(self.sport, origin)[0]
        beyond = sorted([near - low[0], high[0] - near - self.sport.length])
        lopsided = self.spread is not None and beyond[0] < -SHORT_M and beyond[1] > LINE_M
        if (high - low > FILLED * self._size).all() and (
            lopsided or outside > max(SHIFTED, BETTER * moved)
        ):
            return middle
        return None

    def _check_scale(self) -> None:
        sport = self.sport
        if (
            abs(self.places).max() < TINY
            and len(np.unique(self.places, axis=0)) > 2 * sport.players
        ):
            raise InputError(f"x and y stay below {TINY:g}: write metres, not shares of the court")
        misfit = self._misfit
        if misfit < SUSPECT:
            return
        low, high = np.percentile(self.places, [1, 99], axis=0)
        fault = (
            f"x runs from {low[0]:.0f} to {high[0]:.0f} and y from {low[1]:.0f} to {high[1]:.0f}, "
            f"off a {sport.name} court of {sport.length:g} × {sport.width:g} m"
        )
        if replace(self, places=self.places[:, ::-1])._misfit < misfit / 4:
            raise InputError(f"{fault}: if y is the long side, pass --swap-axes")
        if misfit > MISFIT:
            # Anything fits a court once it is shrunk enough, so the play must also fill it.
            for swapped, (units, metres) in product(
                (False, bool(np.argmax(high - low))), METRES.items()
            ):
                xy = metres * (self.places[:, ::-1] if swapped else self.places)
                across = metres * (high - low)[0 if swapped else 1]
                if across > FILLED * sport.width and replace(self, places=xy)._misfit < SUSPECT:
                    option = f"--units {units}" + " --swap-axes" * swapped
                    raise InputError(f"{fault}: if they are in {units}, pass {option}")
            raise InputError(
                f"{fault}: they must be lengths from a corner or the centre, not pixels, degrees "
                "or percentages; check --sport and --units"
            )

    def _check_sport(self) -> None:
        """Raise InputError if the play looks like that of a sport with a smaller court."""
        for other in SPORTS.values():
            if (
                other.length < self.sport.length
                and self.players == 2 * other.players
                and min(replace(self, sport=other)._outside(LINE_M)) == 0
                and np.ptp(self.places[:, 0]) > 0.8 * other.length
            ):
                raise InputError(
                    f"{other.players} a side on {other.length:g} × {other.width:g} m looks like "
                    f"{other.name}: pass --sport {other.name}, or --origin if it is "
                    f"{self.sport.name}"
                )

    @property
    def _size(self) -> Doubles:
        return np.array([self.sport.length, self.sport.width])

    @property
    def _misfit(self) -> float:
        return min(self._outside(APRON_M))

    def _outside(self, margin_m: float) -> list[float]:
        """Return for each origin the weighted share of the steps that are this far off court."""
        beyond = (self._beyond(self.places, corner_of(self.sport, o), margin_m) for o in ORIGINS)
        return [float(self.weight[steps].sum() / self.weight.sum()) for steps in beyond]

    def _runs_outside_from(self, origin: Origin) -> float:
        return self._runs_outside(corner_of(self.sport, origin))

    def _runs_outside(self, corner: Doubles) -> float:
        beyond = self._beyond(self.places.compress(self.runs, axis=0), corner, LINE_M)
        return float(beyond.mean()) if len(beyond) >= FEWEST_RUNS else 0.0

    def _beyond(self, places: Floats, corner: Doubles, margin_m: float) -> Flags:
        middle, reach = corner + self._size / 2, self._size / 2 + margin_m
        along, across = (abs(places[:, axis] - middle[axis]) > reach[axis] for axis in (0, 1))
        beyond: Flags = along | across
        return beyond


def _measured(xy: Floats) -> Floats:
    """Leave out the placeholders for a lost sensor, such as (0, 0) or (−999, −999)."""
    return np.where(xy[..., :1] == xy[..., 1:], np.float32(np.nan), xy)
