from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backcourt_models.sport import BASKETBALL, HANDBALL
from backcourt_models.tactics.model import SIDES
from backcourt_models.tactics.paper_distance import PaperIndex
from tests import paper_reference as reference
from tests.moves import synthetic_moves


@given(st.integers(1, 70), st.sampled_from(SIDES), st.sampled_from([HANDBALL, BASKETBALL]))
def test_agrees_with_numpy_with_empty_slots(count, side, sport):
    moves = synthetic_moves(count, seed=count, sport=sport)
    for number, move in enumerate(moves[::3]):
        move.attack[number % 5] = move.defence[number % 4] = np.nan
    index = PaperIndex(moves, sport, side)
    matrix = index.pairwise()
    expected = reference.distances(reference.stacked(moves, side, sport.outfield), side)
    np.testing.assert_allclose(matrix, expected, rtol=1e-5)
    assert np.array_equal(matrix, matrix.T)
    assert np.array_equal(index.distances_to(moves[-1]), matrix[-1])


@pytest.mark.parametrize("frame", [0, 57, 109])
def test_known_values(frame):
    [move], [other] = synthetic_moves(1), synthetic_moves(1)
    other.attack[0, frame] += (3, 4)
    other.attack[6] += 9  # the keeper plays no part
    other.ball[frame, 1] -= 6
    other.defence[5] += (0, 1.2)

    def distance(side):
        return PaperIndex([move], HANDBALL, side).distances_to(other)[0]

    assert distance("offence") == pytest.approx((5 + 6 / 3) / 7)
    assert distance("defence") == pytest.approx(1.2 / 6)
    other.attack[1] = np.nan
    assert distance("offence") == pytest.approx((5 + 6 / 3) / 6)
    other.defence[:] = np.nan
    assert distance("defence") == np.inf


def test_absurd_places_do_not_overflow_into_near_ones():
    [move] = synthetic_moves(1)
    far = [replace(move, defence=np.full_like(move.defence, place)) for place in (-1e6, 1e6)]
    assert PaperIndex(far, HANDBALL, "defence").pairwise()[0, 1] == pytest.approx(3200 * 2**0.5)
