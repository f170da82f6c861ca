"""How a file's coordinates lie on the court."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.errors import InputError
from backcourt_models.records import MatchStart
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
"""Long enough for a walk to stand out from sensor noise."""
MAX_SAMPLES = 1000
NOISE_M = 0.4
"""A sensor at rest seems to move up to this far."""
AT_REST = 0.01
"""What someone at rest counts for, beside one who runs: a bench has more people than the court."""
DECISIVE = 0.02
"""The least difference, as a share of all movement, that tells two readings apart."""
TINY = 1.5
"""Two teams do not fit within this many metres of the origin."""
FILLED = 0.6
"""Play spreads over at least this share of the court's width, even in one attack."""
SUSPECT, MISFIT = 0.1, 0.5
"""Shares of movement beyond the apron: more than play explains, and more than half-time does."""


@dataclass(frozen=True)
class _Movement:
    """A sample of places, weighted by how much was going on there."""

    xy: Floats
    weight: Floats

    def outside(self, sport: Sport, origin: Origin, margin_m: float = APRON_M) -> float:
        half = np.array([sport.length, sport.width]) / 2
        from_centre = self.xy - corner_of(sport, origin) - half
        beyond = (np.abs(from_centre) > half + margin_m).any(axis=1)
        return float(self.weight[beyond].sum() / self.weight.sum())

    def misfit(self, sport: Sport) -> float:
        return min(self.outside(sport, origin) for origin in ORIGINS)


def find_origin(
    t_ms: Ints, xy: Floats, sport: Sport, *, given: Origin | None, usual: Origin | None
) -> Origin:
    """Return the `given` origin, else the one that puts the play on court, else the `usual`.

    `xy` has shape (frames, players, 2). Raises InputError if neither fits, or both do and none is
    usual.
    """
    interval = max(SAMPLE_MS, int(t_ms[-1] - t_ms[0]) // MAX_SAMPLES)
    sample = xy[np.unique((t_ms - t_ms[0]) // interval, return_index=True)[1]]
    step = np.linalg.norm(np.diff(sample, axis=0, prepend=sample[:1]), axis=2)
    weight = np.clip(np.nan_to_num(step) - NOISE_M, AT_REST, 1)
    seen = ~np.isnan(sample[..., 0])
    if not seen.any():
        return given or usual or "corner"
    movement = _Movement(sample[seen], weight[seen])
    _check_scale(movement, sport)
    if given:
        return given
    _check_sport(movement, sport, players=float(np.median(seen.sum(axis=1))))

    corner, centre = (movement.outside(sport, origin) for origin in ORIGINS)
    if abs(corner - centre) < DECISIVE:
        corner, centre = (movement.outside(sport, origin, LINE_M) for origin in ORIGINS)
        if abs(corner - centre) < DECISIVE or min(corner, centre) > DECISIVE:
            if usual:
                return usual
            raise InputError(
                "the positions fit the court whether they count from a corner or from the "
                "centre: pass --origin corner or --origin centre"
            )
    return "corner" if corner < centre else "centre"


def corner_of(sport: Sport, origin: Origin) -> Doubles:
    """Where the court's low corner lies, in places that count from `origin`."""
    return np.array([-sport.length / 2, -sport.width / 2] if origin == "centre" else [0.0, 0.0])


def from_corner(xy: Floats, start: MatchStart) -> Floats:
    """Turn places in a match's own axes into metres from a corner with y up."""
    sport = SPORTS[start.sport]
    places = xy.copy()
    places -= corner_of(sport, start.origin)
    if start.y_axis == "down":
        places[..., 1] = sport.width - places[..., 1]
    return places


def _check_scale(movement: _Movement, sport: Sport) -> None:
    if abs(movement.xy).max() < TINY and len(np.unique(movement.xy, axis=0)) > 2 * sport.players:
        raise InputError(f"x and y stay below {TINY:g}: write metres, not shares of the court")
    misfit = movement.misfit(sport)
    if misfit < SUSPECT:
        return
    low, high = np.percentile(movement.xy, [1, 99], axis=0)
    fault = (
        f"x runs from {low[0]:.0f} to {high[0]:.0f} and y from {low[1]:.0f} to {high[1]:.0f}, "
        f"off a {sport.name} court of {sport.length:g} × {sport.width:g} m"
    )
    if replace(movement, xy=movement.xy[:, ::-1]).misfit(sport) < misfit / 4:
        raise InputError(f"{fault}: if y is the long side, pass --swap-axes")
    if misfit > MISFIT:
        # Anything fits a court once it is shrunk enough, so the play must also fill it.
        for swapped, (units, metres) in product(
            (False, bool(np.argmax(high - low))), METRES.items()
        ):
            xy = metres * (movement.xy[:, ::-1] if swapped else movement.xy)
            across = metres * (high - low)[0 if swapped else 1]
            if across > FILLED * sport.width and replace(movement, xy=xy).misfit(sport) < SUSPECT:
                option = f"--units {units}" + " --swap-axes" * swapped
                raise InputError(f"{fault}: if they are in {units}, pass {option}")
        raise InputError(
            f"{fault}: they must be lengths from a corner or the centre, not pixels, degrees or "
            "percentages; check --sport and --units"
        )


def _check_sport(movement: _Movement, sport: Sport, players: float) -> None:
    """A smaller court fits inside a larger one, so the wrong sport would pass unnoticed."""
    for other in SPORTS.values():
        if (
            other.length < sport.length
            and players == 2 * other.players
            and min(movement.outside(other, origin, LINE_M) for origin in ORIGINS) == 0
            and np.ptp(movement.xy[:, 0]) > 0.8 * other.length
        ):
            raise InputError(
                f"{other.players} a side on {other.length:g} × {other.width:g} m looks like "
                f"{other.name}: pass --sport {other.name}, or --origin if it is {sport.name}"
            )
