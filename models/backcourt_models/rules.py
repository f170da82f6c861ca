"""How a new move is given to a cluster: by the paper's silhouette, or by a tactic's reach."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Doubles, Floats, Ints, kernel
from backcourt_models.neighbours import squared_gap
from backcourt_models.silhouette import MIN_MOVE_SILHOUETTE, NOISE, cluster_means

MAX_ODDS = 199.0
"""Caps the confidence at 0.995: a few hundred training moves cannot vouch for more."""


class Assignment(NamedTuple):
    """A cluster's label, or NOISE with a reason."""

    label: int
    confidences: dict[int, float] = {}  # noqa: RUF012 (never changed)
    """For each cluster that would take the move."""
    reason: str | None = None
    view: int | None = None
    """The view of the move that fits, where the distance has views."""


class SilhouetteRule(Struct, frozen=True, tag="silhouette"):
    """A move joins the cluster that is nearest on average, if it would pass the filter there."""

    minimum: float = MIN_MOVE_SILHOUETTE

    def assign(self, distances: Floats, labels: Ints) -> Assignment:
        """Decide by a move's distances to the training moves. Confidence is its silhouette."""
        means = cluster_means(distances, labels)
        if len(means) < 2:
            return Assignment(NOISE, reason="no_tactics")
        nearest, second = means.argsort(kind="stable")[:2]
        silhouette = (
            float(1 - means[nearest] / means[second]) if 0 < means[second] < np.inf else 0.0
        )
        if silhouette < self.minimum:
            return Assignment(NOISE, reason="low_silhouette")
        return Assignment(int(nearest), {int(nearest): silhouette})


class Region(Struct, frozen=True):
    """Where a cluster lies, and how it compares with chance. Lengths are distances."""

    centre: bytes
    """The mean of its moves' best views, finishing on the left, as little-endian float32."""
    reach: float
    """The furthest from the centre that a move is accepted."""
    spread: float
    """The median distance of a member from the centre of the others."""
    chance: float
    """The distance at which coincidences begin: see `training.chance`."""


class ReachRule(Struct, frozen=True, dict=True, tag="reach"):
    """A move joins the nearest cluster that reaches it."""

    regions: tuple[Region, ...]
    edge_chance: float
    """The share of coincidences among moves at the very edge of a cluster's reach."""
    falloff: float
    """Further in, that share falls as this power of distance over reach."""

    @cached_property
    def centres(self) -> Floats:
        """Shape (clusters, numbers)."""
        return np.stack([np.frombuffer(region.centre, "<f4") for region in self.regions])

    @cached_property
    def reaches(self) -> Doubles:
        return np.array([region.reach for region in self.regions])

    def assign(self, views: Floats) -> Assignment:
        """Decide by a move's views. Coincidence and the clusters in reach share a chance of 1."""
        if not self.regions:
            return Assignment(NOISE, reason="no_tactics")
        distances, best_views = closest_views(views, self.centres)
        shares = enumerate((distances / self.reaches).tolist())
        within = {label: share for label, share in shares if share <= 1}
        if not within:
            return Assignment(NOISE, reason="unfamiliar")
        odds = {
            label: 1 / min(max(self.edge_chance * share**self.falloff, 1 / (1 + MAX_ODDS)), 1) - 1
            for label, share in within.items()
        }
        total, label = 1 + sum(odds.values()), min(within, key=within.__getitem__)
        confidences = {each: own / total for each, own in odds.items()}
        return Assignment(label, confidences, view=int(best_views[label]))


@kernel()
def closest_views(views: Floats, centres: Floats) -> tuple[Doubles, Ints]:
    """For each centre, the distance to the closest of one move's views, and which that is."""
    squares, best = np.full(len(centres), np.inf), np.zeros(len(centres), np.int64)
    for centre in range(len(centres)):
        for view in range(len(views)):
            square = squared_gap(views[view], centres[centre])
            if square < squares[centre]:
                squares[centre], best[centre] = square, view
    return np.sqrt(squares), best
