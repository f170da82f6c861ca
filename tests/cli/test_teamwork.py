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


EVENTS = """\
MatchID,TeamID,OriginPlayerID,DestinationPlayerID,MatchPeriod,EventTime,EventType,EventSubType,\
EventOrigin_x,EventOrigin_y,EventDestination_x,EventDestination_y
1,Reds,A,B,1H,60,Pass,Simple pass,40,10,40,50
1,Reds,B,,1H,63,Attempt,Shot,90,50,100,50
2,Reds,A,B,1H,60,Pass,Simple pass,40,10,40,50
"""


@pytest.fixture
def folder(tmp_path):
    blues = "1,Blues,X,Y,2H,600,Pass,Cross,40,50,40,90\n1,Blues,Y,,2H,603,Duel,Air duel,,,,\n"
    (tmp_path / "events.csv").write_text(EVENTS + blues)
    (tmp_path / "results.csv").write_text(
        "Match;Opponent;Goals for;Goals against;Home/Away\n1;FC Blues;2,0;1;H\n2;Greens;n/a;n/a;A\n"
        "3;Greys;postponed;;H\n"
    )
    return tmp_path


def results(*arguments):
    matches = json.loads(run(*arguments, "--json"))["matches"]
    return [(match["side"], match["scored"], match["conceded"]) for match in matches]


def test_results_as_a_coach_types_them(folder):
    assert results(folder) == [("home", 2, 1), ("away", None, None)]
    assert results(folder, "--team", "Blues") == [("away", 1, 2)]


def test_indicators_saved_beside_the_results_do_not_outrank_a_correction(folder):
    for _ in range(2):
        run(folder, "--csv", folder / "saved.csv")
    (folder / "results.csv").write_text("MatchID,OwnScore,OpponentScore\n1,3,1\n")
    assert results(folder)[0] == (None, 3, 1)


def test_results_that_contradict_each_other_are_refused(folder):
    (folder / "theirs.csv").write_text("MatchID,TeamID,OwnScore,OpponentScore\n1,Blues,2,1\n")
    with pytest.raises(InputError, match=r"match '1' has another result in .*results.csv, line 2"):
        run(folder)


def test_what_the_events_cannot_tell_is_left_out_and_named(folder):
    study = json.loads(run(folder, "--json"))
    assert "possession" not in study["matches"][0]["indicators"]
    assert study["matches"][0]["indicators"]["shots"] == 1
    assert "opponents have no events in match 2" in study["notes"][0]
    assert study["notes"][1].endswith("subtype alone: attempt.")
    both = json.loads(run(folder, "--match", 1, "--team", "Reds", "--json"))
    assert both["matches"][0]["indicators"]["possession"] == 0.5
