"""The second layer: fuzzy rules that cut a duel into approach, confrontation and duel."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Ints, kernel
from backcourt_models.errors import InputError
from backcourt_offline.duels.discrepancy import blend, steps
from backcourt_offline.duels.duel import STEP_S, Duel, Kinematics

TOLERANCE = 0.4
"""m/s. An interval of an acceleration is refined while its mean hides a larger change of speed."""
RAMP = 15
"""Steps over which one interval's membership gives way to the next one's: 0.3 s."""
STARTING = 2.5
"""m/s². A start this brisk is fully "accelerating"..."""
RUNNING = 3.0
"""...and at this many m/s an attacker is under way, even if his start was not recorded."""
GENTLEST = 2.0
"""m/s². Braking and breaking are judged against the duel's hardest, but never against less."""
LATEST_BRAKE = 15
"""Steps before the meeting. After that the defender turns to follow, which is not his placing."""
SHORTEST_CONFRONTATION = 5
"""Steps from t2 to the earliest t3."""


class Thresholds(NamedTuple):
    """The truth at which each rule fires.

    A blurred step is at half its height at the true moment, whatever its height, so 0.5 needs no
    fitting.
    """

    start: float = 0.5
    brake: float = 0.5
    breakaway: float = 0.5

    @classmethod
    def parse(cls, text: str) -> "Thresholds":
        """Read three numbers with commas between them, or raise InputError."""
        with suppress(ValueError):
            values = [float(part) for part in text.split(",")]
            if len(values) == len(cls._fields) and all(0 < value <= 1 for value in values):
                return cls(*values)
        raise InputError(f"thresholds are three numbers above 0 and up to 1, not {text!r}")


class Statements:
    """How true the three statements are at each step, for a number of duels."""

    def __init__(self, truths: Sequence[Doubles]) -> None:
        self.truths = truths
        self._joined = np.concatenate(truths, axis=1)
        self._bounds = np.cumsum([0, *(truth.shape[1] for truth in truths)])

    def moments(self, thresholds: Doubles) -> Ints:
        """Return t1, t2 and t3 as steps: (sets, duels, 3) for thresholds of shape (sets, 3)."""
        return _fire(self._joined, self._bounds, thresholds)


def truth(duel: Duel, attacker: Kinematics, defender: Kinematics) -> Doubles:
    """Return the truth of "he sets off", "the defender brakes" and "he breaks sideways".

    The three rows run up to the meeting.
    """
    stop = max(duel.meeting, LATEST_BRAKE) + 1
    forward, retreat, lateral = (
        steps(signal[:stop], TOLERANCE / STEP_S)
        for signal in (attacker.acceleration, defender.retreat, attacker.lateral)
    )
    # Łukasiewicz's "or" is a capped sum.
    sets_off = (np.maximum(forward, 0) / STARTING + attacker.speed[:stop] / RUNNING).clip(max=1)
    retreat[stop - LATEST_BRAKE :] = 0
    # A feint goes the other way, so only the side of his net turn counts.
    lateral *= 1 if lateral.sum() >= 0 else -1
    brakes, breaks = (
        (levels / max(levels.max(), GENTLEST)).clip(0, 1) for levels in (retreat, lateral)
    )
    return blend(np.stack([sets_off, brakes, breaks]), RAMP)


@kernel()
def _fire(truths: Doubles, bounds: Ints, thresholds: Doubles) -> Ints:
    """Fire the rules in turn. One that never reaches its threshold fires where it comes closest."""
    moments = np.empty((len(thresholds), len(bounds) - 1, 3), np.int64)
    for trial in range(len(thresholds)):
        for duel in range(len(bounds) - 1):
            at = bounds[duel]
            for rule in range(3):
                # Each rule leaves room for those after it.
                stop = bounds[duel + 1] - (2 - rule) * SHORTEST_CONFRONTATION
                best = at
                for step in range(at, stop):
                    if truths[rule, step] > truths[rule, best]:
                        best = step
                    if truths[rule, step] >= thresholds[trial, rule]:
                        break
                moments[trial, duel, rule] = best - bounds[duel]
                at = best + SHORTEST_CONFRONTATION
    return moments
