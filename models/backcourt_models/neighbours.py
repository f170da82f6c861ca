"""The exact nearest training moves by the default distance, without measuring most of them.

A gap along a few principal axes is never more than the whole gap. Those bounds are cheap, and only
views whose bound beats the nearest so far are measured in full.
"""

import numpy as np

from backcourt_models.arrays import Floats, Ints, kernel

AXES = 24
"""Fewer leave too many moves to measure, and more make the bounds dearer than they save."""
AXES_SAMPLE = 2000
"""Moves that choose the axes. Any axes give the right answer; good ones give it sooner."""
BLOCK = 128
"""Moves whose bounds are computed together, in the first-level cache."""
ROUNDING = 0.999
"""Shrinks the bounds, so that float32 rounding cannot lift one above its gap."""


class NeighbourSearch:
    """Plain views, laid out for searching."""

    def __init__(self, plain_views: Floats) -> None:
        self._views = np.ascontiguousarray(plain_views)
        sample = plain_views[:: -(-len(plain_views) // AXES_SAMPLE)]
        axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:AXES]
        self._axes = np.zeros((plain_views.shape[1], AXES), np.float32)
        self._axes[:, : len(axes)] = axes.T * ROUNDING
        heads = np.pad(plain_views @ self._axes, ((0, -len(plain_views) % BLOCK), (0, 0)))
        self._heads = np.ascontiguousarray(heads.reshape(-1, BLOCK, AXES).transpose(0, 2, 1))

    def nearest(self, views: Floats, count: int) -> tuple[Ints, Floats]:
        """The indices and distances of the moves closest to one move's views, closest first."""
        count = min(count, len(self._views))
        return _search(views, views @ self._axes, self._views, self._heads, count)


@kernel(fastmath={"reassoc", "contract"})
def squared_gap(one: Floats, other: Floats) -> np.float32:
    """The squared Euclidean distance between two views."""
    total = np.float32(0)
    for number in range(len(one)):
        total += (one[number] - other[number]) ** 2
    return total


@kernel(fastmath={"reassoc", "contract"})
def _search(
    views: Floats, heads: Floats, stored: Floats, stored_heads: Floats, count: int
) -> tuple[Ints, Floats]:
    found, squares = np.zeros(count, np.int64), np.full(count, np.inf, np.float32)
    bounds, least = np.empty((len(views), BLOCK), np.float32), np.empty(BLOCK, np.float32)
    for block in range(len(stored_heads)):
        others = stored_heads[block].ravel()
        least[:] = np.inf
        for view in range(len(views)):
            head, row = heads[view], bounds[view]
            row[:] = 0
            for axis in range(0, AXES, 4):
                a, b, c, d = head[axis], head[axis + 1], head[axis + 2], head[axis + 3]
                part = others[axis * BLOCK : (axis + 4) * BLOCK]
                for lane in range(BLOCK):
                    row[lane] += (
                        (part[lane] - a) ** 2
                        + (part[lane + BLOCK] - b) ** 2
                        + (part[lane + 2 * BLOCK] - c) ** 2
                        + (part[lane + 3 * BLOCK] - d) ** 2
                    )
            for lane in range(BLOCK):
                least[lane] = min(least[lane], row[lane])
        for lane in range(min(BLOCK, len(stored) - block * BLOCK)):
            square, move = squares[-1], block * BLOCK + lane
            if least[lane] >= square:
                continue
            for view in range(len(views)):
                if bounds[view, lane] < square:
                    square = min(square, squared_gap(views[view], stored[move]))
            place = count
            while place and square < squares[place - 1]:
                place -= 1
                if place + 1 < count:
                    found[place + 1], squares[place + 1] = found[place], squares[place]
                found[place], squares[place] = move, square
    return found, np.sqrt(squares)
