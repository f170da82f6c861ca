"""Tables of positions, Kinexon's and our own: from rows to the tracks of one match."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Unpack

import numpy as np
import polars as pl

from backcourt_models.arrays import Ints
from backcourt_models.errors import InputError
from backcourt_models.records import BALL, MAX_TRACKS, Frames, Player, Track
from backcourt_offline.readers import spellings
from backcourt_offline.readers.balls import ends_as_ball, is_ball_name, is_nameless
from backcourt_offline.readers.instants import PERIODS_MS, RATE_FRAMES, gather
from backcourt_offline.readers.options import ReadOptions, in_metres
from backcourt_offline.readers.table import Layout, Table, tidy

POSITIONS = Layout(
    "positions",
    {
        "t_ms": spellings.TIME,
        "x": spellings.axis("x"),
        "y": spellings.axis("y"),
        "team": (*spellings.TEAM, *spellings.TEAM_ID, "side"),
        "team_id": spellings.TEAM_ID,
        "player": (*spellings.PLAYER, "object id", "object", "track id", "entity id"),
        "sensor": ("sensor id", "mapped id", "sensor", "tag id", "device id"),
        "name": spellings.NAME,
        "number": spellings.NUMBER,
        "id": ("id",),
        "match": spellings.MATCH,
        "ball_x": ("ball x", "x ball"),
        "ball_y": ("ball y", "y ball"),
    },
    marks=("t_ms", "x", "y"),
)
LABELS = ("team", "player", "sensor", "name", "number")
NO_TEAM = "unknown"
APART_MS = 6 * 3_600_000
"""A longer pause is no half-time break: what follows is another match."""


@dataclass(frozen=True)
class _Labels:
    team: str
    player: str
    sensor: str | None
    name: str | None
    number: str | None


@dataclass(frozen=True)
class _Source(_Labels):
    """One sensor under one set of labels."""

    rows: int
    first_ms: int
    last_ms: int


def tells_time_unit(table: Table) -> bool:
    """Whether the times are dates, or have their unit in their title."""
    title = table.titles.get("t_ms", "t_ms")
    return bool(spellings.milliseconds_in(title)) or table.is_dated("t_ms")


def time_unit(table: Table, fewest_waits: int = 1) -> float | None:
    """Tell from the rate how many milliseconds the times count, where their title does not say."""
    if tells_time_unit(table):
        return None
    labels = [label for label in (*LABELS, "id") if label in table.columns]
    steps = pl.col("t_ms").diff().over(labels or pl.lit(0))
    waits = table.rows.with_columns(table.numbers("t_ms")).sort("t_ms").select(steps).to_series()
    waits = waits.filter(waits > 0)
    # The shortest waits, since these may be some of a file's rows in no order.
    wait = waits.quantile(0.1)
    if wait is None or len(waits) < fewest_waits:
        return None
    return next((unit for unit in (1e-6, 1e-3, 1) if wait * unit >= PERIODS_MS.start), 1000)


def sightings(
    table: Table, unit_ms: float | None = None, **options: Unpack[ReadOptions]
) -> pl.DataFrame:
    """Return each sighting's `line`, `t_ms`, labels and any `match`, and `x` and `y` in metres."""
    rows = table.rows
    if "team" not in rows.columns:
        raise InputError(f"{table.path}: no column 'team' or 'group name'")
    if not set(LABELS[1:]) & set(rows.columns):
        if "id" not in rows.columns:  # beside another label, it may only number the rows
            raise InputError(f"{table.path}: no column 'player', 'league id' or 'sensor id'")
        rows = rows.rename({"id": "player"})
    present = [label for label in LABELS if label in rows.columns]
    rows = rows.with_columns(
        table.times("t_ms", unit_ms),
        *(_metres(table, axis) for axis in ("x", "y", "ball_x", "ball_y") if axis in rows.columns),
        pl.col(present).cast(pl.String),
        *(pl.lit(None, pl.String).alias(label) for label in LABELS if label not in present),
    )
    if "team_id" in rows.columns and rows["team"].has_nulls():
        rows = rows.with_columns(pl.coalesce("team", pl.col("team_id").cast(pl.String)))
    if "match" in rows.columns:
        written = rows["match"].cast(pl.String)
        ids = written.unique().to_frame().with_columns(id=tidy(pl.col("match")))
        rows = rows.with_columns(written.replace_strict(ids["match"], ids["id"]))
        if rows["match"].has_nulls():
            raise table.error(rows.filter(pl.col("match").is_null())["line"][0], "match is empty")
    # A wide table leaves a sensor's cells empty while it is away.
    if rows["team"].has_nulls():
        rows = rows.filter(pl.any_horizontal(pl.col(*present, "x").is_not_null()))
    if {"ball_x", "ball_y"} <= set(rows.columns):
        nobody = {label: pl.lit(None, pl.String) for label in LABELS} | {"team": pl.lit(BALL)}
        rows = pl.concat([rows, rows.with_columns(x="ball_x", y="ball_y", **nobody)])
    x, y = in_metres(pl.col("x"), pl.col("y"), options)
    return rows.with_columns(x=x, y=y).drop("team_id", "id", "ball_x", "ball_y", strict=False)


