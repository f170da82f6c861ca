"""Put input frames of any rate on the 20 Hz grid, bridging short gaps and dropping jumps."""

import math

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.move import FRAME_MS
from backcourt_stream.analyzer.tracking.ring_buffers import (
    BALL_KIND,
    FREE,
    IGNORED,
    MASK,
    NOBODY,
    RingBuffers,
    Row,
    inlined,
    step,
)

BRIDGE_MS = 1000
"""A gap up to this long is filled with a straight line. A longer one stays a gap."""
TOP_SPEED = 45.0
"""m/s. The hardest throws reach 38, so anything faster is a fault of the tracking."""
JUMP_SLACK = 0.8
"""Metres allowed on top, for noise and for a filter that catches up."""
FARTHEST = 32.0
"""Metres from the centre. Beyond it nothing is in the hall."""


@step
def _millimetres(metres: float) -> float:
    return float(np.rint(metres * 1000.0) * 0.001)


@step
def _within_reach(dx: float, dy: float, elapsed_ms: int) -> bool:
    return dx * dx + dy * dy <= (TOP_SPEED / 1000.0 * elapsed_ms + JUMP_SLACK) ** 2


@step
def _is_placeholder(cursor: Row, x: float, y: float) -> bool:
    """Vendors send a lost ball as the origin, which is the exact centre or an exact corner."""
    return bool(
        (x == 0 and y == 0)
        or abs(abs(x) - cursor.half_length) + abs(abs(y) - cursor.half_width) < 1e-6
    )


@inlined
def resample(buffers: RingBuffers, t_ms: int, samples: Floats, slots: Ints) -> None:
    """Take one input frame, whose column `i` is the track in `slots[i]`."""
    cursor = buffers.cursor[0]
    cursor.raw_ms = max(cursor.raw_ms, t_ms)
    newest = cursor.first + (t_ms - cursor.first_ms) // FRAME_MS
    for frame in range(cursor.filled, newest + 1):
        row = buffers.frames[frame & MASK]
        row.t_ms = cursor.first_ms + (frame - cursor.first) * FRAME_MS
        row.first, row.ball, row.state = cursor.first, NOBODY, FREE
        buffers.xy[frame & MASK].fill(np.nan)
    cursor.filled = max(cursor.filled, newest + 1)

    origin_x, origin_y, y_sign = cursor.origin_x, cursor.origin_y, cursor.y_sign
    places, past_grid_ms = buffers.xy[newest & MASK], t_ms - buffers.frames[newest & MASK].t_ms
    for column in range(len(slots)):
        slot = np.uint64(slots[column])  # spares every index the test for being negative
        track = buffers.tracks[slot]
        x = _millimetres(samples[column, 0] - origin_x)
        y = _millimetres(samples[column, 1] - origin_y) * y_sign
        if track.kind == IGNORED or not (abs(x) < FARTHEST and abs(y) < FARTHEST):
            continue
        if t_ms <= max(track.seen_ms, track.outlier_ms):
            continue
        elapsed_ms = t_ms - track.seen_ms
        bridged = elapsed_ms <= BRIDGE_MS
        stuck = track.outlier_ms > track.seen_ms and x == track.outlier_x and y == track.outlier_y
        if stuck or (track.kind == BALL_KIND and _is_placeholder(cursor, x, y)):
            cursor.impossible_samples += 1
            continue
        if bridged and not _within_reach(x - track.seen_x, y - track.seen_y, elapsed_ms):
            # One such sample is an outlier. A second one beside it means the track has moved.
            confirmed = track.outlier_ms > track.seen_ms and _within_reach(
                x - track.outlier_x, y - track.outlier_y, t_ms - track.outlier_ms
            )
            if not confirmed:
                track.outlier_ms, track.outlier_x, track.outlier_y = t_ms, x, y
                cursor.impossible_samples += 1
                continue
            bridged = False

        frame, behind_ms = newest, past_grid_ms
        if behind_ms == 0:
            places[slot, 0], places[slot, 1] = x, y
            frame, behind_ms = frame - 1, FRAME_MS
        while bridged and behind_ms < elapsed_ms:
            share = behind_ms / elapsed_ms
            buffers.xy[frame & MASK, slot, 0] = _millimetres(x + share * (track.seen_x - x))
            buffers.xy[frame & MASK, slot, 1] = _millimetres(y + share * (track.seen_y - y))
            frame, behind_ms = frame - 1, behind_ms + FRAME_MS
        track.seen_ms, track.seen_x, track.seen_y = t_ms, x, y


@step
def place(buffers: RingBuffers, frame: int, slot: int) -> tuple[float, float]:
    """Where a track was, or NaN if it was not seen or the frame is outside the current stretch."""
    cursor = buffers.cursor[0]
    if slot == NOBODY or not cursor.first <= frame < cursor.filled:
        return math.nan, math.nan
    return float(buffers.xy[frame & MASK, slot, 0]), float(buffers.xy[frame & MASK, slot, 1])


@step
def velocity(buffers: RingBuffers, slot: int, start: int, stop: int) -> tuple[float, float]:
    """A track's mean velocity between two frames in m/s, or NaN."""
    x0, y0 = place(buffers, start, slot)
    x1, y1 = place(buffers, stop, slot)
    rate = 1000.0 / FRAME_MS / (stop - start)
    return (x1 - x0) * rate, (y1 - y0) * rate


@step
def length(x: float, y: float) -> float:
    """As math.hypot, which guards against overflow at several times the cost."""
    return math.sqrt(x * x + y * y)
