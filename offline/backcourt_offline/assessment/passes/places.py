"""Where players are: their time-weighted average places, and heat maps."""

import numpy as np
import polars as pl

from backcourt_offline.assessment.seasons.season import SeasonSport

CELLS_ALONG = 20
"""The cells along a heat map. Each is 2 m long in handball, and about 5 m in football."""


def average_places(places: pl.DataFrame) -> dict[str, tuple[float, float, float]]:
    """Return each player's mean x and y, and the minutes that they cover.

    A sample counts for half the span between its neighbours, which gives the mean of a path that
    runs straight from each sample to the next.
    """
    second, spell = pl.col("second"), ("player", "match", "spell")
    span = second.shift(-1).fill_null(second) - second.shift(1).fill_null(second)
    weight = pl.col("seconds") + 1e-9  # a player who was seen once is where he was seen
    means = (
        places.sort("second", maintain_order=True)
        .with_columns(seconds=(span / 2).over(spell))
        .group_by("player")
        .agg((pl.col("x", "y") * weight).sum() / weight.sum(), pl.col("seconds").sum() / 60)
    )
    return {
        player: (round(x, 2), round(y, 2), round(time, 1)) for player, x, y, time in means.rows()
    }


def heat_map(places: pl.DataFrame, sport: SeasonSport) -> list[list[int]]:
    """Count the samples in each cell, as rows from low y to high."""
    across = round(CELLS_ALONG * sport.width / sport.length)
    counts, _, _ = np.histogram2d(
        places["y"].clip(0, sport.width).to_numpy(),
        places["x"].clip(0, sport.length).to_numpy(),
        bins=(across, CELLS_ALONG),
        range=((0, sport.width), (0, sport.length)),
    )
    return [[int(count) for count in row] for row in counts.tolist()]
