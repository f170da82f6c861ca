"""DBSCAN and complete linkage. Every setting of either is a cut through a tree built once."""

from functools import partial
from typing import Literal

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from backcourt_models.arrays import Doubles, Floats, Ints, kernel
from backcourt_offline.training.sweep import Candidate

DEPTHS = (2, 3, 4, 5, 6, 8, 12)
"""Levels of links in the inconsistency coefficient. The paper does not give its depth; its cut-off
of 4.52 needs five or more."""

MAX_CUTS = 300
"""Cuts tried of one tree: all that differ at the paper's 272 moves, and an even sample beyond."""


def dbscan_candidates(distances: Floats) -> list[Candidate]:
    """DBSCAN with two points a cluster, which is single linkage cut at the radius."""
    tree = _tree(distances, "single")
    return _cuts(tree, tree[:, 2].copy(), "radius", {})


def linkage_candidates(distances: Floats) -> list[Candidate]:
    """Complete linkage, where a cluster is a link with no inconsistency above the cut-off in it."""
    tree = _tree(distances, "complete")
    candidates = []
    for depth in DEPTHS:
        highest = hierarchy.maxinconsts(tree, hierarchy.inconsistent(tree, depth))
        candidates += _cuts(tree, highest, "cutoff", {"depth": float(depth)})
    return candidates


def _tree(distances: Floats, method: Literal["single", "complete"]) -> Doubles:
    return hierarchy.linkage(squareform(distances, checks=False), method)


def _cuts(tree: Doubles, levels: Doubles, name: str, fixed: dict[str, float]) -> list[Candidate]:
    """Cut at the links' own levels, since nothing changes between them."""
    children = tree[:, :2].astype(np.int64)
    limits = np.unique(levels)
    ranks = np.linspace(0, len(limits) - 1, min(len(limits), MAX_CUTS)).round().astype(np.int64)
    return [
        Candidate({**fixed, name: limit}, partial(_cut, children, levels, limit))
        for limit in limits[ranks].tolist()
    ]


@kernel()
def _cut(children: Ints, levels: Doubles, limit: float) -> Ints:
    """Label each move by the highest link above it whose level is within the limit."""
    moves = len(children) + 1
    labels = np.arange(2 * moves - 1)
    for link in range(moves - 2, -1, -1):
        if levels[link] <= limit:
            labels[children[link, 0]] = labels[children[link, 1]] = labels[moves + link]
    return labels[:moves]
