"""Tell a throw at a goal from a pass. Speed alone cannot: where the ball is going decides."""

import math

from backcourt_stream.analyzer.events.blocks import blocked_throw, smothered_throw
from backcourt_stream.analyzer.events.course import (
    AT_GOAL,
    CATCHABLE,
    HARD_SHOT_SPEED,
    OFF_TARGET,
    course,
    to_goal,
)
from backcourt_stream.analyzer.events.release import release_of, top_speed
from backcourt_stream.analyzer.tracking.presence import attacked_side
from backcourt_stream.analyzer.tracking.resample import length, place, velocity
from backcourt_stream.analyzer.tracking.ring_buffers import (
    HELD,
    LOOKAHEAD,
    MASK,
    NOBODY,
    RingBuffers,
    inlined,
    step,
)

# Lengths are metres, and are measured to the nearest point of the goal mouth. Speeds are m/s.
DECISION_RANGE = 14.0
"""No shot is decided while the ball is farther than this from the goal."""
LONGEST_FLIGHT_FRAMES = 70
"""A throw over the whole court at an empty goal takes up to 3.5 s."""
LONGEST_TOUCH_FRAMES = 8
"""A player may seem to hold a ball for this long although it only hit him or passed him."""
SOFTEST_SHOT_SPEED = 5.0
"""Lobs and spin shots are this fast. A ball that is slower only rolled to the goal."""
IN_AREA = 5.0
"""A ball this close is well inside the goal area, where a pass is rare."""
WARM_UP_SPEED = 14.5
"""Outside a match, a throw at a team's own keeper is a shot if it is this fast."""
GONE_BY_FRAMES = 4
"""So long after it has passed a team-mate, a ball was not meant for him."""
WIDE = 4.0
"""How far beside the goal a hard throw may cross the goal line and still be a shot."""
ROLLING_SPEED = 9.0
"""A ball that comes off a block or the keeper is slower than this."""
LONGEST_ROLL_FRAMES = 16
"""A rolling ball is within a player's reach for no longer than this."""
HANDLED_FRAMES = 30
"""At practice, a tracked player has held the ball for a third of the 1.5 s before a shot."""


@step
def _rolled_past(buffers: RingBuffers, last_held: int) -> bool:
    """Whether a slow ball only passed the player who seemed to hold it, and kept on its way."""
    cursor, state = buffers.cursor[0], buffers.frames[last_held & MASK].state
    vx, vy = velocity(buffers, cursor.ball, last_held, last_held + LOOKAHEAD + 1)
    speed = length(vx, vy)
    if not speed < ROLLING_SPEED:
        return False
    for frame in range(last_held, last_held - LONGEST_ROLL_FRAMES, -1):
        if frame <= cursor.shot + LOOKAHEAD or buffers.frames[frame & MASK].state != state:
            return True
        before_x, before_y = velocity(buffers, cursor.ball, frame - LOOKAHEAD, frame)
        if not before_x * vx + before_y * vy > speed * speed / 2:
            break
    return False


@step
def _was_handled(buffers: RingBuffers, release: int) -> bool:
    """Whether tracked players had the ball before a throw, and not opponents who are unseen."""
    held = 0
    for frame in range(release - HANDLED_FRAMES, release):
        held += buffers.frames[frame & MASK].state >= HELD
    return 3 * held >= HANDLED_FRAMES


@inlined
def _last_throw(buffers: RingBuffers, side: int) -> int:
    """Return the last frame in which the ball that is now free was held, passing over touches.

    A defender is the thrower only if no attacker is near, as when a keeper is being warmed up.
    """
    cursor = buffers.cursor[0]
    now, touched, passed = cursor.decoded - 1, 0, NOBODY
    for frame in range(now, max(now - LONGEST_FLIGHT_FRAMES, cursor.first - 1, cursor.shot), -1):
        row = buffers.frames[frame & MASK]
        if row.ball != cursor.ball or touched > LONGEST_TOUCH_FRAMES:
            break
        if row.state < HELD or row.state == passed:
            continue
        thrower = buffers.tracks[row.state - HELD]
        if attacked_side(cursor, thrower.kind) == side:
            if frame == now:
                return NOBODY
            if not _rolled_past(buffers, frame):
                return frame
            passed = row.state
        elif to_goal(cursor, side, thrower.x, thrower.y) > IN_AREA and frame < now:
            opposed = False
            for track in buffers.tracks:
                near = to_goal(cursor, side, track.x, track.y) < DECISION_RANGE
                opposed |= track.playing and track.kind != thrower.kind and near
            if not opposed:
                return frame
        touched += 1
    return NOBODY


@step
def _gets_through(buffers: RingBuffers, shooter: int, side: int, release: int, newest: int) -> bool:
    """Whether a flight has come so close to the goal that it can be nothing but a shot."""
    cursor = buffers.cursor[0]
    end, start = release, math.nan
    closest = math.inf
    for frame in range(release, newest + 1):
        x, y = place(buffers, frame, cursor.ball)
        distance = to_goal(cursor, side, x, y)
        if distance > closest + 1.0:
            break  # it has come off the keeper or the post
        if distance < closest:
            end, closest = frame, distance
        if frame == release:
            start = distance
    speed = top_speed(buffers, cursor.ball, release, end + 1)
    if not (start - closest > 1.0 and speed > SOFTEST_SHOT_SPEED):
        return False
    if attacked_side(cursor, buffers.tracks[shooter].kind) != side:
        at_goal = speed > WARM_UP_SPEED and closest < AT_GOAL and start < DECISION_RANGE
        return at_goal and not cursor.in_play and _was_handled(buffers, release)
    miss, receiver, _ = course(buffers, shooter, side, release, end)
    if closest < AT_GOAL and miss < OFF_TARGET:
        return receiver > CATCHABLE or closest < AT_GOAL / 2 or end < newest - GONE_BY_FRAMES
    if side * place(buffers, end, cursor.ball)[0] > cursor.target_x - 0.5:
        return closest < (WIDE if speed > HARD_SHOT_SPEED else AT_GOAL)
    return (
        closest < IN_AREA and miss < OFF_TARGET and speed > HARD_SHOT_SPEED and receiver > CATCHABLE
    )


@inlined
def find_shot(buffers: RingBuffers) -> int:
    """Return the last held frame of a throw that is now known to be a shot, or NOBODY."""
    cursor = buffers.cursor[0]
    x, y = place(buffers, cursor.decoded - 1, cursor.ball)
    side = 1 if x > 0 else -1
    if not to_goal(cursor, side, x, y) < DECISION_RANGE:
        return NOBODY
    newest = min(cursor.filled, cursor.decoded + LOOKAHEAD) - 1
    last_held = _last_throw(buffers, side)
    if last_held != NOBODY:
        shooter = buffers.frames[last_held & MASK].state - HELD
        if _gets_through(buffers, shooter, side, release_of(buffers, last_held, newest), newest):
            return last_held
    last_held = blocked_throw(buffers, side, newest)
    return smothered_throw(buffers, side, cursor.decoded - 1) if last_held == NOBODY else last_held
