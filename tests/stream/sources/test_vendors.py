import json
from datetime import UTC, datetime

import h5py
import numpy as np
import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Lineup, Period, ScoutEvent, Track
from backcourt_stream.sources.matches import read_matches

T0 = 1_700_000_000_000


def moment(second):
    return datetime.fromtimestamp(T0 / 1000 + second, UTC).isoformat(timespec="milliseconds")


def play(name, second, kind, /, **more):
    row = {"class": "sport", "eventId": name, "eventTime": moment(second), "eventType": kind}
    return row | {"status": "added", "fixtureId": "f"} | more


def person(name, team, bib, position):
    details = {"class": "setup", "bib": bib, "name": f"Player {name}", "position": position}
    return play(f"s{name}", -2500, "person", entityId=team, personId=f"p{name}", **details)


SOUTH, NORTH = {"entityId": "e1", "personId": "p3"}, {"entityId": "e2", "personId": "p8"}
SAVED = {"success": False, "failureReason": "SAVE", "clock": "PT2M19S", "periodId": 2}
DATACORE = [
    person(3, "e1", "4", "LB"),
    person(8, "e2", "2", "P"),
    play("k", 0, "period", subType="start", periodId=2),
    play("a", 1.25, "goal", subType="sevenMetrePenalty", success=True, **SOUTH),
    play("b", 2, "goal", subType="wing", **NORTH, **SAVED),
    play("b", 2, "goal", status="updated", timestamp=moment(5), success=True),
    play("c", 3, "technicalFault", entityId="e1"),
    play("a", 1.25, "goal", status="deleted"),
    play("z", 9, "period", subType="end", periodId=2),
]


def nested(row):
    options = {key: row[key] for key in ("failureReason", "position") if key in row}
    return {"data": {k: v for k, v in row.items() if k not in options} | {"options": options}}


def snake_case(name):
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in name)


SHAPES = {
    "a list": json.dumps,
    "the API's answer": lambda rows: json.dumps({"meta": {}, "data": list(map(nested, rows))}),
    "one a line": lambda rows: "\n".join(json.dumps(nested(row)) for row in rows),
    "a table": lambda rows: pl.DataFrame(rows).rename(snake_case).write_csv(),
    "flattened": lambda rows: pl.json_normalize(list(map(nested, rows))).write_csv(),
    "after a long preamble": lambda rows: json.dumps({"notes": "x" * 99_000, "events": rows}),
    "backwards and twice": lambda rows: pl.DataFrame(rows[::-1] * 2).write_csv(separator=";"),
}


@pytest.fixture
def read_with(tmp_path, export):
    def read_with(**files):
        export.write_csv(tmp_path / "kinexon.csv")
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        (recording,) = read_matches(tmp_path)
        return recording

    return read_with


def told(recording):
    return [
        (e.id, e.t_ms - T0, e.kind, e.team, e.player, e.outcome, e.seven_metre, e.deleted)
        for e in recording.timeline
        if isinstance(e, ScoutEvent)
    ]


def periods(recording):
    return [(p.t_ms - T0, p.number, p.phase) for p in recording.timeline if isinstance(p, Period)]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_datacore(read_with, shape):
    recording = read_with(scout=shape(DATACORE))
    assert told(recording) == [
        ("a", 1250, "shot", "TV Süd", "103", "goal", True, False),
        ("a", 1250, "shot", "TV Süd", "103", "goal", True, True),
        ("b", 2000, "shot", "SC Nord", "108", "saved", False, False),
        ("c", 3000, "turnover", "TV Süd", None, None, False, False),
        ("b", 5000, "shot", "SC Nord", "108", "goal", False, False),
    ]
    assert periods(recording) == [(0, 2, "start"), (9000, 2, "end")]
    (lineup,) = (entry for entry in recording.timeline if isinstance(entry, Lineup))
    assert lineup.positions == {"103": "LB", "108": "PV"}
    assert {getattr(e, "clock_ms", None) for e in recording.timeline} == {None, 1_939_000}


def test_datacore_teams_are_told_by_shirt_numbers_where_names_differ(tmp_path, export):
    export.with_columns(number="sensor id").write_csv(tmp_path / "p.csv")
    squads = [person(f"x{i}", f"e{i // 7}", str(400 + i), "") for i in range(14)]
    shot = play("a", 1, "goal", entityId="e1", personId="px9", success=True)
    (tmp_path / "e.json").write_text(json.dumps([*squads, shot]))
    assert told(read_matches(tmp_path)[0])[0][3:5] == ("SC Nord", "109")


def detected(second, player, clock, success=1, category="field"):
    return {
        "timestamp_ms": T0 + 1000 * second,
        "game_clock": clock,
        "success": success,
        "shot_category": category,
        "id": second,
        "event_type": "detected_shot_handball",
        "league_id": player,
    }


