"""Tell a goal that the tracking missed from a goal that the scout entered twice."""

from collections.abc import Container, Iterable

from backcourt_stream.analyzer.scout.attempt import ScoutedShot

REPEAT_MS = 10_000
"""Nobody scores twice within this time."""
LATE_REPEAT_MS = 60_000
"""Nor within this time, if the ball was tracked throughout and only one goal shows."""
NEIGHBOURS = 4
"""A repeat lies within this many entries of the one that it repeats."""


def counted_goals(entries: Iterable[ScoutedShot], unclaimed: Container[str]) -> list[ScoutedShot]:
    """Return the goals that have a shot, and those without one that repeat no other.

    `unclaimed` has the players with a shot that has no event. An entry of theirs may be mistimed.
    """
    goals = sorted((e for e in entries if e.event.outcome == "goal"), key=lambda e: e.event.t_ms)
    counts = [goal.shot_ms is not None for goal in goals]
    for index, goal in enumerate(goals):
        if not counts[index]:
            near = range(max(index - NEIGHBOURS, 0), min(index + NEIGHBOURS + 1, len(goals)))
            counts[index] = not any(counts[i] and _repeats(goal, goals[i], unclaimed) for i in near)
    return [goal for goal, counted in zip(goals, counts, strict=True) if counted]


def _repeats(entry: ScoutedShot, counted: ScoutedShot, unclaimed: Container[str]) -> bool:
    event, goal = entry.event, counted.event
    for one, other in (event.team, goal.team), (event.player, goal.player):
        if one and other and one != other:
            return False
    apart_ms = goal.t_ms - event.t_ms
    if goal.clock_ms is not None and event.clock_ms is not None:
        apart_ms = goal.clock_ms - event.clock_ms
    would_show = (
        entry.ball_tracked and event.player and goal.player and goal.player not in unclaimed
    )
    return abs(apart_ms) < (LATE_REPEAT_MS if would_show else REPEAT_MS)
