"""Grow a group of runs from one stretch: fit a template, search with it, and fit it again."""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at, joined
from backcourt_models.tactics.fitting import Extent, Fit, fit, from_stretch
from backcourt_models.tactics.parts import carriers
from backcourt_models.tactics.template import Threshold
from backcourt_models.tactics.thresholds import (
    LEAST_SPREADS,
    Ordinary,
    ordinary_play,
    threshold_for,
)

ROUNDS = 6
"""A group at most doubles in a round, so that it settles on one play before it takes in others."""
ROUGH_TICKS = 30_000
"""In a larger corpus, a group that is still taking shape is searched for roughly."""
FIRST_RUNS = 4
"""A group that nobody taught starts from its seed and the stretches most like it."""
CORE = 0.6
"""While a group grows, a new run needs this share of the others' lead over ordinary play."""
LEAST_AGREEMENT = 2.0
"""In spreads above ordinary play. An example that fits a group less has a template of its own."""
HOPELESS = 0.85
"""A group fails if as many stretches again have more than this share of its runs' lead."""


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
    is_rough: bool = False
    """Whether its hits come from a rough search."""

    @property
    def passing(self) -> Hits:
        """The hits that pass the threshold, whether or not another group has a better claim."""
        return self.hits.select(self.hits.evidence >= self.threshold.least)

    @property
    def alike(self) -> Hits:
        """The hits that agree with the template at all, as an example must to stay in the group."""
        return self.hits.select(self.ordinary.standardised(self.hits.evidence) >= LEAST_AGREEMENT)

    @property
    def has_strayed(self) -> bool:
        """Whether it has examples, and has grown into something that none of them resembles."""
        return bool(self.examples.size and not self.examples.among(self.alike).any())


def seeded(corpus: Corpus, start: int, end: int) -> Fit:
    """The template of one stretch."""
    return Fit(*from_stretch(corpus, start, end), hits_at([], []))


def surveyed(
    corpus: Corpus, fitted: Fit, known: Hits, taken: Flags, *, rough: bool = False
) -> Group:
    """Search with a template, and take for runs the free stretches that pass its threshold.

    The `known` runs show how much evidence a run has.
    """
    rough = rough and len(corpus) > ROUGH_TICKS
    [hits] = corpus.search([fitted.template], rough_in=corpus.settled & ~taken if rough else None)
    hits = fitted.held_out(hits)
    return Group(fitted, hits, *_judged(corpus, fitted, hits, known, taken), is_rough=rough)


def judged_again(corpus: Corpus, group: Group, known: Hits, taken: Flags) -> Group:
    """As `surveyed`, but with the hits that a group has already."""
    runs, ordinary, threshold = _judged(corpus, group.fit, group.hits, known, taken)
    return group._replace(runs=runs, ordinary=ordinary, threshold=threshold)


def _judged(
    corpus: Corpus, fitted: Fit, hits: Hits, known: Hits, taken: Flags
) -> tuple[Hits, Ordinary, Threshold]:
    open_play, free = corpus.settled & ~taken, hits.outside(taken)
    ordinary = ordinary_play(open_play, hits, float(fitted.information.sum()), known.size)
    threshold = threshold_for(free, free.among(known), ordinary, corpus.share)
    return free.select(free.evidence >= threshold.least), ordinary, threshold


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
    known = joined([examples, runs])
    if group.is_rough and (examples.size or _may_stand_apart(group, known)):
        return surveyed(corpus, group.fit, known, taken)._replace(examples=examples)
    return judged_again(corpus, group, known, taken)._replace(examples=examples)


def _may_stand_apart(group: Group, runs: Hits) -> bool:
    """Whether a group that was searched for roughly is worth an exact search. Most are not."""
    scores, size = group.ordinary.standardised(group.hits.evidence), max(runs.size, 1)
    is_clear = scores[size : 2 * size].sum() <= HOPELESS * scores[:size].sum()
    return bool(is_clear and len(carriers(group.fit.template)))


def core_of(group: Group, hits: Hits) -> Hits:
    """Those of some hits that are surely runs of the group, if the better half of them are."""
    scores = group.ordinary.standardised(hits.evidence)
    usual = np.median(scores[: (hits.size + 1) // 2]) if hits.size else 0.0
    return hits.select(scores >= max(LEAST_SPREADS, CORE * usual))
