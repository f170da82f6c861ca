"""One attacker against one defender, and how the two move."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.records import Player

Trace = NDArray[np.complex128]
"""Places in metres as x + iy, one every STEP_MS."""

STEP_MS = 20
"""Fine enough for a feature that spans 80 ms, whatever the tracking's own rate."""
STEP_S = STEP_MS / 1000
SMOOTHING_S = 0.14
"""The Gaussian filter's width. It removes strides and sensor noise, and keeps a half-second cut."""
LONGEST_GAP_MS = 600
"""A longer dropout could hide a whole cut, so it is not bridged."""
SHORTEST_MS = 1000
"""The shortest duel. Three phases do not fit into less."""
STANDING_SPEED = 0.5
"""In m/s. A player who is this slow has no heading, so no acceleration counts as sideways."""


@dataclass(frozen=True, eq=False)
class Duel:
    """A drill, or a stretch of a match. Outcomes are None where they are not known."""

    id: str
    source: str
    """The match or training session."""
    attacker: Player
    defender: Player
    start_ms: int
    attacker_path: Trace
    defender_path: Trace
    meeting: int
    """The step at which the attacker reaches the defender."""
    shot: bool | None = None
    goal: bool | None = None
    simulated: bool = False
    outcome: str | None = None
    """What came of it in a word, such as `saved` or `turnover`."""
    period: int | None = None
    clock_ms: int | None = None
    """The match clock at the meeting. It is None in a drill, and where no clock is known."""

    def time_ms(self, step: int) -> int:
        """Return a step's time on the positions' clock."""
        return self.start_ms + int(step) * STEP_MS

    def motions(self) -> tuple[Kinematics, Kinematics]:
        """Return how the attacker and the defender move."""
        paths = self.attacker_path, self.defender_path
        return kinematics(*paths), kinematics(*paths[::-1])


@dataclass(frozen=True, eq=False)
class Kinematics:
    """One player's motion in m/s and m/s², a value every STEP_MS."""

    speed: Doubles
    acceleration: Doubles
    """The acceleration along his heading."""
    lateral: Doubles
    """The acceleration across his heading, positive anticlockwise."""
    retreat: Doubles
    """Acceleration away from the opponent: braking, and then giving ground."""


def kinematics(path: Trace, opponent: Trace) -> Kinematics:
    """Differentiate a player's path."""
    width = SMOOTHING_S / STEP_S
    velocity = gaussian_filter1d(np.gradient(path, STEP_S), width, mode="reflect")
    change = np.gradient(velocity, STEP_S)
    speed = np.abs(velocity)
    along = change * velocity.conj() / np.hypot(speed, STANDING_SPEED)
    away = path - opponent
    retreat = (change * away.conj()).real / np.maximum(np.abs(away), 1e-9)
    return Kinematics(speed, along.real, along.imag, retreat)


def trace(t_ms: Ints, xy: Floats, start_ms: int, end_ms: int) -> Trace | None:
    """Resample one track over a span, or return None if it was not seen enough."""
    reach = slice(*np.searchsorted(t_ms, [start_ms - LONGEST_GAP_MS, end_ms + LONGEST_GAP_MS]))
    places = xy[reach, 0].astype(np.float64) + 1j * xy[reach, 1]
    seen = ~np.isnan(places)
    times = t_ms[reach][seen] - start_ms
    span = end_ms - start_ms
    if not len(times) or np.diff([0, *times.clip(0, span), span]).max() > LONGEST_GAP_MS:
        return None
    return np.interp(np.arange(0, span + 1, STEP_MS), times, places[seen]).astype(np.complex128)
