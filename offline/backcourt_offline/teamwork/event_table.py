"""Football event tables, as in the Huskies' files."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from backcourt_models.errors import InputError
from backcourt_offline.names import folded, quoted
from backcourt_offline.readers.table import Layout, Table, spelling_key, tidy
from backcourt_offline.teamwork.season import (
    EVENTS,
    FOOTBALL,
    Season,
    places_of,
)

_COLUMNS = {
    "match": ("MatchID", "match"),
    "team": ("TeamID", "team"),
    "player": ("OriginPlayerID", "from", "passer", "player"),
    "receiver": ("DestinationPlayerID", "to", "receiver", "recipient"),
    "period": ("MatchPeriod", "period"),
    "second": ("EventTime", "second", "seconds", "eventSec"),
    "kind": ("EventSubType", "kind", "pass type", "subtype", "subEventName"),
    "x": ("EventOrigin_x", "x", "start_x"),
    "y": ("EventOrigin_y", "y", "start_y"),
    "to_x": ("EventDestination_x", "to_x", "end_x"),
    "to_y": ("EventDestination_y", "to_y", "end_y"),
}
EVENT_TABLE = Layout(
    "passes", _COLUMNS | {"type": ("EventType", "type", "eventName")}, tuple(_COLUMNS)
)
PERIODS = {"1h": 1, "2h": 2, "e1": 3, "e2": 4, "p": 5} | {str(n): n for n in range(1, 6)}
SHOOT_OUT = 5
STARTS_MIN = dict(enumerate((0, *FOOTBALL.period_ends), start=1))
"""Of each period, on the match clock."""
LONGEST_HALF_S = 65 * 60
"""With more added time than referees give. A later second of a half counts from the kick-off."""
LONGEST_MATCH_S = 150 * 60
HALF_IN_MINUTES, MOST_A_SECOND = (30, 60), 2
"""A period that ends in this span, with more passes a second, is timed in minutes."""
MOST_REPEATS = 20
"""Different rows of a match that stand twice. More are no logger's slip, but a second export."""
KEEPER = r"(?i)_G\d+$"
"""The Huskies' ids carry the position, as in Huskies_G1."""


def read_event_table(table: Table, kinds: Collection[str]) -> Season:
    """Read passes of these `kinds`, and any other events. Raises InputError for a bad row."""
    if table.rows.is_empty():
        raise InputError(f"{table.path}: no rows below the header")
    cells = table.rows if "type" in table.rows else table.rows.with_columns(type=pl.lit("pass"))
    titles = {column: _COLUMNS[column][0] for column in ("second", "x", "y", "to_x", "to_y")}
    titled = replace(table, rows=cells.rename(titles))  # so that errors name the file's columns
    names = respelled(pl.concat([cells["player"], cells["receiver"]]))
    rows = cells.select(
        "line",
        *(respelled(cells[column]) for column in ("match", "team")),
        *(_known(cells[column], kinds) for column in ("type", "kind", "period")),
        names.head(len(cells)),
        names.tail(len(cells)).alias("receiver"),
        *(titled.numbers(title).alias(column) for column, title in titles.items()),
    )
    is_pass = pl.col("type") == "pass"
    faults = {
        "match": (pl.col("match").is_not_null(), "every row needs its match"),
        "team": (pl.col("team").is_not_null(), "every row needs its team"),
        "type": (pl.col("type").is_not_null(), "every row needs its type"),
        "period": (pl.col("period").is_in(list(PERIODS)), "write 1H, 2H, E1, E2 or P"),
        "second": (pl.col("second").is_between(0, LONGEST_MATCH_S), "write seconds of the period"),
        "kind": (
            ~is_pass | pl.col("kind").is_in(list(kinds)),
            f"the kinds of pass are {quoted(kinds)}; add one with --weight KIND=NUMBER",
        ),
    } | {
        column: (pl.col(column).fill_null(0).is_between(0, 100), "places run from 0 to 100")
        for column in ("x", "y", "to_x", "to_y")
    }
    for column, (fine, advice) in faults.items():
        if len(bad := rows.select(~fine.fill_null(False)).to_series().arg_true()):
            cell = cells[column][bad[0]]
            shown = "empty" if cell is None else repr(str(cell)[:40])
            title = EVENT_TABLE.columns[column][0]
            raise table.error(rows["line"][bad[0]], f"{title} is {shown}: {advice}")
    if rows.select((pl.col("x").max() <= 1) & (pl.col("x").max() > 0)).item():
        raise InputError(f"{table.path}: no x is over 1, and places run from 0 to 100")

    rows = rows.with_columns(pl.col("period").replace_strict(PERIODS, return_dtype=pl.Int64))
    _refuse_repeats(table, rows)
    _refuse_a_third_team(table, rows)
    events = (
        _timed(table, rows.filter(pl.col("period") != SHOOT_OUT))
        .sort(pl.col("line").min().over("match"), "period", "second", "line")
        .with_columns(
            pl.col("x", "to_x") / 100 * FOOTBALL.length,
            (pl.col("y", "to_y") - 100) / -100 * FOOTBALL.width,  # the files' y runs to the right
            value=pl.lit(None, pl.Float64),
        )
        .select(EVENTS.names())
    )
    keepers = events.select("team", "player").unique().filter(pl.col("player").str.contains(KEEPER))
    positions = dict.fromkeys(keepers.rows(), "GK")
    return Season(FOOTBALL, events, places_of(events), positions=positions, files=(table.path,))


