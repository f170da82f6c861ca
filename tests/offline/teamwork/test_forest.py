"""The forest against scikit-learn's."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from backcourt_offline.teamwork import forest
from backcourt_offline.teamwork.forest import Settings, grow_forest


def matches(count):
    rng = np.random.default_rng(1)
    features = rng.normal(size=(count, 6))
    features[:, 1] = features[:, 1].round()
    strength = features @ [2, 1, 0.5, 0, 0, 0] + rng.normal(size=count)
    return features, np.digitize(strength, [-1, 1]), np.arange(count) % 3 > 0


@pytest.mark.parametrize("settings", [Settings(2, 2), Settings(None, 4)])
def test_shares_and_importance_are_scikit_learns(settings, monkeypatch):
    monkeypatch.setattr(forest, "TREES", 4000)
    features, classes, known = matches(60)
    ours = grow_forest(features, classes, known, settings, np.random.default_rng(0))
    theirs = RandomForestClassifier(400, random_state=0, **settings._asdict())
    theirs.fit(features[known], classes[known])
    assert np.abs(ours.shares - theirs.predict_proba(features)).mean() < 0.02
    assert ours.importance == pytest.approx(theirs.feature_importances_, abs=0.03)


def test_the_results_of_held_out_matches_are_never_looked_at():
    features, classes, known = matches(30)
    one, other = (
        grow_forest(features, own, known, Settings(None, 2), np.random.default_rng(0)).shares
        for own in (classes, np.where(known, classes, 2 - classes))
    )
    assert np.array_equal(one, other)
