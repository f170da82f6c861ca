"""The athletes as points in one space, with what several algorithms and indices share."""

from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.tactics.silhouette import NOISE, silhouettes
from backcourt_offline.assessment.profiles.kmeans import LEAST_STARTS, MAX_K, Centres, k_means

SAMPLE = 3000
"""The sample size for steps that need the distances of all pairs, which then take 72 MB."""


class Indices(NamedTuple):
    """How well clusters are separated. Only Davies-Bouldin is better when lower."""

    silhouette: float
    calinski_harabasz: float
    davies_bouldin: float


class PointSet:
    """The athletes' points, and a sample of them for the steps that would be too slow on all."""

    def __init__(self, points: Doubles, rows: Ints) -> None:
        self.points = points
        self.rows = rows
        self.sample: Doubles = points[rows]
        self.distinct = len(np.unique(self.sample, axis=0))
        self._curves: dict[bool, list[Centres]] = {}

    @cached_property
    def distances(self) -> Doubles:
        """The distances between all pairs of sampled athletes."""
        return squareform(pdist(self.sample))

    @cached_property
    def tree(self) -> Doubles:
        """Ward's linkage of the sampled athletes."""
        return hierarchy.linkage(squareform(self.distances, checks=False), "ward")

    def curve(self, *, snap: bool = False) -> list[Centres]:
        """Run k-means for k = 1, 2... until the clusters average under two athletes."""
        if snap not in self._curves:
            last = min(MAX_K, self.distinct, len(self.rows) // 2 + 1)
            starts = None if snap else LEAST_STARTS
            ks = range(1, last + 1)
            self._curves[snap] = [k_means(self.sample, k, snap=snap, starts=starts) for k in ks]
        return self._curves[snap]

    def silhouettes(self, labels: Ints) -> Doubles:
        """Return each sampled athlete's silhouette: 0 in no cluster, or in a cluster of one."""
        placed = labels != NOISE
        clusters, numbers = np.unique(labels[placed], return_inverse=True)
        if len(clusters) < 2:
            return np.zeros(len(labels))
        dense = np.full(len(labels), NOISE)
        dense[placed] = numbers
        # The kernel takes doubles too, and they keep the result equal to scikit-learn's.
        return np.nan_to_num(silhouettes(cast(Floats, self.distances), dense))

    def indices(self, labels: Ints) -> Indices | None:
        """Score the athletes who are in a cluster. None for one cluster, or one athlete each."""
        placed = labels != NOISE
        if not 1 < len(np.unique(labels[placed])) < placed.sum():
            return None
        return Indices(
            float(self.silhouettes(labels[self.rows])[placed[self.rows]].mean()),
            float(calinski_harabasz_score(self.points[placed], labels[placed])),
            float(davies_bouldin_score(self.points[placed], labels[placed])),
        )


def sampled_rows(points: Doubles) -> Ints:
    """Draw up to SAMPLE rows in an order that does not depend on how the table was arranged."""
    order = np.lexsort((*points.T, (points**2).sum(axis=1).round(9)))
    return np.random.default_rng(0).permutation(order)[:SAMPLE]