def _metres(table: Table, axis: str) -> pl.Series:
    scale = spellings.metres_in(table.titles.get(axis, axis))
    return (table.numbers(axis) * scale).cast(pl.Float32)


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

    def sessions(self) -> list["Sightings"]:
        """Split the sightings where hours lie between them.

        A few stray stamps begin none. Before the first, where they would move its start, they are
        left out: a sensor that does not know the time yet sends 0.
        """
        t_ms = pl.concat([rows["t_ms"] for rows in self._rows])
        if t_ms.to_frame().select(pl.max("t_ms") - pl.min("t_ms")).item() <= APART_MS:
            return [self]
        stamps = t_ms.unique().sort().to_numpy()
        spans = np.split(stamps, np.flatnonzero(np.diff(stamps) > APART_MS) + 1)
        starts = [int(span[0]) for span in spans if len(span) >= RATE_FRAMES]
        if starts in ([], [stamps[0]]):
            return [self]
        sessions = []
        for first, stop in pairwise([*starts, int(stamps[-1]) + 1]):
            own, within = Sightings(), pl.col("t_ms").is_between(first, stop, "left")
            own._rows, own._sources = [rows.filter(within) for rows in self._rows], self._sources
            sessions.append(own)
        return sessions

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


def people_of(labels: pl.DataFrame) -> list[Player]:
    """Say who each set of labels is. Whether one is a ball depends on the others."""
    tidied = [_Labels(**row) for row in _tidied(labels.select(LABELS)).iter_rows(named=True)]
    return [
        Player(own.player, team, own.name, own.number)
        for own, team in zip(tidied, _teams(tidied), strict=True)
    ]


def _tidied(seen: pl.DataFrame) -> pl.DataFrame:
    return seen.with_columns(tidy(pl.col(LABELS))).with_columns(
        pl.col("team").fill_null(NO_TEAM),
        player=pl.coalesce("player", "sensor", "number", "name", "team", pl.lit(NO_TEAM)),
    )


def _frames(
    match: str, rows: pl.DataFrame, seen: pl.DataFrame
) -> tuple[Frames, tuple[Player, ...]]:
    if len(seen) > 4 * MAX_TRACKS:  # a track may go by a few labels
        raise _too_many(len(seen))
    seen = _tidied(seen).sort(-pl.col("rows").cast(pl.Int64), *LABELS)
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
    holders: dict[Track, list[_Source]] = defaultdict(list)
    tracks = []
    for source, team in zip(sources, _teams(sources), strict=True):
        track = Track(team, source.player)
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


def _teams(sources: Sequence[_Labels]) -> list[str]:
    """Each one's team, spelt as the first of its group spells it, or BALL."""
    groups = defaultdict(list)
    for source in sources:
        groups[source.team.casefold()].append(source)
    teams = {key: BALL if _are_balls(group) else group[0].team for key, group in groups.items()}
    # Beside a group of balls, a player may be called Ball.
    has_balls = BALL in teams.values()
    return [
        BALL
        if not has_balls and (is_ball_name(source.player) or is_ball_name(source.name))
        else teams[source.team.casefold()]
        for source in sources
    ]


def _are_balls(group: list[_Labels]) -> bool:
    team = group[0].team
    return is_ball_name(team) or (is_nameless(team) and ends_as_ball(each.name for each in group))


def _too_many(count: int) -> InputError:
    return InputError(f"{count} tracked objects in one match; the limit is {MAX_TRACKS}")
