"""Find the plays that nobody taught: moves that many others resemble, grown into groups."""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags
from backcourt_models.messages import Side
from backcourt_models.tactics.catalogue import ChanceTest
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at, joined
from backcourt_models.tactics.fitting import Extent
from backcourt_models.tactics.parts import carriers
from backcourt_models.tactics.samples import velocities
from backcourt_offline.training.growth import Group, core_of, grow
from backcourt_offline.training.seeds import most_promising, probed_seeds, seed_at

EXTENTS: dict[Side, Extent] = {"offence": "fit", "defence": "keep"}
"""A play grows to its own length, and a defence tactic keeps that of a move."""
MOST_ROUNDS = 5
"""Rounds go on for as long as they find a group."""
MOST_FAILURES = 8
"""A round ends once this many seeds in a row have come to nothing."""
LONELY_SEED = 0.25
"""A seed that nothing resembles is given up quickly, and counts as this share of a failure."""

FEWEST_RUNS = 4
LEAST_LEAD = 5.0
"""A group's runs are usually at least this many spreads above ordinary play."""
NEAR_MISS = 0.6
"""The best stretches outside a group, as many as it has runs, may have this share of the runs'
lead over ordinary play. A habit fails here, because it shades into other play without a gap."""
LONE_NEAR_MISS = 0.27
"""The same for a group with one carrier, which is mostly a habit such as a wing's way back. It
counts only among attacks that are known to hold plays."""
FIRM_NEAR_MISS = 0.55
"""NEAR_MISS once the runs of all other plays are known, and no longer among the misses."""
STRONG_EVIDENCE, STRONG_NEAR_MISS = 60.0, 0.68
"""The runs of a habit have less evidence than this. A group with more may have closer misses,
and needs no LEAST_LEAD."""
LEAST_GAP = 8.0
"""The gap to those stretches, in spreads, times the square root of the number of runs. Among
hundreds of seeds, a few always find three or four stretches that resemble them by luck."""
ARRIVAL_TICKS = 4
"""A play with one carrier begins at least this long after the team is in position."""
MOVING_SPEED, MOVING_SHARE = 1.0, 0.5
"""One of a play's carriers is faster than this, in m/s, for at least this share of it. The way to
a free throw and the wait for the whistle are repeated as exactly as any play, but mostly stand."""
BRISK_SPEED = 2.2
"""In m/s. If nobody gets this fast, more than one carrier is moving at a usual step."""
RUNNER_STEPS = 5
"""A carrier who moves for fewer steps than this only goes to his place."""
HABIT_RUNS, HABIT_SHARE = 20, 0.6
"""A group that fails with so many runs and at most one carrier is a habit. Its instances are the
stretches that have this share of its runs' lead over ordinary play."""
LONE_WEIGHT = 0.65
"""So is a group with so many instances in which one player has this share of the weight."""
LEAST_NEW = 0.5
"""The share of a group's best stretches that must not be the runs of another."""


class Discovery(NamedTuple):
    groups: list[Group]
    tests: list[ChanceTest]
    habits: Flags
    """Marks the ticks of what is often repeated and is no play."""


def discover(corpus: Corpus, side: Side, known: Flags, *, others_known: bool) -> Discovery:
    """Find groups outside the ticks of the runs that are `known`."""
    found, taken = Discovery([], [], np.zeros(len(corpus), bool)), known.copy()
    for _ in range(MOST_ROUNDS):
        before = len(found.groups)
        _try_seeds(corpus, side, found, taken, others_known=others_known)
        if len(found.groups) == before:
            break
    return found


