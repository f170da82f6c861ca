"""Tell a throw at a goal from a pass. Speed alone cannot: where the ball is going decides."""

import math

from backcourt_stream.analyzer.memory import HELD, MASK, NOBODY, Memory, Row, step
from backcourt_stream.analyzer.presence import attacked_side
from backcourt_stream.analyzer.resample import length, place, velocity

# Lengths are metres, and are measured to the nearest point of the goal mouth. Speeds are m/s.
WATCHED = 13.0
"""No shot is decided while the ball is farther from the goal."""
LONGEST_FLIGHT = 70
"""Frames. A throw over the whole court at an empty goal takes up to 3.5 s."""
LONGEST_TOUCH = 8
"""Frames for which a defender or keeper may seem to hold a ball that only hit him."""
RELEASE_SPEED = 8.0
"""A ball in the hand is slower. The smoothed track passes this speed just after the release."""
AT_GOAL = 2.6
"""No team-mate can catch a ball this close to the goal, even in mid-air."""
SOFTEST = 5.0
"""Lobs and spin shots are this fast; a ball that is slower only rolled there."""
IN_AREA = 5.0
"""A ball this close is well inside the goal area, where a pass is rare."""
HARD = 12.5
"""Nearly every shot is this fast, and a lob for a team-mate in mid-air is not."""
OFF_TARGET = 1.2
"""How far beside the goal a flight may point and still be plainly meant for it."""
WIDE = 4.0
"""How far beside the goal a hard throw may cross the goal line and still be a shot."""
CATCHABLE = 1.6
"""A team-mate this close to the ball's way may be its receiver."""
BLOCKED_SPEED = 13.0
"""The least speed of a throw that counts as a shot although it never reached the goal area."""
BLOCK_REACH = 1.3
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
def release_of(memory: Memory, last_held: int) -> int:
    """Step back over frames in which the ball was still near the hand, but already flying."""
    frame, row = last_held, memory.frames[last_held & MASK]
    while (
        frame > last_held - 3
        and memory.frames[(frame - 1) & MASK].state == row.state
        and length(*velocity(memory, row.ball, frame - 1, frame)) > RELEASE_SPEED
    ):
        frame -= 1
    return frame


@step
def top_speed(memory: Memory, start: int, stop: int) -> float:
    """The ball's highest speed between two frames, over 0.1 s; zero if it was not seen."""
    best = 0.0
    for frame in range(start, stop - 1):
        speed = length(*velocity(memory, memory.cursor[0].ball, frame, frame + 2))
        if speed > best:
            best = speed
    return best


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
                near = _to_goal(cursor, side, track.x, track.y) < WATCHED + 2
                opposed |= track.playing and track.kind != thrower.kind and near
            if not opposed:
                return frame
        touched += 1
    return NOBODY


@step
def _is_shot(memory: Memory, release: int, side: int) -> bool:
    """Judge the flight from a release to the newest frame."""
    cursor = memory.cursor[0]
    ball, newest = cursor.ball, min(cursor.filled - 1, cursor.decoded + 2)
    shooter = memory.frames[release & MASK].state - HELD
    team = memory.tracks[shooter].kind
    from_x, from_y = place(memory, release, ball)
    start = _to_goal(cursor, side, from_x, from_y)

    # The flight is the stretch in which the ball closes on the goal; a block or save ends it.
    end, closest, speed = release, start, 0.0
    for frame in range(release + 1, newest + 1):
        x, y = place(memory, frame, ball)
        distance = _to_goal(cursor, side, x, y)
        pace = length(*velocity(memory, ball, frame - 1, frame))
        if speed > HARD and (pace < 0.4 * speed or distance > closest):
            break
        if distance < closest:
            end, closest, speed = frame, distance, max(speed, pace)
    if not start - closest > 1.0:
        return False
    x, y = place(memory, end, ball)
    dx, dy = x - from_x, y - from_y
    speed = top_speed(memory, release, end + 1)
    if attacked_side(cursor, team) != side:
        return speed > HARD + 2 and closest < AT_GOAL and start < WATCHED + 2

    # How far beside the goal the flight points, and the way that is left to there.
    goal_x, onward = side * cursor.target_x, (closest + AT_GOAL) / length(dx, dy)
    miss = math.inf
    for across in (-1.0, -0.5, 0.0, 0.5, 1.0):
        aim_y = across * cursor.target_radius
        miss = min(miss, _off_way(goal_x, aim_y, x, y, onward * dx, onward * dy))
    receiver, blocker = math.inf, math.inf
    for slot in range(len(memory.tracks)):
        track = memory.tracks[slot]
        if track.playing and track.kind != team:
            blocker = min(blocker, length(track.x - x, track.y - y))
        elif track.playing and slot != shooter:
            receiver = min(receiver, _off_way(track.x, track.y, x, y, onward * dx, onward * dy))

    if closest < AT_GOAL and speed > SOFTEST and miss < OFF_TARGET:
        return receiver > CATCHABLE or closest < AT_GOAL / 2 or end < newest - 4
    if side * x > cursor.target_x - 0.5:
        return speed > RELEASE_SPEED and closest < (WIDE if speed > HARD else AT_GOAL)
    if miss > OFF_TARGET or speed < HARD:
        return False
    if closest < IN_AREA and receiver > CATCHABLE:
        return True
    stopped = end < newest - 3 and blocker < BLOCK_REACH
    return stopped and speed > BLOCKED_SPEED and start < WATCHED and receiver > CATCHABLE


@step
def find_shot(memory: Memory) -> int:
    """The last frame in which a ball that is now known to be a shot was held, or NOBODY."""
    cursor = memory.cursor[0]
    x, y = place(memory, cursor.decoded - 1, cursor.ball)
    side = 1 if x > 0 else -1
    if not _to_goal(cursor, side, x, y) < WATCHED:
        return NOBODY
    last_held = _last_throw(memory, side)
    if last_held == NOBODY or not _is_shot(memory, release_of(memory, last_held), side):
        return NOBODY
    return last_held
