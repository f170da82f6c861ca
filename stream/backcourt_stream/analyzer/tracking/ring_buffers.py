"""The ring buffers in which the kernels keep a match's last 102 s, and the kernels' other state.

Places are metres from the centre of the court, in whole millimetres. That makes a point
reflection an exact change of sign, so neither the origin nor the direction of play can matter.
Frames are numbered from 0 at 20 Hz, and frame `f` is kept in row `f & MASK`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backcourt_models.arrays import Flags, Floats, Ints
from backcourt_models.arrays import inlined as inlined
from backcourt_models.arrays import step as step
from backcourt_models.handling import Handling

Table = NDArray[Any]
"""A structured array."""
Row = Any
"""One of its rows, which kernels read and write by attribute."""

RING = 2048
"""102 s: a scout may be 35 s early or late, and the move lies before that."""
MASK = RING - 1
LOOKAHEAD = 3
"""Frames on either side from which the ball's change of velocity is taken."""

# A track's kind. The two teams are 0 and 1.
BALL_KIND, IGNORED = 2, 3

# States of the holder model. A player's state is HELD + his slot, and a free ball remembers the
# team that had it: FREE + team.
FREE, HOOP, HELD = 0, 2, 3
NOBODY = -1
NEVER = -(2**62)

TRACK = np.dtype(
    [
        ("kind", "i8"),
        ("seen_ms", "i8"),  # the last sample that was accepted
        ("seen_x", "f8"),
        ("seen_y", "f8"),
        ("outlier_ms", "i8"),  # the last sample that was rejected as a jump
        ("outlier_x", "f8"),
        ("outlier_y", "f8"),
        ("placed", "i8"),  # the last decoded frame with a place, and that place
        ("x", "f8"),
        ("y", "f8"),
        ("presence", "f8"),  # smoothed: a player's depth inside the lines, a ball's liveliness
        ("playing", "?"),
    ],
    align=True,
)

FRAME = np.dtype(
    [
        ("t_ms", "i8"),
        ("first", "i8"),  # the first frame of the unbroken stretch that this one is in
        ("ball", "i2"),  # the slot of the ball in play
        ("state", "i2"),
    ],
    align=True,
)

CURSOR = np.dtype(
    [
        ("half_length", "f8"),
        ("half_width", "f8"),
        ("target_x", "f8"),
        ("target_radius", "f8"),
        ("origin_x", "f8"),
        ("origin_y", "f8"),
        ("y_sign", "f8"),
        *((name, "f8") for name in Handling._fields),
        ("raw_ms", "i8"),  # the latest input frame
        ("first", "i8"),  # the first frame since the last break in the input, and its time
        ("first_ms", "i8"),
        ("filled", "i8"),  # frames before this one are resampled
        ("decoded", "i8"),  # frames before this one have a likely holder
        ("settled", "i8"),  # frames before this one have a final holder
        ("now_ms", "i8"),  # the time of the last decoded frame
        ("ball", "i8"),
        ("direction", "f8"),  # positive while team 0 defends the target at +x
        ("keeper_end", "f8"),  # for a team that is tracked alone, positive if its keeper is at +x
        ("play_evidence", "f8"),  # from 0 in a break to 1 in play
        ("in_play", "?"),
        ("has_played", "?"),
        ("lined_up", "i8"),  # since this frame, one team alone is on court at match strength
        ("untracked_team", "i8"),  # the team that plays without being seen, or NOBODY
        ("holder", "i8"),  # who had the ball last, and the last frame in which he did
        ("held", "i8"),
        ("taken", "i8"),  # the frame in which his team took it, or NOBODY once it has kept it
        ("shot", "i8"),  # the frame that decided the latest shot
        ("found", "i8"),  # detections not yet collected
        ("late_frames", "i8"),
        ("impossible_samples", "i8"),
        ("ball_frames", "i8"),
    ],
    align=True,
)

CATCH, SHOT, GAP, CALL, PLAY, PIECE, ATTACK, PLAY_STARTS, PLAY_STOPS, KEPT = range(10)
"""The kinds of detection. GAP is a gap in the input. CALL and PLAY are about a tactic. A PIECE is a
part of a long attack, and an ATTACK is its last part. PLAY_STARTS and PLAY_STOPS enclose the time
in which the match is played. KEPT says that a team that took the ball still has it."""
CONTROL_FRAMES = 60
"""A team has won the ball once it has kept it for 3 s, or has shot. Anything shorter is a touch: a
save, a deflection, or a struggle for a loose ball."""
DETECTION = np.dtype(
    [
        ("kind", "i8"),
        ("frame", "i8"),
        ("t_ms", "i8"),
        ("slot", "i8"),  # a player's, or from CALL on the kind of the attacking team
        ("x", "f8"),
        ("y", "f8"),
        ("side", "i8"),  # the sign of x at the target that this player attacks
        ("speed", "f8"),
        ("thrower", "i8"),  # who let go of a caught ball, when and where; or when an attack began
        ("start_ms", "i8"),
        ("thrower_x", "f8"),
        ("thrower_y", "f8"),
        ("newest_ms", "i8"),  # the input frame that brought it
        ("first", "i8"),  # the frame in which a play or a piece of an attack begins
        ("variant", "i8"),  # a play's template and flank, or NOBODY for a call that is dropped
        ("step", "i8"),
        ("evidence", "f8"),
        ("has_ball", "?"),
    ],
    align=True,
)
BATCH = 32
"""Catches that may wait to be collected."""
MAX_DETECTIONS = BATCH + 128
"""Room for a batch, and for more detections than any one input frame can add to it."""


class RingBuffers(NamedTuple):
    """The state of the kernels. Each tracked player or ball has a slot, which is its column."""

    cursor: Table
    """One CURSOR: the settings, and how far each step has got in the buffers."""
    tracks: Table
    """A TRACK per slot."""
    order: Ints
    """Slots sorted by id. Kernels visit them so, and ties do not depend on sensor order."""
    frames: Table
    """A FRAME per row."""
    xy: Floats
    """Shape (RING, slots, 2)."""
    playing: Flags
    """Shape (RING, slots): who was on court."""
    cost: NDArray[np.float64]
    """Per state, the cost of the cheapest path that ends in it."""
    came_from: NDArray[np.int16]
    """Shape (RING, states): the state before, on that path."""
    detections: Table


@step
def new_detection(buffers: RingBuffers, kind: int, frame: int) -> Row:
    """Add a detection about a frame, for the caller to fill in."""
    cursor = buffers.cursor[0]
    detection = buffers.detections[min(cursor.found, len(buffers.detections) - 1)]
    cursor.found += 1
    frame = max(frame, cursor.first)
    detection.kind, detection.frame, detection.slot, detection.thrower = kind, frame, NOBODY, NOBODY
    detection.t_ms, detection.newest_ms = buffers.frames[frame & MASK].t_ms, cursor.raw_ms
    return detection
