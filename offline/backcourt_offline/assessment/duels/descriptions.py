"""Describes each pattern in words, through fuzzy predicates centred on the patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from backcourt_models.arrays import Doubles, Ints
from backcourt_offline.assessment.duels.features import FEATURES, Feature
from backcourt_offline.assessment.duels.patterns import FLAT, Clustering

DESCRIBED = 4
"""The features that describe the patterns: those that separate them best."""
ALIKE = 0.75
"""Centres that are closer than this, in standard deviations within patterns, get the same word."""

Level = Literal["low", "middle", "high"]


@dataclass(frozen=True)
class Trait:
    """Where a pattern stands on one feature."""

    feature: Feature
    mean: float
    level: Level
    truth: float
    """The mean membership of the pattern's duels in that level."""


@dataclass(frozen=True)
class Description:
    """A pattern as a coach would put it."""

    name: str
    traits: tuple[Trait, ...]

    def __str__(self) -> str:
        return " ".join(
            f"{trait.feature.label} is {trait.level} ({trait.mean:.1f} {trait.feature.unit})."
            for trait in self.traits
        )


def predicates(values: Doubles, centres: Doubles) -> Doubles:
    """Return memberships, a row a centre. Neighbours overlap by half the way between them."""
    knots = np.interp(
        (np.arange(len(centres))[:, None] + [-0.25, 0.25]).ravel(), range(len(centres)), centres
    )
    return np.array([np.interp(values, knots, own) for own in np.eye(len(centres)).repeat(2, 1)])


def describe(features: Doubles, clustering: Clustering) -> list[Description]:
    """Describe every pattern by the same features."""
    labels = clustering.labels
    centres = np.array([features[labels == label].mean(axis=0) for label in np.unique(labels)])
    within = np.maximum((features - centres[labels]).std(axis=0), FLAT)
    separation = centres[labels].std(axis=0) / within
    telling = sorted(sorted(clustering.kept, key=lambda column: -separation[column])[:DESCRIBED])
    by_feature = [
        _traits(FEATURES[column], features[:, column], labels, centres[:, column], within[column])
        for column in telling
    ]
    overlap = np.abs(np.atleast_2d(np.corrcoef(features[:, telling].T)))
    descriptions = []
    for label, traits in enumerate(zip(*by_feature, strict=True)):
        others = np.delete(centres, label, axis=0)
        unlike = (np.abs(others - centres[label]).min(axis=0) / within)[telling]
        descriptions.append(Description(_name(traits, unlike, overlap), traits))
    return descriptions


def _name(traits: Sequence[Trait], unlike: Doubles, overlap: Doubles) -> str:
    """The trait that most sets a pattern apart, and the one that adds most to it."""
    marked = [i for i, trait in enumerate(traits) if trait.level != "middle"]
    if not marked:
        return "In between"
    first = max(marked, key=lambda i: unlike[i])
    rest = sorted(set(marked) - {first}, key=lambda i: -unlike[i] * (1 - overlap[first, i]))
    chosen = (traits[i] for i in sorted([first, *rest[:1]]))
    return ", ".join(
        t.feature.low if t.level == "low" else t.feature.high for t in chosen
    ).capitalize()


def _traits(
    feature: Feature, values: Doubles, labels: Ints, centres: Doubles, within: float
) -> list[Trait]:
    order = np.argsort(centres)
    group = np.empty_like(order)
    group[order] = np.cumsum(np.diff(centres[order], prepend=centres.min()) > ALIKE * within)
    count = group.max() + 1
    memberships = predicates(values, np.bincount(group, centres) / np.bincount(group))
    levels: list[Level] = ["middle"] * count
    if count > 1:
        levels[0], levels[-1] = "low", "high"
    return [
        Trait(feature, float(mean), levels[own], float(memberships[own, labels == label].mean()))
        for label, (mean, own) in enumerate(zip(centres, group, strict=True))
    ]
