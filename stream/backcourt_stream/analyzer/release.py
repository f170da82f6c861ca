"""Time a throw. The tracked ball is smoothed, so its speed ramps up around the release."""

from backcourt_stream.analyzer.memory import HELD, MASK, Memory, step
from backcourt_stream.analyzer.resample import length, place, velocity

RAMP_SHARE = 0.7
"""The ball is gone once it has this share of its flight's speed,"""
OUT_OF_HAND = 12.0
"""or this many m/s, which no wind-up reaches."""
EARLIER, LATER = 3, 10
"""Frames by which the release may differ from the last one that the holder model calls held."""
ARM = 1.9
"""Metres from his sensor beyond which a player has let go."""


@step
def top_speed(memory: Memory, ball: int, start: int, stop: int) -> float:
    """A ball's highest speed from one frame to another, over 0.1 s; zero if it was not seen."""
    best = 0.0
    for frame in range(start, stop - 1):
        speed = length(*velocity(memory, ball, frame, frame + 2))
        if speed > best:
            best = speed
    return best


@step
def release_of(memory: Memory, last_held: int, known: int) -> int:
    """The last frame before the ball flew, from a flight that is known up to frame `known`."""
    row = memory.frames[last_held & MASK]
    stop = min(known, last_held + LATER)
    flying = min(RAMP_SHARE * top_speed(memory, row.ball, last_held - 1, stop + 1), OUT_OF_HAND)
    for frame in range(last_held, stop):
        ball_x, ball_y = place(memory, frame, row.ball)
        x, y = place(memory, frame, row.state - HELD)
        if length(ball_x - x, ball_y - y) > ARM:
            break
        if frame > last_held and memory.frames[frame & MASK].state >= HELD:
            break
        if length(*velocity(memory, row.ball, frame, frame + 1)) >= flying:
            while (
                last_held - EARLIER < frame <= last_held
                and memory.frames[(frame - 1) & MASK].state == row.state
                and length(*velocity(memory, row.ball, frame - 1, frame)) >= flying
            ):
                frame -= 1
            return frame
    return last_held
