"""Follow who has the ball, with a hidden Markov model that is decoded as the frames arrive.

The ball is free, at the hoop, or held by one player. Each state has a cost in each frame, which the
sport's `Handling` sets, and Viterbi's algorithm finds the cheapest sequence of states.
"""

import math

from backcourt_stream.analyzer.events.hoop import heads_for_hoop, to_hoop
from backcourt_stream.analyzer.tracking.presence import attacked_side
from backcourt_stream.analyzer.tracking.resample import length, place, velocity
from backcourt_stream.analyzer.tracking.ring_buffers import (
    FREE,
    HELD,
    HOOP,
    LOOKAHEAD,
    MASK,
    RingBuffers,
    inlined,
    step,
)

OUT_OF_REACH = 3.5
"""Metres from the ball beyond which a player cannot hold it."""
MAX_SWERVE_COST = 3.0
"""The most that a change of velocity costs in one frame: balls also bounce off posts."""
UNSEEN = 0.02
"""The cost of holding a ball that is not seen, so that nobody keeps it through a long gap."""
UNTRACKED_HOLDER = 0.9
"""The cost of a frame in which an opponent who is not tracked has the ball. It is that of a tracked
player 1.2 m from the ball, so a defender is not given the ball of the attacker whom he marks."""


@step
def reset_holder(buffers: RingBuffers) -> None:
    """Start afresh from a free ball that either team may take."""
    for state in range(len(buffers.cost)):
        buffers.cost[state] = 0.0 if state < HOOP else math.inf


@step
def _beyond(value: float, allowance: float) -> float:
    """How far a value exceeds an allowance; zero for NaN, since unknown is no evidence."""
    return value - allowance if value > allowance else 0.0


@inlined
def viterbi_step(buffers: RingBuffers, frame: int) -> None:
    """Extend the cheapest path into every state by one frame."""
    cursor, cost, came_from = buffers.cursor[0], buffers.cost, buffers.came_from[frame & MASK]
    ball = cursor.ball
    x, y = place(buffers, frame, ball)
    seen = not math.isnan(x)
    vx, vy = velocity(buffers, ball, frame - 1, frame + 1)
    before_x, before_y = velocity(buffers, ball, frame - LOOKAHEAD, frame)
    after_x, after_y = velocity(buffers, ball, frame, frame + LOOKAHEAD)
    turn = length(after_x - before_x, after_y - before_y)
    on_course = cursor.hoop_radius > 0 and heads_for_hoop(buffers, frame)
    catch = cursor.catch + (cursor.overhead if on_course else 0.0)

    were_free = (cost[FREE], cost[FREE + 1])
    attackers = 0 if attacked_side(cursor, 0) * x > 0 else 1
    for team in range(2):
        came_from[FREE + team] = FREE + team
        from_hoop = cost[HOOP] + (cursor.rebound if team == attackers else 0.0)
        if from_hoop < cost[FREE + team]:
            cost[FREE + team], came_from[FREE + team] = from_hoop, HOOP

    for slot in buffers.order:
        track, state = buffers.tracks[slot], HELD + slot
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
        run_x, run_y = velocity(buffers, slot, frame - 1, frame + 1)
        if math.isnan(run_x):
            run_x = run_y = 0.0
        cost[state] += (
            (_beyond(distance, cursor.reach) / cursor.stretch) ** 2
            + cursor.closeness * distance
            + cursor.slip * _beyond(length(vx - run_x, vy - run_y), cursor.carry_speed)
        )

    came_from[HOOP] = HOOP
    if seen:
        flying = cursor.free + min(cursor.swerve * _beyond(turn, cursor.drift), MAX_SWERVE_COST)
        cost[FREE] += flying
        cost[FREE + 1] += flying
        other = cursor.untracked_team
        if other == attackers:
            # Attackers who are not tracked can take the ball, and hold it anywhere.
            cost[FREE + other] = cost[FREE + other] - flying + UNTRACKED_HOLDER
            taken = were_free[1 - other] + cursor.catch + cursor.steal
            if taken < cost[FREE + other]:
                cost[FREE + other], came_from[FREE + other] = taken, FREE + 1 - other
    if seen and cursor.hoop_radius > 0:
        if were_free[attackers] + cursor.attempt < cost[HOOP]:
            cost[HOOP], came_from[HOOP] = were_free[attackers] + cursor.attempt, FREE + attackers
        off_hoop = _beyond(to_hoop(buffers, frame), cursor.hoop_radius)
        cost[HOOP] += (off_hoop / cursor.hoop_stretch) ** 2
        cost[HOOP] += cursor.hoop_slip * _beyond(length(vx, vy), 0.0)


@step
def trace_back(buffers: RingBuffers, frame: int) -> None:
    """Write the cheapest path's states into the frames that are not settled yet."""
    cursor, cost = buffers.cursor[0], buffers.cost
    state = FREE
    for other in range(HELD):
        if cost[other] < cost[state]:
            state = other
    for slot in buffers.order:
        if cost[HELD + slot] < cost[state]:
            state = HELD + slot
    for past in range(frame, cursor.settled - 1, -1):
        row = buffers.frames[past & MASK]
        if past < frame and row.state == state:
            break  # from here back it is the path that was written before
        row.state = state
        state = buffers.came_from[past & MASK, state]
