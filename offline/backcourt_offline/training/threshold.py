"""When to call, and how sure a call is, learned from attacks that were left out of the fit."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from backcourt_models.arrays import Doubles, Flags, Floats, Ints, kernel
from backcourt_models.calling import NO_CALL, blank_calls, blank_evidence, decide, weigh
from backcourt_models.openings import TICK_MS, Chains, Manner
from backcourt_models.silhouette import NOISE

THRESHOLDS = np.geomspace(1, 200, 56)
"""Each is a tenth above the last."""
NEARLY_BEST = 0.01
"""Thresholds within this share of the tactics' moves of the best one count as equally good."""
UNSEEN = 1.5
"""Wrong calls in a match for each in the trials. Build-ups lack a fifth of the attacking time, and
the trials have helped to find the tactics and to fit ordinary play."""
ODDS_DOUBT = 2.0
"""The standard deviation of the common log-odds and of the lead's, before any call is seen."""
TACTIC_DOUBT = 0.5
"""The same for what one tactic's log-odds differ by. A handful of calls hardly moves them."""


class Trial(NamedTuple):
    """An attack, and chains that were fitted without it."""

    glances: Floats
    """Whitened, from the start of its build-up to the release."""
    label: int
    """The tactic that it is recognised as."""
    chains: Chains


class Calibration(NamedTuple):
    """See `Openings`."""

    threshold: float
    odds: tuple[float, ...]
    lead_odds: float


def calibrate(trials: Iterable[Trial], tactics: int, lead_ms: int, nuisance: float) -> Calibration:
    """Choose the threshold at which calls are worth most, and fit the odds of those calls.

    A right call that stands `lead_ms` before the release is worth 1. One that does not come true
    costs `nuisance`.
    """
    worth, known, calls = np.zeros(len(THRESHOLDS)), 0, []
    for glances, label, chains in trials:
        room = *blank_evidence(chains), blank_calls(len(THRESHOLDS))
        called, leads = _rehearse(glances, chains, *room)
        made = (called != NO_CALL) & (np.diff(called, prepend=NO_CALL) != 0)
        right = (called != NO_CALL) & (called // 2 == label)
        # The call that comes true is the last one, if it still stands at the release.
        true = made & np.logical_and.accumulate(called[:, ::-1] == called[:, -1:], axis=1)[:, ::-1]
        true &= right
        worth += right[:, -2 - lead_ms // TICK_MS]  # live, a glance is about a tick old
        worth -= nuisance * (made & ~true).sum(axis=1)
        known += label != NOISE
        calls.append((made.nonzero()[0], called[made] // 2, leads[made], true[made]))
    good = np.flatnonzero(worth >= worth.max() - NEARLY_BEST * known)
    best = good[len(good) // 2]
    levels, labels, leads, true = map(np.concatenate, zip(*calls, strict=True))
    threshold, own = float(THRESHOLDS[best]), levels == best
    *odds, lead_odds = _odds(labels[own], leads[own] / threshold, true[own], tactics).tolist()
    return Calibration(round(threshold, 3), tuple(odds), lead_odds)


@kernel()
def _rehearse(
    glances: Floats, chains: Chains, evidence: Floats, standings: Floats, calls: Any
) -> tuple[Ints, Doubles]:
    """Shape (thresholds, ticks): the chain that is called after each tick, and its lead."""
    called = np.empty((len(calls), len(glances)), np.int64)
    leads = np.empty((len(calls), len(glances)))
    _, memory, first_phase, toll, credit = chains.manner
    for tick, glance in enumerate(glances):
        weigh(glance, True, chains, evidence, standings)
        for level, call in enumerate(calls):
            manner = Manner(THRESHOLDS[level], memory, first_phase, toll, credit)
            decide(standings, manner, True, call)
            called[level, tick], leads[level, tick] = call.chain, call.lead
    return called, leads


def _odds(labels: Ints, leads: Doubles, true: Flags, tactics: int) -> Doubles:
    """A logistic regression of coming true: each tactic's constant, then the factor on the lead."""
    table = np.column_stack([np.eye(tactics)[labels], np.ones(len(leads)), leads])
    doubt = np.array([*[TACTIC_DOUBT] * tactics, ODDS_DOUBT, ODDS_DOUBT])
    counts = np.where(true, 1, UNSEEN)

    def cost(terms: Doubles) -> tuple[float, Doubles]:
        odds = table @ terms
        fit = counts @ log_expit(np.where(true, odds, -odds))
        slope = terms / doubt**2 - table.T @ (counts * (true - expit(odds)))
        return float(((terms / doubt) ** 2).sum() / 2 - fit), slope

    bounds = [*[(None, None)] * (tactics + 1), (0, None)]
    terms = minimize(cost, np.zeros(len(doubt)), jac=True, bounds=bounds).x
    return np.append(terms[:tactics] + terms[tactics], terms[-1]).round(2)
