"""Pair two accounts of the same moments, one to one."""

import numpy as np

from backcourt_models.arrays import Doubles, Flags
from backcourt_models.linear_assignment import linear_sum_assignment


def closest_pairs(distance: Doubles, allowed: Flags) -> list[tuple[int, int]]:
    """Return as many allowed (row, column) pairs as can be, and of those the closest."""
    forbidden = distance[allowed].sum() + 1
    rows, columns = linear_sum_assignment(np.where(allowed, distance, forbidden))
    return [(r, c) for r, c in zip(rows.tolist(), columns.tolist(), strict=True) if allowed[r, c]]
