"""Read tracked matches, event tables or vendors' feeds as one season, with its passes valued."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.pass_values import WEIGHTS, pass_value
from backcourt_models.records import MAX_TRACKS
from backcourt_offline.distinct import distinct_matches
from backcourt_offline.names import choose
from backcourt_offline.readers import ReadOptions
from backcourt_offline.readers.kinds import is_tracking
from backcourt_offline.readers.positions import POSITIONS
from backcourt_offline.readers.table import Header, Layout, find_header, require_header
from backcourt_offline.teamwork.event_table import EVENT_TABLE, read_event_table
from backcourt_offline.teamwork.results import RESULTS, with_results
from backcourt_offline.teamwork.season import COMPLETED, Season, joined
from backcourt_offline.teamwork.vendors import read_vendor

MAX_TABLE_BYTES = 1 << 30
"""A league's season of events is about 60 MB."""
HEAVIEST = 100
NEUTRAL = 0.6
"""The distance at which pressure is 1, for a pass without any place."""
FEEDS = (".json", ".json.gz", ".xml")
TABLES = (".csv", ".tsv", ".gz", ".xlsx", ".parquet")
SIGNS = {
    Layout(layout.name, {"any": columns}, ("any",)): layout
    for layout, columns in (
        (EVENT_TABLE, ("OriginPlayerID", "DestinationPlayerID", "passer", "receiver", "recipient")),
        (EVENT_TABLE, ("EventSubType", "EventOrigin_x", "from", "to", "to_x", "end_x")),
        (RESULTS, (*RESULTS.columns["scored"], *RESULTS.columns["conceded"])),
    )
}
"""Columns that show what a table is meant to be, even if it lacks others."""


def read_season(
    paths: Sequence[Path],
    *,
    vendor: str | None = None,
    weights: Sequence[str] = (),
    **reading: Unpack[ReadOptions],
) -> Season:
    """Read files or folders. Each of `weights` is KIND=NUMBER. Raises InputError."""
    own_weights, encoding = dict(map(_weight, weights)), reading.get("encoding", "utf-8")
    tables: list[Header] = []
    feeds: list[Path] = []
    tracked: list[Path] = []
    for path in paths:
        inside = sorted(path.glob("[!.~]*")) if path.is_dir() else [path]
        structured = [file for file in inside if file.name.lower().endswith(FEEDS)]
        candidates = [file for file in inside if file == path or file.suffix.lower() in TABLES]
        candidates = [file for file in candidates if file not in structured]
        # Beside tracking, a table with `from` and `to` is a list of its passes, or of aliases.
        beside_tracking = path.is_dir() and any(_is_tracking(file, encoding) for file in candidates)
        signs = [sign for sign, layout in SIGNS.items() if layout is RESULTS or not beside_tracking]
        found = [header for file in candidates if (header := _table(file, signs, encoding))]
        tables += found
        if any(header.layout is EVENT_TABLE or header.path == path for header in found):
            continue
        if vendor or structured == inside:
            feeds += [file for file in inside if file.is_file() and file not in _paths(found)]
        else:
            tracked.append(path)
    parts = list(_tracked(tracked, reading)) if tracked else []
    parts += read_vendor(vendor or "wyscout", feeds) if feeds else ()
    parts += _event_tables(tables, WEIGHTS["football"] | own_weights)
    if not any(len(part.events) for part in parts):
        raise InputError(f"{', '.join(map(str, paths))}: no passes or other events found")
    season = joined(parts)
    if results := [header.read(MAX_TABLE_BYTES) for header in tables if header.layout is RESULTS]:
        season = with_results(season, results)
    return valued(replace(season, files=(*season.files, *_paths(tables))), own_weights)


