"""Tell a throw at a goal from a pass. Speed alone cannot: where the ball is going decides."""

import math

from backcourt_stream.analyzer.blocks import blocked_throw
from backcourt_stream.analyzer.course import (
    AT_GOAL,
    CATCHABLE,
    HARD,
    OFF_TARGET,
    course,
    to_goal,
)
from backcourt_stream.analyzer.memory import HELD, LOOKAHEAD, MASK, NOBODY, Memory, inlined, step
from backcourt_stream.analyzer.presence import attacked_side
from backcourt_stream.analyzer.release import release_of, top_speed
from backcourt_stream.analyzer.resample import place

# Lengths are metres, and are measured to the nearest point of the goal mouth. Speeds are m/s.
WATCHED = 14.0
"""No shot is decided while the ball is farther from the goal."""
LONGEST_FLIGHT = 70
"""Frames. A throw over the whole court at an empty goal takes up to 3.5 s."""
LONGEST_TOUCH = 8
"""Frames for which a defender or keeper may seem to hold a ball that only hit him."""
SOFTEST = 5.0
"""Lobs and spin shots are this fast; a ball that is slower only rolled there."""
IN_AREA = 5.0
"""A ball this close is well inside the goal area, where a pass is rare."""
WARM_UP_SPEED = 14.5
"""A throw at a team's own goal is a shot, at its own keeper in the warm-up, only this fast."""
GONE_BY = 4
"""Frames after which a ball that passed a team-mate was not meant for him."""
WIDE = 4.0
"""How far beside the goal a hard throw may cross the goal line and still be a shot."""


@inlined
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
        if to_goal(cursor, side, thrower.x, thrower.y) > IN_AREA and frame < now:
            opposed = False
            for track in memory.tracks:
                near = to_goal(cursor, side, track.x, track.y) < WATCHED
                opposed |= track.playing and track.kind != thrower.kind and near
            if not opposed:
                return frame
        touched += 1
    return NOBODY


@step
def _gets_through(memory: Memory, shooter: int, side: int, release: int, newest: int) -> bool:
    """Whether a flight has come so close to the goal that it can be nothing but a shot."""
    cursor = memory.cursor[0]
    end, start = release, math.nan
    closest = math.inf
    for frame in range(release, newest + 1):
        x, y = place(memory, frame, cursor.ball)
        distance = to_goal(cursor, side, x, y)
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
    miss, receiver, _ = course(memory, shooter, side, release, end)
    if closest < AT_GOAL and miss < OFF_TARGET:
        return receiver > CATCHABLE or closest < AT_GOAL / 2 or end < newest - GONE_BY
    if side * place(memory, end, cursor.ball)[0] > cursor.target_x - 0.5:
        return closest < (WIDE if speed > HARD else AT_GOAL)
    return closest < IN_AREA and miss < OFF_TARGET and speed > HARD and receiver > CATCHABLE


@inlined
def find_shot(memory: Memory) -> int:
    """The last frame in which a ball that is now known to be a shot was held, or NOBODY."""
    cursor = memory.cursor[0]
    x, y = place(memory, cursor.decoded - 1, cursor.ball)
    side = 1 if x > 0 else -1
    if not to_goal(cursor, side, x, y) < WATCHED:
        return NOBODY
    newest = min(cursor.filled, cursor.decoded + LOOKAHEAD) - 1
    last_held = _last_throw(memory, side)
    if last_held != NOBODY:
        shooter = memory.frames[last_held & MASK].state - HELD
        if _gets_through(memory, shooter, side, release_of(memory, last_held, newest), newest):
            return last_held
    return blocked_throw(memory, side, newest)
