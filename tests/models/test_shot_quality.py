"""Expected goals, against the probabilities that the shots were drawn with."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from backcourt_models import shot_quality
from backcourt_models.messages import Sketch
from backcourt_models.shot_features import Measures, ShotFeatures, aim_of, features_of
from backcourt_models.shot_quality import KnownShot, Rating, differ, fit_shot_quality
from backcourt_models.sport import HANDBALL
from tests.messages import shot

ZONES = {"line": (6.5, 0.75), "left wing": (7.0, 0.6), "centre back": (10.0, 0.42)}
"""Each zone's usual distance, and its rate."""


def by_zone(chance):
    return ZONES[chance.zone][1]


def by_measures(chance):
    seen = chance.measures
    log_odds = 2.2 - 0.3 * seen.distance + 0.5 * seen.room - 0.6 * seen.blockers
    return 1 / (1 + math.exp(-log_odds - 0.8 * seen.keeper_aside))


def season(truth, seed, matches=10):
    rng, tried = np.random.default_rng(seed), []
    for number in range(90 * matches):
        zone = list(ZONES)[number % 3]
        distance = ZONES[zone][0] + rng.uniform(-1, 2)
        defence = rng.uniform(0.5, 3), rng.integers(3), rng.uniform(0.5, 2), rng.uniform(0, 1)
        chance = ShotFeatures(zone, Measures(distance, 3 / distance, 0, *defence))
        tried.append(KnownShot(str(number // 90), chance, rng.random() < truth(chance)))
    return tried


def error(quality, truth):
    chances = [each.features for each in season(truth, 1000, matches=3)]
    return np.abs(quality.expected(chances) - list(map(truth, chances))).mean()


def test_the_regression_is_used_where_the_measures_matter():
    fits = [fit_shot_quality(season(by_measures, seed)) for seed in range(20)]
    assert all(fit.regression for fit in fits)
    assert np.mean([error(fit, by_measures) for fit in fits]) < 0.04
    alone = fit_shot_quality(season(by_measures, 0), without=Measures._fields)
    assert error(alone, by_measures) > 0.1


def test_the_zones_are_used_where_only_they_matter():
    fits = [fit_shot_quality(season(by_zone, seed)) for seed in range(20)]
    assert sum(fit.regression is not None for fit in fits) <= 1
    assert np.mean([error(fit, by_zone) for fit in fits]) < 0.03


def test_too_few_matches_are_not_put_to_the_test():
    fit = fit_shot_quality(season(by_measures, 0, matches=4))
    assert (fit.regression, fit.matches, fit.shots) == (None, 4, 360)


def test_a_shot_that_only_a_scout_saw_gets_the_rate_of_its_zone():
    tried = season(by_measures, 0)
    line = np.mean([each.scored for each in tried if each.features.zone == "line"])
    expected = fit_shot_quality(tried).expected([ShotFeatures("line", None)])
    assert expected == pytest.approx([line], abs=0.01)


def test_the_fit_is_that_of_scikit_learn(monkeypatch):
    monkeypatch.setattr(shot_quality, "RIDGE", 1e-6)
    monkeypatch.setattr(shot_quality, "PRIOR_SHOTS", 1e-3)
    tried = season(by_measures, 0)
    terms = [[*t.features.measures, *(t.features.zone == zone for zone in ZONES)] for t in tried]
    reference = LogisticRegression(alpha=1e-9, solver="newton-cg", tol=1e-8)
    rates = reference.fit(terms, [each.scored for each in tried]).predict_proba(terms)[:, 1]
    expected = fit_shot_quality(tried).expected([each.features for each in tried])
    assert expected == pytest.approx(rates, abs=0.005)


def test_bad_chances_are_told_from_bad_finishing():
    quality = fit_shot_quality(season(by_measures, 0, matches=30))
    crowded = [t for t in season(by_measures, 1) if t.features.measures.blockers == 2]
    wasteful = season(lambda chance: by_measures(chance) - 0.15, 2)[:300]
    crowded, wasteful = quality.rating(crowded), quality.rating(wasteful)
    assert crowded.goals / crowded.shots == pytest.approx(wasteful.goals / 300, abs=0.07)
    assert abs(crowded.excess) < crowded.margin
    assert wasteful.excess < -wasteful.margin


def squads(gifts, shots):
    """A thousand squads, in which each player scores so much more often than expected."""
    rng = np.random.default_rng(0)
    rates = rng.uniform(0.3, 0.75, (1000, len(gifts), shots))
    goals = (rng.random(rates.shape) < rates + np.array(gifts)[:, None]).sum(axis=2)
    sums = np.stack([goals, rates.sum(axis=2), (rates * (1 - rates)).sum(axis=2)], axis=2)
    return [[Rating(shots, *player) for player in squad] for squad in sums.tolist()]


def test_an_average_player_is_within_his_interval_19_times_in_20():
    within = [abs(rating.excess) <= rating.margin for (rating,) in squads([0], 60)]
    assert np.mean(within) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("gifts", "low", "high"),
    [([0] * 8, 0.03, 0.07), ([0.1] * 8, 0.02, 0.07), ([-0.2, 0.2] * 4, 0.95, 1)],
)
def test_players_are_told_apart_only_if_they_differ(gifts, low, high):
    assert low <= np.mean([differ(squad) for squad in squads(gifts, 30)]) <= high


def thrown(x, y, defence, **fields):
    places = np.full((14, 23, 2), 255, np.uint8)
    places[7 : 7 + len(defence)] = 6 * (np.array(defence)[:, None] + 1)
    move = Sketch((), 0, places.tobytes(), b"", b"")
    message, _ = shot("a", 0, None, move=move, **fields)
    return replace(message, x=x, y=y)


@pytest.mark.parametrize("place", [(31, 10), (9, 10)])
def test_a_chance_is_measured_at_either_end(place):
    defence = [(33, 10.5), (33, 13), (29, 10), (38.5, 9.5)]  # in the way, aside, behind, keeper
    zone, measures = features_of(thrown(*place, defence, situation="6v5"), HANDBALL)
    assert zone == "centre back"
    assert measures == pytest.approx((9, 2 * math.atan(1.5 / 9), 1, 2, 1, 1.5, 0.5))


def test_an_empty_goal_and_a_throw_from_the_own_half():
    assert features_of(thrown(31, 10, [(29, 10)]), HANDBALL).zone == "empty goal"
    long, _ = shot("a", 0, "goal", aim=(0, 9))  # from x = 32
    assert (features_of(long, HANDBALL).zone, aim_of(long, HANDBALL)) == ("own half", 1)
