"""The attacks with which a live match is compared."""

import pytest
from msgspec.structs import replace

from backcourt_models.amendments import shot_correction, with_shot
from backcourt_models.messages import Naming
from backcourt_models.records import Correction, Team
from backcourt_offline.adding import add
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.simulator import write_match
from backcourt_stream.api.earlier_matches import EarlierMatches
from backcourt_stream.library.amendments import use_names
from backcourt_stream.library.library import Library
from tests.plays import club_match


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    for seed in 1, 2, 3:  # one a day
        write_match(club_match(seed, 2), folder / f"day {seed}")
    list(add(Library(folder / "data"), sorted(folder.iterdir())))
    return Library(folder / "data")


@pytest.fixture
def earlier(library):
    return EarlierMatches(library)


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


def test_a_correction_counts_at_once_and_another_models_first_play_is_not_ours(
    library, earlier, today
):
    team = today.state.teams[0].id

    def plays(names):
        attacks = earlier.attacks(today.state, today.attacks(), names)[team]
        return {(a.tactic, a.name) for attack in attacks for a in attack.actions if a.tactic}

    ours, theirs = (
        {key: Naming("O1", "Offence 1", "Cross", False, "O1")} for key in ("aaaa", "bbbb")
    )
    assert plays(ours) == set()
    shot = next(s for a in library.log("day 1").attacks() for s in a.shots if s.team == team)
    record = with_shot(Correction(match="day 1", shot=shot.id, side="offence", tactic="O1"), shot)
    with library.writing() as db:  # as `add --model` does, whichever model is being served
        use_names(db, theirs)
    library.correct("day 1", shot_correction(record, theirs, "1"))
    assert plays(ours) == {("O1.bbbb", "Offence 1 (old, bbbb)")}
    assert plays(theirs) == {("O1", "Offence 1")}
