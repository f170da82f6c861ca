"""Find the shots that a defender stops at arm's length, which hardly fly at all."""

from backcourt_stream.analyzer.course import CATCHABLE, HARD, OFF_TARGET, course
from backcourt_stream.analyzer.memory import HELD, MASK, NOBODY, Memory, inlined, step
from backcourt_stream.analyzer.presence import attacked_side
from backcourt_stream.analyzer.resample import length, place, velocity

# Lengths are metres and speeds m/s.
BLOCKED_SPEED = 11.0
"""A ball that is blocked at arm's length has no time to show more on a smoothed track."""
SLOWED = 0.45
"""The share of its speed towards the goal that a blocked ball keeps at most,"""
AFTER_BLOCK = 4
"""over this many frames. A real track also dips by half in free flight, but for one frame."""
LONGEST_BLOCKED = 9
"""Frames. A ball that flies for longer before it meets a defender was a pass."""
BOUNCE = 3.0
"""A ball that comes back this fast was not caught, even if the pivot stood beside the block."""
CAUGHT_SPEED = 2.0
"""A ball that stays this still at a defender was a pass that he caught,"""
FIERCE = 17.0
"""unless it came too fast to catch."""
FAKE_REACH = 1.55
"""A faked shot, which is never HARD, takes the ball no farther from the player's sensor."""
BLOCK_REACH = 1.5
"""A defender this close to where a flight ends stopped it."""


@step
def _thrower(memory: Memory, side: int, hit: int) -> int:
    """The last frame in which an attacker held a ball that a defender stops in frame `hit`."""
    cursor, last_held = memory.cursor[0], hit - 2
    while memory.frames[last_held & MASK].state < HELD and last_held > hit - LONGEST_BLOCKED:
        last_held -= 1
    shooter = memory.frames[last_held & MASK].state - HELD
    if shooter < 0 or last_held <= max(cursor.shot, cursor.first):
        return NOBODY
    attacking = attacked_side(cursor, memory.tracks[shooter].kind) == side
    return last_held if attacking else NOBODY


@inlined
def blocked_throw(memory: Memory, side: int, newest: int) -> int:
    """The last held frame of a throw at the goal that a defender has just blocked, or NOBODY.

    The flight is so short that the holder model may not have let go of the ball yet.
    """
    cursor, hit = memory.cursor[0], newest - AFTER_BLOCK
    vx, vy = velocity(memory, cursor.ball, hit - 2, hit)
    after_x, after_y = velocity(memory, cursor.ball, hit, newest)
    speed = length(vx, vy)
    onward = (after_x * vx + after_y * vy) / speed
    if not (speed > BLOCKED_SPEED and onward < SLOWED * speed):
        return NOBODY
    last_held = _thrower(memory, side, hit)
    if last_held == NOBODY:
        return NOBODY
    shooter = memory.frames[last_held & MASK].state - HELD
    x, y = place(memory, hit, cursor.ball)
    from_x, from_y = place(memory, hit, shooter)
    kept = memory.frames[(cursor.decoded - 1) & MASK].state == HELD + shooter
    if kept and speed < HARD and not length(x - from_x, y - from_y) > FAKE_REACH:
        return NOBODY
    dead = length(*velocity(memory, cursor.ball, newest - 2, newest)) < CAUGHT_SPEED
    if dead and speed < FIERCE:
        return NOBODY
    miss, receiver, blocker = course(memory, shooter, side, hit - 3, hit)
    uncaught = receiver > CATCHABLE or onward < -BOUNCE
    return last_held if miss < 2 * OFF_TARGET and blocker < BLOCK_REACH and uncaught else NOBODY
