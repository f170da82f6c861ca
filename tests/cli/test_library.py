"""The library, as its commands and Python show it. The reference is the analysis of the files."""

import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import backcourt
from backcourt.cli import app
from backcourt_models.amendments import shot_correction, with_shot
from backcourt_models.errors import InputError
from backcourt_models.records import Correction
from backcourt_models.tactics.model_file import decode_model, save_model
from backcourt_models.tactics.naming import rename
from backcourt_offline.analysis import cut_match
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_offline.training.archives import read_archive
from backcourt_offline.training.matches import kept_cuts
from backcourt_stream.api.review_view import save_playlist
from backcourt_stream.library import library as library_module
from backcourt_stream.library.backlog import Outline, backlog_of
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.library import Library
from backcourt_stream.library.schema import connect
from backcourt_stream.library.search import Filters
from tests.needs import TIMEOUT
from tests.stream.api.club import serve
from tests.stream.library.servers import sql
from tests.stream.processes import BACKCOURT
from tests.version_1 import content

IDS = ["match-001", "match-002", "match-003"]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def listed(command, data, *arguments):
    return list(map(json.loads, run(command, "--data", data, "--json", *arguments).splitlines()))


def everything(data):
    return [sql(data, f"SELECT * FROM {table}") for table in ("results", "tracks", "archive")]


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Three matches of two clubs on three days, added in another order than they were played."""
    root = tmp_path_factory.mktemp("club")
    season, data, model = root / "season", root / "data", root / "club.model"
    for seed, id in enumerate(IDS, 1):
        write_match(simulate_match(seed, Settings(minutes=8, clubs=2)), season / id)
    save_model(decode_model(content("default.model")), model)
    run("add", *(season / id for id in reversed(IDS)), "--model", model, "--data", data)
    found = backcourt.analyze(season, model)
    teams = sorted(set(found.attacks["team"]))
    return SimpleNamespace(**locals())


@pytest.fixture
def data(club, tmp_path):
    return shutil.copytree(club.data, tmp_path / "data")


def test_the_attacks_and_tracks_are_those_of_the_files(club):
    attacks, expected = listed("attacks", club.data), club.found.attacks.drop("keeper").to_dicts()
    assert (
        {"Player 7"} <= {attack["keeper"] for attack in attacks} <= {"Player 7", "Player 14", None}
    )
    assert [{name: attack[name] for name in expected[0]} for attack in attacks] == expected
    assert [match["id"] for match in listed("matches", club.data)] == IDS

    original = backcourt.read_match(club.season / IDS[1])
    kept = Library(club.data).recording(IDS[1])
    assert (kept.start, kept.timeline) == (original.start, original.timeline)
    frames = original.on_court[2800:3100]  # across the end of a chunk
    part = Library(club.data).frames(IDS[1], *frames.t_ms[[0, -1]].tolist())
    columns = [part.tracks.index(track) for track in frames.tracks]
    assert np.array_equal(part.t_ms, frames.t_ms)
    assert np.array_equal(part.xy[:, columns], frames.xy, equal_nan=True)


def test_each_filter_chooses_what_it_says(club):
    every, (team, other) = listed("attacks", club.data), club.teams
    played = next(attack for attack in every if attack["plays"])
    play, player, day = played["plays"][0], played["players"][0], every[-1]["date"]
    cases = {
        ("--team", team.upper(), "--last", 2): lambda a: a["team"] == team and a["match"] != IDS[0],
        ("--opponent", team): lambda a: a["team"] == other,
        ("--match", IDS[1]): lambda a: a["match"] == IDS[1],
        ("--since", day): lambda a: a["match"] == IDS[2],
        ("--until", "{2}.{1}.{0}".format(*every[0]["date"].split("-"))): lambda a: (
            a["match"] == IDS[0]
        ),
        ("--play", play.lower()): lambda a: play in a["plays"],
        ("--player", player): lambda a: player in a["players"],
        ("--situation", "6V6", "--ended", "Goal"): lambda a: (
            (a["situation"], a["ended"]) == ("6v6", "goal")
        ),
        ("--formation", "6-0"): lambda a: a["formation"] == "6:0",
        ("--score", "trailing"): lambda a: a["goals_for"] < a["goals_against"],
        ("--score", "0:0"): lambda a: a["goals_for"] == a["goals_against"] == 0,
    }
    for filters, passes in cases.items():
        expected = [attack["id"] for attack in every if passes(attack)]
        assert 0 < len(expected) < len(every), filters
        assert [a["id"] for a in listed("attacks", club.data, *filters)] == expected, filters
    shot = club.found.shots.row(0, named=True)
    by_id = listed("attacks", club.data, "--player", shot["player"], "--match", shot["match"])
    assert any(attack["start_ms"] <= shot["t_ms"] <= attack["end_ms"] for attack in by_id)
    assert every[0]["id"] in run("attacks", "--data", club.data)


@pytest.mark.parametrize("option", ["--team", "--match", "--ended", "--score", "--like"])
def test_a_value_that_means_nothing_is_named(club, option):
    with pytest.raises(InputError, match="Nonsense"):
        run("attacks", "--data", club.data, option, "Nonsense")


def test_a_misspelt_play_finds_nothing_and_the_right_ones_are_named(club, caplog):
    assert listed("attacks", club.data, "--play", "Nonsense") == []
    assert repr(next(filter(None, club.found.attacks.get_column("play")))) in caplog.text


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        (["--since", "2025-02-01", "--until", "2025-01-01"], "before 2025-02-01"),
        (["--team", "Eastfield", "--opponent", "eastfield hc"], "both the team and its opponent"),
        (["--team", ""], "is no team"),
        (["--like", f"{IDS[0]}:attack:5"], "has no attack"),
    ],
)
def test_a_search_that_could_find_nothing_says_why(club, filters, cause):
    with pytest.raises(InputError, match=cause):
        run("attacks", "--data", club.data, *filters)


def test_a_misspelt_player_is_told_the_right_names(club, caplog):
    assert listed("attacks", club.data, "--player", "Nobody") == []
    assert "'Player 1'" in caplog.text


def test_two_calls_that_differ_in_a_sign_are_two_plays(club, data):
    (one, name), (other, _) = (
        club.found.plays.select("tactic", "name").unique().sort("name").rows()[:2]
    )
    expected = [attack["id"] for attack in listed("attacks", data, "--play", name)]
    with open_store(data) as store:
        store.use_model(rename(rename(backcourt.load_model(club.model), one, "2+1"), other, "21"))
    assert [attack["id"] for attack in listed("attacks", data, "--play", "2+1")] == expected


def test_the_frame_of_plays_follows_corrected_tactics(club, data):
    library, frames, names = (
        Library(data),
        backcourt.Library(data),
        backcourt.load_model(club.model).names,
    )
    before, actions = (
        frames.plays(),
        [a for attack in library.log(IDS[0]).attacks() for a in attack.actions],
    )
    run_of_play = next(action for action in actions if action.play and action.shot)
    free = next(action for action in actions if action.shot and not action.tactic)
    for action, tactic in (run_of_play, None), (free, run_of_play.tactic):
        record = Correction(match=IDS[0], shot=action.shot.id, side="offence", tactic=tactic)
        library.correct(IDS[0], shot_correction(with_shot(record, action.shot), names, action.id))
    assert set(frames.plays()["id"]) == set(before["id"]) - {run_of_play.id} | {free.id}
    assert frames.plays()["name"].sort().equals(before["name"].sort())
    assert set(frames.shots()["play"].drop_nulls()) <= set(frames.plays()["id"])


def test_a_playlist_is_known_in_any_letter_case(data):
    save_playlist(library := Library(data), "Tore", Filters(ended="goal"), None)
    goals = library.attacks(Filters(ended="goal"))
    assert set(library.attacks(Filters(playlist="tore"))) == set(goals)
    with pytest.raises(InputError, match="'Tore' already"):
        save_playlist(library, "TORE", Filters(), None)


def test_a_backup_has_the_playbook_and_says_how_it_is_restored(club, tmp_path):
    run("backup", "--data", club.data, "--out", backup := tmp_path / "library.db")
    with pytest.raises(InputError, match="To restore a backup"):
        run("matches", "--data", backup)
    assert "To restore a backup" in backcourt.Library(tmp_path).add(backup)["error"][0]
    with serve(None, data=tmp_path, compile_first=False) as server:
        assert server.model().hash == backcourt.load_model(club.model).hash


def test_searching_loads_no_heavy_library(club):
    like = club.found.attacks["id"][1]
    code = (
        "import sys; from backcourt.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "print({'numba', 'polars', 'scipy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, "attacks", "--data", club.data, "--like", like]
    assert subprocess.check_output(command, timeout=TIMEOUT).endswith(b"set()\n")


def test_adding_again_changes_nothing_whatever_the_name_and_never_loses_anything(club, data):
    before, copy = everything(data), shutil.copytree(club.season / IDS[0], data.parent / "copy")
    assert run("add", club.season, copy, "--data", data).count("Already in the library") == 4
    positions = next(copy.glob("positions*"))
    assert "the library has more of it" in run("add", positions, "--data", data)
    assert everything(data) == before


def test_a_better_model_goes_over_the_kept_tracks(club, tmp_path):
    season, data = shutil.copytree(club.season, tmp_path / "season"), tmp_path / "data"
    run("add", season, "--data", data)
    assert not any(attack["plays"] for attack in listed("attacks", data))
    assert "Analyzed again" in run("add", season / IDS[0], "--model", club.model, "--data", data)
    shutil.rmtree(season)
    run("add", "--model", club.model, "--data", data)
    run("add", "--data", data)  # each match keeps its model
    assert listed("attacks", data) == listed("attacks", club.data)
    assert len(sql(data, "SELECT 1 FROM archive")) == len(sql(club.data, "SELECT 1 FROM archive"))


def test_the_later_edit_counts_whichever_copy_of_the_model_is_given(club, data, tmp_path, caplog):
    def plays_after(model):
        run("add", club.season / IDS[0], "--model", model, "--data", data)
        return {play for attack in listed("attacks", data) for play in attack["plays"]}

    newer = shutil.copy(club.model, tmp_path)
    play, id = club.found.plays.select("name", "tactic").row(0)
    others = plays_after(club.model) - {play}
    run("name", newer, id, "Zulu")
    older = shutil.copy(newer, tmp_path / "older.model")
    run("name", newer, id, "Zebra", "--data", data)
    assert listed("attacks", data, "--play", "Zebra")
    for model in newer, older, club.model:
        assert plays_after(model) == others | {"Zebra"}
    assert f"later edits of {id}" in caplog.text
    run("name", newer, id, "Zulu")
    assert plays_after(newer) == others | {"Zulu"}
    run("name", newer, id, "--dismiss")
    assert plays_after(newer) == plays_after(older) == others
    with serve(Path(older), data=data, compile_first=False) as server:
        assert server.model().offence.counted_as(id) is None


def test_a_bad_match_is_named_and_the_rest_are_added(club, tmp_path):
    season = shutil.copytree(club.season, tmp_path / "season")
    next((season / IDS[1]).glob("positions*")).write_text("nothing,of\nany,use\n")
    (season / "videos").mkdir()
    with pytest.raises(InputError, match=rf"not added: \S+{IDS[1]}, \S+missing$"):
        run("add", season, tmp_path / "missing", "--data", tmp_path / "data")
    assert [match["id"] for match in listed("matches", tmp_path / "data")] == IDS[::2]


def test_clubs_keep_one_identity_and_matches_of_one_name_stay_apart(club, tmp_path):
    spellings = ["Füchse Berlin", "FUECHSE BERLIN", "The Foxes"]
    for id, spelling in zip(IDS, spellings, strict=True):
        (folder := tmp_path / id / "derby").mkdir(parents=True)
        rows = backcourt.positions(club.season / id).drop("match")
        rows = rows.with_columns(pl.col("team").replace(club.teams[0], spelling))
        rows.write_parquet(folder / "positions.parquet")
    (aliases := tmp_path / "aliases.csv").write_text("alias,name\nThe Foxes,fuchse-berlin\n")
    library = backcourt.Library(data := tmp_path / "data")
    added = library.add(*(tmp_path / id / "derby" for id in IDS), aliases=aliases)
    assert list(added["id"]) == ["derby", "derby (2)", "derby (3)"]
    assert list(library.add(tmp_path / IDS[2] / "derby")["outcome"]) == ["unchanged"]
    for frame in library.attacks(team="fuechse"), library.passes(team="Berlin"):
        assert set(frame["team"]) == {spellings[0]} and frame["match"].n_unique() == 3
        assert all(id.startswith(f"{match}:") for id, match in frame.select("id", "match").rows())
    assert library.matches()["home_goals"].null_count() == 3, "nobody kept the score"
    cuts = kept_cuts(Library(data), Filters(team="Berlin"), "handball")
    assert {(cut.team, cut.match) for cut in cuts} == {(spellings[0], id) for id in added["id"]}


def test_a_kill_loses_nothing_that_was_confirmed(club, tmp_path):
    command = [BACKCOURT, "add", club.season, "--model", club.model, "--data", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert f"Added {IDS[0]}" in process.stdout.readline()
        process.kill()
    assert listed("matches", tmp_path)[0]["id"] == IDS[0]
    run(*command[1:])
    assert listed("attacks", tmp_path) == listed("attacks", club.data)


def test_a_full_disk_leaves_the_library_as_it_was(club, data, monkeypatch):
    def full(path):
        db = connect(path)
        db.execute("PRAGMA max_page_count = 1")  # which SQLite raises to the present size
        return db

    run("remove", IDS[0], "--data", data)
    sql(data, "VACUUM")
    before = everything(data)
    monkeypatch.setattr(library_module, "connect", full)
    with pytest.raises(InputError, match="disk is full"):
        run("add", club.season, "--data", data)
    assert everything(data) == before


def test_an_edit_on_a_full_disk_is_refused_and_changes_nothing(data, monkeypatch):
    def full(path):
        db = connect(path)
        db.execute("PRAGMA max_page_count = 1")
        return db

    library, attack = Library(data), Library(data).log(IDS[0]).attacks()[0]
    shot = {"t_ms": attack.end_ms, "team": attack.team, "player": "7" * 9000, "x": 30, "y": 9}
    record = Correction(match=IDS[0], action="add", **shot)
    sql(data, "VACUUM")
    before = everything(data)
    monkeypatch.setattr(library_module, "connect", full)
    with pytest.raises(InputError, match="disk is full"):  # so long an id needs a page of its own
        library.correct(IDS[0], shot_correction(record, {}, "1"))
    assert everything(data) == before


@pytest.mark.parametrize(
    "rows", ["tracks", *(f"results WHERE kind = '{k}'" for k in ("log", "match"))]
)
def test_adding_a_damaged_match_again_repairs_it(club, data, rows):
    table = rows.split()[0]
    sql(data, f"UPDATE {table} SET data = x'00' WHERE rowid = (SELECT max(rowid) FROM {rows})")
    with pytest.raises(InputError, match=f"match '{IDS[0]}'.* add it again"):
        Library(data).match(IDS[0]), Library(data).log(IDS[0]), Library(data).recording(IDS[0])
    run("add", club.season, "--model", club.model, "--data", data)
    assert Library(data).log(IDS[0]).attacks() == Library(club.data).log(IDS[0]).attacks()
    assert len(Library(data).recording(IDS[0]).frames) > 0
    assert listed("attacks", data) == listed("attacks", club.data)


def test_a_backup_is_of_one_moment_and_a_removed_match_leaves_nothing(club, data, tmp_path):
    (restored := tmp_path / "restored").mkdir()
    with closing(sqlite3.connect(data / "library.db")) as writer:
        writer.execute("DELETE FROM results")  # in a transaction that is never committed
        run("backup", "--data", data, "--out", restored / "library.db")
    assert [file.name for file in restored.iterdir()] == ["library.db"]
    with pytest.raises(InputError, match="there already"):
        run("backup", "--data", data, "--out", restored / "library.db")
    run("remove", IDS[1], "--data", data)
    assert {cut.match for cut in read_archive(data)} == set(IDS[::2])
    assert {row[0] for row in sql(data, "SELECT match FROM tracks")} == set(IDS[::2])
    assert [match["id"] for match in listed("matches", data)] == IDS[::2]
    assert listed("attacks", restored) == listed("attacks", club.data)


def test_reports_and_exports_are_those_of_the_files(club, tmp_path):
    team, files = club.teams[0], [*(club.season / id for id in IDS[1:]), "--model", club.model]
    kept, out = ["--data", club.data, "--last", 2], tmp_path / "out.csv"

    def written(out, *arguments):
        run(*arguments, "--out", out)
        return out.read_text(encoding="utf-8").splitlines()

    def counted(lines):  # the library has more matches to fit expected goals on
        return [row | dict.fromkeys(fitted) for row in csv.DictReader(lines)]

    rows, fitted = written(out, "export", *kept), ("expected_goals", "expected_on_target")
    assert counted(written(out, "export", *files)) == counted(rows)
    goals = {a["id"] for a in listed("attacks", club.data, "--team", team, "--ended", "goal")}
    chosen = csv.DictReader(written(out, "export", *kept, "--team", team, "--ended", "goal"))
    assert list(chosen) == [row for row in csv.DictReader(rows) if row["attack"] in goals] != []
    report = tmp_path / "report.html", "report", "--team", team
    assert written(*report, "--data", club.data) == written(*report, club.season, *files[-2:])
    assert "from 2 matches" in "".join(written(*report, *kept))
    assert "only attacks with" in "".join(written(*report, *kept, "--ended", "goal"))
    arrays = tmp_path / "moves.npz"
    assert run("export", *kept, "--out", arrays) == run("export", *files, "--out", arrays)

    with pytest.raises(InputError, match="--last chooses from the library"):
        run("export", *files, "--last", 1, "--out", out)
    with pytest.raises(InputError, match="one of the files that were read"):
        run("report", *kept, "--out", club.data / "library.db")


def test_the_variable_of_a_live_match_hides_nothing(club, monkeypatch):
    everything = listed("attacks", club.data)
    monkeypatch.setenv("BACKCOURT_MATCH", "derby")
    assert listed("attacks", club.data) == everything != []


def test_training_reads_the_chosen_matches(club, tmp_path):
    out, team = tmp_path / "new.model", club.teams[0]
    run("train", "--data", club.data, "--team", team.lower(), "--last", 2, "--out", out)
    cuts = [cut for id in IDS[1:] for cut in cut_match(backcourt.read_match(club.season / id))]
    model = backcourt.load_model(out)
    assert model.team == team
    assert {(a.match, a.t_ms) for a in model.attacks} <= {(cut.match, cut.t_ms) for cut in cuts}
    assert {attack.match for attack in model.attacks} == set(IDS[1:])


def test_matches_follow_their_model_but_get_no_unrelated_or_older_one_unasked(club, data, tmp_path):
    library, old = Library(data), backcourt.load_model(club.model)
    library.remove(IDS[2])
    shot = next(shot for attack in library.log(IDS[0]).attacks() for shot in attack.shots)
    removal = with_shot(Correction(match=IDS[0], shot=shot.id, action="remove"), shot)
    library.correct(IDS[0], shot_correction(removal, {}, "1"))

    def used():
        return {match.model for match in library.matches()}

    out, other = tmp_path / "new.model", tmp_path / "other.model"
    assert "add --model" in run("train", "--data", data, "--last", 1, "--out", other)
    assert used() == {old.hash}
    run("train", "--data", data, "--out", out)
    run("add", club.season / IDS[2], "--data", data)
    new = backcourt.load_model(out)
    assert used() == {new.hash}
    frames = backcourt.Library(data)
    assert set(frames.plays()["id"]) == set(backcourt.analyze(club.season, new).plays["id"])
    assert shot.id not in frames.shots()["id"]

    run("name", out, new.offence.tactics[0].id, "--public", "Only a name")
    run("export", "--data", data, "--model", out, "--out", tmp_path / "a.csv")
    with open_store(data) as store:
        store.use_model(backcourt.load_model(other))
    assert backlog_of(library)[1:] == ([], IDS[::-1])
    before = Outline.of(new)
    taught = before._replace(keys=before.keys | {"new"}, ids_issued=before.ids_issued + 1)
    assert taught.succeeds(before) and not before.succeeds(taught)


def test_an_attack_is_most_like_its_mirror_image(club, data):
    rows = backcourt.positions(club.season / IDS[0]).drop("match")
    rows = rows.with_columns(pl.col("t_ms") + 10**9, y=20 - pl.col("y"))
    rows.write_parquet(file := data.parent / "mirror.parquet")
    library = backcourt.Library(data)
    library.add(file, model=club.model)
    attacks = library.attacks(match=IDS[0], situation="6v6")
    assert len(attacks) >= 4
    for id, start_ms, end_ms in attacks.select("id", "start_ms", "end_ms").rows():
        nearest = library.attacks(like=id).row(0, named=True)
        assert nearest["start_ms"] - 10**9 < end_ms and nearest["end_ms"] - 10**9 > start_ms


def test_the_data_frames_join_and_attack_one_way(club, monkeypatch):
    library = backcourt.Library(club.data)
    attacks, shots, plays = library.attacks(), library.shots(), library.plays()
    assert sorted(shots["id"]) == sorted(club.found.shots["id"])
    assert sorted(plays["id"]) == sorted(club.found.plays["id"])
    assert set(shots["play"].drop_nulls()) <= set(plays["id"])
    for parts in shots, plays, library.passes():
        assert len(parts.join(attacks.rename({"id": "attack"}), ["attack", "team"])) == len(parts)
        assert parts["period"].null_count() == parts["clock_ms"].null_count() == 0
    at_empty_goal = club.found.shots.filter(pl.col("move").is_null(), situation="fast break")
    assert set(shots.filter(pl.col("x") < 20)["id"]) <= set(at_empty_goal["id"])
    assert (club.found.shots["x"] < 20).sum() > 5
    assert len(library.passes()) > 0.95 * len(club.found.passes)
    assert library.shots(until="2001-01-01").schema == shots.schema
    with pytest.raises(InputError, match="colour"):
        library.attacks(colour="red")

    page = (Path(__file__).parents[2] / "docs/reference/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(club.root)
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert len(names["similar"]) == 20
