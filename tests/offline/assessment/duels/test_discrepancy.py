from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from backcourt_offline.assessment.duels.discrepancy import (
    blend,
    extreme_intervals,
    partition,
    steps,
)

# Small integers make ties common, and fractions keep the reference exact.
signals = st.lists(st.integers(-3, 3), min_size=1, max_size=16)
tolerances = st.sampled_from([0.001, 0.77, 2.31])


def brute_intervals(signal):
    sums = {(a, b): abs(sum(signal[a:b])) for a, b in combinations(range(len(signal) + 1), 2)}
    largest = max(sums.values())
    best = [span for span, total in sums.items() if total == largest > 0]
    shortest = [
        (a, b) for a, b in best if not any(a <= c and d <= b and d - c < b - a for c, d in best)
    ]
    return largest, shortest


def brute_bounds(signal, tolerance):
    mean = Fraction(sum(signal), len(signal))
    largest, intervals = brute_intervals([value - mean for value in signal])
    if largest <= tolerance:
        return {0, len(signal)}
    cuts = sorted({0, len(signal), *(bound for span in intervals for bound in span)})
    return {a + bound for a, b in pairwise(cuts) for bound in brute_bounds(signal[a:b], tolerance)}


@settings(max_examples=300)
@given(signals)
def test_intervals_are_those_that_brute_force_finds(signal):
    assert extreme_intervals(np.array(signal, float)) == brute_intervals(signal)


@settings(max_examples=200)
@given(signals, tolerances)
def test_the_partition_is_the_one_that_brute_force_finds(signal, tolerance):
    found = partition(np.array(signal, float), tolerance)
    assert found.tolist() == sorted(brute_bounds(signal, tolerance))


@given(signals)
def test_finer_levels_keep_the_coarser_bounds_and_end_at_the_signal(signal):
    signal = np.array(signal, float)
    assert set(partition(signal, 2.31)) <= set(partition(signal, 0.77))
    np.testing.assert_allclose(steps(signal, 0.001), signal)


def test_blending_weights_the_means_by_trapezoids():
    bounds, means, t = [-99, 10, 13, 25, 99], [1.0, 4.0, -2.0, 0.5], np.arange(40)
    trapezoids = np.array(
        [np.minimum(t - a + 3, b + 2 - t).clip(0, min(5, b - a)) / 5 for a, b in pairwise(bounds)]
    )
    expected = means @ trapezoids / trapezoids.sum(axis=0)
    np.testing.assert_allclose(blend(np.repeat(means, [10, 3, 12, 15]), 5), expected, atol=1e-12)
