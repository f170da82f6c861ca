"""Fuzzy rules that cut a duel into approach, confrontation and duel."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles, Ints, kernel
from backcourt_models.errors import InputError
from backcourt_offline.assessment.duels.discrepancy import blend, steps
from backcourt_offline.assessment.duels.duel import STEP_S, Duel, Kinematics

TOLERANCE = 0.15 / STEP_S
"""An interval of an acceleration is refined while its mean hides a change of over 0.15 m/s."""
RAMP = 15
"""Steps over which one interval's membership gives way to the next one's: 0.3 s."""
STARTING = 2.5
"""In m/s². An attacker who starts this briskly is fully accelerating."""
RUNNING = 3.0
"""In m/s. An attacker this fast is under way, even if his start was not recorded."""
GENTLEST = 2.0
"""m/s². Braking and breaking are judged against the duel's hardest, but never against less."""
LATEST_BRAKE = 15
"""Braking counts until this many steps before the meeting. Later, the defender turns to follow."""
EARLIEST_BREAK = 75
"""A break counts from this many steps before the meeting. An earlier turn is part of the run-up."""
USUAL_CONFRONTATION, PRESUMED = 25, 0.3
"""A defender who is already set never brakes, so he is presumed to.

The presumed braking comes this many steps before the break, with a truth so low that any real
braking outweighs it.
"""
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
    def parse(cls, text: str) -> Thresholds:
        """Read three numbers with commas between them, or raise InputError."""
        with suppress(ValueError):
            values = [float(part) for part in text.split(",")]
            if len(values) == len(cls._fields) and all(0 < value <= 1 for value in values):
                return cls(*values)
        raise InputError(f"thresholds are three numbers above 0 and up to 1, not {text!r}")


class RuleTruths:
    """How true each of the three fuzzy rules is at each step, for a number of duels."""

    def __init__(self, truths: Sequence[Doubles]) -> None:
        self.truths = truths
        self._joined = np.concatenate(truths, axis=1)
        self._bounds = np.cumsum([0, *(truth.shape[1] for truth in truths)])

    def moments(self, thresholds: Doubles) -> Ints:
        """Return t1, t2 and t3 as steps: (sets, duels, 3) for thresholds of shape (sets, 3)."""
        return _fire(self._joined, self._bounds, thresholds)


def signals(duel: Duel, attacker: Kinematics, defender: Kinematics) -> Doubles:
    """Return a row for each rule, up to the meeting: accelerations forward, back and sideways."""
    stop = max(duel.meeting, LATEST_BRAKE) + 1
    rows = np.stack([attacker.acceleration, defender.retreat, attacker.lateral])[:, :stop]
    # A feint goes the other way, so the side of his net turn is the positive one.
    rows[2] *= np.copysign(1, rows[2, -EARLIEST_BREAK:].sum())
    return rows


def truth(duel: Duel, attacker: Kinematics, defender: Kinematics) -> Doubles:
    """Return how true "he sets off", "the defender brakes" and "he breaks" are, a row each."""
    forward, retreat, lateral = (steps(row, TOLERANCE) for row in signals(duel, attacker, defender))
    lateral[:-EARLIEST_BREAK] = 0
    breaks = _decisive(lateral)
    retreat[-LATEST_BRAKE:] = 0
    if breaks.any():  # giving ground after the break is following, not placing
        retreat[breaks.argmax() :] = 0
    brakes = _decisive(retreat)
    # Łukasiewicz's "or" is a capped sum.
    sets_off = forward.clip(min=0) / STARTING + attacker.speed[: len(forward)] / RUNNING
    presumed = max(int(np.argmax(breaks >= breaks.max() / 2)) - USUAL_CONFRONTATION, 0)
    sets_off[presumed:] = 1
    brakes[presumed : presumed + RAMP] = brakes[presumed : presumed + RAMP].clip(min=PRESUMED)
    return blend(np.stack([sets_off.clip(max=1), brakes, breaks]), RAMP)


def _decisive(levels: Doubles) -> Doubles:
    """The membership of accelerations in "hard and kept up", judged within their duel.

    Each effort counts by the speed that it changes, so a stumble or sensor noise fires no rule.
    """
    pushing = levels > 0
    effort = np.cumsum(np.diff(pushing, prepend=False))
    gain = np.bincount(effort, levels * pushing)
    weighted: Doubles = levels * gain[effort] / (gain.max() or 1)
    return (weighted / max(float(weighted.max()), GENTLEST)).clip(0, 1)


@kernel()
def _fire(truths: Doubles, bounds: Ints, thresholds: Doubles) -> Ints:
    """Fire the rules in turn. One that never reaches its threshold fires where it comes closest."""
    moments = np.empty((len(thresholds), len(bounds) - 1, 3), np.int64)
    for duel in range(len(bounds) - 1):
        own = truths[:, bounds[duel] : bounds[duel + 1]]
        for trial in range(len(thresholds)):
            at = 0
            for rule in range(3):
                best, truest, threshold = at, -1.0, thresholds[trial, rule]
                # The first two rules leave room for the third.
                for step in range(at, own.shape[1] - (rule < 2) * SHORTEST_CONFRONTATION):
                    if own[rule, step] > truest:
                        best, truest = step, own[rule, step]
                        if truest >= threshold:
                            break
                moments[trial, duel, rule] = best
                at = best + (rule == 1) * SHORTEST_CONFRONTATION
    return moments
