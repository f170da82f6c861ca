"""Centrality, average places, density and the result model, against known values."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier

from backcourt_models.messages import Edge
from backcourt_offline.assessment.passes.centrality import centralities
from backcourt_offline.assessment.passes.density import pass_density
from backcourt_offline.assessment.passes.places import average_places
from backcourt_offline.assessment.seasons.season import EVENTS
from backcourt_offline.assessment.teamwork import result_model
from backcourt_offline.assessment.teamwork.forest import Forest


def measured(values):
    edges = [Edge(*pair, 1, value) for pair, value in values.items()]
    return np.transpose(list(centralities(sorted(set("".join(values))), edges).values()))


def test_two_equal_routes_share_the_credit_and_a_weak_short_cut_gets_none():
    _, between, near = measured({"AB": 3, "AC": 3, "BD": 3, "CD": 3, "AD": 1})
    assert between == pytest.approx([0, 0.5 / 6, 0.5 / 6, 0])
    assert near == pytest.approx([2.5 / 3, 1 / 3, 1 / 3, 0])


def test_pagerank_of_a_star():
    rank, _, _ = measured({"AB": 1, "AC": 1, "BA": 5, "CA": 2})
    assert rank == pytest.approx([18 / 37, 19 / 74, 19 / 74])


def test_the_average_place_is_the_mean_of_the_path_and_skips_the_break():
    second, x = [0.0, 10, 100, 5000, 5020], [0.0, 30, 10, 50, 70]
    places = pl.DataFrame({"second": second, "x": x, "spell": [1, 1, 1, 2, 2]})
    places = places.with_columns(y=1.0, player=pl.lit("A"), match=pl.lit("m"))
    area = np.trapezoid(x[:3], second[:3]) + np.trapezoid(x[3:], second[3:])
    assert average_places(places.reverse()) == {"A": (pytest.approx(area / 120), 1, 2)}


def test_a_team_that_tires_leaves_the_band_of_chance():
    minutes = [*np.arange(0, 10, 0.1), *np.arange(10, 20, 0.5)]
    row = {"match": "m", "team": "A", "period": 1, "type": "pass", "receiver": "B"}
    rows = [row | {"minute": float(at)} for at in minutes] + [row | {"team": "Z", "minute": 20.0}]
    steps = pass_density(pl.DataFrame(rows, EVENTS), "A")
    assert [(step.start, step.rate) for step in steps] == [(0, 10), (5, 10), (10, 2), (15, 2)]
    assert all(2 < step.chance_low < 6 < step.chance_high < 10 for step in steps)


def test_the_forest_agrees_with_scikit_learns():
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 2, 600)
    features = rng.normal(size=(600, 4)) + np.outer(labels, [0, 0, 1, 2])
    known, new, settings = slice(200), slice(200, None), {"max_depth": 4, "max_features": 2}
    ours = Forest(features[known], labels[known], 0, **settings).grow(150)
    theirs = RandomForestClassifier(150, oob_score=True, random_state=0, **settings)
    theirs.fit(features[known], labels[known])
    assert np.mean(ours.predict(features[new]) == theirs.predict(features[new])) > 0.95
    assert ours.out_of_bag_accuracy() == pytest.approx(theirs.oob_score_, abs=0.03)
    assert ours.importance() == pytest.approx(theirs.feature_importances_, abs=0.04)


@pytest.mark.parametrize("signal", [True, False])
def test_the_model_beats_the_baseline_on_a_signal_only(signal):
    rng = np.random.default_rng(0)
    labels = np.repeat([-1, 0, 0, 1], 15)
    features = rng.normal(size=(60, 2)) + np.outer(labels, [0, 10 * signal])
    model = result_model.fit_result_model(features, ["noise", "clue"], labels, repeats=1, seed=0)
    assert (model.baseline, model.beats_baseline) == (0.5, signal)
    assert ("does not beat" in result_model.verdict(model)) != signal
    assert not signal or model.importance["clue"] > 0.6
