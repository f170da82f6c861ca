"""What really happened in a simulated match. Only scoring reads it.

Times are milliseconds on the positions' clock. Nothing of the warm-up or the break is listed.
"""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from backcourt_models.errors import InputError
from backcourt_models.messages import Ending, Flank, Situation
from backcourt_models.records import Outcome

TRUTH_FILE = "truth.json"


class TruePeriod(Struct, frozen=True):
    """One half, from whistle to whistle."""

    number: int
    start_ms: int
    end_ms: int


class TrueShot(Struct, frozen=True, kw_only=True):
    """An attempt to score. `t_ms` is the release."""

    t_ms: int
    team: str
    player: str
    outcome: Outcome
    situation: Situation
    play: str | None
    """None for free play, rebounds, fast breaks and seven-metres."""
    flank: Flank | None
    """The side, as the attackers see it, on which a play finishes."""
    formation: str | None
    """None unless six defenders stand in their formation."""
    event: str
    """The id of the scout's event."""
    rebound: bool = False
    empty_goal: bool = False


class TruePass(Struct, frozen=True, kw_only=True):
    """A throw that a team-mate caught. `t_ms` is the release."""

    t_ms: int
    team: str
    passer: str = field(name="from")
    receiver: str = field(name="to")
    style: str
    """`pass`, `hand-off`, `bounce` or `lob`."""


class TruePossession(Struct, frozen=True, kw_only=True):
    """One team's spell with the ball. Every shot ends one."""

    team: str
    start_ms: int
    end_ms: int
    ended: Ending
    passes: int


class Truth(Struct, frozen=True, kw_only=True):
    """All lists are in order of time."""

    format: Literal["backcourt-truth"]
    version: Literal[1]
    match: str
    periods: tuple[TruePeriod, ...]
    shots: tuple[TrueShot, ...]
    passes: tuple[TruePass, ...]
    possessions: tuple[TruePossession, ...]


def read_truth(path: Path) -> Truth:
    """Read a truth file, raising InputError if it is something else."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Truth)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not the truth of a simulated match: {error}") from None
