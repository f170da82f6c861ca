"""How one run of a play differs from the play as it is written."""

import math
from dataclasses import replace
from random import Random

from backcourt_offline.simulator.court import AREA_M, clamp, goal_mouth, legal
from backcourt_offline.simulator.plays import Play, Run

TEMPO_SD = 0.18
"""The standard deviation of a run's length, as a share of the play's own length."""
TEMPO_LIMIT = 2.5
"""No run is more than this many standard deviations faster or slower than the play."""
LEAST_STRETCH = 0.5
"""However fast the run, a player holds the ball for this share of the written time."""
WIDTH = 0.08
"""A run is spread up to this much wider or narrower than the play."""
OFFSET_SD_M = 0.3
"""The standard deviation, on each axis, with which a whole run is shifted."""
ERROR_SD_M = 0.67
"""The same for each waypoint by itself. With the offset and the width it makes 0.75 m."""

TIGHT_TEMPO = 0.15
"""In a tight run, the ball is held up to this much longer or shorter than is written."""
TIGHT_ERROR_SD_M = 0.3


def draw_stretch(rng: Random, play: Play, *, tight: bool) -> float:
    """Draw the factor by which one run lengthens the times for which players hold and run."""
    if tight:
        return rng.uniform(1 - TIGHT_TEMPO, 1 + TIGHT_TEMPO)
    tempo = math.exp(TEMPO_SD * clamp(rng.gauss(0, 1), -TEMPO_LIMIT, TEMPO_LIMIT))
    # The ball flies as fast in a slow run as in a quick one, so the players make up the difference.
    held_s = sum(touch.seconds for touch in play.touches)
    return max(1 + (tempo - 1) * play.seconds / held_s, LEAST_STRETCH)


def vary(rng: Random, play: Play, stretch: float, *, tight: bool) -> Play:
    """Draw the waypoints and times of one run."""
    width, offset = rng.uniform(1 - WIDTH, 1 + WIDTH), _error(rng, OFFSET_SD_M)
    error_m = TIGHT_ERROR_SD_M if tight else ERROR_SD_M

    def missed(spot: complex) -> complex:
        # Only a spot that is written inside the goal area, for a jump, may end up inside it.
        reach = abs(spot - goal_mouth(spot)) - 0.3
        moved = complex(spot.real * width, spot.imag) + offset + _error(rng, error_m)
        return legal(moved, reach if reach < AREA_M - 0.3 else AREA_M + 0.1)

    touches = tuple(
        touch._replace(
            catch=missed(touch.catch),
            release=missed(touch.release),
            seconds=touch.seconds * stretch * rng.uniform(0.93, 1.07),
            runs=tuple(
                Run(run.role, missed(run.spot), run.seconds * stretch) for run in touch.runs
            ),
        )
        for touch in play.touches
    )
    return replace(play, touches=touches)


def _error(rng: Random, metres: float) -> complex:
    return complex(rng.gauss(0, metres), rng.gauss(0, metres))
