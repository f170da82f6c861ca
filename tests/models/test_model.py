from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from backcourt_models.errors import ModelError
from backcourt_models.sport import BASKETBALL, HANDBALL
from backcourt_models.tactics.model import SIDES
from backcourt_offline.training import train
from tests import paper_reference as reference
from tests.moves import synthetic_moves

MOVES = synthetic_moves(48)


@pytest.fixture(scope="module")
def model():
    return train(MOVES, sport=HANDBALL, method="paper")


@pytest.mark.parametrize("side", SIDES)
def test_a_move_joins_the_cluster_where_its_silhouette_would_be_a_tenth(model, side):
    catalogue, reasons = model.catalogue(side), set()
    for move in synthetic_moves(20, free=0.5, seed=1):
        matrix = reference.distances(reference.stacked([*MOVES, move], side), side)
        kept = np.array([*catalogue.labels, 0]) >= 0
        among, labels = matrix[np.ix_(kept, kept)], np.array(catalogue.labels)[kept[:-1]]
        fits = [
            silhouette_samples(among, [*labels, label], metric="precomputed")[-1]
            for label in range(len(catalogue.tactics))
        ]
        verdict = model.recognise(move, side)
        reasons.add(verdict.reason)
        if max(fits) >= 0.1:
            tactic = catalogue.tactics[np.argmax(fits)]
            assert (verdict.tactic, verdict.name) == (tactic.id, tactic.name)
            assert verdict.confidence == pytest.approx(max(fits), abs=1e-3)
        else:
            assert (verdict.tactic, verdict.name, verdict.confidence) == (None, None, 0)
        closest = matrix[-1, :-1].argsort()[:3]
        assert [near.t_ms for near in verdict.nearest] == [MOVES[i].t_ms for i in closest]
        assert verdict.nearest[0].distance == pytest.approx(matrix[-1, closest[0]], abs=1e-3)
    assert reasons == {None, "low_silhouette"}


def without_defenders(move, count):
    defence = move.defence.copy()
    defence[:count] = np.nan
    return replace(move, defence=defence)


@pytest.mark.parametrize(
    ("move", "reason", "neighbours"),
    [
        (replace(MOVES[0], situation="seven-metre"), "seven_metre", 3),
        (replace(MOVES[0], attack=MOVES[0].attack - (20, 0)), "own_half", 3),
        (without_defenders(MOVES[0], 3), "too_few_players", 3),
        (without_defenders(MOVES[0], 7), "too_few_players", 0),
    ],
)
def test_moves_that_cannot_be_tactics_say_why(model, move, reason, neighbours):
    verdict = model.recognise(move, "defence")
    assert (verdict.tactic, verdict.reason, len(verdict.nearest)) == (None, reason, neighbours)


def test_a_short_handed_defence_is_still_recognised(model):
    move = MOVES[model.defence.tactics[0].representative]
    assert model.recognise(without_defenders(move, 1), "defence").tactic == "D1"


def test_another_sport_is_refused(model):
    with pytest.raises(ModelError, match="for handball"):
        model.recognise(synthetic_moves(1, sport=BASKETBALL)[0], "offence")
