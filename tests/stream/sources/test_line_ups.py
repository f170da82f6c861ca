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
