"""`backcourt teamwork` on real files."""

import csv
import json

import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError


def run(*arguments):
    result = CliRunner().invoke(app, ["teamwork", *map(str, arguments)], catch_exceptions=False)
    return result.stdout


def test_an_opponent_sees_the_huskies_results_from_its_own_side(real_data, tmp_path):
    out = tmp_path / "matches.csv"
    printed = run(
        real_data / "football/huskies", "--team", "opponent1", "--match", "1", "--csv", out
    )
    with out.open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert list(row.values())[:6] == ["1", "Huskies", "away", "", "0", "1"]
    assert "Best line-up" in printed
    assert "No result model: it needs 15 matches" in printed


def test_the_world_cup_final_from_wyscout(real_data):
    pytest.importorskip("kloppy")
    path = real_data / "football/wyscout_2058017.json"
    with pytest.raises(InputError, match="choose a team"):
        run(path)
    study = json.loads(run(path, "--team", "France", "--json"))
    assert (study["matches"][0]["scored"], study["matches"][0]["conceded"]) == (4, 2)
    names = {member["player"]: member["name"] for member in study["squad"]}
    assert names[study["lineup"]["picks"][0]["player"]] == "Hugo Lloris"


def test_passes_alone_are_not_enough(real_data):
    with pytest.raises(InputError, match="only passes"):
        run(real_data / "football/huskies/passingevents.csv")
