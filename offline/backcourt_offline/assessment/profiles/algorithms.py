"""The clustering algorithms. Each gives a rule that places any athlete, known or new."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.cluster.vq import vq
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, Birch, affinity_propagation

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.assessment.profiles.kmeans import MAX_K, MAX_ROUNDS, elbow, k_means, refined
from backcourt_offline.assessment.profiles.point_set import PointSet

BLOCK = 1000
"""Athletes who are assigned at once, which bounds the memory."""
AFFINITY_SAMPLE = 500
"""Affinity propagation passes messages between all pairs, a hundred times or more."""
RADIUS_QUANTILES = (0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
"""The shares of athletes that DBSCAN's candidate radii make core points."""
BANDWIDTH_QUANTILES = (0.3, 0.15, 0.07)
"""The shares of athletes within mean-shift's reach, tried until it finds more than one peak."""
MEAN_SHIFT_SEEDS = 150
"""Athletes from whom mean-shift climbs. A peak that draws 2% of all is found 19 times in 20."""
BIRCH_RADIUS = 0.25
"""A subcluster's radius, as a share of the athletes' root-mean-square distance from their mean."""


@dataclass(frozen=True, eq=False)
class Assigner:
    """An athlete is in the cluster of the nearest anchor, if that is within reach."""

    anchors: Doubles
    labels: Ints
    fitted_on: int
    """How many athletes the algorithm saw."""
    settings: dict[str, float] = field(default_factory=dict)
    reach: float = np.inf

    def assign(self, points: Doubles) -> Ints:
        """Return each point's cluster, or NOISE."""
        if not len(self.anchors):
            return np.full(len(points), NOISE)
        blocks = (vq(points[at : at + BLOCK], self.anchors) for at in range(0, len(points), BLOCK))
        nearest, distances = map(np.concatenate, zip(*blocks, strict=True))
        return np.where(distances <= self.reach, self.labels[nearest], NOISE)


def automatic_k(point_set: PointSet, *, snap: bool = False) -> int:
    """The elbow of k-means' error curve."""
    return elbow(np.array([run.error for run in point_set.curve(snap=snap)]), len(point_set.rows))


def _nearest_centre(centres: Doubles, fitted_on: int, **settings: float) -> Assigner:
    return Assigner(centres, np.arange(len(centres)), fitted_on, settings)


def _k_means(point_set: PointSet, k: int | None, *, snap: bool = False) -> Assigner:
    k = k or automatic_k(point_set, snap=snap)
    centres = k_means(point_set.sample, k, snap=snap).points
    if len(point_set.points) > len(point_set.sample):
        centres = refined(point_set.points, centres, snap=snap)
    return _nearest_centre(centres, len(point_set.points), k=k)


def _agglomerative(point_set: PointSet, k: int | None) -> Assigner:
    k = k or automatic_k(point_set)
    return Assigner(point_set.sample, _cut(point_set.tree, k), len(point_set.sample), {"k": k})


def _birch(point_set: PointSet, k: int | None) -> Assigner:
    k = k or automatic_k(point_set)
    radius = BIRCH_RADIUS * float(np.sqrt(point_set.sample.var(axis=0).sum()))
    while True:
        birch = Birch(threshold=radius, n_clusters=None, compute_labels=False).fit(point_set.sample)
        centres = birch.subcluster_centers_
        if len(centres) >= min(k, point_set.distinct) or radius < 1e-6:
            break
        radius /= 2
    labels = _cut(hierarchy.ward(centres), k) if len(centres) > 1 else np.zeros(1, np.int64)
    return Assigner(centres, labels, len(point_set.sample), {"k": k, "threshold": radius})


def _cut(tree: Doubles, k: int) -> Ints:
    """Cut by the links' order: links of equal height would otherwise go together."""
    order = np.arange(len(tree), dtype=np.float64)
    labels = hierarchy.fcluster(tree, len(tree) - k, "monocrit", monocrit=order)
    return labels.astype(np.int64) - 1


