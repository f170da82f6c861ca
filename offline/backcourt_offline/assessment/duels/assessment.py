"""Assesses duels in four steps: kinematics, moments, patterns and each player's index."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from backcourt_models.errors import InputError
from backcourt_offline.assessment.duels.descriptions import Description, describe
from backcourt_offline.assessment.duels.duel import Duel
from backcourt_offline.assessment.duels.features import FEATURES, Feature, measure
from backcourt_offline.assessment.duels.fitting import Disagreement, Mark, fit_thresholds
from backcourt_offline.assessment.duels.index import ScoringIndex, scoring_index
from backcourt_offline.assessment.duels.moments import RuleTruths, Thresholds, truth
from backcourt_offline.assessment.duels.patterns import MOST_CLUSTERED, find_patterns

MOST_PATTERNS = 8
DISTINCT = 0.25
"""A mean silhouette below this is the usual sign of no real structure."""


@dataclass(frozen=True)
class AssessedDuel:
    """A duel, cut into phases and given its pattern."""

    duel: Duel
    moments: tuple[int, int, int]
    """The steps at which the attacker sets off (t1), is met (t2) and breaks sideways (t3)."""
    clear: bool
    """Whether the rules for t2 and t3 both reached their thresholds."""
    features: dict[str, float]
    pattern: int
    memberships: tuple[float, ...]


@dataclass(frozen=True)
class Pattern:
    """One way of taking on a defender. Its goal rate is in the index, under the same letter."""

    letter: str
    description: Description
    duels: int
    shot_rate: float | None
    typical: AssessedDuel
    """The duel nearest the pattern's centre, among the clear ones if there are any."""


@dataclass(frozen=True)
class Assessment:
    """The duels with their phases and patterns, and each player's index."""

    attempts: tuple[AssessedDuel, ...]
    thresholds: Thresholds
    disagreements: tuple[Disagreement, ...]
    """Empty unless the thresholds were fitted to marks."""
    features: tuple[Feature, ...]
    """The features that were clustered, the best Laplacian score first."""
    patterns: tuple[Pattern, ...]
    silhouette: float
    index: ScoringIndex
    notes: tuple[str, ...]
    """What a reader should know before trusting the figures, in sentences."""


def assess(
    duels: Sequence[Duel],
    *,
    marks: Sequence[Mark] = (),
    thresholds: Thresholds | None = None,
    patterns: int = 3,
    left_out: Sequence[str] = (),
) -> Assessment:
    """Assess duels, with thresholds that are given, fitted to `marks`, or the defaults.

    Raises InputError if there are too few duels or marks.
    """
    _check(duels, marks, thresholds, patterns)
    motions = [duel.motions() for duel in duels]
    rules = RuleTruths([truth(d, *motion) for d, motion in zip(duels, motions, strict=True)])
    chosen, disagreements = (
        fit_thresholds(rules, marks) if marks else (thresholds or Thresholds(), ())
    )
    moments = rules.moments(np.array([chosen], np.float64))[0].tolist()
    measured = [measure(duel, *motions[i], *moments[i][1:]) for i, duel in enumerate(duels)]
    values = np.array([[row[feature.key] for feature in FEATURES] for row in measured])
    clustering = find_patterns(values, patterns)
    attempts = tuple(
        AssessedDuel(
            duel,
            tuple(moments[i]),
            all(rules.truths[i][rule, moments[i][rule]] >= chosen[rule] for rule in (1, 2)),
            measured[i],
            int(clustering.labels[i]),
            tuple(clustering.memberships[i].tolist()),
        )
        for i, duel in enumerate(duels)
    )

    shots = np.array([duel.shot for duel in duels], np.float64)
    scaled = values[:, clustering.kept] / values[:, clustering.kept].std(axis=0)
    found = []
    for label, description in enumerate(describe(values, clustering)):
        own = np.flatnonzero(clustering.labels == label)
        off_centre = np.linalg.norm(scaled[own] - scaled[own].mean(axis=0), axis=1)
        typical = own[np.lexsort([off_centre, [not attempts[i].clear for i in own]])[0]]
        weights = clustering.memberships[:, label] * ~np.isnan(shots)
        rate = float(np.nansum(weights * shots) / weights.sum()) if weights.any() else None
        found.append(
            Pattern(ascii_uppercase[label], description, len(own), rate, attempts[typical])
        )
    index = scoring_index(
        [duel.attacker for duel in duels],
        clustering.memberships,
        [duel.goal for duel in duels],
        [pattern.letter for pattern in found],
    )
    return Assessment(
        attempts,
        chosen,
        disagreements,
        tuple(FEATURES[column] for column in clustering.kept),
        tuple(found),
        clustering.silhouette,
        index,
        (*_notes(attempts, clustering.silhouette), *(f"Left out: {why}." for why in left_out)),
    )


def _check(
    duels: Sequence[Duel], marks: Sequence[Mark], thresholds: Thresholds | None, patterns: int
) -> None:
    if not 2 <= patterns <= MOST_PATTERNS:
        raise InputError(f"patterns must be between 2 and {MOST_PATTERNS}, not {patterns}")
    if thresholds and marks:
        raise InputError("give thresholds or marks to fit them to, not both")
    if not duels:
        raise InputError(
            "no duels: no ball carrier drove at a defender. For drills, give a drill sheet"
        )


def _notes(attempts: Sequence[AssessedDuel], silhouette: float) -> list[str]:
    count, unclear = len(attempts), sum(not attempt.clear for attempt in attempts)
    notes = {
        "These duels are simulated.": any(attempt.duel.simulated for attempt in attempts),
        f"The patterns shade into each other (silhouette {silhouette:.2f}): read them as "
        "tendencies.": silhouette < DISTINCT,
        f"In {unclear:,} of {count:,} duels the defender does not plainly brake, or the attacker "
        "does not plainly break: those moments are estimates.": unclear > 0,
        f"The patterns come from a sample of {MOST_CLUSTERED:,} duels; the others follow their "
        "neighbours.": count > MOST_CLUSTERED,
    }
    return [note for note, holds in notes.items() if holds]
