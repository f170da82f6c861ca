"""Read tracked matches, event tables or vendors' feeds as one season, with its passes valued."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.passing.values import WEIGHTS, pass_value
from backcourt_models.records import MAX_TRACKS
from backcourt_offline.assessment.seasons.event_table import EVENT_TABLE, read_event_table
from backcourt_offline.assessment.seasons.results import RESULTS, with_results
from backcourt_offline.assessment.seasons.season import COMPLETED, Season, joined
from backcourt_offline.assessment.seasons.vendors import read_vendor
from backcourt_offline.distinct import distinct_matches
from backcourt_offline.names import choose, listed
from backcourt_stream.sources.file_kinds import is_tracking
from backcourt_stream.sources.files import SCORING
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables.table import Header, Layout, find_header, require_header

MAX_TABLE_BYTES = 1 << 30
"""The limit for one table. A league's season of events is about 60 MB."""
MAX_WEIGHT = 100
NEUTRAL_DISTANCE = 0.6
"""A pass without any place is valued at this distance from the goal, where pressure is 1."""
FEEDS = (".json", ".json.gz", ".xml")
TABLES = (".csv", ".tsv", ".gz", ".xlsx", ".parquet")
RESULT_COLUMNS = "A table of results needs the columns MatchID, OwnScore and OpponentScore."
TELLING_COLUMNS = {
    EVENT_TABLE: (
        *("OriginPlayerID", "DestinationPlayerID", "passer", "receiver", "recipient"),
        *("EventSubType", "EventOrigin_x", "from", "to", "to_x", "end_x"),
    ),
    RESULTS: (*RESULTS.columns["scored"], *RESULTS.columns["conceded"]),
}
"""Any of these columns shows what a table is meant to be, so an error can name those it lacks."""


def read_season(
    paths: Sequence[Path],
    *,
    vendor: str | None = None,
    weights: Sequence[str] = (),
    **reading: Unpack[ReadOptions],
) -> Season:
    """Read files or folders as one season, and value its passes.

    Each of `weights` is KIND=NUMBER. Raises InputError for whatever is unreadable or ambiguous.
    """
    own_weights, encoding = dict(map(_weight, weights)), reading.get("encoding", "utf-8")
    tables, feeds, tracked, offered = _sorted_files(paths, vendor, encoding)
    parts = list(_tracked(tracked, reading)) if tracked else []
    parts += read_vendor(vendor, feeds) if feeds else ()
    parts += _event_tables(tables, own_weights, reading.get("sport"))
    if not any(len(part.events) for part in parts):
        raise InputError(f"{', '.join(map(str, paths))}: no passes or other events found")
    season = joined(parts)
    if results := [header.read(MAX_TABLE_BYTES) for header in tables if header.layout is RESULTS]:
        season = with_results(season, results)
    season = replace(season, files=(*season.files, *_paths(tables)))
    if unread := [p.name for p in offered if p not in season.files and p.name not in SCORING]:
        note = f"Not read: {listed(unread)}. {RESULT_COLUMNS}"
        if (
            season.sport.is_tracked
        ):  # the passes come from the tracking, so only results can be lost
            season = replace(season, result_notes=(note,))
        else:
            season = replace(season, notes=(*season.notes, note))
    return valued(season, own_weights)


def _sorted_files(
    paths: Sequence[Path], vendor: str | None, encoding: str
) -> tuple[list[Header], list[Path], list[Path], list[Path]]:
    """Return the tables of events or results, the vendor's feeds and the tracked matches.

    The last list has every file that might have been such a table.
    """
    tables, feeds, tracked, offered = list[Header](), list[Path](), list[Path](), list[Path]()
    for path in paths:
        inside = sorted(path.glob("[!.~]*")) if path.is_dir() else [path]
        structured = [file for file in inside if file.name.lower().endswith(FEEDS)]
        candidates = [file for file in inside if file == path or file.suffix.lower() in TABLES]
        candidates = [file for file in candidates if file not in structured]
        offered += candidates
        has_tracking = any(_is_tracking(file, encoding) for file in candidates)
        # Beside tracking, a table with `from` and `to` is a list of its passes, or of aliases.
        wanted = [RESULTS] if has_tracking and path.is_dir() else [EVENT_TABLE, RESULTS]
        found = [header for file in candidates if (header := _table(file, wanted, encoding))]
        tables += found
        rest = [file for file in inside if file not in _paths(found)]
        if any(header.layout is EVENT_TABLE for header in found) or (inside and not rest):
            continue
        if vendor:
            feeds += filter(Path.is_file, rest)
        elif structured and not (has_tracking or any(map(Path.is_dir, rest))):
            feeds += structured
        elif path in candidates and len(paths) > 1 and not has_tracking:
            raise InputError(
                f"{path}: not a table of tracking, events or results. {RESULT_COLUMNS}"
            )
        else:
            tracked.append(path)
    return tables, feeds, tracked, offered