def _try_seeds(
    corpus: Corpus, side: Side, found: Discovery, taken: Flags, *, others_known: bool
) -> None:
    """One round, which adds to what is `found` and `taken`.

    Its groups may grow into the habits of earlier rounds, because a habit can be part of a play.
    """
    tried, habits = np.zeros((2, len(corpus)), bool)
    closed, failures = taken | found.habits, 0.0
    seeds = probed_seeds(corpus, side, closed, draw=len(found.groups))
    for start in most_promising(seeds, taken, tried):
        seed = seed_at(corpus, start, side)
        group = grow(corpus, seed, taken, habits, hits_at([], []), EXTENTS[side])
        if group is None or group.runs.size < FEWEST_RUNS:
            failures += LONELY_SEED if group is None else 1
        else:
            group = group._replace(runs=core_of(group, group.runs))
            group.runs.mark(tried)
            running = runners(group, corpus) if side == "offence" else 2
            may_be_tactic = running > 1 or (running and (found.groups or others_known))
            if may_be_tactic and _passes(group, running, taken, found.tests):
                found.groups.append(group)
                group.runs.mark(taken)
                failures = 0
            elif (instances := _as_habit(group, running)).size:
                # A habit that was not known yet is progress, and so no failure.
                failures += instances.outside(habits).size < HABIT_RUNS
                for ticks in (habits, found.habits, tried):
                    instances.mark(ticks)
            else:
                failures += 1
        if failures >= MOST_FAILURES:
            return


def _passes(group: Group, running: int, taken: Flags, tests: list[ChanceTest]) -> bool:
    """Whether a group with so many carriers is a new tactic. Its test is added to `tests`."""
    misses = group.hits.outside(taken).apart_from(group.runs)
    tests.append(stands_apart(group, misses, NEAR_MISS if running > 1 else LONE_NEAR_MISS))
    return tests[-1].passed and _is_new(group)


def _as_habit(group: Group, running: int) -> Hits:
    """The instances of a group that has failed, if it is a habit, and otherwise none.

    A habit shades into other play, so it has more instances than the runs of its group.
    """
    lead = np.median(group.runs.evidence) - group.ordinary.level
    instances = group.hits.select(group.hits.evidence >= group.ordinary.level + HABIT_SHARE * lead)
    weights = group.fit.template.weights[:, 1:].sum(axis=0)
    if weights.max() > LONE_WEIGHT * weights.sum():
        is_habit = instances.size >= HABIT_RUNS
    else:
        is_habit = running < 2 and group.runs.size >= HABIT_RUNS
    return instances if is_habit else hits_at([], [])


def runners(group: Group, corpus: Corpus) -> int:
    """How many players carry a group. None do if it is mostly an arrival, a retreat or a wait."""
    parts, runs = carriers(group.fit.template), joined([group.runs, group.examples])
    speeds = np.linalg.norm(velocities(group.fit.template.means), axis=2)
    moving = speeds[:, [part - 1 for part in parts]] > MOVING_SPEED
    is_lively = moving.any(axis=1).mean() >= MOVING_SHARE and (
        (speeds >= BRISK_SPEED).any() or moving.sum(axis=1).mean() > 1
    )
    count = int((moving.sum(axis=0) >= RUNNER_STEPS).sum()) if is_lively else 0
    # One player who runs as his team settles is a substitute, or is catching up.
    ticks = (runs.start + runs.end) // 2 if count > 1 else (runs.start - ARRIVAL_TICKS).clip(min=0)
    return count if corpus.settled[ticks].mean() > 0.5 else 0


def stands_apart(group: Group, misses: Hits, near_miss: float) -> ChanceTest:
    """Test a group against the best stretches that belong to no group."""
    size = group.runs.size
    lead = max(float(np.median(group.ordinary.standardised(group.runs.evidence))), 1.0)
    miss = float(group.ordinary.standardised(misses.evidence[:size]).clip(min=0).sum()) / size
    is_strong = np.median(group.runs.evidence) >= STRONG_EVIDENCE
    if is_strong and near_miss >= FIRM_NEAR_MISS:
        near_miss = STRONG_NEAR_MISS
    allowed = min(near_miss * lead, lead - LEAST_GAP / np.sqrt(size))
    is_clear = lead >= LEAST_LEAD or is_strong
    passed = bool(size >= FEWEST_RUNS and is_clear and miss <= allowed)
    spread, chance = (1 / (1 + np.array([lead, miss]))).round(3).tolist()
    return ChanceTest(size, spread, chance, passed)


def _is_new(group: Group) -> bool:
    as_good = np.count_nonzero(group.hits.evidence >= group.runs.evidence[-1])
    return bool(group.runs.size >= LEAST_NEW * as_good)
