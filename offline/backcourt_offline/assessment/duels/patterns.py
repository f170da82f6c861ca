"""Chooses features by their Laplacian score, and finds patterns by spectral clustering."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.errors import InputError

KEPT_FEATURES = 7
NEIGHBOURS = 7
"""What counts as near a duel: in the feature graph, the affinity's scale and the memberships."""
FEWEST_EACH = 4
"""Each pattern that is asked for needs this many duels."""
MOST_CLUSTERED = 1500
"""The affinity is dense. More duels are sampled, and the rest follow their neighbours."""
OUTLIER = 3.0
"""Features are clipped to this many standard deviations, or a tracking fault would be a pattern."""
BEST_SCORE = 0.02
"""Added to each Laplacian score, so that a near-perfect feature does not silence the others."""
FLAT = 1e-6
"""A feature whose standard deviation is below this, in its own unit, is constant."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """Patterns are numbered by the first feature, from its highest mean down."""

    kept: Ints
    """The features that were clustered, best first."""
    labels: Ints
    memberships: Doubles
    """Shape (duels, patterns): each pattern's share among a duel and its nearest neighbours."""
    silhouette: float


def laplacian_scores(values: Doubles, neighbours: int = NEIGHBOURS) -> Doubles:
    """Score each column as He, Cai and Niyogi (2005) do: low if near rows agree on it."""
    distances, near = KDTree(values).query(values, list(range(2, neighbours + 2)))
    weights = np.zeros((len(values), len(values)))
    heat = np.exp(-(distances**2) / (np.mean(distances**2) + FLAT))
    np.put_along_axis(weights, np.asarray(near), heat, axis=1)
    weights = np.maximum(weights, weights.T)
    degree = weights.sum(axis=1)
    centred = values - degree @ values / degree.sum()
    spread = np.maximum(degree @ centred**2, FLAT)
    scores: Doubles = 1 - (centred * (weights @ centred)).sum(axis=0) / spread
    return scores


def select_features(values: Doubles, neighbours: int = NEIGHBOURS) -> Ints:
    """Drop the worst column, score the rest afresh, and so on. Returns those kept, best first."""
    kept = np.flatnonzero(values.std(axis=0) > FLAT)
    while True:
        kept = kept[np.argsort(laplacian_scores(values[:, kept], neighbours), kind="stable")]
        if len(kept) <= KEPT_FEATURES:
            return kept
        kept = kept[:-1]


def find_patterns(features: Doubles, count: int) -> Clustering:
    """Cluster duels, a row each. Raises InputError if too few differ to fill `count` patterns."""
    # These take a second to import, which users of the index alone should not pay.
    from sklearn.cluster import SpectralClustering
    from sklearn.metrics import silhouette_score

    spread = features.std(axis=0)
    scaled = (features - features.mean(axis=0)) / np.where(spread > FLAT, spread, np.inf)
    scaled = scaled.clip(-OUTLIER, OUTLIER)
    # Sorted and without repeats, so that the order of the files does not matter.
    sample = np.unique(scaled.round(6), axis=0)
    if len(sample) < FEWEST_EACH * count:
        raise InputError(
            f"{len(sample)} different duels are too few: {count} patterns need "
            f"{FEWEST_EACH * count} or more"
        )
    sample = np.random.default_rng(0).permutation(sample)[:MOST_CLUSTERED]
    neighbours = min(NEIGHBOURS, len(sample) // count - 1)
    kept = select_features(sample, neighbours)
    # Unweighted, the seventh feature's noise would count as much as the first one's structure.
    weights = 1 / (laplacian_scores(sample[:, kept], neighbours) + BEST_SCORE)
    sample, scaled = sample[:, kept] * weights, scaled[:, kept] * weights

    distances = squareform(pdist(sample))
    # Each duel brings its own scale, so a loose pattern holds together as well as a tight one.
    scale = np.maximum(np.partition(distances, neighbours)[:, neighbours], FLAT)
    affinity = np.exp(-(distances**2) / np.outer(scale, scale)) + FLAT
    found = SpectralClustering(
        count, affinity="precomputed", assign_labels="cluster_qr", random_state=0
    ).fit_predict(affinity)

    near = np.asarray(KDTree(sample).query(scaled, neighbours + 1)[1])
    labels = found[near[:, 0]]  # a clustered duel is its own nearest
    order = sorted(set(labels), key=lambda label: -features[labels == label, 0].mean())
    return Clustering(
        kept,
        (labels[:, None] == order).argmax(axis=1),
        (found[near][..., None] == order).mean(axis=1),
        float(silhouette_score(distances, found, metric="precomputed")),
    )
