"""Tables of positions, Kinexon's and our own: from cells to sightings in metres."""

from typing import Unpack

import polars as pl

from backcourt_models.errors import InputError
from backcourt_models.records import BALL
from backcourt_stream.sources.options import ReadOptions, in_metres
from backcourt_stream.sources.positions.identities import LABELS
from backcourt_stream.sources.positions.instants import PERIODS_MS
from backcourt_stream.sources.tables import spellings
from backcourt_stream.sources.tables.table import Layout, Table, tidy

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
    required=("t_ms", "x", "y"),
)


def tells_time_unit(table: Table) -> bool:
    """Return whether the times are dates, or have their unit in their title."""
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
    if not rows["line"].is_sorted():  # A wide table has several sightings in each line.
        rows = rows.sort("line", maintain_order=True)
    x, y = in_metres(pl.col("x"), pl.col("y"), options)
    return rows.with_columns(x=x, y=y).drop("team_id", "id", "ball_x", "ball_y", strict=False)


def _metres(table: Table, axis: str) -> pl.Series:
    scale = spellings.metres_in(table.titles.get(axis, axis))
    return (table.numbers(axis) * scale).cast(pl.Float32)
