"""The search, against exact answers."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy.optimize import linear_sum_assignment

from backcourt_models.errors import InputError
from backcourt_offline.assessment.passes.study import network_of
from backcourt_offline.assessment.seasons.reading import read_season
from backcourt_offline.assessment.teamwork.constraints import Constraints
from backcourt_offline.assessment.teamwork.indicators import match_indicators
from backcourt_offline.assessment.teamwork.lineup import LineupSearch, anneal
from backcourt_offline.assessment.teamwork.position_scores import formation_slots, position_scores
from backcourt_offline.assessment.teamwork.study import study_teamwork

PAPER = [f"Huskies_{p}" for p in ["G1", "D3", "D1", "D2", "D5", "F2", "M3", "M1", "M6", "F1", "F6"]]


@pytest.fixture(scope="module")
def huskies(real_data):
    return read_season([real_data / "football" / "huskies"])


def selection(season, weight):
    network = network_of(season.events.filter(team="Huskies"))
    slots = formation_slots("football", "4-4-2")
    return LineupSearch(position_scores(season, "Huskies"), network, slots, weight)


@pytest.mark.parametrize("seed", range(3))
def test_annealing_finds_what_trying_every_order_finds(seed):
    rng = np.random.default_rng(seed)
    gains, pair_values = rng.uniform(0, 10, (8, 4)), np.triu(rng.uniform(0, 6, (8, 8)), 1)
    pair_values += pair_values.T

    def worth(rows):
        return gains[rows, range(4)].sum() + pair_values[np.ix_(rows, rows)].sum() / 2

    assert tuple(anneal(gains, pair_values, rng)) == max(permutations(range(8), 4), key=worth)


def test_without_coordination_the_search_finds_the_exact_assignment(huskies):
    choice = selection(huskies, 0)
    scores = np.nan_to_num(choice.scores, nan=-1e6)
    exact = scores[linear_sum_assignment(scores, maximize=True)].mean()
    assert exact == pytest.approx(96.92, abs=0.005)
    assert choice.best({}).objective == pytest.approx(exact, abs=1e-3)


def test_the_search_beats_the_papers_eleven(huskies):
    choice = selection(huskies, 0.3)
    assert choice.rate(PAPER).position_score == pytest.approx(94.43, abs=0.005)
    assert choice.best({}).objective > choice.rate(PAPER).objective + 0.5


def test_pins_absences_and_splits(huskies):
    constraints = Constraints("4-3-3", pins=["m7", "M1=D"], without=["Huskies_F2"], min_matches=15)
    study = study_teamwork(huskies, "Huskies", constraints, repeats=0)
    picked = {pick.player.removeprefix("Huskies_"): pick.position for pick in study.lineup.picks}
    assert ("".join(picked.values()), picked["M1"]) == ("GKDDDDMMMFFF", "D")
    assert "M7" in picked
    assert not {"F2", "F6"} & picked.keys()
    assert [(s.name, s.won, s.drawn, s.lost) for s in study.splits] == [
        ("Home", 10, 4, 5),
        ("Away", 3, 6, 10),
        ("Coach1", 2, 2, 5),
        ("Coach2", 2, 1, 2),
        ("Coach3", 9, 7, 8),
    ]


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (Constraints("4-4-3"), "unknown formation"),
        (Constraints(without=["G1"]), "no keeper is left"),
        (Constraints(pins=["G1=F"]), "with these pins"),
        (Constraints(pins=["F1=F", "F2=F", "F3=F"]), "with these pins"),
        (Constraints(pins=["F1"], without=["f1"]), "both pinned and left out"),
        (Constraints(pins=["F99"]), "unknown player 'F99'"),
    ],
)
def test_impossible_constraints_are_named(huskies, constraints, message):
    with pytest.raises(InputError, match=message):
        study_teamwork(huskies, "Huskies", constraints, repeats=0)


def test_a_player_who_is_not_in_the_chosen_matches_can_be_left_out(huskies):
    study = study_teamwork(huskies, "Huskies", Constraints(without=["F6", "M1"]), only=["1"])
    assert "Huskies_F6" not in [member.player for member in study.squad]
    assert study.constraints == ["Formation: 1 GK, 4 D, 4 M, 2 F.", "Cannot play: F6, M1."]
    with pytest.raises(InputError, match="'F6' must play but has no completed pass"):
        study_teamwork(huskies, "Huskies", Constraints(pins=["F6"]), only=["1"])


def test_correlations_need_enough_matches_and_come_with_their_chance_level(huskies):
    few = study_teamwork(huskies, "Huskies", Constraints(), only=list("12345"), repeats=0)
    assert few.correlations == {}
    assert "No correlations" in few.notes[-1]
    # The tables give 0.320 as the critical value of r at 5% for 36 degrees of freedom.
    assert "±0.32" in study_teamwork(huskies, "Huskies", Constraints(), repeats=0).notes[-1]


def test_goals_do_not_reach_the_indicators(huskies):
    indicators = match_indicators(huskies, "Huskies")
    blind = replace(huskies, fixtures=huskies.fixtures.clear())
    assert indicators.equals(match_indicators(blind, "Huskies"))
    # The files log a save attempt for each goal conceded, and none of those may count as a save.
    attempts = huskies.events.filter(team="Huskies", type="save attempt").group_by("match").len()
    rows = indicators.join(huskies.fixtures.filter(team="Huskies"), "match").join(attempts, "match")
    assert rows.filter(pl.col("saves") > pl.col("len") - pl.col("conceded")).is_empty()
    assert rows["saves"].sum() > rows["len"].sum() / 3
