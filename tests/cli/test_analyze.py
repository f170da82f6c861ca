import json
import subprocess
import sys

import numpy as np
import pytest

from backcourt_models.messages import AttackSpan, Play, Recognition, Retraction, Shot
from backcourt_models.records import MatchStart, Player, Team
from backcourt_offline.reports.terminal import print_document
from backcourt_offline.review.summary import match_summary
from tests.needs import TIMEOUT
from tests.stream.analyzer.drill import Drill, run

COMMAND = [sys.executable, "-c", "from backcourt.cli import main; main()", "analyze"]


def analyze(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=TIMEOUT)


@pytest.fixture
def match(tmp_path):
    """Player 1 passes to Player 2 at 4 s, who shoots at 7 s and, says the scout, scores."""
    players = {
        ("Red", 1): (29, 4),
        ("Red", 2): (30, 11),
        ("Blue", 3): (39.3, 9),
        ("Blue", 4): (34, 15),
    }
    times, route = [0, 4000, 4500, 7000, 7500], [(29, 4), (29, 4), (30, 11), (30, 11), (41, 11)]
    lines = ["t_ms,team,player,name,x,y"]
    for t in range(0, 10_000, 50):
        lines += [f"{t},{team},{i},Player {i},{x},{y}" for (team, i), (x, y) in players.items()]
        x, y = (np.interp(t, times, axis) for axis in zip(*route, strict=True))
        lines.append(f"{t},ball,ball,,{x},{y}")
    (tmp_path / "positions.csv").write_text("\n".join(lines))
    (tmp_path / "events.csv").write_text("t_ms,kind,team,player\n9000,goal,Red,2\n")
    return tmp_path


def test_json_is_one_message_a_line(match):
    done = analyze(match, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    last = {message["type"]: message for message in map(json.loads, done.stdout.splitlines())}
    assert "frame" not in last
    assert (last["pass"]["from"], last["pass"]["to"]) == ("1", "2")
    assert (last["shot"]["player"], last["shot"]["outcome"]) == ("2", "goal")
    assert last["shot"]["t_ms"] == pytest.approx(7000, abs=200)
    assert last["recognition"]["tactic"] is None


def test_people_get_shots_and_groups(match):
    lines = [" ".join(line.split()) for line in analyze(match).stdout.splitlines()]
    (shot,) = (line for line in lines if line.startswith("0:0"))
    assert "Red Player 2" in shot and shot.endswith("goal")
    assert any(line.startswith("Strongest 2 Player 1, Player 2") for line in lines)


def test_a_closed_pipe_is_quiet(match):
    command = [*COMMAND, match, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.communicate(timeout=TIMEOUT)[1] == b""


def test_bad_input_is_one_line(tmp_path):
    done = analyze(tmp_path / "gone.csv", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"backcourt: {tmp_path / 'gone.csv'}: No such file or directory\n"


def test_without_a_ball_people_get_plays_and_attacks(capsys):
    start = MatchStart(match="m", teams=(Team("a", "A"),), roster=(Player("7", "a", "Ek"),))
    at = {"match": "m", "team": "a", "situation": "7v6", "formation": "5:1"}
    named = {"tactic": "O1", "public_name": "Crossing", "flank": "left", "model": "h"}
    run = {"players": ("7", "9"), "carriers": ("7", "9"), "confidence": 0.995, "clock_ms": None}
    messages = [
        Play(id="p", t_ms=61_500, end_ms=66_000, name="Wall", **at, **named, **run),
        Play(id="p", revision=1, t_ms=61_500, end_ms=67_500, name="Kempa", **at, **named, **run),
        AttackSpan(id="1", t_ms=50_000, end_ms=80_000, **at),
        AttackSpan(
            id="2", t_ms=90_000, end_ms=99_000, **at | {"situation": None, "formation": None}
        ),
    ]
    print_document(match_summary(start, messages, has_ball=False))
    printed = " ".join(capsys.readouterr().out.split())
    assert "1:01.5 A Kempa, left 6 s Ek, 9 0.99" in printed
    assert "0:50.0 A 30 s 7v6 5:1 1:30.0 A 9 s – –" in printed
    assert "Attacks 2 Tactics 1 × Kempa" in printed
    assert not any(word in printed for word in ("Wall", "Shots", "Goals", "Turnovers"))


def test_the_table_has_final_revisions_and_names_stay_text(capsys):
    name = "[/red]:smile:\x1b[2J"
    start = MatchStart(match="m", teams=(Team("a", "A"),), roster=(Player("7", "a", name),))
    at = {"match": "m", "t_ms": 61_500}
    common = at | {"team": "a", "player": "7", "x": 0, "y": 0, "speed": None, "situation": "6v6"}

    def recognition(shot, tactic):
        unused = dict.fromkeys(["formation", "model", "reason"], None)
        found = {"tactic": "o1", "name": tactic, "flank": "left", "confidence": 1, "nearest": ()}
        return Recognition(
            id=f"r{shot}", shot=shot, team="a", side="offence", **at, **found, **unused
        )

    messages = [
        Shot(id="1", outcome="wide", **common),
        recognition("1", "Crossing"),
        Shot(id="2", outcome="blocked", **common),
        recognition("2", "Kempa"),
        Shot(id="1", revision=1, outcome="saved", **common),
        Retraction(id="x", of="2", **at),
    ]
    print_document(match_summary(start, messages))
    printed = " ".join(capsys.readouterr().out.split())
    assert "1:01.5 A [/red]:smile:\ufffd[2J 6v6 Crossing, left – saved" in printed
    assert not any(word in printed for word in ("wide", "blocked", "Kempa"))


def test_without_a_model_the_formation_is_only_under_defence(capsys):
    recording = Drill().attack_once().rest(3).recording()
    print_document(match_summary(recording.start, run(recording)))
    assert "LB 6v6 – 6:0 –" in " ".join(capsys.readouterr().out.split())


def test_a_second_run_imports_neither_scipys_packages_nor_numbas_compiler(match):
    assert analyze(match).returncode == 0  # the kernels are compiled by now
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], match]
    imported = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT).stderr
    assert "backcourt_stream.analyzer" in imported
    for slow in "scipy.optimize", "scipy.ndimage", "scipy.linalg", "numba.np.arraymath":
        assert slow not in imported
