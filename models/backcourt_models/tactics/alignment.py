"""Align templates with a stream of samples, by subsequence time warping.

The *evidence* of an alignment is a sum over the template's steps, which is positive where the
samples resemble the template more than ordinary play does. A run may start at any tick, and go at
half to twice the template's tempo. `advance` takes one tick, for all templates at once. The live
analyzer and training both use it.
"""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats, Ints, inlined, kernel, step, vectorised
from backcourt_models.linear_assignment import linear_sum_assignment
from backcourt_models.tactics.samples import ABSENT, PLAYERS
from backcourt_models.tactics.template import (
    FIRST_CELL,
    IMPOSSIBLE,
    SQUARE,
    WEIGHT,
    Template,
    TemplateTable,
)

OFF_TEMPO = 1.5
"""The evidence that it costs to take two steps in one tick, or two ticks for one step."""

GAINS, EVIDENCE, ORIGINS, ROWS = 0, 2, 5, 8
"""The rows of the state of an alignment, which has a column for each cell. It holds the gains of
the last two ticks, and for the last three the best evidence and the origin of the path to it."""


Row = tuple[float, float, float, float, float]
"""A row of a sample. As a tuple it is read once a tick, and not again for every part."""


@vectorised
def _row(sample: Floats, row: int) -> Row:
    return sample[row, 0], sample[row, 1], sample[row, 2], sample[row, 3], sample[row, 4]


@vectorised
def _squares_apart(row: Row, part: Floats, column: int) -> tuple[float, float]:
    """The squared distance of a row from a part on either flank, less the part's own square."""
    along = row[4] + part[0, column] * row[0] + part[2, column] * row[2]
    across = part[1, column] * row[1] + part[3, column] * row[3]
    return along + across, along - across


@vectorised
def _add_players(parts: Floats, first: Row, others: tuple[Row, ...], gains: Floats) -> None:
    """Weigh the likeness of each part to the player who resembles it most."""
    plain, mirrored = gains[: parts.shape[2]], gains[parts.shape[2] :]
    for index in range(1, len(parts)):
        part = parts[index]
        for column in range(np.uint64(len(plain))):
            nearest, nearest_mirrored = _squares_apart(first, part, column)
            for player in range(len(others)):
                apart, apart_mirrored = _squares_apart(others[player], part, column)
                nearest = min(nearest, apart)
                nearest_mirrored = min(nearest_mirrored, apart_mirrored)
            square, weight = part[SQUARE, column], part[WEIGHT, column]
            plain[column] += weight / (square + nearest)
            mirrored[column] += weight / (square + nearest_mirrored)


@vectorised
def _set_gains(table: TemplateTable, sample: Floats, gains: Floats) -> None:
    """Give each cell the weighted likenesses of its parts, less their costs.

    The likeness is 1 / (1 + d²) at a distance d, so that a stray player costs only his own part.
    """
    has_ball, one = np.float32(sample[0, 0] < ABSENT / 2), np.float32(1)
    ball_row = _row(sample, 0)
    ball, ball_costs, team_costs = table.parts[0], table.costs[0], table.costs[1]
    plain, mirrored = gains[: len(ball_costs)], gains[len(ball_costs) :]
    for column in range(np.uint64(len(plain))):
        apart, apart_mirrored = _squares_apart(ball_row, ball, column)
        square, weight = ball[SQUARE, column], has_ball * ball[WEIGHT, column]
        cost = has_ball * ball_costs[column] + team_costs[column]
        plain[column] = weight / max(square + apart, one) - cost
        mirrored[column] = weight / max(square + apart_mirrored, one) - cost
    empty = 1
    while empty <= PLAYERS and sample[empty, 0] < ABSENT / 2:
        empty += 1
    # Only with a number of players that is known when compiling is the loop vectorised.
    first = _row(sample, 1 + (empty <= 1))
    others = (
        _row(sample, 2 + (empty <= 2)),
        _row(sample, 3 + (empty <= 3)),
        _row(sample, 4 + (empty <= 4)),
        _row(sample, 5 + (empty <= 5)),
        _row(sample, 6 + (empty <= 6)),
    )
    if empty <= PLAYERS:
        _add_players(table.parts, first, others, gains)
    else:
        _add_players(table.parts, first, (*others, _row(sample, PLAYERS)), gains)


@vectorised
def _extend_paths(table: TemplateTable, state: Floats, tick: int, origin: np.float32) -> None:
    """Give each cell the best of four ways to reach it. Every step counts once on any path."""
    now, last, before = tick % 3, (tick + 2) % 3, (tick + 1) % 3
    gains, last_gains = state[GAINS + tick % 2], state[GAINS + (tick + 1) % 2]
    # Slices that begin at the right cell leave the loop without an index that could be negative.
    at, one_back, two_back = FIRST_CELL, FIRST_CELL - 1, FIRST_CELL - 2
    own, skipped, held, entries = gains[at:], gains[one_back:], last_gains[at:], table.entries[at:]
    evidence, origins = state[EVIDENCE + now, at:], state[ORIGINS + now, at:]
    steady, steady_origins = state[EVIDENCE + last, one_back:], state[ORIGINS + last, one_back:]
    fast, fast_origins = state[EVIDENCE + last, two_back:], state[ORIGINS + last, two_back:]
    slow, slow_origins = state[EVIDENCE + before, one_back:], state[ORIGINS + before, one_back:]
    for cell in range(len(own)):
        best, source = steady[cell], steady_origins[cell]
        other, other_source = fast[cell] + skipped[cell] - np.float32(OFF_TEMPO), fast_origins[cell]
        best, source = max(best, other), other_source if other > best else source
        other = slow[cell] + (held[cell] - own[cell]) * np.float32(0.5) - np.float32(OFF_TEMPO)
        other_source = slow_origins[cell]
        best, source = max(best, other), other_source if other > best else source
        origins[cell] = origin if entries[cell] > best else source
        evidence[cell] = max(best, entries[cell]) + own[cell]


