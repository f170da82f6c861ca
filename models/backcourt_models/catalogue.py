"""What training learned about one side: its tactics, how to assign to them, and the evidence.

A method of training is a `Distance` and a `Rule`. Both are stored under a tag, so that each can
become a union without a change to the model or its file.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Floats, Ints
from backcourt_models.distance import PaperDistance
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.silhouette import MIN_MOVE_SILHOUETTE, NOISE, cluster_means
from backcourt_models.sport import Sport


def exclusion(move: Move, sport: Sport, side: Side) -> str | None:
    """Why this side of a move is neither trained on nor given a tactic, if it is not."""
    if move.situation == "seven-metre":
        return "seven_metre"
    if move.attack[move.shooter, -1, 0] < sport.length / 2:
        return "own_half"
    team = move.attack if side == "offence" else move.defence
    # With more than half of the outfield each, any two moves have a player to be compared by.
    if 2 * np.isnan(team[: sport.outfield, 0, 0]).sum() >= sport.outfield:
        return "too_few_players"
    return None


class Assignment(NamedTuple):
    """A tactic's label, or NOISE with a reason."""

    label: int
    confidence: float = 0.0
    reason: str | None = None


class SilhouetteRule(Struct, frozen=True, tag="silhouette"):
    """A move joins the cluster that is nearest on average, if it would pass the filter there."""

    minimum: float = MIN_MOVE_SILHOUETTE

    def assign(self, distances: Floats, labels: Ints) -> Assignment:
        """Decide by a move's distances to the training moves. Confidence is its silhouette."""
        means = cluster_means(distances, labels)
        if len(means) < 2:
            return Assignment(NOISE, reason="no_tactics")
        nearest, second = means.argsort(kind="stable")[:2]
        silhouette = float(1 - means[nearest] / means[second]) if means[second] else 0.0
        if silhouette < self.minimum:
            return Assignment(NOISE, reason="low_silhouette")
        return Assignment(int(nearest), round(silhouette, 3))


Distance: TypeAlias = PaperDistance
Rule: TypeAlias = SilhouetteRule


class Tactic(Struct, frozen=True):
    """A cluster that passed the filter."""

    id: str
    name: str
    representative: int
    """The member that is nearest to the others, as an index into the model's moves."""


class Trial(Struct, frozen=True):
    """One setting of one clustering algorithm, and what the filter left of its clusters."""

    setting: dict[str, float]
    clusters: int
    moves: int
    silhouette: float
    weighted_silhouette: float


class Sweep(Struct, frozen=True):
    """All settings that were tried of one clustering algorithm."""

    algorithm: str
    trials: tuple[Trial, ...]

    @property
    def best(self) -> Trial:
        """The first trial with the highest weighted silhouette."""
        return max(self.trials, key=lambda trial: trial.weighted_silhouette)


class Catalogue(Struct, frozen=True):
    """The tactics of the offence, or of the defence."""

    distance: Distance
    rule: Rule
    tactics: tuple[Tactic, ...]
    moves: tuple[int, ...]
    """The moves that were clustered, as indices into the model's."""
    labels: tuple[int, ...]
    """For each of `moves`, an index into `tactics`, or NOISE."""
    silhouettes: tuple[float, ...]
    """For each of `moves`, its silhouette, or 0 for noise."""
    sweeps: tuple[Sweep, ...]
    chosen: str | None
    """The algorithm whose best trial gave the tactics, if there are any."""

    def __post_init__(self) -> None:
        if not 0 < len(self.moves) == len(self.labels) == len(self.silhouettes):
            raise ValueError("moves, labels and silhouettes do not match")
        if set(self.labels) - {NOISE} != set(range(len(self.tactics))):
            raise ValueError("labels and tactics do not match")
