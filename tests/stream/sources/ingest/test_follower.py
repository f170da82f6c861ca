"""Growing files give the records that the finished files give, with no server in the way."""

import os
import random
import re
import shutil

import msgspec
import numpy as np
import pytest

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchEnd, MatchStart, Period, ScoutEvent
from backcourt_offline.analysis import analyze
from backcourt_stream.sources.frames import joined
from backcourt_stream.sources.ingest import follower, scout_files, tail
from backcourt_stream.sources.matches import read_matches

HEADER = b"t_ms,team,player,x,y,sensor id\n"


def drill(start_ms, stop_ms, *, shift=(0, 0), teams="AB", reach=1.0, phase=0):
    """Rows of two teams of four who run over a court that counts from a corner."""
    rows = []
    for t_ms in range(start_ms, stop_ms, 50):
        for index in range(4 * len(teams)):
            turn = t_ms / 3000 + index + phase
            x, y = reach * (20 + 15 * np.sin(turn)), reach * (10 + 8 * np.cos(turn))
            place = f"{x + shift[0]:.3f},{y + shift[1]:.3f}"
            rows.append(f"{t_ms},{teams[index // 4]},{index},{place},s{index}\n".encode())
    return rows


def text(rows):
    return HEADER + b"".join(rows)


def assert_as_read(frames, tmp_path, rows, **options):
    (tmp_path / "whole.csv").write_bytes(text(rows))
    whole = read_matches(tmp_path / "whole.csv", **options)[0].frames
    assert frames.tracks == whole.tracks
    np.testing.assert_array_equal(frames.t_ms, whole.t_ms)
    np.testing.assert_array_equal(frames.xy, whole.xy)


def in_pieces(live, data, size, seed=0):
    rng, at = random.Random(seed), 0
    while at < len(data):
        live.write(data[at : (at := at + rng.randint(1, size))])


