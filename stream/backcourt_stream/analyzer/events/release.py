"""Time a throw. The tracked ball is smoothed, so its speed ramps up around the release."""

from backcourt_stream.analyzer.tracking.resample import length, place, velocity
from backcourt_stream.analyzer.tracking.ring_buffers import HELD, MASK, RingBuffers, step

RAMP_SHARE = 0.7
"""The ball is gone once it has this share of its flight's speed."""
RELEASE_SPEED = 12.0
"""It is also gone at this many m/s, which no wind-up reaches."""
EARLIER_FRAMES, LATER_FRAMES = 3, 10
"""Frames by which the release may differ from the last one that the holder model calls held."""
ARM_REACH = 1.9
"""Metres from his sensor beyond which a player has let go."""


@step
def top_speed(buffers: RingBuffers, ball: int, start: int, stop: int) -> float:
    """A ball's highest speed from one frame to another, over 0.1 s; zero if it was not seen."""
    best = 0.0
    for frame in range(start, stop - 1):
        speed = length(*velocity(buffers, ball, frame, frame + 2))
        if speed > best:
            best = speed
    return best


@step
def release_of(buffers: RingBuffers, last_held: int, known: int) -> int:
    """The last frame before the ball flew, from a flight that is known up to frame `known`."""
    row = buffers.frames[last_held & MASK]
    stop = min(known, last_held + LATER_FRAMES)
    flying = min(RAMP_SHARE * top_speed(buffers, row.ball, last_held - 1, stop + 1), RELEASE_SPEED)
    for frame in range(last_held, stop):
        ball_x, ball_y = place(buffers, frame, row.ball)
        x, y = place(buffers, frame, row.state - HELD)
        if length(ball_x - x, ball_y - y) > ARM_REACH:
            break
        if frame > last_held and buffers.frames[frame & MASK].state >= HELD:
            break
        if length(*velocity(buffers, row.ball, frame, frame + 1)) >= flying:
            while (
                last_held - EARLIER_FRAMES < frame <= last_held
                and buffers.frames[(frame - 1) & MASK].state == row.state
                and length(*velocity(buffers, row.ball, frame - 1, frame)) >= flying
            ):
                frame -= 1
            return frame
    return last_held
