"""Expected goals: how likely an average shooter is to score with a shot.

There are two ways to say so. A table gives each zone its rate, and a logistic regression adds what
the tracking measures. The regression is used only if it beats the table on matches that neither
was fitted on.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Doubles
from backcourt_models.shot_features import Measures, ShotFeatures
from backcourt_models.statistics import NORMAL_95

FOLDS = 5
"""The matches are held out in this many groups, and fewer matches are never put to the test."""
LEAD_IN_ERRORS = 1.645
"""The regression must lead by this many standard errors, as one that is no better does 1 in 20."""
PRIOR_SHOTS = 10
"""A zone's rate is pulled towards that of all shots as if it had this many more of them."""
RIDGE = 10.0
"""The penalty on a weight. It expects a standard deviation of a measure to change the odds by
about a third."""
NEWTON_STEPS = 8
"""The fit settles in about five."""
KEEPERS_OWN = ("keeper_out", "keeper_aside")
"""Where a keeper stands is part of his skill, so his rating does not allow for it."""


class KnownShot(NamedTuple):
    """A shot whose outcome is known."""

    match: str
    features: ShotFeatures
    scored: bool


class Rating(NamedTuple):
    """The goals from some shots, beside those that an average shooter or keeper would have had."""

    shots: int
    goals: int
    expected: float
    variance: float
    """That of the goals, by luck alone."""

    @property
    def excess(self) -> float:
        return self.goals - self.expected

    @property
    def margin(self) -> float:
        """Half of the excess's 95% interval."""
        return NORMAL_95 * math.sqrt(self.variance)


@dataclass(frozen=True)
class ShotQuality:
    """What was learned from some matches' shots. `fit_shot_quality` makes one."""

    matches: int
    shots: int
    table: _Table
    regression: _Regression | None
    """None unless it beat the table."""

    def expected(self, shots: Sequence[ShotFeatures]) -> Doubles:
        """Return each shot's probability of a goal. One without measures gets its zone's."""
        rates = self.table.rates(shots)
        tracked = [i for i, shot in enumerate(shots) if shot.measures]
        if self.regression and tracked:
            rates[tracked] = self.regression.rates([shots[i] for i in tracked])
        return rates

    def rating(self, known: Sequence[KnownShot]) -> Rating:
        """Compare some shots' goals with what was to be expected."""
        rates, goals = self.expected([t.features for t in known]), sum(t.scored for t in known)
        return Rating(len(known), goals, float(rates.sum()), float(rates @ (1 - rates)))


def fit_shot_quality(known: Sequence[KnownShot], *, without: Iterable[str] = ()) -> ShotQuality:
    """Fit both ways, and keep the better. The measures named in `without` are not used."""
    columns = [i for i, name in enumerate(Measures._fields) if name not in tuple(without)]
    tracked = [each for each in known if each.features.measures]
    matches = dict.fromkeys(each.match for each in tracked)
    regression = None
    if len(matches) >= FOLDS:
        folds = {match: number % FOLDS for number, match in enumerate(matches)}
        held_out = []
        for fold in range(FOLDS):
            old = [each for each in tracked if folds[each.match] != fold]
            new = [each for each in tracked if folds[each.match] == fold]
            ways = _Table(old), _Regression(old, columns)
            rates = np.array([way.rates([each.features for each in new]) for way in ways])
            held_out.append(-np.log(np.where([each.scored for each in new], rates, 1 - rates)))
        of_table, of_regression = np.hstack(held_out)
        lead = of_table - of_regression
        if lead.mean() > LEAD_IN_ERRORS * lead.std() / math.sqrt(len(lead)):
            regression = _Regression(tracked, columns)
    return ShotQuality(len({t.match for t in known}), len(known), _Table(known), regression)


def differ(ratings: Sequence[Rating]) -> bool:
    """Whether some players differ by more than luck makes equal ones do, 19 times in 20."""
    ratings = [rating for rating in ratings if rating.shots]
    if (freedom := len(ratings) - 1) < 1:
        return False
    shared = sum(r.excess for r in ratings) / sum(r.variance for r in ratings)
    spread = sum((r.excess - shared * r.variance) ** 2 / r.variance for r in ratings)
    # Wilson and Hilferty: the cube root of a chi-square variable is close to normal.
    usual = NormalDist(1 - 2 / (9 * freedom), math.sqrt(2 / (9 * freedom)))
    return usual.cdf(math.cbrt(spread / freedom)) > 0.95


class _Table:
    def __init__(self, known: Sequence[KnownShot]) -> None:
        self.overall = (sum(each.scored for each in known) + 1) / (len(known) + 2)
        counts: dict[str, tuple[float, int]] = {}
        for each in known:
            goals, shots = counts.get(each.features.zone, (PRIOR_SHOTS * self.overall, PRIOR_SHOTS))
            counts[each.features.zone] = goals + each.scored, shots + 1
        self.zones = {zone: goals / shots for zone, (goals, shots) in counts.items()}

    def rates(self, shots: Sequence[ShotFeatures]) -> Doubles:
        return np.array([self.zones.get(shot.zone, self.overall) for shot in shots])


class _Regression:
    """Has a term for each zone too, so that it can say all that the table can."""

    def __init__(self, known: Sequence[KnownShot], columns: list[int]) -> None:
        shots = [each.features for each in known]
        self.columns, self.zones = columns, sorted({shot.zone for shot in shots})
        measures = np.ma.masked_invalid(self._measures(shots))
        self.means = measures.mean(axis=0).filled(0)
        self.scales = np.maximum(measures.std(axis=0).filled(1), 0.01)
        terms, scored = self._terms(shots), np.array([each.scored for each in known])
        # A shot weighs about a quarter in the fit, so the zones are pulled as in the table.
        ridge = np.r_[np.full(len(columns), RIDGE), np.full(len(self.zones), PRIOR_SHOTS / 4), 0.1]
        self.weights = np.zeros(len(ridge))
        for _ in range(NEWTON_STEPS):
            rates = _logistic(terms @ self.weights)
            curvature = (terms.T * rates * (1 - rates)) @ terms + np.diag(ridge)
            slope = terms.T @ (scored - rates) - ridge * self.weights
            self.weights += np.linalg.solve(curvature, slope)

    def rates(self, shots: Sequence[ShotFeatures]) -> Doubles:
        return _logistic(self._terms(shots) @ self.weights)

    def _measures(self, shots: Sequence[ShotFeatures]) -> Doubles:
        return np.array([shot.measures for shot in shots], float)[:, self.columns]

    def _terms(self, shots: Sequence[ShotFeatures]) -> Doubles:
        """A measure that was not seen counts as usual, and a freak one as three deviations."""
        measures = np.nan_to_num((self._measures(shots) - self.means) / self.scales).clip(-3, 3)
        zones = np.array([shot.zone for shot in shots])[:, None] == self.zones
        return np.hstack([measures, zones, np.ones((len(shots), 1))])


def _logistic(log_odds: Doubles) -> Doubles:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
