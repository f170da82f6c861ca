import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import cluster, metrics
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale, scale

from backcourt_models.errors import InputError
from backcourt_offline.assessment.profiles import (
    Profile,
    algorithms,
    compare,
    point_set,
    read_athletes,
)
from backcourt_offline.assessment.profiles.charts import map_chart
from backcourt_offline.assessment.profiles.export import profile_json
from backcourt_offline.assessment.profiles.kmeans import k_means
from backcourt_offline.assessment.profiles.preparation import PREPARATIONS
from backcourt_offline.assessment.profiles.report import profile_report
from tests.squads import TRUTH, athletes_of, squad


@pytest.fixture(scope="module")
def comparison():
    return compare(squad())


def check_indices(comparison):
    assert len(comparison.candidates) == 18
    for candidate in comparison.candidates:
        placed = candidate.labels >= 0
        data = comparison.prepared[candidate.preparation].points[placed], candidate.labels[placed]
        if len(candidate.sizes) < 2:
            assert candidate.indices is None
            continue
        scores = metrics.silhouette_score, metrics.calinski_harabasz_score
        expected = [score(*data) for score in (*scores, metrics.davies_bouldin_score)]
        assert list(candidate.indices) == pytest.approx(expected, abs=1e-7)


def test_the_known_types_are_recommended(comparison):
    assert comparison.recommended.labels.tolist() == TRUTH.tolist()
    assert [prepared.elbow for prepared in comparison.prepared.values()] == [3, 3, 3]
    check_indices(comparison)


def test_mmash_gives_the_full_comparison_with_scikit_learns_indices(real_data):
    comparison = compare(read_athletes(real_data / "athletes" / "mmash.csv"))
    check_indices(comparison)
    assert len(comparison.recommended.sizes) <= 7
    assert "overlap" in Profile(comparison).verdict
    assert any("A 0 lies far" in note and "Age" in note for note in comparison.notes)


def test_k_means_puts_the_papers_guards_together(real_data):
    table = read_athletes(real_data / "athletes" / "guards_2014_15.csv")
    guards = table.select(["points", "rebounds", "assists"])
    profile = Profile(compare(guards, method="guards", algorithms=["k-means"], k=6))
    surnames = [{name.split()[-1] for name in cluster.members} for cluster in profile.clusters]
    assert {"Paul", "Wall", "Lawson", "Rubio", "Rondo"} in surnames
    assert any({"Westbrook", "Harden", "Curry", "Bryant", "Lillard"} <= own for own in surnames)


def test_preparations_agree_with_scikit_learn():
    a, b, c = np.random.default_rng(1).normal(size=(3, 200))
    values = np.column_stack([a, 50 * (a + 0.6 * b) + 400, c, -a])  # r = 0.86 and -1 with the first
    values[0, 2] = np.nan
    by_mean, by_zero = np.nan_to_num(values, nan=np.nanmean(values[:, 2])), np.nan_to_num(values)
    expected = {
        "min-max": minmax_scale(by_mean[:, [0, 2]]),
        "zero-fill": minmax_scale(by_zero[:, :3]),
        "pca": scale(PCA(2).fit_transform(np.nan_to_num(scale(values)))),
        "pca-unscaled": scale(PCA(2).fit_transform(by_mean)),
    }
    for name, points in expected.items():
        found = PREPARATIONS[name].fit(values).place(values)
        assert np.abs(found) == pytest.approx(np.abs(points), abs=1e-5), name


@pytest.mark.parametrize("k", [2, 4, 7])
def test_k_means_and_ward_agree_with_scikit_learn(k):
    values = np.random.default_rng(k).random((60, 3))
    comparison = compare(
        athletes_of(values), preparations=["min-max"], algorithms=["agglomerative"], k=k
    )
    points = comparison.prepared["min-max"].points
    ward = cluster.AgglomerativeClustering(k).fit_predict(points)
    assert metrics.adjusted_rand_score(ward, comparison.recommended.labels) == 1
    found = k_means(points, k)
    settled = cluster.KMeans(k, init=found.points, n_init=1).fit(points)
    assert found.error == pytest.approx(settled.inertia_ / 60)
    assert (
        found.error <= cluster.KMeans(k, n_init=3, random_state=0).fit(points).inertia_ / 60 + 1e-12
    )


@pytest.mark.parametrize("bandwidth", [0.2, 0.35])
def test_mean_shift_agrees_with_scikit_learn(bandwidth):
    points = np.random.default_rng(0).random((30, 2))
    expected = cluster.MeanShift(bandwidth=bandwidth).fit(points).cluster_centers_
    assert algorithms.density_peaks(points, bandwidth) == pytest.approx(expected)


def test_the_guard_variant_scales_by_the_mean_and_has_real_centres():
    athletes = squad()
    profile = Profile(compare(athletes, method="guards"))
    assert profile.prepared.points == pytest.approx(athletes.values / athletes.values.mean(axis=0))
    assert len(profile.clusters) == profile.prepared.elbow
    for found in profile.clusters:
        row = athletes.names.index(found.members[0])
        assert list(found.centre.values()) == athletes.values[row].tolist()
        assert (
            profile.candidate.rule.anchors.tolist().count(profile.prepared.points[row].tolist())
            == 1
        )


@settings(max_examples=4)
@given(st.integers(0, 999), st.sampled_from([1e-9, 0.3048, 2.54, 1e6]))
def test_neither_units_nor_the_order_of_rows_change_an_assignment(seed, factor):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 9, (20, 3)).astype(float)  # whole numbers, for many ties
    values[3, 1] = np.nan
    order = rng.permutation(20)
    before = compare(athletes_of(values))
    after = compare(athletes_of(values[order] * [1, factor, 1]))
    for one, other in zip(before.candidates, after.candidates, strict=True):
        assert one.labels[order].tolist() == other.labels.tolist()
    fahrenheit = compare(athletes_of(values * [1, 1.8, 1] + [0, 32, 0]))
    assert fahrenheit.recommended.labels.tolist() == before.recommended.labels.tolist()


