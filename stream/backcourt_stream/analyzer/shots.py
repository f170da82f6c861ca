"""Tell a throw at a goal from a pass. Speed alone cannot: where the ball is going decides."""

import math

from backcourt_stream.analyzer.memory import HELD, LOOKAHEAD, MASK, NOBODY, Memory, Row, step
from backcourt_stream.analyzer.presence import attacked_side
from backcourt_stream.analyzer.release import release_of, top_speed
from backcourt_stream.analyzer.resample import length, place, velocity

# Lengths are metres, and are measured to the nearest point of the goal mouth. Speeds are m/s.
WATCHED = 14.0
"""No shot is decided while the ball is farther from the goal."""
LONGEST_FLIGHT = 70
"""Frames. A throw over the whole court at an empty goal takes up to 3.5 s."""
LONGEST_TOUCH = 8
"""Frames for which a defender or keeper may seem to hold a ball that only hit him."""
AT_GOAL = 2.6
"""No team-mate can catch a ball this close to the goal, even in mid-air."""
SOFTEST = 5.0
"""Lobs and spin shots are this fast; a ball that is slower only rolled there."""
IN_AREA = 5.0
"""A ball this close is well inside the goal area, where a pass is rare."""
HARD = 12.5
"""Nearly every shot is this fast, and a lob for a team-mate in mid-air is not."""
WARM_UP_SPEED = 14.5
"""A throw at a team's own goal is a shot, at its own keeper in the warm-up, only this fast."""
OFF_TARGET = 1.2
"""How far beside the goal a flight may point and still be plainly meant for it."""
WIDE = 4.0
"""How far beside the goal a hard throw may cross the goal line and still be a shot."""
CATCHABLE = 1.6
"""A team-mate this close to the ball's way may be its receiver."""
BLOCKED_SPEED = 11.0
"""A ball that is blocked at arm's length has no time to show more on a smoothed track."""
SLOWED = 0.45
"""The share of its speed towards the goal that a blocked ball keeps at most,"""
AFTER_BLOCK = 4
"""over this many frames. A real track also dips by half in free flight, but for one frame."""
LONGEST_BLOCKED = 9
"""Frames. A ball that flies for longer before it meets a defender was a pass."""
BLOCK_REACH = 1.5
"""A defender this close to where a flight ends stopped it."""


@step
def _to_goal(cursor: Row, side: int, x: float, y: float) -> float:
    return length(cursor.target_x - side * x, max(abs(y) - cursor.target_radius, 0.0))


@step
def _off_way(x: float, y: float, from_x: float, from_y: float, dx: float, dy: float) -> float:
    """A point's distance from the segment that starts at (from_x, from_y) and spans (dx, dy)."""
    along = ((x - from_x) * dx + (y - from_y) * dy) / max(dx * dx + dy * dy, 1e-9)
    along = max(0.0, min(along, 1.0))
    return length(x - from_x - along * dx, y - from_y - along * dy)


@step
def _last_throw(memory: Memory, side: int) -> int:
    """The last frame in which the ball that is now free was held, passing over defenders' touches.

    A defender is the thrower only if no attacker is near, as when a keeper is being warmed up.
    """
    cursor = memory.cursor[0]
    now, touched = cursor.decoded - 1, 0
    for frame in range(now, max(now - LONGEST_FLIGHT, cursor.first - 1, cursor.shot), -1):
        row = memory.frames[frame & MASK]
        if row.ball != cursor.ball or touched > LONGEST_TOUCH:
            break
        if row.state < HELD:
            continue
        thrower = memory.tracks[row.state - HELD]
        if attacked_side(cursor, thrower.kind) == side:
            return frame if frame < now else NOBODY
        if _to_goal(cursor, side, thrower.x, thrower.y) > IN_AREA and frame < now:
            opposed = False
            for track in memory.tracks:
                near = _to_goal(cursor, side, track.x, track.y) < WATCHED
                opposed |= track.playing and track.kind != thrower.kind and near
            if not opposed:
                return frame
        touched += 1
    return NOBODY