@step
def advance(table: TemplateTable, state: Floats, tick: int, sample: Floats, origin: float) -> None:
    """Take the sample of the next tick. Paths that start at this tick are marked with `origin`."""
    _set_gains(table, sample, state[GAINS + tick % 2, FIRST_CELL:])
    _extend_paths(table, state, tick, np.float32(origin))


@inlined
def best_cell(state: Floats, tick: int, first: int, stop: int) -> int:
    """The cell in a range that has the most evidence at the latest tick."""
    row, best = np.uint64(EVIDENCE + tick % 3), np.uint64(first)
    most = state[row, best]
    for cell in range(best, np.uint64(stop)):
        best = np.uint64(cell) if state[row, cell] > most else best
        most = max(most, state[row, cell])
    return int(np.int64(best))


@kernel()
def scan(table: TemplateTable, samples: Floats, firsts: Flags) -> tuple[Floats, Ints, Flags]:
    """Find the best run of each template that ends at each tick. Attacks begin at `firsts`.

    Returns the runs' evidence, their first ticks and whether they are mirrored, each with the
    shape (templates, ticks).
    """
    shape = len(table.spans) // 2, len(samples)
    evidence, starts = np.empty(shape, np.float32), np.empty(shape, np.int64)
    mirrored = np.empty(shape, np.bool_)
    state = np.full((ROWS, len(table.entries)), IMPOSSIBLE, np.float32)
    for tick in range(len(samples)):
        if firsts[tick]:
            state.fill(IMPOSSIBLE)
        advance(table, state, tick, samples[tick], tick)
        now = state[EVIDENCE + tick % 3]
        for template in range(shape[0]):
            plain, other = table.spans[2 * template], table.spans[2 * template + 1]
            cell = best_cell(state, tick, plain[1], plain[2])
            mirror = best_cell(state, tick, other[1], other[2])
            mirrored[template, tick] = now[mirror] > now[cell]
            cell = mirror if now[mirror] > now[cell] else cell
            evidence[template, tick] = now[cell]
            starts[template, tick] = state[ORIGINS + tick % 3, cell]
    return evidence, starts, mirrored


class Alignment(NamedTuple):
    """How one stretch of samples follows a template."""

    evidence: float
    mirrored: bool
    ticks: Ints
    """For each step, the tick at which it was taken, or -1 if the run lacks it."""
    rows: Ints
    """For each part, the row of the samples that takes it. The ball takes part 0."""


def align(template: Template, samples: Floats, until: tuple[bool, int] | None = None) -> Alignment:
    """Find the best run in a short stretch, and give each part to one player for all of it.

    With `until`, the run is known to have that flank, and to be at that step at the last tick.
    """
    table = template.table
    cell = -1 if until is None else table.spans[int(until[0]), 0] + until[1]
    evidence, variant, ticks, fits = _trace(table, samples, cell)
    rows = linear_sum_assignment(fits, maximize=True)[1]
    return Alignment(evidence, bool(variant), ticks, np.concatenate([[0], 1 + rows]))


@kernel()
def _trace(
    table: TemplateTable, samples: Floats, last_cell: int
) -> tuple[float, int, Ints, Floats]:
    """The best path through one template's table, and how well each player fits each part on it."""
    cells = len(table.entries)
    state = np.full((ROWS, cells), IMPOSSIBLE, np.float32)
    came_from = np.empty((len(samples), cells), np.int64)
    best, end = -np.inf, 0
    for tick in range(len(samples)):
        advance(table, state, tick, samples[tick], -1)
        origins, evidence = state[ORIGINS + tick % 3], state[EVIDENCE + tick % 3]
        for cell in range(cells):  # each cell becomes the origin of the paths that go on from it
            came_from[tick, cell], origins[cell] = origins[cell], tick * cells + cell
        for span in table.spans:
            cell = best_cell(state, tick, span[1], span[2]) if last_cell < 0 else last_cell
            if evidence[cell] > best or last_cell >= 0:
                best, end = evidence[cell], tick * cells + cell

    variant = int(end % cells >= table.spans[1, 0])
    first, _, stop = table.spans[variant]
    ticks = np.full(stop - first, -1)
    fits = np.zeros((len(table.parts) - 1, PLAYERS), np.float32)
    while end >= 0 and end % cells >= first:
        tick, cell = divmod(end, cells)
        ticks[cell - first], end = tick, came_from[tick, cell]
        column = cell - first + table.spans[0, 0] - FIRST_CELL
        for index in range(len(fits)):
            part = table.parts[1 + index]
            for player in range(PLAYERS):
                apart = _squares_apart(_row(samples[tick], 1 + player), part, column)[variant]
                apart += part[SQUARE, column]
                fits[index, player] += (part[WEIGHT, column] + 0.1) / max(apart, 1)
    return best, variant, ticks, fits
