"""The arrays in which the kernels keep a match's recent past.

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
        ("seen_ms", "i8"),  # the last sample that was believed
        ("seen_x", "f8"),
        ("seen_y", "f8"),
        ("odd_ms", "i8"),  # the last sample that was not
        ("odd_x", "f8"),
        ("odd_y", "f8"),
        ("placed", "i8"),  # the last decoded frame with a place, and that place
        ("x", "f8"),
        ("y", "f8"),
        ("standing", "f8"),  # smoothed: a player's depth inside the lines, a ball's liveliness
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
        ("filled", "i8"),  # frames before this are resampled,
        ("decoded", "i8"),  # before this they have a likely holder,
        ("settled", "i8"),  # and before this a final one
        ("now_ms", "i8"),  # the time of the last decoded frame
        ("ball", "i8"),
        ("lean", "f8"),  # positive while team 0 defends the target at +x
        ("holder", "i8"),  # who had the ball last, and the last frame in which he did
        ("held", "i8"),
        ("shot", "i8"),  # the frame that decided the latest shot
        ("glanced", "i8"),  # the next frame to glance at
        ("attackers", "i8"),  # the team that the evidence is about
        ("told", "i8"),  # the chain that was last reported as called
        ("found", "i8"),  # findings not yet collected
        ("late_frames", "i8"),
        ("impossible_samples", "i8"),
        ("ball_frames", "i8"),
    ],
    align=True,
)

CATCH, SHOT, BREAK, CALL = range(4)
FINDING = np.dtype(
    [
        ("kind", "i8"),
        ("frame", "i8"),
        ("t_ms", "i8"),
        ("slot", "i8"),  # for a call, the team's kind, or NOBODY when it is dropped
        ("x", "f8"),
        ("y", "f8"),
        ("side", "i8"),  # the sign of x at the target that this player attacks
        ("speed", "f8"),
        ("giver", "i8"),  # who let go of a caught ball, when and where
        ("given_ms", "i8"),
        ("giver_x", "f8"),
        ("giver_y", "f8"),
        ("newest_ms", "i8"),  # the input frame that brought it
    ],
    align=True,
)
BATCH = 32
"""Catches that may wait to be collected."""
MAX_FINDINGS = BATCH + 128
"""More than one input frame can add: a catch takes two frames of the model's patience."""
GLANCED_TRACKS = 12
"""The ball and a team, with room for those who are being substituted."""


class Memory(NamedTuple):
    """All that the kernels know. A slot is a track's column."""

    cursor: Table
    """One CURSOR."""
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
    findings: Table
    places: Floats
    """Room for what a glance is taken from, and for the glance as taken and whitened."""
    glance: Floats
    evidence: Floats
    """With `standings` and the one `call`, as `backcourt_models.calling` keeps them."""
    standings: Floats
    call: Table