def valued(season: Season, own_weights: Mapping[str, float]) -> Season:
    """Give each completed pass its value, leaving out those that join no two players."""
    is_pass, length = pl.col("type") == "pass", season.sport.length
    weights = WEIGHTS[season.sport.name] | dict(own_weights)
    known = {*WEIGHTS[season.sport.name], *season.events.filter(is_pass)["kind"].unique()}
    for kind in own_weights:
        choose("kind of pass", kind, sorted(known))
    no_passer = is_pass & pl.col("player").is_null()
    to_himself = is_pass & (pl.col("player") == pl.col("receiver")).fill_null(False)
    # They stay as events, since a position score counts what a player did with the ball.
    events = season.events.with_columns(
        type=pl.when(no_passer | to_himself).then(pl.lit("kept ball")).otherwise("type")
    )
    made = events.with_row_index().filter(COMPLETED)
    odd = {
        "without a passer, left out": season.events.filter(no_passer),
        "from a player to himself, left out": season.events.filter(to_himself),
        "that lack a place, valued without it": made.filter(
            pl.col("x").is_null() | pl.col("to_x").is_null()
        ),
    }
    notes = (f"Passes in the input {why}: {len(rows)}." for why, rows in odd.items() if len(rows))
    ends = made.select(
        origin=(1 - pl.coalesce("x", "to_x") / length).fill_null(NEUTRAL_DISTANCE),
        destination=(1 - pl.coalesce("to_x", "x") / length).fill_null(NEUTRAL_DISTANCE),
        weight=pl.col("kind").replace_strict(weights, return_dtype=pl.Float64),
    )
    values = pl.Series([pass_value(*row) for row in ends.iter_rows()], dtype=pl.Float64)
    squads = events.group_by("team").agg(pl.col("player").append(pl.col("receiver")).n_unique())
    for team, size in squads.filter(pl.col("player") > MAX_TRACKS).rows():
        raise InputError(f"team {team!r} has {size} players, and the limit is {MAX_TRACKS}")
    return replace(
        season,
        events=events.with_columns(events["value"].clone().scatter(made["index"], values)),
        notes=(*season.notes, *notes),
    )


def _weight(typed: str) -> tuple[str, float]:
    kind, _, number = typed.rpartition("=")
    try:
        weight = float(number)
    except ValueError:
        weight = math.nan
    if not kind.strip() or not 0 <= weight <= MAX_WEIGHT:
        raise InputError(f"--weight {typed!r}: write KIND=NUMBER, from 0 to {MAX_WEIGHT}")
    return kind.strip().lower(), weight


def _paths(headers: Sequence[Header]) -> list[Path]:
    return [header.path for header in headers]


def _is_tracking(path: Path, encoding: str) -> bool:
    header = find_header(path, POSITIONS, encoding=encoding)
    return header is not None and is_tracking(header)


def _table(path: Path, wanted: Sequence[Layout], encoding: str) -> Header | None:
    """Return the header if the file has one of these layouts.

    Raises InputError if it has some of a layout's telling columns and lacks other columns.
    """
    signs = {Layout("", {"any": TELLING_COLUMNS[each]}, ("any",)): each for each in wanted}
    found = find_header(path, *signs, encoding=encoding)
    return found and require_header(path, signs[found.layout], encoding=encoding)


def _event_tables(
    headers: Sequence[Header], weighted: Collection[str], sport: str | None
) -> Iterator[Season]:
    """Read the tables. Where a match has a table of all events, skip its table of passes alone."""
    complete: set[str] = set()
    for header in sorted(headers, key=lambda header: "type" not in header.places):
        if header.layout is EVENT_TABLE:
            part = read_event_table(header.read(MAX_TABLE_BYTES), weighted, sport)
            matches = set(part.events["match"].unique())
            if "type" in header.places:
                complete |= matches
                yield part
            elif matches - complete:
                yield part.of_matches(sorted(matches - complete))


def _tracked(paths: Sequence[Path], reading: ReadOptions) -> Iterator[Season]:
    # The analyzer is slow to import, and tables do not need it.
    from backcourt_offline.assessment.seasons.tracked import tracked_season

    for match, recording in distinct_matches(paths, **reading):
        files = (match.path, *_paths(match.positions), *match.events, *match.lineups)
        yield tracked_season(recording, files)
