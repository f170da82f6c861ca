"""Make templates of the plays that a coach has pointed out, with the help of their other runs."""

from collections.abc import Mapping, Sequence

import numpy as np

from backcourt_models.arrays import Flags, Ints
from backcourt_models.tactics.corpus import Corpus, Hits, joined
from backcourt_models.tactics.parts import carriers
from backcourt_offline.training.discovery import FEWEST_RUNS, runners
from backcourt_offline.training.growth import (
    LEAST_AGREEMENT,
    Group,
    core_of,
    grow,
    seeded,
    surveyed,
)

SEED_EXAMPLES = 3
"""A group is grown from each of up to this many examples, and the best one is kept."""
MOST_AGREEMENT = 10.0
"""In spreads above ordinary play. An example that fits a group better speaks no more for it."""
LEAST_SHARE = 0.6
"""A group's runs must resemble an example at least this share as much as the best stretches outside
the group do. Otherwise the example is of a play that was not discovered, and is merely alike."""


def teach(
    corpus: Corpus, plays: Mapping[str, Hits], discovered: Sequence[Group], habits: Flags
) -> list[Group]:
    """Give the discovered groups that are taught plays their names, and grow the other examples.

    A play gets more than one group if its examples show different ways of running it.
    """
    groups = _named(corpus, plays, discovered, habits)
    for name, examples in plays.items():
        examples = examples.apart_from(joined([group.examples for group in groups]))
        while examples.size:
            taken = np.zeros(len(corpus), bool)
            others = [hits for other, hits in plays.items() if other != name]
            runs = joined([core_of(group, group.runs) for group in groups]).apart_from(examples)
            joined([runs, *others]).mark(taken)
            if any(group.name == name for group in groups):
                # An unusual run of a known play would grow into whatever else resembles it.
                group = _alone(corpus, examples, 0, taken)
            else:
                group = _taught(corpus, examples, taken, habits)
            groups.append(group._replace(name=name))
            examples = examples.apart_from(group.examples)
    return groups


def _alone(corpus: Corpus, examples: Hits, index: int, taken: Flags) -> Group:
    """The group whose template is one of some examples, just as it was run."""
    own = examples.select(slice(index, index + 1))
    seed = seeded(corpus, int(own.start[0]), int(own.end[0]))
    return surveyed(corpus, seed, own, taken)._replace(examples=own)


def _named(
    corpus: Corpus, plays: Mapping[str, Hits], discovered: Sequence[Group], habits: Flags
) -> list[Group]:
    """The discovered groups with their examples. One that mixes up two taught plays is left out."""
    if not discovered:
        return []
    finds = {name: _finds(examples, discovered) for name, examples in plays.items()}
    homes = {name: _homes(corpus, plays[name], discovered, finds[name], habits) for name in plays}
    groups = []
    for index, group in enumerate(discovered):
        own = {name: each == index for name, each in homes.items() if index in each}
        claims = {
            name: (np.mean(at & finds[name][:, index]), at.mean()) for name, at in own.items()
        }
        if not claims:
            groups.append(group)
        elif sum(found > 0.5 for found, _ in claims.values()) < 2:
            name = max(claims, key=claims.__getitem__)
            groups.append(group._replace(name=name, examples=plays[name].select(own[name])))
    return groups


def _finds(examples: Hits, groups: Sequence[Group]) -> Flags:
    """Shape (examples, groups): whether the group's template takes the example for a run."""
    return np.column_stack([examples.among(group.passing) for group in groups])


def _homes(
    corpus: Corpus, examples: Hits, groups: Sequence[Group], finds: Flags, habits: Flags
) -> Ints:
    """For each example, the index of the group that it belongs to, or -1.

    That is a group that finds it. An unusual run, which none finds, belongs to the group that
    agrees with it most, if it clearly does.
    """
    homes = np.where(finds.any(axis=1), finds.argmax(axis=1), -1)
    for index in np.flatnonzero(finds.sum(axis=1) != 1).tolist():
        own = _alone(corpus, examples, index, np.zeros(len(corpus), bool))
        both_ways = [_resemblance(own, g.runs) * _resemblance(g, own.examples) for g in groups]
        is_near = finds[index] | [_is_among_nearest(own, g.runs, habits) for g in groups]
        agreement = np.sqrt(both_ways) * is_near + MOST_AGREEMENT * finds[index]
        homes[index] = agreement.argmax() if agreement.max() >= LEAST_AGREEMENT else -1
    return homes


def _is_among_nearest(example: Group, runs: Hits, habits: Flags) -> bool:
    """Whether some runs are about as like an example as anything else is."""
    others = example.hits.outside(habits).apart_from(joined([example.examples, runs]))
    best = example.ordinary.standardised(others.evidence[:FEWEST_RUNS]).sum() / FEWEST_RUNS
    return bool(_resemblance(example, runs) >= LEAST_SHARE * best)


def _resemblance(group: Group, stretches: Hits) -> float:
    """By how many spreads some stretches are on average above ordinary play for a group."""
    scores = group.ordinary.standardised(group.hits.evidence)
    return float((stretches.overlaps(group.hits) * scores).max(axis=1, initial=0).mean())


def _taught(corpus: Corpus, examples: Hits, taken: Flags, habits: Flags) -> Group:
    """The best group that grows from one example, with the other examples that agree with it.

    Averaging examples at once would blur a play wherever one of them is unusual.
    """

    def grown(index: int) -> Group:
        seed = seeded(corpus, int(examples.start[index]), int(examples.end[index]))
        own = examples.select(slice(index, index + 1))
        group = grow(corpus, seed, taken, habits, own, "fit")
        needed = min(len(carriers(seed.template)), 2)
        if group and not group.has_strayed and runners(group, corpus) >= needed:
            return group
        # It has grown into a habit that only a part of the example resembles.
        return _alone(corpus, examples, index, taken)

    def support(group: Group) -> float:
        hits = group.hits.select(group.hits.among(examples))
        scores = group.ordinary.standardised(hits.evidence).clip(0, MOST_AGREEMENT)
        return float(scores.sum()) + group.runs.size

    tried = np.unique(np.linspace(0, examples.size - 1, SEED_EXAMPLES).round().astype(int))
    group = max(map(grown, tried.tolist()), key=support)
    own = examples.select(examples.among(group.alike) | (examples.start == group.examples.start[0]))
    return group._replace(examples=own)
