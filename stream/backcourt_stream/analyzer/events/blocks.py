"""Find the shots that a defender stops at arm's length, which hardly fly at all."""

from backcourt_stream.analyzer.events.course import CATCHABLE, HARD_SHOT_SPEED, OFF_TARGET, course
from backcourt_stream.analyzer.tracking.presence import attacked_side
from backcourt_stream.analyzer.tracking.resample import length, place, velocity
from backcourt_stream.analyzer.tracking.ring_buffers import (
    HELD,
    MASK,
    NOBODY,
    RingBuffers,
    inlined,
    step,
)

# Lengths are metres and speeds m/s.
BLOCKED_SPEED = 11.0
"""A ball that is blocked at arm's length has no time to show more speed on a smoothed track."""
AFTER_BLOCK_FRAMES = 4
"""The speed after a block is taken over this many frames, since a real track also dips by half in
free flight, but only for one frame."""
KEPT_SPEED_SHARE = 0.45
"""A blocked ball keeps at most this share of its speed towards the goal."""
LONGEST_BLOCKED_FRAMES = 9
"""A ball that flies for longer before it meets a defender was a pass."""
BOUNCE_SPEED = 3.0
"""A ball that comes back this fast was not caught, even if the pivot stood beside the block."""
CAUGHT_SPEED = 2.0
"""A ball that stays slower than this at a defender was a pass that he caught."""
UNCATCHABLE_SPEED = 17.0
"""A ball that comes this fast was a shot even if it stays with the defender."""
FAKE_REACH = 1.55
"""A faked shot takes the ball no farther than this from the player's sensor."""
BLOCK_REACH = 1.5
"""A defender this close to where a flight ends has stopped it."""

SMOTHERED_SPEED = 7.0
"""A ball that is blocked as it leaves the hand usually still shows this speed."""
ARM_SPEED = 3.5
"""It is faster than its thrower by this much. A ball that is dropped on the run is not."""
SMOTHER_REACH = 2.0
"""It is stopped within this distance of the thrower."""
SMOTHER_TOUCH = 0.85
"""The defender is this close to it then."""
HINDSIGHT_FRAMES = 16
"""After 0.8 s it is clear whether the ball has come loose."""
LOOSE_SPEED = 7.5
"""A loose ball is slower than this, and a pass that is still in the air is faster."""


@step
def _last_held(buffers: RingBuffers, side: int, hit: int) -> int:
    """Return the last frame in which an attacker held a ball that is stopped in frame `hit`."""
    cursor, last_held = buffers.cursor[0], hit - 2
    while (
        buffers.frames[last_held & MASK].state < HELD and last_held > hit - LONGEST_BLOCKED_FRAMES
    ):
        last_held -= 1
    row = buffers.frames[last_held & MASK]
    if row.state < HELD or row.ball != cursor.ball or last_held <= max(cursor.shot, cursor.first):
        return NOBODY
    attacking = attacked_side(cursor, buffers.tracks[row.state - HELD].kind) == side
    return last_held if attacking else NOBODY


@step
def _speeds_around(buffers: RingBuffers, hit: int) -> tuple[float, float]:
    """Return the ball's speed just before a frame, and its speed in that direction afterwards."""
    ball = buffers.cursor[0].ball
    vx, vy = velocity(buffers, ball, hit - 2, hit)
    after_x, after_y = velocity(buffers, ball, hit, hit + AFTER_BLOCK_FRAMES)
    speed = length(vx, vy)
    return speed, (after_x * vx + after_y * vy) / speed


@inlined
def blocked_throw(buffers: RingBuffers, side: int, newest: int) -> int:
    """Return the last held frame of a hard throw that a defender has just blocked, or NOBODY.

    The flight is so short that the holder model may not have let go of the ball yet.
    """
    cursor, hit = buffers.cursor[0], newest - AFTER_BLOCK_FRAMES
    speed, onward = _speeds_around(buffers, hit)
    if not (speed > BLOCKED_SPEED and onward < KEPT_SPEED_SHARE * speed):
        return NOBODY
    last_held = _last_held(buffers, side, hit)
    if last_held == NOBODY:
        return NOBODY
    shooter = buffers.frames[last_held & MASK].state - HELD
    x, y = place(buffers, hit, cursor.ball)
    from_x, from_y = place(buffers, hit, shooter)
    kept = buffers.frames[(cursor.decoded - 1) & MASK].state == HELD + shooter
    if kept and speed < HARD_SHOT_SPEED and not length(x - from_x, y - from_y) > FAKE_REACH:
        return NOBODY
    dead = length(*velocity(buffers, cursor.ball, newest - 2, newest)) < CAUGHT_SPEED
    if dead and speed < UNCATCHABLE_SPEED:
        return NOBODY
    miss, receiver, blocker = course(buffers, shooter, side, hit - 3, hit)
    uncaught = receiver > CATCHABLE or onward < -BOUNCE_SPEED
    return last_held if miss < 2 * OFF_TARGET and blocker < BLOCK_REACH and uncaught else NOBODY


@inlined
def smothered_throw(buffers: RingBuffers, side: int, now: int) -> int:
    """Return the last held frame of a throw that was blocked as it left the hand, or NOBODY.

    On a smoothed track such a throw is no faster than a faked one. It differs only in hindsight:
    the ball comes loose, and neither the thrower nor a team-mate has it.
    """
    cursor, hit = buffers.cursor[0], now - HINDSIGHT_FRAMES
    speed, onward = _speeds_around(buffers, hit)
    if not (speed > SMOTHERED_SPEED and onward < KEPT_SPEED_SHARE * speed):
        return NOBODY
    last_held = _last_held(buffers, side, hit)
    loose = length(*velocity(buffers, cursor.ball, hit + AFTER_BLOCK_FRAMES, now)) < LOOSE_SPEED
    if last_held == NOBODY or not loose:
        return NOBODY
    shooter = buffers.frames[last_held & MASK].state - HELD
    for frame in range(hit, now + 1):
        holder = buffers.frames[frame & MASK].state - HELD
        own = holder >= 0 and buffers.tracks[holder].kind == buffers.tracks[shooter].kind
        if own and (holder != shooter or frame == now):
            return NOBODY
    x, y = place(buffers, hit, cursor.ball)
    from_x, from_y = place(buffers, hit, shooter)
    thrown = speed - length(*velocity(buffers, shooter, hit - 2, hit)) > ARM_SPEED
    if not (thrown and length(x - from_x, y - from_y) < SMOTHER_REACH):
        return NOBODY
    miss, _, blocker = course(buffers, shooter, side, hit - 2, hit)
    return last_held if miss < 2 * OFF_TARGET and blocker < SMOTHER_TOUCH else NOBODY
