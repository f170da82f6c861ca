from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

from backcourt_models.errors import InputError, TrainingError
from backcourt_models.sport import BASKETBALL, HANDBALL
from backcourt_models.tactics.model import SIDES
from backcourt_models.tactics.model_file import encode_model
from backcourt_models.tactics.paper_distance import PaperIndex, paper_tracks
from backcourt_offline.training import paper, som, train, trees
from tests import paper_reference as reference
from tests.moves import synthetic_moves

MOVES = synthetic_moves(60, plays=8)


@pytest.fixture(scope="module")
def matrix():
    return PaperIndex(MOVES, HANDBALL, "offence").pairwise()


@pytest.fixture(scope="module")
def model():
    return train(MOVES, sport=HANDBALL, method="paper")


def test_dbscan_agrees_with_scikit_learn(matrix):
    for setting, labels in trees.dbscan_candidates(matrix):
        dbscan = DBSCAN(setting["radius"], min_samples=2, metric="precomputed")
        assert reference.groups(labels()) == reference.groups(dbscan.fit_predict(matrix))


def test_linkage_agrees_with_scipy(matrix):
    tree = hierarchy.linkage(squareform(matrix), "complete")
    for setting, labels in trees.linkage_candidates(matrix):
        expected = hierarchy.fcluster(tree, setting["cutoff"], depth=int(setting["depth"]))
        assert reference.groups(labels()) == reference.groups(expected)


@pytest.mark.parametrize("radius", [3, 18, 30])
def test_the_map_agrees_with_one_trained_on_coordinates(radius):
    tracks = np.stack([paper_tracks(move, HANDBALL, "offence")[:, ::22] for move in MOVES])
    points = som.coordinates(tracks)
    expected = reference.batch_map(points, som.initial_neurons(points), radius)
    setting, labels = som.som_candidates(tracks)[radius - 3]
    assert setting == {"neighbourhood": radius}
    assert reference.groups(labels()) == reference.groups(expected)
    assert len(set(expected)) > 8, "the map has collapsed"


@pytest.mark.parametrize("side", SIDES)
def test_the_highest_weighted_silhouette_wins_and_finds_the_plays(model, side):
    catalogue = model.catalogue(side)
    scores = {s.algorithm: max(t.weighted_silhouette for t in s.trials) for s in catalogue.sweeps}
    assert list(scores) == ["DBSCAN", "complete linkage", "self-organising map"]
    assert scores[catalogue.chosen] == max(scores.values())
    assert np.sum(catalogue.silhouettes) / np.count_nonzero(catalogue.silhouettes) * len(
        catalogue.tactics
    ) == pytest.approx(max(scores.values()))
    groups = reference.groups(np.array(catalogue.labels))
    plays = [{MOVES[index].team for index in group} for group in groups]
    assert all(len(play) == 1 for play in plays)
    assert set.union(*plays) >= {f"play {number}" for number in range(8)}


def test_order_and_repeats_change_no_byte(model):
    again = [replace(move, match="the same match again") for move in MOVES]
    assert encode_model(train(again + MOVES[::-1], sport=HANDBALL, method="paper")) == encode_model(
        model
    )


def test_one_simulated_move_marks_the_model(model):
    marked = train([replace(MOVES[0], simulated=True), *MOVES[1:]], sport=HANDBALL, method="paper")
    assert (model.simulated, marked.simulated) == (False, True)
    assert marked.hash != model.hash


def test_seven_metres_are_stored_but_not_clustered():
    moves = [replace(move, situation="seven-metre") for move in MOVES[:5]] + MOVES[5:20]
    model = train(moves, sport=HANDBALL, method="paper")
    assert len(model.moves) == 20
    assert model.offence.moves == model.defence.moves == tuple(range(5, 20))
    with pytest.raises(TrainingError, match=r"has 7 and needs 10 .*seven metre: 5"):
        train(moves[:12], sport=HANDBALL, method="paper")


def test_basketball_with_a_slot_that_is_always_empty():
    moves = synthetic_moves(24, sport=BASKETBALL)
    for move in moves:
        move.attack[4] = np.nan
    model = train(moves, sport=BASKETBALL, method="paper")
    assert model.sport == BASKETBALL
    assert len(model.offence.tactics) >= 4


def test_a_side_that_never_differs_has_no_tactics():
    model = train(
        [replace(move, defence=MOVES[0].defence) for move in MOVES[:12]],
        sport=HANDBALL,
        method="paper",
    )
    assert (model.defence.tactics, model.defence.chosen) == ((), None)
    assert model.recognise(MOVES[0], "defence").reason == "no_tactics"


def test_refusals(monkeypatch):
    with pytest.raises(TrainingError, match="too few moves"):
        train([], sport=HANDBALL, method="paper")
    with pytest.raises(TrainingError, match="not all basketball"):
        train(MOVES, sport=BASKETBALL, method="paper")
    with pytest.raises(InputError, match="unknown method 'magic'"):
        train(MOVES, sport=HANDBALL, method="magic")
    monkeypatch.setattr(paper, "MAX_MOVES", 59)
    with pytest.raises(TrainingError, match="60 moves are too many"):
        train(MOVES, sport=HANDBALL, method="paper")
