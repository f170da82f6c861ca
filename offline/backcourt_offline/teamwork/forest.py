"""A random forest: Breiman's, with Gini's impurity, as in scikit-learn.

Nested cross-validation grows twenty thousand trees of a few dozen rows. scikit-learn spends over a
millisecond on setting up each, which is why this is a kernel.
"""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Flags, Ints, kernel

TREES = 100
"""The usual number. A season's accuracy does not change with more."""


class Settings(NamedTuple):
    """What a grid search chooses."""

    max_depth: int | None
    max_features: int
    """Drawn afresh for each split."""


class Forest(NamedTuple):
    """What the trees say of every row, whether they were grown on it or not."""

    shares: Doubles
    """Shape (rows, classes)."""
    importance: Doubles
    """Each feature's share of the decrease in impurity."""


def grow_forest(
    features: Doubles, classes: Ints, known: Flags, settings: Settings, rng: np.random.Generator
) -> Forest:
    """Grow trees on the `known` rows. `classes` count from 0, and only theirs are looked at."""
    draws = np.zeros((TREES, len(known)), np.int64)
    draws[:, known] = rng.multinomial(known.sum(), np.full(known.sum(), 1 / known.sum()), TREES)
    columns = np.ascontiguousarray(features.T)
    votes, gains = np.zeros((len(known), classes.max() + 1)), np.zeros((TREES, len(columns)))
    depth = settings.max_depth or len(known)
    _grow(
        columns, columns.argsort(), classes, draws, depth, settings.max_features, rng, votes, gains
    )
    importance = (gains / gains.sum(axis=1, keepdims=True).clip(min=1e-12)).sum(axis=0)
    return Forest(votes / TREES, importance / (importance.sum() or 1))


@kernel()
def _grow(
    columns: Doubles,
    ranked: Ints,
    classes: Ints,
    draws: Ints,
    max_depth: int,
    max_features: int,
    rng: np.random.Generator,
    votes: Doubles,
    gains: Doubles,
) -> None:
    """Rows that were not drawn weigh nothing and go down the tree too, so no tree is stored.

    A node is a span of `order`, which holds its rows as each feature sorts them.
    """
    unused = np.arange(len(columns))
    total, left = np.zeros(votes.shape[1]), np.zeros(votes.shape[1])
    spare = np.empty(len(classes), np.int64)
    for tree, weights in enumerate(draws):
        order, nodes = ranked.copy(), [(0, len(classes), 0)]
        while nodes:
            first, stop, depth = nodes.pop()
            total[:] = 0
            for row in order[0, first:stop]:
                total[classes[row]] += weights[row]
            best, feature, threshold = 0.0, -1, 0.0
            for turn in range(max_features * (depth < max_depth and total.max() < total.sum())):
                drawn = turn + int(rng.random() * (len(unused) - turn))
                unused[turn], unused[drawn] = unused[drawn], unused[turn]
                one = unused[turn]
                gain, at = _cut(columns[one], order[one, first:stop], classes, weights, total, left)
                if gain > best:
                    best, feature, threshold = gain, one, at
            if feature < 0:
                for row in order[0, first:stop]:
                    for own, count in enumerate(total):
                        votes[row, own] += count / total.sum()
                continue
            gains[tree, feature] += best
            middle = first + _divide(order[:, first:stop], columns[feature], threshold, spare)
            nodes.append((first, middle, depth + 1))
            nodes.append((middle, stop, depth + 1))


@kernel()
def _cut(
    values: Doubles, rows: Ints, classes: Ints, weights: Ints, total: Doubles, left: Doubles
) -> tuple[float, float]:
    """The most that a threshold on the sorted `rows` lessens their impurity, and that threshold."""
    left[:] = 0
    size, below, previous, best, threshold = total.sum(), 0.0, 0.0, 0.0, 0.0
    for row in rows:
        if not weights[row]:
            continue
        if below and values[row] > previous:
            gain = 0.0
            for own, count in enumerate(total):
                gain += left[own] ** 2 / below + (count - left[own]) ** 2 / (size - below)
                gain -= count**2 / size
            if gain > best + 1e-9:
                best, threshold = gain, (previous + values[row]) / 2
        left[classes[row]] += weights[row]
        below, previous = below + weights[row], values[row]
    return best, threshold


@kernel()
def _divide(order: Ints, values: Doubles, threshold: float, spare: Ints) -> int:
    """In each feature's order, put the rows up to the threshold first. Return their number."""
    low = 0
    for rows in order:
        low = high = 0
        for row in rows:
            rows[low] = spare[high] = row
            low += values[row] <= threshold
            high += values[row] > threshold
        for index in range(high):
            rows[low + index] = spare[index]
    return low
