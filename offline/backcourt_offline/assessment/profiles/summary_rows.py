"""Find the rows of a table that sum up other rows, whatever they are called.

A row is a summary if its numbers are the sums or means of the rows above or below it, in more
columns and more exactly than an athlete's would be by chance.
"""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from math import comb
from typing import Any

import numpy as np

from backcourt_models.arrays import Doubles, Flags

WORDS = re.compile(
    r"(?i)^\W*(sum|mean|all)\W*$|\b(totals?|average|avg|median|summe|gesamt\w*|mittelwert|\w*durchschnitt)\b"
)
"""Names that settle the matter, as where the rows that a total once summed have been filtered."""
FEWEST_SUMMED, FEWEST_IN_A_SUBTOTAL = 3, 5
"""Within a table, a strong athlete is too often the sum of the few rows above him."""
SUBTOTAL_ROWS = 300
"""Subtotals are looked for in this many rows from either end of the table."""
LAST_ROWS = 8
"""In a longer table, this many rows at the far end are looked at too."""
CHANCE_AT_AN_END, CHANCE_ELSEWHERE, CHANCE_IF_UNNAMED = 2e-3, 1e-6, 0.2
"""A row is taken for a summary if an athlete would fit as well with less than this chance."""
STATISTICS: tuple[Callable[..., Any], ...] = (
    np.nanmedian,
    np.nanmin,
    np.nanmax,
    np.nanstd,
    partial(np.nanstd, ddof=1),
)
"""What else stands at the foot of a table, beside its sums and means."""


def summary_rows(values: Doubles, names: Sequence[str]) -> Flags:
    """Flag the summaries. `values` has NaN for an empty cell, and an unnamed row's name is ""."""
    found = np.array([bool(WORDS.search(name)) for name in names], bool)
    unnamed = np.array([not name for name in names], bool)
    suspect = unnamed & (unnamed.sum() < len(names) / 2)
    half_step = _rounding(values)
    with warnings.catch_warnings(action="ignore"):  # a column may be empty within a group
        for order in (slice(None), slice(None, None, -1)):
            _scan(values[order], half_step[order], suspect[order], found[order])
    return found


def _scan(values: Doubles, half_step: Doubles, unnamed: Flags, found: Flags) -> None:
    """Add to `found` the rows that sum up the group above them, or all athletes above them."""
    count, group_start = len(values), 0
    rows = {*range(min(count, SUBTOTAL_ROWS)), *range(max(count - LAST_ROWS, 0), count)}
    for row in sorted(rows - {0}):
        beside_a_summary = found[row - 1 : row + 2].any()
        limit = CHANCE_AT_AN_END if beside_a_summary or row == count - 1 else CHANCE_ELSEWHERE
        limit = CHANCE_IF_UNNAMED if unnamed[row] else limit
        fewest = FEWEST_IN_A_SUBTOTAL if limit == CHANCE_ELSEWHERE else FEWEST_SUMMED
        for start in {group_start, 0}:
            group = values[start:row][~found[start:row]]
            if not found[row] and len(group) >= fewest:
                others = STATISTICS if beside_a_summary else ()
                found[row] = _chance(values[row], half_step[row], group, others) < limit
        if found[row - 1] and not found[row]:
            group_start = row


def _chance(
    cells: Doubles, half_step: Doubles, group: Doubles, others: Sequence[Callable[..., Any]]
) -> float:
    """Estimate the chance that an athlete would fit the group's statistics as well as this row."""
    sums, counts = np.nansum(group, axis=0), (~np.isnan(group)).sum(axis=0)
    # A sum of rounded cells is less exact than they are.
    is_sum = np.abs(cells - sums) <= half_step * np.sqrt(counts)
    fits = [is_sum | (np.abs(cells - sums / counts) <= half_step)]
    fits += [np.abs(cells - statistic(group, axis=0)) <= half_step for statistic in others]
    fit = max(fits, key=np.count_nonzero)
    if not fit.any():
        return 1.0
    spread = np.nanstd(group, axis=0, ddof=1)
    telling = (spread > 0) & ~np.isnan(cells)
    filled, fitting = int(telling.sum()), int((fit & telling).sum())
    if not fitting or 2 * fitting < filled:  # the other half may be ratios, or weighted means
        return 1.0
    # Take each column for a t distribution with three degrees of freedom, unless values repeat.
    width = 2 * half_step * np.where(is_sum, np.sqrt(counts), 1)
    density = 0.4 / spread / (1 + ((cells - sums / counts) / spread) ** 2 / 3) ** 2
    repeated = (np.abs(group - cells) <= width / 2).mean(axis=0)
    chances = np.maximum(width * density, repeated).clip(max=1)
    return comb(filled, fitting) * float(chances[fit & telling].prod())


def _rounding(values: Doubles) -> Doubles:
    """Return how far each cell may be from the number that was rounded to it."""
    half_step = np.full_like(values, 1e-6)
    for decimals in range(5, -1, -1):
        half_step[values.round(decimals) == values] = 0.6 * 10.0**-decimals
    return half_step
