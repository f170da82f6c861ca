"""How central each player is, from the matrix of what each passes to each."""

import numpy as np

from backcourt_models.arrays import Doubles, Flags

DAMPING = 0.85
"""PageRank's usual chance that the ball follows a link."""


def pagerank(value: Doubles) -> Doubles:
    """The share of the time that a ball, passed on in proportion to value, is with each player."""
    count, given = len(value), value.sum(axis=1, keepdims=True)
    onward = np.divide(value, given, out=np.full_like(value, 1 / count), where=given > 0)
    restart = np.full(count, (1 - DAMPING) / count)
    return np.asarray(np.linalg.solve(np.eye(count) - DAMPING * onward.T, restart), np.float64)


def path_centralities(value: Doubles) -> tuple[Doubles, Doubles]:
    """Betweenness and harmonic closeness, both from 0 to 1.

    A link's length is the strongest link's value divided by its own. Equal paths share the credit.
    """
    count = len(value)
    lengths = np.divide(value.max(), value, out=np.full_like(value, np.inf), where=value > 0)
    distance = lengths.copy()
    np.fill_diagonal(distance, 0)
    for via in range(count):
        distance = np.minimum(distance, distance[:, via, None] + distance[via])
    apart = np.isfinite(distance) & (distance > 0)

    paths = np.eye(count)
    for source in range(count):
        last_steps = _same(distance[source, :, None] + lengths, distance[source])
        for target in np.argsort(distance[source])[1:]:
            paths[source, target] = paths[source] @ last_steps[:, target]
    between = np.zeros(count)
    for via in range(count):
        through = _same(distance[:, via, None] + distance[via], distance) & apart
        through[via] = through[:, via] = False
        between[via] = (np.outer(paths[:, via], paths[via])[through] / paths[through]).sum()
    nearness = np.divide(1, distance, out=np.zeros_like(distance), where=apart).sum(axis=1)
    return between / max((count - 1) * (count - 2), 1), nearness / max(count - 1, 1)


def _same(one: Doubles, other: Doubles) -> Flags:
    return np.asarray(np.isfinite(one) & np.isclose(one, other, rtol=1e-12, atol=0))
