import json

import msgspec
import numpy as np
import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_models.records import Lineup, Period, ScoutEvent
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_stream.sources.matches import iter_matches, read_matches

T0 = 1_700_000_000_000


def entry(kind, second, competitor=None, **details):
    time = f"2023-11-14T23:13:{20 + second}+01:00"
    return {"id": second, "type": kind, "time": time, "competitor": competitor} | details


def timeline(*entries, home="Hosts", away="Guests", **top):
    clubs = [{"name": away, "qualifier": "away"}, {"name": home, "qualifier": "home"}]
    return json.dumps({"sport_event": {"competitors": clubs}, "timeline": entries} | top)


@pytest.fixture
def folder(tmp_path, export):
    (path := tmp_path / "derby").mkdir()
    export.write_csv(path / "a.csv")
    return path


@pytest.fixture
def read_with(folder):
    def read_with(content):
        (folder / "other.txt").write_text(content, encoding="utf-8")
        (recording,) = read_matches(folder)
        return recording

    return read_with


def event(second, kind, team=None, player=None, **details):
    details = {"id": str(second), "t_ms": T0 + 1000 * second} | details
    return ScoutEvent(match="derby", kind=kind, team=team, player=player, **details)


def period(second, number, phase):
    return Period(match="derby", t_ms=T0 + 1000 * second, number=number, phase=phase, by_scout=True)


def test_a_timeline(read_with):
    recording = read_with(
        timeline(
            entry("period_start", 0),
            entry("shot_saved", 2, "away", player={"id": "sr:player:108"}, match_clock="41:07"),
            entry("score_change", 1, "home", scorer={"id": "sr:player:103"}, method="penalty"),
            entry("break_start", 3),
            entry("period_start", 4),
            entry("steal", 5, "home", player={"id": "sr:player:101"}),
            entry("7m_awarded", 6, "home"),
            entry("seven_m_missed", 7, "home", player={"id": "sr:player:999"}),
            entry("timeout", 8, "away"),
            entry("match_ended", 9),
            simulated=True,
        )
    )
    assert [team.id for team in recording.start.teams] == ["TV Süd", "SC Nord"]
    assert recording.start.has_periods and recording.start.simulated
    assert recording.timeline == (
        period(0, 1, "start"),
        event(1, "shot", "TV Süd", "103", outcome="goal", seven_metre=True),
        event(2, "shot", "SC Nord", "108", outcome="saved", clock_ms=2_467_000),
        period(3, 1, "end"),
        period(4, 2, "start"),
        event(5, "turnover", "SC Nord"),
        event(6, "seven_metre_won", "TV Süd"),
        event(7, "shot", "TV Süd", missed=True, seven_metre=True),
        event(8, "timeout", "SC Nord"),
        period(9, 2, "end"),
    )


@pytest.mark.parametrize(
    ("scorer", "clubs"),
    [
        ({"id": "sr:player:103"}, {"home": "SC Nord", "away": "TV Süd"}),
        ({"id": "sr:player:5", "name": "3, Player"}, {}),
        (None, {"home": "Turnverein Sud", "away": "SC Nord 09"}),
    ],
    ids=["ids outrank names", "players' names", "clubs' names"],
)
def test_which_team_is_at_home(read_with, scorer, clubs):
    recording = read_with(timeline(entry("score_change", 1, "home", scorer=scorer), **clubs))
    assert recording.start.teams[0].id == recording.timeline[0].team == "TV Süd"
    assert not recording.start.has_periods


def test_a_table_of_events(read_with):
    recording = read_with(
        "T_MS;Kind;Team;Player;Outcome;Seven metre;Clock;ID;Deleted\n"
        f"{T0};period start\n"
        f"{T0 + 1000};Shot;away;103;Saved;yes;0:01;1\n"
        f"{T0 + 2000};goal;Home;;;;;2\n"
        f"{T0 + 3000};shot;;;;;;2;TRUE\n"
    )
    assert recording.timeline == (
        period(0, 1, "start"),
        event(1, "shot", "TV Süd", "103", outcome="saved", seven_metre=True, clock_ms=1000),
        event(2, "shot", "SC Nord", outcome="goal"),
        event(3, "shot", id="2", deleted=True),
    )


@pytest.mark.parametrize(
    "content",
    [
        "team,player,position\nTV Süd,100,GK\nTV Süd,101,lw\nSC Nord,108,PV\nSC Nord,999,CB",
        "Spieler;Position\nPlayer 0;Torhu\u0308terin\nPlayer 1;LINKSAUSSEN\nPlayer 8;Kreis\nx;",
        "team,player,number,position\nTV Süd,,1,TW\nTV Süd,,2,Left wing\nSC Nord,,2,Pivot",
        json.dumps(
            {
                "lineups": {
                    "competitors": [
                        {
                            "qualifier": side,
                            "players": [{"id": f"sr:player:{i}", "type": t} for i, t in players],
                        }
                        for side, players in [
                            ("home", [(100, "goalkeeper"), (101, "left_wing")]),
                            ("away", [(108, "pivot"), (109, "back")]),
                        ]
                    ]
                }
            }
        ),
    ],
    ids=["ids", "names, in German", "numbers", "Sportradar"],
)
def test_line_ups(read_with, content):
    positions = {"100": "GK", "101": "LW", "108": "PV"}
    assert read_with(content).timeline == (Lineup(match="derby", t_ms=T0, positions=positions),)


