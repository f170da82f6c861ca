"""Find the plays that nobody taught: moves that many others resemble, grown into groups."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats, Ints
from backcourt_models.attack import MOVE_TICKS
from backcourt_models.cores import on_all_cores
from backcourt_models.messages import Side
from backcourt_models.tactics.catalogue import ChanceTest
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at, joined
from backcourt_models.tactics.fitting import Extent, Fit, ordinary_play
from backcourt_models.tactics.parts import carriers
from backcourt_models.tactics.samples import is_seen, velocities
from backcourt_models.tactics.template import Template
from backcourt_offline.training.growth import Group, core_of, grow, seeded

SEED_TICKS = 4
"""A move is cut from every attack once a second."""
SEEDS = 400
"""Moves that are tried in a round. Those in which several players run come first."""
FASTEST_SPEED = 10.0
"""In m/s. A move in which anyone is faster has a fault in its tracking, and is no seed."""
SEEDS_AT_ONCE = 8
"""Their templates fit into a processor's first-level cache together."""
LEADER_WEIGHT = 0.3
"""In a seed, the player whose run is most striking counts with this share of his weight."""
EXTENTS: dict[Side, Extent] = {"offence": "fit", "defence": "keep"}
"""A play grows to its own length, and a defence tactic keeps that of a move."""
MOST_ROUNDS = 5
"""Rounds go on for as long as they find a group."""
SUPPORTERS = 5
"""A seed is as promising as this many of the stretches most like it stand out."""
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
"""The runs of a habit have less evidence than this. A group with more may have closer misses."""
LEAST_GAP = 8.0
"""The gap to those stretches, in spreads, times the square root of the number of runs. Among
hundreds of seeds, a few always find three or four stretches that resemble them by luck."""
ARRIVAL_TICKS = 4
"""A play with one carrier begins at least this long after the team is in position."""
MOVING_SPEED, MOVING_SHARE = 1.0, 0.5
"""One of a play's carriers is faster than this, in m/s, for at least this share of it. The way to
a free throw and the wait for the whistle are repeated as exactly as any play, but mostly stand."""
HABIT_RUNS, HABIT_SHARE = 20, 0.6
"""A group that fails with so many runs and at most one carrier is a habit. Its instances are the
stretches that have this share of its runs' lead over ordinary play."""
LEAST_NEW = 0.5
"""The share of a group's best stretches that must not be the runs of another."""


class _Seed(NamedTuple):
    start: int
    middles: Ints
    """The middle ticks of the stretches most like it, best first."""
    scores: Floats
    """How many spreads each of those is above ordinary play."""


class Discovery(NamedTuple):
    groups: list[Group]
    tests: list[ChanceTest]
    habits: Flags
    """Marks the ticks of what is often repeated and is no play."""


