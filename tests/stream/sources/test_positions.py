import gzip
import io

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from backcourt_models.errors import InputError
from backcourt_models.records import BALL, Player, Track
from backcourt_stream.sources.matches import read_matches
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables import content, header, table

T, X, Y, SENSOR = map(pl.col, ("ts in ms", "x in m", "y in m", "sensor id"))


def csv(rows, separator=";", **options):
    return rows.write_csv(separator=separator, **options).encode()


def parquet(rows):
    rows.write_parquet(file := io.BytesIO())
    return file.getvalue()


def workbook(rows):
    rows.write_excel(file := io.BytesIO(), position="B3")
    return file.getvalue()


def halves(rows):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for half in (1, 2):
            rows.slice(15 * half, 15).write_excel(book, f"Half {half}")
    return file.getvalue()


def wide(rows):
    blocks = [block.drop("ts in ms") for block in rows.partition_by("sensor id")]
    times = csv(rows.select(T.unique(maintain_order=True))).splitlines()
    lines = zip(times, *(csv(block).splitlines() for block in blocks), strict=True)
    return b"\n".join(map(b";".join, lines))


def with_orientation(rows):
    name = b"player orientation category (forward, back, left, right)"
    return csv(rows.select(pl.lit("left").alias("?"), pl.all()), ",").replace(b"?", name)


def path_of(recording, player):
    players = [track.player for track in recording.frames.tracks]
    return recording.frames.xy[:, players.index(player)]


def test_an_export_gives_its_values(export, read):
    recording = read(export)
    start, frames = recording.start, recording.frames
    assert (start.match, start.t_ms, start.origin) == ("game", 1_700_000_000_000, "corner")
    assert [team.id for team in start.teams] == ["SC Nord", "TV Süd"]
    assert len(start.roster) == 14
    assert Player("108", "SC Nord", "Player 8", "2") in start.roster
    assert Track(BALL, "HomeBall1") in frames.tracks
    assert list(frames.t_ms - start.t_ms) == list(range(0, 10_000, 50))
    assert path_of(recording, "103")[30].tolist() == [9.5, 5.0]


