"""Distances between thousands of moves, on every core."""

import numpy as np

from backcourt_models.arrays import Floats
from backcourt_models.cores import on_all_cores
from backcourt_models.shape import gaps

ROWS = 512
"""Moves in one job: some milliseconds of work, and some tens of megabytes."""


def many_gaps(views: Floats, others: Floats) -> Floats:
    """`gaps`, in threads that sleep when they have no work. Those of BLAS would spin."""
    result = np.empty((len(views), len(others)), np.float32)

    def fill(first: int) -> None:
        result[first : first + ROWS] = gaps(views[first : first + ROWS], others)

    list(on_all_cores(fill, range(0, len(views), ROWS)))
    return result
