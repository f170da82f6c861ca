"""What was done with the ball: shots and possessions."""

import math
from typing import Literal

from msgspec import Struct

from backcourt_models.messages.base import BaseMessage, Situation
from backcourt_models.records import Outcome

OutcomeSource = Literal["scout", "flight", "analyst"]
Ending = Literal["shot", "turnover", "seven-metre won", "interrupted"]


class Sketch(Struct, frozen=True):
    """The 5.5 s before a shot, attacking to the right, at evenly spaced instants.

    A place is two bytes, x and y, each 6 * (metres + 1). An empty slot has 255 throughout.
    """

    attackers: tuple[str | None, ...]
    """The player in each slot: left wing to right wing, then the keeper."""
    shooter: int
    """A slot."""
    players: bytes
    """23 places for each attacking slot, then for each defending one."""
    ball: bytes
    """55 places."""
    holder: bytes
    """For each of the ball's places, the attacking slot that has it, or 255."""


class Shot(BaseMessage, frozen=True, kw_only=True, tag="shot"):
    """An attempt to score. `t_ms` is the release, and `x` and `y` are the shooter's place."""

    team: str
    player: str
    x: float
    y: float
    speed: float | None
    """The ball's highest speed up to the moment of the decision, in m/s."""
    outcome: Outcome | None
    situation: Situation | None
    """None if the defence is not tracked."""
    clock_ms: int | None = None
    """The match clock at the release, where it is known."""
    move: Sketch | None = None
    """For replays. None for a seven-metre, a throw from the own half, or with poor tracking."""
    outcome_source: OutcomeSource | None = None
    """Who says so. `flight` is the ball's track, where a scout said only that the shot missed."""
    missed: bool = False
    """Whether it is known to be no goal. `outcome` is still None if nothing tells how it missed."""
    event: str | None = None
    """The id of the scout's event for this shot."""
    corrected: bool = False
    """Whether an analyst has added it, or has corrected its outcome or a tactic."""
    aim: tuple[float, float] | None = None
    """Where the ball's course meets the goal line, once a scout has logged the shot."""
    zone: str | None = None
    """The scout's word for its place, or `empty goal`. Only in a match without tracking."""

    @property
    def is_tracked(self) -> bool:
        """False in a match that only a scout saw, where `x` and `y` are NaN."""
        return not math.isnan(self.x)


class Possession(BaseMessage, frozen=True, kw_only=True, tag="possession"):
    """One team's spell with the ball. `t_ms` is its end."""

    team: str
    start_ms: int
    end_ms: int
    ended: Ending
    passes: int | None
    """None if only a scout tells of this possession. Its start is then set to its end."""
    tactic: str | None = None
    """The play that it came from, if it ended without a shot. A turnover counts against it."""
    name: str | None = None
    public_name: str | None = None
    play: str | None = None
    """The id of that play's message. None too if the play was broken off, and so has none."""
    cluster: str | None = None
    """The key of the cluster that matched. Unlike `tactic`, no edit or other model changes it."""