KINEXON = [
    detected(-60, "103", ""),
    detected(4, "103", "0:03", category="penalty"),
    detected(8, "HomeBall1", "0:07", success=0),
    detected(40, "108", ""),
    detected(90, "108", "30:20"),
]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_kinexon_shots_without_the_warm_up_and_the_break(read_with, shape):
    recording = read_with(shots=shape(KINEXON))
    assert told(recording) == [
        ("4", 4000, "shot", "TV Süd", "103", "goal", True, False),
        ("8", 8000, "shot", None, None, None, False, False),
        ("90", 90_000, "shot", "SC Nord", "108", "goal", False, False),
    ]
    assert periods(recording) == [(1000, 1, "start"), (35_000, 1, "end"), (70_000, 2, "start")]


@pytest.mark.parametrize("other_second", [5, 7 * 86_400], ids=["in another hall", "a week later"])
def test_a_season_of_kinexon_shots(read_with, other_second):
    season = [
        detected(other_second, "900", "0:03") | {"session_id": 11},
        detected(4, "103", "0:03") | {"session_id": 12},
    ]
    assert [event[0] for event in told(read_with(shots=json.dumps(season)))] == ["4"]


def test_a_season_without_the_match_names_those_that_it_has(read_with):
    season = [detected(day * 86_400, "103", "0:03") | {"session_id": day} for day in (7, 14)]
    with pytest.raises(InputError, match=r"it has '7', '14'.*'match' column"):
        read_with(shots=json.dumps(season))


def page(number):
    """One of three pages of three entries."""
    links = {
        "previous": f"/events?offset={3 * number - 3}" if number else None,
        "next": f"/events?offset={3 * number + 3}" if number < 2 else None,
    }
    return {"links": links, "data": list(map(nested, DATACORE[3 * number : 3 * number + 3]))}


@pytest.mark.parametrize("numbers", [[0], [0, 1], [0, 2], [1, 2], [2]])
def test_a_datacore_answer_that_lacks_a_page_is_refused(read_with, numbers):
    with pytest.raises(InputError, match="only part of the match"):
        read_with(**{f"page{number}": json.dumps(page(number)) for number in numbers})


def test_all_pages_are_the_match(read_with, tmp_path):
    whole = told(read_with(a=json.dumps(DATACORE)))
    assert told(read_with(a=json.dumps([page(0), page(1), page(2)]))) == whole
    assert told(read_with(**{name: json.dumps(page(n)) for n, name in enumerate("cba")})) == whole


def test_the_scout_outranks_kinexon(read_with):
    assert told(read_with(a=json.dumps(KINEXON), b=json.dumps(DATACORE)))[0][0] == "a"


@pytest.mark.parametrize(
    "clocks",
    [
        ("0:38", "41:07"),
        ("00:38:00", "41:07:00"),
        ("00:00:38", "00:41:07"),
        ("1899-12-31 00:38:00", "1900-01-01 17:07:00"),
    ],
)
def test_match_clocks_that_went_through_a_spreadsheet(read_with, clocks):
    rows = "".join(f"{T0 + i},shot,{clock}\n" for i, clock in enumerate(clocks))
    timeline = read_with(scout=f"t_ms,kind,clock\n{rows}").timeline
    assert [event.clock_ms for event in timeline] == [38_000, 2_467_000]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x", json.dumps(DATACORE)[:-30], "cut off"),
        ("x", json.dumps([play("a", 1, "goal", eventTime="14.11.23 22:13")]), "entry 1: eventTime"),
        ("x", json.dumps([detected(1, "103", "0:01", success="perhaps")]), "entry 1: success"),
        ("events.json", '{"weather": "fine"}', "JSON, but not events"),
        ("x", f"eventTime,eventType\n{moment(1)},goal\n", "no column 'success'"),
        ("events.json", "", "empty"),
        ("kinexon2.csv", "", "empty"),
    ],
)
def test_what_is_refused(read_with, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_with(**{name: content})


def test_a_folder_of_eigd_clips(tmp_path):
    xyz = np.random.default_rng(0).uniform(11, 19, (90, 3, 3))
    xyz[:, 1] = xyz[10:20, 2] = np.nan
    for name in "b_00-15-00", "a_00-06-00":
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file.update(team_a=xyz, team_b=xyz[:, :1] + 1, balls=xyz[:, :1] - 1)
    first, second = read_matches(tmp_path)
    assert (first.start.match, second.start.match) == ("a_00-06-00", "b_00-15-00")
    assert first.frames.t_ms[[1, 2, 30]].tolist() == [33, 67, 1000]
    assert first.frames.tracks[:3] == (Track(BALL, "ball1"), ("team_a", "a1"), ("team_a", "a3"))
    np.testing.assert_allclose(first.frames.xy[:, 2], xyz[:, 2, :2], atol=1e-5)

    path = tmp_path / "a_00-06-00.h5"
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match="cut off"):
        read_matches(path)
    with h5py.File(path, "w") as file:
        file.create_dataset("team_a", (10**9, 16, 3), "f4", chunks=(9, 16, 3))
    with pytest.raises(InputError, match="the limit is"):
        read_matches(path)