def _refuse_repeats(table: Table, rows: pl.DataFrame) -> None:
    content = pl.struct(pl.exclude("line"))
    again = rows.filter(~content.is_first_distinct()).filter(content.is_first_distinct())
    for line, match in again.filter(pl.len().over("match") > MOST_REPEATS)["line", "match"].rows():
        raise table.error(line, f"match {match!r} is in the table a second time")


def _refuse_a_third_team(table: Table, rows: pl.DataFrame) -> None:
    """It is a slip of the keyboard, and the rarest of the three is the one."""
    teams = rows.group_by("match", "team").agg(pl.min("line"), count=pl.len())
    crowded = teams.filter(pl.len().over("match") > 2).sort("count", "line")
    for line, match, team in crowded["line", "match", "team"].rows():
        raise table.error(line, f"{team[:40]!r} is a third team in match {match[:40]!r}")


def _timed(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Add the `minute`, from seconds of the period or, where they run on, of the match."""
    second, start = pl.col("second"), pl.col("period").replace_strict(STARTS_MIN) * 60
    hurried = (pl.col("type") == "pass").sum() > MOST_A_SECOND * second.max()
    in_minutes = (hurried & second.max().is_between(*HALF_IN_MINUTES)).over("match", "period")
    for line in rows.filter(in_minutes)["line"]:
        raise table.error(line, "EventTime seems to count minutes: write seconds")
    later = pl.col("period") > 1
    runs_on = ((second >= start).all() & (later & (second > LONGEST_HALF_S)).any()).over("match")
    return rows.with_columns(minute=(second + start * ~runs_on) / 60)


def _distinct(cells: pl.Series) -> pl.DataFrame:
    """Each different `cell` with its tidy `text`, the most common first."""
    counts = cells.cast(pl.String).alias("cell").value_counts().drop_nulls()
    ordered = counts.sort("count", "cell", descending=[True, False])
    return ordered.select("cell", text=tidy(pl.col("cell")))


def _mapped(cells: pl.Series, spellings: pl.DataFrame) -> pl.Series:
    old, new = spellings["cell"], spellings["text"]
    return cells.cast(pl.String).replace_strict(old, new, default=None, return_dtype=pl.String)


def respelled(cells: pl.Series) -> pl.Series:
    """Ids that differ only in letter case or width, each in its most common spelling."""
    found = _distinct(cells)
    keys = pl.Series([text and folded(text) for text in found["text"]], dtype=pl.String)
    return _mapped(cells, found.with_columns(key=keys).with_columns(pl.first("text").over("key")))


def _known(cells: pl.Series, words: Collection[str]) -> pl.Series:
    """Keywords in lower case, and `words` however they were typed."""
    spelled, found = {spelling_key(word): word for word in words}, _distinct(cells)
    texts = [
        text and spelled.get(spelling_key(text), text.lower().replace("_", " "))
        for text in found["text"]
    ]
    return _mapped(cells, found.with_columns(text=pl.Series(texts, dtype=pl.String)))