def test_every_candidate_assigns_an_athlete_of_the_table_to_his_own_cluster():
    athletes = squad()
    athletes.values[5, 0] = np.nan
    comparison = compare(athletes)
    for candidate in comparison.candidates:
        profile = Profile(comparison, candidate)
        for row in (0, 5, 17, 31):
            pairs = zip(athletes.features, athletes.values[row], strict=True)
            found = profile.assign({name: value for name, value in pairs if not np.isnan(value)})
            assert (found.cluster or 0) == candidate.labels[row] + 1


def test_the_largest_unit_does_not_decide_an_assignment(comparison):
    # In real units the steps would put him with the short and quick.
    found = Profile(comparison).assign({"HEIGHT": 201, "sprint": 4.6, "steps": 10_200})
    assert (found.cluster, found.notes) == (1, ())


def test_a_newcomer_with_gaps_or_doubtful_values(comparison):
    profile = Profile(comparison)
    partly = profile.assign({"height": 177})
    assert partly.cluster == 2
    assert partly.notes[0].startswith("Not given")
    assert "check the unit: height" in profile.assign({"height": 1.9}).notes[-1]
    dbscan = Profile(comparison, comparison.candidates[2])
    assert dbscan.assign({"height": 150, "sprint": 7, "steps": 100}).cluster is None
    for values, cause in [
        ({"weight": 80}, "unknown feature 'weight'"),
        ({"height": np.nan}, "cannot"),
    ]:
        with pytest.raises(InputError, match=cause):
            profile.assign(values)


def test_clusters_are_described_by_what_sets_them_apart(comparison):
    tall, quick, tireless = Profile(comparison).clusters
    assert tall.title == "High height, high sprint"
    assert quick.title.startswith("Very low sprint")
    steps = squad().values[:, 2]
    mean, overall = steps[TRUTH == 2].mean(), steps.mean()
    assert tireless.description == f"Very high steps ({mean:.0f} against {overall:.0f} overall)."


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(point_set, "SAMPLE", 100)
    monkeypatch.setattr(algorithms, "AFFINITY_SAMPLE", 50)
    truth = np.arange(400) % 3
    values = 10 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(400, 3))
    comparison = compare(athletes_of(values), preparations=["pca"])
    assert metrics.adjusted_rand_score(truth, comparison.recommended.labels) == 1
    assert comparison.notes == [
        "Fitted on a sample of 100 of the 400 athletes, and then applied to all: "
        "agglomerative, dbscan, mean-shift, birch.",
        "Fitted on a sample of 50 of the 400 athletes, and then applied to all: affinity.",
        "Silhouettes, the elbow and the charts use a sample of 100.",
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "k", "sizes"),
    [
        ([[1, 5], [2, 6], [9, 20]], None, [2, 1]),
        ([[1], [2], [9]], 3, [1, 1, 1]),
        ([[0], [0], [0], [1], [1]], None, [3, 2]),
        ([[1, 2], [1, 2], [3, 4], [3, 4], [5, 0], [5, 0]], None, [2, 2, 2]),
        ([[1, 5], [2, 6], [9, 20], [3, 3]], 1, [4]),
    ],
)
def test_tiny_tables(values, k, sizes):
    comparison = compare(athletes_of(values), k=k)
    assert comparison.recommended.sizes == sizes
    for candidate in comparison.candidates:
        profile = Profile(comparison, candidate)
        profile_report(profile, profile.assign({"a": 2}))
        assert b'"format":"backcourt-profiles"' in profile_json(profile)
    if k == 1:
        assert Profile(comparison).verdict == "There is one cluster, so nothing is told apart."


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([[1], [2]], {}, "needs 3 athletes with values, and there are 2"),
        ([[1], [1], [1]], {}, "no column of numbers differs"),
        ([[1], [1], [2]], {"k": 3}, "k must be from 1 to 2"),
        ([[1], [2], [3]], {"algorithms": ["som"]}, "unknown algorithm 'som'"),
        ([[-1], [2], [3]], {"method": "guards"}, "without negative values"),
        ([[1], [2], [1e200]], {}, "beyond the limit"),
    ],
)
def test_what_cannot_be_clustered(values, options, cause):
    with pytest.raises(InputError, match=cause):
        compare(athletes_of(values), **options)


def test_zeros_and_missing_values():
    table = athletes_of([[20, 0], [21, 1], [0, 2], [23, np.nan], [22, 5]])
    assert "A 0 lies far from all other values in a." in table.select().notes[-1]
    filled = table.select(zero_is_missing=["a"])
    assert np.argwhere(np.isnan(filled.values)).tolist() == [[2, 0], [3, 1]]
    complete = table.select(zero_is_missing=["a"], drop_incomplete=True)
    assert complete.names == ("Player 1", "Player 2", "Player 5")
    assert complete.notes == ("Left out for missing values: Player 3, Player 4.",)


def test_the_map_draws_a_newcomer_where_he_was_assigned():
    profile = Profile(compare(squad()))
    newcomer = profile.assign({"steps": 16500})
    *clusters, ring = map_chart(profile, newcomer)["data"]
    apart = [
        np.hypot(np.mean(c["x"]) - ring["x"][0], np.mean(c["y"]) - ring["y"][0]) for c in clusters
    ]
    assert np.argmin(apart) + 1 == newcomer.cluster
    assert min(apart) < 0.3
