"""Choose the moves from which discovery grows its groups."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats, Ints
from backcourt_models.attack import MOVE_TICKS
from backcourt_models.cores import on_all_cores
from backcourt_models.messages import Side
from backcourt_models.tactics.corpus import Corpus
from backcourt_models.tactics.fitting import Fit
from backcourt_models.tactics.samples import is_seen, velocities
from backcourt_models.tactics.template import Template
from backcourt_models.tactics.thresholds import ordinary_play
from backcourt_offline.training.growth import seeded

SEED_TICKS = 4
"""A move is cut from every attack once a second."""
SEED_GAP_TICKS = 8
"""Moves that begin no further apart than this are too alike for both to be tried."""
SEEDS = 400
"""Moves that are tried in a round. Those in which several players run come first."""
FASTEST_SPEED = 10.0
"""In m/s. A move in which anyone is faster has a fault in its tracking, and is no seed."""
SEEDS_AT_ONCE = 8
"""Their templates fit into a processor's first-level cache together."""
LEADER_WEIGHT = 0.3
"""In a seed, the player whose run is most striking counts with this share of his weight."""
SUPPORTERS = 5
"""A seed is as promising as this many of the stretches most like it stand out."""


class Seed(NamedTuple):
    """A move, by its first tick, and what resembles it."""

    start: int
    middles: Ints
    """The middle ticks of the stretches most like it, best first."""
    scores: Floats
    """How many spreads each of those is above ordinary play."""


def probed_seeds(corpus: Corpus, side: Side, closed: Flags, *, draw: int) -> list[Seed]:
    """The seeds of one round, outside the ticks that are `closed`. Each `draw` has other luck."""
    starts = _seed_starts(corpus, closed, draw)
    batches = np.array_split(starts, -(-len(starts) // SEEDS_AT_ONCE)) if len(starts) else []
    probe = partial(_probe, corpus, side, corpus.settled & ~closed)
    return list(chain.from_iterable(on_all_cores(probe, batches)))


def _seed_starts(corpus: Corpus, taken: Flags, draw: int) -> Ints:
    """The first ticks of the moves to try next."""
    jumps = (np.linalg.norm(velocities(corpus.samples), axis=2) > FASTEST_SPEED).any(axis=1)
    free = np.concatenate([[0], np.cumsum(corpus.settled & ~taken & ~jumps)])
    attack = corpus.firsts.cumsum()
    starts = np.arange(len(corpus) - MOVE_TICKS + 1)
    starts = starts[(starts - np.flatnonzero(corpus.firsts)[attack[starts] - 1]) % SEED_TICKS == 0]
    whole = attack[starts] == attack[starts + MOVE_TICKS - 1]
    starts = starts[whole & (free[starts + MOVE_TICKS] - free[starts] == MOVE_TICKS)]
    players = corpus.samples[starts[:, None] + np.linspace(0, MOVE_TICKS - 1, 4).astype(int), 1:]
    ways = np.linalg.norm(np.diff(players[..., :2], axis=1), axis=3).sum(axis=1)
    # One player's long run is no play, so the second and third longest count.
    running = np.sort(ways * is_seen(players).all(axis=1), axis=1)[:, -3:-1].sum(axis=1)
    luck = np.random.default_rng(draw).uniform(0.5, 1, len(starts))
    chosen, is_near = list[int](), np.zeros(len(corpus), bool)
    for start in starts[np.argsort(-running * luck, kind="stable")].tolist():
        if len(chosen) < SEEDS and not is_near[start]:
            chosen.append(start)
            is_near[max(start - SEED_GAP_TICKS, 0) : start + SEED_GAP_TICKS + 1] = True
    return np.array(sorted(chosen), np.int64)


def seed_at(corpus: Corpus, start: int, side: Side) -> Fit:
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


def _probe(corpus: Corpus, side: Side, free: Flags, starts: Ints) -> list[Seed]:
    """Search roughly for the stretches that resemble each of some moves."""
    fits = [seed_at(corpus, start, side) for start in starts.tolist()]
    found, seeds = corpus.search([each.template for each in fits], rough_in=free), []
    for start, fitted, hits in zip(starts.tolist(), fits, found, strict=True):
        ordinary = ordinary_play(free, hits, float(fitted.information.sum()))
        best = hits.select(slice(8 * SUPPORTERS))
        best = best.select((best.end <= start) | (best.start >= start + MOVE_TICKS - 1))
        seeds.append(
            Seed(start, (best.start + best.end) // 2, ordinary.standardised(best.evidence))
        )
    return seeds


def most_promising(seeds: Sequence[Seed], taken: Flags, tried: Flags) -> Iterator[int]:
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
