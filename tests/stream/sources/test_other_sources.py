"""A short simulated match as other systems and other hands would save it."""

import json
import logging
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import backcourt
from backcourt_models.errors import InputError
from backcourt_models.records import Lineup, Period
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_stream.sources.matches import read_matches

T, TEAM, PLAYER, X, Y, KIND = map(pl.col, ("t_ms", "team", "player", "x", "y", "kind"))
IS_BALL = TEAM == "ball"
WORDS = {"score_change": "goal", "shot_saved": "saved", "shot_off_target": "wide"} | {
    "shot_blocked": "blocked",
    "period_start": "period_start",
    "break_start": "period_end",
    "match_ended": "period_end",
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    write_match(simulate_match(2, Settings(minutes=6)), folder := tmp_path_factory.mktemp("m"))
    return folder


@pytest.fixture(scope="module")
def whole(source):
    """The plain table at 10 Hz."""
    return backcourt.positions(read_matches(source)[0]).drop("match").filter(T % 100 == 0)


@pytest.fixture(scope="module")
def rows(whole):
    return whole.filter(T.min() + 120_000 > T)


@pytest.fixture(scope="module")
def timeline(source):
    return json.loads((source / "events.json").read_text())


@pytest.fixture(scope="module")
def events(timeline):
    return pl.DataFrame(
        {
            "t_ms": int(1000 * datetime.fromisoformat(entry["time"]).timestamp()),
            "kind": WORDS.get(entry["type"], "other"),
            "team": {"home": "Lakeside HC", "away": "Hillcrest HC"}.get(entry.get("competitor")),
            "player": entry.get("scorer", entry.get("player", {})).get("id", "")[10:] or None,
        }
        for entry in timeline["timeline"]
    )


@pytest.fixture
def read(tmp_path):
    def read(files, **options):
        for old in tmp_path.iterdir():
            old.unlink()
        for name, content in (files if isinstance(files, dict) else {"p.csv": files}).items():
            if isinstance(content, str):
                (tmp_path / name).write_text(content, encoding="utf-8")
            else:
                getattr(content, f"write_{name.rpartition('.')[2]}")(tmp_path / name)
        recordings = read_matches(tmp_path, **options)
        return recordings[0] if len(recordings) == 1 else recordings

    return read


@pytest.fixture
def read_beside(read, whole, source):
    """Read files beside positions that have names and shirt numbers."""
    people = backcourt.players(read_matches(source)[0]).select("number", player="id")
    numbered = whole.filter(T % 500 == 0).join(people, "player", "left")
    return lambda files: read({"p.parquet": numbered} | files)


def titled(names):
    return lambda rows: rows.rename(dict(zip(rows.columns, names.split(","), strict=True)))


def ball_in(team, player=PLAYER):
    return lambda rows: rows.with_columns(
        team=pl.when(IS_BALL).then(pl.lit(team, pl.String)).otherwise(TEAM),
        player=pl.when(IS_BALL).then(player).otherwise(PLAYER),
    )


def timed(title, times):
    return lambda rows: rows.with_columns(t_ms=times).rename({"t_ms": title})


SAME = {
    "the team only on a first row": lambda rows: rows.with_columns(
        pl.when(PLAYER.is_first_distinct()).then(TEAM)
    ),
    "ids": titled("timestamp,team_id,player_id,x_m,y_m"),
    "units in brackets": titled("Time (ms),Mannschaft,Spieler,Pos X [m],Pos Y [m]"),
    "a bare id": titled("t,group,id,x,y"),
    "centimetres in the title": lambda rows: titled("t_ms,team,player,x_cm,y in cm")(
        rows.with_columns(X * 100, Y * 100)
    ),
    "seconds in the title": timed("time_s", T / 1000),
    "seconds by their rate": timed("time", T / 1000),
    "microseconds by their rate": timed("timestamp", T * 1000),
    "nanoseconds by their rate": timed("timestamp", T * 10**6),
    "dates": timed("time", pl.from_epoch(T, "ms")),
    "dates with a zone": timed(
        "time", pl.from_epoch(T + 7_200_000, "ms").dt.strftime("%F %T%.f+02:00")
    ),
    "dates in Parquet": lambda rows: {"p.parquet": timed("time", pl.from_epoch(T, "ms"))(rows)},
    "a ball without a team": ball_in(None),
    "a ball in a team": ball_in("Lakeside HC"),
    "Spielball": ball_in("Spielball"),
    "x from the middle": lambda rows: rows.with_columns(X - 20),
    "y from the middle": lambda rows: rows.with_columns(Y - 10),
    "y from the far side": lambda rows: rows.with_columns(Y - 20),
    "a stamp of zero": lambda rows: pl.concat([rows.head(1).with_columns(T * 0), rows]),
    "a column of events": lambda rows: rows.with_columns(event=pl.lit("shot")),
    "a script and settings beside it": lambda rows: {
        "p.csv": rows,
        "report.html": "<script>f(a,t,x,y,team,id,b)\n",
        "camera.json": '{"name": "Main", "position": "stand"}',
    },
    "a chart of shots beside it": lambda rows: {
        "p.csv": rows,
        "q.csv": rows.gather_every(999).with_columns(X + 1),
    },
    "a list of passes beside it": lambda rows: {
        "p.csv": rows,
        "q.csv": rows.gather_every(999).with_columns(X + 1, to=PLAYER),
    },
}


@pytest.mark.parametrize("save", SAME.values(), ids=SAME)
def test_positions_that_say_the_same(read, rows, save):
    found = backcourt.positions(read(save(rows))).sort("t_ms", "team", "player")
    expected = rows.sort("t_ms", "team", "player")
    assert found.select(T, TEAM, PLAYER).equals(expected.select(T, TEAM, PLAYER))
    np.testing.assert_allclose(found.select(X, Y), expected.select(X, Y), atol=1e-3)


def balls(recording):
    return [player for team, player in recording.frames.tracks if team == "ball"]


def test_a_ball_without_a_name_is_known_by_its_flight(read, rows):
    nameless = read(ball_in("3", PLAYER.str.replace("Ball", "9"))(rows))
    assert balls(nameless) == ["91", "92", "93"]
    np.testing.assert_array_equal(nameless.frames.xy, read(rows).frames.xy)


def test_neither_a_referee_nor_a_player_called_ball_is_one(read, rows):
    referee = pl.when(PLAYER == "100403").then(pl.lit("3")).otherwise(TEAM)
    assert balls(read(rows.filter(~IS_BALL).with_columns(team=referee))) == []
    assert len(balls(read(rows.with_columns(PLAYER.replace("100403", "Ball"))))) == 3


def test_a_ball_in_columns_of_its_own(read, rows):
    ball = rows.filter(PLAYER == "Ball1")
    beside = rows.filter(~IS_BALL).join(ball.select(T, ball_x=X, ball_y=Y), "t_ms", "left")
    found = backcourt.positions(read(beside)).filter(IS_BALL)
    assert found.select(T, X, Y).equals(ball.select(T, X, Y))


def test_days_apart_are_two_matches(read, rows, tmp_path):
    first, second = read({"a.csv": rows, "b.csv": rows.with_columns(T + 86_400_000)})
    assert (first.start.match, second.start.match) == (f"{tmp_path.name}-1", f"{tmp_path.name}-2")
    np.testing.assert_array_equal(first.frames.xy, second.frames.xy)


def test_placeholders_are_not_taken_for_speed(read, rows):
    lost = T // 1000 % 3 == 0
    marked = rows.with_columns(pl.when(lost).then(0).otherwise(pl.col(a)).alias(a) for a in "xy")
    assert len(read(marked).frames) == 1200


REFUSED = {
    "steps are faster than": (lambda rows: rows.with_columns(T // 10), {}),
    r"middle of the play is near \(2[89], 1.\)": (lambda rows: rows.with_columns(X + 8, Y + 3), {}),
    "not pixels, degrees or percentages": (lambda rows: rows.with_columns(X * 2.5, Y * 5), {}),
    "not pixels": (lambda rows: rows.with_columns(X * 48, Y * 54), {}),
    "--units cm --swap-axes": (lambda rows: rows.with_columns(x=Y * 100, y=X * 100), {}),
    "keep within 1. × 6 m": (lambda rows: rows, {"units": "ft"}),
    "from the corner, not as --origin says": (lambda rows: rows, {"origin": "centre"}),
    "off a basketball court": (lambda rows: rows.with_columns(x=X + 1), {"sport": "basketball"}),
    r"rest\.csv: not a table of positions": (
        lambda rows: {"start.csv": rows, "rest.csv": rows.rename({"t_ms": "tt"})},
        {},
    ),
    r"second\.csv: the file is empty": (lambda rows: {"first.csv": rows, "second.csv": ""}, {}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_positions_that_cannot_be_right(read, rows, cause):
    save, options = REFUSED[cause]
    with pytest.raises(InputError, match=cause):
        read(save(rows), **options)


def told(recording):
    columns = "t_ms", "kind", "team", "player", "outcome"
    periods = [(e.t_ms, e.number, e.phase) for e in recording.timeline if isinstance(e, Period)]
    shots = backcourt.events(recording).filter(kind="shot")
    return shots.select(columns).rows(), periods


SHIRT = PLAYER.str.slice(4).str.strip_chars_start("0")
IS_SHOT = KIND.is_in(["goal", "saved", "wide", "blocked"])
EVENTS = {
    "other titles": titled("Timestamp (ms),Event type,Team name,Player ID"),
    "Unix seconds": timed("time", T // 1000),
    "dates": timed("Zeit", pl.from_epoch(T, "ms")),
    "German": lambda rows: rows.with_columns(
        KIND.replace({"goal": "Tor", "saved": "Parade", "wide": "vorbei", "other": "Wechsel"})
    ),
    "a result, and NA": lambda rows: rows.with_columns(
        result=pl.when(IS_SHOT).then(KIND),
        kind=pl.when(IS_SHOT).then(pl.lit("shot")).otherwise(KIND),
    ).write_csv(null_value="NA"),
    "shirt numbers": lambda rows: rows.with_columns(SHIRT),
    "places": lambda rows: rows.with_columns(x=30.0, y=5.0),
    "a match on some rows": lambda rows: rows.with_columns(match=pl.when(IS_SHOT).then(1)),
    "a file for each half": lambda rows: {"a.csv": rows.head(6), "b.csv": rows.slice(6)},
    "sprints beside them": lambda rows: {
        "a.csv": rows,
        "b.csv": rows.with_columns(kind=pl.lit("sprint")),
    },
}
TIMELINES = {
    "a list": lambda whole: json.dumps(whole["timeline"]),
    "one a line": lambda whole: "\n".join(map(json.dumps, whole["timeline"])),
    "wrapped": lambda whole: json.dumps({"data": [whole]}),
    "flattened": lambda whole: pl.json_normalize(whole["timeline"]).write_csv(),
}


@pytest.mark.parametrize("shape", EVENTS | TIMELINES)
def test_events_that_say_the_same(read_beside, timeline, events, shape):
    saved = EVENTS[shape](events) if shape in EVENTS else TIMELINES[shape](timeline)
    expected = told(read_beside({"e.json": json.dumps(timeline)}))
    assert (len(expected[0]), len(expected[1])) == (events.select(IS_SHOT.sum()).item(), 4)
    assert told(read_beside(saved if isinstance(saved, dict) else {"e.csv": saved})) == expected


def test_our_own_export_is_no_scout(read_beside, events):
    assert read_beside({"timeline.csv": events.with_columns(video_s=1.0)}).timeline == ()


def test_a_flag_for_goals(read_beside):
    rows = "timestamp_ms,event_type,success\n1725386471000,shot,1\n1725386491000,shot,0\n"
    found = backcourt.events(read_beside({"e.csv": rows}))
    assert found.select("outcome", "missed").rows() == [("goal", False), (None, True)]


@pytest.mark.parametrize("half", [0, 1])
def test_a_period_that_the_scout_forgot_to_start(read_beside, events, half):
    forgotten = events.filter(kind="period_start")["t_ms"][half]
    shots, periods = told(read_beside({"e.csv": events.filter(forgotten != T)}))
    assert [mark[1:] for mark in periods] == [(1, "start"), (1, "end"), (2, "start"), (2, "end")]
    assert periods[2 * half][0] < min(t_ms for t_ms, *_ in shots if t_ms > forgotten)


def test_events_that_cannot_be_right(read_beside, events):
    for cause, files in {
        "repeat an id": {"e.csv": events.with_columns(id=7)},
        "call the column t_s": {"e.csv": events.with_columns(T // 1000)},
        "each hold events": {"a.csv": events, "b.csv": events},
        r"scout 2\.json: not JSON": {"scout 2.json": "<h1>Forbidden</h1>"},
    }.items():
        with pytest.raises(InputError, match=cause):
            read_beside(files)


def test_a_match_without_events_names_what_was_passed_over(read_beside, caplog):
    with caplog.at_level(logging.WARNING):
        assert read_beside({"stats.csv": "when,what\n1,goal\n"}).timeline == ()
    assert "stats.csv" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "Verein;Trikotnummer;Position\nLakeside HC;1;LA\n;2;RL/RM\n;;Trainer\nHillcrest HC;4;KM\n",
        "id,position\n100401,LW\n100402,-\n100403,Rückraum\n100504,PV\n",
        '[{"player_id": 100401, "position": "LW"}, {"player_id": 100504, "position": "PV"}]',
    ],
)
def test_team_sheets(read_beside, content):
    (lineup,) = read_beside({"sheet.txt": content}).timeline
    assert isinstance(lineup, Lineup)
    assert lineup.positions == {"100401": "LW", "100504": "PV"}