def _dbscan(point_set: PointSet, _: int | None) -> Assigner:
    """Take the radius with the best silhouette, where an athlete in no cluster scores 0."""
    count = len(point_set.sample)
    least = max(2, int(np.log(count)))  # the paper's 2 for a squad, and more for a crowd
    to_neighbour = np.partition(point_set.distances, least - 1, axis=1)[:, least - 1]

    def fitted(radius: float) -> tuple[float, Assigner]:
        found = DBSCAN(radius, min_samples=least, metric="precomputed").fit(point_set.distances)
        core, settings = found.core_sample_indices_, {"eps": radius, "min_samples": least}
        rule = Assigner(point_set.sample[core], found.labels_[core], count, settings, radius)
        return float(point_set.silhouettes(found.labels_).mean()), rule

    # The margin keeps the very distance that gave a radius inside it.
    radii = np.unique(np.quantile(to_neighbour, RADIUS_QUANTILES)) + 1e-6
    return max(map(fitted, radii[::-1].tolist()), key=lambda scored: scored[0])[1]


def _affinity(point_set: PointSet, _: int | None) -> Assigner:
    similarity = -(point_set.distances[:AFFINITY_SAMPLE, :AFFINITY_SAMPLE] ** 2)
    for preference in (float(np.median(similarity)), float(similarity.min())):
        with warnings.catch_warnings(action="ignore"):  # no convergence shows as no clusters
            exemplars, _labels = affinity_propagation(
                similarity, preference=preference, damping=0.8, random_state=0
            )
        if 0 < len(exemplars) <= MAX_K:
            break
    return _nearest_centre(
        point_set.sample[list(exemplars)], len(similarity), preference=preference
    )


def _mean_shift(point_set: PointSet, _: int | None) -> Assigner:
    for share in BANDWIDTH_QUANTILES:
        reach = np.quantile(point_set.distances[:MEAN_SHIFT_SEEDS], share, axis=1)
        bandwidth = float(reach.mean()) + 1e-6
        peaks = density_peaks(point_set.sample, bandwidth)
        if len(peaks) > 1:
            break
    return _nearest_centre(peaks, len(point_set.sample), bandwidth=bandwidth)


def density_peaks(points: Doubles, bandwidth: float) -> Doubles:
    """Mean-shift with a flat kernel. All seeds climb at once, where scikit-learn's take turns."""
    seeds = points[:MEAN_SHIFT_SEEDS].copy()
    climbing, heights = np.arange(len(seeds)), np.zeros(len(seeds))
    for _ in range(MAX_ROUNDS):
        near = cdist(seeds[climbing], points) <= bandwidth
        heights[climbing] = near.sum(axis=1)
        means = np.asarray(csr_array(near) @ points) / heights[climbing, None]
        moved = np.linalg.norm(means - seeds[climbing], axis=1) > 1e-3 * bandwidth
        seeds[climbing] = means
        if not len(climbing := climbing[moved]):
            break
    apart = cdist(seeds, seeds) > bandwidth
    peaks: list[int] = []
    for seed in np.lexsort((*seeds.T[::-1], heights))[::-1]:
        if apart[seed, peaks].all():
            peaks.append(seed)
    return seeds[peaks]


REAL_CENTRES = "real-centres"
ALGORITHMS: dict[str, Callable[[PointSet, int | None], Assigner]] = {
    "k-means": _k_means,
    "agglomerative": _agglomerative,
    "dbscan": _dbscan,
    "affinity": _affinity,
    "mean-shift": _mean_shift,
    "birch": _birch,
    REAL_CENTRES: partial(_k_means, snap=True),
}
"""Each takes the number of clusters, or None for the elbow. DBSCAN, affinity propagation and mean-
shift find that number themselves."""
COMPARED_ALGORITHMS = tuple(name for name in ALGORITHMS if name != REAL_CENTRES)
