"""k-means, with centres that are means or real athletes, and k from its error curve."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import vq
from sklearn.cluster import KMeans, kmeans_plusplus
from threadpoolctl import ThreadpoolController

from backcourt_models.arrays import Doubles

MAX_K = 12
"""The largest k that is tried. More types than this are no longer an overview."""
LEAST_MEAN_SIZE = 3
"""At the elbow, clusters must average this many athletes. With fewer, a bend is chance."""
START_BUDGET = 6000
"""k-means starts this often, divided by the athletes: a small table has more local optima."""
LEAST_STARTS, MOST_STARTS = 4, 50
MAX_ROUNDS = 100
_THREADS = ThreadpoolController()


class Centres(NamedTuple):
    """The best of several starts."""

    points: Doubles
    error: float
    """The mean squared distance from an athlete to the nearest centre."""


def k_means(points: Doubles, k: int, *, snap: bool = False, starts: int | None = None) -> Centres:
    """Cluster from k-means++ seeds. With `snap`, each centre is the athlete nearest the mean."""
    starts = starts or min(max(START_BUDGET // len(points), LEAST_STARTS), MOST_STARTS)
    if not snap:
        return _fitted(KMeans(k, n_init=starts, random_state=0), points)
    random = np.random.RandomState(0)
    seeds = (kmeans_plusplus(points, k, random_state=random)[0] for _ in range(starts))
    return min((_snapped(points, centres) for centres in seeds), key=lambda run: run.error)


def refined(points: Doubles, centres: Doubles, *, snap: bool = False) -> Doubles:
    """Let centres that were found in a sample settle among all athletes."""
    if snap:
        return _snapped(points, centres).points
    return _fitted(KMeans(len(centres), init=centres), points).points


def _fitted(model: KMeans, points: Doubles) -> Centres:
    # On so few points, threads spend their time waiting for each other. The warnings are about
    # equal athletes, who may leave a cluster empty.
    with _THREADS.limit(limits=1), warnings.catch_warnings(action="ignore"):
        model.fit(points)
    return Centres(model.cluster_centers_, model.inertia_ / len(points))


def _snapped(points: Doubles, centres: Doubles) -> Centres:
    """Move each centre to the athlete nearest its cluster's mean, until none of them moves."""
    labels, distances = vq(points, centres, check_finite=False)
    for _ in range(MAX_ROUNDS):
        members = labels == np.arange(len(centres))[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        means = np.where(sizes > 0, members @ points / sizes.clip(min=1), centres)
        moved = points[vq(means, points, check_finite=False)[0]]
        if np.array_equal(moved, centres):
            break
        centres = moved
        labels, distances = vq(points, centres, check_finite=False)
    return Centres(centres, float(np.mean(distances**2)))


def elbow(errors: Doubles, athletes: int) -> int:
    """The k at which a curve of errors for k = 1, 2... lies furthest below its chord.

    The curve is taken in logarithms. Otherwise the first split of far-apart groups dwarfs the
    later ones, and the elbow comes too early. It is also taken per degree of freedom, since in a
    small table every further centre removes error just by being there.
    """
    if len(errors) < 3 or errors[-1] < errors[0] * 1e-9:  # no error is left: nothing to weigh
        return len(errors)
    curve = np.log(errors / (athletes - np.arange(1, len(errors) + 1)))
    below = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return 2 + int(below[1:-1][: max(1, athletes // LEAST_MEAN_SIZE - 1)].argmax())
