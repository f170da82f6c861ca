"""Follow who has the ball, with a hidden Markov model decoded as the frames arrive (Viterbi)."""

import math

from backcourt_stream.analyzer.hoop import heads_for_hoop, to_hoop
from backcourt_stream.analyzer.memory import (
    FREE,
    HELD,
    HOOP,
    LOOKAHEAD,
    MASK,
    Memory,
    inlined,
    step,
)
from backcourt_stream.analyzer.presence import attacked_side
from backcourt_stream.analyzer.resample import length, place, velocity

OUT_OF_REACH = 3.5
"""Metres from the ball beyond which a player cannot hold it."""
WORST_SWERVE = 3.0
"""The most that a change of velocity costs in one frame: balls also bounce off posts."""
UNSEEN = 0.02
"""The cost of holding a ball that is not seen, so that nobody keeps it through a long gap."""


@step
def forget_holder(memory: Memory) -> None:
    """Start afresh from a free ball that either team may take."""
    for state in range(len(memory.cost)):
        memory.cost[state] = 0.0 if state < HOOP else math.inf


@step
def _beyond(value: float, allowance: float) -> float:
    """How far a value exceeds an allowance; zero for NaN, since unknown is no evidence."""
    return value - allowance if value > allowance else 0.0


@inlined
def weigh(memory: Memory, frame: int) -> None:
    """Extend the cheapest path into every state by one frame."""
    cursor, cost, came_from = memory.cursor[0], memory.cost, memory.came_from[frame & MASK]
    ball = cursor.ball
    x, y = place(memory, frame, ball)
    seen = not math.isnan(x)
    vx, vy = velocity(memory, ball, frame - 1, frame + 1)
    before_x, before_y = velocity(memory, ball, frame - LOOKAHEAD, frame)
    after_x, after_y = velocity(memory, ball, frame, frame + LOOKAHEAD)
    turn = length(after_x - before_x, after_y - before_y)
    on_course = cursor.hoop_radius > 0 and heads_for_hoop(memory, frame)
    catch = cursor.catch + (cursor.overhead if on_course else 0.0)

    were_free = (cost[FREE], cost[FREE + 1])
    attackers = 0 if attacked_side(cursor, 0) * x > 0 else 1
    for team in range(2):
        came_from[FREE + team] = FREE + team
        from_hoop = cost[HOOP] + (cursor.rebound if team == attackers else 0.0)
        if from_hoop < cost[FREE + team]:
            cost[FREE + team], came_from[FREE + team] = from_hoop, HOOP

    for slot in memory.order:
        track, state = memory.tracks[slot], HELD + slot
        if cost[state] < math.inf and cost[state] < cost[FREE + track.kind]:
            cost[FREE + track.kind], came_from[FREE + track.kind] = cost[state], state
        squared = (x - track.x) ** 2 + (y - track.y) ** 2
        if not track.playing or squared > OUT_OF_REACH**2:
            cost[state] = math.inf
            continue
        distance = math.sqrt(squared)
        came_from[state] = state
        if not seen:
            cost[state] += UNSEEN
            continue
        for team in range(2):
            caught = were_free[team] + catch + (0.0 if team == track.kind else cursor.steal)
            if caught < cost[state]:
                cost[state], came_from[state] = caught, FREE + team
        run_x, run_y = velocity(memory, slot, frame - 1, frame + 1)
        if math.isnan(run_x):
            run_x = run_y = 0.0
        cost[state] += (
            (_beyond(distance, cursor.reach) / cursor.stretch) ** 2
            + cursor.closeness * distance
            + cursor.slip * _beyond(length(vx - run_x, vy - run_y), cursor.carry_speed)
        )

    came_from[HOOP] = HOOP
    if seen:
        flying = cursor.free + min(cursor.swerve * _beyond(turn, cursor.drift), WORST_SWERVE)
        cost[FREE] += flying
        cost[FREE + 1] += flying
    if seen and cursor.hoop_radius > 0:
        if were_free[attackers] + cursor.attempt < cost[HOOP]:
            cost[HOOP], came_from[HOOP] = were_free[attackers] + cursor.attempt, FREE + attackers
        off_hoop = _beyond(to_hoop(memory, frame), cursor.hoop_radius)
        cost[HOOP] += (off_hoop / cursor.hoop_stretch) ** 2
        cost[HOOP] += cursor.hoop_slip * _beyond(length(vx, vy), 0.0)


@step
def trace(memory: Memory, frame: int) -> None:
    """Write the cheapest path's states into the frames that are not settled yet."""
    cursor, cost = memory.cursor[0], memory.cost
    state = FREE
    for other in range(HELD):
        if cost[other] < cost[state]:
            state = other
    for slot in memory.order:
        if cost[HELD + slot] < cost[state]:
            state = HELD + slot
    for past in range(frame, cursor.settled - 1, -1):
        row = memory.frames[past & MASK]
        if past < frame and row.state == state:
            break  # from here back it is the path that was written before
        row.state = state
        state = memory.came_from[past & MASK, state]
