"""k-means, with centres that are means or real athletes, and k from its error curve.

Both kinds are one loop, which is why this is a kernel and not scikit-learn's KMeans.
"""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Ints, kernel

MAX_K = 12
"""Where the error curve ends: more types than this are no longer an overview."""
LEAST_MEAN_SIZE = 3
"""Of the clusters at an elbow. Beyond it, bends in the curve are chance."""
START_BUDGET = 30_000
"""Starts × athletes. A small table has many local optima and can afford to try them all."""
LEAST_STARTS, MOST_STARTS = 10, 200
MAX_ROUNDS = 100


class Centres(NamedTuple):
    """The best of several starts."""

    points: Doubles
    error: float
    """The mean squared distance from an athlete to the nearest centre."""


def k_means(points: Doubles, k: int, *, snap: bool = False) -> Centres:
    """Cluster from k-means++ seeds. With `snap`, each centre is the athlete nearest the mean."""
    starts = min(max(START_BUDGET // len(points), LEAST_STARTS), MOST_STARTS)
    columns = np.ascontiguousarray(points.T)
    seeds = (_seed(columns, draws) for draws in np.random.default_rng(k).random((starts, k)))
    runs = (Centres(centres, _settle(columns, centres, snap)) for centres in seeds)
    return min(runs, key=lambda run: run.error)


def refined(points: Doubles, centres: Doubles, *, snap: bool = False) -> Doubles:
    """Let centres that were found in a sample settle among all athletes."""
    centres = centres.copy()
    _settle(np.ascontiguousarray(points.T), centres, snap)
    return centres


def elbow(errors: Doubles, athletes: int) -> int:
    """The k at which a curve of errors for k = 1, 2... lies furthest below its chord.

    The curve is taken in logarithms. Otherwise the first split of far-apart groups dwarfs the
    later ones, and the elbow comes too early. It is also taken per degree of freedom, since in a
    small table every further centre removes error just by being there.
    """
    if len(errors) < 3 or errors[-1] < errors[0] * 1e-9:  # no error is left: nothing to weigh
        return len(errors)
    curve = np.log(errors / (athletes - np.arange(1, len(errors) + 1)))
    below = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return 2 + int(below[1:-1][: max(1, athletes // LEAST_MEAN_SIZE - 1)].argmax())


@kernel()
def _measure(columns: Doubles, centre: Doubles, squares: Doubles) -> None:
    """Write each athlete's squared distance to a centre. Going by column lets it vectorise."""
    squares[:] = 0
    for axis in range(len(centre)):
        column, at = columns[axis], centre[axis]
        for athlete in range(len(squares)):
            squares[athlete] += (column[athlete] - at) ** 2


@kernel()
def _put(columns: Doubles, athlete: int, centre: Doubles) -> None:
    for axis in range(len(centre)):
        centre[axis] = columns[axis, athlete]


@kernel()
def _seed(columns: Doubles, draws: Doubles) -> Doubles:
    """Draw each centre with a chance that grows with its squared distance from the others."""
    axes, count = columns.shape
    centres, weights, squares = np.empty((len(draws), axes)), np.ones(count), np.empty(count)
    for cluster, draw in enumerate(draws):
        chosen, left = 0, draw * weights.sum() - weights[0]
        while left >= 0 and chosen < count - 1:
            chosen += 1
            left -= weights[chosen]
        _put(columns, chosen, centres[cluster])
        _measure(columns, centres[cluster], squares)
        for athlete in range(count):
            weights[athlete] = min(weights[athlete] if cluster else np.inf, squares[athlete])
    return centres


@kernel()
def _settle(columns: Doubles, centres: Doubles, snap: bool) -> float:
    """Move the centres until the error stops changing, and return it."""
    count = columns.shape[1]
    labels, nearest, squares = np.zeros(count, np.int64), np.empty(count), np.empty(count)
    error = np.inf
    for turn in range(MAX_ROUNDS):
        nearest[:] = np.inf
        for cluster in range(len(centres)):
            _measure(columns, centres[cluster], squares)
            for athlete in range(count):
                closer = squares[athlete] < nearest[athlete]
                labels[athlete] = cluster if closer else labels[athlete]
                nearest[athlete] = squares[athlete] if closer else nearest[athlete]
        before, error = error, nearest.sum() / count
        if error == before or turn == MAX_ROUNDS - 1:
            break
        _move_to_means(columns, labels, centres)
        for cluster in range(len(centres) if snap else 0):
            _measure(columns, centres[cluster], squares)
            _put(columns, int(squares.argmin()), centres[cluster])
    return float(error)


@kernel()
def _move_to_means(columns: Doubles, labels: Ints, centres: Doubles) -> None:
    sizes, sums = np.zeros(len(centres)), np.zeros(centres.shape)
    for athlete, label in enumerate(labels):
        sizes[label] += 1
        for axis in range(len(columns)):
            sums[label, axis] += columns[axis, athlete]
    for cluster, size in enumerate(sizes):
        for axis in range(len(columns) if size else 0):
            centres[cluster, axis] = sums[cluster, axis] / size
