from dataclasses import replace

import numpy as np
import pytest

from backcourt_models.neighbours import NeighbourSearch
from backcourt_models.shape import Emphasis, ShapeDistance, gaps, traces_of
from backcourt_models.sport import HANDBALL
from tests.moves import mirror_image, synthetic_moves

DISTANCE = ShapeDistance((Emphasis("ball", 1, 4), Emphasis("runs", 3, 4)), (1, 0.8, 1.25))
BALL = ShapeDistance(DISTANCE.emphases[:1], DISTANCE.tempos)
MOVE = synthetic_moves(1)[0]


def views(moves, distance=DISTANCE):
    return distance.views(traces_of(moves, HANDBALL, "offence"))


def between(move, other, distance):
    return gaps(views([move], distance), views([other], distance)[:, 0])[0, 0]


def test_known_distances():
    assert between(mirror_image(MOVE), MOVE, DISTANCE) < 0.01
    still = replace(MOVE, ball=np.full((110, 2), (30, 15), np.float32))
    assert between(replace(still, ball=np.add(still.ball, (3, 4))), still, BALL) == pytest.approx(5)


def test_a_faster_run_is_the_same_move():
    ago = np.arange(109, -1, -1)[:, None] / 20
    slow, fast = (replace(MOVE, ball=(34, 12) - ago * pace * (1, 2)) for pace in (1, 1.25))
    assert between(fast, slow, BALL) < 0.1 * between(fast, slow, ShapeDistance(BALL.emphases, (1,)))


@pytest.mark.parametrize("stored", [2, 128, 300])
def test_the_search_is_exact(stored):
    plain = views(synthetic_moves(stored))[:, 0]
    search = NeighbourSearch(plain)
    for query in views(synthetic_moves(15, seed=1)):
        expected = np.linalg.norm(query[:, None] - plain, axis=2).min(axis=0)
        found, distances = search.nearest(query, 3)
        assert found.tolist() == expected.argsort()[:3].tolist()
        assert distances == pytest.approx(expected[found], rel=1e-4)
