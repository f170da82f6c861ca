"""The paper's method in plain NumPy and scikit-learn, for tests and benchmarks to compare with."""

import numpy as np
from sklearn.metrics import silhouette_samples


def stacked(moves, side, outfield=6):
    if side == "defence":
        return np.stack([move.defence[:outfield] for move in moves])
    return np.stack([[*move.attack[:outfield], move.ball] for move in moves])


def distances(tracks, side):
    """Half the matrix, a row at a time, in float32, with one square root a track."""
    x, y = np.ascontiguousarray(np.moveaxis(tracks, -1, 0))
    weights = np.ones(x.shape[1], np.float32)
    weights[-1] = 1 / 3 if side == "offence" else 1
    matrix = np.zeros((len(x), len(x)), np.float32)
    for row in range(len(x) - 1):
        dx, dy = x[row + 1 :] - x[row], y[row + 1 :] - y[row]
        dx *= dx
        dy *= dy
        dx += dy
        matrix[row, row + 1 :] = np.nanmean(np.sqrt(dx.max(axis=2)) * weights, axis=1)
    return matrix + matrix.T


def filtered(matrix, labels):
    """Return the labels that the filter leaves, and the weighted silhouette."""
    labels = np.array(labels)

    def silhouettes():
        names, sizes = np.unique(labels, return_counts=True)
        labels[np.isin(labels, names[sizes == 1])] = -1
        kept, values = labels >= 0, np.zeros(len(labels))
        if len(np.unique(labels[kept])) < 2:
            labels[:] = -1
        else:
            among = matrix[np.ix_(kept, kept)]
            values[kept] = silhouette_samples(among, labels[kept], metric="precomputed")
        return values

    labels[silhouettes() < 0.1] = -1
    values = silhouettes()
    for name in np.unique(labels):
        if values[labels == name].mean() < 0.3:
            labels[labels == name] = -1
    values, kept = silhouettes(), labels >= 0
    return labels, values[kept].mean() * len(np.unique(labels[kept])) if kept.any() else 0.0


def groups(labels):
    """The clusters of two or more as sets of moves, whatever their numbers."""
    members = (np.flatnonzero(labels == name) for name in set(labels.tolist()) - {-1})
    return {frozenset(group.tolist()) for group in members if len(group) > 1}


def batch_map(points, neurons, initial_radius):
    """A 10 x 15 batch map on the coordinates themselves, stopping once it has settled."""
    neurons = neurons.copy()
    cells = np.argwhere(np.ones((10, 15)))
    steps = np.abs(cells[:, None] - cells).sum(axis=2)
    winners = None
    for epoch in range(301):
        before = winners
        winners = (np.square(neurons).sum(axis=1) - 2 * points @ neurons.T).argmin(axis=1)
        if epoch > 100 and np.array_equal(before, winners):
            break
        radius = 1 + (initial_radius - 1) * (100 - epoch) // 100 if epoch < 100 else 0
        weights = ((steps <= radius) + np.eye(150))[:, winners]
        alive = weights.any(axis=1)
        neurons[alive] = weights[alive] @ points / weights[alive].sum(axis=1, keepdims=True)
    return winners
