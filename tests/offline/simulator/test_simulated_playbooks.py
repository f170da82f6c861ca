"""The plays as they are written, and how far one run strays from them."""

from random import Random

import numpy as np
import pytest

from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.simulator.playbook import SIX, playbook
from backcourt_offline.simulator.plays import NAMED_PLAYS, Play, Run, Touch
from backcourt_offline.simulator.random_play import draw_play, metres_covered
from backcourt_offline.simulator.variation import vary

BACK_COURT = Play(
    "Back court",
    (
        Touch("CB", 13j, 3 + 13j, 1.0, runs=(Run("LB", -5.8 + 16j, 1.0),)),
        Touch("RB", 6 + 17j, 6 + 12j, 2.0),
    ),
)


def own_plays(count, **settings):
    chosen = Settings(random_plays=count, named_plays=False, **settings)
    return [playbook(chosen, club) for club in range(6)]


def test_length_and_distance_of_a_known_play():
    assert BACK_COURT.seconds == pytest.approx(3 + 5 / 12)
    assert metres_covered(BACK_COURT.touches) == pytest.approx({"CB": 3, "LB": 4, "RB": 10}, 0.01)


def test_each_club_has_five_or_six_named_plays():
    books = [playbook(Settings(), club) for club in range(6)]
    assert all(len(book) in (5, 6) and set(book) <= set(NAMED_PLAYS) for book in books)
    assert len(set(books)) >= 5


@pytest.mark.parametrize("count", [4, 100])
def test_no_other_club_has_a_clubs_random_plays(count):
    books = own_plays(count)
    plays = [play for book in books for play in book]
    assert [len(book) for book in books] == [count] * 6
    assert len({play.name for play in plays}) == 6 * count
    assert len({(play.chain, play.roles) for play in plays}) == 6 * count


def test_a_playbook_depends_on_its_own_seed_only():
    assert own_plays(3) == own_plays(3, minutes=5, clubs=2, tight=True)
    assert own_plays(3) == [book[:3] for book in own_plays(5)]
    assert own_plays(3) != own_plays(3, playbook_seed=1)


def test_two_clubs_meet_in_every_match_and_run_their_own_plays():
    settings = Settings(minutes=8, clubs=2, random_plays=3, free_play=0)
    books = {
        team: {play.name for play in playbook(settings, club)}
        for club, team in enumerate(("Northport HC", "Eastfield HC"))
    }
    for seed in range(4):
        runs = simulate_match(seed, settings).truth.plays
        assert {run.team for run in runs} == set(books)
        assert all(run.name in books[run.team] for run in runs)


def test_drawn_openings_vary_in_length_and_two_to_five_players_run_in_them():
    rng = Random(1)
    plays = [draw_play(rng, SIX) for _ in range(400)]
    seconds = [play.seconds for play in plays]
    assert 4 <= min(seconds) < 4.5
    assert 12 < max(seconds) <= 14
    assert np.median(seconds) == pytest.approx(6.5, abs=0.5)
    assert {len(play.roles) for play in plays} == {2, 3, 4, 5}
    assert min(min(metres_covered(play.touches).values()) for play in plays) >= 4


def test_an_option_changes_the_ending_alone():
    drawn = [play for book in own_plays(20) for play in book]
    assert np.mean([bool(play.option) for play in drawn]) == pytest.approx(0.4, abs=0.12)
    for play in (*NAMED_PLAYS, *drawn):
        other = play.with_option()
        assert other.touches[: len(play.touches) - 1] == play.touches[:-1]
        assert other.roles == play.roles
        assert (other.chain[-1] != play.chain[-1]) == bool(play.option)
        assert other.mirrored() == play.mirrored().with_option()


@pytest.mark.parametrize(("tight", "metres"), [(False, 0.75), (True, 0.47)])
def test_waypoints_scatter_by_the_stated_distance(tight, metres):
    rng = Random(1)
    spots = np.array(
        [vary(rng, BACK_COURT, 1.0, tight=tight).touches[1].release for _ in range(3000)]
    )
    assert spots.mean() == pytest.approx(6 + 12j, abs=0.05)
    assert spots.std() / np.sqrt(2) == pytest.approx(metres, abs=0.03)
