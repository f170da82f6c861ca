import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from backcourt_models.tactics.silhouette import NOISE, silhouette_filter
from tests import paper_reference as reference


def on_a_line(*places):
    return np.abs(np.subtract.outer(places, places)).astype(np.float32)


@given(st.integers(0, 10_000), st.floats(0.1, 1.5))
def test_agrees_with_scikit_learn(seed, spread):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-1, 14, 60)
    points = rng.normal(0, 2, (15, 3))[labels] + rng.normal(0, spread, (60, 3))
    matrix = cdist(points, points).astype(np.float32)
    result = silhouette_filter(matrix, labels)
    expected, weighted = reference.filtered(matrix, labels)
    assert reference.groups(result.labels) == reference.groups(expected)
    assert result.weighted_silhouette == pytest.approx(weighted, rel=1e-5)


def test_known_value_ignores_noise_and_clusters_of_one():
    result = silhouette_filter(on_a_line(0, 1, 10, 11, 2, 9), np.array([7, 7, 3, 3, NOISE, 5]))
    assert result.labels.tolist() == [0, 0, 1, 1, NOISE, NOISE]
    assert result.weighted_silhouette == pytest.approx(9.5 / 10.5 + 8.5 / 9.5)


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [0, 0, 1, 2], [0, 1, 0, 1], [NOISE] * 4])
def test_fewer_than_two_good_clusters_are_no_result(labels):
    result = silhouette_filter(on_a_line(0, 1, 10, 11), np.array(labels))
    assert (result.clusters, result.kept, result.weighted_silhouette) == (0, 0, 0)
