"""Give one side of a move to a tactic: by the paper's silhouette, or by the best template."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.messages import Flank, Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.tactics.alignment import scan
from backcourt_models.tactics.catalogue import Catalogue
from backcourt_models.tactics.neighbours import AlignedIndex
from backcourt_models.tactics.paper_distance import PaperIndex
from backcourt_models.tactics.samples import is_seen
from backcourt_models.tactics.silhouette import MIN_MOVE_SILHOUETTE, NOISE, cluster_means

MoveIndex = PaperIndex | AlignedIndex


class Assignment(NamedTuple):
    """A cluster's label, or NOISE with a reason."""

    label: int
    confidence: float = 0.0
    flank: Flank | None = None
    reason: str | None = None


def index_of(moves: Sequence[Move], sport: Sport, side: Side, method: str) -> MoveIndex:
    """Lay moves out for a method's distance."""
    return (PaperIndex if method == "paper" else AlignedIndex)(moves, sport, side)


def by_silhouette(distances: Floats, labels: Ints) -> Assignment:
    """A move joins the cluster that is nearest on average, if it would pass the filter there."""
    means = cluster_means(distances, labels)
    if len(means) < 2:
        return Assignment(NOISE, reason="no_tactics")
    nearest, second = means.argsort(kind="stable")[:2]
    silhouette = float(1 - means[nearest] / means[second]) if 0 < means[second] < np.inf else 0.0
    if silhouette < MIN_MOVE_SILHOUETTE:
        return Assignment(NOISE, reason="low_silhouette")
    return Assignment(int(nearest), silhouette)


def by_template(samples: Floats, catalogue: Catalogue, side: Side) -> Assignment:
    """A short stretch is the tactic for which it has the most evidence, if that is enough."""
    if not catalogue.templates:
        return Assignment(NOISE, reason="no_tactics")
    has_ball = bool(is_seen(samples[:, 0]).any())
    evidence, _, mirrored = scan(catalogue.table, samples, np.arange(len(samples)) == 0)
    best = evidence.max(axis=1)
    enough = best >= catalogue.table.thresholds[int(has_ball), catalogue.table.spans[::2, 1]]
    if not enough.any():
        return Assignment(NOISE, reason="unfamiliar")
    label = int(np.where(enough, best, -np.inf).argmax())
    confidence = catalogue.templates[label].threshold(has_ball).confidence(float(best[label]))
    return Assignment(label, confidence, flank_of(mirrored[label, evidence[label].argmax()], side))


def flank_of(mirrored: bool, side: Side = "offence") -> Flank:
    """Templates finish on the attackers' left, which is the defenders' right."""
    return "left" if mirrored == (side == "defence") else "right"
