import json

import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError


def run(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    out = tmp_path_factory.mktemp("sessions")
    run("simulate", out, "--drills", 20, "--matches", 2)
    return out


def test_people_get_patterns_players_and_agreement(sessions):
    printed = run("duels", sessions, "--marks", sessions / "drills-001" / "marks.csv")
    assert "Duels 40 Attackers 14" in " ".join(printed.split())
    assert "These duels are simulated." in printed
    for words in "fast", "Player 14", "fitted to the marks", "Model and Simulated marker 2":
        assert words.lower() in printed.lower()


def test_the_table_of_duels_reads_back_as_marks(sessions, tmp_path):
    first = json.loads(run("duels", sessions, "--json", "--csv", tmp_path / "duels.csv"))
    again = json.loads(run("duels", sessions, "--json", "--marks", tmp_path / "duels.csv"))
    assert again["disagreements"] == [{"between": ["Model", "Marker"], "t2_s": 0, "t3_s": 0}]
    assert again["duels"] == first["duels"]
    assert sum(player["attempts"] for player in first["players"]) == 40


def test_a_match_gives_duels_and_a_report(tmp_path):
    run("simulate", tmp_path, "--minutes", 8)
    page = tmp_path / "duels.html"
    found = json.loads(run("duels", tmp_path, "--patterns", 2, "--json", "--html", page))
    assert {duel["source"] for duel in found["duels"]} == {"match-001"}
    assert {duel["goal"] for duel in found["duels"]} == {True, False, None}
    for duel in found["duels"]:
        assert bool(duel["goal"]) == (duel["outcome"] or "").endswith("goal")
        assert 0 <= duel["clock_ms"] - (duel["period"] - 1) * 230_000 <= 260_000
    assert found["duels"][-1]["defender_name"] in page.read_text().partition("Every duel")[2]
    assert found["patterns"][0]["title"] in page.read_text()


@pytest.mark.parametrize("text", ["0.5", "a,b,c", "0.5,0.5,2", "nan,1,1"])
def test_bad_thresholds_are_refused(sessions, text):
    with pytest.raises(InputError, match="three numbers"):
        run("duels", sessions, "--thresholds", text)


def test_a_session_in_another_encoding(sessions, tmp_path):
    (copy := tmp_path / "drills-001").mkdir()
    for name in ("drills.csv", "positions.csv"):
        (copy / name).write_text((sessions / "drills-001" / name).read_text(), "utf-16")
    assert run("duels", copy, "--encoding", "utf-16") == run("duels", sessions / "drills-001")
