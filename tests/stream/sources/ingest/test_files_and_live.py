"""Faults of a source that are put right in the same way in a finished file and in a growing one."""

import itertools
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import polars as pl
import pytest

import backcourt
from backcourt_models.errors import InputError
from backcourt_models.records import Frames, Lineup, MatchStart, Period, ScoutEvent, Track
from backcourt_stream.sources.frames import joined
from backcourt_stream.sources.ingest.journal import Journal
from backcourt_stream.sources.matches import read_matches
from tests.stream.sources.ingest.test_follower import drill, later, text
from tests.stream.sources.test_other_sources import PLAYER, TEAM, T, X, Y


@pytest.fixture(scope="module")
def match(played):
    return read_matches(played.folder)[0]


@pytest.fixture(scope="module")
def rows(match):
    table = backcourt.positions(match).drop("match")
    return table.filter(T % 100 == 0).sort(T, maintain_order=True)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        data = content if isinstance(content, bytes) else content.write_csv().encode()
        (tmp_path / "whole.csv").write_bytes(data)
        return read_matches(tmp_path / "whole.csv", **options)[0]

    return read


def follow(live, data, pieces=40, **options):
    """Write the data in pieces, with a restart after two thirds, and return the frames."""
    live.restart(**options)
    cuts = np.linspace(0, len(data), pieces + 1).astype(int)
    for number, (first, stop) in enumerate(itertools.pairwise(cuts)):
        live.write(data[first:stop])
        if number == 2 * pieces // 3:
            live.restart(**options)
    return live.finished()


def assert_same(frames, expected, atol=0):
    assert frames.tracks == expected.tracks
    np.testing.assert_array_equal(frames.t_ms, expected.t_ms)
    np.testing.assert_allclose(frames.xy, expected.xy, atol=atol)


@pytest.mark.parametrize("shift", [(2, 0), (-3, 0), (0, 2), (5, 3), (1, -1), (-18, -10)])
def test_a_shifted_court_is_put_back(read, rows, shift):
    expected = read(rows).frames
    moved = read(rows.with_columns(X + shift[0], Y + shift[1]))
    places = backcourt.positions(moved).sort(T, TEAM, PLAYER).select(X, Y)
    assert moved.frames.tracks == expected.tracks
    np.testing.assert_allclose(places, rows.sort(T, TEAM, PLAYER).select(X, Y), atol=0.25)


def test_a_court_that_is_in_its_place_is_never_moved(read, rows):
    for first_ms in range(rows["t_ms"].min(), rows["t_ms"].max() - 20_000, 20_000):
        clip = rows.filter(T.is_between(first_ms, first_ms + 30_000))
        x = read(clip, origin="corner").frames.xy
        try:
            np.testing.assert_array_equal(read(clip).frames.xy, x)
        except InputError as error:  # At half-time, nobody is on the court.
            assert "--origin" in str(error)


def test_a_given_origin_overrules_the_keepers(read, rows, caplog):
    moved = read(rows.with_columns(X + 2), origin="corner")
    np.testing.assert_allclose(moved.frames.xy - (2, 0), read(rows).frames.xy, atol=1e-4)
    assert "left as it is because of --origin" in caplog.text


def test_a_real_attack_on_a_shifted_court(read, real_data):
    rows = pl.read_csv(real_data / "handball" / "attack.csv", separator=";", infer_schema=False)
    moved = rows.with_columns(pl.col("x in m").cast(float) + 2)
    assert_same(read(moved).frames, read(rows).frames, atol=0.25)


def test_a_shifted_court_is_put_back_live_from_the_first_set_attack(live, read, rows):
    frames, expected = (
        follow(live, rows.with_columns(X + 2).write_csv().encode()),
        read(rows).frames,
    )
    first = len(frames) // 3
    np.testing.assert_array_equal(frames.t_ms, expected.t_ms)
    assert_same(frames[first:], expected[first:], atol=0.4)


@pytest.mark.parametrize("group", [pl.lit("Torhüter"), TEAM + " GK", pl.lit("")], ids=str)
def test_keepers_in_a_group_of_their_own_join_their_teams(live, read, match, rows, group):
    (lineup,) = (entry for entry in match.timeline if isinstance(entry, Lineup))
    keepers = rows.filter(PLAYER.is_in([id for id, at in lineup.positions.items() if at == "GK"]))
    playing = keepers.filter(X < 2, Y.is_between(9, 11)).group_by(PLAYER).len()
    playing = playing.filter(pl.col("len") > 100)["player"].to_list()
    assert len(playing) == 2
    apart = rows.with_columns(team=pl.when(PLAYER.is_in(playing)).then(group).otherwise(TEAM))
    expected, found = read(rows), read(apart)
    assert found.start == expected.start
    assert_same(found.frames, expected.frames)

    frames = follow(live, apart.write_csv().encode())
    assert live.records(MatchStart)[-1].roster == expected.start.roster
    half = len(frames) // 2
    assert_same(frames[half:], expected.frames[half:])


