"""What a team does between its attacks: suspensions, time-outs, keepers and defences."""

from typing import Literal

from backcourt_models.messages.base import BaseMessage

Source = Literal["scout", "tracking"]


class Suspension(BaseMessage, frozen=True, kw_only=True, tag="suspension"):
    """A team is a player short for two minutes. `t_ms` is the start."""

    team: str
    player: str | None = None
    """Only a scout names him."""
    clock_ms: int | None
    """The match clock at the start, where it is known."""
    end_ms: int | None = None
    """None while it is being served."""
    source: Source
    disqualified: bool = False
    """Whether a scout has logged a red or blue card. Another player then comes back for him."""


class TimeOut(BaseMessage, frozen=True, kw_only=True, tag="timeout"):
    """A team's time-out. `t_ms` is when it was called."""

    team: str
    clock_ms: int | None
    end_ms: int | None = None
    """None while it lasts."""
    source: Source


class KeeperChange(BaseMessage, frozen=True, kw_only=True, tag="keeper"):
    """Who keeps a team's goal from `t_ms` until its next such message."""

    team: str
    keeper: str | None
    """None if the goal is empty, or if he is not known."""
    empty_goal: bool | None
    """None if the tracking has lost sight of the keeper."""
    source: Source


class DefenceChange(BaseMessage, frozen=True, kw_only=True, tag="defence"):
    """A team's formation from `t_ms` on. It is sent once two attacks in a row have met it."""

    team: str
    formation: str


TeamEvent = Suspension | TimeOut | KeeperChange | DefenceChange
