"""The checks and repairs that all logged events get, whether from a table or a vendor's feed."""

from dataclasses import replace

import polars as pl

from backcourt_offline.assessment.seasons.directions import reversed_periods, turned
from backcourt_offline.assessment.seasons.season import COMPLETED, PLACES, Season, SeasonSport
from backcourt_offline.names import listed

MOST_ADDED_MIN = 20
"""Referees add less than this to a period."""
LONGEST_PAUSE_MIN = 10
"""A period that overruns even so is believed, as long as most of its events follow each other."""
LONGEST_MATCH_MIN = 150


def has_stray_time(sport: SeasonSport) -> pl.Expr:
    """Select the events whose `minute` cannot belong to their period."""
    minute = pl.col("minute")
    start = pl.col("period").replace_strict(sport.period_starts)
    end = pl.col("period").replace_strict(dict(enumerate(sport.period_ends, start=1)))
    most_are_over = minute.quantile(0.9, "lower").over("match", "period")
    latest = pl.max_horizontal(end + MOST_ADDED_MIN, most_are_over + LONGEST_PAUSE_MIN)
    return (minute < start - 1) | (minute > pl.min_horizontal(latest, start + LONGEST_MATCH_MIN))


def cleaned(season: Season) -> Season:
    """Count a pass to an opponent as failed, make every team attack high x, and add the places."""
    events, notes = season.events, list(season.notes)
    intercepted = _to_opponents(events)
    if intercepted.any():
        events = events.with_columns(events["receiver"].set(intercepted, None))
        notes.append(f"Passes to an opponent, counted as failed: {intercepted.sum()}.")
    if periods := reversed_periods(events, season.sport):
        events = turned(events, season.sport, periods)
        where = (f"{team} in period {number} of match {match}" for match, team, number in periods)
        notes.append(f"Turned round, since the team attacks towards low x: {listed(where)}.")
    return replace(season, events=events, places=_places(events, season.sport), notes=tuple(notes))


def _to_opponents(events: pl.DataFrame) -> pl.Series:
    """Find the passes whose receiver plays only for the other team.

    Where both teams use the same ids, as with shirt numbers, the id says nothing about his team.
    """
    squads = (
        events.select("match", "player", own="team")
        .drop_nulls()
        .unique()
        .filter(pl.col("player").is_unique().all().over("match"))
    )
    rows = events.select("match", "team", "type", "receiver").join(
        squads,
        left_on=("match", "receiver"),
        right_on=("match", "player"),
        how="left",
        maintain_order="left",
    )
    return rows.select((COMPLETED & (pl.col("own") != pl.col("team"))).fill_null(False)).to_series()


def _places(events: pl.DataFrame, sport: SeasonSport) -> pl.DataFrame:
    """Place each player at the start of his events, and at the end of the passes he received."""
    # Vendors put goal kicks and saves, which they do not locate, on a corner flag.
    flag = pl.col("x").is_in([0.0, sport.length]) & pl.col("y").is_in([0.0, sport.width])
    received = events.filter(COMPLETED).with_columns(player="receiver", x="to_x", y="to_y")
    return (
        pl.concat([events, received])
        .filter(~flag | (pl.col("kind") == "corner"))
        .with_columns(spell="period", second=pl.col("minute") * 60)
        .select(PLACES.names())
        .drop_nulls()
    )
