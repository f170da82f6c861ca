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
    """The play that the shot came from, at once or after improvised passes.

    A free throw or a return to circulation cuts that link. Free play, rebounds, fast breaks and
    seven-metres have None too.
    """
    flank: Flank | None
    """Whether that play was run as it is written (left) or mirrored (right)."""
    formation: str | None
    """None unless six defenders stand in their formation."""
    event: str
    """The id of the scout's event."""
    rebound: bool = False
    empty_goal: bool = False
    keeper: str | None = None
    """Who faced it."""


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
    play: str | None = None
    """The play in or straight after which the ball was lost or a seven-metre was won."""


class TruePlay(Struct, frozen=True, kw_only=True):
    """One run of a rehearsed play, from its first catch to the end of its last rehearsed touch."""

    team: str
    name: str
    start_ms: int
    end_ms: int
    flank: Flank
    """Left is the play as it is written, and right is its mirror image."""
    completed: bool
    """False if a foul or a lost ball broke the run off."""
    players: tuple[str, ...]
    """The ids of those who carry the play, with the ball or without it."""
    option: bool = False
    """Whether the run took the second of two rehearsed endings."""


class Truth(Struct, frozen=True, kw_only=True):
    """All lists are in order of time."""

    format: Literal["backcourt-truth"]
    version: Literal[1]
    match: str
    periods: tuple[TruePeriod, ...]
    shots: tuple[TrueShot, ...]
    passes: tuple[TruePass, ...]
    possessions: tuple[TruePossession, ...]
    plays: tuple[TruePlay, ...] = ()


def read_truth(path: Path) -> Truth:
    """Read a truth file, raising InputError if it is something else."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Truth)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not the truth of a simulated match: {error}") from None
