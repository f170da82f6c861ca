"""The silhouette filter and the weighted silhouette (Schwenkreis 2022, section 4.3).

They work on any symmetric matrix of distances and any clustering of it.
"""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Flags, Floats, Ints, kernel

NOISE = -1
"""The label of a move in no cluster. Clusters are labelled from 0."""

MIN_MOVE_SILHOUETTE = 0.1
"""The paper's least silhouette for a move that may stand for its cluster."""
MIN_CLUSTER_SILHOUETTE = 0.3
"""The paper's least mean silhouette for a cluster."""


class Clustering(NamedTuple):
    """Moves in clusters. The filter leaves no cluster at all, or two or more."""

    labels: Ints
    """NOISE, or 0 to `clusters` - 1."""
    silhouettes: Doubles
    """Each move's, and 0 for noise."""

    @property
    def clusters(self) -> int:
        return int(self.labels.max(initial=NOISE)) + 1

    @property
    def kept(self) -> int:
        """How many moves are in a cluster."""
        return int(np.count_nonzero(self.labels != NOISE))

    @property
    def silhouette(self) -> float:
        """The mean over the moves that are in a cluster."""
        return float(self.silhouettes.sum()) / max(self.kept, 1)

    @property
    def weighted_silhouette(self) -> float:
        """The paper's `ws`, by which settings and methods are chosen."""
        return self.silhouette * self.clusters

    @property
    def members(self) -> list[Ints]:
        """Each cluster's moves."""
        return [np.flatnonzero(self.labels == label) for label in range(self.clusters)]

    def largest_first(self) -> Clustering:
        """The same clusters, labelled by size."""
        labels = np.full_like(self.labels, NOISE)
        for label, members in enumerate(sorted(self.members, key=len, reverse=True)):
            labels[members] = label
        return Clustering(labels, self.silhouettes)


def silhouette_filter(distances: Floats, labels: Ints) -> Clustering:
    """Turn doubtful moves, then doubtful clusters, into noise (section 4.3.3)."""
    labels = _without(labels, labels == NOISE)
    labels = _without(labels, silhouettes(distances, labels) < MIN_MOVE_SILHOUETTE)
    means = cluster_means(silhouettes(distances, labels), labels)
    labels = _without(labels, np.append(means < MIN_CLUSTER_SILHOUETTE, True)[labels])
    return Clustering(labels, silhouettes(distances, labels))


@kernel()
def cluster_means(values: Doubles | Floats, labels: Ints) -> Doubles:
    """The mean of the moves' values in each cluster."""
    sums = np.zeros(labels.max() + 1)
    sizes = np.zeros(len(sums))
    for move, label in enumerate(labels):
        if label != NOISE:
            sums[label] += values[move]
            sizes[label] += 1
    return sums / sizes


@kernel()
def _without(labels: Ints, dropped: Flags) -> Ints:
    """Drop moves, then clusters of one, and number the others by their first move.

    A cluster that is left alone goes too: with nothing to be told from, it has no silhouette.
    """
    sizes = np.zeros(labels.max() + 1, np.int64)
    for move, label in enumerate(labels):
        if not dropped[move]:
            sizes[label] += 1
    numbers = np.full(len(sizes), NOISE)
    kept = np.full(len(labels), NOISE)
    clusters = 0
    for move, label in enumerate(labels):
        if not dropped[move] and sizes[label] > 1:
            if numbers[label] == NOISE:
                numbers[label] = clusters
                clusters += 1
            kept[move] = numbers[label]
    if clusters < 2:
        kept[:] = NOISE
    return kept


@kernel()
def silhouettes(distances: Floats, labels: Ints) -> Doubles:
    """Each move's silhouette with the noise left out, given two or more clusters of two or more.

    It reads each member's row once, from end to end, and needs no table of moves by clusters.
    """
    count = len(labels)
    own, other, sums = np.zeros(count), np.full(count, np.inf), np.empty(count)
    for cluster in range(labels.max() + 1):
        sums[:] = 0
        size = 0
        for member in range(count):
            if labels[member] == cluster:
                size += 1
                for move in range(count):
                    sums[move] += distances[member, move]
        per_mate, per_member = 1 / (size - 1), 1 / size
        for move in range(count):
            inside = labels[move] == cluster
            own[move] += sums[move] * per_mate if inside else 0.0
            other[move] = min(other[move], np.inf if inside else sums[move] * per_member)
    result = np.zeros(count)
    for move in range(count):
        if labels[move] != NOISE and own[move] != other[move]:
            result[move] = (other[move] - own[move]) / max(own[move], other[move])
    return result
