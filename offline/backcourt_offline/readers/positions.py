"""Tables of positions, Kinexon's and our own: from rows to the tracks of one match."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import BALL, MAX_TRACKS, Frames, Player, Track
from backcourt_offline.readers.instants import gather
from backcourt_offline.readers.table import Layout, Table, spelling_key, tidy

POSITIONS = Layout(
    "positions",
    {
        "t_ms": ("t_ms", "ts in ms"),
        "x": ("x", "x in m"),
        "y": ("y", "y in m"),
        "team": ("team", "group name", "group id"),
        "player": ("player", "league id"),
        "sensor": ("sensor id", "mapped id"),
        "name": ("name", "full name"),
        "number": ("number",),
        "match": ("match",),
    },
    marks=("t_ms", "x", "y"),
)
LABELS = ("team", "player", "sensor", "name", "number")
NO_TEAM = "unknown"


@dataclass(frozen=True)
class _Source:
    """One sensor under one set of labels."""

    team: str
    player: str
    sensor: str | None
    name: str | None
    number: str | None
    rows: int
    first_ms: int
    last_ms: int


def sightings(table: Table) -> pl.DataFrame:
    """Return `t_ms`, `x`, `y`, the labels and any `match` of each row, whatever its source."""
    present = [label for label in LABELS if label in table.rows.columns]
    if "team" not in present:
        raise InputError(f"{table.path}: no column 'team' or 'group name'")
    if present == ["team"]:
        raise InputError(f"{table.path}: no column 'player', 'league id' or 'sensor id'")
    rows = table.rows.with_columns(
        table.times("t_ms"),
        table.numbers("x").cast(pl.Float32),
        table.numbers("y").cast(pl.Float32),
        pl.col(present).cast(pl.String),
        *(pl.lit(None, pl.String).alias(label) for label in LABELS if label not in present),
    )
    if "match" in rows.columns:
        written = rows["match"].cast(pl.String)
        ids = written.unique().to_frame().with_columns(id=tidy(pl.col("match")))
        rows = rows.with_columns(written.replace_strict(ids["match"], ids["id"]))
        if rows["match"].has_nulls():
            raise table.error(rows.filter(pl.col("match").is_null())["line"][0], "match is empty")
    # A wide table leaves a sensor's cells empty while it is away.
    if rows["team"].has_nulls():
        rows = rows.filter(pl.any_horizontal(pl.col(*present, "x").is_not_null()))
    return rows.drop("line")


class Sightings:
    """One match's sightings. Each sensor's labels are kept once, so a row takes 24 bytes."""

    def __init__(self) -> None:
        self._rows: list[pl.DataFrame] = []
        self._sources: list[pl.DataFrame] = []

    @property
    def has_sensors(self) -> bool:
        """Whether the rows name sensors, as Kinexon's do."""
        return any(sources["sensor"].count() for sources in self._sources)

    def add(self, rows: pl.DataFrame) -> None:
        """Take more rows from `sightings`."""
        source = rows.select(LABELS).hash_rows().alias("source")
        self._rows.append(rows.select("t_ms", "x", "y", source))
        self._sources.append(rows.select(source, *LABELS).gather(source.arg_unique()))

    def tracked(self, match: str) -> tuple[Frames, tuple[Player, ...]]:
        """Turn the sightings into frames, and say who each track is.

        Neither depends on the order of the rows. Raises InputError if they contradict each other.
        """
        rows = pl.concat(self._rows)
        spans = rows.group_by("source").agg(
            rows=pl.len(), first_ms=pl.col("t_ms").min(), last_ms=pl.col("t_ms").max()
        )
        return _frames(match, rows, pl.concat(self._sources).unique("source").join(spans, "source"))


def tracked(match: str, rows: pl.DataFrame) -> tuple[Frames, tuple[Player, ...]]:
    """Do as `Sightings.tracked` does, for rows that are all at hand."""
    gathered = Sightings()
    gathered.add(rows)
    return gathered.tracked(match)


def _frames(
    match: str, rows: pl.DataFrame, seen: pl.DataFrame
) -> tuple[Frames, tuple[Player, ...]]:
    if len(seen) > 4 * MAX_TRACKS:  # a track may go by a few labels
        raise _too_many(len(seen))
    seen = (
        seen.with_columns(tidy(pl.col(LABELS)))
        .with_columns(
            pl.col("team").fill_null(NO_TEAM),
            player=pl.coalesce("player", "sensor", "number", "name", "team", pl.lit(NO_TEAM)),
        )
        .sort(-pl.col("rows").cast(pl.Int64), *LABELS)
    )
    sources = [_Source(**row) for row in seen.drop("source").iter_rows(named=True)]
    identities = _identify(sources)
    tracks = sorted(set(identities))
    if len(tracks) > MAX_TRACKS:
        raise _too_many(len(tracks))
    columns = [tracks.index(identity) for identity in identities]
    column: Ints = (
        rows["source"].replace_strict(seen["source"], columns, return_dtype=pl.Int64).to_numpy()
    )
    xy = np.column_stack([rows["x"].to_numpy(), rows["y"].to_numpy()])
    t_ms, places = gather(rows["t_ms"].to_numpy(), column, xy, tracks)
    main = [sources[identities.index(track)] for track in tracks]
    people = tuple(
        Player(track.player, track.team, source.name, source.number)
        for track, source in zip(tracks, main, strict=True)
    )
    return Frames(match, tuple(tracks), t_ms, places), people


def _identify(sources: list[_Source]) -> list[Track]:
    """Give each source its track. They come most seen first.

    A player who gets a new sensor keeps his track. Sensors that share an id at the same time, as
    balls may, are different things, and all but the first go by their sensor id.
    """
    groups = defaultdict(list)
    for source in sources:
        groups[source.team.casefold()].append(source)
    teams = {key: BALL if _are_balls(group) else group[0].team for key, group in groups.items()}
    holders: dict[Track, list[_Source]] = defaultdict(list)
    tracks = []
    for source in sources:
        track = Track(teams[source.team.casefold()], source.player)
        if source.sensor and any(
            other.sensor != source.sensor
            and other.first_ms <= source.last_ms
            and source.first_ms <= other.last_ms
            for other in holders[track]
        ):
            track = Track(track.team, source.sensor)
        holders[track].append(source)
        tracks.append(track)
    return tracks


def _are_balls(group: list[_Source]) -> bool:
    team = spelling_key(group[0].team)
    if team.isdigit():  # an export without `group name`
        return all(re.search(r"ball\d*\b", (source.name or "").lower()) for source in group)
    return team in ("ball", "balls", "bälle")


def _too_many(count: int) -> InputError:
    return InputError(f"{count} tracked objects in one match; the limit is {MAX_TRACKS}")
