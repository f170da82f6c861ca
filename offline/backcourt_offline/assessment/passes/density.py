"""Passes a minute over match time, beside what the same passing would give in any order."""

import numpy as np
import polars as pl
from msgspec import Struct

from backcourt_offline.assessment.seasons.season import COMPLETED

STEP_MIN = 5
"""The length of a step, which is enough to hold several possessions."""
RUNS = 200
BAND = (5, 95)
"""The percentiles of the shuffled runs that bound what chance gives."""
SHORTEST_MIN = 1
"""A step with less play than this, over all matches, would show only noise."""


class Step(Struct, frozen=True):
    """Five minutes of one period, over all matches. Rates are passes a minute."""

    period: int
    start: int
    minutes: float
    """The minutes of play that the step covers, over all matches."""
    passes: int
    rate: float
    chance_low: float
    chance_high: float


def pass_density(events: pl.DataFrame, team: str) -> list[Step]:
    """A team's rate in each step. A period lasts from its first to its last event, of any team.

    For the Monte Carlo runs the periods are laid end to end, and the intervals between the
    team's passes are shuffled. That keeps its bursts and pauses and removes any trend.
    """
    own = COMPLETED & (pl.col("team") == team)
    minute = pl.col("minute")
    periods = (
        events.filter(own.any().over("match"))
        .group_by("match", "period", maintain_order=True)
        .agg(first=minute.min(), last=minute.max(), passes=minute.filter(own))
    )
    steps: dict[tuple[int, int], int] = {}
    cells, lengths, counts, times, elapsed = [], [], [], [], 0.0
    for _, period, first, last, passes in periods.iter_rows():
        starts = np.arange(first // STEP_MIN, last // STEP_MIN + 1) * STEP_MIN
        cells += [steps.setdefault((period, int(start)), len(steps)) for start in starts]
        lengths += np.diff([first, *starts[1:], last]).tolist()
        counts += np.histogram(passes, [*starts, np.inf])[0].tolist()
        times += [elapsed + at - first for at in passes]
        elapsed += last - first
    played, observed = np.bincount(cells, lengths), np.bincount(cells, counts)

    gaps, edges = np.diff([0, *sorted(times), elapsed]), np.cumsum(lengths)[:-1]
    rng, runs = np.random.default_rng(0), []
    for _ in range(RUNS):
        before = np.searchsorted(rng.permutation(gaps).cumsum()[:-1], edges)
        runs.append(np.bincount(cells, np.diff(before, prepend=0, append=len(times))))
    rates = np.vstack([observed, np.percentile(runs, BAND, axis=0)]) / played.clip(min=1e-9)
    return [
        Step(*step, round(float(played[at]), 2), int(observed[at]), *rates[:, at].round(3).tolist())
        for step, at in sorted(steps.items())
        if played[at] >= SHORTEST_MIN
    ]
