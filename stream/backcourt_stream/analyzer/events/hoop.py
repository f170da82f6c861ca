"""Where the ball is, and where it is going, relative to a basketball hoop."""

import math

from backcourt_stream.analyzer.tracking.resample import length, place, velocity
from backcourt_stream.analyzer.tracking.ring_buffers import MASK, NOBODY, RingBuffers, step

ON_COURSE = 0.5
"""Metres by which a shot's course may seem to miss the hoop."""
SHOT_SPEEDS = (2.0, 8.5)
"""m/s over the floor. A shot arcs, so it crosses the floor more slowly than most passes."""
SHOT_RANGE = 9.0
"""Metres from the hoop within which a ball on course is taken for a shot."""
FLATTEST_SHOT = 2.7
"""A shot that can drop in crosses the floor at no more than this times the root of its range, in
metres and seconds: that is an arc of 37 degrees. A flatter ball at the hoop may be a pass."""
LOB_RANGE = 2.0
"""Such a pass is thrown from at least this many metres away."""
AT_THE_RIM = 1.0
"""It comes within this many metres of the hoop, and then as close to a team-mate."""
GATHER_FRAMES = 6
"""He is looked for this much later, since from above the ball is at the hoop before he has it."""


@step
def to_hoop(buffers: RingBuffers, frame: int) -> float:
    """The distance from the ball to the nearer hoop, or NaN."""
    x, y = place(buffers, frame, buffers.frames[frame & MASK].ball)
    return length(abs(x) - buffers.cursor[0].target_x, y)


@step
def heads_for_hoop(buffers: RingBuffers, frame: int) -> bool:
    """Whether the ball came into a frame on a shot's course and at a shot's speed."""
    ball = buffers.frames[frame & MASK].ball
    x, y = place(buffers, frame - 4, ball)
    vx, vy = velocity(buffers, ball, frame - 4, frame)
    dx, dy = (1 if x > 0 else -1) * buffers.cursor[0].target_x - x, -y
    speed = length(vx, vy)
    return bool(
        SHOT_SPEEDS[0] < speed < SHOT_SPEEDS[1]
        and length(dx, dy) < SHOT_RANGE
        and dx * vx + dy * vy > 0
        and abs(dx * vy - dy * vx) < ON_COURSE * speed
    )


@step
def lobbed_to(buffers: RingBuffers, thrower: int, release: int, scored: int) -> int:
    """The team-mate who put in a ball that came to the hoop too flat for a shot, or NOBODY."""
    ball, arrival = buffers.frames[scored & MASK].ball, release
    while arrival < scored and not to_hoop(buffers, arrival) < AT_THE_RIM:
        arrival += 1
    if arrival == release or not to_hoop(buffers, release) > LOB_RANGE:
        return NOBODY
    speed = length(*velocity(buffers, ball, release, arrival))
    if not speed > FLATTEST_SHOT * math.sqrt(to_hoop(buffers, release)):
        return NOBODY
    gathered = min(scored + GATHER_FRAMES, buffers.cursor[0].filled - 1)
    x, y = place(buffers, gathered, ball)
    finisher, nearest = NOBODY, AT_THE_RIM
    for slot in buffers.order:
        mate_x, mate_y = place(buffers, gathered, slot)
        distance = length(mate_x - x, mate_y - y)
        if distance < nearest and buffers.tracks[slot].kind == buffers.tracks[thrower].kind:
            finisher, nearest = slot, distance
    return NOBODY if finisher == thrower else finisher
