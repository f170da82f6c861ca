"""Bell curves over glances: for the phases of each tactic, and for play in general."""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Floats
from backcourt_models.glance import NUMBERS, PARTS, mirrored
from backcourt_models.openings import BALL_NUMBERS, curves_of

PRIOR_MOVES = 8
"""A phase's variance is drawn towards that of all phases, as if by this many more moves."""
LEAST_VARIANCE = 0.05
"""Added to every whitened variance, which is about 1."""
ORDINARY_GLANCES = 12_000
"""Those that the curves of ordinary play are fitted to: some hundreds for each."""
ROUNDS = 8
"""Of giving each glance to a curve of ordinary play, and fitting the curves again."""


class Scatter(NamedTuple):
    """How glances vary within a phase."""

    whitening: Floats
    usual: Floats
    """The variance of each whitened number."""
    least: Floats
    """What is added to every variance."""


def scatter_of(members: list[Floats], ridge: float) -> Scatter:
    """From each tactic's aligned glances, as (moves, PHASES, NUMBERS).

    `ridge` is the share of its part's usual variance that is added to each number's. Without it a
    corner of the grid where hardly anyone runs would count as much as the ball.
    """
    gaps = np.concatenate([each - each.mean(axis=0) for each in members])
    free = 2 * gaps.shape[1] * (len(gaps) - len(members))
    both = np.concatenate([gaps, mirrored(gaps)]).reshape(-1, NUMBERS).astype(np.float64)
    within = both.T @ both / free
    added = np.empty(NUMBERS)
    for part in PARTS.values():
        added[part] = ridge * within.diagonal()[part].mean() + 1e-4  # identical moves have none
    covariance = within + np.diag(added)

    # The ball's numbers depend on no others, so that they alone can rule a phase out.
    ball, rest = slice(BALL_NUMBERS), slice(BALL_NUMBERS, None)
    slopes = np.linalg.solve(covariance[ball, ball], covariance[ball, rest]).T
    whitening = np.zeros((NUMBERS, NUMBERS))
    whitening[ball, ball] = _whitening(covariance[ball, ball])
    whitening[rest, rest] = _whitening(covariance[rest, rest] - slopes @ covariance[ball, rest])
    whitening[rest, ball] = -whitening[rest, rest] @ slopes
    usual = (whitening @ within @ whitening.T).diagonal()
    least = 1 - usual + LEAST_VARIANCE
    return Scatter(*(np.asarray(each, np.float32) for each in (whitening.T, usual, least)))


def _whitening(covariance: Doubles) -> Doubles:
    """The one that changes each number least, and so treats both flanks alike."""
    spreads = np.sqrt(covariance.diagonal())
    values, vectors = np.linalg.eigh(covariance / spreads / spreads[:, None])
    return np.asarray((vectors / np.sqrt(values)) @ vectors.T / spreads)


def _moments(glances: Floats, usual: Floats, least: Floats) -> Floats:
    """The mean and the variance along the first axis."""
    squares = len(glances) * glances.var(axis=0) + PRIOR_MOVES * usual
    variance = squares / (len(glances) - 1 + PRIOR_MOVES) + least
    return np.stack([glances.mean(axis=0), variance], axis=-2)


def phases_of(members: list[Floats], scatter: Scatter) -> Floats:
    """The moments of each tactic's whitened glances, as (PHASES, tactics, 2, NUMBERS)."""
    return np.stack([_moments(each, scatter.usual, scatter.least) for each in members], axis=1)


def ordinary_play(glances: Floats, weights: Floats, scatter: Scatter, count: int) -> Floats:
    """Moments of curves that, with their mirror images, cover all whitened glances."""
    glances = glances[np.random.default_rng(0).permutation(len(glances))[:ORDINARY_GLANCES]]
    other_flank, least = mirrored(glances), scatter.least
    usual = np.concatenate([glances, other_flank]).var(axis=0)
    moments = np.stack([_moments(seed[None], usual, least) for seed in glances[:count]])
    for _ in range(ROUNDS):
        shapes, peaks = curves_of(moments, weights)
        means, costs = shapes.transpose(1, 0, 2)
        fits = glances @ (2 * means * costs).T - glances**2 @ costs.T
        curve, flank = np.divmod((fits + peaks - (means**2 * costs).sum(axis=1)).argmax(axis=1), 2)
        turned = np.where(flank[:, None], other_flank, glances)
        moments = np.stack([_moments(turned[curve == k], usual, least) for k in np.unique(curve)])
    return moments
