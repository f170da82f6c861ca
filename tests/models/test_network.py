from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backcourt_models.passing.groups import strongest
from backcourt_models.passing.network import PassNetwork
from backcourt_models.passing.values import pass_kind, pass_value, pressure
from backcourt_models.sport import BASKETBALL, HANDBALL

values = st.integers(1000, 30_000).map(lambda units: units / 10_000)
passes = st.lists(st.tuples(*[st.sampled_from("abcdef")] * 2, values), min_size=1)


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

    players = {player for a, b, _ in passes if a != b for player in (a, b)}
    best = sorted(filter(None, map(score, combinations(players, size))), reverse=True)[:3]
    groups = network.groups((size,), top=3)[str(size)]
    assert [group.score for group in groups] == pytest.approx(best, abs=1e-3)
    assert [score(group.players) for group in groups] == pytest.approx(best, abs=1e-3)


@given(passes, passes)
def test_neither_order_nor_passes_taken_out_again_leave_a_trace(kept, dropped):
    plain, worn = PassNetwork(), PassNetwork()
    for network, rows, times in (
        (plain, kept, 1),
        (worn, dropped + kept[::-1], 1),
        (worn, dropped, -1),
    ):
        for passer, receiver, value in rows:
            network.add(passer, receiver, value, (value, 1), (2, value), times)
    assert (plain.nodes(), plain.edges()) == (worn.nodes(), worn.edges())
    assert plain.groups((2, 3), 5) == worn.groups((2, 3), 5)


@pytest.mark.parametrize(("seed", "linked"), [(0, 1), (1, 0.5), (2, 0.1), (3, 0.01)])
def test_the_search_of_a_large_squad_finds_what_trying_every_group_finds(seed, linked):
    rng = np.random.default_rng(seed)
    strength = np.triu(rng.integers(1, 30, (22, 22)) * (rng.random((22, 22)) < linked), 1)
    strength += strength.T
    cell = strength.tolist()
    for size in (4, 5):
        every = [
            (list(group), sum(cell[a][b] for a, b in combinations(group, 2)))
            for group in combinations(range(22), size)
        ]
        assert strongest(strength, size, 10) == sorted(every, key=lambda group: -group[1])[:10]


@pytest.mark.parametrize(
    ("sport", "origin", "destination", "kind"),
    [
        (HANDBALL, (3, 10), (25, 4), "outlet"),
        (HANDBALL, (3, 10), (9, 6), "build-up"),
        (HANDBALL, (38, 1), (36, 10), "kempa"),
        (HANDBALL, (29, 15), (38, 19), "wing"),
        (HANDBALL, (28, 10), (33.5, 8), "pivot"),
        (HANDBALL, (33.5, 12), (33.5, 8), "simple"),
        (HANDBALL, (29, 15.5), (29, 4.5), "skip"),
        (HANDBALL, (30, 10), (29, 11), "hand-off"),
        (BASKETBALL, (20, 7), (26, 8), "inside"),
        (BASKETBALL, (26, 8), (27, 0.5), "kick-out"),
    ],
)
def test_kinds_of_pass_on_either_flank(sport, origin, destination, kind):
    mirrored = [(x, sport.width - y) for x, y in (origin, destination)]
    assert pass_kind(origin, destination, sport) == pass_kind(*mirrored, sport) == kind
