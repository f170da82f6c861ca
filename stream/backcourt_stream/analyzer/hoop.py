"""Where the ball is, and where it is going, relative to a basketball hoop."""

import math

from backcourt_stream.analyzer.memory import MASK, NOBODY, Memory, step
from backcourt_stream.analyzer.resample import length, place, velocity

ON_COURSE = 0.5
"""Metres by which a shot's course may seem to miss the hoop."""
SHOT_SPEEDS = (2.0, 8.5)
"""m/s over the floor. A shot arcs, so it crosses the floor more slowly than most passes."""
SHOT_RANGE = 9.0
"""Metres from the hoop within which a ball on course is taken for a shot."""
FLATTEST = 2.7
"""A shot that can drop in crosses the floor at no more than this times the root of its range, in
metres and seconds: that is an arc of 37 degrees. A flatter ball at the hoop was a pass,"""
LOB_RANGE = 2.0
"""if it came from at least this many metres,"""
AT_THE_RIM = 1.0
"""to within this many, and a team-mate is that close to it"""
GATHER_FRAMES = 6
"""this soon after: seen from above, the ball is at the hoop before he has it."""


@step
def to_hoop(memory: Memory, frame: int) -> float:
    """The distance from the ball to the nearer hoop, or NaN."""
    x, y = place(memory, frame, memory.frames[frame & MASK].ball)
    return length(abs(x) - memory.cursor[0].target_x, y)


@step
def heads_for_hoop(memory: Memory, frame: int) -> bool:
    """Whether the ball came into a frame on a shot's course and at a shot's speed."""
    ball = memory.frames[frame & MASK].ball
    x, y = place(memory, frame - 4, ball)
    vx, vy = velocity(memory, ball, frame - 4, frame)
    dx, dy = (1 if x > 0 else -1) * memory.cursor[0].target_x - x, -y
    speed = length(vx, vy)
    return bool(
        SHOT_SPEEDS[0] < speed < SHOT_SPEEDS[1]
        and length(dx, dy) < SHOT_RANGE
        and dx * vx + dy * vy > 0
        and abs(dx * vy - dy * vx) < ON_COURSE * speed
    )


@step
def lobbed_to(memory: Memory, thrower: int, release: int, scored: int) -> int:
    """The team-mate who put in a ball that came to the hoop too flat for a shot, or NOBODY."""
    ball, arrival = memory.frames[scored & MASK].ball, release
    while arrival < scored and not to_hoop(memory, arrival) < AT_THE_RIM:
        arrival += 1
    if arrival == release or not to_hoop(memory, release) > LOB_RANGE:
        return NOBODY
    speed = length(*velocity(memory, ball, release, arrival))
    if not speed > FLATTEST * math.sqrt(to_hoop(memory, release)):
        return NOBODY
    gathered = min(scored + GATHER_FRAMES, memory.cursor[0].filled - 1)
    x, y = place(memory, gathered, ball)
    finisher, nearest = NOBODY, AT_THE_RIM
    for slot in memory.order:
        mate_x, mate_y = place(memory, gathered, slot)
        distance = length(mate_x - x, mate_y - y)
        if distance < nearest and memory.tracks[slot].kind == memory.tracks[thrower].kind:
            finisher, nearest = slot, distance
    return NOBODY if finisher == thrower else finisher
