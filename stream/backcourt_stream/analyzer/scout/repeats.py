"""Tell a goal that the tracking missed from a goal that the scout entered twice."""

from collections.abc import Callable, Iterable
from itertools import compress

from backcourt_stream.analyzer.scout.attempt import ScoutedShot

REPEAT_MS = 10_000
"""Nobody scores twice within this time."""
LATE_REPEAT_MS = 60_000
"""Nor within this time, if the ball was tracked throughout and only one goal shows."""
NEIGHBOURS = 4
"""A repeat lies within this many entries of the one that it repeats."""


def counted_goals(
    entries: Iterable[ScoutedShot], has_unclaimed_shot: Callable[[str], bool]
) -> list[ScoutedShot]:
    """Return the goals that have a shot, and those without one that repeat no other.

    The entries are in order of time. If a player has a shot without an event, his may be mistimed.
    """
    goals = [entry for entry in entries if entry.event.outcome == "goal"]
    counts = [goal.shot_ms is not None for goal in goals]
    for index in [index for index, counted in enumerate(counts) if not counted]:
        near = range(max(index - NEIGHBOURS, 0), min(index + NEIGHBOURS + 1, len(goals)))
        counted = (goals[i] for i in near if counts[i])
        counts[index] = not any(_repeats(goals[index], e, has_unclaimed_shot) for e in counted)
    return list(compress(goals, counts))


def _repeats(
    entry: ScoutedShot, counted: ScoutedShot, has_unclaimed_shot: Callable[[str], bool]
) -> bool:
    event, goal = entry.event, counted.event
    for one, other in (event.team, goal.team), (event.player, goal.player):
        if one and other and one != other:
            return False
    apart_ms = goal.t_ms - event.t_ms
    if goal.clock_ms is not None and event.clock_ms is not None:
        apart_ms = goal.clock_ms - event.clock_ms
    if not REPEAT_MS <= abs(apart_ms) < LATE_REPEAT_MS:
        return abs(apart_ms) < REPEAT_MS
    if not (entry.ball_tracked and event.player and goal.player):
        return False
    return not has_unclaimed_shot(goal.player)  # so a second goal would have shown
