"""Each row of a line-up finds its player, or is named."""

import logging

import polars as pl
import pytest

from backcourt_models.records import Player, position_of
from backcourt_stream.sources.matches import read_matches
from backcourt_stream.sources.positions.squads import Mention, Squads

NAMES = "Søren Tønnby", "Jan Möllner", "Paweł Grodzki", "Kai Erik Lundby", "Ómar Þórðarson"
NAMES += "Luka Đorđić", "Nils Håland", "Tim O’Neil", "Ole Brandt", "Timo Brandt", "Player 7"
SQUADS = Squads(["A"], [Player(f"p{i}", "A", name) for i, name in enumerate(NAMES)])


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Tonnby, Soren", "Søren Tønnby"),
        ("Soeren Toennby", "Søren Tønnby"),
        ("MOELLNER Jan", "Jan Möllner"),
        ("Jan Mollner", "Jan Möllner"),
        ("Jan Peter Möllner", "Jan Möllner"),
        ("Grodzki, Pawel", "Paweł Grodzki"),
        ("Lundby, Kai", "Kai Erik Lundby"),
        ("K. E. Lundby", "Kai Erik Lundby"),
        ("Omar Thordarson", "Ómar Þórðarson"),
        ("Luka Djordjic", "Luka Đorđić"),
        ("Haaland", "Nils Håland"),
        ("Tim ONeil", "Tim O’Neil"),
        ("T. Brandt", "Timo Brandt"),
        ("Brandt", None),
        ("Jan Brandt", None),
        ("Mats Lundby", None),
        ("7", None),
    ],
)
def test_a_name_fits_one_player_or_none(written, name):
    found = SQUADS.find(Mention(id=written))
    assert (found and found.name) == name


@pytest.mark.parametrize(
    ("mention", "id"),
    [
        (Mention(None, "1", "Timo Brandt"), "02"),
        (Mention(None, "2"), "02"),
        (Mention("A", None, None, "#07"), "01"),
        (Mention(None, None, None, "1"), "02"),
        (Mention(None, None, None, "3"), "03"),
        (Mention(None, None, "Jan Möllner", "7"), None),
    ],
    ids=["a club's own ids", "zeros lost", "as typed", "no team", "id for a number", "a stranger"],
)
def test_ids_and_numbers_of_two_sources_are_not_confused(mention, id):
    people = Player("01", "A", "Ole Brandt", "7"), Player("02", "A", "Timo Brandt", "1")
    found = Squads(["A"], [*people, Player("03", "A")]).find(mention)
    assert (found and found.id) == id


def test_a_column_of_shirt_numbers_is_not_taken_for_ids(export, tmp_path):
    reversed_ids = (8 - pl.col("number")).alias("league id")
    export.with_columns(reversed_ids).write_csv(tmp_path / "positions.csv")
    (tmp_path / "lineup.csv").write_text("Mannschaft,Nr,Position\nTV Süd,1,TW\n", encoding="utf-8")
    (lineup,) = read_matches(tmp_path)[0].timeline
    assert [position_of(lineup.positions, "TV Süd", id) for id in "17"] == [None, "GK"]


@pytest.fixture
def positions_of(export, tmp_path):
    """Read a line-up beside positions in which both teams have the ids 1 to 7."""
    export.with_columns(pl.col("number").alias("league id")).write_csv(tmp_path / "positions.csv")

    def positions_of(rows):
        (tmp_path / "lineup.csv").write_text(f"team,player,position\n{rows}", encoding="utf-8")
        (lineup,) = read_matches(tmp_path)[0].timeline
        return lineup.positions

    return positions_of


@pytest.mark.parametrize("league", ["", "HC West,1,CB\nHC Ost,2,CB\n"], ids=["match", "league"])
def test_ids_may_be_unique_only_within_a_team(positions_of, league):
    positions = positions_of(f"TV Süd,1,GK\nTV SÜD,2,LW\nSC Nord,1,PV\n{league}")
    found = [position_of(positions, team, id) for team in ("TV Süd", "SC Nord") for id in "12"]
    assert found == ["GK", "LW", "PV", None]


def test_rows_that_fit_nobody_are_named(positions_of, caplog):
    with caplog.at_level(logging.WARNING):
        positions = positions_of("TV Süd,1,GK\nTV Süd,Nobody Known,LW\nSC Nord,44,PV\nNort,2,LB")
    assert positions == {"TV Süd/1": "GK"}
    assert "fits 'Nobody Known' of 'TV Süd', '44' of 'SC Nord', the rows of 'Nort'" in caplog.text
