"""Read a table with one row for each pass or other event, such as the Huskies' files."""

from collections.abc import Callable, Collection
from dataclasses import replace

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.passing.values import WEIGHTS
from backcourt_offline.assessment.seasons import handball_table
from backcourt_offline.assessment.seasons.cleaning import (
    LONGEST_MATCH_MIN,
    MOST_ADDED_MIN,
    cleaned,
    has_stray_time,
)
from backcourt_offline.assessment.seasons.season import (
    EVENTS,
    FOOTBALL,
    HANDBALL_TABLE,
    Season,
    SeasonSport,
)
from backcourt_offline.names import choose, quoted
from backcourt_stream.sources.tables.cells import NO_VALUE
from backcourt_stream.sources.tables.spellings import folded
from backcourt_stream.sources.tables.table import Layout, Table, spelling_key, tidy

_REQUIRED = {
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
_SUCCEEDED = ("complete", "completed", "success", "successful", "accurate", "erfolgreich")
_FAILED = ("incomplete", "failed", "unsuccessful", "inaccurate", "intercepted", "fehlpass")
_OUTCOME = ("outcome", "result", "status", "ergebnis", "erfolg", "angekommen", *_SUCCEEDED)
_HEADINGS = ("{}", "pass {}", "is {}", "event {}", "{} name", "pass {} name")
_OPTIONAL = {
    "type": ("EventType", "type", "eventName"),
    "outcome": tuple(form.format(word) for word in _OUTCOME for form in _HEADINGS),
    "failed": tuple(form.format(word) for word in _FAILED for form in _HEADINGS),
}
EVENT_TABLE = Layout("passes", _REQUIRED | _OPTIONAL, tuple(_REQUIRED))

YES = ("1", "true", "yes", "y", "x", "wahr", "ja")
NO = ("0", "false", "no", "n", "falsch", "nein")
ARRIVED = (*YES, *_SUCCEEDED, "ok", "caught", "received", "angekommen", "assist", "key pass")
LOST = (
    *(*NO, *_FAILED, "fail", "failure", "not accurate", "not completed", "missed", "dropped"),
    *("out", "out of play", "offside", "pass offside", "blocked", "interception", "lost"),
    *("turnover", "unknown", "injury clearance", "nicht angekommen", "abgefangen"),
)
"""The outcomes of a pass, as the vendors' exports and people write them."""
PERIODS = {"1h": 1, "2h": 2, "e1": 3, "e2": 4, "p": 5} | {str(n): n for n in range(1, 6)}
SHOOT_OUT = 5
HALF_IN_MINUTES, MOST_PASSES_A_SECOND = (25, 60), 2
"""A period that ends in this span, and has more passes a second, is timed in minutes."""
MOST_REPEATS = 20
"""A logger may enter a few rows twice. If more of a match repeat, it was exported twice."""
KEEPER = r"(?i)_G\d+$"
"""The Huskies' ids carry the position, as in Huskies_G1."""
SPORTS = {sport.name: sport for sport in (FOOTBALL, HANDBALL_TABLE)}


def read_event_table(table: Table, weighted: Collection[str], named: str | None = None) -> Season:
    """Read a table of the sport that is `named`, or of the sport that its rows show.

    `weighted` are the kinds of pass that the user gave a weight. Raises InputError for a bad row.
    """
    rows = _parsed(table, weighted)
    sport = _sport(table, rows, named)
    is_football, kinds = sport is FOOTBALL, [*WEIGHTS[sport.name], *weighted]
    if is_football:
        advice = f"the kinds of pass are {quoted(kinds)}; add one with --weight KIND=NUMBER"
        _require(
            table, rows, "kind", (pl.col("type") != "pass") | pl.col("kind").is_in(kinds), advice
        )
    metres = not is_football and handball_table.in_metres(rows)
    length, width = (sport.length, sport.width) if metres else (100, 100)
    rows = _without_failed_receivers(table, rows)
    rows = _timed(table, rows.filter(pl.col("period") != SHOOT_OUT), sport)
    in_order = (pl.col("line").min().over("match"), "period", "second", "line")
    if not is_football:
        rows = handball_table.with_shots_and_goals(rows.sort(*in_order))
    events = (
        rows.sort(*in_order, maintain_order=True)
        .with_columns(
            pl.col("x", "to_x") / length * sport.length,
            (pl.col("y", "to_y") - width) / -width * sport.width,  # the table's y runs to the right
            value=pl.lit(None, pl.Float64),
        )
        .select(EVENTS.names())
    )
    keepers = events.select("team", "player").unique().filter(pl.col("player").str.contains(KEEPER))
    positions = dict.fromkeys(keepers.rows(), "GK")
    season = cleaned(Season(sport, events, positions=positions, files=(table.path,)))
    if is_football:
        return season
    return replace(season, events=handball_table.with_pass_kinds(season.events, weighted))


def _parsed(table: Table, weighted: Collection[str]) -> pl.DataFrame:
    """Convert the cells, and make the checks that do not depend on the sport."""
    if table.rows.is_empty():
        raise InputError(f"{table.path}: no rows below the header")
    absent = {"type": "pass", "outcome": None, "failed": None}
    cells = table.rows.with_columns(
        pl.lit(cell, pl.String).alias(name)
        for name, cell in absent.items()
        if name not in table.rows
    )
    titles = {column: _REQUIRED[column][0] for column in ("second", "x", "y", "to_x", "to_y")}
    titled = replace(table, rows=cells.rename(titles))  # so that errors name the file's columns
    names = respelled(pl.concat([cells[c].cast(pl.String) for c in ("player", "receiver")]))
    names = names.replace(NO_VALUE, None)
    kinds = [*WEIGHTS["football"], *WEIGHTS["handball"], *handball_table.HANDBALL_WORDS, *weighted]
    rows = cells.select(
        "line",
        *(respelled(cells[column]) for column in ("match", "team")),
        *(_keywords(cells[column], kinds) for column in ("type", "kind", "period")),
        *(_keywords(cells[column], ARRIVED + LOST) for column in ("outcome", "failed")),
        names.head(len(cells)),
        names.tail(len(cells)).alias("receiver"),
        titled.amounts(titles["second"]).alias("second"),  # 1,234 may be late in a half
        *(titled.numbers(titles[axis]).alias(axis) for axis in ("x", "y", "to_x", "to_y")),
    )
    for column in ("match", "team", "type"):
        _require(table, rows, column, pl.col(column).is_not_null(), f"every row needs its {column}")
    _require(
        table, rows, "period", pl.col("period").is_in(list(PERIODS)), "write 1H, 2H, E1, E2 or P"
    )
    in_a_match = pl.col("second").is_between(0, LONGEST_MATCH_MIN * 60)
    _require(table, rows, "second", in_a_match, "write seconds of the period")
    for column in ("x", "y", "to_x", "to_y"):
        on_the_pitch = pl.col(column).fill_null(0).is_between(0, 100)
        _require(table, rows, column, on_the_pitch, "places run from 0 to 100")
    if rows.select((pl.col("x").max() <= 1) & (pl.col("x").max() > 0)).item():
        raise InputError(f"{table.path}: no x is over 1, and places run from 0 to 100")
    rows = rows.with_columns(pl.col("period").replace_strict(PERIODS, return_dtype=pl.Int64))
    _refuse_repeats(table, rows)
    _refuse_a_third_team(table, rows)
    return rows


def _require(table: Table, rows: pl.DataFrame, column: str, rule: pl.Expr, advice: str) -> None:
    """Raise InputError for the first row that breaks the rule, quoting its cell as written."""
    for line in rows.filter(~rule.fill_null(False))["line"]:
        cell = table.rows.filter(line=line)[column][0]
        shown = "empty" if cell is None else repr(str(cell)[:40])
        raise table.error(line, f"{table.titles[column]} is {shown}: {advice}")


def _sport(table: Table, rows: pl.DataFrame, named: str | None) -> SeasonSport:
    is_football = handball_table.shows_football(rows)
    if named is None:
        is_handball = not is_football and handball_table.shows_handball(rows)
        return HANDBALL_TABLE if is_handball else FOOTBALL
    sport = SPORTS[choose("sport for a table of events", named, list(SPORTS))]
    if is_football and sport is not FOOTBALL:
        raise InputError(f"{table.path}: it has headers or offsides, so check --sport")
    return sport


def _without_failed_receivers(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Clear the receiver of a pass that the table marks as failed: he was only the intended one."""
    outcome, failed = pl.col("outcome"), pl.col("failed")
    passes = rows.filter(pl.col("receiver").is_not_null(), type="pass")
    is_constant = (outcome.n_unique().over("match", "team") == 1).all()
    if passes.select(is_constant & ~outcome.is_in(ARRIVED + LOST).all()).item():
        outcome = pl.lit(None, pl.String)  # the column holds the match's result, such as 2:1
    # An empty cell means success only in a table that marks nothing but failures.
    may_be_empty = ~outcome.is_in(ARRIVED).any() | outcome.is_in(["assist", "key pass"]).any()
    is_clear = outcome.is_in(ARRIVED + LOST) | (outcome.is_null() & may_be_empty)
    _require(table, passes, "outcome", is_clear, "write complete or incomplete")
    _require(table, passes, "failed", failed.is_in(YES + NO) | failed.is_null(), "write yes or no")
    is_lost = (pl.col("type") == "pass") & (outcome.is_in(LOST) | failed.is_in(YES))
    return rows.with_columns(receiver=pl.when(is_lost).then(None).otherwise("receiver"))


def _refuse_repeats(table: Table, rows: pl.DataFrame) -> None:
    content = pl.struct(pl.exclude("line"))
    again = rows.filter(~content.is_first_distinct()).filter(content.is_first_distinct())
    for line, match in again.filter(pl.len().over("match") > MOST_REPEATS)["line", "match"].rows():
        raise table.error(line, f"match {match!r} is in the table a second time")


def _refuse_a_third_team(table: Table, rows: pl.DataFrame) -> None:
    """A third team in a match is a typing error, so the error names the rarest of the three."""
    teams = rows.group_by("match", "team").agg(pl.min("line"), count=pl.len())
    crowded = teams.filter(pl.len().over("match") > 2).sort("count", "line")
    for line, match, team in crowded["line", "match", "team"].rows():
        raise table.error(line, f"{team[:40]!r} is a third team in match {match[:40]!r}")


def _timed(table: Table, rows: pl.DataFrame, sport: SeasonSport) -> pl.DataFrame:
    """Add the match clock's `minute`. Seconds count from the period's start or the match's."""
    second, start = pl.col("second"), pl.col("period").replace_strict(sport.period_starts) * 60
    too_many = (pl.col("type") == "pass").sum() > MOST_PASSES_A_SECOND * second.max()
    in_minutes = (too_many & second.max().is_between(*HALF_IN_MINUTES)).over("match", "period")
    for line in rows.filter(in_minutes)["line"]:
        raise table.error(line, f"{table.titles['second']} seems to count minutes: write seconds")
    beyond_a_half = (pl.col("period") > 1) & (second > 60 * (sport.period_ends[0] + MOST_ADDED_MIN))
    runs_on = ((second >= start).all() & beyond_a_half.any()).over("match")
    rows = rows.with_columns(minute=(second + start * ~runs_on) / 60)
    _require(table, rows, "second", ~has_stray_time(sport), "that is long after the period's end")
    return rows


def respelled(cells: pl.Series) -> pl.Series:
    """Give the ids that `folded` makes equal their most common spelling."""
    commonest: dict[str, str] = {}
    return _translated(cells, lambda text: commonest.setdefault(folded(text), text))


def _keywords(cells: pl.Series, words: Collection[str]) -> pl.Series:
    """Spell `words` our way however they were typed, and put any other cell in lower case."""
    ours = {spelling_key(form.format(word)): word for form in ("{} pass", "{}") for word in words}

    def keyword(text: str) -> str | None:
        plain = text.lower().replace("_", " ")
        return None if text in NO_VALUE else ours.get(spelling_key(text), plain)

    return _translated(cells, keyword)


def _translated(cells: pl.Series, translate: Callable[[str], str | None]) -> pl.Series:
    """Call `translate` once for each different cell, tidied, beginning with the most common."""
    cells = cells.cast(pl.String)
    counts = cells.alias("cell").drop_nulls().value_counts()
    found = counts.sort("count", "cell", descending=[True, False]).with_columns(
        text=tidy(pl.col("cell"))
    )
    new = pl.Series([text and translate(text) for text in found["text"]], dtype=pl.String)
    return cells.replace_strict(found["cell"], new, default=None, return_dtype=pl.String)