REFUSED = {
    "another match, clock or time zone": "t_ms,kind\n5000,shot\n",
    "line 2: t_ms is '41.000', which may be seconds or thousands": "t_ms;kind\n41.000;shot\n",
    "line 2: t_ms is '1,7E.12', as a spreadsheet rounds": "t_ms;kind\n1,7E+12;shot\n",
    "line 3: kind is 'dunk'": f"t_ms,kind\n{T0},shot\n{T0},dunk\n",
    "line 2: the match clock": f"t_ms,kind,clock\n{T0},shot,12\n",
    "line 2: position is 'libero'": "player,position\n100,libero\n",
    "none of its players": "player,position\n1,GK\n",
    "cannot tell which": timeline(entry("timeout", 1, "home")),
    "truncated": timeline(entry("timeout", 1, "home"))[:-9],
    r"timeline\[0\].time": timeline(entry("timeout", 1, time="noon")),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_refused_names_file_and_cause(read_with, cause):
    with pytest.raises(InputError, match=rf"other\.txt.*{cause}"):
        read_with(REFUSED[cause])


def test_events_an_hour_off_are_refused_though_they_overlap(folder, export, read_with):
    minute = 60_000
    export.with_columns(pl.col("ts in ms") + 90 * minute).write_csv(folder / "b.csv")
    log = "t_ms,kind\n{},period_start\n{},period_end\n".format
    assert read_with(log(T0, T0 + 90 * minute)).start.has_periods
    with pytest.raises(InputError, match="time zone"):
        read_with(log(T0 + 60 * minute, T0 + 150 * minute))


@pytest.mark.parametrize("hours", [-2, 2])
def test_so_are_events_two_hours_off_in_a_long_recording(folder, export, read_with, hours):
    minute = 60_000
    export.with_columns(pl.col("ts in ms") + 50 * minute).write_csv(folder / "b.csv")
    export.with_columns(pl.col("ts in ms") + 100 * minute).write_csv(folder / "c.csv")
    export.with_columns(pl.col("ts in ms") + 150 * minute).write_csv(folder / "d.csv")
    first = (55 if hours < 0 else 5) + 60 * hours
    rows = "".join(f"{T0 + (first + n) * minute},shot\n" for n in range(90))
    with pytest.raises(InputError, match="time zone"):
        read_with(f"t_ms,kind\n{rows}")


@pytest.mark.parametrize("kind", ["suspension", "goal", "period_end"])
def test_a_stray_entry_does_not_decide_whose_timeline_it_is(read_with, kind):
    week = 7 * 86_400_000
    log = f"t_ms,kind\n{{0}},period_start\n{{0}},goal\n{{1}},{kind}\n".format
    assert read_with(log(T0, T0 + week)).start.has_periods
    for stray_ms in T0, T0 + week:
        with pytest.raises(InputError, match="another match"):
            read_with(log(T0 - week, stray_ms))


def test_a_folder_joins_halves_and_passes_over_the_rest(folder, export):
    export.with_columns(pl.col("ts in ms") + 60_000).write_parquet(folder / "b.parquet")
    (folder / "truth.json").write_text('{"format": "backcourt-truth", "timeline": 1}')
    (folder / "notes.csv").write_text("who,what\nme,balls\n")
    (folder / "video.mp4").write_bytes(bytes(range(256)) * 999)
    (recording,) = read_matches(folder)
    assert (recording.start.match, len(recording.frames), recording.timeline) == ("derby", 400, ())


def test_a_file_meant_as_the_line_up_is_not_passed_over(folder):
    (folder / "Line-up.csv").write_text("player,role\n100,GK\n")
    with pytest.raises(InputError, match=r"Line-up\.csv.*no column 'position'"):
        read_matches(folder)


def test_a_season_is_read_one_match_at_a_time(folder, export):
    (folder.parent / "final").mkdir()
    export.head(0).write_csv(folder.parent / "final" / "broken.csv")
    season = iter_matches(folder.parent)
    assert next(season).start.match == "derby"
    with pytest.raises(InputError, match=r"broken\.csv"):
        next(season)


def test_a_match_column_gives_many_matches(tmp_path):
    positions, events = tmp_path / "p.csv", tmp_path / "e.csv"
    positions.write_text("match,t_ms,team,player,x,y\nb,0,A,1,1,2\na,0,A,1,3,4\na ,0,ball,,5,6\n")
    events.write_text("match,t_ms,kind\nb,10,timeout\n")
    a, b = read_matches(tmp_path)
    assert (a.start.match, a.frames.xy.tolist(), a.timeline) == ("a", [[[3, 4], [5, 6]]], ())
    assert [(entry.match, entry.kind) for entry in b.timeline] == [("b", "timeout")]
    events.write_text("t_ms,kind\n10,timeout\n")
    with pytest.raises(InputError, match="need a 'match' column"):
        read_matches(positions, events=events)


@pytest.mark.parametrize("seed", [0, 1], ids=["centre", "corner"])
def test_a_simulated_folder_reads_back_as_it_was_played(tmp_path, seed):
    match = simulate_match(seed, Settings(minutes=2))
    played = match.recording
    write_match(match, tmp_path / played.start.match)
    (read,) = read_matches(tmp_path)
    assert set(read.start.roster) == set(played.start.roster)
    assert msgspec.structs.replace(read.start, roster=played.start.roster) == played.start
    assert list(read.timeline) == sorted(played.timeline, key=lambda entry: entry.t_ms)
    order = [played.frames.tracks.index(track) for track in read.frames.tracks]
    assert len(order) == len(played.frames.tracks)
    np.testing.assert_array_equal(read.frames.t_ms, played.frames.t_ms)
    np.testing.assert_array_equal(read.frames.xy, played.frames.xy[:, order])