@pytest.mark.parametrize("group", ["Referee", "Arbitres", ""])
def test_two_referees_without_ids_are_ignored(live, read, rows, group):
    times = rows.select(T.unique(maintain_order=True), team=pl.lit(group))
    # The goal-line referee stands close to where a keeper does.
    referees = [times.with_columns(x=41.0, y=6 + T % 900 / 900), times.with_columns(x=25.0, y=15.0)]
    both = pl.concat([rows, *referees], how="diagonal_relaxed").sort(T, maintain_order=True)
    expected = read(rows)
    assert read(both).start == expected.start
    assert_same(follow(live, both.write_csv().encode(), pieces=6), expected.frames)


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-be", "windows-1252"])
def test_other_encodings_are_named_and_then_read(live, read, codec):
    table = text(drill(0, 6000)).decode().replace(",A,", ",Süd,").replace("t_ms", '"t_ms"')
    data = ("\ufeff" * codec.endswith("be") + table.replace("\n", "\r\n")).encode(codec)
    with pytest.raises(InputError, match=f"--encoding 'whole.csv={codec.removesuffix('-be')}'"):
        read(data)
    encoding = codec.removesuffix("-be")
    assert_same(read(data, encoding=encoding).frames, read(table.encode()).frames)
    assert_same(follow(live, data, 77, encoding=encoding), read(table.encode()).frames)


def test_the_sensor_that_is_seen_first_keeps_a_shared_id(live, read):
    rows = []
    for t_ms in range(0, 8000, 50):
        rows += drill(t_ms, t_ms + 1)
        rows += [b"%d,ball,B,1,1,b2\n" % t_ms] * (t_ms < 4000)
        rows += [b"%d,ball,B,9,9,b1\n" % t_ms] * (t_ms > 3000)
    frames = read(text(rows)).frames
    assert frames.xy[0, frames.tracks.index(Track("ball", "B"))].tolist() == [1, 1]
    assert_same(follow(live, text(rows)), frames)


HALVES = drill(0, 9000), drill(0, 12_000, phase=2)
RESTARTED = {
    "one file": {"a.csv": HALVES[0] + HALVES[1]},
    "two files": {"a.csv": HALVES[0], "b.csv": HALVES[1]},
    "joined twice": {"a.csv": 2 * (HALVES[0] + HALVES[1])},
    "by player": {"a.csv": sorted(HALVES[0] + HALVES[1], key=lambda row: row.split(b",")[2])},
    "a stray stamp": {"a.csv": HALVES[0] + HALVES[1][:999] + [b"0,A,0,,,s0\n"] + HALVES[1][999:]},
}


@pytest.mark.parametrize("files", RESTARTED.values(), ids=RESTARTED)
def test_a_finished_file_may_restart_its_clock(live, read, files):
    for name, rows in files.items():
        (live.path / name).write_bytes(text(rows))
    half = "0,period_start\n{},goal\n8950,period_end\n".format
    (live.path / "events.csv").write_text("t_ms,kind\n" + half(8000) + half(3000))
    (recording,) = read_matches(live.path)
    assert_same(recording.frames, read(text(HALVES[0] + later(HALVES[1], 10_950))).frames)
    assert [e.t_ms for e in recording.timeline] == [0, 8000, 8950, 10_950, 13_950, 19_900]
    if len(files) == 2:
        assert_same(live.finished(), recording.frames)
        assert tuple(live.records(Period | ScoutEvent)) == recording.timeline


def test_halves_on_one_clock_may_come_in_any_order(read):
    first, second = drill(0, 9000), drill(20_000, 29_000)
    assert_same(read(text(second + first + first[400:])).frames, read(text(first + second)).frames)


@pytest.mark.parametrize("pieces", [1, 60])
def test_a_second_jump_loses_no_frame(live, read, pieces):
    second = drill(0, 1500, phase=2) + drill(5000, 6000, phase=2) + drill(9000, 12_000, phase=2)
    rows = drill(0, 15_000) + second + drill(0, 5000, phase=4)
    expected = drill(0, 15_000) + later(second, 16_950) + later(drill(0, 5000, phase=4), 30_900)
    assert_same(read(text(rows)).frames, read(text(expected)).frames)
    assert_same(follow(live, text(rows), pieces), read(text(expected)).frames)


def test_a_journal_of_version_1_resumes_on_its_second_clock(live, read, tmp_path):
    live.write(text(HALVES[0] + HALVES[1][:800]))
    live.journal.close()
    with closing(sqlite3.connect(tmp_path / "journal")) as db:
        db.executescript("DROP TABLE adjustments; PRAGMA user_version = 1;")
    with closing(Journal(tmp_path / "journal")) as live.journal:
        live.restart()
        live.write(b"".join(HALVES[1][800:]))
        live.follower.finish()
        frames = joined(live.records(Frames))
    assert_same(frames, read(text(HALVES[0] + HALVES[1])).frames)


def test_ingest_needs_no_module_that_windows_lacks():
    absent = "fcntl", "resource", "termios", "pwd", "grp", "uvloop"
    program = f"import sys; sys.modules |= dict.fromkeys({absent}); "
    program += "import backcourt.cli, backcourt_stream.sources.ingest"
    subprocess.run([sys.executable, "-c", program], check=True)
