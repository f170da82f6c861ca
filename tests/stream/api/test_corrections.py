"""Corrections and edits of the playbook, from a running server to all that reads its library."""

import csv
import json
from functools import cache
from urllib.error import HTTPError

import pytest

from backcourt_models.messages import Shot
from backcourt_models.move import Move
from backcourt_offline.adding import add
from backcourt_offline.analysis import analyze_to_end, analyze_to_log
from backcourt_offline.training.archives import read_archive
from backcourt_stream.library.amendments import all_corrections
from backcourt_stream.library.fingerprint import Fingerprint
from backcourt_stream.library.keeping import Analysis, Finished
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters
from tests.needs import TIMEOUT
from tests.plays import club_match
from tests.stream.api.club import club_model, serve
from tests.stream.processes import Server, eventually, fetch, receive, run


@cache
def match():
    return club_match(7, 8).recording


@cache
def shots():
    """Two goals that have a move."""
    found = analyze_to_end(match(), club_model())[0]
    return [m for m in found if isinstance(m, Shot) and m.move and m.outcome == "goal"][:2]


def correct(club, query="", **record):
    body = json.dumps({"type": "correction", "match": match().start.match} | record).encode()
    try:
        with fetch(f"{club.url}/corrections{query}", body, TIMEOUT) as answer:
            return answer.status
    except HTTPError as error:
        with error:
            return error.read().decode()


def outcomes(messages):
    """The two goals' outcomes. A shot that is gone is left out."""
    found = {m["t_ms"]: m["outcome"] for m in messages if m["type"] == "shot"}
    return [found[shot.t_ms] for shot in shots() if shot.t_ms in found]


def on_feed(club):
    with Server(None, club.url).socket(f"/feed?match={match().start.match}") as client:
        return receive(client)["messages"]


def in_library(library):
    """The outcomes in the match's log, which must be those that training reads."""
    times = [shot.t_ms for shot in shots()]
    log = library.log(match().start.match)
    logged = [m.outcome for m in log.messages() if isinstance(m, Shot) and m.t_ms in times]
    moves = [cut for cut in read_archive(library.folder) if isinstance(cut, Move)]
    assert [move.outcome for move in moves if move.t_ms in times] == logged
    goals = library.attacks(Filters(ended="goal"))
    assert len(goals) == sum(library.matches()[0].goals) == sum(log.score.values())
    return logged


def test_corrections_outlive_the_whistle_a_replay_a_restart_and_a_new_analysis(tmp_path):
    first, second = shots()
    library, (*playing, end) = Library(tmp_path), match().records(block=200)
    with serve(club_model(), data=tmp_path) as club:
        club.send(playing)
        assert correct(club, shot=first.id, outcome="saved") == 202
        club.send([end])
        eventually(library.matches)
        assert correct(club, "?library=true", shot=second.id, action="remove") == 202
        assert outcomes(on_feed(club)) == in_library(library) == ["saved"]
        club.send([*playing, end])
        assert outcomes(on_feed(club)) == ["saved"]
    assert [each.outcome for _, _, each in add(library, None, club_model())] == ["updated"]
    assert in_library(library) == ["saved"]
    with serve(club_model(), data=tmp_path) as club:
        assert outcomes(on_feed(club)) == ["saved"]
        listed = club.ask("corrections", match=match().start.match)[1]["corrections"]
        assert [each["shot"] for each in listed] == [first.id, second.id]
        for shot in first, second:
            assert correct(club, shot=shot.id, action="undo") == 202
        assert outcomes(on_feed(club)) == in_library(library) == ["goal", "goal"]
        assert correct(club, shot=first.id, outcome="wide") == 202
    # A removed match takes its corrections along, or training would apply them to the next copy.
    library.remove(match().start.match)
    with library.reading() as db:
        assert list(all_corrections(db)) == []


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    """A server whose library has a match that it has never followed."""
    library = Library(tmp_path_factory.mktemp("library"))
    with serve(club_model(), data=library.folder) as club:
        recording, log = match(), analyze_to_log(match(), club_model())[0]
        Finished(recording, Fingerprint.of(recording), Analysis(log, [])).keep(library)
        list(add(library, None, club_model()))
        yield club, library


def test_a_match_that_was_only_added_is_corrected_and_exported(added, tmp_path):
    (club, library), (first, second) = added, shots()
    missed = {"t_ms": second.t_ms - 4000, "team": second.team, "player": "x", "x": 30, "y": 9}
    assert correct(club, shot=first.id, outcome="unknown") == 202
    assert correct(club, action="add", outcome="blocked", **missed) == 202
    assert "already" in correct(club, action="add", **missed | {"t_ms": missed["t_ms"] - 400})
    assert in_library(library) == [None, "goal"]
    assert run("export", "--data", library.folder, "--out", tmp_path / "a.csv").returncode == 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = {int(row["t_ms"]): row["outcome"] for row in csv.DictReader(file)}
    assert (rows[first.t_ms], rows[missed["t_ms"]]) == ("", "blocked")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"match": "other"}, "no match 'other'"),
        ({"action": None, "shot": "x"}, "no shot 'x'"),
        ({"team": "nobody"}, "no team 'nobody'"),
        ({"x": 80}, "needs its x"),
        ({"player": None}, "needs its team, player"),
        ({"t_ms": 2**50}, "outside the match"),
        ({"side": "defence", "tactic": "O1"}, "no defence tactic 'O1'"),
    ],
)
def test_a_correction_that_fits_nothing_is_refused(added, change, cause):
    shot = shots()[0]
    record = {"action": "add", "t_ms": shot.t_ms + 9000, "team": shot.team, "player": "7"}
    assert cause in correct(added[0], **record | {"x": 30, "y": 9} | change)


def test_edits_of_the_playbook_reach_the_librarys_attacks_and_can_be_taken_back(added):
    club, library = added

    def plays():
        listed = [name for attack in library.attacks() for name in attack.plays]
        logged = library.log(match().start.match).attacks()
        assert listed == [each.name for attack in logged for each in attack.actions if each.tactic]
        return listed

    before = plays()
    id, other = (name.split()[1] for name in list(dict.fromkeys(before))[:2])
    for change, name in [
        ({"merge_into": other}, f"Secret {other}"),
        ({"split": True}, f"Secret {id}"),
        ({"dismissed": True}, None),
        ({"dismissed": False, "name": "Kiel"}, "Kiel"),
    ]:
        assert club.ask(f"playbook/{id}", change)[0] == 200
        assert plays() == [*filter(None, (name if e == f"Secret {id}" else e for e in before))]