@step
def _course(
    memory: Memory, shooter: int, side: int, start: int, end: int
) -> tuple[float, float, float]:
    """Extend the ball's course between two frames to the goal.

    Returns how far beside the goal it points, how far the nearest team-mate is from what is left
    of it, and how far the nearest opponent is from the ball.
    """
    cursor = memory.cursor[0]
    from_x, from_y = place(memory, start, cursor.ball)
    x, y = place(memory, end, cursor.ball)
    onward = (_to_goal(cursor, side, x, y) + AT_GOAL) / length(x - from_x, y - from_y)
    dx, dy = onward * (x - from_x), onward * (y - from_y)
    miss, receiver, blocker = math.inf, math.inf, math.inf
    for across in (-1.0, -0.5, 0.0, 0.5, 1.0):
        aim_x, aim_y = side * cursor.target_x, across * cursor.target_radius
        miss = min(miss, _off_way(aim_x, aim_y, from_x, from_y, x - from_x + dx, y - from_y + dy))
    for slot in range(len(memory.tracks)):
        track = memory.tracks[slot]
        if track.playing and track.kind != memory.tracks[shooter].kind:
            blocker = min(blocker, length(track.x - x, track.y - y))
        elif track.playing and slot != shooter:
            receiver = min(receiver, _off_way(track.x, track.y, x, y, dx, dy))
    return miss, receiver, blocker


@step
def _gets_through(memory: Memory, shooter: int, side: int, release: int, newest: int) -> bool:
    """Whether a flight has come so close to the goal that it can be nothing but a shot."""
    cursor = memory.cursor[0]
    end, start = release, math.nan
    closest = math.inf
    for frame in range(release, newest + 1):
        x, y = place(memory, frame, cursor.ball)
        distance = _to_goal(cursor, side, x, y)
        if distance > closest + 1.0:
            break  # it has come off the keeper or the post
        if distance < closest:
            end, closest = frame, distance
        if frame == release:
            start = distance
    speed = top_speed(memory, cursor.ball, release, end + 1)
    if not (start - closest > 1.0 and speed > SOFTEST):
        return False
    if attacked_side(cursor, memory.tracks[shooter].kind) != side:
        return speed > WARM_UP_SPEED and closest < AT_GOAL and start < WATCHED
    miss, receiver, _ = _course(memory, shooter, side, release, end)
    if closest < AT_GOAL and miss < OFF_TARGET:
        return receiver > CATCHABLE or closest < AT_GOAL / 2 or end < newest - AFTER_BLOCK
    if side * place(memory, end, cursor.ball)[0] > cursor.target_x - 0.5:
        return closest < (WIDE if speed > HARD else AT_GOAL)
    return closest < IN_AREA and miss < OFF_TARGET and speed > HARD and receiver > CATCHABLE


@step
def _is_blocked(memory: Memory, shooter: int, side: int, release: int, newest: int) -> bool:
    """Whether a hard throw at the goal has just stopped at a defender, with no receiver in line."""
    cursor, hit = memory.cursor[0], newest - AFTER_BLOCK
    if not release < hit < release + LONGEST_BLOCKED:
        return False
    start = max(release - 1, hit - 3)
    vx, vy = velocity(memory, cursor.ball, hit - 2, hit)
    after_x, after_y = velocity(memory, cursor.ball, hit, newest)
    speed = length(vx, vy)
    if not (speed > BLOCKED_SPEED and after_x * vx + after_y * vy < SLOWED * speed * speed):
        return False
    miss, receiver, blocker = _course(memory, shooter, side, start, hit)
    attacking = attacked_side(cursor, memory.tracks[shooter].kind) == side
    return attacking and miss < 2 * OFF_TARGET and blocker < BLOCK_REACH and receiver > CATCHABLE


@step
def find_shot(memory: Memory) -> int:
    """The last frame in which a ball that is now known to be a shot was held, or NOBODY."""
    cursor = memory.cursor[0]
    x, y = place(memory, cursor.decoded - 1, cursor.ball)
    side = 1 if x > 0 else -1
    if not _to_goal(cursor, side, x, y) < WATCHED:
        return NOBODY
    last_held = _last_throw(memory, side)
    if last_held == NOBODY:
        return NOBODY
    newest = min(cursor.filled, cursor.decoded + LOOKAHEAD) - 1
    shooter = memory.frames[last_held & MASK].state - HELD
    release = release_of(memory, last_held, newest)
    if _gets_through(memory, shooter, side, release, newest) or _is_blocked(
        memory, shooter, side, release, newest
    ):
        return last_held
    return NOBODY