def test_a_match_cut_anywhere_and_restarted_says_what_analyze_says(live, played):
    for name in ("events.json", "lineup.csv"):
        shutil.copy(played.folder / name, live.path)
    data = played.header + b"".join(played.rows)
    live.write(data[:30])
    for number, at in enumerate(range(30, len(data), len(data) // 3)):
        in_pieces(live, data[at : at + len(data) // 3], 300_000, number)
        live.restart()
    live.follower.finish()

    said = live.said()
    assert said == list(analyze(read_matches(played.folder)[0]))
    assert {"Shot", "Pass"} <= {type(message).__name__ for message in said}


def test_a_frame_goes_out_as_soon_as_the_next_begins(live):
    live.write(text(drill(0, 3000)))
    for t_ms in range(3000, 3300, 50):
        live.write(b"".join(drill(t_ms, t_ms + 50)))
        assert live.journal.last_ms == t_ms - 50


@pytest.mark.parametrize("how", ["longer", "rewritten", "renamed", "second file", "rolling"])
def test_files_that_take_each_others_place_lose_and_repeat_nothing(live, tmp_path, how):
    rows, file = drill(0, 8000), live.path / "positions.csv"
    live.write(text(rows[:500]))
    match how:
        case "longer":
            (tmp_path / "new").write_bytes(text(rows))
            (tmp_path / "new").replace(file)
        case "rewritten":
            live.write(text(rows)[:1000], mode="wb")
            live.write(text(rows)[1000:])
        case "renamed":
            with file.open("ab") as old:
                file.rename(tmp_path / "old")
                old.write(b"".join(rows[500:700]))
            live.write(text(rows[700:]))
        case "second file":
            live.write(text(rows[500:]), "another.csv")
        case "rolling":
            live.write(text(rows[100:900]), mode="wb")
            live.write(text(rows[300:]), mode="wb")
    assert_as_read(live.finished(), tmp_path, rows)


def test_rows_out_of_order_are_waited_for(live, tmp_path):
    rng = random.Random(1)
    rows = sorted(drill(0, 8000), key=lambda row: int(row.split(b",")[0]) + rng.choice([0, 160]))
    live.write(text(rows[:300]))
    in_pieces(live, b"".join(rows[300:]), 1500)
    assert_as_read(live.finished(), tmp_path, rows)


def test_jittered_stamps_are_gathered(live, tmp_path):
    rng, rows = random.Random(1), []
    for row in drill(1000, 8000):
        t_ms, rest = row.split(b",", 1)
        rows.append(b"%d,%b" % (int(t_ms) + rng.randint(-4, 4), rest))
    in_pieces(live, text(rows), 2500)
    assert_as_read(live.finished(), tmp_path, rows)


def test_sensors_on_their_own_clocks_are_interpolated(live):
    rows = [drill(t_ms, t_ms + 1)[step % 8] for step, t_ms in enumerate(np.arange(1200) * 25 // 4)]
    in_pieces(live, text(rows), 2500)
    frames = live.finished()[1:-2]
    assert np.diff(frames.t_ms).max() < 100
    true_x = 20 + 15 * np.sin(frames.t_ms[:, None] / 3000 + np.arange(8))
    np.testing.assert_allclose(frames.xy[..., 0], true_x, atol=0.01)


def test_balls_that_share_an_id_stay_apart_and_a_new_sensor_keeps_its_player(live, tmp_path):
    rows = []
    for t_ms in range(0, 6000, 50):
        own = drill(t_ms, t_ms + 1)
        rows += own if t_ms < 4000 else [row.replace(b"s3", b"s33") for row in own]
        rows += [b"%d,ball,B,1,1,b1\n" % t_ms] + [b"%d,ball,B,9,9,b2\n" % t_ms] * (t_ms > 3000)
    in_pieces(live, text(rows), 3000)
    assert_as_read(live.finished(), tmp_path, rows)


def test_bad_rows_and_a_wild_stamp_cost_only_themselves(live, tmp_path, caplog):
    rows = drill(0, 6000)
    wild = b"99000000,A,0,1,1,s0\n"
    live.write(text([*rows[:500], b"3100,A,0,left,1,s0\n", wild]))
    live.write(b"".join([b'3100,"A,0\n', *rows[500:], b"6000,A,0,1"]))
    assert_as_read(live.finished(), tmp_path, [*rows, wild])
    assert "line 502: x is 'left'" in caplog.text


def test_values_that_a_server_would_refuse_do_not_stop_the_match(live, caplog):
    live.write(b"t_ms,kind,id\n100,timeout,%b\n200,timeout_over,ok\n" % (b"x" * 300), "events.csv")
    live.write(text(drill(0, 3000)))
    live.write(b"3000,ball,B,1e39,1,b\n" + b"".join(drill(3000, 4000)))
    assert len(live.finished()) == 80
    assert [event.id for event in live.records(ScoutEvent)] == ["ok"]
    assert "event at 100 ms is left out" in caplog.text


def test_frames_with_a_stray_clock_do_not_shut_out_the_rest(live):
    live.write(text(drill(0, 3000)))
    live.write(b"".join(drill(9_000_000, 9_000_200)))
    live.write(b"".join(drill(3000, 4000)))
    assert joined(live.records(Frames)).t_ms.tolist() == list(range(0, 3950, 50))


def test_the_origin_waits_for_play_that_shows_it(live):
    # Counted from the centre, but all within the quarter that a corner would also explain.
    live.write(text(drill(0, 5000, reach=0.45)))
    assert not live.records()
    live.write(b"".join(drill(5000, 10_000, shift=(-20, -10))))
    assert live.records(MatchStart)[0].origin == "centre"
    assert live.records(Frames)[0].t_ms[0] == 0


def test_declared_axes_and_teams_need_no_evidence(live):
    live.restart(teams=["C", "A"], origin="centre")
    live.write(text([b"0,ball,B,1,1,b\n", *drill(0, 3000, reach=0.1, teams="ABC")]))
    (start,) = live.records(MatchStart)
    assert (start.origin, [team.id for team in start.teams]) == ("centre", ["C", "A"])
    live.restart(origin="corner")
    with pytest.raises(InputError, match="began with --origin centre"):
        live.write(b"")


def test_other_teams_than_those_settled_are_reported(live, caplog):
    live.write(text(drill(0, 3000)))
    live.write(b"".join(drill(3000, 40_000, teams="AC")))
    assert "'C' is seen more than 'A' or 'B'" in caplog.text


def test_an_origin_that_later_play_contradicts_stops_the_match_unless_it_is_given(live, caplog):
    live.write(text(drill(0, 3000)))
    with pytest.raises(InputError, match="--afresh --origin centre, or with --origin corner"):
        live.write(b"".join(drill(3000, 40_000, shift=(-20, -10))))
    live.restart(origin="corner")
    assert len(live.finished()) == 800
    assert "from the centre, not as --origin says" in caplog.text


def test_runs_off_the_court_at_half_time_stop_nothing(live):
    live.write(text(drill(0, 150_000)))
    live.write(b"".join(drill(150_000, 182_000, shift=(-20, -10))))
    assert len(live.finished()) == 3640


def test_runs_off_the_court_before_the_play_stop_nothing(live):
    in_pieces(live, text(drill(0, 25_000, shift=(0, 40)) + drill(25_000, 100_000)), 40_000)
    live.restart()
    assert len(live.finished()) == 2000


def test_a_sensor_on_its_own_clock_may_fall_silent(live):
    rows = [drill(t_ms, t_ms + 1)[step % 8] for step, t_ms in enumerate(np.arange(1200) * 25 // 4)]
    in_pieces(live, text(rows[:600] + [row for row in rows[600:] if b"s7" not in row]), 2500)
    assert np.isnan(live.finished().xy[-10, :, 0]).tolist() == [False] * 7 + [True]


def test_positions_in_other_units_are_never_sent(live):
    live.write(text(drill(0, 5000, reach=100)))
    with pytest.raises(InputError, match="--units cm"):
        live.follower.finish()
    assert not live.records()


@pytest.mark.parametrize(
    "other",
    [
        [re.sub(rb",(\d),", rb",1\1,", row) for row in drill(0, 3000, phase=2)],
        drill(0, 3000, phase=2, teams="AC"),
        drill(20_000_000, 20_003_000),
        drill(9000, 12_000, teams="AC"),
    ],
    ids=["other players from 0", "other teams from 0", "hours later", "other teams"],
)
def test_another_match_is_not_taken_for_this_one(live, other):
    live.write(text(drill(0, 6000)))
    sent = len(live.journal)
    live.restart()
    with pytest.raises(follower.OtherMatchError, match="--afresh"):
        live.write(text(other), mode="wb")
    assert len(live.journal) == sent


def later(rows, by_ms):
    return [b"%d,%b" % (int(t_ms) + by_ms, rest) for t_ms, rest in (r.split(b",", 1) for r in rows)]


@pytest.mark.parametrize("first_ms", [0, 3000, 600_000])
@pytest.mark.parametrize("second", ["first.csv", "second.csv"])
@pytest.mark.parametrize("how", ["live", "restarted often", "afterwards"])
def test_a_second_half_whose_clock_begins_again_follows_the_first(
    live, tmp_path, first_ms, second, how
):
    halves = drill(first_ms, first_ms + 9000), drill(0, 12_000, phase=2)
    for name, rows in zip(("first.csv", second), halves, strict=True):
        data = b"".join(rows) if (live.path / name).exists() else text(rows)
        if how == "afterwards":
            with (live.path / name).open("ab") as file:
                file.write(data)
        for at in range(0, len(data) * (how != "afterwards"), 11_111):
            live.write(data[at : at + 11_111], name)
            if how == "restarted often":
                live.restart()
        if name != second:
            os.utime(live.path / name, (0, 0))
    whole = halves[0] + later(halves[1], first_ms + 8950 + 2000)
    assert_as_read(live.finished(), tmp_path, whole)


@pytest.mark.parametrize("whistles", [True, False])
@pytest.mark.parametrize("how", ["live", "afterwards", "ended at half-time"])
def test_the_scouts_times_begin_again_with_the_positions(live, how, whistles):
    halves = (
        (0, [b"0,period_start,", b"4000,goal,a", b"8000,wide,b", b"8950,period_end,"]),
        (2, [b"0,period_start,", b"3000,saved,c", b"8500,goal,d", b"8950,period_end,"]),
    )
    scout = [b"t_ms,kind,id"]
    for phase, entries in halves:
        rows = drill(0, 9000, phase=phase)
        for part, entry in enumerate(entries):
            scout += [entry] * (whistles or b"period" not in entry)
            piece = b"".join(rows[360 * part :][:360])
            with (live.path / f"half {phase}.csv").open("ab") as file:
                file.write(piece if part else HEADER + piece)
            (live.path / "events.csv").write_bytes(b"\n".join([*scout, b""]))
            if how == "live":
                live.write(b"", "events.csv")
        if how == "ended at half-time" and not phase:
            live.follower.finish()
            live.restart()
    live.write(b"4100,saved,a\n", "events.csv")
    live.restart()
    live.follower.finish()
    events = [(event.id, event.t_ms) for event in live.records(ScoutEvent)]
    again = how == "ended at half-time"  # the first half is then sent again
    assert sorted(events[2 * again :]) == [
        ("a", 4000),
        ("a", 4100),
        ("b", 8000),
        ("c", 13_950),
        ("d", 19_450),
    ]
    marks = [(each.number, each.t_ms) for each in live.records(Period)]
    assert marks[2 * again :] == [(1, 0), (1, 8950), (2, 10_950), (2, 19_900)] * whistles


def test_a_few_stamps_from_zero_are_no_new_clock(live):
    live.write(text(drill(0, 6000)))
    live.write(b"".join(drill(0, 300, phase=2) + drill(6000, 9000)))
    assert live.finished().t_ms.tolist() == list(range(0, 9000, 50))


@pytest.mark.parametrize("stray_ms", [0, 9_000_000])
def test_stray_stamps_in_the_middle_of_a_backlog_cost_no_frame(live, stray_ms):
    live.write(text(drill(5000, 8000)))
    rows = drill(8000, 12_000)
    live.write(b"".join([*rows[:300], *drill(stray_ms, stray_ms + 200), *rows[300:]]))
    frames = joined(live.records(Frames))
    assert frames.t_ms.tolist() == list(range(5000, 11_950, 50))
    assert not np.isnan(frames.xy).any()


def test_rows_from_before_those_sent_are_no_new_clock(live, tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "PIECE_BYTES", 20_000)
    rows = drill(0, 15_000)
    live.write(text(rows[1600:2200]))
    live.write(text(rows), mode="wb")
    assert_as_read(live.finished(), tmp_path, rows[1600:])


def test_a_file_for_each_team_is_refused_and_not_half_sent(live):
    rows = drill(0, 40_000)
    live.write(text(row for row in rows if b",A," in row), "a.csv")
    with pytest.raises(follower.OtherMatchError, match="order of time"):
        live.write(text(row for row in rows if b",B," in row), "b.csv")


def test_an_ended_match_is_left_alone_unless_it_goes_on(live):
    live.write(text(drill(0, 4000)))
    live.follower.finish()
    first = len(live.journal)
    live.restart()
    live.follower.finish()
    assert len(live.journal) == first

    live.restart()
    live.write(b"".join(drill(4000, 6000)))
    again = live.journal.after(first, -1)
    assert isinstance(again[0], MatchStart)
    assert not any(isinstance(record, MatchEnd) for record in again)
    assert joined(again[1:]).t_ms.tolist() == list(range(0, 5950, 50))


def test_the_scouts_changes_go_out_once_and_a_half_saved_file_changes_nothing(live, monkeypatch):
    def save(*rows):
        live.write(b"t_ms,kind,team,player,id\n" + b"".join(rows), "events.csv", "wb")
        return [(e.id, e.outcome, e.deleted) for e in live.records(ScoutEvent)][seen:]

    monkeypatch.setattr(scout_files, "STILL_S", 1e9)
    live.write(text(drill(0, 5000)))
    goal, saved, wide = b"1000,goal,A,1,a\n", b"1000,saved,A,1,a\n", b"2000,wide,B,5,b\n"
    seen = 0
    assert save(goal, wide, b"9000,goal,B,5,early\n") == [
        ("a", "goal", False),
        ("b", "wide", False),
    ]
    seen = 2
    assert save(goal) == save(goal, b"3000,goal,B,5") == []
    live.restart()
    assert save(saved, wide) == [("a", "saved", False)]
    seen = 3
    assert save(goal) == [("a", "goal", False)]
    seen = 4
    monkeypatch.setattr(scout_files, "STILL_S", 0)
    assert save(goal) == save(goal) == [("b", "wide", True)]


def test_the_warm_up_is_not_play_while_a_timeline_is_awaited(live, played, tmp_path):
    events = tmp_path / "timeline.json"
    live.restart(events=events)
    live.write(played.header + b"".join(played.rows[:20_000]))
    assert live.records(MatchStart)[0].has_periods
    shutil.copy(played.folder / "events.json", events)
    live.write(b"".join(played.rows[20_000:]))
    live.follower.finish()
    whole = read_matches(live.path, events=events)[0]
    assert live.records(MatchStart)[-1] == whole.start
    assert live.records(ScoutEvent) == [e for e in whole.timeline if isinstance(e, ScoutEvent)]


def test_the_scouts_whistle_goes_out_while_the_positions_pause(live, monkeypatch):
    live.write(text(drill(0, 5000)))
    live.write(b"t_ms,kind\n0,period_start\n4951,period_end\n", "events.csv")
    assert "end" not in [getattr(record, "phase", None) for record in live.records()]
    monkeypatch.setattr(follower, "STALL_S", 0)
    live.write(b"")
    assert msgspec.to_builtins(live.records()[-1])["phase"] == "end"


def test_a_match_column_names_the_match_and_several_need_a_choice(live):
    rows = [b"m%d,%b" % (number, row) for row in drill(0, 3000) for number in (1, 2)]
    with pytest.raises(InputError, match="'m1' and 'm2': choose with --match"):
        live.write(b"match," + text(rows))
    live.restart(match="m2")
    assert len(live.finished()) == 60
    assert {record.match for record in live.records()} == {"m2"}


@pytest.mark.parametrize("name", ["attack.csv", "warm_up.csv"])
def test_real_exports_say_what_analyze_says(live, real_data, name):
    file = real_data / "handball" / name
    in_pieces(live, file.read_bytes(), 40_000)
    live.follower.finish()
    said = live.said()
    whole = list(analyze(read_matches(live.path)[0]))

    def play(messages):  # the roster is revised as sensors appear
        return [message for message in messages if type(message).__name__ != "MatchState"]

    assert play(said) == play(whole) != []


def unseen(rows):
    return [re.sub(rb"[\d.]+,[\d.]+,s", b",,s", row) for row in rows]


@pytest.mark.parametrize("piece", [20_000, 1 << 22])
def test_a_restart_while_nobody_is_seen_loses_nothing(live, tmp_path, monkeypatch, piece):
    monkeypatch.setattr(tail, "PIECE_BYTES", piece)
    rows = drill(0, 6000) + unseen(drill(6000, 20_000)) + drill(20_000, 23_000)
    live.write(text(rows[:3000]))
    live.restart()
    live.write(b"".join(rows[3000:]))
    assert_as_read(live.finished(), tmp_path, rows)


@pytest.mark.parametrize("blind", [0, 1])
def test_a_clock_may_begin_again_where_one_half_saw_nobody(live, tmp_path, blind):
    halves = [drill(0, 15_000), drill(0, 15_000, phase=2)]
    halves[blind][:800] = unseen(halves[blind][:800])
    in_pieces(live, text(halves[0] + halves[1]), 5000)
    assert_as_read(live.finished(), tmp_path, halves[0] + later(halves[1], 14_950 + 2000))
