"""The exact record of a game, from which both the truth and the scout's timeline are made."""

from dataclasses import dataclass, field
from typing import NamedTuple

from backcourt_models.records import Outcome
from backcourt_offline.truth import TruePeriod, TruePlay, TruePossession, TrueShot


class Incident(NamedTuple):
    """Something that a scout logs, under Sportradar's name for it."""

    id: int
    t_ms: int
    type: str
    clock_s: int
    period: int
    team: str | None = None
    player: str | None = None
    outcome: Outcome | None = None
    seven_metre: bool = False


@dataclass
class Log:
    """Times are milliseconds on the positions' clock, which reads `epoch_ms` at first."""

    epoch_ms: int
    periods: list[TruePeriod] = field(default_factory=list)
    shots: list[TrueShot] = field(default_factory=list)
    possessions: list[TruePossession] = field(default_factory=list)
    plays: list[TruePlay] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)

    def ms(self, seconds: float) -> int:
        """Turn the stage's time into the positions'."""
        return self.epoch_ms + round(1000 * seconds)
