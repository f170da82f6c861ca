"""Coarse-to-fine approximation of a signal by its minimal intervals of maximal discrepancy.

A signal's discrepancy (Weyl) is the largest absolute sum over any stretch of it, which is also
the range of its partial sums.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from backcourt_models.arrays import Doubles, Ints, kernel

TIE = 1e-9
"""Partial sums this close, as a share of the discrepancy, are equal but for rounding."""


@kernel()
def extreme_intervals(signal: Doubles) -> tuple[float, list[tuple[int, int]]]:
    """Return the discrepancy, and the shortest stretches (first, stop) that reach it, in order."""
    sums = np.zeros(len(signal) + 1)
    sums[1:] = np.cumsum(signal)
    low, high = sums.min(), sums.max()
    slack = TIE * (high - low)
    intervals = []
    last, last_side = 0, 0
    for index, value in enumerate(sums):
        side = int(value >= high - slack) - int(value <= low + slack)
        if side:
            if side == -last_side:
                intervals.append((last, index))
            last, last_side = index, side
    return high - low, intervals


@kernel()
def partition(signal: Doubles, tolerance: float) -> Ints:
    """Return the bounds of intervals in which the signal, less its mean, keeps within `tolerance`.

    Each interval that does not is cut at its extreme intervals, and its parts are treated alike.
    """
    is_bound = np.zeros(len(signal) + 1, np.bool_)
    is_bound[0] = is_bound[-1] = True
    waiting = [(0, len(signal))]
    while waiting:
        first, stop = waiting.pop()
        discrepancy, intervals = extreme_intervals(signal[first:stop] - signal[first:stop].mean())
        if discrepancy <= tolerance:
            continue
        for begin, end in intervals:
            is_bound[first + begin] = is_bound[first + end] = True
        bounds = first + np.flatnonzero(is_bound[first : stop + 1])
        if len(bounds) > 2:
            waiting.extend([(bounds[i], bounds[i + 1]) for i in range(len(bounds) - 1)])
    return np.flatnonzero(is_bound)


def steps(signal: Doubles, tolerance: float) -> Doubles:
    """Replace each value by the mean of its interval."""
    signal = np.ascontiguousarray(signal)
    bounds = partition(signal, tolerance)
    lengths = np.diff(bounds)
    return np.repeat(np.add.reduceat(signal, bounds[:-1]) / lengths, lengths)


def blend(levels: Doubles, ramp: int) -> Doubles:
    """Weight a step function's levels by trapezoidal memberships of its intervals.

    A trapezoid that rises over `ramp` values (an odd number) is its interval's indicator under a
    moving average. The trapezoids sum to one, so the weighted mean is that same moving average.
    """
    return uniform_filter1d(levels, ramp, mode="nearest")
