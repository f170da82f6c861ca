"""Gather evidence for each chain as glances come, and decide when to call one.

Evidence is how much better a chain's phases explain the latest glances than ordinary play does,
along the best alignment of the two. An alignment may start in mid-chain, and ends when it has
nothing left. Training and the analyzer run the same two steps.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy.typing import NDArray

from backcourt_models.arrays import Floats, kernel, step
from backcourt_models.glance import NUMBERS
from backcourt_models.openings import GATE_PHASES, LAST_PHASE, PHASES, Chains, Curves, Manner

WORST_TICK = 8.0
"""The most evidence that one glance takes away, so that a fault of the tracking ends no call."""
OFF_TEMPO = 1.0
"""The evidence that it costs to stay in a phase, or to skip one."""
GATE = 6.0
"""An alignment starts only where the ball's squared standard scores add up to less."""
KEEP = 0.6
"""A call is in doubt once its evidence is under this share of the most that it has had."""
OVERRULE = 0.1
"""The share of the threshold by which another chain must lead to replace a call."""
PATIENCE = 18
"""Ticks of doubt that end a call: 4.5 s, which it takes to be sure of a basket."""
IN_HAND = 6
"""A tick counts this often while the attack holds the ball, for then no shot is under way."""

NO_CALL = -1
LEAD_IN = 2
"""Zeros before the first phase's evidence, so that every phase has two before it."""

CALL = np.dtype(
    [
        ("chain", "i8"),
        ("phase", "i8"),  # when it was made, and its evidence beyond any other tactic's
        ("lead", "f8"),
        ("peak", "f8"),  # the most evidence that it has had
        ("doubt", "i8"),
    ],
    align=True,
)

BEST, RIPE, RIPE_PHASE, ALIVE, OPEN = range(5)
"""The rows of the standings: a chain's evidence at any phase, that at a phase in which it may be
called, less the toll, which phase that is, and as bits, the phases with evidence and those where
it may start."""

_sweep = kernel(_nrt=False, fastmath={"reassoc", "contract", "nsz", "nnan"})


def blank_evidence(chains: Chains) -> tuple[Floats, Floats]:
    """The evidence by chain and phase, and the standings, before anything was seen."""
    count = chains.gates.shape[-1]
    return np.zeros((count, LEAD_IN + PHASES), np.float32), np.zeros((5, count), np.float32)


def blank_calls(count: int) -> NDArray[Any]:
    """CALLs that have not been made."""
    return np.array([(NO_CALL, 0, 0, 0, 0)] * count, CALL)


@_sweep
def whiten(glance: Floats, whitening: Floats, whitened: Floats) -> None:
    """Multiply a glance by `Chains.whitening`."""
    for number in range(len(glance)):
        total = np.float32(0)
        for other in range(NUMBERS):  # unrolled, which leaves the outer loop to be vectorised
            total += glance[other] * whitening[other, number]
        whitened[number] = total


@_sweep
def _likelihood(glance: Floats, curves: Curves, curve: int) -> np.float32:
    total = np.float32(0)
    for number in range(len(glance)):  # LLVM would unroll a constant count into scalar code
        gap = glance[number] - curves.shapes[curve, 0, number]
        total += gap * gap * curves.shapes[curve, 1, number]
    return np.float32(curves.peaks[curve] - total)


@_sweep
def weigh(glance: Floats, seen: bool, chains: Chains, evidence: Floats, standings: Floats) -> None:
    """Move every alignment on by a whitened glance. Unless an attack was `seen`, all lose most."""
    _, memory, first_phase, toll, credit = chains.manner
    ordinary = np.float32(-1e30)
    for curve in range(len(chains.ordinary.peaks) if seen else 0):
        ordinary = max(ordinary, _likelihood(glance, chains.ordinary, curve))
    ordinary -= credit
    _open_gates(glance, chains.gates[: len(chains.gates) * seen], standings[OPEN])
    for chain in range(len(evidence)):
        alive = int(standings[ALIVE, chain])
        due = (alive | alive << 1 | alive << 2 | int(standings[OPEN, chain])) & (1 << PHASES) - 1
        if not due:
            continue
        own, alive, best, ripe = evidence[chain], 0, 0.0, 0.0
        while due:  # latest first, so that each phase reads what the earlier ones had a tick ago
            phase = 63 - leading_zeros(due)
            due ^= 1 << phase
            total = memory * max(own[phase + 1], max(own[phase + 2], own[phase]) - OFF_TEMPO)
            gain = _likelihood(glance, chains.phases, chain * PHASES + phase) - ordinary
            own[phase + 2] = total = max(total + max(gain if seen else -1e30, -WORST_TICK), 0.0)
            alive |= (total > 0) << phase
            best = max(best, total)
            net = total - toll * (phase - first_phase)
            if net > ripe and first_phase <= phase <= LAST_PHASE:
                ripe, standings[RIPE_PHASE, chain] = net, phase
        standings[ALIVE, chain], standings[BEST, chain], standings[RIPE, chain] = alive, best, ripe


@_sweep
def _open_gates(glance: Floats, gates: Floats, opened: Floats) -> None:
    """For each chain, set the bits of the phases that have the ball about where it is."""
    for chain in range(len(opened)):
        opened[chain] = 0
    x, y, run_x, run_y = glance[0], glance[1], glance[2], glance[3]
    for gate in range(len(gates)):
        means, costs, bit = gates[gate, 0], gates[gate, 1], np.float32(1 << gate * GATE_PHASES)
        for chain in range(len(opened)):
            a, b = x - means[0, chain], y - means[1, chain]
            c, d = run_x - means[2, chain], run_y - means[3, chain]
            squares = a * a * costs[0, chain] + b * b * costs[1, chain]
            squares += c * c * costs[2, chain] + d * d * costs[3, chain]
            opened[chain] += bit if squares < np.float32(GATE) else np.float32(0)


@step
def decide(standings: Floats, manner: Manner, in_hand: bool, call: Any) -> None:
    """Keep, drop or replace a CALL. `in_hand` says whether an attacker holds the ball."""
    needed = manner.threshold
    if call.chain != NO_CALL:
        own = standings[BEST, call.chain]
        call.peak = max(call.peak, own)
        call.doubt = 0 if own >= KEEP * call.peak else call.doubt + (IN_HAND if in_hand else 1)
        if call.doubt >= PATIENCE:
            call.chain = NO_CALL
        else:
            needed = max(needed, own + OVERRULE * needed) if in_hand else math.inf
    best = NO_CALL
    for chain in range(standings.shape[1]):
        if standings[RIPE, chain] > needed:
            best, needed = chain, standings[RIPE, chain]
    if best == NO_CALL:
        return
    rival = 0.0
    for chain in range(standings.shape[1]):
        if chain // 2 != best // 2:
            rival = max(rival, standings[BEST, chain])
    call.chain, call.phase, call.doubt = best, standings[RIPE_PHASE, best], 0
    call.lead, call.peak = standings[BEST, best] - rival, needed
