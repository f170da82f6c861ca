"""The groups of players with the most value among them."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from backcourt_models.arrays import Ints

TRY_ALL = 5000
"""Up to this many groups, scoring every one is quicker than searching."""
WIDEST = 20_000
"""Part-groups that the search keeps. Only a large squad of all but equal pairs has more."""


def strongest(strength: Ints, size: int, top: int) -> list[tuple[list[int], int]]:
    """The `top` groups and their scores, best first, from a symmetric matrix of pairs' values.

    Equal scores stand in the order of their members. Groups without any value are left out.
    """
    count = len(strength)
    if comb(count, size) <= TRY_ALL:
        members, cells = _all_groups(count, size)
        scores = np.add.reduce(strength.take(cells))
    else:
        # A narrow search finds good groups, and their scores rule out most of the wide one.
        _, scores = _search(strength, size, floor=1, width=4 * top)
        floor = int(np.sort(scores)[-top]) if len(scores) >= top else 1
        members, scores = _search(strength, size, floor, max(WIDEST, top))
    best = (-scores).argsort(kind="stable")[:top]
    found = zip(members.take(best, axis=0).tolist(), scores.take(best).tolist(), strict=True)
    return [group for group in found if group[1] > 0]


@cache
def _all_groups(count: int, size: int) -> tuple[Ints, Ints]:
    """Every group's members, and the cells of its pairs in the flattened matrix."""
    members = np.array(list(combinations(range(count), size)), np.int64).reshape(-1, size)
    first, second = np.triu_indices(size, 1)
    return members, np.ascontiguousarray((members[:, first] * count + members[:, second]).T)


def _search(strength: Ints, size: int, floor: int, width: int) -> tuple[Ints, Ints]:
    """Grow groups a player at a time, towards those that score `floor` or more.

    A group without its weakest member has at least the same value per pair. So every group that
    reaches the floor grows from smaller ones that reach their share of it, and the rest can go.
    """
    count = len(strength)
    members, scores = np.arange(count).reshape(-1, 1), np.zeros(count, np.int64)
    for grown in range(2, size + 1):
        totals = scores[:, None] + sum(strength[column] for column in members.T)
        np.put_along_axis(totals, members, -1, axis=1)
        rows, added = np.nonzero(totals * comb(size, 2) >= floor * comb(grown, 2))
        # A group is reached once through each of its members.
        kept = np.argsort(-totals[rows, added], kind="stable")[: width * grown]
        rows, added = rows[kept], added[kept]
        reached = np.sort(np.column_stack([members[rows], added]), axis=1)
        members, first = np.unique(reached, axis=0, return_index=True)
        scores = totals[rows, added][first]
    return members, scores
