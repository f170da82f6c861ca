"""Plays as chains of touches, and the named ones. All are written to finish on the left."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from backcourt_offline.simulator.court import mirror
from backcourt_offline.simulator.stage import Style

OPPOSITE_ROLE = {"LW": "RW", "LB": "RB", "RB": "LB", "RW": "LW"}
PASS_MS = 12.0
"""The mean speed of a pass, in m/s."""


class Run(NamedTuple):
    """A run without the ball."""

    role: str
    spot: complex
    seconds: float


class Touch(NamedTuple):
    """A player catches the ball at one spot, and lets it go at another."""

    role: str
    catch: complex
    release: complex
    seconds: float
    style: Style = "pass"
    """How the ball reaches him."""
    runs: tuple[Run, ...] = ()
    """What others start to do as he catches."""


@dataclass(frozen=True)
class Play:
    """An opening, written as far as the shot that it aims at. Free play has no name."""

    name: str | None
    touches: tuple[Touch, ...]
    option: tuple[Touch, ...] = ()
    """A second ending, which takes the place of the last touch and needs no other players."""

    @property
    def chain(self) -> tuple[str, ...]:
        return tuple(touch.role for touch in self.touches)

    @property
    def roles(self) -> frozenset[str]:
        """Who carries the play, with the ball or without it."""
        return frozenset((*self.chain, *(run.role for touch in self.touches for run in touch.runs)))

    @property
    def seconds(self) -> float:
        """About how long the play takes from the first catch to the last release."""
        metres = sum(abs(b.catch - a.release) for a, b in pairwise(self.touches))
        return metres / PASS_MS + sum(touch.seconds for touch in self.touches)

    def with_option(self) -> Play:
        """The play with its second ending, if it has one."""
        return Play(self.name, (*self.touches[:-1], *self.option)) if self.option else self

    def mirrored(self) -> Play:
        touches, option = tuple(map(_mirrored, self.touches)), tuple(map(_mirrored, self.option))
        return Play(self.name, touches, option)


def _mirrored(touch: Touch) -> Touch:
    return touch._replace(
        role=OPPOSITE_ROLE.get(touch.role, touch.role),
        catch=mirror(touch.catch),
        release=mirror(touch.release),
        runs=tuple(
            Run(OPPOSITE_ROLE.get(role, role), mirror(spot), seconds)
            for role, spot, seconds in touch.runs
        ),
    )


def _play(name: str, *touches: Touch, option: tuple[Touch, ...] = ()) -> Play:
    return Play(name, touches, option)


NAMED_PLAYS = (
    _play(
        "Crossing",
        Touch("CB", 13j, -0.5 + 12.3j, 0.9),
        Touch("LB", -6 + 12.5j, -6 + 11j, 1.1, runs=(Run("PV", -2 + 6.4j, 1.5),)),
        Touch("CB", 0.5 + 13j, 4 + 9.8j, 1.6, runs=(Run("RB", 6.5 + 12.5j, 0.8),)),
        Touch("RB", 3.4 + 11.6j, -1.2 + 9j, 1.3, "hand-off", (Run("CB", 6.5 + 10.5j, 1.2),)),
        option=(Touch("PV", 1.2 + 6.5j, 1 + 5.2j, 0.8, "bounce", (Run("RB", 2 + 11.5j, 1.0),)),),
    ),
    _play(
        "Double crossing",
        Touch("LB", -6 + 12.5j, -5.5 + 11.5j, 0.9),
        Touch("CB", 13j, 4 + 10j, 1.5, runs=(Run("PV", -3 + 6.3j, 2),)),
        Touch("RB", 3.6 + 11.8j, -2 + 9.8j, 1.5, "hand-off", (Run("CB", 7 + 11j, 1.2),)),
        Touch("LB", -2 + 11.8j, -0.8 + 8.6j, 1.0, "hand-off", (Run("RB", -5.5 + 9.5j, 1.1),)),
    ),
    _play(
        "Empty crossing",
        Touch("LB", -6 + 12j, -5.6 + 11.2j, 0.9),
        Touch("CB", 13j, 0.6 + 12j, 1.0),
        Touch(
            "RB",
            6 + 12.5j,
            4.8 + 10j,
            1.9,
            runs=(Run("CB", -6 + 10j, 1.9), Run("LB", -3.5 + 14j, 1.1), Run("PV", 2 + 6.4j, 1.5)),
        ),
        Touch("LB", -0.8 + 12.2j, -1 + 8.8j, 1.0),
        option=(
            Touch("LB", -0.8 + 12.2j, -0.6 + 9.6j, 0.9),
            Touch("PV", 2 + 6.4j, 1.6 + 5.2j, 0.7, "bounce"),
        ),
    ),
    _play(
        "Centre-pivot crossing",
        Touch("RB", 6 + 12.5j, 5.6 + 11.3j, 1.0),
        Touch("CB", 0.5 + 13.5j, 1.8 + 10.6j, 1.5, runs=(Run("PV", 3 + 9.4j, 1.2),)),
        Touch("PV", 1.8 + 11.9j, -2 + 11j, 1.3, "hand-off", (Run("CB", 4 + 9j, 1.2),)),
        Touch("LB", -3 + 12.4j, -0.8 + 9j, 1.2, "hand-off", (Run("PV", -3.5 + 6.5j, 1.3),)),
    ),
    _play(
        "Wing transition",
        Touch("RW", 9 + 3j, 8.6 + 4.8j, 0.8),
        Touch("RB", 6.5 + 12j, 5.5 + 11j, 1.0, runs=(Run("RW", 4.5 + 6.3j, 1.3),)),
        Touch("CB", 0.5 + 13j, 11.5j, 0.9, runs=(Run("RW", 6.6j, 1.3), Run("PV", -5 + 5.4j, 2))),
        Touch("LB", -6 + 12j, -4.6 + 9.2j, 1.0),
        Touch("RW", -2.2 + 6.4j, -1.8 + 5.2j, 0.7, "bounce"),
        option=(Touch("PV", -5 + 5.4j, -4.2 + 4.4j, 0.7, "bounce"),),
    ),
    _play(
        "Pivot screen",
        Touch("LB", -6 + 12j, -5.8 + 11.2j, 0.8),
        Touch(
            "RB", 5.5 + 13j, 5 + 11j, 1.1, runs=(Run("PV", -2.6 + 7j, 2), Run("LB", -7 + 13j, 1))
        ),
        Touch("CB", 1 + 13j, -0.8 + 10.2j, 1.2),
        Touch("LB", -5.6 + 11j, -3.8 + 5.8j, 1.4),
        option=(
            Touch("LB", -5.6 + 11j, -5 + 8.6j, 0.8),
            Touch("PV", -1.4 + 6.5j, -1.2 + 5.2j, 0.7, "bounce"),
        ),
    ),
    _play(
        "Parallel thrust",
        Touch("RW", 9.2 + 3.5j, 8.2 + 3j, 0.7),
        Touch("RB", 6.5 + 11.5j, 4.2 + 8.6j, 0.9),
        Touch("CB", 0.8 + 11.8j, -1.6 + 8.6j, 0.9),
        Touch("LB", -5.6 + 10.6j, -6.4 + 7j, 0.9),
        Touch("LW", -9.2 + 1.6j, -6.2 + 2.2j, 0.9),
    ),
    _play(
        "Kempa",
        Touch("LB", -6 + 12.5j, -5.2 + 10.8j, 1.1),
        Touch("CB", -0.5 + 13j, 1 + 11j, 1.2, runs=(Run("PV", 3 + 6.2j, 1.5),)),
        Touch("RB", 6.5 + 12j, 4.4 + 8.4j, 1.5, runs=(Run("LW", -8.4 + 3.2j, 1.0),)),
        Touch("LW", -4.6 + 3.4j, -3.6 + 3.2j, 0.3, "lob"),
    ),
    _play(
        "Seven against six",
        Touch("CB", 12.5j, 0.5 + 11.5j, 0.8, runs=(Run("PV", -3 + 6.3j, 1.5),)),
        Touch("RB", 6 + 12j, 5 + 9.5j, 1.1, runs=(Run("P2", 3 + 6.3j, 1.5),)),
        Touch("CB", 0.5 + 12j, -0.6 + 9.6j, 1.0),
        Touch("LB", -6 + 11.5j, -5.4 + 8.6j, 1.0),
        Touch("PV", -3 + 6.3j, -2.4 + 5.1j, 0.7, "bounce"),
        option=(Touch("P2", 2 + 6.4j, 1.6 + 5.2j, 0.7),),
    ),
)
