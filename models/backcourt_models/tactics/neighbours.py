"""The default method's distance between two moves, by which similar moves are looked up."""

from collections.abc import Sequence

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.attack import MOVE_TICKS, places_of
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.tactics.alignment import scan
from backcourt_models.tactics.samples import MIRROR, PLAYER_SCALE_M, is_seen, samples_of
from backcourt_models.tactics.template import Template, lay_out

STANDING_WEIGHT, RUNNING_WEIGHT, BALL_WEIGHT = 5.0, 15.0, 30.0
"""What a player counts for when he stands, what each unit of his speed adds, and the ball."""
SHORTLIST = 16
"""Live, only this many moves are aligned: those in which the ball goes most alike."""
BALL_TICKS = slice(MOVE_TICKS - 1, None, -4)


class AlignedIndex:
    """Moves laid out for aligning. A distance is about the metres between matching players."""

    def __init__(self, moves: Sequence[Move], sport: Sport, side: Side) -> None:
        self._sport, self._side = sport, side
        self._samples = np.stack([self._samples_of(move) for move in moves])
        self._balls = self._samples[:, BALL_TICKS, 0, :2].reshape(len(moves), -1)
        self._squares = (self._balls**2).sum(axis=1)

    def distances_to(self, move: Move) -> Floats:
        """The distance from a move to each of the indexed ones, at the better flank."""
        return _distances(self._samples_of(move), self._samples)

    def nearest(self, move: Move, count: int) -> tuple[Ints, Floats]:
        """The indices and distances of some close moves, closest first."""
        own = self._samples_of(move)
        ball = own[BALL_TICKS, 0, :2]
        products = np.maximum(self._balls @ ball.ravel(), self._balls @ (ball * MIRROR[:2]).ravel())
        apart = self._squares - 2 * products
        some = np.sort(np.argpartition(apart, min(SHORTLIST, len(apart)) - 1)[:SHORTLIST])
        distances = _distances(own, self._samples[some])
        closest = distances.argsort(kind="stable")[:count]
        return some[closest], distances[closest]

    def _samples_of(self, move: Move) -> Floats:
        return samples_of(places_of(move), self._sport, self._side)


def _distances(own: Floats, others: Floats) -> Floats:
    means = own[:, : 1 + np.flatnonzero(is_seen(own).any(axis=0)).max(initial=1)]
    weights = STANDING_WEIGHT + RUNNING_WEIGHT * np.hypot(means[..., 2], means[..., 3])
    weights[:, 0] = BALL_WEIGHT
    weights *= is_seen(means)
    table = lay_out([Template.of(means, weights.astype("f4"), np.zeros_like(weights, "f4"))])
    firsts = np.arange(len(others) * MOVE_TICKS) % MOVE_TICKS == 0
    evidence = scan(table, others.reshape(-1, *own.shape[1:]), firsts)[0].reshape(len(others), -1)
    likeness = (evidence.max(axis=1) / max(weights.sum(), 1)).clip(1e-3, 1)
    return np.asarray(PLAYER_SCALE_M * np.sqrt(1 / likeness - 1), np.float32)
