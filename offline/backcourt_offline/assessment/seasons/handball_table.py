"""Tell a handball event table from a football one, and put it in the terms of a tracked match."""

from collections.abc import Collection

import polars as pl

from backcourt_models.passing.values import WEIGHTS, pass_kind
from backcourt_models.sport import HANDBALL

FOOTBALL_WORDS = ("head pass", "air duel", "offside", "goal kick", "ground loose ball duel")
HANDBALL_WORDS = ("kempa", "pivot", "wing", "seven-metre", "7m")
"""Types and kinds of event that the other sport does not have."""
TYPES = {"save attempt": "save", "seven-metre": "shot", "7m": "shot"}
"""Other names for the types of event that a tracked match has."""
FIRST_HALF_S = (25 * 60, 36 * 60)
"""The last event of a handball match's first half falls in this span."""
FEWEST_PLACES = 20
"""So many places within 40 by 20 are metres, since percentages would fill the court."""
RUN_OFF_M = 1
SAME_SHOT_MIN = 5 / 60
"""A goal that is logged this soon after a shot by the same player is that shot's outcome."""


def shows_football(rows: pl.DataFrame) -> bool:
    """Return whether the table has events that only football has."""
    return _mentions(rows, FOOTBALL_WORDS)


def shows_handball(rows: pl.DataFrame) -> bool:
    """Return whether the table has handball's events, its court or its half of 30 minutes."""
    has_second_half = (pl.col("period") == 2).any().over("match")
    ends = rows.filter(has_second_half, period=1).group_by("match").agg(pl.max("second"))["second"]
    short_halves = len(ends) > 0 and ends.is_between(*FIRST_HALF_S).all()
    return short_halves or in_metres(rows) or _mentions(rows, HANDBALL_WORDS)


def in_metres(rows: pl.DataFrame) -> bool:
    """Return whether all places lie on a handball court that is measured in metres."""
    along = pl.col("x", "to_x") <= HANDBALL.length + RUN_OFF_M
    across = pl.col("y", "to_y") <= HANDBALL.width + RUN_OFF_M
    inside = rows.select(pl.all_horizontal(along, across).all()).item()
    return bool(inside) and rows["x"].count() >= FEWEST_PLACES


def with_shots_and_goals(rows: pl.DataFrame) -> pl.DataFrame:
    """Give every goal both a `shot` row and a `goal` row, however the table logged it.

    The rows must be in order of time.
    """
    is_shot, is_goal = pl.col("type") == "shot", pl.col("type") == "goal"
    rows = rows.with_columns(pl.col("type").replace(TYPES))
    shooter = ("match", "period", "team", "player")
    last_shot = pl.when(is_shot).then("minute").forward_fill().over(shooter)
    next_goal = pl.when(is_goal).then("minute").backward_fill().over(shooter)
    has_shot = (pl.col("minute") - last_shot <= SAME_SHOT_MIN).fill_null(False)
    has_goal = (next_goal - pl.col("minute") <= SAME_SHOT_MIN).fill_null(False)
    scored = is_shot & ((pl.col("kind") == "goal") | (pl.col("outcome") == "goal"))
    shots = rows.filter(is_goal & ~has_shot).with_columns(type=pl.lit("shot"))
    goals = rows.filter(scored & ~has_goal).with_columns(type=pl.lit("goal"))
    return pl.concat([shots, rows, goals])


def with_pass_kinds(events: pl.DataFrame, weighted: Collection[str]) -> pl.DataFrame:
    """Name each pass by where it starts and ends, unless its kind already has a weight."""
    known = [*WEIGHTS[HANDBALL.name], *weighted]
    unnamed = (pl.col("type") == "pass") & ~pl.col("kind").is_in(known).fill_null(False)
    passes = events.with_row_index().filter(unnamed)
    kinds = [
        "simple" if None in ends else pass_kind(ends[:2], ends[2:], HANDBALL)
        for ends in passes.select("x", "y", "to_x", "to_y").iter_rows()
    ]
    return events.with_columns(events["kind"].clone().scatter(passes["index"], kinds))


def _mentions(rows: pl.DataFrame, words: Collection[str]) -> bool:
    return bool(rows["type"].is_in(words).any() or rows["kind"].is_in(words).any())
