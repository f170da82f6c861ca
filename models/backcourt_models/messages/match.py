"""The scoreboard and the court as they are now."""

from typing import Literal

from msgspec import Struct

from backcourt_models.messages.base import BaseMessage
from backcourt_models.records import Player, ScoutEvent, Team


class ModelInfo(Struct, frozen=True):
    """The model that is in use."""

    hash: str
    simulated: bool
    """Whether it was trained on simulated play."""


class MatchState(BaseMessage, frozen=True, kw_only=True, tag="match_state"):
    """The scoreboard. Each match has one id, revised on every change."""

    sport: str
    phase: Literal["warm-up", "play", "break", "ended"]
    period: int | None
    clock_ms: int | None
    """The match clock at `t_ms`. While `running`, it advances with the positions' clock."""
    running: bool
    score: dict[str, int]
    teams: tuple[Team, ...]
    players: tuple[Player, ...]
    model: ModelInfo | None
    unmatched_events: tuple[ScoutEvent, ...] = ()
    """The scout's shots that the tracking does not show. No `shot` is sent for them."""


class Frame(BaseMessage, frozen=True, kw_only=True, tag="frame"):
    """The court at one instant, for drawing."""

    players: tuple[tuple[str, str, float, float], ...]
    """Team, player, x and y of everyone on court."""
    ball: tuple[float, float] | None
    holder: str | None
