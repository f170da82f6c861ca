"""What a model knows of how its tactics unfold. docs/forecasts.md has the method.

A tactic on one flank is a *chain* of phases, one a tick, each a bell curve over glances. Chain
2k is tactic k finishing on the attackers' left, and chain 2k + 1 is its mirror image.
"""

import math
import zlib
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from backcourt_models.arrays import Floats
from backcourt_models.glance import NUMBERS, mirrored
from backcourt_models.move import FRAME_MS, MOVE_FRAMES

TICK_FRAMES = 5
"""Four glances a second: a pass lasts one or two."""
TICK_MS = TICK_FRAMES * FRAME_MS
PHASES = MOVE_FRAMES // TICK_FRAMES
PHASE_FRAMES = MOVE_FRAMES - 1 - TICK_FRAMES * np.arange(PHASES)[::-1]
"""The frame of a move that each phase stands for. The last is the release."""
LAST_PHASE = PHASES - 3
"""A call in the last half second would come after the shot."""
GATE_PHASES = 2
"""An alignment may start at every second phase. The others are a tick away."""
BALL_NUMBERS = 4
"""A glance starts with the ball's place and velocity, which alone rule most phases out."""
MOST_SURE = 0.98
"""Of plays that are run to the end, one in fifty is missed or recognised as noise."""


class Manner(NamedTuple):
    """When a call is made."""

    threshold: float
    """The evidence that a call needs."""
    memory: float
    """The share of the evidence that lasts from one tick to the next."""
    first_phase: int
    """No call is made before this phase."""
    toll: float = 0.0
    """The further evidence that a call needs for each phase after that, being of less use."""
    credit: float = 0.0
    """The evidence that an alignment gains with every tick, merely by lasting."""


class Curves(NamedTuple):
    """Bell curves over glances, laid out for the kernels."""

    shapes: Floats
    """Shape (curves, 2, NUMBERS): the mean, and what each squared gap from it costs."""
    peaks: Floats
    """The log-likelihood at each mean."""


class Chains(NamedTuple):
    """All that the kernels need of a model."""

    phases: Curves
    """Chain by chain, and within each, phase by phase."""
    gates: Floats
    """Shape (gates, 2, BALL_NUMBERS, chains): the ball's part of the phases where one may start."""
    ordinary: Curves
    whitening: Floats
    """A glance times this matrix has numbers that vary independently within a phase. All curves
    are over those. It keeps the ball's numbers first, and mirror images as they are."""
    manner: Manner


def curves_of(moments: Floats, weights: Floats) -> Curves:
    """Lay out (..., 2, NUMBERS) means and variances, each followed by its mirror image."""
    means, variances = moments.reshape(-1, 2, NUMBERS).transpose(1, 0, 2)
    both = np.stack([means, variances, mirrored(means), mirrored(variances, signed=False)], axis=1)
    shapes = np.ascontiguousarray(both.reshape(-1, 2, NUMBERS), np.float32)
    peaks = -(weights * np.log(shapes[:, 1])).sum(axis=1) / 2
    shapes[:, 1] = weights / (2 * shapes[:, 1])
    return Curves(shapes, peaks.astype(np.float32))


def chains_of(
    phases: Floats, ordinary: Floats, whitening: Floats, weights: Floats, manner: Manner
) -> Chains:
    """Lay out the moments of the phases, (PHASES, tactics, 2, NUMBERS), and of ordinary play."""
    shapes, peaks = curves_of(phases, weights)
    order = np.arange(len(peaks)).reshape(PHASES, 2 * phases.shape[1])
    gates = shapes[order[:LAST_PHASE:GATE_PHASES], :, :BALL_NUMBERS].transpose(0, 2, 3, 1).copy()
    gates[:, 1] *= 2 / weights[:BALL_NUMBERS, None]
    by_chain = order.T.ravel()
    return Chains(
        Curves(shapes[by_chain], peaks[by_chain]),
        gates,
        curves_of(ordinary, weights),
        np.array(whitening, np.float32, order="C").reshape(NUMBERS, NUMBERS),
        manner,
    )


_NOTHING = np.zeros((PHASES, 0, 2, NUMBERS), np.float32)
_AS_IT_IS = np.eye(NUMBERS, dtype=np.float32)
NO_CHAINS = chains_of(_NOTHING, _NOTHING, _AS_IT_IS, _AS_IT_IS.diagonal(), Manner(1.0, 0.0, 0))
"""Without openings the kernels get the same types, so that a model's arrival compiles nothing."""


class Script(Struct, frozen=True):
    """How a tactic is expected to go on, finishing on the left. Metres, as in a move."""

    tracks: bytes
    """Its representative's ball, shooter and other attackers at each phase, as float32."""
    place: tuple[float, float]
    """The median place of its shots."""

    @property
    def places(self) -> Floats:
        """Shape (tracks, PHASES, 2)."""
        return np.frombuffer(self.tracks, "<f4").reshape(-1, PHASES, 2)


class Openings(Struct, frozen=True, dict=True):
    """The phases of each tactic of the offence. Arrays are little-endian float32."""

    phases: bytes
    """Means and variances, as (PHASES, tactics, 2, NUMBERS)."""
    ordinary: bytes
    """The same for play in general, as (curves, 2, NUMBERS)."""
    whitening: bytes
    """See `Chains.whitening`."""
    weights: tuple[float, ...]
    """How much each number of a glance counts."""
    manner: Manner
    odds: tuple[float, ...]
    """For each tactic, the log-odds that a call without any lead comes true."""
    lead_odds: float
    """What a lead of one threshold adds to them."""
    scripts: tuple[Script, ...]

    def __post_init__(self) -> None:
        curve, track = 2 * NUMBERS * 4, PHASES * 2 * 4
        if (
            len(self.phases) != PHASES * len(self.scripts) * curve
            or len(self.ordinary) % curve
            or (len(self.whitening), len(self.weights)) != (NUMBERS * NUMBERS * 4, NUMBERS)
            or len(self.odds) != len(self.scripts)
            or not (self.manner.threshold > 0 and 0 <= self.manner.first_phase < PHASES)
            or any(len(s.tracks) % track or len(s.tracks) < 2 * track for s in self.scripts)
        ):
            raise ValueError("the parts of the openings do not match")

    @cached_property
    def chains(self) -> Chains:
        phases = np.frombuffer(self.phases, "<f4").reshape(PHASES, -1, 2, NUMBERS)
        ordinary, whitening = (np.frombuffer(b, "<f4") for b in (self.ordinary, self.whitening))
        weights = np.array(self.weights, np.float32)
        return chains_of(phases, ordinary, whitening, weights, self.manner)

    @cached_property
    def checksum(self) -> int:
        """The same for two models that differ only in their names."""
        return zlib.crc32(self.phases)

    def confidence(self, label: int, lead: float) -> float:
        """The chance that a call comes true, by its evidence beyond that for any other tactic."""
        odds = self.odds[label] + self.lead_odds * lead / self.manner.threshold
        return round(min((1 + math.tanh(odds / 2)) / 2, MOST_SURE), 3)
