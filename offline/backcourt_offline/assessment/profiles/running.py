"""How far and how fast one player ran, from positions with a sensor's errors in them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

from backcourt_models.arrays import Doubles, Flags, Ints, kernel

STEP_S = 0.05
MAX_GAP_S = 1.0
"""A player who is unseen for longer is not credited with the way in between."""
SPIKE_STEPS = 7
"""A running median this long removes reflections of up to 0.15 s, and leaves a run as it is."""
SMOOTHING_STEPS = 21
"""A parabola through one second keeps a sprint's peak, which an average would flatten."""
STRIDE_M = 0.4
"""Distance counts once a player is this far from where it last counted. That is over four times
the position error of 9 cm, so one who stands covers nothing, and one who strolls loses nothing."""
IMPOSSIBLE_SPEED = 12.0
"""m/s. Anything faster is the tracking's jump, and cuts the path."""
SPRINT_SPEED = 5.5
"""m/s: about 20 km/h, which few reach in a positional attack."""
SPRINT_OVER_SPEED = 4.5
"""m/s. A sprint lasts until the speed falls below this, so that a wobble does not make it two."""
SPRINT_S = 0.5
"""Speed is measured over this long, and a sprint holds SPRINT_SPEED for as long."""


class Running(NamedTuple):
    """A player's work in some stretch of time."""

    seconds: float = 0.0
    metres: float = 0.0
    sprints: int = 0
    top_speed: float = 0.0
    """m/s, held for SPRINT_S."""

    def plus(self, other: Running) -> Running:
        """Both stretches together."""
        return Running(
            self.seconds + other.seconds,
            self.metres + other.metres,
            self.sprints + other.sprints,
            max(self.top_speed, other.top_speed),
        )


def measure_running(t_ms: Ints, xy: Doubles) -> Running:
    """Measure a path in metres, shaped (instants, 2), at any rate. NaN is "not on court"."""
    total, held = Running(), round(SPRINT_S / STEP_S)
    for raw in _unbroken(t_ms, xy):
        path = savgol_filter(raw, SMOOTHING_STEPS, 2, axis=0)
        speed = np.hypot(*(path[held:] - path[:-held]).T) / SPRINT_S
        bursts = np.cumsum(speed < SPRINT_OVER_SPEED)
        sprints = int((np.bincount(bursts, speed >= SPRINT_SPEED) >= held).sum())
        metres = _strides(np.ascontiguousarray(path))
        total = total.plus(Running((len(path) - 1) * STEP_S, metres, sprints, float(speed.max())))
    return total


def _unbroken(t_ms: Ints, xy: Doubles) -> Iterator[Doubles]:
    """Yield the stretches without a long gap or a jump, on an even clock and without spikes."""
    seen = ~np.isnan(xy).any(axis=1)
    t, xy = t_ms[seen] / 1000, xy[seen]
    for span in _spans(np.diff(t) > MAX_GAP_S, least=2):
        since = t[span] - t[span.start]
        clock = np.arange(0, since[-1] + STEP_S / 2, STEP_S)
        axes = (np.interp(clock, since, axis) for axis in xy[span].T)
        path = np.column_stack([median_filter(axis, SPIKE_STEPS, mode="nearest") for axis in axes])
        # The allowance of a stride keeps a noisy sprint from passing for a jump.
        jumps = np.hypot(*np.diff(path, axis=0).T) > IMPOSSIBLE_SPEED * STEP_S + STRIDE_M
        yield from (path[part] for part in _spans(jumps, least=SMOOTHING_STEPS))


def _spans(breaks: Flags, *, least: int) -> Iterator[slice]:
    """The runs of at least `least` instants, given which steps between instants break one."""
    edges = np.concatenate([[0], np.flatnonzero(breaks) + 1, [len(breaks) + 1]]).tolist()
    return (slice(a, b) for a, b in pairwise(edges) if b - a >= least)


@kernel()
def _strides(path: Doubles) -> float:
    metres, mark = 0.0, 0
    for step in range(len(path)):
        stride = np.hypot(path[step, 0] - path[mark, 0], path[step, 1] - path[mark, 1])
        if stride >= STRIDE_M:
            metres, mark = metres + stride, step
    return metres
