"""Align shot events that have only the match clock with the shots in the positions.

The clock stands still for unknown times, so the two sequences share only their order, their
shooters, and the intervals in which play was not stopped. Dynamic programming finds the pairing
that keeps both orders and has the highest score. Scores are logarithms of how much likelier a pair
is to be true than to be chance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Ints
from backcourt_models.messages import Shot
from backcourt_models.records import ScoutEvent

SAME_TEAM, SAME_PLAYER, OTHER_PLAYER, BOTH_SEVEN_METRES = 0.7, 2.0, -2.0, 1.5
PAIRED = 2.0
"""What every pair earns, since nearly every event has a shot."""
SHOT_SKIPPED = -0.7
"""Skipping a shot costs little, since a score sheet may list only the goals."""
MAX_SKIPPED = 6
"""A longer run of events or of shots without partners is a gap in one of the sources,"""
GAP = -8.0
"""which costs this much whatever its length."""
EVENTS_PER_GAP = 20
"""The break before a period with fewer events than this costs only its share of a gap."""
SHOT_INTERVAL_S = 40.0
"""The usual time between two shots, and so the range over which a chance interval is spread."""
ERRORS_S = ((0.7, 2.5), (0.3, 10.0))
"""The share and the standard deviation of small and of large errors in an interval's length."""
STOPPED = 0.4
"""The chance that the clock stood between two shots although the log does not say so,"""
STOPPAGE_S = 30.0
"""and for how long on average."""
STOPPED_IF_LOGGED = 0.9
ENOUGH = 0.15
"""The share of a perfect score below which the two sources fit only by chance."""


class Alignment(NamedTuple):
    """The best pairing, and whether it is better than chance."""

    pairs: list[tuple[int, int]]
    """The index of an event and of its shot, in order."""
    fit: float
    """Its score as a share of a perfect pairing's."""


def align(events: Sequence[ScoutEvent], stood_ms: Doubles, shots: Sequence[Shot]) -> Alignment:
    """Pair events, in order of period and clock, with shots, in order of time.

    `stood_ms` is how long the clock has probably stood before each event, by the stops in the log.
    """
    if not events or not shots:
        return Alignment([], 0.0)
    likeness = np.array([[_likeness(event, shot) for shot in shots] for event in events])
    periods = np.array([event.period for event in events])
    clock_s = np.array([event.clock_ms for event in events]) / 1000
    shot_s = np.array([shot.t_ms for shot in shots]) / 1000
    columns, steps = np.arange(len(shots)), np.arange(1, MAX_SKIPPED + 2)[:, None]
    earlier = (columns - steps).clip(0)
    stepping = np.where(columns >= steps, SHOT_SKIPPED * (steps - 1), -np.inf)

    # `best` is the score of the best pairing that ends in a pair, and `before` its previous pair.
    best, before = np.zeros(likeness.shape), np.full(likeness.shape, -1)

    def offer(row: int, scores: Doubles, rows: Ints | int, shot_columns: Ints) -> None:
        better = scores > best[row]
        origins = rows * len(shots) + shot_columns
        best[row, better], before[row, better] = scores[better], origins[better]

    for row in range(len(events)):
        first = int(np.searchsorted(periods, periods[row]))
        size = np.count_nonzero(periods == periods[row])
        for stop, cost in (first, GAP * min(size / EVENTS_PER_GAP, 1)), (row, GAP):
            if stop:
                tops = best[:stop].max(axis=0)
                running = np.maximum.accumulate(tops)
                source = np.maximum.accumulate(np.where(tops == running, columns, 0))[earlier[0]]
                scores = tops[source] + stepping[0] + cost
                offer(row, scores, best[:stop].argmax(axis=0)[source], source)
        for last in range(max(first, row - MAX_SKIPPED - 1), row):
            extra_s = shot_s - shot_s[earlier] - (clock_s[row] - clock_s[last])
            timing = _timing(extra_s, (stood_ms[row] - stood_ms[last]) / 1000)
            scores = best[last, earlier] + stepping + timing
            offer(row, scores.max(axis=0), last, earlier[scores.argmax(axis=0), columns])
        best[row] += likeness[row] + PAIRED

    pairs, cell = [], int(best.argmax()) if best.max() >= 0 else -1
    while cell >= 0:
        pairs.append(divmod(cell, len(shots)))
        cell = int(before.flat[cell])
    covered = np.isin(periods, [periods[row] for row, _ in pairs])
    count = min(int(covered.sum()), len(shots))
    if not count:
        return Alignment([], 0.0)
    named = np.mean([SAME_TEAM * bool(e.team) + SAME_PLAYER * bool(e.player) for e in events])
    perfect = count * named + (count - 1) * _timing(np.zeros(1), 0).item()
    return Alignment(
        pairs[::-1], float((best.max() - PAIRED * len(pairs)) / perfect) if perfect else 1.0
    )


def _likeness(event: ScoutEvent, shot: Shot) -> float:
    if event.team not in (None, shot.team):
        return -np.inf
    score = SAME_TEAM if event.team else 0.0
    if event.player:
        score += SAME_PLAYER if event.player == shot.player else OTHER_PLAYER
    return score + BOTH_SEVEN_METRES * (event.seven_metre and shot.situation == "seven-metre")


def _timing(extra_s: Doubles, logged_s: float) -> Doubles:
    """The score for two shots that lie so much farther apart than their events' clocks."""
    chance, mean_s = (STOPPED_IF_LOGGED if logged_s else STOPPED), max(logged_s, STOPPAGE_S)
    running = sum(
        share * np.exp(-0.5 * (extra_s / error_s) ** 2) / (error_s * np.sqrt(2 * np.pi))
        for share, error_s in ERRORS_S
    )
    stopped = (extra_s > 0) * np.exp(-np.abs(extra_s) / mean_s) / mean_s
    density = (1 - chance) * running + chance * stopped
    scores: Doubles = np.log(SHOT_INTERVAL_S * density + 1e-9)
    return scores
