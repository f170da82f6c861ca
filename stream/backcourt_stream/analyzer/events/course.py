"""Where a thrown handball is going, and who stands in its way.

Lengths are metres, measured to the nearest point of the goal mouth. Speeds are m/s.
"""

import math

from backcourt_stream.analyzer.tracking.resample import length, place
from backcourt_stream.analyzer.tracking.ring_buffers import RingBuffers, Row, step

AT_GOAL = 2.6
"""No team-mate can catch a ball this close to the goal, even in mid-air."""
HARD_SHOT_SPEED = 12.5
"""Nearly every shot is this fast, and a lob for a team-mate in mid-air is not."""
OFF_TARGET = 1.2
"""How far beside the goal a flight may point and still be plainly meant for it."""
CATCHABLE = 1.6
"""A team-mate this close to the ball's way may be its receiver."""


@step
def to_goal(cursor: Row, side: int, x: float, y: float) -> float:
    """A point's distance from the mouth of the goal whose x has the sign `side`."""
    return length(cursor.target_x - side * x, max(abs(y) - cursor.target_radius, 0.0))


@step
def _off_way(x: float, y: float, from_x: float, from_y: float, dx: float, dy: float) -> float:
    """A point's distance from the segment that starts at (from_x, from_y) and spans (dx, dy)."""
    along = ((x - from_x) * dx + (y - from_y) * dy) / max(dx * dx + dy * dy, 1e-9)
    along = max(0.0, min(along, 1.0))
    return length(x - from_x - along * dx, y - from_y - along * dy)


@step
def course(
    buffers: RingBuffers, shooter: int, side: int, start: int, end: int
) -> tuple[float, float, float]:
    """Extend the ball's course between two frames to the goal.

    Returns how far beside the goal it points, how far the nearest team-mate is from what is left
    of it, and how far the nearest opponent is from the ball.
    """
    cursor = buffers.cursor[0]
    from_x, from_y = place(buffers, start, cursor.ball)
    x, y = place(buffers, end, cursor.ball)
    onward = (to_goal(cursor, side, x, y) + AT_GOAL) / length(x - from_x, y - from_y)
    dx, dy = onward * (x - from_x), onward * (y - from_y)
    miss, receiver, blocker = math.inf, math.inf, math.inf
    for across in (-1.0, -0.5, 0.0, 0.5, 1.0):
        aim_x, aim_y = side * cursor.target_x, across * cursor.target_radius
        miss = min(miss, _off_way(aim_x, aim_y, from_x, from_y, x - from_x + dx, y - from_y + dy))
    for slot in range(len(buffers.tracks)):
        track = buffers.tracks[slot]
        if track.playing and track.kind != buffers.tracks[shooter].kind:
            blocker = min(blocker, length(track.x - x, track.y - y))
        elif track.playing and slot != shooter:
            receiver = min(receiver, _off_way(track.x, track.y, x, y, dx, dy))
    return miss, receiver, blocker
