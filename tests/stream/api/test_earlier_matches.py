"""The attacks with which a live match is compared."""

import pytest
from msgspec.structs import replace

from backcourt_models.records import Team
from backcourt_offline.adding import add
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.simulator import write_match
from backcourt_stream.api.earlier_matches import EarlierMatches
from backcourt_stream.library.library import Library
from tests.plays import club_match


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    for seed in 1, 2, 3:  # one a day
        write_match(club_match(seed, 2), folder / f"day {seed}")
    list(add(Library(folder / "data"), sorted(folder.iterdir())))
    return EarlierMatches(Library(folder / "data"))


@pytest.fixture(scope="module")
def today():
    return analyze_to_log(club_match(2, 2).recording)[0]


def test_neither_the_match_itself_nor_a_later_one_is_usual(earlier, today):
    found = earlier.attacks(today.state, today.attacks())
    assert [{a.match for a in its} for its in found.values()] == [{"before match-002: day 1"}] * 2


def test_a_club_and_its_players_are_known_by_name_under_new_ids(earlier, today):
    home = today.state.teams[0]
    own = [replace(p, id=p.name, team="1") for p in today.state.players if p.team == home.id]
    state = replace(today.state, teams=(Team("1", home.name.upper()),), players=tuple(own))
    attacks = earlier.attacks(state, [])["1"]
    assert {attack.team for attack in attacks} == {"1"}
    assert set() < {shot.player for a in attacks for shot in a.shots} <= {p.name for p in own}
    nameless = replace(state, players=tuple(replace(player, name=None) for player in own))
    assert earlier.attacks(nameless, []) == {"1": []}