def discover(corpus: Corpus, side: Side, known: Flags, *, others_known: bool) -> Discovery:
    """Find groups outside the ticks of the runs that are `known`."""
    groups, tests, habits = found = Discovery([], [], np.zeros(len(corpus), bool))
    taken, (probed, tried) = known.copy(), np.zeros((2, len(corpus)), bool)
    seeds: list[_Seed] = []
    for _ in range(MOST_ROUNDS):
        starts = _seed_starts(corpus, taken | habits, probed)
        probed[starts] = True
        batches = np.array_split(starts, -(-len(starts) // SEEDS_AT_ONCE)) if len(starts) else []
        seeds += chain.from_iterable(on_all_cores(partial(_probe, corpus, side), batches))
        before, failures = len(groups), 0.0
        for start in _most_promising(seeds, taken, tried):
            seed = _seed_at(corpus, start, side)
            group = grow(corpus, seed, taken, habits, hits_at([], []), EXTENTS[side])
            if group is None or group.runs.size < FEWEST_RUNS:
                failures += LONELY_SEED if group is None else 1
            else:
                group = group._replace(runs=core_of(group, group.runs))
                group.runs.mark(tried)
                running = runners(group, corpus) if side == "offence" else 2
                may_be_tactic = running > 1 or (running and (groups or others_known))
                if may_be_tactic and _passes(group, running, taken, tests):
                    groups.append(group)
                    group.runs.mark(taken)
                    failures = 0
                elif running < 2 and group.runs.size >= HABIT_RUNS:
                    # A habit that was not known yet is progress, and so no failure.
                    failures += group.runs.outside(habits).size < HABIT_RUNS
                    _instances(group).mark(habits)
                    tried |= habits
                else:
                    failures += 1
            if failures >= MOST_FAILURES:
                break
        if len(groups) == before:
            break
    return found


def _passes(group: Group, running: int, taken: Flags, tests: list[ChanceTest]) -> bool:
    """Whether a group with so many carriers is a new tactic. Its test is added to `tests`."""
    misses = group.hits.outside(taken).apart_from(group.runs)
    tests.append(stands_apart(group, misses, NEAR_MISS if running > 1 else LONE_NEAR_MISS))
    return tests[-1].passed and _is_new(group)


def _instances(habit: Group) -> Hits:
    """A habit shades into other play, so it has more instances than the runs of its group."""
    lead = np.median(habit.runs.evidence) - habit.ordinary.level
    return habit.hits.select(habit.hits.evidence >= habit.ordinary.level + HABIT_SHARE * lead)


def _seed_starts(corpus: Corpus, taken: Flags, probed: Flags) -> Ints:
    """The first ticks of the moves to try next."""
    jumps = (np.linalg.norm(velocities(corpus.samples), axis=2) > FASTEST_SPEED).any(axis=1)
    free = np.concatenate([[0], np.cumsum(corpus.settled & ~taken & ~jumps)])
    attack = corpus.firsts.cumsum()
    starts = np.arange(len(corpus) - MOVE_TICKS + 1)
    starts = starts[(starts - np.flatnonzero(corpus.firsts)[attack[starts] - 1]) % SEED_TICKS == 0]
    whole = attack[starts] == attack[starts + MOVE_TICKS - 1]
    starts = starts[
        whole & (free[starts + MOVE_TICKS] - free[starts] == MOVE_TICKS) & ~probed[starts]
    ]
    players = corpus.samples[starts[:, None] + np.linspace(0, MOVE_TICKS - 1, 4).astype(int), 1:]
    ways = np.linalg.norm(np.diff(players[..., :2], axis=1), axis=3).sum(axis=1)
    # One player's long run is no play, so the second and third longest count.
    running = np.sort(ways * is_seen(players).all(axis=1), axis=1)[:, -3:-1].sum(axis=1)
    luck = np.random.default_rng(len(starts)).uniform(0.5, 1, len(starts))
    return np.asarray(np.sort(starts[np.argsort(-running * luck, kind="stable")[:SEEDS]]))


def _seed_at(corpus: Corpus, start: int, side: Side) -> Fit:
    """The template of one move. In attack the player whose run is most striking counts little.

    One player's habits, such as a wing's way back, repeat more exactly than any play. So what
    counts for a seed is how much of the others' running is repeated.
    """
    seed = seeded(corpus, start, start + MOVE_TICKS - 1)
    if side == "defence":
        return seed
    share = np.ones_like(seed.information)
    share[1 + seed.information[1:].argmax()] = LEADER_WEIGHT
    own = seed.template
    template = Template.of(own.means, own.weights * share, own.costs * share)
    return seed._replace(template=template, information=seed.information * share)


def _probe(corpus: Corpus, side: Side, starts: Ints) -> list[_Seed]:
    """Search roughly for the stretches that resemble each of some moves."""
    fits = [_seed_at(corpus, start, side) for start in starts.tolist()]
    found, seeds = corpus.search([each.template for each in fits], rough=True), []
    for start, fitted, hits in zip(starts.tolist(), fits, found, strict=True):
        ordinary = ordinary_play(corpus.settled, hits, float(fitted.information.sum()))
        best = hits.select(slice(8 * SUPPORTERS))
        best = best.select((best.end <= start) | (best.start >= start + MOVE_TICKS - 1))
        seeds.append(
            _Seed(start, (best.start + best.end) // 2, ordinary.standardised(best.evidence))
        )
    return seeds


def _most_promising(seeds: Sequence[_Seed], taken: Flags, tried: Flags) -> Iterator[int]:
    """Yield the seeds' first ticks, judging them anew by what has been taken and tried."""
    quarter = MOVE_TICKS // 4
    while seeds := [
        seed
        for seed in seeds
        if not (
            tried[seed.start + 2 * quarter]
            or taken[seed.start + quarter : seed.start + 3 * quarter].any()
        )
    ]:
        start = max(
            seeds, key=lambda s: s.scores[~(taken[s.middles] | tried[s.middles])][:SUPPORTERS].sum()
        ).start
        tried[start + quarter // 2 : start + MOVE_TICKS - quarter // 2] = True
        yield start


def runners(group: Group, corpus: Corpus) -> int:
    """How many players carry a group. None do if it is mostly an arrival, a retreat or a wait."""
    parts, runs = carriers(group.fit.template), joined([group.runs, group.examples])
    speeds = np.linalg.norm(velocities(group.fit.template.means), axis=2)
    moving = (speeds[:, [part - 1 for part in parts]] > MOVING_SPEED).any(axis=1)
    count = len(parts) if moving.mean() >= MOVING_SHARE else 0
    # One player who runs as his team settles is a substitute, or is catching up.
    ticks = (runs.start + runs.end) // 2 if count > 1 else (runs.start - ARRIVAL_TICKS).clip(min=0)
    return count if corpus.settled[ticks].mean() > 0.5 else 0


def stands_apart(group: Group, misses: Hits, near_miss: float) -> ChanceTest:
    """Test a group against the best stretches that belong to no group."""
    size = group.runs.size
    lead = max(float(np.median(group.ordinary.standardised(group.runs.evidence))), 1.0)
    miss = float(group.ordinary.standardised(misses.evidence[:size]).clip(min=0).sum()) / size
    if np.median(group.runs.evidence) >= STRONG_EVIDENCE and near_miss >= FIRM_NEAR_MISS:
        near_miss = STRONG_NEAR_MISS
    allowed = min(near_miss * lead, lead - LEAST_GAP / np.sqrt(size))
    passed = bool(size >= FEWEST_RUNS and lead >= LEAST_LEAD and miss <= allowed)
    spread, chance = (1 / (1 + np.array([lead, miss]))).round(3).tolist()
    return ChanceTest(size, spread, chance, passed)


def _is_new(group: Group) -> bool:
    as_good = np.count_nonzero(group.hits.evidence >= group.runs.evidence[-1])
    return bool(group.runs.size >= LEAST_NEW * as_good)
