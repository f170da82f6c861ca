"""Two tendencies that can be planted in every club, in order to measure the findings."""

from collections.abc import Mapping
from random import Random

from backcourt_offline.simulator.plays import Play

AFTER_TIME_OUT = 3.0
"""How many times as often a club opens with its second play straight after its time-out."""
STOPPING_DEFENCE = "5:1"
GOALS_STOPPED = 0.65
"""The share of its first play's goals that it loses against that defence. This takes the play from
46 to 16 goals in a hundred chances."""


def first_and_second(plays: Mapping[Play, float]) -> list[Play]:
    """The two plays for six court players that a club runs most."""
    return sorted((play for play in plays if "P2" not in play.roles), key=lambda p: -plays[p])[:2]


def is_called(rng: Random, usual_share: float) -> bool:
    """Whether a time-out settles on the play. If not, it may still be chosen as it always is."""
    return rng.random() < (AFTER_TIME_OUT - 1) * usual_share / (1 - usual_share)


def is_stopped(
    rng: Random, plays: Mapping[Play, float], play: str | None, formation: str | None
) -> bool:
    """Whether the keeper saves a shot that would otherwise have been a goal."""
    is_first = any(play == first.name for first in first_and_second(plays)[:1])
    return is_first and formation == STOPPING_DEFENCE and rng.random() < GOALS_STOPPED
