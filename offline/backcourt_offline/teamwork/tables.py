"""Football event tables and results, as in the Huskies' files."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from backcourt_models.errors import InputError
from backcourt_offline.readers.table import Layout, Table, spelling_key, tidy
from backcourt_offline.teamwork.season import (
    EVENTS,
    FIXTURES,
    FOOTBALL,
    Season,
    folded,
    frame,
    listed,
    places_of,
)

_COLUMNS = {
    "match": ("MatchID", "match"),
    "team": ("TeamID", "team"),
    "player": ("OriginPlayerID", "from", "passer"),
    "receiver": ("DestinationPlayerID", "to", "receiver"),
    "period": ("MatchPeriod", "period"),
    "second": ("EventTime", "second"),
    "kind": ("EventSubType", "kind"),
    "x": ("EventOrigin_x", "x"),
    "y": ("EventOrigin_y", "y"),
    "to_x": ("EventDestination_x", "to_x"),
    "to_y": ("EventDestination_y", "to_y"),
}
EVENT_TABLE = Layout("passes", _COLUMNS | {"type": ("EventType", "type")}, tuple(_COLUMNS))
RESULTS = Layout(
    "results",
    {
        "match": ("MatchID", "match"),
        "scored": ("OwnScore", "scored"),
        "conceded": ("OpponentScore", "conceded"),
        "team": ("TeamID", "team"),
        "opponent": ("OpponentID", "opponent"),
        "side": ("Side",),
        "coach": ("CoachID", "coach"),
    },
    marks=("match", "scored", "conceded"),
)
SIGNS = (
    *(Layout("passes", {"any": _COLUMNS[c]}, ("any",)) for c in ("player", "receiver", "to_x")),
    *(Layout("results", {"any": RESULTS.columns[c]}, ("any",)) for c in ("scored", "conceded")),
)
"""Columns that show what a table is meant to be, even if it lacks others."""
PERIODS = {"1h": 1, "2h": 2, "e1": 3, "e2": 4, "p": 5} | {str(n): n for n in range(1, 6)}
SHOOT_OUT = 5
LONGEST_PERIOD_S = 7200
OTHER_SIDE = {"home": "away", "away": "home"}
MOST_GOALS = 999
KEEPER = r"(?i)_G\d+$"
"""The Huskies' ids carry the position, as in Huskies_G1."""


def read_event_table(table: Table, kinds: Collection[str]) -> Season:
    """Read passes of these `kinds`, and any other events. Raises InputError for a bad row."""
    if table.rows.is_empty():
        raise InputError(f"{table.path}: no rows below the header")
    cells = table.rows if "type" in table.rows else table.rows.with_columns(type=pl.lit("pass"))
    titles = {column: _COLUMNS[column][0] for column in ("second", "x", "y", "to_x", "to_y")}
    titled = replace(table, rows=cells.rename(titles))  # so that errors name the file's columns
    names = _respelled(pl.concat([cells["player"], cells["receiver"]]))
    rows = cells.select(
        "line",
        *(_respelled(cells[column]) for column in ("match", "team")),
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
        "second": (pl.col("second").is_between(0, LONGEST_PERIOD_S), "write seconds of the period"),
        "kind": (
            ~is_pass | pl.col("kind").is_in(list(kinds)),
            f"the kinds of pass are {listed(kinds)}; add one with --weight KIND=NUMBER",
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

    starts = dict(enumerate((0, *FOOTBALL.period_ends), start=1))
    events = (
        rows.with_columns(pl.col("period").replace_strict(PERIODS, return_dtype=pl.Int64))
        .filter(pl.col("period") != SHOOT_OUT)
        .sort(pl.col("line").min().over("match"), "period", "second", "line")
        .with_columns(
            pl.col("x", "to_x") / 100 * FOOTBALL.length,
            (pl.col("y", "to_y") - 100) / -100 * FOOTBALL.width,  # the files' y runs to the right
            minute=pl.col("period").replace_strict(starts) + pl.col("second") / 60,
            value=pl.lit(None, pl.Float64),
        )
        .select(EVENTS.names())
    )
    keepers = events.select("team", "player").unique().filter(pl.col("player").str.contains(KEEPER))
    positions = dict.fromkeys(keepers.rows(), "GK")
    return Season(FOOTBALL, events, places_of(events), positions=positions, files=(table.path,))


def with_results(season: Season, table: Table) -> Season:
    """Add a table of results, which outranks what the matches say. Raises InputError."""
    playing: dict[str, dict[str, str]] = {}
    for match, team in season.events.select("match", "team").unique().sort("team").rows():
        playing.setdefault(match, {})[folded(team)] = team
    matches = {folded(match): match for match in playing}
    everywhere = set.intersection(*(set(teams) for teams in playing.values()))
    rows: dict[tuple[str, str], dict[str, object]] = {}
    mirrored: list[dict[str, object]] = []
    for line, cells in table.texts():
        if (match := matches.get(folded(cells.get("match", "")))) is None:
            continue
        teams = playing[match]
        if "team" in cells:
            owners = teams.keys() & {folded(cells["team"])}
        elif "opponent" in cells:
            owners = teams.keys() - {folded(cells["opponent"])}
        else:
            owners = everywhere
        if len(owners) != 1:
            cause = f"say in TeamID whose result this is: {listed(teams.values())}"
            raise table.error(line, cause)
        team, side = teams[min(owners)], folded(cells.get("side", "")) or None
        if side not in (None, *OTHER_SIDE):
            raise table.error(line, f"Side is {cells['side'][:40]!r}: write home or away")
        if (match, team) in rows:
            raise table.error(line, f"a second result for match {match!r}")
        scored, conceded = (_goals(table, line, cells.get(c)) for c in ("scored", "conceded"))
        own = {"match": match, "team": team, "scored": scored, "conceded": conceded}
        rows[match, team] = own | {"side": side, "coach": cells.get("coach")}
        reverse = {"scored": conceded, "conceded": scored, "side": OTHER_SIDE.get(side or "")}
        mirrored += [own | reverse | {"team": other} for other in teams.values() if other != team]
    if not rows:
        raise InputError(f"{table.path}: no row is of these matches: {listed(playing)}")
    given = frame([*rows.values(), *mirrored], FIXTURES)
    fixtures = (
        pl.concat([given.with_columns(_respelled(given["coach"])), season.fixtures])
        .group_by("match", "team", maintain_order=True)
        .agg(pl.all().drop_nulls().first())
    )
    return replace(season, fixtures=fixtures, files=(*season.files, table.path))


def _goals(table: Table, line: int, cell: str | None) -> int | None:
    if cell is None:
        return None
    if not cell.isdecimal() or len(cell) > len(str(MOST_GOALS)):
        raise table.error(line, f"{cell[:40]!r} is not a number of goals")
    return int(cell)


def _distinct(cells: pl.Series) -> pl.DataFrame:
    """Each different `cell` with its tidy `text`, the most common first."""
    counts = cells.cast(pl.String).alias("cell").value_counts().drop_nulls()
    ordered = counts.sort("count", "cell", descending=[True, False])
    return ordered.select("cell", text=tidy(pl.col("cell")))


def _mapped(cells: pl.Series, spellings: pl.DataFrame) -> pl.Series:
    old, new = spellings["cell"], spellings["text"]
    return cells.cast(pl.String).replace_strict(old, new, default=None, return_dtype=pl.String)


def _respelled(cells: pl.Series) -> pl.Series:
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
