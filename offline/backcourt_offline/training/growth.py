"""Grow a group of runs from one stretch: fit a template, search with it, and fit it again."""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at, joined
from backcourt_models.tactics.fitting import (
    LEAST_SPREADS,
    Extent,
    Fit,
    Ordinary,
    fit,
    from_stretch,
    ordinary_play,
    threshold_for,
)
from backcourt_models.tactics.parts import carriers
from backcourt_models.tactics.template import Threshold

ROUNDS = 6
"""A group at most doubles in a round, so that it settles on one play before it takes in others."""
ROUGH_TICKS = 30_000
"""In a larger corpus, a group that is still taking shape is searched for roughly."""
FIRST_RUNS = 4
"""A group that nobody taught starts from its seed and the stretches most like it."""
CORE = 0.6
"""While a group grows, a new run needs this share of the others' lead over ordinary play."""


class Group(NamedTuple):
    """A template, and all that it finds in a corpus. Evidence is as it would be for new runs."""

    fit: Fit
    hits: Hits
    """Every stretch that resembles the template, whether it is a run or not."""
    runs: Hits
    ordinary: Ordinary
    threshold: Threshold
    name: str | None = None
    """The play that it was taught as."""
    examples: Hits = hits_at([], [])

    @property
    def passing(self) -> Hits:
        """The hits that pass the threshold, whether or not another group has a better claim."""
        return self.hits.select(self.hits.evidence >= self.threshold.least)


def seeded(corpus: Corpus, start: int, end: int) -> Fit:
    """The template of one stretch."""
    return Fit(*from_stretch(corpus, start, end), hits_at([], []))


def surveyed(
    corpus: Corpus, fitted: Fit, known: Hits, taken: Flags, *, rough: bool = False
) -> Group:
    """Search with a template, and take for runs the free stretches that pass its threshold.

    The `known` runs show how much evidence a run has.
    """
    hits = fitted.held_out(
        corpus.search([fitted.template], rough=rough and len(corpus) > ROUGH_TICKS)[0]
    )
    ordinary = ordinary_play(
        corpus.settled & ~taken, hits, float(fitted.information.sum()), known.size
    )
    free = hits.outside(taken)
    threshold = threshold_for(free, free.among(known), ordinary)
    return Group(fitted, hits, free.select(free.evidence >= threshold.least), ordinary, threshold)


def grow(
    corpus: Corpus, fitted: Fit, taken: Flags, habits: Flags, examples: Hits, extent: Extent
) -> Group | None:
    """Grow a group in the ticks that are not taken. Its `examples` stay in it whatever they score.

    It learns nothing from the ticks of `habits`, which would draw it away from its seed.
    Returns None if nothing but its seed is left of a group without examples.
    """
    group, runs = surveyed(corpus, fitted, examples, taken, rough=True), hits_at([], [])
    for turn in range(ROUNDS):
        before, free = runs, group.hits.outside(taken | habits).apart_from(examples)
        if turn or examples.size:
            runs = core_of(group, free.select(slice(2 * max(before.size, 1) + examples.size)))
        else:
            runs = free.select(slice(FIRST_RUNS))
        if not examples.size and runs.size < FIRST_RUNS - 1:
            return None
        same_runs = runs.size == before.size and not runs.apart_from(before).size
        same_steps = turn > 1 and group.fit.template.steps == fitted.template.steps
        if same_runs and (same_steps or not runs.size):
            break
        known, fitted = joined([examples, runs]), group.fit
        if (refitted := fit(corpus, fitted.template, known, extent if turn else "keep")) is None:
            break
        if turn > 1 and len(carriers(refitted.template)) < 2 <= len(carriers(fitted.template)):
            runs = before  # the new runs share only one player's habit with the others
            break
        group = surveyed(corpus, refitted, known, taken, rough=True)
    return surveyed(corpus, group.fit, joined([examples, runs]), taken)._replace(examples=examples)


def core_of(group: Group, hits: Hits) -> Hits:
    """Those of some hits that are surely runs of the group, if the better half of them are."""
    scores = group.ordinary.standardised(hits.evidence)
    usual = np.median(scores[: (hits.size + 1) // 2]) if hits.size else 0.0
    return hits.select(scores >= max(LEAST_SPREADS, CORE * usual))
