"""Fits the rules' thresholds to marked moments, and says how well model and markers agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_offline.assessment.duels.duel import STEP_S
from backcourt_offline.assessment.duels.moments import RuleTruths, Thresholds

PARTICLES = 30
ROUNDS = 40
INERTIA, PULL = 0.73, 1.5
"""The usual constriction values, under which a swarm settles without a speed limit."""
LOWEST, HIGHEST = 0.05, 0.95
"""Thresholds beyond these would fire on anything, or on nothing."""
DRIFT_PENALTY = 0.5
"""The penalty, in s², for each squared unit that a threshold is from its default.

Nobody marks t1, so without the penalty its threshold would drift.
"""
FOLDS = 4
FEWEST_MARKED = 8
"""Fewer duels leave nothing to check a fit on."""
MOST_MARKED = 400
"""Three thresholds gain nothing from more duels, so an even sample of this many is used."""
MODEL = "Model"


class Mark(NamedTuple):
    """One marker's t2 and t3 in one duel, in seconds from its start. NaN is "not marked"."""

    duel: int
    marker: str
    t2_s: float
    t3_s: float


@dataclass(frozen=True)
class Disagreement:
    """Absolute differences in seconds, one for each duel in which both gave the moment."""

    between: tuple[str, str]
    t2_s: tuple[float, ...]
    t3_s: tuple[float, ...]

    @property
    def medians(self) -> tuple[float | None, ...]:
        """The median differences in t2 and in t3."""
        return tuple(float(np.median(gaps)) if gaps else None for gaps in (self.t2_s, self.t3_s))


def swarm(cost: Callable[[Doubles], Doubles], start: Doubles) -> Doubles:
    """Minimise `cost`, which takes a row for each particle. The result is no worse than `start`."""
    rng = np.random.default_rng(0)
    places = rng.uniform(LOWEST, HIGHEST, (PARTICLES, len(start)))
    places[0] = start
    velocity = np.zeros_like(places)
    best, lowest = places.copy(), cost(places)
    for _ in range(ROUNDS):
        own, social = PULL * rng.random((2, *places.shape))
        leader = best[lowest.argmin()]
        velocity = INERTIA * velocity + own * (best - places) + social * (leader - places)
        places = (places + velocity).clip(LOWEST, HIGHEST)
        costs = cost(places)
        better = costs < lowest
        best[better], lowest[better] = places[better], costs[better]
    found: Doubles = best[lowest.argmin()]
    return found


def fit_thresholds(
    rules: RuleTruths, marks: Sequence[Mark]
) -> tuple[Thresholds, tuple[Disagreement, ...]]:
    """Fit to the marks by mean squared error. Raises InputError if there are too few.

    The model's disagreement is cross-validated: no duel is judged by thresholds that saw its marks.
    """
    duels = sorted({mark.duel for mark in marks})
    if len(duels) < FEWEST_MARKED:
        raise InputError(f"{len(duels)} duels are marked; fitting needs {FEWEST_MARKED} or more")
    duels = duels[:: -(-len(duels) // MOST_MARKED)]
    markers = sorted({mark.marker for mark in marks})
    marked = np.full((len(markers), len(duels), 2), np.nan)
    row = {duel: index for index, duel in enumerate(duels)}
    for mark in marks:
        if mark.duel in row:
            marked[markers.index(mark.marker), row[mark.duel]] = mark.t2_s, mark.t3_s
    own = RuleTruths([rules.truths[duel] for duel in duels])
    defaults = np.array(Thresholds())

    def seconds(thresholds: Doubles) -> Doubles:
        return own.moments(thresholds)[..., 1:].astype(np.float64) * STEP_S

    def fitted(known: Doubles) -> Doubles:
        def cost(trials: Doubles) -> Doubles:
            squares = np.nansum((seconds(trials)[:, None] - known) ** 2, axis=(1, 2, 3))
            return np.asarray(squares + DRIFT_PENALTY * ((trials - defaults) ** 2).sum(axis=1))

        return swarm(cost, defaults)

    held_out = np.empty(marked.shape[1:])
    for fold in range(FOLDS):
        known = marked.copy()
        known[:, fold::FOLDS] = np.nan
        held_out[fold::FOLDS] = seconds(fitted(known)[None])[0, fold::FOLDS]
    opinions = [(MODEL, held_out), *zip(markers, marked, strict=True)]
    disagreements = tuple(
        Disagreement((one, other), *map(_known, np.abs(first - second).T))
        for (one, first), (other, second) in combinations(opinions, 2)
    )
    return Thresholds(*fitted(marked).round(3).tolist()), disagreements


def _known(gaps: Doubles) -> tuple[float, ...]:
    return tuple(gaps[~np.isnan(gaps)].round(3).tolist())
