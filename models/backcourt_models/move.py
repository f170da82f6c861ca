"""The move: the 110 frames before a shot, in canonical form."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from backcourt_models.arrays import Floats
from backcourt_models.messages import Situation
from backcourt_models.records import Outcome

FRAME_MS = 50
MOVE_FRAMES = 110


@dataclass(frozen=True, eq=False)
class Move:
    """Both teams and the ball before one shot (Schwenkreis 2022, sections 2.3 to 2.5).

    Places are metres from a corner, rounded to 0.1 m and point-reflected so that the attack runs
    at `Sport.target`; the attackers' left is high y. Each team has `Sport.players` slots: its
    outfield from its own left wing to its right wing, then the keeper, or the seventh attacker who
    replaced him. A track is either whole or, where the slot is empty, all NaN. The ball and the
    shooter are always whole.
    """

    match: str
    t_ms: int
    """The release, which is the move's last frame."""
    team: str
    opponent: str | None
    attack: Floats
    """Shape (slots, MOVE_FRAMES, 2)."""
    defence: Floats
    """Shape (slots, MOVE_FRAMES, 2)."""
    ball: Floats
    """Shape (MOVE_FRAMES, 2)."""
    holder: NDArray[np.int8]
    """Shape (MOVE_FRAMES,): the attacking slot that has the ball, or -1."""
    shooter: int
    """The attacking slot that shoots."""
    attackers: tuple[str | None, ...]
    """The player in each attacking slot."""
    situation: Situation
    formation: str | None = None
    outcome: Outcome | None = None
    simulated: bool = False