SAVED = {
    "commas": lambda rows: csv(rows, ","),
    "tabs": lambda rows: csv(rows, "\t"),
    "trailing separators": lambda rows: csv(rows, line_terminator=";\n"),
    "trailing separators below the header": lambda rows: csv(rows, line_terminator=";\n").replace(
        b";\n", b"\n", 1
    ),
    "BOM and CRLF": lambda rows: csv(rows, include_bom=True, line_terminator="\r\n"),
    "CR": lambda rows: csv(rows, line_terminator="\r"),
    "no last newline": lambda rows: csv(rows).rstrip(),
    "decimal commas": lambda rows: csv(rows, decimal_comma=True),
    "quoted decimal commas": lambda rows: csv(rows, ",", decimal_comma=True, quote_style="always"),
    "header case": lambda rows: csv(rows.rename(lambda name: f" {name.upper()} ")),
    "stray spaces": lambda rows: csv(rows).replace(b";", b" ; "),
    "a team in capitals": lambda rows: csv(rows).replace(b"SC Nord", b"SC NORD", 1),
    "a team with a full stop": lambda rows: csv(rows).replace(b"SC Nord", b"SC Nord.", 1),
    "a team in wide letters": lambda rows: csv(rows).replace(b"SC", "\uff33C".encode(), 1),
    "title": lambda rows: b"Match day 3;;\n\n" + csv(rows),
    "empty rows": lambda rows: csv(rows).replace(b"\n", b"\n\n;;;;;;;;\n  \n", 9),
    "shuffled": lambda rows: csv(rows.sample(fraction=1, shuffle=True, seed=1)),
    "joined twice": lambda rows: csv(rows) * 2,
    "ids as floats": lambda rows: csv(rows.with_columns(pl.col("number").cast(float))),
    "gzip": lambda rows: gzip.compress(csv(rows)),
    "parquet": parquet,
    "Excel": workbook,
    "wide": wide,
    "commas in a header": with_orientation,
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_however_it_is_saved(export, read, save):
    clean, saved = read(export), read(save(export))
    assert (saved.start, saved.frames.tracks) == (clean.start, clean.frames.tracks)
    np.testing.assert_array_equal(saved.frames.t_ms, clean.frames.t_ms)
    np.testing.assert_array_equal(saved.frames.xy, clean.frames.xy)


REFUSED = {
    "is empty": lambda rows: b"",
    "no rows": lambda rows: csv(rows.head(0)),
    "no column 'y' or 'y in m'": lambda rows: csv(rows.drop("y in m")),
    "no column 'team'": lambda rows: csv(rows.drop("group id", "group name")),
    "not a table of positions": lambda rows: bytes(range(256)) * 9,
    "line 4: x is 'abc'": lambda rows: b"Title\n" + csv(rows).replace(b";4.0;", b";abc;", 1),
    "line 2: t_ms": lambda rows: csv(rows).replace(b"1700000000000", b"", 1),
    "line 2: more cells": lambda rows: csv(rows, ",").replace(b".", b","),
    "cut off in its last row": lambda rows: csv(rows)[:-20],
    "cut off or": lambda rows: gzip.compress(csv(rows))[:-99],
    "damaged": lambda rows: parquet(rows)[:-99],
    "not UTF-8": lambda rows: csv(rows).decode().encode("cp1252"),
    "CSV UTF-8": lambda rows: csv(rows).decode().encode("utf-16"),
    "spreadsheet rounds": lambda rows: csv(rows.with_columns(pl.lit("1,7E+12").alias("ts in ms"))),
    "are 50000 ms apart": lambda rows: csv(rows.with_columns(T * 1000)),
    "are 1 ms apart": lambda rows: csv(rows.with_columns(T // 50)),
    "shares of the court": lambda rows: csv(rows.with_columns(X / 40, Y / 20)),
    "is cut off in": lambda rows: csv(rows.with_columns(z=1.5))[:-7],
    "sheets 'Half 1' and 'Half 2'": halves,
    "--units cm": lambda rows: csv(rows.with_columns(X * 100, Y * 100)),
    "--swap-axes": lambda rows: csv(rows.rename({"x in m": "y in m", "y in m": "x in m"})),
    "--origin": lambda rows: csv(rows.with_columns(X / 3, Y / 3)),
    "limit is 256": lambda rows: csv(rows.with_columns(pl.row_index("league id") % 300)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_refused_names_file_and_cause(export, read, cause):
    with pytest.raises(InputError, match=rf"game\.csv.*{cause}"):
        read(REFUSED[cause](export))


def test_a_file_that_unpacks_past_the_limit(export, read, monkeypatch):
    monkeypatch.setattr(header, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read(gzip.compress(csv(export)))


def test_too_many_rows(export, read, monkeypatch):
    monkeypatch.setattr(header, "MAX_ROWS", 2000)
    monkeypatch.setattr(content, "CHUNK_BYTES", 20_000)
    with pytest.raises(InputError, match="more rows than the limit of 2,000"):
        read(export)


def test_a_file_that_ends_where_a_sheet_does(export, read, monkeypatch):
    monkeypatch.setattr(header, "SHEET_ROWS", 1 + len(export))
    for saved in csv(export), csv(export).rstrip(), workbook(export.head(-2)):
        with pytest.raises(InputError, match="where a spreadsheet cuts"):
            read(saved)


def test_a_file_that_is_all_air(export, read):
    with pytest.raises(InputError, match="unpacks to over 100 times"):
        read(gzip.compress(csv(export) + b"\n" * 20_000_000, 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pieces_may_end_anywhere(export, read, monkeypatch, encoding):
    clean, noted = read(export), csv(export.with_columns(note=pl.lit('two\n"lines"')))
    monkeypatch.setattr(content, "CHUNK_BYTES", 9973)
    pieced = read(noted.decode().encode(encoding), encoding=encoding)
    assert pieced.start == clean.start
    np.testing.assert_array_equal(pieced.frames.xy, clean.frames.xy)
    with pytest.raises(InputError, match="line 3001: y is"):
        read((csv(export)[:-1] + b"!").decode().encode(encoding), encoding=encoding)


def test_options_settle_units_and_axes(export, read):
    odd = export.with_columns((Y * 100).alias("x in m"), (X * 100).alias("y in m"))
    recording = read(odd, units="cm", swap_axes=True, y_axis="down", origin="corner")
    np.testing.assert_allclose(recording.frames.xy, read(export).frames.xy, atol=1e-4)
    assert recording.start.y_axis == "down"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    origin=st.sampled_from(["corner", "centre"]),
    goal=st.sampled_from([0, 40]),
    bench_y=st.sampled_from([-5, -1.5, 21.5, 25]),
    seed=st.integers(0, 99),
)
def test_origin_of_two_seconds_in_one_half_beside_a_full_bench(read, origin, goal, bench_y, seed):
    random = np.random.default_rng(seed)
    court = np.c_[abs(goal - random.uniform(2, 12, 12)), np.linspace(2, 18, 12)]
    bench = np.c_[np.linspace(11, 29, 18), np.full(18, bench_y)]
    velocity = np.r_[random.normal(0, 1.2, (12, 2)), np.zeros((18, 2))]
    xy = np.r_[court, bench] + velocity * np.arange(40)[:, None, None] / 20
    xy += random.normal(0, 0.09, xy.shape) - ((20, 10) if origin == "centre" else 0)
    rows = [(50 * f, i, "AB"[i % 2], *xy[f, i]) for f, i in np.ndindex(40, 30)]
    columns = ["ts in ms", "sensor id", "group name", "x in m", "y in m"]
    assert read(pl.DataFrame(rows, columns, orient="row")).start.origin == origin


def test_referees_and_strays_are_no_team(export, read):
    def others(name, count):
        rows = export.filter(SENSOR.is_between(400, 399 + count))
        return rows.with_columns(SENSOR + 100 * count, pl.lit(name).alias("group name"))

    start = read(pl.concat([export, others("Referees", 7), others("Camera", 2)])).start
    assert [team.id for team in start.teams] == ["SC Nord", "TV Süd"]
    assert len(start.roster) == 14
    with pytest.raises(InputError, match="more than two teams"):
        read(pl.concat([export, others("HC West", 7)]))


def test_balls_that_share_a_league_id_stay_apart(export, read):
    spare = export.filter(SENSOR == 414).head(50).with_columns(SENSOR + 1, Y * 0)
    tracks = read(pl.concat([export, spare]).drop("group name")).frames.tracks
    assert [track.player for track in tracks if track.team == BALL] == ["415", "HomeBall1"]


def test_a_player_keeps_his_track_with_a_new_sensor(export, read):
    swapped = export.with_columns(SENSOR + 100 * (T.rank("dense") > 100))
    np.testing.assert_array_equal(read(swapped).frames.xy, read(export).frames.xy)


def test_an_empty_cell_or_a_contradiction_is_a_gap(export, read):
    content = csv(export).replace(b";2.05;2.0", b";;2.0") + csv(export.head(1).with_columns(Y + 5))
    assert np.isnan(path_of(read(content), "100")[:3]).tolist() == [[1, 1], [1, 1], [0, 0]]


def test_jittered_stamps_are_gathered_into_frames(export, read):
    jitter = np.random.default_rng(0).integers(-10, 11, len(export))
    clean, jittered = read(export).frames, read(export.with_columns(T + jitter)).frames
    np.testing.assert_array_equal(jittered.xy, clean.xy)
    np.testing.assert_allclose(jittered.t_ms - clean.t_ms, 0, atol=6)


def test_sensors_on_their_own_clocks_meet_at_common_instants(export, read):
    phase = (SENSOR - 400) * 3
    away = (SENSOR == 405) & T.rank("dense").is_between(101, 120)
    recording = read(export.filter(~away).with_columns(T + phase, X + phase / 1000))
    np.testing.assert_allclose(
        path_of(recording, "109")[1:200, 0], 20 + np.arange(1, 200) / 20, 1e-6
    )
    assert np.isnan(path_of(recording, "105")[100:121]).all()
    assert set(np.diff(recording.frames.t_ms)) == {50}


def test_a_growing_file_can_be_parsed_piece_by_piece(export, tmp_path):
    lines = csv(export).splitlines(keepends=True)
    (path := tmp_path / "live.csv").write_bytes(lines[0])
    piece = table.require_header(path, POSITIONS).parse(b"".join(lines[2:4]), first_line=3)
    assert piece.numbers("x").to_list() == [4, 6]
    assert piece.rows["line"].to_list() == [3, 4]


def test_real_recordings(real_data):
    for name, shape in [("attack", (300, 16, 2)), ("warm_up", (773, 11, 2))]:
        (recording,) = read_matches(real_data / "handball" / f"{name}.csv")
        assert (recording.frames.xy.shape, recording.start.origin) == (shape, "corner")
    with pytest.raises(InputError, match="--sport basketball"):
        read_matches(real_data / "basketball")


@pytest.mark.parametrize(
    ("always", "dropped"),
    [
        (["sensor id"], []),
        (["sensor id", "group id"], []),
        (["sensor id", "group name"], []),
        (["sensor id", "league id"], []),
        (["league id"], ["sensor id"]),
        (["full name"], ["sensor id"]),
    ],
    ids=str,
)
def test_labels_on_a_sensors_first_row_hold_for_the_rest(export, read, always, dropped):
    rows = export.drop(dropped)
    labels = pl.exclude("ts in ms", "x in m", "y in m", *always)
    sparse = rows.with_columns(pl.when(T.min() == T).then(labels))
    whole, found = read(rows, origin="corner"), read(sparse, origin="corner")
    assert found.start == whole.start and found.frames.tracks == whole.frames.tracks
    np.testing.assert_array_equal(found.frames.xy, whole.frames.xy)
