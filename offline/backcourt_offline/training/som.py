"""The paper's batch self-organising map, trained on the moves' Gram matrix.

In each epoch a neuron becomes the mean of the moves won within its neighbourhood, its own counting
twice so that neurons with one neighbourhood can part. A mean of moves is known well enough by its
dot products with them, so the 1,540 coordinates of a move are read once, not in every epoch.
"""

from functools import partial

import numpy as np

from backcourt_models.arrays import Doubles, Ints, kernel
from backcourt_models.move_codec import ABSENT, Decimetres
from backcourt_offline.training.sweep import Candidate

ROWS, COLUMNS = 10, 15
NEURONS = ROWS * COLUMNS
EPOCHS = 300
COVERING_STEPS = 100
"""Epochs over which the neighbourhood shrinks to 1. After them a neuron is on its own."""
NEIGHBOURHOODS = range(3, 31)
"""Initial radii, in steps along the grid."""

POWER_STEPS = 20
"""Rounds of subspace iteration. The map's start needs the principal plane only roughly."""


def som_candidates(tracks: Decimetres) -> list[Candidate]:
    """One map for each initial neighbourhood. `tracks` has one entry a move."""
    points = coordinates(tracks)
    neurons = initial_neurons(points)
    start = points @ points.T, neurons @ points.T, np.square(neurons).sum(axis=1)
    return [
        Candidate({"neighbourhood": float(radius)}, partial(_train, *start, radius))
        for radius in NEIGHBOURHOODS
    ]


def coordinates(tracks: Decimetres) -> Doubles:
    """One row a move, centred, with an empty slot at the mean.

    They stay whole numbers, so the sums that follow are exact in any order and on any machine.
    """
    flat = tracks.reshape(len(tracks), -1)
    present = flat != ABSENT
    mean = np.rint(flat.sum(axis=0, where=present) / present.sum(axis=0).clip(min=1))
    return np.where(present, flat - mean, 0.0)


def initial_neurons(points: Doubles) -> Doubles:
    """A grid on the plane of the first two principal components, one deviation each way."""
    axes = np.random.default_rng(0).normal(size=(points.shape[1], 2))
    for _ in range(POWER_STEPS):
        axes = np.linalg.qr(points.T @ (points @ axes)).Q
    along, across = np.meshgrid(np.linspace(-1, 1, COLUMNS), np.linspace(-1, 1, ROWS))
    grid = np.column_stack([along.ravel(), across.ravel()]) * (points @ axes).std(axis=0)
    neurons: Doubles = np.rint(grid @ axes.T)
    return neurons


@kernel()
def _train(gram: Doubles, dots: Doubles, norms: Doubles, initial_radius: int) -> Ints:
    """Return each move's winning neuron, given the neurons' dot products and squared norms."""
    moves = len(gram)
    scores = norms.reshape(NEURONS, 1) - 2 * dots  # squared distance, less the move's own norm
    sums = np.zeros((NEURONS, moves))  # of the Gram rows of the moves that each neuron won
    running = np.zeros((ROWS, COLUMNS + 1, moves))
    winners = np.full(moves, -1)
    radius = -1
    for epoch in range(EPOCHS):
        changed = _compete(gram, scores, winners, sums)
        before, radius = radius, 0
        if epoch < COVERING_STEPS:
            radius = 1 + (initial_radius - 1) * (COVERING_STEPS - epoch) // COVERING_STEPS
        if changed or radius != before:
            _adapt(sums, winners, radius, running, scores)
        elif radius == 0:
            break  # every later epoch would be this one again
    _compete(gram, scores, winners, sums)
    return winners


@kernel()
def _compete(gram: Doubles, scores: Doubles, winners: Ints, sums: Doubles) -> bool:
    """Give each move to its nearest neuron, and say whether any changed hands."""
    moves = len(gram)
    lowest, nearest = np.full(moves, np.inf), np.zeros(moves, np.int64)
    for neuron in range(NEURONS):
        for move in range(moves):
            score = scores[neuron, move]
            nearest[move] = neuron if score < lowest[move] else nearest[move]
            lowest[move] = min(lowest[move], score)
    changed = False
    for move in range(moves):
        old, new = winners[move], nearest[move]
        if new != old:
            changed, winners[move] = True, new
            for other in range(moves):
                sums[new, other] += gram[move, other]
            for other in range(moves if old >= 0 else 0):
                sums[old, other] -= gram[move, other]
    return changed


@kernel()
def _adapt(sums: Doubles, winners: Ints, radius: int, running: Doubles, scores: Doubles) -> None:
    """Move each neuron to its neighbourhood's mean. With no move in reach it stays."""
    moves = len(winners)
    rows, columns = (winners // COLUMNS).astype(np.int32), (winners % COLUMNS).astype(np.int32)
    for neuron in range(NEURONS):
        row, column = divmod(neuron, COLUMNS)
        left, right = running[row, column], running[row, column + 1]
        for move in range(moves):
            right[move] = left[move] + sums[neuron, move]
    total = np.empty(moves)
    for neuron in range(NEURONS):
        row, column = divmod(neuron, COLUMNS)
        for move in range(moves):
            total[move] = sums[neuron, move]
        # A neighbourhood is a diamond: a stretch of each row, which two running sums give.
        for other in range(ROWS):
            reach = radius - abs(other - row)
            if reach >= 0:
                left = running[other, max(column - reach, 0)]
                right = running[other, min(column + reach + 1, COLUMNS)]
                for move in range(moves):
                    total[move] += right[move] - left[move]
        mass = square = np.int64(0)
        for move in range(moves):
            steps = abs(rows[move] - row) + abs(columns[move] - column)
            weight = np.int64(steps <= radius) + np.int64(steps == 0)
            mass += weight
            square += weight * np.int64(total[move])
        if mass:
            norm, scale = square / mass**2, 2 / mass
            for move in range(moves):
                scores[neuron, move] = norm - scale * total[move]