def valued(season: Season, own_weights: Mapping[str, float]) -> Season:
    """Give each completed pass its value, leaving out those that join no two players."""
    is_pass, length = pl.col("type") == "pass", season.game.length
    weights = WEIGHTS[season.game.name] | dict(own_weights)
    known = {*WEIGHTS[season.game.name], *season.events.filter(is_pass)["kind"].unique()}
    for kind in own_weights:
        choose("kind of pass", kind, sorted(known))
    odd = {
        "Passes in the input without a passer, left out": is_pass & pl.col("player").is_null(),
        "Passes in the input from a player to himself, left out": is_pass
        & pl.col("player").eq(pl.col("receiver")).fill_null(False),
    }
    counts = season.events.select(**{words: rows.sum() for words, rows in odd.items()}).row(
        0, named=True
    )
    # They stay as events, since a position score counts what a player did with the ball.
    events = season.events.with_columns(
        type=pl.when(pl.any_horizontal(*odd.values())).then(pl.lit("kept ball")).otherwise("type")
    )
    made = events.with_row_index().filter(COMPLETED)
    counts["Passes in the input that lack a place, valued without it"] = len(made) - len(
        made.drop_nulls(["x", "to_x"])
    )
    ends = made.select(
        origin=(1 - pl.coalesce("x", "to_x") / length).fill_null(NEUTRAL),
        destination=(1 - pl.coalesce("to_x", "x") / length).fill_null(NEUTRAL),
        weight=pl.col("kind").replace_strict(weights, return_dtype=pl.Float64),
    )
    values = pl.Series([pass_value(*row) for row in ends.iter_rows()], dtype=pl.Float64)
    squads = events.group_by("team").agg(pl.col("player").append(pl.col("receiver")).n_unique())
    for team, size in squads.filter(pl.col("player") > MAX_TRACKS).rows():
        raise InputError(f"team {team!r} has {size} players, and the limit is {MAX_TRACKS}")
    return replace(
        season,
        events=events.with_columns(events["value"].clone().scatter(made["index"], values)),
        notes=(*season.notes, *(f"{words}: {count}." for words, count in counts.items() if count)),
    )


def _weight(typed: str) -> tuple[str, float]:
    kind, _, number = typed.rpartition("=")
    try:
        weight = float(number)
    except ValueError:
        weight = math.nan
    if not kind.strip() or not 0 <= weight <= HEAVIEST:
        raise InputError(f"--weight {typed!r}: write KIND=NUMBER, from 0 to {HEAVIEST}")
    return kind.strip().lower(), weight


def _paths(headers: Sequence[Header]) -> list[Path]:
    return [header.path for header in headers]


def _is_tracking(path: Path, encoding: str) -> bool:
    header = find_header(path, POSITIONS, encoding=encoding)
    return header is not None and is_tracking(header)


def _table(path: Path, signs: Sequence[Layout], encoding: str) -> Header | None:
    """The header of a table of events or results. One that is plainly meant must be whole."""
    if not (sign := find_header(path, *signs, encoding=encoding)):
        return None
    return require_header(path, SIGNS[sign.layout], encoding=encoding)


def _event_tables(headers: Sequence[Header], kinds: Mapping[str, float]) -> Iterator[Season]:
    """A table of passes alone adds nothing to the matches of which all events are there."""
    complete: set[str] = set()
    for header in sorted(headers, key=lambda header: "type" not in header.places):
        if header.layout is EVENT_TABLE:
            part = read_event_table(header.read(MAX_TABLE_BYTES), kinds)
            matches = set(part.events["match"].unique())
            if "type" in header.places:
                complete |= matches
                yield part
            elif matches - complete:
                yield part.of_matches(sorted(matches - complete))


def _tracked(paths: Sequence[Path], reading: ReadOptions) -> Iterator[Season]:
    from backcourt_offline.teamwork.tracked import tracked_season  # numba is slow to import

    for match, recording in distinct_matches(paths, **reading):
        files = (match.path, *_paths(match.positions), *match.events, *match.lineups)
        yield tracked_season(recording, files)
