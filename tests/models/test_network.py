from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backcourt_models.network import PassNetwork, pass_value, pressure

passes = st.lists(st.tuples(*[st.sampled_from("abcdef")] * 2, st.floats(0.1, 3)), min_size=1)


def test_pressure_is_one_at_three_fifths_of_the_court_and_rises_towards_the_goal():
    assert pressure(0.6) == 1
    assert (pressure(0), pressure(1)) == pytest.approx((1.98238, 0.54946), abs=1e-4)
    assert pass_value(0.6, 0, weight=2) == pytest.approx(2 * (0.3 + 0.7 * 1.98238), abs=1e-4)


@given(passes, st.integers(2, 4))
def test_group_scores_equal_a_sum_over_the_passes(passes, size):
    network = PassNetwork()
    for passer, receiver, value in passes:
        network.add(passer, receiver, value, (0, 0), (0, 0))

    def score(group):
        return sum(value for a, b, value in passes if a != b and {a, b} <= set(group))

    players = {player for a, b, _ in passes for player in (a, b)}
    best = sorted(filter(None, map(score, combinations(players, size))), reverse=True)[:3]
    groups = network.groups((size,), top=3)[str(size)]
    assert [group.score for group in groups] == pytest.approx(best, abs=1e-3)
    assert [score(group.players) for group in groups] == pytest.approx(best, abs=1e-3)
